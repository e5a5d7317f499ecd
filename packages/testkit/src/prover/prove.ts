/**
 * Proves rules. Each is checked at every choice of widths for its types, narrowest first, so that a counterexample is
 * small, and so that a rule too hard for Z3 at 64 bits is still known to hold up to some width.
 */
import { CompileError, type Equation, type Rule, type RuleSet } from "@ordo/core";
import { ProofCache } from "./cache.ts";
import { type Query, refinementQuery } from "./query.ts";
import { type Satisfiability, Solver } from "./solver.ts";

/** What the prover found out about a rule. */
export type Proof = { readonly name: string } & (
  | { /** It holds at widths 1, 8, 32 and 64, and at a few odd ones. */ readonly verdict: "proved" }
  | { /** Z3 gave up on wider types. */ readonly verdict: "bounded"; readonly upToWidth: number }
  | { /** It is wrong. */ readonly verdict: "refuted"; readonly counterexample: string }
  | {
      /** Its conditions never hold, or Z3 gave up at the narrowest width where they do. */ readonly verdict: "unproved";
    }
);

/** How hard to try, and where to keep the results. */
export interface ProverOptions {
  /** The limit on Z3's steps for one query. The default is a few seconds' work. */
  readonly steps?: number;
  /** A JSON file that remembers proofs. Commit it, and Z3 runs only when a rule or the prover changes. */
  readonly cache?: string | URL;
}

const DEFAULT_STEPS = 4_000_000;

/** A rule's types take their widths from one of these lists at a time. The odd ones catch hidden assumptions. */
const WIDTHS = [
  [1, 8, 32, 64],
  [2, 3, 4],
  [16, 32],
];
/** For rules that apply at none of the above. */
const SPARE_WIDTHS = [[1, 2, 4, 8, 16, 32, 64, 128]];

/** Every way to give the types of a rule widths from one of the lists. */
export function widthChoices({ types }: Equation, lists: readonly (readonly number[])[]): number[][] {
  const choices = lists.flatMap((widths) =>
    types.reduce<number[][]>(
      (partial, { width }) => partial.flatMap((chosen) => (width ? [width] : widths).map((bits) => [...chosen, bits])),
      [[]],
    ),
  );
  const valid = choices.filter((widths) =>
    types.every(({ widerThan }, i) => widerThan.every((j) => widths[i] > widths[j])),
  );
  return [...new Map(valid.map((widths) => [`${widths}`, widths])).values()];
}

/** Whether the query has a counterexample. What is too hard as a whole is tried as polynomials, then case by case. */
async function decide(solver: Solver, { assumptions, violation, splits }: Query): Promise<Satisfiability> {
  const script = `${assumptions}(assert ${violation})`;
  let answer = await solver.check(script, "bits");
  if (answer === "unknown") answer = await solver.check(script, "polynomials");
  // Constants come last in a pattern, and are the likeliest to be amounts.
  for (const cases of answer === "unknown" ? splits.toReversed() : []) {
    for (const condition of cases) {
      answer = await solver.check(`${script}(assert ${condition})`, "bits");
      if (answer !== "unsat") break;
    }
    if (answer !== "unknown") break;
  }
  return answer;
}

async function proveAt(solver: Solver, { name, equation }: Rule, choices: number[][]): Promise<Proof> {
  const widest = (widths: number[]): number => Math.max(1, ...widths.filter((_, i) => equation.types[i].width === 0));
  let appliesAt = Number.POSITIVE_INFINITY;
  for (const widths of choices.toSorted((a, b) => widest(a) - widest(b))) {
    const query = refinementQuery(equation, widths);
    const answer = await decide(solver, query);
    if (answer === "sat")
      return {
        name,
        verdict: "refuted",
        counterexample: query.describe((unknown, bits) => solver.read(unknown, bits)),
      };
    if (answer === "unknown") {
      const upToWidth = Math.max(...choices.map(widest).filter((width) => width < widest(widths)));
      return appliesAt <= upToWidth ? { name, verdict: "bounded", upToWidth } : { name, verdict: "unproved" };
    }
    if (appliesAt > widest(widths) && (await solver.check(query.assumptions, "bits")) === "sat")
      appliesAt = widest(widths);
  }
  return { name, verdict: Number.isFinite(appliesAt) ? "proved" : "unproved" };
}

/** Asks Z3 whether a rule's replacement refines its pattern, poison, flags and undefined behaviour included. */
export function proveRule(rule: Rule, { steps = DEFAULT_STEPS }: Pick<ProverOptions, "steps"> = {}): Promise<Proof> {
  return Solver.with(steps, async (solver) => {
    const proof = await proveAt(solver, rule, widthChoices(rule.equation, WIDTHS));
    return proof.verdict === "unproved" ? proveAt(solver, rule, widthChoices(rule.equation, SPARE_WIDTHS)) : proof;
  });
}

function complaint(rule: Rule, proof: Proof): string[] {
  if (proof.verdict === "refuted")
    return [`${rule.name} is wrong: ${rule.text}\n  for example: ${proof.counterexample}`];
  return proof.verdict === "unproved" ? [`${rule.name} never applies, or is too hard at any width: ${rule.text}`] : [];
}

/** Proves every rule of a set. It throws, with the counterexamples, unless each is `proved` or `bounded`. */
export async function proveRules({ rules }: RuleSet, options: ProverOptions = {}): Promise<Proof[]> {
  const cache = new ProofCache(options.cache, options.steps ?? DEFAULT_STEPS);
  const proofs: Proof[] = [];
  const complaints: string[] = [];
  const names = new Set<string>();
  for (const rule of rules) {
    if (names.size === names.add(rule.name).size) complaints.push(`two rules are named ${rule.name}`);
    try {
      const proof = cache.find(rule) ?? cache.add(rule, await proveRule(rule, options));
      proofs.push(proof);
      complaints.push(...complaint(rule, proof));
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
      complaints.push(error.format());
    }
  }
  cache.keepOnly(names);
  if (complaints.length > 0) throw new Error(complaints.join("\n"));
  return proofs;
}
