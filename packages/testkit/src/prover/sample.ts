/**
 * Tests rules by example, which checks what a proof takes on trust: that the matcher, the constant arithmetic and the
 * builder do what the rule says. Each example is the rule's pattern over random constants, as a function of the IR. It
 * is rewritten with facts that are exact for one input, and run on that input before and after.
 */
import {
  Builder,
  type Constant,
  constants,
  defineRules,
  type Facts,
  foldInstruction,
  type IntPredicate,
  type IrFunction,
  isBinaryOpcode,
  isCastOpcode,
  KnownBits,
  Module,
  populationCount,
  type Rule,
  type RuleSet,
  rewriteFunction,
  type Term,
  types,
  type Value,
} from "@ordo/core";
import { printFunction } from "@ordo/llvm-ir";
import { interpret, runDifference, UndefinedBehaviour } from "../interpreter/index.ts";
import { Choices } from "../random/choices.ts";
import { widthChoices } from "./prove.ts";
import { PREDICATES } from "./query.ts";

const WANTED_HITS = 6;
const MOST_TRIES = 1000;
/** Narrow types make random constants meet a rule's conditions often. */
const WIDTHS = [
  [1, 2, 3, 4],
  [1, 8, 16, 32, 64],
];
const DAG_ONLY = /\b([us]mulhi|addcarry|subborrow|carry|borrow)\b/;

class Example {
  readonly fn: IrFunction;
  readonly args: bigint[];
  private readonly builder: Builder;
  private readonly named = new Map<string, Value>();
  private readonly predicates = new Map<string, IntPredicate>();
  private readonly widths: readonly number[];
  private readonly choices: Choices;

  constructor(pattern: Term, widths: readonly number[], choices: Choices) {
    const leaves = (term: Term): Term[] => (term.form === "value" ? [term] : term.operands.flatMap(leaves));
    const labels = (term: Term): string[] => [term.label, ...term.operands.flatMap(labels)];
    const unbound = leaves(pattern).filter(({ name }) => !labels(pattern).includes(name));
    const variables = [...new Map(unbound.map((term) => [term.name, term])).values()];
    const signature = types.function(
      types.int(widths[pattern.type]),
      variables.map(({ type }) => types.int(widths[type])),
    );
    this.widths = widths;
    this.choices = choices;
    this.fn = new Module().addFunction("f", signature);
    this.builder = new Builder(this.fn.addBlock());
    this.args = variables.map(({ type }) => this.number(widths[type]));
    for (const [i, { name }] of variables.entries()) this.named.set(name, this.fn.arguments[i]);
    this.builder.ret(this.build(pattern));
  }

  private number(bits: number): bigint {
    const { choices } = this;
    const amounts = [choices.below(bits), bits - 1, choices.pick(this.widths)].map(BigInt);
    const amountsAndMasks = [...amounts, -1n << BigInt(choices.below(bits))];
    return BigInt.asUintN(bits, choices.oneIn(3) ? choices.pick(amountsAndMasks) : choices.integer(bits));
  }

  private build(term: Term): Value {
    const name = term.form === "operation" ? term.label : term.name;
    const type = types.int(this.widths[term.type]);
    if (term.form === "literal") return constants.int(type, term.literal);
    const value =
      this.named.get(name) ?? (term.isConstant ? constants.int(type, this.number(type.bits)) : this.operation(term));
    if (name !== "") this.named.set(name, value);
    return value;
  }

  private operation({ name, operands, predicate, flags: demanded, optionalFlags, type }: Term): Value {
    const { builder, choices } = this;
    const values = operands.map((operand) => this.build(operand));
    const [a, b, c] = values;
    const flags = demanded | (optionalFlags & choices.below(64));
    if (isBinaryOpcode(name)) return builder.binary(name, a, b, flags);
    if (isCastOpcode(name)) return builder.cast(name, a, types.int(this.widths[type]), flags);
    if (name === "select") return builder.select(a, b, c);
    if (name === "freeze") return builder.freeze(a);
    if (predicate === undefined)
      return builder.intrinsic(
        name.replace(/sat$/, ".sat"),
        /^(abs|ct[lt]z)$/.test(name) ? [a, constants.false] : values,
      );
    if (!this.predicates.has(predicate.name))
      this.predicates.set(
        predicate.name,
        PREDICATES.find((fixed) => fixed === predicate.name) ?? choices.pick(PREDICATES),
      );
    return builder.icmp(this.predicates.get(predicate.name)!, a, b, flags);
  }

  run(): ReturnType<typeof interpret> {
    return interpret(this.fn.module, { entry: "f", args: this.args });
  }

  /** What `value` is for this example's input, unless it is poison. */
  private fold(value: Value): Constant | undefined {
    if (value.kind === "argument") return constants.int(value.type, this.args[value.index]);
    if (!value.isInstruction()) return value;
    const operands = value.operands.map((operand) => this.fold(operand));
    return operands.includes(undefined)
      ? undefined
      : foldInstruction(value, operands as Constant[], this.fn.module.dataLayout);
  }

  get facts(): Facts<Value> {
    const known = (value: Value): KnownBits => {
      const folded = this.fold(value);
      return folded?.kind === "int"
        ? KnownBits.constant(value.type.bits, folded.value)
        : KnownBits.unknown(value.type.bits);
    };
    return {
      zeros: (value) => known(value).zero,
      ones: (value) => known(value).one,
      signBits: (value) => known(value).signBits,
      powerOfTwo: (value) => populationCount(known(value).one) === 1,
      notPoison: (value) => value.kind === "argument",
    };
  }
}

function sampleRule(rule: Rule, choices: Choices): number {
  const { equation } = rule;
  const rules = defineRules({ [rule.name]: rule.text });
  const fits = (term: Term, widths: number[]): boolean =>
    (term.name !== "bswap" || widths[term.type] % 16 === 0) && term.operands.every((operand) => fits(operand, widths));
  const widths = widthChoices(equation, WIDTHS).filter((choice) => fits(equation.pattern, choice));
  let hits = 0;
  for (let tries = 0; tries < MOST_TRIES && hits < WANTED_HITS && widths.length > 0; tries++) {
    const example = new Example(equation.pattern, choices.pick(widths), choices);
    let before: ReturnType<typeof interpret>;
    try {
      before = example.run();
    } catch (error) {
      if (error instanceof UndefinedBehaviour) continue;
      throw error;
    }
    const text = printFunction(example.fn);
    if (rewriteFunction(example.fn, { rules, facts: example.facts }).rewrites === 0) continue;
    hits++;
    const difference = runDifference(before, example.run());
    if (difference !== undefined)
      throw new Error(`after ${rule.name}, for (${example.args.join(", ")}), ${difference}\n${text}`);
  }
  return hits;
}

/**
 * Runs seeded examples of each rule in the interpreter, before and after rewriting, and throws if one differs. Returns
 * the names of the rules that it found no example for, among them those with operations that only the DAG has.
 */
export function sampleRules({ rules }: RuleSet): string[] {
  return rules
    .filter((rule) => DAG_ONLY.test(rule.text) || sampleRule(rule, new Choices(1)) === 0)
    .map(({ name }) => name);
}
