// Every option of clang's compiler proper (`clang -cc1`), by what becomes of it when Ordo stands in for LLVM. An
// option that has no row is refused, since a newer clang may hand it to LLVM outside the IR.
//
// A name stands for itself, and with any `=VALUE`; `*` at its end stands for anything. Unless it has a row of its own,
// `-fno-NAME` goes with `-fNAME`, and `-no-`, `-gno-` and `-mno-` likewise.

/** What Ordo does about an option. */
export type Treatment =
  /** Only the front end reads it, or it reaches LLVM in the IR, where the table of requests has its row. */
  | "front end"
  | "honoured"
  /** It may be dropped: the program means the same without it. */
  | "hint"
  | "refused";

const HONOURED = `
  -O* -Rpass -Rpass-missed -disable-llvm-optzns -disable-llvm-passes -fdata-sections -ffunction-sections -ftime-report
  -llvm-verify-each -mnoexecstack -mrelocation-model=pic -mrelocation-model=static -target-cpu -target-feature -triple
  -tune-cpu -exception-model=dwarf -fbasic-block-sections=none -fuse-init-array -inline-asm --output-asm-variant=0
  -target-abi=aapcs -x86-asm-syntax=att`;

const HINTS = `
  --crel --mrelax-relocations -Rpass-analysis -as-secure-log-file -compress-debug-sections -debugger-tuning -disable-llvm-verifier
  -enable-machine-outliner -enable-tlsdesc -faddrsig -falign-loops -fbinutils-version -fdebug-pass-manager
  -fdebug-ranges-base-address -fdevirtualize-speculatively -fdiagnostics-hotness-threshold -fdiagnostics-show-hotness
  -fdiagnostics-misexpect-tolerance -fdwarf-directory-asm -fdwarf2-cfi-asm -femit-compact-unwind-non-canonical
  -femit-dwarf-unwind -fexperimental-assignment-tracking -fexperimental-loop-fusion -fexperimental-new-pass-manager
  -ffp-contract -fintegrated-as -flegacy-pass-manager -floop-interchange -fmemory-profile-use -fmerge-functions
  -fpartition-static-data-sections -fpreserve-as-comments -fprofile-instrument-use* -fprofile-remapping-file
  -fprofile-sample-* -freroll-loops -fsample-profile-use-profi -fsplit-dwarf-inlining -fsplit-machine-functions
  -ftime-report-json -funique-basic-block-section-names -funique-section-names -funroll-loops -fveclib -fverbose-asm
  -fverify-debuginfo-preserve* -gcall-site-info -gdwarf32 -gdwarf64 -generate-arange-section -generate-type-units
  -ggnu-pubnames -gkey-instructions -gpubnames -gstrict-dwarf -integrated-as -massembler-* -mdebug-pass -mglobal-merge
  -mincremental-linker-compatible -mlimit-float-precision -mrelax-all -msave-temp-labels -mthread-model -mtls-size
  -object-file-name -split-dwarf-file -split-dwarf-output -treat-scalable-fixed-error-as-warning -vectorize-loops
  -vectorize-slp -x86-align-branch* -x86-branches-within-32B-boundaries -x86-pad-max-prefix-size`;

const REFUSED = `
  --gsframe --output-asm-variant -cfguard* -coverage-* -ehcontguard -exception-model -fbasic-block-* -fclangir
  -fcoverage-mapping -fcoverage-mcdc -fcuda-is-device -fembed-bitcode -fembed-offload-object -femulated-tls
  -fexperimental-call-graph-section -fexperimental-sanitize-metadata* -ffat-lto-objects -fforce-dwarf-frame -fjmc
  -flto -fmemory-profile -fms-hotpatch -fms-secure-hotpatch-* -fno-use-init-array -fno-zero-initialized-in-bss
  -fopenmp-is-target-device -fpass-plugin -fprofile-arcs -fprofile-continuous -fprofile-instrument
  -fprofile-instrument-path -fpseudo-probe-for-profiling -fropi -frwpi -fsanitize -fsanitize-coverage*
  -fseparate-named-sections -fstack-size-section -fswift-async-fp -fsycl-is-device -fsymbol-partition -ftest-coverage
  -fthin-link-bitcode -fthinlto-index -fvirtual-function-elimination -fwhole-program-vtables -fwinx64-eh-unwindv2
  -fxray-instrument -gcodeview* -import-call-optimization -loader-replaceable-function -mabi -meabi
  -mignore-xcoff-visibility -mmapsyms -mmemops -mmsa -mnvj -mnvs -mpackets -mqdsp6-compat -mregnames
  -mrelax-relocations -mrelocation-model -msse2avx -mxcoff-roptr -opt-record-* -stack-usage-file -target-abi
  -x86-asm-syntax`;

