/* Filters with windows of any size: averages, the Gaussian and grey morphology.
 *
 * A group works down its tile a band of rows at a time. It first folds each column of the window,
 * from the image into local memory, then replicates the borders there, and then folds along the
 * rows. So the image is read and written once, and no inner loop tests for a border. */
#include "ops/neighbours.cl"

#define MAX_RADIUS 256 /* above the largest that the descriptors allow */
#define BAND_PITCH(margin) ((margin) + TILE_WIDTH + (margin) + LANES)
#define BAND_VECTORS (BAND_HEIGHT * BAND_PITCH(MAX_RADIUS) / LANES)

/* On a GPU, a small window's margins leave room for a band that gives each item as many rows as it
 * has on a CPU. */
#define MOST_OWN_ROWS 4
#define SMALL_RADIUS 12
#define HAS_TALL_BANDS (BAND_HEIGHT < MOST_OWN_ROWS * GROUP_HEIGHT)

/* How a window's pixels combine. Always a constant, so each kernel keeps only its own case. */
typedef enum {
  FOLD_SUM,
  FOLD_WEIGHTED,
  FOLD_MINIMUM,
  FOLD_MAXIMUM
} Fold;

typedef struct {
  Fold fold;
  int radius;
  local const float *weights; /* by distance; the centre's is 1 */
  global const float *source;
  global float *result;
  local float *band;
  int margin;   /* of the band, on either side; a constant, as is the next */
  int own_rows; /* of an item */
  int top;      /* of the band */
} Filter;

/* A GPU's compiler unrolls loops until only one work-group's registers fit a multiprocessor, which
 * halves the speed. So the loops here say how far to go. */
#define FOR_EACH_OWN_COLUMN(x, from, to) _Pragma("unroll 1") FOR_EACH_COLUMN (x, from, to)

#define FOR_EACH_BAND(work, filter)                                                                \
  for (filter.top = work.top; filter.top < work.bottom;                                            \
       filter.top += filter.own_rows * GROUP_HEIGHT)

/* An item folds all its rows of the band at once: they share the loop's overhead, and their sums do
 * not wait for each other. Rows below the image are computed too, but never stored. */
#define FOR_EACH_OWN_ROW(r)                                                                        \
  _Pragma("unroll") for (int r = 0; r < MOST_OWN_ROWS; r++) if (r < filter->own_rows)

INLINE Filter make_filter(const Work *work, const Fold fold, const int radius, local Vector *band) {
  Filter filter;
  filter.fold = fold;
  filter.radius = radius;
  filter.weights = 0;
  filter.source = input_plane(work, 0);
  filter.result = output_plane(work);
  filter.band = (local float *)band;
  filter.margin = MAX_RADIUS;
  filter.own_rows = BAND_HEIGHT / GROUP_HEIGHT;
  filter.top = 0;
  return filter;
}

INLINE int own_row(const Filter *filter, const int r) {
  return filter->top + ITEM_Y * filter->own_rows + r;
}

/* Where the image's column `x` of the item's row `r` is kept in the band. */
INLINE local float *in_band(const Work *work, const Filter *filter, const int x, const int r) {
  return filter->band + (filter->margin + x - work->left) +
         (ITEM_Y * filter->own_rows + r) * BAND_PITCH(filter->margin);
}

/* Takes in the two pixels that lie `distance` either side of the centre. */
INLINE Vector fold_pair(const Filter *filter, const Vector so_far, const Vector a, const Vector b,
                        const int distance) {
  if (filter->fold == FOLD_MINIMUM)
    return lesser(so_far, lesser(a, b));
  if (filter->fold == FOLD_MAXIMUM)
    return greater(so_far, greater(a, b));
  if (filter->fold == FOLD_WEIGHTED)
    return so_far + filter->weights[distance] * (a + b);
  return so_far + (a + b);
}

/* Fills the band beyond the image's sides, as far as the filter reaches. */
INLINE void replicate_sides(const Work *work, const Filter *filter, const int margin) {
  SYNCHRONISE();
  for (int r = 0; r < filter->own_rows; r++) {
    FOR_EACH_OWN_COLUMN (x, work->left - margin, 0)
      *(local Vector *)in_band(work, filter, x, r) = *in_band(work, filter, 0, r);
    FOR_EACH_OWN_COLUMN (x, work->width, work->right + filter->radius)
      *(local UnalignedVector *)in_band(work, filter, x, r) =
          *in_band(work, filter, work->width - 1, r);
  }
  SYNCHRONISE();
}

