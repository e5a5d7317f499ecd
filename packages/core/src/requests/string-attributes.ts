// The rows of the attributes in quotes that LLVM's inliner, its passes or its back ends for Ordo's machines read, and
// of the entries of "target-features" that demand something of the code where the others only allow instructions.
import { type Request, type RequestEffect, rows } from "./request.ts";

const quoted = (effect: RequestEffect, names: string, rest: Partial<Request> = {}): Request[] =>
  rows("attribute", effect, names.replace(/\S+/g, '"$&"'), rest);

const stated = (names: string, origin: string, rest: Partial<Request> = {}): Request[] =>
  quoted("some targets", names, { origin, ...rest });

const feature = (names: string, origin: string): Request[] => rows("target feature", "some targets", names, { origin });

const neutralValues = ["false"];

/** @internal */
export const STRING_ATTRIBUTES: readonly Request[] = [
  ...quoted(
    "hint",
    `alloc-family alloc-variant-zeroed function-inline-cost gc-leaf-function modular-format no-inline-line-tables
    no-trapping-math prefer-vector-width profile-sample-accurate reciprocal-estimates tune-cpu use-sample-profile
    sample-profile-suffix-elision-policy vector-function-abi-variant warn-stack-size`,
  ),
  ...quoted(
    "hint",
    "approx-func-fp-math less-precise-fpmad no-infs-fp-math no-nans-fp-math no-signed-zeros-fp-math unsafe-fp-math",
    { inlining: "weaker wins", neutralValues },
  ),
  ...quoted("hint", "denormal-fp-math denormal-fp-math-f32", {
    inlining: "should match",
    neutralValues: ["ieee", "ieee,ieee"],
  }),
  ...quoted("hint", "min-legal-vector-width", { inlining: "weaker wins" }),
  ...quoted("hint", "target-cpu target-features", { inlining: "ask the target", origin: "-march" }),

  ...quoted("passes", "no-builtins no-builtin-*", { inlining: "stronger wins", origin: "-fno-builtin" }),
  ...quoted("passes", "dontcall-error", { origin: "__attribute__((error))" }),
  ...quoted("passes", "dontcall-warn", { origin: "__attribute__((warning))" }),
  ...quoted("passes", "instrument-function-entry instrument-function-exit", {
    inlining: "blocks",
    origin: "-finstrument-functions",
  }),
  ...quoted("passes", "instrument-function-entry-inlined instrument-function-exit-inlined", {
    origin: "-pg, -finstrument-functions-after-inlining",
  }),

  ...quoted("every target", "frame-pointer", { origin: "-fno-omit-frame-pointer" }),
  ...quoted("every target", "stackrealign", { origin: "-mstackrealign" }),
  ...quoted("every target", "disable-tail-calls", { origin: "-fno-optimize-sibling-calls" }),
  ...quoted("every target", "no-jump-tables", { inlining: "stronger wins", neutralValues, origin: "-fno-jump-tables" }),
  ...quoted("every target", "thunk", { inlining: "blocks" }),

  ...stated("probe-stack", "-fstack-clash-protection", { inlining: "stronger wins" }),
  ...quoted("detail", "stack-probe-size stack-protector-buffer-size", { inlining: "stronger wins" }),
  ...quoted("detail", "no-stack-arg-probe patchable-function-entry-section"),
  ...stated("no-realign-stack", "-mno-stackrealign"),
  ...stated("split-stack", "-fsplit-stack", { inlining: "should match" }),
  ...stated("no_caller_saved_registers", "__attribute__((no_caller_saved_registers))"),
  ...stated("no_callee_saved_registers", "__attribute__((no_callee_saved_registers))"),
  ...stated("zero-call-used-regs", "-fzero-call-used-regs", { neutralValues: ["skip"] }),
  ...stated("use-soft-float", "-msoft-float", { inlining: "should match", neutralValues }),
  ...stated("indirect-tls-seg-refs", "-mno-tls-direct-seg-refs"),
  ...stated("trap-func-name", "-ftrap-function"),
  ...stated("patchable-function-entry patchable-function-prefix", "-fpatchable-function-entry", {
    neutralValues: ["0"],
  }),
  ...stated("patchable-function", "-fms-hotpatch"),
  ...stated("fentry-call", "-mfentry", { neutralValues }),
  ...stated("mnop-mcount", "-mnop-mcount"),
  ...stated("mrecord-mcount", "-mrecord-mcount"),
  ...stated("function-instrument", "-fxray-instrument", { neutralValues: ["xray-never"] }),
  ...stated("xray-instruction-threshold", "-fxray-instrument"),
  ...quoted("detail", "xray-ignore-loops xray-log-args xray-skip-entry xray-skip-exit"),
  ...stated("bss-section data-section relro-section rodata-section implicit-section-name", "#pragma clang section"),
  ...stated("sign-return-address", "-mbranch-protection", { inlining: "should match", neutralValues: ["none"] }),
  ...stated("branch-protection-pauth-lr", "-mbranch-protection", { inlining: "should match", neutralValues }),
  ...stated("branch-target-enforcement guarded-control-stack", "-mbranch-protection", { neutralValues }),
  ...quoted("detail", "sign-return-address-key", { inlining: "should match" }),
  ...stated(
    "aarch64_pstate_sm_* aarch64_new_* aarch64_in_* aarch64_out_* aarch64_inout_* aarch64_preserves_* aarch64_za_state_agnostic",
    "SME",
    { inlining: "blocks", bindsCallers: true },
  ),
  ...quoted("some targets", "wasm-export-name wasm-import-module wasm-import-name"),
  ...quoted(
    "some targets",
    "allow_direct_access_in_hot_patch_function loader-replaceable marked_for_windows_hot_patching",
    { neutralValues },
  ),
  ...stated("interrupt", "__attribute__((interrupt))", { inlining: "blocks" }),

  ...feature("-sse", "-mno-sse"),
  ...feature("-sse2", "-mno-sse2"),
  ...feature("-x87", "-mno-80387"),
  ...feature("+soft-float", "-msoft-float"),
  ...feature("+retpoline +retpoline-indirect-branches +retpoline-indirect-calls", "-mretpoline"),
  ...feature("+retpoline-external-thunk", "-mretpoline-external-thunk"),
  ...feature("+harden-sls-ijmp +harden-sls-ret +harden-sls-blr +harden-sls-retbr", "-mharden-sls"),
  ...feature("+lvi-cfi", "-mlvi-cfi"),
  ...feature("+lvi-load-hardening", "-mlvi-hardening"),
  ...feature("+seses", "-mseses"),
  ...feature("+16bit-mode", "-m16"),
  ...feature("+tagged-globals", "-fsanitize=hwaddress"),
  ...feature("+reserve-*", "-ffixed-REGISTER"),
  ...feature("+call-saved-*", "-fcall-saved-REGISTER"),
  ...feature("-fp-armv8 -neon", "-mgeneral-regs-only"),
  ...feature("+strict-align", "-mstrict-align"),
  ...feature("+tpidr*", "-mtp"),
  ...feature("+fix-cortex-a53-835769", "-mfix-cortex-a53-835769"),
  ...feature("+execute-only", "-mexecute-only"),
];
