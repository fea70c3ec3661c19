/* Tan and Triggs's contrast equalisation, of an image that has been band-passed.
 *
 * They divide by mean(|x|^α)^(1/α), and then by mean(min(τ, |x|)^α)^(1/α). Both divisions together
 * are one by mean(min(τ^α·m, |x|^α))^(1/α), with m = mean(|x|^α), so one power serves for both. */
#include "graph/spread.cl"

#define ALPHA 0.1f

/* So small a power would count the rounding in a flat area as contrast. */
#define LEAST_CONTRAST 1e-5f

/* The arguments are m and τ. */
TILE_KERNEL(cap_contrast) {
  const Work work = FIND_TILE();
  global const float *source = input_plane(&work, 0);
  global float *result = output_plane(&work);
  const Vector cap = argument(&work, 0) * exact_power(argument(&work, 1), ALPHA);
  FOR_EACH_VECTOR (work, x, y)
    store(result + y * work.pitch + x, lesser(load(source + y * work.pitch + x), cap));
}

/* (1 + tanh(x / (τ·s))) / 2, where s is `mean` to the power of 1/α. */
INLINE Vector squash(const Vector x, const Vector mean, const Vector limit) {
  const Vector square = mean * mean;
  const Vector fifth = square * square * mean;
  const Vector gain = -2.0f / (limit * (fifth * fifth));
  return 1.0f / (1.0f + exact_exp(lesser(x * gain, 80.0f)));
}

POINT_KERNEL(weigh_contrast, exact_power(greater(magnitude(a), LEAST_CONTRAST), ALPHA))
POINT_KERNEL(squash_contrast, squash(a, p, q))
