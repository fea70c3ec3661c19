/* Contrast-limited adaptive histogram equalisation. The image is cut into cells, each with a
 * histogram. Every kernel's arguments are the image's minimum and maximum, the cells to a side, and
 * the limit. */
#include "ops/gather.cl"

#define BINS 256 /* as CLAHE_BINS in src/ops/tone.c */

typedef struct {
  int across, down; /* a small image has fewer cells than were asked for */
  uint start;       /* of this image's histograms in the result */
  float origin;     /* this and the range are halved, so that the range is finite */
  float range;
} Grid;

INLINE Grid find_grid(const Work *work) {
  const int side = (int)argument(work, 2);
  Grid grid;
  grid.across = LESSER(side, work->width);
  grid.down = LESSER(side, work->height);
  grid.start = work->image * side * side * BINS;
  grid.origin = 0.5f * argument(work, 0);
  grid.range = 0.5f * argument(work, 1) - grid.origin;
  return grid;
}

/* Where cell `index` of `cells` starts along `length` pixels. */
INLINE int cell_start(const int index, const int cells, const int length) {
  return (int)((long)index * length / cells);
}

/* The cell that holds pixel `at`. */
INLINE int cell_of(const int at, const int cells, const int length) {
  return (int)(((long)(at + 1) * cells - 1) / length);
}

INLINE Integers bins_of(const Grid grid, const Vector pixels) {
  const Vector share = (0.5f * pixels - grid.origin) / GREATER(grid.range, FLT_MIN);
  return convert_integers(greater(lesser(share * (BINS - 1) + 0.5f, BINS - 1), 0.0f));
}

/* Counts the part of the tile that lies in one cell. */
INLINE void count_part(Work work, const Grid grid, const int column, const int row,
                       local int *counts) {
  global const float *source = input_plane(&work, 0);
  const int left = GREATER(work.left, cell_start(column, grid.across, work.width));
  work.left = left / LANES * LANES;
  work.right = LESSER(work.right, cell_start(column + 1, grid.across, work.width));
  work.top = GREATER(work.top, cell_start(row, grid.down, work.height));
  work.bottom = LESSER(work.bottom, cell_start(row + 1, grid.down, work.height));
  FOR_EACH_VECTOR (work, x, y) {
    Lanes lanes;
    lanes.integers = bins_of(grid, load(source + y * work.pitch + x));
    for (int i = GREATER(left - x, 0); i < LESSER(LANES, work.right - x); i++)
      ADD_SHARED(counts + lanes.integer[i], 1);
  }
}

TILE_KERNEL(count_cells) {
  local int counts[BINS];
  const Work work = FIND_TILE();
  const Grid grid = find_grid(&work);
  const int first_column = cell_of(work.left, grid.across, work.width);
  const int first_row = cell_of(work.top, grid.down, work.height);
  const int columns = cell_of(work.right - 1, grid.across, work.width) - first_column + 1;
  const int rows =
      work.top < work.bottom ? cell_of(work.bottom - 1, grid.down, work.height) - first_row + 1 : 0;
  for (int part = 0; part < columns * rows; part++) {
    const int column = first_column + part % columns;
    const int row = first_row + part / columns;
    clear_counts(counts, BINS);
    count_part(work, grid, column, row, counts);
    add_counts(output(&work) + grid.start + (row * grid.across + column) * BINS, counts, BINS);
    SYNCHRONISE();
  }
}

/* From the counts: the level that each bin of each cell maps to. */
GROUP_KERNEL(equalise_cells) {
  const Work work = FIND_IMAGE();
  const Grid grid = find_grid(&work);
  FOR_EACH_SHARED (cell, work.exists ? grid.across * grid.down : 0) {
    global const int *counts = (global const int *)input(&work, 0) + grid.start + cell * BINS;
    global float *levels = output(&work) + grid.start + cell * BINS;
    int pixels = 0;
    for (int i = 0; i < BINS; i++)
      pixels += counts[i];
    const float limit = argument(&work, 3) / BINS;
    float kept = 0.0f;
    for (int i = 0; i < BINS; i++) {
      const float share = (float)counts[i] / (float)pixels;
      kept += LESSER(share, limit);
      levels[i] = kept;
    }
    for (int i = 0; i < BINS; i++)
      levels[i] += (1.0f - kept) * ((float)(i + 1) / BINS);
  }
}

/* A pixel's place among the cells' centres, in cells. */
INLINE Vector between_cells(const Integers at, const int cells, const int length) {
  const Vector place = (convert_vector(at) + 0.5f) * ((float)cells / (float)length) - 0.5f;
  return greater(lesser(place, (float)(cells - 1)), 0.0f);
}

/* Reads the image and the levels, and interpolates between the four nearest cells. */
TILE_KERNEL(map_cells) {
  const Work work = FIND_TILE();
  const Grid grid = find_grid(&work);
  global const float *source = input_plane(&work, 0);
  global const float *levels = input(&work, 1) + grid.start;
  global float *result = output_plane(&work);
  FOR_EACH_VECTOR (work, x, y) {
    const Vector pixels = load(source + y * work.pitch + x);
    const Vector u = between_cells(LANE_INDEX + x, grid.across, work.width);
    const float v = between_cells(y, grid.down, work.height).s0;
    const Integers column = convert_integers(u);
    const Vector s = u - convert_vector(column);
    const float t = v - (float)(int)v;
    const Integers bins = bins_of(grid, pixels);
    const Integers left = column * BINS + bins;
    const Integers right = held_below(column + 1, grid.across) * BINS + bins;
    global const float *above = levels + (int)v * grid.across * BINS;
    global const float *below = levels + LESSER((int)v + 1, grid.down - 1) * grid.across * BINS;
    const Vector upper = (1.0f - s) * gather(above, left) + s * gather(above, right);
    const Vector lower = (1.0f - s) * gather(below, left) + s * gather(below, right);
    store(result + y * work.pitch + x, grid.range > 0.0f ? (1.0f - t) * upper + t * lower : pixels);
  }
}
