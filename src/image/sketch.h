/* Smooth lines and rings, drawn over a picture on the host. A pixel's centre has whole
 * coordinates. */
#pragma once

#include "image/image.h"

typedef struct {
  float colour[3];
  float width;
} EspPen;

/* A colour copy of `picture` to draw on, moved towards white by the share `paleness`. */
EspImage *esp_sketch_new(const EspImage *picture, float paleness);

void esp_sketch_line(EspImage *sketch, const EspPen *pen, float x1, float y1, float x2, float y2);
void esp_sketch_ring(EspImage *sketch, const EspPen *pen, float x, float y, float radius);
