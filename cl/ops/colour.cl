/* Conversions between sRGB, HSV and CIE L*a*b*. */
#include "graph/spread.cl"

/* Values are held to this before a power is taken, so that nothing overflows on the way. */
#define LARGEST 1e6f

INLINE Vector held(const Vector v) {
  return greater(lesser(v, LARGEST), -LARGEST);
}

/* `part` is 0 for the hue, 1 for the saturation and 2 for the value. */
INLINE Vector to_hsv(const Vector red, const Vector green, const Vector blue, const Vector part) {
  const Vector value = greater(red, greater(green, blue));
  const Vector chroma = value - lesser(red, lesser(green, blue));
  const Vector lean = value == red ? green - blue : value == green ? blue - red : red - green;
  const Vector from_red = green < blue ? (Vector)6.0f : (Vector)0.0f;
  const Vector start = value == red ? from_red : value == green ? (Vector)2.0f : (Vector)4.0f;
  const Vector hue = chroma > 0.0f ? (start + lean / chroma) / 6.0f : (Vector)0.0f;
  const Vector saturation = value > 0.0f ? chroma / value : (Vector)0.0f;
  return part == 0.0f ? hue : part == 1.0f ? saturation : value;
}

/* One channel: full within a sixth of a turn of its own hue, and least beyond a third. */
INLINE Vector from_hsv(const Vector hue, const Vector saturation, const Vector value,
                       const Vector own_hue) {
  const Vector away = magnitude(part_of_turn(part_of_turn(held(hue)) - own_hue));
  return value * (1.0f - saturation * greater(lesser(6.0f * away - 1.0f, 1.0f), 0.0f));
}

POINT_KERNEL(hsv_part, to_hsv(a, b, c, p))
POINT_KERNEL(hsv_channel, from_hsv(a, b, c, p))

INLINE Vector decode_srgb(const Vector v) {
  return v > 0.04045f ? exact_power((v + 0.055f) / 1.055f, 2.4f) : v / 12.92f;
}

INLINE Vector encode_srgb(const Vector v) {
  return v > 0.0031308f ? 1.055f * exact_power(v, 1.0f / 2.4f) - 0.055f : v * 12.92f;
}

/* A row of a matrix that keeps white white, in a form that leaves any grey exactly as it is. */
INLINE Vector mix_three(const Vector a, const Vector b, const Vector c, const Vector share_of_a,
                        const Vector share_of_c) {
  return b + (share_of_a * (a - b) + share_of_c * (c - b));
}

/* CIE's f(t), less its value at 0, so that black is exactly 0. */
INLINE Vector compress(const Vector t) {
  return t > 216.0f / 24389 ? exact_power(t, 1.0f / 3) - 4.0f / 29 : t * (841.0f / 108);
}

INLINE Vector expand(const Vector f) {
  const Vector root = f + 4.0f / 29;
  return f > 2.0f / 29 ? root * root * root : f * (108.0f / 841);
}

POINT_KERNEL(linear_light, decode_srgb(held(a)))
POINT_KERNEL(compressed_tristimulus, compress(mix_three(a, b, c, p, q)))
POINT_KERNEL(scaled_difference, (a - b) * q)
POINT_KERNEL(tristimulus, expand(held(a) / 1.16f + q * held(b)))
POINT_KERNEL(srgb_channel, encode_srgb(mix_three(a, b, c, p, q)))
