/* Finding image files. */
#pragma once

#include <glib.h>

/* The files that the NULL-terminated `paths` mean, in the order given: a file stands for itself,
 * and a folder for the images directly inside it, sorted by the bytes of their names, so that the
 * order is the same in every locale. A missing path, or a folder without images, is an error. */
GStrv esp_files_expand(const char *const *paths, GError **error);

/* The file's name without its folder and extension. */
char *esp_files_stem(const char *path);
