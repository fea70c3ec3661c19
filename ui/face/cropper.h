/* A popover for the size of the faces, and for a box that holds the face in every photo of a
 * folder. Emits "applied" when the user has set both to something valid. */
#pragma once

#include <gtk/gtk.h>

#include "face/album.h"

#define ESP_TYPE_CROPPER (esp_cropper_get_type())
G_DECLARE_FINAL_TYPE(EspCropper, esp_cropper, ESP, CROPPER, GtkPopover)

/* What was last applied; at first the defaults. */
const EspAlbumOptions *esp_cropper_get_options(EspCropper *self);
