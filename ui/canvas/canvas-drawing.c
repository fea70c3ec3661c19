#include "canvas/canvas-private.h"

#include <math.h>

#include "widgets.h"

#define WIRE_WIDTH 2.2f
#define WIRE_REACH 6.0f /* how near to a wire a click must be, in the widget's pixels */
#define WIRE_SAMPLES 64
#define REMOTE_WIRE_ALPHA 0.13f
#define CROWD 24 /* nodes; among fewer, every wire can be followed */
#define FRAME_RADIUS 12.0

/* A cubic Bézier curve. */
typedef struct {
  graphene_point_t points[4];
} Wire;

graphene_point_t esp_canvas_locate(EspCanvas *self, EspTerminal terminal) {
  graphene_rect_t bounds;
  graphene_point_t centre = {0};
  if (gtk_widget_compute_bounds(esp_node_widget_get_dot(terminal.widget, terminal.pin),
                                GTK_WIDGET(self), &bounds))
    graphene_rect_get_center(&bounds, &centre);
  return esp_viewport_to_scene(&self->view, centre);
}

static Wire wire_between(graphene_point_t from, graphene_point_t to) {
  /* A wire that runs backwards swings out, so that it still leaves and arrives level. */
  const float pull = to.x >= from.x ? fmaxf((to.x - from.x) / 2, 24)
                                    : fminf(24 + (from.x - to.x) / 2, ESP_NODE_WIDTH / 2);
  return (Wire){{from, {from.x + pull, from.y}, {to.x - pull, to.y}, to}};
}

static EspTerminal socket_terminal(EspCanvas *self, const EspNode *node, guint socket) {
  return (EspTerminal){esp_canvas_find_node(self, node->id), {FALSE, socket}};
}

static Wire wire_into(EspCanvas *self, const EspNode *node, guint socket) {
  const EspOutlet source = node->sources[socket];
  const EspTerminal from = {esp_canvas_find_node(self, source.node->id), {TRUE, source.port}};
  return wire_between(esp_canvas_locate(self, from),
                      esp_canvas_locate(self, socket_terminal(self, node, socket)));
}

static graphene_point_t wire_point(const Wire *wire, float t) {
  const float u = 1 - t;
  const float weights[] = {u * u * u, 3 * u * u * t, 3 * u * t * t, t * t * t};
  graphene_point_t point = {0};
  for (gsize i = 0; i < G_N_ELEMENTS(weights); i++) {
    point.x += weights[i] * wire->points[i].x;
    point.y += weights[i] * wire->points[i].y;
  }
  return point;
}

static float distance_to_segment(graphene_point_t point, graphene_point_t a, graphene_point_t b) {
  const float dx = b.x - a.x;
  const float dy = b.y - a.y;
  const float along = ((point.x - a.x) * dx + (point.y - a.y) * dy) / (dx * dx + dy * dy + 1e-6f);
  const float t = CLAMP(along, 0, 1);
  return hypotf(a.x + t * dx - point.x, a.y + t * dy - point.y);
}

static float distance_to_wire(const Wire *wire, graphene_point_t point) {
  float distance = INFINITY;
  graphene_point_t last = wire->points[0];
  for (int i = 1; i <= WIRE_SAMPLES; i++) {
    const graphene_point_t next = wire_point(wire, (float)i / WIRE_SAMPLES);
    distance = fminf(distance, distance_to_segment(point, last, next));
    last = next;
  }
  return distance;
}

static gboolean is_faint(EspCanvas *self, const EspNode *node, guint socket,
                         const EspNode *selected) {
  return esp_document_get_graph(self->document)->nodes->len > CROWD &&
         esp_wire_is_remote(node, socket) && node != selected &&
         node->sources[socket].node != selected;
}

