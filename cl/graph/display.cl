/* What a screen shows of a result: only the visible part, at the screen's resolution.
 *
 * The first three arguments are an EspCrop's left, top and step. A colour is a word of red, green,
 * blue and alpha, from the lowest byte up. */
#include "graph/spread.cl"

#define OPAQUE 0xff000000U
#define MAX_TAPS 3 /* across and down, for a screen pixel that covers several of the image's */

#define FOR_EACH_PIXEL(work, x, y)                                                                 \
  for (int y = work.top + ITEM_Y; y < work.bottom; y += GROUP_HEIGHT)                              \
    for (int x = work.left + ITEM_X; x < work.right; x += GROUP_WIDTH)

typedef struct {
  float left, top, step;
  int width, height, pitch, offset; /* of the source */
} Crop;

INLINE Crop find_crop(const Work *work) {
  const EspFrame source = source_frame(work);
  const Crop crop = {argument(work, 0), argument(work, 1), argument(work, 2), source.width,
                     source.height,     source.pitch,      source.offset};
  return crop;
}

/* A point of the result lies over the source's word column_at() + row_at(). */
INLINE int column_at(const Crop *crop, const float x) {
  const int column = (int)((crop->left + x) * crop->step);
  return CLAMPED(column, 0, crop->width - 1);
}

INLINE int row_at(const Crop *crop, const float y) {
  const int row = (int)((crop->top + y) * crop->step);
  return crop->offset + CLAMPED(row, 0, crop->height - 1) * crop->pitch;
}

INLINE int word_at(const Crop *crop, const int x, const int y) {
  return row_at(crop, y + 0.5f) + column_at(crop, x + 0.5f);
}

INLINE uint to_byte(const float value) {
  const float scaled = value * 255.0f + 0.5f;
  return (uint)(int)CLAMPED(scaled, 0.0f, 255.0f);
}

/* `share` of `over`, in 256ths. */
INLINE uint blend(const uint under, const uint over, const uint share) {
  const uint outer = (under & 0xff00ff) * (256 - share) + (over & 0xff00ff) * share;
  const uint green = (under & 0xff00) * (256 - share) + (over & 0xff00) * share;
  return OPAQUE | (outer >> 8 & 0xff00ff) | (green >> 8 & 0xff00);
}

TILE_KERNEL(display_sample) {
  const Work work = FIND_TILE();
  const Crop crop = find_crop(&work);
  global const float *source = input(&work, 0);
  global float *result = output_plane(&work);
  FOR_EACH_PIXEL (work, x, y)
    result[y * work.pitch + x] = source[word_at(&crop, x, y)];
}

/* Each row's least sample, and in a second run its greatest. */
ROW_KERNEL(display_extremes) {
  const Work work = FIND_ROWS();
  FOR_EACH_ROW (work, y) {
    global const float *row = input_plane(&work, 0) + y * work.pitch;
    Lanes least = {(Vector)row[0]};
    Lanes greatest = least;
    for (int x = 0; x < work.width; x += LANES) {
      const Vector v = load_inside(row, x, work.width);
      least.vector = lesser(least.vector, v);
      greatest.vector = greater(greatest.vector, v);
    }
    for (int lane = 1; lane < LANES; lane++) {
      least.number[0] = LESSER(least.number[0], least.number[lane]);
      greatest.number[0] = GREATER(greatest.number[0], greatest.number[lane]);
    }
    output(&work)[work.first_row + y] = least.number[0];
    output(&work)[work.job->rows + work.first_row + y] = greatest.number[0];
  }
}

/* The table has the value that is black, the reciprocal of the range, and for one channel the 256
 * colours of its map. */
