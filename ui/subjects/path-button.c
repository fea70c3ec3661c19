#include "subjects/path-button.h"

#include <glib/gi18n.h>

#include "subjects/tool-page.h"
#include "widgets.h"
#include "window/dialogs.h"

struct _EspPathButton {
  GtkBox parent_instance;
  GtkWidget *button;
  GtkImage *icon;
  GtkLabel *label;
  GtkWidget *reset;
  GtkFileChooserAction action;
  const char *title;
  const char *fallback;
  char *path;
};

G_DEFINE_FINAL_TYPE(EspPathButton, esp_path_button, GTK_TYPE_BOX)

static guint changed_signal;

static void update(EspPathButton *self) {
  g_autofree char *name =
      self->path != NULL ? g_filename_display_basename(self->path) : g_strdup(self->fallback);
  g_autofree char *spoken = g_strdup_printf("%s: %s", self->title, name);
  g_autofree char *place = self->path != NULL ? g_filename_display_name(self->path) : NULL;
  g_autofree char *tip = g_strjoin("\n", self->title, place, NULL);
  gtk_widget_set_tooltip_text(self->button, tip);
  gtk_label_set_text(self->label, name);
  esp_widget_set_accessible_name(self->button, spoken);
  gtk_widget_set_visible(self->reset, self->path != NULL);
}

void esp_path_button_set_up(EspPathButton *self, GtkFileChooserAction action, const char *title,
                            const char *fallback) {
  self->action = action;
  self->title = title;
  self->fallback = fallback;
  g_autofree char *back = g_strdup_printf(_("Go Back to “%s”"), fallback);
  gtk_widget_set_tooltip_text(self->reset, back);
  esp_widget_set_accessible_name(self->reset, back);
  gtk_image_set_from_icon_name(self->icon, action == GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER
                                               ? "folder-symbolic"
                                               : "document-open-symbolic");
  update(self);
}

const char *esp_path_button_get_path(EspPathButton *self) {
  return self->path;
}

const char *esp_path_button_get_path_or_selected(EspPathButton *self) {
  GtkWidget *page = gtk_widget_get_ancestor(GTK_WIDGET(self), ESP_TYPE_TOOL_PAGE);
  return self->path == NULL && page != NULL ? esp_tool_page_get_selected(ESP_TOOL_PAGE(page))
                                            : self->path;
}

void esp_path_button_set_path(EspPathButton *self, const char *path) {
  char *copy = g_strdup(path);
  g_free(self->path);
  self->path = copy;
  update(self);
  g_signal_emit(self, changed_signal, 0);
}

static void on_chosen(gpointer self, const char *path) {
  esp_path_button_set_path(self, path);
}

/* The dialog begins beside the last choice, or else beside the selected image. */
static void choose(EspPathButton *self) {
  const char *near = esp_path_button_get_path_or_selected(self);
  g_autofree char *folder = near != NULL ? g_path_get_dirname(near) : NULL;
  esp_choose_for(self, &(EspChooser){self->action, self->title, _("_Choose"), .folder = folder},
                 on_chosen);
}

static void reset(EspPathButton *self) {
  gtk_widget_grab_focus(self->button);
  esp_path_button_set_path(self, NULL);
}

static void esp_path_button_finalize(GObject *object) {
  g_free(ESP_PATH_BUTTON(object)->path);
  G_OBJECT_CLASS(esp_path_button_parent_class)->finalize(object);
}

static void esp_path_button_class_init(EspPathButtonClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_path_button_finalize;
  changed_signal = g_signal_new("changed", ESP_TYPE_PATH_BUTTON, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
}

static void esp_path_button_init(EspPathButton *self) {
  GtkBox *face = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6));
  self->icon = GTK_IMAGE(gtk_image_new());
  self->label = g_object_new(GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "max-width-chars",
                             24, NULL);
  gtk_box_append(face, GTK_WIDGET(self->icon));
  gtk_box_append(face, GTK_WIDGET(self->label));
  self->button = g_object_new(GTK_TYPE_BUTTON, "child", face, NULL);
  self->reset = gtk_button_new_from_icon_name("edit-clear-symbolic");
  g_signal_connect_swapped(self->button, "clicked", G_CALLBACK(choose), self);
  g_signal_connect_swapped(self->reset, "clicked", G_CALLBACK(reset), self);
  gtk_box_append(GTK_BOX(self), self->button);
  gtk_box_append(GTK_BOX(self), self->reset);
  gtk_widget_add_css_class(GTK_WIDGET(self), "linked");
}
