#include "model/evolution-sketcher.h"

#include "evolve/score.h"
#include "model/render.h"
#include "model/shared-image.h"
#include "model/task.h"

#define LONGEST_CROP 1024 /* pixels along a side, as is the next */
#define LONGEST_SKETCH 512
#define CACHE_BYTES ((guint64)256 << 20)

/* What lasts from one request to the next. Only the running request touches it. */
typedef struct {
  EspRunner *runner;
  char *path;
  EspImage *image;    /* read from `path` */
  EspImage *backdrop; /* the same, shrunk */
  gboolean cropped;
} Easel;

typedef struct {
  Easel *easel;
  EspDevice *device;
  char *path;
  GArray *sketches; /* those with a texture are done */
} Request;

struct _EspSketcher {
  GObject parent_instance;
  EspEngine *engine;
  EspLibrary *library;
  Easel easel;
  GPtrArray *wanted;
  char *wanted_path;
  GArray *sketches;
  char *sketched_path;
  gboolean cropped;
  GCancellable *running; /* NULL when idle */
  gboolean outdated;     /* something has changed since the running request began */
};

G_DEFINE_FINAL_TYPE(EspSketcher, esp_sketcher, G_TYPE_OBJECT)

static guint changed_signal;

static EspImage *new_image_like(const EspImage *image, guint width, guint height) {
  EspImage *like = esp_image_new(width, height, image->channels);
  like->depth = image->depth;
  like->white = image->white;
  like->classes = image->classes;
  like->objects = image->objects;
  return like;
}

EspImage *esp_sketch_load_image(const char *path, gboolean *cropped, GError **error) {
  g_autoptr(EspImage) image = esp_shared_image_load(path, error);
  const gboolean large = image != NULL && MAX(image->width, image->height) > LONGEST_CROP;
  if (cropped != NULL)
    *cropped = large;
  if (!large)
    return g_steal_pointer(&image);
  EspImage *crop = new_image_like(image, MIN(image->width, LONGEST_CROP),
                                  MIN(image->height, LONGEST_CROP * 3 / 4));
  const gsize left = (image->width - crop->width) / 2;
  const gsize top = (image->height - crop->height) / 2;
  for (guint channel = 0; channel < image->channels; channel++) {
    for (gsize y = 0; y < crop->height; y++)
      memcpy(esp_image_plane(crop, channel) + y * crop->width,
             esp_image_plane(image, channel) + (top + y) * image->width + left,
             crop->width * sizeof(float));
  }
  return crop;
}

/* Labels are picked, since their mean would be another class. */
static EspImage *shrink(EspImage *image) {
  const guint step = (MAX(image->width, image->height) + LONGEST_SKETCH - 1) / LONGEST_SKETCH;
  if (step <= 1 || step > MIN(image->width, image->height))
    return esp_image_ref(image);
  const guint side = image->classes > 0 ? 1 : step;
  EspImage *small = new_image_like(image, image->width / step, image->height / step);
  for (guint channel = 0; channel < image->channels; channel++) {
    for (gsize i = 0; i < esp_image_area(small); i++) {
      const float *corner = esp_image_plane(image, channel) +
                            (i / small->width * image->width + i % small->width) * step;
      float sum = 0;
      for (gsize k = 0; k < (gsize)side * side; k++)
        sum += corner[k / side * image->width + k % side];
      esp_image_plane(small, channel)[i] = sum / (float)(side * side);
    }
  }
  return small;
}

static void clear_sketch(gpointer data) {
  EspSketch *sketch = data;
  esp_candidate_unref(sketch->candidate);
  g_clear_object(&sketch->texture);
}

static GArray *new_sketches(void) {
  GArray *sketches = g_array_new(FALSE, FALSE, sizeof(EspSketch));
  g_array_set_clear_func(sketches, clear_sketch);
  return sketches;
}

static void request_free(gpointer data) {
  Request *request = data;
  g_clear_pointer(&request->device, esp_device_unref);
  g_array_unref(request->sketches);
  g_free(request->path);
  g_free(request);
}

static void clear_image(Easel *easel) {
  g_clear_pointer(&easel->image, esp_image_unref);
  g_clear_pointer(&easel->backdrop, esp_image_unref);
  g_clear_pointer(&easel->path, g_free);
}

static gboolean prepare(const Request *request) {
  Easel *easel = request->easel;
  if (request->path == NULL || request->device == NULL)
    return FALSE;
  if (g_strcmp0(easel->path, request->path) != 0) {
    clear_image(easel);
    easel->path = g_strdup(request->path);
    easel->image = esp_sketch_load_image(request->path, &easel->cropped, NULL);
    easel->backdrop = easel->image != NULL ? shrink(easel->image) : NULL;
  }
  if (esp_runner_ensure(&easel->runner, request->device, NULL))
    esp_runner_set_budget(easel->runner, CACHE_BYTES);
  return easel->image != NULL && easel->runner != NULL;
}

static GdkTexture *draw(const Easel *easel, const EspGraph *graph, GCancellable *cancellable) {
  EspNode *output = esp_score_find_output(graph, NULL);
  g_autoptr(EspResult) result =
      output != NULL
          ? esp_evaluate_outlet(easel->runner, (EspOutlet){output}, easel->image, cancellable, NULL)
          : NULL;
  if (result == NULL || result->image == NULL)
    return NULL;
  g_autoptr(EspImage) small = shrink(result->image);
  if (small->classes == 0)
    return esp_render_picture(
        small, (EspRange){0, esp_image_white_for(easel->image, esp_render_measure(small).maximum)});
  const EspImage *backdrop = easel->backdrop;
  const gboolean fits = small->width == backdrop->width && small->height == backdrop->height;
  return esp_render_labels(small, fits ? backdrop : NULL);
}

