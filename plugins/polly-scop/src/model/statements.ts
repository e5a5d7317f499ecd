// Forms the statements of a block. Each store is a statement of its own if all that it needs can be loaded or computed
// again just before it, which lets the scheduler move the stores apart. Otherwise the whole block is one statement.
import type { Block, Instruction, Value } from "@ordo/core";
import type { Nest } from "../detect/nest.ts";
import { isComputation, isSquareRoot } from "../detect/shape.ts";
import { agree } from "../form.ts";
import { reject } from "../rejection.ts";
import type { Contents } from "./contents.ts";
import type { Domains, Predicate } from "./domains.ts";
import type { Scalars } from "./scalars.ts";
import type { Access, Cell, Load, Operand, Step } from "./scop.ts";
import type { Space } from "./space.ts";

/** What is known of a nest while its statements are formed. */
export interface Surroundings {
  readonly nest: Nest;
  readonly space: Space;
  readonly domains: Domains;
  readonly contents: Contents;
  readonly scalars: Scalars;
}

/** The steps of a statement, and how many values they involve. */
export interface Body {
  readonly steps: readonly Step[];
  readonly size: number;
}

const MAX_SEPARATE_STORES = 6;
const MAX_OPERAND_DEPTH = 400;

class BodyBuilder implements Body {
  readonly steps: Step[] = [];
  size = 0;
  /** Whether it needs a value of its own block that cannot be had again. */
  isIncomplete = false;
  private readonly around: Surroundings;
  private readonly block: Block;
  private readonly position: number;
  private readonly isWhole: boolean;
  private readonly operands = new Map<Value, Operand>();
  /** How many steps come before the block's own. Values from elsewhere are loaded there. */
  private prologue = 0;

  /** The statement begins before transfer number `position`. */
  constructor(around: Surroundings, block: Block, position: number, isWhole: boolean) {
    this.around = around;
    this.block = block;
    this.position = position;
    this.isWhole = isWhole;
  }

  /** Tests are made even if the block would not run, so the memory may differ from what the block would see. */
  test({ branch, condition, expected }: Predicate): void {
    const { block } = this;
    const isTriangle =
      block.singlePredecessor === branch && block.successors.every((next) => branch.successors.includes(next));
    const operand = isTriangle
      ? this.operand(condition, 0)
      : this.reload(this.around.scalars.ofValue(condition, branch));
    this.steps.push({ kind: "test", condition: operand, expected });
    this.prologue++;
  }

  load(instruction: Value, cell: Cell): void {
    const load: Load = { kind: "load", cell };
    this.steps.push(load);
    this.operands.set(instruction, load);
    this.size++;
  }

  store(value: Value, cell: Cell): void {
    const operand = this.operand(value, 0);
    this.steps.push({ kind: "store", cell, value: operand });
    this.size++;
  }

  private reload(cell: Cell): Load {
    const load: Load = { kind: "load", cell };
    this.steps.splice(this.prologue++, 0, load);
    return load;
  }

  private operand(value: Value, depth: number): Operand {
    const isGiven = this.around.nest.affine.invariants.availableFor(value) !== undefined;
    if (isGiven || !value.isInstruction()) return { kind: "invariant", value };
    if (depth > MAX_OPERAND_DEPTH) reject("an expression is too deep", value);
    let operand = this.operands.get(value);
    if (operand === undefined) {
      operand = this.obtain(value, depth);
      this.operands.set(value, operand);
      this.size++;
    }
    return operand;
  }

  private obtain(value: Instruction, depth: number): Operand {
    const { nest, space, domains, contents, scalars } = this.around;
    const { block, isWhole } = this;
    const isOwn = value.block === block;
    const isInScope = domains.siteOf(value.block).loops.at(-1)?.contains(block) ?? true;
    const counter = isInScope ? nest.counters.get(value) : undefined;
    if (counter !== undefined) return { kind: "affine", form: space.form(counter), type: value.type };
    const isLocal = isWhole && isOwn && value.kind !== "phi";
    const cell = isLocal ? undefined : contents.find(value, block, this.position);
    if (cell !== undefined) return this.reload(cell);
    if (isLocal && value.kind === "load") reject("a row pointer is used as a value", value);
    // Two copies of a freeze may choose different values.
    if (isLocal || (isOwn && isSquareRoot(value)) || (isInScope && isComputation(value) && value.kind !== "freeze")) {
      return {
        kind: "computed",
        instruction: value,
        operands: value.operands.map((each) => this.operand(each, depth + 1)),
      };
    }
    if (!isOwn) return this.reload(scalars.ofValue(value, value.block));
    if (isWhole && value.kind === "phi") return this.reload(scalars.ofPhi(value));
    this.isIncomplete = true;
    return { kind: "invariant", value };
  }
}

/** The bodies of a block's statements, in order. */
export function bodiesOf(around: Surroundings, block: Block): Body[] {
  const transfers = [...around.contents.of(block)];
  const stores = transfers.filter(({ isStore }) => isStore);
  const { predicates } = around.domains.siteOf(block);
  if (stores.length <= MAX_SEPARATE_STORES && (predicates.length === 0 || stores.length === 0)) {
    const separate = stores.map((store) => {
      const body = new BodyBuilder(around, block, transfers.indexOf(store), false);
      body.store(store.value, store.cell);
      return body;
    });
    if (!separate.some(({ isIncomplete }) => isIncomplete)) return separate;
  }
  const whole = new BodyBuilder(around, block, 0, true);
  for (const predicate of predicates) whole.test(predicate);
  for (const { isStore, value, cell } of transfers) {
    if (isStore) whole.store(value, cell);
    else whole.load(value, cell);
  }
  return [whole];
}

/** What the steps touch. Neighbouring cells join in one run, so dependences do not multiply with unrolled code. */
export function accessesOf(steps: readonly Step[]): Access[] {
  const write = steps.some(({ kind }) => kind === "test") ? "may-write" : "write";
  const position = ({ subscripts }: Cell): number => subscripts.at(-1)?.[0] ?? 0;
  const isInLine = (a: Cell, b: Cell): boolean =>
    a.array === b.array &&
    a.subscripts.every((form, d, all) => agree(form, b.subscripts[d], d === all.length - 1 ? 1 : 0));
  const runs: { kind: Access["kind"]; first: Cell; extent: number }[] = [];
  const transfers = steps.filter((step) => step.kind !== "test");
  for (const step of transfers.sort((a, b) => position(a.cell) - position(b.cell))) {
    const kind = step.kind === "load" ? "read" : write;
    const run = runs.findLast((each) => each.kind === kind && isInLine(each.first, step.cell));
    const distance = run && position(step.cell) - position(run.first);
    if (run !== undefined && distance! <= run.extent + 1) run.extent = distance!;
    else runs.push({ kind, first: step.cell, extent: 0 });
  }
  return runs;
}
