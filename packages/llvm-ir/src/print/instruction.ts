// Printing one instruction, and the debug records before it.
import {
  type Block,
  type Call,
  type DebugRecord,
  holdsFloats,
  type Instruction,
  type MemoryAccess,
  type Metadata,
  types,
  type Value,
} from "@ordo/core";
import { mayLackFloats, quote } from "../spelling.ts";
import { type OperandPrinter, printFlags } from "./operands.ts";

const label = (printer: OperandPrinter, block: Block): string => `label %${printer.locals.block(block)}`;

function ordering({ syncScope, ordering }: Pick<MemoryAccess, "syncScope" | "ordering">): string {
  return ordering === "none" ? "" : `${syncScope === "" ? "" : ` syncscope(${quote(syncScope)})`} ${ordering}`;
}

const volatile = (access: MemoryAccess): string => (access.isVolatile ? " volatile" : "");

function call(printer: OperandPrinter, instruction: Call): string {
  const { attributes, functionType, callingConvention, bundles, callee } = instruction;
  const args = instruction.arguments.map(
    (argument, i) =>
      `${printer.type(argument.type)}${printer.attributes(attributes.parameter(i))} ${printer.value(argument)}`,
  );
  if (instruction.kind === "call" && instruction.tail === "musttail" && instruction.function.functionType.isVariadic)
    args.push("...");
  const convention = callingConvention === "ccc" ? "" : ` ${callingConvention}`;
  const space =
    callee.type.kind === "pointer" && callee.type.addressSpace !== 0 ? ` addrspace(${callee.type.addressSpace})` : "";
  const type = printer.type(functionType.isVariadic ? functionType : functionType.result);
  const text = `${convention}${printer.attributes(attributes.result)}${space} ${type} ${printer.value(callee)}(${args.join(", ")})${printer.group(attributes.function)}`;
  if (bundles.length === 0) return text;
  return `${text} [ ${bundles.map(({ tag, operands }) => `${quote(tag)}(${printer.typedList(operands)})`).join(", ")} ]`;
}

/** What follows the opcode and its flags. */
function operands(printer: OperandPrinter, instruction: Instruction): string {
  const all = (): string => printer.typedList(instruction.operands);
  switch (instruction.kind) {
    case "load":
    case "store": {
      const subject = instruction.kind === "load" ? printer.type(instruction.type) : printer.typed(instruction.value);
      const atomic = instruction.ordering === "none" ? "" : " atomic";
      return `${atomic}${volatile(instruction)} ${subject}, ${printer.typed(instruction.pointer)}${ordering(instruction)}, align ${instruction.align}`;
    }
    case "br":
      return ` ${label(printer, instruction.target)}`;
    case "condbr":
      return ` ${all()}, ${label(printer, instruction.trueTarget)}, ${label(printer, instruction.falseTarget)}`;
    case "getelementptr":
      return ` ${printer.type(instruction.sourceType)}, ${all()}`;
    case "call":
      return call(printer, instruction);
    case "invoke":
      return `${call(printer, instruction)}\n          to ${label(printer, instruction.normalTarget)} unwind ${label(printer, instruction.unwindTarget)}`;
    case "callbr": {
      const [next, ...labels] = instruction.successors.map((block) => label(printer, block));
      return `${call(printer, instruction)}\n          to ${next} [${labels.join(", ")}]`;
    }
    case "icmp":
    case "fcmp":
      return ` ${instruction.predicate} ${printer.typed(instruction.lhs)}, ${printer.value(instruction.rhs)}`;
    case "phi": {
      const entries = instruction.incomingBlocks.map(
        (block, i) => `[ ${printer.value(instruction.operand(i))}, %${printer.locals.block(block)} ]`,
      );
      return ` ${printer.type(instruction.type)} ${entries.join(", ")}`;
    }
    case "alloca": {
      const { count } = instruction;
      const isOne = count.kind === "int" && count.small === 1 && count.type === types.i32;
      return `${instruction.isSwiftError ? " swifterror" : ""} ${printer.type(instruction.allocatedType)}${isOne ? "" : `, ${all()}`}, align ${instruction.align}`;
    }
    case "ret":
      return ` ${all() || "void"}`;
    case "unreachable":
      return "";
    case "switch": {
      const cases = instruction.cases.map(
        (value, i) => `    ${printer.typed(value)}, ${label(printer, instruction.successors[i + 1])}\n`,
      );
      return ` ${all()}, ${label(printer, instruction.defaultTarget)} [\n${cases.join("")}  ]`;
    }
    case "indirectbr":
      return ` ${all()}, [${instruction.successors.map((block) => label(printer, block)).join(", ")}]`;
    case "extractvalue":
    case "insertvalue":
      return ` ${all()}, ${instruction.indices.join(", ")}`;
    case "shufflevector": {
      const { mask } = instruction;
      const lanes = mask.every((lane) => lane === 0)
        ? "zeroinitializer"
        : `<${mask.map((lane) => `i32 ${lane < 0 ? "poison" : lane}`).join(", ")}>`;
      return ` ${all()}, <${mask.length} x i32> ${lanes}`;
    }
    case "atomicrmw":
      return `${volatile(instruction)} ${instruction.operation} ${printer.typedList([instruction.pointer, instruction.value])}${ordering(instruction)}, align ${instruction.align}`;
    case "cmpxchg": {
      const values = printer.typedList([instruction.pointer, instruction.expected, instruction.replacement]);
      return `${instruction.isWeak ? " weak" : ""}${volatile(instruction)} ${values}${ordering(instruction)} ${instruction.failureOrdering}, align ${instruction.align}`;
    }
    case "fence":
      return ordering(instruction);
    case "va_arg":
      return ` ${all()}, ${printer.type(instruction.type)}`;
    case "landingpad": {
      const clauses = instruction.operands.map(
        (clause) => `${clause.type.kind === "array" ? "filter" : "catch"} ${printer.typed(clause)}`,
      );
      return [` ${printer.type(instruction.type)}`, ...(instruction.isCleanup ? ["cleanup"] : []), ...clauses].join(
        "\n          ",
      );
    }
    default:
      if (instruction.isBinary()) return ` ${printer.typed(instruction.lhs)}, ${printer.value(instruction.rhs)}`;
      return instruction.isCast() ? ` ${all()} to ${printer.type(instruction.type)}` : ` ${all()}`;
  }
}

/** An instruction with its result and metadata, not indented. */
export function instructionText(printer: OperandPrinter, instruction: Instruction): string {
  const { kind, type, location } = instruction;
  const result = type === types.void ? "" : `${printer.value(instruction)} = `;
  const tail = instruction.kind === "call" && instruction.tail !== "" ? `${instruction.tail} ` : "";
  const flags =
    instruction.flags !== 0 && mayLackFloats(kind) && !holdsFloats(type) ? "" : printFlags(kind, instruction.flags);
  const body = `${result}${tail}${kind === "condbr" ? "br" : kind}${flags}${operands(printer, instruction)}`;
  return `${body}${location ? `, !dbg ${printer.metadata(location)}` : ""}${printer.attachments(instruction.attachments, ", ")}`;
}

/** A debug record, not indented. */
export function recordText(printer: OperandPrinter, { kind, operands }: DebugRecord): string {
  const parts = operands.map((operand) => {
    if (Array.isArray(operand)) return `!DIArgList(${printer.typedList(operand)})`;
    const isValue = typeof operand === "object" && operand !== null && "type" in operand;
    return isValue ? printer.typed(operand as Value) : printer.metadata(operand as Metadata);
  });
  return `#dbg_${kind}(${parts.join(", ")})`;
}
