/* The images that are open, which of them is the current one, and the folder of their masks.
 *
 * Signals: "edited" when the images or the folder were changed, and "changed" after that, and
 * also when another image becomes current or the masks have been paired with the images.
 * "masks-changed" when there is something else to learn from: after each stroke, a pairing or an
 * inversion. "scored" when the scores or the order have changed. */
#pragma once

#include <gtk/gtk.h>

#include "model/image-item.h"
#include "model/labels.h"
#include "model/mask-source.h"

#define ESP_TYPE_LIBRARY (esp_library_get_type())
G_DECLARE_FINAL_TYPE(EspLibrary, esp_library, ESP, LIBRARY, GObject)

EspLibrary *esp_library_new(void);

/* Of EspImageItem; the selected one is the current one. The library keeps the model. */
GtkSelectionModel *esp_library_get_model(EspLibrary *self);
guint esp_library_count(EspLibrary *self);
EspImageItem *esp_library_get_current(EspLibrary *self);
GStrv esp_library_dup_paths(EspLibrary *self); /* in the order of their arrival */

/* Appends those of the NULL-terminated `files` that are new. The first becomes current. */
void esp_library_add(EspLibrary *self, const char *const *files);
void esp_library_select(EspLibrary *self, const char *path); /* if it is in the list */
void esp_library_step(EspLibrary *self, gboolean forwards);  /* to the neighbouring image */
void esp_library_remove_current(EspLibrary *self);
void esp_library_clear(EspLibrary *self);

/* The folder may be NULL. Pairing happens in the background. */
void esp_library_set_masks(EspLibrary *self, const char *folder);
const char *esp_library_get_masks(EspLibrary *self);

/* Of the images that have a mask file or strokes. Strokes need no folder of masks. */
guint esp_library_count_masks(EspLibrary *self);

/* Whether the images have yet to be paired with their masks and saved strokes. */
gboolean esp_library_is_pairing(EspLibrary *self);

/* The files in the folder of masks that belong to no image. The library keeps them. */
const char *const *esp_library_get_leftovers(EspLibrary *self);

/* The library keeps the labels. */
EspLabels *esp_library_get_labels(EspLibrary *self);
gboolean esp_library_get_inverted(EspLibrary *self);

/* What there is to learn from now, for esp_mask_source_load(). The caller frees it. */
EspMaskSource *esp_library_snapshot_masks(EspLibrary *self);

/* `scores` maps an image's path to a pointer to its Dice, a double; NULL clears them. Nothing of it
 * is kept. Images with scores come first in the model, the worst on top, unless that is off. */
void esp_library_set_scores(EspLibrary *self, GHashTable *scores);
gboolean esp_library_has_scores(EspLibrary *self);
void esp_library_set_worst_first(EspLibrary *self, gboolean worst_first);

/* Why the masks could not be paired, or NULL. */
const GError *esp_library_get_masks_error(EspLibrary *self);
