// The requests that the x86 targets honour, of those that only some targets do. The driver refuses the others.
import { CONVENTIONS } from "../abi/conventions.ts";
import type { WordBits } from "./registers.ts";

const CALLS = `swiftself swifterror swiftasync "no_caller_saved_registers" "no_callee_saved_registers"
  !"NumRegisterParameters" "trap-func-name"`;

const FRAMES = `naked !"override-stack-alignment" "probe-stack" ssp sspstrong sspreq !"stack-protector-guard"=global
  !"stack-protector-guard-reg" !"stack-protector-guard-offset" !"stack-protector-guard-symbol"`;

const HARDENING = `!"cf-protection-branch" !"cf-protection-return" "zero-call-used-regs" +harden-sls-ijmp +harden-sls-ret
  fn_ret_thunk_extern !"function_return_thunk_extern" "fentry-call" "patchable-function-entry" "patchable-function-prefix"`;

const FLOATS = `-sse -sse2 -x87 +soft-float "use-soft-float" noimplicitfloat`;

/** The kernel's and the medium one. */
const CODE_MODELS = { 32: [], 64: ['!"Code Model"=2', '!"Code Model"=3', "code_model=large"] };

/** The names of the rows, as `Target.honours` takes them. */
export function honouredRequests(wordBits: WordBits): string[] {
  return [
    ...Object.keys(CONVENTIONS[wordBits]),
    ...CODE_MODELS[wordBits],
    ...[CALLS, FRAMES, HARDENING, FLOATS].flatMap((names) => names.split(/\s+/)),
  ];
}
