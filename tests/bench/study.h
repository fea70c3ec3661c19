/* What the benchmarks of evolution share. Each of these ends the program on an error. */
#pragma once

#include "evolve/evolve.h"
#include "evolve/score.h"

/* Reads the options, and returns a runner on the default device, whose name it prints. */
EspRunner *esp_study_begin(int *argc, char ***argv, const char *usage, const GOptionEntry *options);

/* `folder`/`part`/images with `folder`/`part`/masks. */
EspDataset *esp_study_load(const char *folder, const char *part);

EspEvolveState *esp_study_evolve(EspRunner *runner, const EspDataset *dataset,
                                 const EspEvolveOptions *options);

/* Adds the pipeline's pixels on the dataset to `confusion`. */
void esp_study_score(EspRunner *runner, const EspGraph *graph, const EspDataset *dataset,
                     EspConfusion *confusion);
