/* A box in space, as six numbers to step through and as a line to type or paste. Emits "changed"
 * when the user has edited it. */
#pragma once

#include <gtk/gtk.h>

#include "geometry/views.h"

#define ESP_TYPE_BOX_EDITOR (esp_box_editor_get_type())
G_DECLARE_FINAL_TYPE(EspBoxEditor, esp_box_editor, ESP, BOX_EDITOR, GtkGrid)

/* The steps and the decimals follow the size of this box. */
void esp_box_editor_set(EspBoxEditor *self, const EspBounds *bounds);

/* FALSE while the text is no box; the editor then shows why. */
gboolean esp_box_editor_get(EspBoxEditor *self, EspBounds *bounds);
