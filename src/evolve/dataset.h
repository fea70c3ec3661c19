/* Images with their masks, to learn from or to score against. Constant once loaded. */
#pragma once

#include <gio/gio.h>

#include "evolve/source.h"

/* Four times what a search fits on. It does not depend on the machine, since a seed's result must
 * not. */
#define ESP_SAMPLE_PIXELS ((guint64)1 << 25)

typedef struct {
  char *path; /* of the image */
  EspImage *image;
  EspImage *mask;    /* a label image of the same size */
  EspImage *objects; /* or NULL. They are numbered, and `mask` is then their foreground. */
} EspExample;

/* The size of all the files. */
typedef struct {
  guint images;
  guint64 pixels;
  guint64 classes[ESP_MAX_CLASSES]; /* the pixels of each */
} EspCensus;

typedef struct {
  guint images; /* that it has, whole or in part */
  guint crops;
  guint64 pixels;
} EspSample;

typedef struct {
  GPtrArray *examples; /* of EspExample */
  guint classes;       /* with the background, class 0; at least 2 */
  GPtrArray *notes;    /* sentences for the user: how masks were read, which files had no partner */
  char *reading;       /* the one of these on how the masks were read, or NULL */
  GPtrArray *lone_images; /* the paths of the files that had no partner */
  GPtrArray *lone_masks;
  gboolean inverted;
  double foreground; /* the share of all pixels, once esp_dataset_note_foreground() has counted */
  gboolean numbered; /* the masks are instance labels */
  EspCensus census;  /* all zeros if the examples hold everything */
  EspSample sample;  /* all zeros unless they are one; crops of an image then follow each other */

  /* Or NULL. The examples then have only their paths, and esp_dataset_fetch() reads the rest. */
  EspSource *stream;
  gboolean streams_objects;
} EspDataset;

/* All zeros are the defaults. */
typedef struct {
  gboolean objects;  /* the masks may be instance labels, which give the examples `objects` */
  gboolean streamed; /* for scoring only: every image, and none of them in memory */
  guint64 budget;    /* otherwise the most pixels to keep, or 0 for ESP_SAMPLE_PIXELS */
  EspLoading loading;
} EspDatasetOptions;

EspDataset *esp_dataset_new(void);
void esp_dataset_free(EspDataset *dataset);

/* Adds references to `image` and `mask`. Sizes that differ are an error that names `path`. */
gboolean esp_dataset_add(EspDataset *dataset, const char *path, EspImage *image, EspImage *mask,
                         GError **error);

/* Loads those of the NULL-terminated `images` (files or folders) that have a mask in `masks` (a
 * folder, or one file for one image, or one stack for another). Finding no pair is an error. */
EspDataset *esp_dataset_open(const char *const *images, const char *masks,
                             const EspDatasetOptions *options, GError **error);

/* The same with the default options. */
EspDataset *esp_dataset_load(const char *const *images, const char *masks,
                             GCancellable *cancellable, GError **error);

/* A copy of an example, with its pixels even if the dataset is streamed. */
EspExample *esp_dataset_fetch(const EspDataset *dataset, guint index, GError **error);
void esp_example_free(EspExample *example);

/* Fewer than the examples, if those are crops. */
guint esp_dataset_count_images(const EspDataset *dataset);

/* For each example, the number from 0 of the image that it is, or is a crop of. */
guint *esp_dataset_number_images(const EspDataset *dataset);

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

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspExample, esp_example_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspDataset, esp_dataset_free)
