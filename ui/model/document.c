#include "model/document.h"

#include "model/merge.h"

#define LANDING_GAP 140.0f
#define EVERYTHING (ESP_CHANGE_GRAPH | ESP_CHANGE_SELECTION | ESP_CHANGE_FILE | ESP_CHANGE_SCENERY)

struct _EspDocument {
  GObject parent_instance;
  EspGraph *graph;
  EspLibrary *library;
  char *path;
  guint revision; /* counts edits */
  guint saved_revision;
  char *selected;
  guint selected_port;
  GHashTable *evolved; /* ids of the nodes that landed last, until one of them is edited */
  EspGraph *former;    /* the graph before the last edit, if that can be taken back */
};

G_DEFINE_FINAL_TYPE(EspDocument, esp_document, G_TYPE_OBJECT)

static guint changed_signal;

static void announce(EspDocument *self, guint changes) {
  g_signal_emit(self, changed_signal, 0, changes);
}

/* Ends every edit of the graph. Takes `former`, which may be NULL. */
static void commit(EspDocument *self, guint changes, EspGraph *former) {
  g_clear_pointer(&self->former, esp_graph_free);
  self->former = former;
  if (self->selected != NULL && esp_graph_find(self->graph, self->selected) == NULL) {
    g_clear_pointer(&self->selected, g_free);
    changes |= ESP_CHANGE_SELECTION;
  }
  if (!esp_document_is_modified(self))
    changes |= ESP_CHANGE_FILE;
  self->revision++;
  announce(self, changes);
}

/* An evolved pipeline that a person has edited is theirs, and no later result replaces it. */
static void touch(EspDocument *self, const char *id) {
  if (g_hash_table_contains(self->evolved, id))
    g_hash_table_remove_all(self->evolved);
}

static void set_selection(EspDocument *self, const char *id, guint port) {
  char *copy = g_strdup(id);
  g_free(self->selected);
  self->selected = copy;
  self->selected_port = port;
}

static void set_path(EspDocument *self, const char *path) {
  char *copy = g_strdup(path);
  g_free(self->path);
  self->path = copy;
}

static EspGraph *new_starting_graph(void) {
  EspGraph *graph = esp_graph_new();
  EspNode *input = esp_graph_add(graph, &esp_operator_input);
  EspNode *output = esp_graph_add(graph, &esp_operator_output);
  esp_graph_connect((EspOutlet){input, 0}, output, 0, NULL);
  input->placed = output->placed = TRUE;
  output->x = 3 * (ESP_NODE_WIDTH + ESP_NODE_GAP);
  return graph;
}

/* Takes `graph`. */
static void start_over(EspDocument *self, EspGraph *graph, const char *path) {
  g_clear_pointer(&self->former, esp_graph_free);
  g_hash_table_remove_all(self->evolved);
  esp_graph_free(self->graph);
  self->graph = graph;
  set_path(self, path);
  set_selection(self, NULL, 0);
  self->saved_revision = ++self->revision;
  announce(self, EVERYTHING);
}

/* Opening images is not work that could be lost, until there is a file that lists them. */
static void on_library_edited(EspDocument *self) {
  if (self->path != NULL) {
    self->revision++;
    announce(self, ESP_CHANGE_FILE);
  }
}

EspDocument *esp_document_new(void) {
  return g_object_new(ESP_TYPE_DOCUMENT, NULL);
}

const EspGraph *esp_document_get_graph(EspDocument *self) {
  return self->graph;
}

const EspNode *esp_document_find(EspDocument *self, const char *id) {
  return id != NULL ? esp_graph_find(self->graph, id) : NULL;
}

EspLibrary *esp_document_get_library(EspDocument *self) {
  return self->library;
}

const char *esp_document_get_path(EspDocument *self) {
  return self->path;
}

gboolean esp_document_is_modified(EspDocument *self) {
  return self->revision != self->saved_revision;
}

void esp_document_reset(EspDocument *self) {
  esp_library_clear(self->library);
  start_over(self, new_starting_graph(), NULL);
}

