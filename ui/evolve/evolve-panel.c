#include "evolve/evolve-panel.h"

#include <glib/gi18n.h>
#include <math.h>

#include "evolve/favour-list.h"
#include "evolve/fitness-chart.h"
#include "evolve/learning-tree.h"
#include "text.h"
#include "widgets.h"

struct _EspEvolvePanel {
  AdwBin parent_instance;
  GtkLabel *headline;
  GtkProgressBar *progress;
  GtkLabel *details;
  GtkWidget *chart_card;
  EspFitnessChart *chart;
  GtkLabel *training;
  GtkLabel *validation;
  GtkWidget *tree_card;
  GtkLabel *tree_title;
  EspLearningTree *tree;
  GtkWidget *objects_row;
  GtkSwitch *objects;
  GtkWidget *seed_row;
  AdwActionRow *favours_row;
  EspFavourList *favours;
  AdwComboRow *preset;
  AdwComboRow *duration;
  GtkSpinButton *seed;
  AdwComboRow *size;
  AdwComboRow *objective;
  GtkWidget *weight_row;
  GtkSpinButton *weight;
  GtkWidget *rating_list;
  AdwActionRow *rating_row;
  GtkLabel *notes;
  EspEvolution *evolution;
  EspLibrary *library;
};

G_DEFINE_FINAL_TYPE(EspEvolvePanel, esp_evolve_panel, ADW_TYPE_BIN)

static EspPreset get_preset(EspEvolvePanel *self) {
  return adw_combo_row_get_selected(self->preset) == 0 ? ESP_PRESET_STAGED : ESP_PRESET_CLASSIC;
}

/* The template's list is in the order of EspObjectiveKind. */
static EspObjectiveKind get_objective(EspEvolvePanel *self) {
  return (EspObjectiveKind)adw_combo_row_get_selected(self->objective);
}

EspEvolveOptions esp_evolve_panel_get_options(EspEvolvePanel *self) {
  static const double seconds[] = {0, 10, 60, 600}; /* in the order of the template's list */
  static const guint sizes[] = {0, 10, 25, 50, 100, 300};
  const gboolean staged = get_preset(self) == ESP_PRESET_STAGED;
  gtk_spin_button_update(self->seed);
  gtk_spin_button_update(self->weight);
  return (EspEvolveOptions){
      .preset = get_preset(self),
      .seconds = seconds[adw_combo_row_get_selected(self->duration)],
      .seed = (guint64)gtk_spin_button_get_value(self->seed),
      .max_operators = staged ? sizes[adw_combo_row_get_selected(self->size)] : 0,
      .objective = {get_objective(self), (float)gtk_spin_button_get_value(self->weight)},
      .objects = staged && gtk_switch_get_active(self->objects)};
}

void esp_evolve_panel_show_rating(EspEvolvePanel *self, const EspRating *rating) {
  gtk_widget_set_visible(self->rating_list, rating != NULL);
  if (rating == NULL)
    return;
  g_autofree char *title = g_strdup_printf(
      esp_rating_is_unseen(rating) ? _("Held-out Dice %.3f") : _("Dice %.3f, may be optimistic"),
      esp_confusion_dice(&rating->pooled.result));
  g_autofree char *subtitle =
      g_strdup_printf(_("Plain Otsu gets %.3f"), esp_confusion_dice(&rating->pooled.otsu));
  g_object_set(self->rating_row, "title", title, "subtitle", subtitle, NULL);
}

static void show_status(EspEvolvePanel *self, const char *headline, const char *details) {
  gtk_label_set_text(self->headline, headline);
  gtk_label_set_text(self->details, details);
}

static void show_invitation(EspEvolvePanel *self) {
  const guint masks = esp_library_count_masks(self->library);
  if (masks == 0) {
    show_status(self, _("No Examples Yet"),
                _("Evolution learns from examples: paint a few strokes, or choose a folder of "
                  "masks. Without any, you can pick the best-looking results by eye."));
    return;
  }
  g_autofree char *details = g_strdup_printf(
      ngettext("Press Evolve to grow a pipeline from the %u image that has a mask.",
               "Press Evolve to grow a pipeline from the %u images that have masks.", masks),
      masks);
  show_status(self, _("Ready to Evolve"), details);
}

static char *describe_effort(const EspEvolveState *state) {
  const guint tried = (guint)MIN(state->evaluations, G_MAXUINT);
  g_autofree char *time = esp_text_from_seconds(state->seconds);
  return g_strdup_printf(ngettext("%u program tried in %s", "%u programs tried in %s", tried),
                         tried, time);
}

