/* A few translated words that tell one candidate from another. */
#pragma once

#include "evolve/program.h"

/* "Gaussian Blur 4 → Sobel". */
char *esp_summarise_program(const EspProgram *program);

/* The operators of `graph` that are new since `original`, or have other values. */
char *esp_summarise_changes(const EspGraph *graph, const EspGraph *original);
