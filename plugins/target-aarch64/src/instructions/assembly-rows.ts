// The instructions that only inline assembly has, in the notation of `table.ts`.
import { type Family, type Row, SIZES } from "./table.ts";

// biome-ignore format: one instruction a line
const INTEGER: Readonly<Record<string, Row>> = {
  "ands": ["ands Rd, Rn, Rm<shift>", 0x6a000000], "bics": ["bics Rd, Rn, Rm<shift>", 0x6a200000], "ands#": ["ands Rd, Rn, <mask>", 0x72000000],
  "rev16": ["rev16 Rd, Rn", 0x5ac00400], "cls": ["cls Rd, Rn", 0x5ac01400], "ccmn": ["ccmn Rn, Rm, <flags>, <if>", 0x3a400000],
  "ldxp": ["ldxp Rt, Ra, [An]", (size) => 0x887f0000 | (size << 24 & 0x40000000)],
  "stxp": ["stxp Ws, Rt, Ra, [An]", (size) => 0x88200000 | (size << 24 & 0x40000000)],
};

// biome-ignore format: one instruction a line
const FLOAT: Readonly<Record<string, Row>> = {
  "fmov": ["fmov Fd, Fn", 0x1e204000], "frinta": ["frinta Fd, Fn", 0x1e264000],
  "fmax": ["fmax Fd, Fn, Fm", 0x1e204800], "fmin": ["fmin Fd, Fn, Fm", 0x1e205800],
  "fcvtns-32": ["fcvtns Wd, Fn", 0x1e200000], "fcvtns-64": ["fcvtns Xd, Fn", 0x9e200000],
  "fcvtas-32": ["fcvtas Wd, Fn", 0x1e240000], "fcvtas-64": ["fcvtas Xd, Fn", 0x9e240000],
};

// biome-ignore format: one instruction a line
const LANES: Readonly<Record<string, Row>> = {
  "ld1": ["ld1 {Vd.T}, [An]", (size) => 0x4c407000 | (Math.log2(size / 8) << 10)],
  "st1": ["st1 {Vt.T}, [An]", (size) => 0x4c007000 | (Math.log2(size / 8) << 10)],
  "addp": ["addp Vd.T, Vn.T, Vm.T", 0x4e20bc00],
};

const UPDATES = { ldadd: 0, ldclr: 1, ldeor: 2, ldset: 3, ldsmax: 4, ldsmin: 5, ldumax: 6, ldumin: 7, swp: 8 };
/** The atomic instructions of Armv8.1, in each ordering. */
const ATOMIC: Readonly<Record<string, Row>> = Object.fromEntries(
  ["", "l", "a", "al"].flatMap((suffix, order): [string, Row][] => [
    [`cas${suffix}`, [`cas${suffix}% Rm, Rt, [An]`, 0x08a07c00 | ((order & 1) << 15) | ((order >> 1) << 22)]],
    ...Object.entries(UPDATES).map(([name, code]): [string, Row] => [
      name + suffix,
      [`${name}${suffix}% Rm, Rd, [An]`, 0x38200000 | (order << 22) | (code << 12)],
    ]),
  ]),
);

const CHECKSUMS: Readonly<Record<string, Row>> = Object.fromEntries(
  ["crc32", "crc32c"].flatMap((name, variant) =>
    [..."bhwx"].map((size, i): [string, Row] => [
      name + size,
      [
        `${name}${size} Wd, Wn, ${size === "x" ? "X" : "W"}m`,
        (size === "x" ? 0x9ac04000 : 0x1ac04000) | (variant << 12) | (i << 10),
      ],
    ]),
  ),
);

// biome-ignore format: one instruction a line
const UNSIZED: Readonly<Record<string, Row>> = {
  "adr": ["adr Xd, @", 0x10000000], "ret-to": ["ret Xn", 0xd65f0000], "eret": ["eret", 0xd69f03e0], "rev32": ["rev32 Xd, Xn", 0xdac00800],
  "svc": ["svc <code>", 0xd4000001], "hvc": ["hvc <code>", 0xd4000002], "smc": ["smc <code>", 0xd4000003], "hlt": ["hlt <code>", 0xd4400000],
  "mrs": ["mrs Xd, <system>", 0xd5200000], "msr": ["msr <system>, Xt", 0xd5000000], "hint": ["hint <hint>", 0xd503201f],
  "dmb-any": ["dmb <barrier>", 0xd50330bf], "dsb": ["dsb <barrier>", 0xd503309f], "isb": ["isb", 0xd5033fdf], "clrex": ["clrex", 0xd5033f5f],
  "prfm": ["prfm <prefetch>, [An]", 0xf9800000], "ic-ivau": ["ic ivau, Xt", 0xd50b7520],
  "dc-zva": ["dc zva, Xt", 0xd50b7420], "dc-cvac": ["dc cvac, Xt", 0xd50b7a20], "dc-cvau": ["dc cvau, Xt", 0xd50b7b20], "dc-civac": ["dc civac, Xt", 0xd50b7e20],
  "aese": ["aese Vd.16b, Vn.16b", 0x4e284800], "aesd": ["aesd Vd.16b, Vn.16b", 0x4e285800],
  "aesmc": ["aesmc Vd.16b, Vn.16b", 0x4e286800], "aesimc": ["aesimc Vd.16b, Vn.16b", 0x4e287800],
  "pmull": ["pmull Vd.1q, Vn.1d, Vm.1d", 0x0ee0e000], "pmull2": ["pmull2 Vd.1q, Vn.2d, Vm.2d", 0x4ee0e000],
};

/** What the parser reads besides the table. */
export const ASSEMBLY_FAMILIES: readonly Family[] = [
  { rows: INTEGER, ...SIZES.integer },
  { rows: FLOAT, ...SIZES.float },
  { rows: LANES, ...SIZES.lanes },
  { rows: { ...ATOMIC, ldapr: ["ldapr% Rd, [An]", 0x38bfc000] }, ...SIZES.access },
  { rows: { ...CHECKSUMS, ...UNSIZED }, ...SIZES.none },
];