/** The sanitizers whose checks the front end writes out. */
const FRONT_END_SANITIZERS = `
  alignment array-bounds bool builtin enum float-cast-overflow float-divide-by-zero function implicit-bitfield-conversion
  implicit-integer-sign-change implicit-signed-integer-truncation implicit-unsigned-integer-truncation
  integer-divide-by-zero nonnull-attribute null nullability-arg nullability-assign nullability-return object-size
  pointer-overflow return returns-nonnull-attribute shift-base shift-exponent signed-integer-overflow unreachable
  unsigned-integer-overflow unsigned-shift-base vla-bound vptr`.replace(/\S+/g, "-fsanitize=$&");

const FRONT_END = `
  -C -CC -D* -E -Eonly -F* -H -I* -MG -MP -MQ -MT -MV -P -Qn -Qy -R* -S -U* -W* -dD -dE -dI -dM -o -v -w -x
  --dependent-lib --embed-dir --emit-* --extract-api-* --gpu-* --hipstdpar* --linker-option --no-offload* --offload*
  --no-system-header-prefix --pretty-sgf --product-name --show-includes --symbol-graph-dir --system-header-prefix
  --warning-suppression-mappings -add-plugin -analyze* -ast-* -aux-* -building-pch-with-obj -c-isystem -cfg-*
  -chain-include -cl-* -clangir-* -clear-ast-before-backend -code-completion-* -compiler-options-dump -complex-range
  -cuid -cxx-isystem -darwin-* -debug-forward-template-params -debug-info-* -default-function-attr -dependency-*
  -detailed-preprocessing-record -diagnostic-log-file -disable-O0-optnone -disable-free -disable-lifetime-markers
  -disable-noundef-analysis -disable-objc-* -disable-pragma-debug-crash -disable-red-zone -discard-value-names -dump*
  -dwarf-* -emit-* -enable-noundef-analysis -error-on-deserialized-decl -extract-api -finalize-removal -fix*
  -function-alignment -header-include-* -help -hlsl-* -iapinotes-* -idirafter -iframework* -imacros -implicit-float
  -include* -init-only -interface-stub-version -internal-* -iprefix -iquote -isysroot -isystem -ivfsoverlay -iwith*
  -load -main-file-name -module-* -new-struct-path-tbaa -nobuiltininc -nogpulibc -nostd* -ns-alloc-error -objc*
  -opaque-pointers -pch-* -pedantic* -pg -pic-is-pie -pic-level -plugin* -pointer-tbaa -preamble-bytes -print-* -pthread
  -record-command-line -regcall4 -relaxed-aliasing -relocatable-pch -remap-file -resource-dir -rewrite-*
  -round-trip-args -save-temps -serialize-diagnostic-file -setup-static-analyzer -skip-function-bodies
  -source-date-epoch -stack-protector* -static-* -stats-file* -std -stdlib -struct-path-tbaa -sycl-std -sys-header-deps
  -target-linker-version -target-sdk-version -templight-dump -traditional-cpp -trim-egraph -undef -unoptimized-cfg
  -unwindlib -verify* -version -vfsoverlay -vtordisp-mode -working-directory

  -faapcs-* -faarch64-jump-table-hardening -faccess-control -faddress-space-map-mangling -faligned-alloc* -falloc-token-*
  -fallow-* -faltivec-src-compat -fansi-escape-codes -fapinotes* -fapple-* -fapplication-extension
  -fapply-global-visibility-to-externs -fapprox-func -fasm-blocks -fassum* -fasync-exceptions -fatomic-* -fauto-import
  -fautolink -fbfloat16-excess-precision -fbitfield-type-align -fblocks* -fborland-extensions -fbracket-depth
  -fbuild-session-timestamp -fbuiltin* -fc++-* -fcaret-diagnostics* -fcf-* -fchar8_t -fcheck-new -fclang-abi-compat
  -fcolor-diagnostics -fcomment-block-commands -fcommon -fcompatibility-* -fcomplete-member-pointers
  -fcomplex-arithmetic -fconst* -fconvergent-functions -fcoro* -fcoverage-compilation-dir -fcoverage-prefix-map
  -fctor-dtor-return-this -fcuda-* -fcx-* -fcxx-* -fdebug-compilation-dir -fdebug-info-for-profiling -fdebug-prefix-map
  -fdebugger-* -fdecl* -fdefault-calling-conv -fdefer-ts -fdefine-target-os-macros -fdelayed-template-parsing
  -fdelete-null-pointer-checks -fdenormal-fp-math* -fdepfile-entry -fdeprecated-macro -fdiagnostics-* -fdigraphs
  -fdirect* -fdisable-block-signature-string -fdisable-module-hash -fdllexport-inlines -fdollars-in-identifiers
  -fdouble-square-bracket-attributes -fdump-* -fdx-* -felide-* -feliminate-unused-debug-types -femit-all-decls
  -fenable-matrix -fencode-extended-block-signature -ferror-limit -fescaping-block-tail-calls -fexceptions
  -fexperimental-bounds-safety -fexperimental-late-parse-attributes -fexperimental-library
  -fexperimental-lifetime-safety* -fexperimental-max-bitint-width -fexperimental-new-constant-interpreter
  -fexperimental-omit-vtable-rtti -fexperimental-openacc-* -fexperimental-relative-c++-abi-vtables
  -fexperimental-strict-floating-point -fextend-* -fexternc-nounwind -ffake-address-space-map -ffast-math
  -ffile-reproducible -ffine-grained-bitfield-accesses -ffinite-* -ffixed-point -ffloat16-excess-precision
  -fforbid-guard-variables -fforce-check-* -fforce-emit-vtables -fforce-enable-int128 -ffp-eval-method
  -ffp-exception-behavior -ffreestanding -ffuchsia-api-level -fgnu* -fgpu-* -fhalf-no-semantic-interposition -fhip-*
  -fhlsl-* -fignore-exceptions -fimplicit-module* -fincremental-extensions -finclude-default-header
  -finitial-counter-value -finline* -finstrument-function* -fjump-tables -fkeep-* -fknr-functions
  -flax-vector-conversions -flto-* -fmacro-* -fmath-* -fmatrix-* -fmax-* -fmcdc-* -fmerge-all-constants -fmessage-length
  -fminimize-whitespace -fmodule* -fms-* -fnamed-loops -fnative-* -fnew-* -fno-clangir -fno-fat-lto-objects -fno-lto
  -fno-experimental-sanitize-metadata -fno-pseudo-probe-for-profiling -fno-ropi -fno-rwpi -fno-sanitize* -fnoopenmp-*
  -fobjc-* -foffload-* -fopenacc -fopenmp* -foperator-* -foptimize-sibling-calls -foverride-record-layout -fpack-struct
  -fpadding-on-unsigned-fixed-point -fparse-all-comments -fpascal-strings -fpass-by-value-is-noalias
  -fpatchable-function-entry* -fpcc-struct-return -fpch-* -fplt -fprebuilt-* -fprofile-exclude-files
  -fprofile-filter-files -fprofile-function-groups -fprofile-list -fprofile-selected-function-group -fprofile-update
  -fprotect-parens -fptrauth-* -frandomize-layout-* -fraw-string-literals -freciprocal-math -frecovery-ast*
  -freg-struct-return -fregister-global-dtors-with-atexit -fretain-* -frewrite-i* -frounding-math -frtti*
  -fsafe-buffer-usage-suggestions -fsanitize-* -fsemantic-interposition -fshort-enums -fshow-* -fsigned-*
  -fsized-deallocation -fskip-odr-check-in-gmf -fspell-checking* -fsplit-lto-unit -fsplit-stack -fspv-*
  -fstack-clash-protection -fstrict-* -fswift-version-independent-apinotes -fsycl-is-host -fsyntax-only -fsystem-module
  -ftabstop -ftemp* -ftest-module-file-extension -fthreadsafe-statics -ftime-trace* -ftls-model -ftrap* -ftrigraphs
  -ftrivial-auto-var-init* -ftype-visibility -funified-lto -funique-internal-linkage-names
  -funique-source-file-identifier -funknown-anytype -funsafe-math-optimizations -funwind-tables -fuse-ctor-homing
  -fuse-cxa-atexit -fuse-line-directives -fuse-register-sized-bitfield-access -fvalidate-* -fvisibility*
  -fwarn-stack-size -fwchar* -fwrapv* -fwritable-strings -fxl-pragma-pack -fxray-* -fzero-call-used-regs
  -fzos-extensions -fzvector -frelaxed-template-template-args

  -gcolumn-info -gembed-source -ginline-line-tables -gomit-unreferenced-methods -gpulibc -gsimple-template-names
  -gsrc-hash -gstructor-decl-linkage-names -gtemplate-alias

  -maix-struct-return -malign-double -mamdgpu-* -mbackchain -mbranch-* -mcf-branch-label-scheme -mcmodel -mcmse
  -mcode-object-version -mconstructor-aliases -mdefault-visibility-export-mapping -mdouble -menable-* -mfentry
  -mfloat-abi -mfmv -mfpmath -mframe-pointer -mfunction-return -mguarded-control-stack -mindirect-branch-cs-prefix
  -mlarge-data-threshold -mlink-* -mlong-double-* -mmacos-version-min -mmlir -mnop-mcount -moutline* -mpacked-stack
  -mprefer-vector-width -mprintf-kind -mreassociate -mrecip -mrecord-mcount -mregparm -mrtd -msave-reg-params
  -msign-return-address* -mskip-rax-setup -msmall-data-limit -msoft-float -mspeculative-load-hardening -mstack*
  -msvr4-struct-return -mtls-direct-seg-refs -mtocdata -mtp -mtype-check -mvscale-* -mzos-target
  -mdisable-tail-calls`;