TILE_KERNEL(display_picture) {
  const Work work = FIND_TILE();
  const Crop crop = find_crop(&work);
  global const float *red = input(&work, 0);
  global const float *green = input(&work, 1);
  global const float *blue = input(&work, 2);
  global const uint *map = (global const uint *)table(&work) + 2;
  global uint *result = (global uint *)output_plane(&work);
  const bool has_green = has_input(&work, 1);
  const bool has_blue = has_input(&work, 2);
  const float black = table(&work)[0];
  const float gain = table(&work)[1];
  const int taps = CLAMPED((int)(crop.step + 0.9f), 1, MAX_TAPS);
  const float spacing = 1.0f / taps;
  const float weight = spacing * spacing;
  FOR_EACH_PIXEL (work, x, y) {
    int columns[MAX_TAPS];
    for (int i = 0; i < taps; i++)
      columns[i] = column_at(&crop, x + (i + 0.5f) * spacing);
    float r = 0.0f, g = 0.0f, b = 0.0f;
    for (int j = 0; j < taps; j++) {
      const int row = row_at(&crop, y + (j + 0.5f) * spacing);
      for (int i = 0; i < taps; i++) {
        r += red[row + columns[i]];
        g += has_green ? green[row + columns[i]] : 0.0f;
        b += has_blue ? blue[row + columns[i]] : 0.0f;
      }
    }
    const uint first = to_byte((r * weight - black) * gain);
    const uint second = to_byte((g * weight - black) * gain);
    const uint third = has_blue ? to_byte((b * weight - black) * gain) : 0;
    result[y * work.pitch + x] =
        has_green ? OPAQUE | first | second << 8 | third << 16 : map[first];
  }
}

/* Reads labels, and the colours to lay them over, if any. The table has the colours of the labels
 * from 1 on, which repeat. */
TILE_KERNEL(display_labels) {
  const Work work = FIND_TILE();
  const Crop crop = find_crop(&work);
  global const float *labels = input(&work, 0);
  global const uint *ground = (global const uint *)input_plane(&work, 1);
  global const uint *colours = (global const uint *)table(&work);
  global uint *result = (global uint *)output_plane(&work);
  const bool has_ground = has_input(&work, 1);
  FOR_EACH_PIXEL (work, x, y) {
    const float label = labels[word_at(&crop, x, y)];
    uint colour = has_ground ? ground[y * work.pitch + x] : OPAQUE;
    if (label >= 1.0f) {
      const bool inside = has_ground && labels[word_at(&crop, x - 1, y)] == label &&
                          labels[word_at(&crop, x + 1, y)] == label &&
                          labels[word_at(&crop, x, y - 1)] == label &&
                          labels[word_at(&crop, x, y + 1)] == label;
      colour =
          blend(colour, colours[((uint)label - 1) % work.job->table_length], inside ? 128 : 256);
    }
    result[y * work.pitch + x] = colour;
  }
}

/* Reads a result, the colours to lay its errors over, and a mask. With the fourth argument, any
 * value from 0.5 up is class 1. The table has the colours of EspVerdict. */
TILE_KERNEL(display_errors) {
  const Work work = FIND_TILE();
  const Crop crop = find_crop(&work);
  global const uint *ground = (global const uint *)input_plane(&work, 1);
  global const uint *colours = (global const uint *)table(&work);
  global uint *result = (global uint *)output_plane(&work);
  const bool binary = argument(&work, 3) != 0.0f;
  FOR_EACH_PIXEL (work, x, y) {
    const int at = word_at(&crop, x, y);
    const float value = input(&work, 0)[at];
    const float found = binary ? (value >= 0.5f ? 1.0f : 0.0f) : value;
    const float truth = input(&work, 2)[at];
    /* Dimmed, so that the image's own colours are not taken for errors. */
    uint colour = blend(ground[y * work.pitch + x], OPAQUE, 96);
    if (truth >= 0.0f && found != truth)
      colour = colours[found == 0.0f ? 1 : 2];
    else if (truth > 0.0f)
      colour = blend(colour, colours[0], 112);
    result[y * work.pitch + x] = colour;
  }
}
