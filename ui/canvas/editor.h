/* The lower pane: the canvas with its tool bar, its palette and its menu.
 *
 * Emits "enlarged" (gboolean) when the user gives the canvas the preview's room, or returns it. */
#pragma once

#include "canvas/canvas.h"

#define ESP_TYPE_EDITOR (esp_editor_get_type())
G_DECLARE_FINAL_TYPE(EspEditor, esp_editor, ESP, EDITOR, GtkWidget)

/* Call once, before the editor is shown. */
void esp_editor_set_models(EspEditor *self, EspDocument *document, EspSurveyor *surveyor);

EspCanvas *esp_editor_get_canvas(EspEditor *self);
