#include "fingerprint/print-pages.h"

#include <glib/gi18n.h>
#include <math.h>

#include "errors.h"
#include "fingerprint/pipeline.h"
#include "fingerprint/print-layers.h"
#include "fingerprint/print-view.h"
#include "fingerprint/scan.h"
#include "fingerprint/template-files.h"
#include "glyphs.h"
#include "image/files.h"
#include "image/io.h"
#include "model/render.h"
#include "subjects/figure.h"
#include "subjects/path-button.h"
#include "widgets.h"
#include "window/dialogs.h"

typedef struct {
  EspPrintRecipe recipe;
  char *path;
  EspResolution resolution;
  gboolean assumed; /* nothing gave the resolution */
  EspAnalysis *analysis;
  GStrv names;         /* of the backgrounds */
  GPtrArray *textures; /* one for each name */
  GdkTexture *mask;
  GdkTexture *quality;
} Job;

struct _EspPrintAnalyse {
  EspToolPage parent_instance;
  EspPathButton *source;
  EspFigure *figure;
  GtkLabel *verdict;
  GtkLabel *facts;
  GtkDropDown *background;
  GtkCheckButton *flow;
  GtkCheckButton *minutiae;
  GtkCheckButton *points;
  GtkCheckButton *mask;
  GtkCheckButton *quality;
};

G_DEFINE_FINAL_TYPE(EspPrintAnalyse, esp_print_analyse, ESP_TYPE_TOOL_PAGE)

static void clear_job(gpointer data) {
  Job *job = data;
  esp_print_recipe_clear(&job->recipe);
  g_free(job->path);
  g_clear_pointer(&job->analysis, esp_analysis_free);
  g_strfreev(job->names);
  g_clear_pointer(&job->textures, g_ptr_array_unref);
  g_clear_object(&job->mask);
  g_clear_object(&job->quality);
}

static void render(Job *job) {
  const EspAnalysis *analysis = job->analysis;
  g_autoptr(GStrvBuilder) names = g_strv_builder_new();
  job->textures = g_ptr_array_new_with_free_func(g_object_unref);
  g_strv_builder_add(names, _("original"));
  g_ptr_array_add(job->textures,
                  esp_render_picture(analysis->image, (EspRange){0, analysis->image->white}));
  for (guint i = 0; i < analysis->results->len; i++) {
    const EspResult *result = analysis->results->pdata[i];
    if (result->image == NULL)
      continue;
    g_strv_builder_add(names, result->name);
    g_ptr_array_add(job->textures, result->image->classes > 0
                                       ? esp_render_labels(result->image, NULL)
                                       : esp_render_picture(result->image, (EspRange){0, 1}));
  }
  job->names = g_strv_builder_end(names);
  job->mask = esp_print_render_mask(analysis);
  job->quality = esp_print_render_quality(analysis);
}

static gboolean run_job(gpointer data, EspRunner *runner, const EspLoading *loading,
                        GError **error) {
  Job *job = data;
  g_autoptr(EspImage) scan = esp_image_load(job->path, error);
  g_autoptr(EspImage) image =
      scan != NULL ? esp_scan_rescale(runner, scan, job->recipe.dpi, loading->cancellable, error)
                   : NULL;
  if (image == NULL)
    return FALSE;
  job->resolution = esp_scan_get_resolution(scan, job->recipe.dpi);
  job->assumed = job->recipe.dpi == 0 && job->resolution.x != scan->resolution.x;
  job->analysis =
      esp_analysis_new(runner, job->recipe.pipeline, image, loading->cancellable, error);
  if (job->analysis != NULL)
    render(job);
  return job->analysis != NULL;
}