/* Folds the pixels from `near` to `far` above and below into the band. A `near` of 0 starts anew.
 */
INLINE void fold_columns(const Work *work, const Filter *filter, const int near, const int far) {
  const int margin = (filter->radius + LANES - 1) / LANES * LANES;
  const int first = GREATER(near, 1);
  const int y = own_row(filter, 0);
  const bool inside = y - far >= 0 && y + filter->own_rows + far <= work->height;
  const long pitch = work->pitch;
  FOR_EACH_OWN_COLUMN (x, GREATER(work->left - margin, 0),
                       LESSER(work->right + margin, work->width)) {
    global const float *column = filter->source + x;
    Vector folded[MOST_OWN_ROWS];
    FOR_EACH_OWN_ROW (r)
      folded[r] = near == 0 ? load(clamped_row(work, column, y + r))
                            : *(local const Vector *)in_band(work, filter, x, r);
    if (inside) {
#pragma unroll 2
      for (int d = first; d <= far; d++)
        FOR_EACH_OWN_ROW (r)
          folded[r] = fold_pair(filter, folded[r], load(column + (y - d) * pitch + r * pitch),
                                load(column + (y + d) * pitch + r * pitch), d);
    } else {
#pragma unroll 2
      for (int d = first; d <= far; d++)
        FOR_EACH_OWN_ROW (r)
          folded[r] = fold_pair(filter, folded[r], load(clamped_row(work, column, y + r - d)),
                                load(clamped_row(work, column, y + r + d)), d);
    }
    FOR_EACH_OWN_ROW (r)
      *(local Vector *)in_band(work, filter, x, r) = folded[r];
  }
  replicate_sides(work, filter, margin);
}

/* The same for all of the radius, in a tall band. An item's rows share what they read: each step
 * outwards takes one new row above and one below. The margins are too narrow to keep a row of items
 * busy, so all items share them. Items below the part read nothing, since a tiled image lacks those
 * rows. */
INLINE void fold_tall_columns(const Work *work, const Filter *filter) {
  const int y = own_row(filter, 0);
  FOR_EACH_OWN_COLUMN (x, work->left,
                       y < work->bottom ? LESSER(work->left + TILE_WIDTH, work->width) : 0) {
    global const float *column = filter->source + x;
    Vector folded[MOST_OWN_ROWS], above[MOST_OWN_ROWS], below[MOST_OWN_ROWS];
    FOR_EACH_OWN_ROW (r)
      folded[r] = above[r] = below[r] = load(clamped_row(work, column, y + r));
#pragma unroll 2
    for (int d = 1; d <= filter->radius; d++) {
#pragma unroll
      for (int r = 1; r < MOST_OWN_ROWS; r++) {
        above[MOST_OWN_ROWS - r] = above[MOST_OWN_ROWS - r - 1];
        below[r - 1] = below[r];
      }
      above[0] = load(clamped_row(work, column, y - d));
      below[MOST_OWN_ROWS - 1] = load(clamped_row(work, column, y + MOST_OWN_ROWS - 1 + d));
      FOR_EACH_OWN_ROW (r)
        folded[r] = fold_pair(filter, folded[r], above[r], below[r], d);
    }
    FOR_EACH_OWN_ROW (r)
      *(local Vector *)in_band(work, filter, x, r) = folded[r];
  }
  const int vectors = (filter->radius + LANES - 1) / LANES;
  const int rows = MOST_OWN_ROWS * GROUP_HEIGHT;
  FOR_EACH_SHARED (i, 2 * vectors * rows) {
    const int step = i / (2 * rows) * LANES;
    const int x = i & 1 ? work->left + TILE_WIDTH + step : work->left - LANES - step;
    const int r = i / 2 % rows - ITEM_Y * MOST_OWN_ROWS;
    if (x < 0 || x >= work->width || y + r >= work->bottom)
      continue;
    Vector folded = load(clamped_row(work, filter->source + x, y + r));
#pragma unroll 1
    for (int d = 1; d <= filter->radius; d++)
      folded = fold_pair(filter, folded, load(clamped_row(work, filter->source + x, y + r - d)),
                         load(clamped_row(work, filter->source + x, y + r + d)), d);
    *(local Vector *)in_band(work, filter, x, r) = folded;
  }
  replicate_sides(work, filter, vectors * LANES);
}

