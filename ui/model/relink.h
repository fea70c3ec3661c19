/* Finding a project's images and masks after they have been moved. These read the disk: keep them
 * off the main thread. */
#pragma once

#include <gio/gio.h>

#include "graph/project.h"

/* The project's paths that lead nowhere, in their order. The project keeps the strings. */
GPtrArray *esp_relink_list_missing(const EspProject *project);

/* Looks in and below `folder` for what is missing, and points the project at what it finds. Of
 * files with one name it takes the one whose folders are named most like the old ones, and none if
 * that leaves a doubt. Returns how many paths it has changed. */
guint esp_relink(EspProject *project, const char *folder, GCancellable *cancellable);
