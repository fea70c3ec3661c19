/* The layout of references and probes. This file is both C and OpenCL C.
 *
 * Samples are 16-bit depths. A picture is kept at three levels, which take every pixel, every
 * second and every fourth. At each level a probe is split into its phases, so that its rows line up
 * with a reference's at any shift. */
#pragma once

#define ESP_POSE_SIDE 64   /* of a reference, across the mesh's ball */
#define ESP_POSE_MARGIN 24 /* by which it can be shifted in a probe */
#define ESP_PROBE_SIDE (ESP_POSE_SIDE + 2 * ESP_POSE_MARGIN)
#define ESP_POSE_LEVELS 3
#define ESP_POSE_TURNS 12      /* of the input, about the line of sight */
#define ESP_POSE_DEPTH_STEPS 8 /* to the side of a pixel */
#define ESP_POSE_TOLERANCE 32  /* in steps: a greater difference is no match at all */

#define ESP_POSE_PAIR_ROWS 32 /* of the work for each pair, which gives it a group of its own */

#define ESP_POSE_EMPTY (-8000)    /* in a reference */
#define ESP_PROBE_NO_READING 8000 /* in a probe, as are the next */
#define ESP_PROBE_BEHIND 4000     /* something else, farther than the object */
#define ESP_PROBE_BEFORE (-4000)

#define ESP_PROBE_LEVEL_SAMPLES (ESP_PROBE_SIDE * ESP_PROBE_SIDE)
#define ESP_PROBE_SAMPLES (ESP_POSE_LEVELS * ESP_PROBE_LEVEL_SAMPLES)

/* Where the probe's pixel lies at a level. */
#define ESP_PROBE_AT(level, x, y)                                                                  \
  ((level)*ESP_PROBE_LEVEL_SAMPLES +                                                               \
   (((y) % (1 << (level)) << (level)) + (x) % (1 << (level))) *                                    \
       (ESP_PROBE_LEVEL_SAMPLES >> 2 * (level)) +                                                  \
   ((y) >> (level)) * (ESP_PROBE_SIDE >> (level)) + ((x) >> (level)))

/* Where a level starts among a reference's samples. */
#define ESP_POSE_LEVEL_AT(level)                                                                   \
  ((4 * ESP_POSE_SIDE * ESP_POSE_SIDE - (4 * ESP_POSE_SIDE * ESP_POSE_SIDE >> 2 * (level))) / 3)

/* Its depths have a mean of 0. */
typedef struct {
  short start_x; /* the shift that puts its centroid in the middle of a probe */
  short start_y;
  short top; /* the rows that are not empty */
  short bottom;
  short padding[12];
  short samples[ESP_POSE_LEVEL_AT(ESP_POSE_LEVELS)];
} EspPoseReference;

/* The best place of a reference in a probe. */
typedef struct {
  int gain; /* how much less the error is than with no model at all */
  int x;    /* of the reference's first pixel */
  int y;
  int depth; /* to add to the reference's */
} EspPoseShift;
