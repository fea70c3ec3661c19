/* What the device sums for each object. This file is both C and OpenCL C. */
#pragma once

/* All are integers that start at 0, so the order in which runs are added does not matter. A pair of
 * words is a number of 64 bits, low word first. */
typedef struct {
  unsigned area;
  unsigned sum_x[2];
  unsigned sum_y[2];
  unsigned not_left; /* the complement, so that the largest stands for the least */
  unsigned not_top;
  unsigned right; /* the last column, and the last row */
  unsigned bottom;
  unsigned sum[2]; /* of the pixels times `scale`, in two's complement */
  unsigned scale;  /* the bits of a float that is a power of two */
} EspObjectSums;
