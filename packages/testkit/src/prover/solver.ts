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
const ANSWERS: readonly Satisfiability[] = ["unsat", "unknown", "sat"];

export class Solver {
  private readonly z3: Library;
  private readonly context: Z3_context;
  private readonly solver: Z3_solver;

  private constructor(z3: Library, steps: number) {
    const configuration = z3.mk_config();
    const context = z3.mk_context(configuration);
    z3.del_config(configuration);
    const tactics = TACTICS.map((name) => {
      const tactic = z3.mk_tactic(context, name);
      z3.tactic_inc_ref(context, tactic);
      return tactic;
    });
    this.solver = z3.mk_solver_from_tactic(
      context,
      tactics.reduce((a, b) => z3.tactic_and_then(context, a, b)),
    );
    z3.solver_inc_ref(context, this.solver);
    const parameters = z3.mk_params(context);
    z3.params_inc_ref(context, parameters);
    z3.params_set_uint(context, parameters, z3.mk_string_symbol(context, "rlimit"), steps);
    z3.solver_set_params(context, this.solver, parameters);
    this.z3 = z3;
    this.context = context;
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
  async check(script: string): Promise<Satisfiability> {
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
