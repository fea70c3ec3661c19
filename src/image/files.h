/* Finding image files, and writing files safely. Errors name the file. */
#pragma once

#include <glib.h>

/* The images that the NULL-terminated `paths` mean, in the order given: a file or a page stands for
 * itself, a TIFF of several pages for these (see pages.h), and a folder for the images directly
 * inside it, sorted by the bytes of their files' names, so that the order is the same in every
 * locale. A missing path, or a folder without images, is an error. */
GStrv esp_files_expand(const char *const *paths, GError **error);

/* The images directly inside `folder`, sorted in the same way; perhaps none. They are the files
 * that are not hidden and have the extension or the content of an image, or those files' pages. */
GStrv esp_files_list(const char *folder, GError **error);

/* The file's name without its folder and extension; for a page, such as "stack-p001". */
char *esp_files_stem(const char *path);

/* The first of `paths` whose stem has come before, at `earlier`; or `count` if all stems differ. */
guint esp_files_find_repeated_stem(const char *const *paths, guint count, guint *earlier);

/* A string that is equal for all paths to one file, links and pages included; NULL if there is no
 * file. */
char *esp_files_identity(const char *path);

/* The bytes of a file, mapped into memory. This error gives the cause alone. */
GBytes *esp_files_read(const char *path, GError **error);

/* Whether the file `path` could be written now. Nothing is made. */
gboolean esp_files_check_writable(const char *path, GError **error);

/* Whether files could be written into `folder`, once it and its parents are made. */
gboolean esp_files_check_folder(const char *folder, GError **error);
gboolean esp_files_make_folder(const char *folder, GError **error);

/* Makes or replaces a file atomically: after a failure or a kill, the old one is whole. */
gboolean esp_files_write(const char *path, const void *data, gsize size, GError **error);

/* Put "Cannot read “path”: " or "Cannot write “path”: " before an error's cause. */
void esp_files_prefix_read_error(GError **error, const char *path);
void esp_files_prefix_write_error(GError **error, const char *path);

/* Sets such an error for the errno `code`, and returns FALSE. */
gboolean esp_files_fail_to_write(const char *path, int code, GError **error);
