// The instruction set. A row has an instruction's text, its fixed bits and its traits, and serves each size of its family.
//
// A register is a capital for its bank and a small letter for its place:
//
//   W X B H S D Q V   as in assembly      R  W or X, by the size     P  the same, but 31 is the stack pointer
//   F  a scalar float of the size         A  X, or the stack pointer
//   d  written, at bit 0                  x  read and then written, at bit 0       s  written, at bit 16
//   t, n, a, m  read, at bits 0, 5, 10 and 16
//
// After a vector, `.T` is all its lanes, `.E` one of them, `.L` those of its low half and `.U` lanes of twice the size.
// `<name>` is one of the fields, and `@` a symbol. Loads and stores with an address are in `transfers.ts`.
import { OpcodeTrait } from "@ordo/codegen";

const {
  ReadsFlags: READS,
  WritesFlags: WRITES,
  SideEffects: PINNED,
  Branch,
  Jump,
  IndirectJump,
  Call,
  Exit,
} = OpcodeTrait;

/** The bits may depend on the size in a way of their own. */
export type Row = readonly [text: string, bits: number | ((size: number) => number), traits?: number];

const wide = (bits: number, more: number) => (size: number) => (size === 64 ? bits | more : bits);
const bitfield = (bits: number) => wide(bits, 0x80400000);
const lanes = (bits: number) => (size: number) => bits | ((size / 8) << 16);
const fixed = (bits: number) => () => bits;

