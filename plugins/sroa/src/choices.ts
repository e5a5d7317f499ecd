// Slots that are reached through phis and selects of pointers, as `std::min` and swapped buffers leave them.
//
// The choices that feed one another form a web. Beside it a web of small numbers is built, which says at run time
// which address in a slot has been chosen, or that none has. Each access is then repeated for each of those addresses,
// under a test of the number, and a comparison of two pointers becomes one of their numbers. That leaves the slots'
// addresses in plain accesses only.
import { isDereferenceable, simplifyInstruction, simplifyPhi, ValueFacts } from "@ordo/analysis";
import {
  Builder,
  constants,
  type DataLayout,
  decomposeGep,
  type Instruction,
  type IntCompareInstruction,
  type LoadInstruction,
  type PhiInstruction,
  type SelectInstruction,
  stripConstantOffsets,
  types,
  type Use,
  type Value,
} from "@ordo/core";
import { addPhi, eraseIfDead, prepareToSpeculate, splitBlock } from "@ordo/transform";
import { isPlainTransfer } from "./slices.ts";

type Choice = PhiInstruction | SelectInstruction;

const MAX_CHOICES = 16;
const MAX_TARGETS = 4;
const MAX_ACCESSES = 48;
const MAX_SCAN = 32;

const isChoice = (value: Value): value is Choice => value.kind === "phi" || value.kind === "select";
const armsOf = (choice: Choice): Value[] => choice.operands.slice(choice.kind === "phi" ? 0 : 1);

/** A constant offset from a choice. */
interface Chosen {
  readonly choice: Choice;
  readonly offset: number;
}

/** Whether a use reads or writes through its pointer, in a way that slots can be split for. */
function isAccess({ user, index }: Use): boolean {
  if (user.kind === "load" || user.kind === "store") return user.isSimple && index === user.operandCount - 1;
  return user.kind === "call" && isPlainTransfer(user);
}

/** Whether `load` could read at `offset` from `pointer` instead without faulting. */
function canLoadInstead(load: LoadInstruction, pointer: Value, offset: number, layout: DataLayout): boolean {
  if (offset >= 0 && isDereferenceable(pointer, offset + layout.storeSizeOf(load.type), 1, layout)) return true;
  let earlier = offset === 0 ? load.previous : null;
  for (let steps = 0; steps < MAX_SCAN && earlier !== null && !(earlier.isCall() && earlier.mayWriteMemory); steps++) {
    if (earlier.kind === "load" && earlier.pointer === pointer && earlier.type === load.type) return true;
    earlier = earlier.previous;
  }
  return false;
}

class Web {
  private readonly first: Choice;
  private readonly layout: DataLayout;
  readonly choices: Set<Choice>;
  /** The addresses in slots that may be chosen. */
  private readonly targets: { readonly base: Value; readonly offset: number }[] = [];
  /** The other pointers that may be. */
  private readonly others = new Set<Value>();
  private readonly pointers = new Map<Value, Chosen>();
  private readonly accesses: Use[] = [];
  private readonly compares = new Set<IntCompareInstruction>();
  /** For each choice, the index of its target, or their number for another pointer. Of two, whether it is the first. */
  private readonly tags = new Map<Value, Value>();

  constructor(first: Choice, layout: DataLayout) {
    this.first = first;
    this.choices = new Set([first]);
    this.layout = layout;
  }

  private targetOf(pointer: Value): number {
    const { base, offset } = stripConstantOffsets(pointer, this.layout);
    return this.targets.findIndex((target) => target.base === base && target.offset === offset);
  }

  /** Finds the rest of the web and its uses. Returns whether all can be rewritten. */
  explore(): boolean {
    for (const choice of this.choices) {
      for (const arm of armsOf(choice)) {
        const address = stripConstantOffsets(arm, this.layout);
        if (isChoice(arm)) this.choices.add(arm);
        else if (address.base.kind === "alloca" && address.base.isStatic) {
          if (this.targetOf(arm) < 0) this.targets.push(address);
        } else if (arm.kind !== "poison" && arm.kind !== "undef") this.others.add(arm);
      }
      if (this.choices.size > MAX_CHOICES || this.targets.length > MAX_TARGETS || !this.exploreUses(choice))
        return false;
    }
    return this.accesses.length <= MAX_ACCESSES && [...this.compares].every((compare) => this.canDecide(compare));
  }

