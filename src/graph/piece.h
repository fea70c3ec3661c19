/* Running one step of a tiled image: on a band, on the host, or in rounds until it has settled.
 * graph/tiler.c decides when. */
#pragma once

#include "graph/store.h"

typedef struct EspPiece EspPiece;

/* A step, and where its result is. */
struct EspPiece {
  const EspStep *step;
  EspPiece *sources[ESP_STEP_SOURCES];
  EspBanded *banded; /* the bands of its work, and of its result if that is pixels */
  EspBlock block;    /* of a result that is not pixels, which stays whole on the device */
};

/* A source that is read band by band, or else NULL. */
EspPiece *esp_piece_get_pixel_source(const EspPiece *piece, guint index);

/* Whether a step can be computed a band at a time. Any other must be a single band. */
gboolean esp_step_is_divisible(const EspStep *step);

/* The pass that repeats once the passes before it are done with every band, or NULL. */
const EspKernel *esp_step_get_repeating_pass(const EspStep *step);

/* What it reads of its pixel source `index` for `part`. */
EspRect esp_piece_reach(const EspPiece *piece, guint index, EspRect part);

/* Computes a band, or adds it to a result that is not pixels, for which band 0 comes first. What it
 * reads must exist. Columns are split where a view would exceed `limit` words. */
gboolean esp_piece_run_band(EspStore *store, EspPiece *piece, guint index, guint64 limit,
                            GError **error);

/* Runs the repeating pass over a result that is all on its shelf, about `limit` words at a time. */
gboolean esp_piece_settle(EspStore *store, EspPiece *piece, guint64 limit,
                          GCancellable *cancellable, GError **error);

/* Runs an `on_host` kernel, whose inputs are all on their shelves. */
gboolean esp_piece_run_on_host(EspStore *store, EspPiece *piece, GCancellable *cancellable,
                               GError **error);
