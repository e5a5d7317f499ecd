// Evaluates a constant expression as far as a compiler can: to a sum of addresses, each times a whole number, plus a
// number. A relocation can finish the sum only if it adds one address and subtracts at most one.
import {
  type BlockAddress,
  type Constant,
  type DataLayout,
  decomposeGep,
  type ExpressionConstant,
  type Global,
} from "@ordo/core";
import { castExtension } from "../build/arithmetic.ts";

/** What a symbol can stand for. */
export type Addressable = Global | BlockAddress;

/** `plus - minus + addend`, wrapping at the width of the constant's type. */
export interface LinkTimeValue {
  readonly plus: Addressable | undefined;
  readonly minus: Addressable | undefined;
  readonly addend: bigint;
  /** Whether any stand-in that behaves like the function `plus` will do. */
  readonly allowsStub: boolean;
}

const NUMBER: LinkTimeValue = { plus: undefined, minus: undefined, addend: 0n, allowsStub: false };

/** The value of a scalar constant, or `undefined` if no relocation can express it. */
export function evaluate(constant: Constant, layout: DataLayout): LinkTimeValue | undefined {
  if (constant.isGlobal() || constant.kind === "blockaddress") return { ...NUMBER, plus: constant as Addressable };
  switch (constant.kind) {
    case "int":
      return { ...NUMBER, addend: constant.signed };
    case "float":
      return { ...NUMBER, addend: constant.bits };
    case "null":
    case "undef":
    case "poison":
      return NUMBER;
    case "expression":
      return evaluateExpression(constant, layout);
    default:
      return undefined;
  }
}

/** Whether the value mentions no address. */
export function isNumber(value: LinkTimeValue): boolean {
  return value.plus === undefined && value.minus === undefined;
}

function evaluateExpression(expression: ExpressionConstant, layout: DataLayout): LinkTimeValue | undefined {
  const { opcode, operands, type } = expression;
  const left = type.kind === "vector" ? undefined : evaluate(operands[0], layout);
  if (left === undefined) return undefined;
  switch (opcode) {
    case "getelementptr": {
      const { offset, terms } = decomposeGep(expression, layout);
      let addend = left.addend + BigInt(offset);
      for (const { index, scale } of terms) {
        const value = evaluate(index as Constant, layout);
        if (value === undefined || !isNumber(value)) return undefined;
        addend += BigInt.asIntN(index.type.bits, value.addend) * BigInt(scale);
      }
      return { ...left, addend };
    }
    case "add":
    case "sub":
    case "xor": {
      const right = evaluate(operands[1], layout);
      if (right === undefined) return undefined;
      if (opcode === "xor")
        return isNumber(left) && isNumber(right) ? { ...NUMBER, addend: left.addend ^ right.addend } : undefined;
      return add(
        left,
        opcode === "add" ? right : { ...NUMBER, plus: right.minus, minus: right.plus, addend: -right.addend },
      );
    }
    case "dso_local_equivalent":
      return { ...left, allowsStub: true };
    case "no_cfi":
      return left;
    case "trunc":
    case "bitcast":
    case "ptrtoint":
    case "ptrtoaddr":
    case "inttoptr":
    case "addrspacecast": {
      const from = layout.bitsOf(operands[0].type);
      const extend = castExtension(opcode, operands[0].type) === "sext" ? BigInt.asIntN : BigInt.asUintN;
      if (isNumber(left)) return { ...left, addend: extend(from, left.addend) };
      // Widening would need the high bits of a sum that has wrapped, which only a whole address is sure not to have.
      return layout.bitsOf(type) <= from || (operands[0].type.kind === "pointer" && !left.minus) ? left : undefined;
    }
    default:
      return undefined;
  }
}

function add(left: LinkTimeValue, right: LinkTimeValue): LinkTimeValue | undefined {
  const cancelled = (own: Addressable | undefined, other: Addressable | undefined): Addressable[] =>
    own === undefined || own === other ? [] : [own];
  const plus = [...cancelled(left.plus, right.minus), ...cancelled(right.plus, left.minus)];
  const minus = [...cancelled(left.minus, right.plus), ...cancelled(right.minus, left.plus)];
  if (plus.length > 1 || minus.length > 1) return undefined;
  return {
    plus: plus[0],
    minus: minus[0],
    addend: left.addend + right.addend,
    allowsStub: left.allowsStub || right.allowsStub,
  };
}
