// The calling convention: ILP32, except that variadic arguments always go on the stack, so that a `va_list` is a plain
// pointer, and that a scalar of more than two words is passed word by word.
import { Address, Constraint } from "@ordo/codegen";
import { unsupported } from "@ordo/core";
import { op } from "./instructions.js";
import { ARGUMENTS, CALL_CLOBBERS, SP } from "./registers.js";

/** For each part, its `register` or else its `offset` on the stack; and the bytes of stack that they take. */
function place(selection, parts) {
  let registerCount = 0;
  let stackSize = 0;
  const places = parts.map(({ role, isVariadic, index, align }) => {
    if (role === "byval") throw unsupported("a byval argument", selection.function.source);
    if (!isVariadic && registerCount < ARGUMENTS.length) return { register: ARGUMENTS[registerCount++] };
    const offset = index === 0 ? Math.ceil(stackSize / align) * align : stackSize;
    stackSize = offset + 4;
    return { offset };
  });
  return { places, stackSize };
}

const incoming = (selection, offset) => Address.inFrame(selection.function.frame.addIncoming(4, offset));

/** Defines the registers of the parameters. */
export function receiveParameters(selection) {
  const { parameters, parameterRegisters } = selection.lowering;
  place(selection, parameters).places.forEach(({ register, offset }, i) => {
    if (register !== undefined) selection.arrive(parameterRegisters[i], register);
    else selection.emit(op.lw, [parameterRegisters[i]], incoming(selection, offset));
  });
}

/** Where the variadic arguments start. */
export const variadicArguments = (selection) =>
  incoming(selection, place(selection, selection.lowering.parameters).stackSize);

/** Emits an instruction whose operands are pairs of a register and its constraint. */
function emitWith(selection, opcode, operands) {
  const instruction = selection.emit(
    opcode,
    operands.map(([register]) => register),
  );
  instruction.constraints = operands.map(([, constraint]) => constraint);
  return instruction;
}

/** Selects `call`. `direct` is what it calls, if that is known. */
export function selectCall(selection, node, direct) {
  const { frame } = selection.function;
  const { places, stackSize } = place(selection, node.call.arguments);
  frame.outgoingSize = Math.max(frame.outgoingSize, stackSize);
  const operands = direct === undefined ? [[selection.use(node.operand(1)), Constraint.use()]] : [];
  places.forEach(({ register, offset }, i) => {
    const value = selection.use(node.operand(2 + i));
    if (register !== undefined) operands.push([value, Constraint.use({ fixed: register })]);
    else selection.emit(op.sw, [value], new Address(SP, offset));
  });
  node.call.results.forEach((_, i) => {
    if (selection.isNeeded(node.result(i)))
      operands.push([selection.define(node.result(i)), Constraint.def({ fixed: ARGUMENTS[i] })]);
  });
  const call = emitWith(selection, direct === undefined ? op.jalr : op.call, operands);
  call.target = direct ?? null;
  call.clobbers = CALL_CLOBBERS;
}

/** Selects `ret`. */
export function selectReturn(selection, node) {
  const values = node.operands.slice(1);
  emitWith(
    selection,
    op.ret,
    values.map((value, i) => [selection.use(value), Constraint.use({ fixed: ARGUMENTS[i] })]),
  );
}
