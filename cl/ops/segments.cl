/* From a mask of thin edges to straight segments. ops/chains.h has the method. */
#include "ops/chains.h"
#include "ops/neighbours.cl"

/* All bits where a pixel is in the mask. Beyond the borders it is not. */
typedef struct {
  Integers west, own, east;
} Presence;

INLINE Presence find_presence(global const float *mask, const EspFrame frame, const int x,
                              const int y) {
  const int width = frame.width;
  Presence found = {(Integers)0, (Integers)0, (Integers)0};
  if (y < 0 || y >= (int)frame.height)
    return found;
  const Triple pixels = load_triple(mask + y * (int)frame.pitch, x, width);
  found.west = (pixels.left >= 0.5f) & (LANE_INDEX + x > 0);
  found.own = (pixels.centre >= 0.5f) & (LANE_INDEX + x < width);
  found.east = (pixels.right >= 0.5f) & (LANE_INDEX + x + 1 < width);
  return found;
}

/* A corner is linked only where no side leads to it, so a staircase has no junctions. */
INLINE Integers find_links(const Presence above, const Presence level, const Presence below) {
  const Integers n = above.own, e = level.east, s = below.own, w = level.west;
  return level.own &
         ((e & 1) | (below.east & ~e & ~s & 2) | (s & 4) | (below.west & ~s & ~w & 8) | (w & 16) |
          (above.west & ~w & ~n & 32) | (n & 64) | (above.east & ~n & ~e & 128));
}

/* 1 for an end or a lone pixel, 2 for a link and 3 for a junction. */
TILE_KERNEL(class_edges) {
  const Work work = FIND_TILE();
  const EspFrame frame = {.width = work.width, .height = work.height, .pitch = work.pitch};
  global const float *mask = input_plane(&work, 0);
  FOR_EACH_VECTOR (work, x, y) {
    const Presence level = find_presence(mask, frame, x, y);
    const Integers links = find_links(find_presence(mask, frame, x, y - 1), level,
                                      find_presence(mask, frame, x, y + 1));
    const Integers second = links & (links - 1);
    const Integers third = second & (second - 1);
    store(output_plane(&work) + y * work.pitch + x,
          convert_vector(-level.own - (second != 0) - (third != 0)));
  }
}

TILE_KERNEL(link_edges) {
  const Work work = FIND_TILE();
  const EspFrame from = source_frame(&work);
  global const float *mask = input(&work, 0) + from.offset;
  FOR_EACH_VECTOR (work, x, y) {
    Presence above = find_presence(mask, from, x, y * ESP_LINK_ROWS - 1);
    Presence level = find_presence(mask, from, x, y * ESP_LINK_ROWS);
    Integers words = 0;
    for (int row = 0; row < ESP_LINK_ROWS; row++) {
      const Presence below = find_presence(mask, from, x, y * ESP_LINK_ROWS + row + 1);
      words |= find_links(above, level, below) << 8 * row;
      above = level;
      level = below;
    }
    *(global Integers *)(output_plane(&work) + y * work.pitch + x) = words;
  }
}

/* The result has a plane for each word of a segment, which lies at its piece's middle pixel, and
 * then scratch. The scratch's first word counts those taken. */
struct EspSink {
  global float *planes;
  global uint *scratch;
  uint plane_words;
  int pitch;
};

INLINE EspSink open_sink(const Work *work) {
  const uint plane_words = work->job->plane_words;
  global uint *scratch = (global uint *)output(work) + ESP_SEGMENT_WORDS * plane_words;
  return (EspSink){output_plane(work), scratch + ESP_SCRATCH_PLANES * work->offset, plane_words,
                   work->pitch};
}

static inline global uint *reserve_words(EspSink *sink, const int count) {
  return sink->scratch + 1 + atomic_add((volatile global uint *)sink->scratch, (uint)count);
}

static inline void put_segment(EspSink *sink, const EspPixel middle, const float *words) {
  for (uint i = 0; i < ESP_SEGMENT_WORDS; i++)
    sink->planes[i * sink->plane_words + middle.y * sink->pitch + middle.x] = words[i];
}

TILE_KERNEL(clear_segments) {
  const Work work = FIND_TILE();
  const EspSink sink = open_sink(&work);
  FOR_EACH_VECTOR (work, x, y) {
    store(sink.planes + y * work.pitch + x, 0.0f);
    if (x == 0 && y == 0)
      sink.scratch[0] = 0;
  }
}

/* Reads the links. The arguments are the tolerance and the least length. */
TILE_KERNEL(trace_segments) {
  const Work work = FIND_TILE();
  const EspFrame from = source_frame(&work);
  const EspTracing tracing = {(global const uint *)input(&work, 0) + from.offset,
                              from.pitch,
                              work.width,
                              work.height,
                              argument(&work, 0),
                              argument(&work, 1)};
  EspSink sink = open_sink(&work);
  for (int top = work.top + ITEM_Y * ESP_LINK_ROWS; top < work.bottom;
       top += GROUP_HEIGHT * ESP_LINK_ROWS) {
    for (int x = work.left + ITEM_X; x < work.right; x += GROUP_WIDTH) {
      uint word = tracing.links[top / ESP_LINK_ROWS * tracing.pitch + x];
      for (int y = top; word != 0; y++, word >>= 8)
        if ((word & 0xffU) != 0)
          trace_from(&tracing, &sink, (EspPixel){x, y});
    }
  }
}

/* A bit for each mark among the 32 pixels from `left`, of which the first is the highest. No load
 * waits for another. */
INLINE uint find_marks(global const float *row, const int left, const int width) {
  Integers bits = 0;
#pragma unroll
  for (int i = 0; i < 32; i += LANES) {
    const Vector pixels = load(row + (left + i < width ? left + i : left));
    bits |=
        (pixels != 0.0f) & (LANE_INDEX + left + i < width) & ((Integers)1 << (31 - i - LANE_INDEX));
  }
  return as_uint(unite_lanes(bits));
}

/* The second input has the rows' counts. The argument is the room in each image's list. */
ROW_KERNEL(list_segments) {
  const Work work = FIND_ROWS();
  global const int *counts = (global const int *)input(&work, 1) + work.first_row;
  global float *list = output(&work) + work.image * (int)argument(&work, 0) * ESP_SEGMENT_WORDS;
  int counted = 0;
  int before = 0;
  FOR_EACH_ROW (work, y) {
#pragma unroll 16
    for (; counted < y; counted++)
      before += counts[counted];
    global const float *row = input_plane(&work, 0) + y * work.pitch;
    global float *entries = list + before * ESP_SEGMENT_WORDS;
    /* The columns first, since the items of a group find their marks at different times. */
    int found = 0;
    for (int left = 0; found < counts[y]; left += 32)
      for (uint bits = find_marks(row, left, work.width); bits != 0;
           bits ^= 0x80000000U >> clz(bits))
        ((global int *)entries)[found++ * ESP_SEGMENT_WORDS] = left + (int)clz(bits);
    for (int n = 0; n < found; n++, entries += ESP_SEGMENT_WORDS) {
      global const float *words = row + *(global int *)entries;
      const uint apart = work.job->plane_words;
      *(global float4 *)entries =
          (float4)(words[0], words[apart], words[2 * apart], words[3 * apart]);
    }
  }
}
