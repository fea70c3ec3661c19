#include "window/window-private.h"

#include <glib/gi18n.h>

#include "widgets.h"
#include "window/recent-list.h"

G_DEFINE_FINAL_TYPE(EspWindow, esp_window, ADW_TYPE_APPLICATION_WINDOW)

static void update_title(EspWindow *self) {
  const char *path = esp_document_get_path(self->document);
  const char *untitled = self->has_content ? _("Untitled Pipeline") : _("Espalier");
  g_autofree char *name = path != NULL ? g_filename_display_basename(path) : g_strdup(untitled);
  g_autofree char *title =
      g_strconcat(esp_document_is_modified(self->document) ? "• " : "", name, NULL);
  g_autofree char *folder = path != NULL ? g_path_get_dirname(path) : g_strdup("");
  g_autofree char *subtitle = g_filename_display_name(folder);
  gtk_window_set_title(GTK_WINDOW(self), title);
  adw_window_title_set_title(self->title, title);
  adw_window_title_set_subtitle(self->title, subtitle);
}

static void update_device(EspWindow *self) {
  g_autofree char *trouble = esp_engine_get_trouble(self->engine);
  g_autofree char *description = esp_engine_describe(self->engine);
  esp_label_show_text(self->device_banner, trouble);
  gtk_label_set_text(self->start_device, description);
  gtk_label_set_text(self->device, description);
}

static void update_actions(EspWindow *self) {
  GtkWidget *widget = GTK_WIDGET(self);
  const gboolean can_compute = esp_engine_get_device(self->engine) != NULL &&
                               esp_library_count(esp_document_get_library(self->document)) > 0;
  const gboolean can_export = can_compute && !esp_exporter_is_running(self->exporter);
  gtk_widget_action_set_enabled(widget, "win.save", self->has_content && !self->saving);
  gtk_widget_action_set_enabled(widget, "win.save-as", self->has_content && !self->saving);
  gtk_widget_action_set_enabled(widget, "win.export-all", can_export);
  gtk_widget_action_set_enabled(widget, "win.export-shown",
                                can_export && esp_document_get_shown(self->document).node != NULL);
  gtk_widget_action_set_enabled(widget, "win.profile", can_compute);
  esp_window_update_evolution(self, can_compute);
  gtk_widget_set_visible(self->export_button, self->has_content);
}

void esp_window_update(EspWindow *self) {
  const char *empty_page = self->openings > 0 ? "opening" : "start";
  gtk_stack_set_visible_child_name(self->pages, self->has_content ? "work" : empty_page);
  esp_window_update_demo_banner(self);
  update_title(self);
  update_device(self);
  update_actions(self);
}

static void on_toast_dismissed(EspWindow *self, AdwToast *toast) {
  if (self->toast == toast)
    self->toast = NULL;
}

void esp_window_notify(EspWindow *self, const char *text, gboolean undoable) {
  if (self->toast != NULL)
    adw_toast_dismiss(self->toast);
  g_autofree char *markup = g_markup_escape_text(text, -1);
  self->toast = adw_toast_new(markup);
  if (undoable) {
    adw_toast_set_button_label(self->toast, _("_Undo"));
    adw_toast_set_action_name(self->toast, "win.take-back");
  }
  esp_window_watch(self, self->toast, "dismissed", G_CALLBACK(on_toast_dismissed));
  adw_toast_overlay_add_toast(self->toasts, self->toast);
}

static void on_document_changed(EspWindow *self, guint changes) {
  if ((changes & ESP_CHANGE_GRAPH) && self->toast != NULL)
    adw_toast_dismiss(self->toast);
  if ((changes & ESP_CHANGE_SCENERY) && !(changes & ESP_CHANGE_STRUCTURE))
    esp_window_notify(self, _("Nodes arranged"), TRUE);
  esp_window_update(self);
}

static void take_back(GtkWidget *widget, const char *action, GVariant *parameter) {
  EspWindow *self = ESP_WINDOW(widget);
  /* The toast's button dismisses it. */
  self->toast = NULL;
  esp_document_take_back(self->document);
}

static void on_node_chosen(EspWindow *self) {
  gtk_stack_set_visible_child_name(self->side, "node");
}

static void on_enlarged(EspWindow *self, gboolean enlarged) {
  self->enlarged = enlarged;
  esp_window_update_bench(self);
}

