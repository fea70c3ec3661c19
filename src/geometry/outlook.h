/* What each view sees of the box, and which other views see the same. */
#pragma once

#include "geometry/views.h"

#define ESP_MAX_PARTNERS 10

typedef struct {
  gboolean sees_box;
  guint partners[ESP_MAX_PARTNERS]; /* other views, the best to compare with first */
  guint partner_count;
  /* The planes to try, in inverse depth: `planes` of them from `farthest` on, `spacing` apart. */
  double farthest;
  double spacing;
  guint planes;
} EspOutlook;

/* An outlook for each view, to be freed with g_free(). The planes suit its first `neighbours`
 * partners. */
EspOutlook *esp_outlooks_find(const EspViews *views, const EspBounds *bounds, guint neighbours);
