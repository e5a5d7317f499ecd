// Addresses between which only the offset is chosen. Choosing the number instead leaves one address, and arms that are
// empty: a select of constants is arithmetic on its condition, and so is a switch, or else a table.
import { type AliasAnalysis, haveSameVariablePart, type LinearAddress } from "@ordo/analysis";
import {
  type Block,
  Builder,
  constants,
  type DominatorTree,
  Flag,
  type GepInstruction,
  type Instruction,
  type LoadInstruction,
  type SelectInstruction,
  type StoreInstruction,
  types,
  type Value,
} from "@ordo/core";
import {
  addPhi,
  branchWeights,
  dropSourceLine,
  eraseIfDead,
  intersectPromises,
  setBranchWeights,
  splitPredecessors,
} from "@ordo/transform";

const MAX_ARMS = 256;
const MAX_STEPS_IN_ARM = 3;

const isOneStepFrom = (step: Value, base: Value): step is GepInstruction =>
  step.kind === "getelementptr" && step.operandCount === 2 && step.hasOneUse && step.pointer === base;

/** Makes a select of two steps from one base, or of a step and its base, a step by a selected index. */
export function selectOffset(select: SelectInstruction): boolean {
  const { condition, ifTrue, ifFalse } = select;
  const model = [ifTrue, ifFalse].find(
    (arm, i, arms) =>
      arm.kind === "getelementptr" &&
      isOneStepFrom(arm, arm.pointer) &&
      (arms[1 - i] === arm.pointer ||
        (isOneStepFrom(arms[1 - i], arm.pointer) && arm.isSameOperationAs(arms[1 - i] as Instruction))),
  ) as GepInstruction | undefined;
  // A stack slot with a variable index would have to stay in memory.
  if (model === undefined || model.pointer.kind === "alloca") return false;
  const { pointer, sourceType } = model;
  const indexOf = (arm: Value): Value =>
    arm === pointer ? constants.zero(model.operand(1).type) : (arm as Instruction).operand(1);
  const flagsOf = (arm: Value): number => (arm === pointer ? model.flags : (arm as Instruction).flags);
  const builder = new Builder(select);
  const index = builder.select(condition, indexOf(ifTrue), indexOf(ifFalse));
  setBranchWeights(index, branchWeights(select));
  select.replaceWith(builder.gep(sourceType, pointer, [index], flagsOf(ifTrue) & flagsOf(ifFalse)));
  eraseIfDead(ifTrue);
  eraseIfDead(ifFalse);
  return true;
}

/** A successor of a branch that does nothing but name an address, and perhaps access it, on its way to a join. */
interface Arm {
  readonly block: Block;
  readonly join: Block;
  readonly pointer: Value;
  readonly access: LoadInstruction | StoreInstruction | undefined;
  /** The phi that takes the address or what is loaded. */
  readonly phi: Instruction | undefined;
}

function armOf(block: Block, head: Block): Arm | undefined {
  const { terminator, first } = block;
  // A case whose offset is zero has nothing to do, and leads straight to the join.
  if (first!.kind === "phi") {
    const phi = [...block.phis].find(({ type }) => type.kind === "pointer");
    return phi && { block: head, join: block, pointer: phi.incomingFor(head), access: undefined, phi };
  }
  if (terminator.kind !== "br" || !block.predecessors.every((from) => from === head)) return undefined;
  const last = terminator.previous;
  const access = (last?.kind === "load" || last?.kind === "store") && last.isSimple ? last : undefined;
  let step = access === undefined ? last : access.previous;
  for (let count = 0; step?.kind === "getelementptr" && step.hasOneUse && count < MAX_STEPS_IN_ARM; count++)
    step = step.previous;
  if (step !== null) return undefined;
  const join = terminator.target;
  if (access?.kind === "store") return { block, join, pointer: access.pointer, access, phi: undefined };
  const phi =
    last === null
      ? [...join.phis].find(({ type }) => type.kind === "pointer")
      : last.hasOneUse
        ? last.firstUse!.user
        : undefined;
  if (phi?.kind !== "phi" || phi.block !== join || (last !== null && phi.incomingFor(block) !== last)) return undefined;
  const pointer = access?.pointer ?? phi.incomingFor(block);
  return pointer.type.kind === "pointer" ? { block, join, pointer, access, phi } : undefined;
}

