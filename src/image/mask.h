/* Reading mask files as label images. */
#pragma once

#include "image/image.h"

/* Reads the NULL-terminated `paths` together, so that one value means one class in all of them.
 * Returns a label image for each. If `reading` is not NULL, it gets a sentence that says how the
 * values were understood. */
GPtrArray *esp_masks_load(const char *const *paths, char **reading, GError **error);
