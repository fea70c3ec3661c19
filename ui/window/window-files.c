#include "window/window-private.h"

#include <glib/gi18n.h>

#include "model/settings.h"
#include "model/task.h"
#include "subjects/subject.h"
#include "widgets.h"
#include "window/dialogs.h"
#include "window/recent-list.h"

typedef struct {
  EspProject *project;
  char *path;
  guint revision;
} Saving;

static void saving_free(gpointer data) {
  Saving *saving = data;
  esp_project_free(saving->project);
  g_free(saving->path);
  g_free(saving);
}

static void resume(EspWindow *self) {
  const EspWindowFunc postponed = self->postponed;
  self->postponed = NULL;
  if (postponed != NULL)
    postponed(self);
}

static void write_project(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  const Saving *saving = data;
  GError *error = NULL;
  esp_project_save(saving->project, saving->path, &error);
  esp_task_return(task, error);
}

static void on_saved(GObject *source, GAsyncResult *result, gpointer user_data) {
  EspWindow *self = ESP_WINDOW(source);
  const Saving *saving = g_task_get_task_data(G_TASK(result));
  g_autoptr(GError) error = NULL;
  self->saving = FALSE;
  if (self->closed)
    return;
  if (!esp_task_finish(result, &error)) {
    esp_show_error(GTK_WINDOW(self), _("Could Not Save"), error->message);
    esp_window_update(self);
    return;
  }
  esp_document_mark_saved(self->document, saving->path, saving->revision);
  esp_settings_add_recent(saving->path);
  if (!esp_document_is_modified(self->document))
    resume(self);
}

static void save_to(GtkWindow *window, const char *const *paths) {
  EspWindow *self = ESP_WINDOW(window);
  Saving *saving = g_new(Saving, 1);
  saving->project = esp_document_snapshot(self->document, &saving->revision);
  saving->path = g_strdup(paths[0]);
  self->saving = TRUE;
  esp_task_run(self, write_project, saving, saving_free, NULL, on_saved, NULL);
  esp_window_update(self);
}

static void ask_where_to_save(EspWindow *self) {
  const char *path = esp_document_get_path(self->document);
  g_autofree char *folder = path != NULL ? g_path_get_dirname(path) : NULL;
  g_autofree char *name = path != NULL ? g_filename_display_basename(path)
                                       : g_strconcat(_("pipeline"), ESP_PIPELINE_SUFFIX, NULL);
  const EspChooser chooser = {GTK_FILE_CHOOSER_ACTION_SAVE, _("Save Pipeline"), .folder = folder,
                              .name = name, .suffix = ESP_PIPELINE_SUFFIX};
  esp_choose_files(GTK_WINDOW(self), &chooser, save_to);
}

static void save_document(EspWindow *self) {
  const char *path = esp_document_get_path(self->document);
  if (path == NULL)
    ask_where_to_save(self);
  else
    save_to(GTK_WINDOW(self), (const char *const[]){path, NULL});
}

static void resume_and_release(gpointer window) {
  resume(window);
  g_object_unref(window);
}

/* Discarding waits for the dialog to be gone, because that must not outlive its parent. */
static void on_unsaved_response(EspWindow *self, const char *response) {
  if (g_str_equal(response, "save"))
    save_document(self);
  else if (g_str_equal(response, "discard"))
    g_idle_add_once(resume_and_release, g_object_ref(self));
}

/* Calls `proceed`, which drops the document, unless the user would rather keep their work. */
static void guard_work(EspWindow *self, EspWindowFunc proceed) {
  const gboolean modified = esp_document_is_modified(self->document);
  const gboolean busy = esp_evolution_get_phase(self->evolution) != ESP_EVOLUTION_IDLE ||
                        esp_exporter_is_running(self->exporter);
  self->postponed = proceed;
  if (!modified && !busy) {
    resume(self);
    return;
  }
  const char *unsaved = _("Changes to the pipeline that are not saved will be lost.");
  const char *running = _("A search or an export is still running, and will be abandoned.");
  g_autofree char *body =
      g_strjoin(" ", modified ? unsaved : running, modified && busy ? running : NULL, NULL);
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(adw_message_dialog_new(
      GTK_WINDOW(self), modified ? _("Save Changes?") : _("Abandon Running Work?"), body));
  adw_message_dialog_add_responses(dialog, "cancel", _("_Cancel"), "discard",
                                   modified ? _("_Discard") : _("_Abandon"), NULL);
  adw_message_dialog_set_response_appearance(dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
  if (modified) {
    adw_message_dialog_add_response(dialog, "save", _("_Save"));
    adw_message_dialog_set_response_appearance(dialog, "save", ADW_RESPONSE_SUGGESTED);
  }
  adw_message_dialog_set_default_response(dialog, modified ? "save" : "cancel");
  esp_window_watch(self, dialog, "response", G_CALLBACK(on_unsaved_response));
  gtk_window_present(GTK_WINDOW(dialog));
}

static void abandon_work(EspWindow *self) {
  esp_evolution_abandon(self->evolution);
  esp_lineage_end(self->lineage);
  esp_exporter_cancel(self->exporter);
}

static void close_now(EspWindow *self) {
  abandon_work(self);
  self->closed = TRUE;
  gtk_window_destroy(GTK_WINDOW(self));
}

gboolean esp_window_close_request(GtkWindow *window) {
  guard_work(ESP_WINDOW(window), close_now);
  return GDK_EVENT_STOP;
}

static void take_arrival(EspWindow *self) {
  g_autoptr(EspOpening) opening = g_steal_pointer(&self->arrival);
  EspLibrary *library = esp_document_get_library(self->document);
  if (opening->project != NULL) {
    abandon_work(self);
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
    guard_work(self, take_arrival);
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
  abandon_work(self);
  esp_document_reset(self->document);
  gtk_widget_set_visible(self->missing_banner, FALSE);
  esp_window_show_pipeline(self);
  self->has_content = FALSE;
  open_paths(GTK_WINDOW(self), NULL);
}

static void open_demo(GtkWidget *widget, const char *action, GVariant *parameter) {
  guard_work(ESP_WINDOW(widget), start_demo);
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

static void save(GtkWidget *widget, const char *action, GVariant *parameter) {
  ESP_WINDOW(widget)->postponed = NULL;
  save_document(ESP_WINDOW(widget));
}

static void save_as(GtkWidget *widget, const char *action, GVariant *parameter) {
  ESP_WINDOW(widget)->postponed = NULL;
  ask_where_to_save(ESP_WINDOW(widget));
}

void esp_window_install_file_actions(GtkWidgetClass *widget_class) {
  static const EspWidgetAction actions[] = {
      {"win.open", open_files}, {"win.open-folder", open_folder},
      {"win.demo", open_demo},  {"win.choose-masks", choose_masks},
      {"win.save", save},       {"win.save-as", save_as},
  };
  esp_widget_class_install_actions(widget_class, actions, G_N_ELEMENTS(actions));
  gtk_widget_class_install_action(widget_class, "win.open-recent", "ay", open_recent);
}
