/* How graphs from files and from evolution arrive in a document. */
#include "model/document-private.h"

#include <glib/gi18n.h>

#include "model/merge.h"

#define LANDING_GAP 140.0f
#define CROWD 24 /* nodes; a larger graph arrives with its groups collapsed */

void esp_document_settle(EspGraph *graph) {
  const GPtrArray *nodes = graph->nodes;
  g_autoptr(GHashTable) speakers = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < nodes->len; i++) {
    EspNode *node = nodes->pdata[i];
    if (node->group != NULL && (node->placed || node->collapsed))
      g_hash_table_insert(speakers, node->group, node);
  }
  for (guint i = 0; i < nodes->len; i++) {
    EspNode *node = nodes->pdata[i];
    const EspNode *speaker =
        node->group != NULL ? g_hash_table_lookup(speakers, node->group) : NULL;
    node->collapsed =
        speaker != NULL ? speaker->collapsed : node->group != NULL && nodes->len > CROWD;
  }
  esp_layout_complete(graph);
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
  esp_document_begin(self, _("Evolve"), NULL);
  clear_ground(self);
  const gboolean kept = self->graph->nodes->len > 0;
  const EspBox above = esp_layout_bounds(self->graph);

  g_autoptr(EspGraph) arranged = esp_graph_copy(evolved);
  for (guint i = 0; i < arranged->nodes->len; i++)
    ((EspNode *)arranged->nodes->pdata[i])->placed = FALSE;
  esp_document_settle(arranged);
  g_autoptr(GPtrArray) landed =
      esp_graph_merge(self->graph, arranged, kept ? above.y + above.height + LANDING_GAP : 0);
  for (guint i = landed->len; i-- > 0;) {
    EspNode *node = landed->pdata[i];
    node->x += above.x;
    g_hash_table_add(self->evolved, g_strdup(node->id));
    if (node->op == &esp_operator_output)
      esp_document_set_selection(self, node->id, 0);
  }
  esp_document_commit(self, ESP_CHANGE_EVERYTHING);
  return kept;
}

void esp_document_land_over(EspDocument *self, const EspGraph *graph) {
  EspGraph *landed = esp_graph_copy(graph);
  esp_document_settle(landed);
  esp_document_begin(self, _("Evolve"), NULL);
  g_hash_table_remove_all(self->evolved);
  esp_graph_free(self->graph);
  self->graph = landed;
  g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(landed);
  const EspNode *output = outputs->len > 0 ? outputs->pdata[outputs->len - 1] : NULL;
  esp_document_set_selection(self, output != NULL ? output->id : NULL, 0);
  esp_document_commit(self, ESP_CHANGE_EVERYTHING);
}
