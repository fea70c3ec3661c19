/* Labelled images as stacks for the device, and the ways in which a search divides a dataset. */
#pragma once

#include "evolve/dataset.h"
#include "graph/stack.h"
#include "random.h"

typedef struct {
  EspStack *images;
  EspStack *masks;
  guint classes;
  gboolean cropped;                /* its images are parts of the real ones */
  guint64 pixels[ESP_MAX_CLASSES]; /* of each class */
} EspSet;

EspSet *esp_set_new(guint classes);
void esp_set_add(EspSet *set, EspImage *image, EspImage *mask);
void esp_set_free(EspSet *set);

EspSet *esp_set_from_dataset(const EspDataset *dataset);

/* The numbers below `count` in a random order. */
guint *esp_shuffle(guint count, EspRandom *random);

/* Holds out about a fifth of `all`: whole images if there are four or more, else stripes of each.
 * Crops of one image stay together if they are of four or more, and else count as images.
 * Training keeps at least half of every class; where no division allows that, both get all. */
void esp_set_hold_out(const EspSet *all, EspRandom *random, EspSet **training, EspSet **validation);

/* The samples of a part of `image`. */
EspImage *esp_set_crop(const EspImage *image, EspRect window);

/* A window of at most `side` each way, around a random pixel that is labelled, or with `foreground`
 * of a class above 0, where such a pixel can soon be found. */
EspRect esp_set_draw_window(const EspImage *mask, guint side, gboolean foreground,
                            EspRandom *random);

/* A copy of `all` if it has at most `pixels`. Otherwise random images of it, or crops of large
 * ones, with about that many. */
EspSet *esp_set_draw(const EspSet *all, guint64 pixels, EspRandom *random);

/* Which of `parts` a row is in, for fitting on some and scoring on others. Whole images go to one
 * part if there are enough of them, and stripes otherwise. */
guint esp_shape_part(const EspShape *shape, guint image, guint row, guint parts);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspSet, esp_set_free)
