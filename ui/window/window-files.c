/* Opening images, folders, pipelines and the demo. */
#include "window/window-private.h"

#include <glib/gi18n.h>

#include "model/settings.h"
#include "model/task.h"
#include "subjects/subject.h"
#include "widgets.h"
#include "window/dialogs.h"
#include "window/recent-list.h"

static void take_arrival(EspWindow *self) {
  g_autoptr(EspOpening) opening = g_steal_pointer(&self->arrival);
  EspLibrary *library = esp_document_get_library(self->document);
  if (opening->project != NULL) {
    esp_window_abandon_work(self);
    esp_document_load(self->document, opening->project, opening->project_path);
    esp_window_check_links(self);
    esp_window_show_pipeline(self);
    if (opening->first_node != NULL)
      esp_document_select(self->document, opening->first_node, 0);
    if (opening->first_view != NULL)
      gtk_widget_activate_action(GTK_WIDGET(self), "win.view", "s", opening->first_view);
  }
  if (opening->view_file != NULL)
    esp_window_open_in_view(self, opening->view_file);
  if (opening->recent != NULL)
    esp_settings_add_recent(opening->recent);
  if (opening->images != NULL)
    esp_library_add(library, (const char *const *)opening->images);
  if (opening->masks != NULL && esp_library_get_masks(library) == NULL) {
    esp_library_set_masks(library, opening->masks);
    gtk_stack_set_visible_child_name(self->side, "evolution");
  }
  self->has_content |= opening->project != NULL || esp_library_count(library) > 0;
  esp_window_update(self);
  if (gtk_widget_get_mapped(GTK_WIDGET(self->editor)) ||
      (self->has_content && !gtk_widget_get_visible(self->view_switcher)))
    gtk_widget_grab_focus(GTK_WIDGET(esp_editor_get_canvas(self->editor)));
  if (opening->problems != NULL)
    esp_show_error(GTK_WINDOW(self), _("Could Not Open"), opening->problems);
}

/* Of several files for views, the last counts. */
static EspOpening *read_opening(const char *const *paths) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  const char *view_file = NULL;
  for (; *paths != NULL; paths++) {
    if (esp_subject_of_file(*paths) != NULL)
      view_file = *paths;
    else
      g_strv_builder_add(builder, *paths);
  }
  g_auto(GStrv) others = g_strv_builder_end(builder);
  EspOpening *opening = esp_opening_read((const char *const *)others);
  opening->view_file = g_strdup(view_file);
  if (opening->recent == NULL && view_file != NULL && g_file_test(view_file, G_FILE_TEST_EXISTS))
    opening->recent = g_strdup(view_file);
  return opening;
}

/* Without paths, makes the demo. */
static void read_paths(GTask *task, gpointer source, gpointer paths, GCancellable *cancellable) {
  g_task_return_pointer(task, paths != NULL ? read_opening(paths) : esp_opening_make_demo(),
                        (GDestroyNotify)esp_opening_free);
}

static void on_read(GObject *source, GAsyncResult *result, gpointer user_data) {
  EspWindow *self = ESP_WINDOW(source);
  self->openings--;
  if (self->closed)
    return;
  EspOpening *opening = g_task_propagate_pointer(G_TASK(result), NULL);
  if (opening == NULL) {
    esp_window_update(self);
    return;
  }
  g_clear_pointer(&self->arrival, esp_opening_free);
  self->arrival = opening;
  /* An open question may be about the arrival that this one has replaced. */
  if (self->postponed == take_arrival)
    self->postponed = NULL;
  if (self->arrival->project != NULL)
    esp_window_guard_work(self, take_arrival);
  else
    take_arrival(self);
}

void esp_window_open_with(EspWindow *self, GTaskThreadFunc read, gpointer data,
                          GDestroyNotify free_data) {
  self->openings++;
  esp_task_run(self, read, data, free_data, NULL, on_read, NULL);
  esp_window_update(self);
}

static void open_paths(GtkWindow *window, const char *const *paths) {
  esp_window_open_with(ESP_WINDOW(window), read_paths, g_strdupv((GStrv)paths),
                       (GDestroyNotify)g_strfreev);
}

