// The rows of the requests that are not attributes.
import { type Request, type RequestEffect, rows } from "./request.ts";

const flags = (effect: RequestEffect, names: string, rest: Partial<Request> = {}): Request[] =>
  rows("module flag", effect, names.replace(/"[^"]*"/g, "!$&"), rest);

/** A flag of 0 asks for nothing. */
const flag = (names: string, origin: string, neutralValues = ["0"]): Request[] =>
  flags("some targets", names, { origin, neutralValues });

const MODULE_FLAGS: readonly Request[] = [
  ...flags(
    "hint",
    `"CG Profile" "CodeView" "Debug Info Version" "direct-access-external-data" "Dwarf Version" "DWARF64"
    "frame-pointer" "MaxTLSAlign" "ProfileSummary" "SkipRaxSetup" "uwtable" "Virtual Function Elim" "wchar_size"`,
  ),
  ...flags("hint", '"EnableValueProfiling" "openmp" "probe-stack" "stack-probe-size"'),
  ...flags("some targets", '"MemProfProfileFilename"', { origin: "-fmemory-profile", doneMark: "memprof.module_ctor" }),
  ...flags("hint", '"RtLibUseGOT"', { origin: "-fno-plt" }),
  ...flags("passes", '"SemanticInterposition"', { origin: "-fsemantic-interposition" }),
  ...flags("every target", '"PIC Level" "PIE Level" "target-abi"'),
  ...flag('"Code Model"', "-mcmodel", ["0", "1"]),
  ...flag('"override-stack-alignment"', "-mstack-alignment"),
  ...flag('"NumRegisterParameters"', "-mregparm"),
  ...flag('"cf-protection-branch" "cf-protection-return"', "-fcf-protection"),
  ...flag('"stack-protector-guard"', "-mstack-protector-guard", ["tls"]),
  ...flag('"stack-protector-guard-reg"', "-mstack-protector-guard-reg", []),
  ...flag('"stack-protector-guard-offset"', "-mstack-protector-guard-offset", []),
  ...flag('"stack-protector-guard-symbol"', "-mstack-protector-guard-symbol", []),
  ...flag('"function_return_thunk_extern"', "-mfunction-return=thunk-extern"),
  ...flag('"kcfi"', "-fsanitize=kcfi"),
  ...flag('"Cross-DSO CFI"', "-fsanitize-cfi-cross-dso"),
  ...flag('"cfguard" "ehcontguard"', "-mguard"),
  ...flag('"branch-target-enforcement" "guarded-control-stack" "sign-return-address"', "-mbranch-protection"),
  ...flags("detail", '"indirect_branch_cs_prefix" "kcfi-arity" "kcfi-hash" "kcfi-offset" "Large Data Threshold"'),
];

const METADATA: readonly Request[] = [
  ...rows(
    "metadata",
    "hint",
    `!DIAssignID !alias.scope !align !alloc_token !annotation !callback !callee_type !callees !callsite !captures !dbg
    !dereferenceable !dereferenceable_or_null !fpmath !invariant.group !invariant.load !irr_loop !llvm.access.group
    !llvm.loop !llvm.mem.parallel_loop_access !llvm.preserve.access.index !make.implicit !memprof !mmra !noalias
    !noalias.addrspace !nofree !nonnull !nontemporal !nosanitize !noundef !prof !range !section_prefix !tbaa
    !tbaa.struct !type !unpredictable !vcall_visibility`,
  ),
  ...rows("metadata", "hint", "!llvm.commandline !llvm.dependent-libraries !llvm.ident !llvm.linker.options"),
  ...rows("metadata", "some targets", "!llvm.gcov", { origin: "--coverage", doneMark: "__llvm_gcov_init" }),
  ...rows("metadata", "detail", "!coro.outside.frame"),
  ...rows("metadata", "some targets", "!absolute_symbol !associated !exclude !implicit.ref"),
  ...rows("metadata", "passes", "!func_sanitize", { origin: "-fsanitize=function" }),
  ...rows("metadata", "some targets", "!kcfi_type", { origin: "-fsanitize=kcfi" }),
  ...rows("metadata", "some targets", "!pcsections", { origin: "-fexperimental-sanitize-metadata" }),
];

/** @internal */
export const OTHER_REQUESTS: readonly Request[] = [
  ...MODULE_FLAGS,
  ...METADATA,
  ...rows("calling convention", "every target", "ccc fastcc"),
  ...rows(
    "calling convention",
    "some targets",
    `aarch64_sve_vector_pcs aarch64_vector_pcs
    anyregcc cfguard_checkcc coldcc cxx_fast_tlscc ghccc graalcc intel_ocl_bicc preserve_allcc preserve_mostcc
    preserve_nonecc swiftcc swifttailcc tailcc win64cc x86_64_sysvcc x86_fastcallcc x86_intrcc x86_regcallcc
    x86_stdcallcc x86_thiscallcc x86_vectorcallcc`,
  ),
  ...rows("operand bundle", "hint", '["align"] ["convergencectrl"]'),
  ...rows("operand bundle", "some targets", '["kcfi"]', { origin: "-fsanitize=kcfi" }),
  ...rows(
    "operand bundle",
    "some targets",
    `["cfguardtarget"] ["clang.arc.attachedcall"] ["deactivation-symbol"] ["deopt"] ["funclet"] ["gc-live"]
    ["gc-transition"] ["preallocated"] ["ptrauth"]`,
  ),
  ...rows("collector", "plugin", 'gc "shadow-stack"', { plugin: "@ordo/shadow-stack" }),
  ...rows("collector", "some targets", 'gc "coreclr" gc "erlang" gc "ocaml" gc "statepoint-example"'),
  ...rows("property", "some targets", "partition", { origin: "-fsymbol-partition" }),
  ...rows("property", "some targets", "code_model", { origin: "__attribute__((model))", neutralValues: ["small"] }),
  ...rows("environment", "some targets", "code16", { origin: "-m16" }),
];
