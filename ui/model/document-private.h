/* What the parts of the document share: document.c has the file and the selection,
 * document-history.c undo and redo, document-edit.c a person's edits, and document-landing.c the
 * arrival of whole graphs. */
#pragma once

#include "model/document.h"

#define ESP_CHANGE_EVERYTHING                                                                      \
  (ESP_CHANGE_GRAPH | ESP_CHANGE_SELECTION | ESP_CHANGE_FILE | ESP_CHANGE_SCENERY |                \
   ESP_CHANGE_HISTORY)

struct _EspDocument {
  GObject parent_instance;
  EspGraph *graph;
  EspLibrary *library;
  char *path;
  guint revision; /* counts edits */
  guint saved_revision;
  char *selected; /* the one of `chosen` that is shown */
  guint selected_port;
  GHashTable *chosen;  /* ids of all selected nodes */
  GHashTable *evolved; /* ids of the nodes that landed last, until one of them is edited */
  GQueue past;         /* steps, the nearest to the present first */
  GQueue future;
  char *topic;      /* of the last step, while further edits may join it */
  gint64 edited_at; /* monotonic */
  gboolean held;
};

void esp_document_announce(EspDocument *self, guint changes);
void esp_document_set_selection(EspDocument *self, const char *id, guint port);

/* Every edit of the graph lies between these two. Edits with one `topic`, unless that is NULL, may
 * share a step. */
void esp_document_begin(EspDocument *self, const char *label, const char *topic);
void esp_document_commit(EspDocument *self, guint changes);

/* Empties the history. */
void esp_document_forget(EspDocument *self);

/* Decides which groups of an arriving graph are collapsed, and gives each node a place. */
void esp_document_settle(EspGraph *graph);
