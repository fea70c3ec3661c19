/* The side of the export dialog that shows the current image as its file will hold it, at 1:1, and
 * the size of that file in each format. */
#pragma once

#include <gtk/gtk.h>

#include "model/estimator.h"

#define ESP_TYPE_EXPORT_PREVIEW (esp_export_preview_get_type())
G_DECLARE_FINAL_TYPE(EspExportPreview, esp_export_preview, ESP, EXPORT_PREVIEW, GtkBox)

/* Empties the view for the image called `name`. */
void esp_export_preview_reset(EspExportPreview *self, const char *name);

/* `formats` has the label of each of the estimator's formats. */
void esp_export_preview_show(EspExportPreview *self, EspEstimator *estimator,
                             GtkStringList *formats, guint chosen);
