#include "window/window-private.h"

#include <glib/gi18n.h>

#include "subjects/subject.h"
#include "widgets.h"
#include "window/wait.h"

#define PIPELINE_VIEW "pipeline"

typedef struct {
  const EspSubject *subject;
  EspWait *drawing; /* NULL if the user's own images stay */
} Template;

static void template_free(gpointer data) {
  g_clear_pointer(&((Template *)data)->drawing, esp_wait_end);
  g_free(data);
}

static void read_template(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  const Template *template = data;
  g_autofree char *folder = esp_subject_dup_demo_folder(template->subject);
  g_autoptr(GError) error = NULL;
  const EspLoading *loading =
      template->drawing != NULL ? esp_wait_get_loading(template->drawing) : NULL;
  const gboolean drawn = loading != NULL && template->subject->write_demo(folder, loading, &error);
  if (loading != NULL && g_cancellable_is_cancelled(loading->cancellable)) {
    g_task_return_pointer(task, NULL, NULL);
    return;
  }
  EspOpening *opening = esp_opening_read((const char *const[]){drawn ? folder : NULL, NULL});
  g_clear_pointer(&opening->recent, g_free);
  if (error != NULL)
    opening->problems = g_strdup(error->message);
  opening->project = g_new(EspProject, 1);
  *opening->project =
      (EspProject){template->subject->make_pipeline(), g_steal_pointer(&opening->images)};
  opening->first_node = template->subject->first_node;
  opening->first_view = template->subject->opens_view ? template->subject->id : NULL;
  g_task_return_pointer(task, opening, (GDestroyNotify)esp_opening_free);
}

static gboolean has_own_images(EspWindow *self) {
  g_auto(GStrv) paths = esp_library_dup_paths(esp_document_get_library(self->document));
  for (char **path = paths; *path != NULL; path++)
    if (!esp_is_demo_image(*path) && esp_subject_of_demo_image(*path) == NULL)
      return TRUE;
  return FALSE;
}

static void open_template(GtkWidget *widget, const char *action, GVariant *id) {
  EspWindow *self = ESP_WINDOW(widget);
  Template template = {esp_subject_find(g_variant_get_string(id, NULL))};
  if (template.subject == NULL)
    return;
  if (!has_own_images(self))
    template.drawing = esp_wait_begin(GTK_WINDOW(self), _("Drawing the Template’s Images"));
  esp_window_open_with(self, read_template, g_memdup2(&template, sizeof template), template_free);
}

/* A view is made when it is first needed, and then stays. */
static void offer_view(EspWindow *self, const EspSubject *subject) {
  if (gtk_stack_get_child_by_name(self->views, subject->id) != NULL)
    return;
  gtk_stack_add_titled(self->views, subject->make_view(self->document, self->engine), subject->id,
                       _(subject->view_name));
  gtk_widget_set_visible(self->view_switcher, TRUE);
}

static void show_view(GtkWidget *widget, const char *action, GVariant *id) {
  EspWindow *self = ESP_WINDOW(widget);
  const EspSubject *subject = esp_subject_find(g_variant_get_string(id, NULL));
  if (subject == NULL)
    return;
  offer_view(self, subject);
  gtk_stack_set_visible_child_name(self->views, subject->id);
  self->has_content = TRUE;
  esp_window_update(self);
}

void esp_window_open_in_view(EspWindow *self, const char *path) {
  const EspSubject *subject = esp_subject_of_file(path);
  if (subject == NULL)
    return;
  gtk_widget_activate_action(GTK_WIDGET(self), "win.view", "s", subject->id);
  subject->open_file(gtk_stack_get_child_by_name(self->views, subject->id), path);
}

static void show_next_view(GtkWidget *widget, const char *action, GVariant *parameter) {
  GtkStack *views = ESP_WINDOW(widget)->views;
  GtkWidget *next = gtk_widget_get_next_sibling(gtk_stack_get_visible_child(views));
  gtk_stack_set_visible_child(views,
                              next != NULL ? next : gtk_widget_get_first_child(GTK_WIDGET(views)));
}

static void notify(GtkWidget *widget, const char *action, GVariant *text) {
  esp_window_notify(ESP_WINDOW(widget), g_variant_get_string(text, NULL), FALSE);
}

void esp_window_install_subject_actions(GtkWidgetClass *widget_class) {
  gtk_widget_class_install_action(widget_class, "win.template", "s", open_template);
  gtk_widget_class_install_action(widget_class, "win.view", "s", show_view);
  gtk_widget_class_install_action(widget_class, "win.next-view", NULL, show_next_view);
  gtk_widget_class_install_action(widget_class, "win.notify", "s", notify);
}

void esp_window_show_pipeline(EspWindow *self) {
  gtk_stack_set_visible_child_name(self->views, PIPELINE_VIEW);
}

void esp_window_update_demo_banner(EspWindow *self) {
  EspImageItem *current = esp_library_get_current(esp_document_get_library(self->document));
  const char *path = current != NULL ? esp_image_item_get_path(current) : "";
  const EspSubject *subject = esp_subject_of_demo_image(path);
  const char *notice = subject != NULL ? _(subject->demo_notice) : NULL;
  if (esp_is_demo_image(path))
    notice = _("Demo: these lawns and their masks are synthetic, drawn by Espalier");
  esp_label_show_text(self->demo_banner, notice);
}

static void on_document_changed(EspWindow *self, guint changes) {
  if (self->closed || !(changes & ESP_CHANGE_STRUCTURE))
    return;
  for (const EspSubject *const *subject = esp_subjects(); *subject != NULL; subject++)
    if ((*subject)->suits(esp_document_get_graph(self->document)))
      offer_view(self, *subject);
}

/* A search's pages are all in the pipeline's view. */
static void on_bench_changed(EspWindow *self) {
  if (!self->closed)
    esp_window_show_pipeline(self);
}

static void add_item(GMenu *menu, const char *label, const char *action, const char *id) {
  g_autoptr(GMenuItem) item = g_menu_item_new(label, NULL);
  g_menu_item_set_action_and_target(item, action, "s", id);
  g_menu_append_item(menu, item);
}

void esp_window_watch_subjects(EspWindow *self) {
  for (const EspSubject *const *each = esp_subjects(); *each != NULL; each++) {
    const EspSubject *subject = *each;
    g_autofree char *template = g_strdup_printf(_("%s Template"), _(subject->template_name));
    add_item(self->template_menu, template, "win.template", subject->id);
    add_item(self->view_menu, _(subject->view_name), "win.view", subject->id);
    GtkWidget *button = gtk_button_new_with_label(_(subject->template_name));
    gtk_widget_set_tooltip_text(button, _(subject->summary));
    gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "s", subject->id);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "win.template");
    gtk_box_append(self->templates, button);
  }
  esp_window_watch(self, self->document, "changed", G_CALLBACK(on_document_changed));
  esp_window_watch(self, self->bench, "notify::visible-child", G_CALLBACK(on_bench_changed));
}
