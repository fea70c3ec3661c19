#include "model/worker.h"

#include "model/task.h"

#define TICK_MILLISECONDS 200

typedef struct {
  EspDevice *device;
  const EspJobKind *kind;
  gpointer job;
  GCancellable *cancellable;
  EspRunner **runner;

  GMutex lock; /* of what follows */
  char *task;
  guint done;
  guint total;
} Shift;

struct _EspWorker {
  GObject parent_instance;
  EspRunner *runner; /* only the running shift touches it */
  Shift *running;    /* its task owns it */
  Shift *waiting;
  guint ticker;
};

G_DEFINE_FINAL_TYPE(EspWorker, esp_worker, G_TYPE_OBJECT)

static guint progressed_signal;
static guint ended_signal;

static void shift_free(gpointer data) {
  Shift *shift = data;
  g_atomic_rc_box_release_full(shift->job, shift->kind->clear);
  g_object_unref(shift->cancellable);
  g_mutex_clear(&shift->lock);
  g_free(shift->task);
  g_free(shift);
}

static void note_progress(const char *task, guint done, guint total, gpointer user_data) {
  Shift *shift = user_data;
  g_mutex_lock(&shift->lock);
  g_free(shift->task);
  shift->task = g_strdup(task);
  shift->done = done;
  shift->total = total;
  g_mutex_unlock(&shift->lock);
}

static void work(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  Shift *shift = data;
  GError *error = NULL;
  if (esp_runner_ensure(shift->runner, shift->device, &error))
    shift->kind->run(shift->job, *shift->runner, &(EspLoading){cancellable, note_progress, shift},
                     &error);
  esp_task_return(task, error);
}

static void start_waiting(EspWorker *self);

static void on_worked(GObject *source, GAsyncResult *result, gpointer user_data) {
  EspWorker *self = ESP_WORKER(source);
  const Shift *shift = g_steal_pointer(&self->running);
  g_autoptr(GError) error = NULL;
  esp_task_finish(result, &error);
  if (g_cancellable_is_cancelled(shift->cancellable)) {
    start_waiting(self);
    return;
  }
  g_clear_handle_id(&self->ticker, g_source_remove);
  g_signal_emit(self, ended_signal, 0, shift->job, error);
}

static void start_waiting(EspWorker *self) {
  if (self->running != NULL || self->waiting == NULL)
    return;
  self->running = g_steal_pointer(&self->waiting);
  esp_task_run(self, work, self->running, shift_free, self->running->cancellable, on_worked, NULL);
}

static gboolean tick(gpointer self) {
  g_signal_emit(self, progressed_signal, 0);
  return G_SOURCE_CONTINUE;
}

void esp_worker_start(EspWorker *self, EspDevice *device, const EspJobKind *kind, gpointer job) {
  esp_worker_cancel(self);
  self->waiting = g_new(Shift, 1);
  *self->waiting = (Shift){device, kind, job, g_cancellable_new(), &self->runner};
  g_mutex_init(&self->waiting->lock);
  self->ticker = g_timeout_add(TICK_MILLISECONDS, tick, self);
  start_waiting(self);
}

void esp_worker_cancel(EspWorker *self) {
  g_clear_handle_id(&self->ticker, g_source_remove);
  g_clear_pointer(&self->waiting, shift_free);
  if (self->running != NULL)
    g_cancellable_cancel(self->running->cancellable);
}

gboolean esp_worker_is_busy(EspWorker *self) {
  return self->ticker != 0;
}

char *esp_worker_dup_progress(EspWorker *self, guint *done, guint *total) {
  Shift *shift = self->waiting != NULL ? self->waiting : self->running;
  *done = *total = 0;
  if (shift == NULL)
    return NULL;
  g_mutex_lock(&shift->lock);
  char *task = g_strdup(shift->task);
  *done = shift->done;
  *total = shift->total;
  g_mutex_unlock(&shift->lock);
  return task;
}

EspWorker *esp_worker_new(void) {
  return g_object_new(ESP_TYPE_WORKER, NULL);
}

static void esp_worker_finalize(GObject *object) {
  EspWorker *self = ESP_WORKER(object);
  esp_worker_cancel(self);
  g_clear_pointer(&self->runner, esp_runner_free);
  G_OBJECT_CLASS(esp_worker_parent_class)->finalize(object);
}

static void esp_worker_class_init(EspWorkerClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_worker_finalize;
  progressed_signal = g_signal_new("progressed", ESP_TYPE_WORKER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                   NULL, G_TYPE_NONE, 0);
  ended_signal = g_signal_new("ended", ESP_TYPE_WORKER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                              G_TYPE_NONE, 2, G_TYPE_POINTER, G_TYPE_POINTER);
}

static void esp_worker_init(EspWorker *self) {
}
