// The rows of the attributes that are keywords: all of LLVM's `Attributes.td`, and the spellings of its older versions.
import { type AttributePlace, type Request, type RequestEffect, rows } from "./request.ts";

const at =
  (...places: AttributePlace[]) =>
  (effect: RequestEffect, names: string, rest: Partial<Request> = {}): Request[] =>
    rows("attribute", effect, names, { places, ...rest });

const ofFunction = at("function");
const ofParameter = at("parameter");
const ofValue = at("parameter", "result");

/** A sanitizer's pass instruments the functions that have its attribute, and leaves the attribute on them. */
const sanitizer = (name: string, origin: string, doneMark?: string): Request[] =>
  ofFunction("some targets", name, { inlining: "should match", origin: `-fsanitize=${origin}`, doneMark });

/** @internal */
export const KEYWORD_ATTRIBUTES: readonly Request[] = [
  ...ofFunction(
    "hint",
    `allockind allocsize argmemonly builtin cold coro_elide_safe coro_only_destroy_when_complete
    disable_sanitizer_instrumentation hot inaccessiblemem_or_argmemonly inaccessiblememonly inlinehint jumptable memory
    minsize nocallback nocreateundeforpoison nodivergencesource noprofile norecurse noreturn nosanitize_bounds
    nosanitize_coverage nosync nounwind optdebug optforfuzzing optsize skipprofile speculatable vscale_range willreturn`,
  ),
  ...ofFunction("hint", "mustprogress", { inlining: "weaker wins" }),
  ...ofFunction("hint", "denormal_fpenv", { inlining: "should match" }),
  ...ofFunction("hint", "nonlazybind", { origin: "-fno-plt" }),
  ...at("function", "parameter")("hint", "nofree readnone readonly writeonly"),
  ...ofParameter(
    "hint",
    "allocalign allocptr byref captures dead_on_return dead_on_unwind initializes nocapture returned writable",
  ),
  ...ofValue("hint", "align dereferenceable dereferenceable_or_null noalias noext nofpclass nonnull noundef range"),

  ...ofFunction("passes", "alwaysinline convergent nobuiltin noduplicate nomerge"),
  ...ofFunction("passes", "noinline optnone"),
  ...ofFunction("passes", "null_pointer_is_valid", {
    inlining: "stronger wins",
    origin: "-fno-delete-null-pointer-checks",
  }),
  ...ofFunction("passes", "strictfp", { inlining: "must match", origin: "-frounding-math" }),
  ...ofParameter("passes", "immarg"),
  ...ofFunction("plugin", "presplitcoroutine", { inlining: "blocks", plugin: "@ordo/coroutines" }),

  ...ofFunction("every target", "returns_twice uwtable"),
  ...ofFunction("every target", "noredzone", { origin: "-mno-red-zone" }),
  ...at("function", "parameter", "result")("every target", "alignstack"),
  ...ofParameter("every target", "byval elementtype nest sret"),
  ...ofValue("every target", "inreg signext zeroext"),

  ...ofFunction("some targets", "naked", { inlining: "blocks", origin: "__attribute__((naked))" }),
  ...ofFunction("some targets", "noimplicitfloat", { inlining: "stronger wins", origin: "-mno-implicit-float" }),
  ...ofFunction("some targets", "ssp", { inlining: "protector", origin: "-fstack-protector" }),
  ...ofFunction("some targets", "sspstrong", { inlining: "protector", origin: "-fstack-protector-strong" }),
  ...ofFunction("some targets", "sspreq", { inlining: "protector", origin: "-fstack-protector-all" }),
  ...ofFunction("some targets", "fn_ret_thunk_extern", { origin: "-mfunction-return=thunk-extern" }),
  ...ofFunction("some targets", "hybrid_patchable"),
  ...ofFunction("some targets", "speculative_load_hardening", {
    inlining: "stronger wins",
    origin: "-mspeculative-load-hardening",
  }),
  ...ofFunction("detail", "nocf_check"),
  ...ofParameter("some targets", "inalloca swiftasync swifterror swiftself"),
  ...at("function", "parameter")("some targets", "preallocated"),
  ...sanitizer("safestack", "safe-stack"),
  ...sanitizer("shadowcallstack", "shadow-call-stack"),
  ...sanitizer("sanitize_address", "address", "asan.module_ctor"),
  ...sanitizer("sanitize_hwaddress", "hwaddress", "hwasan.module_ctor"),
  ...sanitizer("sanitize_memory", "memory", "msan.module_ctor"),
  ...sanitizer("sanitize_thread", "thread", "tsan.module_ctor"),
  ...sanitizer("sanitize_alloc_token", "alloc-token"),
  ...sanitizer("sanitize_memtag", "memtag"),
  ...sanitizer("sanitize_numerical_stability", "numerical", "nsan.module_ctor"),
  ...sanitizer("sanitize_realtime sanitize_realtime_blocking", "realtime", "rtsan.module_ctor"),
  ...sanitizer("sanitize_type", "type", "tysan.module_ctor"),
];
