/**
 * Turns a rule, at one choice of widths, into a refinement query. The replacement refines the pattern if, whenever the
 * rule applies and the pattern has defined behaviour, the replacement has too, and it equals the pattern unless that
 * is poison. Constants, predicates, optional flags and the answers to facts are all unknowns, so one query covers them.
 */
import { type Equation, type IntPredicate, intPredicates, type Term } from "@ordo/core";
import {
  ALWAYS,
  all,
  any,
  bit,
  compares,
  faults,
  isSet,
  number,
  POISON,
  resize,
  type Symbolic,
  signBits,
  VALUES,
} from "./semantics.ts";

/** A query in SMT-LIB. */
export interface Query {
  /** Declarations, and assertions that hold when the rule applies and the pattern is defined. */
  readonly assumptions: string;
  /** True when the replacement fails to refine the pattern. */
  readonly violation: string;
  /** For each variable, cases that cover all its values. The first is "none of the others". */
  readonly splits: readonly (readonly string[])[];
  /** Describes a counterexample, given a way to read the unknowns of Z3's model. */
  describe(read: (unknown: string, bits: number) => bigint): string;
}

/** A value of a counterexample. A width of 0 marks a predicate, which is an index into {@link PREDICATES}. */
interface Shown extends Symbolic {
  readonly name: string;
  readonly bits: number;
}

export const PREDICATES = Object.keys(intPredicates) as IntPredicate[];

const withSign = (sign: string, p: IntPredicate): IntPredicate =>
  p.length === 2 ? p : ((sign + p.slice(1)) as IntPredicate);

const PREDICATE_FUNCTIONS: Readonly<Record<string, (predicate: IntPredicate) => IntPredicate>> = {
  inverse: (predicate) => intPredicates[predicate].inverse,
  swapped: (predicate) => intPredicates[predicate].swapped,
  signed: (predicate) => withSign("s", predicate),
  unsigned: (predicate) => withSign("u", predicate),
};

const PREDICATE_CLASSES: Readonly<Record<string, RegExp>> = {
  isEquality: /^(eq|ne)/,
  isSigned: /^s/,
  isUnsigned: /^u/,
};

const isPowerOfTwo = (n: number, x: string): string =>
  `(and (distinct ${x} ${number(n, 0)}) (= (bvand ${x} (bvsub ${x} ${number(n, 1)})) ${number(n, 0)}))`;

/** For each fact, its exact answer for a constant `x`, and what an `answer` promises of any `x` that is not poison. */
// biome-ignore format: a table
const FACTS: Readonly<Record<string, [exact: (n: number, x: string) => string, promise: (n: number, x: string, answer: string) => string]>> = {
  zeros: [(_, x) => `(bvnot ${x})`, (n, x, answer) => `(= (bvand ${x} ${answer}) ${number(n, 0)})`],
  ones: [(_, x) => x, (_, x, answer) => `(= (bvand ${x} ${answer}) ${answer})`],
  lowest: [(_, x) => x, (_, x, answer) => `(bvule ${answer} ${x})`],
  highest: [(_, x) => x, (_, x, answer) => `(bvuge ${answer} ${x})`],
  signedLowest: [(_, x) => x, (_, x, answer) => `(bvsle ${answer} ${x})`],
  signedHighest: [(_, x) => x, (_, x, answer) => `(bvsge ${answer} ${x})`],
  signBits: [signBits, (n, x, answer) => `(bvule ${answer} ${signBits(n, x)})`],
  nonZero: [(n, x) => bit(`(distinct ${x} ${number(n, 0)})`), (n, x, answer) => `(=> ${isSet(answer)} (distinct ${x} ${number(n, 0)}))`],
  powerOfTwo: [(n, x) => bit(isPowerOfTwo(n, x)), (n, x, answer) => `(=> ${isSet(answer)} ${isPowerOfTwo(n, x)})`],
  oneUse: [() => "#b1", () => "true"],
  constant: [() => "#b1", () => "true"],
  notPoison: [() => "#b1", () => "true"],
};

/** Where an operation stands. Under a label, it keeps whatever flags the matched instruction has, named or not. */
type Place = "pattern" | "labelled" | "replacement";

class Encoder {
  readonly lines: string[] = [];
  readonly shown: Shown[] = [];
  readonly faults = { pattern: [] as string[], replacement: [] as string[] };
  private readonly widths: readonly number[];
  private readonly names = new Map<string, Symbolic>();
  private readonly unknowns = new Map<string, string>();
  /** For each flag, the unknowns that say whether the pattern's operations have it where it is optional. */
  private readonly optionalFlags = new Map<number, string[]>();

  constructor(widths: readonly number[]) {
    this.widths = widths;
  }

  assume(formula: string): void {
    this.lines.push(`(assert ${formula})`);
  }

