#include "lines/lines-page.h"

#include <glib/gi18n.h>

#include "geometry/lines.h"
#include "glyphs.h"
#include "image/io.h"
#include "model/render.h"
#include "subjects/figure.h"
#include "widgets.h"
#include "window/dialogs.h"

#define END_RADIUS 2.0 /* on screen */
#define MOST_ENDS 2000 /* segments in view; more dots would hide them */

typedef struct {
  EspGraph *pipeline;
  char *path;
  EspLines *lines;
  GdkTexture *texture;
} Job;

struct _EspLinesPage {
  EspToolPage parent_instance;
  EspFigure *figure;
  GtkLabel *count;
  GtkCheckButton *picture;
};

G_DEFINE_FINAL_TYPE(EspLinesPage, esp_lines_page, ESP_TYPE_TOOL_PAGE)

static void clear_job(gpointer data) {
  Job *job = data;
  esp_graph_free(job->pipeline);
  g_free(job->path);
  g_clear_pointer(&job->lines, esp_lines_free);
  g_clear_object(&job->texture);
}

static gboolean run_job(gpointer data, EspRunner *runner, const EspLoading *loading,
                        GError **error) {
  Job *job = data;
  g_autoptr(EspImage) image = esp_image_load(job->path, error);
  if (image != NULL)
    job->lines = esp_lines_find(runner, job->pipeline, image, loading->cancellable, error);
  if (job->lines == NULL)
    return FALSE;
  job->texture = esp_render_picture(job->lines->picture, (EspRange){0, job->lines->picture->white});
  return TRUE;
}

static gpointer ask(EspToolPage *page) {
  const EspGraph *graph = esp_document_get_graph(esp_tool_page_get_document(page));
  const char *path = esp_tool_page_get_selected(page);
  if (path == NULL) {
    esp_tool_page_explain(page, _("No Image"), _("Open or drop an image to find its lines."));
    return NULL;
  }
  Job job = {esp_lines_find_segments(graph, NULL) != NULL ? esp_graph_copy(graph)
                                                          : esp_lines_pipeline_new(),
             g_strdup(path)};
  return g_atomic_rc_box_dup(sizeof job, &job);
}

/* One path for all that is in view, since a photograph has thousands. */
static void draw(gpointer user_data, cairo_t *cr, double unit) {
  static const GdkRGBA colour = {0.84f, 0.33f, 0, 1};
  static const GdkRGBA end_colour = {0, 0.42f, 0.78f, 1};
  const EspTable *table = ((const Job *)esp_tool_page_get_answer(user_data))->lines->segments;
  double left = 0, top = 0, right = 0, bottom = 0;
  cairo_translate(cr, 0.5, 0.5);
  cairo_clip_extents(cr, &left, &top, &right, &bottom);
  g_autoptr(GPtrArray) visible = g_ptr_array_new();
  for (guint row = 0; row < table->row_count; row++) {
    double *ends = esp_table_row(table, row);
    if (MAX(ends[0], ends[2]) < left || MIN(ends[0], ends[2]) > right ||
        MAX(ends[1], ends[3]) < top || MIN(ends[1], ends[3]) > bottom)
      continue;
    g_ptr_array_add(visible, ends);
    cairo_move_to(cr, ends[0], ends[1]);
    cairo_line_to(cr, ends[2], ends[3]);
  }
  esp_glyph_stroke(cr, unit / 2, &colour, 3);
  for (guint i = 0; visible->len <= MOST_ENDS && i < 2 * visible->len; i++) {
    const double *end = (const double *)visible->pdata[i / 2] + (gsize)i % 2 * 2;
    cairo_new_sub_path(cr);
    cairo_arc(cr, end[0], end[1], END_RADIUS * unit, 0, 2 * G_PI);
  }
  gdk_cairo_set_source_rgba(cr, &end_colour);
  cairo_fill(cr);
}

static void show_picture(EspLinesPage *self) {
  const Job *job = esp_tool_page_get_answer(self);
  if (job == NULL)
    return;
  const EspImage *picture = job->lines->picture;
  esp_figure_show(self->figure, gtk_check_button_get_active(self->picture) ? job->texture : NULL,
                  (float)picture->width, (float)picture->height);
}

static void show(EspToolPage *page, gpointer data, gpointer previous) {
  EspLinesPage *self = ESP_LINES_PAGE(page);
  const guint count = ((const Job *)data)->lines->segments->row_count;
  g_autofree char *text = g_strdup_printf(ngettext("%u segment", "%u segments", count), count);
  gtk_label_set_text(self->count, text);
  show_picture(self);
}

static char *write_lines(gconstpointer data, const char *path, GError **error) {
  return esp_lines_save(((const Job *)data)->lines, path, error) ? g_strdup(path) : NULL;
}

/* The parameter is the file's suffix. */
static void export(GtkWidget *widget, const char *action, GVariant *parameter) {
  const char *suffix = g_variant_get_string(parameter, NULL);
  const Job *job = esp_tool_page_get_answer(widget);
  g_autofree char *ending = g_strconcat("-lines", suffix, NULL);
  g_autofree char *name = esp_answer_suggest_name(job->path, ending);
  const EspChooser chooser = {GTK_FILE_CHOOSER_ACTION_SAVE, _("Export the Segments"), .name = name,
                              .suffix = suffix};
  esp_tool_page_save(widget, &chooser, write_lines);
}

static void esp_lines_page_class_init(EspLinesPageClass *klass) {
  EspToolPageClass *page_class = ESP_TOOL_PAGE_CLASS(klass);
  page_class->job = (EspJobKind){run_job, clear_job};
  page_class->ask = ask;
  page_class->show = show;
  g_type_ensure(ESP_TYPE_FIGURE);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("lines/lines-page.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspLinesPage, figure);
  gtk_widget_class_bind_template_child(widget_class, EspLinesPage, count);
  gtk_widget_class_bind_template_child(widget_class, EspLinesPage, picture);
  gtk_widget_class_bind_template_callback(widget_class, show_picture);
  gtk_widget_class_install_action(widget_class, "lines.export", "s", export);
}

static void esp_lines_page_init(EspLinesPage *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  esp_figure_set_draw_func(self->figure, draw, self);
}
