/* Steps that find, number, split and choose objects. A mask is inside where it is 0.5 or more. */
#pragma once

#include "graph/lower.h"

/* Labels from 1, in the raster order of each object's first pixel, and a count for each image. */
typedef struct {
  const EspStep *labels;
  const EspStep *count;
} EspObjects;

/* 1 inside the mask and 0 outside it, or the other way round. */
const EspStep *esp_step_binarise(EspPlan *plan, const EspStep *mask, gboolean inverted);

/* 1 where the labels are `label`, or for a `label` of 0, where they are anything but 0. */
const EspStep *esp_step_select(EspPlan *plan, const EspStep *labels, float label);

/* Each set of touching pixels that have one value other than 0. */
EspObjects esp_step_regions(EspPlan *plan, const EspStep *values, gboolean corners_touch);

/* The objects of a signal of labels. Those of classes are their 8-connected regions. */
EspObjects esp_step_objects_of(EspPlan *plan, const EspSignal *labels);

typedef struct {
  EspArgument smallest; /* area */
  EspArgument largest;  /* or 0 for no limit */
  gboolean drop_border; /* the objects that touch it */
} EspSieve;

/* A mask of those of esp_step_regions() that pass `sieve`. Unless it is tiled, there may be more
 * than ESP_MAX_OBJECTS. */
const EspStep *esp_step_sieve_regions(EspPlan *plan, const EspStep *values, gboolean corners_touch,
                                      EspSieve sieve);

/* The objects that pass `sieve`, numbered anew. */
EspObjects esp_step_sieve(EspPlan *plan, EspObjects objects, EspSieve sieve);

/* What a watershed floods: the heights, perhaps upside down, within `mask` unless that is NULL. */
const EspStep *esp_step_ground(EspPlan *plan, const EspStep *heights, gboolean upside_down,
                               const EspStep *mask);

/* Spreads the labels of `markers` over the ground. */
const EspStep *esp_step_flood(EspPlan *plan, const EspStep *ground, const EspStep *markers);

/* The ground's basins that are deeper than `depth`. */
EspObjects esp_step_basins(EspPlan *plan, const EspStep *ground, EspArgument depth);

/* From each pixel of the mask to the nearest outside it. */
const EspStep *esp_step_distance(EspPlan *plan, const EspStep *mask);
