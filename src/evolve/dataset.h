/* Images with their masks, to learn from or to score against. Constant once loaded. */
#pragma once

#include <gio/gio.h>

#include "image/image.h"

typedef struct {
  char *path; /* of the image */
  EspImage *image;
  EspImage *mask;    /* a label image of the same size */
  EspImage *objects; /* or NULL. They are numbered, and `mask` is then their foreground. */
} EspExample;

typedef struct {
  GPtrArray *examples; /* of EspExample */
  guint classes;       /* with the background, class 0; at least 2 */
  GPtrArray *notes;    /* sentences for the user: how masks were read, which files had no partner */
  char *reading;       /* the one of these on how the masks were read, or NULL */
  GPtrArray *lone_images; /* the paths of the files that had no partner */
  GPtrArray *lone_masks;
  gboolean inverted;
  double foreground; /* the share of all pixels, once esp_dataset_note_foreground() has counted */
} EspDataset;

EspDataset *esp_dataset_new(void);
void esp_dataset_free(EspDataset *dataset);

/* Adds references to `image` and `mask`. Sizes that differ are an error that names `path`. */
gboolean esp_dataset_add(EspDataset *dataset, const char *path, EspImage *image, EspImage *mask,
                         GError **error);

/* Loads those of the NULL-terminated `images` (files or folders) that have a mask in `masks` (a
 * folder, or one file for one image, or one stack for another). Finding no pair is an error. */
EspDataset *esp_dataset_load(const char *const *images, const char *masks,
                             GCancellable *cancellable, GError **error);

/* The same for instance labels, which give the examples their `objects`, or for plain masks. */
EspDataset *esp_dataset_load_objects(const char *const *images, const char *labels,
                                     GCancellable *cancellable, GError **error);

/* Gives the examples that have no `objects` the connected parts of their masks, with a note. */
void esp_dataset_use_objects(EspDataset *dataset);

/* For each of the NULL-terminated image files, the path of its mask in the folder `masks`, or NULL.
 * Reads no pixels. */
GPtrArray *esp_dataset_pair(const char *const *image_files, const char *masks, GError **error);

/* Swaps the background and class 1 in the masks, which nothing else may have seen yet. */
void esp_dataset_invert(EspDataset *dataset);

/* Adds a warning to the notes if one class other than the background covers most of the images.
 * `advice` follows it where inverting would mend that. */
void esp_dataset_note_foreground(EspDataset *dataset, const char *advice);

/* Whether there is something to learn: the masks hold at least two classes between them. */
gboolean esp_dataset_check_classes(const EspDataset *dataset, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspDataset, esp_dataset_free)
