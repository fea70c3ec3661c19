/* Rows of words in the host's memory, which come and go one by one. A row with few runs of equal
 * words is kept as those runs, so masks and labels take little room. */
#pragma once

#include <gio/gio.h>

#include "cl/graph/job.h"

typedef struct EspSheet EspSheet;

EspSheet *esp_sheet_new(guint width, guint height);

/* A sheet whose rows follow each other in `words`, which it borrows. */
EspSheet *esp_sheet_new_over(guint width, void *words);
void esp_sheet_free(EspSheet *sheet);

/* Where row `y` lies in borrowed memory, or NULL if the sheet has its own. */
void *esp_sheet_locate(const EspSheet *sheet, guint y);

/* Of its own memory. */
gsize esp_sheet_get_bytes(const EspSheet *sheet);

void esp_sheet_put(EspSheet *sheet, guint y, const void *words);
void esp_sheet_drop(EspSheet *sheet, guint y);

/* Copies the words from `left` up to `right` of a row that has been put. */
void esp_sheet_get(const EspSheet *sheet, guint y, guint left, guint right, void *words);

/* What a kernel's `on_host` function is given. It puts every row of `result`. */
typedef struct EspHostCall {
  guint width;
  guint height;
  const EspSheet *inputs[ESP_JOB_INPUTS];
  float arguments[ESP_JOB_ARGUMENTS];
  EspSheet *result;
  GCancellable *cancellable;
} EspHostCall;
