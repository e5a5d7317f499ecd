// The rounding mode. C numbers the modes toward zero, to nearest, up and down; the hardware numbers them to nearest,
// down, up and toward zero. Each way, a constant of four two-bit entries translates.
import type { Register } from "@ordo/codegen";
import type { DagNode } from "@ordo/core";
import type { Code } from "./code.ts";

const C_MODES = 0b00_10_11_01;
const HARDWARE_MODES = 0b01_10_00_11;

/** Where the mode is in the x87's control word, and in SSE's. */
const X87_FIELD = 10;
const SSE_FIELD = 13;

function translate(code: Code, table: number, mode: Register, target?: Register): Register {
  const entry = code.fresh(32);
  code.emit("shr", "rc", 32, [entry, code.integer(32, table), code.withImmediate("shl", 32, mode, 1)]);
  return code.withImmediate("and", 32, entry, 3, target);
}

function readControlWord(code: Code, stem: string): Register {
  code.pin(code.emit(stem, "m", 0, [], code.scratch()));
  return code.unary(stem === "fnstcw" ? "movzw" : "mov", 32, code.scratch());
}

/** Selects `get.rounding`. Both units have the same mode. */
export function selectGetRounding(code: Code, node: DagNode): void {
  const field = code.withImmediate("shr", 32, readControlWord(code, "fnstcw"), X87_FIELD);
  translate(code, C_MODES, code.withImmediate("and", 32, field, 3), code.define(node));
}

/** Selects `set.rounding`. */
export function selectSetRounding(code: Code, node: DagNode): void {
  const mode = translate(code, HARDWARE_MODES, code.use(node.operand1));
  const replace = (save: string, restore: string, field: number): void => {
    const rest = code.withImmediate("and", 32, readControlWord(code, save), ~(3 << field));
    code.emit(
      "mov",
      "mr",
      32,
      [code.binary("or", 32, rest, code.withImmediate("shl", 32, mode, field))],
      code.scratch(),
    );
    code.pin(code.emit(restore, "m", 0, [], code.scratch()));
  };
  replace("fnstcw", "fldcw", X87_FIELD);
  replace("stmxcsr", "ldmxcsr", SSE_FIELD);
}
