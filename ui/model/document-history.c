/* Undo and redo. A step of the graph keeps a whole copy, which is a few hundred bytes a node, and
 * trades it for the present one; so no edit needs an inverse of its own. */
#include "model/document-private.h"

#define MAX_STEPS 500
#define PAUSE G_TIME_SPAN_SECOND /* after which typing or nudging starts another step */

typedef struct {
  char *label;
  EspGraph *graph; /* NULL for a step outside the graph */
  GHashTable *evolved;
  char *selected;
  guint selected_port;
  guint scenery; /* ESP_CHANGE_SCENERY or 0 */
  EspUndoFunc undo;
  EspUndoFunc redo;
  gpointer data;
  GDestroyNotify free_data;
} Step;

static void step_free(gpointer data) {
  Step *step = data;
  if (step->free_data != NULL)
    step->free_data(step->data);
  g_clear_pointer(&step->graph, esp_graph_free);
  g_clear_pointer(&step->evolved, g_hash_table_unref);
  g_free(step->selected);
  g_free(step->label);
  g_free(step);
}

void esp_document_forget(EspDocument *self) {
  g_queue_clear_full(&self->past, step_free);
  g_queue_clear_full(&self->future, step_free);
  g_clear_pointer(&self->topic, g_free);
}

static Step *push_step(EspDocument *self, const char *label) {
  Step *step = g_new0(Step, 1);
  step->label = g_strdup(label);
  g_clear_pointer(&self->topic, g_free);
  g_queue_clear_full(&self->future, step_free);
  g_queue_push_head(&self->past, step);
  if (self->past.length > MAX_STEPS)
    step_free(g_queue_pop_tail(&self->past));
  return step;
}

static void copy_id(gpointer id, gpointer value, gpointer set) {
  g_hash_table_add(set, g_strdup(id));
}

void esp_document_begin(EspDocument *self, const char *label, const char *topic) {
  const gint64 now = g_get_monotonic_time();
  const gboolean joins = topic != NULL && g_strcmp0(topic, self->topic) == 0 &&
                         (self->held || now - self->edited_at < PAUSE);
  self->edited_at = now;
  if (joins)
    return;
  Step *step = push_step(self, label);
  step->graph = esp_graph_copy(self->graph);
  step->selected = g_strdup(self->selected);
  step->selected_port = self->selected_port;
  step->evolved = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_hash_table_foreach(self->evolved, copy_id, step->evolved);
  self->topic = g_strdup(topic);
}

static void publish(EspDocument *self, guint changes) {
  if (self->selected != NULL && esp_graph_find(self->graph, self->selected) == NULL) {
    esp_document_set_selection(self, NULL, 0);
    changes |= ESP_CHANGE_SELECTION;
  }
  if (!esp_document_is_modified(self))
    changes |= ESP_CHANGE_FILE;
  self->revision++;
  esp_document_announce(self, changes | ESP_CHANGE_HISTORY);
}

void esp_document_commit(EspDocument *self, guint changes) {
  Step *step = g_queue_peek_head(&self->past);
  step->scenery |= changes & ESP_CHANGE_SCENERY;
  publish(self, changes);
}

void esp_document_hold(EspDocument *self, gboolean held) {
  g_clear_pointer(&self->topic, g_free);
  self->held = held;
}

void esp_document_push_undo(EspDocument *self, const char *label, EspUndoFunc undo_func,
                            EspUndoFunc redo_func, gpointer data, GDestroyNotify free_func) {
  Step *step = push_step(self, label);
  step->undo = undo_func;
  step->redo = redo_func;
  step->data = data;
  step->free_data = free_func;
  esp_document_announce(self, ESP_CHANGE_HISTORY);
}

static void trade(EspDocument *self, Step *step) {
  const Step other = *step;
  step->graph = self->graph;
  step->evolved = self->evolved;
  step->selected = g_strdup(self->selected);
  step->selected_port = self->selected_port;
  self->graph = other.graph;
  self->evolved = other.evolved;
  esp_document_set_selection(self, other.selected, other.selected_port);
  g_free(other.selected);
  publish(self, ESP_CHANGE_GRAPH | ESP_CHANGE_SELECTION | step->scenery);
}

static void travel(EspDocument *self, GQueue *from, GQueue *to) {
  Step *step = g_queue_pop_head(from);
  if (step == NULL)
    return;
  g_queue_push_head(to, step);
  g_clear_pointer(&self->topic, g_free);
  if (step->graph != NULL) {
    trade(self, step);
  } else {
    (from == &self->past ? step->undo : step->redo)(step->data);
    esp_document_announce(self, ESP_CHANGE_HISTORY);
  }
}

void esp_document_undo(EspDocument *self) {
  travel(self, &self->past, &self->future);
}

void esp_document_redo(EspDocument *self) {
  travel(self, &self->future, &self->past);
}

const char *esp_document_get_undo_label(EspDocument *self) {
  const Step *step = g_queue_peek_head(&self->past);
  return step != NULL ? step->label : NULL;
}

const char *esp_document_get_redo_label(EspDocument *self) {
  const Step *step = g_queue_peek_head(&self->future);
  return step != NULL ? step->label : NULL;
}

void esp_document_take_back(EspDocument *self) {
  const Step *step = g_queue_peek_head(&self->past);
  if (step != NULL && step->graph != NULL)
    esp_document_undo(self);
}
