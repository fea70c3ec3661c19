/* Turning images into textures. Any thread may call these. */
#pragma once

#include <gdk/gdk.h>

#include "graph/display.h"
#include "image/class-map.h"

/* The least and the greatest sample of the channels that are shown. */
EspRange esp_render_measure(const EspImage *image);

/* A picture, with `range` running from black to white. Of many channels, the first three. */
GdkTexture *esp_render_picture(const EspImage *image, EspRange range);

/* A label image in the colours of its classes. The background is black if `picture` is NULL, and
 * otherwise the colours are laid over the picture, which has the same size, and outlined. */
GdkTexture *esp_render_labels(const EspImage *labels, const EspImage *picture);

/* The middle square of a picture, `size` pixels wide. */
GdkTexture *esp_render_thumbnail(const EspImage *image, guint size);

/* The pixels of esp_scene_draw(). */
GdkTexture *esp_render_wrap(GBytes *pixels, EspCrop crop);

/* A picture's nearest pixels. */
GdkTexture *esp_render_crop(const EspImage *image, EspCrop crop, EspRange range);

/* A layer to lay over a crop: the classes of `mask` hatched, and those of `strokes` solid. One of
 * them may be NULL; otherwise they have the same size. */
GdkTexture *esp_render_marks(const EspClassMap *mask, gboolean invert, const EspClassMap *strokes,
                             EspCrop crop);

GdkRGBA esp_colour_from_rgb(const guint8 *rgb);
GdkRGBA esp_class_colour(guint class_number);
