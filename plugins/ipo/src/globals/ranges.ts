// The range of an integer variable that no other module can name. The guess is that it is never negative, as the state
// of a congruential generator or an index is not. If its initializer and every value that is stored under that guess
// agree, the guess holds by induction on the run, and each load is told the range of those values.
import { ValueFacts } from "@ordo/analysis";
import { constants, type GlobalVariable, type Instruction, IntegerRange, MetadataNode, type Use } from "@ordo/core";

const MAX_USES = 64;

/** Gives the loads of a variable their range, if it is only loaded and stored whole. Returns whether it did. */
export function boundVariable(variable: GlobalVariable, uses: readonly Use[]): boolean {
  const initializer = variable.definiteInitializer!;
  if (initializer.kind !== "int" || initializer.type.bits < 8 || initializer.signed < 0n || uses.length > MAX_USES)
    return false;
  const { type } = initializer;
  const isWhole = ({ user, index, value }: Use): boolean =>
    value === variable &&
    (user.kind === "load" || (user.kind === "store" && index === 1)) &&
    user.isSimple &&
    user.accessType === type &&
    user.getMetadata("range") === undefined;
  // Without a remainder or a mask, the bound would rest only on sums that promise not to overflow.
  const bounds = ({ user }: Use): boolean => user.kind === "store" && ["srem", "urem", "and"].includes(user.value.kind);
  if (!uses.every(isWhole) || !uses.some(bounds)) return false;
  const loads: Instruction[] = uses.map(({ user }) => user).filter(({ kind }) => kind === "load");
  const annotate = (limit: bigint | undefined): void => {
    const node =
      limit === undefined ? undefined : new MetadataNode([constants.int(type, 0), constants.int(type, limit)]);
    for (const load of loads) load.setMetadata("range", node);
  };
  const signBit = 1n << BigInt(type.bits - 1);
  annotate(signBit);
  let range = IntegerRange.single(type.bits, initializer.value);
  for (const { user } of uses)
    if (user.kind === "store") range = range.union(new ValueFacts(user.function).range(user.value));
  const holds = range.unsignedMaximum < signBit;
  annotate(holds ? range.unsignedMaximum + 1n : undefined);
  return holds;
}
