/* The questions of the Faces view: which folder, which file, whose photos, and whether to save. */
#include "face/face-view-private.h"

#include <glib/gi18n.h>

#include "window/dialogs.h"

static GtkWindow *get_window(gpointer widget) {
  return GTK_WINDOW(gtk_widget_get_root(widget));
}

static void save_to(gpointer view, const char *path) {
  esp_enrolment_save(ESP_FACE_VIEW(view)->enrolment, path);
}

static void ask_where_to_save(EspFaceView *self) {
  const char *path = esp_enrolment_get_path(self->enrolment);
  g_autofree char *folder = path != NULL ? g_path_get_dirname(path) : NULL;
  g_autofree char *base =
      g_filename_display_basename(path != NULL ? path : esp_enrolment_get_folder(self->enrolment));
  g_autofree char *name = g_strconcat(base, path != NULL ? NULL : ESP_FACE_MODEL_SUFFIX, NULL);
  const EspChooser chooser = {
      GTK_FILE_CHOOSER_ACTION_SAVE,    _("Save Face Model"), .folder = folder, .name = name,
      .suffix = ESP_FACE_MODEL_SUFFIX, .needs_suffix = TRUE};
  esp_choose_for(self, &chooser, save_to);
}

static void save_model(EspFaceView *self) {
  const char *path = esp_enrolment_get_path(self->enrolment);
  if (path != NULL)
    save_to(self, path);
  else
    ask_where_to_save(self);
}

static void save(GtkWidget *widget, const char *action, GVariant *parameter) {
  EspFaceView *self = ESP_FACE_VIEW(widget);
  self->postponed = NULL;
  if (g_str_equal(action, "faces.save"))
    save_model(self);
  else
    ask_where_to_save(self);
}

static void resume(gpointer view) {
  g_autoptr(EspFaceView) self = view;
  const EspFaceViewFunc postponed = self->postponed;
  self->postponed = NULL;
  if (postponed != NULL && get_window(self) != NULL)
    postponed(self);
}

void esp_face_view_end_saving(EspFaceView *self, gboolean saved) {
  if (!saved) {
    self->postponed = NULL;
    return;
  }
  esp_answer_tell_saved(self, esp_enrolment_get_path(self->enrolment));
  g_idle_add_once(resume, g_object_ref(self));
}

/* Discarding waits for the dialog to be gone, because that must not outlive its parent. */
static void on_unsaved_response(EspFaceView *self, const char *response) {
  if (g_str_equal(response, "save"))
    save_model(self);
  else if (g_str_equal(response, "discard"))
    g_idle_add_once(resume, g_object_ref(self));
}

/* The demo is no work of the user's until its gallery has been changed. */
static gboolean has_unsaved_model(EspFaceView *self) {
  g_autofree char *demo = esp_face_dup_demo_gallery();
  EspEnrolment *enrolment = self->enrolment;
  return !esp_enrolment_is_saved(enrolment) &&
         (g_strcmp0(esp_enrolment_get_folder(enrolment), demo) != 0 ||
          esp_enrolment_can_undo(enrolment) || esp_enrolment_get_path(enrolment) != NULL);
}

/* Whether there is work to lose. If so, `proceed` is called once the user has let go of it. */
static gboolean guard_work(EspFaceView *self, EspFaceViewFunc proceed) {
  const gboolean unsaved = has_unsaved_model(self);
  const gboolean running = esp_tuning_page_is_running(self->tuning);
  if (!unsaved && !running)
    return FALSE;
  self->postponed = proceed;
  const char *lost = _("The face model has changes that are not saved, and will be lost.");
  const char *abandoned = _("The search for a preprocessing will be abandoned.");
  esp_confirm_dropping(get_window(self), _("Save the Face Model?"), unsaved ? lost : NULL,
                       running ? abandoned : NULL, G_CALLBACK(on_unsaved_response), self);
  return TRUE;
}

static void leave(EspFaceView *self) {
  self->leaving = TRUE;
  gtk_window_close(get_window(self));
  self->leaving = FALSE;
}

gboolean esp_face_view_on_close_request(EspFaceView *self) {
  return !self->leaving && guard_work(self, leave);
}

static void enrol_folder(gpointer view, const char *path) {
  EspFaceView *self = view;
  const EspFaceOptions options = esp_face_view_take_options(self);
  esp_tuning_page_abandon(self->tuning);
  esp_enrolment_enrol(self->enrolment, path, esp_cropper_get_options(self->cropper), &options);
}

static void enrol_again(EspFaceView *self) {
  enrol_folder(self, esp_enrolment_get_folder(self->enrolment));
}

