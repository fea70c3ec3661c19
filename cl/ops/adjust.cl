/* Point operators for adjusting a picture by eye. */
#include "graph/spread.cl"

INLINE Vector signed_power(const Vector v, const Vector exponent) {
  const Vector power = exact_power(magnitude(v), exponent);
  return v < 0.0f ? -power : power;
}

INLINE Vector interpolate(const Vector from, const Vector to, const Vector share) {
  return (1.0f - share) * from + share * to;
}

/* Halves, so that the difference of any two floats is finite. */
INLINE Vector share_between(const Vector v, const Vector black, const Vector white) {
  const Vector span = 0.5f * white - 0.5f * black;
  const Vector share = greater(lesser((0.5f * v - 0.5f * black) / span, 1.0f), 0.0f);
  return span != 0.0f ? share : v > black ? (Vector)1.0f : (Vector)0.0f;
}

/* Detail is shrunk by the threshold rather than cut at it, which would draw contours. */
INLINE Vector sharpen(const Vector v, const Vector blurred, const Vector amount,
                      const Vector threshold) {
  const Vector detail = saturate(v - blurred);
  return v + amount * (detail - greater(lesser(detail, threshold), -threshold));
}

/* As in src/ops/arithmetic.c. */
enum {
  BLEND_NORMAL,
  BLEND_MULTIPLY,
  BLEND_SCREEN,
  BLEND_OVERLAY,
  BLEND_DIFFERENCE
};

INLINE Vector combine(const Vector a, const Vector b, const int mode) {
  const Vector product = a * b;
  const Vector shade = (1.0f - a) * (1.0f - b);
  if (mode == BLEND_MULTIPLY)
    return product;
  if (mode == BLEND_SCREEN)
    return 1.0f - shade;
  if (mode == BLEND_OVERLAY)
    return a < 0.5f ? 2.0f * product : 1.0f - 2.0f * shade;
  return mode == BLEND_DIFFERENCE ? magnitude(a - b) : b;
}

POINT_KERNEL(gamma_curve, signed_power(a, p))
POINT_KERNEL(stretch_levels, interpolate(r, s, share_between(a, p, q)))
POINT_KERNEL(unsharp_mask, sharpen(a, b, p, q))

/* `r` is 1 in place of an absent opacity `c`. */
POINT_KERNEL(blend, interpolate(a, saturate(combine(a, b, (int)q.s0)),
                                greater(lesser(c + r, 1.0f), 0.0f) * p))
