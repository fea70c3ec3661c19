#include "evolve/evolve-panel.h"

#include <glib/gi18n.h>

#include "evolve/fitness-chart.h"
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
  GtkWidget *settings;
  AdwComboRow *preset;
  AdwComboRow *duration;
  GtkSpinButton *seed;
  GtkLabel *notes;
  EspEvolution *evolution;
  EspLibrary *library;
};

G_DEFINE_FINAL_TYPE(EspEvolvePanel, esp_evolve_panel, ADW_TYPE_BIN)

EspEvolveOptions esp_evolve_panel_get_options(EspEvolvePanel *self) {
  /* In the order of the template's lists. */
  static const EspPreset presets[] = {ESP_PRESET_STAGED, ESP_PRESET_CLASSIC};
  static const double seconds[] = {0, 10, 60, 600};
  gtk_spin_button_update(self->seed);
  return (EspEvolveOptions){.preset = presets[adw_combo_row_get_selected(self->preset)],
                            .seconds = seconds[adw_combo_row_get_selected(self->duration)],
                            .seed = (guint64)gtk_spin_button_get_value(self->seed)};
}

static void show_status(EspEvolvePanel *self, const char *headline, const char *details) {
  gtk_label_set_text(self->headline, headline);
  gtk_label_set_text(self->details, details);
}

static void show_invitation(EspEvolvePanel *self) {
  const guint masks = esp_library_count_masks(self->library);
  if (masks == 0) {
    show_status(self, _("Masks Needed"),
                _("Evolution learns from examples. Choose a folder of masks for some of the "
                  "images: files with the same names, white where the object is."));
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

static void show_progress(EspEvolvePanel *self, const EspEvolveState *state) {
  if (state == NULL) {
    show_status(self, _("Preparing…"), _("Reading the images and building kernels"));
    gtk_progress_bar_pulse(self->progress);
    return;
  }
  g_autofree char *stage = g_strdup_printf(_("Stage %u of %u"), state->stage, state->stages);
  g_autofree char *time = esp_text_from_seconds(MAX(state->seconds_left, 0));
  g_autofree char *left = state->seconds_left >= 0 ? g_strdup_printf(_("About %s left"), time)
                                                   : g_strdup(_("Estimating the time left"));
  g_autofree char *effort = describe_effort(state);
  g_autofree char *details = g_strjoin("\n", left, effort, NULL);
  show_status(self, esp_evolution_was_stopped(self->evolution) ? _("Stopping…") : stage, details);
  gtk_progress_bar_set_fraction(self->progress, state->fraction);
}

static void show_outcome(EspEvolvePanel *self, const EspEvolveState *state) {
  const guint count = esp_graph_count_operators(state->best);
  g_autofree char *size = g_strdup_printf(
      ngettext("A pipeline of %u operator", "A pipeline of %u operators", count), count);
  g_autofree char *effort = describe_effort(state);
  g_autofree char *details = g_strjoin("\n", size, effort, NULL);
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

static void update(EspEvolvePanel *self) {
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
  esp_label_show_text(self->notes, esp_evolution_get_notes(self->evolution));
  gtk_widget_set_visible(GTK_WIDGET(self->progress), running);
  gtk_widget_set_visible(self->chart_card, running || scored);
  gtk_widget_set_sensitive(self->settings, !running);
}

void esp_evolve_panel_set_models(EspEvolvePanel *self, EspEvolution *evolution,
                                 EspLibrary *library) {
  self->evolution = g_object_ref(evolution);
  self->library = g_object_ref(library);
  g_signal_connect_object(evolution, "changed", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(library, "changed", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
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
  g_type_ensure(ESP_TYPE_FITNESS_CHART);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("evolve/evolve-panel.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, headline);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, progress);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, details);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, chart_card);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, chart);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, training);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, validation);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, settings);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, preset);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, duration);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, seed);
  gtk_widget_class_bind_template_child(widget_class, EspEvolvePanel, notes);
}

static void esp_evolve_panel_init(EspEvolvePanel *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
