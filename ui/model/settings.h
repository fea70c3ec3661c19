/* The user's settings, in ~/.config/espalier/settings.ini. The keys are in the schema in data/. */
#pragma once

#include <gio/gio.h>

/* For the main thread. It lasts as long as the process. */
GSettings *esp_settings(void);

/* Puts a pipeline file or a folder at the head of the recent ones. */
void esp_settings_add_recent(const char *path);

/* Their paths, the latest first. */
GStrv esp_settings_dup_recent(void);