function doTheSame({ access: a, join, phi }: Arm, other: Arm): boolean {
  const b = other.access;
  if (join !== other.join || phi !== other.phi) return false;
  return a === undefined || b === undefined
    ? a === b
    : a.isSameOperationAs(b) && (a.kind === "load" || a.operand(0) === b.operand(0));
}

function buildVariablePart(builder: Builder, { base, terms }: LinearAddress): Value {
  const { indexType } = builder.module.dataLayout;
  return terms.reduce<Value>(
    (pointer, { index, scale, isZeroExtended }) =>
      builder.gep(types.array(types.i8, scale), pointer, [
        builder.resize(index, indexType, isZeroExtended ? "zext" : "sext"),
      ]),
    base,
  );
}

function isInBoundsOf(pointer: Value, base: Value): boolean {
  let link = pointer;
  while (link !== base && link.kind === "getelementptr" && link.hasFlags(Flag.InBounds)) link = link.pointer;
  return link === base;
}

function isSmallDiamond({ kind, successors: [left, right] }: Instruction): boolean {
  return (
    kind === "condbr" &&
    left.last!.previous?.kind === right.last!.previous?.kind &&
    left.successors[0] === right.successors[0]
  );
}

/** Leads the arms of a branch whose addresses lie a constant apart through one block, which adds a phi of offsets. */
export function mergeArms(head: Block, aliases: AliasAnalysis, dominatorTree: () => DominatorTree): boolean {
  const { successors, terminator } = head;
  if (terminator.kind === "switch" ? successors.length > MAX_ARMS : !isSmallDiamond(terminator)) return false;
  const candidates = [...new Set(successors)].flatMap((block) => armOf(block, head) ?? []);
  const model = candidates.findLast(
    ({ pointer, block }) =>
      block !== head && (pointer.isConstant() || (pointer.isInstruction() && pointer.block === block)),
  );
  if (model === undefined || candidates.length < 2) return false;
  const address = aliases.addressOf(model.pointer);
  const { base, terms } = address;
  const arms = candidates.filter(
    (arm) => doTheSame(arm, model) && haveSameVariablePart(aliases.addressOf(arm.pointer), address),
  );
  const offsets = arms.map(({ pointer }) => aliases.addressOf(pointer).offset);
  const tree = dominatorTree();
  const isKnownAbove = [base, ...terms.map(({ index }) => index)].every((part) => tree.isAvailableAt(part, terminator));
  // Another arm would keep a jump table, and then each of these is better off with its own address.
  const targets = new Set(arms.map(({ block, join }) => (block === head ? join : block)));
  if (!successors.every((block, i) => targets.has(block) || (i === 0 && terminator.kind === "switch"))) return false;
  if (new Set(offsets).size < 2 || !isKnownAbove || base.kind === "alloca" || terms.some(({ scale }) => scale < 0))
    return false;
  if (model.access?.kind === "store" && !tree.isAvailableAt(model.access.value, terminator)) return false;
  const flags =
    terms.length === 0 && arms.every(({ pointer }) => isInBoundsOf(pointer, base))
      ? Flag.InBounds | Flag.NoSignedWrap
      : 0;

  const merge = splitPredecessors(
    model.join,
    arms.map(({ block }) => block),
  )!;
  const { indexType } = head.function.module.dataLayout;
  const offset = addPhi(merge, indexType, "offset");
  const offsetOf = new Map(arms.map(({ block }, i) => [block, constants.int(indexType, offsets[i])]));
  for (const from of merge.predecessors) offset.addIncoming(offsetOf.get(from)!, from);
  const builder = new Builder(merge.terminator);
  let result: Value = builder.gep(types.i8, buildVariablePart(builder, address), [offset], flags);
  if (model.access !== undefined) {
    const access = builder.insert(model.access.clone());
    access.setOperand(access.operandCount - 1, result);
    for (const arm of arms) {
      intersectPromises(access, arm.access!);
      dropSourceLine(access, arm.access!);
    }
    result = access;
  }
  if (model.phi?.kind === "phi") (model.phi.incomingFor(merge) as Instruction).replaceWith(result);
  for (const { access, pointer } of arms) {
    access?.erase();
    eraseIfDead(pointer);
  }
  return true;
}
