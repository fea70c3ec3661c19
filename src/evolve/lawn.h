/* The demo's data: synthetic pictures of a lawn with weeds, and exact masks of the weeds. */
#pragma once

#include "image/image.h"

/* Draws the lawn that `seed` stands for, in colour, and its mask of two classes. */
void esp_lawn_draw(guint64 seed, guint width, guint height, EspImage **image, EspImage **mask);

/* Writes the demo: pictures into `folder`/images, and masks for some of them into `folder`/masks.
 * The files' names say that they are synthetic. */
gboolean esp_lawn_write(const char *folder, GError **error);