// biome-ignore format: one instruction a line
const INTEGER = {
  "add": ["add Rd, Rn, Rm<shift>", 0x0b000000], "sub": ["sub Rd, Rn, Rm<shift>", 0x4b000000],
  "adds": ["adds Rd, Rn, Rm<shift>", 0x2b000000, WRITES], "subs": ["subs Rd, Rn, Rm<shift>", 0x6b000000, WRITES],
  "cmp": ["cmp Rn, Rm<shift>", 0x6b00001f, WRITES], "tst": ["tst Rn, Rm<shift>", 0x6a00001f, WRITES],
  "cmn": ["cmn Rn, Rm<shift>", 0x2b00001f, WRITES],
  "and": ["and Rd, Rn, Rm<shift>", 0x0a000000], "bic": ["bic Rd, Rn, Rm<shift>", 0x0a200000],
  "orr": ["orr Rd, Rn, Rm<shift>", 0x2a000000], "orn": ["orn Rd, Rn, Rm<shift>", 0x2a200000],
  "eor": ["eor Rd, Rn, Rm<shift>", 0x4a000000], "eon": ["eon Rd, Rn, Rm<shift>", 0x4a200000],
  "ldaxp": ["ldaxp Rt, Ra, [An]", wide(0x887f8000, 0x40000000)], "stlxp": ["stlxp Ws, Rt, Ra, [An]", wide(0x88208000, 0x40000000)],
  "mov": ["mov Rd, Rm", 0x2a0003e0],
  "add#": ["add Pd, Pn, <number>", 0x11000000], "sub#": ["sub Pd, Pn, <number>", 0x51000000],
  "adds#": ["adds Rd, Pn, <number>", 0x31000000, WRITES], "subs#": ["subs Rd, Pn, <number>", 0x71000000, WRITES],
  "cmp#": ["cmp Pn, <number>", 0x7100001f, WRITES], "cmn#": ["cmn Pn, <number>", 0x3100001f, WRITES],
  "and#": ["and Pd, Rn, <mask>", 0x12000000], "orr#": ["orr Pd, Rn, <mask>", 0x32000000],
  "eor#": ["eor Pd, Rn, <mask>", 0x52000000], "tst#": ["tst Rn, <mask>", 0x7200001f, WRITES],
  "add-extended": ["add Pd, Pn, Wm, <extend>", 0x0b200000], "sub-extended": ["sub Pd, Pn, Wm, <extend>", 0x4b200000],
  "cmp-extended": ["cmp Pn, Wm, <extend>", 0x6b20001f, WRITES],
  "movz": ["movz Rd, <halfword>", 0x52800000], "movn": ["movn Rd, <halfword>", 0x12800000],
  "movk": ["movk Rx, <halfword>", 0x72800000],
  "sbfm": ["sbfm Rd, Rn, <bitfield>", bitfield(0x13000000)], "ubfm": ["ubfm Rd, Rn, <bitfield>", bitfield(0x53000000)],
  "bfm": ["bfm Rx, Rn, <bitfield>", bitfield(0x33000000)],
  "extr": ["extr Rd, Rn, Rm, <position>", bitfield(0x13800000)],
  "lsl": ["lsl Rd, Rn, Rm", 0x1ac02000], "lsr": ["lsr Rd, Rn, Rm", 0x1ac02400],
  "asr": ["asr Rd, Rn, Rm", 0x1ac02800], "ror": ["ror Rd, Rn, Rm", 0x1ac02c00],
  "udiv": ["udiv Rd, Rn, Rm", 0x1ac00800], "sdiv": ["sdiv Rd, Rn, Rm", 0x1ac00c00],
  "mul": ["mul Rd, Rn, Rm", 0x1b007c00],
  "madd": ["madd Rd, Rn, Rm, Ra", 0x1b000000], "msub": ["msub Rd, Rn, Rm, Ra", 0x1b008000],
  "rbit": ["rbit Rd, Rn", 0x5ac00000], "clz": ["clz Rd, Rn", 0x5ac01000], "rev": ["rev Rd, Rn", wide(0x5ac00800, 0x80000400)],
  "adcs": ["adcs Rd, Rn, Rm", 0x3a000000, READS | WRITES], "sbcs": ["sbcs Rd, Rn, Rm", 0x7a000000, READS | WRITES],
  "adc": ["adc Rd, Rn, Rm", 0x1a000000, READS], "sbc": ["sbc Rd, Rn, Rm", 0x5a000000, READS],
  "csel": ["csel Rd, Rn, Rm, <if>", 0x1a800000, READS], "csinc": ["csinc Rd, Rn, Rm, <if>", 0x1a800400, READS],
  "csinv": ["csinv Rd, Rn, Rm, <if>", 0x5a800000, READS], "csneg": ["csneg Rd, Rn, Rm, <if>", 0x5a800400, READS],
  "cset": ["cset Rd, <unless>", 0x1a9f07e0, READS], "csetm": ["csetm Rd, <unless>", 0x5a9f03e0, READS],
  "ccmp": ["ccmp Rn, Rm, <flags>, <if>", 0x7a400000, READS | WRITES],
  "ccmp#": ["ccmp Rn, <small>, <flags>, <if>", 0x7a400800, READS | WRITES],
  "ccmn#": ["ccmn Rn, <small>, <flags>, <if>", 0x3a400800, READS | WRITES],
  "cbz": ["cb<zero> Rt, @", 0x34000000, Branch], "tbz": ["tb<zero> Rt, <bit>, @", 0x36000000, Branch],
  "fmov-out": ["fmov Rd, Fn", bitfield(0x1e260000)], "fmov-in": ["fmov Fd, Rn", bitfield(0x1e270000)],
} as const satisfies Record<string, Row>;

