/* The line under the preview: what its colours mean, and either what the frame is or the value
 * under the pointer. */
#pragma once

#include <gtk/gtk.h>

#include "model/previewer.h"

#define ESP_TYPE_STATUS_BAR (esp_status_bar_get_type())
G_DECLARE_FINAL_TYPE(EspStatusBar, esp_status_bar, ESP, STATUS_BAR, GtkBox)

/* `marks` says whether the sheet's mask and strokes are on show. `note`, unless it is NULL, takes
 * the legend's place. */
void esp_status_bar_show_legend(EspStatusBar *self, const EspFrame *frame, EspSheet *sheet,
                                gboolean marks, const char *note);
void esp_status_bar_show_facts(EspStatusBar *self, const EspFrame *frame, const EspProbe *probe,
                               EspLabels *labels);
