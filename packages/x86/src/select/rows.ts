// Full products, and the steps of a multiply row. `mulx` leaves the flags alone, so a step can hand its high word to the
// next one unfinished: its value is then the register plus the carry flag, and plus the overflow flag in a row that
// uses ADX. That saves one addition of a step's four, or two.
import { Constraint } from "@ordo/codegen";
import type { DagNode } from "@ordo/core";
import { DX } from "../description/registers.ts";
import { addressOf, isFoldableLoad } from "./addresses.ts";
import type { Code } from "./code.ts";
import { type General, imm, working } from "./operands.ts";
import { type Rules, rule } from "./rule.ts";

/** `adcx` and `adox` need their flags cleared and gathered, which fewer steps than this do not repay. */
const FEWEST_STEPS_FOR_ADX = 3;

const OUTSIDE_DX = Constraint.def({ mask: ~(1 << DX) });

/** Whether the second factor is the better one for the fixed register. */
function fixesSecondFactor(code: Code, stem: string, node: DagNode): boolean {
  const { operand0: x, operand1: y } = node;
  // `mulx` does not overwrite it, so the factor that a row shares can stay there.
  const neighbours = (node.kind === "mulcarry" && stepBefore(node)?.operands) || code.lastFactors;
  const [isFirstShared, isSecondShared] = [x, y].map((factor) => neighbours.includes(factor));
  if (stem === "mulx" && isFirstShared !== isSecondShared) return isSecondShared;
  // A constant is best made there.
  return y.kind === "int" || (isFoldableLoad(code, x) && !isFoldableLoad(code, y));
}

/** Multiplies the first two operands of `node` into two registers. `mulx` has one factor in %dx, and the others in %ax. */
export function wideProduct(
  code: Code,
  stem: "mul" | "imul" | "mulx",
  node: DagNode,
  low: General,
  high: General,
): void {
  const width = working(node);
  const { operand0: x, operand1: y } = node;
  const isSwapped = fixesSecondFactor(code, stem, node);
  const fixed = code.use(isSwapped ? y : x);
  const other = isSwapped ? x : y;
  const address = isFoldableLoad(code, other) ? addressOf(code, other) : null;
  const named = address === null ? [code.use(other)] : [];
  if (stem === "mulx") code.emit(stem, address ? "rrm" : "rrr", width, [high, low, ...named, fixed], address);
  else code.emit(stem, address ? "m" : "r", width, [...named, low, high, fixed], address);
  if (stem === "mulx" && code.lastFactors.includes(isSwapped ? y : x))
    code.last.constraints = [OUTSIDE_DX, OUTSIDE_DX, ...code.last.constraints.slice(2)];
  code.lastFactors = [x, y];
}

function bothHalves(code: Code, stem: "mul" | "imul" | "mulx", node: DagNode): void {
  if (node.kind.endsWith("mulhi")) wideProduct(code, stem, node, code.fresh(node.type.bits), code.define(node));
  else wideProduct(code, stem, node, code.defineResult(node, 0), code.defineResult(node, 1));
}

/** Only `add` can leave its sum in memory, so a row in place is shorter without ADX. */
const addsToMemory = (step: DagNode): boolean => step.operand(3).kind === "load";

/** The step of the same sort whose high word `step` alone reads, as its carry. */
function stepBefore(step: DagNode): DagNode | undefined {
  const { kind, operand0: before, hasOneUse } = step.operand2;
  const isHandedOn = kind === "result" && before.kind === "mulcarry" && hasOneUse;
  return isHandedOn && addsToMemory(before) === addsToMemory(step) ? before : undefined;
}

function stepAfter(step: DagNode): DagNode | undefined {
  const user = step.result(1)?.firstUse?.user;
  return user?.kind === "mulcarry" && stepBefore(user) === step ? user : undefined;
}

/** Every step of a row gets the same answer. */
function gainsFromAdx(step: DagNode): boolean {
  let steps = 1;
  for (const neighbourOf of [stepBefore, stepAfter])
    for (let at = neighbourOf(step); at !== undefined && steps < FEWEST_STEPS_FOR_ADX; at = neighbourOf(at)) steps++;
  return !addsToMemory(step) && steps === FEWEST_STEPS_FOR_ADX;
}

/** Makes the flags add nothing to `word`. */
export function clearCarries(code: Code, word: DagNode): void {
  const register = code.use(word);
  code.op("test", working(word), register, register);
}

function selectStep(code: Code, node: DagNode, stem: "mul" | "mulx", usesAdx: boolean): void {
  const width = working(node);
  const [, , carry, addend] = node.operands;
  const continuesRow = stem === "mulx" && stepBefore(node) !== undefined;
  const isFinished = !code.selection.isWantedInFlags(node.result(1));
  let [low, high] = [code.fresh(width), code.fresh(width)];
  wideProduct(code, stem, node, low, high);
  if (continuesRow) code.selection.readFlags(carry);
  if (usesAdx) {
    if (!continuesRow) clearCarries(code, carry);
    low = code.op("adox", width, code.op("adcx", width, low, code.use(carry)), addend);
    if (isFinished) high = code.op("adox", width, high, code.integer(width, 0));
  } else {
    // Where no flag is handed on, the word that comes from the step before is added last, so that less waits for it.
    const [first, second] = continuesRow ? [carry, addend] : [addend, carry];
    low = code.op(continuesRow ? "adc" : "add", width, low, first);
    high = code.op("adc", width, high, imm(0));
    low = code.op("add", width, low, second);
  }
  if (code.needs(node, 0)) code.assign(code.define(node), low);
  if (code.needs(node, 1))
    code.assign(code.define(node.result(1)!), isFinished ? code.op("adc", width, high, imm(0)) : high);
}

/** Products that fill two registers. */
// biome-ignore format: a rule reads best on one line
export const ROWS: Rules = { on: ["integer"], rules: {
  "low-product": rule("umullohi|smullohi(x, y)", (code, { node }) => !code.needs(node, 1),
    (code, { x, y }) => code.op("imul", working(x), x, y)),
  "wide-product-bmi2": rule("umulhi|umullohi if bmi2", (code, { node }) => bothHalves(code, "mulx", node)),
  "wide-product": rule("umulhi|umullohi", (code, { node }) => bothHalves(code, "mul", node)),
  "wide-signed-product": rule("smulhi|smullohi", (code, { node }) => bothHalves(code, "imul", node)),
  "row-step-adx": rule("mulcarry if adx", (code, { node }) => code.has("bmi2") && gainsFromAdx(node),
    (code, { node }) => selectStep(code, node, "mulx", true)),
  "row-step-bmi2": rule("mulcarry if bmi2", (code, { node }) => selectStep(code, node, "mulx", false)),
  "row-step": rule("mulcarry", (code, { node }) => selectStep(code, node, "mul", false)),
} };