EspTerminal esp_canvas_find_wire(EspCanvas *self, graphene_point_t point) {
  const EspNode *selected = esp_document_get_selection(self->document).node;
  const GPtrArray *nodes = esp_document_get_graph(self->document)->nodes;
  EspTerminal nearest = {0};
  float least = WIRE_REACH / self->view.zoom;
  for (guint i = 0; i < nodes->len; i++) {
    const EspNode *node = nodes->pdata[i];
    for (guint socket = 0; socket < ESP_MAX_SOCKETS; socket++) {
      /* Faint wires are everywhere, and would catch every click that is meant for the ground. */
      if (node->sources[socket].node == NULL || is_faint(self, node, socket, selected))
        continue;
      const Wire wire = wire_into(self, node, socket);
      const float distance = distance_to_wire(&wire, point);
      if (distance < least) {
        least = distance;
        nearest = socket_terminal(self, node, socket);
      }
    }
  }
  return nearest;
}

/* From the name of each group to the graphene_rect_t of its frame. */
static GHashTable *measure_frames(const EspGraph *graph) {
  GHashTable *frames = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
  for (guint i = 0; i < graph->nodes->len; i++) {
    const EspNode *node = graph->nodes->pdata[i];
    if (node->group == NULL)
      continue;
    const EspBox box = esp_layout_node_box(node);
    graphene_rect_t area = GRAPHENE_RECT_INIT(box.x, box.y - ESP_FRAME_TITLE_HEIGHT, box.width,
                                              box.height + ESP_FRAME_TITLE_HEIGHT);
    graphene_rect_inset(&area, -ESP_FRAME_PADDING, -ESP_FRAME_PADDING);
    graphene_rect_t *frame = g_hash_table_lookup(frames, node->group);
    if (frame != NULL)
      graphene_rect_union(frame, &area, frame);
    else
      g_hash_table_insert(frames, node->group, g_memdup2(&area, sizeof area));
  }
  return frames;
}

static gboolean frame_contains(gpointer name, gpointer frame, gpointer point) {
  return graphene_rect_contains_point(frame, point);
}

gboolean esp_canvas_find_frame(EspCanvas *self, graphene_point_t point, graphene_rect_t *frame) {
  g_autoptr(GHashTable) frames = measure_frames(esp_document_get_graph(self->document));
  const graphene_rect_t *found = g_hash_table_find(frames, frame_contains, &point);
  if (found != NULL)
    *frame = *found;
  return found != NULL;
}

static void draw_frame(EspCanvas *self, cairo_t *cr, const char *name, const graphene_rect_t *box) {
  const double left = box->origin.x + FRAME_RADIUS;
  const double top = box->origin.y + FRAME_RADIUS;
  const double right = box->origin.x + box->size.width - FRAME_RADIUS;
  const double bottom = box->origin.y + box->size.height - FRAME_RADIUS;
  cairo_arc(cr, right, top, FRAME_RADIUS, -G_PI_2, 0);
  cairo_arc(cr, right, bottom, FRAME_RADIUS, 0, G_PI_2);
  cairo_arc(cr, left, bottom, FRAME_RADIUS, G_PI_2, G_PI);
  cairo_arc(cr, left, top, FRAME_RADIUS, G_PI, -G_PI_2);
  const GdkRGBA fill = esp_widget_get_ink(self, 0.07f);
  gdk_cairo_set_source_rgba(cr, &fill);
  cairo_fill(cr);

  /* From afar, the title grows to fill the room above the nodes. */
  const float scale = CLAMP(0.85f / self->view.zoom, 1, 2.6f);
  const GdkRGBA ink = esp_widget_get_ink(self, 0.85f);
  gdk_cairo_set_source_rgba(cr, &ink);
  cairo_save(cr);
  cairo_translate(cr, box->origin.x + ESP_FRAME_PADDING,
                  box->origin.y + (ESP_FRAME_TITLE_HEIGHT + ESP_FRAME_PADDING) / 2);
  cairo_scale(cr, scale, scale);
  esp_widget_draw_text(self, cr, name, (graphene_point_t){0, 0}, (graphene_point_t){0, 0.5f});
  cairo_restore(cr);
}

static GdkRGBA wire_colour(EspCanvas *self, EspPortType type, float alpha) {
  g_autofree char *name = g_strdup_printf("port_%s_color", esp_port_type_name(type));
  return esp_widget_get_colour(self, name, alpha);
}

