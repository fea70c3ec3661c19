#include "evolve/learning-tree.h"

#include <glib/gi18n.h>

#include "widgets.h"

#define STAGES_IN_A_ROW 10U
#define BOX_HEIGHT 20.0f
#define WIDEST_BOX 54.0f
#define GAP 5.0f
#define LEVEL_GAP 14.0f
#define RADIUS 5.0

struct _EspLearningTree {
  GtkWidget parent_instance;
  GArray *nodes;
};

G_DEFINE_FINAL_TYPE(EspLearningTree, esp_learning_tree, GTK_TYPE_WIDGET)

static const EspLearningNode *get_node(EspLearningTree *self, guint index) {
  return &g_array_index(self->nodes, EspLearningNode, index);
}

static gboolean is_chain(EspLearningTree *self) {
  return self->nodes->len < 2 || get_node(self, 1)->level > 1;
}

static graphene_rect_t find_box(EspLearningTree *self, guint index) {
  const float width = (float)gtk_widget_get_width(GTK_WIDGET(self));
  if (is_chain(self)) {
    const float pitch = (width + GAP) / (float)MIN(self->nodes->len, STAGES_IN_A_ROW);
    const guint row = index / STAGES_IN_A_ROW;
    return GRAPHENE_RECT_INIT((float)(index % STAGES_IN_A_ROW) * pitch,
                              (float)row * (BOX_HEIGHT + GAP), pitch - GAP, BOX_HEIGHT);
  }
  const guint level = get_node(self, index)->level;
  float before = 0;
  float count = 0;
  for (guint i = 0; i < self->nodes->len; i++) {
    count += get_node(self, i)->level == level ? 1 : 0;
    before += get_node(self, i)->level == level && i < index ? 1 : 0;
  }
  const float box = MIN(WIDEST_BOX, width / count - GAP);
  return GRAPHENE_RECT_INIT((before + 0.5f) * width / count - box / 2,
                            (float)(level - 1) * (BOX_HEIGHT + LEVEL_GAP), box, BOX_HEIGHT);
}

static char *describe_node(EspLearningTree *self, const EspLearningNode *node) {
  GString *text = g_string_new(NULL);
  const double percent = 100 * node->fraction;
  if (is_chain(self))
    g_string_printf(text, _("Stage %u: %.0f%% done"), node->level, percent);
  else
    g_string_printf(text, _("Learning node of level %u: %.0f%% done"), node->level, percent);
  if (node->images > 0) {
    g_string_append_c(text, '\n');
    g_string_append_printf(text,
                           ngettext("Learns from %u image", "Learns from %u images", node->images),
                           node->images);
  }
  if (node->dice >= 0) {
    g_string_append_c(text, '\n');
    g_string_append_printf(text, _("Validation %.3f"), node->dice);
  }
  return g_string_free(text, FALSE);
}

