#include "model/evolution.h"

#include "model/task.h"

#define POLL_MILLISECONDS 100

/* What the worker has reported since the main thread last looked. */
typedef struct {
  GMutex lock;
  EspEvolveState *state;
  gboolean improved;
  GArray *points;
  char *notes;
} Mailbox;

typedef struct {
  EspDevice *device;
  GStrv images;
  char *masks;
  EspEvolveOptions options;
  Mailbox *mailbox;
} Search;

struct _EspEvolution {
  GObject parent_instance;
  Mailbox mailbox;
  GCancellable *running; /* NULL when idle */
  guint poll_source;
  gboolean stopped;
  gboolean abandoned;
  EspEvolveState *state;
  GArray *history;
  char *notes;
};

G_DEFINE_FINAL_TYPE(EspEvolution, esp_evolution, G_TYPE_OBJECT)

static guint changed_signal;
static guint improved_signal;
static guint finished_signal;

static void search_free(gpointer data) {
  Search *search = data;
  esp_device_unref(search->device);
  g_strfreev(search->images);
  g_free(search->masks);
  g_free(search);
}

static void post_state(const EspEvolveState *state, gpointer user_data) {
  Mailbox *mailbox = user_data;
  EspEvolveState *copy = esp_evolve_state_copy(state);
  g_mutex_lock(&mailbox->lock);
  g_clear_pointer(&mailbox->state, esp_evolve_state_free);
  mailbox->state = copy;
  mailbox->improved |= state->best_changed;
  if (state->best != NULL) {
    const EspFitnessPoint point = {state->fraction, state->training, state->validation};
    g_array_append_val(mailbox->points, point);
  }
  g_mutex_unlock(&mailbox->lock);
}

static void post_notes(Mailbox *mailbox, const GPtrArray *notes) {
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < notes->len; i++)
    g_string_append_printf(text, "%s%s", i > 0 ? "\n" : "", (const char *)notes->pdata[i]);
  g_mutex_lock(&mailbox->lock);
  mailbox->notes = g_string_free(text, FALSE);
  g_mutex_unlock(&mailbox->lock);
}

static void run_search(const Search *search, GCancellable *cancellable, GError **error) {
  g_autoptr(EspDataset) dataset =
      esp_dataset_load((const char *const *)search->images, search->masks, cancellable, error);
  if (dataset == NULL)
    return;
  post_notes(search->mailbox, dataset->notes);
  g_autoptr(EspRunner) runner = esp_runner_new(search->device, error);
  if (runner == NULL)
    return;
  g_autoptr(EspEvolveState) last = esp_evolve(runner, dataset, &search->options, post_state,
                                              search->mailbox, cancellable, error);
  if (last != NULL)
    post_state(last, search->mailbox);
}

static void work(GTask *task, gpointer source, gpointer search, GCancellable *cancellable) {
  GError *error = NULL;
  run_search(search, cancellable, &error);
  esp_task_return(task, error);
}

static void forget(EspEvolution *self) {
  g_clear_pointer(&self->state, esp_evolve_state_free);
  g_clear_pointer(&self->notes, g_free);
  g_array_set_size(self->history, 0);
}

/* Returns whether there is a new best pipeline. */
static gboolean collect_mail(EspEvolution *self) {
  Mailbox *mailbox = &self->mailbox;
  g_mutex_lock(&mailbox->lock);
  if (mailbox->state != NULL) {
    g_clear_pointer(&self->state, esp_evolve_state_free);
    self->state = g_steal_pointer(&mailbox->state);
  }
  if (mailbox->notes != NULL)
    self->notes = g_steal_pointer(&mailbox->notes);
  g_array_append_vals(self->history, mailbox->points->data, mailbox->points->len);
  g_array_set_size(mailbox->points, 0);
  const gboolean improved = mailbox->improved;
  mailbox->improved = FALSE;
  g_mutex_unlock(&mailbox->lock);

  if (self->abandoned)
    forget(self);
  return improved && !self->abandoned;
}

static gboolean on_poll(gpointer user_data) {
  EspEvolution *self = user_data;
  if (collect_mail(self))
    g_signal_emit(self, improved_signal, 0);
  g_signal_emit(self, changed_signal, 0);
  return G_SOURCE_CONTINUE;
}

static void on_done(GObject *source, GAsyncResult *result, gpointer user_data) {
  EspEvolution *self = ESP_EVOLUTION(source);
  g_clear_handle_id(&self->poll_source, g_source_remove);
  g_clear_object(&self->running);
  collect_mail(self);
  g_autoptr(GError) error = NULL;
  esp_task_finish(result, &error);
  if (!self->abandoned)
    g_signal_emit(self, finished_signal, 0, error);
  g_signal_emit(self, changed_signal, 0);
}

EspEvolution *esp_evolution_new(void) {
  return g_object_new(ESP_TYPE_EVOLUTION, NULL);
}

void esp_evolution_start(EspEvolution *self, EspDevice *device, EspLibrary *library,
                         const EspEvolveOptions *options) {
  g_return_if_fail(self->running == NULL);
  forget(self);
  self->stopped = self->abandoned = FALSE;
  self->running = g_cancellable_new();
  self->poll_source = g_timeout_add(POLL_MILLISECONDS, on_poll, self);

  Search *search = g_new(Search, 1);
  *search = (Search){esp_device_ref(device), esp_library_dup_paths(library),
                     g_strdup(esp_library_get_masks(library)), *options, &self->mailbox};
  esp_task_run(self, work, search, search_free, self->running, on_done, NULL);
  g_signal_emit(self, changed_signal, 0);
}

void esp_evolution_stop(EspEvolution *self) {
  self->stopped |= self->running != NULL;
  g_cancellable_cancel(self->running);
  g_signal_emit(self, changed_signal, 0);
}

void esp_evolution_abandon(EspEvolution *self) {
  self->abandoned = TRUE;
  forget(self);
  esp_evolution_stop(self);
}

EspEvolutionPhase esp_evolution_get_phase(EspEvolution *self) {
  if (self->running == NULL)
    return ESP_EVOLUTION_IDLE;
  return self->stopped ? ESP_EVOLUTION_STOPPING : ESP_EVOLUTION_RUNNING;
}

gboolean esp_evolution_was_stopped(EspEvolution *self) {
  return self->stopped;
}

const EspEvolveState *esp_evolution_get_state(EspEvolution *self) {
  return self->state;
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
  g_mutex_clear(&self->mailbox.lock);
  G_OBJECT_CLASS(esp_evolution_parent_class)->finalize(object);
}

static void esp_evolution_class_init(EspEvolutionClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_evolution_finalize;
  changed_signal = g_signal_new("changed", ESP_TYPE_EVOLUTION, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
  improved_signal = g_signal_new("improved", ESP_TYPE_EVOLUTION, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
  finished_signal = g_signal_new("finished", ESP_TYPE_EVOLUTION, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 1, G_TYPE_ERROR);
}

static void esp_evolution_init(EspEvolution *self) {
  g_mutex_init(&self->mailbox.lock);
  self->mailbox.points = g_array_new(FALSE, FALSE, sizeof(EspFitnessPoint));
  self->history = g_array_new(FALSE, FALSE, sizeof(EspFitnessPoint));
}
