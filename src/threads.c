#include "threads.h"

#include <sched.h>
#include <unistd.h>

typedef struct {
  gboolean (*work)(guint index, gpointer data);
  gpointer data;
  int failed;
} Shared;

guint esp_count_processors(void) {
  cpu_set_t granted;
  return sched_getaffinity(0, sizeof granted, &granted) == 0 ? (guint)CPU_COUNT(&granted)
                                                             : g_get_num_processors();
}

/* PoCL puts its nth thread on processor n. That would leave the part of a machine that was granted,
 * and would crowd processes with few threads onto the first processors. */
void esp_pin_driver_threads(void) {
  static const char *const limits[] = {"POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"};
  for (gsize i = 0; i < G_N_ELEMENTS(limits); i++)
    if (g_getenv(limits[i]) != NULL)
      return;
  if ((long)esp_count_processors() == sysconf(_SC_NPROCESSORS_CONF))
    g_setenv("POCL_AFFINITY", "1", FALSE);
}

static void work_on(gpointer number, gpointer data) {
  Shared *shared = data;
  if (!g_atomic_int_get(&shared->failed) &&
      !shared->work(GPOINTER_TO_UINT(number) - 1, shared->data))
    g_atomic_int_set(&shared->failed, TRUE);
}

gboolean esp_share_out(gboolean (*work)(guint index, gpointer data), guint count, gpointer data) {
  if (count == 1)
    return work(0, data);
  Shared shared = {work, data};
  GThreadPool *pool = g_thread_pool_new(work_on, &shared, (int)esp_count_processors(), FALSE, NULL);
  for (guint i = 0; i < count; i++)
    g_thread_pool_push(pool, GUINT_TO_POINTER(i + 1), NULL);
  g_thread_pool_free(pool, FALSE, TRUE);
  return !shared.failed;
}