// biome-ignore format: one instruction a line
const FLOAT = {
  "fadd": ["fadd Fd, Fn, Fm", 0x1e202800], "fsub": ["fsub Fd, Fn, Fm", 0x1e203800],
  "fmul": ["fmul Fd, Fn, Fm", 0x1e200800], "fdiv": ["fdiv Fd, Fn, Fm", 0x1e201800],
  "maxnum": ["fmaxnm Fd, Fn, Fm", 0x1e206800], "minnum": ["fminnm Fd, Fn, Fm", 0x1e207800],
  "fabs": ["fabs Fd, Fn", 0x1e20c000], "fneg": ["fneg Fd, Fn", 0x1e214000], "sqrt": ["fsqrt Fd, Fn", 0x1e21c000],
  "roundeven": ["frintn Fd, Fn", 0x1e244000], "ceil": ["frintp Fd, Fn", 0x1e24c000], "floor": ["frintm Fd, Fn", 0x1e254000],
  "trunc": ["frintz Fd, Fn", 0x1e25c000], "rint": ["frintx Fd, Fn", 0x1e274000], "nearbyint": ["frinti Fd, Fn", 0x1e27c000],
  "fmadd": ["fmadd Fd, Fn, Fm, Fa", 0x1f000000], "fmsub": ["fmsub Fd, Fn, Fm, Fa", 0x1f008000],
  "fcmp": ["fcmp Fn, Fm", 0x1e202000, WRITES], "fcmp-zero": ["fcmp Fn, #0.0", 0x1e202008, WRITES],
  "fccmp": ["fccmp Fn, Fm, <flags>, <if>", 0x1e200400, READS | WRITES],
  "fcsel": ["fcsel Fd, Fn, Fm, <if>", 0x1e200c00, READS], "fmov#": ["fmov Fd, <float>", 0x1e201000],
  "to-half": ["fcvt Hd, Fn", 0x1e23c000], "from-half": ["fcvt Fd, Hn", wide(0x1ee24000, 0x8000)],
  "sitofp-32": ["scvtf Fd, Wn", 0x1e220000], "sitofp-64": ["scvtf Fd, Xn", 0x9e220000],
  "uitofp-32": ["ucvtf Fd, Wn", 0x1e230000], "uitofp-64": ["ucvtf Fd, Xn", 0x9e230000],
  "fptosi-32": ["fcvtzs Wd, Fn", 0x1e380000], "fptosi-64": ["fcvtzs Xd, Fn", 0x9e380000],
  "fptoui-32": ["fcvtzu Wd, Fn", 0x1e390000], "fptoui-64": ["fcvtzu Xd, Fn", 0x9e390000],
  "v.fadd": ["fadd Vd.T, Vn.T, Vm.T", 0x4e20d400], "v.fsub": ["fsub Vd.T, Vn.T, Vm.T", 0x4ea0d400],
  "v.fmul": ["fmul Vd.T, Vn.T, Vm.T", 0x6e20dc00], "v.fdiv": ["fdiv Vd.T, Vn.T, Vm.T", 0x6e20fc00],
  "v.maxnum": ["fmaxnm Vd.T, Vn.T, Vm.T", 0x4e20c400], "v.minnum": ["fminnm Vd.T, Vn.T, Vm.T", 0x4ea0c400],
  "v.fabs": ["fabs Vd.T, Vn.T", 0x4ea0f800], "v.fneg": ["fneg Vd.T, Vn.T", 0x6ea0f800], "v.sqrt": ["fsqrt Vd.T, Vn.T", 0x6ea1f800],
  "fcmeq": ["fcmeq Vd.T, Vn.T, Vm.T", 0x4e20e400], "fcmge": ["fcmge Vd.T, Vn.T, Vm.T", 0x6e20e400],
  "fcmgt": ["fcmgt Vd.T, Vn.T, Vm.T", 0x6ea0e400], "fmla": ["fmla Vx.T, Vn.T, Vm.T", 0x4e20cc00],
  "v.roundeven": ["frintn Vd.T, Vn.T", 0x4e218800], "v.ceil": ["frintp Vd.T, Vn.T", 0x4ea18800], "v.floor": ["frintm Vd.T, Vn.T", 0x4e219800],
  "v.trunc": ["frintz Vd.T, Vn.T", 0x4ea19800], "v.rint": ["frintx Vd.T, Vn.T", 0x6e219800], "v.nearbyint": ["frinti Vd.T, Vn.T", 0x6ea19800],
  "v.sitofp": ["scvtf Vd.T, Vn.T", 0x4e21d800], "v.uitofp": ["ucvtf Vd.T, Vn.T", 0x6e21d800],
  "v.fptosi": ["fcvtzs Vd.T, Vn.T", 0x4ea1b800], "v.fptoui": ["fcvtzu Vd.T, Vn.T", 0x6ea1b800],
} as const satisfies Record<string, Row>;

