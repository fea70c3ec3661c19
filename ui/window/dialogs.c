#include "window/dialogs.h"

#include <glib/gi18n.h>
#include <string.h>

typedef struct {
  GtkWindow *parent;
  EspChosenFunc func;
  char *text; /* a chooser's suffix, or the path that a confirmation is about */
  gboolean needs_suffix;
} Question;

static Question *question_new(GtkWindow *parent, EspChosenFunc func, const char *text) {
  Question *question = g_new(Question, 1);
  *question = (Question){parent, func, g_strdup(text)};
  return question;
}

static void question_free(gpointer data, GClosure *closure) {
  g_free(((Question *)data)->text);
  g_free(data);
}

void esp_show_error(GtkWindow *parent, const char *heading, const char *body) {
  GtkWidget *dialog = adw_message_dialog_new(parent, heading, body);
  adw_message_dialog_add_response(ADW_MESSAGE_DIALOG(dialog), "close", _("_Close"));
  adw_message_dialog_set_default_response(ADW_MESSAGE_DIALOG(dialog), "close");
  gtk_window_present(GTK_WINDOW(dialog));
}

static void on_replace(const Question *question) {
  question->func(question->parent, (const char *const[]){question->text, NULL});
}

void esp_confirm_replacing(GtkWindow *parent, const char *heading, const char *body,
                           const char *path, EspChosenFunc agreed) {
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(adw_message_dialog_new(parent, heading, body));
  adw_message_dialog_add_responses(dialog, "cancel", _("_Cancel"), "replace", _("_Replace"), NULL);
  adw_message_dialog_set_response_appearance(dialog, "replace", ADW_RESPONSE_DESTRUCTIVE);
  adw_message_dialog_set_default_response(dialog, "cancel");
  g_signal_connect_data(dialog, "response::replace", G_CALLBACK(on_replace),
                        question_new(parent, agreed, path), question_free, G_CONNECT_SWAPPED);
  gtk_window_present(GTK_WINDOW(dialog));
}

void esp_confirm_dropping(GtkWindow *parent, const char *heading, const char *unsaved,
                          const char *running, GCallback answered, gpointer object) {
  const gboolean can_save = unsaved != NULL;
  g_autofree char *body = can_save ? g_strjoin(" ", unsaved, running, NULL) : g_strdup(running);
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(
      adw_message_dialog_new(parent, can_save ? heading : _("Abandon Running Work?"), body));
  adw_message_dialog_add_responses(dialog, "cancel", _("_Cancel"), "discard",
                                   can_save ? _("_Discard") : _("_Abandon"), NULL);
  adw_message_dialog_set_response_appearance(dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
  if (can_save) {
    adw_message_dialog_add_response(dialog, "save", _("_Save"));
    adw_message_dialog_set_response_appearance(dialog, "save", ADW_RESPONSE_SUGGESTED);
  }
  adw_message_dialog_set_default_response(dialog, can_save ? "save" : "cancel");
  g_signal_connect_object(dialog, "response", answered, object, G_CONNECT_SWAPPED);
  gtk_window_present(GTK_WINDOW(dialog));
}

/* The chooser has only asked about the name as it was typed. */
static void accept_with_suffix(const Question *question, const char *typed) {
  g_autofree char *path = g_strconcat(typed, question->text, NULL);
  if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
    question->func(question->parent, (const char *const[]){path, NULL});
    return;
  }
  g_autofree char *name = g_filename_display_basename(path);
  g_autofree char *body = g_strdup_printf(_("A file named “%s” already exists."), name);
  esp_confirm_replacing(question->parent, _("Replace File?"), body, path, question->func);
}

static gboolean lacks_suffix(const Question *question, const char *name) {
  if (question->text == NULL)
    return FALSE;
  return question->needs_suffix ? !g_str_has_suffix(name, question->text)
                                : strchr(name, '.') == NULL;
}

static void accept(GtkFileChooser *chooser, const Question *question) {
  g_autoptr(GListModel) files = gtk_file_chooser_get_files(chooser);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  for (guint i = 0; i < g_list_model_get_n_items(files); i++) {
    g_autoptr(GFile) file = g_list_model_get_item(files, i);
    if (g_file_peek_path(file) != NULL)
      g_strv_builder_add(builder, g_file_peek_path(file));
  }
  g_auto(GStrv) paths = g_strv_builder_end(builder);
  if (paths[0] == NULL) {
    esp_show_error(question->parent, _("Not a Local File"),
                   _("Choose a place on this computer, or on a drive that is mounted."));
    return;
  }
  g_autofree char *name = g_path_get_basename(paths[0]);
  if (lacks_suffix(question, name))
    accept_with_suffix(question, paths[0]);
  else
    question->func(question->parent, (const char *const *)paths);
}

static void on_chooser_response(GtkFileChooser *chooser, int response, const Question *question) {
  g_autoptr(GObject) held = g_object_steal_data(G_OBJECT(question->parent), "chooser");
  if (response == GTK_RESPONSE_ACCEPT)
    accept(chooser, question);
}

void esp_choose_files(GtkWindow *parent, const EspChooser *chooser, EspChosenFunc chosen) {
  GtkFileChooserNative *dialog =
      gtk_file_chooser_native_new(chooser->title, parent, chooser->action, chooser->accept, NULL);
  GtkFileChooser *files = GTK_FILE_CHOOSER(dialog);
  gtk_file_chooser_set_select_multiple(files, chooser->multiple);
  if (chooser->filter != NULL) {
    gtk_file_chooser_add_filter(files, chooser->filter);
    g_object_unref(chooser->filter);
  }
  if (chooser->folder != NULL) {
    g_autoptr(GFile) folder = g_file_new_for_path(chooser->folder);
    gtk_file_chooser_set_current_folder(files, folder, NULL);
  }
  if (chooser->name != NULL)
    gtk_file_chooser_set_current_name(files, chooser->name);

  /* GTK keeps no reference to a native dialog. */
  g_object_set_data_full(G_OBJECT(parent), "chooser", dialog, g_object_unref);
  Question *question = question_new(parent, chosen, chooser->suffix);
  question->needs_suffix = chooser->needs_suffix;
  g_signal_connect_data(dialog, "response", G_CALLBACK(on_chooser_response), question,
                        question_free, G_CONNECT_DEFAULT);
  gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(dialog), TRUE);
  gtk_native_dialog_show(GTK_NATIVE_DIALOG(dialog));
}

typedef struct {
  gpointer widget;
  EspPathFunc func;
} Asker;

static void tell_asker(GtkWindow *parent, const char *const *paths) {
  const Asker *asker = g_object_get_data(G_OBJECT(parent), "asker");
  asker->func(asker->widget, paths[0]);
}

void esp_choose_for(gpointer widget, const EspChooser *chooser, EspPathFunc chosen) {
  GtkWindow *parent = GTK_WINDOW(gtk_widget_get_root(widget));
  const Asker asker = {widget, chosen};
  g_object_set_data_full(G_OBJECT(parent), "asker", g_memdup2(&asker, sizeof asker), g_free);
  esp_choose_files(parent, chooser, tell_asker);
}
