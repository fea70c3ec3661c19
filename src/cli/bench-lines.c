/* Line segments, in synthetic polygons or in the picture of --picture. */
#include <glib/gi18n.h>

#include "cli/bench.h"
#include "geometry/polygons.h"
#include "image/io.h"

#define WIDTH 2288
#define HEIGHT 1712
#define ROUNDS 15 /* after one that builds the kernels */
#define REACH 2.0 /* pixels, from an end that is found to the true one */

/* To the table on the host. `sides` may be NULL. */
static gboolean time_lines(const EspBench *bench, EspImage *image, const EspTable *sides,
                           gboolean upload, GError **error) {
  g_autoptr(EspGraph) pipeline = esp_lines_pipeline_new();
  g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
  g_autoptr(EspLines) lines = NULL;
  for (guint round = 0; round <= ROUNDS; round++) {
    g_clear_pointer(&lines, esp_lines_free);
    esp_runner_forget(bench->runner, upload);
    g_autoptr(GTimer) timer = g_timer_new();
    lines = esp_lines_find(bench->runner, pipeline, image, NULL, error);
    if (lines == NULL)
      return FALSE;
    g_array_append_vals(times, &(double){g_timer_elapsed(timer, NULL)}, 1);
  }
  const guint count = lines->segments->row_count;
  const guint found = sides != NULL ? esp_polygons_count_found(sides, lines->segments, REACH) : 0;
  g_autofree char *remark =
      sides != NULL ? g_strdup_printf(ngettext("%u segment, with %u of %u sides",
                                               "%u segments, with %u of %u sides", count),
                                      count, found, sides->row_count)
                    : g_strdup_printf(ngettext("%u segment", "%u segments", count), count);
  esp_bench_report(bench, "lines", upload ? "with the upload" : "on the device",
                   esp_bench_median(g_array_remove_index(times, 0)), remark);
  if (bench->json == NULL)
    return TRUE;
  esp_json_add_count(bench->json, "segments", count);
  if (sides != NULL) {
    esp_json_add_count(bench->json, "sides", sides->row_count);
    esp_json_add_count(bench->json, "found", found);
  }
  esp_json_end(bench->json);
  return TRUE;
}

gboolean esp_bench_lines(const EspBench *bench, GError **error) {
  g_autoptr(EspLines) scene = NULL;
  if (bench->picture == NULL)
    scene = esp_polygons_new(bench->sized ? bench->width : WIDTH,
                             bench->sized ? bench->height : HEIGHT, ESP_POLYGON_NOISE, bench->seed);
  g_autoptr(EspImage) image =
      scene != NULL ? esp_image_ref(scene->picture) : esp_image_load(bench->picture, error);
  const EspTable *sides = scene != NULL ? scene->segments : NULL;
  return image != NULL && time_lines(bench, image, sides, TRUE, error) &&
         time_lines(bench, image, sides, FALSE, error);
}