static gpointer ask(EspToolPage *page) {
  const char *path = esp_path_button_get_path_or_selected(ESP_PRINT_ANALYSE(page)->source);
  if (path == NULL) {
    esp_tool_page_explain(page, _("No Print"), _("Open or drop the image of a fingerprint."));
    return NULL;
  }
  if (esp_template_is_file(path)) {
    esp_tool_page_explain(
        page, _("Not an Image"),
        _("A template has no stages to show. It can be used in Compare and Search."));
    return NULL;
  }
  Job job = {esp_print_view_copy_recipe(page), g_strdup(path)};
  return g_atomic_rc_box_dup(sizeof job, &job);
}

static void draw(gpointer user_data, cairo_t *cr, double unit) {
  EspPrintAnalyse *self = user_data;
  const EspAnalysis *analysis = ((const Job *)esp_tool_page_get_answer(self))->analysis;
  if (gtk_check_button_get_active(self->flow))
    esp_print_draw_flow(cr, unit, analysis);
  if (gtk_check_button_get_active(self->minutiae))
    esp_print_draw_minutiae(cr, unit, analysis->print);
  if (gtk_check_button_get_active(self->points) && analysis->points != NULL)
    esp_glyphs_draw_table(cr, unit, analysis->points);
}

static void show_layers(EspPrintAnalyse *self) {
  const Job *job = esp_tool_page_get_answer(self);
  const guint chosen = gtk_drop_down_get_selected(self->background);
  if (job == NULL || chosen >= job->textures->len)
    return;
  const EspImage *image = job->analysis->image;
  const graphene_rect_t area = {.size = {(float)image->width, (float)image->height}};
  esp_figure_reset(self->figure, area.size.width, area.size.height);
  esp_figure_add(self->figure, job->textures->pdata[chosen], area);
  if (gtk_check_button_get_active(self->quality) && job->quality != NULL)
    esp_figure_add(self->figure, job->quality, area);
  if (gtk_check_button_get_active(self->mask) && job->mask != NULL)
    esp_figure_add(self->figure, job->mask, area);
}

static void list_backgrounds(EspPrintAnalyse *self, const Job *job, const Job *previous) {
  const char *const *names = (const char *const *)job->names;
  if (previous != NULL && g_strv_equal(names, (const char *const *)previous->names))
    return;
  g_autoptr(GtkStringList) list = gtk_string_list_new(names);
  gtk_drop_down_set_model(self->background, G_LIST_MODEL(list));
}

static void show_facts(EspPrintAnalyse *self, const Job *job) {
  const EspAnalysis *analysis = job->analysis;
  g_autoptr(GString) facts = g_string_new(NULL);
  if (analysis->print == NULL) {
    g_autofree char *advice = esp_print_explain_absence(job->path);
    gtk_label_set_text(self->verdict, _("No print found"));
    g_string_append_printf(facts, "%s\n", advice);
  } else {
    gtk_label_set_text(self->verdict, analysis->classified ? esp_henry_label(analysis->henry)
                                                           : _("Class unknown"));
    if (!analysis->classified)
      g_string_append(
          facts,
          _("Too little of the pattern around cores and deltas was found to tell the class.\n\n"));
    g_string_append_printf(facts, _("Minutiae: %u\n"), analysis->print->count);
  }
  if (!isnan(analysis->quality))
    g_string_append_printf(facts, _("Quality: %.0f of 100\n"), analysis->quality);
  const char *given = job->recipe.dpi > 0 ? _("as typed") : _("from the file");
  g_string_append_printf(facts, _("Resolution: %.0f dpi, %s"), job->resolution.x,
                         job->assumed ? _("assumed") : given);
  gtk_label_set_text(self->facts, facts->str);
}

static void show(EspToolPage *page, gpointer data, gpointer previous) {
  EspPrintAnalyse *self = ESP_PRINT_ANALYSE(page);
  const Job *job = data;
  list_backgrounds(self, job, previous);
  show_layers(self);
  show_facts(self, job);
  gtk_widget_set_sensitive(GTK_WIDGET(self->mask), job->mask != NULL);
  gtk_widget_set_sensitive(GTK_WIDGET(self->quality), job->quality != NULL);
  gtk_widget_set_sensitive(GTK_WIDGET(self->points), job->analysis->points != NULL);
  gtk_widget_set_sensitive(GTK_WIDGET(self->flow),
                           esp_analysis_get_picture(job->analysis, ESP_PRINT_ANGLE) != NULL);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "print.save-template",
                                job->analysis->print != NULL);
}

