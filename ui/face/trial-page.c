/* Evaluating the model's settings on its own gallery. */
#include "face/face-pages.h"

#include <glib/gi18n.h>
#include <math.h>

#include "face/face-grid.h"
#include "face/face-view.h"
#include "face/share-plot.h"
#include "face/trial.h"
#include "subjects/rates-chart.h"
#include "widgets.h"

#define FOLDS 5
#define MAX_CONFUSIONS 30
#define GAP 4 /* pixels between a face and the one that it was taken for */

typedef struct {
  EspFaceModel *model;
  EspFaceProtocol protocol;
  EspFaceTrial *trial;
} Job;

struct _EspTrialPage {
  EspToolPage parent_instance;
  GtkDropDown *protocol;
  GtkSpinButton *strangers;
  EspSharePlot *plot;
  EspRatesChart *chart;
  GtkWidget *charts;
  GtkLabel *mistakes_heading;
  EspFaceGrid *mistakes;
  GtkLabel *verdict;
  GtkLabel *facts;
  GtkLabel *confusions;
  GtkLabel *notes;
};

G_DEFINE_FINAL_TYPE(EspTrialPage, esp_trial_page, ESP_TYPE_TOOL_PAGE)

static void clear_job(gpointer data) {
  Job *job = data;
  esp_face_model_unref(job->model);
  g_clear_pointer(&job->trial, esp_face_trial_free);
}

static gboolean run_job(gpointer data, EspRunner *runner, const EspLoading *loading,
                        GError **error) {
  Job *job = data;
  const EspFaceModel *model = job->model;
  const EspFaceOptions options = esp_face_model_get_options(model);
  job->trial = esp_face_trial_run(runner, model->album, &options, &job->protocol, loading, error);
  return job->trial != NULL;
}

static gpointer ask(EspToolPage *page) {
  EspTrialPage *self = ESP_TRIAL_PAGE(page);
  const guint choice = gtk_drop_down_get_selected(self->protocol);
  Job job = {esp_face_model_ref(esp_face_view_get_model(page)),
             {.train = choice == 2 ? 1 : 0,
              .folds = choice == 1 ? FOLDS : 0,
              .strangers = (guint)gtk_spin_button_get_value_as_int(self->strangers)}};
  return g_atomic_rc_box_dup(sizeof job, &job);
}

static EspImage *join_faces(const EspImage *left, const EspImage *right) {
  EspImage *pair = esp_image_new(2 * left->width + GAP, left->height, 1);
  for (gsize y = 0; y < left->height; y++) {
    float *row = pair->pixels + y * pair->width;
    memcpy(row, left->pixels + y * left->width, left->width * sizeof(float));
    memcpy(row + left->width + GAP, right->pixels + y * left->width, left->width * sizeof(float));
  }
  return pair;
}

static void draw_mistake(gpointer page, guint number, EspFaceTile *tile) {
  const Job *job = esp_tool_page_get_answer(page);
  const EspAlbum *album = job->model->album;
  const EspFaceOutcome *outcome = &g_array_index(job->trial->outcomes, EspFaceOutcome, number);
  const EspFace *face = esp_album_face(album, outcome->face);
  g_autoptr(EspImage) pair =
      join_faces(face->image, esp_album_face(album, outcome->nearest)->image);
  g_autofree char *detail = g_strdup_printf(
      outcome->verdict == ESP_VERDICT_KNOWN ? _("taken for %s") : _("nearest to %s"),
      esp_album_person_of(album, outcome->nearest));
  esp_face_tile_set_size(tile, 150, 88);
  esp_face_tile_show(tile, pair, face->file, detail);
}

