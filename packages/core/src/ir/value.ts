// Values and their uses. Each operand slot of an instruction is a `Use`, linked into a list on the value that it
// holds, so that replacing a value costs one step per use. Plain constants are shared by all modules and keep no list.
import type { GepParts } from "./address.ts";
import type { Constant } from "./constant.ts";
import type { Argument } from "./function.ts";
import type { Global } from "./global.ts";
import type { BinaryInstruction, Call, CastInstruction, Instruction, Terminator } from "./instruction-kinds.ts";
import { Trait } from "./opcodes.ts";
import type { Type } from "./type.ts";

/** Anything that can be an operand. Switch on `kind` to narrow it. Blocks are not values. */
export type Value = Instruction | Argument | Constant;

/** A value that belongs to one function. */
export type LocalValue = Instruction | Argument;

/** @internal What every instruction holds of its operands in plain fields too, which spares a getter's call. */
export type Operands = {
  lhs?: Value;
  rhs?: Value;
  callee?: Value;
  intrinsic?: string;
  /** The bytes that a `getelementptr` adds up, once someone has asked. */
  addressParts?: GepParts;
};

/** @internal Records the last operand of a call. */
export function noteCallee(call: Operands, callee: Value): void {
  call.callee = callee;
  call.intrinsic = callee.kind === "function" ? callee.intrinsic : "";
}

/** One operand slot of an instruction. */
export class Use {
  readonly value: Value;
  readonly user: Instruction;
  /** Which operand of `user` this is. */
  readonly index: number;
  /** @internal */
  previous: Use | null = null;
  /** The next use of the same value. */
  readonly next: Use | null = null;

  /** @internal */
  constructor(user: Instruction, index: number, value: Value) {
    this.value = value;
    this.user = user;
    this.index = index;
    this.link();
  }

  /** Makes the slot hold another value. */
  set(value: Value): void {
    if (value === this.value) return;
    const { user, index } = this;
    this.unlink();
    (this as Mutable<Use>).value = value;
    this.link();
    if (index === 0) (user as Operands).lhs = value;
    else if (index === 1) (user as Operands).rhs = value;
    if ((user.traits & Trait.Call) === 0) (user as Operands).addressParts = undefined;
    else if (index === user.operandCount - 1) noteCallee(user as Operands, value);
    user.touch();
  }

  /** @internal */
  link(): void {
    const value: ValueBase = this.value;
    if ((value.traits & (Trait.Constant | Trait.Global)) === Trait.Constant) return;
    const first = value.firstUse;
    (this as Mutable<Use>).next = first;
    if (first !== null) first.previous = this;
    (value as Mutable<ValueBase>).firstUse = this;
  }

  /** @internal */
  unlink(): void {
    const { previous, next } = this;
    if (previous !== null) (previous as Mutable<Use>).next = next;
    else if (this.value.firstUse === this) (this.value as Mutable<ValueBase>).firstUse = next;
    else return;
    if (next !== null) next.previous = previous;
    this.previous = null;
    (this as Mutable<Use>).next = null;
  }
}

/** @internal Lets the IR's own classes write the fields that others only read. */
export type Mutable<T> = { -readonly [K in keyof T]: T[K] };

/** What every value has. */
export abstract class ValueBase {
  declare readonly kind: string;
  declare readonly type: Type;
  /**
   * For an instruction or argument, a small number that is unique in its function. For a constant or global, a unique
   * negative number: fit for hashing, but not for ordering, since it depends on what the process did before.
   */
  declare readonly id: number;
  /** @internal */
  declare readonly traits: number;
  /** The head of the list of uses by instructions. It is always `null` on a constant that is not a global. */
  declare readonly firstUse: Use | null;

  // Subclasses set these fields and override these tests. Code here would see every shape of value, and so be slow.

  isInstruction(): this is Instruction {
    return false;
  }

  /** Whether this is a constant. The addresses of globals are. */
  isConstant(): this is Constant {
    return false;
  }

  isGlobal(): this is Global {
    return false;
  }

  isBinary(): this is BinaryInstruction {
    return false;
  }

  isCast(): this is CastInstruction {
    return false;
  }

  /** Whether this is a `call` or an `invoke`. */
  isCall(): this is Call {
    return false;
  }

  isTerminator(): this is Terminator {
    return false;
  }

  get hasUses(): boolean {
    return this.firstUse !== null;
  }

  get hasOneUse(): boolean {
    return this.firstUse !== null && this.firstUse.next === null;
  }

  /** A snapshot of the uses. Hot code walks `firstUse` and `next` instead. */
  get uses(): Use[] {
    const uses: Use[] = [];
    for (let use = this.firstUse; use !== null; use = use.next) uses.push(use);
    return uses;
  }

  /** A snapshot of the instructions that use this value, once for each use. */
  get users(): Instruction[] {
    const users: Instruction[] = [];
    for (let use = this.firstUse; use !== null; use = use.next) users.push(use.user);
    return users;
  }

  /** Makes every instruction that uses this value use `replacement`, which must have the same type. */
  replaceAllUsesWith(replacement: Value): void {
    if (replacement.type !== this.type) {
      throw new TypeError(`cannot replace a value of type ${this.type} with one of type ${replacement.type}`);
    }
    if ((replacement as ValueBase) === this) return;
    const self = this as ValueBase as Value;
    const owner =
      self.id < 0 ? undefined : self.kind === "argument" ? self.function : (self as Instruction).block?.function;
    owner?.debugRecords?.noteReplacement(self, replacement);
    while (this.firstUse !== null) this.firstUse.set(replacement);
  }
}

let constantCount = 1;

/** @internal An id for a constant or global. -1 is left for instructions that are in no function yet. */
export function nextConstantId(): number {
  return -++constantCount;
}