static void stroke_wire(EspCanvas *self, cairo_t *cr, const Wire *wire, GdkRGBA colour,
                        float weight) {
  const graphene_point_t *points = wire->points;
  cairo_move_to(cr, points[0].x, points[0].y);
  cairo_curve_to(cr, points[1].x, points[1].y, points[2].x, points[2].y, points[3].x, points[3].y);
  gdk_cairo_set_source_rgba(cr, &colour);
  cairo_set_line_width(cr, weight * fmaxf(WIRE_WIDTH, 1 / self->view.zoom));
  cairo_stroke(cr);
}

static void draw_wires_into(EspCanvas *self, cairo_t *cr, const EspNode *node,
                            const EspNode *selected) {
  for (guint socket = 0; socket < ESP_MAX_SOCKETS; socket++) {
    const EspTerminal end = socket_terminal(self, node, socket);
    if (node->sources[socket].node == NULL ||
        (self->drag.moved && esp_terminal_equal(end, self->drag.lifted)))
      continue;
    const Wire wire = wire_into(self, node, socket);
    const gboolean faint = is_faint(self, node, socket, selected);
    const EspPortType type = esp_outlet_type(node->sources[socket]);
    if (esp_terminal_equal(end, self->selected_wire))
      stroke_wire(self, cr, &wire, esp_widget_get_ink(self, 1), 1.8f);
    else
      stroke_wire(self, cr, &wire, wire_colour(self, type, faint ? REMOTE_WIRE_ALPHA : 1), 1);
  }
}

static cairo_t *begin_drawing(EspCanvas *self, GtkSnapshot *snapshot) {
  cairo_t *cr = esp_widget_begin_drawing(GTK_WIDGET(self), snapshot);
  cairo_translate(cr, self->view.origin.x, self->view.origin.y);
  cairo_scale(cr, self->view.zoom, self->view.zoom);
  cairo_set_line_cap(cr, CAIRO_LINE_CAP_ROUND);
  return cr;
}

void esp_canvas_draw_beneath(EspCanvas *self, GtkSnapshot *snapshot) {
  const EspGraph *graph = esp_document_get_graph(self->document);
  cairo_t *cr = begin_drawing(self, snapshot);

  g_autoptr(GHashTable) frames = measure_frames(graph);
  GHashTableIter iter;
  gpointer name = NULL;
  gpointer frame = NULL;
  g_hash_table_iter_init(&iter, frames);
  while (g_hash_table_iter_next(&iter, &name, &frame))
    draw_frame(self, cr, name, frame);

  const EspNode *selected = esp_document_get_selection(self->document).node;
  for (guint i = 0; i < graph->nodes->len; i++)
    draw_wires_into(self, cr, graph->nodes->pdata[i], selected);
  cairo_destroy(cr);
}

void esp_canvas_draw_loose_wire(EspCanvas *self, GtkSnapshot *snapshot) {
  const EspDrag *drag = &self->drag;
  if (drag->kind != ESP_DRAG_WIRE || !drag->moved)
    return;
  const graphene_point_t fixed = esp_canvas_locate(self, drag->anchor);
  const graphene_point_t loose = drag->target.widget != NULL
                                     ? esp_canvas_locate(self, drag->target)
                                     : esp_viewport_to_scene(&self->view, drag->pointer);
  const EspPin pin = drag->anchor.pin;
  const EspOperator *op = esp_node_widget_get_operator(drag->anchor.widget);
  const EspPort port =
      pin.is_output ? op->outputs[pin.index] : esp_operator_get_socket(op, pin.index);
  const Wire wire = pin.is_output ? wire_between(fixed, loose) : wire_between(loose, fixed);

  cairo_t *cr = begin_drawing(self, snapshot);
  if (drag->refused) {
    cairo_set_dash(cr, (const double[]){6, 8}, 2, 0);
    stroke_wire(self, cr, &wire, esp_widget_get_colour(self, "error_color", 1), 1.3f);
  } else {
    stroke_wire(self, cr, &wire, wire_colour(self, port.type, 1), 1.3f);
  }
  cairo_destroy(cr);
}
