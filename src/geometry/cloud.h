/* Coloured points in space. */
#pragma once

#include <glib.h>

typedef struct {
  float x, y, z;
  guint8 colour[3];
} EspCloudPoint;

/* Writes a binary PLY file, atomically. `points` is an array of EspCloudPoint. */
gboolean esp_cloud_save(const GArray *points, const char *path, GError **error);
