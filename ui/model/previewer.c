#include "model/previewer.h"

#include <glib/gi18n.h>

#include "model/names.h"
#include "model/previewer-work.h"
#include "model/task.h"

struct _EspPreviewer {
  GObject parent_instance;
  EspDocument *document;
  EspEngine *engine;
  EspGraph *candidate;
  char *pinned; /* a node's id, or NULL */
  guint pinned_port;
  EspDisplay display;
  EspSight sight;
  EspSheet *sheet;
  EspWorkbench bench;
  EspProbe place;
  EspProbe probe;
  EspFrame *frame;
  GCancellable *running; /* NULL when idle */
  gboolean drawing;      /* the running request makes a frame, and not only a probe */
  gboolean outdated;     /* something has changed since the running request began */
  gboolean deferred;     /* the frame says that the next one will take long */
  gboolean probe_moved;  /* likewise, though the frame may still hold */
};

G_DEFINE_FINAL_TYPE(EspPreviewer, esp_previewer, G_TYPE_OBJECT)

static guint changed_signal;
static guint probed_signal;

static void compute(GTask *task, gpointer source, gpointer request, GCancellable *cancellable) {
  esp_preview_request_run(request, cancellable);
  esp_task_return(task, NULL);
}

static EspOutlet find_shown(EspPreviewer *self) {
  EspNode *node = self->pinned != NULL
                      ? esp_graph_find(esp_document_get_graph(self->document), self->pinned)
                      : NULL;
  if (node != NULL && self->pinned_port < MAX(esp_operator_count_outputs(node->op), 1))
    return (EspOutlet){node, self->pinned_port};
  g_clear_pointer(&self->pinned, g_free);
  return esp_document_get_shown(self->document);
}

/* Sets the request's graph and outlet, and returns their title. */
static char *choose_outlet(EspPreviewer *self, EspPreviewRequest *request) {
  if (self->candidate != NULL) {
    request->graph = esp_graph_copy(self->candidate);
    g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(request->graph);
    request->outlet.node = outputs->pdata[0];
    return g_strdup(_("Best So Far"));
  }
  const EspOutlet shown = find_shown(self);
  request->graph = esp_graph_copy(esp_document_get_graph(self->document));
  if (shown.node == NULL || request->device == NULL)
    return g_strdup(_("Original"));
  request->outlet = (EspOutlet){esp_graph_find(request->graph, shown.node->id), shown.port};
  return esp_outlet_title(shown);
}

static EspClassMap *share_map(EspClassMap *map) {
  return map != NULL ? esp_class_map_ref(map) : NULL;
}

static EspPreviewRequest *request_new(EspPreviewer *self, const char *path, gboolean with_frame) {
  EspPreviewRequest *request = g_new(EspPreviewRequest, 1);
  *request = (EspPreviewRequest){&self->bench,         esp_engine_get_device(self->engine),
                                 g_strdup(path),       .display = self->display,
                                 .sight = self->sight, .probe = self->place};
  /* Building kernels can take seconds. An empty view gets the image itself, drawn on the host. */
  if (with_frame && self->frame == NULL && request->device != NULL) {
    request->device = NULL;
    self->outdated = TRUE;
  }
  g_autofree char *title = choose_outlet(self, request);
  if (!with_frame)
    return request;
  request->patient = self->deferred;
  request->frame = g_new(EspFrame, 1);
  *request->frame = (EspFrame){g_strdup(path), g_steal_pointer(&title)};
  if (self->display.errors && g_strcmp0(esp_sheet_get_path(self->sheet), path) == 0) {
    request->mask = share_map(esp_sheet_get_mask(self->sheet));
    request->strokes = share_map(esp_sheet_get_strokes(self->sheet));
    request->inverted = esp_library_get_inverted(esp_sheet_get_library(self->sheet));
  }
  return request;
}

static void proceed(EspPreviewer *self);

static void on_computed(GObject *source, GAsyncResult *result, gpointer user_data) {
  EspPreviewer *self = ESP_PREVIEWER(source);
  EspPreviewRequest *request = g_task_get_task_data(G_TASK(result));
  const gboolean had_frame = request->frame != NULL;
  if (!g_cancellable_is_cancelled(self->running)) {
    self->probe = request->probe;
    if (had_frame) {
      g_clear_pointer(&self->frame, esp_frame_free);
      self->frame = g_steal_pointer(&request->frame);
    }
  }
  self->deferred = had_frame && request->deferred && !g_cancellable_is_cancelled(self->running);
  self->outdated |= self->deferred;
  g_clear_object(&self->running);
  proceed(self);
  g_signal_emit(self, had_frame ? changed_signal : probed_signal, 0);
}

