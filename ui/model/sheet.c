#include "model/sheet.h"

#include "model/label-files.h"
#include "model/task.h"

typedef struct {
  EspMaskSource *source;
  char *path;
  char *mask_path; /* NULL for none */
  EspClassMap *mask;
  EspClassMap *saved;
  guint classes; /* in those two */
  GError *mask_error;
  GError *strokes_error;
} Reading;

struct _EspSheet {
  GObject parent_instance;
  EspDocument *document;
  gboolean wanted;
  gboolean busy;
  Reading *reading; /* of the current image, or NULL */
};

G_DEFINE_FINAL_TYPE(EspSheet, esp_sheet, G_TYPE_OBJECT)

static guint changed_signal;

/* One step of the history is the runs of pixels that it changed. */
typedef struct {
  gsize start;
  guint length;
  guint8 before;
  guint8 after;
} Run;

typedef struct {
  EspLibrary *library;
  char *path;
  GArray *runs;
} Patch;

static void reading_free(Reading *reading) {
  g_clear_pointer(&reading->source, esp_mask_source_free);
  g_free(reading->path);
  g_free(reading->mask_path);
  g_clear_pointer(&reading->mask, esp_class_map_unref);
  g_clear_pointer(&reading->saved, esp_class_map_unref);
  g_clear_error(&reading->mask_error);
  g_clear_error(&reading->strokes_error);
  g_free(reading);
}

static void read_files(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  Reading *reading = data;
  if (reading->source != NULL)
    reading->mask = esp_mask_source_read_mask(reading->source, reading->path, &reading->mask_error);
  g_autofree char *strokes = esp_label_files_strokes(reading->path);
  if (g_file_test(strokes, G_FILE_TEST_EXISTS))
    reading->saved = esp_class_map_load(strokes, &reading->strokes_error);
  if (reading->mask != NULL)
    reading->classes = esp_class_map_count_classes(reading->mask);
  const guint painted = reading->saved != NULL ? esp_class_map_count_classes(reading->saved) : 0;
  reading->classes = MAX(reading->classes, painted);
  esp_task_return(task, NULL);
}

static void emit_changed(EspSheet *self) {
  g_signal_emit(self, changed_signal, 0);
}

static gboolean is_about(const Reading *reading, EspImageItem *item) {
  return item != NULL && g_str_equal(reading->path, esp_image_item_get_path(item)) &&
         g_strcmp0(reading->mask_path, esp_image_item_get_mask(item)) == 0;
}

static void follow(EspSheet *self);

static void on_read(GObject *source, GAsyncResult *result, gpointer reading) {
  EspSheet *self = ESP_SHEET(source);
  self->busy = FALSE;
  self->reading = reading;
  g_clear_pointer(&self->reading->source, esp_mask_source_free);
  follow(self);
  if (self->reading != NULL)
    emit_changed(self);
}

static void follow(EspSheet *self) {
  EspLibrary *library = esp_sheet_get_library(self);
  EspImageItem *item = esp_library_get_current(library);
  if (self->reading != NULL && !is_about(self->reading, item)) {
    g_clear_pointer(&self->reading, reading_free);
    emit_changed(self);
  }
  if (self->reading != NULL || self->busy || !self->wanted || item == NULL)
    return;
  Reading *reading = g_new0(Reading, 1);
  reading->path = g_strdup(esp_image_item_get_path(item));
  reading->mask_path = g_strdup(esp_image_item_get_mask(item));
  reading->source = reading->mask_path != NULL ? esp_library_snapshot_masks(library) : NULL;
  self->busy = TRUE;
  esp_task_run(self, read_files, reading, NULL, NULL, on_read, reading);
}

