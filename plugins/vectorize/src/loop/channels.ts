// Loops over records, such as the channels of a pixel. When the stores of a stream fill its whole stride and their
// values are computed alike, the channels need never be taken apart: one vector holds them all, as they lie in memory.
// The stores then happen together, after every load of the trip.
import { types } from "@ordo/core";
import { isUniform, liveSteps, type Plan, type Step } from "./steps.ts";
import type { Access } from "./streams.ts";

const MAX_CHANNELS = 8;

const accessOf = ({ action }: Step): Access | undefined => ("access" in action ? action.access : undefined);

/** The one access that the steps make together, if they fill their stream's stride in this order. */
function wholeRecord(members: readonly Step[]): Access | undefined {
  const first = accessOf(members[0]);
  if (first === undefined || first.stream.stride !== members.length * first.size) return undefined;
  const isInPlace = (member: Step, i: number): boolean => {
    const access = accessOf(member);
    return access?.stream === first.stream && access.offset === first.offset + i * first.size;
  };
  if (!members.every((member, i) => member.type === members[0].type && isInPlace(member, i))) return undefined;
  return { ...first, size: first.stream.stride, isConsecutive: true };
}

function isAlike(a: Step, b: Step): boolean {
  if (a.action.kind !== "operation" || b.action.kind !== "operation") return false;
  const [own, other] = [a.action.operation, b.action.operation];
  return own.name === other.name && own.predicate === other.predicate && a.operands[0].type === b.operands[0].type;
}

class Joiner {
  readonly steps: Step[] = [];
  private readonly joined = new Map<Step, [members: readonly Step[], step: Step | undefined]>();

  /** The step that holds all the members, in turn. */
  join(members: readonly Step[]): Step | undefined {
    const known = this.joined.get(members[0]);
    if (known?.[0].length === members.length && known[0].every((member, i) => member === members[i])) return known[1];
    const step = this.make(members);
    if (step !== undefined) this.steps.push(step);
    if (known === undefined) this.joined.set(members[0], [members, step]);
    return step;
  }

  private make(members: readonly Step[]): Step | undefined {
    const [first] = members;
    const { action, type } = first;
    const channels = members.length;
    const isRepeated = members.every((member) => member === first);
    if (isRepeated && isUniform(first)) return { ...first, channels };
    const inOrder = members.toSorted((a, b) => (accessOf(a)?.offset ?? 0) - (accessOf(b)?.offset ?? 0));
    const access = wholeRecord(inOrder);
    if (access !== undefined) {
      const order = members.map((member) => inOrder.indexOf(member));
      if (order.every((from, to) => from === to))
        return { action: { kind: "load", access }, type, operands: [], channels };
      return { action: { kind: "permute", order }, type, operands: [this.join(inOrder)!], channels };
    }
    // An operation is joined in one way only, or the work could double at each level.
    const isNew = !isRepeated && !this.joined.has(first);
    if (isNew && action.kind === "operation" && members.every((member) => isAlike(first, member))) {
      const operands = first.operands.map((_, i) => this.join(members.map((member) => member.operands[i])));
      const flags = members.reduce(
        (all, { action }) => (action.kind === "operation" ? all & action.operation.flags : 0),
        -1,
      );
      if (operands.every((operand) => operand !== undefined)) {
        return { action: { ...action, operation: { ...action.operation, flags } }, type, operands, channels };
      }
    }
    const isCheap = isRepeated || channels === 2 || members.every(isUniform);
    return isCheap && type !== types.i1
      ? { action: { kind: "interleave" }, type, operands: members, channels }
      : undefined;
  }
}

/** The plan with its strided stores joined into whole records, or as it is if some cannot be. */
export function joinChannels(plan: Plan): Plan {
  const stores = plan.steps.filter(({ action }) => action.kind === "store");
  const strided = stores.filter((store) => !accessOf(store)!.isConsecutive);
  if (strided.length === 0) return plan;
  const joiner = new Joiner();
  const joinedStores = stores.filter((store) => !strided.includes(store));
  for (const stream of new Set(strided.map((store) => accessOf(store)!.stream))) {
    const members = strided.filter((store) => accessOf(store)!.stream === stream);
    members.sort((a, b) => accessOf(a)!.offset - accessOf(b)!.offset);
    const access = members.length <= MAX_CHANNELS ? wholeRecord(members) : undefined;
    const value = access && joiner.join(members.map(({ operands }) => operands[0]));
    if (access === undefined || value === undefined) return plan;
    joinedStores.push({
      action: { kind: "store", access },
      type: value.type,
      operands: [value],
      channels: members.length,
    });
  }
  const steps = [...plan.steps.filter((step) => !stores.includes(step)), ...joiner.steps, ...joinedStores];
  return { ...plan, steps: liveSteps(steps, plan.results.values()), sinksStores: true };
}
