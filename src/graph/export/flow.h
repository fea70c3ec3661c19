/* The threads of an export: readers decode, a thread for each device computes, and writers encode.
 *
 * Inputs are let in one after another, each when its pixels fit into the memory that is left, and
 * may finish in any order. Their results do not depend on who worked on them. */
#pragma once

#include "graph/export/item.h"

typedef struct EspFlow EspFlow;

/* Starts the work. The flow borrows its arguments; `ledger` and `cancellable` may be NULL. */
EspFlow *esp_flow_start(const EspExport *export, EspLedger *ledger, const GPtrArray *devices,
                        GCancellable *cancellable);

/* Waits for the next item in the order of the inputs, and moves it to `item`; FALSE after the last.
 * Once the flow has stopped, only those that were finished or skipped by then follow. */
gboolean esp_flow_next(EspFlow *flow, EspItem *item);

/* Negative while unknown. */
double esp_flow_get_seconds_left(EspFlow *flow);

/* Stops the work and frees the flow. Fails with the reason if it had stopped by itself. */
gboolean esp_flow_finish(EspFlow *flow, GError **error);
