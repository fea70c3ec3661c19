#include "subjects/tool-page.h"

#include <glib/gi18n.h>

#include "widgets.h"

typedef struct {
  AdwBin *tools_bin;
  AdwBin *content_bin;
  GtkStack *states;
  AdwStatusPage *explanation;
  GtkWidget *again;
  GtkWidget *work_bar;
  GtkProgressBar *work_progress;

  EspDocument *document;
  EspEngine *engine;
  EspWorker *worker; /* NULL once disposed of */
  gpointer answer;
  EspAnswerWriter writer; /* for the path that is being chosen */
  char *selected;
  guint revision;
  gboolean stale;
  guint asking; /* an idle source, so that changes that come together make one job */
} EspToolPagePrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(EspToolPage, esp_tool_page, ADW_TYPE_BIN)

enum {
  PROP_TOOLS = 1,
  PROP_CONTENT
};

static EspToolPagePrivate *own(EspToolPage *self) {
  return esp_tool_page_get_instance_private(self);
}

/* What is behind the bar answers an earlier question, so it must not be saved or followed. */
static void show_busy(EspToolPage *self, gboolean busy) {
  gtk_widget_set_sensitive(GTK_WIDGET(own(self)->states), !busy);
  gtk_widget_set_visible(own(self)->work_bar, busy);
  gtk_widget_set_opacity(GTK_WIDGET(own(self)->states), busy ? 0.5 : 1);
}

void esp_tool_page_explain(EspToolPage *self, const char *title, const char *text) {
  const EspToolPagePrivate *priv = own(self);
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_autofree char *markup = g_markup_escape_text(valid, -1);
  adw_status_page_set_title(priv->explanation, title);
  adw_status_page_set_description(priv->explanation, markup);
  gtk_widget_set_visible(priv->again, FALSE);
  gtk_stack_set_visible_child(priv->states, GTK_WIDGET(priv->explanation));
  show_busy(self, FALSE);
}

static void offer_again(EspToolPage *self, const char *title, const char *text) {
  esp_tool_page_explain(self, title, text);
  gtk_widget_set_visible(own(self)->again, TRUE);
}

static void on_work_cancelled(EspToolPage *self) {
  esp_worker_cancel(own(self)->worker);
  offer_again(self, _("Cancelled"), "");
}

void esp_progress_bar_show_work(GtkProgressBar *bar, EspWorker *worker) {
  guint done = 0;
  guint total = 0;
  g_autofree char *task = esp_worker_dup_progress(worker, &done, &total);
  g_autofree char *text =
      total > 0 ? g_strdup_printf(_("%s: %u of %u"), task, done, total) : g_strdup(_("Working…"));
  gtk_progress_bar_set_text(bar, text);
  if (total > 0)
    gtk_progress_bar_set_fraction(bar, (double)done / total);
  else
    gtk_progress_bar_pulse(bar);
}

static void on_progressed(EspToolPage *self) {
  esp_progress_bar_show_work(own(self)->work_progress, own(self)->worker);
  show_busy(self, TRUE);
}

static void on_ended(EspToolPage *self, gpointer job, const GError *error) {
  EspToolPagePrivate *priv = own(self);
  if (error != NULL) {
    offer_again(self, _("No Result"), error->message);
    return;
  }
  gpointer previous = priv->answer;
  priv->answer = g_atomic_rc_box_acquire(job);
  show_busy(self, FALSE);
  gtk_stack_set_visible_child(priv->states, GTK_WIDGET(priv->content_bin));
  ESP_TOOL_PAGE_GET_CLASS(self)->show(self, job, previous);
  if (previous != NULL)
    g_atomic_rc_box_release_full(previous, ESP_TOOL_PAGE_GET_CLASS(self)->job.clear);
}

static void ask(gpointer user_data) {
  EspToolPage *self = user_data;
  EspToolPagePrivate *priv = own(self);
  EspDevice *device = esp_engine_get_device(priv->engine);
  priv->asking = 0;
  priv->stale = FALSE;
  if (device == NULL) {
    g_autofree char *state = esp_engine_describe(priv->engine);
    esp_tool_page_explain(self, state, _("This page needs a device to compute on."));
    return;
  }
  const EspToolPageClass *klass = ESP_TOOL_PAGE_GET_CLASS(self);
  gpointer job = klass->ask(self);
  if (job == NULL)
    return;
  if (gtk_stack_get_visible_child(priv->states) == GTK_WIDGET(priv->explanation))
    esp_tool_page_explain(self, "", "");
  esp_worker_start(priv->worker, device, &klass->job, job);
}

static void ask_if_needed(EspToolPage *self) {
  EspToolPagePrivate *priv = own(self);
  if (priv->stale && priv->asking == 0 && gtk_widget_get_mapped(GTK_WIDGET(self)))
    priv->asking = g_idle_add_once(ask, self);
}

void esp_tool_page_refresh(EspToolPage *self) {
  if (own(self)->worker == NULL)
    return;
  own(self)->stale = TRUE;
  esp_worker_cancel(own(self)->worker);
  ask_if_needed(self);
}

void esp_tool_page_revise(EspToolPage *self) {
  own(self)->revision++;
  esp_tool_page_refresh(self);
}

guint esp_tool_page_get_revision(EspToolPage *self) {
  return own(self)->revision;
}

gpointer esp_tool_page_get_answer(gpointer self) {
  return own(self)->answer;
}

EspDocument *esp_tool_page_get_document(EspToolPage *self) {
  return own(self)->document;
}

EspLibrary *esp_tool_page_get_library(EspToolPage *self) {
  return esp_document_get_library(own(self)->document);
}

