#include "fingerprint/scan.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "errors.h"
#include "fingerprint/template-files.h"
#include "graph/chain.h"
#include "graph/evaluate.h"
#include "image/io.h"
#include "ops/catalog.h"

#define LOWEST_BELIEVED_DPI 250
#define NEGLIGIBLE_SCALE 0.01
#define MOST_PIXELS 16e6 /* a square of 20 cm */
#define CENTIMETRES (2.54 / ESP_PRINT_DPI)

EspResolution esp_scan_get_resolution(const EspImage *image, double dpi) {
  if (dpi > 0)
    return (EspResolution){dpi, dpi};
  const EspResolution own = image->resolution;
  return MIN(own.x, own.y) >= LOWEST_BELIEVED_DPI && MAX(own.x, own.y) <= ESP_HIGHEST_DPI
             ? own
             : (EspResolution){ESP_PRINT_DPI, ESP_PRINT_DPI};
}

static double rescale_side(guint side, double dpi) {
  const double scale = ESP_PRINT_DPI / dpi;
  return fabs(scale - 1) < NEGLIGIBLE_SCALE ? side : MAX(round(side * scale), 1);
}

EspImage *esp_scan_rescale(EspRunner *runner, EspImage *image, double dpi,
                           GCancellable *cancellable, GError **error) {
  const EspResolution resolution = esp_scan_get_resolution(image, dpi);
  const double width = rescale_side(image->width, resolution.x);
  const double height = rescale_side(image->height, resolution.y);
  if (width * height > MOST_PIXELS || MAX(width, height) > ESP_TEMPLATE_FILE_REACH) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_TOO_LARGE,
                _("No print found: at %.0f dpi the image is %.0f × %.0f cm. Crop it to one print, "
                  "or give its true resolution"),
                resolution.x, width * CENTIMETRES, height * CENTIMETRES);
    return NULL;
  }
  if (width == image->width && height == image->height)
    return esp_image_ref(image);
  g_autofree char *chain =
      g_strdup_printf("resize width=%u height=%u method=cubic", (guint)width, (guint)height);
  g_autoptr(EspGraph) graph = esp_chain_parse(chain, esp_operators(), NULL);
  g_autoptr(EspResult) result = esp_evaluate_outlet(
      runner, (EspOutlet){esp_graph_find(graph, "resize")}, image, cancellable, error);
  if (result == NULL)
    return NULL;
  result->image->resolution = (EspResolution){ESP_PRINT_DPI, ESP_PRINT_DPI};
  result->image->white = image->white;
  return g_steal_pointer(&result->image);
}

EspImage *esp_scan_load(EspRunner *runner, const char *path, double dpi, GCancellable *cancellable,
                        GError **error) {
  g_autoptr(EspImage) image = esp_image_load(path, error);
  if (image == NULL)
    return NULL;
  EspImage *scan = esp_scan_rescale(runner, image, dpi, cancellable, error);
  g_autofree char *name = g_filename_display_name(path);
  if (scan == NULL)
    g_prefix_error(error, _("“%s”: "), name);
  return scan;
}
