/* Multi-view stereo, on a rendered scene or on the views of --views. */
#include <glib/gi18n.h>

#include "cli/bench.h"
#include "geometry/diorama.h"
#include "geometry/stereo.h"

#define ROUNDS 5         /* after one that builds the kernels */
#define ENOUGH_SECONDS 5 /* of rounds */

static void report(const EspBench *bench, const char *name, GArray *times, const char *remark) {
  esp_bench_report(bench, "stereo", name, esp_bench_median(times), remark);
  if (bench->json != NULL)
    esp_json_end(bench->json);
}

gboolean esp_bench_stereo(const EspBench *bench, GError **error) {
  g_autoptr(EspViews) views = bench->views != NULL
                                  ? esp_views_load(bench->views, &(EspViewOptions){0}, NULL, error)
                                  : esp_diorama_render(8, 320, NULL, error);
  if (views == NULL)
    return FALSE;
  EspStereoOptions options = ESP_STEREO_DEFAULTS;
  options.bounds = views->bounds;
  if (bench->box == NULL && !views->has_bounds)
    return esp_cli_wrong_call(error, _("These views need a --box"));
  if (bench->box != NULL && !esp_bounds_parse(bench->box, &options.bounds, error))
    return esp_cli_blame_call(error);
  g_autoptr(GArray) depths = g_array_new(FALSE, FALSE, sizeof(double));
  g_autoptr(GArray) fusions = g_array_new(FALSE, FALSE, sizeof(double));
  double total = 0;
  guint points = 0;
  for (guint round = 0; round <= ROUNDS && total < ENOUGH_SECONDS; round++) {
    esp_runner_forget(bench->runner, TRUE);
    g_autoptr(EspStereo) stereo = esp_stereo_run(bench->runner, views, &options, NULL, error);
    if (stereo == NULL)
      return FALSE;
    points = stereo->cloud->len;
    if (round > 0) {
      g_array_append_val(depths, stereo->depth_seconds);
      g_array_append_val(fusions, stereo->fusion_seconds);
      total += stereo->depth_seconds + stereo->fusion_seconds;
    }
  }
  g_autofree char *maps = g_strdup_printf(
      ngettext("for %u view, with the upload", "for %u views, with the upload", views->views->len),
      views->views->len);
  g_autofree char *cloud = g_strdup_printf(
      ngettext("for %u point, with the download", "for %u points, with the download", points),
      points);
  report(bench, "depth maps", depths, maps);
  report(bench, "fusion", fusions, cloud);
  return TRUE;
}
