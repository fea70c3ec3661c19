/* One image file in the list. Emits "changed" when anything that its row shows does. */
#pragma once

#include <gdk/gdk.h>

#define ESP_TYPE_IMAGE_ITEM (esp_image_item_get_type())
G_DECLARE_FINAL_TYPE(EspImageItem, esp_image_item, ESP, IMAGE_ITEM, GObject)

EspImageItem *esp_image_item_new(const char *path);

const char *esp_image_item_get_path(EspImageItem *self);
const char *esp_image_item_get_name(EspImageItem *self); /* UTF-8, for display */

/* The path of its mask file, or NULL. */
const char *esp_image_item_get_mask(EspImageItem *self);
void esp_image_item_set_mask(EspImageItem *self, const char *mask);

gboolean esp_image_item_is_painted(EspImageItem *self);
void esp_image_item_set_painted(EspImageItem *self, gboolean painted);

/* Whether it has a mask file or strokes. */
gboolean esp_image_item_has_mask(EspImageItem *self);

/* Dice, or NAN. */
double esp_image_item_get_score(EspImageItem *self);
void esp_image_item_set_score(EspImageItem *self, double score);

/* Says whether a row shows the item. Thumbnails are made in the background, one at a time, and
 * only for items that are still shown when their turn comes. */
void esp_image_item_set_shown(EspImageItem *self, gboolean shown);

/* NULL until it has been made, or if the file cannot be read. */
GdkTexture *esp_image_item_get_thumbnail(EspImageItem *self);
gboolean esp_image_item_is_unreadable(EspImageItem *self);
