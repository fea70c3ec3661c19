/* Where the time of some work went, and how well its kernels suit a GPU. docs/profiler.md has the
 * method of each measure. */
#pragma once

#include "graph/graph.h"
#include "graph/runner.h"
#include "image/image.h"

typedef enum {
  ESP_MEASURE_SECONDS,
  ESP_MEASURE_SHARE,
  ESP_MEASURE_LAUNCHES,
  ESP_MEASURE_BYTES,
  ESP_MEASURE_BANDWIDTH,
  ESP_MEASURE_AMDAHL,
  ESP_MEASURE_DIVERSITY,
  ESP_MEASURE_ARITHMETIC,
  ESP_MEASURE_LOCAL,
  ESP_MEASURE_OCCUPANCY,
  ESP_MEASURE_FILL,
  ESP_MEASURE_BARRIERS,
  ESP_MEASURE_LENGTH,
  ESP_MEASURES,
} EspMeasure;

/* Its texts but the id are marked with N_(). */
typedef struct {
  const char *id; /* in JSON and CSV */
  const char *label;
  gboolean estimated; /* as opposed to measured */
  const char *help;
} EspMeasureInfo;

extern const EspMeasureInfo esp_measures[ESP_MEASURES];

/* For people: "3.2 ms", "41%". */
char *esp_measure_format(EspMeasure measure, double figure);

typedef struct {
  char *name;                   /* a node's id, or a kernel's name */
  char *op;                     /* a node's operator; NULL for a kernel */
  double figures[ESP_MEASURES]; /* NAN where unknown; a bound may be infinite */
  GPtrArray *kernels;           /* of a node: a row for each; else empty */
} EspProfileRow;

typedef struct {
  char *device;
  double bandwidth;    /* of a copy, in bytes read and written a second */
  double host_seconds; /* while no kernel ran, transfers included */
  double serial_share;
  GPtrArray *rows;      /* nodes, and kernels that belong to none; the slowest first */
  EspProfileRow *total; /* with the host's time */
} EspProfile;

void esp_profile_free(EspProfile *profile);

/* A sentence on the device, the host's time and the serial share. */
char *esp_profile_summarise(const EspProfile *profile);
char *esp_profile_to_text(const EspProfile *profile);
char *esp_profile_to_csv(const EspProfile *profile);

typedef struct EspProfiler EspProfiler;

/* Records the launches of the calling thread, or with `everywhere` those of all threads, which
 * must then be done before it ends. They run one at a time, and give the same results as ever. */
EspProfiler *esp_profiler_start(gboolean everywhere);

/* These end it, on the thread that started it. If `device` has handed over meanwhile, the profile
 * is of its successor. */
EspProfile *esp_profiler_finish(EspProfiler *profiler, EspDevice *device);
void esp_profiler_free(EspProfiler *profiler);

/* Runs the graph on the image a few times, from the upload on, and gives the mean of one run. */
EspProfile *esp_profile_graph(EspDevice *device, const EspGraph *graph, EspImage *image,
                              GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspProfile, esp_profile_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspProfiler, esp_profiler_free)
