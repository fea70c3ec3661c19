/* The flow field, from averaged squared gradients. Squaring a gradient as a complex number doubles
 * its angle, so the gradients on the two sides of a ridge add up and do not cancel. */
#include "ops/gather.cl"

#define LEAST_ENERGY 1e-12f

/* |g|² cos 2θ, |g|² sin 2θ and |g|², where θ is at right angles to a gradient whose y is down. */
#define SQUARE_COSINE(x, y) ((y) * (y) - (x) * (x))
#define SQUARE_SINE(x, y) (2.0f * (x) * (y))
#define SQUARE_ENERGY(x, y) ((x) * (x) + (y) * (y))

/* In half turns, from 0 to below 1. */
INLINE Vector angle_of(const Vector cosine, const Vector sine) {
  const Vector turns = exact_arctangent(sine, cosine);
  const Vector angle = turns < 0.0f ? turns + 1.0f : turns;
  return angle < 1.0f ? angle : (Vector)0.0f;
}

INLINE Vector coherence_of(const Vector cosine, const Vector sine, const Vector energy) {
  const Vector share = sqrt(cosine * cosine + sine * sine) / greater(energy, LEAST_ENERGY);
  return energy < LEAST_ENERGY ? (Vector)0.0f : lesser(share, 1.0f);
}

POINT_KERNEL(square_cosine, SQUARE_COSINE(a, b))
POINT_KERNEL(square_sine, SQUARE_SINE(a, b))
POINT_KERNEL(square_energy, SQUARE_ENERGY(a, b))
POINT_KERNEL(flow_angle, angle_of(a, b))
POINT_KERNEL(flow_coherence, coherence_of(a, b, c))

/* Blocks take three steps, whose first argument is the size. Only this one reads whole images, and
 * it reads along the rows: it gives three planes, with the means down each column of a block. */
TILE_KERNEL(square_block_columns) {
  const Work work = FIND_TILE();
  const EspFrame source = source_frame(&work);
  global const float *across = input(&work, 0) + source.offset;
  global const float *down = input(&work, 1) + source.offset;
  global float *result = output_plane(&work);
  const size_t plane = work.job->plane_words;
  const int size = (int)argument(&work, 0);
  FOR_EACH_VECTOR (work, x, y) {
    const int rows = LESSER(size, (int)source.height - y * size);
    Vector cosine = 0.0f;
    Vector sine = 0.0f;
    Vector energy = 0.0f;
    for (int row = 0; row < rows; row++) {
      const int at = (y * size + row) * work.pitch + x;
      const Vector a = load(across + at);
      const Vector b = load(down + at);
      cosine += SQUARE_COSINE(a, b);
      sine += SQUARE_SINE(a, b);
      energy += SQUARE_ENERGY(a, b);
    }
    global float *means = result + y * work.pitch + x;
    store(means, cosine / (float)rows);
    store(means + plane, sine / (float)rows);
    store(means + 2 * plane, energy / (float)rows);
  }
}

/* The mean of `count` pixels from `first` on. */
INLINE Vector mean_of_run(global const float *row, const Integers first, const Integers count,
                          const int size) {
  Vector sum = 0.0f;
  for (int i = 0; i < size; i++)
    sum += i < count ? gather(row, first + LESSER((Integers)i, count - 1)) : (Vector)0.0f;
  return sum / convert_vector(count);
}

/* Gives a pixel for each block: its angle or, if the second argument is 1, its coherence. */
TILE_KERNEL(flow_of_blocks) {
  const Work work = FIND_TILE();
  const EspFrame source = source_frame(&work);
  global const float *means = input(&work, 0) + source.offset;
  global float *result = output_plane(&work);
  const size_t plane = work.job->plane_words;
  const int size = (int)argument(&work, 0);
  FOR_EACH_VECTOR (work, x, y) {
    global const float *row = means + y * source.pitch;
    const Integers first = held_below(LANE_INDEX + x, work.width) * size;
    const Integers count = LESSER((int)source.width - first, (Integers)size);
    const Vector cosine = mean_of_run(row, first, count, size);
    const Vector sine = mean_of_run(row + plane, first, count, size);
    store(result + y * work.pitch + x,
          argument(&work, 1) == 0.0f
              ? angle_of(cosine, sine)
              : coherence_of(cosine, sine, mean_of_run(row + 2 * plane, first, count, size)));
  }
}

/* Repeats each pixel over its block. */
TILE_KERNEL(fill_blocks) {
  const Work work = FIND_TILE();
  const EspFrame source = source_frame(&work);
  global const float *blocks = input(&work, 0) + source.offset;
  global float *result = output_plane(&work);
  const int size = (int)argument(&work, 0);
  FOR_EACH_COLUMN (x, work.left, work.right) {
    const Integers columns = held_below(LANE_INDEX + x, work.width) / size;
    for (int y = work.top + ITEM_Y; y < work.bottom;) {
      const int block = y / size;
      const Vector value = gather(blocks + block * source.pitch, columns);
      for (; y < LESSER((block + 1) * size, work.bottom); y += GROUP_HEIGHT)
        store(result + y * work.pitch + x, value);
    }
  }
}

/* How much of each pixel the stroke of its cell covers. Reads the angle and perhaps a weight; the
 * arguments are the cells' size and the strokes' width. */
TILE_KERNEL(cover_with_strokes) {
  const Work work = FIND_TILE();
  const int size = (int)argument(&work, 0);
  const float edge = 0.5f * argument(&work, 1) + 0.5f;
  const float reach = GREATER(0.5f * (float)size - edge, 0.0f);
  FOR_EACH_VECTOR (work, x, y) {
    const Integers column = (LANE_INDEX + x) / size * size + size / 2;
    const int row = y / size * size + size / 2;
    const Integers middle =
        held_below(column, work.width) + LESSER(row, work.height - 1) * work.pitch;
    const Vector turns = 0.5f * gather(input_plane(&work, 0), middle);
    const Vector weight =
        has_input(&work, 1) ? gather(input_plane(&work, 1), middle) : (Vector)1.0f;
    const Vector cosine = exact_cosine(turns);
    const Vector sine = exact_sine(turns);
    const Vector right = convert_vector(LANE_INDEX + x - column);
    const float up = (float)(row - y);
    const Vector beyond = greater(magnitude(right * cosine + up * sine) - reach, 0.0f);
    const Vector aside = up * cosine - right * sine;
    const Vector cover = edge - sqrt(beyond * beyond + aside * aside);
    store(output_plane(&work) + y * work.pitch + x,
          greater(lesser(cover, 1.0f), 0.0f) * greater(lesser(weight, 1.0f), 0.0f));
  }
}

/* One channel: the print `a` at half its contrast, under the colour `p` with the cover `b`. */
POINT_KERNEL(paint_strokes, (0.5f + 0.5f * a) * (1.0f - b) + p * b)
