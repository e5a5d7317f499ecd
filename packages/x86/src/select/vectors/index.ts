// The selectors for operations on 128-bit vectors. SSE2 lacks many, and those become short sequences here.

import type { SelectorTable } from "../selector.ts";
import * as arithmetic from "./arithmetic.ts";
import {
  selectBlend,
  selectExtremum,
  selectFloatCompareMask,
  selectIntegerCompareMask,
  selectMaskBits,
} from "./comparisons.ts";
import * as conversions from "./conversions.ts";
import * as lanes from "./lanes.ts";
import { selectShift } from "./shifts.ts";
import { selectShuffle } from "./shuffles.ts";

/** By kind. */
export const VECTOR_SELECTORS: SelectorTable = {
  aggregate: lanes.selectVectorConstant,
  buildvector: lanes.selectBuildVector,
  splat: lanes.selectSplat,
  extractelement: lanes.selectExtractElement,
  insertelement: lanes.selectInsertElement,
  shufflevector: selectShuffle,
  "add sub and or xor uadd.sat sadd.sat usub.sat ssub.sat": arithmetic.selectLanewise,
  mul: arithmetic.selectMultiply,
  "umulhi smulhi": arithmetic.selectHighProduct,
  abs: arithmetic.selectAbsolute,
  "shl lshr ashr": selectShift,
  "umin umax smin smax": selectExtremum,
  icmpmask: selectIntegerCompareMask,
  fcmpmask: selectFloatCompareMask,
  blend: selectBlend,
  maskbits: selectMaskBits,
  bitcast: conversions.selectBitcast,
  "zexthalf sexthalf": conversions.selectExtendHalf,
  "fpexthalf sitofphalf": conversions.selectHalfToDouble,
  truncpair: conversions.selectTruncatePair,
  "fptruncpair fptosipair": conversions.selectPairFromDouble,
  "sitofp uitofp": conversions.selectToFloat,
  "fptosi fptoui": conversions.selectToInteger,
};
