/* What the host and the device share about singular points. This file is both C and OpenCL C. */
#pragma once

/* The field is read at the pixels whose coordinates are multiples of this. */
#define ESP_SINGULAR_GRID 4

typedef struct {
  int column; /* of the grid's node above and to the left of the point */
  int row;
  float strength;  /* negative for a delta */
  float direction; /* in degrees */
} EspSingularRow;