static void on_selected(EspToolPage *page) {
  esp_path_button_set_path(ESP_PRINT_ANALYSE(page)->source, NULL);
}

static char *write_template(gconstpointer data, const char *path, GError **error) {
  const EspTemplate *print = ((const Job *)data)->analysis->print;
  if (print == NULL)
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_VALUE, _("No print found"));
  return print != NULL && esp_template_save(print, path, error) ? g_strdup(path) : NULL;
}

/* Into a new folder, so that nothing is replaced. */
static char *write_stages(gconstpointer data, const char *parent, GError **error) {
  const Job *job = data;
  g_autofree char *stem = esp_files_stem(job->path);
  g_autofree char *folder = esp_answer_name_folder(parent, stem);
  return esp_analysis_save(job->analysis, folder, stem, error) ? g_steal_pointer(&folder) : NULL;
}

static void save_template(GtkWidget *widget, const char *action, GVariant *parameter) {
  const Job *job = esp_tool_page_get_answer(widget);
  g_autofree char *name = esp_answer_suggest_name(job->path, ".iso");
  const EspChooser chooser = {GTK_FILE_CHOOSER_ACTION_SAVE, _("Save the Template as .iso or .xyt"),
                              .name = name, .suffix = ".iso"};
  esp_tool_page_save(widget, &chooser, write_template);
}

static void save_stages(GtkWidget *widget, const char *action, GVariant *parameter) {
  const EspChooser chooser = {GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
                              _("Choose Where to Make the Folder of Stages"), _("_Save")};
  esp_tool_page_save(widget, &chooser, write_stages);
}

static void esp_print_analyse_class_init(EspPrintAnalyseClass *klass) {
  EspToolPageClass *page_class = ESP_TOOL_PAGE_CLASS(klass);
  page_class->job = (EspJobKind){run_job, clear_job};
  page_class->ask = ask;
  page_class->show = show;
  page_class->selected = on_selected;
  g_type_ensure(ESP_TYPE_FIGURE);
  g_type_ensure(ESP_TYPE_PATH_BUTTON);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              ESP_RESOURCE("fingerprint/print-analyse.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspPrintAnalyse, source);
  gtk_widget_class_bind_template_child(widget_class, EspPrintAnalyse, figure);
  gtk_widget_class_bind_template_child(widget_class, EspPrintAnalyse, verdict);
  gtk_widget_class_bind_template_child(widget_class, EspPrintAnalyse, facts);
  gtk_widget_class_bind_template_child(widget_class, EspPrintAnalyse, background);
  gtk_widget_class_bind_template_child(widget_class, EspPrintAnalyse, flow);
  gtk_widget_class_bind_template_child(widget_class, EspPrintAnalyse, minutiae);
  gtk_widget_class_bind_template_child(widget_class, EspPrintAnalyse, points);
  gtk_widget_class_bind_template_child(widget_class, EspPrintAnalyse, mask);
  gtk_widget_class_bind_template_child(widget_class, EspPrintAnalyse, quality);
  gtk_widget_class_bind_template_callback(widget_class, show_layers);
  gtk_widget_class_bind_template_callback(widget_class, esp_tool_page_refresh);
  gtk_widget_class_install_action(widget_class, "print.save-template", NULL, save_template);
  gtk_widget_class_install_action(widget_class, "print.save-stages", NULL, save_stages);
}

static void esp_print_analyse_init(EspPrintAnalyse *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  esp_figure_set_draw_func(self->figure, draw, self);
  esp_path_button_set_up(self->source, GTK_FILE_CHOOSER_ACTION_OPEN, _("Choose a Print"),
                         _("Selected Image"));
}
