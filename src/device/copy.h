/* Copying rows of words in the host's memory. A GPU takes pixels several times as fast as one core
 * can copy them, so a large copy is shared among a few threads. */
#pragma once

#include <glib.h>

typedef struct {
  guint32 *to;
  gsize to_pitch;
  const guint32 *from;
  gsize from_pitch;
  gsize width;
  gsize height;
} EspCopy;

/* Returns once all of it is done. */
void esp_copy_rows(EspCopy copy);
