/* One operator, with one set of values and wires, run on a made-up image and held to its reference.
 * A fault fails the running test case. */
#pragma once

#include "graph/param.h"
#include "graph/runner.h"

typedef enum {
  CONTENT_LEVELS, /* as from an 8-bit file: noise on a pattern of blocks */
  CONTENT_SIGNED, /* any floats from -2 to 2, and some zeros */
  CONTENT_DIM,    /* as 12 bits in a 16-bit file */
  CONTENT_BLOBS,  /* discs that touch and have holes, in few levels and so with plateaus */
  CONTENT_BLACK,
  CONTENT_FLAT,
  CONTENT_HUGE, /* up to the largest floats; results need only be finite */
  CONTENT_COUNT,
} Content;

typedef struct {
  guint width;
  guint height;
} Size;

/* Which inputs get the whole image, and which only one of its channels. An input of labels gets
 * the classes of the whole image, or the 4-connected objects of the channel. */
typedef enum {
  WIRING_A, /* and green and blue, if the other two are needed */
  WIRING_A_AND_BLUE,
  WIRING_RED_AND_B,
  WIRING_RED_GREEN_BLUE,
  WIRING_RED_AND_C,
} Wiring;

typedef struct {
  EspRunner *runner;
  const EspOperator *op;
  EspParamValue values[ESP_MAX_PARAMS];
  Wiring wiring;
  const EspParam *driven; /* gets `drive` through a wire, and its value is what that should mean */
  float drive;
} Trial;

void esp_trial_run(const Trial *trial, Size size, guint channels, Content content);

/* Each image of a stack of mixed sizes must give the bits that it gives alone. */
void esp_trial_run_stack(const Trial *trial, Content content);
