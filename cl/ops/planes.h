/* What planes.cl shares with the host. This file is both C and OpenCL C. */
#pragma once

#define ESP_MOST_PLANES 16
#define ESP_DIRECTIONS 8   /* 0 is right, and they go clockwise to 7, up and right */
#define ESP_TALLY_WORDS 13 /* the sums of one plane */

/* The ones of a plane whose neighbour in each direction is a zero, or a one. */
typedef struct {
  unsigned channel;
  unsigned plane; /* 0 is the least significant */
  unsigned to_zero[ESP_DIRECTIONS];
  unsigned to_one[ESP_DIRECTIONS];
} EspTransitions;
