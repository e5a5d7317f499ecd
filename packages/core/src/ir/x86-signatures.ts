// The signatures of the intrinsics from SSE to AVX2, which follow from their names. A name is a set, a stem and perhaps a
// width. A stem has no dots here, and most end in the type of their lanes.
//
// `%i16` is a register of the name's width with such lanes. `V` is one with the stem's lanes, `M` has integers in their
// place, and `X` is `V` at 128 bits.

const LANES: Readonly<Record<string, string>> = { b: "i8", w: "i16", d: "i32", q: "i64", ps: "f32", ss: "f32" };

// biome-ignore format: one family a line
const ROWS: readonly (readonly [stems: RegExp, signature: string])[] = [
  [/^(r(cp|sqrt)[ps]s|phminposuw)$/, "V = V"],
  [/^((addsub|hadd|hsub|max|min)[ps][sd]|p(avg|sign|shuf|h(add|sub)s?|mulh(u|rs)?|s(ll|rl|ra)v)[bwdq]|permd)$/, "V = V V"],
  [/^(p?blendv(b|p[sd])|vfmaddsubp[sd])$/, "V = V V V"],
  [/^(cmp|dp|insert)[ps][sd]$/, "V = V V i8!"],
  [/^(permps|vpermilvarp[sd])$/, "V = V M"],
  [/^ps(ll|rl|ra)[wdq]$/, "V = V X"], [/^ps(ll|rl|ra)i[wdq]$/, "V = V i32"],
  [/^roundp[sd]$/, "V = V i32!"], [/^rounds[sd]$/, "V = V V i32!"],
  [/^(u?comi(n?eq|[gl][te])s|vtest(c|z|nzc)p)[sd]$/, "i32 = V V"], [/^ptest(c|z|nzc)$/, "i32 = %i64 %i64"],
  [/^p?movmsk(b|p[sd])$/, "i32 = V"],
  [/^pack[su]sdw$/, "%i16 = %i32 %i32"], [/^pack[su]swb$/, "%i8 = %i16 %i16"],
  [/^pmaddwd$/, "%i32 = %i16 %i16"], [/^pmaddubsw$/, "%i16 = %i8 %i8"],
  [/^psadbw$/, "%i64 = %i8 %i8"], [/^mpsadbw$/, "%i16 = %i8 %i8 i8!"],
  [/^cvtt?ps2dq$/, "%i32 = %f32"], [/^cvtt?pd2dq$/, "v4i32 = %f64"], [/^cvtpd2ps$/, "v4f32 = %f64"],
  [/^cvtt?ss2si$/, "i32 = v4f32"], [/^cvtt?ss2si64$/, "i64 = v4f32"], [/^cvtsd2ss$/, "v4f32 = v4f32 v2f64"],
  [/^cvtt?sd2si$/, "i32 = v2f64"], [/^cvtt?sd2si64$/, "i64 = v2f64"], [/^vcvtps2ph$/, "v8i16 = %f32 i32!"],
  [/^pcmpestri[acosz]?$/, "i32 = %i8 i32 %i8 i32 i8!"], [/^pcmpestrm$/, "%i8 = %i8 i32 %i8 i32 i8!"],
  [/^pcmpistri[acosz]?$/, "i32 = %i8 %i8 i8!"], [/^pcmpistrm$/, "%i8 = %i8 %i8 i8!"],
  [/^aes(enc|dec)(last)?$/, "%i64 = %i64 %i64"], [/^aesimc$/, "%i64 = %i64"], [/^aeskeygenassist$/, "%i64 = %i64 i8!"],
  [/^pclmulqdq$/, "%i64 = %i64 %i64 i8!"], [/^sha(1nexte|(1|256)msg[12])$/, "%i32 = %i32 %i32"],
  [/^sha1rnds4$/, "%i32 = %i32 %i32 i8!"], [/^sha256rnds2$/, "%i32 = %i32 %i32 %i32"],
  [/^maskload([dq]|p[sd])$/, "V = ptr M"], [/^maskstore([dq]|p[sd])$/, "= ptr M V"],
  [/^ldudq$/, "%i8 = ptr"], [/^maskmovdqu$/, "= %i8 %i8 ptr"],
  [/^gatherd(d|ps)$/, "V = V ptr %i32 V i8!"], [/^gatherd(q|pd)$/, "V = V ptr v4i32 V i8!"],
  [/^gatherq(d|ps)$/, "X = X ptr %i64 X i8!"], [/^gatherq(q|pd)$/, "V = V ptr %i64 V i8!"],
  [/^(bextr|bzhi|pdep|pext|crc3232)32$/, "i32 = i32 i32"], [/^(bextr|bzhi|pdep|pext|crc3264)64$/, "i64 = i64 i64"],
  [/^crc32328$/, "i32 = i32 i8"], [/^crc323216$/, "i32 = i32 i16"],
  [/^(addcarry|subborrow)32$/, "i8 i32 = i8 i32 i32"], [/^(addcarry|subborrow)64$/, "i8 i64 = i8 i64 i64"],
  [/^([lms]fence|pause|vzero(all|upper))$/, "="], [/^(clflush|(ld|st)mxcsr)$/, "= ptr"],
  [/^monitor$/, "= ptr i32 i32"], [/^mwait$/, "= i32 i32"], [/^rdtsc$/, "i64 ="], [/^xgetbv$/, "i64 = i32"],
];

/** What SSSE3 has without a width, and SSE's `pshuf.w`, are on MMX registers. */
const NAME = /^x86\.(?:(?:sse(?!\.pshuf)\d*|ssse3(?=.*128)|avx2?|aesni|bmi|fma)\.)?(.*?)(?:128|256)?$/;
const IS_WIDE = /\.256$|^x86\.avx2\.(?!gather|mask|ps..v)/;

/** @internal The signature of such an intrinsic, in the notation of the general table; none for any other name. */
export function x86SignatureOf(intrinsic: string): string | undefined {
  const stem = NAME.exec(intrinsic)![1].replaceAll(".", "");
  const width = IS_WIDE.test(intrinsic) ? 256 : 128;
  const lane = LANES[/[ps][sd]$|.$/.exec(stem)?.[0] ?? ""] ?? "f64";
  const vector = (bits: number, of: string): string => `v${bits / Number(of.slice(1))}${of}`;
  return ROWS.find(([stems]) => stems.test(stem))?.[1].replace(/[VMX]|%(\w+)/g, (word, given = lane) =>
    vector(word === "X" ? 128 : width, word === "M" ? lane.replace("f", "i") : given),
  );
}
