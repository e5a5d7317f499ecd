// Presburger arithmetic takes exponential time at worst, so a caller can bound it. The unit is one constraint that is
// made or examined, which makes the outcome the same on every machine.

/** Thrown by the operation that exhausts the current {@link Budget}. Values are immutable, so all stay valid. */
export class BudgetExceeded extends Error {
  constructor(limit: number) {
    super(`the budget of ${limit} operations is spent`);
    this.name = "BudgetExceeded";
  }
}

let current: Budget | undefined;

/** A limit on the work of every operation that runs under it. Outside a budget, work is unlimited. */
export class Budget {
  readonly limit: number;
  /** How many operations have been drawn so far. */
  spent = 0;

  constructor(limit: number) {
    this.limit = limit;
  }

  /**
   * Runs synchronous work under this budget. What it spends counts against an enclosing budget too.
   * @throws {@link BudgetExceeded}
   */
  run<Result>(work: () => Result): Result {
    const outer = current;
    const before = this.spent;
    current = this;
    try {
      return work();
    } finally {
      current = outer;
      if (outer !== undefined && outer !== this) outer.spent += this.spent - before;
    }
  }
}

/** Draws on the current budget. A client calls it for searches of its own. */
export function spend(operations: number): void {
  if (current === undefined) return;
  current.spent += operations;
  if (current.spent > current.limit) throw new BudgetExceeded(current.limit);
}
