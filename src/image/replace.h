/* Replacing a file so that it is at all times either the old one or the new one, whole.
 *
 * The bytes go into a draft, ".NAME.part" beside the file, which is then renamed. A file has only
 * this one draft name, so what a killed process left is removed by the next write. Writers of one
 * file take turns. esp_files_write() adds checks and messages. */
#pragma once

#include <glib.h>
#include <stdio.h>

/* The new content is `size` bytes of `data` and then, unless that is NULL, what is left to read of
 * `stream`. The old file's permissions stay. Returns 0, or the errno of the failure. */
int esp_replace_file(const char *path, const void *data, gsize size, FILE *stream);

/* Removes a file, and any draft of it. Returns 0, or the errno of the failure. */
int esp_remove_file(const char *path);

/* Writes all of `data` to a descriptor. Returns 0, or the errno of the failure. */
int esp_write_all(int descriptor, const void *data, gsize size);