// biome-ignore format: one instruction a line
const ANY_LANES = {
  "v.add": ["add Vd.T, Vn.T, Vm.T", 0x4e208400], "v.sub": ["sub Vd.T, Vn.T, Vm.T", 0x6e208400],
  "v.sadd.sat": ["sqadd Vd.T, Vn.T, Vm.T", 0x4e200c00], "v.uadd.sat": ["uqadd Vd.T, Vn.T, Vm.T", 0x6e200c00],
  "v.ssub.sat": ["sqsub Vd.T, Vn.T, Vm.T", 0x4e202c00], "v.usub.sat": ["uqsub Vd.T, Vn.T, Vm.T", 0x6e202c00],
  "v.abs": ["abs Vd.T, Vn.T", 0x4e20b800], "v.neg": ["neg Vd.T, Vn.T", 0x6e20b800],
  "sshl": ["sshl Vd.T, Vn.T, Vm.T", 0x4e204400], "ushl": ["ushl Vd.T, Vn.T, Vm.T", 0x6e204400],
  "v.shl": ["shl Vd.T, Vn.T, <left>", fixed(0x4f005400)],
  "v.lshr": ["ushr Vd.T, Vn.T, <right>", fixed(0x6f000400)], "v.ashr": ["sshr Vd.T, Vn.T, <right>", fixed(0x4f000400)],
  "cmeq": ["cmeq Vd.T, Vn.T, Vm.T", 0x6e208c00],
  "cmgt": ["cmgt Vd.T, Vn.T, Vm.T", 0x4e203400], "cmge": ["cmge Vd.T, Vn.T, Vm.T", 0x4e203c00],
  "cmhi": ["cmhi Vd.T, Vn.T, Vm.T", 0x6e203400], "cmhs": ["cmhs Vd.T, Vn.T, Vm.T", 0x6e203c00],
  "uzp1": ["uzp1 Vd.T, Vn.T, Vm.T", 0x4e001800], "uzp2": ["uzp2 Vd.T, Vn.T, Vm.T", 0x4e005800],
  "trn1": ["trn1 Vd.T, Vn.T, Vm.T", 0x4e002800], "trn2": ["trn2 Vd.T, Vn.T, Vm.T", 0x4e006800],
  "zip1": ["zip1 Vd.T, Vn.T, Vm.T", 0x4e003800], "zip2": ["zip2 Vd.T, Vn.T, Vm.T", 0x4e007800],
  "dup": ["dup Vd.T, Rn", lanes(0x4e000c00)], "dup-lane": ["dup Vd.T, Vn.E[<lane>]", fixed(0x4e000400)],
  "umov": ["umov Rd, Vn.E[<lane>]", wide(0x0e003c00, 0x40000000)], "dup-scalar": ["dup Fd, Vn.E[<lane>]", fixed(0x5e000400)],
  "ins": ["ins Vx.E[<lane>], Rn", fixed(0x4e001c00)], "ins-scalar": ["ins Vx.E[<lane>], Vn.E[0]", fixed(0x6e000400)],
} as const satisfies Record<string, Row>;

