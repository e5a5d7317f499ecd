// Which functions get a stack protector, and which of their locals lie nearest its canary. An overrun runs upwards, so
// with the arrays on top it meets the canary before any other local. The target stores and checks the canary.
import { type AllocaInstruction, type IrFunction, type Type, types, type Value } from "@ordo/core";

const DEFAULT_BUFFER_SIZE = 8;

/** How likely a local is to be overrun. */
export const Exposure = { None: 0, AddressTaken: 1, SmallArray: 2, LargeArray: 3 } as const;

/** The bytes of the largest array in a type, or -1 if it has none. */
function largestArrayIn(type: Type, fn: IrFunction, onlyCharacters: boolean): number {
  if (type.kind === "struct")
    return type.fields.reduce((most, field) => Math.max(most, largestArrayIn(field, fn, onlyCharacters)), -1);
  if (type.kind !== "array") return -1;
  if (onlyCharacters && type.element !== types.i8) return largestArrayIn(type.element, fn, true);
  return fn.module.dataLayout.sizeOf(type);
}

function exposureAsArray(alloca: AllocaInstruction, onlyCharacters: boolean): number {
  const { count, allocatedType, function: fn } = alloca;
  if (count.kind !== "int") return Exposure.LargeArray;
  const size =
    count.value > 1n
      ? Number(count.value) * fn.module.dataLayout.sizeOf(allocatedType)
      : largestArrayIn(allocatedType, fn, onlyCharacters);
  if (size < 0) return Exposure.None;
  const large = Number(fn.attributes.function.string("stack-protector-buffer-size") ?? DEFAULT_BUFFER_SIZE);
  return size >= large ? Exposure.LargeArray : Exposure.SmallArray;
}

/** Whether anything but an access at a constant offset uses the address. */
function isAddressTaken(alloca: AllocaInstruction): boolean {
  const pointers: Value[] = [alloca];
  for (const pointer of pointers) {
    for (const { user } of pointer.uses) {
      if (user.kind === "getelementptr" && user.operands.slice(1).every(({ kind }) => kind === "int")) {
        pointers.push(user);
        continue;
      }
      const isAccess = user.kind === "load" || (user.kind === "store" && user.value !== pointer);
      if (!isAccess && !(user.kind === "call" && user.intrinsic.startsWith("lifetime."))) return true;
    }
  }
  return false;
}

/** One of {@link Exposure}. */
export function exposureOf(alloca: AllocaInstruction): number {
  return exposureAsArray(alloca, false) || (isAddressTaken(alloca) ? Exposure.AddressTaken : Exposure.None);
}

/** `sspreq` always asks for a canary, `sspstrong` for any exposed local, and `ssp` for a large array of characters. */
export function needsGuard(fn: IrFunction): boolean {
  if (fn.hasAttribute("sspreq")) return true;
  const isStrong = fn.hasAttribute("sspstrong");
  if (!isStrong && !fn.hasAttribute("ssp")) return false;
  for (const local of fn.instructions) {
    if (local.kind !== "alloca") continue;
    if (isStrong ? exposureOf(local) !== Exposure.None : exposureAsArray(local, true) === Exposure.LargeArray)
      return true;
  }
  return false;
}