void esp_document_load(EspDocument *self, const EspProject *project, const char *path) {
  if (project->images != NULL && project->images[0] != NULL) {
    esp_library_clear(self->library);
    esp_library_add(self->library, (const char *const *)project->images);
  }
  if (project->masks != NULL)
    esp_library_set_masks(self->library, project->masks);

  EspGraph *graph = esp_graph_copy(project->graph);
  guint placed = 0;
  for (guint i = 0; i < graph->nodes->len; i++)
    placed += ((const EspNode *)graph->nodes->pdata[i])->placed ? 1 : 0;
  if (placed == 0)
    esp_layout_graph(graph);
  for (guint i = 0; i < graph->nodes->len; i++) {
    EspNode *node = graph->nodes->pdata[i];
    if (!node->placed)
      esp_layout_find_room(graph, node);
  }
  start_over(self, graph, path);
}

EspProject *esp_document_snapshot(EspDocument *self, guint *revision) {
  EspProject *project = g_new0(EspProject, 1);
  project->graph = esp_graph_copy(self->graph);
  project->images = esp_library_dup_paths(self->library);
  project->masks = g_strdup(esp_library_get_masks(self->library));
  *revision = self->revision;
  return project;
}

void esp_document_mark_saved(EspDocument *self, const char *path, guint revision) {
  /* Another file has been opened since the snapshot, or a later snapshot has been saved. */
  if (revision < self->saved_revision)
    return;
  set_path(self, path);
  self->saved_revision = revision;
  announce(self, ESP_CHANGE_FILE);
}

void esp_document_select(EspDocument *self, const char *id, guint port) {
  if (g_strcmp0(id, self->selected) == 0 && port == self->selected_port)
    return;
  set_selection(self, id, port);
  announce(self, ESP_CHANGE_SELECTION);
}

EspOutlet esp_document_get_selection(EspDocument *self) {
  if (self->selected == NULL)
    return (EspOutlet){0};
  return (EspOutlet){esp_graph_find(self->graph, self->selected), self->selected_port};
}

EspOutlet esp_document_get_shown(EspDocument *self) {
  if (self->selected != NULL)
    return esp_document_get_selection(self);
  g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(self->graph);
  for (guint i = 0; i < outputs->len; i++) {
    EspNode *output = outputs->pdata[i];
    if (output->sources[0].node != NULL)
      return (EspOutlet){output, 0};
  }
  return (EspOutlet){0};
}

const EspNode *esp_document_add(EspDocument *self, const EspOperator *op, float x, float y) {
  EspNode *node = esp_graph_add(self->graph, op);
  node->x = x;
  node->y = y;
  esp_layout_find_room(self->graph, node);
  set_selection(self, node->id, 0);
  commit(self, ESP_CHANGE_STRUCTURE | ESP_CHANGE_SELECTION, NULL);
  return node;
}

void esp_document_remove(EspDocument *self, const char *id) {
  EspNode *node = esp_graph_find(self->graph, id);
  g_return_if_fail(node != NULL);
  EspGraph *former = esp_graph_copy(self->graph);
  touch(self, id);
  esp_graph_remove(self->graph, node);
  commit(self, ESP_CHANGE_STRUCTURE, former);
}

void esp_document_move(EspDocument *self, const char *id, float x, float y) {
  EspNode *node = esp_graph_find(self->graph, id);
  g_return_if_fail(node != NULL);
  node->x = x;
  node->y = y;
  commit(self, ESP_CHANGE_PLACES, NULL);
}

void esp_document_arrange(EspDocument *self) {
  EspGraph *former = esp_graph_copy(self->graph);
  esp_layout_graph(self->graph);
  commit(self, ESP_CHANGE_PLACES | ESP_CHANGE_SCENERY, former);
}

gboolean esp_document_connect(EspDocument *self, const char *from, guint port, const char *to,
                              guint socket, GError **error) {
  const EspOutlet outlet = {esp_graph_find(self->graph, from), port};
  EspNode *target = esp_graph_find(self->graph, to);
  g_return_val_if_fail(outlet.node != NULL && target != NULL, FALSE);
  if (!esp_graph_connect(outlet, target, socket, error))
    return FALSE;
  touch(self, from);
  touch(self, to);
  commit(self, ESP_CHANGE_STRUCTURE, NULL);
  return TRUE;
}

