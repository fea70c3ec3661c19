/* Sizes that the host and the kernels for faces agree on. This file is both C and OpenCL C. */
#pragma once

#define ESP_TERM_BLOCK 128 /* terms of a sum that are added up before they join the rest */

/* A face is cut into cells, each with a histogram of its local binary patterns. */
#define ESP_CELLS_ACROSS 4
#define ESP_CELLS_DOWN 7
#define ESP_PATTERN_BINS 59
/* The right half is folded onto the left. */
#define ESP_PATTERN_FEATURES (ESP_CELLS_ACROSS / 2 * ESP_CELLS_DOWN * ESP_PATTERN_BINS)
