/**
 * Remembers proofs in a file, one line a rule: its name, its verdict, and a digest of everything that the verdict
 * depends on. Failures are never remembered. The file is written after each new proof, so an interrupted run loses little.
 */
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import type { Rule } from "@ordo/core";
import type { Proof } from "./prove.ts";

/** Raise it whenever the meaning of the language, the queries or the widths change. */
const PROVER_VERSION = 1;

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
    const content = `${PROVER_VERSION} ${isBounded ? this.steps : ""} ${rule.text.replace(/\s+/g, " ")}`;
    return createHash("sha256").update(content).digest("hex").slice(0, 16);
  }

  private write(): void {
    const sorted = [...this.entries].sort(([a], [b]) => (a < b ? -1 : 1));
    if (this.file) writeFileSync(this.file, `${JSON.stringify(Object.fromEntries(sorted), null, 2)}\n`);
  }
}
