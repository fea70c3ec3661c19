#include "model/surveyor.h"

#include <glib/gi18n.h>

#include "graph/survey.h"
#include "model/render.h"
#include "model/shared-image.h"
#include "model/task.h"

#define CALM_MILLISECONDS 150                /* without an edit, before work starts */
#define TURN (100 * G_TIME_SPAN_MILLISECOND) /* of work, before results are handed over */

/* What lasts from one round to the next. Only the running round touches it. */
typedef struct {
  EspGraphSurvey *survey;
  const EspDevice *device; /* that its times were taken on; the engine keeps it */
  char *path;
  EspImage *image; /* read from `path` */
} Workbench;

typedef struct {
  EspSighting sighting;
  gboolean looked; /* the texture and the caption are for the present graph and image */
} Record;

typedef struct {
  Workbench *bench;
  EspDevice *device;
  EspGraph *graph;
  char *path;
  GPtrArray *wanted;   /* of nodes in `graph` */
  GHashTable *records; /* the results, by id */
} Round;

struct _EspSurveyor {
  GObject parent_instance;
  EspDocument *document;
  EspEngine *engine;
  EspPreviewer *previewer;
  Workbench bench;
  char *path; /* of the current image */
  GPtrArray *watched;
  GHashTable *records;
  GCancellable *running; /* NULL when idle */
  guint calm_source;
};

G_DEFINE_FINAL_TYPE(EspSurveyor, esp_surveyor, G_TYPE_OBJECT)

static guint changed_signal;

static void record_free(gpointer data) {
  Record *record = data;
  g_clear_object(&record->sighting.texture);
  g_free(record->sighting.caption);
  g_free(record->sighting.problem);
  g_free(record);
}

static GHashTable *new_records(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, record_free);
}

static void round_free(gpointer data) {
  Round *round = data;
  g_hash_table_unref(round->records);
  g_ptr_array_unref(round->wanted);
  esp_graph_free(round->graph);
  esp_device_unref(round->device);
  g_free(round->path);
  g_free(round);
}

static gboolean prepare_bench(const Round *round, GError **error) {
  Workbench *bench = round->bench;
  if (bench->device != round->device)
    g_clear_pointer(&bench->survey, esp_graph_survey_free);
  bench->device = round->device;
  if (bench->survey == NULL)
    bench->survey = esp_graph_survey_new(round->device, error);
  if (bench->survey == NULL)
    return FALSE;
  if (bench->image == NULL || !g_str_equal(bench->path, round->path)) {
    g_clear_pointer(&bench->image, esp_image_unref);
    g_free(bench->path);
    bench->path = g_strdup(round->path);
    bench->image = esp_shared_image_load(round->path, error);
  }
  return bench->image != NULL;
}

/* Features are often far from 0..1, and would show as plain black or white. */
static GdkTexture *draw_thumbnail(const EspImage *thumbnail) {
  if (thumbnail->classes > 0)
    return esp_render_labels(thumbnail, NULL);
  const EspRange range = esp_render_measure(thumbnail);
  const gboolean usual = range.minimum >= 0 && range.maximum <= 1 && range.maximum > 0.25f;
  return esp_render_picture(thumbnail,
                            usual || range.maximum <= range.minimum ? (EspRange){0, 1} : range);
}

static char *write_caption(const EspGlance *glance) {
  if (glance->too_large)
    return g_strdup(_("Select to compute"));
  const guint count = glance->counted ? (guint)glance->number : 0;
  if (glance->type == ESP_PORT_TABLE)
    return g_strdup_printf(ngettext("%u row", "%u rows", count), count);
  if (glance->counted)
    return g_strdup_printf(ngettext("%u object", "%u objects", count), count);
  if (glance->type == ESP_PORT_NUMBER)
    return g_strdup_printf("%.5g", glance->number);
  return g_strdup_printf("%u×%u", glance->width, glance->height);
}

