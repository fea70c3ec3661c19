#include "device/copy.h"

#include <stdatomic.h>
#include <string.h>

#include "threads.h"

#define SHARE_WORDS ((gsize)64 << 10) /* that a thread takes at a time */
#define FEWEST_SHARES 8               /* that are worth waking threads for */
#define MOST_HELPERS 5

/* Reference-counted, since a helper may come after the caller has done all and gone. */
typedef struct {
  EspCopy copy;
  gsize rows; /* of a share */
  _Atomic gsize taken;
  _Atomic gsize done;
} Errand;

static void copy_some(const EspCopy *copy, gsize first, gsize end) {
  for (gsize y = first; y < end; y++)
    memcpy(copy->to + y * copy->to_pitch, copy->from + y * copy->from_pitch,
           copy->width * sizeof *copy->to);
}

static void take_shares(Errand *errand) {
  const gsize height = errand->copy.height;
  for (gsize first = 0; (first = atomic_fetch_add(&errand->taken, errand->rows)) < height;) {
    const gsize end = MIN(first + errand->rows, height);
    copy_some(&errand->copy, first, end);
    errand->done += end - first;
  }
}

static void help(gpointer errand, gpointer unused) {
  take_shares(errand);
  g_atomic_rc_box_release(errand);
}

static gpointer make_helpers(gpointer unused) {
  const int count = MIN((int)esp_count_processors() - 1, MOST_HELPERS);
  return count > 0 ? g_thread_pool_new(help, NULL, count, FALSE, NULL) : NULL;
}

void esp_copy_rows(EspCopy copy) {
  static GOnce once = G_ONCE_INIT;
  const gboolean large = copy.height > 1 && copy.width * copy.height >= FEWEST_SHARES * SHARE_WORDS;
  GThreadPool *helpers = large ? g_once(&once, make_helpers, NULL) : NULL;
  if (helpers == NULL) {
    copy_some(&copy, 0, copy.height);
    return;
  }
  Errand *errand = g_atomic_rc_box_new0(Errand);
  errand->copy = copy;
  errand->rows = MAX(SHARE_WORDS / copy.width, 1);
  for (int i = g_thread_pool_get_max_threads(helpers); i > 0; i--)
    g_thread_pool_push(helpers, g_atomic_rc_box_acquire(errand), NULL);
  take_shares(errand);
  while (errand->done < copy.height) /* for less time than a sleep would take */
    g_thread_yield();
  g_atomic_rc_box_release(errand);
}
