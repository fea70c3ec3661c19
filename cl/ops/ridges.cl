/* Patterns of parallel ridges, such as a fingerprint's. An angle of 0..1 stands for half a turn. */
#include "ops/gather.cl"
#include "ops/neighbours.cl"

/* As in src/ops/ridges.c. */
#define SHORTEST_PERIOD 3.0f
#define LONGEST_PERIOD 30.0f
#define FILTER_REACH 2.5f

#define CALM 0.01f /* the energy of ridges too faint to count */

#define TWO_PI 6.28318531f
#define FAINT 1e-4f /* a level far below one step of a file's */

/* From the image and its blur; dark ridges come out positive. */
POINT_KERNEL(ridge_band, b - a)
POINT_KERNEL(ridge_amplitude, sqrt(2.0f * a))

/* `p` times the mean of `b`, in which each pixel counts by its own level, so that an empty
 * background does not lower it. `q` is the mean of b², and `r` that of b. */
#define SHARE_OF_TYPICAL (p * saturate(q / (r + FAINT)))
POINT_KERNEL(even_ridges, a / (b + SHARE_OF_TYPICAL + FAINT))
POINT_KERNEL(above_typical, b > SHARE_OF_TYPICAL + FAINT ? (Vector)1.0f : (Vector)0.0f)

/* From the texture's mask and the repetition. `r` is the mean of the former, and `s` that of what
 * is plainly ridged. */
POINT_KERNEL(plainly_ridged, b > 2.0f * p ? a : (Vector)0.0f)
POINT_KERNEL(keep_ridged, (b > p) & (s >= q * r) ? a : (Vector)0.0f)

INLINE Vector square_of(const Vector v) {
  return v * v;
}

TILE_KERNEL(slope_energy) {
  const Work work = FIND_TILE();
  global const float *source = input_plane(&work, 0);
  global float *result = output_plane(&work);
  FOR_EACH_VECTOR (work, x, y) {
    const Neighbourhood n = load_neighbourhood(&work, source, x, y);
    const Vector own = n.level.centre;
    store(result + y * work.pitch + x,
          0.5f * ((square_of(n.level.left - own) + square_of(n.level.right - own)) +
                  (square_of(n.above.centre - own) + square_of(n.below.centre - own))));
  }
}

/* Differences scale a wave of ω radians a pixel by s ≈ ω - ω³/32, on average over its directions.
 */
INLINE Vector period_of(const Vector slopes, const Vector levels) {
  const Vector s2 = lesser((slopes + 0.5f * FAINT) / (levels + FAINT), 8.0f);
  const Vector radians = sqrt(s2) * (1.0f + s2 * (1.0f / 32));
  return greater(TWO_PI / greater(radians, TWO_PI / LONGEST_PERIOD), SHORTEST_PERIOD);
}

POINT_KERNEL(ridge_period, period_of(a, b))

/* One pixel's Gabor filter: at (x, y) it is e^-(xx x² + 2 xy x y + yy y²) · e^2πi(u x + v y). */
typedef struct {
  Vector xx, xy, yy, u, v;
} Wavelet;

typedef struct {
  Vector real, imaginary;
} Complex;

INLINE Complex from_polar(const Vector exponent, const Vector turns) {
  const Vector size = exact_exp(exponent);
  return (Complex){size * exact_cosine(turns), size * exact_sine(turns)};
}

INLINE Complex times(const Complex a, const Complex b) {
  return (Complex){a.real * b.real - a.imaginary * b.imaginary,
                   a.real * b.imaginary + a.imaginary * b.real};
}

/* The second input is the angle. The third is the period, unless the third argument is. */
INLINE Vector load_turns(const Work *work, const int x, const int y) {
  const Vector angle = load_inside(input_plane(work, 1) + y * work->pitch, x, work->width);
  return 0.5f * greater(lesser(angle, 1.0f), 0.0f);
}

INLINE Vector load_period(const Work *work, const int x, const int y) {
  const Vector period = has_input(work, 2)
                            ? load_inside(input_plane(work, 2) + y * work->pitch, x, work->width)
                            : (Vector)argument(work, 2);
  return greater(lesser(period, LONGEST_PERIOD), SHORTEST_PERIOD);
}

INLINE Wavelet make_wavelet(const Vector turns, const Vector period, const float along,
                            const float across) {
  const Vector c = exact_cosine(turns);
  const Vector s = exact_sine(turns);
  const Vector frequency = 1.0f / period;
  const float a = 0.5f / (along * along);
  const float b = 0.5f / (across * across);
  return (Wavelet){a * c * c + b * s * s, (b - a) * c * s, a * s * s + b * c * c, frequency * s,
                   frequency * c};
}

/* Each pixel has a filter of its own, so no table can hold the weights. Along a row, each follows
 * from the last by two products; and a weight serves the opposite pixel too. */
