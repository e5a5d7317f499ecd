// The x87 instructions, under their AT&T names. Those names swap `fsub` with `fsubr`, and `fdiv` with `fdivr`, when the
// destination is not the top of the stack: `fsubp %st, %st(1)` leaves st(0) - st(1).
import { hex, type Row } from "./row.ts";

function arithmetic(name: string, digit: number): Row[] {
  const last = hex(0xc0 + digit * 8);
  return [
    [`f${name}s`, "", "m32", `d8 /${digit}`],
    [`f${name}l`, "", "m64", `dc /${digit}`],
    [`fi${name}s`, "", "m16", `de /${digit}`],
    [`fi${name}l`, "", "m32", `da /${digit}`],
    [`f${name}`, "", "+top s", `d8 ${last} +r`],
    [`f${name}`, "", "+s top", `dc ${last} +r`],
    [`f${name}p`, "", "+s top", `de ${last} +r`],
  ];
}

// biome-ignore format: one family a line
const WITHOUT_OPERANDS: Readonly<Record<string, string>> = {
  fchs: "d9 e0", fabs: "d9 e1", ftst: "d9 e4", fxam: "d9 e5",
  fld1: "d9 e8", fldl2t: "d9 e9", fldl2e: "d9 ea", fldpi: "d9 eb", fldlg2: "d9 ec", fldln2: "d9 ed", fldz: "d9 ee",
  f2xm1: "d9 f0", fyl2x: "d9 f1", fyl2xp1: "d9 f9", fxtract: "d9 f4", fscale: "d9 fd",
  fsin: "d9 fe", fcos: "d9 ff", fsincos: "d9 fb", fptan: "d9 f2", fpatan: "d9 f3",
  fprem: "d9 f8", fprem1: "d9 f5", fsqrt: "d9 fa", frndint: "d9 fc",
  fcompp: "de d9", fucompp: "da e9",
  fnclex: "db e2", fninit: "db e3", fwait: "9b", emms: "0f 77",
};

// biome-ignore format: one family a line
const CONDITIONAL_MOVES: Readonly<Record<string, string>> = {
  b: "da c0", e: "da c8", be: "da d0", u: "da d8",
  nb: "db c0", ne: "db c8", nbe: "db d0", nu: "db d8",
};

/** The instructions for `long double`. */
export const X87_ROWS: readonly Row[] = [
  ["flds", "", "m32", "d9 /0"],
  ["fldl", "", "m64", "dd /0"],
  ["fldt", "", "m80", "db /5"],
  ["filds", "", "m16", "df /0"],
  ["fildl", "", "m32", "db /0"],
  ["fildll", "", "m64", "df /5"],
  ["fsts", "", "=m32", "d9 /2"],
  ["fstl", "", "=m64", "dd /2"],
  ["fstps", "", "=m32", "d9 /3"],
  ["fstpl", "", "=m64", "dd /3"],
  ["fstpt", "", "=m80", "db /7"],
  ["fists", "", "=m16", "df /2"],
  ["fistl", "", "=m32", "db /2"],
  ["fistps", "", "=m16", "df /3"],
  ["fistpl", "", "=m32", "db /3"],
  ["fistpll", "", "=m64", "df /7"],
  ["fld", "", "s", "d9 c0 +r"],
  ["fxch", "", "+s", "d9 c8 +r"],
  ["ffree", "", "=s", "dd c0 +r"],
  ["fst", "", "=s", "dd d0 +r"],
  ["fstp", "", "=s", "dd d8 +r"],
  ...arithmetic("add", 0),
  ...arithmetic("mul", 1),
  ...arithmetic("sub", 4),
  ...arithmetic("subr", 5),
  ...arithmetic("div", 6),
  ...arithmetic("divr", 7),
  ["fucom", "", "s", "dd e0 +r"],
  ["fucomp", "", "s", "dd e8 +r"],
  ["fucomi", "", "top s", "db e8 +r", ">flags"],
  ["fucomip", "", "top s", "df e8 +r", ">flags"],
  ["fcomi", "", "top s", "db f0 +r", ">flags"],
  ["fcomip", "", "top s", "df f0 +r", ">flags"],
  ["fldcw", "", "m16", "d9 /5"],
  ["fnstcw", "", "=m16", "d9 /7"],
  ["fnstsw", "", "=m16", "dd /7"],
  ["fnstsw", "", "=acc16", "df e0"],
  ["fldenv", "", "m224", "d9 /4"],
  ["fnstenv", "", "=m224", "d9 /6"],
  ...Object.entries(CONDITIONAL_MOVES).map(
    ([name, bytes]): Row => [`fcmov${name}`, "", "+top s", `${bytes} +r`, "<flags"],
  ),
  ...Object.entries(WITHOUT_OPERANDS).map(([name, bytes]): Row => [name, "", "", bytes]),
];
