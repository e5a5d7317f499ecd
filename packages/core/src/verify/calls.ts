// The rules of calls: their arguments and attributes, the operands of intrinsics and assembly, and `musttail`.
import { AttributeList } from "../ir/attributes.ts";
import { isTailConvention } from "../ir/calling-conventions.ts";
import type { InlineAssembly } from "../ir/constant.ts";
import type { IrFunction } from "../ir/function.ts";
import type { Call, CallInstruction } from "../ir/instruction-kinds.ts";
import { signatureOf } from "../ir/intrinsic-signatures.ts";
import { floatPredicates } from "../ir/opcodes.ts";
import { elementCount, holdsData, type Type } from "../ir/type.ts";
import type { Value } from "../ir/value.ts";
import { findRequest } from "../requests/table.ts";
import { attributesProblem } from "./attributes.ts";

type Problem = string | undefined;

const literal = (value: Value): number => (value.kind === "int" ? Number(value.value) : Number.NaN);

function pieceProblem(whole: Type, piece: Type, index: Value): Problem {
  const [start, length] = [literal(index), elementCount(piece)];
  const fits = whole.scalar === piece.scalar && start % length === 0 && start + length <= elementCount(whole);
  return fits ? undefined : `finds no ${piece} at lane ${start} of a ${whole}`;
}

const ROUNDING = /^round\.(dynamic|tonearest|tonearestaway|downward|upward|towardzero)$/;

function constrainedProblem(call: Call): Problem {
  const words = call.arguments.flatMap((argument) => (argument.kind === "metadata" ? [String(argument.metadata)] : []));
  if (!/^fpexcept\.(ignore|maytrap|strict)$/.test(words.pop() ?? ""))
    return "needs an exception behaviour, such as fpexcept.strict";
  if (call.intrinsic.includes(".fcmp"))
    return Object.hasOwn(floatPredicates, words[0]) ? undefined : "needs a predicate";
  return words.every((word) => ROUNDING.test(word)) ? undefined : "needs a rounding mode, such as round.dynamic";
}

const threeWayProblem = ({ type }: Call): Problem =>
  type.scalar.bits > 1 ? undefined : "needs a result of two bits or more";

/** Each bundle of an assumption says that a value has an attribute. */
function assumptionProblem({ bundles }: Call): Problem {
  for (const { tag, operands } of bundles) {
    if (findRequest(tag)?.places === undefined && tag !== "ignore" && tag !== "separate_storage")
      return `cannot assume "${tag}", which is no attribute`;
    if (tag === "align" && operands.length !== 2 && operands.length !== 3)
      return "needs a pointer and an alignment to assume";
  }
  return undefined;
}

/** What some intrinsics demand beyond their signatures. Each problem follows the intrinsic's name. */
const INTRINSIC_RULES = new Map<string, (call: Call, fn: IrFunction) => Problem>([
  ["bswap", ({ type }) => (type.scalar.bits % 16 === 0 ? undefined : "needs an even number of bytes")],
  ["assume", assumptionProblem],
  [
    "threadlocal.address",
    (call) => {
      const variable = call.operand(0);
      return variable.isGlobal() && variable.threadLocal === "none" ? "needs a thread-local variable" : undefined;
    },
  ],
  ["scmp", threeWayProblem],
  ["ucmp", threeWayProblem],
  ["is.fpclass", (call) => (literal(call.operand(1)) < 1024 ? undefined : "needs a mask of ten bits")],
  ["va_start", (_, fn) => (fn.functionType.isVariadic ? undefined : `needs @${fn.name} to be variadic`)],
  ["vector.extract", (call) => pieceProblem(call.operand(0).type, call.type, call.operand(1))],
  ["vector.insert", (call) => pieceProblem(call.type, call.operand(1).type, call.operand(2))],
  [
    "prefetch",
    (call) =>
      [1, 3, 1].every((most, i) => literal(call.operand(i + 1)) <= most)
        ? undefined
        : "needs an access of 0 or 1, a locality of 0 to 3 and a cache of 0 or 1",
  ],
  [
    "gcroot",
    (call, fn) => {
      if (fn.garbageCollector === undefined) return `needs @${fn.name} to name a collector with gc`;
      return call.operand(1).isConstant() ? undefined : "needs a constant as its second argument";
    },
  ],
]);

