/**
 * Turns operands into uses and reservations.
 *
 * A fixed operand does not constrain its value. It reserves its register for the one instruction, and a move in the
 * neighbouring gap connects the two; the move vanishes if the value takes the hint. A tied use is likewise a move
 * into its def. So no two constraints on a value can contradict each other.
 */
import { DEF, LATE, OR_STACK, REMATERIALIZED, TIED_USE } from "../problem.ts";
import { followsTie } from "./coalesce.ts";
import type { LiveFunction } from "./live-function.ts";
import { COPY, type LiveValue, READ, RESERVED, type Use, WRITE } from "./live-value.ts";

// What a use costs when its value is in no register, where a separate load or store costs 1.
const FOLDED_COST = 0.8;
const COPY_COST = 0.9;
const UPDATE_COST = 2;
const REMATERIALIZE_COST = 0.6;

/** Fills `uses` of every value, and reserves fixed and clobbered registers. */
export function collectConstraints(fn: LiveFunction): void {
  const { problem, flow } = fn;
  const { clobbers, firstInstruction, affinities } = problem;
  for (let index = 0; index < clobbers.length; index += 3) {
    fn.files[clobbers.data[index + 1]].reserve(flow.positionOf(clobbers.data[index]) + 1, clobbers.data[index + 2]);
  }
  let affinity = 0;
  for (let block = 0; block < flow.blockCount; block++) {
    addParameterUses(fn, block);
    for (
      let instruction = firstInstruction.data[block];
      instruction < firstInstruction.data[block + 1];
      instruction++
    ) {
      addOperandUses(fn, instruction, flow.frequency[block]);
    }
    addArgumentUses(fn, block);
    for (; affinity < affinities.length && affinities.data[affinity + 2] <= block; affinity += 3) {
      addAffinity(fn.value(affinities.data[affinity]), fn.value(affinities.data[affinity + 1]));
    }
  }
  for (const label of flow.abnormalLabels) reserveArrivals(fn, label);
}

function addOperandUses(fn: LiveFunction, instruction: number, frequency: number): void {
  const { firstOperand, operandFlags, operandTie } = fn.problem;
  const early = fn.flow.positionOf(instruction);
  const first = firstOperand.data[instruction];
  const end = firstOperand.data[instruction + 1];
  for (let operand = first; operand < end; operand++) {
    const flags = operandFlags.data[operand];
    const register = fn.fixedRegister(operand);
    if (register >= 0) {
      fn.locations[operand] = register;
      if ((flags & DEF) !== 0) addFixedDef(fn, operand, frequency);
      else addFixedUse(fn, operand, early, frequency);
    } else if ((flags & DEF) !== 0) {
      if (operandTie.data[operand] >= 0) addTie(fn, operand, first, end, frequency);
      else addWrite(fn, operand, fn.operands[operand].isFreeToSpill ? 0 : frequency);
    } else if ((flags & TIED_USE) === 0 && !followsAnyTie(fn, operand, first, end)) {
      addRead(fn, operand, (flags & LATE) !== 0 ? early + 1 : early, frequency);
    }
  }
}

function followsAnyTie(fn: LiveFunction, operand: number, first: number, end: number): boolean {
  for (let other = first; other < end; other++) {
    if ((fn.problem.operandFlags.data[other] & TIED_USE) === 0) continue;
    if (followsTie(fn, operand, other) && fn.fixedRegister(other) < 0) return true;
  }
  return false;
}

function addRead(fn: LiveFunction, operand: number, position: number, frequency: number): void {
  const value = fn.operands[operand];
  const isRematerialized = value.home === REMATERIALIZED;
  const foldable = (fn.problem.operandFlags.data[operand] & OR_STACK) !== 0 && !isRematerialized;
  const cost = isRematerialized ? REMATERIALIZE_COST : foldable ? FOLDED_COST : 1;
  const use = value.addUse(READ, position, cost * frequency);
  use.operand = operand;
  use.mask = fn.problem.operandMask.data[operand];
  use.foldable = foldable;
}

function addWrite(fn: LiveFunction, operand: number, weight: number): Use {
  const value = fn.operands[operand];
  const use = value.addUse(WRITE, value.definedAt, weight);
  use.operand = operand;
  use.mask = fn.problem.operandMask.data[operand];
  use.foldable = (fn.problem.operandFlags.data[operand] & OR_STACK) !== 0;
  use.register = fn.problem.valueHint.data[value.id];
  return use;
}

function addTie(fn: LiveFunction, def: number, first: number, end: number, frequency: number): void {
  const tiedUse = fn.problem.operandTie.data[def];
  const source = fn.operands[tiedUse];
  const value = fn.operands[def];
  const isJoined = inSameWeb(source, value);
  const write = addWrite(fn, def, isJoined ? UPDATE_COST * frequency : frequency);
  fn.followers.push(tiedUse, def);
  if (!isJoined) {
    // Updating in memory pays only when the old value is in the same slot.
    write.foldable = false;
    write.partner = source;
    addCopy(source, value.definedAt - 1, frequency).partner = value;
  }
  for (let operand = first; operand < end; operand++) {
    if (!followsTie(fn, operand, tiedUse)) continue;
    fn.followers.push(operand, def);
    write.mask &= fn.problem.operandMask.data[operand];
    write.foldable = false;
  }
}

