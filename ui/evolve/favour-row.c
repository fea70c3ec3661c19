#include "evolve/favour-row.h"

#include <glib/gi18n.h>

#include "widgets.h"

struct _EspFavourRow {
  GtkListBoxRow parent_instance;
  GtkLabel *name;
  GtkToggleButton *ban_button;
  GtkToggleButton *favour_button;
  EspEvolution *evolution;
  const EspOperator *op;
};

G_DEFINE_FINAL_TYPE(EspFavourRow, esp_favour_row, GTK_TYPE_LIST_BOX_ROW)

static void update(EspFavourRow *self) {
  const EspFavourLevel level = esp_evolution_get_favour(self->evolution, self->op);
  gtk_toggle_button_set_active(self->ban_button, level == ESP_FAVOUR_BANNED);
  gtk_toggle_button_set_active(self->favour_button, level == ESP_FAVOUR_FAVOURED);
}

static void on_toggled(EspFavourRow *self, GtkToggleButton *button) {
  const EspFavourLevel own = button == self->ban_button ? ESP_FAVOUR_BANNED : ESP_FAVOUR_FAVOURED;
  if (gtk_toggle_button_get_active(button))
    esp_evolution_set_favour(self->evolution, (EspFavour){self->op, own});
  else if (esp_evolution_get_favour(self->evolution, self->op) == own)
    esp_evolution_set_favour(self->evolution, (EspFavour){self->op, ESP_FAVOUR_NORMAL});
}

GtkWidget *esp_favour_row_new(EspEvolution *evolution, const EspOperator *op) {
  EspFavourRow *self = g_object_new(ESP_TYPE_FAVOUR_ROW, NULL);
  self->evolution = g_object_ref(evolution);
  self->op = op;
  g_autofree char *ban = g_strdup_printf(_("Ban %s"), _(op->label));
  g_autofree char *favour = g_strdup_printf(_("Favour %s"), _(op->label));
  gtk_label_set_text(self->name, _(op->label));
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->name), _(op->help));
  esp_widget_set_accessible_name(self->ban_button, ban);
  esp_widget_set_accessible_name(self->favour_button, favour);
  g_signal_connect_object(evolution, "favours-changed", G_CALLBACK(update), self,
                          G_CONNECT_SWAPPED);
  update(self);
  return GTK_WIDGET(self);
}

const EspOperator *esp_favour_row_get_operator(EspFavourRow *self) {
  return self->op;
}

static void esp_favour_row_finalize(GObject *object) {
  g_clear_object(&ESP_FAVOUR_ROW(object)->evolution);
  G_OBJECT_CLASS(esp_favour_row_parent_class)->finalize(object);
}

static void esp_favour_row_class_init(EspFavourRowClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_favour_row_finalize;
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("evolve/favour-row.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspFavourRow, name);
  gtk_widget_class_bind_template_child(widget_class, EspFavourRow, ban_button);
  gtk_widget_class_bind_template_child(widget_class, EspFavourRow, favour_button);
  gtk_widget_class_bind_template_callback(widget_class, on_toggled);
}

static void esp_favour_row_init(EspFavourRow *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
