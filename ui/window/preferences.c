#include "window/preferences.h"

#include <glib/gi18n.h>

#include "model/settings.h"
#include "widgets.h"

struct _EspPreferences {
  AdwPreferencesWindow parent_instance;
  AdwPreferencesGroup *devices;
  AdwComboRow *style;
  gboolean has_names;
};

G_DEFINE_FINAL_TYPE(EspPreferences, esp_preferences, ADW_TYPE_PREFERENCES_WINDOW)

static const char *const styles[] = {"system", "light", "dark"};

static void on_style_selected(AdwComboRow *row) {
  g_settings_set_string(esp_settings(), "style", styles[adw_combo_row_get_selected(row)]);
}

static AdwActionRow *add_device(EspPreferences *self, const char *title, const char *name) {
  GtkWidget *check = gtk_check_button_new();
  gtk_widget_set_valign(check, GTK_ALIGN_CENTER);
  gtk_actionable_set_action_target(GTK_ACTIONABLE(check), "s", name);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(check), "settings.device");
  AdwActionRow *row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, NULL);
  adw_preferences_row_set_title(ADW_PREFERENCES_ROW(row), title);
  adw_action_row_add_prefix(row, check);
  adw_action_row_set_activatable_widget(row, check);
  adw_preferences_group_add(self->devices, GTK_WIDGET(row));
  return row;
}

static void show_devices(EspPreferences *self, EspEngine *engine) {
  const char *const *names = esp_engine_get_names(engine);
  if (self->has_names || names == NULL)
    return;
  self->has_names = TRUE;
  for (const char *const *name = names; *name != NULL; name++)
    add_device(self, *name, *name);
  g_autofree char *chosen = g_settings_get_string(esp_settings(), "device");
  if (*chosen != '\0' && !g_strv_contains(names, chosen))
    adw_action_row_set_subtitle(add_device(self, chosen, chosen),
                                _("Not found, so the choice is automatic"));
}

EspPreferences *esp_preferences_new(GtkWindow *parent, EspEngine *engine) {
  EspPreferences *self = g_object_new(ESP_TYPE_PREFERENCES, "transient-for", parent, NULL);
  g_signal_connect_object(engine, "changed", G_CALLBACK(show_devices), self, G_CONNECT_SWAPPED);
  show_devices(self, engine);
  return self;
}

static void esp_preferences_class_init(EspPreferencesClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("window/preferences.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspPreferences, devices);
  gtk_widget_class_bind_template_child(widget_class, EspPreferences, style);
}

static void esp_preferences_init(EspPreferences *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  g_autoptr(GSimpleActionGroup) actions = g_simple_action_group_new();
  g_autoptr(GAction) device = g_settings_create_action(esp_settings(), "device");
  g_action_map_add_action(G_ACTION_MAP(actions), device);
  gtk_widget_insert_action_group(GTK_WIDGET(self), "settings", G_ACTION_GROUP(actions));
  adw_action_row_set_subtitle(add_device(self, _("Automatic"), ""),
                              _("The best GPU, or else the processor"));

  g_autofree char *style = g_settings_get_string(esp_settings(), "style");
  for (guint i = 0; i < G_N_ELEMENTS(styles); i++)
    if (g_str_equal(style, styles[i]))
      adw_combo_row_set_selected(self->style, i);
  g_signal_connect(self->style, "notify::selected", G_CALLBACK(on_style_selected), NULL);
}
