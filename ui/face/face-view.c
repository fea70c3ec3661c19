#include "face/face-view-private.h"

#include <glib/gi18n.h>

#include "model/task.h"
#include "widgets.h"
#include "window/dialogs.h"

#define SETTLE_MILLISECONDS 300

G_DEFINE_FINAL_TYPE(EspFaceView, esp_face_view, ADW_TYPE_BIN)

static EspFaceView *find_view(gpointer widget) {
  return ESP_FACE_VIEW(gtk_widget_get_ancestor(widget, ESP_TYPE_FACE_VIEW));
}

EspEnrolment *esp_face_view_get_enrolment(gpointer widget) {
  return find_view(widget)->enrolment;
}

EspFaceModel *esp_face_view_get_model(gpointer widget) {
  return esp_enrolment_get_model(find_view(widget)->enrolment);
}

void esp_face_view_show_face(gpointer widget, guint face) {
  EspFaceView *self = find_view(widget);
  esp_gallery_page_pick(self->gallery, face);
  gtk_stack_set_visible_child(self->pages, GTK_WIDGET(self->gallery));
}

guint esp_face_view_get_picked(gpointer widget) {
  const int picked = esp_gallery_page_get_picked(find_view(widget)->gallery);
  return (guint)MAX(picked, 0);
}

const char *esp_face_view_get_probe(gpointer widget, const EspFraming **framing) {
  return esp_probe_page_get_photo(find_view(widget)->probe, framing);
}

static gboolean is_busy(EspFaceView *self) {
  return esp_worker_is_busy(esp_enrolment_get_worker(self->enrolment));
}

EspFaceOptions esp_face_view_take_options(EspFaceView *self) {
  self->stale = FALSE;
  self->asked = gtk_drop_down_get_selected(self->preprocessing);
  const EspGraph *const pipelines[] = {NULL, esp_document_get_graph(self->document), self->opened};
  return (EspFaceOptions){gtk_drop_down_get_selected(self->method),
                          (guint)gtk_spin_button_get_value_as_int(self->components),
                          pipelines[self->asked]};
}

static gboolean shows_demo(EspFaceView *self) {
  EspImageItem *item = esp_library_get_current(esp_document_get_library(self->document));
  return item != NULL &&
         esp_subject_of_demo_image(esp_image_item_get_path(item)) == &esp_subject_faces;
}

static void catch_up(gpointer user_data) {
  EspFaceView *self = user_data;
  self->settling = 0;
  if (!gtk_widget_get_mapped(GTK_WIDGET(self)) || is_busy(self) ||
      esp_engine_get_device(self->engine) == NULL)
    return;
  const gboolean has_model = esp_enrolment_get_model(self->enrolment) != NULL;
  if (self->arriving) {
    esp_face_view_take_arrival(self);
  } else if (has_model && self->stale) {
    const EspFaceOptions options = esp_face_view_take_options(self);
    esp_enrolment_train(self->enrolment, &options);
  } else if (!has_model && !self->demo_tried && shows_demo(self)) {
    g_autofree char *folder = esp_face_dup_demo_gallery();
    const EspFaceOptions options = esp_face_view_take_options(self);
    self->demo_tried = TRUE;
    esp_enrolment_enrol(self->enrolment, folder, esp_cropper_get_options(self->cropper), &options);
  }
}

static void catch_up_soon(EspFaceView *self) {
  if (self->enrolment == NULL || !gtk_widget_get_mapped(GTK_WIDGET(self)))
    return;
  const gboolean has_model = esp_enrolment_get_model(self->enrolment) != NULL;
  g_clear_handle_id(&self->settling, g_source_remove);
  self->settling = g_timeout_add_once(has_model ? SETTLE_MILLISECONDS : 0, catch_up, self);
}

void esp_face_view_open(GtkWidget *view, const char *path) {
  EspFaceView *self = ESP_FACE_VIEW(view);
  g_free(self->arrival);
  self->arrival = g_strdup(path);
  self->arriving = TRUE;
  catch_up_soon(self);
}

static void on_setting_changed(EspFaceView *self) {
  if (self->syncing)
    return;
  self->stale = TRUE;
  catch_up_soon(self);
}

