#include "window/recent-list.h"

#include <glib/gi18n.h>

#include "model/opening.h"
#include "model/settings.h"
#include "subjects/subject.h"
#include "widgets.h"

#define MOST_ROWS 2 /* more would not fit on a small screen; the Open menu has the rest */

struct _EspRecentList {
  AdwBin parent_instance;
};

G_DEFINE_FINAL_TYPE(EspRecentList, esp_recent_list, ADW_TYPE_BIN)

char *esp_recent_name(const char *path) {
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *parent = g_filename_display_basename(folder);
  g_autofree char *name = g_filename_display_basename(path);
  return g_build_filename(parent, name, NULL);
}

static GtkWidget *make_row(const char *path) {
  g_autofree char *name = esp_recent_name(path);
  g_autofree char *whole = g_filename_display_name(path);
  const gboolean pipeline = g_str_has_suffix(path, ESP_PIPELINE_SUFFIX);
  GtkWidget *row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "title-lines", 1,
                                "activatable", TRUE, "tooltip-text", whole, NULL);
  adw_preferences_row_set_title(ADW_PREFERENCES_ROW(row), name);
  adw_action_row_add_prefix(ADW_ACTION_ROW(row), gtk_image_new_from_icon_name(
                                                     pipeline || esp_subject_of_file(path) != NULL
                                                         ? "text-x-generic-symbolic"
                                                         : "folder-symbolic"));
  gtk_actionable_set_action_target(GTK_ACTIONABLE(row), "^ay", path);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(row), "win.open-recent");
  return row;
}

static void fill(EspRecentList *self) {
  g_auto(GStrv) paths = esp_settings_dup_recent();
  GtkWidget *list = gtk_list_box_new();
  gtk_list_box_set_selection_mode(GTK_LIST_BOX(list), GTK_SELECTION_NONE);
  gtk_widget_add_css_class(list, "boxed-list");
  esp_widget_set_accessible_name(list, _("Recent"));
  for (guint i = 0; paths[i] != NULL && i < MOST_ROWS; i++)
    gtk_list_box_append(GTK_LIST_BOX(list), make_row(paths[i]));
  GtkWidget *group = g_object_new(ADW_TYPE_PREFERENCES_GROUP, "title", _("Recent"), NULL);
  adw_preferences_group_add(ADW_PREFERENCES_GROUP(group), list);
  adw_bin_set_child(ADW_BIN(self), group);
  gtk_widget_set_visible(GTK_WIDGET(self), paths[0] != NULL);
}

static void esp_recent_list_class_init(EspRecentListClass *klass) {
}

static void esp_recent_list_init(EspRecentList *self) {
  g_signal_connect_object(esp_settings(), "changed::recent", G_CALLBACK(fill), self,
                          G_CONNECT_SWAPPED);
  fill(self);
}
