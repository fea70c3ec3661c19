/* Training, on synthetic faces or on those of --faces. */
#include <glib/gi18n.h>

#include "cli/bench.h"
#include "face/model.h"
#include "face/synthetic.h"

#define SHOTS 5
#define LIGHTING 0.25f
#define EIGENFACES 50
#define ROUNDS 9         /* after one that builds the kernels */
#define ENOUGH_SECONDS 5 /* of rounds, for a large album */

static EspAlbum *draw_album(guint people) {
  EspAlbum *album = esp_album_new(ESP_SYNTHETIC_FACE_WIDTH, ESP_SYNTHETIC_FACE_HEIGHT);
  for (guint i = 0; i < people * SHOTS; i++) {
    g_autofree char *person = g_strdup_printf("%u", i / SHOTS);
    g_autofree char *file = g_strdup_printf("%u", i);
    g_autoptr(EspImage) face = esp_synthetic_face(i / SHOTS, i % SHOTS, LIGHTING);
    esp_album_insert(album, person, file, face);
  }
  return album;
}

/* From faces on the host to a calibrated model on the host. */
static gboolean time_training(const EspBench *bench, const EspAlbum *album,
                              const EspFaceOptions *options, GError **error) {
  g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
  double total = 0;
  for (guint round = 0; round <= ROUNDS && total < ENOUGH_SECONDS; round++) {
    esp_runner_forget(bench->runner, TRUE);
    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(EspFaceModel) model =
        esp_face_train(bench->runner, album, options, &(EspLoading){0}, error);
    const double seconds = g_timer_elapsed(timer, NULL);
    if (model == NULL)
      return FALSE;
    if (round > 0) {
      g_array_append_val(times, seconds);
      total += seconds;
    }
  }
  g_autofree char *remark = g_strdup_printf(
      ngettext("to train on %u face of %u×%u", "to train on %u faces of %u×%u", album->faces->len),
      album->faces->len, album->width, album->height);
  esp_bench_report(bench, "faces", esp_face_method_name(options->method), esp_bench_median(times),
                   remark);
  if (bench->json != NULL) {
    esp_json_add_count(bench->json, "images", album->faces->len);
    esp_json_add_count(bench->json, "width", album->width);
    esp_json_add_count(bench->json, "height", album->height);
    esp_json_end(bench->json);
  }
  return TRUE;
}

gboolean esp_bench_faces(const EspBench *bench, GError **error) {
  g_autoptr(EspAlbum) album = bench->faces != NULL ? esp_album_load(bench->faces, NULL, NULL, error)
                                                   : draw_album(bench->people);
  return album != NULL &&
         time_training(bench, album, &(EspFaceOptions){ESP_FACE_EIGENFACES, EIGENFACES}, error) &&
         time_training(bench, album, &(EspFaceOptions){0}, error);
}
