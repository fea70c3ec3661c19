#include "canvas/canvas-private.h"

#include <math.h>

#include "widgets.h"

#define REVEAL_MARGIN 16.0f
#define LEGIBLE_ZOOM 0.26f /* the least at which the titles of nodes can be read */
#define SPECK_ZOOM 0.35f
#define WIDGETS_A_FRAME 6 /* each takes a few milliseconds to make, style and measure */

G_DEFINE_FINAL_TYPE(EspCanvas, esp_canvas, GTK_TYPE_WIDGET)

void esp_canvas_view_moved(GtkWidget *widget) {
  gtk_widget_queue_allocate(widget);
  gtk_widget_queue_draw(widget);
}

EspBox esp_canvas_get_visible_box(EspCanvas *self) {
  const graphene_point_t corner =
      esp_viewport_to_scene(&self->view, (graphene_point_t){-REVEAL_MARGIN, -REVEAL_MARGIN});
  return (EspBox){corner.x, corner.y, (self->size.width + 2 * REVEAL_MARGIN) / self->view.zoom,
                  (self->size.height + 2 * REVEAL_MARGIN) / self->view.zoom};
}

void esp_canvas_fit(EspCanvas *self) {
  self->stay_legible = FALSE;
  self->needs_fit = TRUE;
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

void esp_canvas_reveal(EspCanvas *self, EspBox box) {
  const graphene_point_t at = esp_viewport_to_widget(&self->view, (graphene_point_t){box.x, box.y});
  const float dx = shift_into(at.x, box.width * self->view.zoom, self->size.width);
  const float dy = shift_into(at.y, box.height * self->view.zoom, self->size.height);
  if (dx != 0 || dy != 0)
    esp_viewport_pan(&self->view, dx, dy);
  esp_canvas_view_moved(GTK_WIDGET(self));
}

static void fit_box(EspCanvas *self, EspBox box) {
  graphene_rect_t area = GRAPHENE_RECT_INIT(box.x, box.y, box.width, box.height);
  graphene_rect_inset(&area, -ESP_FRAME_PADDING, -ESP_FRAME_PADDING);
  esp_viewport_fit(&self->view, GTK_WIDGET(self), &area, 1);
}

void esp_canvas_reveal_selection(EspCanvas *self) {
  const EspNode *selected = esp_canvas_get_selected(self);
  if (selected == NULL)
    return;
  EspBox box = esp_board_tile(&self->board, selected)->box;
  g_autoptr(GPtrArray) nodes = esp_document_list_selected(self->document);
  for (guint i = 0; i < nodes->len; i++)
    box = esp_box_union(box, esp_board_tile(&self->board, nodes->pdata[i])->box);
  const gboolean framed = selected->group != NULL && !selected->collapsed;
  const float title = framed ? ESP_FRAME_TITLE_HEIGHT : 0;
  box = (EspBox){box.x, box.y - title, box.width, box.height + title};
  if (box.width * self->view.zoom > self->size.width ||
      box.height * self->view.zoom > self->size.height ||
      (framed && self->view.zoom < ESP_CANVAS_FAR_ZOOM)) {
    fit_box(self, box);
    self->view.fitted = FALSE;
  }
  esp_canvas_reveal(self, box);
}

static EspNodeWidget *widget_of(EspCanvas *self, const EspPlace *tile) {
  return g_hash_table_lookup(self->widgets, tile->node->id);
}

static void show_selected(EspCanvas *self, const EspPlace *tile, EspNodeWidget *widget) {
  const EspOutlet shown = esp_document_get_selection(self->document);
  const gboolean banding = self->drag.kind == ESP_DRAG_BAND && self->drag.moved;
  gboolean selected = esp_document_is_selected(self->document, tile->node);
  if (banding)
    selected =
        (selected && self->drag.adding) || esp_box_overlaps(tile->box, esp_canvas_get_band(self));
  esp_node_widget_set_selected(widget, selected, shown.node == tile->node ? (int)shown.port : -1);
}

void esp_canvas_show_selection(EspCanvas *self) {
  for (guint i = 0; i < self->board.tiles->len; i++) {
    const EspPlace *tile = self->board.tiles->pdata[i];
    if (widget_of(self, tile) != NULL)
      show_selected(self, tile, widget_of(self, tile));
  }
}

static void show_states(EspCanvas *self) {
  for (guint i = 0; i < self->board.tiles->len; i++) {
    const EspPlace *tile = self->board.tiles->pdata[i];
    if (widget_of(self, tile) != NULL)
      esp_node_widget_update(widget_of(self, tile), tile->node, tile->members, self->surveyor);
  }
}

static EspDetail choose_detail(EspCanvas *self) {
  if (self->view.zoom >= ESP_CANVAS_FAR_ZOOM)
    return ESP_DETAIL_FULL;
  return self->view.zoom >= SPECK_ZOOM ? ESP_DETAIL_POSTER : ESP_DETAIL_SPECK;
}

static gboolean is_ready(EspCanvas *self, const EspPlace *tile) {
  EspNodeWidget *widget = widget_of(self, tile);
  return widget != NULL && esp_node_widget_get_detail(widget) == choose_detail(self);
}

static EspNodeWidget *make_widget(EspCanvas *self, const EspPlace *tile) {
  EspNodeWidget *widget = esp_node_widget_new(tile->node);
  esp_node_widget_update(widget, tile->node, tile->members, self->surveyor);
  esp_node_widget_set_detail(widget, choose_detail(self));
  show_selected(self, tile, widget);
  gtk_widget_set_parent(GTK_WIDGET(widget), GTK_WIDGET(self));
  g_hash_table_insert(self->widgets, g_strdup(tile->node->id), widget);
  return widget;
}

EspNodeWidget *esp_canvas_find_node(EspCanvas *self, const char *id) {
  const EspPlace *tile = esp_board_tile(&self->board, esp_document_find(self->document, id));
  if (tile == NULL)
    return NULL;
  return widget_of(self, tile) != NULL ? widget_of(self, tile) : make_widget(self, tile);
}

static gboolean ready_some_tiles(GtkWidget *widget, GdkFrameClock *clock, gpointer user_data) {
  EspCanvas *self = ESP_CANVAS(widget);
  const EspBox visible = esp_canvas_get_visible_box(self);
  guint made = 0;
  for (guint i = 0; i < self->board.tiles->len && made < WIDGETS_A_FRAME; i++) {
    const EspPlace *tile = self->board.tiles->pdata[i];
    if (is_ready(self, tile) || !esp_box_overlaps(tile->box, visible))
      continue;
    if (widget_of(self, tile) == NULL)
      make_widget(self, tile);
    else
      esp_node_widget_set_detail(widget_of(self, tile), choose_detail(self));
    made++;
  }
  if (made == 0)
    self->filling = 0;
  return made > 0;
}

void esp_canvas_choose(EspCanvas *self, const EspPlace *place, guint port, gboolean adding) {
  self->selected_wire = (EspTerminal){0};
  if (place->members->len == 1 && !adding) {
    esp_document_select(self->document, place->node->id, port);
  } else {
    g_autoptr(GPtrArray) nodes =
        adding ? esp_document_list_selected(self->document) : g_ptr_array_new();
    g_ptr_array_extend(nodes, place->members, NULL, NULL);
    g_ptr_array_add(nodes, (gpointer)place->node);
    esp_document_select_many(self->document, nodes);
  }
  g_signal_emit_by_name(self, "node-chosen");
}

/* A child that goes would take the keyboard's focus with it. */
static void rescue_focus(EspCanvas *self, GtkWidget *child) {
  if (gtk_widget_is_focus(child))
    gtk_widget_grab_focus(GTK_WIDGET(self));
}

static gboolean is_obsolete(gpointer id, gpointer widget, gpointer user_data) {
  EspCanvas *self = user_data;
  const EspNode *node = esp_document_find(self->document, id);
  if (node != NULL && esp_board_tile(&self->board, node)->node == node &&
      esp_node_widget_suits(widget, node))
    return FALSE;
  rescue_focus(self, widget);
  return TRUE;
}

static void on_document_changed(EspCanvas *self, guint changes) {
  if (changes & ESP_CHANGE_GRAPH)
    esp_board_build(&self->board, esp_document_get_graph(self->document));
  if (changes & (ESP_CHANGE_STRUCTURE | ESP_CHANGE_MARKS)) {
    /* These refer to nodes that may have gone. */
    self->selected_wire = self->vacancy.loose = self->vacancy.wire = (EspTerminal){0};
    g_hash_table_foreach_remove(self->widgets, is_obsolete, self);
    esp_canvas_cancel_drag(self);
  }
  if (changes & ESP_CHANGE_SCENERY)
    self->needs_fit = self->stay_legible = TRUE;
  if (changes & (ESP_CHANGE_STRUCTURE | ESP_CHANGE_VALUES | ESP_CHANGE_MARKS))
    show_states(self);
  if (changes & (ESP_CHANGE_STRUCTURE | ESP_CHANGE_SELECTION))
    esp_canvas_show_selection(self);
  if (changes & (ESP_CHANGE_GRAPH | ESP_CHANGE_SELECTION) & ~ESP_CHANGE_VALUES)
    esp_canvas_view_moved(GTK_WIDGET(self));
}

void esp_canvas_set_models(EspCanvas *self, EspDocument *document, EspSurveyor *surveyor) {
  self->document = g_object_ref(document);
  self->surveyor = g_object_ref(surveyor);
  g_signal_connect_object(document, "changed", G_CALLBACK(on_document_changed), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(surveyor, "changed", G_CALLBACK(show_states), self, G_CONNECT_SWAPPED);
  on_document_changed(self, ESP_CHANGE_STRUCTURE | ESP_CHANGE_SCENERY);
}

static void allocate_tile(EspCanvas *self, GtkWidget *widget, EspBox box) {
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

static void allocate_tiles(EspCanvas *self) {
  const EspBox visible = esp_canvas_get_visible_box(self);
  GPtrArray *in_view = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < self->board.tiles->len; i++) {
    const EspPlace *tile = self->board.tiles->pdata[i];
    GtkWidget *widget = GTK_WIDGET(widget_of(self, tile));
    const gboolean shown = esp_box_overlaps(tile->box, visible);
    if (shown)
      g_ptr_array_add(in_view, g_strdup(tile->node->id));
    if (widget != NULL)
      allocate_tile(self, widget, tile->box);
    if (shown && self->filling == 0 && !is_ready(self, tile))
      self->filling = gtk_widget_add_tick_callback(GTK_WIDGET(self), ready_some_tiles, NULL, NULL);
  }
  esp_surveyor_watch(self->surveyor, in_view);
}

/* Where the whole graph would be too small to read, shows its end, from which the result comes. */
static void zoom_to_legible(EspCanvas *self, graphene_size_t size) {
  g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(self->board.graph);
  if (outputs->len == 0 || self->view.zoom >= LEGIBLE_ZOOM)
    return;
  const EspBox box = esp_board_tile(&self->board, outputs->pdata[outputs->len - 1])->box;
  self->view.zoom = LEGIBLE_ZOOM;
  self->view.origin.x = size.width - REVEAL_MARGIN - (box.x + box.width) * LEGIBLE_ZOOM;
  self->view.origin.y = size.height - 2 * REVEAL_MARGIN - (box.y + box.height) * LEGIBLE_ZOOM;
}

static void esp_canvas_size_allocate(GtkWidget *widget, int width, int height, int baseline) {
  EspCanvas *self = ESP_CANVAS(widget);
  const graphene_size_t size = {(float)width, (float)height};
  if (self->needs_fit || (self->view.fitted && !graphene_size_equal(&size, &self->size))) {
    fit_box(self, esp_board_measure(&self->board));
    if (self->stay_legible)
      zoom_to_legible(self, size);
  } else {
    /* What is in the middle stays there. */
    self->view.origin.x += (size.width - self->size.width) / 2;
    self->view.origin.y += (size.height - self->size.height) / 2;
  }
  self->size = size;
  self->needs_fit = FALSE;
  allocate_tiles(self);
}

/* Selected tiles lie above the others, so that a dragged one never slides beneath. */
static void snapshot_tiles(EspCanvas *self, GtkSnapshot *snapshot, gboolean selected) {
  const EspBox visible = esp_canvas_get_visible_box(self);
  for (guint i = 0; i < self->board.tiles->len; i++) {
    const EspPlace *tile = self->board.tiles->pdata[i];
    if (widget_of(self, tile) != NULL && esp_box_overlaps(tile->box, visible) &&
        esp_document_is_selected(self->document, tile->node) == selected)
      gtk_widget_snapshot_child(GTK_WIDGET(self), GTK_WIDGET(widget_of(self, tile)), snapshot);
  }
}

static void esp_canvas_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  EspCanvas *self = ESP_CANVAS(widget);
  esp_canvas_draw_beneath(self, snapshot);
  snapshot_tiles(self, snapshot, FALSE);
  snapshot_tiles(self, snapshot, TRUE);
  esp_canvas_draw_above(self, snapshot);
}

/* Tab stops once at the canvas; the arrow keys go from node to node. */
static gboolean esp_canvas_focus(GtkWidget *widget, GtkDirectionType direction) {
  return !gtk_widget_is_focus(widget) && gtk_widget_get_focus_child(widget) == NULL &&
         gtk_widget_grab_focus(widget);
}

static void esp_canvas_dispose(GObject *object) {
  EspCanvas *self = ESP_CANVAS(object);
  g_clear_pointer(&self->widgets, g_hash_table_unref);
  esp_board_clear(&self->board);
  if (self->surveyor != NULL)
    esp_surveyor_watch(self->surveyor, g_ptr_array_new());
  g_clear_object(&self->surveyor);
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
  widget_class->focus = esp_canvas_focus;
  gtk_widget_class_set_css_name(widget_class, "canvas");
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_GROUP);

  add_signal("node-chosen", G_TYPE_NONE);
  add_signal("node-removed", G_TYPE_STRING);
  add_signal("notice", G_TYPE_STRING);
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
  esp_canvas_add_gestures(self);
  esp_canvas_add_keys(self);
}
