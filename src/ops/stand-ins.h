/* The few steps that follow a region wherever it goes, for images that are tiled. They run on the
 * host, a row at a time, and give the bits of the kernels that they stand in for. */
#pragma once

#include "graph/plan.h"

/* Numbers the regions of its input. The argument says whether corners touch. */
extern const EspKernel esp_stand_in_regions;

/* Keeps some objects. The arguments are the smallest area, the largest or 0, whether to drop those
 * at the border, and whether to number the rest instead of giving a mask. */
extern const EspKernel esp_stand_in_sieve;

/* For each pixel of a mask, how far up or down the nearest outside it is, as an integer. */
extern const EspKernel esp_stand_in_columns;
