// The vector instructions with a VEX prefix: those derived from the rows of SSE, and those that came with it.
import { alike, type Row, type Rows } from "./row.ts";

/** The mnemonics that have 256 bits only with AVX2. */
const ON_INTEGERS = /^(?:p(?!test)|mpsadbw|movntdqa)/;

/** The rows of `v` + `mnemonic` at a width. What SSE takes from its destination is an operand of its own. */
export function vexRowsOf(mnemonic: string, rows: readonly Row[], width: number): Row[] {
  const feature = width === 256 && ON_INTEGERS.test(mnemonic) ? "@avx2" : "@avx";
  return rows.flatMap(([sizes, operands, encoding, effects = ""]): Row[] => {
    if (effects.includes("novex")) return [];
    const separate =
      operands === "+x i8" ? "=v xr i8" : operands.replace(effects.includes("merges") ? "=x" : "+x", "=x v");
    return [[sizes, separate, `vex ${encoding}`, `${effects} ${feature}`]];
  });
}

type Fused = `vf${"madd" | "msub" | "nmadd" | "nmsub"}${132 | 213 | 231}`;
type Alternating = `vf${"maddsub" | "msubadd"}${132 | 213 | 231}`;
type FusedRows = Record<`${Fused | Alternating}p${"s" | "d"}`, readonly [Row<"xy", "+x v xm">]> &
  Record<`${Fused}s${"s" | "d"}`, readonly [Row<"", "+x v xm">]>;

/** The digits of a mnemonic number the operands that are multiplied, and then the one that is added. */
function fusedRows(): FusedRows {
  const rows: Record<string, readonly Row[]> = {};
  for (const [i, name] of ["maddsub", "msubadd", "madd", "msub", "nmadd", "nmsub"].entries()) {
    for (const [j, order] of [132, 213, 231].entries()) {
      const last = 0x96 + 16 * j + (i < 2 ? i : 2 * i - 2);
      const add = (suffix: string, sizes: string, bits: number, byte: number): void => {
        const encoding = `vex 66 ${suffix[1] === "d" ? "W1 " : ""}0f 38 ${byte.toString(16)} /r`;
        rows[`vf${name}${order}${suffix}`] = [
          [sizes, `+x v xm${bits}`, encoding, order === 213 ? "commutes @fma" : "@fma"],
        ];
      };
      add("ps", "xy", 128, last);
      add("pd", "xy", 128, last);
      if (i < 2) continue;
      add("ss", "", 32, last + 1);
      add("sd", "", 64, last + 1);
    }
  }
  return rows as FusedRows;
}

function maskedMove(encoding: string, load: string, store: string, feature: string) {
  return [
    ["xy", "=x v m128", `${encoding} ${load} /r`, feature],
    ["xy", "+m128 v x", `${encoding} ${store} /r`, feature],
  ] as const;
}

function permuteInHalves(byVector: string, byImmediate: string) {
  return [
    ["xy", "=x v xm128", `vex 66 0f 38 ${byVector} /r`, "@avx"],
    ["xy", "=x xm128 i8", `vex 66 0f 3a ${byImmediate} /r`, "@avx"],
  ] as const;
}

