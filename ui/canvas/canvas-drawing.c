#include "canvas/canvas-private.h"

#include <math.h>

#include "widgets.h"

#define WIRE_WIDTH 2.2f
#define REMOTE_WIRE_ALPHA 0.13f
#define FRAME_RADIUS 12.0
#define TARGET_RADIUS 10.0

static void set_colour(cairo_t *cr, GdkRGBA colour) {
  gdk_cairo_set_source_rgba(cr, &colour);
}

static void draw_frame(EspCanvas *self, cairo_t *cr, const EspPlace *frame) {
  const EspBox box = frame->box;
  esp_trace_rounded(cr, &GRAPHENE_RECT_INIT(box.x, box.y, box.width, box.height), FRAME_RADIUS);
  set_colour(cr, esp_widget_get_ink(self, 0.07f));
  cairo_fill(cr);

  /* From afar, the title grows to fill the room above the nodes. */
  const float scale = CLAMP(0.85f / self->view.zoom, 1, 2.4f);
  set_colour(cr, esp_widget_get_ink(self, 0.85f));
  cairo_save(cr);
  cairo_translate(cr, box.x + ESP_FRAME_PADDING,
                  box.y + (ESP_FRAME_TITLE_HEIGHT + ESP_FRAME_PADDING) / 2);
  cairo_scale(cr, scale, scale);
  cairo_move_to(cr, 0, -2);
  cairo_line_to(cr, 10, -2);
  cairo_line_to(cr, 5, 4);
  cairo_fill(cr);
  esp_widget_draw_text(self, cr, frame->node->group, (graphene_point_t){16, 0},
                       (graphene_point_t){0, 0.5f});
  cairo_restore(cr);
}

static GdkRGBA wire_colour(EspCanvas *self, EspPortType type, float alpha) {
  g_autofree char *name = g_strdup_printf("port_%s_color", esp_port_type_name(type));
  return esp_widget_get_colour(self, name, alpha);
}

static void stroke(EspCanvas *self, cairo_t *cr, GdkRGBA colour, float weight) {
  set_colour(cr, colour);
  cairo_set_line_width(cr, weight * fmaxf(WIRE_WIDTH, 1 / self->view.zoom));
  cairo_stroke(cr);
}

static void add_curve(cairo_t *cr, const EspBezier *wire) {
  const graphene_point_t *points = wire->points;
  cairo_move_to(cr, points[0].x, points[0].y);
  cairo_curve_to(cr, points[1].x, points[1].y, points[2].x, points[2].y, points[3].x, points[3].y);
}

/* A height just below a node's tile, and below the open groups in its line. */
static float find_gap_below(const EspBoard *board, const EspNode *node) {
  const EspBox tile = esp_board_tile(board, node)->box;
  float y = tile.y + tile.height + ESP_NODE_GAP / 2;
  for (guint i = 0; i < board->frames->len; i++) {
    const EspBox frame = ((const EspPlace *)board->frames->pdata[i])->box;
    if (frame.y < tile.y)
      y = fmaxf(y, frame.y + frame.height + ESP_NODE_GAP / 2 - ESP_FRAME_PADDING);
  }
  return y;
}

/* From the end of one line of boxes to the start of the next, through the gap between the lines. */
static void add_line_break(cairo_t *cr, const EspBezier *wire, float gap_y) {
  const graphene_point_t from = wire->points[0];
  const graphene_point_t to = wire->points[3];
  const float swing = ESP_NODE_GAP / 2;
  cairo_move_to(cr, from.x, from.y);
  cairo_curve_to(cr, from.x + swing, from.y, from.x + swing, gap_y, from.x, gap_y);
  cairo_line_to(cr, to.x, gap_y);
  cairo_curve_to(cr, to.x - swing, gap_y, to.x - swing, to.y, to.x, to.y);
}

static gboolean is_in_view(const EspBezier *wire, EspBox visible) {
  EspBox hull = {wire->points[0].x, wire->points[0].y};
  for (gsize i = 1; i < G_N_ELEMENTS(wire->points); i++)
    hull = esp_box_union(hull, (EspBox){wire->points[i].x, wire->points[i].y});
  return esp_box_overlaps(hull, visible);
}

