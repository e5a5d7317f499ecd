// Forming a switch from a chain of blocks that each compare one value with constants, and otherwise go on to the next.
import { logicalOperation } from "@ordo/analysis";
import { type Block, Builder, constants, type IntConstant, IntegerRange, intPredicates, type Value } from "@ordo/core";
import { eraseBlocks, eraseIfDead } from "@ordo/transform";
import { phisAgree } from "./blocks.ts";
import type { Simplifier } from "./simplifier.ts";

/** Fewer tests than this are as fast as any switch. */
const MIN_TESTS = 3;
const MAX_RANGE_CASES = 8;
const MAX_TESTS_IN_CONDITION = 64;

/** What one block's terminator does with the value. */
interface Link {
  readonly block: Block;
  readonly subject: Value;
  readonly cases: readonly (readonly [IntConstant, Block])[];
  readonly otherwise: Block;
  readonly tests: number;
}

/** The values for which a condition is `outcome`, if there are few. */
function valuesFor(
  condition: Value,
  outcome: boolean,
): { subject: Value; values: IntConstant[]; tests: number } | undefined {
  const values: IntConstant[] = [];
  let subject: Value | undefined;
  let tests = 0;
  const pending = [condition];
  for (let test = pending.pop(); test !== undefined; test = pending.pop()) {
    const parts = logicalOperation(test);
    if (pending.length + tests > MAX_TESTS_IN_CONDITION) return undefined;
    if (parts?.isAnd === !outcome) {
      pending.push(parts.lhs, parts.rhs);
      continue;
    }
    if (test.kind !== "icmp" || test.rhs.kind !== "int") return undefined;
    const { type } = test.rhs;
    const predicate = outcome ? test.predicate : intPredicates[test.predicate].inverse;
    if (predicate === "ne" && type.bits > 3) return undefined;
    let range = IntegerRange.allowedBy(predicate, IntegerRange.single(type.bits, test.rhs.value));
    let tested = test.lhs;
    if (predicate !== "eq" && tested.kind === "add" && tested.rhs.kind === "int") {
      range = range.offset(-tested.rhs.value);
      tested = tested.lhs;
    }
    if (range.size > MAX_RANGE_CASES || (subject !== undefined && subject !== tested)) return undefined;
    subject = tested;
    tests++;
    for (let i = 0n; i < range.size; i++) values.push(constants.int(type, range.lower + i));
  }
  return subject && { subject, values, tests };
}

function readLink(block: Block): Link | undefined {
  const { terminator } = block;
  if (terminator.getMetadata("prof") !== undefined) return undefined;
  if (terminator.kind === "switch") {
    const cases = terminator.cases.map((value, i) => [value, terminator.successors[i + 1]] as const);
    return { block, subject: terminator.condition, cases, otherwise: terminator.defaultTarget, tests: cases.length };
  }
  if (terminator.kind !== "condbr") return undefined;
  for (const outcome of [true, false]) {
    const found = valuesFor(terminator.condition, outcome);
    if (found === undefined) continue;
    const [target, otherwise] = outcome ? terminator.successors : terminator.successors.toReversed();
    return {
      block,
      subject: found.subject,
      cases: found.values.map((value) => [value, target]),
      otherwise,
      tests: found.tests,
    };
  }
  return undefined;
}

/** Whether a block has one way in, and computes nothing but its own condition. */
function onlyTests(block: Block): boolean {
  const { kind } = block.terminator;
  if (block.predecessors.length !== 1 || block.isAddressTaken || (kind !== "condbr" && kind !== "switch")) return false;
  for (let instruction = block.first!; instruction.next !== null; instruction = instruction.next) {
    if (!instruction.isPure || !instruction.hasOneUse) return false;
    const { user } = instruction.firstUse!;
    if (user.block !== block) return false;
  }
  return true;
}

/** The value that a terminator compares with constants, as far as a glance shows; `null` if it takes more to tell. */
function glanceAtSubject({ terminator }: Block): Value | null | undefined {
  if (terminator.kind !== "condbr" && terminator.kind !== "switch") return undefined;
  let subject = terminator.condition;
  if (terminator.kind === "condbr") {
    if (subject.kind !== "icmp") return logicalOperation(subject) === undefined ? undefined : null;
    if (subject.rhs.kind !== "int") return undefined;
    subject = subject.lhs;
  }
  return subject.kind === "add" && subject.rhs.kind === "int" ? subject.lhs : subject;
}

function mayContinueChain(block: Block, subject: Value): boolean {
  const tested = block.predecessors.length === 1 ? glanceAtSubject(block) : undefined;
  return (tested === subject || tested === null) && onlyTests(block);
}

/** A quick test that passes every block that a chain can start at. */
function mayStartChain(head: Block): boolean {
  const subject = glanceAtSubject(head);
  if (subject === null || subject === undefined) return subject === null;
  const { successors, terminator } = head;
  return (
    mayContinueChain(successors[0], subject) ||
    (terminator.kind === "condbr" && mayContinueChain(successors[1], subject))
  );
}

/** The longest chain from `head`, and for each of its targets one link that leads there. */
function followChain(head: Block, sources: Map<Block, Block>): Link[] {
  const chain: Link[] = [];
  for (let link = readLink(head); link !== undefined; ) {
    const { block, subject, otherwise } = link;
    if (chain.length > 0 && subject !== chain[0].subject) break;
    if (block.successors.some((target) => sources.has(target) && !phisAgree(target, sources.get(target)!, block)))
      break;
    for (const target of block.successors) if (!sources.has(target)) sources.set(target, block);
    chain.push(link);
    link = otherwise !== head && onlyTests(otherwise) ? readLink(otherwise) : undefined;
  }
  return chain;
}

/** Replaces the chain that starts at a block by one switch. */
export function formSwitch(head: Block, simplifier: Simplifier): boolean {
  if (!mayStartChain(head)) return false;
  const sources = new Map<Block, Block>();
  const chain = followChain(head, sources);
  const old = head.terminator;
  if (chain.reduce((sum, link) => sum + link.tests, 0) < MIN_TESTS || (chain.length === 1 && old.kind === "switch"))
    return false;
  const cases = new Map<IntConstant, Block>();
  for (const link of chain) for (const [value, target] of link.cases) if (!cases.has(value)) cases.set(value, target);
  const { otherwise } = chain[chain.length - 1];
  const entries = [otherwise, ...cases.values()].flatMap((target) =>
    [...target.phis].map((phi) => [phi, phi.incomingFor(sources.get(target)!)] as const),
  );
  for (const target of old.successors) target.removePhiEntries(head);
  old.erase();
  new Builder(head).switch(chain[0].subject, otherwise, [...cases]).location = old.location;
  for (const [phi, value] of entries) phi.addIncoming(value, head);
  eraseBlocks(chain.slice(1).map((link) => link.block));
  eraseIfDead(old.operand(0));
  simplifier.revisitAll([...sources.keys()]);
  return true;
}
