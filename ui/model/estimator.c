#include "model/estimator.h"

#include <glib/gi18n.h>

#include "codec/encoder.h"
#include "image/recast.h"
#include "model/render.h"
#include "model/shared-image.h"
#include "model/task.h"
#include "ops/catalog.h"

#define PAUSE_MILLISECONDS 200
#define PREVIEW_SIDE 2048
#define HALF_LEVEL (0.5f / 255)
#define MOST_PIXELS_FOR_ALL_FORMATS (1U << 25)

struct _EspEstimator {
  GObject parent_instance;
  EspDevice *device; /* these four are constant, so a job may use them */
  EspEncoder *encoder;
  EspGraph *graph;
  char *path;

  guint count;
  guint chosen;
  EspExportOptions *options;
  EspEstimate *estimates;
  EspFidelity fidelity;
  GPtrArray *pictures; /* of EspImage: what is to be saved; NULL until a job has made them */

  guint pause_source;
  GCancellable *cancellable; /* of the one job under way, or NULL */
};

G_DEFINE_FINAL_TYPE(EspEstimator, esp_estimator, G_TYPE_OBJECT)

static guint changed_signal;

typedef struct {
  const EspEstimator *owner;
  guint format;
  gboolean chosen;
  EspExportOptions options;
  GPtrArray *pictures;
  guint64 bytes;
  EspFidelity fidelity;
} Job;

static void clear_fidelity(EspFidelity *fidelity) {
  g_clear_object(&fidelity->original);
  g_clear_object(&fidelity->decoded);
}

static void job_free(gpointer data) {
  Job *job = data;
  g_clear_pointer(&job->pictures, g_ptr_array_unref);
  clear_fidelity(&job->fidelity);
  g_free(job);
}

static EspImage *cut_middle(const EspRaster *raster, GError **error) {
  g_autoptr(EspRaster) middle =
      esp_raster_new(MIN(raster->width, PREVIEW_SIDE), MIN(raster->height, PREVIEW_SIDE),
                     raster->channels, raster->depth, error);
  if (middle == NULL)
    return NULL;
  const gsize skipped =
      (gsize)(raster->width - middle->width) / 2 * raster->channels * (raster->depth / 8);
  for (guint y = 0; y < middle->height; y++)
    memcpy(esp_raster_row(middle, y),
           esp_raster_row(raster, y + (raster->height - middle->height) / 2) + skipped,
           esp_raster_row_bytes(middle));
  return esp_raster_to_image(middle);
}

static gboolean compare(Job *job, const EspRaster *raster, const EspFormat *format, GBytes *file,
                        GError **error) {
  g_autoptr(EspImage) original = cut_middle(raster, error);
  if (original == NULL)
    return FALSE;
  const EspImage *picture = job->pictures->pdata[0];
  const EspRange range =
      picture->classes > 0 ? esp_render_measure(original) : (EspRange){0, original->white};
  job->fidelity.original = esp_render_picture(original, range);
  if (!esp_save_is_lossy(format, &job->options.save))
    return TRUE;
  g_autoptr(EspRaster) copy =
      format->decode(g_bytes_get_data(file, NULL), g_bytes_get_size(file), error);
  g_autoptr(EspImage) decoded = copy != NULL ? cut_middle(copy, error) : NULL;
  if (decoded == NULL)
    return FALSE;
  job->fidelity.decoded = esp_render_picture(decoded, range);
  job->fidelity.psnr = esp_raster_psnr(raster, copy);
  return TRUE;
}

/* By more than the rounding to 8 bits would hide. */
static gboolean exceeds_range(const EspImage *image) {
  const gsize count = image->classes == 0 ? esp_image_area(image) * image->channels : 0;
  for (gsize i = 0; i < count; i++)
    if (image->pixels[i] < -HALF_LEVEL || image->pixels[i] > 1 + HALF_LEVEL)
      return TRUE;
  return FALSE;
}

static GPtrArray *make_pictures(const EspEstimator *self, const EspExport *export,
                                GCancellable *cancellable, GError **error) {
  g_autoptr(EspRunner) runner = esp_runner_new(self->device, error);
  g_autoptr(EspImage) image = runner != NULL ? esp_shared_image_load(self->path, error) : NULL;
  return image != NULL ? esp_export_make_pictures(export, runner, image, cancellable, error) : NULL;
}

static gboolean estimate(Job *job, GCancellable *cancellable, GError **error) {
  g_autoptr(EspExport) export = esp_export_new(
      job->owner->graph, esp_operators(), (const char *const[]){NULL}, NULL, &job->options, error);
  if (export != NULL && job->pictures == NULL)
    job->pictures = make_pictures(job->owner, export, cancellable, error);
  if (export == NULL || job->pictures == NULL)
    return FALSE;
  g_autofree char *name = g_strconcat(".", job->options.format, NULL);
  EspSaveOptions *save = &job->options.save;
  save->encoder = job->owner->encoder;
  save->cancellable = cancellable;
  for (guint i = 0; i < job->pictures->len; i++) {
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
      return FALSE;
    g_autoptr(EspRaster) raster = esp_image_rasterise(job->pictures->pdata[i], name, save, error);
    g_autoptr(GBytes) file = raster != NULL ? esp_raster_encode(raster, name, save, error) : NULL;
    if (file == NULL || g_cancellable_set_error_if_cancelled(cancellable, error) ||
        (i == 0 && job->chosen && !compare(job, raster, esp_format_for_name(name), file, error)))
      return FALSE;
    job->bytes += g_bytes_get_size(file);
    if (job->chosen && raster->depth != 32 && exceeds_range(job->pictures->pdata[i]))
      job->fidelity.clamped = TRUE;
  }
  return TRUE;
}

