/* A program's twin: the same kernels, which also count what each work-item does.
 *
 * A twin kernel has one further argument, a buffer with an EspTally for each work-item in the order
 * of their global ids. The counts are of the source's operations, before a compiler merges any. An
 * operation on a vector counts once, and one on constants not at all. */
#pragma once

#include <glib.h>

typedef struct {
  guint32 arithmetic; /* operators, comparisons and built-in functions, on any type */
  guint32 global;     /* reads and writes */
  guint32 local;
  guint32 barriers;
  guint32 bytes; /* of the global accesses */
} EspTally;

typedef struct {
  char *source;
  GHashTable *lengths; /* a function's name to its operations as written, with its calls inlined */
} EspTwin;

/* `source` and `options` are as for the compiler. NULL if the source is not understood. */
EspTwin *esp_twin_new(const char *source, const char *options);
void esp_twin_free(EspTwin *twin);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspTwin, esp_twin_free)
