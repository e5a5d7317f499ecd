// The extensions of the processor that a function may use. "target-cpu" gives the first set, and each entry of
// "target-features" then adds a feature with all that it builds on, or removes it with all that builds on it.
// A name that selection does not know is kept, since it still decides what may be inlined where.
import type { IrFunction } from "@ordo/core";

/** The features that choose instructions, by LLVM's names. */
// biome-ignore format: one family a line
export const FEATURES = [
  "soft-float", "x87", "sse", "sse2", "sse3", "ssse3", "sse4.1", "sse4.2", "avx", "avx2", "f16c", "fma",
  "cx16", "popcnt", "lzcnt", "bmi", "bmi2", "adx", "movbe", "crc32", "aes", "pclmul", "sha",
] as const;

/** An extension that Ordo can use. */
export type Feature = (typeof FEATURES)[number];

/** What each feature builds on directly. Every `avx512` and `avx10` name builds on `avx512f`. */
// biome-ignore format: one family a line
const BUILDS_ON = new Map(Object.entries({
  sse2: "sse", sse3: "sse2", ssse3: "sse3", "sse4.1": "ssse3", "sse4.2": "sse4.1", sse4a: "sse3",
  aes: "sse2", pclmul: "sse2", sha: "sse2", gfni: "sse2", kl: "sse2", widekl: "kl",
  avx: "sse4.2", avx2: "avx", f16c: "avx", fma: "avx", fma4: "avx sse4a", xop: "fma4", avx512f: "avx2 f16c fma",
  vaes: "aes avx2", vpclmulqdq: "avx pclmul", sha512: "avx2", sm3: "avx", sm4: "avx2",
  avxvnni: "avx2", avxvnniint8: "avx2", avxvnniint16: "avx2", avxifma: "avx2", avxneconvert: "avx2",
}));

/** The other extensions that LLVM names. They choose no instructions here. */
const UNUSED = `64bit cldemote clflushopt clwb clzero cmov cmpccxadd cx8 enqcmd evex512 fsgsbase fxsr hreset invpcid
  lwp mmx movdir64b movdiri movrs mwaitx pconfig pku prefetchi prfchw ptwrite raoint rdpid rdpru rdrnd rdseed rtm
  sahf serialize sgx shstk tbm tsxldtrk uintr usermsr waitpkg wbnoinvd xsave xsavec xsaveopt xsaves
  harden-sls-ijmp harden-sls-ret`;

/** Whether x86 has a feature of this name, used or not. */
export function isNamedFeature(name: string): boolean {
  return (
    [...FEATURES, ...BUILDS_ON.keys(), ...UNUSED.split(/\s+/)].includes(name) || /^(avx512|avx10\.|amx-)/.test(name)
  );
}

/** What both targets take for granted, on whichever processor, unless a function removes it. */
const BASELINE = "cmov cx8 fxsr mmx x87 sse2";
const V2 = "cx16 popcnt crc32 sse4.2";
const V3 = `${V2} avx2 bmi bmi2 f16c fma lzcnt movbe`;
const RECENT = `${V3} pclmul adx aes sha`;