const MAY_BE_INVOKED = /^(donothing|coro\.|seh\.|wasm\.|experimental\.(patchpoint|gc\.statepoint))/;

function intrinsicProblem(call: Call, callee: IrFunction, fn: IrFunction): Problem {
  const { intrinsic, functionType } = callee;
  if (functionType !== call.functionType) return `is declared as ${functionType}, but called as ${call.functionType}`;
  if (call.kind === "invoke" && !MAY_BE_INVOKED.test(intrinsic)) return "can be called, but not invoked";
  const immediates = signatureOf(intrinsic, functionType.parameters.length)?.immediates;
  for (let i = 0; i < call.argumentCount; i++) {
    const { kind } = call.operand(i);
    if (kind === "int" || kind === "float") continue;
    if (immediates?.includes(i) ?? callee.attributes.parameter(i).has("immarg"))
      return `needs a literal number as argument ${i + 1}`;
  }
  if (intrinsic.startsWith("experimental.constrained.")) return constrainedProblem(call);
  return INTRINSIC_RULES.get(intrinsic)?.(call, fn);
}

/** An output, a clobber, a label or an input, with any register's name in braces. */
const CONSTRAINT = /^(?:~\{[^{}]*\}|(?:=[*&%]*|!|[*%]*)(?:[^{}~=&*%]|\{[^{}]*\})(?:[^{}]|\{[^{}]*\})*)$/;

/** Constraints list outputs, then inputs, then clobbers. An output that is not in memory is part of the result. */
function assemblyProblem(call: Call, { constraints }: InlineAssembly): Problem {
  const all = constraints === "" ? [] : constraints.split(",");
  const ties = all.filter((constraint) => /^\d+$/.test(constraint));
  const wrong =
    all.find((constraint) => !CONSTRAINT.test(constraint)) ??
    ties.find((tie, i) => all[Number(tie)]?.[0] !== "=" || ties.indexOf(tie) < i);
  if (wrong !== undefined) return `the constraint "${wrong}" is malformed, or names no output of its own`;
  if (call.functionType.isVariadic) return "inline assembly cannot be variadic";
  const isResult = (constraint: string): boolean => /^=(?!&?\*)/.test(constraint);
  const results = all.filter(isResult).length;
  const inputs = all.filter((constraint) => !isResult(constraint) && !/^[~!]/.test(constraint));
  const given = call.type.kind === "void" ? 0 : call.type.kind === "struct" ? elementCount(call.type) : 1;
  if (results !== given || (results === 1 && call.type.kind === "struct") || inputs.length !== call.argumentCount)
    return `the constraints "${constraints}" do not fit the type ${call.functionType}`;
  const labels = call.kind === "callbr" ? call.successors.length - 1 : 0;
  if (all.filter((constraint) => constraint[0] === "!").length !== labels)
    return `the constraints "${constraints}" must have one !i for each label of a callbr, of which there are ${labels}`;
  const order = all.map((constraint) =>
    isResult(constraint) ? "o" : constraint[0] === "~" ? "c" : /^[=!]/.test(constraint) ? "" : "i",
  );
  if (!/^o*i*c*$/.test(order.join("")))
    return `the constraints "${constraints}" must list outputs, inputs and clobbers in that order`;
  const index = inputs.findIndex(
    (input, i) => /^=?&?\*/.test(input) !== call.attributes.parameter(i).has("elementtype"),
  );
  return index < 0
    ? undefined
    : `argument ${index + 1} of the assembly must have elementtype exactly if it is indirect`;
}

function ordinaryAttributesProblem({ attributes, functionType, callee }: Call): Problem {
  for (const [i, set] of attributes.parameters.entries()) {
    if (set.has("immarg") || set.has("elementtype")) return "only an intrinsic can have immarg or elementtype";
    if (i >= functionType.parameters.length && set.has("sret")) return "a variadic argument cannot be sret";
  }
  const isCalleeSpeculatable = callee.kind === "function" && callee.hasAttribute("speculatable");
  return attributes.function.has("speculatable") && !isCalleeSpeculatable
    ? "a call is speculatable only if its callee is"
    : undefined;
}

