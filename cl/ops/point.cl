/* Operators that look at one pixel at a time. */
#include "graph/spread.cl"

/* A divisor below this counts as zero. */
#define NEGLIGIBLE 1e-6f

INLINE Vector protected_quotient(const Vector dividend, const Vector divisor) {
  return magnitude(divisor) < NEGLIGIBLE ? (Vector)0.0f : dividend / divisor;
}

POINT_KERNEL(negative, 1.0f - a)
POINT_KERNEL(absolute, magnitude(a))
POINT_KERNEL(square_root, sqrt(magnitude(a)))
POINT_KERNEL(logarithm, exact_log(greater(magnitude(a) + p, NEGLIGIBLE)))
POINT_KERNEL(exponential, exact_exp(a))
POINT_KERNEL(add, a + b)
POINT_KERNEL(subtract, a - b)
POINT_KERNEL(multiply, (a * b))
POINT_KERNEL(divide, protected_quotient(a, b))
POINT_KERNEL(lesser_of, lesser(a, b))
POINT_KERNEL(greater_of, greater(a, b))
POINT_KERNEL(normalised_difference, protected_quotient(a - b, magnitude(a) + magnitude(b)))
POINT_KERNEL(standardise, protected_quotient(a - p, q))

/* Where the score `a` beats the best so far, `b`, the class `q` replaces the class so far, `c`.
 * With no more than `a`, `p` and a `q` of 1, that is a threshold. */
POINT_KERNEL(overtake, a > b ? q : c)

/* The softmax, as 1 / Σ e^(score - own score), which cannot overflow: `add_odds` adds the term of
 * one class to `c`, and `probability` that of the background. The result stays a normal number. */
POINT_KERNEL(add_odds, c + exact_exp(a - b))
POINT_KERNEL(probability, 1.0f / lesser(a + exact_exp(-b), 1e30f))

/* From the highest score, a class's blurred probability, and the highest of those. */
POINT_KERNEL(follow_consensus, a + exact_log((b + 1e-6f) / (c + 1e-6f)))

/* From the local means of x and of x². */
POINT_KERNEL(deviation_from_means, sqrt(greater(b - a * a, 0.0f)))

/* (λ1 - λ2) / (λ1 + λ2) of the tensor [a c; c b]. */
POINT_KERNEL(tensor_coherence,
             lesser(protected_quotient(sqrt((a - b) * (a - b) + 4.0f * c * c), a + b), 1.0f))

/* The table has an x, a y and the slope that follows, for each point. A pixel compares itself with
 * every point, which needs no gather and, for the usual 16 points, beats a search. A second input
 * is added to the result. */
TILE_KERNEL(curve) {
  const Work work = FIND_TILE();
  global const float *source = input_plane(&work, 0);
  global float *result = output_plane(&work);
  global const float *points = table(&work);
  const int length = work.job->table_length;
  FOR_EACH_VECTOR (work, x, y) {
    const int at = y * work.pitch + x;
    const Vector value = greater(lesser(load(source + at), points[length - 3]), points[0]);
    Vector start_x = points[0];
    Vector start_y = points[1];
    Vector slope = points[2];
    for (int i = 3; i < length; i += 3) {
      const Integers beyond = value >= points[i];
      start_x = beyond ? (Vector)points[i] : start_x;
      start_y = beyond ? (Vector)points[i + 1] : start_y;
      slope = beyond ? (Vector)points[i + 2] : slope;
    }
    const Vector level = start_y + slope * (value - start_x);
    store(result + at,
          has_input(&work, 1) ? load(input_plane(&work, 1) + at) + saturate(level) : level);
  }
}
