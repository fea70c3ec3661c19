/* Vectors of LANES pixels, and arithmetic that gives the same bits on every device.
 *
 * Only + - * / and sqrt are exactly rounded everywhere, so exp and log are built from those. The
 * built-in min, max and vload are avoided too: PoCL does not always inline them, and their
 * treatment of NaN and signed zeros varies. */
#pragma OPENCL FP_CONTRACT OFF

#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define INLINE static inline __attribute__((always_inline))

typedef JOIN(float, LANES) Vector;
typedef JOIN(int, LANES) Integers;
typedef Vector __attribute__((aligned(4))) UnalignedVector;

#define as_vector JOIN(as_float, LANES)
#define as_integers JOIN(as_int, LANES)
#define convert_vector JOIN(convert_float, LANES)
#define convert_integers JOIN(convert_int, LANES)

/* For kernels that must take the lanes one by one. */
typedef union {
  Vector vector;
  Integers integers;
  float number[LANES];
  int integer[LANES];
} Lanes;

#define LANE_INDEX_16 (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
#if LANES == 16
#define LANE_INDEX LANE_INDEX_16
#define SHIFT_IN_LEFT(pixel, v) (Vector)(pixel, v.s01234567, v.s89ab, v.scd, v.se)
#define SHIFT_IN_RIGHT(v, pixel) (Vector)(v.s12345678, v.s9abc, v.sde, v.sf, pixel)
#elif LANES == 4
#define LANE_INDEX (int4)(0, 1, 2, 3)
#define SHIFT_IN_LEFT(pixel, v) (Vector)(pixel, v.s012)
#define SHIFT_IN_RIGHT(v, pixel) (Vector)(v.s123, pixel)
#endif

/* For scalars and vectors alike. */
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define CLAMPED(value, low, high) GREATER(LESSER(value, high), low)

INLINE Vector lesser(const Vector a, const Vector b) {
  return LESSER(a, b);
}

INLINE Vector greater(const Vector a, const Vector b) {
  return GREATER(a, b);
}

INLINE Vector magnitude(const Vector v) {
  return as_vector(as_integers(v) & 0x7fffffff);
}

/* Overflow ends at the largest float. So does NaN, which only an overflow can have made. */
INLINE Vector saturate(const Vector v) {
  return greater(lesser(v, FLT_MAX), -FLT_MAX);
}

INLINE float saturate_number(const float number) {
  return CLAMPED(number, -FLT_MAX, FLT_MAX);
}

/* `address` is a multiple of LANES words into the pool. */
INLINE Vector load(global const float *address) {
  return *(global const Vector *)address;
}

INLINE void store(global float *address, const Vector v) {
  *(global Vector *)address = saturate(v);
}

/* The vector at `x`, with the row's last pixel in the lanes beyond its end. */
INLINE Vector load_inside(global const float *row, const int x, const int width) {
  const Vector v = load(row + x);
  if (x + LANES <= width)
    return v;
  return LANE_INDEX < width - x ? v : (Vector)row[width - 1];
}

/* ln 2 in two parts, of which the first has so few bits that its multiples are exact. */
#define LN2_HIGH 0.693359375f
#define LN2_LOW -2.12194440e-4f

/* e^x = 2^n e^r with |r| ≤ ln 2 / 2. x is held to where the result is a normal float. */
INLINE Vector exact_exp(const Vector given) {
  const float rounder = 0x1.8p23f; /* adding it leaves the nearest integer in the low bits */
  const Vector x = greater(lesser(given, 88.0f), -87.0f);
  const Vector shifted = x * 1.44269504f + rounder;
  const Vector n = shifted - rounder;
  const Vector r = x - n * LN2_HIGH - n * LN2_LOW;
  Vector series = r * (1.0f / 5040) + 1.0f / 720;
  series = series * r + 1.0f / 120;
  series = series * r + 1.0f / 24;
  series = series * r + 1.0f / 6;
  series = series * r + 0.5f;
  series = series * r + 1.0f;
  series = series * r + 1.0f;
  return series * as_vector((as_integers(shifted) - as_int(rounder) + 127) << 23);
}

/* ln x = n ln 2 + 2 artanh((m - 1) / (m + 1)) with √½ ≤ m < √2, for a normal x above 0. */
INLINE Vector exact_log(const Vector x) {
  const Integers exponent = (as_integers(x) - as_int(0.70710678f)) >> 23;
  const Vector m = as_vector(as_integers(x) - exponent * (1 << 23));
  const Vector s = (m - 1.0f) / (m + 1.0f);
  const Vector s2 = s * s;
  Vector series = s2 * (2.0f / 9) + 2.0f / 7;
  series = series * s2 + 2.0f / 5;
  series = series * s2 + 2.0f / 3;
  series = series * s2 + 2.0f;
  const Vector n = convert_vector(exponent);
  return n * LN2_HIGH + (series * s + n * LN2_LOW);
}

/* base^exponent, and 0 for a base that is not a normal number above 0. */
INLINE Vector exact_power(const Vector base, const Vector exponent) {
  return base >= FLT_MIN ? exact_exp(exponent * exact_log(greater(base, FLT_MIN))) : (Vector)0.0f;
}

/* What is left of `turns` after the nearest whole number, which must be below 2^22. */
INLINE Vector part_of_turn(const Vector turns) {
  const float rounder = 0x1.8p23f;
  return turns - ((turns + rounder) - rounder);
}

/* sin 2πt. Counting in turns makes the reduction to a quarter turn exact. */
INLINE Vector exact_sine(const Vector turns) {
  const Vector t = part_of_turn(turns);
  const Vector x = 6.28318531f * (t > 0.25f ? 0.5f - t : t < -0.25f ? -0.5f - t : t);
  const Vector x2 = x * x;
  Vector series = x2 * (1.0f / 6227020800.0f) - 1.0f / 39916800;
  series = series * x2 + 1.0f / 362880;
  series = series * x2 - 1.0f / 5040;
  series = series * x2 + 1.0f / 120;
  series = series * x2 - 1.0f / 6;
  return x + x * x2 * series;
}

INLINE Vector exact_cosine(const Vector turns) {
  return exact_sine(0.25f - magnitude(part_of_turn(turns)));
}

/* The direction of (x, y) in turns, from -½ to ½, and 0 for (0, 0). Symmetry leaves an angle within
 * 1/16 of a turn of an axis or a diagonal, where the series is short. */
INLINE Vector exact_arctangent(const Vector y, const Vector x) {
  const Vector low = lesser(magnitude(x), magnitude(y));
  const Vector high = greater(magnitude(x), magnitude(y));
  const Integers diagonal = low > 0.41421356f * high;
  const Vector divisor = diagonal ? low + high : high;
  const Vector t = (diagonal ? low - high : low) / (divisor > 0.0f ? divisor : (Vector)1.0f);
  const Vector t2 = t * t;
  Vector series = t2 * (-1.0f / 15) + 1.0f / 13;
  series = series * t2 - 1.0f / 11;
  series = series * t2 + 1.0f / 9;
  series = series * t2 - 1.0f / 7;
  series = series * t2 + 1.0f / 5;
  series = series * t2 - 1.0f / 3;
  Vector turns = 0.159154943f * (t + t * t2 * series);
  turns = diagonal ? turns + 0.125f : turns;
  turns = magnitude(y) > magnitude(x) ? 0.25f - turns : turns;
  turns = x < 0.0f ? 0.5f - turns : turns;
  return y < 0.0f ? -turns : turns;
}
