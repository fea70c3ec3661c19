/* What a folder remembers of the inputs that were exported to it, for resuming.
 *
 * Each shard appends to a hidden file of its own, a line for each finished input: the recipe, the
 * input's key, a check sum, and the record's fields, each escaped as in a URI and ended by ";". A
 * line holds digests of contents and no times or paths, so it stays true when files are moved, and
 * one that is lost only costs the work. */
#pragma once

#include "graph/export/private.h"

typedef struct EspLedger EspLedger;

/* If the export resumes, reads where the records of all shards are. Nothing is written yet. */
EspLedger *esp_ledger_new(const EspExport *export);
void esp_ledger_free(EspLedger *ledger);

/* A digest of the input's name and content, or NULL if it cannot be read. For any thread. */
char *esp_ledger_identify(EspLedger *ledger, const char *input, GCancellable *cancellable);

/* Sets `record` if an earlier export finished the input, and the files at `paths` are still those
 * that it wrote. For any thread. */
gboolean esp_ledger_recall(const EspLedger *ledger, const char *key, const char *const *paths,
                           EspRecord *record, GCancellable *cancellable);

/* The folder must exist. */
gboolean esp_ledger_append(EspLedger *ledger, const char *key, const EspRecord *record,
                           GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspLedger, esp_ledger_free)
