// What a program gets in place of a C library: `_start`, `exit`, `write`, and the block moves that compiled code calls.
// Each is IR. The few instructions that IR cannot express are its `prologue`, which runs before the compiled body.
import { Builder, constants, Module, types } from "@ordo/core";
import { bytesOf, immediate, word } from "./encoding.js";
import { op } from "./instructions.js";
import { ARGUMENTS, SP } from "./registers.js";

const { ptr, i8, i32 } = types;
const ECALL = 0x73;

function define(module, name, result, parameters, ...words) {
  const fn = module.addFunction(name, types.function(result, parameters), { linkage: "weak" });
  if (words.length > 0) fn.prologue = constants.bytes(Uint8Array.from(bytesOf(...words)));
  return new Builder(fn.addBlock("entry"));
}

function defineStart(module, name) {
  const [count, values] = ARGUMENTS;
  const b = define(module, name, i32, [i32, ptr], word(op.lw, count, SP), word(op.addi, values, SP) | immediate.I(4));
  const status = b.call(module.declareFunction("main", b.function.functionType), b.function.arguments);
  b.ret(b.call(module.declareFunction("exit", types.function(i32, [i32])), [status]));
}

/** The kernel takes the arguments where they are, and leaves its result in place of the first. */
const systemCall = (number) => (module, name) => {
  const b = define(module, name, i32, [i32], word(op.addi, ARGUMENTS[7]) | immediate.I(number), ECALL);
  b.ret(b.function.arguments[0]);
};

/** Defines `memset`, or a `memmove` under that name. */
function blockMove(module, name) {
  const b = define(module, name, ptr, [ptr, name === "memset" ? i32 : ptr, i32]);
  const fn = b.function;
  const [to, from, length] = fn.arguments;
  const [test, body, done] = ["test", "body", "done"].map((label) => fn.addBlock(label));
  b.br(test);
  const count = b.moveTo(test).phi(i32, [[0, fn.entry]]);
  b.condBr(b.icmp("eq", count, length), done, body);
  b.moveTo(body);
  const index = name === "memset" ? count : b.select(b.icmp("ugt", to, from), b.add(length, b.not(count)), count);
  const byte = name === "memset" ? b.cast("trunc", from, i8) : b.load(i8, b.offset(from, index));
  // Being volatile keeps an optimizer from making this loop a call of itself.
  b.store(byte, b.offset(to, index), { isVolatile: true });
  count.addIncoming(b.add(count, 1), body);
  b.br(test);
  b.moveTo(done).ret(to);
}

// biome-ignore format: a table
const ROUTINES = {
  _start: defineStart, exit: systemCall(93), write: systemCall(64), memcpy: blockMove, memmove: blockMove, memset: blockMove,
};

/** A module with those of `names` that are routines here, if any is. */
export function runtimeLibrary(names, dataLayout) {
  const wanted = names.filter((name) => Object.hasOwn(ROUTINES, name));
  const module = Object.assign(new Module("the run-time library"), { dataLayout });
  for (const name of wanted) ROUTINES[name](module, name);
  return wanted.length > 0 ? module : undefined;
}
