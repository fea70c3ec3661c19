/* The parallel thinning of Guo and Hall, on 32 pixels to a word. Bit i is pixel i from the left. */
#include "graph/spread.cl"

#define WORD_BITS 32 /* as in src/ops/masks.c */

#define FOR_EACH_WORD(work, x, y)                                                                  \
  for (int y = work.top + ITEM_Y; y < work.bottom; y += GROUP_HEIGHT)                              \
    for (int x = work.left + ITEM_X; x < work.right; x += GROUP_WIDTH)

TILE_KERNEL(pack_bits) {
  const Work work = FIND_TILE();
  const EspFrame from = source_frame(&work);
  global uint *words = (global uint *)output_plane(&work);
  FOR_EACH_WORD (work, x, y) {
    global const float *pixels = input(&work, 0) + from.offset + y * from.pitch + x * WORD_BITS;
    const int count = LESSER(WORD_BITS, (int)from.width - x * WORD_BITS);
    uint word = 0;
    for (int i = 0; i < count; i++)
      word |= (uint)(pixels[i] >= 0.5f) << i;
    words[y * work.pitch + x] = word;
  }
}

TILE_KERNEL(unpack_bits) {
  const Work work = FIND_TILE();
  const EspFrame from = source_frame(&work);
  global const uint *words = (global const uint *)input(&work, 0) + from.offset;
  global float *result = output_plane(&work);
  FOR_EACH_VECTOR (work, x, y) {
    const Integers bits = as_int(words[y * from.pitch + x / WORD_BITS] >> x % WORD_BITS);
    store(result + y * work.pitch + x, convert_vector(bits >> LANE_INDEX & 1));
  }
}

/* For each pixel of a word: the pixel to its west, itself, and that to its east. */
typedef struct {
  uint west, own, east;
} Bits;

INLINE Bits read_bits(const Work *work, global const uint *words, const int x, const int y) {
  Bits bits = {0, 0, 0};
  if (y < 0 || y >= work->height)
    return bits;
  global const uint *word = words + y * work->pitch + x;
  bits.own = word[0];
  bits.west = bits.own << 1 | (x > 0 ? word[-1] >> (WORD_BITS - 1) : 0);
  bits.east = bits.own >> 1 | (x + 1 < work->width ? word[1] << (WORD_BITS - 1) : 0);
  return bits;
}

INLINE uint two_or_more(const uint a, const uint b, const uint c, const uint d) {
  return ((a | b) & (c | d)) | (a & b) | (c & d);
}

/* A pixel may go if its neighbours form one piece, it is neither the end of a line nor all but
 * enclosed, and it lies on the side that this phase peels. */
INLINE uint find_removable(const Bits above, const Bits level, const Bits below,
                           const bool second) {
  const uint n = above.own, ne = above.east, e = level.east, se = below.east;
  const uint s = below.own, sw = below.west, w = level.west, nw = above.west;
  const uint a = ~n & (ne | e), b = ~e & (se | s), c = ~s & (sw | w), d = ~w & (nw | n);
  const uint one_piece = (a | b | c | d) & ~two_or_more(a, b, c, d);
  const uint no_end =
      two_or_more(nw | n, ne | e, se | s, sw | w) & two_or_more(n | ne, e | se, s | sw, w | nw);
  const uint enclosed =
      (nw | n) & (ne | e) & (se | s) & (sw | w) & (n | ne) & (e | se) & (s | sw) & (w | nw);
  const uint other_side = second ? (n | ne | ~se) & e : (s | sw | ~nw) & w;
  return one_piece & no_end & ~enclosed & ~other_side;
}

/* The first phase thins the first plane into the second, and the second phase thins it back. */
TILE_KERNEL(thin_bits) {
  const Work work = FIND_TILE();
  const bool second = work.job->turn % 2 == 1;
  global const uint *source = (global uint *)(second ? second_plane(&work) : output_plane(&work));
  global uint *result = (global uint *)(second ? output_plane(&work) : second_plane(&work));
  uint changes = 0;
  FOR_EACH_WORD (work, x, y) {
    const uint word = source[y * work.pitch + x];
    uint removed = 0;
    if (word != 0)
      removed =
          word & find_removable(read_bits(&work, source, x, y - 1), read_bits(&work, source, x, y),
                                read_bits(&work, source, x, y + 1), second);
    result[y * work.pitch + x] = word & ~removed;
    changes |= removed;
  }
  if (changes != 0)
    note_change(&work);
}