INLINE Complex apply_wavelet(const Work *work, global const float *source, const int x, const int y,
                             const Wavelet w, const int reach, const bool inside) {
  global const float *centre = source + y * work->pitch + x;
  const Vector shrink = exact_exp(-2.0f * w.xx);
  const Complex turn = {exact_cosine(w.u), exact_sine(w.u)};
  Complex sum = {load_inside(centre - x, x, work->width), 0.0f};
  for (int dy = 0, last = reach; dy <= reach; dy++) {
    while (last * last + dy * dy > reach * reach)
      last--;
    const int first = dy == 0 ? 1 : -last;
    const float i = first, j = dy;
    Complex weight =
        from_polar(-(w.xx * (i * i) + w.xy * (2 * i * j) + w.yy * (j * j)), w.u * i + w.v * j);
    const Vector growth = exact_exp(-(w.xx * (2 * i + 1) + w.xy * (2 * j)));
    Complex ratio = {growth * turn.real, growth * turn.imaginary};
    for (int dx = first; dx <= last; dx++) {
      const long step = dy * work->pitch + dx;
      const Vector a = inside ? *(global const UnalignedVector *)(centre + step)
                              : load_near(work, source, x + dx, y + dy);
      const Vector b = inside ? *(global const UnalignedVector *)(centre - step)
                              : load_near(work, source, x - dx, y - dy);
      sum.real += weight.real * (a + b);
      sum.imaginary += weight.imaginary * (a - b);
      weight = times(weight, ratio);
      ratio = (Complex){ratio.real * shrink, ratio.imaginary * shrink};
    }
  }
  return sum;
}

/* The arguments are the two scales and the period. The second plane gets the response's size. */
TILE_KERNEL(filter_ridges) {
  const Work work = FIND_TILE();
  global const float *source = input_plane(&work, 0);
  const float along = argument(&work, 0);
  const float across = argument(&work, 1);
  const int reach = (int)ceil(FILTER_REACH * GREATER(along, across));
  const float gain = 2.0f / (TWO_PI * along * across);
  FOR_EACH_VECTOR (work, x, y) {
    const int at = y * work.pitch + x;
    const Wavelet w =
        make_wavelet(load_turns(&work, x, y), load_period(&work, x, y), along, across);
    const bool inside = GROUP_SIZE == 1 && x >= reach && x + LANES + reach <= work.width &&
                        y >= reach && y + reach < work.height;
    const Complex sum = inside ? apply_wavelet(&work, source, x, y, w, reach, true)
                               : apply_wavelet(&work, source, x, y, w, reach, false);
    store(output_plane(&work) + at, gain * sum.real);
    store(second_plane(&work) + at, gain * sqrt(square_of(sum.real) + square_of(sum.imaginary)));
  }
}

/* Linearly interpolated, at (`dx`, `dy`) from each pixel of a vector. */
INLINE Vector load_beside(const Work *work, global const float *plane, const int x, const int y,
                          const Vector dx, const Vector dy) {
  const Integers left = round_down(dx);
  const Integers top = round_down(dy);
  const Vector across = dx - convert_vector(left);
  const Vector down = dy - convert_vector(top);
  Vector rows[2];
  for (int r = 0; r < 2; r++) {
    const Integers start = held_below(top + y + r, work->height) * work->pitch;
    rows[r] =
        (1.0f - across) * gather(plane, start + held_below(LANE_INDEX + x + left, work->width)) +
        across * gather(plane, start + held_below(LANE_INDEX + x + left + 1, work->width));
  }
  return (1.0f - down) * rows[0] + down * rows[1];
}

/* The product of the two levels that lie half a period to either side, across the ridges. */
TILE_KERNEL(multiply_across) {
  const Work work = FIND_TILE();
  global const float *source = input_plane(&work, 0);
  FOR_EACH_VECTOR (work, x, y) {
    const Vector turns = load_turns(&work, x, y);
    const Vector half_period = 0.5f * load_period(&work, x, y);
    const Vector dx = half_period * exact_sine(turns);
    const Vector dy = half_period * exact_cosine(turns);
    store(output_plane(&work) + y * work.pitch + x,
          load_beside(&work, source, x, y, dx, dy) * load_beside(&work, source, x, y, -dx, -dy));
  }
}

POINT_KERNEL(ridge_repetition, greater(lesser(a / (b + CALM), 1.0f), 0.0f))

/* The argument says which plane of the input to copy. */
TILE_KERNEL(take_ridge_plane) {
  const Work work = FIND_TILE();
  global const float *source =
      input_plane(&work, 0) + (argument(&work, 0) > 0.0f ? work.job->plane_words : 0);
  FOR_EACH_VECTOR (work, x, y)
    store(output_plane(&work) + y * work.pitch + x, load(source + y * work.pitch + x));
}

/* From the blurred strength, the coherence and the mask. */
POINT_KERNEL(print_quality,
             c >= 0.5f ? lesser(greater(a * sqrt(magnitude(b)), 0.01f), 1.0f) : (Vector)0.0f)
