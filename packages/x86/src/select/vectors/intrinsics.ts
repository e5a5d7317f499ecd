// The intrinsics of <immintrin.h>. Each is known by its key: its name without the instruction set, the size and the
// dots, so that `x86.sse2.pmadd.wd` and `x86.avx2.pmadd.wd` are both `pmaddwd`. The types of its arguments give the
// width, and the row of its instruction says which feature it needs.
import { Address } from "@ordo/codegen";
import { type DagNode, unsupported } from "@ordo/core";
import type { Mnemonic } from "../../instructions/index.ts";
import { Condition } from "../../machine/conditions.ts";
import { matchAddress } from "../addresses.ts";
import type { Code } from "../code.ts";
import { saveCondition } from "../comparisons.ts";
import { scalar } from "../floats.ts";
import { exact, type General, imm, working } from "../operands.ts";
import type { Selected } from "../rule.ts";

/** Selects an intrinsic, given its arguments. */
export type Intrinsic = (code: Code, node: DagNode, args: readonly DagNode[]) => Selected;

/** The key of an intrinsic of one of these sets, or `undefined` for any other. */
export function keyOf(name: string): string | undefined {
  const sets =
    /^x86\.(?:s?sse\d*\.|avx2?\.|aesni\.|bmi\.|fma\.|(?=pclmul|sha|vcvt))(.*?)(?:\.?128|\.256|(?:\.32|\.64)?\.\d+)?$/;
  return sets.exec(name)?.[1].replaceAll(".", "");
}

/** Those that are the instruction of their key, on their arguments in order. */
// biome-ignore format: one family a line
const PLAIN: readonly Mnemonic[] = [
  "minss", "minps", "minsd", "minpd", "maxss", "maxps", "maxsd", "maxpd", "rcpps", "rsqrtps", "roundps", "roundpd",
  "addsubps", "addsubpd", "haddps", "haddpd", "hsubps", "hsubpd", "dpps", "dppd", "insertps", "blendvps", "blendvpd",
  "cvtps2dq", "cvttps2dq", "cvtpd2dq", "cvttpd2dq", "cvtpd2ps", "vcvtps2ph", "vcvtph2ps",
  "movmskps", "movmskpd", "pmovmskb",
  "pavgb", "pavgw", "pmaddwd", "pmaddubsw", "pmulhrsw", "psadbw", "mpsadbw", "phminposuw", "pblendvb", "pshufb",
  "packsswb", "packssdw", "packuswb", "packusdw", "psignb", "psignw", "psignd",
  "phaddw", "phaddd", "phaddsw", "phsubw", "phsubd", "phsubsw",
  "psllw", "pslld", "psllq", "psrlw", "psrld", "psrlq", "psraw", "psrad",
  "aesenc", "aesenclast", "aesdec", "aesdeclast", "aesimc", "aeskeygenassist", "pclmulqdq",
  "sha1rnds4", "sha1nexte", "sha1msg1", "sha1msg2", "sha256rnds2", "sha256msg1", "sha256msg2",
];

function plain(stem: Mnemonic): Intrinsic {
  return (code, _, args) => code.compute(stem, code.vectorWidth, [...args]);
}

function onIntegers(stem: "bextr" | "bzhi" | "pdep" | "pext"): Intrinsic {
  return (code, _, [x, y]) => code.op(stem, working(x), x, y);
}

/** The instruction computes the low lane from the last vector, and the others are those of the first. */
function lowLane(stem: Mnemonic): Intrinsic {
  return (code, node, args) => {
    const computed = code.compute(stem, 0, args.length === 1 ? [code.use(args[0])] : args.slice(1));
    return code.compute(`mov${scalar(node)}`, 0, [args[0], computed]);
  };
}

function compare(stem: `cmp${"ss" | "sd" | "ps" | "pd"}`): Intrinsic {
  return (code, _, [x, y, { small: predicate }]) => {
    if (!(predicate >= 0 && predicate < (code.has("avx") ? 32 : 8)))
      throw unsupported(
        `${stem} with the predicate ${predicate}${code.has("avx") ? "" : " without +avx"}`,
        code.function.source,
      );
    return code.sse(stem, x, y, imm(predicate));
  };
}

