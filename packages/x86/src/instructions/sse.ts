// The instructions on SSE registers that have an encoding without VEX. Their VEX and 256-bit forms follow from these
// rows. A scalar instruction that keeps the rest of its destination is listed as only writing it, unless the kept lanes
// are its purpose.
import { alike, type Row, type Rows } from "./row.ts";

type Packed<Stem extends string, Operands> = Record<`${Stem}p${"s" | "d"}`, readonly [Row<"xy", Operands>]>;
type Scalar<Stem extends string, Operands> = Record<`${Stem}s${"s" | "d"}`, readonly [Row<"", Operands>]>;

/** The `ps` and `pd` forms of each stem. */
function packedFloats<Stem extends string, const Operands extends string>(
  operands: Operands,
  opcodes: Readonly<Record<Stem, string>>,
  effects = "",
): Packed<Stem, Operands> {
  const rows: Record<string, readonly Row[]> = {};
  for (const stem in opcodes) {
    rows[`${stem}ps`] = [["xy", operands, `0f ${opcodes[stem]} /r`, effects]];
    rows[`${stem}pd`] = [["xy", operands, `66 0f ${opcodes[stem]} /r`, effects]];
  }
  return rows as Packed<Stem, Operands>;
}

/** Those, and the `ss` and `sd` forms, which read one lane. */
function floats<Stem extends string, const Operands extends string>(
  operands: Operands,
  opcodes: Readonly<Record<Stem, string>>,
  effects = "",
): Packed<Stem, Operands> & Scalar<Stem, Operands> {
  const rows: Record<string, readonly Row[]> = packedFloats(operands, opcodes, effects);
  const ofScalar = operands[0] === "=" ? "merges" : effects;
  for (const stem in opcodes) {
    rows[`${stem}ss`] = [["", operands.replace("128", "32"), `f3 0f ${opcodes[stem]} /r`, ofScalar]];
    rows[`${stem}sd`] = [["", operands.replace("128", "64"), `f2 0f ${opcodes[stem]} /r`, ofScalar]];
  }
  return rows as Packed<Stem, Operands> & Scalar<Stem, Operands>;
}

function move(prefix: string, load: string, store: string, effects = "") {
  return [
    ["xy", "=x xm128", `${prefix}0f ${load} /r store=${store}`, effects],
    ["xy", "=m128 x", `${prefix}0f ${store} /r`, effects],
  ] as const;
}

function moveLow(prefix: string, bits: 32 | 64) {
  return [
    ["", "+x xr", `${prefix} 0f 10 /r store=11`, "nofold"],
    ["", `=x m${bits}` as "=x m", `${prefix} 0f 10 /r`, "nofold"],
    ["", `=m${bits} x` as "=m x", `${prefix} 0f 11 /r`, "nofold"],
  ] as const;
}

function moveHalf(load: string, store: string) {
  return [
    ["", "+x m64", `${load} /r`],
    ["", "=m64 x", `${store} /r`],
  ] as const;
}

function shift(byRegister: string, byImmediate: string) {
  return [
    ["xy", "+x em128", `66 0f ${byRegister} /r`],
    ["xy", "+x i8", `66 0f ${byImmediate}`],
  ] as const;
}

