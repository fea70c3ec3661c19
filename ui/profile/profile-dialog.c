#include "profile/profile-dialog.h"

#include <glib/gi18n.h>

#include "model/shared-image.h"
#include "model/task.h"
#include "profile/profile-table.h"
#include "widgets.h"
#include "window/dialogs.h"

typedef struct {
  EspDevice *device;
  EspGraph *graph;
  char *path;
  EspProfile *profile;
} Job;

struct _EspProfileDialog {
  AdwWindow parent_instance;
  AdwWindowTitle *title;
  GtkStack *pages;
  AdwStatusPage *problem;
  GtkLabel *summary;
  GtkWidget *outdated;
  EspProfileTable *table;
  AdwToastOverlay *toasts;

  EspEngine *engine;
  EspDocument *document; /* NULL once it is disposed of */
  EspProfile *profile;
  char *path;                /* of the image that is measured */
  GCancellable *cancellable; /* of the job under way, or NULL */
};

G_DEFINE_FINAL_TYPE(EspProfileDialog, esp_profile_dialog, ADW_TYPE_WINDOW)

static void job_free(gpointer data) {
  Job *job = data;
  esp_device_unref(job->device);
  esp_graph_free(job->graph);
  g_free(job->path);
  g_clear_pointer(&job->profile, esp_profile_free);
  g_free(job);
}

static void work(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  Job *job = data;
  GError *error = NULL;
  g_autoptr(EspImage) image = esp_shared_image_load(job->path, &error);
  if (image != NULL)
    job->profile = esp_profile_graph(job->device, job->graph, image, cancellable, &error);
  esp_task_return(task, error);
}

/* Takes `profile`, which may be NULL. */
static void show_page(EspProfileDialog *self, const char *page, EspProfile *profile) {
  esp_profile_table_show(self->table, profile);
  g_clear_pointer(&self->profile, esp_profile_free);
  self->profile = profile;
  g_autofree char *summary = profile != NULL ? esp_profile_summarise(profile) : NULL;
  esp_label_show_text(self->summary, summary);
  gtk_stack_set_visible_child_name(self->pages, page);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "profile.export", profile != NULL);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "profile.measure", self->cancellable == NULL);
}

static void show_problem(EspProfileDialog *self, const char *message) {
  g_autofree char *markup = g_markup_escape_text(message, -1);
  adw_status_page_set_description(self->problem, markup);
  show_page(self, "problem", NULL);
}

static void on_done(GObject *source, GAsyncResult *result, gpointer data) {
  EspProfileDialog *self = ESP_PROFILE_DIALOG(source);
  g_autoptr(GCancellable) cancellable = data;
  if (g_cancellable_is_cancelled(cancellable))
    return;
  g_clear_object(&self->cancellable);
  g_autoptr(GError) error = NULL;
  Job *job = g_task_get_task_data(G_TASK(result));
  if (!esp_task_finish(result, &error))
    show_problem(self, error->message);
  else if (job->profile->rows->len == 0)
    show_problem(self, _("The pipeline computes nothing. Add an operator before its output."));
  else
    show_page(self, "table", g_steal_pointer(&job->profile));
}

static void stop(EspProfileDialog *self) {
  g_cancellable_cancel(self->cancellable);
  g_clear_object(&self->cancellable);
}

/* A job may keep the dialog alive for longer than its parent, which GTK does not expect. */
static void leave_parent(GtkWindow *self) {
  gtk_window_set_transient_for(self, NULL);
}

static EspImageItem *get_image(EspProfileDialog *self) {
  return esp_library_get_current(esp_document_get_library(self->document));
}

static void measure(GtkWidget *widget, const char *action, GVariant *parameter) {
  EspProfileDialog *self = ESP_PROFILE_DIALOG(widget);
  stop(self);
  EspDevice *device = esp_engine_get_device(self->engine);
  EspImageItem *image = get_image(self);
  adw_window_title_set_subtitle(self->title, image != NULL ? esp_image_item_get_name(image) : "");
  gtk_widget_hide(self->outdated);
  if (device == NULL || image == NULL) {
    g_autofree char *trouble = esp_engine_describe(self->engine);
    show_problem(self, device == NULL ? trouble : _("Open an image first."));
    return;
  }
  g_free(self->path);
  self->path = g_strdup(esp_image_item_get_path(image));
  Job *job = g_new(Job, 1);
  *job = (Job){esp_device_ref(device), esp_graph_copy(esp_document_get_graph(self->document)),
               g_strdup(self->path)};
  self->cancellable = g_cancellable_new();
  show_page(self, "busy", NULL);
  esp_task_run(self, work, job, job_free, self->cancellable, on_done,
               g_object_ref(self->cancellable));
}

