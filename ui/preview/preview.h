/* The upper pane: the previewer's frame, with what it is, a legend and the controls of the view. */
#pragma once

#include <adwaita.h>

#include "model/previewer.h"

#define ESP_TYPE_PREVIEW (esp_preview_get_type())
G_DECLARE_FINAL_TYPE(EspPreview, esp_preview, ESP, PREVIEW, AdwBin)

/* Call once, before the preview is shown. */
void esp_preview_set_previewer(EspPreview *self, EspPreviewer *previewer);