/** AVX, AVX2, F16C and FMA. */
// biome-ignore format: one family a line
export const AVX_ROWS = {
  vzeroupper: [["", "", "vex 0f 77", "@avx"]],
  vzeroall: [["y", "", "vex 0f 77", "@avx"]],
  ...alike(["xy", "=x v xm128 xi", "vex 66 0f 3a _ /r", "@avx"], { vblendvps: "4a", vblendvpd: "4b", vpblendvb: "4c" }),
  ...alike(["xy", "x xm128", "vex 66 0f 38 _ /r", ">flags @avx"], { vtestps: "0e", vtestpd: "0f" }),
  vbroadcastss: [["xy", "=x me32", "vex 66 0f 38 18 /r", "@avx"], ["xy", "=x er", "vex 66 0f 38 18 /r", "@avx2"]],
  vbroadcastsd: [["y", "=x me64", "vex 66 0f 38 19 /r", "@avx"], ["y", "=x er", "vex 66 0f 38 19 /r", "@avx2"]],
  vbroadcastf128: [["y", "=x me128", "vex 66 0f 38 1a /r", "@avx"]],
  vextractf128: [["y", "=em128 x i8", "vex 66 0f 3a 19 /r", "@avx"]],
  vinsertf128: [["y", "=x v em128 i8", "vex 66 0f 3a 18 /r", "@avx"]],
  vperm2f128: [["y", "=x v xm128 i8", "vex 66 0f 3a 06 /r", "@avx"]],
  vpermilps: permuteInHalves("0c", "04"), vpermilpd: permuteInHalves("0d", "05"),
  vmaskmovps: maskedMove("vex 66 0f 38", "2c", "2e", "@avx"),
  vmaskmovpd: maskedMove("vex 66 0f 38", "2d", "2f", "@avx"),

  vpbroadcastb: [["xy", "=x em8", "vex 66 0f 38 78 /r", "@avx2"]],
  vpbroadcastw: [["xy", "=x em16", "vex 66 0f 38 79 /r", "@avx2"]],
  vpbroadcastd: [["xy", "=x em32", "vex 66 0f 38 58 /r", "@avx2"]],
  vpbroadcastq: [["xy", "=x em64", "vex 66 0f 38 59 /r", "@avx2"]],
  vbroadcasti128: [["y", "=x me128", "vex 66 0f 38 5a /r", "@avx2"]],
  vextracti128: [["y", "=em128 x i8", "vex 66 0f 3a 39 /r", "@avx2"]],
  vinserti128: [["y", "=x v em128 i8", "vex 66 0f 3a 38 /r", "@avx2"]],
  vperm2i128: [["y", "=x v xm128 i8", "vex 66 0f 3a 46 /r", "@avx2"]],
  vpblendd: [["xy", "=x v xm128 i8", "vex 66 0f 3a 02 /r", "@avx2"]],
  ...alike(["y", "=x v xm128", "vex 66 0f 38 _ /r", "@avx2"], { vpermd: "36", vpermps: "16" }),
  ...alike(["y", "=x xm128 i8", "vex 66 W1 0f 3a _ /r", "@avx2"], { vpermq: "00", vpermpd: "01" }),
  ...alike(["xy", "=x v xm128", "vex 66 0f 38 _ /r", "@avx2"], { vpsrlvd: "45", vpsravd: "46", vpsllvd: "47" }),
  ...alike(["xy", "=x v xm128", "vex 66 W1 0f 38 _ /r", "@avx2"], { vpsrlvq: "45", vpsllvq: "47" }),
  vpmaskmovd: maskedMove("vex 66 0f 38", "8c", "8e", "@avx2"),
  vpmaskmovq: maskedMove("vex 66 W1 0f 38", "8c", "8e", "@avx2"),
  ...alike(["xy", "+x mx32 +v", "vex 66 0f 38 _ /r", "@avx2"], { vpgatherdd: "90", vgatherdps: "92" }),
  ...alike(["xy", "+h mx32 +u", "vex 66 0f 38 _ /r", "@avx2"], { vpgatherqd: "91", vgatherqps: "93" }),
  ...alike(["xy", "+x mh64 +v", "vex 66 W1 0f 38 _ /r", "@avx2"], { vpgatherdq: "90", vgatherdpd: "92" }),
  ...alike(["xy", "+x mx64 +v", "vex 66 W1 0f 38 _ /r", "@avx2"], { vpgatherqq: "91", vgatherqpd: "93" }),

  vcvtph2ps: [["xy", "=x hm64", "vex 66 0f 38 13 /r", "@f16c"]],
  vcvtps2ph: [["xy", "=hm64 x i8", "vex 66 0f 3a 1d /r", "nofold @f16c"]],
  ...fusedRows(),
} as const satisfies Rows;