/* What only the folder has given is no loss. */
void esp_face_view_on_cropped(EspFaceView *self) {
  const gboolean precious =
      esp_enrolment_can_undo(self->enrolment) || esp_tuning_page_is_running(self->tuning);
  if (esp_enrolment_get_folder(self->enrolment) != NULL &&
      !(precious && guard_work(self, enrol_again)))
    enrol_again(self);
}

static void choose_folder(EspFaceView *self) {
  const EspChooser chooser = {GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, _("Enrol a Folder of Faces"),
                              _("_Enrol")};
  esp_choose_for(self, &chooser, enrol_folder);
}

static void open_model(gpointer view, const char *path) {
  esp_tuning_page_abandon(ESP_FACE_VIEW(view)->tuning);
  esp_enrolment_open(ESP_FACE_VIEW(view)->enrolment, path);
}

static void open_arrival(EspFaceView *self) {
  open_model(self, self->arrival);
}

void esp_face_view_take_arrival(EspFaceView *self) {
  self->arriving = FALSE;
  if (!guard_work(self, open_arrival))
    open_arrival(self);
}

static void choose_model(EspFaceView *self) {
  esp_choose_for(self, &(EspChooser){GTK_FILE_CHOOSER_ACTION_OPEN, _("Open a Face Model")},
                 open_model);
}

static void replace_model(GtkWidget *widget, const char *action, GVariant *parameter) {
  const EspFaceViewFunc choose = g_str_equal(action, "faces.open") ? choose_model : choose_folder;
  if (!guard_work(ESP_FACE_VIEW(widget), choose))
    choose(ESP_FACE_VIEW(widget));
}

void esp_face_view_install_file_actions(GtkWidgetClass *widget_class) {
  gtk_widget_class_install_action(widget_class, "faces.enrol", NULL, replace_model);
  gtk_widget_class_install_action(widget_class, "faces.open", NULL, replace_model);
  gtk_widget_class_install_action(widget_class, "faces.save", NULL, save);
  gtk_widget_class_install_action(widget_class, "faces.save-as", NULL, save);
}

typedef struct {
  EspEnrolment *enrolment;
  GtkEditable *entry;
  GStrv photos;
  EspFraming framing;
} Addition;

static void addition_free(gpointer data, GClosure *closure) {
  g_object_unref(((Addition *)data)->enrolment);
  g_strfreev(((Addition *)data)->photos);
  g_free(data);
}

static char *dup_name(GtkEditable *entry) {
  return g_strstrip(g_strdup(gtk_editable_get_text(entry)));
}

static void on_add(const Addition *addition) {
  g_autofree char *name = dup_name(addition->entry);
  esp_enrolment_add(addition->enrolment, name, (const char *const *)addition->photos,
                    &addition->framing);
}

static void on_name_changed(AdwMessageDialog *dialog, GtkEditable *entry) {
  g_autofree char *name = dup_name(entry);
  adw_message_dialog_set_response_enabled(dialog, "add", name[0] != '\0');
}

void esp_face_view_ask_to_add(gpointer widget, const char *const *photos, const char *name,
                              const EspFraming *framing) {
  const guint count = g_strv_length((GStrv)photos);
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(adw_message_dialog_new(
      get_window(widget), ngettext("Who Is in the Photo?", "Who Is in the Photos?", count),
      _("Type a new name, or that of someone in the gallery.")));
  GtkWidget *entry = g_object_new(GTK_TYPE_ENTRY, "activates-default", TRUE, "placeholder-text",
                                  _("Name"), "text", name != NULL ? name : "", NULL);
  gtk_accessible_update_property(GTK_ACCESSIBLE(entry), GTK_ACCESSIBLE_PROPERTY_LABEL, _("Name"),
                                 -1);
  adw_message_dialog_set_extra_child(dialog, entry);
  adw_message_dialog_add_responses(dialog, "cancel", _("_Cancel"), "add", _("_Add"), NULL);
  adw_message_dialog_set_response_appearance(dialog, "add", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response(dialog, "add");
  Addition *addition = g_new(Addition, 1);
  *addition = (Addition){g_object_ref(esp_face_view_get_enrolment(widget)), GTK_EDITABLE(entry),
                         g_strdupv((GStrv)photos), framing != NULL ? *framing : (EspFraming){0}};
  g_signal_connect_data(dialog, "response::add", G_CALLBACK(on_add), addition, addition_free,
                        G_CONNECT_SWAPPED);
  g_signal_connect_object(entry, "changed", G_CALLBACK(on_name_changed), dialog, G_CONNECT_SWAPPED);
  on_name_changed(dialog, GTK_EDITABLE(entry));
  gtk_window_present(GTK_WINDOW(dialog));
  gtk_widget_grab_focus(entry);
}
