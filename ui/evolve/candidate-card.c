#include "evolve/candidate-card.h"

#include <glib/gi18n.h>

#include "widgets.h"

#define COLUMNS 3

struct _EspCandidateCard {
  AdwBin parent_instance;
  GtkWidget *content;
  GtkPicture *picture;
  GtkButton *star_button;
  GtkLabel *score;
  GtkLabel *size;
  GtkLabel *summary;
  EspCandidate *candidate;
  gboolean starred;
};

G_DEFINE_FINAL_TYPE(EspCandidateCard, esp_candidate_card, ADW_TYPE_BIN)

static guint star_toggled_signal;
static guint opened_signal;

void esp_candidate_cards_fill(GtkGrid *grid, EspCandidateCard **cards, guint count, gpointer owner,
                              GCallback star_toggled, GCallback opened) {
  for (guint i = 0; i < count; i++) {
    cards[i] = g_object_new(ESP_TYPE_CANDIDATE_CARD, "sensitive", FALSE, NULL);
    g_signal_connect_swapped(cards[i], "star-toggled", star_toggled, owner);
    g_signal_connect_swapped(cards[i], "opened", opened, owner);
    gtk_grid_attach(grid, GTK_WIDGET(cards[i]), (int)(i % COLUMNS), (int)(i / COLUMNS), 1, 1);
  }
}

static void show_caption(EspCandidateCard *self, gboolean scored) {
  const EspCandidate *candidate = self->candidate;
  g_autofree char *score = scored ? g_strdup_printf("%.3f", candidate->validation) : NULL;
  g_autofree char *size = g_strdup_printf(
      ngettext("%u operator", "%u operators", candidate->operators), candidate->operators);
  g_autofree char *scores = g_strdup_printf(_("Dice: validation %.3f, training %.3f"),
                                            candidate->validation, candidate->training);
  g_autofree char *whole = g_strjoin("\n", candidate->summary, size, scored ? scores : NULL, NULL);
  esp_label_show_text(self->score, score);
  gtk_label_set_text(self->size, size);
  gtk_label_set_text(self->summary, candidate->summary);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self), whole);
  esp_widget_set_accessible_name(self, whole);
}

void esp_candidate_card_set_sketch(EspCandidateCard *self, const EspSketch *sketch,
                                   gboolean scored) {
  g_autoptr(EspCandidate) former = self->candidate;
  self->candidate = sketch != NULL ? esp_candidate_ref(sketch->candidate) : NULL;
  gtk_picture_set_paintable(self->picture, sketch != NULL ? GDK_PAINTABLE(sketch->texture) : NULL);
  /* An empty card keeps its size, so that the grid does not shift. */
  gtk_widget_set_child_visible(self->content, sketch != NULL);
  gtk_widget_set_sensitive(GTK_WIDGET(self), sketch != NULL);
  if (sketch == NULL) {
    gtk_widget_set_tooltip_text(GTK_WIDGET(self), NULL);
    gtk_accessible_reset_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL);
  } else if (self->candidate != former) {
    show_caption(self, scored);
  }
}

void esp_candidate_card_set_star(EspCandidateCard *self, gboolean offered, gboolean starred) {
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "card.star", offered);
  gtk_widget_set_visible(GTK_WIDGET(self->star_button), offered);
  if (starred == self->starred)
    return;
  self->starred = starred;
  const char *label = starred ? _("Remove the Star") : _("Star to Breed From It");
  gtk_button_set_icon_name(self->star_button,
                           starred ? "starred-symbolic" : "espalier-star-outline-symbolic");
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->star_button), label);
  esp_widget_set_accessible_name(self->star_button, label);
  esp_widget_set_class(self, "starred", starred);
}

EspCandidate *esp_candidate_card_get_candidate(EspCandidateCard *self) {
  return self->candidate;
}

gboolean esp_candidate_card_is_starred(EspCandidateCard *self) {
  return self->starred;
}

static void toggle_star(GtkWidget *widget, const char *action, GVariant *parameter) {
  g_signal_emit(widget, star_toggled_signal, 0);
}

static void open_candidate(GtkWidget *widget, const char *action, GVariant *parameter) {
  g_signal_emit(widget, opened_signal, 0);
}

static void on_picture_clicked(GtkWidget *card) {
  gtk_widget_grab_focus(card);
  gtk_widget_activate_action(card, "card.star", NULL);
}

static void esp_candidate_card_finalize(GObject *object) {
  g_clear_pointer(&ESP_CANDIDATE_CARD(object)->candidate, esp_candidate_unref);
  G_OBJECT_CLASS(esp_candidate_card_parent_class)->finalize(object);
}

static void esp_candidate_card_class_init(EspCandidateCardClass *klass) {
  static const EspWidgetAction actions[] = {
      {"card.star", toggle_star, {GDK_KEY_space}},
      {"card.open", open_candidate, {GDK_KEY_Return, GDK_KEY_KP_Enter}},
  };
  G_OBJECT_CLASS(klass)->finalize = esp_candidate_card_finalize;
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              ESP_RESOURCE("evolve/candidate-card.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspCandidateCard, content);
  gtk_widget_class_bind_template_child(widget_class, EspCandidateCard, picture);
  gtk_widget_class_bind_template_child(widget_class, EspCandidateCard, star_button);
  gtk_widget_class_bind_template_child(widget_class, EspCandidateCard, score);
  gtk_widget_class_bind_template_child(widget_class, EspCandidateCard, size);
  gtk_widget_class_bind_template_child(widget_class, EspCandidateCard, summary);
  gtk_widget_class_bind_template_callback(widget_class, on_picture_clicked);
  gtk_widget_class_set_css_name(widget_class, "candidate");
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
  esp_widget_class_install_actions(widget_class, actions, G_N_ELEMENTS(actions));
  star_toggled_signal = g_signal_new("star-toggled", ESP_TYPE_CANDIDATE_CARD, G_SIGNAL_RUN_LAST, 0,
                                     NULL, NULL, NULL, G_TYPE_NONE, 0);
  opened_signal = g_signal_new("opened", ESP_TYPE_CANDIDATE_CARD, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 0);
}

static void esp_candidate_card_init(EspCandidateCard *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  esp_candidate_card_set_sketch(self, NULL, FALSE);
}
