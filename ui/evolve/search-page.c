#include "evolve/search-page.h"

#include <glib/gi18n.h>

#include "evolve/candidate-card.h"
#include "evolve/pareto-plot.h"
#include "widgets.h"

struct _EspSearchPage {
  AdwBin parent_instance;
  GtkLabel *gallery_title;
  GtkLabel *hint;
  GtkGrid *gallery;
  GtkEventControllerMotion *pointer;
  GtkEventControllerFocus *focus;
  EspParetoPlot *plot;
  GtkLabel *pointed_scores;
  GtkLabel *pointed_summary;
  EspCandidateCard *cards[ESP_LEADERS];
  EspEvolution *evolution;
  EspSketcher *sketcher;
  GPtrArray *lineup; /* of EspCandidate: what the sketcher was last asked for, or NULL */
};

G_DEFINE_FINAL_TYPE(EspSearchPage, esp_search_page, ADW_TYPE_BIN)

static guint opened_signal;

static gboolean is_steerable(EspSearchPage *self) {
  const EspEvolutionPhase phase = esp_evolution_get_phase(self->evolution);
  return phase == ESP_EVOLUTION_RUNNING || phase == ESP_EVOLUTION_PAUSED;
}

/* Nobody can pick from cards that change under their hand. */
static gboolean is_held(EspSearchPage *self) {
  GtkRoot *window = gtk_widget_get_root(GTK_WIDGET(self));
  const gboolean by_keys = gtk_event_controller_focus_contains_focus(self->focus) &&
                           window != NULL && gtk_window_get_focus_visible(GTK_WINDOW(window));
  return (by_keys || gtk_event_controller_motion_contains_pointer(self->pointer)) &&
         esp_evolution_get_phase(self->evolution) == ESP_EVOLUTION_RUNNING &&
         esp_candidate_card_get_candidate(self->cards[0]) != NULL;
}

/* What must stay on the card at `index`, if anything. */
static EspCandidate *get_pinned(EspSearchPage *self, guint index) {
  EspCandidate *candidate = esp_candidate_card_get_candidate(self->cards[index]);
  return candidate != NULL &&
                 (is_held(self) || esp_evolution_is_starred(self->evolution, candidate))
             ? candidate
             : NULL;
}

static gboolean is_pinned(EspSearchPage *self, const EspCandidate *candidate) {
  for (guint i = 0; i < ESP_LEADERS; i++) {
    const EspCandidate *pinned = get_pinned(self, i);
    if (pinned != NULL && pinned->id == candidate->id)
      return TRUE;
  }
  return FALSE;
}

/* The pinned candidates, and as many leaders as there is room for. */
static GPtrArray *line_up(EspSearchPage *self, const GPtrArray *leaders) {
  GPtrArray *lineup = g_ptr_array_new_with_free_func((GDestroyNotify)esp_candidate_unref);
  for (guint i = 0; i < ESP_LEADERS; i++) {
    if (get_pinned(self, i) != NULL)
      g_ptr_array_add(lineup, esp_candidate_ref(get_pinned(self, i)));
  }
  for (guint i = 0; i < leaders->len && lineup->len < ESP_LEADERS; i++) {
    if (!is_pinned(self, leaders->pdata[i]))
      g_ptr_array_add(lineup, esp_candidate_ref(leaders->pdata[i]));
  }
  return lineup;
}

static gboolean are_same(const GPtrArray *a, const GPtrArray *b) {
  return a != NULL && b != NULL && a->len == b->len &&
         (a->len == 0 || memcmp(a->pdata, b->pdata, a->len * sizeof(gpointer)) == 0);
}

/* A hidden gallery asks for nothing, which leaves the device to the search. */
static void request_sketches(EspSearchPage *self, const GPtrArray *leaders) {
  g_autoptr(GPtrArray) lineup = leaders != NULL ? line_up(self, leaders) : NULL;
  if (lineup != NULL &&
      (are_same(lineup, self->lineup) || !gtk_widget_get_mapped(GTK_WIDGET(self))))
    return;
  g_clear_pointer(&self->lineup, g_ptr_array_unref);
  self->lineup = g_steal_pointer(&lineup);
  esp_sketcher_request(self->sketcher, self->lineup);
}

static void show_stars(EspSearchPage *self) {
  for (guint i = 0; i < ESP_LEADERS; i++) {
    const EspCandidate *candidate = esp_candidate_card_get_candidate(self->cards[i]);
    esp_candidate_card_set_star(self->cards[i], is_steerable(self),
                                candidate != NULL &&
                                    esp_evolution_is_starred(self->evolution, candidate));
  }
}

