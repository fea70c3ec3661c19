/* Where the results of a tiled image are. Each is cut into bands of rows. A band stays on the
 * device until its room is needed, and then moves to the host.
 *
 * A store has a queue and a pool of its own. Sizes and offsets count words. */
#pragma once

#include "device/pool.h"
#include "graph/plan.h"
#include "graph/shelf.h"

typedef struct EspStore EspStore;
typedef struct EspBanded EspBanded;

typedef struct {
  EspBanded *owner;
  EspBlock block; /* no words unless it is on the device */
  gboolean saved; /* its rows are on the shelf */
  guint views;    /* while it has any, it stays on the device */
  guint uses;     /* for the tiler: how often it is still to be read */
  GList link;     /* in the queue of bands that may leave the device */
} EspBand;

/* A result of pixels. */
struct EspBanded {
  EspFrame frame;
  guint planes;
  guint rows; /* of a band */
  guint count;
  EspBand *bands;
  EspShelf *shelf; /* one plane after another */
};

/* A rectangle of a result, in one piece on the device. */
typedef struct {
  EspRect rect; /* `left` is aligned */
  EspBlock block;
  guint pitch;
  EspBand *band; /* whose block it is, or NULL if it has its own */
} EspView;

/* Bands and views take at most `room` together. */
EspStore *esp_store_new(EspDevice *device, guint64 room, GError **error);
void esp_store_free(EspStore *store);

/* A block beside that room, which lasts as long as the store. */
gboolean esp_store_reserve(EspStore *store, guint64 words, EspBlock *block, GError **error);
gboolean esp_store_read(EspStore *store, guint32 offset, gsize words, void *destination,
                        GError **error);
gboolean esp_store_clear(EspStore *store, guint32 offset, guint32 words, GError **error);

/* Enqueues one job, whose offsets are filled in. */
gboolean esp_store_launch(EspStore *store, const EspStep *step, EspJob job, GError **error);
gboolean esp_store_finish(EspStore *store, GError **error);

EspBanded *esp_banded_new(EspFrame frame, guint planes, guint rows);
void esp_banded_free(EspBanded *banded); /* after its store */
EspRect esp_banded_get_rect(const EspBanded *banded, guint index);

/* A view of a new band for a kernel to fill, with room for `planes`, scratch included. */
gboolean esp_store_create(EspStore *store, EspBanded *banded, guint index, guint planes,
                          EspView *view, GError **error);

/* A view that holds at least `rect`, all of whose bands exist. */
gboolean esp_store_open(EspStore *store, EspBanded *banded, EspRect rect, EspView *view,
                        GError **error);

/* Likewise, but a copy that may be changed, with room for `planes`. */
gboolean esp_store_copy(EspStore *store, EspBanded *banded, EspRect rect, guint planes,
                        EspView *view, GError **error);

/* Puts the rows of `part` from a view of whole rows on the shelf. */
gboolean esp_store_write_back(EspStore *store, EspBanded *banded, const EspView *view, EspRect part,
                              GError **error);

/* Also takes a view that is all zero, as one that failed to open is. */
void esp_store_close(EspStore *store, EspView *view);

/* Moves a band to the host, or forgets it. */
gboolean esp_store_save(EspStore *store, EspBand *band, GError **error);
void esp_store_drop(EspStore *store, EspBand *band);

static inline guint32 esp_view_get_plane_words(const EspView *view) {
  return (guint32)(view->rect.bottom - view->rect.top) * view->pitch;
}

/* The words that would lie before the view's, if it held the whole image at its pitch. */
static inline guint32 esp_view_get_skip(const EspView *view) {
  return (guint32)view->rect.top * view->pitch + (guint32)view->rect.left;
}