  private exploreUses(choice: Choice): boolean {
    const pending = [{ pointer: choice as Instruction, offset: 0 }];
    for (const { pointer, offset } of pending) {
      this.pointers.set(pointer, { choice, offset });
      for (const use of pointer.uses) {
        const { user } = use;
        const parts =
          user.kind === "getelementptr" && user.type.kind === "pointer" ? decomposeGep(user, this.layout) : undefined;
        if (parts?.terms.length === 0) pending.push({ pointer: user, offset: offset + parts.offset });
        else if (isChoice(user) && pointer === choice) this.choices.add(user);
        else if (user.kind === "icmp") this.compares.add(user);
        else if (isAccess(use)) this.accesses.push(use);
        else return false;
        // Both ends of a comparison or a copy are rewritten together.
        const { base } =
          user.kind === "icmp" || user.kind === "call"
            ? stripConstantOffsets(user.operand(1 - use.index), this.layout)
            : { base: choice };
        if (isChoice(base) && base.type.kind === "pointer") this.choices.add(base);
      }
    }
    return true;
  }

  /** The address that a pointer has for each tag; one address if it is outside the web. */
  private addressesOf(pointer: Value): { readonly base: Value; readonly offset: number }[] {
    const chosen = this.pointers.get(pointer);
    if (chosen === undefined) return [stripConstantOffsets(pointer, this.layout)];
    const others = [...this.others].map((other) => stripConstantOffsets(other, this.layout));
    return [...this.targets, ...others].map(({ base, offset }) => ({ base, offset: offset + chosen.offset }));
  }

  /** Pointers into two slots differ, and neither is null. Of any other pointer nothing is known. */
  private canDecide({ predicate, lhs, rhs, function: fn }: IntCompareInstruction): boolean {
    const isKnown = ({ base, offset }: { readonly base: Value; readonly offset: number }): boolean =>
      base.kind === "null"
        ? offset === 0 && !fn.hasAttribute("null_pointer_is_valid") && base.type === types.ptr
        : base.kind === "alloca" && offset >= 0 && isDereferenceable(base, offset + 1, 1, this.layout);
    const isEquality = predicate === "eq" || predicate === "ne";
    return isEquality && this.others.size <= 1 && [lhs, rhs].every((side) => this.addressesOf(side).every(isKnown));
  }

  unfold(): void {
    this.buildTags();
    for (const compare of this.compares) this.decide(compare);
    for (const use of this.accesses) {
      for (const copy of use.user.isAttached ? this.repeat(use) : []) {
        // A copy may have both its ends in the web, and then one of its repetitions is from a place onto itself.
        if (copy.kind !== "call" || !this.pointers.has(copy.operand(1 - use.index))) continue;
        for (const each of this.repeat(copy.operandUse(1 - use.index))) {
          const [to, from] = [0, 1].map((end) => stripConstantOffsets(each.operand(end), this.layout));
          if (to.base === from.base && to.offset === from.offset) each.erase();
        }
      }
    }
    for (const choice of this.choices) {
      for (let i = choice.kind === "phi" ? 0 : 1; i < choice.operandCount; i++) {
        const arm = choice.operand(i);
        if (this.targetOf(arm) < 0) continue;
        choice.setOperand(i, constants.poison(arm.type));
        if (arm.kind !== "alloca") eraseIfDead(arm);
      }
    }
    for (const tag of this.tags.values())
      if (tag.kind === "select" && tag.ifTrue === constants.true && tag.ifFalse === constants.false)
        tag.replaceWith(tag.condition);
    if (this.others.size === 0) {
      for (const pointer of this.pointers.keys()) (pointer as Instruction).replaceWith(constants.poison(pointer.type));
      return;
    }
    const facts = new ValueFacts(this.first.function);
    for (const choice of this.choices) {
      const simpler = choice.kind === "phi" ? simplifyPhi(choice) : simplifyInstruction(choice, facts);
      if (simpler !== undefined) choice.replaceWith(simpler);
    }
  }

  private buildTags(): void {
    const { targets, tags } = this;
    const type = targets.length + Math.min(this.others.size, 1) > 2 ? types.i32 : types.i1;
    const unset = constants.poison(type);
    for (const choice of this.choices)
      tags.set(
        choice,
        choice.kind === "phi" ? addPhi(choice.block, type) : new Builder(choice).select(choice.condition, unset, unset),
      );
    const numbered = (index: number): Value =>
      type === types.i1 ? constants.bool(index === 0) : constants.int(type, index);
    const tagOf = (arm: Value): Value => tags.get(arm) ?? numbered(this.indexOf(arm));
    for (const choice of this.choices) {
      const tag = tags.get(choice) as Choice;
      for (const [i, arm] of armsOf(choice).entries()) {
        if (tag.kind === "phi") tag.addIncoming(tagOf(arm), (choice as PhiInstruction).incomingBlocks[i]);
        else tag.setOperand(i + 1, tagOf(arm));
      }
    }
  }

