/* The latest pipelines and folders, on the start page. A row activates "win.open-recent". It is
 * hidden while there are none. */
#pragma once

#include <adwaita.h>

#define ESP_TYPE_RECENT_LIST (esp_recent_list_get_type())
G_DECLARE_FINAL_TYPE(EspRecentList, esp_recent_list, ESP, RECENT_LIST, AdwBin)

/* The last two parts of a path, since many folders are called "images". */
char *esp_recent_name(const char *path);