static void look(EspGraphSurvey *survey, const EspNode *node, Record *record,
                 GCancellable *cancellable) {
  g_auto(EspGlance) glance = {0};
  g_autoptr(GError) error = NULL;
  record->looked = TRUE;
  if (!esp_graph_survey_has_result(survey, node))
    return;
  if (!esp_graph_survey_look(survey, node, &glance, cancellable, &error)) {
    record->sighting.problem = g_strdup(error->message);
    return;
  }
  record->sighting.texture = glance.thumbnail != NULL ? draw_thumbnail(glance.thumbnail) : NULL;
  record->sighting.caption = write_caption(&glance);
}

static void run_round(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  const Round *round = data;
  const GPtrArray *nodes = round->graph->nodes;
  /* The preview says why an image cannot be read, and the nodes then show nothing. */
  const gboolean ready = prepare_bench(round, NULL);
  for (guint i = 0; i < nodes->len; i++)
    g_hash_table_insert(round->records, g_strdup(((const EspNode *)nodes->pdata[i])->id),
                        g_memdup2(&(Record){.looked = !ready}, sizeof(Record)));
  EspGraphSurvey *survey = round->bench->survey;
  if (ready)
    esp_graph_survey_begin(survey, round->graph, round->bench->image);
  const gint64 began = g_get_monotonic_time();
  for (guint i = 0; ready && i < round->wanted->len; i++) {
    const EspNode *node = round->wanted->pdata[i];
    look(survey, node, g_hash_table_lookup(round->records, node->id), cancellable);
    if (g_get_monotonic_time() - began > TURN)
      break;
  }
  for (guint i = 0; ready && i < nodes->len; i++) {
    const EspNode *node = nodes->pdata[i];
    Record *record = g_hash_table_lookup(round->records, node->id);
    record->looked |= !esp_graph_survey_has_result(survey, node);
    record->sighting.seconds = esp_graph_survey_get_seconds(survey, node);
    if (record->sighting.problem == NULL)
      record->sighting.problem = g_strdup(esp_graph_survey_get_problem(survey, node));
  }
  esp_task_return(task, NULL);
}

/* A node that the round did not reach keeps its picture, and its failure if that is current. */
static void inherit(gpointer id, gpointer data, gpointer old_records) {
  Record *record = data;
  Record *old = g_hash_table_lookup(old_records, id);
  if (old == NULL || record->looked)
    return;
  record->looked = old->looked;
  record->sighting.texture = g_steal_pointer(&old->sighting.texture);
  record->sighting.caption = g_steal_pointer(&old->sighting.caption);
  if (old->looked)
    record->sighting.problem = g_steal_pointer(&old->sighting.problem);
}

static void start_round(EspSurveyor *self);

static void on_round_done(GObject *source, GAsyncResult *result, gpointer user_data) {
  EspSurveyor *self = ESP_SURVEYOR(source);
  const Round *round = g_task_get_task_data(G_TASK(result));
  const gboolean current = !g_cancellable_is_cancelled(self->running);
  g_clear_object(&self->running);
  if (current) {
    g_hash_table_foreach(round->records, inherit, self->records);
    g_hash_table_unref(self->records);
    self->records = g_hash_table_ref(round->records);
    g_signal_emit(self, changed_signal, 0);
  }
  start_round(self);
}

static GPtrArray *list_unseen(EspSurveyor *self, const EspGraph *graph) {
  GPtrArray *nodes = g_ptr_array_new();
  for (guint i = 0; i < self->watched->len; i++) {
    const Record *record = g_hash_table_lookup(self->records, self->watched->pdata[i]);
    EspNode *node =
        record == NULL || !record->looked ? esp_graph_find(graph, self->watched->pdata[i]) : NULL;
    if (node != NULL)
      g_ptr_array_add(nodes, node);
  }
  return nodes;
}

static void start_round(EspSurveyor *self) {
  EspDevice *device = esp_engine_get_device(self->engine);
  if (self->running != NULL || self->calm_source != 0 || device == NULL || self->path == NULL ||
      esp_previewer_is_busy(self->previewer))
    return;
  const EspGraph *graph = esp_document_get_graph(self->document);
  g_autoptr(GPtrArray) unseen = list_unseen(self, graph);
  if (unseen->len == 0)
    return;
  Round *round = g_new(Round, 1);
  *round = (Round){&self->bench, esp_device_ref(device), esp_graph_copy(graph),
                   g_strdup(self->path), .records = new_records()};
  round->wanted = list_unseen(self, round->graph);
  self->running = g_cancellable_new();
  esp_task_run(self, run_round, round, round_free, self->running, on_round_done, NULL);
}

