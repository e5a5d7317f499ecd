// The rounding mode. C numbers the modes toward zero, to nearest, up and down; the hardware numbers them to nearest,
// down, up and toward zero. Each way, a constant of four two-bit entries translates.
import type { DagNode } from "@ordo/core";
import type { Code } from "./code.ts";
import { type General, imm } from "./operands.ts";

const C_MODES = 0b00_10_11_01;
const HARDWARE_MODES = 0b01_10_00_11;

/** Where the mode is in the x87's control word, and in SSE's. */
const X87_FIELD = 10;
const SSE_FIELD = 13;

function translate(code: Code, table: number, mode: General | DagNode): General {
  return code.op("and", 32, code.op("shr", 32, code.integer(32, table), code.op("shl", 32, mode, imm(1))), imm(3));
}

function readControlWord(code: Code, stem: "fnstcw" | "stmxcsr"): General {
  code.op(stem, 0, code.scratch());
  code.pin();
  return code.op(stem === "fnstcw" ? "movzw" : "mov", 32, code.scratch());
}

/** Both units have the same mode. */
export function getRounding(code: Code): General {
  const field = code.op("shr", 32, readControlWord(code, "fnstcw"), imm(X87_FIELD));
  return translate(code, C_MODES, code.op("and", 32, field, imm(3)));
}

/** Sets the mode of both units. */
export function setRounding(code: Code, node: DagNode): void {
  const mode = translate(code, HARDWARE_MODES, node.operand1);
  const replace = (save: "fnstcw" | "stmxcsr", restore: "fldcw" | "ldmxcsr", field: number): void => {
    const rest = code.op("and", 32, readControlWord(code, save), imm(~(3 << field)));
    code.op("mov", 32, code.scratch(), code.op("or", 32, rest, code.op("shl", 32, mode, imm(field))));
    code.op(restore, 0, code.scratch());
    code.pin();
  };
  replace("fnstcw", "fldcw", X87_FIELD);
  replace("stmxcsr", "ldmxcsr", SSE_FIELD);
}
