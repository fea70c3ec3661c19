/* Generated scenes whose truth is known, for the tests of evolution. */
#pragma once

#include "evolve/evolve.h"

/* Discs under noise so strong that no threshold on a pixel finds them. In grey, class k is brighter
 * by k steps; in colour, by a step in channel k - 1. */
void esp_scene_add(EspDataset *dataset, guint width, guint height, guint channels, guint classes,
                   guint64 seed);

/* Small scenes of several sizes. */
EspDataset *esp_scenes_new(guint count, guint channels, guint classes, guint64 seed);

/* Scenes of 9 pairs of discs that overlap, with their numbered objects. */
EspDataset *esp_scenes_new_touching(guint count, guint64 seed);

/* Makes the two folders, and writes the images and their objects as 0.png, 1.png and so on. */
void esp_scenes_save_objects(const EspDataset *dataset, const char *images, const char *labels);

/* A search that must succeed. */
EspEvolveState *esp_scenes_evolve(const EspDataset *dataset, const EspEvolveOptions *options);

/* The graph as a pipeline file. */
char *esp_scenes_text(const EspGraph *graph);

/* Dice as a user would get it: the graph is saved, read again, and scored on the host. */
double esp_scenes_score(const EspGraph *graph, const EspDataset *dataset);
