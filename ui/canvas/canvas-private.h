/* What the parts of the canvas share: canvas.c keeps the child widgets and the view,
 * canvas-drawing.c knows the shapes of wires and frames, and canvas-input.c turns the pointer and
 * the keys into edits. Points are in canvas units unless they are said to be the widget's. */
#pragma once

#include "canvas/canvas.h"
#include "viewport.h"

/* Below this zoom a node's rows are too small to read, and it shows its title alone. */
#define ESP_CANVAS_FAR_ZOOM 0.5f

/* A pin of a particular node. A wire is known by the socket in which it ends. */
typedef struct {
  EspNodeWidget *widget; /* NULL for none */
  EspPin pin;
} EspTerminal;

typedef enum {
  ESP_DRAG_NONE,
  ESP_DRAG_PAN,
  ESP_DRAG_MOVE,
  ESP_DRAG_WIRE,
} EspDragKind;

typedef struct {
  EspDragKind kind;
  gboolean moved;           /* far enough not to be a click */
  graphene_point_t start;   /* in the widget */
  graphene_point_t pointer; /* in the widget */
  EspTerminal anchor;       /* the fixed end of the wire, or the node that moves */
  graphene_point_t grip;    /* where the moving node is held, from its corner */
  EspTerminal lifted;       /* the socket from which the wire was pulled */
  EspTerminal target;       /* the pin to which the loose end snaps */
  gboolean refused;         /* by the target */
} EspDrag;

struct _EspCanvas {
  GtkWidget parent_instance;
  EspDocument *document;
  GHashTable *widgets; /* from a node's id to its EspNodeWidget */
  EspViewport view;
  graphene_size_t size; /* at the last allocation */
  gboolean needs_fit;
  gboolean stay_legible; /* a fit may leave nodes out, rather than make them too small to read */
  EspDrag drag;
  EspTerminal selected_wire;
};

static inline const EspNode *esp_canvas_node_of(EspCanvas *self, EspNodeWidget *widget) {
  return esp_document_find(self->document, esp_node_widget_get_id(widget));
}

static inline gboolean esp_terminal_equal(EspTerminal a, EspTerminal b) {
  return a.widget == b.widget && a.pin.is_output == b.pin.is_output && a.pin.index == b.pin.index;
}

/* canvas.c */
void esp_canvas_view_moved(GtkWidget *widget);
void esp_canvas_show_area(EspCanvas *self, const graphene_rect_t *area);

/* canvas-drawing.c */
void esp_canvas_draw_beneath(EspCanvas *self, GtkSnapshot *snapshot);
void esp_canvas_draw_loose_wire(EspCanvas *self, GtkSnapshot *snapshot);
graphene_point_t esp_canvas_locate(EspCanvas *self, EspTerminal terminal);
EspTerminal esp_canvas_find_wire(EspCanvas *self, graphene_point_t point);
gboolean esp_canvas_find_frame(EspCanvas *self, graphene_point_t point, graphene_rect_t *frame);

/* canvas-input.c */
void esp_canvas_add_controllers(EspCanvas *self);
