/* What the parts of the canvas share: canvas.c keeps the child widgets and the view,
 * canvas-drawing.c draws wires and frames, canvas-wiring.c leads a loose wire, canvas-adding.c adds
 * and deletes, and canvas-pointer.c and canvas-keys.c turn input into edits. Points are in canvas
 * units unless they are said to be the widget's. */
#pragma once

#include "canvas/board.h"
#include "canvas/canvas.h"
#include "viewport.h"

/* Below this zoom a node's rows are too small to read, and it shows its title and thumbnail. */
#define ESP_CANVAS_FAR_ZOOM 0.5f

typedef enum {
  ESP_DRAG_NONE,
  ESP_DRAG_PAN,
  ESP_DRAG_BAND,
  ESP_DRAG_MOVE,
  ESP_DRAG_WIRE,
  ESP_DRAG_KEYED_WIRE, /* led by the arrow keys */
} EspDragKind;

/* Its nodes are good until the next change of structure, which ends the drag. */
typedef struct {
  EspDragKind kind;
  gboolean moved;           /* far enough not to be a click */
  gboolean adding;          /* to the selection */
  graphene_point_t start;   /* in the widget */
  graphene_point_t pointer; /* in the widget */
  EspTerminal anchor;       /* the fixed end of the wire, or the node that moves */
  graphene_point_t grip;    /* where that node is held, from its corner; or the band's corner */
  EspTerminal lifted;       /* the socket from which the wire was pulled */
  EspTerminal target; /* the pin to which the wire snaps, or the wire that the node would join */
  gboolean refused;   /* by the target */
} EspDrag;

/* What the palette has been asked for. */
typedef struct {
  gboolean placed;
  graphene_point_t place;
  EspTerminal loose; /* the fixed end of a wire that the new node is to take */
  EspTerminal wire;  /* or a wire that it is to go into */
} EspVacancy;

struct _EspCanvas {
  GtkWidget parent_instance;
  EspDocument *document;
  EspSurveyor *surveyor;
  EspBoard board;
  GHashTable *widgets; /* from the id of a tile's node to its EspNodeWidget, once that is in view */
  guint filling;       /* the tick callback that readies the widgets in view, or 0 */
  EspViewport view;
  graphene_size_t size; /* at the last allocation */
  gboolean needs_fit;
  gboolean stay_legible; /* a fit may leave nodes out, rather than make them too small to read */
  EspDrag drag;
  EspTerminal selected_wire;
  EspVacancy vacancy;
};

static inline const EspNode *esp_canvas_get_selected(EspCanvas *self) {
  return esp_document_get_selection(self->document).node;
}

/* canvas.c */
void esp_canvas_view_moved(GtkWidget *widget);
EspBox esp_canvas_get_visible_box(EspCanvas *self);
void esp_canvas_reveal(EspCanvas *self, EspBox box);
void esp_canvas_show_selection(EspCanvas *self);

/* Selects a tile or a frame: alone, or with `adding` beside what is selected. */
void esp_canvas_choose(EspCanvas *self, const EspPlace *place, guint port, gboolean adding);

/* canvas-drawing.c */
void esp_canvas_draw_beneath(EspCanvas *self, GtkSnapshot *snapshot);
void esp_canvas_draw_above(EspCanvas *self, GtkSnapshot *snapshot);

/* canvas-wiring.c */
void esp_canvas_aim_wire(EspCanvas *self);
void esp_canvas_drop_wire(EspCanvas *self, const EspDrag *drag);
void esp_canvas_step_wire(EspCanvas *self, int direction);

/* canvas-pointer.c */
void esp_canvas_add_gestures(EspCanvas *self);
EspBox esp_canvas_get_band(EspCanvas *self);
void esp_canvas_cancel_drag(EspCanvas *self);

/* canvas-keys.c */
void esp_canvas_add_keys(EspCanvas *self);
