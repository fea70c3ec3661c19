#include "model/labels.h"

#include <glib/gi18n.h>

#include "image/files.h"
#include "model/label-files.h"
#include "model/task.h"

#define CLASSES_GROUP "Classes"
#define INVERTED_GROUP "Inverted"

struct _EspLabels {
  GObject parent_instance;
  GKeyFile *settings;
  char *settings_path; /* NULL until there is an image */
  GHashTable *strokes;
  GQueue writes; /* that wait for their turn */
  gboolean writing;
};

G_DEFINE_FINAL_TYPE(EspLabels, esp_labels, G_TYPE_OBJECT)

static guint classes_changed_signal;
static guint inverted_signal;
static guint painted_signal;
static guint failed_signal;

/* Those of every window. They share their strokes, or each would save over the others'. */
static GList *instances;

/* The strokes of the image at `path`, or else the text of the file at `path`. */
typedef struct {
  char *path;
  EspClassMap *strokes;
  char *text;
} Write;

static void write_free(gpointer data) {
  Write *write = data;
  g_free(write->path);
  g_clear_pointer(&write->strokes, esp_class_map_unref);
  g_free(write->text);
  g_free(write);
}

static void carry_out(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  const Write *write = data;
  GError *error = NULL;
  g_autofree char *path =
      write->strokes != NULL ? esp_label_files_strokes(write->path) : g_strdup(write->path);
  g_autofree char *folder = g_path_get_dirname(path);
  if (esp_files_make_folder(folder, &error)) {
    if (write->strokes != NULL)
      esp_class_map_save(write->strokes, path, &error);
    else
      esp_files_write(path, write->text, strlen(write->text), &error);
  }
  esp_task_return(task, error);
}

static void write_next(EspLabels *self);

static void on_written(GObject *source, GAsyncResult *result, gpointer user_data) {
  g_autoptr(GError) error = NULL;
  if (!esp_task_finish(result, &error))
    g_signal_emit(source, failed_signal, 0, error);
  write_next(ESP_LABELS(source));
}

static void write_next(EspLabels *self) {
  self->writing = !g_queue_is_empty(&self->writes);
  if (self->writing)
    esp_task_run(self, carry_out, g_queue_pop_head(&self->writes), write_free, NULL, on_written,
                 NULL);
}

static int compare_paths(gconstpointer a, gconstpointer b) {
  return strcmp(((const Write *)a)->path, ((const Write *)b)->path);
}

static void queue_write(EspLabels *self, Write write) {
  GList *outdated = g_queue_find_custom(&self->writes, &write, compare_paths);
  if (outdated != NULL) {
    write_free(outdated->data);
    g_queue_delete_link(&self->writes, outdated);
  }
  g_queue_push_tail(&self->writes, g_memdup2(&write, sizeof write));
  if (!self->writing)
    write_next(self);
}

static void save_settings(EspLabels *self) {
  if (self->settings_path != NULL)
    queue_write(self, (Write){g_strdup(self->settings_path),
                              .text = g_key_file_to_data(self->settings, NULL, NULL)});
}

EspLabels *esp_labels_new(void) {
  return g_object_new(ESP_TYPE_LABELS, NULL);
}

void esp_labels_adopt(EspLabels *self, const char *path, GKeyFile *settings) {
  if (g_strcmp0(path, self->settings_path) == 0)
    return;
  g_free(self->settings_path);
  g_key_file_unref(self->settings);
  self->settings_path = g_strdup(path);
  self->settings = g_key_file_ref(settings);
  g_signal_emit(self, classes_changed_signal, 0);
}

guint esp_labels_count_classes(EspLabels *self) {
  const int count = g_key_file_get_integer(self->settings, CLASSES_GROUP, "Count", NULL);
  return CLAMP(count, 2, ESP_MAX_CLASSES);
}

void esp_labels_ensure_classes(EspLabels *self, guint count) {
  if (count <= esp_labels_count_classes(self) || count > ESP_MAX_CLASSES)
    return;
  g_key_file_set_integer(self->settings, CLASSES_GROUP, "Count", (int)count);
  save_settings(self);
  g_signal_emit(self, classes_changed_signal, 0);
}

char *esp_labels_dup_name(EspLabels *self, guint class_number) {
  g_autofree char *key = g_strdup_printf("%u", class_number);
  g_autofree char *name = g_key_file_get_string(self->settings, CLASSES_GROUP, key, NULL);
  if (name != NULL && *name != '\0')
    return g_steal_pointer(&name);
  return class_number == 0 ? g_strdup(_("Background"))
                           : g_strdup_printf(_("Class %u"), class_number);
}

void esp_labels_set_name(EspLabels *self, guint class_number, const char *name) {
  g_autofree char *key = g_strdup_printf("%u", class_number);
  g_key_file_set_string(self->settings, CLASSES_GROUP, key, name);
  save_settings(self);
  g_signal_emit(self, classes_changed_signal, 0);
}

/* The folder's name alone, so that the setting outlasts a move. */
static char *key_of_folder(const char *masks) {
  g_autofree char *name = g_path_get_basename(masks);
  return g_uri_escape_string(name, NULL, FALSE);
}

gboolean esp_labels_get_inverted(EspLabels *self, const char *masks) {
  g_autofree char *key = masks != NULL ? key_of_folder(masks) : NULL;
  return key != NULL && g_key_file_get_boolean(self->settings, INVERTED_GROUP, key, NULL);
}

void esp_labels_set_inverted(EspLabels *self, const char *masks, gboolean inverted) {
  if (masks == NULL || inverted == esp_labels_get_inverted(self, masks))
    return;
  g_autofree char *key = key_of_folder(masks);
  g_key_file_set_boolean(self->settings, INVERTED_GROUP, key, inverted);
  save_settings(self);
  g_signal_emit(self, inverted_signal, 0);
}

GHashTable *esp_labels_get_strokes(EspLabels *self) {
  return self->strokes;
}

void esp_labels_set_strokes(EspLabels *self, const char *image, EspClassMap *strokes) {
  queue_write(self, (Write){g_strdup(image), esp_class_map_ref(strokes)});
  for (const GList *link = instances; link != NULL; link = link->next) {
    EspLabels *labels = link->data;
    g_hash_table_insert(labels->strokes, g_strdup(image), esp_class_map_ref(strokes));
    g_signal_emit(labels, painted_signal, 0, image);
  }
}

static void esp_labels_finalize(GObject *object) {
  EspLabels *self = ESP_LABELS(object);
  instances = g_list_remove(instances, self);
  g_key_file_unref(self->settings);
  g_free(self->settings_path);
  g_hash_table_unref(self->strokes);
  G_OBJECT_CLASS(esp_labels_parent_class)->finalize(object);
}

static void esp_labels_class_init(EspLabelsClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_labels_finalize;
  classes_changed_signal = g_signal_new("classes-changed", ESP_TYPE_LABELS, G_SIGNAL_RUN_LAST, 0,
                                        NULL, NULL, NULL, G_TYPE_NONE, 0);
  inverted_signal = g_signal_new("inverted", ESP_TYPE_LABELS, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
  painted_signal = g_signal_new("painted", ESP_TYPE_LABELS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 1, G_TYPE_STRING);
  failed_signal = g_signal_new("failed", ESP_TYPE_LABELS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 1, G_TYPE_ERROR);
}

static void esp_labels_init(EspLabels *self) {
  instances = g_list_prepend(instances, self);
  self->settings = g_key_file_new();
  self->strokes =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)esp_class_map_unref);
}
