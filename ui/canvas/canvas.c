#include "canvas/canvas-private.h"

#include <math.h>

#include "model/names.h"
#include "widgets.h"

#define REVEAL_MARGIN 16.0f
#define LEGIBLE_ZOOM 0.36f /* the least at which the titles of nodes can be read */

G_DEFINE_FINAL_TYPE(EspCanvas, esp_canvas, GTK_TYPE_WIDGET)

EspNodeWidget *esp_canvas_find_node(EspCanvas *self, const char *id) {
  return g_hash_table_lookup(self->widgets, id);
}

void esp_canvas_view_moved(GtkWidget *widget) {
  gtk_widget_queue_allocate(widget);
  gtk_widget_queue_draw(widget);
}

static graphene_rect_t measure_graph(const EspGraph *graph) {
  const EspBox box = esp_layout_bounds(graph);
  graphene_rect_t area = GRAPHENE_RECT_INIT(box.x, box.y, box.width, box.height);
  for (guint i = 0; i < graph->nodes->len; i++) {
    if (((const EspNode *)graph->nodes->pdata[i])->group != NULL) {
      area.origin.y -= ESP_FRAME_TITLE_HEIGHT;
      area.size.height += ESP_FRAME_TITLE_HEIGHT;
      break;
    }
  }
  graphene_rect_inset(&area, -ESP_FRAME_PADDING, -ESP_FRAME_PADDING);
  return area;
}

void esp_canvas_fit(EspCanvas *self) {
  self->stay_legible = FALSE;
  self->needs_fit = TRUE;
  esp_canvas_view_moved(GTK_WIDGET(self));
}

void esp_canvas_show_area(EspCanvas *self, const graphene_rect_t *area) {
  esp_viewport_fit(&self->view, GTK_WIDGET(self), area, 1);
  self->view.fitted = FALSE;
  esp_canvas_view_moved(GTK_WIDGET(self));
}

void esp_canvas_zoom(EspCanvas *self, float factor) {
  esp_viewport_zoom(&self->view, factor, esp_widget_get_centre(GTK_WIDGET(self)));
  esp_canvas_view_moved(GTK_WIDGET(self));
}

/* How far an interval must move to lie within 0..room. */
static float shift_into(float start, float length, float room) {
  if (start < 0)
    return REVEAL_MARGIN - start;
  return start + length > room ? room - REVEAL_MARGIN - start - length : 0;
}

static void reveal(EspCanvas *self, const EspNode *node) {
  const EspBox box = esp_layout_node_box(node);
  const graphene_point_t at = esp_viewport_to_widget(&self->view, (graphene_point_t){box.x, box.y});
  const float dx = shift_into(at.x, box.width * self->view.zoom, self->size.width);
  const float dy = shift_into(at.y, box.height * self->view.zoom, self->size.height);
  if (dx != 0 || dy != 0) {
    esp_viewport_pan(&self->view, dx, dy);
    esp_canvas_view_moved(GTK_WIDGET(self));
  }
}

static graphene_point_t choose_place(EspCanvas *self, const graphene_point_t *at) {
  if (at != NULL)
    return esp_viewport_to_scene(&self->view, *at);
  const EspNode *selected = esp_document_get_selection(self->document).node;
  if (selected != NULL && esp_operator_count_outputs(selected->op) > 0)
    return (graphene_point_t){selected->x + ESP_NODE_WIDTH + ESP_NODE_GAP, selected->y};
  const graphene_point_t centre =
      esp_viewport_to_scene(&self->view, esp_widget_get_centre(GTK_WIDGET(self)));
  return (graphene_point_t){centre.x - ESP_NODE_WIDTH / 2, centre.y - ESP_NODE_TITLE_HEIGHT};
}

void esp_canvas_add(EspCanvas *self, const EspOperator *op, const graphene_point_t *at) {
  const graphene_point_t place = choose_place(self, at);
  const EspNode *node = esp_document_add(self->document, op, roundf(place.x), roundf(place.y));
  if (self->view.fitted && self->view.zoom > ESP_CANVAS_FAR_ZOOM && at == NULL)
    esp_canvas_fit(self);
  else
    reveal(self, node);
  gtk_widget_grab_focus(GTK_WIDGET(self));
  g_signal_emit_by_name(self, "node-chosen");
}

