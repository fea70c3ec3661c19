/* A rectified pair. A pipeline has one input, so the two pictures lie side by side in it. */
#pragma once

#include "graph/evaluate.h"

/* Fails if they differ in size. */
EspImage *esp_pair_load(const char *left, const char *right, GError **error);

/* Its outputs are "disparity" and "confirmed". */
EspGraph *esp_pair_make_pipeline(int largest, int least, GError **error);
