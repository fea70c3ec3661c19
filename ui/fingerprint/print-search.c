#include "fingerprint/print-pages.h"

#include <glib/gi18n.h>

#include "fingerprint/match.h"
#include "fingerprint/print-view.h"
#include "subjects/figure.h"
#include "subjects/path-button.h"
#include "widgets.h"

#define MOST_HITS 50

typedef struct {
  EspPrintRecipe recipe;
  EspShownPrint probe;
  GStrv sources;
  guint revision;
  EspCollection **shelf; /* a counted box, which searches of the same prints share; or NULL */
  GArray *hits;          /* without the probe's own file; NULL if that has no print */
} Job;

struct _EspPrintSearch {
  EspToolPage parent_instance;
  EspPathButton *probe;
  EspPathButton *folder;
  EspFigure *figure;
  GtkLabel *verdict;
  GtkLabel *facts;
  GtkListBox *hits;
  GtkLabel *omissions;
};

G_DEFINE_FINAL_TYPE(EspPrintSearch, esp_print_search, ESP_TYPE_TOOL_PAGE)

static void clear_shelf(gpointer shelf) {
  esp_collection_free(*(EspCollection **)shelf);
}

static void clear_job(gpointer data) {
  Job *job = data;
  esp_print_recipe_clear(&job->recipe);
  esp_shown_print_clear(&job->probe);
  g_strfreev(job->sources);
  if (job->shelf != NULL)
    g_atomic_rc_box_release_full((gpointer)job->shelf, clear_shelf);
  g_clear_pointer(&job->hits, g_array_unref);
}

static gboolean fill_shelf(Job *job, EspRunner *runner, const EspLoading *loading, GError **error) {
  g_auto(GStrv) files = esp_collection_list((const char *const *)job->sources, error);
  EspCollection *collection =
      files != NULL ? esp_collection_load(runner, job->recipe.pipeline, (const char *const *)files,
                                          job->recipe.dpi, loading, error)
                    : NULL;
  if (collection == NULL)
    return FALSE;
  job->shelf = g_atomic_rc_box_new(EspCollection *);
  *job->shelf = collection;
  return TRUE;
}

static const char *find_hit(const Job *job, guint rank) {
  return (*job->shelf)->paths->pdata[g_array_index(job->hits, EspHit, rank).index];
}

static gboolean run_job(gpointer data, EspRunner *runner, const EspLoading *loading,
                        GError **error) {
  Job *job = data;
  if (!esp_shown_print_load(&job->probe, runner, &job->recipe, loading->cancellable, error))
    return FALSE;
  if (job->probe.print == NULL)
    return TRUE;
  if (job->shelf == NULL && !fill_shelf(job, runner, loading, error))
    return FALSE;
  job->hits =
      esp_collection_search(runner, *job->shelf, job->probe.print, loading->cancellable, error);
  for (guint rank = job->hits != NULL ? job->hits->len : 0; rank-- > 0;)
    if (g_str_equal(find_hit(job, rank), job->probe.path))
      g_array_remove_index(job->hits, rank);
  return job->hits != NULL;
}

static gpointer ask(EspToolPage *page) {
  EspPrintSearch *self = ESP_PRINT_SEARCH(page);
  const char *path = esp_path_button_get_path_or_selected(self->probe);
  g_auto(GStrv) sources = esp_print_dup_sources(esp_tool_page_get_library(page),
                                                esp_path_button_get_path(self->folder));
  if (path == NULL || sources == NULL) {
    esp_tool_page_explain(page, _("Nothing to Search"),
                          _("Open a folder of prints, or choose a print and a folder above."));
    return NULL;
  }
  Job job = {esp_print_view_copy_recipe(page),
             {g_strdup(path)},
             g_steal_pointer(&sources),
             esp_tool_page_get_revision(page)};
  const Job *last = esp_tool_page_get_answer(page);
  if (last != NULL && last->shelf != NULL && last->revision == job.revision &&
      g_strv_equal((const char *const *)last->sources, (const char *const *)job.sources))
    job.shelf = g_atomic_rc_box_acquire(last->shelf);
  return g_atomic_rc_box_dup(sizeof job, &job);
}

static void draw(gpointer self, cairo_t *cr, double unit) {
  esp_print_draw_minutiae(cr, unit, ((const Job *)esp_tool_page_get_answer(self))->probe.print);
}