/* One method's preprocessing seldom suits another. */
static void on_method_changed(EspFaceView *self) {
  if (!self->syncing && self->document != NULL &&
      (gtk_drop_down_get_selected(self->preprocessing) == ESP_PREPROCESS_FILE ||
       esp_face_suits(esp_document_get_graph(self->document)))) {
    const gboolean suited = gtk_drop_down_get_selected(self->method) == ESP_FACE_TEXTURE &&
                            esp_face_suits(esp_document_get_graph(self->document));
    gtk_drop_down_set_selected(self->preprocessing,
                               suited ? ESP_PREPROCESS_CANVAS : ESP_PREPROCESS_DEFAULT);
  }
  on_setting_changed(self);
}

static void on_document_changed(EspFaceView *self, guint changes) {
  if ((changes & (ESP_CHANGE_STRUCTURE | ESP_CHANGE_VALUES)) &&
      gtk_drop_down_get_selected(self->preprocessing) == ESP_PREPROCESS_CANVAS)
    on_setting_changed(self);
}

void esp_face_view_land(gpointer widget, const EspGraph *pipeline) {
  EspFaceView *self = find_view(widget);
  esp_document_land_over(self->document, pipeline);
  gtk_drop_down_set_selected(self->preprocessing, ESP_PREPROCESS_CANVAS);
}

/* Makes the settings say what the model is. */
static void sync_settings(EspFaceView *self) {
  const EspFaceModel *model = esp_enrolment_get_model(self->enrolment);
  if (model == NULL || self->stale)
    return;
  self->syncing = TRUE;
  GtkStringList *sources = GTK_STRING_LIST(gtk_drop_down_get_model(self->preprocessing));
  const guint count = g_list_model_get_n_items(G_LIST_MODEL(sources));
  if (self->opened != NULL && count == ESP_PREPROCESS_FILE)
    gtk_string_list_append(sources, _("As in the File"));
  gtk_drop_down_set_selected(self->method, model->method);
  gtk_spin_button_set_value(self->components, model->components);
  gtk_drop_down_set_selected(self->preprocessing, self->applied);
  self->syncing = FALSE;
}

static const char *name_failure(EspEnrolmentWork work) {
  if (work == ESP_WORK_OPEN || work == ESP_WORK_SAVE)
    return work == ESP_WORK_OPEN ? _("Could Not Open") : _("Could Not Save");
  return work == ESP_WORK_ENROL ? _("Could Not Enrol") : _("Could Not Change the Gallery");
}

static void on_ended(EspFaceView *self, guint work, const GError *error) {
  GtkRoot *window = gtk_widget_get_root(GTK_WIDGET(self));
  const gboolean trained = work == ESP_WORK_ENROL || work == ESP_WORK_TRAIN;
  if (window == NULL)
    return;
  if (error == NULL && work == ESP_WORK_OPEN) {
    g_clear_pointer(&self->opened, esp_graph_free);
    self->opened = esp_graph_copy(esp_enrolment_get_model(self->enrolment)->pipeline);
    self->applied = ESP_PREPROCESS_FILE;
    self->stale = FALSE;
  } else if (error == NULL && trained) {
    self->applied = self->asked;
  }
  if (error == NULL && (trained || work == ESP_WORK_OPEN)) {
    esp_label_show_text(self->trouble, NULL);
  } else if (error != NULL && work == ESP_WORK_TRAIN) {
    g_autofree char *text = g_strdup_printf(_("The model stays as it was. %s"), error->message);
    esp_label_show_text(self->trouble, text);
  } else if (error != NULL && !esp_error_is_cancelled(error)) {
    esp_show_error(GTK_WINDOW(window), name_failure(work), error->message);
  }
  sync_settings(self);
  catch_up_soon(self);
  if (work == ESP_WORK_SAVE)
    esp_face_view_end_saving(self, error == NULL);
}

static char *describe(EspFaceView *self, const EspAlbum *album) {
  const char *path = esp_enrolment_get_path(self->enrolment);
  g_autofree char *name =
      g_filename_display_basename(path != NULL ? path : esp_enrolment_get_folder(self->enrolment));
  g_autofree char *people =
      g_strdup_printf(ngettext("%u person", "%u people", album->people->len), album->people->len);
  g_autofree char *faces =
      g_strdup_printf(ngettext("%u face", "%u faces", album->faces->len), album->faces->len);
  return g_strdup_printf(esp_enrolment_is_saved(self->enrolment) ? _("%s, %s in “%s”")
                                                                 : _("%s, %s in “%s”, not saved"),
                         people, faces, name);
}

