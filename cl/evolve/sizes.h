/* What the host and the kernels of evolution agree on. This file is both C and OpenCL C. */
#pragma once

#define ESP_MOST_CLASSES 32 /* ESP_MAX_CLASSES, for the kernels */

/* The staged search. A fold's samples are an image whose rows need no padding. */
#define ESP_FOLDS 8
#define ESP_FOLD_WIDTH 160
#define ESP_FOLD_HEIGHT 32
#define ESP_FOLD_SAMPLES (ESP_FOLD_WIDTH * ESP_FOLD_HEIGHT)
#define ESP_STAGE_BINS 16
#define ESP_QUANTILES (2 * ESP_STAGE_BINS + 1) /* the bins' edges and their medians, in turn */
#define ESP_GRADIENT_UNIT 16384                /* 1 in fixed point */

/* A sample is the pixel at which the running weight of a row passes `target`. */
typedef struct {
  unsigned row; /* the offset of its first pixel in the stack */
  unsigned width;
  float target;
} EspDraw;

typedef struct {
  int gradient[ESP_STAGE_BINS];
  int curvature[ESP_STAGE_BINS];
} EspBinSums;

/* The bins of the classic search's histogram. */
#define ESP_CLASSIC_BINS 64

/* The thresholds that are tried run from -ESP_THRESHOLD_REACH up, in steps of 1 / _DIVISIONS. */
#define ESP_THRESHOLD_REACH 4
#define ESP_THRESHOLD_DIVISIONS 8
#define ESP_THRESHOLDS (2 * ESP_THRESHOLD_REACH * ESP_THRESHOLD_DIVISIONS)