static void draw_wire(EspCanvas *self, cairo_t *cr, EspTerminal end, const EspNode *selected) {
  const EspWireLook look = esp_board_judge_wire(&self->board, end, selected);
  const EspDrag *drag = &self->drag;
  /* Between boxes, faint wires would be a haze that says nothing. */
  if (look == ESP_WIRE_NONE || (look == ESP_WIRE_FAINT && end.node->collapsed) ||
      (drag->moved && esp_terminal_equal(end, drag->lifted)))
    return;
  const EspBezier wire = esp_board_trace(&self->board, end);
  if (!is_in_view(&wire, esp_canvas_get_visible_box(self)))
    return;
  const float gap_y = find_gap_below(&self->board, esp_terminal_source(end).node);
  if (end.node->collapsed && wire.points[3].x < wire.points[0].x && gap_y < wire.points[3].y)
    add_line_break(cr, &wire, gap_y);
  else
    add_curve(cr, &wire);
  if (esp_terminal_equal(end, self->selected_wire) ||
      (drag->kind == ESP_DRAG_MOVE && esp_terminal_equal(end, drag->target)))
    stroke(self, cr, esp_widget_get_ink(self, 1), 1.8f);
  else
    stroke(self, cr,
           wire_colour(self, esp_terminal_port(esp_terminal_source(end)).type,
                       look == ESP_WIRE_FAINT ? REMOTE_WIRE_ALPHA : 1),
           1);
}

static cairo_t *begin_drawing(EspCanvas *self, GtkSnapshot *snapshot) {
  cairo_t *cr = esp_widget_begin_drawing(GTK_WIDGET(self), snapshot);
  cairo_translate(cr, self->view.origin.x, self->view.origin.y);
  cairo_scale(cr, self->view.zoom, self->view.zoom);
  cairo_set_line_cap(cr, CAIRO_LINE_CAP_ROUND);
  return cr;
}

void esp_canvas_draw_beneath(EspCanvas *self, GtkSnapshot *snapshot) {
  const EspBoard *board = &self->board;
  const EspBox visible = esp_canvas_get_visible_box(self);
  const EspNode *selected = esp_canvas_get_selected(self);
  cairo_t *cr = begin_drawing(self, snapshot);
  for (guint i = 0; i < board->frames->len; i++) {
    const EspPlace *frame = board->frames->pdata[i];
    if (esp_box_overlaps(frame->box, visible))
      draw_frame(self, cr, frame);
  }
  for (guint i = 0; i < board->graph->nodes->len; i++) {
    for (guint socket = 0; socket < ESP_MAX_SOCKETS; socket++)
      draw_wire(self, cr, (EspTerminal){board->graph->nodes->pdata[i], {FALSE, socket}}, selected);
  }
  cairo_destroy(cr);
}

static void draw_loose_wire(EspCanvas *self, cairo_t *cr) {
  const EspDrag *drag = &self->drag;
  const graphene_point_t fixed = esp_board_locate(&self->board, drag->anchor);
  graphene_point_t loose = esp_viewport_to_scene(&self->view, drag->pointer);
  if (drag->target.node != NULL)
    loose = esp_board_locate(&self->board, drag->target);
  else if (drag->kind == ESP_DRAG_KEYED_WIRE)
    loose = (graphene_point_t){fixed.x + ESP_NODE_GAP / 2, fixed.y + 2 * ESP_NODE_ROW_HEIGHT};
  const GdkRGBA colour = drag->refused ? esp_widget_get_colour(self, "error_color", 1)
                                       : wire_colour(self, esp_terminal_port(drag->anchor).type, 1);
  if (drag->target.node != NULL || drag->kind == ESP_DRAG_KEYED_WIRE) {
    cairo_arc(cr, loose.x, loose.y, TARGET_RADIUS, 0, 2 * G_PI);
    stroke(self, cr, colour, 1);
  }
  const EspBezier wire = drag->anchor.pin.is_output ? esp_bezier_between(fixed, loose)
                                                    : esp_bezier_between(loose, fixed);
  if (drag->refused)
    cairo_set_dash(cr, (const double[]){6, 8}, 2, 0);
  add_curve(cr, &wire);
  stroke(self, cr, colour, 1.3f);
}

static void draw_band(EspCanvas *self, cairo_t *cr) {
  const EspBox band = esp_canvas_get_band(self);
  cairo_rectangle(cr, band.x, band.y, band.width, band.height);
  set_colour(cr, esp_widget_get_colour(self, "accent_color", 0.15f));
  cairo_fill_preserve(cr);
  stroke(self, cr, esp_widget_get_colour(self, "accent_color", 1), 0.6f);
}

void esp_canvas_draw_above(EspCanvas *self, GtkSnapshot *snapshot) {
  const EspDragKind kind = self->drag.kind;
  if (!self->drag.moved ||
      (kind != ESP_DRAG_BAND && kind != ESP_DRAG_WIRE && kind != ESP_DRAG_KEYED_WIRE))
    return;
  cairo_t *cr = begin_drawing(self, snapshot);
  if (kind == ESP_DRAG_BAND)
    draw_band(self, cr);
  else
    draw_loose_wire(self, cr);
  cairo_destroy(cr);
}