  /** Chooses among values, one for each tag, as a pointer was chosen: by the same selects, and at a phi by its tag. */
  private chooseBy(pointer: Value, values: readonly Value[], builder: Builder): Value {
    if (values.length === 1) return values[0];
    const chosen = new Map<Value, Value>();
    const byTag = (choice: Value): Value =>
      values.reduceRight((rest, value, i) =>
        value === rest ? rest : builder.select(this.hasTag(choice, i, builder), value, rest),
      );
    const valueAt = (arm: Value): Value => {
      if (!isChoice(arm)) return values[this.indexOf(arm)];
      if (!chosen.has(arm)) {
        // In unreachable code a select may choose itself.
        chosen.set(arm, constants.poison(values[0].type));
        const [ifTrue, ifFalse] = arm.kind === "select" ? armsOf(arm).map(valueAt) : [];
        if (arm.kind === "phi") chosen.set(arm, byTag(arm));
        else chosen.set(arm, ifTrue === ifFalse ? ifTrue : builder.select(arm.condition, ifTrue, ifFalse));
      }
      return chosen.get(arm)!;
    };
    return valueAt(this.pointers.get(pointer)!.choice);
  }

  /** The tag of an arm that is no choice. */
  private indexOf(arm: Value): number {
    return this.others.has(arm) ? this.targets.length : Math.max(this.targetOf(arm), 0);
  }

  private hasTag(pointer: Value, index: number, builder: Builder): Value {
    const tag = this.tags.get(this.pointers.get(pointer)!.choice)!;
    return tag.type === types.i1 ? tag : builder.icmp("eq", tag, index);
  }

  private decide(compare: IntCompareInstruction): void {
    const { lhs, rhs, predicate } = compare;
    const builder = new Builder(compare);
    const rows = this.addressesOf(lhs).map((a) => {
      const row = this.addressesOf(rhs).map((b) =>
        constants.bool((a.base === b.base && a.offset === b.offset) === (predicate === "eq")),
      );
      return this.chooseBy(rhs, row, builder);
    });
    compare.replaceWith(this.chooseBy(lhs, rows, builder));
    for (const side of [lhs, rhs]) if (side.kind === "getelementptr" && !this.pointers.has(side)) eraseIfDead(side);
  }

  private repeat({ user: access, index, value: pointer }: Use): Instruction[] {
    const copies: Instruction[] = [];
    const { layout, targets, others } = this;
    const { offset } = this.pointers.get(pointer)!;
    const copyBefore = (position: Instruction, base: Value, distance: number): Instruction => {
      const builder = new Builder(position);
      const copy = access.clone();
      copy.setOperand(index, builder.offset(base, distance));
      builder.insert(copy);
      copies.push(copy);
      return copy;
    };
    const places = targets.map(({ base, offset: start }) => ({ base, distance: start + offset }));
    const [other] = others;
    // An instruction need not be available wherever the web may have chosen it.
    const isAtHand = others.size === 1 && (!other.isInstruction() || this.isArmAbove(other, pointer));
    if (others.size > 0) places.push(isAtHand ? { base: other, distance: offset } : { base: pointer, distance: 0 });
    if (
      access.kind === "load" &&
      places.every(({ base, distance }) => base !== pointer && canLoadInstead(access, base, distance, layout))
    ) {
      const loads = places.map(({ base, distance }) => {
        const load = copyBefore(access, base, distance) as LoadInstruction;
        prepareToSpeculate(load);
        // Only the pointer that is chosen was promised to be aligned.
        if (!isDereferenceable(load.pointer, 1, load.align, layout)) load.align = 1;
        return load;
      });
      access.replaceWith(this.chooseBy(pointer, loads, new Builder(access)));
      return copies;
    }
    let test = access.block;
    const tail = splitBlock(access);
    test.terminator.erase();
    const merged = access.kind === "load" ? addPhi(tail, access.type, access.name) : undefined;
    for (const [i, { base, distance }] of places.entries()) {
      let arm = test;
      if (i < places.length - 1) {
        const builder = new Builder(test);
        [arm, test] = [tail.function.addBlock("", tail), tail.function.addBlock("", tail)];
        builder.condBr(this.hasTag(pointer, i, builder), arm, test);
      }
      const copy = copyBefore(new Builder(arm).br(tail), base, distance);
      merged?.addIncoming(copy, arm);
    }
    if (merged === undefined) access.erase();
    else access.replaceWith(merged);
    return copies;
  }

  private isArmAbove(other: Value, pointer: Value): boolean {
    const { choice } = this.pointers.get(pointer)!;
    return choice.kind === "select" && armsOf(choice).includes(other);
  }
}

/** Moves every access out from behind the given choices, if it can be done for all of them. Returns whether it was. */
export function unfoldChoices(choices: readonly Choice[], layout: DataLayout): boolean {
  const webs: Web[] = [];
  for (const choice of choices) {
    if (webs.some((web) => web.choices.has(choice))) continue;
    const web = new Web(choice, layout);
    if (!web.explore()) return false;
    webs.push(web);
  }
  for (const web of webs) web.unfold();
  return true;
}
