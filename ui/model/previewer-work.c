#include "model/previewer-work.h"

#include <glib/gi18n.h>

#include "graph/evaluate.h"
#include "model/render.h"
#include "model/shared-image.h"

#define OTHER_SCALE 4.0f /* times white */
#define MOSTLY 0.9

void esp_workbench_clear(EspWorkbench *bench) {
  g_clear_pointer(&bench->runner, esp_runner_free);
  g_clear_pointer(&bench->image, esp_image_unref);
  g_clear_pointer(&bench->truth, esp_image_unref);
  esp_scene_memory_clear(&bench->memory);
  esp_shared_image_forget(bench->path);
  g_clear_pointer(&bench->path, g_free);
}

void esp_frame_free(EspFrame *frame) {
  g_free(frame->path);
  g_free(frame->title);
  g_free(frame->problem);
  g_clear_object(&frame->texture);
  g_clear_object(&frame->before);
  g_clear_pointer(&frame->table, esp_table_unref);
  g_free(frame);
}

void esp_preview_request_free(EspPreviewRequest *request) {
  g_clear_pointer(&request->frame, esp_frame_free);
  g_clear_pointer(&request->mask, esp_class_map_unref);
  g_clear_pointer(&request->strokes, esp_class_map_unref);
  esp_graph_free(request->graph);
  g_free(request->path);
  g_free(request);
}

static gboolean load_image(EspWorkbench *bench, const char *path, GError **error) {
  if (bench->image != NULL && g_str_equal(bench->path, path))
    return TRUE;
  g_clear_pointer(&bench->image, esp_image_unref);
  esp_scene_memory_clear(&bench->memory);
  esp_shared_image_forget(bench->path);
  g_free(bench->path);
  bench->path = g_strdup(path);
  bench->image = esp_shared_image_load(path, error);
  return bench->image != NULL;
}

static EspClassMap *if_it_fits(EspClassMap *map, const EspImage *image) {
  return map != NULL && map->width == image->width && map->height == image->height ? map : NULL;
}

/* The bench keeps it, so that the device does too. */
static EspImage *find_truth(const EspPreviewRequest *request) {
  EspWorkbench *bench = request->bench;
  const EspClassMap *mask = if_it_fits(request->mask, bench->image);
  const EspClassMap *strokes = if_it_fits(request->strokes, bench->image);
  const guint64 key[] = {mask != NULL ? mask->serial : 0, strokes != NULL ? strokes->serial : 0,
                         request->inverted};
  if (memcmp(key, bench->truth_key, sizeof key) != 0) {
    memcpy(bench->truth_key, key, sizeof key);
    g_clear_pointer(&bench->truth, esp_image_unref);
    if (mask != NULL || strokes != NULL)
      bench->truth = esp_class_map_merge(mask, request->inverted, strokes);
  }
  return bench->truth;
}

/* The view fits a result of a new size into itself, and then asks again. */
static EspCrop choose_crop(const EspSight *sight, EspSceneFacts facts) {
  if (sight->image_width == facts.width && sight->image_height == facts.height)
    return sight->crop;
  const float step = MAX((float)facts.width / (float)MAX(sight->width, 1),
                         (float)facts.height / (float)MAX(sight->height, 1));
  return (EspCrop){0, 0, MAX((guint)((float)facts.width / step), 1),
                   MAX((guint)((float)facts.height / step), 1), step};
}

static GdkTexture *draw(EspScene *scene, EspCrop crop, const EspLook *look, GError **error) {
  g_autoptr(GBytes) pixels = esp_scene_draw(scene, crop, look, error);
  return pixels != NULL ? esp_render_wrap(pixels, crop) : NULL;
}

static gboolean has_input_size(const EspPreviewRequest *request, EspSceneFacts facts) {
  const EspImage *image = request->bench->image;
  return facts.width == image->width && facts.height == image->height;
}

/* Values in pixels, such as distances, would nearly all be white. The lowest bin is left out, since
 * it may hold a background of zeros. */
static float choose_white(const EspImage *image, const EspHistogram *histogram) {
  const EspRange found = histogram->range;
  const float usual = esp_image_white_for(image, found.maximum);
  if (found.maximum <= OTHER_SCALE * usual)
    return usual;
  const float step = (found.maximum - found.minimum) / ESP_HISTOGRAM_BINS;
  guint all = 0;
  guint clipped = 0;
  for (guint bin = 1; bin < ESP_HISTOGRAM_BINS; bin++) {
    all += histogram->counts[0][bin];
    clipped += found.minimum + step * (float)(bin + 1) >= usual ? histogram->counts[0][bin] : 0;
  }
  return histogram->channels == 1 && clipped >= MOSTLY * all ? found.maximum : usual;
}

static gboolean draw_frame(EspPreviewRequest *request, EspScene *scene, EspScene *original,
                           GError **error) {
  EspFrame *frame = request->frame;
  const EspDisplay *display = &request->display;
  frame->facts = esp_scene_get_facts(scene);
  frame->crop = choose_crop(&request->sight, frame->facts);
  frame->resized = !has_input_size(request, frame->facts);
  if (!frame->facts.labels && !esp_scene_measure(scene, &frame->histogram, error))
    return FALSE;
  const EspRange found = frame->histogram.range;
  const EspImage *image = request->bench->image;
  const EspRange usual = {0, choose_white(image, &frame->histogram)};
  frame->range = display->by_hand ? display->range : usual;
  if (display->stretch && found.maximum > found.minimum)
    frame->range = found;
  const gboolean judged = display->errors && !frame->resized && !frame->is_original;
  const EspLook look = {frame->range, display->map, display->overlay,
                        judged ? find_truth(request) : NULL};
  frame->shows_errors = look.truth != NULL;
  frame->texture = draw(scene, frame->crop, &look, error);
  if (frame->texture == NULL || !display->compare || frame->resized)
    return frame->texture != NULL;
  frame->before = draw(original, frame->crop, &(EspLook){{0, image->white}}, error);
  return frame->before != NULL;
}