EspSheet *esp_sheet_new(EspDocument *document) {
  EspSheet *self = g_object_new(ESP_TYPE_SHEET, NULL);
  self->document = g_object_ref(document);
  EspLibrary *library = esp_sheet_get_library(self);
  g_signal_connect_object(library, "changed", G_CALLBACK(follow), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(library, "masks-changed", G_CALLBACK(emit_changed), self,
                          G_CONNECT_SWAPPED);
  return self;
}

EspLibrary *esp_sheet_get_library(EspSheet *self) {
  return esp_document_get_library(self->document);
}

void esp_sheet_set_wanted(EspSheet *self, gboolean wanted) {
  self->wanted = wanted;
  follow(self);
}

const char *esp_sheet_get_path(EspSheet *self) {
  return self->reading != NULL && self->reading->strokes_error == NULL ? self->reading->path : NULL;
}

EspClassMap *esp_sheet_get_mask(EspSheet *self) {
  return self->reading != NULL ? self->reading->mask : NULL;
}

static EspClassMap *find_fresh(EspLibrary *library, const char *path) {
  return g_hash_table_lookup(esp_labels_get_strokes(esp_library_get_labels(library)), path);
}

EspClassMap *esp_sheet_get_strokes(EspSheet *self) {
  if (self->reading == NULL)
    return NULL;
  EspClassMap *fresh = find_fresh(esp_sheet_get_library(self), self->reading->path);
  return fresh != NULL ? fresh : self->reading->saved;
}

const char *esp_sheet_get_problem(EspSheet *self) {
  if (self->reading == NULL)
    return NULL;
  const GError *error = self->reading->strokes_error != NULL ? self->reading->strokes_error
                                                             : self->reading->mask_error;
  return error != NULL ? error->message : NULL;
}

guint esp_sheet_count_classes(EspSheet *self) {
  const guint added = esp_labels_count_classes(esp_library_get_labels(esp_sheet_get_library(self)));
  return self->reading != NULL ? MAX(added, self->reading->classes) : added;
}

/* `before` may be NULL, for blank. */
static GArray *find_runs(const EspClassMap *before, const EspClassMap *after) {
  GArray *runs = g_array_new(FALSE, FALSE, sizeof(Run));
  const gsize area = esp_class_map_area(after);
  Run run = {0};
  for (gsize i = 0; i <= area; i++) {
    const guint8 old = before != NULL && i < area ? before->pixels[i] : ESP_CLASS_UNKNOWN;
    const guint8 new = i < area ? after->pixels[i] : old;
    if (old == run.before && new == run.after)
      continue;
    run.length = (guint)(i - run.start);
    if (run.before != run.after)
      g_array_append_val(runs, run);
    run = (Run){i, 0, old, new};
  }
  return runs;
}

/* What another window has painted over since is left as it is. */
static void apply_patch(const Patch *patch, gboolean forwards) {
  g_autoptr(EspClassMap) strokes = esp_class_map_copy(find_fresh(patch->library, patch->path));
  for (guint r = 0; r < patch->runs->len; r++) {
    const Run run = g_array_index(patch->runs, Run, r);
    for (gsize i = run.start; i < run.start + run.length; i++)
      if (strokes->pixels[i] == (forwards ? run.before : run.after))
        strokes->pixels[i] = forwards ? run.after : run.before;
  }
  esp_labels_set_strokes(esp_library_get_labels(patch->library), patch->path, strokes);
  esp_library_select(patch->library, patch->path);
}

static void undo_patch(gpointer patch) {
  apply_patch(patch, FALSE);
}

static void redo_patch(gpointer patch) {
  apply_patch(patch, TRUE);
}

static void patch_free(gpointer data) {
  Patch *patch = data;
  g_object_unref(patch->library);
  g_free(patch->path);
  g_array_unref(patch->runs);
  g_free(patch);
}

void esp_sheet_commit(EspSheet *self, EspClassMap *strokes, const char *label) {
  g_return_if_fail(esp_sheet_get_path(self) != NULL);
  g_autoptr(GArray) runs = find_runs(esp_sheet_get_strokes(self), strokes);
  if (runs->len == 0)
    return;
  Patch *patch = g_new(Patch, 1);
  *patch = (Patch){g_object_ref(esp_sheet_get_library(self)), g_strdup(self->reading->path),
                   g_steal_pointer(&runs)};
  esp_labels_set_strokes(esp_library_get_labels(patch->library), patch->path, strokes);
  esp_document_push_undo(self->document, label, undo_patch, redo_patch, patch, patch_free);
}

static void esp_sheet_finalize(GObject *object) {
  EspSheet *self = ESP_SHEET(object);
  g_clear_pointer(&self->reading, reading_free);
  g_object_unref(self->document);
  G_OBJECT_CLASS(esp_sheet_parent_class)->finalize(object);
}

static void esp_sheet_class_init(EspSheetClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_sheet_finalize;
  changed_signal = g_signal_new("changed", ESP_TYPE_SHEET, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 0);
}

static void esp_sheet_init(EspSheet *self) {
}