void esp_profile_dialog_present(EspProfileDialog *self) {
  measure(GTK_WIDGET(self), NULL, NULL);
  gtk_window_present(GTK_WINDOW(self));
}

static void on_edited(EspProfileDialog *self, EspChange change) {
  if (self->document != NULL && change & (ESP_CHANGE_STRUCTURE | ESP_CHANGE_VALUES))
    gtk_widget_show(self->outdated);
}

static void on_images_changed(EspProfileDialog *self) {
  EspImageItem *image = self->document != NULL ? get_image(self) : NULL;
  if (image != NULL && g_strcmp0(esp_image_item_get_path(image), self->path) != 0)
    gtk_widget_show(self->outdated);
}

static void on_node_chosen(EspProfileDialog *self, const char *id) {
  if (esp_document_find(self->document, id) != NULL)
    esp_document_select(self->document, id, 0);
}

static void on_written(GObject *source, GAsyncResult *result, gpointer user_data) {
  EspProfileDialog *self = ESP_PROFILE_DIALOG(source);
  g_autoptr(GError) error = NULL;
  if (!gtk_widget_get_realized(GTK_WIDGET(self)))
    return;
  if (esp_task_finish(result, &error))
    adw_toast_overlay_add_toast(self->toasts, adw_toast_new(_("Profile exported")));
  else
    esp_show_error(GTK_WINDOW(self), _("Could Not Export the Profile"), error->message);
}

static void on_named(GtkWindow *window, const char *const *paths) {
  EspProfileDialog *self = ESP_PROFILE_DIALOG(window);
  if (self->profile != NULL)
    esp_task_write_text(self, paths[0], esp_profile_to_csv(self->profile), on_written);
}

static void export(GtkWidget *widget, const char *action, GVariant *parameter) {
  const EspChooser chooser = {GTK_FILE_CHOOSER_ACTION_SAVE, _("Export the Profile"), _("_Save"),
                              .name = _("profile.csv"), .suffix = ".csv"};
  esp_choose_files(GTK_WINDOW(widget), &chooser, on_named);
}

EspProfileDialog *esp_profile_dialog_new(GtkWindow *parent, EspEngine *engine,
                                         EspDocument *document) {
  EspProfileDialog *self = g_object_new(ESP_TYPE_PROFILE_DIALOG, "transient-for", parent, NULL);
  self->engine = g_object_ref(engine);
  self->document = g_object_ref(document);
  g_signal_connect_object(document, "changed", G_CALLBACK(on_edited), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(esp_document_get_library(document), "changed",
                          G_CALLBACK(on_images_changed), self, G_CONNECT_SWAPPED);
  return self;
}

static void esp_profile_dialog_dispose(GObject *object) {
  EspProfileDialog *self = ESP_PROFILE_DIALOG(object);
  stop(self);
  g_clear_object(&self->engine);
  g_clear_object(&self->document);
  G_OBJECT_CLASS(esp_profile_dialog_parent_class)->dispose(object);
}

static void esp_profile_dialog_finalize(GObject *object) {
  EspProfileDialog *self = ESP_PROFILE_DIALOG(object);
  g_clear_pointer(&self->profile, esp_profile_free);
  g_free(self->path);
  G_OBJECT_CLASS(esp_profile_dialog_parent_class)->finalize(object);
}

static void esp_profile_dialog_class_init(EspProfileDialogClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  G_OBJECT_CLASS(klass)->dispose = esp_profile_dialog_dispose;
  G_OBJECT_CLASS(klass)->finalize = esp_profile_dialog_finalize;
  g_type_ensure(ESP_TYPE_PROFILE_TABLE);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              ESP_RESOURCE("profile/profile-dialog.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspProfileDialog, title);
  gtk_widget_class_bind_template_child(widget_class, EspProfileDialog, pages);
  gtk_widget_class_bind_template_child(widget_class, EspProfileDialog, problem);
  gtk_widget_class_bind_template_child(widget_class, EspProfileDialog, summary);
  gtk_widget_class_bind_template_child(widget_class, EspProfileDialog, outdated);
  gtk_widget_class_bind_template_child(widget_class, EspProfileDialog, table);
  gtk_widget_class_bind_template_child(widget_class, EspProfileDialog, toasts);
  gtk_widget_class_bind_template_callback(widget_class, stop);
  gtk_widget_class_bind_template_callback(widget_class, leave_parent);
  gtk_widget_class_bind_template_callback(widget_class, on_node_chosen);
  gtk_widget_class_install_action(widget_class, "profile.measure", NULL, measure);
  gtk_widget_class_install_action(widget_class, "profile.export", NULL, export);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void esp_profile_dialog_init(EspProfileDialog *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
