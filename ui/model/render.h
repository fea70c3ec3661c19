/* Turning images into textures. Any thread may call these. */
#pragma once

#include <gdk/gdk.h>

#include "graph/operator.h"
#include "image/image.h"

/* The least and the greatest sample of the channels that are shown. */
EspRange esp_render_measure(const EspImage *image);

/* A picture, with `range` running from black to white. Of many channels, the first three. */
GdkTexture *esp_render_picture(const EspImage *image, EspRange range);

/* A label image in the colours of its classes. The background is black if `picture` is NULL, and
 * otherwise the colours are laid over the picture, which has the same size, and outlined. */
GdkTexture *esp_render_labels(const EspImage *labels, const EspImage *picture);

/* The middle square of a picture, `size` pixels wide. */
GdkTexture *esp_render_thumbnail(const EspImage *image, guint size);

/* The colour of a class other than the background, 0. */
GdkRGBA esp_class_colour(guint class_number);
