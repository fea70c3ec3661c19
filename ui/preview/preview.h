/* The upper pane: the previewer's frame, the tools that paint on it and the controls of the view.
 */
#pragma once

#include <adwaita.h>

#include "model/previewer.h"

#define ESP_TYPE_PREVIEW (esp_preview_get_type())
G_DECLARE_FINAL_TYPE(EspPreview, esp_preview, ESP, PREVIEW, AdwBin)

/* Call once, before the preview is shown. */
void esp_preview_set_previewer(EspPreview *self, EspPreviewer *previewer);

/* Shows the tools, and gives the image the focus. */
void esp_preview_start_painting(EspPreview *self);

/* Turns the overlay of errors on or off. */
void esp_preview_show_errors(EspPreview *self, gboolean shown);
