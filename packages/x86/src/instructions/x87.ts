// The x87 instructions, under their AT&T names. Those names swap `fsub` with `fsubr`, and `fdiv` with `fdivr`, when the
// destination is not the top of the stack: `fsubp %st, %st(1)` leaves st(0) - st(1).
import { alike, hex, type Rows } from "./row.ts";

function onTwoRegisters(digit: number) {
  return [
    ["", "+top s", `d8 ${hex(0xc0 + digit * 8)} +r`],
    ["", "+s top", `dc ${hex(0xc0 + digit * 8)} +r`],
  ] as const;
}

/** The instructions for `long double`. */
// biome-ignore format: one family a line
export const X87_ROWS = {
  ...alike(["", "m16", "_"], { filds: "df /0", fldcw: "d9 /5" }),
  ...alike(["", "m32", "_"], { flds: "d9 /0", fildl: "db /0" }),
  ...alike(["", "m64", "_"], { fldl: "dd /0", fildll: "df /5" }),
  ...alike(["", "=m16", "_"], { fists: "df /2", fistps: "df /3", fnstcw: "d9 /7" }),
  ...alike(["", "=m32", "_"], { fsts: "d9 /2", fstps: "d9 /3", fistl: "db /2", fistpl: "db /3" }),
  ...alike(["", "=m64", "_"], { fstl: "dd /2", fstpl: "dd /3", fistpll: "df /7" }),
  fisttps: [["", "=m16", "df /1", "@sse3"]], fisttpl: [["", "=m32", "db /1", "@sse3"]],
  fisttpll: [["", "=m64", "dd /1", "@sse3"]],
  fldt: [["", "m80", "db /5"]],
  fstpt: [["", "=m80", "db /7"]],
  fxch: [["", "+s", "d9 c8 +r"]],
  ...alike(["", "s", "_ +r"], { fld: "d9 c0", fucom: "dd e0", fucomp: "dd e8" }),
  ...alike(["", "=s", "dd _ +r"], { ffree: "c0", fst: "d0", fstp: "d8" }),

  fadd: onTwoRegisters(0), fmul: onTwoRegisters(1),
  fsub: onTwoRegisters(4), fsubr: onTwoRegisters(5), fdiv: onTwoRegisters(6), fdivr: onTwoRegisters(7),
  ...alike(["", "+s top", "de _ +r"], {
    faddp: "c0", fmulp: "c8", fsubp: "e0", fsubrp: "e8", fdivp: "f0", fdivrp: "f8",
  }),
  ...alike(["", "m32", "d8 /_"], { fadds: "0", fmuls: "1", fsubs: "4", fsubrs: "5", fdivs: "6", fdivrs: "7" }),
  ...alike(["", "m64", "dc /_"], { faddl: "0", fmull: "1", fsubl: "4", fsubrl: "5", fdivl: "6", fdivrl: "7" }),
  ...alike(["", "m16", "de /_"], { fiadds: "0", fimuls: "1", fisubs: "4", fisubrs: "5", fidivs: "6", fidivrs: "7" }),
  ...alike(["", "m32", "da /_"], { fiaddl: "0", fimull: "1", fisubl: "4", fisubrl: "5", fidivl: "6", fidivrl: "7" }),

  ...alike(["", "top s", "_ +r", ">flags"], { fucomi: "db e8", fucomip: "df e8", fcomi: "db f0", fcomip: "df f0" }),
  ...alike(["", "+top s", "_ +r", "<flags"], {
    fcmovb: "da c0", fcmove: "da c8", fcmovbe: "da d0", fcmovu: "da d8",
    fcmovnb: "db c0", fcmovne: "db c8", fcmovnbe: "db d0", fcmovnu: "db d8",
  }),
  fnstsw: [["", "=m16", "dd /7"], ["", "=acc16", "df e0"]],
  fldenv: [["", "m224", "d9 /4"]],
  fnstenv: [["", "=m224", "d9 /6"]],
  ...alike(["", "", "_"], {
    fchs: "d9 e0", fabs: "d9 e1", ftst: "d9 e4", fxam: "d9 e5",
    fld1: "d9 e8", fldl2t: "d9 e9", fldl2e: "d9 ea", fldpi: "d9 eb", fldlg2: "d9 ec", fldln2: "d9 ed", fldz: "d9 ee",
    f2xm1: "d9 f0", fyl2x: "d9 f1", fyl2xp1: "d9 f9", fxtract: "d9 f4", fscale: "d9 fd",
    fsin: "d9 fe", fcos: "d9 ff", fsincos: "d9 fb", fptan: "d9 f2", fpatan: "d9 f3",
    fprem: "d9 f8", fprem1: "d9 f5", fsqrt: "d9 fa", frndint: "d9 fc",
    fcompp: "de d9", fucompp: "da e9",
    fnclex: "db e2", fninit: "db e3", fwait: "9b", emms: "0f 77",
  }),
} as const satisfies Rows;
