/* One input on its way through an export, and the work of each stage. flow.c says who runs them. */
#pragma once

#include "graph/export/ledger.h"

typedef struct {
  const char *input;
  GStrv paths;        /* of its images */
  char *key;          /* in the ledger; NULL if there is none */
  EspImage *image;    /* from reading until it is no longer needed */
  GPtrArray *results; /* of EspResult, from computing to writing */
  EspRecord record;   /* once it is written or recalled */
  GError *error;      /* why it is skipped */
  gboolean resumed;
  guint device;
} EspItem;

void esp_item_clear(EspItem *item);

/* Names the item's files, and tells whether an earlier export finished it. Without a folder there
 * is no `ledger`. */
gboolean esp_item_prepare(EspItem *item, const EspExport *export, EspLedger *ledger,
                          const char *input, GCancellable *cancellable);

/* The results for `image`. It leaves the item alone, since two devices may be at it. */
GPtrArray *esp_item_compute(const char *input, EspImage *image, const EspExport *export,
                            EspRunner *runner, GCancellable *cancellable, GError **error);

/* Saves the images, and turns the results into the record. */
gboolean esp_item_write(EspItem *item, const EspExport *export, GCancellable *cancellable,
                        GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EspItem, esp_item_clear)
