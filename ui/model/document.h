/* What one window edits: a graph, its selection, the images and the file that they are saved to.
 *
 * Views read the graph and never write to it. Every edit is a call here, and is announced by the
 * signal "changed" with its EspChange flags. Nodes are named by id, because a pointer to one lasts
 * only until the next change of structure. */
#pragma once

#include "graph/layout.h"
#include "graph/project.h"
#include "model/library.h"

typedef enum {
  ESP_CHANGE_STRUCTURE = 1 << 0, /* nodes or wires */
  ESP_CHANGE_VALUES = 1 << 1,
  ESP_CHANGE_PLACES = 1 << 2,
  ESP_CHANGE_SELECTION = 1 << 3,
  ESP_CHANGE_FILE = 1 << 4,    /* the path, or whether there is unsaved work */
  ESP_CHANGE_SCENERY = 1 << 5, /* so much has moved that a view should find its bearings anew */
} EspChange;

#define ESP_CHANGE_GRAPH (ESP_CHANGE_STRUCTURE | ESP_CHANGE_VALUES | ESP_CHANGE_PLACES)

#define ESP_TYPE_DOCUMENT (esp_document_get_type())
G_DECLARE_FINAL_TYPE(EspDocument, esp_document, ESP, DOCUMENT, GObject)

/* Starts with an input that is wired to an output. */
EspDocument *esp_document_new(void);

/* The document keeps what these return. */
const EspGraph *esp_document_get_graph(EspDocument *self);
const EspNode *esp_document_find(EspDocument *self, const char *id); /* NULL for a NULL id */
EspLibrary *esp_document_get_library(EspDocument *self);
const char *esp_document_get_path(EspDocument *self); /* NULL before it is first saved */
gboolean esp_document_is_modified(EspDocument *self);

/* Starts afresh, without images. */
void esp_document_reset(EspDocument *self);

/* Takes a copy of `project`, read from `path`. The images stay if the project has none. */
void esp_document_load(EspDocument *self, const EspProject *project, const char *path);

/* A copy to save on another thread. Report success with the `revision` that came with it, so that
 * edits made meanwhile still count as unsaved. */
EspProject *esp_document_snapshot(EspDocument *self, guint *revision);
void esp_document_mark_saved(EspDocument *self, const char *path, guint revision);

/* Selects an output of a node, or with a NULL id nothing. */
void esp_document_select(EspDocument *self, const char *id, guint port);
EspOutlet esp_document_get_selection(EspDocument *self);

/* What the preview shows: the selection, or else the first output node that is wired, if any. */
EspOutlet esp_document_get_shown(EspDocument *self);

/* Adds a node at the free place nearest to (x, y), and selects it. */
const EspNode *esp_document_add(EspDocument *self, const EspOperator *op, float x, float y);
void esp_document_remove(EspDocument *self, const char *id);
void esp_document_move(EspDocument *self, const char *id, float x, float y);
void esp_document_arrange(EspDocument *self);

gboolean esp_document_connect(EspDocument *self, const char *from, guint port, const char *to,
                              guint socket, GError **error);
void esp_document_disconnect(EspDocument *self, const char *id, guint socket);
gboolean esp_document_set_value(EspDocument *self, const char *id, guint param,
                                const EspParamValue *value, GError **error);

/* Lays out a copy of `evolved` below the nodes that a person has made, and selects its output. It
 * replaces the previous evolved pipeline, unless that has been edited. Returns whether any other
 * nodes were kept. */
gboolean esp_document_land(EspDocument *self, const EspGraph *evolved);

/* Takes back a landing, a removal or an arrangement, if that was the last edit. */
void esp_document_take_back(EspDocument *self);
