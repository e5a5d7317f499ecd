// The SSE and SSE2 intrinsics that are not plain IR give what they give under gcc.
// peer: gcc
#include <string.h>
#include <x86intrin.h>
#ifdef PEER
#define MINE(name) peer_##name
#else
#define MINE(name) own_##name
#endif
#define PUT(value) { __typeof__(value) v = value; memcpy(out++, &v, sizeof v); }
#define EACH(F, a, b) F(a) F(b)
#define ON_INTEGERS(name) PUT(_mm_##name(i, j))
#define ON_FLOATS(name) PUT(_mm_##name##_ps(f, g)) PUT(_mm_##name##_ss(f, g)) PUT(_mm_##name##_pd(d, e)) PUT(_mm_##name##_sd(d, e))
#define SHIFT(name, lanes) PUT(_mm_##name##_##lanes(i, count)) PUT(_mm_##name##i_##lanes(i, 3)) PUT(_mm_##name##i_##lanes(i, n))
#define ORDER(name) PUT(_mm_comi##name##_ss(g, h)) PUT(_mm_ucomi##name##_sd(e, _mm_cvtps_pd(h)))

void MINE(compute)(__m128i *out, __m128i i, __m128i j, __m128 f, const __m128 *more, int n) {
  __m128 g = more[0], h = more[1];
  __m128d d = _mm_cvtps_pd(f), e = _mm_cvtps_pd(g);
  __m128i count = _mm_cvtsi32_si128(n);
  EACH(ON_INTEGERS, madd_epi16, sad_epu8) EACH(ON_INTEGERS, avg_epu8, avg_epu16)
  EACH(ON_INTEGERS, mulhi_epi16, mulhi_epu16) EACH(ON_INTEGERS, packs_epi16, packs_epi32)
  EACH(ON_INTEGERS, packus_epi16, mul_epu32) EACH(ON_INTEGERS, adds_epi8, subs_epu16)
  EACH(ON_FLOATS, min, max) EACH(ON_FLOATS, cmplt, cmpnle) EACH(ON_FLOATS, cmpeq, cmpunord)
  SHIFT(sll, epi16) SHIFT(sll, epi32) SHIFT(sll, epi64) SHIFT(srl, epi16) SHIFT(srl, epi32) SHIFT(srl, epi64)
  SHIFT(sra, epi16) SHIFT(sra, epi32)
  EACH(ORDER, eq, neq) EACH(ORDER, lt, le) EACH(ORDER, gt, ge)
  PUT(_mm_rcp_ps(g)) PUT(_mm_rcp_ss(g)) PUT(_mm_rsqrt_ps(h)) PUT(_mm_rsqrt_ss(h))
  PUT(_mm_cvtps_epi32(g)) PUT(_mm_cvttps_epi32(g)) PUT(_mm_cvtpd_epi32(e)) PUT(_mm_cvttpd_epi32(e))
  PUT(_mm_cvtpd_ps(e)) PUT(_mm_cvtsd_ss(h, e))
  PUT(_mm_cvtss_si32(g)) PUT(_mm_cvttss_si32(g)) PUT(_mm_cvtsd_si32(e)) PUT(_mm_cvttsd_si32(e))
  PUT(_mm_movemask_epi8(i)) PUT(_mm_movemask_ps(g)) PUT(_mm_movemask_pd(e))
  unsigned word;
  PUT(_addcarry_u32(n, _mm_cvtsi128_si32(i), _mm_cvtsi128_si32(j), &word)) PUT(word)
  PUT(_subborrow_u32(n, _mm_cvtsi128_si32(i), _mm_cvtsi128_si32(j), &word)) PUT(word)
  _mm_maskmoveu_si128(i, j, (char *)out++);
  _mm_stream_si128(out++, i);
  _mm_prefetch(out, _MM_HINT_T1);
  _mm_clflush(out);
  _mm_sfence(), _mm_lfence(), _mm_mfence(), _mm_pause();
  _mm_setcsr(_mm_getcsr());
  PUT(__rdtsc() != 0)
}

#ifndef PEER
__typeof__(own_compute) peer_compute;
int main(void) {
  static __m128i ours[128], theirs[128];
  __m128i i = _mm_set_epi32(-1, 0x7fff8000, 12345, -987654321), j = _mm_set_epi32(77, -5, 0x80ff017f, 3);
  for (int n = 0; n < 70; n++) {
    __m128 f = _mm_set_ps(1, -0.0f, n, n % 5 ? n / 3.0f : __builtin_nanf(""));
    __m128 more[] = {_mm_set_ps(3e9f, 0, -n / 4.0f, n % 7 - 2.5f), _mm_set_ps(4, 3, 2, n % 3 + 0.5f)};
    own_compute(ours, i, j, f, more, n);
    peer_compute(theirs, i, j, f, more, n);
    for (int k = 0; k < 128; k++) if (memcmp(ours + k, theirs + k, 16)) return k + 1;
    j = _mm_xor_si128(_mm_slli_epi32(j, 3), i);
    i = _mm_add_epi32(_mm_shuffle_epi32(i, 0x39), j);
  }
  return 0;
}
#endif