/* Starts the request that is due, unless one is running. */
static void proceed(EspPreviewer *self) {
  if (self->running != NULL || (!self->outdated && !self->probe_moved))
    return;
  const gboolean with_frame = self->outdated;
  self->outdated = self->probe_moved = FALSE;
  EspImageItem *item = esp_library_get_current(esp_document_get_library(self->document));
  if (item == NULL) {
    g_clear_pointer(&self->frame, esp_frame_free);
  } else {
    self->running = g_cancellable_new();
    self->drawing = with_frame;
    esp_task_run(self, compute, request_new(self, esp_image_item_get_path(item), with_frame),
                 (GDestroyNotify)esp_preview_request_free, self->running, on_computed, NULL);
  }
  if (with_frame)
    g_signal_emit(self, changed_signal, 0);
}

static void refresh(EspPreviewer *self) {
  self->outdated = TRUE;
  proceed(self);
}

static void on_sheet_changed(EspPreviewer *self) {
  if (self->display.errors)
    refresh(self);
}

static void restart(EspPreviewer *self) {
  g_cancellable_cancel(self->running);
  refresh(self);
}

static void on_document_changed(EspPreviewer *self, guint changes) {
  /* A pipeline that has just been opened or evolved is what the user wants to see. */
  if ((changes & ESP_CHANGE_SCENERY) && (changes & ESP_CHANGE_STRUCTURE))
    g_clear_pointer(&self->pinned, g_free);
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
  self->sheet = esp_sheet_new(document);
  g_signal_connect_object(self->sheet, "changed", G_CALLBACK(on_sheet_changed), self,
                          G_CONNECT_SWAPPED);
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
  return (self->running != NULL && self->drawing) || self->outdated;
}

EspSheet *esp_previewer_get_sheet(EspPreviewer *self) {
  return self->sheet;
}

void esp_previewer_set_sight(EspPreviewer *self, EspSight sight) {
  self->sight = sight;
  refresh(self);
}

void esp_previewer_place_probe(EspPreviewer *self, EspProbe place) {
  if (place.valid == self->place.valid && place.x == self->place.x && place.y == self->place.y)
    return;
  self->place = place;
  self->probe_moved = TRUE;
  proceed(self);
}

const EspProbe *esp_previewer_get_probe(EspPreviewer *self) {
  return &self->probe;
}

void esp_previewer_set_display(EspPreviewer *self, EspDisplay display) {
  self->display = display;
  refresh(self);
}

void esp_previewer_set_pinned(EspPreviewer *self, gboolean pinned) {
  const EspOutlet shown = esp_document_get_shown(self->document);
  g_free(self->pinned);
  self->pinned = pinned && shown.node != NULL ? g_strdup(shown.node->id) : NULL;
  self->pinned_port = shown.port;
  restart(self);
}

void esp_previewer_select_pinned(EspPreviewer *self) {
  const EspOutlet shown = find_shown(self);
  if (self->pinned != NULL)
    esp_document_select(self->document, shown.node->id, shown.port);
}

gboolean esp_previewer_is_pinned(EspPreviewer *self) {
  return self->pinned != NULL;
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
  esp_workbench_clear(&self->bench);
  g_clear_pointer(&self->frame, esp_frame_free);
  g_free(self->pinned);
  g_object_unref(self->sheet);
  g_clear_pointer(&self->candidate, esp_graph_free);
  g_object_unref(self->document);
  g_object_unref(self->engine);
  G_OBJECT_CLASS(esp_previewer_parent_class)->finalize(object);
}

static void esp_previewer_class_init(EspPreviewerClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_previewer_finalize;
  probed_signal = g_signal_new("probed", ESP_TYPE_PREVIEWER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 0);
  changed_signal = g_signal_new("changed", ESP_TYPE_PREVIEWER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
}

static void esp_previewer_init(EspPreviewer *self) {
  self->display = (EspDisplay){.range = {0, 1}, .overlay = TRUE};
}
