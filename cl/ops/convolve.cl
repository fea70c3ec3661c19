/* Filters that weigh each pixel of a window: a typed matrix, the bilateral and Gabor's. */
#include "ops/gather.cl"

INLINE global const float *row_at(const Work *work, global const float *plane, const int y) {
  return plane + CLAMPED(y, 0, work->height - 1) * work->pitch;
}

/* The table is the matrix; the arguments are its width and height, and a divisor. */
TILE_KERNEL(convolve) {
  const Work work = FIND_TILE();
  global const float *source = input_plane(&work, 0);
  global float *result = output_plane(&work);
  const int across = (int)argument(&work, 0) / 2;
  const int down = (int)argument(&work, 1) / 2;
  const float divisor = argument(&work, 2);
  FOR_EACH_VECTOR (work, x, y) {
    global const float *weight = table(&work);
    Vector sum = 0.0f;
    for (int dy = -down; dy <= down; dy++) {
      global const float *row = row_at(&work, source, y + dy);
      for (int dx = -across; dx <= across; dx++)
        sum += *weight++ * load_anywhere(row, x + dx, work.width);
    }
    store(result + y * work.pitch + x, sum / divisor);
  }
}

/* Far weights are tiny but never subnormal, which some CPUs crawl on. */
#define LEAST_EXPONENT (-40.0f)

/* Sums differences from the centre, so that a flat area stays exactly as it is. */
TILE_KERNEL(bilateral) {
  const Work work = FIND_TILE();
  global const float *source = input_plane(&work, 0);
  global float *result = output_plane(&work);
  const float sigma = argument(&work, 0);
  const float by_distance = -0.5f / (sigma * sigma);
  const float by_level = -0.5f / (argument(&work, 1) * argument(&work, 1));
  const int radius = (int)ceil(2.0f * sigma);
  FOR_EACH_VECTOR (work, x, y) {
    const Vector centre = load_inside(source + y * work.pitch, x, work.width);
    Vector sum = 0.0f;
    Vector total = 0.0f;
    for (int dy = -radius; dy <= radius; dy++) {
      global const float *row = row_at(&work, source, y + dy);
      int reach = radius;
      while (reach * reach + dy * dy > radius * radius)
        reach--;
      for (int dx = -reach; dx <= reach; dx++) {
        const Vector gap = load_anywhere(row, x + dx, work.width) - centre;
        const Vector exponent = by_level * gap * gap + by_distance * (float)(dx * dx + dy * dy);
        const Vector weight = exact_exp(greater(exponent, LEAST_EXPONENT));
        sum += exponent > LEAST_EXPONENT ? weight * gap : (Vector)0.0f;
        total += weight;
      }
    }
    store(result + y * work.pitch + x, centre + sum / total);
  }
}

/* With a round envelope, Gabor's filter is a complex wave along the rows times one along the
 * columns. Their weights are four runs by distance: the cosine and sine along x, then along y. */
#define WAVE_RUN 64 /* as GABOR_RUN in src/ops/detail.c */

INLINE global const float *wave_run(const Work *work, const int run) {
  return input(work, 1) + (work->image * 4 + run) * WAVE_RUN;
}

INLINE int wave_radius(const Work *work) {
  return (int)ceil(3.0f * argument(work, 0));
}