/* Folds the band's pixels from `near` to `far` left and right of `x` into `folded`. */
INLINE void fold_rows(const Work *work, const Filter *filter, Vector *folded, const int x,
                      const int near, const int far) {
  local const float *centre = in_band(work, filter, x, 0);
#pragma unroll 1
  for (int d = near; d <= far; d++)
    FOR_EACH_OWN_ROW (r)
      folded[r] = fold_pair(
          filter, folded[r],
          *(local const UnalignedVector *)(centre - d + r * BAND_PITCH(filter->margin)),
          *(local const UnalignedVector *)(centre + d + r * BAND_PITCH(filter->margin)), d);
}

/* The same for all of the radius. A GPU's local memory is slow unless vectors are aligned, so there
 * they are read whole, and shifted in registers. */
INLINE void fold_whole_rows(const Work *work, const Filter *filter, Vector *folded, const int x) {
#if LANES == 4
  local const Vector *centre = (local const Vector *)in_band(work, filter, x, 0);
#pragma unroll 1
  for (int d = 0; d < filter->radius; d += LANES, centre++) {
    FOR_EACH_OWN_ROW (r) {
      local const Vector *right = centre + r * (BAND_PITCH(filter->margin) / LANES);
      local const Vector *left = right - 2 * d / LANES;
      const float8 before = (float8)(left[-1], left[0]);
      const float8 after = (float8)(right[0], right[1]);
      folded[r] = fold_pair(filter, folded[r], before.s3456, after.s1234, d + 1);
      if (d + 2 <= filter->radius)
        folded[r] = fold_pair(filter, folded[r], before.s2345, after.s2345, d + 2);
      if (d + 3 <= filter->radius)
        folded[r] = fold_pair(filter, folded[r], before.s1234, after.s3456, d + 3);
      if (d + 4 <= filter->radius)
        folded[r] = fold_pair(filter, folded[r], before.lo, after.hi, d + 4);
    }
  }
#else
  fold_rows(work, filter, folded, x, 1, filter->radius);
#endif
}

INLINE void store_rows(const Work *work, const Filter *filter, const Vector *folded, const int x) {
  FOR_EACH_OWN_ROW (r)
    if (own_row(filter, r) < work->bottom)
      store(filter->result + own_row(filter, r) * work->pitch + x, folded[r]);
}

INLINE void finish_square(const Work *work, const Filter *filter, const float divisor) {
  FOR_EACH_OWN_COLUMN (x, work->left, work->right) {
    Vector folded[MOST_OWN_ROWS];
    FOR_EACH_OWN_ROW (r)
      folded[r] = *(local const Vector *)in_band(work, filter, x, r);
    fold_whole_rows(work, filter, folded, x);
    if (filter->fold == FOLD_SUM || filter->fold == FOLD_WEIGHTED)
      FOR_EACH_OWN_ROW (r)
        folded[r] /= divisor;
    store_rows(work, filter, folded, x);
  }
  SYNCHRONISE();
}

/* A 3×3 window needs no band: an item reads the pixels around its own rows. */
INLINE void filter_directly(const Work *work, const Filter *filter, const float divisor) {
  FOR_EACH_OWN_COLUMN (x, work->left, own_row(filter, 0) < work->bottom ? work->right : 0) {
    Triple rows[MOST_OWN_ROWS + 2];
#pragma unroll
    for (int r = 0; r < MOST_OWN_ROWS + 2; r++)
      rows[r] =
          load_triple(clamped_row(work, filter->source, own_row(filter, r - 1)), x, work->width);
    Vector folded[MOST_OWN_ROWS];
    FOR_EACH_OWN_ROW (r) {
      const Triple above = rows[r], level = rows[r + 1], below = rows[r + 2];
      folded[r] = fold_pair(filter, fold_pair(filter, level.centre, above.centre, below.centre, 1),
                            fold_pair(filter, level.left, above.left, below.left, 1),
                            fold_pair(filter, level.right, above.right, below.right, 1), 1);
      if (filter->fold == FOLD_SUM || filter->fold == FOLD_WEIGHTED)
        folded[r] /= divisor;
    }
    store_rows(work, filter, folded, x);
  }
}

