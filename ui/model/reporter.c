#include "model/reporter.h"

#include "evolve/folds.h"
#include "model/task.h"

#define POLL_MILLISECONDS 200
#define WHOLE 10000 /* of a job's progress */

/* It measures one part of a report of its own, which the main thread then takes over. */
typedef struct {
  EspReportWork work;
  EspReport *report;
  EspDevice *device;
  EspMaskSource *masks;
  guint folds;
  GCancellable *cancellable;
  gboolean outdated; /* of the main thread: it is for an earlier report */
  int progress;      /* atomic */
} Job;

struct _EspReporter {
  GObject parent_instance;
  EspEngine *engine;
  EspLibrary *library;
  EspReport *report;
  gboolean measurable;
  gboolean pending[ESP_REPORT_WORK_NONE];
  char *problems[ESP_REPORT_WORK_NONE];
  guint folds;
  Job *job; /* its task owns it */
  guint poll_source;
};

G_DEFINE_FINAL_TYPE(EspReporter, esp_reporter, G_TYPE_OBJECT)

static guint changed_signal;
static guint progressed_signal;

static void job_free(gpointer data) {
  Job *job = data;
  esp_report_free(job->report);
  esp_device_unref(job->device);
  esp_mask_source_free(job->masks);
  g_object_unref(job->cancellable);
  g_free(job);
}

static void on_fold(guint fold, double fraction, gpointer job) {
  g_atomic_int_set(&((Job *)job)->progress, (int)(fraction * WHOLE));
}

static void on_image(guint done, guint total, gpointer job) {
  on_fold(0, (double)done / total, job);
}

static void run_job(Job *job, GCancellable *cancellable, GError **error) {
  EspReport *report = job->report;
  const gboolean reads = report->provenance == NULL || job->work == ESP_REPORT_WORK_FOLDS;
  const gboolean objects = report->provenance != NULL && report->provenance->options.objects;
  g_autoptr(EspDataset) dataset =
      reads ? (objects ? esp_mask_source_load_objects : esp_mask_source_load)(job->masks,
                                                                              cancellable, error)
            : NULL;
  g_autoptr(EspRunner) runner =
      !reads || dataset != NULL ? esp_runner_new(job->device, error) : NULL;
  if (runner == NULL)
    return;
  if (job->work == ESP_REPORT_WORK_RATING)
    esp_report_judge(report, runner, dataset, on_image, job, cancellable, error);
  else if (job->work == ESP_REPORT_WORK_STAGES)
    esp_report_weigh_stages(report, runner, dataset, on_image, job, cancellable, error);
  else
    report->folds = esp_cross_validate(runner, dataset, &report->provenance->options, job->folds,
                                       on_fold, job, cancellable, error);
}

static void work(GTask *task, gpointer source, gpointer job, GCancellable *cancellable) {
  GError *error = NULL;
  run_job(job, cancellable, &error);
  esp_task_return(task, error);
}

static void take_result(EspReporter *self, const Job *job, const GError *error) {
  self->pending[job->work] = FALSE;
  if (error != NULL && !esp_error_is_cancelled(error))
    self->problems[job->work] = g_strdup(error->message);
  if (job->work == ESP_REPORT_WORK_RATING)
    self->report->rating = g_steal_pointer(&job->report->rating);
  else if (job->work == ESP_REPORT_WORK_STAGES)
    self->report->stages = g_steal_pointer(&job->report->stages);
  else
    self->report->folds = g_steal_pointer(&job->report->folds);
}

static void proceed(EspReporter *self);

static void on_done(GObject *source, GAsyncResult *result, gpointer user_data) {
  EspReporter *self = ESP_REPORTER(source);
  const Job *job = g_steal_pointer(&self->job);
  g_clear_handle_id(&self->poll_source, g_source_remove);
  g_autoptr(GError) error = NULL;
  esp_task_finish(result, &error);
  if (!job->outdated)
    take_result(self, job, error);
  proceed(self);
}

static gboolean on_poll(gpointer self) {
  g_signal_emit(self, progressed_signal, 0);
  return G_SOURCE_CONTINUE;
}

