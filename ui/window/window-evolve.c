#include "window/window-private.h"

#include <glib/gi18n.h>

#include "model/task.h"
#include "widgets.h"
#include "window/dialogs.h"

/* While a search runs, the preview goes with the side panel: the best pipeline so far beside the
 * chart, and the selected node beside the inspector. */
static void show_candidate(EspWindow *self) {
  const EspEvolveState *state = esp_evolution_get_state(self->evolution);
  const gboolean watching =
      state != NULL && esp_evolution_get_phase(self->evolution) != ESP_EVOLUTION_IDLE &&
      gtk_stack_get_visible_child(self->side) == GTK_WIDGET(self->evolve_panel);
  esp_previewer_set_candidate(self->previewer, watching ? state->best : NULL);
}

static void on_changed(EspWindow *self) {
  if (esp_evolution_get_phase(self->evolution) == ESP_EVOLUTION_IDLE)
    show_candidate(self);
  esp_window_update(self);
}

static void on_finished(EspWindow *self, const GError *error) {
  if (esp_error_is_cancelled(error)) {
    esp_window_notify(self, _("Stopped before there was a pipeline"), FALSE);
  } else if (error != NULL) {
    esp_show_error(GTK_WINDOW(self), _("Could Not Evolve"), error->message);
  } else {
    const gboolean kept =
        esp_document_land(self->document, esp_evolution_get_state(self->evolution)->best);
    esp_window_notify(self,
                      kept ? _("The evolved pipeline is on the canvas, below yours")
                           : _("The evolved pipeline is on the canvas"),
                      TRUE);
  }
}

static void evolve(GtkWidget *widget, const char *action, GVariant *parameter) {
  EspWindow *self = ESP_WINDOW(widget);
  EspLibrary *library = esp_document_get_library(self->document);
  gtk_stack_set_visible_child(self->side, GTK_WIDGET(self->evolve_panel));
  if (esp_library_get_masks(library) == NULL) {
    esp_window_notify(self, _("Choose a folder of masks to learn from"), FALSE);
    return;
  }
  const EspEvolveOptions options = esp_evolve_panel_get_options(self->evolve_panel);
  esp_evolution_start(self->evolution, esp_engine_get_device(self->engine), library, &options);
}

static void stop(GtkWidget *widget, const char *action, GVariant *parameter) {
  esp_evolution_stop(ESP_WINDOW(widget)->evolution);
}

void esp_window_watch_evolution(EspWindow *self) {
  esp_window_watch(self, self->evolution, "changed", G_CALLBACK(on_changed));
  esp_window_watch(self, self->evolution, "improved", G_CALLBACK(show_candidate));
  esp_window_watch(self, self->evolution, "finished", G_CALLBACK(on_finished));
  esp_window_watch(self, self->side, "notify::visible-child", G_CALLBACK(show_candidate));
}

void esp_window_install_evolve_actions(GtkWidgetClass *widget_class) {
  static const EspWidgetAction actions[] = {{"win.evolve", evolve}, {"win.stop", stop}};
  esp_widget_class_install_actions(widget_class, actions, G_N_ELEMENTS(actions));
}
