/* What the benchmarks of `bench` share. Each has a file, and a line in bench.c's table. */
#pragma once

#include "cli/command.h"

typedef struct {
  EspRunner *runner;
  guint width; /* of the test image */
  guint height;
  gboolean sized;            /* by --size */
  guint repeats;             /* of a search */
  guint64 seed;              /* likewise */
  const EspDataset *dataset; /* to search on */
  const char *prints;        /* a folder, or NULL */
  const char *faces;         /* likewise */
  const char *picture;       /* to work on, or NULL */
  const char *pipeline;      /* a file, or NULL */
  guint people;              /* to draw faces of, if there is no folder */
  const char *views;         /* a camera file, or NULL */
  const char *box;           /* for those views, or NULL */
  const char *mesh;          /* to find poses of, or NULL */
  guint poses;               /* for each kind of scene */
  EspJson *json;             /* with a list open, or NULL for a table on stdout */
} EspBench;

typedef struct {
  guint width;
  guint height;
} EspBenchSize;

/* In seconds. The processor's time is that of all threads. */
typedef struct {
  double wall;
  double processor;
} EspTiming;

typedef gboolean (*EspBenchFunc)(gpointer data, GError **error);

gboolean esp_bench_startup(const EspBench *bench, GError **error);
gboolean esp_bench_transfers(const EspBench *bench, GError **error);
gboolean esp_bench_primitives(const EspBench *bench, GError **error);
gboolean esp_bench_bandwidth(const EspBench *bench, GError **error);
gboolean esp_bench_pipeline(const EspBench *bench, GError **error);
gboolean esp_bench_flow(const EspBench *bench, GError **error);
gboolean esp_bench_prints(const EspBench *bench, GError **error);
gboolean esp_bench_faces(const EspBench *bench, GError **error);
gboolean esp_bench_stereo(const EspBench *bench, GError **error);
gboolean esp_bench_pose(const EspBench *bench, GError **error);
gboolean esp_bench_lines(const EspBench *bench, GError **error);
gboolean esp_bench_jpeg2000(const EspBench *bench, GError **error);
gboolean esp_bench_transitions(const EspBench *bench, GError **error);
gboolean esp_bench_classic(const EspBench *bench, GError **error);
gboolean esp_bench_staged(const EspBench *bench, GError **error);

/* What the processes that `startup` starts do: print the microseconds of each phase. */
gboolean esp_bench_start_afresh(const char *choice, GError **error);

/* Uniform, in 256 levels, and the same each time. */
EspImage *esp_bench_noise(EspBenchSize size, guint channels);

EspTiming esp_timing_now(void);
EspTiming esp_timing_since(EspTiming start);

/* Repeats `work`, each time after `prepare`, which may be NULL and is not timed. Gives the median
 * wall time and the mean processor time. The first call builds kernels, and does not count. */
gboolean esp_bench_measure(EspBenchFunc prepare, EspBenchFunc work, gpointer data,
                           EspTiming *timing, GError **error);

/* Of a buffer of `size` bytes on the device. */
gboolean esp_bench_time_allocation(EspDevice *device, gsize size, EspTiming *timing,
                                   GError **error);
gboolean esp_bench_time_copy(EspDevice *device, gsize size, EspTiming *timing, GError **error);

/* Sorts the array of doubles. */
double esp_bench_median(GArray *seconds);

/* Prints a result: a line that ends with `remark`, or an object that the caller may add to and must
 * end with esp_json_end(). */
void esp_bench_report(const EspBench *bench, const char *benchmark, const char *name,
                      double seconds, const char *remark);

/* Likewise with the processor's time; and with that and the pixels a second. */
void esp_bench_report_timing(const EspBench *bench, const char *benchmark, const char *name,
                             EspTiming timing, const char *remark);
void esp_bench_report_rate(const EspBench *bench, const char *benchmark, const char *name,
                           EspTiming timing, EspBenchSize size);
