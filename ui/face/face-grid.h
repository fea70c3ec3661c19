/* A scrolling grid of numbered faces, of which only those near the screen are drawn. Emits "picked"
 * when the selection changes, and "activated" for a double click or Enter. */
#pragma once

#include <adwaita.h>

#include "face/face-tile.h"

typedef void (*EspTileFunc)(gpointer user_data, guint number, EspFaceTile *tile);

#define ESP_TYPE_FACE_GRID (esp_face_grid_get_type())
G_DECLARE_FINAL_TYPE(EspFaceGrid, esp_face_grid, ESP, FACE_GRID, AdwBin)

/* `name` is for assistive technologies. */
void esp_face_grid_set_up(EspFaceGrid *self, const char *name, EspTileFunc func,
                          gpointer user_data);

/* Shows `count` of the `numbers`, or with NULL those from 0. */
void esp_face_grid_fill(EspFaceGrid *self, const guint *numbers, guint count);

/* The selected number, or -1. Picking one that is not shown does nothing. */
int esp_face_grid_get_picked(EspFaceGrid *self);
void esp_face_grid_pick(EspFaceGrid *self, guint number);
