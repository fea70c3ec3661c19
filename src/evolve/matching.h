/* How well found objects agree with true ones. Two match if their IoU is above 0.5, which leaves
 * each at most one partner. Unlabelled pixels belong to neither. */
#pragma once

#include "image/image.h"

/* Start from zero; adding several images pools their objects. */
typedef struct {
  guint64 actual;
  guint64 found;
  guint64 matched;
  double overlap; /* the sum of the matches' IoU */
} EspMatches;

typedef struct {
  double f1;
  double precision;
  double recall;
} EspObjectMeasures;

/* Adds one image. `found` has an object's number or 0 for each pixel of `truth`. With a `scope` of
 * that size, only objects count that lie mostly where it is labelled; a match goes with its true
 * object. */
void esp_matches_count(EspMatches *matches, const float *found, const EspImage *truth,
                       const EspImage *scope);
void esp_matches_merge(EspMatches *total, const EspMatches *part);

/* If neither side has an object, all are 1; otherwise a ratio of 0 to 0 is 0. */
EspObjectMeasures esp_matches_measure(const EspMatches *matches);

/* The objects of a pipeline's result: its own, or the 8-connected patches of its classes, or of a
 * picture from 0.5 up. */
EspImage *esp_matches_find_objects(EspImage *result);