// biome-ignore format: one family a line
const SSE2 = {
  movaps: move("", "28", "29"), movapd: move("66 ", "28", "29"), movdqa: move("66 ", "6f", "7f"),
  movups: move("", "10", "11", "unaligned"), movupd: move("66 ", "10", "11", "unaligned"),
  movdqu: move("f3 ", "6f", "7f", "unaligned"),
  movss: moveLow("f3", 32), movsd: moveLow("f2", 64),
  movd: [["", "=x rm32", "66 0f 6e /r"], ["", "=rm32 x", "66 0f 7e /r"]],
  movq: [
    ["", "=x xr", "f3 0f 7e /r store=66d6", "nofold"], ["", "=x m64", "f3 0f 7e /r"], ["", "=m64 x", "66 0f d6 /r"],
    ["", "=x rm64", "66 W 0f 6e /r"], ["", "=rm64 x", "66 W 0f 7e /r"],
  ],
  movlps: moveHalf("0f 12", "0f 13"), movlpd: moveHalf("66 0f 12", "66 0f 13"),
  movhps: moveHalf("0f 16", "0f 17"), movhpd: moveHalf("66 0f 16", "66 0f 17"),
  ...alike(["", "+x xr", "0f _ /r"], { movhlps: "12", movlhps: "16" }),
  ...alike(["xy", "=r32 xr", "_ /r"], { movmskps: "0f 50", movmskpd: "66 0f 50", pmovmskb: "66 0f d7" }),
  ...alike(["xy", "=m128 x", "_ /r"], { movntps: "0f 2b", movntpd: "66 0f 2b", movntdq: "66 0f e7" }),
  movnti: [["lq", "=m r", "0f c3 /r", "novex"]],
  maskmovdqu: [["", "x xr", "66 0f f7 /r", "<di"]],

  ...floats("+x xm128", { add: "58", mul: "59" }, "commutes"),
  ...floats("+x xm128", { sub: "5c", min: "5d", div: "5e", max: "5f" }),
  ...floats("=x xm128", { sqrt: "51" }),
  ...floats("+x xm128 i8", { cmp: "c2" }),
  ...alike(["xy", "=x xm128", "0f _ /r"], { rsqrtps: "52", rcpps: "53" }),
  ...alike(["", "=x xm32", "f3 0f _ /r", "merges"], { rsqrtss: "52", rcpss: "53", cvtss2sd: "5a" }),
  ...packedFloats("+x xm128", { and: "54", or: "56", xor: "57" }, "commutes"),
  ...packedFloats("+x xm128", { andn: "55", unpckl: "14", unpckh: "15" }),
  ...packedFloats("+x xm128 i8", { shuf: "c6" }),
  ...alike(["", "x xm32", "0f _ /r", ">flags"], { ucomiss: "2e", comiss: "2f" }),
  ...alike(["", "x xm64", "66 0f _ /r", ">flags"], { ucomisd: "2e", comisd: "2f" }),

  ...alike(["lq", "=x rm", "_ 0f 2a /r", "merges"], { cvtsi2ss: "f3", cvtsi2sd: "f2" }),
  ...alike(["lq", "=r xm32", "f3 0f _ /r", "bare"], { cvttss2si: "2c", cvtss2si: "2d" }),
  ...alike(["lq", "=r xm64", "f2 0f _ /r", "bare"], { cvttsd2si: "2c", cvtsd2si: "2d" }),
  cvtsd2ss: [["", "=x xm64", "f2 0f 5a /r", "merges"]],
  ...alike(["xy", "=x xm128", "_ 5b /r"], { cvtdq2ps: "0f", cvtps2dq: "66 0f", cvttps2dq: "f3 0f" }),
  ...alike(["xy", "=x hm64", "_ /r"], { cvtps2pd: "0f 5a", cvtdq2pd: "f3 0f e6" }),
  ...alike(["xy", "=h xm128", "_ /r", "sized"], { cvtpd2ps: "66 0f 5a", cvtpd2dq: "f2 0f e6", cvttpd2dq: "66 0f e6" }),

  ...alike(["xy", "+x xm128", "66 0f _ /r", "commutes"], {
    paddb: "fc", paddw: "fd", paddd: "fe", paddq: "d4", paddsb: "ec", paddsw: "ed", paddusb: "dc", paddusw: "dd",
    pmullw: "d5", pmulhw: "e5", pmulhuw: "e4", pmuludq: "f4", pmaddwd: "f5", pavgb: "e0", pavgw: "e3", psadbw: "f6",
    pand: "db", por: "eb", pxor: "ef", pcmpeqb: "74", pcmpeqw: "75", pcmpeqd: "76",
    pminub: "da", pmaxub: "de", pminsw: "ea", pmaxsw: "ee",
  }),
  ...alike(["xy", "+x xm128", "66 0f _ /r"], {
    psubb: "f8", psubw: "f9", psubd: "fa", psubq: "fb", psubsb: "e8", psubsw: "e9", psubusb: "d8", psubusw: "d9",
    pandn: "df", pcmpgtb: "64", pcmpgtw: "65", pcmpgtd: "66", packsswb: "63", packssdw: "6b", packuswb: "67",
    punpcklbw: "60", punpcklwd: "61", punpckldq: "62", punpcklqdq: "6c",
    punpckhbw: "68", punpckhwd: "69", punpckhdq: "6a", punpckhqdq: "6d",
  }),
  psrlw: shift("d1", "71 /2"), psrld: shift("d2", "72 /2"), psrlq: shift("d3", "73 /2"),
  psllw: shift("f1", "71 /6"), pslld: shift("f2", "72 /6"), psllq: shift("f3", "73 /6"),
  psraw: shift("e1", "71 /4"), psrad: shift("e2", "72 /4"),
  ...alike(["xy", "+x i8", "66 0f 73 /_"], { psrldq: "3", pslldq: "7" }),
  ...alike(["xy", "=x xm128 i8", "_ 0f 70 /r"], { pshufd: "66", pshufhw: "f3", pshuflw: "f2" }),
  pinsrw: [["", "+x m16 i8", "66 0f c4 /r"], ["", "+x rm32 i8", "66 0f c4 /r"]],
  pextrw: [["", "=r32 xr i8", "66 0f c5 /r"], ["", "=m16 x i8", "66 0f 3a 15 /r", "@sse4.1"]],
  ldmxcsr: [["", "m32", "0f ae /2"]],
  stmxcsr: [["", "=m32", "0f ae /3"]],
} as const;

