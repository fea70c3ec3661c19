/* The selected image with its segments over it, and their export. */
#pragma once

#include "subjects/tool-page.h"

#define ESP_TYPE_LINES_PAGE (esp_lines_page_get_type())
G_DECLARE_FINAL_TYPE(EspLinesPage, esp_lines_page, ESP, LINES_PAGE, EspToolPage)
