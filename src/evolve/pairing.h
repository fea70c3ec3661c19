/* Telling which mask belongs to which image, from the files' names alone. */
#pragma once

#include <glib.h>

/* For each of the NULL-terminated `images`, a copy of its path among `masks`, or NULL. No file is
 * its own mask. An image that two masks fit equally well is an error. */
GPtrArray *esp_pairing_match(const char *const *images, const char *const *masks, GError **error);

/* Whether the file's name has a word such as "mask", "gt" or "label" in it. */
gboolean esp_pairing_is_mask_name(const char *path);
