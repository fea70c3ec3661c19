#include "model/previewer.h"

#include <glib/gi18n.h>

#include "graph/evaluate.h"
#include "image/io.h"
#include "model/names.h"
#include "model/render.h"
#include "model/task.h"

/* What lasts from one request to the next. Only the running request touches it. */
typedef struct {
  EspRunner *runner;
  char *path;
  EspImage *image; /* read from `path` */
} Workbench;

typedef struct {
  Workbench *bench;
  EspDevice *device; /* NULL while there is none */
  EspGraph *graph;
  EspOutlet outlet; /* in `graph`; without a node for the image itself */
  EspDisplay display;
  EspFrame *frame;
} Request;

struct _EspPreviewer {
  GObject parent_instance;
  EspDocument *document;
  EspEngine *engine;
  EspGraph *candidate;
  EspDisplay display;
  Workbench bench;
  EspFrame *frame;
  GCancellable *running; /* NULL when idle */
  gboolean outdated;     /* something has changed since the running request began */
};

G_DEFINE_FINAL_TYPE(EspPreviewer, esp_previewer, G_TYPE_OBJECT)

static guint changed_signal;

static void frame_free(EspFrame *frame) {
  g_free(frame->path);
  g_free(frame->title);
  g_free(frame->problem);
  g_clear_object(&frame->texture);
  g_free(frame);
}

static void request_free(gpointer data) {
  Request *request = data;
  g_clear_pointer(&request->frame, frame_free);
  esp_graph_free(request->graph);
  g_free(request);
}

static gboolean load_image(Workbench *bench, const char *path, GError **error) {
  if (bench->image != NULL && g_str_equal(bench->path, path))
    return TRUE;
  g_clear_pointer(&bench->image, esp_image_unref);
  g_free(bench->path);
  bench->path = g_strdup(path);
  bench->image = esp_image_load(path, error);
  return bench->image != NULL;
}

/* NULL without an error means that there is nothing to compute, or nothing to compute it on. */
static EspResult *evaluate(const Request *request, GCancellable *cancellable, GError **error) {
  Workbench *bench = request->bench;
  if (request->outlet.node == NULL || request->device == NULL)
    return NULL;
  if (bench->runner == NULL)
    bench->runner = esp_runner_new(request->device, error);
  if (bench->runner == NULL)
    return NULL;
  return esp_evaluate_outlet(bench->runner, request->outlet, bench->image, cancellable, error);
}

static void draw(const Request *request, const EspImage *image) {
  EspFrame *frame = request->frame;
  const EspImage *source = request->bench->image;
  if (image->classes > 0) {
    const gboolean overlay = request->display.overlay && image->width == source->width &&
                             image->height == source->height;
    frame->classes = image->classes;
    frame->texture = esp_render_labels(image, overlay ? source : NULL);
    return;
  }
  frame->channels = image->channels;
  frame->range = esp_render_measure(image);
  const gboolean stretch = request->display.stretch && frame->range.maximum > frame->range.minimum;
  frame->texture = esp_render_picture(image, stretch ? frame->range : (EspRange){0, 1});
}

static void compute(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  const Request *request = data;
  EspFrame *frame = request->frame;
  GError *error = NULL;
  if (load_image(request->bench, frame->path, &error)) {
    g_autoptr(EspResult) result = evaluate(request, cancellable, &error);
    frame->is_number = result != NULL && result->image == NULL;
    frame->number = result != NULL ? result->number : 0;
    if (!g_cancellable_is_cancelled(cancellable))
      draw(request, result == NULL || frame->is_number ? request->bench->image : result->image);
  }
  esp_task_return(task, error);
}

static Request *request_new(EspPreviewer *self, EspImageItem *item) {
  Request *request = g_new0(Request, 1);
  request->bench = &self->bench;
  request->device = esp_engine_get_device(self->engine);
  request->display = self->display;
  request->frame = g_new0(EspFrame, 1);
  request->frame->path = g_strdup(esp_image_item_get_path(item));

  if (self->candidate != NULL) {
    request->graph = esp_graph_copy(self->candidate);
    g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(request->graph);
    request->outlet.node = outputs->pdata[0];
    request->frame->title = g_strdup(_("Best So Far"));
    return request;
  }
  const EspOutlet shown = esp_document_get_shown(self->document);
  request->graph = esp_graph_copy(esp_document_get_graph(self->document));
  if (shown.node != NULL && request->device != NULL) {
    request->outlet = (EspOutlet){esp_graph_find(request->graph, shown.node->id), shown.port};
    request->frame->title = esp_outlet_title(shown);
  } else {
    request->frame->title = g_strdup(_("Original"));
  }
  return request;
}

