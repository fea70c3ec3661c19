/* What the host tells the kernels of multi-view stereo. This file is both C and OpenCL C.
 *
 * A depth is kept as a position among the view's planes, which are evenly spaced in inverse depth:
 * 1 / depth = farthest + position × spacing. From one plane to the next, a point moves by about a
 * pixel in the neighbouring views. */
#pragma once

#define ESP_SWEEP_RADIUS 2 /* of a window */
#define ESP_SWEEP_SIDE 32  /* of the block that a work-group warps */
#define ESP_SWEEP_INNER                                                                            \
  (ESP_SWEEP_SIDE - 2 * ESP_SWEEP_RADIUS) /* and of the part that it scores                        \
                                           */
#define ESP_SWEEP_NEIGHBOURS 8
#define ESP_NO_POSITION (-1000.0f)

/* The pixel (x, y) at the inverse depth q is seen at `warp` times (x, y, 1, q). */
typedef struct {
  unsigned image;
  float warp[3][4];
} EspSweepNeighbour;

typedef struct {
  unsigned image;
  unsigned neighbour_count;
  float farthest;
  float spacing;
  float least_variance; /* of a window that has texture */
  float rays[3][3];     /* take (x, y, 1) to the way from the camera to the point of depth 1 */
  float low[3];         /* the box, from the camera's centre */
  float high[3];
  EspSweepNeighbour neighbours[ESP_SWEEP_NEIGHBOURS];
} EspSweep;
