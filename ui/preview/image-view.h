/* A frame that can be panned, zoomed, compared with the original and drawn on. The view holds only
 * the part that is visible, and says through its sight which part that is.
 *
 * Signals: "zoomed" when the sight has changed; "pointed" when the pointer has moved, by mouse or
 * by keys; and, while there is a brush, "traced" with an EspTrace. */
#pragma once

#include <gtk/gtk.h>

#include "model/previewer.h"

typedef enum {
  ESP_TRACE_BEGIN,
  ESP_TRACE_MOVE,
  ESP_TRACE_END,
} EspTrace;

#define ESP_TYPE_IMAGE_VIEW (esp_image_view_get_type())
G_DECLARE_FINAL_TYPE(EspImageView, esp_image_view, ESP, IMAGE_VIEW, GtkWidget)

/* Keeps nothing of the frame but its textures and table. One of the same size as the last keeps the
 * pan and zoom. */
void esp_image_view_set_frame(EspImageView *self, const EspFrame *frame);
gboolean esp_image_view_shows_places(EspImageView *self); /* the rows of the frame's table */
EspSight esp_image_view_get_sight(EspImageView *self);

/* Lays a mask and strokes over the frame, where they have its size. Either may be NULL. Call it
 * again after painting on one of them. */
void esp_image_view_set_marks(EspImageView *self, EspClassMap *mask, gboolean invert,
                              EspClassMap *strokes);

/* With `tracing`, the first button draws instead of panning, and a ring of `diameter` pixels of the
 * image follows the pointer. */
void esp_image_view_set_brush(EspImageView *self, gboolean tracing, float diameter);

/* Sets the pointer's last place in the image's pixels, and returns whether it is in the view. */
gboolean esp_image_view_get_pointer(EspImageView *self, EspPoint *point);

/* Where a point of the image is in the widget. */
graphene_point_t esp_image_view_locate(EspImageView *self, EspPoint point);

void esp_image_view_fit(EspImageView *self);
float esp_image_view_get_zoom(EspImageView *self);

/* Multiplies the zoom, about the middle of the view. */
void esp_image_view_zoom(EspImageView *self, float factor);
