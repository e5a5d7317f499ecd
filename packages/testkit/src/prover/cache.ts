/**
 * Remembers proofs in a file, one line a rule: its name, its verdict, and a digest of everything that the verdict
 * depends on. Failures are never remembered. The file is written after each new proof, so an interrupted run loses little.
 */
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import type { Rule, Term } from "@ordo/core";
import type { Proof } from "./prove.ts";

/** A digest of the modules that turn a rule into a verdict, and of Z3's version. The bundler supplies it. */
declare const PROVER_DIGEST: string;

/** A term by what it means to the prover, so that a change to the parser or to a shorthand counts, and spacing does not. */
function meaningOf(term: Term): unknown[] {
  const { form, name, literal, flags, optionalFlags, isConstant, label, type, predicate, operands } = term;
  return [
    form,
    name,
    `${literal}`,
    flags,
    optionalFlags,
    isConstant,
    label,
    type,
    predicate && meaningOf(predicate),
    operands.map(meaningOf),
  ];
}

export class ProofCache {
  private readonly file: string | URL | undefined;
  private readonly steps: number;
  private readonly entries: Map<string, string>;

  constructor(file: string | URL | undefined, steps: number) {
    this.file = file;
    this.steps = steps;
    this.entries = new Map(Object.entries(file && existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {}));
  }

  find(rule: Rule): Proof | undefined {
    const [, width, digest] = /^(?:proved|proved up to i(\d+)) (\w+)$/.exec(this.entries.get(rule.name) ?? "") ?? [];
    if (digest !== this.digest(rule, width !== undefined)) return undefined;
    const { name } = rule;
    return width === undefined ? { name, verdict: "proved" } : { name, verdict: "bounded", upToWidth: Number(width) };
  }

  add(rule: Rule, proof: Proof): Proof {
    if (proof.verdict === "proved") this.entries.set(rule.name, `proved ${this.digest(rule, false)}`);
    else if (proof.verdict !== "bounded") this.entries.delete(rule.name);
    else this.entries.set(rule.name, `proved up to i${proof.upToWidth} ${this.digest(rule, true)}`);
    this.write();
    return proof;
  }

  /** Forgets the rules that no longer exist. */
  keepOnly(names: ReadonlySet<string>): void {
    const stale = [...this.entries.keys()].filter((name) => !names.has(name));
    for (const name of stale) this.entries.delete(name);
    if (stale.length > 0) this.write();
  }

  /** More effort can improve a bounded proof, but not a whole one. */
  private digest(rule: Rule, isBounded: boolean): string {
    const { pattern, conditions, replacement, types } = rule.equation;
    const terms = [pattern, replacement, ...conditions].map(meaningOf);
    const widths = types.map(({ width, widerThan }) => [width, widerThan]);
    const content = JSON.stringify([PROVER_DIGEST, isBounded && this.steps, terms, widths]);
    return createHash("sha256").update(content).digest("hex").slice(0, 16);
  }

  private write(): void {
    const sorted = [...this.entries].sort(([a], [b]) => (a < b ? -1 : 1));
    if (this.file) writeFileSync(this.file, `${JSON.stringify(Object.fromEntries(sorted), null, 2)}\n`);
  }
}
