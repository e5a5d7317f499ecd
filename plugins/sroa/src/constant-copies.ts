// A slot that is filled once from a constant and then only read, as a local table in C is, can be that constant.
import {
  type AllocaInstruction,
  type CallInstruction,
  type Constant,
  type DataLayout,
  type Instruction,
  isZero,
  stripConstantOffsets,
} from "@ordo/core";
import { isLifetimeMarker } from "@ordo/transform";

/** The address that a call copies the whole slot from, if it is in a read-only variable that is aligned as well. */
function constantSource(
  copy: CallInstruction,
  slot: AllocaInstruction,
  size: number,
  layout: DataLayout,
): Constant | undefined {
  const [target, source, length] = copy.arguments;
  if (
    target !== slot ||
    !source.isConstant() ||
    source.type !== slot.type ||
    length.kind !== "int" ||
    length.small !== size
  )
    return undefined;
  const { base, offset } = stripConstantOffsets(source, layout);
  return base.kind === "variable" && base.isReadOnly && base.align >= slot.align && offset % slot.align === 0
    ? source
    : undefined;
}

/** Replaces such a slot by the constant. Returns whether it did. */
export function replaceByConstant(slot: AllocaInstruction, size: number, layout: DataLayout): boolean {
  const needless: Instruction[] = [];
  const addresses: Instruction[] = [slot];
  let source: Constant | undefined;
  for (const address of addresses) {
    for (let use = address.firstUse; use !== null; use = use.next) {
      const { user } = use;
      if (user.kind === "getelementptr") addresses.push(user);
      else if (isLifetimeMarker(user)) needless.push(user);
      else if (user.kind === "call" && user.intrinsic === "memcpy" && isZero(user.operand(3))) {
        if (use.index === 1) continue;
        if (source !== undefined) return false;
        source = constantSource(user, slot, size, layout);
        if (source === undefined) return false;
        needless.push(user);
      } else if (user.kind !== "load" || !user.isSimple) return false;
    }
  }
  if (source === undefined) return false;
  for (const instruction of needless) instruction.erase();
  slot.replaceWith(source);
  return true;
}
