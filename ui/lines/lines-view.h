/* The Lines view. Its sliders are beside the page, so that they still work while that is busy. */
#pragma once

#include <adwaita.h>

#include "subjects/subject.h"

extern const EspSubject esp_subject_lines;

#define ESP_TYPE_LINES_VIEW (esp_lines_view_get_type())
G_DECLARE_FINAL_TYPE(EspLinesView, esp_lines_view, ESP, LINES_VIEW, AdwBin)
