/* The Stereo view. It finds and reads the cameras and photos, and hands them to its desk. */
#pragma once

#include "subjects/subject.h"
#include "subjects/tool-page.h"

extern const EspSubject esp_subject_stereo;

#define ESP_TYPE_STEREO_VIEW (esp_stereo_view_get_type())
G_DECLARE_FINAL_TYPE(EspStereoView, esp_stereo_view, ESP, STEREO_VIEW, EspToolPage)

GtkWidget *esp_stereo_view_new(EspDocument *document, EspEngine *engine);