  /** A name for a formula, or for a new unknown. No bits means a Boolean. */
  private declare(bits: number, formula?: string): string {
    const name = `v${this.lines.length}`;
    const sort = bits === 0 ? "Bool" : `(_ BitVec ${bits})`;
    this.lines.push(
      formula === undefined ? `(declare-const ${name} ${sort})` : `(define-fun ${name} () ${sort} ${formula})`,
    );
    return name;
  }

  /** An unknown that equals the formula, so that a model has its value. */
  probe(bits: number, formula: string): string {
    const name = this.declare(bits);
    this.assume(`(= ${name} ${formula})`);
    return name;
  }

  private unknown(key: string, bits: number, onFirstUse: (name: string) => void): string {
    if (!this.unknowns.has(key)) {
      this.unknowns.set(key, this.declare(bits));
      onFirstUse(this.unknowns.get(key)!);
    }
    return this.unknowns.get(key)!;
  }

  private variable({ name, type, form }: Term): Symbolic {
    if (!this.names.has(name)) {
      const bits = this.widths[type];
      const symbolic = { value: this.declare(bits), poison: form === "value" ? this.declare(0) : "false" };
      this.names.set(name, symbolic);
      if (name[0] !== "#") this.shown.push({ name, bits, ...symbolic });
    }
    return this.names.get(name)!;
  }

  instruction(term: Term, outerPlace: Place): Symbolic {
    if (term.form === "value" || term.form === "constant") return this.variable(term);
    if (term.isConstant) return { value: this.constant(term, "true"), poison: "false" };
    const place = term.label === "" ? outerPlace : "labelled";
    const operands = term.operands.map((operand) => this.instruction(operand, place));
    const [a, b, c] = operands;
    const bits = this.widths[term.type];
    const n = this.widths[term.operands[0].type];
    const created = (POISON[term.name] ?? []).map(([flag, when]) =>
      all(this.hasFlag(term, flag, place), when(n, a.value, b?.value, c?.value, bits)),
    );
    const inherited =
      term.name === "select"
        ? [a.poison, `(ite ${isSet(a.value)} ${b.poison} ${c.poison})`]
        : operands.map(({ poison }) => poison);
    const result =
      term.name === "freeze"
        ? { value: this.declare(bits, `(ite ${a.poison} ${this.declare(bits)} ${a.value})`), poison: "false" }
        : {
            value: this.compute(
              term,
              operands.map(({ value }) => value),
              "true",
            ),
            poison: this.declare(0, any(...inherited, ...created)),
          };
    this.faults[place === "replacement" ? place : "pattern"].push(faults(term.name, n, a, b));
    if (term.label !== "") this.label(term.label, result);
    return result;
  }

  private label(name: string, result: Symbolic): void {
    const earlier = this.names.get(name);
    if (earlier === undefined) this.names.set(name, result);
    else this.assume(all(`(= ${earlier.value} ${result.value})`, `(= ${earlier.poison} ${result.poison})`));
  }

  private hasFlag(term: Term, flag: number, place: Place): string {
    if (flag === ALWAYS || (term.flags & flag) !== 0) return "true";
    if ((term.optionalFlags & flag) === 0) return place === "labelled" ? this.declare(0) : "false";
    const others = this.optionalFlags.get(flag) ?? [];
    if (place === "replacement") return all(...others);
    const has = this.declare(0);
    this.optionalFlags.set(flag, [...others, has]);
    return has;
  }

  /** `guard` says when the matcher evaluates the term, which is when a number that does not fit stops the rule. */
  private compute(term: Term, [a, b, c]: string[], guard: string): string {
    const bits = this.widths[term.type];
    if (term.predicate !== undefined)
      return this.declare(1, bit(this.byPredicate(term.predicate, (p) => compares(p, a, b))));
    if (term.name === "bswap" && bits % 16 !== 0) return this.misfit(bits, guard);
    return this.declare(bits, VALUES[term.name](this.widths[term.operands[0].type], a, b, c, bits));
  }

  private misfit(bits: number, guard: string): string {
    this.assume(`(not ${guard})`);
    return number(bits, 0);
  }

  constant(term: Term, guard: string): string {
    const bits = this.widths[term.type];
    if (term.form === "constant") return this.variable(term).value;
    if (term.form === "fact") return this.fact(term, guard);
    if (term.form === "literal") {
      const wrap = term.literal < 0n ? BigInt.asIntN : BigInt.asUintN;
      return wrap(bits, term.literal) === term.literal ? number(bits, term.literal) : this.misfit(bits, guard);
    }
    const first = this.constant(term.operands[0], guard);
    const isLazy = bits === 1 && (term.name === "and" || term.name === "or");
    const restGuard = isLazy ? all(guard, `(= ${first} ${term.name === "and" ? "#b1" : "#b0"})`) : guard;
    return this.compute(
      term,
      [first, ...term.operands.slice(1).map((operand) => this.constant(operand, restGuard))],
      guard,
    );
  }