static char *describe_stage(EspEvolvePanel *self, const EspEvolveState *state) {
  const EspEvolutionPhase phase = esp_evolution_get_phase(self->evolution);
  const EspPreset preset = esp_evolution_get_origin(self->evolution)->preset;
  if (phase == ESP_EVOLUTION_STOPPING)
    return g_strdup(_("Stopping…"));
  if (phase == ESP_EVOLUTION_PAUSED)
    return g_strdup(_("Paused"));
  if (state == NULL)
    return g_strdup(_("Preparing…"));
  if (state->splitting)
    return g_strdup(_("Splitting Objects"));
  if (preset == ESP_PRESET_TUNE)
    return g_strdup(_("Tuning"));
  if (preset == ESP_PRESET_CLASSIC)
    return g_strdup_printf(_("Level %u of %u"), state->stage, state->stages);
  return g_strdup_printf(_("Stage %u of %u"), state->stage, state->stages);
}

static char *describe_pace(EspEvolvePanel *self, const EspEvolveState *state) {
  const gboolean paused = esp_evolution_get_phase(self->evolution) == ESP_EVOLUTION_PAUSED;
  const guint count = paused ? 0 : (guint)lround(esp_evolution_get_rate(self->evolution));
  g_autofree char *time = esp_text_from_seconds(MAX(state->seconds_left, 0));
  g_autofree char *left = state->seconds_left >= 0 ? g_strdup_printf(_("About %s left"), time)
                                                   : g_strdup(_("Estimating the time left"));
  g_autofree char *effort = describe_effort(state);
  g_autofree char *rate =
      g_strdup_printf(ngettext("%u evaluation a second", "%u evaluations a second", count), count);
  return g_strjoin("\n", left, effort, rate, NULL);
}

static void show_progress(EspEvolvePanel *self, const EspEvolveState *state) {
  const EspEvolutionPhase phase = esp_evolution_get_phase(self->evolution);
  g_autofree char *stage = describe_stage(self, state);
  if (phase == ESP_EVOLUTION_WAITING) {
    show_status(self, _("Waiting…"), _("The search begins once there are a device and masks"));
    gtk_progress_bar_set_fraction(self->progress, 0);
  } else if (state == NULL) {
    show_status(self, stage, _("Reading the images and building kernels"));
    if (phase != ESP_EVOLUTION_PAUSED)
      gtk_progress_bar_pulse(self->progress);
  } else {
    g_autofree char *pace = describe_pace(self, state);
    show_status(self, stage, pace);
    gtk_progress_bar_set_fraction(self->progress, state->fraction);
  }
}

static void show_outcome(EspEvolvePanel *self, const EspEvolveState *state) {
  const guint count = esp_graph_count_operators(state->best);
  g_autofree char *size = g_strdup_printf(
      ngettext("A pipeline of %u operator", "A pipeline of %u operators", count), count);
  g_autofree char *effort = describe_effort(state);
  g_autofree char *objects =
      isnan(state->validation_object_f1)
          ? NULL
          : g_strdup_printf(_("Object F1 %.3f, held out %.3f"), state->training_object_f1,
                            state->validation_object_f1);
  g_autofree char *details = g_strjoin("\n", size, effort, objects, NULL);
  show_status(self, esp_evolution_was_stopped(self->evolution) ? _("Stopped") : _("Finished"),
              details);
}

static void show_scores(EspEvolvePanel *self, const EspEvolveState *scored) {
  g_autofree char *training =
      scored != NULL ? g_strdup_printf(_("Training %.3f"), scored->training) : NULL;
  g_autofree char *validation =
      scored != NULL ? g_strdup_printf(_("Validation %.3f"), scored->validation) : NULL;
  gtk_label_set_text(self->training, scored != NULL ? training : _("Training"));
  gtk_label_set_text(self->validation, scored != NULL ? validation : _("Validation"));
  esp_fitness_chart_set_history(self->chart, esp_evolution_get_history(self->evolution));
}

static void show_nodes(EspEvolvePanel *self, const GArray *nodes) {
  const gboolean several = nodes != NULL && nodes->len > 1;
  gtk_widget_set_visible(self->tree_card, several);
  if (!several)
    return;
  const gboolean classic = esp_evolution_get_origin(self->evolution)->preset == ESP_PRESET_CLASSIC;
  gtk_label_set_text(self->tree_title, classic ? _("Learning Nodes and Their Dice") : _("Stages"));
  esp_learning_tree_set_nodes(self->tree, nodes);
}

