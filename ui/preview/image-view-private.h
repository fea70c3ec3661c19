/* What the view's two halves share: image-view.c draws, and image-view-input.c takes the pointer
 * and the keys. */
#pragma once

#include "preview/image-view.h"
#include "viewport.h"

typedef enum {
  ESP_VIEW_DRAG_NONE,
  ESP_VIEW_DRAG_PAN,
  ESP_VIEW_DRAG_DIVIDER,
  ESP_VIEW_DRAG_TRACE,
} EspViewDrag;

struct _EspImageView {
  GtkWidget parent_instance;
  GdkTexture *texture;
  GdkTexture *before;
  EspCrop crop;         /* of those two */
  graphene_size_t size; /* of what they are a crop of */
  EspViewport view;
  guint announcement;
  float divider; /* as a share of the widget's width */

  EspTable *places; /* drawn over the frame, or NULL */
  EspClassMap *mask;
  EspClassMap *strokes;
  gboolean invert;
  gboolean faint;    /* the frame shows errors, which lie under the marks */
  GdkTexture *marks; /* made when first drawn */

  gboolean tracing;
  float diameter;
  graphene_point_t pointer; /* in the widget */
  graphene_point_t hovered; /* where the mouse was last */
  gboolean has_pointer;
  gboolean keyed; /* the keys have put the pointer where it is */
  EspViewDrag drag;
  graphene_point_t drag_start;
  graphene_point_t dragged; /* since then */
};

/* Call after changing the viewport. */
void esp_image_view_moved(GtkWidget *widget);
float esp_image_view_get_divider(EspImageView *self); /* in the widget */

void esp_image_view_install_input(EspImageView *self);
