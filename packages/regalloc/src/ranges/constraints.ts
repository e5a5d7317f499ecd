/**
 * Weighs the uses, lists them by value, and reserves registers. The function is read backwards, so that each use goes
 * at or near the front of its list.
 *
 * A fixed operand does not constrain its value. It reserves its register for the one instruction, and a move in the
 * neighbouring gap connects the two; the move vanishes if the value takes the hint. A tied use is likewise a move
 * into its def. So no two constraints on a value can contradict each other.
 */
import { NOWHERE } from "../allocation.ts";
import { type Block, type Edge, instructionAt } from "../flow.ts";
import { ANY_REGISTER, DEF, LATE, OR_STACK } from "../problem.ts";
import { afterDefinition, COPY, FIXED, newUse, SPILLED, type Tie, type Use, type Value, WRITE } from "../value.ts";
import type { LiveFunction } from "./live-function.ts";

// What a use costs when its value is in no register, where a separate load or store costs 1.
const FOLDED_COST = 0.8;
const COPY_COST = 0.9;
const UPDATE_COST = 2;
const REMATERIALIZE_COST = 0.6;
/** For each run of its block: a constant that is set before the branch spares a critical edge its block and jump. */
const EDGE_BLOCK_COST = 1.1;

/** Fills `uses` of every value, and reserves fixed and clobbered registers. */
export function collectConstraints(fn: LiveFunction): void {
  const { blocks, operands, ties, clobbers } = fn.problem;
  for (let index = 0; index < clobbers.length; index++) {
    const { early, registerClass, mask } = clobbers[index];
    fn.files[registerClass].clobber(early + 1, mask);
  }
  let end = operands.length;
  for (let index = blocks.length - 1; index >= 0; index--) {
    const block = blocks[index];
    if (block.end === block.start + 2) throw new Error(`register allocation: block ${index} has no instruction`);
    for (let edge = block.outgoing; edge !== null; edge = edge.nextOutgoing) {
      if (edge.arguments !== null) addArguments(edge);
    }
    addOperands(fn, block, end);
    if (block.parameters !== null) addParameters(block);
    end = block.firstOperand;
  }
  for (let index = 0; index < ties.length; index++) weighTiedDef(ties[index]);
  // Registers that are set on arrival by an abnormal edge must survive until the instruction that defines them.
  for (const label of fn.abnormalLabels) {
    for (const file of fn.files) if (file.isInUse) file.reserve(label + 2, file.reserved.at(label + 3));
  }
}

function addOperands(fn: LiveFunction, { firstOperand, frequency }: Block, end: number): void {
  const { operands } = fn.problem;
  for (let index = end - 1; index >= firstOperand; index--) {
    const use = operands[index];
    const { value, flags } = use;
    if (use.register >= 0) addFixed(fn, use);
    else if ((flags & DEF) !== 0) {
      use.kind = WRITE;
      use.position = value.definedAt;
      use.isFoldable = (flags & OR_STACK) !== 0;
      if (value.home === SPILLED) use.weight = frequency;
      if (use.partner !== null) use.partner = use.partner.source ?? use.partner;
    } else if (use.kind === COPY) {
      if (inSameWeb(value, use.partner!)) continue;
      use.weight = copyCost(value, frequency);
    } else if (value.home === NOWHERE) use.weight = REMATERIALIZE_COST * frequency;
    else if (value.definedAt !== use.early) {
      // That leaves out a use that reads a tied def's register, which the def pays for.
      use.isFoldable = (flags & OR_STACK) !== 0;
      use.weight = use.isFoldable ? FOLDED_COST * frequency : frequency;
    }
    insert(use);
  }
}

function insert(use: Use): void {
  const { value, position } = use;
  let next = value.uses;
  if (next === null || next.position >= position) value.uses = use;
  else {
    let previous = next;
    for (next = previous.next; next !== null && next.position < position; next = next.next) previous = next;
    previous.next = use;
  }
  use.next = next;
}

function weighTiedDef({ def, use }: Tie): void {
  if (def.register >= 0) return;
  if (inSameWeb(use.value, def.value)) def.weight *= UPDATE_COST;
  else {
    // Updating in memory pays only when the old value is in the same slot.
    def.isFoldable = false;
    def.partner = use.value;
  }
}

function addFixed(fn: LiveFunction, use: Use): void {
  const { value, early, register, flags } = use;
  const file = fn.files[value.registerClass];
  const bit = 1 << register;
  fn.fixedOperands.push(use);
  use.weight = copyCost(value, use.block.frequency);
  if ((flags & DEF) !== 0) {
    use.kind = COPY;
    use.position = afterDefinition(value);
    value.register = register;
    if (value.definedAt === early) file.reserve(early, bit);
    file.reserve(early + 1, bit);
    return;
  }
  use.kind = FIXED;
  if ((file.reserved.at(early) & bit) !== 0) refuseRival(use, fn.problem.operands);
  file.reserve(early, bit);
  if ((flags & LATE) !== 0) file.reserve(early + 1, bit);
}

function refuseRival({ index, value, register, block, early }: Use, operands: readonly Use[]): void {
  for (let next = index + 1; next < operands.length && operands[next].early === early; next++) {
    const rival = operands[next];
    if (rival.register !== register || rival.value === value || rival.value.registerClass !== value.registerClass)
      continue;
    if ((rival.flags & DEF) !== 0 && rival.value.definedAt > early) continue;
    throw new Error(`register allocation: instruction ${instructionAt(block, early)} fixes two values to one register`);
  }
}

function addArguments({ arguments: passed, source, frequency, isCritical }: Edge): void {
  for (let index = 0; index < passed!.length; index++) {
    const argument = passed![index];
    const { value, partner } = argument;
    if (partner === null || inSameWeb(value, partner)) continue;
    const sparesBlock = isCritical && value.home !== SPILLED;
    argument.weight = sparesBlock ? EDGE_BLOCK_COST * source.frequency : copyCost(value, frequency);
    insert(argument);
  }
}

function addParameters(block: Block): void {
  for (let edge = block.incoming; edge !== null; edge = edge.nextIncoming) {
    const passed = edge.arguments!;
    for (let index = 0; index < passed.length; index++) {
      const { value, partner: parameter } = passed[index];
      if (parameter === null || inSameWeb(value, parameter)) continue;
      const use = newUse(-1, parameter, block, block.start, ANY_REGISTER, 0, -1);
      use.kind = COPY;
      use.weight = COPY_COST * edge.frequency;
      use.partner = value;
      insert(use);
    }
  }
}

/** Recomputing a value into the target of a move is as cheap as the move. */
function copyCost(value: Value, frequency: number): number {
  return value.home === NOWHERE ? 0 : COPY_COST * frequency;
}

function inSameWeb(first: Value, second: Value): boolean {
  return first === second || (first.web !== null && first.web === second.web);
}