/* Pinned candidates keep their cards, and the others fill the rest in order. */
static void on_sketched(EspSearchPage *self) {
  const GArray *sketches = esp_sketcher_get_sketches(self->sketcher);
  const EspCandidate *pinned[ESP_LEADERS];
  const EspSketch *placed[ESP_LEADERS] = {0};
  for (guint i = 0; i < ESP_LEADERS; i++)
    pinned[i] = sketches->len > 0 ? get_pinned(self, i) : NULL;
  for (guint s = 0; s < sketches->len; s++) {
    const EspSketch *sketch = &g_array_index(sketches, EspSketch, s);
    guint place = ESP_LEADERS;
    for (guint i = 0; i < ESP_LEADERS; i++) {
      if (pinned[i] != NULL ? pinned[i]->id == sketch->candidate->id
                            : placed[i] == NULL && place == ESP_LEADERS)
        place = i;
    }
    if (place < ESP_LEADERS)
      placed[place] = sketch;
  }
  for (guint i = 0; i < ESP_LEADERS; i++) {
    if (placed[i] != NULL || pinned[i] == NULL)
      esp_candidate_card_set_sketch(self->cards[i], placed[i], TRUE);
  }
  gtk_label_set_text(self->gallery_title, esp_sketcher_is_cropped(self->sketcher)
                                              ? _("Leaders on the Image’s Middle")
                                              : _("Leading Candidates"));
  show_stars(self);
}

static void update(EspSearchPage *self) {
  if (self->evolution == NULL)
    return;
  const EspEvolveState *state = esp_evolution_get_state(self->evolution);
  request_sketches(self, state != NULL ? state->leaders : NULL);
  esp_pareto_plot_set_candidates(self->plot, state != NULL ? state->history : NULL);
  show_stars(self);
  const char *hint = is_steerable(self) ? _("Star one to breed from it") : "";
  gtk_label_set_text(self->hint, is_held(self) ? _("Held still while you pick") : hint);
}

static void on_pointed(EspSearchPage *self) {
  const EspCandidate *candidate = esp_pareto_plot_get_pointed(self->plot);
  if (candidate == NULL) {
    gtk_label_set_text(self->pointed_scores, _("Validation Dice by number of operators"));
    gtk_label_set_text(self->pointed_summary, _("Click a dot to open it on the canvas"));
    return;
  }
  g_autofree char *scores = g_strdup_printf(
      ngettext("Dice %.3f with %u operator", "Dice %.3f with %u operators", candidate->operators),
      candidate->validation, candidate->operators);
  gtk_label_set_text(self->pointed_scores, scores);
  gtk_label_set_text(self->pointed_summary, candidate->summary);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->plot), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                 scores, -1);
}

static void on_plot_opened(EspSearchPage *self) {
  g_signal_emit(self, opened_signal, 0, esp_pareto_plot_get_pointed(self->plot));
}

static void on_card_opened(EspSearchPage *self, EspCandidateCard *card) {
  g_signal_emit(self, opened_signal, 0, esp_candidate_card_get_candidate(card));
}

static void on_star_toggled(EspSearchPage *self, EspCandidateCard *card) {
  esp_evolution_set_starred(self->evolution, esp_candidate_card_get_candidate(card),
                            !esp_candidate_card_is_starred(card));
}

void esp_search_page_set_models(EspSearchPage *self, EspEvolution *evolution, EspEngine *engine,
                                EspLibrary *library) {
  self->evolution = g_object_ref(evolution);
  self->sketcher = esp_sketcher_new(engine, library);
  g_signal_connect_object(evolution, "changed", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->sketcher, "changed", G_CALLBACK(on_sketched), self,
                          G_CONNECT_SWAPPED);
}

static void esp_search_page_dispose(GObject *object) {
  EspSearchPage *self = ESP_SEARCH_PAGE(object);
  if (self->sketcher != NULL) {
    g_signal_handlers_disconnect_by_data(self->sketcher, self);
    esp_sketcher_request(self->sketcher, NULL);
  }
  g_clear_object(&self->sketcher);
  g_clear_object(&self->evolution);
  g_clear_pointer(&self->lineup, g_ptr_array_unref);
  G_OBJECT_CLASS(esp_search_page_parent_class)->dispose(object);
}

static void esp_search_page_class_init(EspSearchPageClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = esp_search_page_dispose;
  g_type_ensure(ESP_TYPE_PARETO_PLOT);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("evolve/search-page.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspSearchPage, gallery_title);
  gtk_widget_class_bind_template_child(widget_class, EspSearchPage, hint);
  gtk_widget_class_bind_template_child(widget_class, EspSearchPage, gallery);
  gtk_widget_class_bind_template_child(widget_class, EspSearchPage, pointer);
  gtk_widget_class_bind_template_child(widget_class, EspSearchPage, focus);
  gtk_widget_class_bind_template_child(widget_class, EspSearchPage, plot);
  gtk_widget_class_bind_template_child(widget_class, EspSearchPage, pointed_scores);
  gtk_widget_class_bind_template_child(widget_class, EspSearchPage, pointed_summary);
  gtk_widget_class_bind_template_callback(widget_class, update);
  gtk_widget_class_bind_template_callback(widget_class, on_pointed);
  gtk_widget_class_bind_template_callback(widget_class, on_plot_opened);
  opened_signal = g_signal_new("opened", ESP_TYPE_SEARCH_PAGE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void esp_search_page_init(EspSearchPage *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  esp_candidate_cards_fill(self->gallery, self->cards, ESP_LEADERS, self,
                           G_CALLBACK(on_star_toggled), G_CALLBACK(on_card_opened));
  on_pointed(self);
}
