#include "model/evolution-lineage.h"

#include "evolve/choose.h"
#include "model/evolution-sketcher.h"
#include "model/task.h"

#define MOST_SURVIVORS 3 /* of the parents, so that most of a litter is new */

typedef struct {
  GPtrArray *parents; /* of EspCandidate, as is the litter; empty for the first generation */
  GPtrArray *litter;
  gboolean starred[ESP_LITTER];
} Generation;

typedef struct {
  EspDevice *device;
  char *path;
  GPtrArray *graphs; /* copies of the parents' */
  GArray *favours;   /* ends with a NULL operator */
  guint64 seed;
  gboolean replaces; /* the present generation */
  Generation *generation;
} Breeding;

struct _EspLineage {
  GObject parent_instance;
  EspEngine *engine;
  EspLibrary *library;
  EspEvolution *evolution;
  EspGraph *start; /* NULL unless active */
  GPtrArray *generations;
  guint64 seed;          /* of the next breeding */
  GCancellable *running; /* NULL when idle */
  GError *error;
};

G_DEFINE_FINAL_TYPE(EspLineage, esp_lineage, G_TYPE_OBJECT)

static guint changed_signal;

static GPtrArray *new_candidates(void) {
  return g_ptr_array_new_with_free_func((GDestroyNotify)esp_candidate_unref);
}

static void generation_free(gpointer data) {
  Generation *generation = data;
  g_ptr_array_unref(generation->parents);
  g_ptr_array_unref(generation->litter);
  g_free(generation);
}

static void breeding_free(gpointer data) {
  Breeding *breeding = data;
  esp_device_unref(breeding->device);
  g_free(breeding->path);
  g_ptr_array_unref(breeding->graphs);
  g_array_unref(breeding->favours);
  g_clear_pointer(&breeding->generation, generation_free);
  g_free(breeding);
}

static void work(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  const Breeding *breeding = data;
  GPtrArray *litter = breeding->generation->litter;
  GError *error = NULL;
  g_autoptr(EspImage) image = esp_sketch_load_image(breeding->path, NULL, &error);
  g_autoptr(EspRunner) runner = image != NULL ? esp_runner_new(breeding->device, &error) : NULL;
  GPtrArray *children = NULL;
  if (runner != NULL)
    children = esp_choose_breed(runner, breeding->graphs, image, ESP_LITTER - litter->len,
                                &g_array_index(breeding->favours, EspFavour, 0), breeding->seed,
                                cancellable, &error);
  if (children != NULL)
    g_ptr_array_extend_and_steal(litter, children);
  esp_task_return(task, error);
}

static void on_bred(GObject *source, GAsyncResult *result, gpointer user_data) {
  EspLineage *self = ESP_LINEAGE(source);
  Breeding *breeding = g_task_get_task_data(G_TASK(result));
  if (g_task_get_cancellable(G_TASK(result)) != self->running)
    return;
  g_clear_object(&self->running);
  if (esp_task_finish(result, &self->error)) {
    if (breeding->replaces)
      g_ptr_array_remove_index(self->generations, self->generations->len - 1);
    g_ptr_array_add(self->generations, g_steal_pointer(&breeding->generation));
  }
  g_signal_emit(self, changed_signal, 0);
}

static void interrupt(EspLineage *self) {
  g_cancellable_cancel(self->running);
  g_clear_object(&self->running);
  g_clear_error(&self->error);
}

static Generation *get_present(EspLineage *self) {
  const guint count = self->generations->len;
  return count > 0 ? self->generations->pdata[count - 1] : NULL;
}

static GPtrArray *choose_parents(EspLineage *self) {
  const Generation *present = get_present(self);
  if (present != NULL && esp_lineage_count_starred(self) == 0)
    return g_ptr_array_ref(present->parents);
  GPtrArray *parents = new_candidates();
  for (guint i = 0; present != NULL && i < present->litter->len; i++) {
    if (present->starred[i])
      g_ptr_array_add(parents, esp_candidate_ref(present->litter->pdata[i]));
  }
  return parents;
}

