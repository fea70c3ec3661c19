#include "model/evolution.h"

#include <glib/gi18n.h>

#include "model/task.h"

#define POLL_MILLISECONDS 100
#define RELOAD_MILLISECONDS 300 /* without another stroke */
#define RATE_SECONDS 1.0

/* What the workers have reported since the main thread last looked. */
typedef struct {
  GMutex lock;
  EspEvolveState *state;
  gboolean improved;
  GArray *points;
  char *notes;
} Mailbox;

/* A search, or a reading of changed masks for it, which needs no device and no origin. */
typedef struct {
  EspMaskSource *masks;
  EspSteering *steering;
  Mailbox *mailbox;
  gboolean objects;
  EspDevice *device;
  EspResume *origin;
} Job;

typedef struct {
  double value;
  double seconds; /* of the search, and its count, when the value was last taken */
  guint64 evaluations;
} Rate;

struct _EspEvolution {
  GObject parent_instance;
  EspEngine *engine;
  EspLibrary *library;
  GArray *favours; /* of EspFavour */
  EspEvolutionPhase phase;

  /* While a search runs. */
  Mailbox mailbox;
  GCancellable *running;
  EspSteering *steering;
  GHashTable *starred; /* ids of candidates */
  guint poll_source;
  guint reload_source;
  gboolean reloading;

  /* Of the last search. */
  EspResume *origin;
  gboolean stopped;
  gboolean abandoned;
  EspEvolveState *state;
  GArray *history;
  Rate rate;
  char *notes;
};

G_DEFINE_FINAL_TYPE(EspEvolution, esp_evolution, G_TYPE_OBJECT)

static guint changed_signal;
static guint improved_signal;
static guint favours_changed_signal;
static guint finished_signal;

static Job *job_new(EspEvolution *self) {
  Job *job = g_new(Job, 1);
  *job = (Job){esp_library_snapshot_masks(self->library), esp_steering_ref(self->steering),
               &self->mailbox, self->origin->objects};
  return job;
}

static void job_free(gpointer data) {
  Job *job = data;
  esp_mask_source_free(job->masks);
  esp_steering_unref(job->steering);
  g_clear_pointer(&job->device, esp_device_unref);
  g_clear_pointer(&job->origin, esp_resume_free);
  g_free(job);
}

static void post_state(const EspEvolveState *state, gpointer user_data) {
  Mailbox *mailbox = user_data;
  EspEvolveState *copy = esp_evolve_state_copy(state);
  g_mutex_lock(&mailbox->lock);
  g_clear_pointer(&mailbox->state, esp_evolve_state_free);
  mailbox->state = copy;
  mailbox->improved |= state->best_changed;
  if (state->best != NULL) {
    const EspFitnessPoint point = {state->fraction, state->training, state->validation,
                                   state->datasets};
    g_array_append_val(mailbox->points, point);
  }
  g_mutex_unlock(&mailbox->lock);
}

/* Takes over `text`. */
static void post_text(Mailbox *mailbox, char *text) {
  g_mutex_lock(&mailbox->lock);
  g_free(mailbox->notes);
  mailbox->notes = text;
  g_mutex_unlock(&mailbox->lock);
}

static void post_loading(const char *task, guint done, guint total, gpointer mailbox) {
  post_text(mailbox, g_strdup_printf(_("%s: %u of %u"), task, done, total));
}

static void post_notes(Mailbox *mailbox, const GPtrArray *notes) {
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < notes->len; i++)
    g_string_append_printf(text, "%s%s", i > 0 ? "\n" : "", (const char *)notes->pdata[i]);
  post_text(mailbox, g_string_free(text, FALSE));
}

static EspDataset *load_dataset(const Job *job, GCancellable *cancellable, GError **error) {
  g_autoptr(EspDataset) dataset =
      (job->objects ? esp_mask_source_load_objects : esp_mask_source_load)(job->masks, cancellable,
                                                                           error);
  if (dataset == NULL || !esp_dataset_check_classes(dataset, error))
    return NULL;
  post_notes(job->mailbox, dataset->notes);
  return g_steal_pointer(&dataset);
}

static void run_search(const Job *job, GCancellable *cancellable, GError **error) {
  esp_mask_source_watch(job->masks, post_loading, job->mailbox);
  g_autoptr(EspDataset) dataset = load_dataset(job, cancellable, error);
  if (dataset == NULL)
    post_text(job->mailbox, g_strdup(""));
  g_autoptr(EspRunner) runner = dataset != NULL ? esp_runner_new(job->device, error) : NULL;
  if (runner == NULL)
    return;
  EspEvolveOptions options = esp_resume_get_options(job->origin);
  options.steering = job->steering;
  g_autoptr(EspEvolveState) last =
      esp_evolve(runner, dataset, &options, post_state, job->mailbox, cancellable, error);
  if (last != NULL)
    post_state(last, job->mailbox);
}

