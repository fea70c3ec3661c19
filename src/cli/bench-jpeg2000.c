/* Encoding JPEG 2000, from samples in memory to a file in memory. */
#include <glib/gi18n.h>

#include "cli/bench.h"
#include "codec/jpeg2000.h"
#include "evolve/lawn.h"
#include "image/format.h"

#define ROUNDS 9         /* after one that builds the kernels */
#define ENOUGH_SECONDS 4 /* of rounds */
#define RATIO 24

static gboolean time_encoding(const EspBench *bench, const EspRaster *raster, double ratio,
                              GError **error) {
  g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
  double total = 0;
  gsize size = 0;
  for (guint round = 0; round <= ROUNDS && total < ENOUGH_SECONDS; round++) {
    esp_runner_forget(bench->runner, TRUE);
    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(GBytes) file =
        esp_jpeg2000_encode(bench->runner, raster, &(EspJpeg2000Options){ratio}, NULL, error);
    const double seconds = g_timer_elapsed(timer, NULL);
    if (file == NULL)
      return FALSE;
    size = g_bytes_get_size(file);
    if (round > 0) {
      g_array_append_val(times, seconds);
      total += seconds;
    }
  }
  g_autofree char *remark =
      g_strdup_printf(ngettext("%u×%u×%u to %'zu byte", "%u×%u×%u to %'zu bytes", size),
                      raster->width, raster->height, raster->channels, size);
  esp_bench_report(bench, "jpeg2000", ratio > 0 ? "ratio " G_STRINGIFY(RATIO) : "lossless",
                   esp_bench_median(times), remark);
  if (bench->json != NULL) {
    esp_json_add_count(bench->json, "bytes", size);
    esp_json_end(bench->json);
  }
  return TRUE;
}

/* A lawn, repeated up to the size of the test image. */
static EspRaster *draw_picture(const EspBench *bench, GError **error) {
  g_autoptr(EspImage) lawn = NULL;
  g_autoptr(EspImage) mask = NULL;
  esp_lawn_draw(bench->seed, 640, 480, &lawn, &mask);
  g_autoptr(EspRaster) part = esp_raster_from_image(lawn, 3, 8, error);
  EspRaster *raster =
      part != NULL ? esp_raster_new(bench->width, bench->height, 3, 8, error) : NULL;
  for (gsize y = 0; raster != NULL && y < raster->height; y++)
    for (gsize i = 0; i < esp_raster_row_bytes(raster); i++)
      esp_raster_row(raster, y)[i] =
          esp_raster_row(part, y % part->height)[i % esp_raster_row_bytes(part)];
  return raster;
}

gboolean esp_bench_jpeg2000(const EspBench *bench, GError **error) {
  g_autoptr(EspRaster) raster =
      bench->picture != NULL ? esp_format_read(bench->picture, error) : draw_picture(bench, error);
  /* A tiny picture leaves no room at that ratio. */
  return raster != NULL && time_encoding(bench, raster, 0, error) &&
         (esp_raster_area(raster) < 10000 || time_encoding(bench, raster, RATIO, error));
}
