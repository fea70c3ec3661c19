/* Bit planes, and the transitions between their neighbouring pixels.
 *
 * A packed word holds one plane of 32 pixels of a column, with the top one in bit 0, so that lanes
 * stay columns. Each band of 32 rows becomes one packed row for each plane. */
#include "graph/spread.cl"
#include "ops/planes.h"

typedef JOIN(uint, LANES) Words;
#define as_words JOIN(as_uint, LANES)

/* Opposite directions have the same pairs of ones, and a one that is in no such pair has either a
 * zero or the border beside it. So these sums give all 16 counts. */
enum {
  ONES,
  PAIRS, /* right, down and right, down, down and left */
  LEFT = PAIRS + 4,
  RIGHT = LEFT + 3, /* each side is followed by its top and its bottom corner */
  TOP = RIGHT + 3,
  BOTTOM,
};

INLINE Words level_of(const Vector pixels, const float scale, const float top, const bool gray) {
  const Words level = as_words(convert_integers(greater(lesser(pixels * scale, top), 0.0f) + 0.5f));
  return gray ? level ^ level >> 1 : level;
}

/* The arguments are the scale, the depth, whether to use Gray's code, and the plane. */
TILE_KERNEL(take_plane) {
  const Work work = FIND_TILE();
  global const float *source = input_plane(&work, 0);
  global float *result = output_plane(&work);
  const float scale = argument(&work, 0);
  const float top = (float)((1 << (int)argument(&work, 1)) - 1);
  const bool gray = argument(&work, 2) != 0.0f;
  const uint plane = (uint)argument(&work, 3);
  FOR_EACH_VECTOR (work, x, y) {
    const Words level = level_of(load(source + y * work.pitch + x), scale, top, gray);
    store(result + y * work.pitch + x, convert_vector(level >> plane & 1U));
  }
}

/* In each byte: bit j of word i changes places with bit i of word j. */
INLINE void transpose_bytes(Words words[8]) {
#pragma unroll
  for (uint gap = 1; gap < 8; gap *= 2) {
    const uint mask = gap == 1 ? 0x55555555U : gap == 2 ? 0x33333333U : 0x0f0f0f0fU;
#pragma unroll
    for (uint pair = 0; pair < 4; pair++) {
      const uint i = pair / gap * 2 * gap + pair % gap;
      const Words moved = (words[i] >> gap ^ words[i + gap]) & mask;
      words[i + gap] ^= moved;
      words[i] ^= moved << gap;
    }
  }
}

/* With the first three arguments of take_plane. An item makes eight planes at a time. */
TILE_KERNEL(pack_planes) {
  const Work work = FIND_TILE();
  const EspFrame from = source_frame(&work);
  global const float *source = input(&work, 0) + from.offset;
  global float *result = output_plane(&work);
  const float scale = argument(&work, 0);
  const int depth = (int)argument(&work, 1);
  const float top = (float)((1 << depth) - 1);
  const bool gray = argument(&work, 2) != 0.0f;
  const int end = work.top < work.bottom ? work.bottom : 0;
  for (int y = (work.top / 8 + ITEM_Y) * 8; y < end; y += 8 * GROUP_HEIGHT) {
    const int first = y / depth * 32;
    const int last = (int)from.height - 1;
    const uint inside = 0xffffffffU >> (31 - LESSER(last - first, 31));
    const uint lowest = y % depth;
    FOR_EACH_COLUMN (x, work.left, work.right) {
      Words words[8];
#pragma unroll
      for (int i = 0; i < 32; i++) {
        const Vector pixels = load(source + LESSER(first + i, last) * (int)from.pitch + x);
        const Words byte = level_of(pixels, scale, top, gray) >> lowest & 0xffU;
        words[i % 8] = i < 8 ? byte : words[i % 8] | byte << (uint)(i / 8 * 8);
      }
      transpose_bytes(words);
#pragma unroll
      for (int i = 0; i < 8; i++)
        if (y + i >= work.top && y + i < end)
          *(global Words *)(result + (y + i) * work.pitch + x) = words[i] & inside;
    }
  }
}

typedef struct {
  Words here;
  Words right;
} Columns;

/* Zeros stand for what lies beyond the row. */
INLINE Columns load_columns(global const float *row, const int x, const int width) {
  const Vector here = as_vector(as_integers(load(row + x)) & (LANE_INDEX < width - x));
  const float next = x + LANES < width ? row[x + LANES] : 0.0f;
  const Columns columns = {as_words(here), as_words(SHIFT_IN_RIGHT(here, next))};
  return columns;
}

INLINE void add_lanes(local int *sum, const Words counts) {
  Lanes lanes;
  lanes.integers = as_integers(counts);
  int total = 0;
#pragma unroll
  for (int i = 0; i < LANES; i++)
    total += lanes.integer[i];
  if (total != 0)
    ADD_SHARED(sum, total);
}

