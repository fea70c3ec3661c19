/* The banner about images that have been moved, and finding them again. */
#include <glib/gi18n.h>

#include "model/relink.h"
#include "model/task.h"
#include "widgets.h"
#include "window/dialogs.h"
#include "window/window-private.h"

typedef struct {
  EspProject *project;
  GStrv images; /* these two as they were before the hunt */
  char *masks;
  char *folder; /* to look in, or NULL */
  guint found;
  GPtrArray *missing;
} Check;

static void check_free(gpointer data) {
  Check *check = data;
  g_clear_pointer(&check->missing, g_ptr_array_unref);
  esp_project_free(check->project);
  g_strfreev(check->images);
  g_free(check->masks);
  g_free(check->folder);
  g_free(check);
}

static void run_check(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  Check *check = data;
  if (check->folder != NULL)
    check->found = esp_relink(check->project, check->folder, cancellable);
  check->missing = esp_relink_list_missing(check->project);
  esp_task_return(task, NULL);
}

static void show_missing(EspWindow *self, const GPtrArray *missing) {
  gtk_widget_set_visible(self->missing_banner, missing->len > 0);
  if (missing->len == 0)
    return;
  g_autofree char *first = g_filename_display_name(missing->pdata[0]);
  g_autofree char *text =
      missing->len == 1
          ? g_strdup_printf(_("“%s” has been moved or deleted"), first)
          : g_strdup_printf(ngettext("“%s” and %u other file have been moved or deleted",
                                     "“%s” and %u other files have been moved or deleted",
                                     missing->len - 1),
                            first, missing->len - 1);
  gtk_label_set_text(self->missing_label, text);
}

static gboolean is_outdated(const Check *check, EspLibrary *library) {
  g_auto(GStrv) images = esp_library_dup_paths(library);
  return !g_strv_equal((const char *const *)images, (const char *const *)check->images) ||
         g_strcmp0(esp_library_get_masks(library), check->masks) != 0;
}

static void start_check(EspWindow *self, const char *folder);

static void on_checked(GObject *source, GAsyncResult *result, gpointer user_data) {
  EspWindow *self = ESP_WINDOW(source);
  const Check *check = g_task_get_task_data(G_TASK(result));
  if (self->closed)
    return;
  if (is_outdated(check, esp_document_get_library(self->document))) {
    start_check(self, check->folder); /* taking the answer would undo an edit */
    return;
  }
  if (check->found > 0) {
    g_autofree char *text =
        g_strdup_printf(ngettext("Found %u file", "Found %u files", check->found), check->found);
    esp_document_load_images(self->document, check->project);
    esp_window_notify(self, text, FALSE);
  } else if (check->folder != NULL) {
    esp_window_notify(self, _("That folder has none of the files, or several of each name"), FALSE);
  }
  show_missing(self, check->missing);
}

static void start_check(EspWindow *self, const char *folder) {
  Check *check = g_new0(Check, 1);
  guint revision = 0;
  check->project = esp_document_snapshot(self->document, &revision);
  check->images = g_strdupv(check->project->images);
  check->masks = g_strdup(check->project->masks);
  check->folder = g_strdup(folder);
  esp_task_run(self, run_check, check, check_free, NULL, on_checked, NULL);
}

void esp_window_check_links(EspWindow *self) {
  start_check(self, NULL);
}

static void on_folder_chosen(GtkWindow *window, const char *const *paths) {
  start_check(ESP_WINDOW(window), paths[0]);
}

static void relink(GtkWidget *widget, const char *action, GVariant *parameter) {
  const EspChooser chooser = {GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
                              _("Choose a Folder That Holds the Moved Files"), _("_Search")};
  esp_choose_files(GTK_WINDOW(widget), &chooser, on_folder_chosen);
}

static void dismiss(GtkWidget *widget, const char *action, GVariant *parameter) {
  gtk_widget_set_visible(ESP_WINDOW(widget)->missing_banner, FALSE);
}

void esp_window_install_relink_actions(GtkWidgetClass *widget_class) {
  static const EspWidgetAction actions[] = {{"win.relink", relink},
                                            {"win.dismiss-missing", dismiss}};
  esp_widget_class_install_actions(widget_class, actions, G_N_ELEMENTS(actions));
}
