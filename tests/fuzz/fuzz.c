#include "fuzz.h"

#include <math.h>

#include "graph/project.h"
#include "ops/catalog.h"

gboolean esp_fuzz_check_outcome(gconstpointer result, const GError *error) {
  g_assert_true((result == NULL) != (error == NULL));
  g_assert_true(error == NULL || g_utf8_validate(error->message, -1, NULL));
  return result != NULL;
}

void esp_fuzz_check_raster(const EspRaster *raster) {
  g_autoptr(EspImage) image = esp_raster_to_image(raster);
  for (gsize i = 0; i < esp_image_area(image) * image->channels; i++)
    g_assert_true(isfinite(image->pixels[i]));
  g_assert_true(isfinite(image->white) && image->white > 0);
  g_assert_true(isfinite(image->resolution.x + image->resolution.y));
  g_assert_true((image->resolution.x > 0) == (image->resolution.y > 0));
}

void esp_fuzz_check_graph(EspGraph *graph) {
  g_autofree char *text = esp_project_to_text(&(EspProject){graph}, "/");
  g_autoptr(GError) error = NULL;
  g_autoptr(EspProject) again = esp_project_from_text(text, -1, "/", esp_operators(), &error);
  g_assert_no_error(error);
  g_autofree char *second = esp_project_to_text(again, "/");
  g_assert_cmpstr(second, ==, text);
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size) {
  g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  esp_fuzz(data, size);
  return 0;
}
