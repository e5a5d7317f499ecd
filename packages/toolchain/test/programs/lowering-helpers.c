// The helpers that Ordo supplies in place of libgcc: double-word division, complex arithmetic and integer powers.
// libs: -lm
#ifdef __SIZEOF_INT128__
typedef unsigned __int128 Unsigned;
typedef __int128 Signed;
#else
typedef unsigned long long Unsigned;
typedef long long Signed;
#endif
enum { BITS = sizeof(Unsigned) * 8 };

static unsigned state = 1;
static unsigned next(void) { return (state = state * 1664525 + 1013904223) >> 16; }

// Runs of zeros and ones are what make a digit's estimate wrong.
static Unsigned awkward(void) {
  Unsigned value = 0;
  for (int i = 0; i < BITS / 16; i++) {
    unsigned kinds[] = {0, 0xffff, 0x8000, 0x7fff, next(), next()};
    value = value << 16 | kinds[next() % 6];
  }
  return next() % 2 ? value : value >> next() % BITS;
}

static Unsigned bitByBit(Unsigned a, Unsigned b) {
  Unsigned quotient = 0;
  for (int i = BITS - 1; i >= 0; i--)
    if (a >> i >= b) a -= b << i, quotient |= (Unsigned)1 << i;
  return quotient;
}

static int divides(void) {
  for (int i = 0; i < 50000; i++) {
    volatile Unsigned a = awkward(), b = awkward();
    if (b == 0) continue;
    Unsigned quotient = bitByBit(a, b);
    if (a / b != quotient || a % b != a - quotient * b) return 0;
    volatile Signed x = a >> 1, y = (b >> 1) | 1;
    Signed q = bitByBit(x, y);
    if (-x / y != -q || x / -y != -q || -x / -y != q || -x % y != q * y - x || x % -y != x - q * y) return 0;
  }
  return 1;
}

#define COMPLEX(name, T)                                                                       \
  static int name(void) {                                                                      \
    volatile _Complex T a = __builtin_complex((T)3, (T)4), b = __builtin_complex((T)1, (T)-2); \
    volatile _Complex T wild = __builtin_complex((T)__builtin_inf(), (T)__builtin_nan("")), zero = 0; \
    if (a * b != __builtin_complex((T)11, (T)-2) || a / b != __builtin_complex((T)-1, (T)2)) return 0; \
    if (a * b / a != b || a / wild != 0) return 0;                                             \
    return __builtin_isinf(__real__(wild * a)) && __builtin_isinf(__real__(wild / a)) &&       \
           __builtin_isinf(__real__(a / zero));                                                \
  }
COMPLEX(singles, float)
COMPLEX(doubles, double)
COMPLEX(extendeds, long double)
COMPLEX(quads, __float128)

int main(void) {
  volatile int five = 5, minusThree = -3, zero = 0;
  if (!divides()) return 1;
  if (!singles() || !doubles() || !extendeds() || !quads()) return 2;
  return __builtin_powi(3, five) != 243 || __builtin_powif(2, minusThree) != 0.125f || __builtin_powil(7, zero) != 1;
}