static void show_mistakes(EspTrialPage *self, const Job *job) {
  const EspAlbum *album = job->model->album;
  g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint i = 0; i < job->trial->outcomes->len; i++) {
    const EspFaceOutcome *outcome = &g_array_index(job->trial->outcomes, EspFaceOutcome, i);
    const gboolean confused = esp_album_face(album, outcome->face)->person !=
                              esp_album_face(album, outcome->nearest)->person;
    if (outcome->stranger ? outcome->verdict == ESP_VERDICT_KNOWN : confused)
      g_array_append_val(numbers, i);
  }
  g_autofree char *heading =
      g_strdup_printf(ngettext("%u Mistake", "%u Mistakes", numbers->len), numbers->len);
  gtk_label_set_text(self->mistakes_heading, numbers->len > 0 ? heading : _("No Mistakes"));
  gtk_widget_set_visible(GTK_WIDGET(self->mistakes), numbers->len > 0);
  esp_face_grid_fill(self->mistakes, (const guint *)numbers->data, numbers->len);
}

static void on_mistake_activated(EspTrialPage *self) {
  const Job *job = esp_tool_page_get_answer(self);
  const int picked = esp_face_grid_get_picked(self->mistakes);
  if (picked >= 0 && job->model == esp_face_view_get_model(self))
    esp_face_view_show_face(self, g_array_index(job->trial->outcomes, EspFaceOutcome, picked).face);
}

/* The trial's scores are distances negated. */
static void show_curves(EspTrialPage *self, const EspFaceTrial *trial) {
  g_autoptr(GArray) accepts = g_array_new(FALSE, FALSE, sizeof(graphene_point_t));
  g_autoptr(GArray) rejects = g_array_new(FALSE, FALSE, sizeof(graphene_point_t));
  const GArray *curve = trial->rates->curve;
  float low = trial->threshold;
  float high = trial->threshold;
  for (guint i = 0; i < curve->len; i++) {
    const EspRate rate = g_array_index(curve, EspRate, i);
    if (!isfinite(rate.threshold))
      continue;
    const graphene_point_t accept = {-rate.threshold, (float)rate.false_accepts};
    const graphene_point_t reject = {-rate.threshold, (float)rate.false_rejects};
    g_array_append_val(accepts, accept);
    g_array_append_val(rejects, reject);
    low = MIN(low, accept.x);
    high = MAX(high, accept.x);
  }
  esp_share_plot_reset(self->plot, _("Threshold"), GRAPHENE_RECT_INIT(low, 0, high - low, 1));
  esp_share_plot_add(self->plot, _("False accepts"), accepts);
  esp_share_plot_add(self->plot, _("False rejects"), rejects);
  esp_share_plot_mark(self->plot, trial->threshold);
}

static void show_facts(EspTrialPage *self, const EspFaceTrial *trial) {
  g_autofree char *verdict =
      g_strdup_printf(_("%.1f%% correct"), 100.0 * trial->correct / MAX(trial->tested, 1));
  g_autoptr(GString) facts = g_string_new(NULL);
  g_string_append_printf(facts,
                         ngettext("%u of %u faces is nearest to its own person.",
                                  "%u of %u faces are nearest to their own person.",
                                  trial->correct),
                         trial->correct, trial->tested);
  g_string_append(facts, "\n\n");
  g_string_append_printf(facts, _("Calibrated threshold: %.4g\nAccepted: %u of %u"),
                         trial->threshold, trial->accepted, trial->tested);
  if (trial->strangers > 0)
    g_string_append_printf(facts, _("\nStrangers rejected: %u of %u"), trial->rejected,
                           trial->strangers);
  if (trial->rates != NULL)
    g_string_append_printf(facts, _("\nEqual error rate: %.2f%%"), 100 * trial->rates->equal_rate);
  g_string_append_printf(facts, _("\nComponents: %u"), trial->components);
  gtk_label_set_text(self->verdict, verdict);
  gtk_label_set_text(self->facts, facts->str);
}

