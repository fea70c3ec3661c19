/* The images that are open, which of them is the current one, and the folder of their masks.
 *
 * Signals: "edited" when the images or the folder were changed, and "changed" after that, and
 * also when another image becomes current or the masks have been paired with the images. */
#pragma once

#include <gtk/gtk.h>

#include "model/image-item.h"

#define ESP_TYPE_LIBRARY (esp_library_get_type())
G_DECLARE_FINAL_TYPE(EspLibrary, esp_library, ESP, LIBRARY, GObject)

EspLibrary *esp_library_new(void);

/* Of EspImageItem; the selected one is the current one. The library keeps the model. */
GtkSelectionModel *esp_library_get_model(EspLibrary *self);
guint esp_library_count(EspLibrary *self);
EspImageItem *esp_library_get_current(EspLibrary *self);
GStrv esp_library_dup_paths(EspLibrary *self);

/* Appends those of the NULL-terminated `files` that are new. The first becomes current. */
void esp_library_add(EspLibrary *self, const char *const *files);
void esp_library_remove_current(EspLibrary *self);
void esp_library_clear(EspLibrary *self);

/* The folder may be NULL. Pairing happens in the background. */
void esp_library_set_masks(EspLibrary *self, const char *folder);
const char *esp_library_get_masks(EspLibrary *self);
guint esp_library_count_masks(EspLibrary *self);

/* Why the masks could not be paired, or NULL. */
const GError *esp_library_get_masks_error(EspLibrary *self);