static void show_favours(EspEvolvePanel *self) {
  const GArray *favours = esp_evolution_get_favours(self->evolution);
  guint banned = 0;
  guint favoured = 0;
  for (guint i = 0; i < favours->len; i++) {
    banned += g_array_index(favours, EspFavour, i).level == ESP_FAVOUR_BANNED ? 1 : 0;
    favoured += g_array_index(favours, EspFavour, i).level == ESP_FAVOUR_FAVOURED ? 1 : 0;
  }
  /* Translators: two numbers of operators. */
  g_autofree char *counts = g_strdup_printf(_("%u banned, %u favoured"), banned, favoured);
  adw_action_row_set_subtitle(self->favours_row,
                              banned + favoured > 0 ? counts : _("None banned or favoured"));
}

static void show_settings(EspEvolvePanel *self, gboolean running) {
  const EspPreset preset =
      running ? esp_evolution_get_origin(self->evolution)->preset : get_preset(self);
  esp_favour_list_set_preset(self->favours, preset);
  gtk_widget_set_visible(GTK_WIDGET(self->preset), !running);
  gtk_widget_set_visible(GTK_WIDGET(self->duration), !running);
  gtk_widget_set_visible(self->objects_row, !running && preset == ESP_PRESET_STAGED &&
                                                esp_library_count_masks(self->library) > 0);
  gtk_widget_set_visible(self->seed_row, !running);
  gtk_widget_set_visible(GTK_WIDGET(self->size), !running && preset == ESP_PRESET_STAGED);
  gtk_widget_set_visible(GTK_WIDGET(self->objective), !running);
  gtk_widget_set_visible(self->weight_row,
                         !running && get_objective(self) == ESP_OBJECTIVE_TVERSKY);
  gtk_widget_set_sensitive(GTK_WIDGET(self->favours_row), preset != ESP_PRESET_TUNE);
}

static void update(EspEvolvePanel *self) {
  if (self->evolution == NULL)
    return;
  const EspEvolveState *state = esp_evolution_get_state(self->evolution);
  const gboolean running = esp_evolution_get_phase(self->evolution) != ESP_EVOLUTION_IDLE;
  const gboolean scored = state != NULL && state->best != NULL;
  if (running)
    show_progress(self, state);
  else if (scored)
    show_outcome(self, state);
  else
    show_invitation(self);
  show_scores(self, scored ? state : NULL);
  show_nodes(self, state != NULL ? state->nodes : NULL);
  show_settings(self, running);
  esp_label_show_text(self->notes, esp_evolution_get_notes(self->evolution));
  gtk_widget_set_visible(GTK_WIDGET(self->progress), running);
  gtk_widget_set_visible(self->chart_card, running || scored);
}

void esp_evolve_panel_set_models(EspEvolvePanel *self, EspEvolution *evolution,
                                 EspLibrary *library) {
  self->evolution = g_object_ref(evolution);
  self->library = g_object_ref(library);
  g_signal_connect_object(evolution, "changed", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(library, "changed", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(library, "masks-changed", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(evolution, "favours-changed", G_CALLBACK(show_favours), self,
                          G_CONNECT_SWAPPED);
  esp_favour_list_set_evolution(self->favours, evolution);
  show_favours(self);
  update(self);
}

static void esp_evolve_panel_dispose(GObject *object) {
  EspEvolvePanel *self = ESP_EVOLVE_PANEL(object);
  g_clear_object(&self->evolution);
  g_clear_object(&self->library);
  G_OBJECT_CLASS(esp_evolve_panel_parent_class)->dispose(object);
}

static void esp_evolve_panel_class_init(EspEvolvePanelClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = esp_evolve_panel_dispose;
  g_type_ensure(ESP_TYPE_FAVOUR_LIST);
  g_type_ensure(ESP_TYPE_FITNESS_CHART);
  g_type_ensure(ESP_TYPE_LEARNING_TREE);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("evolve/evolve-panel.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, headline);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, progress);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, details);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, chart_card);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, chart);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, training);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, validation);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, tree_card);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, tree_title);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, tree);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, seed_row);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, objects_row);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, objects);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, favours_row);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, favours);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, preset);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, duration);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, seed);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, notes);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, size);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, objective);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, weight_row);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, weight);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, rating_list);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, rating_row);
  gtk_widget_class_bind_template_callback(widget_class, update);
}

static void esp_evolve_panel_init(EspEvolvePanel *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
