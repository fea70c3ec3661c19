/* The two wavelets of JPEG 2000, as lifting steps on the samples around an even one. A constant
 * passes the low band unchanged, and the high band doubles the highest frequency. */
#include "graph/spread.cl"

#define LIFT_REACH 4 /* of the 9/7 wavelet; the 5/3 reaches 2 */

typedef struct {
  Vector low;  /* at the even sample */
  Vector high; /* at the odd one after it */
} Bands;

/* An index beyond the ends is mirrored about the end samples. */
INLINE int mirror(const int index, const int length) {
  if (index >= 0 && index < length)
    return index;
  const int period = GREATER(2 * (length - 1), 1);
  const int phase = (index < 0 ? -index : index) % period;
  return phase < length ? phase : period - phase;
}

/* `s` points at the even sample. The samples are whole numbers, and so are the results. */
INLINE Bands lift_reversibly(const Vector *s) {
  const Integers before = convert_integers(s[-1]) - (convert_integers(s[-2] + s[0]) >> 1);
  const Integers after = convert_integers(s[1]) - (convert_integers(s[0] + s[2]) >> 1);
  return (Bands){s[0] + convert_vector((before + after + 2) >> 2), convert_vector(after)};
}

#define LIFT_ALPHA -1.586134342f
#define LIFT_BETA -0.052980119f
#define LIFT_GAMMA 0.882911076f
#define LIFT_DELTA 0.443506852f
#define LIFT_SCALE 1.230174105f

INLINE Bands lift_smoothly(const Vector *s) {
  Vector odd[4], even[3];
#pragma unroll
  for (int k = 0; k < 4; k++)
    odd[k] = s[2 * k - 3] + LIFT_ALPHA * (s[2 * k - 4] + s[2 * k - 2]);
#pragma unroll
  for (int k = 0; k < 3; k++)
    even[k] = s[2 * k - 2] + LIFT_BETA * (odd[k] + odd[k + 1]);
  const Vector before = odd[1] + LIFT_GAMMA * (even[0] + even[1]);
  const Vector after = odd[2] + LIFT_GAMMA * (even[1] + even[2]);
  return (Bands){(even[1] + LIFT_DELTA * (before + after)) * (1.0f / LIFT_SCALE),
                 after * LIFT_SCALE};
}
