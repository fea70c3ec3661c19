/* Rows of words in the host's memory, which come and go one by one. A row with few runs of equal
 * words is kept as those runs, so masks and labels take little room. */
#pragma once

#include <gio/gio.h>

#include "cl/graph/job.h"

typedef struct EspShelf EspShelf;

EspShelf *esp_shelf_new(guint width, guint height);

/* A shelf whose rows follow each other in `words`, which it borrows. */
EspShelf *esp_shelf_new_over(guint width, void *words);
void esp_shelf_free(EspShelf *shelf);

/* Where row `y` lies in borrowed memory, or NULL if the shelf has its own. */
void *esp_shelf_locate(const EspShelf *shelf, guint y);

/* Of its own memory. */
gsize esp_shelf_get_bytes(const EspShelf *shelf);

void esp_shelf_put(EspShelf *shelf, guint y, const void *words);
void esp_shelf_drop(EspShelf *shelf, guint y);

/* Copies the words from `left` up to `right` of a row that has been put. */
void esp_shelf_get(const EspShelf *shelf, guint y, guint left, guint right, void *words);

/* What a kernel's `on_host` function is given. It puts every row of `result`. */
typedef struct EspHostCall {
  guint width;
  guint height;
  const EspShelf *inputs[ESP_JOB_INPUTS];
  float arguments[ESP_JOB_ARGUMENTS];
  EspShelf *result;
  GCancellable *cancellable;
} EspHostCall;
