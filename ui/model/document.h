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
  ESP_CHANGE_HISTORY = 1 << 6, /* what can be undone or redone */
  ESP_CHANGE_MARKS = 1 << 7,   /* locks and groups, which change no result */
} EspChange;

#define ESP_CHANGE_GRAPH                                                                           \
  (ESP_CHANGE_STRUCTURE | ESP_CHANGE_VALUES | ESP_CHANGE_PLACES | ESP_CHANGE_MARKS)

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

/* The same for recovered work, which counts as unsaved. `path` may be NULL. */
void esp_document_restore(EspDocument *self, const EspProject *project, const char *path);

/* Takes only the project's images and masks, and leaves the graph and its history as they are. */
void esp_document_load_images(EspDocument *self, const EspProject *project);

/* A copy to save on another thread. Report success with the `revision` that came with it, so that
 * edits made meanwhile still count as unsaved. */
EspProject *esp_document_snapshot(EspDocument *self, guint *revision);
void esp_document_mark_saved(EspDocument *self, const char *path, guint revision);

/* Selects an output of a node, or with a NULL id nothing. */
void esp_document_select(EspDocument *self, const char *id, guint port);
EspOutlet esp_document_get_selection(EspDocument *self);

/* Selects several of the document's nodes. The last is the one that the preview and the inspector
 * show, and that esp_document_get_selection() gives. */
void esp_document_select_many(EspDocument *self, const GPtrArray *nodes);
gboolean esp_document_is_selected(EspDocument *self, const EspNode *node);
GPtrArray *esp_document_list_selected(EspDocument *self); /* of EspNode, which the graph keeps */

/* What the preview shows: the selection, or else the first output node that is wired, if any. */
EspOutlet esp_document_get_shown(EspDocument *self);

/* Whether `count` more nodes stay within the limit. Ask before adding any. */
gboolean esp_document_has_room(EspDocument *self, guint count, GError **error);

/* Adds a node at the free place nearest to (x, y), and selects it. */
const EspNode *esp_document_add(EspDocument *self, const EspOperator *op, float x, float y);

/* The same, wired to `other`: from its output `index` if `feeds`, and else into its socket. */
const EspNode *esp_document_add_wired(EspDocument *self, const EspOperator *op, float x, float y,
                                      const char *other, gboolean feeds, guint index);
void esp_document_remove(EspDocument *self, const char *id);
void esp_document_move(EspDocument *self, const char *id, float x, float y);
void esp_document_arrange(EspDocument *self);

gboolean esp_document_connect(EspDocument *self, const char *from, guint port, const char *to,
                              guint socket, GError **error);
void esp_document_disconnect(EspDocument *self, const char *id, guint socket);

/* Moves the end of the wire in a socket of `id` to a socket of `to`. */
gboolean esp_document_rewire(EspDocument *self, const char *id, guint socket, const char *to,
                             guint to_socket, GError **error);

/* Puts `node`, which has no wires, into the wire that ends in a socket of `to`. It joins the step
 * of a move or an addition that is being held. */
gboolean esp_document_can_insert(EspDocument *self, const EspNode *node, const EspNode *to,
                                 guint socket);
void esp_document_insert(EspDocument *self, const char *id, const char *to, guint socket);

gboolean esp_document_set_value(EspDocument *self, const char *id, guint param,
                                const EspParamValue *value, GError **error);

/* These act on all selected nodes. Bypassing leaves out those that cannot be bypassed. */
void esp_document_remove_selected(EspDocument *self);
void esp_document_move_selected(EspDocument *self, float dx, float dy);
void esp_document_bypass_selected(EspDocument *self, gboolean bypassed);
void esp_document_lock_selected(EspDocument *self, gboolean locked);
void esp_document_group_selected(EspDocument *self);
void esp_document_ungroup_selected(EspDocument *self);

/* Copies of the selected nodes, which keep the wires that feed the originals. */
void esp_document_duplicate_selected(EspDocument *self);

/* A graph of the selected nodes and the wires between them. */
EspGraph *esp_document_copy_selected(EspDocument *self);

/* Adds a copy of `graph` with its corner at (x, y), or as far below as is free, and selects it. */
void esp_document_paste(EspDocument *self, const EspGraph *graph, float x, float y);

/* Collapses or expands a group, or for NULL every group. */
void esp_document_fold(EspDocument *self, const char *group, gboolean collapsed);

/* Fails if the name is empty, or another group's. */
gboolean esp_document_rename_group(EspDocument *self, const char *group, const char *name,
                                   GError **error);

/* Lays out a copy of `evolved` below the nodes that a person has made, and selects its output. It
 * replaces the previous evolved pipeline, unless that has been edited. Returns whether any other
 * nodes were kept. */
gboolean esp_document_land(EspDocument *self, const EspGraph *evolved);

/* Replaces the graph by a copy of one that was evolved from it. Nodes that have places keep them.
 */
void esp_document_land_over(EspDocument *self, const EspGraph *graph);

/* Each edit is one step of the history, but changes of one value, or moves, that follow each other
 * closely make one. The labels name the step, and are NULL if there is none. */
void esp_document_undo(EspDocument *self);
void esp_document_redo(EspDocument *self);
const char *esp_document_get_undo_label(EspDocument *self);
const char *esp_document_get_redo_label(EspDocument *self);

/* Brackets a drag: its changes make one step of their own, however slowly they come. */
void esp_document_hold(EspDocument *self, gboolean held);

/* Adds a step for something that has been done outside the graph. Takes `data`, which each function
 * is given; `free_func` may be NULL. */
typedef void (*EspUndoFunc)(gpointer data);
void esp_document_push_undo(EspDocument *self, const char *label, EspUndoFunc undo_func,
                            EspUndoFunc redo_func, gpointer data, GDestroyNotify free_func);

/* Undoes the last step, if that was an edit of the graph. */
void esp_document_take_back(EspDocument *self);