static void search(GTask *task, gpointer source, gpointer job, GCancellable *cancellable) {
  GError *error = NULL;
  run_search(job, cancellable, &error);
  esp_task_return(task, error);
}

static void reload(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  const Job *job = data;
  GError *error = NULL;
  EspDataset *dataset = load_dataset(job, cancellable, &error);
  if (dataset != NULL)
    esp_steering_set_dataset(job->steering, dataset);
  esp_task_return(task, error);
}

static void on_reloaded(GObject *source, GAsyncResult *result, gpointer user_data) {
  EspEvolution *self = ESP_EVOLUTION(source);
  const Job *job = g_task_get_task_data(G_TASK(result));
  self->reloading = FALSE;
  g_autoptr(GError) error = NULL;
  if (esp_task_finish(result, &error) || esp_error_is_cancelled(error) ||
      job->steering != self->steering)
    return;
  g_free(self->notes);
  self->notes = g_strdup_printf(_("The search goes on with the earlier masks. %s"), error->message);
  g_signal_emit(self, changed_signal, 0);
}

/* One reading runs at a time, so that an older one never overtakes a newer. */
static gboolean on_masks_settled(gpointer user_data) {
  EspEvolution *self = user_data;
  if (self->reloading)
    return G_SOURCE_CONTINUE;
  self->reloading = TRUE;
  self->reload_source = 0;
  esp_task_run(self, reload, job_new(self), job_free, self->running, on_reloaded, NULL);
  return G_SOURCE_REMOVE;
}

static void on_masks_changed(EspEvolution *self) {
  g_clear_handle_id(&self->reload_source, g_source_remove);
  if (self->running != NULL)
    self->reload_source = g_timeout_add(RELOAD_MILLISECONDS, on_masks_settled, self);
}

static void forget(EspEvolution *self) {
  g_clear_pointer(&self->state, esp_evolve_state_free);
  g_clear_pointer(&self->notes, g_free);
  g_array_set_size(self->history, 0);
  self->rate = (Rate){0};
}

static void measure_rate(Rate *rate, const EspEvolveState *state) {
  const double seconds = state->seconds - rate->seconds;
  if (seconds >= RATE_SECONDS || (rate->evaluations == 0 && seconds > 0))
    *rate = (Rate){(double)(state->evaluations - rate->evaluations) / seconds, state->seconds,
                   state->evaluations};
}

/* Takes `state`. */
static void take_state(EspEvolution *self, EspEvolveState *state) {
  g_autoptr(EspEvolveState) old = self->state;
  self->state = state;
  measure_rate(&self->rate, state);
  if (!self->abandoned && state->image_dice != NULL &&
      (old == NULL || old->image_dice != state->image_dice))
    esp_library_set_scores(self->library, state->image_dice);
}

/* Returns whether there was any. */
static gboolean collect_mail(EspEvolution *self) {
  Mailbox *mailbox = &self->mailbox;
  g_mutex_lock(&mailbox->lock);
  EspEvolveState *state = g_steal_pointer(&mailbox->state);
  char *notes = g_steal_pointer(&mailbox->notes);
  const gboolean improved = mailbox->improved;
  mailbox->improved = FALSE;
  g_array_append_vals(self->history, mailbox->points->data, mailbox->points->len);
  g_array_set_size(mailbox->points, 0);
  g_mutex_unlock(&mailbox->lock);

  if (notes != NULL) {
    g_free(self->notes);
    self->notes = notes;
  }
  if (state != NULL)
    take_state(self, state);
  if (self->abandoned)
    forget(self);
  else if (improved)
    g_signal_emit(self, improved_signal, 0);
  return state != NULL || notes != NULL;
}

static gboolean on_poll(gpointer user_data) {
  EspEvolution *self = user_data;
  /* Until the first report, a progress bar pulses with this signal. */
  if (collect_mail(self) || self->state == NULL)
    g_signal_emit(self, changed_signal, 0);
  return G_SOURCE_CONTINUE;
}

static void set_phase(EspEvolution *self, EspEvolutionPhase phase) {
  self->phase = phase;
  g_signal_emit(self, changed_signal, 0);
}