void esp_canvas_delete_selection(EspCanvas *self) {
  const EspTerminal wire = self->selected_wire;
  const EspNode *node = esp_document_get_selection(self->document).node;
  gtk_widget_grab_focus(GTK_WIDGET(self));
  if (wire.widget != NULL) {
    esp_document_disconnect(self->document, esp_node_widget_get_id(wire.widget), wire.pin.index);
  } else if (node != NULL) {
    const char *title = esp_node_title(node);
    g_autofree char *id = g_strdup(node->id);
    esp_document_remove(self->document, id);
    g_signal_emit_by_name(self, "node-removed", title);
  }
}

static gboolean is_obsolete(gpointer id, gpointer widget, gpointer user_data) {
  const EspNode *node = esp_canvas_node_of(user_data, widget);
  return node == NULL || node->op != esp_node_widget_get_operator(widget);
}

static void match_structure(EspCanvas *self) {
  /* Both refer to widgets that may be about to go. */
  self->drag = (EspDrag){0};
  self->selected_wire = (EspTerminal){0};
  g_hash_table_foreach_remove(self->widgets, is_obsolete, self);

  const GPtrArray *nodes = esp_document_get_graph(self->document)->nodes;
  for (guint i = 0; i < nodes->len; i++) {
    const EspNode *node = nodes->pdata[i];
    if (!g_hash_table_contains(self->widgets, node->id)) {
      EspNodeWidget *widget = esp_node_widget_new(node);
      gtk_widget_set_parent(GTK_WIDGET(widget), GTK_WIDGET(self));
      g_hash_table_insert(self->widgets, g_strdup(node->id), widget);
    }
  }
}

static void on_document_changed(EspCanvas *self, guint changes) {
  if (changes & ESP_CHANGE_STRUCTURE)
    match_structure(self);
  if (changes & ESP_CHANGE_SCENERY)
    self->needs_fit = self->stay_legible = TRUE;

  const EspOutlet selection = esp_document_get_selection(self->document);
  const GPtrArray *nodes = esp_document_get_graph(self->document)->nodes;
  for (guint i = 0; i < nodes->len; i++) {
    const EspNode *node = nodes->pdata[i];
    EspNodeWidget *widget = esp_canvas_find_node(self, node->id);
    if (changes & (ESP_CHANGE_STRUCTURE | ESP_CHANGE_VALUES))
      esp_node_widget_update(widget, node);
    esp_node_widget_set_selected(widget, node == selection.node, selection.port);
  }
  esp_canvas_view_moved(GTK_WIDGET(self));
}

void esp_canvas_set_document(EspCanvas *self, EspDocument *document) {
  self->document = g_object_ref(document);
  g_signal_connect_object(document, "changed", G_CALLBACK(on_document_changed), self,
                          G_CONNECT_SWAPPED);
  on_document_changed(self, ESP_CHANGE_STRUCTURE | ESP_CHANGE_SCENERY);
}

static void allocate_node(EspCanvas *self, const EspNode *node) {
  GtkWidget *widget = GTK_WIDGET(esp_canvas_find_node(self, node->id));
  const EspBox box = esp_layout_node_box(node);
  int width = 0;
  int height = 0;
  gtk_widget_measure(widget, GTK_ORIENTATION_HORIZONTAL, -1, &width, NULL, NULL, NULL);
  width = MAX(width, (int)box.width);
  gtk_widget_measure(widget, GTK_ORIENTATION_VERTICAL, width, &height, NULL, NULL, NULL);
  height = MAX(height, (int)box.height);

  const graphene_point_t at = esp_viewport_to_widget(&self->view, (graphene_point_t){box.x, box.y});
  /* On whole pixels, text and edges stay sharp. */
  GskTransform *transform =
      gsk_transform_translate(NULL, &GRAPHENE_POINT_INIT(roundf(at.x), roundf(at.y)));
  transform = gsk_transform_scale(transform, self->view.zoom, self->view.zoom);
  gtk_widget_allocate(widget, width, height, -1, transform);
}

