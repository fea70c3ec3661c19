#include "fingerprint/print-pages.h"

#include <glib/gi18n.h>

#include "fingerprint/print-view.h"
#include "fingerprint/trial.h"
#include "subjects/path-button.h"
#include "subjects/rates-chart.h"
#include "widgets.h"
#include "window/dialogs.h"

typedef struct {
  EspPrintRecipe recipe;
  GStrv sources;
  guint revision;
  EspCollection *collection;
  EspTrial *trial;
} Job;

struct _EspPrintEvaluate {
  EspToolPage parent_instance;
  EspPathButton *folder;
  EspRatesChart *chart;
  GtkLabel *verdict;
  GtkLabel *facts;
  GtkLabel *rates;
  GtkLabel *omissions;
};

G_DEFINE_FINAL_TYPE(EspPrintEvaluate, esp_print_evaluate, ESP_TYPE_TOOL_PAGE)

static void clear_job(gpointer data) {
  Job *job = data;
  esp_print_recipe_clear(&job->recipe);
  g_strfreev(job->sources);
  g_clear_pointer(&job->collection, esp_collection_free);
  g_clear_pointer(&job->trial, esp_trial_free);
}

static gboolean run_job(gpointer data, EspRunner *runner, const EspLoading *loading,
                        GError **error) {
  Job *job = data;
  g_auto(GStrv) files = esp_collection_list((const char *const *)job->sources, error);
  const char *const *names = (const char *const *)files;
  if (files == NULL || !esp_trial_check_names(names, g_strv_length(files), error))
    return FALSE;
  job->collection =
      esp_collection_load(runner, job->recipe.pipeline, names, job->recipe.dpi, loading, error);
  if (job->collection != NULL)
    job->trial = esp_trial_new(runner, job->collection, loading, error);
  return job->trial != NULL;
}

static gpointer ask(EspToolPage *page) {
  GStrv sources = esp_print_dup_sources(esp_tool_page_get_library(page),
                                        esp_path_button_get_path(ESP_PRINT_EVALUATE(page)->folder));
  if (sources == NULL) {
    esp_tool_page_explain(page, _("Nothing to Evaluate"),
                          _("Open or choose a folder of prints that are named by finger and "
                            "impression, such as 101_1.png."));
    return NULL;
  }
  Job job = {esp_print_view_copy_recipe(page), sources, esp_tool_page_get_revision(page)};
  return g_atomic_rc_box_dup(sizeof job, &job);
}

static void show_rates(EspPrintEvaluate *self, const EspRates *rates) {
  static const double limits[] = {0.01, 0.001, 0};
  const EspRates *previous = esp_rates_chart_get_previous(self->chart);
  g_autoptr(GString) text = g_string_new(NULL);
  for (gsize i = 0; i < G_N_ELEMENTS(limits); i++) {
    g_string_append_printf(text, _("%.2f%% at %g%% false"),
                           100 * esp_rates_find(rates, limits[i]).false_rejects, 100 * limits[i]);
    if (previous != NULL)
      g_string_append_printf(text, _(" (was %.2f%%)"),
                             100 * esp_rates_find(previous, limits[i]).false_rejects);
    g_string_append_c(text, '\n');
  }
  gtk_label_set_text(self->rates, g_strchomp(text->str));
}

static void show(EspToolPage *page, gpointer data, gpointer previous) {
  EspPrintEvaluate *self = ESP_PRINT_EVALUATE(page);
  const Job *job = data;
  const Job *last = previous;
  const EspRates *rates = job->trial->rates;
  esp_rates_chart_show(
      self->chart, rates,
      last != NULL && last->revision != job->revision &&
          g_strv_equal((const char *const *)last->sources, (const char *const *)job->sources));
  g_autofree char *verdict = g_strdup_printf(_("EER %.2f%%"), 100 * rates->equal_rate);
  g_autofree char *facts = g_strdup_printf(
      _("Both errors are equally common at a score of %.1f.\n\nPrints: %u\nFingers: %u\n"
        "Pairs of one finger: %zu\nPairs of two fingers: %zu"),
      rates->equal_threshold, job->collection->paths->len, job->trial->fingers, rates->genuine,
      rates->impostors);
  g_autofree char *omissions = esp_print_describe_omissions(job->collection);
  gtk_label_set_text(self->verdict, verdict);
  gtk_label_set_text(self->facts, facts);
  esp_label_show_text(self->omissions, omissions);
  show_rates(self, rates);
}

static char *write_scores(gconstpointer data, const char *path, GError **error) {
  const Job *job = data;
  return esp_trial_save_scores(job->trial, job->collection, path, error) ? g_strdup(path) : NULL;
}

static char *write_curve(gconstpointer data, const char *path, GError **error) {
  return esp_trial_save_curve(((const Job *)data)->trial, path, error) ? g_strdup(path) : NULL;
}

static void export_scores(GtkWidget *widget, const char *action, GVariant *parameter) {
  const EspChooser chooser = {GTK_FILE_CHOOSER_ACTION_SAVE, _("Export the Score of Every Pair"),
                              .name = "scores.csv", .suffix = ".csv"};
  esp_tool_page_save(widget, &chooser, write_scores);
}

static void export_curve(GtkWidget *widget, const char *action, GVariant *parameter) {
  const EspChooser chooser = {GTK_FILE_CHOOSER_ACTION_SAVE, _("Export the DET Curve"),
                              .name = "det.csv", .suffix = ".csv"};
  esp_tool_page_save(widget, &chooser, write_curve);
}

static void esp_print_evaluate_class_init(EspPrintEvaluateClass *klass) {
  EspToolPageClass *page_class = ESP_TOOL_PAGE_CLASS(klass);
  page_class->job = (EspJobKind){run_job, clear_job};
  page_class->ask = ask;
  page_class->show = show;
  g_type_ensure(ESP_TYPE_PATH_BUTTON);
  g_type_ensure(ESP_TYPE_RATES_CHART);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              ESP_RESOURCE("fingerprint/print-evaluate.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspPrintEvaluate, folder);
  gtk_widget_class_bind_template_child(widget_class, EspPrintEvaluate, chart);
  gtk_widget_class_bind_template_child(widget_class, EspPrintEvaluate, verdict);
  gtk_widget_class_bind_template_child(widget_class, EspPrintEvaluate, facts);
  gtk_widget_class_bind_template_child(widget_class, EspPrintEvaluate, rates);
  gtk_widget_class_bind_template_child(widget_class, EspPrintEvaluate, omissions);
  gtk_widget_class_bind_template_callback(widget_class, esp_tool_page_refresh);
  gtk_widget_class_install_action(widget_class, "trial.export-scores", NULL, export_scores);
  gtk_widget_class_install_action(widget_class, "trial.export-curve", NULL, export_curve);
}

static void esp_print_evaluate_init(EspPrintEvaluate *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  esp_path_button_set_up(self->folder, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
                         _("Choose the Folder to Evaluate"), _("All Open Images"));
}