static void show_confusions(EspTrialPage *self, const Job *job) {
  const GPtrArray *people = job->model->album->people;
  const GArray *confusions = job->trial->confusions;
  g_autoptr(GString) text = g_string_new(confusions->len > 0 ? NULL : _("None"));
  for (guint i = 0; i < MIN(confusions->len, MAX_CONFUSIONS); i++) {
    const EspFaceConfusion *confusion = &g_array_index(confusions, EspFaceConfusion, i);
    /* Translators: how often, the true person, and whom they were taken for. */
    g_string_append_printf(text, _("%u × %s for %s\n"), confusion->count,
                           (const char *)people->pdata[confusion->truth],
                           (const char *)people->pdata[confusion->taken_for]);
  }
  g_string_append(text, confusions->len > MAX_CONFUSIONS ? "…" : "");
  gtk_label_set_text(self->confusions, g_strchomp(text->str));
}

/* Whether the last trial had the same faces and protocol, and so differs only in its settings. */
static gboolean is_comparable(const Job *job, const Job *last) {
  const EspAlbum *album = job->model->album;
  return last != NULL && last->model != job->model && last->trial->rates != NULL &&
         memcmp(&last->protocol, &job->protocol, sizeof job->protocol) == 0 &&
         last->model->album->faces->len == album->faces->len &&
         esp_album_face(last->model->album, 0)->image == esp_album_face(album, 0)->image;
}

static void show(EspToolPage *page, gpointer data, gpointer previous) {
  EspTrialPage *self = ESP_TRIAL_PAGE(page);
  const Job *job = data;
  gtk_widget_set_visible(self->charts, job->trial->rates != NULL);
  if (job->trial->rates != NULL) {
    show_curves(self, job->trial);
    esp_rates_chart_show(self->chart, job->trial->rates, is_comparable(job, previous));
  }
  show_mistakes(self, job);
  show_facts(self, job->trial);
  show_confusions(self, job);
  g_autoptr(GString) notes = g_string_new(NULL);
  for (guint i = 0; i < job->trial->notes->len; i++)
    g_string_append_printf(notes, "%s\n\n", (const char *)job->trial->notes->pdata[i]);
  esp_label_show_text(self->notes, g_strchomp(notes->str));
}

static void esp_trial_page_class_init(EspTrialPageClass *klass) {
  EspToolPageClass *page_class = ESP_TOOL_PAGE_CLASS(klass);
  page_class->job = (EspJobKind){run_job, clear_job};
  page_class->ask = ask;
  page_class->show = show;
  g_type_ensure(ESP_TYPE_FACE_GRID);
  g_type_ensure(ESP_TYPE_RATES_CHART);
  g_type_ensure(ESP_TYPE_SHARE_PLOT);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("face/trial-page.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspTrialPage, protocol);
  gtk_widget_class_bind_template_child(widget_class, EspTrialPage, strangers);
  gtk_widget_class_bind_template_child(widget_class, EspTrialPage, plot);
  gtk_widget_class_bind_template_child(widget_class, EspTrialPage, chart);
  gtk_widget_class_bind_template_child(widget_class, EspTrialPage, charts);
  gtk_widget_class_bind_template_child(widget_class, EspTrialPage, mistakes_heading);
  gtk_widget_class_bind_template_child(widget_class, EspTrialPage, mistakes);
  gtk_widget_class_bind_template_child(widget_class, EspTrialPage, verdict);
  gtk_widget_class_bind_template_child(widget_class, EspTrialPage, facts);
  gtk_widget_class_bind_template_child(widget_class, EspTrialPage, confusions);
  gtk_widget_class_bind_template_child(widget_class, EspTrialPage, notes);
  gtk_widget_class_bind_template_callback(widget_class, esp_tool_page_refresh);
  gtk_widget_class_bind_template_callback(widget_class, on_mistake_activated);
}

static void esp_trial_page_init(EspTrialPage *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_spin_button_set_range(self->strangers, 0, 9999);
  gtk_spin_button_set_increments(self->strangers, 1, 10);
  esp_face_grid_set_up(self->mistakes, _("Mistakes"), draw_mistake, self);
}
