/* One view at a time: its photo, depth or confidence, under the box, with a legend and the values
 * at the pointer. */
#pragma once

#include <adwaita.h>

#include "geometry/stereo.h"

typedef enum {
  ESP_MAP_PHOTO,
  ESP_MAP_DEPTH,
  ESP_MAP_CONFIDENCE,
} EspMapKind;

#define ESP_TYPE_MAP_VIEW (esp_map_view_get_type())
G_DECLARE_FINAL_TYPE(EspMapView, esp_map_view, ESP, MAP_VIEW, AdwBin)

/* Borrows both until the next call. Without `stereo`, it shows photos whatever the kind. */
void esp_map_view_show(EspMapView *self, const EspViews *views, const EspStereo *stereo);
void esp_map_view_set_kind(EspMapView *self, EspMapKind kind);

/* NULL hides the box. */
void esp_map_view_set_bounds(EspMapView *self, const EspBounds *bounds);

/* Goes to the view of the photo at `path`, if there is one. */
void esp_map_view_select(EspMapView *self, const char *path);