static void probe(EspPreviewRequest *request, EspScene *scene) {
  const EspSceneFacts facts = esp_scene_get_facts(scene);
  EspProbe *at = &request->probe;
  at->valid = at->valid && at->x < facts.width && at->y < facts.height &&
              esp_scene_probe(scene, at->x, at->y, at->values, NULL);
}

/* Without a device, the image itself can still be looked at. */
static void work_on_host(EspPreviewRequest *request) {
  const EspImage *image = request->bench->image;
  EspProbe *at = &request->probe;
  at->valid = at->valid && at->x < image->width && at->y < image->height;
  for (guint c = 0; at->valid && c < MIN(image->channels, ESP_SHOWN_CHANNELS); c++)
    at->values[c] = esp_image_plane(image, c)[(gsize)at->y * image->width + at->x];
  EspFrame *frame = request->frame;
  if (frame == NULL)
    return;
  frame->facts = (EspSceneFacts){image->width, image->height, image->channels};
  frame->crop = choose_crop(&request->sight, frame->facts);
  frame->histogram = (EspHistogram){0};
  frame->range = request->display.by_hand ? request->display.range : (EspRange){0, image->white};
  frame->resized = frame->shows_errors = FALSE;
  frame->is_original = TRUE;
  g_clear_object(&frame->texture);
  frame->texture = esp_render_crop(image, frame->crop, frame->range);
}

static EspOutlet find_source(EspOutlet outlet) {
  const gboolean output = outlet.node != NULL && outlet.node->op == &esp_operator_output;
  return output && outlet.node->sources[0].node != NULL ? outlet.node->sources[0] : outlet;
}

static gboolean has_pixels(EspOutlet outlet) {
  if (outlet.node->op == &esp_operator_output)
    return TRUE; /* unwired, which the scene reports */
  return esp_outlet_type(outlet) == ESP_PORT_IMAGE || esp_outlet_type(outlet) == ESP_PORT_LABELS;
}

/* The scene of the result; or NULL if the image itself is to be shown, with or without an error. */
static EspScene *plan_result(EspPreviewRequest *request, GCancellable *cancellable,
                             GError **error) {
  EspWorkbench *bench = request->bench;
  const EspOutlet outlet = find_source(request->outlet);
  if (outlet.node == NULL || outlet.node->op == &esp_operator_input)
    return NULL;
  if (has_pixels(outlet)) {
    g_autoptr(EspScene) scene =
        esp_scene_new(bench->runner, outlet, bench->image, &bench->memory, cancellable, error);
    if (scene != NULL &&
        (!request->display.painting || has_input_size(request, esp_scene_get_facts(scene))))
      return g_steal_pointer(&scene);
  } else if (request->frame != NULL && !request->display.painting) {
    g_autoptr(EspResult) result =
        esp_scene_evaluate(bench->runner, outlet, bench->image, &bench->memory, cancellable, error);
    if (result != NULL) {
      request->frame->is_number = result->type == ESP_PORT_NUMBER;
      request->frame->number = result->number;
      request->frame->table = g_steal_pointer(&result->table);
    }
    return NULL;
  }
  if (request->frame != NULL && request->display.painting) {
    g_clear_error(error);
    g_free(request->frame->title);
    request->frame->title = g_strdup(_("Original"));
  }
  return NULL;
}

/* Returns whether there is a picture, which an error does not rule out. */
static gboolean work_on_device(EspPreviewRequest *request, GCancellable *cancellable,
                               GError **error) {
  EspWorkbench *bench = request->bench;
  if (!esp_runner_ensure(&bench->runner, request->device, error))
    return FALSE;
  bench->memory.hurried = !request->patient;
  g_autoptr(EspScene) result = plan_result(request, cancellable, error);
  request->deferred = g_error_matches(*error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);
  g_autoptr(EspScene) original =
      esp_scene_new(bench->runner, (EspOutlet){0}, bench->image, NULL, cancellable, NULL);
  EspScene *shown = result != NULL ? result : original;
  if (request->frame != NULL) {
    request->frame->is_original = result == NULL;
    if (!draw_frame(request, shown, original, *error == NULL ? error : NULL))
      return FALSE;
  }
  probe(request, shown);
  return TRUE;
}

void esp_preview_request_run(EspPreviewRequest *request, GCancellable *cancellable) {
  g_autoptr(GError) error = NULL;
  if (load_image(request->bench, request->path, &error)) {
    if (request->frame != NULL)
      request->frame->depth = request->bench->image->depth;
    const gboolean done = request->device != NULL && work_on_device(request, cancellable, &error);
    if (!done && !g_cancellable_is_cancelled(cancellable))
      work_on_host(request);
  } else {
    request->probe.valid = FALSE;
  }
  if (error != NULL && request->frame != NULL)
    request->frame->problem = g_strdup(error->message);
}