void esp_learning_tree_set_nodes(EspLearningTree *self, const GArray *nodes) {
  g_array_set_size(self->nodes, 0);
  if (nodes != NULL)
    g_array_append_vals(self->nodes, nodes->data, nodes->len);
  const graphene_rect_t last =
      self->nodes->len > 0 ? find_box(self, self->nodes->len - 1) : (graphene_rect_t){0};
  gtk_widget_set_size_request(GTK_WIDGET(self), -1, (int)(last.origin.y + last.size.height));
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static gboolean esp_learning_tree_query_tooltip(GtkWidget *widget, int x, int y, gboolean keyboard,
                                                GtkTooltip *tooltip) {
  EspLearningTree *self = ESP_LEARNING_TREE(widget);
  for (guint i = 0; i < self->nodes->len; i++) {
    const graphene_rect_t box = find_box(self, i);
    if (graphene_rect_contains_point(&box, &GRAPHENE_POINT_INIT((float)x, (float)y))) {
      g_autofree char *text = describe_node(self, get_node(self, i));
      gtk_tooltip_set_text(tooltip, text);
      return TRUE;
    }
  }
  return FALSE;
}

static void draw_link(EspLearningTree *self, cairo_t *cr, guint index) {
  const int parent = get_node(self, index)->parent;
  if (parent < 0)
    return;
  const graphene_rect_t from = find_box(self, index);
  const graphene_rect_t to = find_box(self, (guint)parent);
  if (!is_chain(self)) {
    const float start = from.origin.x + from.size.width / 2;
    const float end = to.origin.x + to.size.width / 2;
    const float bottom = from.origin.y + BOX_HEIGHT;
    cairo_move_to(cr, start, bottom);
    cairo_curve_to(cr, start, to.origin.y, end, bottom, end, to.origin.y);
  } else if (to.origin.x > from.origin.x) {
    cairo_move_to(cr, to.origin.x, to.origin.y + BOX_HEIGHT / 2);
    cairo_rel_line_to(cr, -GAP, 0);
  }
  esp_widget_use_ink(self, cr, 0.35f);
  cairo_stroke(cr);
}

static void draw_node(EspLearningTree *self, cairo_t *cr, guint index) {
  const EspLearningNode *node = get_node(self, index);
  const graphene_rect_t box = find_box(self, index);
  const GdkRGBA ground = esp_widget_get_ink(self, 0.1f);
  const GdkRGBA fill = esp_widget_get_colour(self, "accent_bg_color", 0.45f);
  const GdkRGBA outline = esp_widget_get_colour(self, "accent_color", 1);
  cairo_save(cr);
  esp_trace_rounded(cr, &box, RADIUS);
  cairo_clip(cr);
  gdk_cairo_set_source_rgba(cr, &ground);
  cairo_paint(cr);
  gdk_cairo_set_source_rgba(cr, &fill);
  cairo_rectangle(cr, box.origin.x, box.origin.y, box.size.width * node->fraction, BOX_HEIGHT);
  cairo_fill(cr);
  if (node->fraction > 0 && node->fraction < 1) {
    gdk_cairo_set_source_rgba(cr, &outline);
    cairo_set_line_width(cr, 3);
    esp_trace_rounded(cr, &box, RADIUS);
    cairo_stroke(cr);
  }
  cairo_restore(cr);

  if (!is_chain(self) && node->dice < 0)
    return;
  g_autofree char *text =
      is_chain(self) ? g_strdup_printf("%u", node->level) : g_strdup_printf("%.3f", node->dice);
  const GdkRGBA ink = esp_widget_get_ink(self, node->fraction > 0 ? 1 : 0.6f);
  graphene_point_t centre;
  graphene_rect_get_center(&box, &centre);
  gdk_cairo_set_source_rgba(cr, &ink);
  esp_widget_draw_text(self, cr, text, centre, (graphene_point_t){0.5f, 0.5f});
}

static void esp_learning_tree_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  EspLearningTree *self = ESP_LEARNING_TREE(widget);
  cairo_t *cr = esp_widget_begin_drawing(widget, snapshot);
  cairo_set_line_width(cr, 1.5);
  for (guint i = 0; i < self->nodes->len; i++) {
    draw_link(self, cr, i);
    draw_node(self, cr, i);
  }
  cairo_destroy(cr);
}

static void esp_learning_tree_finalize(GObject *object) {
  g_array_unref(ESP_LEARNING_TREE(object)->nodes);
  G_OBJECT_CLASS(esp_learning_tree_parent_class)->finalize(object);
}

static void esp_learning_tree_class_init(EspLearningTreeClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_learning_tree_finalize;
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  widget_class->snapshot = esp_learning_tree_snapshot;
  widget_class->query_tooltip = esp_learning_tree_query_tooltip;
  gtk_widget_class_set_css_name(widget_class, "plot");
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void esp_learning_tree_init(EspLearningTree *self) {
  self->nodes = g_array_new(FALSE, FALSE, sizeof(EspLearningNode));
  gtk_widget_set_has_tooltip(GTK_WIDGET(self), TRUE);
}
