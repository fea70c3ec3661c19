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
  const char *picture;       /* to find lines in or to encode, or NULL */
  guint people;              /* to draw faces of, if there is no folder */
  const char *views;         /* a camera file, or NULL */
  const char *box;           /* for those views, or NULL */
  const char *mesh;          /* to find poses of, or NULL */
  guint poses;               /* for each kind of scene */
  EspJson *json;             /* with a list open, or NULL for a table on stdout */
} EspBench;

gboolean esp_bench_transfers(const EspBench *bench, GError **error);
gboolean esp_bench_primitives(const EspBench *bench, GError **error);
gboolean esp_bench_flow(const EspBench *bench, GError **error);
gboolean esp_bench_prints(const EspBench *bench, GError **error);
gboolean esp_bench_faces(const EspBench *bench, GError **error);
gboolean esp_bench_stereo(const EspBench *bench, GError **error);
gboolean esp_bench_pose(const EspBench *bench, GError **error);
gboolean esp_bench_lines(const EspBench *bench, GError **error);
gboolean esp_bench_jpeg2000(const EspBench *bench, GError **error);
gboolean esp_bench_classic(const EspBench *bench, GError **error);
gboolean esp_bench_staged(const EspBench *bench, GError **error);

/* Sorts the array of doubles. */
double esp_bench_median(GArray *seconds);

/* Prints a result: a line that ends with `remark`, or an object that the caller may add to and must
 * end with esp_json_end(). */
void esp_bench_report(const EspBench *bench, const char *benchmark, const char *name,
                      double seconds, const char *remark);
