#include "fingerprint/print-view.h"

#include <glib/gi18n.h>

#include "fingerprint/pipeline.h"
#include "fingerprint/print-pages.h"
#include "fingerprint/scan.h"
#include "fingerprint/synthetic.h"
#include "widgets.h"

#define DEMO_SEED 1

struct _EspPrintView {
  AdwBin parent_instance;
  GtkStack *pages;
  EspPrintCompare *compare;
  GtkCheckButton *own_dpi;
  GtkSpinButton *dpi;
  GtkLabel *pipeline_note;
  GtkWidget *adopt;
  EspDocument *document;
};

G_DEFINE_FINAL_TYPE(EspPrintView, esp_print_view, ADW_TYPE_BIN)

static EspPrintView *find_view(gpointer page) {
  return ESP_PRINT_VIEW(gtk_widget_get_ancestor(page, ESP_TYPE_PRINT_VIEW));
}

/* A pipeline that is half rewired still counts: its error says more than another's results. */
static gboolean has_minutiae(const EspGraph *graph) {
  return esp_subject_has_output(graph, "minutiae");
}

EspPrintRecipe esp_print_view_copy_recipe(gpointer page) {
  EspPrintView *self = find_view(page);
  const EspGraph *graph = esp_document_get_graph(self->document);
  const gboolean typed = gtk_check_button_get_active(self->own_dpi);
  return (EspPrintRecipe){has_minutiae(graph) ? esp_graph_copy(graph) : esp_print_pipeline_new(),
                          typed ? gtk_spin_button_get_value(self->dpi) : 0};
}

void esp_print_view_compare(gpointer page, const char *first, const char *second) {
  EspPrintView *self = find_view(page);
  esp_print_compare_set_paths(self->compare, first, second);
  gtk_stack_set_visible_child(self->pages, GTK_WIDGET(self->compare));
}

static void on_dpi_changed(EspPrintView *self) {
  for (GtkWidget *page = gtk_widget_get_first_child(GTK_WIDGET(self->pages)); page != NULL;
       page = gtk_widget_get_next_sibling(page))
    esp_tool_page_revise(ESP_TOOL_PAGE(page));
}

static void update_note(EspPrintView *self) {
  const gboolean own = has_minutiae(esp_document_get_graph(self->document));
  gtk_widget_set_visible(self->adopt, !own);
  gtk_label_set_text(
      self->pipeline_note,
      own ? _("Using the pipeline on the canvas. Not validated for casework.")
          : _("Using the default pipeline, since the canvas has no Minutiae output. Not validated "
              "for casework."));
}

static GtkWidget *make_view(EspDocument *document, EspEngine *engine) {
  EspPrintView *self = g_object_new(ESP_TYPE_PRINT_VIEW, NULL);
  self->document = g_object_ref(document);
  for (GtkWidget *page = gtk_widget_get_first_child(GTK_WIDGET(self->pages)); page != NULL;
       page = gtk_widget_get_next_sibling(page))
    esp_tool_page_set_models(ESP_TOOL_PAGE(page), document, engine);
  g_signal_connect_object(document, "changed", G_CALLBACK(update_note), self, G_CONNECT_SWAPPED);
  update_note(self);
  return GTK_WIDGET(self);
}

static gboolean write_demo(const char *folder, const EspLoading *loading, GError **error) {
  return esp_synthetic_prints_write(folder, ESP_DEMO_FINGERS, ESP_DEMO_IMPRESSIONS, DEMO_SEED,
                                    loading, error);
}

const EspSubject esp_subject_fingerprints = {
    .id = "fingerprints",
    .template_name = N_("Fingerprint"),
    .summary = N_("From a Scan to Flow Field, Minutiae and a Match"),
    .view_name = N_("Fingerprints"),
    .demo_notice = N_("Demo: these prints are synthetic, drawn by Espalier"),
    .make_pipeline = esp_print_pipeline_new,
    .first_node = "minutiae",
    .write_demo = write_demo,
    .suits = has_minutiae,
    .make_view = make_view,
};

static void esp_print_view_finalize(GObject *object) {
  g_object_unref(ESP_PRINT_VIEW(object)->document);
  G_OBJECT_CLASS(esp_print_view_parent_class)->finalize(object);
}

static void esp_print_view_class_init(EspPrintViewClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_print_view_finalize;
  g_type_ensure(ESP_TYPE_PRINT_ANALYSE);
  g_type_ensure(ESP_TYPE_PRINT_COMPARE);
  g_type_ensure(ESP_TYPE_PRINT_SEARCH);
  g_type_ensure(ESP_TYPE_PRINT_EVALUATE);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              ESP_RESOURCE("fingerprint/print-view.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspPrintView, pages);
  gtk_widget_class_bind_template_child(widget_class, EspPrintView, compare);
  gtk_widget_class_bind_template_child(widget_class, EspPrintView, own_dpi);
  gtk_widget_class_bind_template_child(widget_class, EspPrintView, dpi);
  gtk_widget_class_bind_template_child(widget_class, EspPrintView, pipeline_note);
  gtk_widget_class_bind_template_child(widget_class, EspPrintView, adopt);
}

static void esp_print_view_init(EspPrintView *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_spin_button_set_range(self->dpi, ESP_LOWEST_DPI, ESP_HIGHEST_DPI);
  gtk_spin_button_set_increments(self->dpi, 50, 250);
  gtk_spin_button_set_value(self->dpi, ESP_PRINT_DPI);
  g_signal_connect_object(self->dpi, "value-changed", G_CALLBACK(on_dpi_changed), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(self->own_dpi, "toggled", G_CALLBACK(on_dpi_changed), self,
                          G_CONNECT_SWAPPED);
}