const char *esp_tool_page_get_selected(EspToolPage *self) {
  EspImageItem *item = esp_library_get_current(esp_tool_page_get_library(self));
  return item != NULL ? esp_image_item_get_path(item) : NULL;
}

static void on_document_changed(EspToolPage *self, guint changes) {
  if (changes & (ESP_CHANGE_STRUCTURE | ESP_CHANGE_VALUES))
    esp_tool_page_revise(self);
}

static void on_library_changed(EspToolPage *self) {
  const char *path = esp_tool_page_get_selected(self);
  if (g_strcmp0(path, own(self)->selected) == 0)
    return;
  g_free(own(self)->selected);
  own(self)->selected = g_strdup(path);
  if (ESP_TOOL_PAGE_GET_CLASS(self)->selected != NULL)
    ESP_TOOL_PAGE_GET_CLASS(self)->selected(self);
}

static void watch(EspToolPage *self, gpointer model, const char *signal, GCallback func) {
  g_signal_connect_object(model, signal, func, self, G_CONNECT_SWAPPED);
}

void esp_tool_page_set_models(EspToolPage *self, EspDocument *document, EspEngine *engine) {
  EspToolPagePrivate *priv = own(self);
  priv->document = g_object_ref(document);
  priv->engine = g_object_ref(engine);
  priv->worker = esp_worker_new();
  priv->selected = g_strdup(esp_tool_page_get_selected(self));
  watch(self, priv->worker, "progressed", G_CALLBACK(on_progressed));
  watch(self, priv->worker, "ended", G_CALLBACK(on_ended));
  watch(self, document, "changed", G_CALLBACK(on_document_changed));
  watch(self, engine, "changed", G_CALLBACK(esp_tool_page_refresh));
  watch(self, esp_tool_page_get_library(self), "edited", G_CALLBACK(esp_tool_page_refresh));
  watch(self, esp_tool_page_get_library(self), "changed", G_CALLBACK(on_library_changed));
  esp_tool_page_refresh(self);
}

static void save_to(gpointer self, const char *path) {
  esp_answer_save(self, own(self)->answer, ESP_TOOL_PAGE_GET_CLASS(self)->job.clear,
                  own(self)->writer, path);
}

void esp_tool_page_save(gpointer self, const EspChooser *chooser, EspAnswerWriter writer) {
  own(self)->writer = writer;
  esp_choose_for(self, chooser, save_to);
}

static void esp_tool_page_map(GtkWidget *widget) {
  GTK_WIDGET_CLASS(esp_tool_page_parent_class)->map(widget);
  ask_if_needed(ESP_TOOL_PAGE(widget));
}

static void esp_tool_page_set_property(GObject *object, guint id, const GValue *value,
                                       GParamSpec *spec) {
  const EspToolPagePrivate *priv = own(ESP_TOOL_PAGE(object));
  adw_bin_set_child(id == PROP_TOOLS ? priv->tools_bin : priv->content_bin,
                    g_value_get_object(value));
}

static void esp_tool_page_dispose(GObject *object) {
  EspToolPagePrivate *priv = own(ESP_TOOL_PAGE(object));
  g_clear_handle_id(&priv->asking, g_source_remove);
  if (priv->worker != NULL)
    esp_worker_cancel(priv->worker);
  g_clear_object(&priv->worker);
  G_OBJECT_CLASS(esp_tool_page_parent_class)->dispose(object);
}

static void esp_tool_page_finalize(GObject *object) {
  EspToolPagePrivate *priv = own(ESP_TOOL_PAGE(object));
  if (priv->answer != NULL)
    g_atomic_rc_box_release_full(priv->answer, ESP_TOOL_PAGE_GET_CLASS(object)->job.clear);
  g_clear_object(&priv->document);
  g_clear_object(&priv->engine);
  g_free(priv->selected);
  G_OBJECT_CLASS(esp_tool_page_parent_class)->finalize(object);
}

static void esp_tool_page_class_init(EspToolPageClass *klass) {
  GObjectClass *object_class = G_OBJECT_CLASS(klass);
  object_class->set_property = esp_tool_page_set_property;
  object_class->dispose = esp_tool_page_dispose;
  object_class->finalize = esp_tool_page_finalize;
  const GParamFlags flags = G_PARAM_WRITABLE | G_PARAM_STATIC_STRINGS;
  g_object_class_install_property(object_class, PROP_TOOLS,
                                  g_param_spec_object("tools", NULL, NULL, GTK_TYPE_WIDGET, flags));
  g_object_class_install_property(
      object_class, PROP_CONTENT,
      g_param_spec_object("content", NULL, NULL, GTK_TYPE_WIDGET, flags));

  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  widget_class->map = esp_tool_page_map;
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("subjects/tool-page.ui"));
  gtk_widget_class_bind_template_child_private(widget_class, EspToolPage, tools_bin);
  gtk_widget_class_bind_template_child_private(widget_class, EspToolPage, content_bin);
  gtk_widget_class_bind_template_child_private(widget_class, EspToolPage, states);
  gtk_widget_class_bind_template_child_private(widget_class, EspToolPage, explanation);
  gtk_widget_class_bind_template_child_private(widget_class, EspToolPage, again);
  gtk_widget_class_bind_template_child_private(widget_class, EspToolPage, work_bar);
  gtk_widget_class_bind_template_child_private(widget_class, EspToolPage, work_progress);
  gtk_widget_class_bind_template_callback(widget_class, on_work_cancelled);
  gtk_widget_class_bind_template_callback(widget_class, esp_tool_page_revise);
}

static void esp_tool_page_init(EspToolPage *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
