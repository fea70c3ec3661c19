/* Spreading the host's work over its processors. */
#pragma once

#include <glib.h>

/* Those that the calling thread may run on. GLib 2.74 counts the whole machine, even where a
 * cluster's scheduler or taskset has granted only a part. */
guint esp_count_processors(void);

/* Asks PoCL to keep each of its threads on a processor of its own. Linux may otherwise wake two on
 * one, which doubles the time of a short kernel. It sets the environment, so call it before any
 * thread starts. */
void esp_pin_driver_threads(void);

/* Calls `work` with each index below `count`, on all those processors, until a call fails. Returns
 * whether none did. */
gboolean esp_share_out(gboolean (*work)(guint index, gpointer data), guint count, gpointer data);