static GtkWidget *make_row(const Job *job, guint rank) {
  const float score = g_array_index(job->hits, EspHit, rank).score;
  const gboolean matches = score >= ESP_MATCH_THRESHOLD;
  g_autofree char *name = g_filename_display_basename(find_hit(job, rank));
  g_autofree char *title = g_strdup_printf("%u. %s", rank + 1, name);
  g_autofree char *text = g_strdup_printf(matches ? _("Match, %.1f") : "%.1f", score);
  g_autofree char *odds = esp_match_describe(score);
  AdwActionRow *row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "title-lines", 1,
                                   "activatable", TRUE, "tooltip-text", odds, NULL);
  adw_preferences_row_set_title(ADW_PREFERENCES_ROW(row), title);
  GtkWidget *label = gtk_label_new(text);
  gtk_widget_add_css_class(label, "numeric");
  gtk_widget_add_css_class(label, matches ? "heading" : "dim-label");
  adw_action_row_add_suffix(row, label);
  adw_action_row_add_suffix(row, gtk_image_new_from_icon_name("go-next-symbolic"));
  return GTK_WIDGET(row);
}

static void show_hits(EspPrintSearch *self, const Job *job) {
  guint matches = 0;
  for (guint rank = 0; rank < job->hits->len; rank++) {
    matches += g_array_index(job->hits, EspHit, rank).score >= ESP_MATCH_THRESHOLD;
    if (rank < MOST_HITS)
      gtk_list_box_append(self->hits, make_row(job, rank));
  }
  g_autofree char *name = g_filename_display_basename(job->probe.path);
  g_autofree char *verdict = g_strdup_printf(ngettext("%u match", "%u matches", matches), matches);
  g_autofree char *facts =
      g_strdup_printf(ngettext("“%s” against %u other print.",
                               "“%s” against %u other prints, the best first.", job->hits->len),
                      name, job->hits->len);
  g_autofree char *omissions = esp_print_describe_omissions(*job->shelf);
  gtk_label_set_text(self->verdict, matches > 0 ? verdict : _("No match"));
  gtk_label_set_text(self->facts, facts);
  esp_label_show_text(self->omissions, omissions);
}

static void show(EspToolPage *page, gpointer data, gpointer previous) {
  EspPrintSearch *self = ESP_PRINT_SEARCH(page);
  const Job *job = data;
  esp_figure_show(self->figure, job->probe.texture, job->probe.size.width, job->probe.size.height);
  for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(self->hits, 0)) != NULL;)
    gtk_list_box_remove(self->hits, GTK_WIDGET(row));
  gtk_widget_set_visible(GTK_WIDGET(self->hits), job->hits != NULL && job->hits->len > 0);
  if (job->hits != NULL) {
    show_hits(self, job);
    return;
  }
  g_autofree char *advice = esp_print_explain_absence(job->probe.path);
  gtk_label_set_text(self->verdict, _("No print found"));
  gtk_label_set_text(self->facts, advice);
  esp_label_show_text(self->omissions, NULL);
}

static void on_hit_activated(EspPrintSearch *self, GtkListBoxRow *row) {
  const Job *job = esp_tool_page_get_answer(self);
  esp_print_view_compare(self, job->probe.path,
                         find_hit(job, (guint)gtk_list_box_row_get_index(row)));
}

static void on_selected(EspToolPage *page) {
  esp_path_button_set_path(ESP_PRINT_SEARCH(page)->probe, NULL);
}

static void esp_print_search_class_init(EspPrintSearchClass *klass) {
  EspToolPageClass *page_class = ESP_TOOL_PAGE_CLASS(klass);
  page_class->job = (EspJobKind){run_job, clear_job};
  page_class->ask = ask;
  page_class->show = show;
  page_class->selected = on_selected;
  g_type_ensure(ESP_TYPE_FIGURE);
  g_type_ensure(ESP_TYPE_PATH_BUTTON);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              ESP_RESOURCE("fingerprint/print-search.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspPrintSearch, probe);
  gtk_widget_class_bind_template_child(widget_class, EspPrintSearch, folder);
  gtk_widget_class_bind_template_child(widget_class, EspPrintSearch, figure);
  gtk_widget_class_bind_template_child(widget_class, EspPrintSearch, verdict);
  gtk_widget_class_bind_template_child(widget_class, EspPrintSearch, facts);
  gtk_widget_class_bind_template_child(widget_class, EspPrintSearch, hits);
  gtk_widget_class_bind_template_child(widget_class, EspPrintSearch, omissions);
  gtk_widget_class_bind_template_callback(widget_class, on_hit_activated);
  gtk_widget_class_bind_template_callback(widget_class, esp_tool_page_refresh);
  gtk_widget_class_bind_template_callback(widget_class, esp_tool_page_revise);
}

static void esp_print_search_init(EspPrintSearch *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  esp_figure_set_draw_func(self->figure, draw, self);
  esp_path_button_set_up(self->probe, GTK_FILE_CHOOSER_ACTION_OPEN,
                         _("Choose the Image or Template to Look For"), _("Selected Image"));
  esp_path_button_set_up(self->folder, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
                         _("Choose the Folder to Search"), _("All Open Images"));
}
