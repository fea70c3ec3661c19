#include "evolve/report-page.h"

#include <glib/gi18n.h>

#include "evolve/score-row.h"
#include "widgets.h"

#define USUAL_FOLDS 5

struct _EspReportPage {
  AdwBin parent_instance;
  GtkWidget *banner;
  AdwPreferencesGroup *score_group;
  GtkListBox *scores;
  GtkLabel *basis;
  GtkWidget *worst_group;
  GtkListBox *worst;
  GtkWidget *probability_row;
  GtkWidget *stages_group;
  GtkListBox *stages;
  GtkLabel *stages_note;
  GtkWidget *folds_group;
  GtkSpinButton *fold_count;
  GtkWidget *start_row;
  GtkWidget *progress_row;
  GtkProgressBar *progress;
  GtkListBox *folds;
  GtkListBox *fold_images;
  GtkLabel *folds_note;
  EspReporter *reporter;
};

G_DEFINE_FINAL_TYPE(EspReportPage, esp_report_page, ADW_TYPE_BIN)

static guint image_chosen_signal;

/* An empty list would still draw its frame. */
static void empty(GtkListBox *list) {
  for (GtkListBoxRow *row = NULL; (row = gtk_list_box_get_row_at_index(list, 0)) != NULL;)
    gtk_list_box_remove(list, GTK_WIDGET(row));
  gtk_widget_set_visible(GTK_WIDGET(list), FALSE);
}

static EspScoreRow *add_row(GtkListBox *list, const char *title, const char *subtitle,
                            double dice) {
  EspScoreRow *row = esp_score_row_new(title, subtitle, dice);
  gtk_list_box_append(list, GTK_WIDGET(row));
  gtk_widget_set_visible(GTK_WIDGET(list), TRUE);
  return row;
}

static void add_measures(GtkListBox *list, const char *title, const EspConfusion *confusion) {
  const EspMeasures measures = esp_confusion_measure(confusion);
  g_autofree char *subtitle =
      g_strdup_printf(_("Precision %.2f, recall %.2f"), measures.precision, measures.recall);
  add_row(list, title, subtitle, measures.dice);
}

static void show_worst(GtkListBox *list, const EspRating *rating) {
  empty(list);
  for (guint i = 0; rating != NULL && i < MIN(rating->images->len, ESP_WORST_IMAGES); i++) {
    const EspImageScore *image = &g_array_index(rating->images, EspImageScore, i);
    g_autofree char *name = g_filename_display_basename(image->path);
    g_autofree char *otsu =
        g_strdup_printf(_("Otsu %.3f"), esp_confusion_dice(&image->counts.otsu));
    esp_score_row_set_path(add_row(list, name, otsu, esp_confusion_dice(&image->counts.result)),
                           image->path);
  }
}

/* Shows the problem with a part of the report if there is one, and else `text`. */
static void show_note(EspReportPage *self, GtkLabel *label, EspReportWork part, const char *text) {
  const char *problem = esp_reporter_get_problem(self->reporter, part);
  esp_label_show_text(label, problem != NULL ? problem : text);
  esp_widget_set_class(label, "error", problem != NULL);
}

static char *describe(const EspRating *rating) {
  g_autofree char *basis = esp_rating_describe(rating);
  g_autofree char *otsu = esp_rating_describe_otsu(rating);
  return g_strjoin(" ", basis, otsu, NULL);
}

static void show_rating(EspReportPage *self, const EspRating *rating) {
  const gboolean unseen = rating != NULL && esp_rating_is_unseen(rating);
  adw_preferences_group_set_title(self->score_group,
                                  unseen ? _("Dice on Held-Out Pixels") : _("Dice"));
  empty(self->scores);
  if (rating != NULL) {
    add_measures(self->scores, _("This Pipeline"), &rating->pooled.result);
    add_measures(self->scores, _("Plain Otsu"), &rating->pooled.otsu);
  }
  const char *lack = esp_reporter_is_pending(self->reporter, ESP_REPORT_WORK_RATING)
                         ? _("Scoring…")
                         : _("To score the pipeline, paint labels or choose a folder of masks.");
  g_autofree char *note = rating != NULL ? describe(rating) : g_strdup(lack);
  show_note(self, self->basis, ESP_REPORT_WORK_RATING, note);
  show_worst(self->worst, rating);
  gtk_widget_set_visible(self->worst_group, rating != NULL);
}

static void show_stages(EspReportPage *self, const GArray *stages) {
  empty(self->stages);
  for (guint s = 0; stages != NULL && s < stages->len; s++) {
    const EspContribution *stage = &g_array_index(stages, EspContribution, s);
    const double whole = g_array_index(stages, EspContribution, stages->len - 1).so_far;
    g_autofree char *title = g_strdup_printf(_("Stage %u"), s + 1);
    g_autofree char *subtitle =
        g_strdup_printf(_("%s\n%+.3f without it"), stage->summary, stage->without - whole);
    add_row(self->stages, title, subtitle, stage->so_far);
  }
  const gboolean pending = esp_reporter_is_pending(self->reporter, ESP_REPORT_WORK_STAGES);
  show_note(self, self->stages_note, ESP_REPORT_WORK_STAGES, pending ? _("Measuring…") : NULL);
  gtk_widget_set_visible(self->stages_group,
                         (stages != NULL && stages->len > 0) ||
                             gtk_widget_get_visible(GTK_WIDGET(self->stages_note)));
}

