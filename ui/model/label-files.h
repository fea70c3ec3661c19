/* Where strokes and the names of classes are kept: in a folder beside the images, or in the user's
 * data folder for images beside which nothing can be written. These calls touch the disk. */
#pragma once

#include <glib.h>

char *esp_label_files_strokes(const char *image);
char *esp_label_files_name(const char *image); /* of its strokes, without the folder */
char *esp_label_files_settings(const char *image);

/* For each of the NULL-terminated `images`, the path of its mask in the folder `masks`, or NULL.
 * `masks` may be NULL. An image's own strokes do not count as its mask. */
GPtrArray *esp_label_files_pair(const char *const *images, const char *masks, GError **error);