// biome-ignore format: one instruction a line
const NARROW_LANES = {
  "v.mul": ["mul Vd.T, Vn.T, Vm.T", 0x4e209c00], "mla": ["mla Vx.T, Vn.T, Vm.T", 0x4e209400],
  "v.smax": ["smax Vd.T, Vn.T, Vm.T", 0x4e206400], "v.smin": ["smin Vd.T, Vn.T, Vm.T", 0x4e206c00],
  "v.umax": ["umax Vd.T, Vn.T, Vm.T", 0x6e206400], "v.umin": ["umin Vd.T, Vn.T, Vm.T", 0x6e206c00],
  "zexthalf-0": ["uxtl Vd.U, Vn.L", (size) => 0x2f00a400 | (size << 16)], "zexthalf-1": ["uxtl2 Vd.U, Vn.T", (size) => 0x6f00a400 | (size << 16)],
  "sexthalf-0": ["sxtl Vd.U, Vn.L", (size) => 0x0f00a400 | (size << 16)], "sexthalf-1": ["sxtl2 Vd.U, Vn.T", (size) => 0x4f00a400 | (size << 16)],
  "movi": ["movi Vd.T, <octet>", (size) => 0x4f000400 | (size === 8 ? 0xe000 : size === 16 ? 0x8000 : 0)], "v.ctlz": ["clz Vd.T, Vn.T", 0x6e204800],
  "add-zexthalf-0": ["uaddw Vd.U, Vn.U, Vm.L", 0x2e201000], "add-zexthalf-1": ["uaddw2 Vd.U, Vn.U, Vm.T", 0x6e201000],
  "add-sexthalf-0": ["saddw Vd.U, Vn.U, Vm.L", 0x0e201000], "add-sexthalf-1": ["saddw2 Vd.U, Vn.U, Vm.T", 0x4e201000],
  "umulhi-0": ["umull Vd.U, Vn.L, Vm.L", 0x2e20c000], "umulhi-1": ["umull2 Vd.U, Vn.T, Vm.T", 0x6e20c000],
  "smulhi-0": ["smull Vd.U, Vn.L, Vm.L", 0x0e20c000], "smulhi-1": ["smull2 Vd.U, Vn.T, Vm.T", 0x4e20c000],
} as const satisfies Record<string, Row>;

// biome-ignore format: one instruction a line
/** `%` is the suffix for a byte or a halfword. */
const ORDERED = {
  "ldar": ["ldar% Rd, [An]", 0x08dffc00, PINNED | OpcodeTrait.Loads], "stlr": ["stlr% Rt, [An]", 0x089ffc00, PINNED | OpcodeTrait.Stores],
  "ldxr": ["ldxr% Rd, [An]", 0x085f7c00], "ldaxr": ["ldaxr% Rd, [An]", 0x085ffc00],
  "stxr": ["stxr% Ws, Rt, [An]", 0x08007c00], "stlxr": ["stlxr% Ws, Rt, [An]", 0x0800fc00],
} as const satisfies Record<string, Row>;