static void update(EspFaceView *self) {
  GtkWidget *widget = GTK_WIDGET(self);
  const EspFaceModel *model = esp_enrolment_get_model(self->enrolment);
  const gboolean busy = is_busy(self);
  g_autofree char *status = model != NULL ? describe(self, model->album) : NULL;
  gtk_label_set_text(self->status, status != NULL ? status : "");
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->status), status);
  gtk_stack_set_visible_child_name(self->states, model != NULL ? "pages"
                                                 : busy        ? "blank"
                                                               : "empty");
  gtk_widget_set_sensitive(self->switcher, model != NULL);
  gtk_widget_set_visible(self->file_buttons, model != NULL);
  gtk_widget_action_set_enabled(widget, "faces.enrol", !busy);
  gtk_widget_action_set_enabled(widget, "faces.open", !busy);
  gtk_widget_action_set_enabled(widget, "faces.save", !busy && model != NULL);
  gtk_widget_action_set_enabled(widget, "faces.save-as", !busy && model != NULL);
  /* A model from a file has no photos to crop again. */
  gtk_widget_set_sensitive(
      self->crop_button,
      !busy && (model == NULL || esp_enrolment_get_folder(self->enrolment) != NULL));
  if (!busy) {
    gtk_widget_set_visible(self->work_bar, FALSE);
    gtk_widget_set_sensitive(GTK_WIDGET(self->states), TRUE);
  }
}

static void on_progressed(EspFaceView *self, EspWorker *worker) {
  esp_progress_bar_show_work(self->work_progress, worker);
  gtk_widget_set_visible(self->work_bar, TRUE);
  gtk_widget_set_sensitive(GTK_WIDGET(self->states), FALSE);
}

static void on_cancelled(EspFaceView *self) {
  esp_enrolment_cancel(self->enrolment);
}

static void on_replaced(EspFaceView *self) {
  esp_tool_page_revise(self->space);
  esp_tool_page_revise(ESP_TOOL_PAGE(self->probe));
  esp_tool_page_revise(self->trial);
}

static gboolean on_components_output(GtkSpinButton *button) {
  if (gtk_spin_button_get_value_as_int(button) > 0)
    return FALSE;
  gtk_editable_set_text(GTK_EDITABLE(button), _("Auto"));
  return TRUE;
}

static void watch(EspFaceView *self, gpointer model, const char *signal, GCallback func) {
  g_signal_connect_object(model, signal, func, self, G_CONNECT_SWAPPED);
}

GtkWidget *esp_face_view_new(EspDocument *document, EspEngine *engine) {
  EspFaceView *self = g_object_new(ESP_TYPE_FACE_VIEW, NULL);
  self->document = g_object_ref(document);
  self->engine = g_object_ref(engine);
  self->enrolment = esp_enrolment_new(engine);
  esp_gallery_page_follow(self->gallery, self->enrolment);
  esp_probe_page_follow(self->probe, self->enrolment);
  esp_tool_page_set_models(self->space, document, engine);
  esp_tool_page_set_models(ESP_TOOL_PAGE(self->probe), document, engine);
  esp_tool_page_set_models(self->trial, document, engine);
  esp_tuning_page_set_engine(self->tuning, engine);
  watch(self, self->enrolment, "changed", G_CALLBACK(update));
  watch(self, self->enrolment, "replaced", G_CALLBACK(on_replaced));
  watch(self, self->enrolment, "ended", G_CALLBACK(on_ended));
  watch(self, esp_enrolment_get_worker(self->enrolment), "progressed", G_CALLBACK(on_progressed));
  watch(self, document, "changed", G_CALLBACK(on_document_changed));
  watch(self, esp_document_get_library(document), "edited", G_CALLBACK(catch_up_soon));
  watch(self, engine, "changed", G_CALLBACK(catch_up_soon));
  watch(self, self->method, "notify::selected", G_CALLBACK(on_method_changed));
  watch(self, self->preprocessing, "notify::selected", G_CALLBACK(on_setting_changed));
  watch(self, self->components, "value-changed", G_CALLBACK(on_setting_changed));
  watch(self, self->cropper, "applied", G_CALLBACK(esp_face_view_on_cropped));
  on_method_changed(self);
  update(self);
  return GTK_WIDGET(self);
}

