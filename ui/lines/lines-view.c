#include "lines/lines-view.h"

#include <glib/gi18n.h>

#include "geometry/polygons.h"
#include "inspector/param-row.h"
#include "lines/lines-page.h"
#include "widgets.h"

#define DEMO_SEED 1

struct _EspLinesView {
  AdwBin parent_instance;
  EspToolPage *page;
  GtkListBox *rows;
  GtkWidget *adopt;
  GtkLabel *note;
  EspDocument *document;
  char *row_nodes; /* the ids of the nodes that the rows are for */
};

G_DEFINE_FINAL_TYPE(EspLinesView, esp_lines_view, ADW_TYPE_BIN)

static gboolean has_segments(const EspGraph *graph) {
  return esp_lines_find_segments(graph, NULL) != NULL;
}

static void add_rows(EspLinesView *self, const EspNode *node) {
  for (guint i = 0; node != NULL && node->op->params[i].id != NULL; i++)
    gtk_list_box_append(self->rows, GTK_WIDGET(esp_param_row_new(self->document, node, i)));
}

/* The rows edit the canvas's own nodes. Those that still apply stay, and keep the focus. */
static void update_rows(EspLinesView *self) {
  EspNode *segments = esp_lines_find_segments(esp_document_get_graph(self->document), NULL);
  const EspNode *canny = segments != NULL ? esp_lines_find_canny(segments) : NULL;
  g_autofree char *nodes =
      g_strjoin(" ", segments != NULL ? segments->id : "", canny != NULL ? canny->id : "", NULL);
  GtkListBoxRow *row = NULL;
  if (g_strcmp0(nodes, self->row_nodes) == 0) {
    for (int i = 0; (row = gtk_list_box_get_row_at_index(self->rows, i)) != NULL; i++)
      esp_param_row_update(ESP_PARAM_ROW(row));
    return;
  }
  g_free(self->row_nodes);
  self->row_nodes = g_steal_pointer(&nodes);
  while ((row = gtk_list_box_get_row_at_index(self->rows, 0)) != NULL) {
    esp_param_row_retire(ESP_PARAM_ROW(row));
    gtk_list_box_remove(self->rows, GTK_WIDGET(row));
  }
  add_rows(self, segments);
  add_rows(self, canny);
  gtk_widget_set_visible(GTK_WIDGET(self->rows), segments != NULL);
  gtk_widget_set_visible(self->adopt, segments == NULL);
  gtk_label_set_text(self->note, segments != NULL
                                     ? _("Using the pipeline on the canvas.")
                                     : _("Using the default pipeline. To change its values, put it "
                                         "on the canvas."));
}

static GtkWidget *make_view(EspDocument *document, EspEngine *engine) {
  EspLinesView *self = g_object_new(ESP_TYPE_LINES_VIEW, NULL);
  self->document = g_object_ref(document);
  esp_tool_page_set_models(self->page, document, engine);
  g_signal_connect_object(document, "changed", G_CALLBACK(update_rows), self, G_CONNECT_SWAPPED);
  update_rows(self);
  return GTK_WIDGET(self);
}

static gboolean write_demo(const char *folder, const EspLoading *loading, GError **error) {
  return esp_polygons_write(folder, DEMO_SEED, loading, error);
}

const EspSubject esp_subject_lines = {
    .id = "lines",
    .template_name = N_("Line Segments"),
    .summary = N_("From Edges to Straight Lines, as CSV or SVG"),
    .view_name = N_("Lines"),
    .demo_notice = N_("Demo: these polygons are synthetic, drawn by Espalier"),
    .make_pipeline = esp_lines_pipeline_new,
    .first_node = "segments",
    .write_demo = write_demo,
    .suits = has_segments,
    .make_view = make_view,
};

static void esp_lines_view_finalize(GObject *object) {
  EspLinesView *self = ESP_LINES_VIEW(object);
  g_object_unref(self->document);
  g_free(self->row_nodes);
  G_OBJECT_CLASS(esp_lines_view_parent_class)->finalize(object);
}

static void esp_lines_view_class_init(EspLinesViewClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_lines_view_finalize;
  g_type_ensure(ESP_TYPE_LINES_PAGE);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("lines/lines-view.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspLinesView, page);
  gtk_widget_class_bind_template_child(widget_class, EspLinesView, rows);
  gtk_widget_class_bind_template_child(widget_class, EspLinesView, adopt);
  gtk_widget_class_bind_template_child(widget_class, EspLinesView, note);
}

static void esp_lines_view_init(EspLinesView *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