EspWindow *esp_window_new(GtkApplication *application, EspEngine *engine) {
  EspWindow *self = g_object_new(ESP_TYPE_WINDOW, "application", application, NULL);
  self->engine = g_object_ref(engine);
  self->document = esp_document_new();
  self->previewer = esp_previewer_new(self->document, engine);
  self->evolution = esp_evolution_new(engine, esp_document_get_library(self->document));
  self->lineage =
      esp_lineage_new(engine, esp_document_get_library(self->document), self->evolution);
  self->reporter = esp_reporter_new(engine, esp_document_get_library(self->document));
  self->exporter = esp_exporter_new(self->document);

  EspLibrary *library = esp_document_get_library(self->document);
  esp_image_list_set_library(self->images, library);
  esp_preview_set_previewer(self->preview, self->previewer);
  esp_window_set_up_editing(self);
  esp_inspector_set_document(self->inspector, self->document);
  esp_evolve_panel_set_models(self->evolve_panel, self->evolution, library);

  EspCanvas *canvas = esp_editor_get_canvas(self->editor);
  esp_window_watch(self, canvas, "node-chosen", G_CALLBACK(on_node_chosen));
  esp_window_watch(self, self->document, "changed", G_CALLBACK(on_document_changed));
  esp_window_watch(self, library, "changed", G_CALLBACK(esp_window_update));
  esp_window_watch(self, engine, "changed", G_CALLBACK(esp_window_update));
  esp_window_start_autosave(self);
  esp_window_watch_recent(self);
  esp_window_watch_labels(self);
  esp_window_watch_exporter(self);
  esp_window_watch_evolution(self);
  esp_window_watch_reports(self);
  esp_window_watch_subjects(self);
  esp_window_update(self);
  return self;
}

EspDocument *esp_window_get_document(EspWindow *self) {
  return self->document;
}

static void esp_window_dispose(GObject *object) {
  EspWindow *self = ESP_WINDOW(object);
  self->closed = TRUE;
  if (self->bench != NULL)
    g_signal_handlers_disconnect_by_data(g_steal_pointer(&self->bench), self);
  if (self->reporter != NULL)
    esp_reporter_clear(self->reporter);
  if (self->recovery != NULL)
    esp_recovery_end(self->recovery);
  G_OBJECT_CLASS(esp_window_parent_class)->dispose(object);
}

static void esp_window_finalize(GObject *object) {
  EspWindow *self = ESP_WINDOW(object);
  g_clear_pointer(&self->arrival, esp_opening_free);
  g_object_unref(self->recovery);
  g_object_unref(self->exporter);
  g_object_unref(self->reporter);
  g_object_unref(self->lineage);
  g_object_unref(self->evolution);
  g_object_unref(self->previewer);
  g_object_unref(self->document);
  g_object_unref(self->engine);
  G_OBJECT_CLASS(esp_window_parent_class)->finalize(object);
}

static void esp_window_class_init(EspWindowClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = esp_window_dispose;
  G_OBJECT_CLASS(klass)->finalize = esp_window_finalize;
  GTK_WINDOW_CLASS(klass)->close_request = esp_window_close_request;
  g_type_ensure(ESP_TYPE_EDITOR);
  g_type_ensure(ESP_TYPE_EVOLVE_PANEL);
  g_type_ensure(ESP_TYPE_SEARCH_PAGE);
  g_type_ensure(ESP_TYPE_CHOOSE_PAGE);
  g_type_ensure(ESP_TYPE_REPORT_PAGE);
  g_type_ensure(ESP_TYPE_IMAGE_LIST);
  g_type_ensure(ESP_TYPE_INSPECTOR);
  g_type_ensure(ESP_TYPE_PREVIEW);
  g_type_ensure(ESP_TYPE_RECENT_LIST);

  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("window/window.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspWindow, title);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, evolve_button);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, stop_button);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, export_button);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, device_banner);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, demo_banner);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, missing_banner);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, missing_label);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, recent_menu);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, template_menu);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, view_menu);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, templates);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, views);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, view_switcher);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, export_bar);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, export_label);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, export_progress);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, toasts);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, pages);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, start_device);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, device);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, images);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, preview);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, editor);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, side);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, inspector);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, evolve_panel);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, pause_button);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, bench);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, bench_switcher);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, search_page);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, choose_page);
  gtk_widget_class_bind_template_child(widget_class, EspWindow, report_page);
  gtk_widget_class_bind_template_callback(widget_class, on_enlarged);
  gtk_widget_class_install_action(widget_class, "win.take-back", NULL, take_back);
  esp_window_install_edit_actions(widget_class);
  esp_window_install_file_actions(widget_class);
  esp_window_install_save_actions(widget_class);
  esp_window_install_paste_actions(widget_class);
  esp_window_install_relink_actions(widget_class);
  esp_window_install_label_actions(widget_class);
  esp_window_install_export_actions(widget_class);
  esp_window_install_evolve_actions(widget_class);
  esp_window_install_report_actions(widget_class);
  esp_window_install_subject_actions(widget_class);
}

static void esp_window_init(EspWindow *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  GtkDropTarget *drop = gtk_drop_target_new(G_TYPE_INVALID, GDK_ACTION_COPY);
  gtk_drop_target_set_gtypes(drop, (GType[]){GDK_TYPE_FILE_LIST, GDK_TYPE_TEXTURE}, 2);
  g_signal_connect_swapped(drop, "drop", G_CALLBACK(esp_window_receive), self);
  gtk_widget_add_controller(GTK_WIDGET(self->toasts), GTK_EVENT_CONTROLLER(drop));
}
