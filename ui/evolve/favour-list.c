#include "evolve/favour-list.h"

#include <glib/gi18n.h>

#include "evolve/favour-row.h"
#include "ops/catalog.h"
#include "widgets.h"

struct _EspFavourList {
  GtkPopover parent_instance;
  GtkEditable *search;
  GtkListBox *rows;
  EspEvolution *evolution;
  EspPreset preset;
};

G_DEFINE_FINAL_TYPE(EspFavourList, esp_favour_list, GTK_TYPE_POPOVER)

static gboolean is_listed(GtkListBoxRow *row, gpointer user_data) {
  EspFavourList *self = user_data;
  const EspOperator *op = esp_favour_row_get_operator(ESP_FAVOUR_ROW(row));
  const char *typed = gtk_editable_get_text(self->search);
  g_autofree char *names = g_strjoin(" ", _(op->label), op->id, NULL);
  return (esp_preset_uses(self->preset, op) ||
          esp_evolution_get_favour(self->evolution, op) != ESP_FAVOUR_NORMAL) &&
         g_str_match_string(typed, names, TRUE);
}

static void on_search_changed(EspFavourList *self) {
  gtk_list_box_invalidate_filter(self->rows);
}

static void reset(GtkWidget *widget, const char *action, GVariant *parameter) {
  for (EspCatalog op = esp_operators(); *op != NULL; op++)
    esp_evolution_set_favour(ESP_FAVOUR_LIST(widget)->evolution,
                             (EspFavour){*op, ESP_FAVOUR_NORMAL});
}

void esp_favour_list_set_evolution(EspFavourList *self, EspEvolution *evolution) {
  self->evolution = g_object_ref(evolution);
  for (EspCatalog op = esp_operators(); *op != NULL; op++) {
    if (esp_preset_uses(ESP_PRESET_STAGED, *op) || esp_preset_uses(ESP_PRESET_CLASSIC, *op))
      gtk_list_box_append(self->rows, esp_favour_row_new(evolution, *op));
  }
  gtk_list_box_set_filter_func(self->rows, is_listed, self, NULL);
}

void esp_favour_list_set_preset(EspFavourList *self, EspPreset preset) {
  if (preset == self->preset)
    return;
  self->preset = preset;
  gtk_list_box_invalidate_filter(self->rows);
}

static void esp_favour_list_show(GtkWidget *widget) {
  EspFavourList *self = ESP_FAVOUR_LIST(widget);
  gtk_editable_set_text(self->search, "");
  GTK_WIDGET_CLASS(esp_favour_list_parent_class)->show(widget);
  gtk_widget_grab_focus(GTK_WIDGET(self->search));
}

static void esp_favour_list_finalize(GObject *object) {
  g_clear_object(&ESP_FAVOUR_LIST(object)->evolution);
  G_OBJECT_CLASS(esp_favour_list_parent_class)->finalize(object);
}

static void esp_favour_list_class_init(EspFavourListClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_favour_list_finalize;
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  widget_class->show = esp_favour_list_show;
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("evolve/favour-list.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspFavourList, search);
  gtk_widget_class_bind_template_child(widget_class, EspFavourList, rows);
  gtk_widget_class_bind_template_callback(widget_class, on_search_changed);
  gtk_widget_class_bind_template_callback(widget_class, gtk_popover_popdown);
  gtk_widget_class_install_action(widget_class, "favours.reset", NULL, reset);
}

static void esp_favour_list_init(EspFavourList *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