static void finish(EspEvolution *self, const GError *error) {
  /* A resumed search has a result even before its first report. */
  if (esp_error_is_cancelled(error) && esp_evolution_get_best(self) != NULL)
    error = NULL;
  self->phase = ESP_EVOLUTION_IDLE;
  if (!self->abandoned)
    g_signal_emit(self, finished_signal, 0, error);
  g_signal_emit(self, changed_signal, 0);
}

static void on_done(GObject *source, GAsyncResult *result, gpointer user_data) {
  EspEvolution *self = ESP_EVOLUTION(source);
  g_clear_handle_id(&self->poll_source, g_source_remove);
  g_clear_handle_id(&self->reload_source, g_source_remove);
  g_cancellable_cancel(self->running);
  g_clear_object(&self->running);
  g_clear_pointer(&self->steering, esp_steering_unref);
  g_hash_table_remove_all(self->starred);
  collect_mail(self);
  g_autoptr(GError) error = NULL;
  esp_task_finish(result, &error);
  finish(self, error);
}

static void launch_if_ready(EspEvolution *self) {
  EspDevice *device = esp_engine_get_device(self->engine);
  if (self->phase != ESP_EVOLUTION_WAITING || device == NULL ||
      esp_library_count_masks(self->library) == 0)
    return;
  self->running = g_cancellable_new();
  self->steering = esp_steering_new();
  for (guint i = 0; i < self->favours->len; i++)
    esp_steering_set_favour(self->steering, g_array_index(self->favours, EspFavour, i));
  self->poll_source = g_timeout_add(POLL_MILLISECONDS, on_poll, self);

  Job *job = job_new(self);
  job->device = esp_device_ref(device);
  job->origin = esp_resume_copy(self->origin);
  esp_task_run(self, search, job, job_free, self->running, on_done, NULL);
  set_phase(self, ESP_EVOLUTION_RUNNING);
}

EspEvolution *esp_evolution_new(EspEngine *engine, EspLibrary *library) {
  EspEvolution *self = g_object_new(ESP_TYPE_EVOLUTION, NULL);
  self->engine = g_object_ref(engine);
  self->library = g_object_ref(library);
  const GConnectFlags swapped = G_CONNECT_SWAPPED;
  g_signal_connect_object(engine, "changed", G_CALLBACK(launch_if_ready), self, swapped);
  g_signal_connect_object(library, "changed", G_CALLBACK(launch_if_ready), self, swapped);
  g_signal_connect_object(library, "masks-changed", G_CALLBACK(on_masks_changed), self, swapped);
  g_signal_connect_object(library, "masks-changed", G_CALLBACK(launch_if_ready), self, swapped);
  g_signal_connect_object(library, "edited", G_CALLBACK(on_masks_changed), self, swapped);
  return self;
}

void esp_evolution_start(EspEvolution *self, const EspEvolveOptions *options) {
  g_autoptr(EspResume) origin = esp_resume_new(options);
  esp_evolution_resume(self, origin);
}

void esp_evolution_resume(EspEvolution *self, const EspResume *resume) {
  g_return_if_fail(self->phase == ESP_EVOLUTION_IDLE);
  forget(self);
  g_clear_pointer(&self->origin, esp_resume_free);
  self->origin = esp_resume_copy(resume);
  self->stopped = self->abandoned = FALSE;
  for (guint i = 0; resume->favours != NULL && i < resume->favours->len; i++)
    esp_evolution_set_favour(self, g_array_index(resume->favours, EspFavour, i));
  set_phase(self, ESP_EVOLUTION_WAITING);
  launch_if_ready(self);
}

EspResume *esp_evolution_snapshot(EspEvolution *self) {
  if (self->phase == ESP_EVOLUTION_IDLE || self->abandoned)
    return NULL;
  EspResume *resume = esp_resume_copy(self->origin);
  g_clear_pointer(&resume->favours, g_array_unref);
  resume->favours = g_array_copy(self->favours);
  if (self->state != NULL)
    esp_resume_advance(resume, self->state);
  return resume;
}

void esp_evolution_set_paused(EspEvolution *self, gboolean paused) {
  if (self->phase != (paused ? ESP_EVOLUTION_RUNNING : ESP_EVOLUTION_PAUSED))
    return;
  esp_steering_set_paused(self->steering, paused);
  set_phase(self, paused ? ESP_EVOLUTION_PAUSED : ESP_EVOLUTION_RUNNING);
}