static void work(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  GError *error = NULL;
  estimate(data, cancellable, &error);
  esp_task_return(task, error);
}

static void skip_if_large(EspEstimator *self) {
  guint64 pixels = 0;
  for (guint i = 0; self->pictures != NULL && i < self->pictures->len; i++)
    pixels += esp_image_area(self->pictures->pdata[i]);
  for (guint i = 0; pixels > MOST_PIXELS_FOR_ALL_FORMATS && i < self->count; i++)
    if (i != self->chosen && self->estimates[i].state == ESP_ESTIMATE_AWAITED)
      self->estimates[i].state = ESP_ESTIMATE_SKIPPED;
}

static void start_next(EspEstimator *self);

static void keep_outcome(EspEstimator *self, Job *job, const GError *error) {
  const EspEstimateState success = job->bytes > 0 ? ESP_ESTIMATE_READY : ESP_ESTIMATE_IMAGELESS;
  self->estimates[job->format] =
      error == NULL ? (EspEstimate){success, job->bytes}
                    : (EspEstimate){ESP_ESTIMATE_FAILED, .failure = g_strdup(error->message)};
  if (self->pictures == NULL)
    self->pictures = g_steal_pointer(&job->pictures);
  if (job->chosen) {
    clear_fidelity(&self->fidelity);
    self->fidelity = job->fidelity;
    job->fidelity = (EspFidelity){0};
  }
  skip_if_large(self);
  g_signal_emit(self, changed_signal, 0);
}

static void on_done(GObject *source, GAsyncResult *result, gpointer job) {
  EspEstimator *self = ESP_ESTIMATOR(source);
  g_autoptr(GCancellable) cancellable = g_steal_pointer(&self->cancellable);
  g_autoptr(GError) error = NULL;
  esp_task_finish(result, &error);
  if (!g_cancellable_is_cancelled(cancellable))
    keep_outcome(self, job, error);
  start_next(self);
}

static void start_next(EspEstimator *self) {
  for (guint i = 0; self->cancellable == NULL && self->pause_source == 0 && i < self->count; i++) {
    const guint format = (self->chosen + i) % self->count;
    if (self->estimates[format].state != ESP_ESTIMATE_AWAITED)
      continue;
    Job *job = g_new(Job, 1);
    *job = (Job){self, format, i == 0, self->options[format],
                 self->pictures != NULL ? g_ptr_array_ref(self->pictures) : NULL};
    self->cancellable = g_cancellable_new();
    esp_task_run(self, work, job, job_free, self->cancellable, on_done, job);
  }
}

static void on_pause_over(gpointer user_data) {
  EspEstimator *self = user_data;
  self->pause_source = 0;
  start_next(self);
}

static void reset_estimate(EspEstimate *estimate, EspEstimateState state) {
  g_free(estimate->failure);
  *estimate = (EspEstimate){state};
}

EspEstimator *esp_estimator_new(EspDevice *device, const EspGraph *graph, const char *path,
                                guint count) {
  EspEstimator *self = g_object_new(ESP_TYPE_ESTIMATOR, NULL);
  self->device = esp_device_ref(device);
  self->encoder = esp_encoder_new(device);
  self->graph = esp_graph_copy(graph);
  self->path = g_strdup(path);
  self->count = count;
  self->options = g_new0(EspExportOptions, count);
  self->estimates = g_new0(EspEstimate, count);
  return self;
}

void esp_estimator_request(EspEstimator *self, const EspExportOptions *options, guint chosen) {
  const gboolean other_pictures =
      options->overlay != self->options->overlay || options->all_nodes != self->options->all_nodes;
  if (other_pictures)
    g_clear_pointer(&self->pictures, g_ptr_array_unref);
  for (guint i = 0; i < self->count; i++) {
    const EspSaveOptions *now = &options[i].save;
    const EspSaveOptions *before = &self->options[i].save;
    if (other_pictures || (i == chosen && chosen != self->chosen) || now->depth != before->depth ||
        now->quality != before->quality || now->ratio != before->ratio)
      reset_estimate(&self->estimates[i], ESP_ESTIMATE_AWAITED);
    self->options[i] = options[i];
  }
  self->chosen = chosen;
  skip_if_large(self);
  g_cancellable_cancel(self->cancellable);
  g_clear_handle_id(&self->pause_source, g_source_remove);
  self->pause_source = g_timeout_add_once(PAUSE_MILLISECONDS, on_pause_over, self);
  g_signal_emit(self, changed_signal, 0);
}

void esp_estimator_stop(EspEstimator *self) {
  g_cancellable_cancel(self->cancellable);
  g_clear_handle_id(&self->pause_source, g_source_remove);
  for (guint i = 0; i < self->count; i++)
    reset_estimate(&self->estimates[i], ESP_ESTIMATE_SKIPPED);
}

const EspEstimate *esp_estimator_get(EspEstimator *self, guint format) {
  return &self->estimates[format];
}

const EspFidelity *esp_estimator_get_fidelity(EspEstimator *self) {
  return &self->fidelity;
}

static void esp_estimator_finalize(GObject *object) {
  EspEstimator *self = ESP_ESTIMATOR(object);
  esp_estimator_stop(self);
  esp_encoder_free(self->encoder);
  esp_device_unref(self->device);
  esp_graph_free(self->graph);
  g_free(self->path);
  g_free(self->options);
  g_free(self->estimates);
  clear_fidelity(&self->fidelity);
  g_clear_pointer(&self->pictures, g_ptr_array_unref);
  G_OBJECT_CLASS(esp_estimator_parent_class)->finalize(object);
}

static void esp_estimator_class_init(EspEstimatorClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_estimator_finalize;
  changed_signal = g_signal_new("changed", ESP_TYPE_ESTIMATOR, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
}

static void esp_estimator_init(EspEstimator *self) {
}
