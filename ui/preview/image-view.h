/* A texture that can be panned and zoomed, with sharp pixels when it is magnified.
 *
 * Emits "zoomed". */
#pragma once

#include <gtk/gtk.h>

#define ESP_TYPE_IMAGE_VIEW (esp_image_view_get_type())
G_DECLARE_FINAL_TYPE(EspImageView, esp_image_view, ESP, IMAGE_VIEW, GtkWidget)

/* `texture` may be NULL. One of the same size as the last keeps the pan and zoom. */
void esp_image_view_set_texture(EspImageView *self, GdkTexture *texture);

void esp_image_view_fit(EspImageView *self);
float esp_image_view_get_zoom(EspImageView *self);

/* Multiplies the zoom, about the middle of the view. */
void esp_image_view_zoom(EspImageView *self, float factor);
