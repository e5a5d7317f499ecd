/**
 * Z3, for formulas over bit vectors. It is large, so it is loaded only when a proof is not in the cache. Its effort is
 * limited in its own steps and not in seconds, so a verdict does not depend on the machine or its load.
 */
import type { Z3_context, Z3_solver } from "z3-solver";

/** Z3's answer about a formula. */
export type Satisfiability = "sat" | "unsat" | "unknown";

type Library = Awaited<ReturnType<typeof import("z3-solver").init>>["Z3"];

let library: Promise<Library> | undefined;
/** Z3 runs one call at a time. */
let lastUse: Promise<unknown> = Promise.resolve();

const TACTICS = ["simplify", "propagate-values", "solve-eqs", "simplify", "max-bv-sharing", "bit-blast", "sat"];
/** Bit-blasting alone, or after multiplying out every product, which settles the identities of a ring at any width. */
export type Strategy = "bits" | "polynomials";

const ANSWERS: readonly Satisfiability[] = ["unsat", "unknown", "sat"];

export class Solver {
  private readonly z3: Library;
  private readonly context: Z3_context;
  private readonly solvers: Readonly<Record<Strategy, Z3_solver>>;
  /** The one that made the last check. */
  private solver: Z3_solver;

  private constructor(z3: Library, steps: number) {
    const configuration = z3.mk_config();
    this.z3 = z3;
    this.context = z3.mk_context(configuration);
    z3.del_config(configuration);
    this.solvers = { bits: this.makeSolver(steps, false), polynomials: this.makeSolver(steps, true) };
    this.solver = this.solvers.bits;
  }

  private makeSolver(steps: number, multipliesOut: boolean): Z3_solver {
    const { z3, context } = this;
    const tactics = TACTICS.map((name) => {
      const tactic = z3.mk_tactic(context, name);
      z3.tactic_inc_ref(context, tactic);
      return tactic;
    });
    const solver = z3.mk_solver_from_tactic(
      context,
      tactics.reduce((a, b) => z3.tactic_and_then(context, a, b)),
    );
    z3.solver_inc_ref(context, solver);
    const parameters = z3.mk_params(context);
    z3.params_inc_ref(context, parameters);
    z3.params_set_uint(context, parameters, z3.mk_string_symbol(context, "rlimit"), steps);
    z3.params_set_bool(context, parameters, z3.mk_string_symbol(context, "som"), multipliesOut);
    z3.solver_set_params(context, solver, parameters);
    return solver;
  }

  /** Lends `use` a solver that spends at most `steps` on a query, once every earlier one is finished. */
  static with<T>(steps: number, use: (solver: Solver) => Promise<T>): Promise<T> {
    library ??= import("z3-solver").then(async ({ init }) => (await init()).Z3);
    const result = lastUse.then(async () => {
      const solver = new Solver(await library!, steps);
      try {
        return await use(solver);
      } finally {
        solver.z3.del_context(solver.context);
      }
    });
    lastUse = result.catch(() => undefined);
    return result;
  }

  /** `script` holds declarations and assertions in SMT-LIB. */
  async check(script: string, strategy: Strategy): Promise<Satisfiability> {
    this.solver = this.solvers[strategy];
    const { z3, context, solver } = this;
    z3.solver_reset(context, solver);
    z3.solver_from_string(context, solver, script);
    const error = z3.get_error_code(context);
    if (error !== 0) throw new Error(`Z3 rejected a query: ${z3.get_error_msg(context, error)}`);
    return ANSWERS[(await z3.solver_check(context, solver)) + 1];
  }

  /** The value of a declared bit vector in the model of the last check. */
  read(name: string, bits: number): bigint {
    const { z3, context } = this;
    const model = z3.solver_get_model(context, this.solver);
    z3.model_inc_ref(context, model);
    const unknown = z3.mk_const(context, z3.mk_string_symbol(context, name), z3.mk_bv_sort(context, bits));
    return BigInt(z3.get_numeral_string(context, z3.model_eval(context, model, unknown, true)!));
  }
}
