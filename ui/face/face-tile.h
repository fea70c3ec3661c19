/* A face, fitted into a box of a set height, with a caption and a line of detail below it. */
#pragma once

#include <gtk/gtk.h>

#include "image/image.h"

#define ESP_TYPE_FACE_TILE (esp_face_tile_get_type())
G_DECLARE_FINAL_TYPE(EspFaceTile, esp_face_tile, ESP, FACE_TILE, GtkBox)

void esp_face_tile_set_size(EspFaceTile *self, int width, int height);

/* Each may be NULL. Nothing is kept. */
void esp_face_tile_show(EspFaceTile *self, const EspImage *face, const char *caption,
                        const char *detail);