/* Why an image cannot be read or processed is for the viewer to say. */
static void work(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  const Request *request = data;
  const guint count = prepare(request) ? request->sketches->len : 0;
  for (guint i = 0; i < count && !g_cancellable_is_cancelled(cancellable); i++) {
    EspSketch *sketch = &g_array_index(request->sketches, EspSketch, i);
    if (sketch->texture == NULL)
      sketch->texture = draw(request->easel, sketch->candidate->graph, cancellable);
  }
  esp_task_return(task, NULL);
}

static GdkTexture *reuse_texture(EspSketcher *self, const EspCandidate *candidate) {
  if (g_strcmp0(self->sketched_path, self->wanted_path) != 0)
    return NULL;
  for (guint i = 0; i < self->sketches->len; i++) {
    const EspSketch *sketch = &g_array_index(self->sketches, EspSketch, i);
    if (sketch->candidate->id == candidate->id && sketch->texture != NULL)
      return g_object_ref(sketch->texture);
  }
  return NULL;
}

static Request *request_new(EspSketcher *self) {
  EspDevice *device = esp_engine_get_device(self->engine);
  Request *request = g_new(Request, 1);
  *request = (Request){&self->easel, device != NULL ? esp_device_ref(device) : NULL,
                       g_strdup(self->wanted_path), new_sketches()};
  for (guint i = 0; i < self->wanted->len; i++) {
    EspCandidate *candidate = self->wanted->pdata[i];
    const EspSketch sketch = {esp_candidate_ref(candidate), reuse_texture(self, candidate)};
    g_array_append_val(request->sketches, sketch);
  }
  return request;
}

static void refresh(EspSketcher *self);

static void on_done(GObject *source, GAsyncResult *result, gpointer user_data) {
  EspSketcher *self = ESP_SKETCHER(source);
  Request *request = g_task_get_task_data(G_TASK(result));
  const gboolean dropped = g_cancellable_is_cancelled(self->running);
  g_clear_object(&self->running);
  if (!dropped) {
    g_array_unref(self->sketches);
    self->sketches = g_array_ref(request->sketches);
    g_free(self->sketched_path);
    self->sketched_path = g_steal_pointer(&request->path);
    self->cropped = self->easel.cropped;
  }
  if (self->outdated)
    refresh(self);
  if (!dropped)
    g_signal_emit(self, changed_signal, 0);
}

static void refresh(EspSketcher *self) {
  self->outdated = self->running != NULL;
  if (self->outdated || self->wanted == NULL)
    return;
  self->running = g_cancellable_new();
  esp_task_run(self, work, request_new(self), request_free, self->running, on_done, NULL);
}

static void on_library_changed(EspSketcher *self) {
  EspImageItem *item = esp_library_get_current(self->library);
  const char *path = item != NULL ? esp_image_item_get_path(item) : NULL;
  if (g_strcmp0(path, self->wanted_path) == 0)
    return;
  g_free(self->wanted_path);
  self->wanted_path = g_strdup(path);
  g_cancellable_cancel(self->running);
  refresh(self);
}

EspSketcher *esp_sketcher_new(EspEngine *engine, EspLibrary *library) {
  EspSketcher *self = g_object_new(ESP_TYPE_SKETCHER, NULL);
  self->engine = g_object_ref(engine);
  self->library = g_object_ref(library);
  g_signal_connect_object(library, "changed", G_CALLBACK(on_library_changed), self,
                          G_CONNECT_SWAPPED);
  on_library_changed(self);
  return self;
}

void esp_sketcher_request(EspSketcher *self, GPtrArray *candidates) {
  if (candidates == self->wanted)
    return;
  g_clear_pointer(&self->wanted, g_ptr_array_unref);
  if (candidates != NULL) {
    self->wanted = g_ptr_array_ref(candidates);
    refresh(self);
    return;
  }
  g_cancellable_cancel(self->running);
  g_array_set_size(self->sketches, 0);
  g_signal_emit(self, changed_signal, 0);
}

const GArray *esp_sketcher_get_sketches(EspSketcher *self) {
  return self->sketches;
}

gboolean esp_sketcher_is_cropped(EspSketcher *self) {
  return self->cropped;
}

static void esp_sketcher_finalize(GObject *object) {
  EspSketcher *self = ESP_SKETCHER(object);
  clear_image(&self->easel);
  g_clear_pointer(&self->easel.runner, esp_runner_free);
  g_clear_pointer(&self->wanted, g_ptr_array_unref);
  g_array_unref(self->sketches);
  g_free(self->wanted_path);
  g_free(self->sketched_path);
  g_object_unref(self->library);
  g_object_unref(self->engine);
  G_OBJECT_CLASS(esp_sketcher_parent_class)->finalize(object);
}

static void esp_sketcher_class_init(EspSketcherClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_sketcher_finalize;
  changed_signal = g_signal_new("changed", ESP_TYPE_SKETCHER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
}

static void esp_sketcher_init(EspSketcher *self) {
  self->sketches = new_sketches();
}
