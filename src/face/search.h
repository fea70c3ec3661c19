/* Evolving the preprocessing, with cross-validated recognition as its fitness. */
#pragma once

#include "face/model.h"

#define ESP_FACE_GENERATIONS 12

typedef struct {
  double accuracy;
  /* The mean of (other − own) / (other + own), for a face's distances from the nearest of another
   * person and of its own, each held to ±0.1. It tells pipelines of one accuracy apart. */
  double margin;
} EspFaceFitness;

typedef struct {
  guint generation; /* 0 for the start */
  guint evaluations;
  EspFaceFitness start;
  EspFaceFitness best;
  const EspGraph *pipeline; /* the best, for the length of the call */
} EspFaceProgress;

typedef struct {
  guint64 seed;
  guint generations; /* 0 for ESP_FACE_GENERATIONS, or for no limit if there are `seconds` */
  double seconds;    /* 0 for no limit */
  GCancellable *cancellable;
  void (*report)(const EspFaceProgress *progress, gpointer user_data); /* may be NULL */
  gpointer user_data;
} EspFaceSearch;

/* Starts from the pipeline of `options`, and returns the best. So does a cancelled search, once it
 * has rated the start. `last`, which may be NULL, gets the final progress. */
EspGraph *esp_face_evolve(EspRunner *runner, const EspAlbum *album, const EspFaceOptions *options,
                          const EspFaceSearch *search, EspFaceProgress *last, GError **error);
