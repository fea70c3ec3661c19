/* Operators on a pixel's 3×3 neighbourhood. */
#include "ops/neighbours.cl"

/* A kernel that maps each neighbourhood `n` with `function`(n, first argument, second argument). */
#define STENCIL_KERNEL(name, function)                                                             \
  TILE_KERNEL(name) {                                                                              \
    const Work work = FIND_TILE();                                                                 \
    global const float *source = input_plane(&work, 0);                                            \
    global float *result = output_plane(&work);                                                    \
    const float p = argument(&work, 0);                                                            \
    const float q = argument(&work, 1);                                                            \
    FOR_EACH_VECTOR (work, x, y)                                                                   \
      store(result + y * work.pitch + x, function(load_neighbourhood(&work, source, x, y), p, q)); \
  }

/* As EspSobelPart in src/ops/steps.h. */
enum {
  SOBEL_EUCLIDEAN,
  SOBEL_MANHATTAN,
  SOBEL_X,
  SOBEL_Y
};

INLINE Vector sobel_at(const Neighbourhood n, const float part, const float unused) {
  const Vector dx = (n.above.right - n.above.left) + (n.below.right - n.below.left) +
                    2.0f * (n.level.right - n.level.left);
  const Vector dy = (n.below.left - n.above.left) + (n.below.right - n.above.right) +
                    2.0f * (n.below.centre - n.above.centre);
  if (part == SOBEL_EUCLIDEAN)
    return sqrt(dx * dx + dy * dy);
  if (part == SOBEL_MANHATTAN)
    return magnitude(dx) + magnitude(dy);
  return part == SOBEL_X ? dx : dy;
}

/* Summed in pairs, so that a flat area gives exactly 0. */
INLINE Vector high_pass_at(const Neighbourhood n, const float unused, const float unused_too) {
  const Vector corners = (n.above.left + n.above.right) + (n.below.left + n.below.right);
  const Vector sides = (n.above.centre + n.below.centre) + (n.level.left + n.level.right);
  return 8.0f * n.level.centre - (corners + sides);
}

/* The larger eigenvalue for a `sign` of 1 and the smaller for -1, times σ². */
INLINE Vector hessian_at(const Neighbourhood n, const float sigma, const float sign) {
  const Vector xx = (n.level.left - n.level.centre) + (n.level.right - n.level.centre);
  const Vector yy = (n.above.centre - n.level.centre) + (n.below.centre - n.level.centre);
  const Vector xy = 0.25f * ((n.below.right - n.below.left) - (n.above.right - n.above.left));
  const Vector half_gap = 0.5f * (xx - yy);
  return sigma * sigma * (0.5f * (xx + yy) + sign * sqrt(half_gap * half_gap + xy * xy));
}

INLINE Vector binomial_of(const Vector before, const Vector centre, const Vector after) {
  return 0.25f * (before + after) + 0.5f * centre;
}

INLINE Vector binomial_at(const Neighbourhood n, const float unused, const float unused_too) {
  return binomial_of(binomial_of(n.above.left, n.above.centre, n.above.right),
                     binomial_of(n.level.left, n.level.centre, n.level.right),
                     binomial_of(n.below.left, n.below.centre, n.below.right));
}

STENCIL_KERNEL(binomial, binomial_at)
STENCIL_KERNEL(sobel, sobel_at)
STENCIL_KERNEL(high_pass, high_pass_at)
STENCIL_KERNEL(hessian_eigenvalue, hessian_at)