/* The arguments are the scale, the wavelength and the angle. */
IMAGE_KERNEL(gabor_waves) {
  const Work work = FIND_IMAGE();
  global float *runs = output(&work) + work.image * 4 * WAVE_RUN;
  const Vector direction = argument(&work, 2) / 360.0f;
  const Vector along_x = exact_cosine(direction) / argument(&work, 1);
  const Vector along_y = -exact_sine(direction) / argument(&work, 1);
  Lanes envelope[WAVE_RUN / LANES];
  for (int i = 0; i < WAVE_RUN / LANES; i++) {
    const Vector distance = convert_vector(LANE_INDEX + i * LANES) / argument(&work, 0);
    const Vector exponent = -0.5f * distance * distance;
    envelope[i].vector = exponent < LEAST_EXPONENT ? (Vector)0.0f : exact_exp(exponent);
  }
  float total = 1.0f;
  for (int d = 1; d <= wave_radius(&work); d++)
    total += 2.0f * envelope[d / LANES].number[d % LANES];
  for (int d = 0; work.exists && d < WAVE_RUN; d += LANES) {
    const Vector distance = convert_vector(LANE_INDEX + d);
    const Vector weight = envelope[d / LANES].vector / total;
    store(runs + d, weight * exact_cosine(distance * along_x));
    store(runs + WAVE_RUN + d, weight * exact_sine(distance * along_x));
    store(runs + 2 * WAVE_RUN + d, weight * exact_cosine(distance * along_y));
    store(runs + 3 * WAVE_RUN + d, weight * exact_sine(distance * along_y));
  }
}

/* Reads the image and the waves, and gives a real and an imaginary plane. */
TILE_KERNEL(gabor_rows) {
  const Work work = FIND_TILE();
  global const float *source = input_plane(&work, 0);
  global const float *cosines = wave_run(&work, 0);
  global const float *sines = wave_run(&work, 1);
  global float *reals = output_plane(&work);
  global float *imaginaries = second_plane(&work);
  const int radius = wave_radius(&work);
  FOR_EACH_VECTOR (work, x, y) {
    global const float *row = source + y * work.pitch;
    Vector real = cosines[0] * load_inside(row, x, work.width);
    Vector imaginary = 0.0f;
    for (int d = 1; d <= radius; d++) {
      const Vector before = load_anywhere(row, x - d, work.width);
      const Vector after = load_anywhere(row, x + d, work.width);
      real += cosines[d] * (after + before);
      imaginary += sines[d] * (after - before);
    }
    store(reals + y * work.pitch + x, real);
    store(imaginaries + y * work.pitch + x, imaginary);
  }
}

/* What a run of cosines makes of a flat image of 1. */
INLINE float sum_run(global const float *cosines, const int radius) {
  float sum = cosines[0];
  for (int d = 1; d <= radius; d++)
    sum += 2.0f * cosines[d];
  return sum;
}

/* Reads those two planes, the waves, and the blurred image, with which it cancels the response to
 * brightness. The second argument asks for the magnitude, the even part or the odd part. */
TILE_KERNEL(gabor_columns) {
  const Work work = FIND_TILE();
  global const float *reals = input_plane(&work, 0);
  global const float *imaginaries = reals + work.job->plane_words;
  global const float *blurred = input_plane(&work, 2);
  global const float *cosines = wave_run(&work, 2);
  global const float *sines = wave_run(&work, 3);
  global float *result = output_plane(&work);
  const int radius = wave_radius(&work);
  const int part = (int)argument(&work, 1);
  const float flat = sum_run(wave_run(&work, 0), radius) * sum_run(cosines, radius);
  FOR_EACH_VECTOR (work, x, y) {
    const int at = y * work.pitch + x;
    Vector even = cosines[0] * load(reals + at) - flat * load(blurred + at);
    Vector odd = cosines[0] * load(imaginaries + at);
    for (int d = 1; d <= radius; d++) {
      const int above = GREATER(y - d, 0) * work.pitch + x;
      const int below = LESSER(y + d, work.height - 1) * work.pitch + x;
      even += cosines[d] * (load(reals + below) + load(reals + above)) -
              sines[d] * (load(imaginaries + below) - load(imaginaries + above));
      odd += cosines[d] * (load(imaginaries + below) + load(imaginaries + above)) +
             sines[d] * (load(reals + below) - load(reals + above));
    }
    store(result + at, 2.0f * (part == 0 ? sqrt(even * even + odd * odd) : part == 1 ? even : odd));
  }
}