/** Any count past the lane's width gives the same as 255. */
function shiftByScalar(stem: `ps${"ll" | "rl"}${"w" | "d" | "q"}` | "psraw" | "psrad"): Intrinsic {
  return (code, _, [x, n]) =>
    n.kind === "int"
      ? code.sse(stem, x, imm(Math.min(n.small >>> 0, 255)))
      : code.sse(stem, x, code.toVector(32, code.use(n)));
}

function toInteger(stem: `cvt${"" | "t"}${"ss" | "sd"}2si`): Intrinsic {
  return (code, node, [x]) => code.op(stem, working(node), x);
}

const flagAsInteger = (code: Code, condition: number): General => code.op("movzb", 32, saveCondition(code, condition));

function test(
  stem: `${"" | "u"}comi${"ss" | "sd"}` | "ptest" | "vtestps" | "vtestpd",
  condition: number,
  isReversed = false,
): Intrinsic {
  return (code, _, [x, y]) => {
    code.sse(stem, isReversed ? y : x, isReversed ? x : y);
    return flagAsInteger(code, condition);
  };
}

/** The explicit forms take the lengths in %eax and %edx. With a condition, the result is that flag. */
function compareStrings(stem: `pcmp${"e" | "i"}str${"i" | "m"}`, condition?: number): Intrinsic {
  return (code, _, args) => {
    const result = stem.endsWith("m") ? code.freshVector() : code.fresh(32);
    const inputs = args.slice(0, -1).map((argument) => code.use(argument));
    const registers = inputs.length === 2 ? [...inputs, result] : [inputs[0], inputs[2], result, inputs[1], inputs[3]];
    code.emit(stem, "xxi", 0, registers, null, args.at(-1)!.small);
    return condition === undefined ? result : flagAsInteger(code, condition);
  };
}

const TESTED = { z: Condition.Equal, c: Condition.Below, nzc: Condition.Above };
const STRING_FLAGS = {
  a: Condition.Above,
  c: Condition.Below,
  o: Condition.Overflow,
  s: Condition.Sign,
  z: Condition.Equal,
};
// biome-ignore format: one line
const RELATIONS = {
  eq: Condition.OrderedEqual, neq: Condition.UnorderedOrNotEqual,
  gt: Condition.Above, ge: Condition.AboveOrEqual, lt: Condition.Above, le: Condition.AboveOrEqual,
};

/** The intrinsics that only compute a value, by their keys. */
export function pureIntrinsics(): Map<string, Intrinsic> {
  // biome-ignore format: one family a line
  const all = new Map<string, Intrinsic>(Object.entries({
    psllvd: plain("vpsllvd"), psllvq: plain("vpsllvq"), psrlvd: plain("vpsrlvd"), psrlvq: plain("vpsrlvq"),
    psravd: plain("vpsravd"), vpermilvarps: plain("vpermilps"), vpermilvarpd: plain("vpermilpd"),
    vfmaddsubps: plain("vfmaddsub213ps"), vfmaddsubpd: plain("vfmaddsub213pd"),
    permd: (code, _, [x, indices]) => code.sse("vpermd", indices, x),
    permps: (code, _, [x, indices]) => code.sse("vpermps", indices, x),
    crc32: (code, _, [x, y]) => code.compute("crc32", exact(y), [x, y]),
  } satisfies Record<string, Intrinsic>));
  for (const stem of PLAIN) all.set(stem, plain(stem));
  for (const stem of ["bextr", "bzhi", "pdep", "pext"] as const) all.set(stem, onIntegers(stem));
  for (const stem of ["rcpss", "rsqrtss", "cvtsd2ss", "roundss", "roundsd"] as const) all.set(stem, lowLane(stem));
  for (const stem of ["cmpss", "cmpsd", "cmpps", "cmppd"] as const) all.set(stem, compare(stem));
  for (const stem of ["psllw", "pslld", "psllq", "psrlw", "psrld", "psrlq", "psraw", "psrad"] as const)
    all.set(`${stem.slice(0, 4)}i${stem[4]}`, shiftByScalar(stem));
  for (const stem of ["cvtss2si", "cvttss2si", "cvtsd2si", "cvttsd2si"] as const)
    all.set(stem, toInteger(stem)).set(`${stem}64`, toInteger(stem));
  for (const [name, condition] of Object.entries(RELATIONS)) {
    for (const stem of ["comiss", "comisd", "ucomiss", "ucomisd"] as const)
      all.set(stem.slice(0, -2) + name + stem.slice(-2), test(stem, condition, name[0] === "l"));
  }
  for (const [name, condition] of Object.entries(TESTED)) {
    for (const stem of ["ptest", "vtestps", "vtestpd"] as const)
      all.set(stem.slice(0, 5) + name + stem.slice(5), test(stem, condition));
  }
  for (const stem of ["pcmpestr", "pcmpistr"] as const) {
    all.set(`${stem}i`, compareStrings(`${stem}i`)).set(`${stem}m`, compareStrings(`${stem}m`));
    for (const [name, flag] of Object.entries(STRING_FLAGS))
      all.set(`${stem}i${name}`, compareStrings(`${stem}i`, flag));
  }
  return all;
}

