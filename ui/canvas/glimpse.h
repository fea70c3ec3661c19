/* The foot of a node or of a collapsed group: a thumbnail of its result with the size and the time,
 * or else what is wrong with it. */
#pragma once

#include <gtk/gtk.h>

#include "model/surveyor.h"

#define ESP_TYPE_GLIMPSE (esp_glimpse_get_type())
G_DECLARE_FINAL_TYPE(EspGlimpse, esp_glimpse, ESP, GLIMPSE, GtkWidget)

/* `remark`, unless it is NULL, stands in place of the time. */
void esp_glimpse_show(EspGlimpse *self, const EspSighting *sighting, const char *remark);