// biome-ignore format: one family a line
const LATER = {
  ...alike(["xy", "+x xm128", "_ /r", "@sse3"], {
    addsubps: "f2 0f d0", haddps: "f2 0f 7c", hsubps: "f2 0f 7d",
    addsubpd: "66 0f d0", haddpd: "66 0f 7c", hsubpd: "66 0f 7d",
  }),
  ...alike(["xy", "=x xm128", "f3 0f _ /r", "@sse3"], { movsldup: "12", movshdup: "16" }),
  movddup: [["", "=x xm64", "f2 0f 12 /r", "@sse3"], ["y", "=x xm128", "f2 0f 12 /r", "@sse3"]],
  lddqu: [["xy", "=x m128", "f2 0f f0 /r", "unaligned @sse3"]],

  ...alike(["xy", "+x xm128", "66 0f 38 _ /r", "@ssse3"], {
    pshufb: "00", phaddw: "01", phaddd: "02", phaddsw: "03", pmaddubsw: "04", phsubw: "05", phsubd: "06", phsubsw: "07",
    psignb: "08", psignw: "09", psignd: "0a", pmulhrsw: "0b",
  }),
  ...alike(["xy", "=x xm128", "66 0f 38 _ /r", "@ssse3"], { pabsb: "1c", pabsw: "1d", pabsd: "1e" }),
  palignr: [["xy", "+x xm128 i8", "66 0f 3a 0f /r", "@ssse3"]],

  ...alike(["xy", "+x xm128", "66 0f 38 _ /r", "commutes @sse4.1"], {
    pminsb: "38", pminsd: "39", pminuw: "3a", pminud: "3b", pmaxsb: "3c", pmaxsd: "3d", pmaxuw: "3e", pmaxud: "3f",
    pmuldq: "28", pcmpeqq: "29", pmulld: "40",
  }),
  packusdw: [["xy", "+x xm128", "66 0f 38 2b /r", "@sse4.1"]],
  ...alike(["", "+x xm128 xz", "66 0f 38 _ /r", "@sse4.1"], { pblendvb: "10", blendvps: "14", blendvpd: "15" }),
  ...alike(["xy", "+x xm128 i8", "66 0f 3a _ /r", "@sse4.1"], {
    blendps: "0c", blendpd: "0d", pblendw: "0e", dpps: "40", mpsadbw: "42",
  }),
  dppd: [["", "+x xm128 i8", "66 0f 3a 41 /r", "@sse4.1"]],
  ptest: [["xy", "x xm128", "66 0f 38 17 /r", ">flags @sse4.1"]],
  ...alike(["xy", "=x hm64", "66 0f 38 _ /r", "@sse4.1"], {
    pmovsxbw: "20", pmovsxwd: "23", pmovsxdq: "25", pmovzxbw: "30", pmovzxwd: "33", pmovzxdq: "35",
  }),
  ...alike(["xy", "=x hm32", "66 0f 38 _ /r", "@sse4.1"], {
    pmovsxbd: "21", pmovsxwq: "24", pmovzxbd: "31", pmovzxwq: "34",
  }),
  ...alike(["xy", "=x hm16", "66 0f 38 _ /r", "@sse4.1"], { pmovsxbq: "22", pmovzxbq: "32" }),
  movntdqa: [["xy", "=x m128", "66 0f 38 2a /r", "@sse4.1"]],
  phminposuw: [["", "=x xm128", "66 0f 38 41 /r", "@sse4.1"]],
  ...alike(["xy", "=x xm128 i8", "66 0f 3a _ /r", "@sse4.1"], { roundps: "08", roundpd: "09" }),
  roundss: [["", "=x xm32 i8", "66 0f 3a 0a /r", "merges @sse4.1"]],
  roundsd: [["", "=x xm64 i8", "66 0f 3a 0b /r", "merges @sse4.1"]],
  pextrb: [["", "=m8 x i8", "66 0f 3a 14 /r", "@sse4.1"], ["", "=rm32 x i8", "66 0f 3a 14 /r", "@sse4.1"]],
  ...alike(["", "=rm32 x i8", "66 0f 3a _ /r", "@sse4.1"], { pextrd: "16", extractps: "17" }),
  pextrq: [["", "=rm64 x i8", "66 W 0f 3a 16 /r", "@sse4.1"]],
  pinsrb: [["", "+x m8 i8", "66 0f 3a 20 /r", "@sse4.1"], ["", "+x rm32 i8", "66 0f 3a 20 /r", "@sse4.1"]],
  pinsrd: [["", "+x rm32 i8", "66 0f 3a 22 /r", "@sse4.1"]],
  pinsrq: [["", "+x rm64 i8", "66 W 0f 3a 22 /r", "@sse4.1"]],
  insertps: [["", "+x xm32 i8", "66 0f 3a 21 /r", "nofold @sse4.1"]],

  pcmpgtq: [["xy", "+x xm128", "66 0f 38 37 /r", "@sse4.2"]],
  pcmpestrm: [["", "x xm128 i8", "66 0f 3a 60 /r", "<ax <dx >xmm0 >flags unaligned @sse4.2"]],
  pcmpestri: [["", "x xm128 i8", "66 0f 3a 61 /r", "<ax <dx >cx >flags unaligned @sse4.2"]],
  pcmpistrm: [["", "x xm128 i8", "66 0f 3a 62 /r", ">xmm0 >flags unaligned @sse4.2"]],
  pcmpistri: [["", "x xm128 i8", "66 0f 3a 63 /r", ">cx >flags unaligned @sse4.2"]],

  ...alike(["", "+x xm128", "66 0f 38 _ /r", "@aes"], {
    aesenc: "dc", aesenclast: "dd", aesdec: "de", aesdeclast: "df",
  }),
  aesimc: [["", "=x xm128", "66 0f 38 db /r", "@aes"]],
  aeskeygenassist: [["", "=x xm128 i8", "66 0f 3a df /r", "@aes"]],
  pclmulqdq: [["", "+x xm128 i8", "66 0f 3a 44 /r", "@pclmul"]],
  ...alike(["", "+x xm128", "0f 38 _ /r", "novex @sha"], {
    sha1nexte: "c8", sha1msg1: "c9", sha1msg2: "ca", sha256msg1: "cc", sha256msg2: "cd",
  }),
  sha1rnds4: [["", "+x xm128 i8", "0f 3a cc /r", "novex @sha"]],
  sha256rnds2: [["", "+x xm128 xz", "0f 38 cb /r", "novex @sha"]],
} as const;

/** SSE to SSE4.2, AES, carry-less multiplication and SHA. */
export const SSE_ROWS = { ...SSE2, ...LATER } satisfies Rows;
