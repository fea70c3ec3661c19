#include "model/recovery.h"

#include "model/task.h"

#define DELAY_MS 700

struct _EspRecovery {
  GObject parent_instance;
  EspDocument *document;
  EspEvolution *evolution;
  EspSlot *slot; /* with the Writing while there is one, as is the next */
  EspSlot *superseded;
  guint timer;
  gboolean stale;
  gboolean writing;
  gboolean failing;
  gboolean ended;
  EspEvolutionPhase phase; /* as last seen, as is the next */
  guint stage;
};

G_DEFINE_FINAL_TYPE(EspRecovery, esp_recovery, G_TYPE_OBJECT)

static guint failed_signal;

typedef struct {
  EspSession *session; /* NULL to remove the file */
  EspSlot *slot;
  EspSlot *superseded;
} Writing;

static void writing_free(gpointer data) {
  Writing *writing = data;
  g_clear_pointer(&writing->session, esp_session_free);
  g_clear_pointer(&writing->superseded, esp_slot_free);
  g_free(writing);
}

static void write_session(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  Writing *writing = data;
  GError *error = NULL;
  if (writing->slot == NULL && writing->session != NULL)
    writing->slot = esp_slot_new(&error);
  if (writing->slot != NULL)
    esp_slot_write(writing->slot, writing->session, &error);
  if (error == NULL && writing->superseded != NULL)
    esp_slot_write(writing->superseded, NULL, NULL);
  if (writing->session == NULL)
    g_clear_pointer(&writing->slot, esp_slot_free);
  esp_task_return(task, error);
}

/* NULL if everything is in a file of the user's already. */
static EspSession *take_snapshot(EspRecovery *self) {
  const char *path = esp_document_get_path(self->document);
  const gboolean unnamed_images =
      path == NULL && esp_library_count(esp_document_get_library(self->document)) > 0;
  g_autoptr(EspResume) resume = esp_evolution_snapshot(self->evolution);
  if (self->ended ||
      !(esp_document_is_modified(self->document) || unnamed_images || resume != NULL))
    return NULL;
  guint revision = 0;
  EspSession *session = g_new(EspSession, 1);
  *session = (EspSession){esp_document_snapshot(self->document, &revision), g_strdup(path),
                          g_steal_pointer(&resume), g_get_real_time() / G_USEC_PER_SEC};
  return session;
}

static void schedule(EspRecovery *self);

static void on_written(GObject *source, GAsyncResult *result, gpointer user_data) {
  EspRecovery *self = ESP_RECOVERY(source);
  const Writing *writing = g_task_get_task_data(G_TASK(result));
  g_autoptr(GError) error = NULL;
  self->slot = writing->slot;
  self->writing = FALSE;
  if (!esp_task_finish(result, &error) && !self->failing && !self->ended)
    g_signal_emit(self, failed_signal, 0, error->message);
  self->failing = error != NULL;
  if (self->stale)
    schedule(self);
}

static void write_now(gpointer data) {
  EspRecovery *self = data;
  Writing *writing = g_new(Writing, 1);
  *writing = (Writing){take_snapshot(self), g_steal_pointer(&self->slot),
                       g_steal_pointer(&self->superseded)};
  self->timer = 0;
  self->stale = FALSE;
  self->writing = TRUE;
  esp_task_run(self, write_session, writing, writing_free, NULL, on_written, NULL);
}

/* One writing at a time, so that an older one never lands last. */
static void schedule(EspRecovery *self) {
  self->stale = TRUE;
  if (self->writing || self->timer != 0)
    return;
  if (self->ended)
    write_now(self);
  else
    self->timer = g_timeout_add_once(DELAY_MS, write_now, self);
}

static void on_document_changed(EspRecovery *self, guint changes) {
  if (changes != ESP_CHANGE_SELECTION)
    schedule(self);
}

static void on_evolution_changed(EspRecovery *self) {
  const EspEvolveState *state = esp_evolution_get_state(self->evolution);
  const EspEvolutionPhase phase = esp_evolution_get_phase(self->evolution);
  const guint stage = state != NULL ? state->stage : 0;
  if (phase != self->phase || stage != self->stage)
    schedule(self);
  self->phase = phase;
  self->stage = stage;
}

static void watch(EspRecovery *self, gpointer model, const char *signal, GCallback func) {
  g_signal_connect_object(model, signal, func, self, G_CONNECT_SWAPPED);
}

EspRecovery *esp_recovery_new(EspDocument *document, EspEvolution *evolution) {
  EspRecovery *self = g_object_new(ESP_TYPE_RECOVERY, NULL);
  self->document = g_object_ref(document);
  self->evolution = g_object_ref(evolution);
  watch(self, document, "changed", G_CALLBACK(on_document_changed));
  watch(self, esp_document_get_library(document), "edited", G_CALLBACK(schedule));
  watch(self, evolution, "changed", G_CALLBACK(on_evolution_changed));
  watch(self, evolution, "improved", G_CALLBACK(schedule));
  return self;
}

void esp_recovery_supersede(EspRecovery *self, EspSlot *slot) {
  g_clear_pointer(&self->superseded, esp_slot_free);
  self->superseded = slot;
  schedule(self);
}

void esp_recovery_end(EspRecovery *self) {
  if (self->ended)
    return;
  self->ended = TRUE;
  g_clear_handle_id(&self->timer, g_source_remove);
  schedule(self);
}

static void esp_recovery_finalize(GObject *object) {
  EspRecovery *self = ESP_RECOVERY(object);
  g_clear_handle_id(&self->timer, g_source_remove);
  g_clear_pointer(&self->slot, esp_slot_free);
  g_clear_pointer(&self->superseded, esp_slot_free);
  g_object_unref(self->evolution);
  g_object_unref(self->document);
  G_OBJECT_CLASS(esp_recovery_parent_class)->finalize(object);
}

static void esp_recovery_class_init(EspRecoveryClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_recovery_finalize;
  failed_signal = g_signal_new("failed", ESP_TYPE_RECOVERY, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void esp_recovery_init(EspRecovery *self) {
}