/* Starts the work that is due, unless some is running. */
static void proceed(EspReporter *self) {
  EspReportWork due = 0;
  while (due < ESP_REPORT_WORK_NONE && !self->pending[due])
    due++;
  EspDevice *device = esp_engine_get_device(self->engine);
  if (self->job == NULL && due != ESP_REPORT_WORK_NONE && device != NULL) {
    self->job = g_new(Job, 1);
    *self->job = (Job){due,
                       esp_report_new(self->report->graph, self->report->provenance),
                       esp_device_ref(device),
                       esp_library_snapshot_masks(self->library),
                       self->folds,
                       g_cancellable_new()};
    self->poll_source = g_timeout_add(POLL_MILLISECONDS, on_poll, self);
    esp_task_run(self, work, self->job, job_free, self->job->cancellable, on_done, NULL);
  }
  g_signal_emit(self, changed_signal, 0);
}

EspReporter *esp_reporter_new(EspEngine *engine, EspLibrary *library) {
  EspReporter *self = g_object_new(ESP_TYPE_REPORTER, NULL);
  self->engine = g_object_ref(engine);
  self->library = g_object_ref(library);
  g_signal_connect_object(engine, "changed", G_CALLBACK(proceed), self, G_CONNECT_SWAPPED);
  return self;
}

static void forget(EspReporter *self) {
  if (self->job != NULL) {
    self->job->outdated = TRUE;
    g_cancellable_cancel(self->job->cancellable);
  }
  g_clear_pointer(&self->report, esp_report_free);
  self->measurable = FALSE;
  for (EspReportWork part = 0; part < ESP_REPORT_WORK_NONE; part++) {
    self->pending[part] = FALSE;
    g_clear_pointer(&self->problems[part], g_free);
  }
}

void esp_reporter_clear(EspReporter *self) {
  forget(self);
  proceed(self);
}

void esp_reporter_begin(EspReporter *self, const EspGraph *graph, EspProvenance *provenance) {
  forget(self);
  self->report = esp_report_new(graph, provenance);
  self->measurable = provenance != NULL || esp_library_count_masks(self->library) > 0;
  self->pending[ESP_REPORT_WORK_RATING] = self->measurable;
  proceed(self);
}

void esp_reporter_want_stages(EspReporter *self) {
  if (!self->measurable || self->report->stages != NULL || self->pending[ESP_REPORT_WORK_STAGES] ||
      self->problems[ESP_REPORT_WORK_STAGES] != NULL)
    return;
  self->pending[ESP_REPORT_WORK_STAGES] = TRUE;
  proceed(self);
}

void esp_reporter_cross_validate(EspReporter *self, guint folds) {
  g_return_if_fail(self->report != NULL && self->report->provenance != NULL);
  g_clear_pointer(&self->report->folds, esp_rating_free);
  g_clear_pointer(&self->problems[ESP_REPORT_WORK_FOLDS], g_free);
  self->folds = folds;
  self->pending[ESP_REPORT_WORK_FOLDS] = TRUE;
  proceed(self);
}

static gboolean is_running(EspReporter *self, EspReportWork part) {
  return self->job != NULL && !self->job->outdated && self->job->work == part;
}

void esp_reporter_stop_folds(EspReporter *self) {
  if (is_running(self, ESP_REPORT_WORK_FOLDS))
    g_cancellable_cancel(self->job->cancellable);
  else
    self->pending[ESP_REPORT_WORK_FOLDS] = FALSE;
  proceed(self);
}

gboolean esp_reporter_is_pending(EspReporter *self, EspReportWork part) {
  return self->pending[part];
}

double esp_reporter_get_fraction(EspReporter *self, EspReportWork part) {
  return is_running(self, part) ? (double)g_atomic_int_get(&self->job->progress) / WHOLE : 0;
}

const EspReport *esp_reporter_get_report(EspReporter *self) {
  return self->report;
}

const char *esp_reporter_get_problem(EspReporter *self, EspReportWork part) {
  return self->problems[part];
}

static void esp_reporter_finalize(GObject *object) {
  EspReporter *self = ESP_REPORTER(object);
  forget(self);
  g_object_unref(self->library);
  g_object_unref(self->engine);
  G_OBJECT_CLASS(esp_reporter_parent_class)->finalize(object);
}

static void esp_reporter_class_init(EspReporterClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_reporter_finalize;
  changed_signal = g_signal_new("changed", ESP_TYPE_REPORTER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
  progressed_signal = g_signal_new("progressed", ESP_TYPE_REPORTER, G_SIGNAL_RUN_LAST, 0, NULL,
                                   NULL, NULL, G_TYPE_NONE, 0);
}

static void esp_reporter_init(EspReporter *self) {
}
