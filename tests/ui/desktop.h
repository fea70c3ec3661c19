/* A desktop of the test's own: an X server, a session bus and a home folder. */
#pragma once

#include <glib.h>

/* Starts it and points the environment at it. Call this before anything else of GLib or GTK.
 * The servers end with this process, however that ends. */
void esp_desktop_start(void);

/* Removes the home folder. */
void esp_desktop_clean(void);

/* A path in the home folder. */
char *esp_desktop_path(const char *relative);
