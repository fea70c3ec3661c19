#include "evolve/choose-page.h"

#include <glib/gi18n.h>

#include "evolve/candidate-card.h"
#include "widgets.h"

struct _EspChoosePage {
  AdwBin parent_instance;
  GtkLabel *title;
  GtkSpinner *spinner;
  GtkButton *breed_button;
  GtkLabel *hint;
  GtkGrid *grid;
  EspCandidateCard *cards[ESP_LITTER];
  EspLineage *lineage;
  EspSketcher *sketcher;
};

G_DEFINE_FINAL_TYPE(EspChoosePage, esp_choose_page, ADW_TYPE_BIN)

static guint opened_signal;

/* Until a new generation has been drawn, the cards still show the last. */
static gboolean is_busy(EspChoosePage *self) {
  const GPtrArray *litter = esp_lineage_get_litter(self->lineage);
  for (guint i = 0; litter != NULL && i < litter->len; i++) {
    if (esp_candidate_card_get_candidate(self->cards[i]) != litter->pdata[i])
      return TRUE;
  }
  return esp_lineage_is_busy(self->lineage);
}

/* NULL unless exactly one is starred. */
static EspCandidate *get_favourite(EspChoosePage *self) {
  for (guint i = 0; i < ESP_LITTER && esp_lineage_count_starred(self->lineage) == 1; i++) {
    if (esp_candidate_card_is_starred(self->cards[i]))
      return esp_candidate_card_get_candidate(self->cards[i]);
  }
  return NULL;
}

static void show_status(EspChoosePage *self) {
  const gboolean busy = is_busy(self);
  const gboolean any = esp_lineage_count_starred(self->lineage) > 0;
  const guint generations = esp_lineage_count_generations(self->lineage);
  const GError *error = esp_lineage_get_error(self->lineage);
  for (guint i = 0; i < ESP_LITTER; i++) {
    const EspCandidate *candidate = esp_candidate_card_get_candidate(self->cards[i]);
    esp_candidate_card_set_star(self->cards[i], !busy,
                                esp_lineage_is_starred(self->lineage, candidate));
  }
  g_autofree char *title = g_strdup_printf(_("Generation %u"), MAX(generations, 1));
  gtk_label_set_text(self->title, busy ? _("Breeding…") : title);
  gtk_spinner_set_spinning(self->spinner, busy);
  gtk_button_set_label(self->breed_button, any ? _("_Breed") : _("Show Ot_hers"));
  esp_widget_set_class(self->breed_button, "suggested-action", any);
  const char *hint = esp_sketcher_is_cropped(self->sketcher)
                         ? _("These show the middle of the image. Star the best ones and breed "
                             "from them, or keep one.")
                         : _("Star the pictures that come closest to what you want and breed from "
                             "them, or keep one.");
  gtk_label_set_text(self->hint, error != NULL ? error->message : hint);
  esp_widget_set_class(self->hint, "error", error != NULL);

  GtkWidget *widget = GTK_WIDGET(self);
  gtk_widget_action_set_enabled(widget, "choose.back", generations > 1);
  gtk_widget_action_set_enabled(widget, "choose.breed", !busy);
  gtk_widget_action_set_enabled(widget, "choose.keep", !busy && get_favourite(self) != NULL);
}

static void on_sketched(EspChoosePage *self) {
  const GArray *sketches = esp_sketcher_get_sketches(self->sketcher);
  const gboolean was_empty = esp_candidate_card_get_candidate(self->cards[0]) == NULL;
  for (guint i = 0; i < ESP_LITTER; i++)
    esp_candidate_card_set_sketch(
        self->cards[i], i < sketches->len ? &g_array_index(sketches, EspSketch, i) : NULL, FALSE);
  show_status(self);
  if (was_empty && gtk_widget_get_mapped(GTK_WIDGET(self)))
    gtk_widget_grab_focus(GTK_WIDGET(self->cards[0]));
}

static void on_lineage_changed(EspChoosePage *self) {
  esp_sketcher_request(self->sketcher, esp_lineage_get_litter(self->lineage));
  show_status(self);
}

static void on_star_toggled(EspChoosePage *self, EspCandidateCard *card) {
  esp_lineage_set_starred(self->lineage, esp_candidate_card_get_candidate(card),
                          !esp_candidate_card_is_starred(card));
}

static void on_card_opened(EspChoosePage *self, EspCandidateCard *card) {
  g_signal_emit(self, opened_signal, 0, esp_candidate_card_get_candidate(card));
}

/* The button that was used is about to become insensitive, and would lose the focus. */
static EspChoosePage *focus_grid(GtkWidget *widget) {
  EspChoosePage *self = ESP_CHOOSE_PAGE(widget);
  gtk_widget_grab_focus(GTK_WIDGET(self->cards[0]));
  return self;
}

static void go_back(GtkWidget *widget, const char *action, GVariant *parameter) {
  esp_lineage_go_back(focus_grid(widget)->lineage);
}

static void breed(GtkWidget *widget, const char *action, GVariant *parameter) {
  esp_lineage_breed(focus_grid(widget)->lineage);
}

static void keep(GtkWidget *widget, const char *action, GVariant *parameter) {
  g_signal_emit(widget, opened_signal, 0, get_favourite(ESP_CHOOSE_PAGE(widget)));
}

static void end(GtkWidget *widget, const char *action, GVariant *parameter) {
  esp_lineage_end(ESP_CHOOSE_PAGE(widget)->lineage);
}

void esp_choose_page_set_models(EspChoosePage *self, EspLineage *lineage, EspEngine *engine,
                                EspLibrary *library) {
  self->lineage = g_object_ref(lineage);
  self->sketcher = esp_sketcher_new(engine, library);
  g_signal_connect_object(lineage, "changed", G_CALLBACK(on_lineage_changed), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(self->sketcher, "changed", G_CALLBACK(on_sketched), self,
                          G_CONNECT_SWAPPED);
}

static void esp_choose_page_dispose(GObject *object) {
  EspChoosePage *self = ESP_CHOOSE_PAGE(object);
  if (self->sketcher != NULL) {
    g_signal_handlers_disconnect_by_data(self->sketcher, self);
    esp_sketcher_request(self->sketcher, NULL);
  }
  g_clear_object(&self->sketcher);
  g_clear_object(&self->lineage);
  G_OBJECT_CLASS(esp_choose_page_parent_class)->dispose(object);
}

static void esp_choose_page_class_init(EspChoosePageClass *klass) {
  static const EspWidgetAction actions[] = {
      {"choose.back", go_back, {GDK_KEY_BackSpace}},
      {"choose.breed", breed, {GDK_KEY_b}},
      {"choose.keep", keep},
      {"choose.end", end},
  };
  G_OBJECT_CLASS(klass)->dispose = esp_choose_page_dispose;
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("evolve/choose-page.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspChoosePage, title);
  gtk_widget_class_bind_template_child(widget_class, EspChoosePage, spinner);
  gtk_widget_class_bind_template_child(widget_class, EspChoosePage, breed_button);
  gtk_widget_class_bind_template_child(widget_class, EspChoosePage, hint);
  gtk_widget_class_bind_template_child(widget_class, EspChoosePage, grid);
  esp_widget_class_install_actions(widget_class, actions, G_N_ELEMENTS(actions));
  opened_signal = g_signal_new("opened", ESP_TYPE_CHOOSE_PAGE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void esp_choose_page_init(EspChoosePage *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  esp_candidate_cards_fill(self->grid, self->cards, ESP_LITTER, self, G_CALLBACK(on_star_toggled),
                           G_CALLBACK(on_card_opened));
}
