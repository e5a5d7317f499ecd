// Everything that watches a compilation: dumps, bisection, counters, timers and remarks. Each costs next to nothing
// unless it is asked for.
import type { EmitObserver, Instruction, IrFunction, Module, Statistics } from "@ordo/core";
import { printFunction } from "@ordo/llvm-ir";
import type { InspectionOptions } from "../settings.ts";

const NO_STATISTICS: Statistics = { count() {}, recordMaximum() {} };

function includes(names: readonly string[] | undefined, name: string): boolean {
  return names !== undefined && (names.includes(name) || names.includes("*"));
}

/** `FILE:LINE:COLUMN: ` where there is debugging information. */
export function sourcePlace(where: Instruction | IrFunction): string {
  const node = where.kind === "function" ? where.getMetadata("dbg") : where.location;
  const file = (node?.node("file") ?? node?.node("scope")?.node("file"))?.text("filename");
  return file === undefined ? "" : `${file}:${node!.number("line") ?? 0}:${node!.number("column") ?? 0}: `;
}

/** The watcher of one compilation. */
export class Inspector {
  readonly options: InspectionOptions;
  readonly log: (text: string) => void;
  /** Whether any dump is asked for. */
  readonly prints: boolean;
  /** The phases of the back end that were shown, so that a name that matches none can be reported. */
  private readonly dagPhases = new Set<string>();
  private optionalRuns = 0;
  private nestedTime = 0;

  constructor(options: InspectionOptions) {
    this.options = options;
    this.log = options.log ?? ((text) => console.error(text));
    const { printBefore, printAfter, printChanged, viewDag, onSnapshot } = options;
    this.prints = Boolean(printBefore?.length || printAfter?.length || printChanged || viewDag?.length || onSnapshot);
  }

  /** Whether bisection lets an optional pass run. Without `fn`, it runs on the module. */
  allows(pass: string, fn: IrFunction | undefined): boolean {
    const { bisectLimit } = this.options;
    if (bisectLimit === undefined) return true;
    const isAllowed = ++this.optionalRuns <= bisectLimit || bisectLimit < 0;
    this.log(
      `BISECT: ${isAllowed ? "" : "NOT "}running pass (${this.optionalRuns}) ${pass} on ${fn?.name ?? "[module]"}`,
    );
    return isAllowed;
  }

  /** Runs a phase, and charges it the time that no phase inside it takes. */
  time<Result>(phase: string, run: () => Result): Result {
    const { timings } = this.options;
    if (timings === undefined) return run();
    const [outer, start] = [this.nestedTime, performance.now()];
    this.nestedTime = 0;
    const result = run();
    this.charge(phase, start, outer);
    return result;
  }

  /** Charges a phase the time since `start`. */
  charge(phase: string, start: number, outer = 0): void {
    const { timings } = this.options;
    const elapsed = performance.now() - start;
    timings?.set(phase, (timings.get(phase) ?? 0) + elapsed - this.nestedTime);
    this.nestedTime = outer + elapsed;
  }

  /** Awaits a phase that has no other inside it. */
  async timeLoading<Result>(load: () => Promise<Result>): Promise<Result> {
    if (this.options.timings === undefined) return load();
    const start = performance.now();
    const result = await load();
    this.nestedTime = 0;
    this.charge("load-plugins", start);
    return result;
  }

  statistics(pass: string): Statistics {
    const table = this.options.statistics;
    if (table === undefined) return NO_STATISTICS;
    return {
      count(counter, amount = 1) {
        const key = `${pass}.${counter}`;
        table.set(key, (table.get(key) ?? 0) + amount);
      },
      recordMaximum(counter, value) {
        const key = `${pass}.${counter}`;
        table.set(key, Math.max(table.get(key) ?? value, value));
      },
    };
  }

  /** The function through which a pass reports what it did, or what it missed. */
  remarker(pass: string, isMissed: boolean): (where: Instruction | IrFunction, message: string) => void {
    const pattern = isMissed ? this.options.missedRemarks : this.options.remarks;
    if (pattern === undefined || pass.search(pattern) < 0) return () => {};
    return (where, message) => {
      const fn = where.kind === "function" ? where : where.block?.function;
      const label = isMissed ? `${pass}, missed` : pass;
      this.log(`${sourcePlace(where)}remark: ${fn ? `in @${fn.name}: ` : ""}${message} [${label}]`);
    };
  }

  /** Runs a pass between the dumps that are asked for. */
  printAround(pass: string, fn: IrFunction | undefined, render: () => string, run: () => void): void {
    const { printBefore, printAfter, printChanged } = this.options;
    const isShown = this.shows(fn);
    if (isShown && includes(printBefore, pass)) this.dump("Before", pass, fn, render());
    const before = isShown && printChanged ? render() : undefined;
    run();
    const isAsked = isShown && includes(printAfter, pass);
    const after = isAsked || before !== undefined ? render() : undefined;
    if (after !== undefined && (isAsked || after !== before)) this.dump("After", pass, fn, after);
  }

  /** Shows a function, or each of a module's, to whoever takes snapshots. */
  snapshot(step: string, subject: IrFunction | Module): void {
    const { onSnapshot } = this.options;
    if (onSnapshot === undefined) return;
    for (const fn of "functions" in subject ? subject.functions : [subject]) {
      if (!fn.isDeclaration && this.shows(fn))
        onSnapshot({ step, functionName: fn.name, unit: "function", text: printFunction(fn) });
    }
  }

  /** What the back end shows its phases to, if anyone looks. */
  get observer(): EmitObserver | undefined {
    if (!this.prints) return undefined;
    return {
      show: (phase, fn, unit, render) => {
        if (unit === "dag") this.dagPhases.add(phase);
        if (!this.shows(fn)) return;
        this.options.onSnapshot?.({ step: phase, functionName: fn.name, unit, text: render("text") });
        if (includes(this.options.printAfter, phase)) this.dump("After", phase, fn, render("text"));
        if (unit === "dag" && includes(this.options.viewDag, phase)) this.log(render("graphviz").trimEnd());
      },
    };
  }

  /** Warns of each stage that was to be viewed, but that the back end does not have. */
  reportUnknownViews(): void {
    for (const name of this.options.viewDag ?? []) {
      if (name === "*" || this.dagPhases.size === 0 || this.dagPhases.has(name)) continue;
      this.log(`warning: there is no DAG stage named "${name}"; the stages are: ${[...this.dagPhases].join(", ")}`);
    }
  }

  private shows(fn: IrFunction | undefined): boolean {
    const { printFunctions } = this.options;
    return fn === undefined || !printFunctions?.length || includes(printFunctions, fn.name);
  }

  private dump(moment: string, pass: string, fn: IrFunction | undefined, text: string): void {
    this.log(`; *** IR Dump ${moment} ${pass} on ${fn?.name ?? "[module]"} ***\n${text.trimEnd()}`);
  }
}
