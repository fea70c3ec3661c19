/* Reading the photos that a camera file names. */
#pragma once

#include "geometry/calibration.h"

/* Adds a view for each shot. `file` is the one that names them; the photos are sought in the places
 * that are usual for it, unless `options` give the folder. Errors give the line, but not the file.
 */
gboolean esp_shots_load(const GArray *shots, const char *file, const EspViewOptions *options,
                        const EspLoading *loading, EspViews *views, GError **error);
