#include "model/image-item.h"

#include <math.h>

#include "model/render.h"
#include "model/shared-image.h"
#include "model/task.h"

#define THUMBNAIL_SIZE 80 /* twice the size on screen, for dense displays */

struct _EspImageItem {
  GObject parent_instance;
  char *path;
  char *name;
  char *mask;
  gboolean painted;
  double score;
  GdkTexture *thumbnail;
  gboolean unreadable;
};

G_DEFINE_FINAL_TYPE(EspImageItem, esp_image_item, G_TYPE_OBJECT)

static guint changed_signal;

/* Items that are shown and lack a thumbnail, without references; and the one being worked on. */
static GQueue waiting = G_QUEUE_INIT;
static EspImageItem *working;

static void start_next_thumbnail(void);

static void make_thumbnail(GTask *task, gpointer source, gpointer path, GCancellable *cancellable) {
  g_autoptr(EspImage) image = esp_shared_image_load(path, NULL);
  g_task_return_pointer(task, image != NULL ? esp_render_thumbnail(image, THUMBNAIL_SIZE) : NULL,
                        g_object_unref);
}

static void on_thumbnail_made(GObject *source, GAsyncResult *result, gpointer user_data) {
  EspImageItem *self = ESP_IMAGE_ITEM(source);
  self->thumbnail = g_task_propagate_pointer(G_TASK(result), NULL);
  self->unreadable = self->thumbnail == NULL;
  g_signal_emit(self, changed_signal, 0);
  working = NULL;
  start_next_thumbnail();
}

static void start_next_thumbnail(void) {
  if (working != NULL || g_queue_is_empty(&waiting))
    return;
  working = g_queue_pop_head(&waiting);
  esp_task_run(working, make_thumbnail, g_strdup(working->path), g_free, NULL, on_thumbnail_made,
               NULL);
}

EspImageItem *esp_image_item_new(const char *path) {
  EspImageItem *self = g_object_new(ESP_TYPE_IMAGE_ITEM, NULL);
  self->path = g_strdup(path);
  self->name = g_filename_display_basename(path);
  return self;
}

const char *esp_image_item_get_path(EspImageItem *self) {
  return self->path;
}

const char *esp_image_item_get_name(EspImageItem *self) {
  return self->name;
}

const char *esp_image_item_get_mask(EspImageItem *self) {
  return self->mask;
}

void esp_image_item_set_mask(EspImageItem *self, const char *mask) {
  if (g_strcmp0(self->mask, mask) == 0)
    return;
  g_free(self->mask);
  self->mask = g_strdup(mask);
  g_signal_emit(self, changed_signal, 0);
}

gboolean esp_image_item_is_painted(EspImageItem *self) {
  return self->painted;
}

void esp_image_item_set_painted(EspImageItem *self, gboolean painted) {
  if (self->painted == painted)
    return;
  self->painted = painted;
  g_signal_emit(self, changed_signal, 0);
}

gboolean esp_image_item_has_mask(EspImageItem *self) {
  return self->mask != NULL || self->painted;
}

double esp_image_item_get_score(EspImageItem *self) {
  return self->score;
}

void esp_image_item_set_score(EspImageItem *self, double score) {
  if (self->score == score || (isnan(self->score) && isnan(score)))
    return;
  self->score = score;
  g_signal_emit(self, changed_signal, 0);
}

void esp_image_item_set_shown(EspImageItem *self, gboolean shown) {
  g_queue_remove(&waiting, self);
  if (shown && self != working && self->thumbnail == NULL && !self->unreadable) {
    g_queue_push_tail(&waiting, self);
    start_next_thumbnail();
  }
}

GdkTexture *esp_image_item_get_thumbnail(EspImageItem *self) {
  return self->thumbnail;
}

gboolean esp_image_item_is_unreadable(EspImageItem *self) {
  return self->unreadable;
}

static void esp_image_item_finalize(GObject *object) {
  EspImageItem *self = ESP_IMAGE_ITEM(object);
  g_free(self->path);
  g_free(self->name);
  g_free(self->mask);
  g_clear_object(&self->thumbnail);
  G_OBJECT_CLASS(esp_image_item_parent_class)->finalize(object);
}

static void esp_image_item_class_init(EspImageItemClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_image_item_finalize;
  changed_signal = g_signal_new("changed", ESP_TYPE_IMAGE_ITEM, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
}

static void esp_image_item_init(EspImageItem *self) {
  self->score = NAN;
}