void esp_evolution_stop(EspEvolution *self) {
  self->stopped |= self->phase != ESP_EVOLUTION_IDLE;
  if (self->phase == ESP_EVOLUTION_WAITING) {
    g_autoptr(GError) error = g_error_new_literal(G_IO_ERROR, G_IO_ERROR_CANCELLED, _("Stopped"));
    finish(self, error);
    return;
  }
  g_cancellable_cancel(self->running);
  set_phase(self, self->running != NULL ? ESP_EVOLUTION_STOPPING : ESP_EVOLUTION_IDLE);
}

void esp_evolution_abandon(EspEvolution *self) {
  self->abandoned = TRUE;
  forget(self);
  esp_evolution_stop(self);
}

void esp_evolution_set_favour(EspEvolution *self, EspFavour favour) {
  if (esp_evolution_get_favour(self, favour.op) == favour.level)
    return;
  esp_favour_set(self->favours, favour);
  if (self->steering != NULL)
    esp_steering_set_favour(self->steering, favour);
  g_signal_emit(self, favours_changed_signal, 0);
}

EspFavourLevel esp_evolution_get_favour(EspEvolution *self, const EspOperator *op) {
  for (guint i = 0; i < self->favours->len; i++) {
    if (g_array_index(self->favours, EspFavour, i).op == op)
      return g_array_index(self->favours, EspFavour, i).level;
  }
  return ESP_FAVOUR_NORMAL;
}

const GArray *esp_evolution_get_favours(EspEvolution *self) {
  return self->favours;
}

void esp_evolution_set_starred(EspEvolution *self, EspCandidate *candidate, gboolean starred) {
  if (self->steering == NULL)
    return;
  esp_steering_set_starred(self->steering, candidate, starred);
  if (starred)
    g_hash_table_add(self->starred, g_memdup2(&candidate->id, sizeof candidate->id));
  else
    g_hash_table_remove(self->starred, &candidate->id);
  g_signal_emit(self, changed_signal, 0);
}

gboolean esp_evolution_is_starred(EspEvolution *self, const EspCandidate *candidate) {
  return g_hash_table_contains(self->starred, &candidate->id);
}

EspEvolutionPhase esp_evolution_get_phase(EspEvolution *self) {
  return self->phase;
}

gboolean esp_evolution_was_stopped(EspEvolution *self) {
  return self->stopped;
}

double esp_evolution_get_rate(EspEvolution *self) {
  return self->rate.value;
}

const EspResume *esp_evolution_get_origin(EspEvolution *self) {
  return self->origin;
}

const EspEvolveState *esp_evolution_get_state(EspEvolution *self) {
  return self->state;
}

const EspGraph *esp_evolution_get_best(EspEvolution *self) {
  if (self->state != NULL && self->state->best != NULL)
    return self->state->best;
  const EspResume *origin = self->abandoned ? NULL : self->origin;
  return origin != NULL && (!origin->from_canvas || origin->stages_done > 0) ? origin->graph : NULL;
}

const GArray *esp_evolution_get_history(EspEvolution *self) {
  return self->history;
}

const char *esp_evolution_get_notes(EspEvolution *self) {
  return self->notes;
}

static void esp_evolution_finalize(GObject *object) {
  EspEvolution *self = ESP_EVOLUTION(object);
  forget(self);
  g_array_unref(self->history);
  g_array_unref(self->mailbox.points);
  g_free(self->mailbox.notes);
  g_clear_pointer(&self->origin, esp_resume_free);
  g_array_unref(self->favours);
  g_hash_table_unref(self->starred);
  g_object_unref(self->library);
  g_object_unref(self->engine);
  g_mutex_clear(&self->mailbox.lock);
  G_OBJECT_CLASS(esp_evolution_parent_class)->finalize(object);
}

static void esp_evolution_class_init(EspEvolutionClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_evolution_finalize;
  changed_signal = g_signal_new("changed", ESP_TYPE_EVOLUTION, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
  improved_signal = g_signal_new("improved", ESP_TYPE_EVOLUTION, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
  favours_changed_signal = g_signal_new("favours-changed", ESP_TYPE_EVOLUTION, G_SIGNAL_RUN_LAST, 0,
                                        NULL, NULL, NULL, G_TYPE_NONE, 0);
  finished_signal = g_signal_new("finished", ESP_TYPE_EVOLUTION, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 1, G_TYPE_ERROR);
}

static void esp_evolution_init(EspEvolution *self) {
  self->favours = g_array_new(FALSE, FALSE, sizeof(EspFavour));
  self->starred = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
  g_mutex_init(&self->mailbox.lock);
  self->mailbox.points = g_array_new(FALSE, FALSE, sizeof(EspFitnessPoint));
  self->history = g_array_new(FALSE, FALSE, sizeof(EspFitnessPoint));
}
