/* The left sidebar: the library's images, and its folder of masks. */
#pragma once

#include "model/library.h"

#define ESP_TYPE_IMAGE_LIST (esp_image_list_get_type())
G_DECLARE_FINAL_TYPE(EspImageList, esp_image_list, ESP, IMAGE_LIST, GtkBox)

/* Call once, before the list is shown. */
void esp_image_list_set_library(EspImageList *self, EspLibrary *library);
