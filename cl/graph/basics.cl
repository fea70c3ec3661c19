/* The kernels that lowering and the runner need for any operator. */
#include "graph/spread.cl"

GROUP_KERNEL(clear_words) {
  const Work work = FIND_IMAGE();
  global uint *result = (global uint *)output(&work);
  const uint count = work.job->output_words;
  FOR_EACH_SHARED (i, count)
    result[i] = 0;
}

GROUP_KERNEL(copy_words) {
  const Work work = FIND_IMAGE();
  global const uint *source = (global const uint *)input(&work, 0);
  global uint *result = (global uint *)output(&work);
  const uint count = work.job->output_words;
  FOR_EACH_SHARED (i, count)
    result[i] = source[i];
}

/* Copies the job's part as it is. The table has the pitches of the input and of the result. */
TILE_KERNEL(copy_part) {
  const Work work = FIND_TILE();
  global const int *pitches = (global const int *)table(&work);
  global const float *source = input(&work, 0);
  global float *result = output(&work);
  const int from = pitches[0];
  const int to = pitches[1];
  FOR_EACH_VECTOR (work, x, y)
    *(global Integers *)(result + y * to + x) = *(global const Integers *)(source + y * from + x);
}

/* Brings a number into a parameter's range, and a size to the nearest odd number. */
IMAGE_KERNEL(legalise) {
  const Work work = FIND_IMAGE();
  const float number = CLAMPED(input(&work, 0)[work.image], argument(&work, 0), argument(&work, 1));
  const bool is_size = argument(&work, 2) != 0.0f;
  store_number(&work, is_size && number > 0.0f ? (float)((int)number | 1) : number);
}

/* 0.299 R + 0.587 G + 0.114 B, in a form that leaves grey exactly as it is. */
POINT_KERNEL(luma, b + (0.299f * (a - b) + 0.114f * (c - b)))