void esp_window_open(EspWindow *self, GFile *const *files, guint count) {
  g_auto(GStrv) paths = g_new0(char *, count + 1);
  for (guint i = 0; i < count; i++) {
    /* A remote file has no path, and is then reported by its address. */
    paths[i] =
        g_file_peek_path(files[i]) != NULL ? g_file_get_path(files[i]) : g_file_get_uri(files[i]);
  }
  open_paths(GTK_WINDOW(self), (const char *const *)paths);
}

static void open_files(GtkWidget *widget, const char *action, GVariant *parameter) {
  GtkFileFilter *filter = gtk_file_filter_new();
  gtk_file_filter_set_name(filter, _("Images, Pipelines and Models"));
  gtk_file_filter_add_mime_type(filter, "image/*");
  /* Which few systems know as images. */
  static const char *const suffixes[] = {"wsq", "esb", "j2k", "j2c", "jpc"};
  for (gsize i = 0; i < G_N_ELEMENTS(suffixes); i++)
    gtk_file_filter_add_suffix(filter, suffixes[i]);
  gtk_file_filter_add_pattern(filter, "*" ESP_PIPELINE_SUFFIX);
  for (const EspSubject *const *subject = esp_subjects(); *subject != NULL; subject++)
    if ((*subject)->suffix != NULL)
      gtk_file_filter_add_suffix(filter, (*subject)->suffix + 1);
  const EspChooser chooser = {GTK_FILE_CHOOSER_ACTION_OPEN, _("Open Images or a Pipeline"),
                              .multiple = TRUE, .filter = filter};
  esp_choose_files(GTK_WINDOW(widget), &chooser, open_paths);
}

static void open_folder(GtkWidget *widget, const char *action, GVariant *parameter) {
  const EspChooser chooser = {GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, _("Open a Folder of Images")};
  esp_choose_files(GTK_WINDOW(widget), &chooser, open_paths);
}

static void open_recent(GtkWidget *widget, const char *action, GVariant *path) {
  open_paths(GTK_WINDOW(widget), (const char *const[]){g_variant_get_bytestring(path), NULL});
}

static void fill_recent_menu(EspWindow *self) {
  g_auto(GStrv) paths = esp_settings_dup_recent();
  g_menu_remove_all(self->recent_menu);
  for (char **path = paths; *path != NULL; path++) {
    g_autofree char *name = esp_recent_name(*path);
    g_autoptr(GString) label = g_string_new(name);
    g_string_replace(label, "_", "__", 0); /* or it would mark a mnemonic */
    g_autoptr(GMenuItem) item = g_menu_item_new(label->str, NULL);
    g_menu_item_set_action_and_target(item, "win.open-recent", "^ay", *path);
    g_menu_append_item(self->recent_menu, item);
  }
}

void esp_window_watch_recent(EspWindow *self) {
  esp_window_watch(self, esp_settings(), "changed::recent", G_CALLBACK(fill_recent_menu));
  fill_recent_menu(self);
}

static void start_demo(EspWindow *self) {
  esp_window_abandon_work(self);
  esp_document_reset(self->document);
  gtk_widget_set_visible(self->missing_banner, FALSE);
  esp_window_show_pipeline(self);
  self->has_content = FALSE;
  open_paths(GTK_WINDOW(self), NULL);
}

static void open_demo(GtkWidget *widget, const char *action, GVariant *parameter) {
  esp_window_guard_work(ESP_WINDOW(widget), start_demo);
}

static void set_masks(GtkWindow *window, const char *const *paths) {
  esp_library_set_masks(esp_document_get_library(ESP_WINDOW(window)->document), paths[0]);
}

static void choose_masks(GtkWidget *widget, const char *action, GVariant *parameter) {
  EspLibrary *library = esp_document_get_library(ESP_WINDOW(widget)->document);
  const EspChooser chooser = {GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
                              _("Choose the Folder of Masks"), _("_Choose"),
                              .folder = esp_library_get_masks(library)};
  esp_choose_files(GTK_WINDOW(widget), &chooser, set_masks);
}

void esp_window_install_file_actions(GtkWidgetClass *widget_class) {
  static const EspWidgetAction actions[] = {
      {"win.open", open_files},
      {"win.open-folder", open_folder},
      {"win.demo", open_demo},
      {"win.choose-masks", choose_masks},
  };
  esp_widget_class_install_actions(widget_class, actions, G_N_ELEMENTS(actions));
  gtk_widget_class_install_action(widget_class, "win.open-recent", "ay", open_recent);
}