static void esp_face_view_map(GtkWidget *widget) {
  GTK_WIDGET_CLASS(esp_face_view_parent_class)->map(widget);
  catch_up_soon(ESP_FACE_VIEW(widget));
}

static void esp_face_view_root(GtkWidget *widget) {
  GTK_WIDGET_CLASS(esp_face_view_parent_class)->root(widget);
  watch(ESP_FACE_VIEW(widget), gtk_widget_get_root(widget), "close-request",
        G_CALLBACK(esp_face_view_on_close_request));
}

static void esp_face_view_dispose(GObject *object) {
  EspFaceView *self = ESP_FACE_VIEW(object);
  self->syncing = TRUE;
  g_clear_handle_id(&self->settling, g_source_remove);
  if (self->enrolment != NULL)
    esp_worker_cancel(esp_enrolment_get_worker(self->enrolment));
  G_OBJECT_CLASS(esp_face_view_parent_class)->dispose(object);
}

static void esp_face_view_finalize(GObject *object) {
  EspFaceView *self = ESP_FACE_VIEW(object);
  g_clear_object(&self->enrolment);
  g_clear_object(&self->document);
  g_clear_object(&self->engine);
  g_free(self->arrival);
  g_clear_pointer(&self->opened, esp_graph_free);
  G_OBJECT_CLASS(esp_face_view_parent_class)->finalize(object);
}

static void esp_face_view_class_init(EspFaceViewClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = esp_face_view_dispose;
  G_OBJECT_CLASS(klass)->finalize = esp_face_view_finalize;
  g_type_ensure(ESP_TYPE_CROPPER);
  g_type_ensure(ESP_TYPE_GALLERY_PAGE);
  g_type_ensure(ESP_TYPE_SPACE_PAGE);
  g_type_ensure(ESP_TYPE_PROBE_PAGE);
  g_type_ensure(ESP_TYPE_TRIAL_PAGE);
  g_type_ensure(ESP_TYPE_TUNING_PAGE);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  widget_class->map = esp_face_view_map;
  widget_class->root = esp_face_view_root;
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("face/face-view.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspFaceView, switcher);
  gtk_widget_class_bind_template_child(widget_class, EspFaceView, file_buttons);
  gtk_widget_class_bind_template_child(widget_class, EspFaceView, states);
  gtk_widget_class_bind_template_child(widget_class, EspFaceView, pages);
  gtk_widget_class_bind_template_child(widget_class, EspFaceView, gallery);
  gtk_widget_class_bind_template_child(widget_class, EspFaceView, space);
  gtk_widget_class_bind_template_child(widget_class, EspFaceView, probe);
  gtk_widget_class_bind_template_child(widget_class, EspFaceView, trial);
  gtk_widget_class_bind_template_child(widget_class, EspFaceView, tuning);
  gtk_widget_class_bind_template_child(widget_class, EspFaceView, work_bar);
  gtk_widget_class_bind_template_child(widget_class, EspFaceView, work_progress);
  gtk_widget_class_bind_template_child(widget_class, EspFaceView, trouble);
  gtk_widget_class_bind_template_child(widget_class, EspFaceView, status);
  gtk_widget_class_bind_template_child(widget_class, EspFaceView, method);
  gtk_widget_class_bind_template_child(widget_class, EspFaceView, components);
  gtk_widget_class_bind_template_child(widget_class, EspFaceView, preprocessing);
  gtk_widget_class_bind_template_child(widget_class, EspFaceView, crop_button);
  gtk_widget_class_bind_template_child(widget_class, EspFaceView, cropper);
  gtk_widget_class_bind_template_callback(widget_class, on_cancelled);
  gtk_widget_class_bind_template_callback(widget_class, on_components_output);
  esp_face_view_install_file_actions(widget_class);
}

static void esp_face_view_init(EspFaceView *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  g_autoptr(GtkStringList) methods = gtk_string_list_new(NULL);
  for (EspFaceMethod method = 0; method < ESP_FACE_METHOD_COUNT; method++)
    gtk_string_list_append(methods, esp_face_method_label(method));
  gtk_drop_down_set_model(self->method, G_LIST_MODEL(methods));
  gtk_spin_button_set_range(self->components, 0, ESP_MAX_COMPONENTS);
  gtk_spin_button_set_increments(self->components, 10, 50);
}
