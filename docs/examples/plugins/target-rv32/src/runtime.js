// What a program gets in place of a C library: `_start`, `exit`, `write`, and the block moves that compiled code calls.
import { Builder, Module, types } from "@ordo/core";
import { ElfSection, ElfSymbol, SectionFlag, SectionType, SymbolBinding } from "@ordo/elf";
import { bytesOf, FAR_CALL, FIXUPS, immediate, word } from "./encoding.js";
import { op } from "./instructions.js";
import { ARGUMENTS, SP } from "./registers.js";

const ECALL = 0x73;
const systemCall = (number) => [word(op.addi, ARGUMENTS[7]) | immediate.I(number), ECALL];

/** An object whose `_start` passes `argc` and `argv` to `main`, and falls into `exit`. */
export function startupObject() {
  const [count, values] = ARGUMENTS;
  const routines = {
    _start: [word(op.lw, count, SP), word(op.addi, values, SP) | immediate.I(4), ...FAR_CALL],
    exit: systemCall(93),
    write: [...systemCall(64), op.ret.bits],
  };
  const section = new ElfSection(".text", SectionType.Progbits, SectionFlag.Alloc | SectionFlag.Execute);
  const symbol = (name, more) => Object.assign(new ElfSymbol(name), { binding: SymbolBinding.global }, more);
  const bytes = [];
  const symbols = Object.entries(routines).map(([name, words]) => {
    const value = bytes.length;
    bytes.push(...bytesOf(...words));
    return symbol(name, { section, value });
  });
  const main = symbol("main");
  const relocations = [{ offset: 8, type: FIXUPS.CALL_PLT.type, symbol: main, addend: 0 }];
  Object.assign(section, { bytes: Uint8Array.from(bytes), size: bytes.length, align: 4, relocations });
  return { sections: [section], symbols: [...symbols, main] };
}

/** Defines `memset`, or a `memmove` under that name. */
function defineBlockMove(module, name) {
  const { ptr, i8, i32 } = types;
  const fn = module.addFunction(name, types.function(ptr, [ptr, name === "memset" ? i32 : ptr, i32]), {
    linkage: "weak",
  });
  const [to, from, length] = fn.arguments;
  const [entry, test, body, done] = ["entry", "test", "body", "done"].map((label) => fn.addBlock(label));
  const b = new Builder(entry);
  b.br(test);
  const count = b.moveTo(test).phi(i32, [[0, entry]]);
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

/** A module with those of `names` that are block moves, if any is. */
export function blockMoves(names, layout) {
  const wanted = names.filter((name) => ["memcpy", "memmove", "memset"].includes(name));
  if (wanted.length === 0) return undefined;
  const module = Object.assign(new Module("block-moves"), { dataLayout: layout });
  for (const name of wanted) defineBlockMove(module, name);
  return module;
}
