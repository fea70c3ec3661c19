#include "model/exporter.h"

#include <glib/gi18n.h>

#include "codec/encoder.h"
#include "errors.h"
#include "image/format.h"
#include "model/shared-image.h"
#include "model/task.h"
#include "ops/catalog.h"

#define POLL_MILLISECONDS 100

typedef struct {
  EspDevice *device;
  EspGraph *graph;
  EspOutlet outlet; /* in `graph`, for one image; without a node for a folder */
  GStrv inputs;
  char *target;
  EspExportOptions options;
  char *format; /* that of `options` */
  gboolean all_devices;
  gboolean replace;

  guint conflicts;
  guint resumed;
  GStrvBuilder *skipped;
  gboolean blurred;

  GMutex lock; /* guards the two below */
  guint done;
  double seconds_left;
} Job;

struct _EspExporter {
  GObject parent_instance;
  EspDocument *document;
  Job *job; /* its task owns it; NULL when idle */
  GCancellable *cancellable;
  guint poll_source;
  EspExportStatus status;
};

G_DEFINE_FINAL_TYPE(EspExporter, esp_exporter, G_TYPE_OBJECT)

static guint changed_signal;
static guint finished_signal;

static void job_free(gpointer data) {
  Job *job = data;
  esp_device_unref(job->device);
  esp_graph_free(job->graph);
  g_strfreev(job->inputs);
  g_free(job->target);
  g_free(job->format);
  g_strv_builder_unref(job->skipped);
  g_mutex_clear(&job->lock);
  g_free(job);
}

static void note_progress(const EspExportProgress *progress, gpointer user_data) {
  Job *job = user_data;
  if (progress->error != NULL)
    g_strv_builder_add(job->skipped, progress->error->message);
  job->resumed += progress->resumed;
  g_mutex_lock(&job->lock);
  job->done = progress->done;
  job->seconds_left = progress->seconds_left;
  g_mutex_unlock(&job->lock);
}

static gboolean write_folder(Job *job, GCancellable *cancellable, GError **error) {
  g_autoptr(EspExport) export =
      esp_export_new(job->graph, esp_operators(), (const char *const *)job->inputs, job->target,
                     &job->options, error);
  if (export == NULL)
    return FALSE;
  const guint conflicts = job->replace ? 0 : esp_export_count_replaced(export, cancellable);
  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    return FALSE;
  job->conflicts = conflicts;
  if (conflicts > 0) {
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_EXISTS, _("Files would be replaced"));
    return FALSE;
  }
  g_autoptr(GPtrArray) devices = esp_export_open_devices(job->device, job->all_devices);
  g_autoptr(EspEncoder) encoder = esp_encoder_new(job->device);
  esp_export_set_encoder(export, encoder);
  return esp_export_run(export, devices, note_progress, job, cancellable, error);
}

static gboolean write_table(const EspTable *table, const char *path, GError **error) {
  if (esp_format_for_name(path) == NULL)
    return esp_table_save(table, path, error);
  g_set_error_literal(error, ESP_ERROR, ESP_ERROR_VALUE,
                      _("The selected node gives a table; end the name with .csv"));
  return FALSE;
}

static gboolean write_one(Job *job, GCancellable *cancellable, GError **error) {
  g_autoptr(EspRunner) runner = esp_runner_new(job->device, error);
  g_autoptr(EspImage) image = runner != NULL ? esp_shared_image_load(job->inputs[0], error) : NULL;
  if (image == NULL)
    return FALSE;
  g_autoptr(EspResult) result = esp_evaluate_outlet(runner, job->outlet, image, cancellable, error);
  if (result == NULL)
    return FALSE;
  if (result->table != NULL)
    return write_table(result->table, job->target, error);
  if (result->image == NULL) {
    g_set_error_literal(
        error, ESP_ERROR, ESP_ERROR_GRAPH,
        _("The selected node gives a number. Select one that gives an image or a table."));
    return FALSE;
  }
  g_autoptr(EspEncoder) encoder = esp_encoder_new(job->device);
  const EspSaveOptions options = {.encoder = encoder, .cancellable = cancellable};
  if (!esp_image_save_with(result->image, job->target, &options, error))
    return FALSE;
  job->blurred = esp_outlet_gives_mask(job->outlet) && esp_format_for_name(job->target)->lossy;
  return TRUE;
}

static void work(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  Job *job = data;
  GError *error = NULL;
  if (job->outlet.node != NULL)
    write_one(job, cancellable, &error);
  else
    write_folder(job, cancellable, &error);
  esp_task_return(task, error);
}

