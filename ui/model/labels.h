/* What the user says about the images: the names of the classes, whether the mask files are
 * inverted, and the strokes. Each change is written to disk at once, in the background.
 *
 * Signals: "classes-changed"; "inverted"; "painted" with the image's path; and "failed" with the
 * GError of a write. */
#pragma once

#include <gio/gio.h>

#include "image/class-map.h"

#define ESP_TYPE_LABELS (esp_labels_get_type())
G_DECLARE_FINAL_TYPE(EspLabels, esp_labels, ESP, LABELS, GObject)

EspLabels *esp_labels_new(void);

/* Takes over `settings`, read from `path`, unless those are the ones in use. */
void esp_labels_adopt(EspLabels *self, const char *path, GKeyFile *settings);

/* With the background, class 0; at least 2. A class that has no name is called by its number. */
guint esp_labels_count_classes(EspLabels *self);
void esp_labels_ensure_classes(EspLabels *self, guint count);
char *esp_labels_dup_name(EspLabels *self, guint class_number);
void esp_labels_set_name(EspLabels *self, guint class_number, const char *name);

/* `masks` is the folder of mask files, or NULL. */
gboolean esp_labels_get_inverted(EspLabels *self, const char *masks);
void esp_labels_set_inverted(EspLabels *self, const char *masks, gboolean inverted);

/* The EspClassMap of each image that has been painted on, in any window, since this one opened, by
 * its path. The labels keep the table. */
GHashTable *esp_labels_get_strokes(EspLabels *self);
void esp_labels_set_strokes(EspLabels *self, const char *image, EspClassMap *strokes);