/** The rows, each a list of names between white space. */
const OPTION_TABLE: Readonly<Record<Treatment, string>> = {
  honoured: `${HONOURED} `,
  hint: `${HINTS} `,
  refused: `${REFUSED} `,
  "front end": `${FRONT_END} ${FRONT_END_SANITIZERS} `,
};

/** A command looks up a few dozen options, which is quicker in the text than splitting it would be. */
const ROWS = Object.entries(OPTION_TABLE).map(([treatment, names]) => [treatment, names.replaceAll("\n", " ")]);

function rowOf(name: string): Treatment | undefined {
  return ROWS.find(([, names]) => names.includes(` ${name} `))?.[0] as Treatment | undefined;
}

/** The treatment of an option with one value, from the most specific row that it has. */
export function treatmentOf(name: string, value?: string): Treatment | undefined {
  const exact = (value === undefined ? undefined : rowOf(`${name}=${value}`)) ?? rowOf(name);
  if (exact !== undefined) return exact;
  for (let end = name.length; end > 1; end--) {
    const family = rowOf(`${name.slice(0, end)}*`);
    if (family !== undefined) return family;
  }
  const positive = name.replace(/^(-[fgm]?)no-/, "$1");
  return positive === name ? undefined : treatmentOf(positive, value);
}