static void refresh(EspPreviewer *self);

static void on_computed(GObject *source, GAsyncResult *result, gpointer user_data) {
  EspPreviewer *self = ESP_PREVIEWER(source);
  Request *request = g_task_get_task_data(G_TASK(result));
  g_autoptr(GError) error = NULL;
  if (!esp_task_finish(result, &error))
    request->frame->problem = g_strdup(error->message);
  if (!g_cancellable_is_cancelled(self->running)) {
    g_clear_pointer(&self->frame, frame_free);
    self->frame = g_steal_pointer(&request->frame);
  }
  g_clear_object(&self->running);
  if (self->outdated)
    refresh(self);
  else
    g_signal_emit(self, changed_signal, 0);
}

static void refresh(EspPreviewer *self) {
  self->outdated = self->running != NULL;
  if (self->outdated)
    return;
  EspImageItem *item = esp_library_get_current(esp_document_get_library(self->document));
  if (item == NULL) {
    g_clear_pointer(&self->frame, frame_free);
  } else {
    self->running = g_cancellable_new();
    esp_task_run(self, compute, request_new(self, item), request_free, self->running, on_computed,
                 NULL);
  }
  g_signal_emit(self, changed_signal, 0);
}

static void restart(EspPreviewer *self) {
  g_cancellable_cancel(self->running);
  refresh(self);
}

static void on_document_changed(EspPreviewer *self, guint changes) {
  if (self->candidate != NULL)
    return;
  if (changes & (ESP_CHANGE_STRUCTURE | ESP_CHANGE_SELECTION))
    restart(self);
  else if (changes & ESP_CHANGE_VALUES)
    refresh(self);
}

EspPreviewer *esp_previewer_new(EspDocument *document, EspEngine *engine) {
  EspPreviewer *self = g_object_new(ESP_TYPE_PREVIEWER, NULL);
  self->document = g_object_ref(document);
  self->engine = g_object_ref(engine);
  g_signal_connect_object(document, "changed", G_CALLBACK(on_document_changed), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(esp_document_get_library(document), "changed", G_CALLBACK(restart), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(engine, "changed", G_CALLBACK(refresh), self, G_CONNECT_SWAPPED);
  return self;
}

const EspFrame *esp_previewer_get_frame(EspPreviewer *self) {
  return self->frame;
}

gboolean esp_previewer_is_busy(EspPreviewer *self) {
  return self->running != NULL;
}

void esp_previewer_set_display(EspPreviewer *self, EspDisplay display) {
  self->display = display;
  refresh(self);
}

void esp_previewer_set_candidate(EspPreviewer *self, const EspGraph *graph) {
  if (graph == NULL && self->candidate == NULL)
    return;
  if (graph == NULL || self->candidate == NULL)
    g_cancellable_cancel(self->running);
  g_clear_pointer(&self->candidate, esp_graph_free);
  self->candidate = graph != NULL ? esp_graph_copy(graph) : NULL;
  refresh(self);
}

static void esp_previewer_finalize(GObject *object) {
  EspPreviewer *self = ESP_PREVIEWER(object);
  g_clear_pointer(&self->bench.runner, esp_runner_free);
  g_clear_pointer(&self->bench.image, esp_image_unref);
  g_free(self->bench.path);
  g_clear_pointer(&self->frame, frame_free);
  g_clear_pointer(&self->candidate, esp_graph_free);
  g_object_unref(self->document);
  g_object_unref(self->engine);
  G_OBJECT_CLASS(esp_previewer_parent_class)->finalize(object);
}

static void esp_previewer_class_init(EspPreviewerClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_previewer_finalize;
  changed_signal = g_signal_new("changed", ESP_TYPE_PREVIEWER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
}

static void esp_previewer_init(EspPreviewer *self) {
  self->display.overlay = TRUE;
}