function addFixedUse(fn: LiveFunction, operand: number, early: number, frequency: number): void {
  const value = fn.operands[operand];
  const register = fn.locations[operand];
  const file = fn.files[value.registerClass];
  if ((file.reservedAt(early) & (1 << register)) !== 0) refuseRival(fn, operand, fn.flow.instructionAt(early));
  file.reserve(early, 1 << register);
  if ((fn.problem.operandFlags.data[operand] & LATE) !== 0) file.reserve(early + 1, 1 << register);
  addCopy(value, early - 1, frequency).register = register;
  if (value.segmentAt(early) !== null) value.addUse(RESERVED, early, 0).register = register;
}

function refuseRival(fn: LiveFunction, operand: number, instruction: number): void {
  const value = fn.operands[operand];
  for (let other = fn.problem.firstOperand.data[instruction]; other < operand; other++) {
    const rival = fn.operands[other];
    if (rival === value || rival.registerClass !== value.registerClass) continue;
    if (fn.locations[other] !== fn.locations[operand] || rival.definedAt > fn.flow.positionOf(instruction)) continue;
    throw new Error(`register allocation: instruction ${instruction} fixes two values to one register`);
  }
}

function addFixedDef(fn: LiveFunction, operand: number, frequency: number): void {
  const value = fn.operands[operand];
  const file = fn.files[value.registerClass];
  file.reserve(value.definedAt, 1 << value.fixedRegister);
  file.reserve(value.definedAt | 1, 1 << value.fixedRegister);
  value.register = value.fixedRegister;
  addCopy(value, value.afterDefinition, frequency).register = value.fixedRegister;
}

/** Recomputing a value into the target of a move is as cheap as the move. */
function addCopy(value: LiveValue, position: number, frequency: number): Use {
  return value.addUse(COPY, position, value.home === REMATERIALIZED ? 0 : COPY_COST * frequency);
}

function addParameterUses(fn: LiveFunction, block: number): void {
  const { firstParameter, parameters, valueHint } = fn.problem;
  const { flow } = fn;
  for (let index = firstParameter.data[block]; index < firstParameter.data[block + 1]; index++) {
    const parameter = fn.value(parameters.data[index]);
    const hint = valueHint.data[parameter.id];
    if (hint >= 0) parameter.addUse(COPY, parameter.definedAt, 0).register = hint;
    for (let entry = flow.firstIncoming[block]; entry < flow.firstIncoming[block + 1]; entry++) {
      const edge = flow.incoming[entry];
      const argument = fn.argument(edge, parameter.parameter);
      if (inSameWeb(argument, parameter)) continue;
      addCopy(parameter, parameter.definedAt, flow.edgeFrequency[edge]).partner = argument;
    }
  }
}

function addArgumentUses(fn: LiveFunction, block: number): void {
  const { firstEdge, edgeTarget, firstParameter, parameters } = fn.problem;
  const { flow } = fn;
  for (let edge = firstEdge.data[block]; edge < firstEdge.data[block + 1]; edge++) {
    const first = firstParameter.data[edgeTarget.data[edge]];
    for (let index = first; index < firstParameter.data[edgeTarget.data[edge] + 1]; index++) {
      const parameter = fn.value(parameters.data[index]);
      const argument = fn.argument(edge, index - first);
      if (inSameWeb(argument, parameter) || parameter.segments.length === 0) continue;
      // A constant that is set before the branch spares a critical edge its block and jump.
      const sparesBlock = argument.isFreeToSpill && flow.isCritical(edge);
      const use = sparesBlock
        ? argument.addUse(COPY, flow.exitOf(edge), 1.1 * flow.frequency[block])
        : addCopy(argument, flow.exitOf(edge), flow.edgeFrequency[edge]);
      use.partner = parameter;
    }
  }
}

/** Hints both values at each other, where the later one is defined. */
function addAffinity(first: LiveValue, second: LiveValue): void {
  const later = first.definedAt > second.definedAt ? first : second;
  const earlier = later === first ? second : first;
  later.addUse(COPY, later.definedAt, 0).partner = earlier;
  if (earlier.segmentAt(later.definedAt) === null) earlier.addUse(COPY, later.definedAt - 1, 0).partner = later;
}

/** Registers that are set on arrival by an abnormal edge must survive until the instruction that defines them. */
function reserveArrivals(fn: LiveFunction, label: number): void {
  for (const file of fn.files) {
    if (file.allocatable !== 0) file.reserve(label + 2, file.reservedAt(label + 3));
  }
}

function inSameWeb(first: LiveValue, second: LiveValue): boolean {
  return first === second || (first.web !== null && first.web === second.web);
}