/* Where the whole graph would be too small to read, shows its end, from which the result comes. */
static void zoom_to_legible(EspCanvas *self, graphene_size_t size) {
  g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(esp_document_get_graph(self->document));
  if (outputs->len == 0 || self->view.zoom >= LEGIBLE_ZOOM)
    return;
  const EspBox box = esp_layout_node_box(outputs->pdata[outputs->len - 1]);
  self->view.zoom = LEGIBLE_ZOOM;
  self->view.origin.x = size.width - REVEAL_MARGIN - (box.x + box.width) * LEGIBLE_ZOOM;
  self->view.origin.y = size.height - 2 * REVEAL_MARGIN - (box.y + box.height) * LEGIBLE_ZOOM;
}

static void esp_canvas_size_allocate(GtkWidget *widget, int width, int height, int baseline) {
  EspCanvas *self = ESP_CANVAS(widget);
  const EspGraph *graph = esp_document_get_graph(self->document);
  const graphene_size_t size = {(float)width, (float)height};
  if (self->needs_fit || (self->view.fitted && !graphene_size_equal(&size, &self->size))) {
    const graphene_rect_t area = measure_graph(graph);
    esp_viewport_fit(&self->view, widget, &area, 1);
    if (self->stay_legible)
      zoom_to_legible(self, size);
  } else {
    /* What is in the middle stays there. */
    self->view.origin.x += (size.width - self->size.width) / 2;
    self->view.origin.y += (size.height - self->size.height) / 2;
  }
  self->size = size;
  self->needs_fit = FALSE;
  esp_widget_set_class(self, "far", self->view.zoom < ESP_CANVAS_FAR_ZOOM);
  for (guint i = 0; i < graph->nodes->len; i++)
    allocate_node(self, graph->nodes->pdata[i]);
}

static void esp_canvas_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  esp_canvas_draw_beneath(ESP_CANVAS(widget), snapshot);
  GTK_WIDGET_CLASS(esp_canvas_parent_class)->snapshot(widget, snapshot);
  esp_canvas_draw_loose_wire(ESP_CANVAS(widget), snapshot);
}

static void esp_canvas_set_focus_child(GtkWidget *widget, GtkWidget *child) {
  EspCanvas *self = ESP_CANVAS(widget);
  GTK_WIDGET_CLASS(esp_canvas_parent_class)->set_focus_child(widget, child);
  const EspNode *node = child != NULL ? esp_canvas_node_of(self, ESP_NODE_WIDGET(child)) : NULL;
  if (node != NULL)
    reveal(self, node);
}

static void esp_canvas_dispose(GObject *object) {
  EspCanvas *self = ESP_CANVAS(object);
  g_clear_pointer(&self->widgets, g_hash_table_unref);
  g_clear_object(&self->document);
  G_OBJECT_CLASS(esp_canvas_parent_class)->dispose(object);
}

static void add_signal(const char *name, GType argument) {
  g_signal_new(name, ESP_TYPE_CANVAS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               argument == G_TYPE_NONE ? 0 : 1, argument);
}

static void esp_canvas_class_init(EspCanvasClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = esp_canvas_dispose;
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  widget_class->size_allocate = esp_canvas_size_allocate;
  widget_class->snapshot = esp_canvas_snapshot;
  widget_class->set_focus_child = esp_canvas_set_focus_child;
  gtk_widget_class_set_css_name(widget_class, "canvas");
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_GROUP);

  add_signal("node-chosen", G_TYPE_NONE);
  add_signal("node-removed", G_TYPE_STRING);
  add_signal("refused", G_TYPE_STRING);
  add_signal("palette-requested", G_TYPE_POINTER);
  add_signal("menu-requested", G_TYPE_POINTER);
}

static void esp_canvas_init(EspCanvas *self) {
  self->widgets =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)gtk_widget_unparent);
  self->view = (EspViewport){.zoom = 1, .least_zoom = 0.1f, .greatest_zoom = 2.5f};
  gtk_widget_set_overflow(GTK_WIDGET(self), GTK_OVERFLOW_HIDDEN);
  gtk_widget_set_focusable(GTK_WIDGET(self), TRUE);
  esp_viewport_attach(&self->view, GTK_WIDGET(self), esp_canvas_view_moved);
  esp_canvas_add_controllers(self);
}