static void add_folds(GtkListBox *list, const EspRating *rating) {
  const EspScatter scatter = esp_rating_scatter(rating, FALSE);
  g_autofree char *deviation = g_strdup_printf(_("Standard deviation %.3f"), scatter.deviation);
  add_row(list, _("Mean of the Folds"), rating->trials->len > 1 ? deviation : NULL, scatter.mean);
  add_row(list, _("Plain Otsu"), NULL, esp_rating_scatter(rating, TRUE).mean);
  for (guint i = 0; i < rating->trials->len; i++) {
    const EspTrial *trial = &g_array_index(rating->trials, EspTrial, i);
    g_autofree char *title = g_strdup_printf(_("Fold %u"), i + 1);
    g_autofree char *size =
        g_strdup_printf(ngettext("%u image", "%u images", trial->images), trial->images);
    add_row(list, title, size, esp_confusion_dice(&trial->counts.result));
  }
}

static void show_folds(EspReportPage *self, const EspReport *report) {
  const gboolean pending = esp_reporter_is_pending(self->reporter, ESP_REPORT_WORK_FOLDS);
  gtk_widget_set_visible(self->folds_group, report->provenance != NULL);
  gtk_widget_set_visible(self->start_row, !pending);
  gtk_widget_set_visible(self->progress_row, pending);
  if (report->provenance != NULL)
    gtk_spin_button_set_range(self->fold_count, 2, MAX(report->provenance->images, 2));
  /* A new report begins anew, since an earlier one's range may have lowered the number. */
  if (report->rating == NULL)
    gtk_spin_button_set_value(self->fold_count, USUAL_FOLDS);
  empty(self->folds);
  if (report->folds != NULL)
    add_folds(self->folds, report->folds);
  show_worst(self->fold_images, report->folds);
  g_autofree char *note = report->folds != NULL ? describe(report->folds) : NULL;
  show_note(self, self->folds_note, ESP_REPORT_WORK_FOLDS, note);
}

static void show_progress(EspReportPage *self) {
  gtk_progress_bar_set_fraction(self->progress,
                                esp_reporter_get_fraction(self->reporter, ESP_REPORT_WORK_FOLDS));
}

static void update(EspReportPage *self) {
  if (self->reporter == NULL || !gtk_widget_get_mapped(GTK_WIDGET(self)))
    return;
  esp_reporter_want_stages(self->reporter);
  const EspReport *report = esp_reporter_get_report(self->reporter);
  if (report == NULL)
    return;
  show_rating(self, report->rating);
  show_stages(self, report->stages);
  show_folds(self, report);
  show_progress(self);
  gtk_widget_set_visible(self->probability_row, esp_anatomy_find_classify(report->graph) != NULL);
}

static void on_row_activated(EspReportPage *self, EspScoreRow *row) {
  g_signal_emit(self, image_chosen_signal, 0, esp_score_row_get_path(row));
}

static void on_start(EspReportPage *self) {
  gtk_spin_button_update(self->fold_count);
  esp_reporter_cross_validate(self->reporter,
                              (guint)gtk_spin_button_get_value_as_int(self->fold_count));
}

static void on_stop(EspReportPage *self) {
  esp_reporter_stop_folds(self->reporter);
}

void esp_report_page_set_reporter(EspReportPage *self, EspReporter *reporter) {
  self->reporter = g_object_ref(reporter);
  g_signal_connect_object(reporter, "changed", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(reporter, "progressed", G_CALLBACK(show_progress), self,
                          G_CONNECT_SWAPPED);
}

void esp_report_page_set_outdated(EspReportPage *self, gboolean outdated) {
  gtk_widget_set_visible(self->banner, outdated);
}

static void esp_report_page_dispose(GObject *object) {
  EspReportPage *self = ESP_REPORT_PAGE(object);
  if (self->reporter != NULL)
    g_signal_handlers_disconnect_by_data(self->reporter, self);
  g_clear_object(&self->reporter);
  G_OBJECT_CLASS(esp_report_page_parent_class)->dispose(object);
}

static void esp_report_page_class_init(EspReportPageClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = esp_report_page_dispose;
  image_chosen_signal = g_signal_new("image-chosen", ESP_TYPE_REPORT_PAGE, G_SIGNAL_RUN_LAST, 0,
                                     NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("evolve/report-page.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspReportPage, banner);
  gtk_widget_class_bind_template_child(widget_class, EspReportPage, score_group);
  gtk_widget_class_bind_template_child(widget_class, EspReportPage, scores);
  gtk_widget_class_bind_template_child(widget_class, EspReportPage, basis);
  gtk_widget_class_bind_template_child(widget_class, EspReportPage, worst_group);
  gtk_widget_class_bind_template_child(widget_class, EspReportPage, worst);
  gtk_widget_class_bind_template_child(widget_class, EspReportPage, probability_row);
  gtk_widget_class_bind_template_child(widget_class, EspReportPage, stages_group);
  gtk_widget_class_bind_template_child(widget_class, EspReportPage, stages);
  gtk_widget_class_bind_template_child(widget_class, EspReportPage, stages_note);
  gtk_widget_class_bind_template_child(widget_class, EspReportPage, folds_group);
  gtk_widget_class_bind_template_child(widget_class, EspReportPage, fold_count);
  gtk_widget_class_bind_template_child(widget_class, EspReportPage, start_row);
  gtk_widget_class_bind_template_child(widget_class, EspReportPage, progress_row);
  gtk_widget_class_bind_template_child(widget_class, EspReportPage, progress);
  gtk_widget_class_bind_template_child(widget_class, EspReportPage, folds);
  gtk_widget_class_bind_template_child(widget_class, EspReportPage, fold_images);
  gtk_widget_class_bind_template_child(widget_class, EspReportPage, folds_note);
  gtk_widget_class_bind_template_callback(widget_class, update);
  gtk_widget_class_bind_template_callback(widget_class, on_row_activated);
  gtk_widget_class_bind_template_callback(widget_class, on_start);
  gtk_widget_class_bind_template_callback(widget_class, on_stop);
}

static void esp_report_page_init(EspReportPage *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
