/* The image of a print, brought to 500 dpi. */
#pragma once

#include "graph/runner.h"
#include "image/image.h"

#define ESP_LOWEST_DPI 100
#define ESP_HIGHEST_DPI 10000

/* The resolution to take: `dpi` unless that is 0; else the file's; else 500. Below 250 a file's is
 * not believed, since programs write 72 or 96 when they know none. */
EspResolution esp_scan_get_resolution(const EspImage *image, double dpi);

/* `image` itself if it has about 500 dpi. Refuses what would be far larger than a hand. */
EspImage *esp_scan_rescale(EspRunner *runner, EspImage *image, double dpi,
                           GCancellable *cancellable, GError **error);

/* Reads and rescales. Errors name the file. */
EspImage *esp_scan_load(EspRunner *runner, const char *path, double dpi, GCancellable *cancellable,
                        GError **error);