  private fact(term: Term, guard: string): string {
    const { name, predicate, operands } = term;
    if (predicate !== undefined) return bit(this.byPredicate(predicate, (p) => `${PREDICATE_CLASSES[name].test(p)}`));
    const bits = this.widths[term.type];
    const n = this.widths[operands[0].type];
    if (name === "width") return n < 2 ** bits ? number(bits, n) : this.misfit(bits, guard);
    const answer = operands[0].isConstant
      ? FACTS[name][0](n, this.constant(operands[0], guard))
      : this.answer(name, operands[0], name === "signBits" ? n : bits);
    if (name !== "signBits") return answer;
    this.assume(`(=> ${guard} (= ${answer} ${resize(bits, n, resize(n, bits, answer))}))`);
    return resize(n, bits, answer);
  }

  private answer(fact: string, about: Term, bits: number): string {
    const { value, poison } = this.variable(about);
    const n = this.widths[about.type];
    return this.unknown(`${fact}(${about.name})`, bits, (answer) => {
      this.assume(any(poison, FACTS[fact][1](n, value, answer)));
      if (fact === "notPoison" || fact === "constant") this.assume(`(=> ${isSet(answer)} (not ${poison}))`);
      if (fact === "signBits") this.assume(`(bvult (bvsub ${answer} ${number(n, 1)}) ${number(n, n)})`);
    });
  }

  private byPredicate(term: Term, formula: (predicate: IntPredicate) => string): string {
    if (term.operands.length > 0)
      return this.byPredicate(term.operands[0], (p) => formula(PREDICATE_FUNCTIONS[term.name](p)));
    if (Object.hasOwn(intPredicates, term.name)) return formula(term.name as IntPredicate);
    const index = this.unknown(`predicate ${term.name}`, 4, (value) => {
      this.assume(`(bvult ${value} ${number(4, PREDICATES.length)})`);
      this.shown.push({ name: term.name, bits: 0, value, poison: "false" });
    });
    return any(...PREDICATES.map((predicate, i) => all(`(= ${index} ${number(4, i)})`, formula(predicate))));
  }
}

/** Shift amounts and powers of two. Once a variable is one of these, shifting or multiplying by it is mere wiring. */
function casesOf({ bits, value }: Shown): string[] {
  const numbers = new Set(Array.from({ length: bits }, (_, i) => [BigInt(i), 1n << BigInt(i)]).flat());
  const cases = [...numbers].map((each) => `(= ${value} ${number(bits, each)})`);
  return [`(not ${any(...cases)})`, ...cases];
}

/** `widths` has the number of bits of each of the equation's types. */
export function refinementQuery({ pattern, conditions, replacement }: Equation, widths: readonly number[]): Query {
  const encoder = new Encoder(widths);
  // A freeze at the root is replaced whole, so the replacement may pick any value for it, as long as that is not poison.
  const isFrozen = pattern.name === "freeze" && pattern.label === "";
  const before = encoder.instruction(isFrozen ? pattern.operands[0] : pattern, "pattern");
  for (const condition of conditions) encoder.assume(isSet(encoder.constant(condition, "true")));
  const after = encoder.instruction(replacement, "replacement");
  encoder.assume(`(not ${any(...encoder.faults.pattern)})`);
  const replacementFaults = any(...encoder.faults.replacement);
  const differs = all(`(not ${before.poison})`, any(after.poison, `(distinct ${before.value} ${after.value})`));
  const bits = widths[pattern.type];
  const shown = [...encoder.shown, { name: "pattern", bits, ...before }, { name: "replacement", bits, ...after }];
  const probes = shown.map(({ bits, value, poison }) => [
    encoder.probe(bits || 4, value),
    encoder.probe(1, bit(poison)),
  ]);
  const faultProbe = encoder.probe(1, bit(replacementFaults));
  return {
    assumptions: encoder.lines.join("\n"),
    violation: any(replacementFaults, differs, isFrozen ? after.poison : "false"),
    splits: encoder.shown.filter(({ bits }) => bits > 1).map(casesOf),
    describe: (read) =>
      shown
        .map(({ name, bits }, i) => {
          if (name === "replacement" && read(faultProbe, 1)) return `${name} is undefined behaviour`;
          if (bits === 0) return `${name} = ${PREDICATES[Number(read(probes[i][0], 4))]}`;
          return `${name} = i${bits} ${read(probes[i][1], 1) ? "poison" : read(probes[i][0], bits)}`;
        })
        .join(", "),
  };
}
