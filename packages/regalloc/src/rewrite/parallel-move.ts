/**
 * Orders moves that happen at once. A move is ready when nothing still reads its target; what remains then is cycles.
 *
 * No register is set aside. A cycle turns by swaps or through any free register or a slot, and a move from memory to
 * memory goes through a register that is free at that moment, or one that is saved and restored around it.
 */
import { type Edit, isRegister, type Location, NOWHERE } from "../allocation.ts";
import type { RegisterFile } from "../assign/register-file.ts";
import type { LiveFunction } from "../ranges/live-function.ts";
import type { Move } from "./moves.ts";

const FOR_CYCLE = 0;
const FOR_REGISTER = 1;
/** So many moves are compared in pairs, before anything is built to order them. */
const MOST_COMPARED = 8;

/** Turns the parallel moves of one function into edits. */
export class MoveSequencer {
  private readonly fn: LiveFunction;
  /** Two slots for each class, made on demand. */
  private readonly spareSlots: Location[] = [];
  /** The pending move into each location, and how many pending moves read each. */
  private readonly writers = new Map<Location, Move>();
  private readonly readers = new Map<Location, number>();
  private readonly readyForMemory: Move[] = [];
  private readonly readyForRegister: Move[] = [];
  private edits: Edit[] = [];
  private at = 0;
  private file: RegisterFile;
  /** The position whose registers must be right when the moves are done. */
  private position = 0;

  constructor(fn: LiveFunction) {
    this.fn = fn;
    this.file = fn.files[0];
  }

  /** Appends to `edits` the code for `moves[first]` up to `moves[end]`, which are of one class and lead up to `position`. */
  sequence(moves: readonly Move[], first: number, end: number, position: number, at: number, edits: Edit[]): void {
    this.edits = edits;
    this.at = at;
    this.position = position;
    this.file = this.fn.files[moves[first].value.registerClass];
    if (areIndependent(moves, first, end)) {
      for (let index = first; index < end; index++) this.transfer(moves[index], moves[index].from, moves[index].to);
    } else this.untangle(moves.slice(first, end));
  }

  private untangle(moves: readonly Move[]): void {
    const { writers, readers } = this;
    for (const move of moves) {
      const rival = writers.get(move.to);
      if (rival?.value === move.value) continue;
      if (rival !== undefined) throw new Error("register allocation: a parameter is passed two values at once");
      writers.set(move.to, move);
      readers.set(move.from, (readers.get(move.from) ?? 0) + 1);
    }
    for (const move of writers.values()) if (!readers.has(move.to)) this.makeReady(move);
    this.drain();
    for (const move of writers.values()) this.turnCycle(move);
  }

  private makeReady(move: Move): void {
    (isRegister(move.to) ? this.readyForRegister : this.readyForMemory).push(move);
  }

  /** Stores go first, while the registers that are about to be loaded can still serve as scratch. */
  private drain(): void {
    for (;;) {
      const move = this.readyForMemory.pop() ?? this.readyForRegister.pop();
      if (move === undefined) return;
      this.transfer(move, move.from, move.to);
      this.writers.delete(move.to);
      this.release(move.from);
    }
  }

  private release(location: Location): void {
    const count = this.readers.get(location)! - 1;
    if (count > 0) {
      this.readers.set(location, count);
      return;
    }
    this.readers.delete(location);
    const unblocked = this.writers.get(location);
    if (unblocked !== undefined) this.makeReady(unblocked);
  }

  private turnCycle(first: Move): void {
    if (this.file.description.canSwap && this.isAllRegisters(first)) {
      for (let move: Move | undefined = first; move !== undefined; move = this.writers.get(move.from)) {
        if (move.from !== first.to) this.emit("swap", move, move.from, move.to, this.file.description.size);
        this.writers.delete(move.to);
        this.readers.delete(move.from);
      }
      return;
    }
    const source = first.from;
    const free = this.file.cheapest(this.freeRegisters() & ~this.targets());
    first.from = free >= 0 ? free : this.spareSlot(first, FOR_CYCLE);
    this.transfer(first, source, first.from);
    this.readers.set(first.from, 1);
    this.release(source);
    this.drain();
  }

  private isAllRegisters(first: Move): boolean {
    let move = first;
    while (isRegister(move.from) && move.from !== first.to) move = this.writers.get(move.from)!;
    return isRegister(move.from);
  }

  private targets(): number {
    let mask = 0;
    for (const register of this.file.description.order) if (this.writers.has(register)) mask |= 1 << register;
    return mask;
  }

  /** The registers whose present contents nobody needs. */
  private freeRegisters(): number {
    const { file, position } = this;
    const needed = file.occupied.at(position) | file.reserved.at(position);
    let free = file.allocatable & (~needed | this.targets());
    for (const register of file.description.order) if (this.readers.has(register)) free &= ~(1 << register);
    return free;
  }

  private transfer(move: Move, from: Location, to: Location): void {
    const { size } = move;
    if (isRegister(from)) this.emit(isRegister(to) ? "move" : "spill", move, from, to, size);
    else if (isRegister(to)) this.emit(from === NOWHERE ? "rematerialize" : "reload", move, from, to, size);
    else if (this.file.allocatable === 0) this.emit("copy", move, from, to, size);
    else {
      const { order, size: wholeSize } = this.file.description;
      const free = this.file.cheapest(this.freeRegisters());
      const scratch = free >= 0 ? free : order[0];
      if (free < 0) this.emit("spill", move, scratch, this.spareSlot(move, FOR_REGISTER), wholeSize);
      this.transfer(move, from, scratch);
      this.transfer(move, scratch, to);
      if (free < 0) this.emit("reload", move, this.spareSlot(move, FOR_REGISTER), scratch, wholeSize);
    }
  }

  private spareSlot(move: Move, purpose: number): Location {
    const key = 2 * move.value.registerClass + purpose;
    this.spareSlots[key] ??= this.fn.addSlot(this.file.description.size);
    return this.spareSlots[key];
  }

  private emit(kind: Edit["kind"], { value }: Move, from: Location, to: Location, size: number): void {
    this.edits.push({ kind, registerClass: value.registerClass, size, from, to, value: value.id, at: this.at });
    const { statistics } = this.fn;
    if (kind === "spill" || kind === "copy") {
      statistics.spills++;
      return;
    }
    this.file.written |= 1 << to;
    if (kind === "reload") statistics.reloads++;
    else statistics.moves++;
  }
}

/** Whether the moves can be done in the order given, with no scratch register that another of them has yet to read. */
function areIndependent(moves: readonly Move[], first: number, end: number): boolean {
  if (end - first === 1) return true;
  if (end - first > MOST_COMPARED) return false;
  for (let index = first; index < end; index++) {
    const { from, to } = moves[index];
    if (!isRegister(to) && !isRegister(from)) return false;
    for (let later = index + 1; later < end; later++) {
      if (moves[later].from === to || moves[later].to === to) return false;
    }
  }
  return true;
}