/** @internal What is wrong with a call in `fn`, judged by itself. */
export function callProblem(call: Call, fn: IrFunction): Problem {
  const { callee, argumentCount, attributes } = call;
  const { parameters, isVariadic } = call.functionType;
  const name = (): string => (callee.isGlobal() ? `@${callee.name}` : "the callee");
  if (argumentCount < parameters.length || (argumentCount > parameters.length && !isVariadic)) {
    return `${name()} takes ${isVariadic ? "at least " : ""}${parameters.length} argument${parameters.length === 1 ? "" : "s"}, but is given ${argumentCount}`;
  }
  for (let i = 0; i < argumentCount; i++) {
    const argument = call.operand(i);
    if (i < parameters.length ? argument.type === parameters[i] : holdsData(argument.type)) continue;
    return `argument ${i + 1} of ${name()} must have ${parameters[i] ? `type ${parameters[i]}` : "a value"}, but has type ${argument.type}`;
  }
  if (callee.type.kind !== "pointer") return `a call needs a pointer, but has ${callee.type}`;
  if (attributes !== AttributeList.empty) {
    const problem = attributesProblem(
      attributes,
      call.type,
      isVariadic ? call.arguments.map(({ type }) => type) : parameters,
    );
    if (problem !== undefined) return problem;
  }
  if (callee.kind === "asm") return assemblyProblem(call, callee.assembly);
  if (call.kind === "callbr") return "callbr must call inline assembly";
  if (callee.kind === "function" && callee.intrinsic !== "") {
    const problem = intrinsicProblem(call, callee, fn);
    return problem && `${name()} ${problem}`;
  }
  if (call.type.kind === "token" || parameters.some(({ kind }) => kind === "token" || kind === "metadata"))
    return "only an intrinsic can take or return a token or metadata";
  return attributes === AttributeList.empty ? undefined : ordinaryAttributesProblem(call);
}

/** These decide where an argument goes. */
const PLACING = [
  "alignstack",
  "byref",
  "byval",
  "inalloca",
  "inreg",
  "preallocated",
  "sret",
  "swiftasync",
  "swifterror",
  "swiftself",
];

const NOT_UNDER_TAIL_CONVENTIONS = ["byref", "inalloca", "inreg", "preallocated", "swifterror"];

function prototypeProblem(call: CallInstruction, fn: IrFunction): Problem {
  const [ours, theirs] = [fn.functionType, call.functionType];
  if (fn.callingConvention !== call.callingConvention)
    return `the calling convention of its caller, ${fn.callingConvention}`;
  if (isTailConvention(fn.callingConvention)) {
    if (ours.result !== theirs.result) return `the result type of its caller, ${ours.result}`;
    if (ours.isVariadic || theirs.isVariadic) return `a fixed number of arguments under ${fn.callingConvention}`;
    const sets = [...fn.attributes.parameters, ...call.attributes.parameters];
    const name = NOT_UNDER_TAIL_CONVENTIONS.find((candidate) => sets.some((set) => set.has(candidate)));
    return name && `no ${name} parameter under ${fn.callingConvention}`;
  }
  const isOfIntrinsic = call.intrinsic !== "" && ours.result === theirs.result;
  if (ours !== theirs && !isOfIntrinsic) return `the prototype of its caller, ${ours}, but has ${theirs}`;
  for (let i = 0; i < ours.parameters.length; i++) {
    const [own, passed] = [fn.attributes.parameter(i), call.attributes.parameter(i)];
    const name = PLACING.find((candidate) => own.get(candidate) !== passed.get(candidate));
    if (name !== undefined) return `${name} on the same parameters as its caller`;
  }
  return undefined;
}

/** @internal What is wrong with a `musttail` call that is in its place. */
export function mustTailProblem(call: CallInstruction): Problem {
  const { next } = call;
  if (next?.kind !== "ret") return "a musttail call must be followed by ret";
  const kind = next.value?.kind;
  if (kind !== undefined && kind !== "undef" && kind !== "poison" && next.value !== call)
    return "the result of a musttail call must be returned";
  if (call.callee.kind === "asm") return "inline assembly cannot be a musttail call";
  const problem = prototypeProblem(call, call.function);
  return problem && `a musttail call must have ${problem}`;
}