static void on_calm(gpointer user_data) {
  EspSurveyor *self = user_data;
  self->calm_source = 0;
  start_round(self);
}

static void mark_unseen(gpointer id, gpointer record, gpointer user_data) {
  ((Record *)record)->looked = FALSE;
}

static void start_afresh(EspSurveyor *self) {
  g_cancellable_cancel(self->running);
  g_hash_table_foreach(self->records, mark_unseen, NULL);
  g_clear_handle_id(&self->calm_source, g_source_remove);
  self->calm_source = g_timeout_add_once(CALM_MILLISECONDS, on_calm, self);
}

static void on_document_changed(EspSurveyor *self, guint changes) {
  /* In another graph, the same ids mean other nodes. */
  if ((changes & ESP_CHANGE_STRUCTURE) && (changes & ESP_CHANGE_SCENERY))
    g_hash_table_remove_all(self->records);
  if (changes & (ESP_CHANGE_STRUCTURE | ESP_CHANGE_VALUES))
    start_afresh(self);
}

static void on_library_changed(EspSurveyor *self, EspLibrary *library) {
  EspImageItem *item = esp_library_get_current(library);
  const char *path = item != NULL ? esp_image_item_get_path(item) : NULL;
  if (g_strcmp0(path, self->path) == 0)
    return;
  g_free(self->path);
  self->path = g_strdup(path);
  start_afresh(self);
  if (path == NULL) {
    g_hash_table_remove_all(self->records);
    g_signal_emit(self, changed_signal, 0);
  }
}

EspSurveyor *esp_surveyor_new(EspDocument *document, EspEngine *engine, EspPreviewer *previewer) {
  EspSurveyor *self = g_object_new(ESP_TYPE_SURVEYOR, NULL);
  EspLibrary *library = esp_document_get_library(document);
  self->document = g_object_ref(document);
  self->engine = g_object_ref(engine);
  self->previewer = g_object_ref(previewer);
  g_signal_connect_object(document, "changed", G_CALLBACK(on_document_changed), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(library, "changed", G_CALLBACK(on_library_changed), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(engine, "changed", G_CALLBACK(start_afresh), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(previewer, "changed", G_CALLBACK(start_round), self, G_CONNECT_SWAPPED);
  on_library_changed(self, library);
  return self;
}

void esp_surveyor_watch(EspSurveyor *self, GPtrArray *ids) {
  g_ptr_array_unref(self->watched);
  self->watched = ids;
  start_round(self);
}

const EspSighting *esp_surveyor_get(EspSurveyor *self, const char *id) {
  static const EspSighting nothing = {0};
  const Record *record = g_hash_table_lookup(self->records, id);
  return record != NULL ? &record->sighting : &nothing;
}

static void esp_surveyor_finalize(GObject *object) {
  EspSurveyor *self = ESP_SURVEYOR(object);
  g_clear_handle_id(&self->calm_source, g_source_remove);
  g_clear_pointer(&self->bench.survey, esp_graph_survey_free);
  g_clear_pointer(&self->bench.image, esp_image_unref);
  g_free(self->bench.path);
  g_free(self->path);
  g_ptr_array_unref(self->watched);
  g_hash_table_unref(self->records);
  g_object_unref(self->previewer);
  g_object_unref(self->engine);
  g_object_unref(self->document);
  G_OBJECT_CLASS(esp_surveyor_parent_class)->finalize(object);
}

static void esp_surveyor_class_init(EspSurveyorClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_surveyor_finalize;
  changed_signal = g_signal_new("changed", ESP_TYPE_SURVEYOR, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
}

static void esp_surveyor_init(EspSurveyor *self) {
  self->watched = g_ptr_array_new();
  self->records = new_records();
}
