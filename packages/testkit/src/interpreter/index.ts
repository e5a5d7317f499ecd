// Running a function in the interpreter, and judging whether two runs agree.
import { CompileError, floatFromNumber, type Module, type Type } from "@ordo/core";
import { type Datum, refines } from "./datum.ts";
import { type External, Interpreter } from "./interpreter.ts";
import { Exit } from "./library.ts";

export { type Datum, OutOfSteps, UndefinedBehaviour } from "./datum.ts";
export type { External } from "./interpreter.ts";

/** What to run. */
export interface RunOptions {
  /** `main` by default. */
  readonly entry?: string;
  /** A number is converted to its parameter's type, and a string names the global whose address is passed. */
  readonly args?: readonly (number | bigint | string)[];
  /** Functions that the module only declares, besides `printf`, `puts`, `malloc` and a few more. */
  readonly externals?: Readonly<Record<string, External>>;
  /** Ten million by default. */
  readonly maxSteps?: number;
}

/** What a run did. */
export interface Run {
  /** What the function returned, or the status given to `exit`. */
  readonly result: Datum | undefined;
  /** What it printed. */
  readonly output: string;
  /** The final contents of each variable that other modules can see, if it holds no pointer. */
  readonly variables: ReadonlyMap<string, Datum>;
  /** How many instructions ran, phis apart. */
  readonly steps: number;
}

function holdsPointer(type: Type): boolean {
  if (type.kind === "array") return holdsPointer(type.element);
  return type.kind === "struct" ? type.fields.some(holdsPointer) : type.scalar.kind === "pointer";
}

/**
 * Runs a function of the module. Exceptions, `va_arg` and inline assembly are not supported.
 * @throws `UndefinedBehaviour` or `OutOfSteps`.
 */
export function interpret(
  module: Module,
  { entry = "main", args = [], externals = {}, maxSteps = 1e7 }: RunOptions = {},
): Run {
  const fn = module.getFunction(entry);
  if (fn === undefined) throw new CompileError(`the module has no function @${entry}`);
  const interpreter = new Interpreter(module, externals, maxSteps);
  const data = fn.arguments.map(({ type, index }): Datum => {
    const given = args[index] ?? 0;
    if (typeof given === "string") {
      const global = module.getGlobal(given);
      if (global === undefined) throw new CompileError(`the module has no global @${given}`);
      return interpreter.constant(global);
    }
    if (type.kind === "float" && typeof given === "number") return floatFromNumber(type.format, given);
    return BigInt.asUintN(module.dataLayout.bitsOf(type), BigInt(given));
  });
  let result: Datum | undefined;
  try {
    result = interpreter.call(fn, data);
  } catch (error) {
    if (!(error instanceof Exit)) throw error;
    result = error.status;
  }
  const visible = module.variables.filter(
    (variable) => variable.linkage === "external" && !variable.isDeclaration && !holdsPointer(variable.valueType),
  );
  const variables = visible.map(
    (variable) =>
      [variable.name, interpreter.memory.load(variable.valueType, interpreter.constant(variable) as bigint)] as const,
  );
  return { result, output: interpreter.output, variables: new Map(variables), steps: interpreter.steps };
}

/** How `after` behaves in a way that `before` does not allow, or `undefined` if it is a correct replacement. */
export function runDifference(before: Run, after: Run): string | undefined {
  if (after.output !== before.output)
    return `it prints ${JSON.stringify(after.output)}, not ${JSON.stringify(before.output)}`;
  if (!refines(after.result, before.result)) return `it returns ${after.result}, not ${before.result}`;
  for (const [name, contents] of before.variables) {
    if (!refines(after.variables.get(name), contents))
      return `it leaves ${after.variables.get(name)} in @${name}, not ${contents}`;
  }
  return undefined;
}
