// SSE and SSE2. A scalar instruction that keeps the rest of its destination is listed as only writing it, unless the
// kept lanes are its purpose.
import type { Row } from "./row.ts";

function floating(stem: string, opcode: string, role: string, effects = "", tail = ""): Row[] {
  return [
    [`${stem}ps`, "", `${role}x xm128${tail}`, `0f ${opcode} /r`, effects],
    [`${stem}pd`, "", `${role}x xm128${tail}`, `66 0f ${opcode} /r`, effects],
    [`${stem}ss`, "", `${role}x xm32${tail}`, `f3 0f ${opcode} /r`, effects],
    [`${stem}sd`, "", `${role}x xm64${tail}`, `f2 0f ${opcode} /r`, effects],
  ];
}

function packedFloating(stem: string, opcode: string, effects = "", tail = ""): Row[] {
  return floating(stem, opcode, "+", effects, tail).slice(0, 2);
}

function move(mnemonic: string, prefix: string, load: string, store: string, effects = ""): Row[] {
  return [
    [mnemonic, "", "=x xm128", `${prefix}0f ${load} /r`, effects],
    [mnemonic, "", "=m128 x", `${prefix}0f ${store} /r`, effects],
  ];
}

function packed(opcodes: Readonly<Record<string, string>>, effects = ""): Row[] {
  return Object.keys(opcodes).map((mnemonic) => [mnemonic, "", "+x xm128", `66 0f ${opcodes[mnemonic]} /r`, effects]);
}

function shift(mnemonic: string, byRegister: string, byImmediate: string): Row[] {
  return [
    [mnemonic, "", "+x xm128", `66 0f ${byRegister} /r`],
    [mnemonic, "", "+x i8", `66 0f ${byImmediate}`],
  ];
}

// biome-ignore format: one family a line
const COMMUTATIVE_PACKED = {
  paddb: "fc", paddw: "fd", paddd: "fe", paddq: "d4",
  paddsb: "ec", paddsw: "ed", paddusb: "dc", paddusw: "dd",
  pmullw: "d5", pmulhw: "e5", pmulhuw: "e4", pmuludq: "f4", pmaddwd: "f5",
  pand: "db", por: "eb", pxor: "ef",
  pcmpeqb: "74", pcmpeqw: "75", pcmpeqd: "76",
  pminub: "da", pmaxub: "de", pminsw: "ea", pmaxsw: "ee",
  pavgb: "e0", pavgw: "e3", psadbw: "f6",
};

// biome-ignore format: one family a line
const OTHER_PACKED = {
  psubb: "f8", psubw: "f9", psubd: "fa", psubq: "fb",
  psubsb: "e8", psubsw: "e9", psubusb: "d8", psubusw: "d9",
  pandn: "df",
  pcmpgtb: "64", pcmpgtw: "65", pcmpgtd: "66",
  packsswb: "63", packssdw: "6b", packuswb: "67",
  punpcklbw: "60", punpcklwd: "61", punpckldq: "62", punpcklqdq: "6c",
  punpckhbw: "68", punpckhwd: "69", punpckhdq: "6a", punpckhqdq: "6d",
};

