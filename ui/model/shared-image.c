#include "model/shared-image.h"

#include <glib/gstdio.h>
#include <stdint.h>

#include "image/io.h"
#include "image/pages.h"

#define LARGE_SAMPLES ((gsize)16 << 20)

static struct {
  GMutex lock;
  GCond loaded;
  GSList *loading; /* the paths that threads are reading */
  EspImage *image;
  char *path;
  char *stamp;
} shared;

char *esp_stamp_file(const char *path) {
  g_autofree char *file = esp_pages_split(path, NULL);
  GStatBuf status;
  if (g_stat(file, &status) != 0)
    return NULL;
  return g_strdup_printf("%s %jd %jd.%ld\n", path, (intmax_t)status.st_size,
                         (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

static void let_go(void) {
  g_clear_pointer(&shared.image, esp_image_unref);
  g_clear_pointer(&shared.path, g_free);
  g_clear_pointer(&shared.stamp, g_free);
}

/* The kept image; or NULL, and the caller is then the one to read `path`. */
static EspImage *take_turn(const char *path, const char *stamp) {
  g_mutex_lock(&shared.lock);
  while (g_slist_find_custom(shared.loading, path, (GCompareFunc)g_strcmp0) != NULL)
    g_cond_wait(&shared.loaded, &shared.lock);
  EspImage *image =
      stamp != NULL && g_strcmp0(stamp, shared.stamp) == 0 ? esp_image_ref(shared.image) : NULL;
  if (image == NULL)
    shared.loading = g_slist_prepend(shared.loading, (gpointer)path);
  g_mutex_unlock(&shared.lock);
  return image;
}

EspImage *esp_shared_image_load(const char *path, GError **error) {
  g_autofree char *stamp = esp_stamp_file(path);
  EspImage *image = take_turn(path, stamp);
  if (image != NULL)
    return image;
  image = esp_image_load(path, error);
  g_mutex_lock(&shared.lock);
  if (image != NULL && esp_image_area(image) * image->channels >= LARGE_SAMPLES) {
    let_go();
    shared.image = esp_image_ref(image);
    shared.path = g_strdup(path);
    shared.stamp = g_steal_pointer(&stamp);
  }
  shared.loading = g_slist_remove(shared.loading, path);
  g_cond_broadcast(&shared.loaded);
  g_mutex_unlock(&shared.lock);
  return image;
}

void esp_shared_image_forget(const char *path) {
  g_mutex_lock(&shared.lock);
  if (g_strcmp0(path, shared.path) == 0)
    let_go();
  g_mutex_unlock(&shared.lock);
}