// biome-ignore format: one instruction a line
const UNSIZED = {
  "smulhi": ["smulh Xd, Xn, Xm", 0x9b407c00], "umulhi": ["umulh Xd, Xn, Xm", 0x9bc07c00],
  "smull": ["smull Xd, Wn, Wm", 0x9b207c00], "umull": ["umull Xd, Wn, Wm", 0x9ba07c00],
  "smaddl": ["smaddl Xd, Wn, Wm, Xa", 0x9b200000], "umaddl": ["umaddl Xd, Wn, Wm, Xa", 0x9ba00000],
  "add-to-stack": ["add Ad, An, Xm, uxtx", 0x8b206000], "sub-from-stack": ["sub Ad, An, Xm, uxtx", 0xcb206000, PINNED],
  "set-stack": ["add Ad, An, #0", 0x91000000, PINNED],
  "fpext": ["fcvt Dd, Sn", 0x1e22c000], "fptrunc": ["fcvt Sd, Dn", 0x1e624000],
  "fpexthalf-0": ["fcvtl Vd.2d, Vn.2s", 0x0e617800], "fpexthalf-1": ["fcvtl2 Vd.2d, Vn.4s", 0x4e617800],
  "fcvtn": ["fcvtn Vd.2s, Vn.2d", 0x0e616800], "fcvtn2": ["fcvtn2 Vx.4s, Vn.2d", 0x4e616800],
  "v.and": ["and Vd.16b, Vn.16b, Vm.16b", 0x4e201c00], "v.bic": ["bic Vd.16b, Vn.16b, Vm.16b", 0x4e601c00],
  "v.or": ["orr Vd.16b, Vn.16b, Vm.16b", 0x4ea01c00], "v.xor": ["eor Vd.16b, Vn.16b, Vm.16b", 0x6e201c00],
  "bsl": ["bsl Vx.16b, Vn.16b, Vm.16b", 0x6e601c00], "not": ["mvn Vd.16b, Vn.16b", 0x6e205800],
  "cnt": ["cnt Vd.16b, Vn.16b", 0x4e205800], "addv": ["addv Bd, Vn.8b", 0x0e31b800],
  "tbl": ["tbl Vd.16b, {Vn.16b}, Vm.16b", 0x4e000000], "tbx": ["tbx Vx.16b, {Vn.16b}, Vm.16b", 0x4e001000],
  "ext": ["ext Vd.16b, Vn.16b, Vm.16b, <byte>", 0x6e000000],
  "zeros": ["movi Vd.2d, #0", 0x6f00e400], "ones": ["movi Vd.2d, #0xffffffffffffffff", 0x6f07e7e0],
  "adrp": ["adrp Xd, @", 0x90000000], "add@": ["add Xd, Xn, @", 0x91000000], "add@high": ["add Xd, Xn, #@, lsl #12", 0x91400000],
  "ldr@": ["ldr Xd, [An, @]", 0xf9400000],
  "b": ["b @", 0x14000000, Jump], "b.if": ["b.<when> @", 0x54000000, Branch | READS], "br": ["br Xn", 0xd61f0000, IndirectJump],
  "bl": ["bl @", 0x94000000, Call], "blr": ["blr Xn", 0xd63f0000, Call],
  "ret": ["ret", 0xd65f03c0, Exit], "tail": ["b @", 0x14000000, Exit], "tail-indirect": ["br Xn", 0xd61f0000, Exit],
  "paciasp": ["paciasp", 0xd503233f], "autiasp": ["autiasp", 0xd50323bf], "xpaclri": ["xpaclri", 0xd50320ff],
  "bti-call": ["hint #34", 0xd503245f], "bti-jump": ["hint #36", 0xd503249f],
  "brk": ["brk <code>", 0xd4200000, PINNED],
  "dmb": ["dmb ish", 0xd5033bbf, PINNED], "dmb-loads": ["dmb ishld", 0xd50339bf, PINNED],
  "prefetch": ["prfm pldl1keep, [An]", 0xf9800000, PINNED],
  "thread-pointer": ["mrs Xd, tpidr_el0", 0xd53bd040, PINNED], "counter": ["mrs Xd, cntvct_el0", 0xd53be040, PINNED],
  "get-fpcr": ["mrs Xd, fpcr", 0xd53b4400, PINNED], "set-fpcr": ["msr fpcr, Xt", 0xd51b4400, PINNED],
} as const satisfies Record<string, Row>;

/** Rows that have the same sizes, and the bits that say which. */
export interface Family {
  readonly rows: Readonly<Record<string, Row>>;
  readonly sizes: readonly number[];
  sizeBits(size: number): number;
}

const logOfBytes = (size: number): number => Math.log2(size / 8);

/** How each kind of family says its size. */
export const SIZES = {
  integer: { sizes: [32, 64], sizeBits: (size) => (size / 64) << 31 },
  float: { sizes: [32, 64], sizeBits: (size) => (size / 64) << 22 },
  lanes: { sizes: [8, 16, 32, 64], sizeBits: (size) => logOfBytes(size) << 22 },
  access: { sizes: [8, 16, 32, 64], sizeBits: (size) => logOfBytes(size) << 30 },
  none: { sizes: [0], sizeBits: () => 0 },
} as const satisfies Record<string, Omit<Family, "rows">>;

/** Every instruction that compiled code has. */
export const FAMILIES: readonly Family[] = [
  { rows: INTEGER, ...SIZES.integer },
  { rows: FLOAT, ...SIZES.float },
  { rows: ANY_LANES, ...SIZES.lanes },
  { rows: NARROW_LANES, ...SIZES.lanes, sizes: [8, 16, 32] },
  { rows: ORDERED, ...SIZES.access },
  { rows: UNSIZED, ...SIZES.none },
];

/** The name of a row. */
export type Name = keyof (typeof INTEGER &
  typeof FLOAT &
  typeof ANY_LANES &
  typeof NARROW_LANES &
  typeof ORDERED &
  typeof UNSIZED);