/* `top` and `bottom` have the bit of the image's first and last row, if the word has that row. */
INLINE void add_side(local int *sums, const uint word, const uint top, const uint bottom) {
  ADD_SHARED(sums, popcount(word));
  if ((word & top) != 0)
    ADD_SHARED(sums + 1, 1);
  if ((word & bottom) != 0)
    ADD_SHARED(sums + 2, 1);
}

/* The item's share of one plane: the packed rows from `first` on, `depth` apart. */
INLINE void tally_plane(const Work *work, local int *sums, const int first, const int depth) {
  const uint last_row = ((global const uint *)table(work))[work->image] - 1;
  Words ones = 0, right = 0, falling = 0, down = 0, rising = 0, on_top = 0, on_bottom = 0;
  for (int y = first; y < work->bottom; y += depth) {
    global const float *row = input_plane(work, 0) + y * work->pitch;
    const bool is_last = y + depth >= work->height;
    const uint top = y < depth ? 1 : 0;
    const uint bottom = is_last ? 1U << last_row % 32 : 0;
    FOR_EACH_COLUMN (x, work->left, work->right) {
      const Columns band = load_columns(row, x, work->width);
      Columns below = {band.here >> 1, band.right >> 1};
      if (!is_last) {
        const Columns next = load_columns(row + depth * work->pitch, x, work->width);
        below.here |= next.here << 31;
        below.right |= next.right << 31;
      }
      ones += popcount(band.here);
      right += popcount(band.here & band.right);
      falling += popcount(band.here & below.right);
      down += popcount(band.here & below.here);
      rising += popcount(band.right & below.here);
      on_top += band.here & top;
      on_bottom += (band.here & bottom) >> last_row % 32;
    }
    if (ITEM_X == 0 && work->left == 0)
      add_side(sums + LEFT, as_uint(row[0]), top, bottom);
    if (ITEM_X == 0 && work->right == work->width)
      add_side(sums + RIGHT, as_uint(row[work->width - 1]), top, bottom);
  }
  add_lanes(sums + ONES, ones);
  add_lanes(sums + PAIRS, right);
  add_lanes(sums + PAIRS + 1, falling);
  add_lanes(sums + PAIRS + 2, down);
  add_lanes(sums + PAIRS + 3, rising);
  add_lanes(sums + TOP, on_top);
  add_lanes(sums + BOTTOM, on_bottom);
}

/* From packed planes. The argument is the depth, and the table has each image's height. */
TILE_KERNEL(tally_planes) {
  local int sums[ESP_MOST_PLANES * ESP_TALLY_WORDS];
  const Work work = FIND_TILE();
  const int depth = (int)argument(&work, 0);
  const int length = depth * ESP_TALLY_WORDS;
  clear_counts(sums, length);
  for (int y = work.top + ITEM_Y; y < LESSER(work.top + depth, work.bottom); y += GROUP_HEIGHT)
    tally_plane(&work, sums + y % depth * ESP_TALLY_WORDS, y, depth);
  add_counts(output(&work) + work.image * length, sums, length);
}

/* The ones whose neighbour in `direction` is outside the image. */
INLINE uint count_at_border(global const uint *sums, const int direction) {
  const int side = direction >= 3 && direction <= 5 ? LEFT : RIGHT;
  const bool up = direction >= 5;
  const uint in_column = sums[side];
  const uint in_row = sums[up ? TOP : BOTTOM];
  if (direction % 2 == 0)
    return direction % 4 == 0 ? in_column : in_row;
  return in_column + in_row - sums[side + (up ? 1 : 2)];
}

/* From a tally for each channel. The arguments are the depth and the number of channels. */
GROUP_KERNEL(list_transitions) {
  const Work work = FIND_IMAGE();
  const int depth = (int)argument(&work, 0);
  const int rows = work.exists ? depth * (int)argument(&work, 1) : 0;
  FOR_EACH_SHARED (i, rows * ESP_DIRECTIONS) {
    const int row = i / ESP_DIRECTIONS;
    const int direction = i % ESP_DIRECTIONS;
    global const uint *sums = (global const uint *)input(&work, row / depth) +
                              (work.image * depth + row % depth) * ESP_TALLY_WORDS;
    global EspTransitions *result =
        (global EspTransitions *)output(&work) + work.image * rows + row;
    const uint pairs = sums[PAIRS + direction % 4];
    result->to_one[direction] = pairs;
    result->to_zero[direction] = sums[ONES] - pairs - count_at_border(sums, direction);
    if (direction == 0) {
      result->channel = row / depth;
      result->plane = row % depth;
    }
  }
}

IMAGE_KERNEL(count_planes) {
  const Work work = FIND_IMAGE();
  store_number(&work, argument(&work, 0) * argument(&work, 1));
}
