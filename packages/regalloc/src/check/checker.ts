/**
 * Proves an allocation right by running it on symbols. It shares no analysis with the allocator.
 *
 * Each register and slot holds a set of values. Defs and edits change the sets, an edge binds parameters, and paths
 * meet by intersection. At the fixed point every use must find its value in its location. A value left over from an
 * earlier trip round a loop cannot pass for the current one, because the path on which the definition has not yet run
 * removes it at the meet.
 */
import { type Allocation, type Edit, isRegister, NOWHERE } from "../allocation.ts";
import type { Edge } from "../flow.ts";
import { Heap } from "../heap.ts";
import { DEF, EARLY, LATE, type Problem } from "../problem.ts";
import { lowestRegister } from "../register-mask.ts";
import { SPILLED, type Value } from "../value.ts";
import { type Contents, MachineState, placeOf } from "./machine-state.ts";
import { checkShape, describe, reject } from "./shape.ts";
import { type Instruction, type Operand, readInstructions } from "./statement.ts";

/** Throws an error that names the first fault, unless `allocation` is a correct solution of `problem`. */
export function checkAllocation(problem: Problem, allocation: Allocation): void {
  const blocks = readInstructions(problem, allocation.locations);
  checkShape(problem, allocation, blocks.flat());
  new SymbolicRun(problem, allocation, blocks).run();
}

function append<Item>(groups: Map<number, Item[]>, key: number, item: Item): void {
  const group = groups.get(key);
  if (group === undefined) groups.set(key, [item]);
  else group.push(item);
}

function truncated(contents: Contents, size: number): Contents {
  return new Map(Array.from(contents, ([value, bytes]) => [value, Math.min(bytes, size)]));
}

/** The id of the value that `value` is a copy of. */
function original(value: Value): number {
  let root = value;
  while (root.source !== null) root = root.source;
  return root.id;
}

class SymbolicRun {
  private readonly problem: Problem;
  private readonly allocation: Allocation;
  private readonly blocks: readonly Instruction[][];
  private readonly editsBefore = new Map<number, Edit[]>();
  private readonly editsOn = new Map<number, Edit[]>();
  private readonly entryStates = new Map<number, MachineState>();
  private readonly worklist = new Heap<number>();
  private readonly waiting = new Set<number>();

  constructor(problem: Problem, allocation: Allocation, blocks: readonly Instruction[][]) {
    this.problem = problem;
    this.allocation = allocation;
    this.blocks = blocks;
    for (const edit of allocation.edits) append(this.editsBefore, edit.at, edit);
    for (const edit of allocation.edgeEdits) append(this.editsOn, edit.at, edit);
  }

  /** States only lose facts, so a use that fails on the way to the fixed point fails there too. */
  run(): void {
    this.arrive(0, new MachineState());
    while (this.worklist.size > 0) {
      const block = this.worklist.pop();
      this.waiting.delete(block);
      const state = new MachineState(this.entryStates.get(block));
      for (const instruction of this.blocks[block]) {
        for (const edit of this.editsBefore.get(instruction.index) ?? []) this.apply(edit, state);
        this.execute(instruction, state);
        for (const edge of instruction.edges) this.follow(edge, new MachineState(state));
      }
    }
    for (const edge of this.problem.edges) if (edge.exit >= 0) this.checkArrivals(this.blocks[edge.targetIndex][0]);
  }

  private arrive(block: number, state: MachineState): void {
    const known = this.entryStates.get(block);
    if (known === undefined) this.entryStates.set(block, state);
    else if (!known.meet(state)) return;
    if (!this.waiting.has(block)) this.worklist.push(block, -block);
    this.waiting.add(block);
  }

  private follow(edge: Edge, state: MachineState): void {
    if (edge.exit >= 0) state.eraseRegisters();
    for (const edit of this.editsOn.get(edge.index) ?? []) this.apply(edit, state);
    const bound = this.problem.blocks[edge.targetIndex].parameters?.map((parameter) => parameter.id) ?? [];
    const parametersOfArgument = new Map<number, number[]>();
    bound.forEach((parameter, index) => {
      append(parametersOfArgument, original(edge.arguments![index].stated), parameter);
    });
    if (bound.length > 0) state.bind(new Set(bound), parametersOfArgument);
    this.arrive(edge.targetIndex, state);
  }

  /** The registers that an abnormal edge sets must reach the defs of the first instruction untouched. */
  private checkArrivals({ index, operands }: Instruction): void {
    for (const { registerClass, to } of this.editsBefore.get(index) ?? []) {
      if (
        isRegister(to) &&
        operands.some(({ value, mask }) => value.registerClass === registerClass && mask === 1 << to)
      ) {
        reject(`instruction ${index}`, `${describe(to)} is overwritten after an abnormal edge set it`);
      }
    }
  }

  private apply({ kind, registerClass, from, to, size, value }: Edit, state: MachineState): void {
    const target = placeOf(registerClass, to);
    if (kind === "rematerialize") {
      state.set(target, new Map([[value, this.problem.values[value].size]]));
      return;
    }
    const source = placeOf(registerClass, from);
    const moved = truncated(state.get(source), size);
    if (kind === "swap") state.set(source, truncated(state.get(target), size));
    state.set(target, moved);
  }

  private execute(instruction: Instruction, state: MachineState): void {
    const written = new Set<number>();
    this.read(instruction, state, 0);
    this.write(instruction, state, EARLY, written);
    for (const { registerClass, mask } of instruction.clobbers) {
      for (let rest = mask; rest !== 0; rest &= rest - 1) {
        const place = placeOf(registerClass, lowestRegister(rest));
        if (!written.has(place)) state.erase(place);
      }
    }
    this.write(instruction, state, 0, written);
    this.read(instruction, state, LATE);
  }

  private read(instruction: Instruction, state: MachineState, timing: number): void {
    for (const operand of instruction.operands) {
      const { value, flags, tiedDef } = operand;
      if ((flags & (DEF | LATE)) !== timing) continue;
      const needed = Math.min(value.size, tiedDef?.value.size ?? value.size);
      if ((state.get(this.placeOf(operand)).get(original(value)) ?? 0) >= needed) continue;
      const location = describe(this.allocation.locations[operand.index]);
      reject(`instruction ${instruction.index}`, `value ${value.id} is not in ${location}`);
    }
  }

  private write({ index, operands }: Instruction, state: MachineState, timing: number, written: Set<number>): void {
    for (const operand of operands) {
      const { value, flags } = operand;
      if ((flags & (DEF | EARLY)) !== (DEF | timing)) continue;
      const location = this.allocation.locations[operand.index];
      const contents = new Map([[value.id, value.size]]);
      if (value.home !== SPILLED && value.home !== NOWHERE)
        state.set(placeOf(value.registerClass, value.home), contents);
      if (location === NOWHERE || location === value.home) continue;
      const place = this.placeOf(operand);
      const isRead = timing === EARLY && operands.some((use) => (use.flags & DEF) === 0 && this.placeOf(use) === place);
      if (written.has(place) || isRead) {
        reject(`instruction ${index}`, `value ${value.id} shares ${describe(location)} with another operand`);
      }
      written.add(place);
      state.set(place, contents);
    }
  }

  private placeOf({ index, value }: Operand): number {
    return placeOf(value.registerClass, this.allocation.locations[index]);
  }
}
