// Gives a function few locals. A value that is read only straight after it is written stays on the operand stack. The
// others are an allocation problem for a machine without registers, in which a local is a spill slot.
import { allocate, checkAllocation, Problem, slotOf, type Workspace } from "@ordo/regalloc";
import { type Loops, loopsOf } from "./flow/loops.ts";
import type { CodeBlock, CodeFunction } from "./function.ts";
import { DROP, GET, Instruction, SET, TEE, VALUE_TYPES } from "./instructions.ts";

const CLASSES = VALUE_TYPES.map(() => ({ order: [], calleeSaved: 0, size: 4, canSwap: false }));
/** What a turn of a loop is taken to be worth, so that the copies in loops are the first to go. */
const LOOP_WEIGHT = 8;
const DEEPEST_WEIGHED = 6;

/** Removes the accesses of locals that the stack makes needless. */
export function keepValuesOnStack({ blocks, locals }: CodeFunction): void {
  const reads = new Int32Array(locals.length);
  for (const block of blocks) {
    for (const { opcode, immediate } of block.code) if (opcode === GET) reads[immediate as number]++;
    for (const local of block.arguments) reads[local]++;
  }
  for (const block of blocks) {
    const code: Instruction[] = [];
    for (const instruction of block.code) {
      const { opcode, immediate } = instruction;
      const last = code.at(-1);
      if (opcode === TEE && !reads[immediate as number]) continue;
      if (opcode === DROP && last?.opcode === TEE) last.opcode = SET;
      else if (opcode === GET && last?.opcode === SET && last.immediate === immediate) {
        last.opcode = TEE;
        if (--reads[immediate as number] === 0) code.pop();
      } else code.push(opcode === SET && reads[immediate as number] === 0 ? new Instruction(DROP) : instruction);
    }
    block.code = code;
  }
}

/** Makes values that are never alive together share a local, and turns the arguments of jumps into copies. */
export function shareLocals(fn: CodeFunction, workspace: Workspace, verifies: boolean): void {
  const loops = loopsOf(fn);
  const frequencies = loops.innermost.map((loop) => LOOP_WEIGHT ** Math.min(loop?.depth ?? 0, DEEPEST_WEIGHED));
  const { blocks, locals, parameters } = fn;
  const problem = new Problem(CLASSES);
  const accesses: [Instruction, operand: number][] = [];
  const edgeSources: CodeBlock[] = [];
  let arrivals: number[] = [];
  for (const type of locals) problem.addValue(VALUE_TYPES.indexOf(type), 4);
  for (const block of blocks) {
    problem.addBlock(frequencies[block.id]);
    for (const parameter of block.parameters) problem.addParameter(parameter);
    if (block === blocks[0]) {
      problem.addInstruction();
      arrivals = parameters.map((parameter) => problem.define(parameter));
    }
    for (const instruction of block.code) {
      const { opcode } = instruction;
      if (opcode !== GET && opcode !== SET && opcode !== TEE) continue;
      problem.addInstruction();
      const local = instruction.immediate as number;
      accesses.push([instruction, opcode === GET ? problem.use(local) : problem.define(local)]);
    }
    problem.addInstruction();
    for (const successor of new Set(block.successors)) {
      problem.addEdge(successor.id, Math.min(frequencies[block.id], frequencies[successor.id]));
      edgeSources.push(block);
      for (const argument of block.arguments) problem.addArgument(argument);
    }
  }
  const allocation = allocate(problem, workspace);
  if (verifies) checkAllocation(problem, allocation);
  if (allocation.edits.length > 0) throw new Error("a value has moved from one local to another within a block");

  const { locations } = allocation;
  const bySlot: number[] = [];
  fn.locals = [];
  const localAt = (location: number, type: CodeFunction["locals"][number]): number => {
    bySlot[slotOf(location)] ??= fn.newLocal(type);
    return bySlot[slotOf(location)];
  };
  fn.parameters = parameters.map((parameter, index) => localAt(locations[arrivals[index]], locals[parameter]));
  for (const [access, operand] of accesses)
    access.immediate = localAt(locations[operand], locals[access.immediate as number]);
  for (const { at, from, to, registerClass } of allocation.edgeEdits) {
    const { code, exit } = edgeSources[at];
    if (exit !== "jump") throw new Error("a value has moved from one local to another on a branch");
    const [source, target] = [from, to].map((location) => localAt(location, VALUE_TYPES[registerClass]));
    const last = code.at(-1);
    if (last?.opcode === SET && last.immediate === source) last.opcode = TEE;
    else code.push(Object.assign(new Instruction(GET, source), { startsStatement: true }));
    code.push(new Instruction(SET, target));
  }
  dropFirstZeros(fn, loops);
}

function isZero({ opcode, immediate, symbol, detail }: Instruction): boolean {
  if (opcode.operands === "integer") return symbol === undefined && Number(immediate) === 0;
  return opcode.name.endsWith(".const") && (detail as number[]).every((byte) => byte === 0);
}

/** A local starts as zero, so it need not be set to that outside loops before anything else has set it. */
function dropFirstZeros(fn: CodeFunction, { blocks, innermost }: Loops): void {
  const isSet = new Uint8Array(fn.locals.length).fill(1, 0, fn.parameters.length);
  for (const { id, code } of blocks) {
    let length = 0;
    for (const instruction of code) {
      const { opcode, immediate } = instruction;
      const isFirst = (opcode === SET || opcode === TEE) && isSet[immediate as number] === 0;
      if (isFirst && opcode === SET && innermost[id] === undefined && isZero(code[length - 1])) length--;
      else {
        if (isFirst) isSet[immediate as number] = 1;
        code[length++] = instruction;
      }
    }
    code.length = length;
  }
}
