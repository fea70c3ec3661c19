/* Reading mask files as label images. */
#pragma once

#include "image/image.h"
#include "image/loading.h"

/* What the values of a set of masks mean, so that one value is one class in all of them. It holds
 * no pixels, and is constant. */
typedef struct EspMaskReader EspMaskReader;

/* Surveys the NULL-terminated `paths`, one at a time. */
EspMaskReader *esp_mask_reader_new(const char *const *paths, const EspLoading *loading,
                                   GError **error);
void esp_mask_reader_free(EspMaskReader *reader);

/* A sentence that says how the values were understood. */
char *esp_mask_reader_describe(const EspMaskReader *reader);

/* The label image of one of the files that were surveyed. A photograph is refused here. */
EspImage *esp_mask_reader_read(const EspMaskReader *reader, const char *path, GError **error);

/* A label image for each of a few `paths`. If `reading` is not NULL, it gets the sentence. */
GPtrArray *esp_masks_load(const char *const *paths, char **reading, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspMaskReader, esp_mask_reader_free)
