/**
 * Proves an allocation right by running it on symbols. It shares no analysis with the allocator.
 *
 * Each register and slot holds a set of values. Defs and edits change the sets, an edge binds parameters, and paths
 * meet by intersection. At the fixed point every use must find its value in its location. A value left over from an
 * earlier trip round a loop cannot pass for the current one, because the path on which the definition has not yet run
 * removes it at the meet.
 */
import { type Allocation, type Edit, isRegister, NOWHERE, slotOf } from "../allocation.ts";
import { Heap } from "../heap.ts";
import { DEF, EARLY, LATE, NO_HOME, type Problem } from "../problem.ts";
import { lowestRegister } from "../register-mask.ts";
import { type Contents, MachineState, placeOf } from "./machine-state.ts";
import { checkShape, describe, findRoles, reject } from "./shape.ts";

/** Throws an error that names the first fault, unless `allocation` is a correct solution of `problem`. */
export function checkAllocation(problem: Problem, allocation: Allocation): void {
  const roles = findRoles(problem, allocation);
  checkShape(problem, allocation, roles);
  new SymbolicRun(problem, allocation, roles).run();
}

function append<Item>(groups: Map<number, Item[]>, key: number, item: Item): void {
  const group = groups.get(key);
  if (group === undefined) groups.set(key, [item]);
  else group.push(item);
}

function truncated(contents: Contents, size: number): Contents {
  return new Map(Array.from(contents, ([value, bytes]) => [value, Math.min(bytes, size)]));
}

class SymbolicRun {
  private readonly problem: Problem;
  private readonly allocation: Allocation;
  private readonly roles: Int32Array;
  private readonly editsBefore = new Map<number, Edit[]>();
  private readonly editsOn = new Map<number, Edit[]>();
  private readonly clobbersOf = new Map<number, number[]>();
  private readonly edgesFrom = new Map<number, number[]>();
  private readonly entryStates = new Map<number, MachineState>();
  private readonly worklist = new Heap<number>();
  private readonly waiting = new Set<number>();

  constructor(problem: Problem, allocation: Allocation, roles: Int32Array) {
    this.problem = problem;
    this.allocation = allocation;
    this.roles = roles;
    const { clobbers, edgeExit, edgeSource, firstInstruction } = problem;
    for (const edit of allocation.edits) append(this.editsBefore, edit.at, edit);
    for (const edit of allocation.edgeEdits) append(this.editsOn, edit.at, edit);
    for (let index = 0; index < clobbers.length; index += 3) append(this.clobbersOf, clobbers.data[index], index);
    for (let edge = 0; edge < edgeExit.length; edge++) {
      const last = firstInstruction.data[edgeSource.data[edge] + 1] - 1;
      append(this.edgesFrom, edgeExit.data[edge] >= 0 ? edgeExit.data[edge] : last, edge);
    }
  }

  /** States only lose facts, so a use that fails on the way to the fixed point fails there too. */
  run(): void {
    const { firstInstruction } = this.problem;
    this.arrive(0, new MachineState());
    while (this.worklist.size > 0) {
      const block = this.worklist.pop();
      this.waiting.delete(block);
      const state = new MachineState(this.entryStates.get(block));
      for (
        let instruction = firstInstruction.data[block];
        instruction < firstInstruction.data[block + 1];
        instruction++
      ) {
        for (const edit of this.editsBefore.get(instruction) ?? []) this.apply(edit, state);
        this.execute(instruction, state);
        for (const edge of this.edgesFrom.get(instruction) ?? []) this.follow(edge, new MachineState(state));
      }
    }
    for (let edge = 0; edge < this.problem.edgeExit.length; edge++) {
      if (this.problem.edgeExit.data[edge] >= 0) this.checkArrivals(this.problem.edgeTarget.data[edge]);
    }
  }

  private arrive(block: number, state: MachineState): void {
    const known = this.entryStates.get(block);
    if (known === undefined) this.entryStates.set(block, state);
    else if (!known.meet(state)) return;
    if (!this.waiting.has(block)) this.worklist.push(block, -block);
    this.waiting.add(block);
  }

  private follow(edge: number, state: MachineState): void {
    const { edgeTarget, edgeExit, edgeFirstArgument, edgeArguments, firstParameter, parameters } = this.problem;
    const target = edgeTarget.data[edge];
    if (edgeExit.data[edge] >= 0) state.eraseRegisters();
    for (const edit of this.editsOn.get(edge) ?? []) this.apply(edit, state);
    const bound = parameters.data.subarray(firstParameter.data[target], firstParameter.data[target + 1]);
    const parametersOfArgument = new Map<number, number[]>();
    bound.forEach((parameter, index) => {
      append(parametersOfArgument, this.original(edgeArguments.data[edgeFirstArgument.data[edge] + index]), parameter);
    });
    if (bound.length > 0) state.bind(new Set(bound), parametersOfArgument);
    this.arrive(target, state);
  }

