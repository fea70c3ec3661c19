/* The work on one set of views: the box and the options, a run, its maps and cloud, and exports. */
#pragma once

#include <adwaita.h>

#include "geometry/views.h"
#include "model/engine.h"

#define ESP_TYPE_STEREO_DESK (esp_stereo_desk_get_type())
G_DECLARE_FINAL_TYPE(EspStereoDesk, esp_stereo_desk, ESP, STEREO_DESK, AdwBin)

void esp_stereo_desk_set_engine(EspStereoDesk *self, EspEngine *engine);

/* Takes a reference. Other views than the last end the run and drop the result; they bring their
 * own box, unless they have the `same_cameras`. */
void esp_stereo_desk_set_views(EspStereoDesk *self, EspViews *views, gboolean same_cameras);

/* Goes to the view of the photo at `path`, if there is one. */
void esp_stereo_desk_select(EspStereoDesk *self, const char *path);
