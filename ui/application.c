#include "application.h"

#include <glib/gi18n.h>

#include "config.h"
#include "help/help-window.h"
#include "model/settings.h"
#include "widgets.h"
#include "window/preferences.h"
#include "window/window.h"

struct _EspApplication {
  AdwApplication parent_instance;
  char *device_choice;
  EspEngine *engine;
  gboolean has_had_window;
};

G_DEFINE_FINAL_TYPE(EspApplication, esp_application, ADW_TYPE_APPLICATION)

EspApplication *esp_application_new(void) {
  /* Each launch is a process of its own, since each may ask for another device. */
  return g_object_new(ESP_TYPE_APPLICATION, "application-id", ESP_APPLICATION_ID, "flags",
                      G_APPLICATION_HANDLES_OPEN | G_APPLICATION_NON_UNIQUE, NULL);
}

static void esp_application_open(GApplication *application, GFile **files, int count,
                                 const char *hint) {
  EspApplication *self = ESP_APPLICATION(application);
  EspWindow *window = esp_window_new(GTK_APPLICATION(application), self->engine);
  if (count > 0)
    esp_window_open(window, files, (guint)count);
  gtk_window_present(GTK_WINDOW(window));
  if (!self->has_had_window)
    esp_window_offer_recovery(window);
  self->has_had_window = TRUE;
}

static void esp_application_activate(GApplication *application) {
  esp_application_open(application, NULL, 0, "");
}

static void new_window(GSimpleAction *action, GVariant *parameter, gpointer application) {
  g_application_activate(application);
}

static void about(GSimpleAction *action, GVariant *parameter, gpointer application) {
  g_autofree char *device = esp_engine_describe(ESP_APPLICATION(application)->engine);
  adw_show_about_window(gtk_application_get_active_window(application), "application-name",
                        _("Espalier"), "application-icon", ESP_APPLICATION_ID, "version",
                        ESP_VERSION, "comments", _("Build and evolve image pipelines"),
                        "debug-info", device, "translator-credits", _("translator-credits"), NULL);
}

static void help(GSimpleAction *action, GVariant *parameter, gpointer application) {
  esp_help_window_present(application);
}

static void preferences(GSimpleAction *action, GVariant *parameter, gpointer application) {
  gtk_window_present(GTK_WINDOW(esp_preferences_new(gtk_application_get_active_window(application),
                                                    ESP_APPLICATION(application)->engine)));
}

/* Built when it is asked for; GTK's own help overlay would be built with every window. */
static void show_shortcuts(GSimpleAction *action, GVariant *parameter, gpointer application) {
  g_autoptr(GtkBuilder) builder =
      gtk_builder_new_from_resource(ESP_RESOURCE("window/shortcuts.ui"));
  GtkWindow *window = GTK_WINDOW(gtk_builder_get_object(builder, "shortcuts"));
  gtk_window_set_transient_for(window, gtk_application_get_active_window(application));
  gtk_window_present(window);
}

static void apply_style(GSettings *settings) {
  g_autofree char *style = g_settings_get_string(settings, "style");
  AdwColorScheme scheme = ADW_COLOR_SCHEME_DEFAULT;
  if (!g_str_equal(style, "system"))
    scheme =
        g_str_equal(style, "dark") ? ADW_COLOR_SCHEME_FORCE_DARK : ADW_COLOR_SCHEME_FORCE_LIGHT;
  adw_style_manager_set_color_scheme(adw_style_manager_get_default(), scheme);
}

/* Each window asks about its own unsaved work. */
static void quit(GSimpleAction *action, GVariant *parameter, gpointer application) {
  g_autoptr(GList) windows = g_list_copy(gtk_application_get_windows(application));
  for (const GList *link = windows; link != NULL; link = link->next)
    gtk_window_close(link->data);
}

static void add_shortcuts(GtkApplication *application) {
  static const char *const shortcuts[][2] = {
      {"app.new-window", "<Control>n"},
      {"app.quit", "<Control>q"},
      {"window.close", "<Control>w"},
      {"win.open", "<Control>o"},
      {"win.save", "<Control>s"},
      {"win.open-folder", "<Control><Shift>o"},
      {"win.save-as", "<Control><Shift>s"},
      {"win.export-shown", "<Control>e"},
      {"win.evolve", "<Control>r"},
      {"win.export-all", "<Control><Shift>e"},
      {"win.stop", "<Control>period"},
      {"app.preferences", "<Control>comma"},
      {"app.shortcuts", "<Control>question"},
      {"win.pause", "<Control>p"},
      {"win.evolve-from-here", "<Control><Shift>r"},
      {"win.profile", "<Control><Shift>p"},
      {"win.tune", "<Control>t"},
      {"win.choose", "<Control><Shift>t"},
      {"app.help", "F1"},
      {"win.next-bench-page", "F6"},
      {"win.next-view", "F7"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(shortcuts); i++)
    gtk_application_set_accels_for_action(application, shortcuts[i][0],
                                          (const char *const[]){shortcuts[i][1], NULL});
}

static void esp_application_startup(GApplication *application) {
  static const GActionEntry actions[] = {{"new-window", new_window},
                                         {"preferences", preferences},
                                         {"shortcuts", show_shortcuts},
                                         {"help", help},
                                         {"about", about},
                                         {"quit", quit}};
  EspApplication *self = ESP_APPLICATION(application);
  G_APPLICATION_CLASS(esp_application_parent_class)->startup(application);
  g_set_application_name(_("Espalier"));
  gtk_window_set_default_icon_name(ESP_APPLICATION_ID);
  g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
  add_shortcuts(GTK_APPLICATION(self));
  g_signal_connect(esp_settings(), "changed::style", G_CALLBACK(apply_style), NULL);
  apply_style(esp_settings());
  self->engine = esp_engine_new(self->device_choice);
}

static int esp_application_handle_local_options(GApplication *application, GVariantDict *options) {
  if (g_variant_dict_contains(options, "version")) {
    g_print("espalier %s\n", ESP_VERSION);
    return 0;
  }
  g_variant_dict_lookup(options, "device", "s", &ESP_APPLICATION(application)->device_choice);
  return -1;
}

static void esp_application_finalize(GObject *object) {
  EspApplication *self = ESP_APPLICATION(object);
  g_free(self->device_choice);
  g_clear_object(&self->engine);
  G_OBJECT_CLASS(esp_application_parent_class)->finalize(object);
}

static void esp_application_class_init(EspApplicationClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_application_finalize;
  GApplicationClass *application_class = G_APPLICATION_CLASS(klass);
  application_class->startup = esp_application_startup;
  application_class->activate = esp_application_activate;
  application_class->open = esp_application_open;
  application_class->handle_local_options = esp_application_handle_local_options;
}

static void esp_application_init(EspApplication *self) {
  GApplication *application = G_APPLICATION(self);
  g_application_set_option_context_parameter_string(application, _("[FILE|FOLDER…]"));
  g_application_set_option_context_summary(
      application, _("Opens images, folders of images and a pipeline file in a window."));
  g_application_add_main_option(application, "device", 0, G_OPTION_FLAG_NONE, G_OPTION_ARG_STRING,
                                _("Compute on this OpenCL device"), "gpu|cpu|N");
  g_application_add_main_option(application, "version", 0, G_OPTION_FLAG_NONE, G_OPTION_ARG_NONE,
                                _("Show the version"), NULL);
}