static gboolean on_poll(gpointer user_data) {
  EspExporter *self = user_data;
  g_mutex_lock(&self->job->lock);
  self->status.done = self->job->done;
  self->status.seconds_left = self->job->seconds_left;
  g_mutex_unlock(&self->job->lock);
  g_signal_emit(self, changed_signal, 0);
  return G_SOURCE_CONTINUE;
}

static void on_done(GObject *source, GAsyncResult *result, gpointer user_data) {
  EspExporter *self = ESP_EXPORTER(source);
  self->status.done = self->job->done;
  self->status.conflicts = self->job->conflicts;
  self->status.resumed = self->job->resumed;
  self->status.skipped = g_strv_builder_end(self->job->skipped);
  self->status.blurred = self->job->blurred;
  self->job = NULL;
  g_clear_handle_id(&self->poll_source, g_source_remove);
  g_clear_object(&self->cancellable);
  g_autoptr(GError) error = NULL;
  esp_task_finish(result, &error);
  g_signal_emit(self, changed_signal, 0);
  g_signal_emit(self, finished_signal, 0, error);
}

static Job *job_new(EspExporter *self, EspDevice *device, const char *target) {
  Job *job = g_new0(Job, 1);
  job->device = esp_device_ref(device);
  job->graph = esp_graph_copy(esp_document_get_graph(self->document));
  job->target = g_strdup(target);
  job->skipped = g_strv_builder_new();
  job->seconds_left = -1;
  g_mutex_init(&job->lock);
  return job;
}

static void start(EspExporter *self, Job *job) {
  g_free(self->status.target);
  g_strfreev(self->status.skipped);
  self->status = (EspExportStatus){
      .target = g_strdup(job->target), .total = g_strv_length(job->inputs), .seconds_left = -1};
  self->job = job;
  self->cancellable = g_cancellable_new();
  self->poll_source = g_timeout_add(POLL_MILLISECONDS, on_poll, self);
  esp_task_run(self, work, job, job_free, self->cancellable, on_done, NULL);
  g_signal_emit(self, changed_signal, 0);
}

EspExporter *esp_exporter_new(EspDocument *document) {
  EspExporter *self = g_object_new(ESP_TYPE_EXPORTER, NULL);
  self->document = g_object_ref(document);
  return self;
}

void esp_exporter_write_shown(EspExporter *self, EspDevice *device, const char *path) {
  const EspOutlet shown = esp_document_get_shown(self->document);
  EspImageItem *item = esp_library_get_current(esp_document_get_library(self->document));
  g_return_if_fail(self->job == NULL && shown.node != NULL && item != NULL);
  Job *job = job_new(self, device, path);
  job->outlet = (EspOutlet){esp_graph_find(job->graph, shown.node->id), shown.port};
  job->inputs = g_new0(char *, 2);
  job->inputs[0] = g_strdup(esp_image_item_get_path(item));
  start(self, job);
}

void esp_exporter_write_all(EspExporter *self, EspEngine *engine, const char *folder,
                            const EspExportOptions *options, gboolean replace) {
  g_return_if_fail(self->job == NULL);
  Job *job = job_new(self, esp_engine_get_device(engine), folder);
  job->all_devices = esp_engine_is_automatic(engine);
  job->options = *options;
  job->options.format = job->format = g_strdup(options->format);
  job->inputs = esp_library_dup_paths(esp_document_get_library(self->document));
  job->replace = replace;
  start(self, job);
}

void esp_exporter_cancel(EspExporter *self) {
  g_cancellable_cancel(self->cancellable);
}

gboolean esp_exporter_is_running(EspExporter *self) {
  return self->job != NULL;
}

const EspExportStatus *esp_exporter_get_status(EspExporter *self) {
  return &self->status;
}

static void esp_exporter_finalize(GObject *object) {
  EspExporter *self = ESP_EXPORTER(object);
  g_object_unref(self->document);
  g_free(self->status.target);
  g_strfreev(self->status.skipped);
  G_OBJECT_CLASS(esp_exporter_parent_class)->finalize(object);
}

static void esp_exporter_class_init(EspExporterClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_exporter_finalize;
  changed_signal = g_signal_new("changed", ESP_TYPE_EXPORTER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
  finished_signal = g_signal_new("finished", ESP_TYPE_EXPORTER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 1, G_TYPE_ERROR);
}

static void esp_exporter_init(EspExporter *self) {
}