/** Processors by their features. Any other has the baseline. */
const PROCESSORS: readonly (readonly [features: string, names: string])[] = [
  ["", "generic x86-64 i386 i486 i586 i686 pentium pentium-mmx pentiumpro pentium2 pentium3 pentium3m pentium-m"],
  ["", "pentium4 pentium4m k6 k6-2 k6-3 k8 opteron athlon athlon-4 athlon-fx athlon-mp athlon-tbird athlon-xp"],
  ["", "athlon64 c3 c3-2 geode winchip-c6 winchip2"],
  ["sse3", "prescott yonah athlon64-sse3 k8-sse3 opteron-sse3"],
  ["cx16 sse3", "nocona"],
  ["cx16 sse3 lzcnt popcnt", "amdfam10 barcelona"],
  ["cx16 ssse3", "core2"],
  ["cx16 ssse3 movbe", "atom bonnell"],
  ["cx16 ssse3 lzcnt popcnt", "btver1"],
  ["cx16 sse4.1", "penryn"],
  [V2, "x86-64-v2 nehalem corei7"],
  [`${V2} pclmul`, "westmere"],
  [`${V2} pclmul movbe`, "silvermont slm"],
  [`${V2} pclmul movbe aes sha`, "goldmont goldmont-plus tremont"],
  [`${V2} pclmul avx`, "sandybridge corei7-avx"],
  [`${V2} pclmul f16c`, "ivybridge core-avx-i"],
  [`${V2} pclmul aes lzcnt avx`, "bdver1"],
  [`${V2} pclmul aes lzcnt bmi f16c movbe`, "btver2"],
  [`${V2} pclmul aes lzcnt bmi f16c fma`, "bdver2 bdver3"],
  [V3, "x86-64-v3"],
  [`${V3} avx512f`, "x86-64-v4"],
  [`${V3} pclmul`, "haswell core-avx2"],
  [`${V3} pclmul aes`, "bdver4"],
  [`${V3} pclmul adx`, "broadwell"],
  [`${V3} pclmul adx aes`, "skylake"],
  [`${V3} pclmul adx aes avx512f`, "skylake-avx512 skx cascadelake cooperlake knl knm"],
  [RECENT, "alderlake raptorlake meteorlake arrowlake arrowlake-s lunarlake pantherlake wildcatlake gracemont"],
  [RECENT, "sierraforest grandridge clearwaterforest znver1 znver2 znver3"],
  [`${RECENT} avx512f`, "cannonlake icelake-client icelake-server rocketlake tigerlake novalake znver4 znver5"],
  [`${RECENT} avx512f`, "sapphirerapids emeraldrapids graniterapids graniterapids-d diamondrapids"],
];

/** The features of the processor with this name, or `undefined` if there is no such processor. */
export function featuresOfProcessor(name: string): string | undefined {
  return PROCESSORS.find(([, names]) => names.split(" ").includes(name))?.[0];
}

/** `name` and all that it builds on. */
function withFoundations(name: string): string[] {
  const direct = BUILDS_ON.get(name) ?? (/^avx(512|10)/.test(name) ? "avx512f" : undefined);
  return direct === undefined ? [name] : [name, ...direct.split(" ").flatMap(withFoundations)];
}

/** A set of features. */
export class Features {
  /** The same for two sets that allow the same instructions. */
  readonly key: string;
  /** Whether SSE registers may serve code that has no floats or vectors of its own, which `noimplicitfloat` forbids. */
  readonly lendsVectors: boolean;
  private readonly names = new Set<string>();

  /** Takes the values of "target-cpu" and "target-features". */
  constructor(processor = "", changes = "", avoidsVectors = false) {
    const { names } = this;
    const first = `${BASELINE} ${featuresOfProcessor(processor) ?? ""}`.trim().split(" ");
    for (const name of first.flatMap(withFoundations)) names.add(name);
    const entries = changes.split(",").map((entry) => entry.trim());
    if (entries.lastIndexOf("+soft-float") > entries.lastIndexOf("-soft-float")) entries.push("-sse", "-x87");
    for (const entry of entries) {
      const name = entry.slice(1);
      if (entry[0] === "+") for (const each of withFoundations(name)) names.add(each);
      if (entry[0] === "-") for (const each of names) if (withFoundations(each).includes(name)) names.delete(each);
    }
    // These came with SSE4.2, but can be had or refused without it.
    for (const name of ["popcnt", "crc32"]) if (names.has("sse4.2") && !entries.includes(`-${name}`)) names.add(name);
    this.lendsVectors = names.has("sse2") && !avoidsVectors;
    this.key = `${FEATURES.filter((name) => names.has(name))} ${this.lendsVectors}`;
  }

  static of({ attributes }: IrFunction): Features {
    const asked = attributes.function;
    const softFloat = asked.string("use-soft-float") === "true" ? ",+soft-float" : "";
    const changes = (asked.string("target-features") ?? "") + softFloat;
    return new Features(asked.string("target-cpu"), changes, asked.has("noimplicitfloat"));
  }

  /** AVX-512 chooses no instructions, but it changes how others pass vectors. */
  has(feature: Feature | "avx512f"): boolean {
    return this.names.has(feature);
  }

  /** Whether code for `other` runs wherever code for these does. */
  includes(other: Features): boolean {
    for (const name of other.names) if (!this.names.has(name)) return false;
    return true;
  }
}
