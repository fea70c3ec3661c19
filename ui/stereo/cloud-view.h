/* A point cloud that can be turned, moved and zoomed with the pointer and the keyboard. */
#pragma once

#include <gtk/gtk.h>

#include "geometry/cloud.h"
#include "geometry/views.h"

#define ESP_TYPE_CLOUD_VIEW (esp_cloud_view_get_type())
G_DECLARE_FINAL_TYPE(EspCloudView, esp_cloud_view, ESP, CLOUD_VIEW, GtkWidget)

/* Keeps a reference to `points`. The cloud stands as the cameras of `views` are held, and faces the
 * middle one. With NULL points it shows nothing, and the next cloud is seen from the start. */
void esp_cloud_view_show(EspCloudView *self, GArray *points, const EspViews *views);

/* What was drawn last, or NULL. */
GdkTexture *esp_cloud_view_get_picture(EspCloudView *self);