/** An instruction without operands or with an address, which stays where it is. */
export function pinned(stem: Mnemonic): Intrinsic {
  return (code, _, args) => {
    const result = code.compute(
      stem,
      code.vectorWidth,
      args.map((each, i) => (i === 0 ? matchAddress(code, each) : code.use(each))),
    );
    code.pin();
    return result;
  };
}

/** The instruction has no lane left to load when it ends, and so clears its mask. */
function gather(stem: `v${"pgather" | "gather"}${string}` & Mnemonic): Intrinsic {
  return (code, node, [kept, base, indices, mask, { small: scale }]) => {
    if (![1, 2, 4, 8].includes(scale)) throw unsupported(`${stem} with the scale ${scale}`, code.function.source);
    const address = Object.assign(new Address(code.use(base)), { index: code.use(indices), scale });
    const registers = [code.defineResult(node, 0), code.use(kept), code.selection.temporary(mask.type), code.use(mask)];
    code.pin(code.emit(stem, "xmx", code.vectorWidth, registers, address));
  };
}

/** Both change what the allocator takes to be whole registers. */
function clearVectors(stem: "vzeroupper" | "vzeroall"): Intrinsic {
  return (code) => {
    code.compute(stem, stem === "vzeroall" ? 256 : 0, []);
    code.last.clobbers = [0, code.wordBits === 64 ? 0xffff : 0xff];
  };
}

/** The intrinsics that touch memory or the processor's state, by their keys. */
export function effectIntrinsics(): Map<string, Intrinsic> {
  // biome-ignore format: one family a line
  const all = new Map<string, Intrinsic>(Object.entries({
    ldudq: pinned("lddqu"), vzeroupper: clearVectors("vzeroupper"), vzeroall: clearVectors("vzeroall"),
    maskmovdqu: (code, _, args) => code.pin(code.emit("maskmovdqu", "xx", 0, args.map((each) => code.use(each)))),
    monitor: (code, _, args) => code.pin(code.emit("monitor", "", 0, args.map((each) => code.use(each)))),
    mwait: (code, _, args) => code.pin(code.emit("mwait", "", 0, args.map((each) => code.use(each)).reverse())),
  } satisfies Record<string, Intrinsic>));
  for (const [suffix, stem] of [
    ["ps", "vmaskmovps"],
    ["pd", "vmaskmovpd"],
    ["d", "vpmaskmovd"],
    ["q", "vpmaskmovq"],
  ] as const) {
    all.set(`maskstore${suffix}`, pinned(stem));
    all.set(`maskload${suffix}`, (code, _, [p, mask]) => {
      const result = code.sse(stem, mask, matchAddress(code, p));
      code.pin();
      return result;
    });
  }
  for (const stem of ["sfence", "lfence", "mfence", "pause", "clflush", "ldmxcsr", "stmxcsr"] as const)
    all.set(stem, pinned(stem));
  for (const index of ["d", "q"] as const) {
    for (const lanes of ["d", "q"] as const) all.set(`gather${index}${lanes}`, gather(`vpgather${index}${lanes}`));
    for (const lanes of ["ps", "pd"] as const) all.set(`gather${index}${lanes}`, gather(`vgather${index}${lanes}`));
  }
  return all;
}