INLINE void filter_square(Work work, Filter filter, const float divisor) {
#if HAS_TALL_BANDS
  /* Each way gets all of the tile or none, so that no barrier lies in a branch. */
  Work small = work;
  Filter tall = filter;
  tall.margin = SMALL_RADIUS;
  tall.own_rows = MOST_OWN_ROWS;
  for (tall.top = work.top; filter.radius == 1 && tall.top < work.bottom;
       tall.top += MOST_OWN_ROWS * GROUP_HEIGHT)
    filter_directly(&work, &tall, divisor);
  small.bottom = filter.radius <= SMALL_RADIUS && filter.radius != 1 ? work.bottom : 0;
  work.bottom = filter.radius <= SMALL_RADIUS ? 0 : work.bottom;
  FOR_EACH_BAND (small, tall) {
    fold_tall_columns(&small, &tall);
    finish_square(&small, &tall, divisor);
  }
#endif
  FOR_EACH_BAND (work, filter) {
    fold_columns(&work, &filter, 0, filter.radius);
    finish_square(&work, &filter, divisor);
  }
}

/* Folds the columns from `near` to `far` either side, all of the band's height, into the result. */
INLINE void add_to_disc(const Work *work, const Filter *filter, const int near, const int far) {
  FOR_EACH_OWN_COLUMN (x, work->left, work->right) {
    Vector folded[MOST_OWN_ROWS];
    FOR_EACH_OWN_ROW (r)
      folded[r] = far == filter->radius || own_row(filter, r) >= work->bottom
                      ? *(local const Vector *)in_band(work, filter, x, r)
                      : load(filter->result + own_row(filter, r) * work->pitch + x);
    fold_rows(work, filter, folded, x, near, far);
    store_rows(work, filter, folded, x);
  }
  SYNCHRONISE();
}

/* A disc is a row of columns that grow taller towards the middle. Going inwards, the band's columns
 * are extended, never made anew, so the cost grows with the radius and not with the area. */
INLINE void filter_disc(const Work work, Filter filter) {
  const int limit = filter.radius * filter.radius;
  FOR_EACH_BAND (work, filter) {
    int folded = -1;
    for (int far = filter.radius; far >= 0;) {
      int height = folded + 1;
      while (far * far + (height + 1) * (height + 1) <= limit)
        height++;
      int near = far;
      while (near > 0 && (near - 1) * (near - 1) + (height + 1) * (height + 1) > limit)
        near--;
      fold_columns(&work, &filter, folded + 1, height);
      add_to_disc(&work, &filter, near, far);
      folded = height;
      far = near - 1;
    }
  }
}

TILE_KERNEL(average) {
  local Vector band[BAND_VECTORS];
  const Work work = FIND_TILE();
  const float size = argument(&work, 0);
  filter_square(work, make_filter(&work, FOLD_SUM, (int)size / 2, band), size * size);
}

/* A size of 0 reaches out to 3σ. */
TILE_KERNEL(gaussian) {
  local Vector band[BAND_VECTORS];
  local Vector weights[MAX_RADIUS / LANES];
  const Work work = FIND_TILE();
  const float sigma = argument(&work, 0);
  const int size = (int)argument(&work, 1);
  Filter filter =
      make_filter(&work, FOLD_WEIGHTED, size > 0 ? size / 2 : (int)ceil(3.0f * sigma), band);
  filter.weights = (local const float *)weights;

  FOR_EACH_SHARED (i, filter.radius / LANES + 1) {
    const Vector distance = convert_vector(LANE_INDEX + i * LANES) / sigma;
    const Vector exponent = -0.5f * distance * distance;
    /* Far weights are 0, not tiny: their products would be subnormal, which some CPUs crawl on. */
    weights[i] = exponent < -40.0f ? (Vector)0.0f : exact_exp(exponent);
  }
  SYNCHRONISE();
  float total = 1.0f;
  for (int d = 1; d <= filter.radius; d++)
    total += 2.0f * filter.weights[d];
  filter_square(work, filter, total * total);
}

#define MORPHOLOGY_KERNELS(square_name, disc_name, fold)                                           \
  TILE_KERNEL(square_name) {                                                                       \
    local Vector band[BAND_VECTORS];                                                               \
    const Work work = FIND_TILE();                                                                 \
    filter_square(work, make_filter(&work, fold, (int)argument(&work, 0) / 2, band), 1.0f);        \
  }                                                                                                \
  TILE_KERNEL(disc_name) {                                                                         \
    local Vector band[BAND_VECTORS];                                                               \
    const Work work = FIND_TILE();                                                                 \
    filter_disc(work, make_filter(&work, fold, (int)argument(&work, 0) / 2, band));                \
  }

MORPHOLOGY_KERNELS(dilate_square, dilate_disc, FOLD_MAXIMUM)
MORPHOLOGY_KERNELS(erode_square, erode_disc, FOLD_MINIMUM)
