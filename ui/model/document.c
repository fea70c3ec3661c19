#include "model/document-private.h"

G_DEFINE_FINAL_TYPE(EspDocument, esp_document, G_TYPE_OBJECT)

static guint changed_signal;

/* A collapsed group is one thing on the canvas, so it is selected whole or not at all. Returns
 * whether that added any nodes. */
static gboolean complete_selection(EspDocument *self) {
  const GPtrArray *nodes = self->graph->nodes;
  g_autoptr(GHashTable) groups = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < nodes->len; i++) {
    const EspNode *node = nodes->pdata[i];
    if (node->collapsed && esp_document_is_selected(self, node))
      g_hash_table_add(groups, node->group);
  }
  gboolean added = FALSE;
  for (guint i = 0; i < nodes->len; i++) {
    const EspNode *node = nodes->pdata[i];
    if (node->collapsed && g_hash_table_contains(groups, node->group))
      added |= g_hash_table_add(self->chosen, g_strdup(node->id));
  }
  return added;
}

void esp_document_announce(EspDocument *self, guint changes) {
  if ((changes & (ESP_CHANGE_SELECTION | ESP_CHANGE_MARKS)) && complete_selection(self))
    changes |= ESP_CHANGE_SELECTION;
  g_signal_emit(self, changed_signal, 0, changes);
}

void esp_document_set_selection(EspDocument *self, const char *id, guint port) {
  char *copy = g_strdup(id);
  g_hash_table_remove_all(self->chosen);
  if (copy != NULL)
    g_hash_table_add(self->chosen, g_strdup(copy));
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
  esp_document_forget(self);
  g_hash_table_remove_all(self->evolved);
  esp_graph_free(self->graph);
  self->graph = graph;
  set_path(self, path);
  esp_document_set_selection(self, NULL, 0);
  self->saved_revision = ++self->revision;
  esp_document_announce(self, ESP_CHANGE_EVERYTHING);
}

/* Opening images is not work that could be lost, until there is a file that lists them. */
static void on_library_edited(EspDocument *self) {
  if (self->path != NULL) {
    self->revision++;
    esp_document_announce(self, ESP_CHANGE_FILE);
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

void esp_document_load_images(EspDocument *self, const EspProject *project) {
  if (project->images != NULL && project->images[0] != NULL) {
    esp_library_clear(self->library);
    esp_library_add(self->library, (const char *const *)project->images);
  }
  if (project->masks != NULL)
    esp_library_set_masks(self->library, project->masks);
}

void esp_document_load(EspDocument *self, const EspProject *project, const char *path) {
  esp_document_load_images(self, project);

  EspGraph *graph = esp_graph_copy(project->graph);
  esp_document_settle(graph);
  start_over(self, graph, path);
}

void esp_document_restore(EspDocument *self, const EspProject *project, const char *path) {
  esp_document_load(self, project, path);
  self->revision++;
  esp_document_announce(self, ESP_CHANGE_FILE);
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
  esp_document_announce(self, ESP_CHANGE_FILE);
}

void esp_document_select(EspDocument *self, const char *id, guint port) {
  if (g_strcmp0(id, self->selected) == 0 && port == self->selected_port &&
      g_hash_table_size(self->chosen) <= 1)
    return;
  esp_document_set_selection(self, id, port);
  esp_document_announce(self, ESP_CHANGE_SELECTION);
}

void esp_document_select_many(EspDocument *self, const GPtrArray *nodes) {
  const EspNode *last = nodes->len > 0 ? nodes->pdata[nodes->len - 1] : NULL;
  esp_document_set_selection(self, last != NULL ? last->id : NULL, 0);
  for (guint i = 0; i < nodes->len; i++)
    g_hash_table_add(self->chosen, g_strdup(((const EspNode *)nodes->pdata[i])->id));
  esp_document_announce(self, ESP_CHANGE_SELECTION);
}

gboolean esp_document_is_selected(EspDocument *self, const EspNode *node) {
  return g_hash_table_contains(self->chosen, node->id);
}

GPtrArray *esp_document_list_selected(EspDocument *self) {
  GPtrArray *nodes = g_ptr_array_new();
  for (guint i = 0; i < self->graph->nodes->len; i++) {
    if (esp_document_is_selected(self, self->graph->nodes->pdata[i]))
      g_ptr_array_add(nodes, self->graph->nodes->pdata[i]);
  }
  return nodes;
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

static void esp_document_finalize(GObject *object) {
  EspDocument *self = ESP_DOCUMENT(object);
  esp_graph_free(self->graph);
  esp_document_forget(self);
  g_hash_table_unref(self->chosen);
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
  self->chosen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  self->evolved = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_signal_connect_object(self->library, "edited", G_CALLBACK(on_library_edited), self,
                          G_CONNECT_SWAPPED);
}
