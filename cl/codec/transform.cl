/* From a file's samples to the sub-bands of JPEG 2000. The components are the images of a stack. */
#include "codec/lifting.cl"

/* The input has interleaved samples. The arguments are the bytes of one, the number that is taken
 * off each, and whether the colour transform must be reversible. */
TILE_KERNEL(separate_components) {
  const Work work = FIND_TILE();
  const int channels = work.job->images;
  const bool wide = argument(&work, 0) == 2.0f;
  const bool colour = channels >= 3 && work.image < 3;
  global const uchar *bytes = (global const uchar *)input(&work, 0);
  FOR_EACH_VECTOR (work, x, y) {
    Lanes rgb[3];
    for (int c = 0; c < (colour ? 3 : 1); c++) {
#pragma unroll
      for (int lane = 0; lane < LANES; lane++) {
        const int at = (y * work.width + LESSER(x + lane, work.width - 1)) * channels +
                       (colour ? c : (int)work.image);
        rgb[c].integer[lane] = wide ? ((global const ushort *)bytes)[at] : bytes[at];
      }
      rgb[c].integers -= (int)argument(&work, 1);
    }
    Vector result = convert_vector(rgb[0].integers);
    if (colour && argument(&work, 2) != 0.0f) {
      const Integers r = rgb[0].integers, g = rgb[1].integers, b = rgb[2].integers;
      result = convert_vector(work.image == 0   ? (r + 2 * g + b) >> 2
                              : work.image == 1 ? b - g
                                                : r - g);
    } else if (colour) {
      const Vector r = result, b = convert_vector(rgb[2].integers);
      const Vector luma = 0.299f * r + 0.587f * convert_vector(rgb[1].integers) + 0.114f * b;
      result = work.image == 0   ? luma
               : work.image == 1 ? (b - luma) * (1 / 1.772f)
                                 : (r - luma) * (1 / 1.402f);
    }
    store(output_plane(&work) + y * work.pitch + x, result);
  }
}

/* Gives two planes of half the height: low and high. The argument is 1 for the 5/3 wavelet. */
TILE_KERNEL(split_rows) {
  const Work work = FIND_TILE();
  const EspFrame from = source_frame(&work);
  const bool reversible = argument(&work, 0) != 0.0f;
  FOR_EACH_VECTOR (work, x, y) {
    Vector samples[2 * LIFT_REACH + 1];
#pragma unroll
    for (int k = -LIFT_REACH; k <= LIFT_REACH; k++)
      if (!reversible || (k >= -2 && k <= 2))
        samples[LIFT_REACH + k] =
            load(input(&work, 0) + from.offset + mirror(2 * y + k, from.height) * from.pitch + x);
    const Bands bands =
        reversible ? lift_reversibly(samples + LIFT_REACH) : lift_smoothly(samples + LIFT_REACH);
    store(output_plane(&work) + y * work.pitch + x, bands.low);
    store(second_plane(&work) + y * work.pitch + x, bands.high);
  }
}

/* Every other sample of the row, from `x` on. */
INLINE Vector load_alternate(global const float *row, const int x, const int width) {
  if (GROUP_SIZE == 1 && x >= 0 && x + 2 * LANES <= width) {
    global const UnalignedVector *pair = (global const UnalignedVector *)(row + x);
    return (Vector)(((Vector)pair[0]).even, ((Vector)pair[1]).even);
  }
  Lanes samples;
  for (int lane = 0; lane < LANES; lane++)
    samples.number[lane] = row[mirror(x + 2 * lane, width)];
  return samples.vector;
}

/* Takes those two planes to four of half the width: LL, HL, LH and HH. The table has the words of
 * a plane of the input. */
TILE_KERNEL(split_columns) {
  const Work work = FIND_TILE();
  const EspFrame from = source_frame(&work);
  const bool reversible = argument(&work, 0) != 0.0f;
  for (int plane = 0; plane < 2; plane++) {
    global const float *source = input(&work, 0) + plane * as_uint(*table(&work)) + from.offset;
    global float *result = output_plane(&work) + 2 * plane * work.job->plane_words;
    FOR_EACH_VECTOR (work, x, y) {
      Vector samples[2 * LIFT_REACH + 1];
#pragma unroll
      for (int k = -LIFT_REACH; k <= LIFT_REACH; k++)
        if (!reversible || (k >= -2 && k <= 2))
          samples[LIFT_REACH + k] = load_alternate(source + y * from.pitch, 2 * x + k, from.width);
      const Bands bands =
          reversible ? lift_reversibly(samples + LIFT_REACH) : lift_smoothly(samples + LIFT_REACH);
      store(result + y * work.pitch + x, bands.low);
      store(result + work.job->plane_words + y * work.pitch + x, bands.high);
    }
  }
}