void esp_document_disconnect(EspDocument *self, const char *id, guint socket) {
  EspNode *node = esp_graph_find(self->graph, id);
  g_return_if_fail(node != NULL);
  esp_graph_disconnect(node, socket);
  touch(self, id);
  commit(self, ESP_CHANGE_STRUCTURE, NULL);
}

gboolean esp_document_set_value(EspDocument *self, const char *id, guint param,
                                const EspParamValue *value, GError **error) {
  EspNode *node = esp_graph_find(self->graph, id);
  g_return_val_if_fail(node != NULL, FALSE);
  if (!esp_node_set(node, param, value, error))
    return FALSE;
  touch(self, id);
  commit(self, ESP_CHANGE_VALUES, NULL);
  return TRUE;
}

/* Removes the last evolved pipeline; then everything, if nothing but inputs and outputs is left;
 * and else the outputs that deliver nothing, which would only keep the result from running. */
static void clear_ground(EspDocument *self) {
  const GPtrArray *nodes = self->graph->nodes;
  gboolean has_operators = FALSE;
  for (guint i = nodes->len; i-- > 0;) {
    EspNode *node = nodes->pdata[i];
    if (g_hash_table_remove(self->evolved, node->id))
      esp_graph_remove(self->graph, node);
    else if (node->op != &esp_operator_input && node->op != &esp_operator_output)
      has_operators = TRUE;
  }
  for (guint i = nodes->len; i-- > 0;) {
    EspNode *node = nodes->pdata[i];
    const EspNode *source = node->sources[0].node;
    const gboolean idle = source == NULL || source->op == &esp_operator_input;
    if (!has_operators || (node->op == &esp_operator_output && idle))
      esp_graph_remove(self->graph, node);
  }
}

gboolean esp_document_land(EspDocument *self, const EspGraph *evolved) {
  EspGraph *former = esp_graph_copy(self->graph);
  clear_ground(self);
  const gboolean kept = self->graph->nodes->len > 0;
  const EspBox above = esp_layout_bounds(self->graph);

  g_autoptr(EspGraph) arranged = esp_graph_copy(evolved);
  esp_layout_graph(arranged);
  g_autoptr(GPtrArray) landed =
      esp_graph_merge(self->graph, arranged, kept ? above.y + above.height + LANDING_GAP : 0);
  for (guint i = landed->len; i-- > 0;) {
    EspNode *node = landed->pdata[i];
    node->x += above.x;
    g_hash_table_add(self->evolved, g_strdup(node->id));
    if (node->op == &esp_operator_output)
      set_selection(self, node->id, 0);
  }
  commit(self, EVERYTHING, former);
  return kept;
}

void esp_document_take_back(EspDocument *self) {
  if (self->former == NULL)
    return;
  esp_graph_free(self->graph);
  self->graph = g_steal_pointer(&self->former);
  g_hash_table_remove_all(self->evolved);
  set_selection(self, NULL, 0);
  commit(self, EVERYTHING, NULL);
}

static void esp_document_finalize(GObject *object) {
  EspDocument *self = ESP_DOCUMENT(object);
  esp_graph_free(self->graph);
  g_clear_pointer(&self->former, esp_graph_free);
  g_object_unref(self->library);
  g_hash_table_unref(self->evolved);
  g_free(self->path);
  g_free(self->selected);
  G_OBJECT_CLASS(esp_document_parent_class)->finalize(object);
}

static void esp_document_class_init(EspDocumentClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_document_finalize;
  changed_signal = g_signal_new("changed", ESP_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void esp_document_init(EspDocument *self) {
  self->graph = new_starting_graph();
  self->library = esp_library_new();
  self->evolved = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_signal_connect_object(self->library, "edited", G_CALLBACK(on_library_edited), self,
                          G_CONNECT_SWAPPED);
}
