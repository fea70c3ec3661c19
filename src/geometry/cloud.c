#include "geometry/cloud.h"

#include <string.h>

#include "image/files.h"

gboolean esp_cloud_save(const GArray *points, const char *path, GError **error) {
  g_autoptr(GString) file = g_string_sized_new(256 + points->len * sizeof(EspCloudPoint));
  g_string_printf(file,
                  "ply\nformat binary_little_endian 1.0\nelement vertex %u\n"
                  "property float x\nproperty float y\nproperty float z\n"
                  "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n",
                  points->len);
  for (guint i = 0; i < points->len; i++) {
    const EspCloudPoint *point = &g_array_index(points, EspCloudPoint, i);
    guint32 words[3];
    memcpy(words, (const float[]){point->x, point->y, point->z}, sizeof words);
    for (guint k = 0; k < 3; k++)
      words[k] = GUINT32_TO_LE(words[k]);
    g_string_append_len(file, (const char *)words, sizeof words);
    g_string_append_len(file, (const char *)point->colour, sizeof point->colour);
  }
  return esp_files_write(path, file->str, file->len, error);
}
