/* One line of the image list: a thumbnail, the file's name, whether it has a mask, and its
 * score. */
#pragma once

#include <gtk/gtk.h>

#include "model/image-item.h"

#define ESP_TYPE_IMAGE_ROW (esp_image_row_get_type())
G_DECLARE_FINAL_TYPE(EspImageRow, esp_image_row, ESP, IMAGE_ROW, GtkBox)

/* `item` may be NULL. */
void esp_image_row_set_item(EspImageRow *self, EspImageItem *item);