static Breeding *breeding_new(EspLineage *self, EspDevice *device, const char *path) {
  Generation *generation = g_new(Generation, 1);
  *generation = (Generation){choose_parents(self), new_candidates()};
  Breeding *breeding = g_new(Breeding, 1);
  *breeding = (Breeding){
      .device = esp_device_ref(device),
      .path = g_strdup(path),
      .graphs = g_ptr_array_new_with_free_func((GDestroyNotify)esp_graph_free),
      .favours = g_array_new(TRUE, TRUE, sizeof(EspFavour)),
      .seed = self->seed++,
      .replaces = get_present(self) != NULL && esp_lineage_count_starred(self) == 0,
      .generation = generation,
  };
  const GArray *favours = esp_evolution_get_favours(self->evolution);
  g_array_append_vals(breeding->favours, favours->data, favours->len);
  for (guint i = 0; i < generation->parents->len; i++) {
    EspCandidate *parent = generation->parents->pdata[i];
    g_ptr_array_add(breeding->graphs, esp_graph_copy(parent->graph));
    if (i < MOST_SURVIVORS)
      g_ptr_array_add(generation->litter, esp_candidate_ref(parent));
  }
  if (breeding->graphs->len == 0)
    g_ptr_array_add(breeding->graphs, esp_graph_copy(self->start));
  return breeding;
}

void esp_lineage_breed(EspLineage *self) {
  EspDevice *device = esp_engine_get_device(self->engine);
  EspImageItem *item = esp_library_get_current(self->library);
  interrupt(self);
  if (self->start != NULL && device != NULL && item != NULL) {
    self->running = g_cancellable_new();
    esp_task_run(self, work, breeding_new(self, device, esp_image_item_get_path(item)),
                 breeding_free, self->running, on_bred, NULL);
  }
  g_signal_emit(self, changed_signal, 0);
}

static void forget(EspLineage *self) {
  interrupt(self);
  g_ptr_array_set_size(self->generations, 0);
  g_clear_pointer(&self->start, esp_graph_free);
}

EspLineage *esp_lineage_new(EspEngine *engine, EspLibrary *library, EspEvolution *evolution) {
  EspLineage *self = g_object_new(ESP_TYPE_LINEAGE, NULL);
  self->engine = g_object_ref(engine);
  self->library = g_object_ref(library);
  self->evolution = g_object_ref(evolution);
  return self;
}

void esp_lineage_begin(EspLineage *self, const EspGraph *start, guint64 seed) {
  forget(self);
  self->start = esp_graph_copy(start);
  /* Each breeding counts on from here, so neighbouring seeds must lie far apart. */
  self->seed = seed << 32;
  esp_lineage_breed(self);
}

void esp_lineage_end(EspLineage *self) {
  forget(self);
  g_signal_emit(self, changed_signal, 0);
}

gboolean esp_lineage_is_active(EspLineage *self) {
  return self->start != NULL;
}

void esp_lineage_go_back(EspLineage *self) {
  if (self->running == NULL && self->generations->len > 1)
    g_ptr_array_remove_index(self->generations, self->generations->len - 1);
  interrupt(self);
  g_signal_emit(self, changed_signal, 0);
}

/* NULL if the candidate is not of the present generation. */
static gboolean *find_star(EspLineage *self, const EspCandidate *candidate) {
  Generation *present = get_present(self);
  guint index = 0;
  if (present == NULL || !g_ptr_array_find(present->litter, candidate, &index))
    return NULL;
  return &present->starred[index];
}

void esp_lineage_set_starred(EspLineage *self, const EspCandidate *candidate, gboolean starred) {
  gboolean *star = find_star(self, candidate);
  if (star != NULL)
    *star = starred;
  g_signal_emit(self, changed_signal, 0);
}

gboolean esp_lineage_is_starred(EspLineage *self, const EspCandidate *candidate) {
  const gboolean *star = find_star(self, candidate);
  return star != NULL && *star;
}

guint esp_lineage_count_starred(EspLineage *self) {
  const Generation *present = get_present(self);
  guint count = 0;
  for (guint i = 0; present != NULL && i < ESP_LITTER; i++)
    count += present->starred[i] ? 1 : 0;
  return count;
}

guint esp_lineage_count_generations(EspLineage *self) {
  return self->generations->len;
}

gboolean esp_lineage_is_busy(EspLineage *self) {
  return self->running != NULL;
}

GPtrArray *esp_lineage_get_litter(EspLineage *self) {
  const Generation *present = get_present(self);
  return present != NULL ? present->litter : NULL;
}

const GError *esp_lineage_get_error(EspLineage *self) {
  return self->error;
}

static void esp_lineage_finalize(GObject *object) {
  EspLineage *self = ESP_LINEAGE(object);
  forget(self);
  g_ptr_array_unref(self->generations);
  g_object_unref(self->evolution);
  g_object_unref(self->library);
  g_object_unref(self->engine);
  G_OBJECT_CLASS(esp_lineage_parent_class)->finalize(object);
}

static void esp_lineage_class_init(EspLineageClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_lineage_finalize;
  changed_signal = g_signal_new("changed", ESP_TYPE_LINEAGE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 0);
}

static void esp_lineage_init(EspLineage *self) {
  self->generations = g_ptr_array_new_with_free_func(generation_free);
}
