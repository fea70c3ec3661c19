/* The pages of a TIFF file. Each is an image, and goes by the path "stack.tif#3", counted from 1,
 * wherever the path of an image is taken. A file that really has such a name stands for itself. */
#pragma once

#include <glib.h>

/* The path of a page, from 1; for page 0, a copy of `file`. */
char *esp_pages_join(const char *file, guint page);

/* The file that holds the image `path`. Sets `page`, if given, to its number, or to 0 if `path`
 * names a whole file. */
char *esp_pages_split(const char *path, guint *page);

/* How many images `file` holds: 1 for all but a TIFF of several pages, even if it cannot be read.
 * Thumbnails and the smaller levels of a pyramid are not pages. Where the chain of pages is broken,
 * the first lost one counts, so that reading it reports the damage. */
guint esp_pages_count(const char *file);

/* Where page `page` starts in the TIFF `file`, whose content is `data`. The last few files' pages
 * are remembered, so that reading all of them takes linear time. */
gboolean esp_pages_locate(const char *file, const guint8 *data, gsize size, guint page,
                          guint64 *offset, GError **error);