  /** The registers that an abnormal edge sets must reach the defs of the first instruction untouched. */
  private checkArrivals(block: number): void {
    const instruction = this.problem.firstInstruction.data[block];
    const { firstOperand, operandValue, valueClass } = this.problem;
    for (const { registerClass, to } of this.editsBefore.get(instruction) ?? []) {
      for (let operand = firstOperand.data[instruction]; operand < firstOperand.data[instruction + 1]; operand++) {
        const isSameClass = valueClass.data[operandValue.data[operand]] === registerClass;
        if (isSameClass && isRegister(to) && this.problem.operandMask.data[operand] === 1 << to) {
          reject(`instruction ${instruction}`, `${describe(to)} is overwritten after an abnormal edge set it`);
        }
      }
    }
  }

  private apply({ kind, registerClass, from, to, size, value }: Edit, state: MachineState): void {
    const target = placeOf(registerClass, to);
    if (kind === "rematerialize") {
      state.set(target, new Map([[value, this.problem.valueSize.data[value]]]));
      return;
    }
    const source = placeOf(registerClass, from);
    const moved = truncated(state.get(source), size);
    if (kind === "swap") state.set(source, truncated(state.get(target), size));
    state.set(target, moved);
  }

  private execute(instruction: number, state: MachineState): void {
    const { clobbers } = this.problem;
    const written = new Set<number>();
    this.read(instruction, state, 0);
    this.write(instruction, state, EARLY, written);
    for (const index of this.clobbersOf.get(instruction) ?? []) {
      for (let rest = clobbers.data[index + 2]; rest !== 0; rest &= rest - 1) {
        const place = placeOf(clobbers.data[index + 1], lowestRegister(rest));
        if (!written.has(place)) state.erase(place);
      }
    }
    this.write(instruction, state, 0, written);
    this.read(instruction, state, LATE);
  }

  private read(instruction: number, state: MachineState, timing: number): void {
    const { firstOperand, operandFlags, operandValue, operandTie, valueClass, valueSize } = this.problem;
    for (let operand = firstOperand.data[instruction]; operand < firstOperand.data[instruction + 1]; operand++) {
      const role = this.roles[operand];
      if ((operandFlags.data[role] & (DEF | LATE)) !== timing) continue;
      const value = operandValue.data[operand];
      const location = this.allocation.locations[operand];
      let needed = valueSize.data[value];
      if (operandTie.data[role] >= 0)
        needed = Math.min(needed, valueSize.data[operandValue.data[operandTie.data[role]]]);
      if ((state.get(placeOf(valueClass.data[value], location)).get(this.original(value)) ?? 0) < needed) {
        reject(`instruction ${instruction}`, `value ${value} is not in ${describe(location)}`);
      }
    }
  }

  private write(instruction: number, state: MachineState, timing: number, written: Set<number>): void {
    const { firstOperand, operandFlags, operandValue, valueClass, valueSize, valueHome } = this.problem;
    for (let operand = firstOperand.data[instruction]; operand < firstOperand.data[instruction + 1]; operand++) {
      if ((operandFlags.data[operand] & (DEF | EARLY)) !== (DEF | timing)) continue;
      const value = operandValue.data[operand];
      const location = this.allocation.locations[operand];
      const contents = new Map([[value, valueSize.data[value]]]);
      if (valueHome.data[value] > NO_HOME) state.set(valueHome.data[value], contents);
      if (location === NOWHERE || (!isRegister(location) && slotOf(location) === valueHome.data[value])) continue;
      const place = placeOf(valueClass.data[value], location);
      if (written.has(place) || (timing === EARLY && this.isRead(instruction, place))) {
        reject(`instruction ${instruction}`, `value ${value} shares ${describe(location)} with another operand`);
      }
      written.add(place);
      state.set(place, contents);
    }
  }

  private isRead(instruction: number, place: number): boolean {
    const { firstOperand, operandFlags, operandValue, valueClass } = this.problem;
    for (let operand = firstOperand.data[instruction]; operand < firstOperand.data[instruction + 1]; operand++) {
      if ((operandFlags.data[operand] & DEF) !== 0) continue;
      if (placeOf(valueClass.data[operandValue.data[operand]], this.allocation.locations[operand]) === place)
        return true;
    }
    return false;
  }

  /** The value that `value` is a copy of. */
  private original(value: number): number {
    const source = this.problem.valueSource.data;
    let root = value;
    while (source[root] !== root) root = source[root];
    return root;
  }
}