/** The vector and scalar floating-point instructions. */
export const SSE_ROWS: readonly Row[] = [
  ...move("movaps", "", "28", "29"),
  ...move("movapd", "66 ", "28", "29"),
  ...move("movdqa", "66 ", "6f", "7f"),
  ...move("movups", "", "10", "11", "unaligned"),
  ...move("movupd", "66 ", "10", "11", "unaligned"),
  ...move("movdqu", "f3 ", "6f", "7f", "unaligned"),
  ["movss", "", "+x xr", "f3 0f 10 /r", "nofold"],
  ["movss", "", "=x m32", "f3 0f 10 /r", "nofold"],
  ["movss", "", "=m32 x", "f3 0f 11 /r", "nofold"],
  ["movsd", "", "+x xr", "f2 0f 10 /r", "nofold"],
  ["movsd", "", "=x m64", "f2 0f 10 /r", "nofold"],
  ["movsd", "", "=m64 x", "f2 0f 11 /r", "nofold"],
  ["movd", "", "=x rm32", "66 0f 6e /r"],
  ["movd", "", "=rm32 x", "66 0f 7e /r"],
  ["movq", "", "=x xr", "f3 0f 7e /r", "nofold"],
  ["movq", "", "=x m64", "f3 0f 7e /r"],
  ["movq", "", "=m64 x", "66 0f d6 /r"],
  ["movq", "", "=x rm64", "66 W 0f 6e /r"],
  ["movq", "", "=rm64 x", "66 W 0f 7e /r"],
  ["movlps", "", "+x m64", "0f 12 /r"],
  ["movlps", "", "=m64 x", "0f 13 /r"],
  ["movhps", "", "+x m64", "0f 16 /r"],
  ["movhps", "", "=m64 x", "0f 17 /r"],
  ["movlpd", "", "+x m64", "66 0f 12 /r"],
  ["movlpd", "", "=m64 x", "66 0f 13 /r"],
  ["movhpd", "", "+x m64", "66 0f 16 /r"],
  ["movhpd", "", "=m64 x", "66 0f 17 /r"],
  ["movhlps", "", "+x xr", "0f 12 /r"],
  ["movlhps", "", "+x xr", "0f 16 /r"],
  ["movmskps", "", "=r32 xr", "0f 50 /r"],
  ["movmskpd", "", "=r32 xr", "66 0f 50 /r"],
  ["pmovmskb", "", "=r32 xr", "66 0f d7 /r"],
  ["movntps", "", "=m128 x", "0f 2b /r"],
  ["movntpd", "", "=m128 x", "66 0f 2b /r"],
  ["movntdq", "", "=m128 x", "66 0f e7 /r"],
  ["movnti", "lq", "=m r", "0f c3 /r"],
  ["maskmovdqu", "", "x xr", "66 0f f7 /r", "<di"],

  ...floating("add", "58", "+", "commutes"),
  ...floating("mul", "59", "+", "commutes"),
  ...floating("sub", "5c", "+"),
  ...floating("min", "5d", "+"),
  ...floating("div", "5e", "+"),
  ...floating("max", "5f", "+"),
  ...floating("sqrt", "51", "="),
  ...floating("cmp", "c2", "+", "", " i8"),
  ["rsqrtps", "", "=x xm128", "0f 52 /r"],
  ["rsqrtss", "", "=x xm32", "f3 0f 52 /r"],
  ["rcpps", "", "=x xm128", "0f 53 /r"],
  ["rcpss", "", "=x xm32", "f3 0f 53 /r"],
  ...packedFloating("and", "54", "commutes"),
  ...packedFloating("andn", "55"),
  ...packedFloating("or", "56", "commutes"),
  ...packedFloating("xor", "57", "commutes"),
  ...packedFloating("unpckl", "14"),
  ...packedFloating("unpckh", "15"),
  ...packedFloating("shuf", "c6", "", " i8"),
  ["ucomiss", "", "x xm32", "0f 2e /r", ">flags"],
  ["ucomisd", "", "x xm64", "66 0f 2e /r", ">flags"],
  ["comiss", "", "x xm32", "0f 2f /r", ">flags"],
  ["comisd", "", "x xm64", "66 0f 2f /r", ">flags"],

  ["cvtsi2ss", "lq", "=x rm", "f3 0f 2a /r"],
  ["cvtsi2sd", "lq", "=x rm", "f2 0f 2a /r"],
  ["cvttss2si", "lq", "=r xm32", "f3 0f 2c /r", "bare"],
  ["cvttsd2si", "lq", "=r xm64", "f2 0f 2c /r", "bare"],
  ["cvtss2si", "lq", "=r xm32", "f3 0f 2d /r", "bare"],
  ["cvtsd2si", "lq", "=r xm64", "f2 0f 2d /r", "bare"],
  ["cvtss2sd", "", "=x xm32", "f3 0f 5a /r"],
  ["cvtsd2ss", "", "=x xm64", "f2 0f 5a /r"],
  ["cvtps2pd", "", "=x xm64", "0f 5a /r"],
  ["cvtpd2ps", "", "=x xm128", "66 0f 5a /r"],
  ["cvtdq2ps", "", "=x xm128", "0f 5b /r"],
  ["cvtps2dq", "", "=x xm128", "66 0f 5b /r"],
  ["cvttps2dq", "", "=x xm128", "f3 0f 5b /r"],
  ["cvtdq2pd", "", "=x xm64", "f3 0f e6 /r"],
  ["cvtpd2dq", "", "=x xm128", "f2 0f e6 /r"],
  ["cvttpd2dq", "", "=x xm128", "66 0f e6 /r"],

  ...packed(COMMUTATIVE_PACKED, "commutes"),
  ...packed(OTHER_PACKED),
  ...shift("psrlw", "d1", "71 /2"),
  ...shift("psrld", "d2", "72 /2"),
  ...shift("psrlq", "d3", "73 /2"),
  ...shift("psraw", "e1", "71 /4"),
  ...shift("psrad", "e2", "72 /4"),
  ...shift("psllw", "f1", "71 /6"),
  ...shift("pslld", "f2", "72 /6"),
  ...shift("psllq", "f3", "73 /6"),
  ["psrldq", "", "+x i8", "66 0f 73 /3"],
  ["pslldq", "", "+x i8", "66 0f 73 /7"],
  ["pshufd", "", "=x xm128 i8", "66 0f 70 /r"],
  ["pshufhw", "", "=x xm128 i8", "f3 0f 70 /r"],
  ["pshuflw", "", "=x xm128 i8", "f2 0f 70 /r"],
  ["pinsrw", "", "+x m16 i8", "66 0f c4 /r"],
  ["pinsrw", "", "+x rm32 i8", "66 0f c4 /r"],
  ["pextrw", "", "=r32 xr i8", "66 0f c5 /r"],
  ["ldmxcsr", "", "m32", "0f ae /2"],
  ["stmxcsr", "", "=m32", "0f ae /3"],
];
