// The stack protector: a secret lies between the locals and the return address, and is checked on the way out. By
// default the secret is in the thread's control block, and the module's flags may say otherwise.
import { Address, codeModelOf, OpcodeTrait, type Register } from "@ordo/codegen";
import { unsupported } from "@ordo/core";
import { Condition } from "../machine/conditions.ts";
import { pseudo } from "../machine/opcodes.ts";
import { Segment } from "../machine/relocations.ts";
import type { Code } from "../select/code.ts";
import { accessOf, loadFromTable, loadLocalAddress, tableEntryOf, threadWord } from "../select/symbols.ts";

const FAILURE = { kind: "external", name: "__stack_chk_fail" } as const;

/** Unless the flags say "equal", calls the function that never returns: through the address, if there is one. */
const FAIL_UNLESS_EQUAL = pseudo(
  "fail-unless-equal",
  OpcodeTrait.Call | OpcodeTrait.ReadsFlags,
  [],
  (code, { address }) => {
    const intact = code.function.newLabel();
    code.branch(Condition.Equal, intact);
    if (address === null) code.emit("call", "l", 0).target = FAILURE;
    else code.emit("call", "m", code.set.wordBits, [], address);
    code.place(intact);
  },
);

function addressOfVariable(code: Code, name: string): Register {
  const global = code.function.source.module.getGlobal(name);
  const isDirect = global === undefined ? !code.isPositionIndependent : accessOf(code, global) === "direct";
  const symbol = global ?? code.externalSymbol(name);
  return isDirect ? loadLocalAddress(code, symbol) : loadFromTable(code, symbol);
}

function secret(code: Code): Address {
  const { source } = code.function;
  const { module } = source;
  const symbol = module.textFlag("stack-protector-guard-symbol");
  if (module.textFlag("stack-protector-guard") === "global")
    return new Address(addressOfVariable(code, symbol || "__stack_chk_guard"));
  const offset = module.flag("stack-protector-guard-offset") ?? (code.wordBits === 64 ? 40 : 20);
  const address = threadWord(code, symbol ? 0 : offset | 0);
  if (symbol) address.base = addressOfVariable(code, symbol);
  const segment = module.textFlag("stack-protector-guard-reg") ?? (codeModelOf(module) === "kernel" ? "gs" : "");
  if (segment) address.segment = segment === "fs" ? Segment.FS : Segment.GS;
  if (segment && segment !== "fs" && segment !== "gs")
    throw unsupported(`"stack-protector-guard-reg"="${segment}"`, source);
  return address;
}

/** Puts the secret in the frame, if the function asks for protection. */
export function placeGuard(code: Code): void {
  const { wordBits } = code;
  const { guard } = code.function.frame;
  if (guard !== null)
    code.emit("mov", "mr", wordBits, [code.op("mov", wordBits, secret(code))], Address.inFrame(guard));
}

/** Ends the program if the guard, where there is one, has been overwritten. */
export function checkGuard(code: Code): void {
  const { guard } = code.function.frame;
  if (guard === null) return;
  const { wordBits } = code;
  const avoidsLinkageTable =
    wordBits === 32 ? code.isPositionIndependent : code.function.source.module.flag("RtLibUseGOT");
  const failure = avoidsLinkageTable ? tableEntryOf(code, FAILURE) : null;
  code.op("sub", wordBits, code.op("mov", wordBits, Address.inFrame(guard)), secret(code));
  code.append(FAIL_UNLESS_EQUAL, [], failure);
}
