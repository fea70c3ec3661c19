#include "graph/display.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "graph/lower.h"
#include "graph/tiler.h"
#include "image/overlay.h"
#include "random.h"

#define LEVELS 256
#define STOPS 5
#define HISTOGRAM_SAMPLES 30000.0f
#define RANGE_SAMPLES 1e6f /* of a result on the host */

static const EspKernel sample_kernel = {"graph/display.cl", "display_sample"};
static const EspKernel extremes_kernel = {"graph/display.cl", "display_extremes", ESP_SPREAD_ROWS,
                                          ESP_EXTENT_ROW, 2};
static const EspKernel picture_kernel = {"graph/display.cl", "display_picture"};
static const EspKernel labels_kernel = {"graph/display.cl", "display_labels"};
static const EspKernel errors_kernel = {"graph/display.cl", "display_errors"};

struct EspScene {
  EspRunner *runner;
  GCancellable *cancellable;
  EspStack *stack;
  EspPlan *plan;
  EspSignal input;
  EspSignal result;
  gboolean labels;
  EspImage *whole;  /* the result, on the host, if it is too large for the device */
  EspStack *sample; /* what `result` uploads, in a scene of some pixels of such a result */
};

void esp_colour_map_lookup(EspColourMap map, guint level, guint8 rgb[3]) {
  static const guint8 stops[][STOPS][3] = {
      [ESP_COLOUR_MAP_VIRIDIS] =
          {{68, 1, 84}, {59, 82, 139}, {33, 145, 140}, {94, 201, 98}, {253, 231, 37}},
      [ESP_COLOUR_MAP_MAGMA] =
          {{0, 0, 4}, {81, 18, 124}, {183, 55, 121}, {252, 137, 97}, {252, 253, 191}},
      [ESP_COLOUR_MAP_DIVERGING] =
          {{0, 70, 140}, {110, 170, 215}, {247, 247, 247}, {240, 160, 80}, {150, 60, 0}},
  };
  const guint span = LEVELS - 1;
  const guint stop = MIN(level * (STOPS - 1) / span, STOPS - 2);
  const guint share = level * (STOPS - 1) - stop * span;
  for (guint c = 0; c < 3; c++) {
    const guint mixed = stops[map][stop][c] * (span - share) + stops[map][stop + 1][c] * share;
    rgb[c] = (guint8)(map == ESP_COLOUR_MAP_GREY ? level : mixed / span);
  }
}

/* Okabe and Ito's sky blue, yellow and vermilion, which also differ in lightness. */
const guint8 *esp_verdict_rgb(EspVerdict verdict) {
  static const guint8 colours[ESP_VERDICT_COUNT][3] = {
      {86, 180, 233}, {240, 228, 66}, {213, 94, 0}};
  return colours[verdict];
}

static guint32 pack(const guint8 *rgb) {
  return 0xff000000U | rgb[0] | (guint32)rgb[1] << 8 | (guint32)rgb[2] << 16;
}

void esp_scene_memory_clear(EspSceneMemory *memory) {
  g_clear_pointer(&memory->result, esp_result_free);
}

static EspScene *begin_scene(EspRunner *runner, EspImage *image, GCancellable *cancellable) {
  EspStack *stack = esp_stack_new();
  EspPlan *plan = esp_plan_new();
  esp_stack_append(stack, image);
  const EspSignal input = esp_lower_input(plan, stack);
  return g_memdup2(&(EspScene){runner, cancellable, stack, plan, input, input}, sizeof(EspScene));
}

/* Labels are laid over the input, so that must fit as well. */
static gboolean is_too_large(const EspScene *scene) {
  const EspStep *steps[2 * ESP_MAX_CHANNELS];
  guint count = 0;
  for (guint c = 0; c < scene->result.channels; c++)
    steps[count++] = scene->result.steps[c];
  for (guint c = 0; c < scene->input.channels; c++)
    steps[count++] = scene->input.steps[c];
  return esp_tiler_is_needed(esp_runner_get_device(scene->runner), steps, count);
}

/* Makes the result of `memory` that of the scene. */
static gboolean recall(const EspScene *scene, EspOutlet outlet, EspSceneMemory *memory,
                       GError **error) {
  guint64 hash = (guintptr)scene->result.table;
  for (guint c = 0; c < ESP_MAX_CHANNELS && scene->result.steps[c] != NULL; c++)
    hash = esp_hash_word(hash, scene->result.steps[c]->hash);
  if (memory->result != NULL && memory->hash == hash)
    return TRUE;
  if (memory->hurried) {
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK,
                        _("Computing in tiles, as the image is too large for the device. This may "
                          "take minutes."));
    return FALSE;
  }
  esp_scene_memory_clear(memory);
  memory->hash = hash;
  memory->result = esp_evaluate_outlet(scene->runner, outlet, scene->stack->images->pdata[0],
                                       scene->cancellable, error);
  return memory->result != NULL;
}

static gboolean compute_whole(EspScene *scene, EspOutlet outlet, EspSceneMemory *memory,
                              GError **error) {
  EspSceneMemory own = {0};
  memory = memory != NULL ? memory : &own;
  if (recall(scene, outlet, memory, error))
    scene->whole = esp_image_ref(memory->result->image);
  esp_scene_memory_clear(&own);
  return scene->whole != NULL;
}

EspScene *esp_scene_new(EspRunner *runner, EspOutlet outlet, EspImage *image,
                        EspSceneMemory *memory, GCancellable *cancellable, GError **error) {
  g_autoptr(EspScene) scene = begin_scene(runner, image, cancellable);
  if (outlet.node == NULL) {
    scene->whole = is_too_large(scene) ? esp_image_ref(image) : NULL;
    return g_steal_pointer(&scene);
  }
  if (!esp_lower_outlets(scene->plan, scene->stack, &outlet, 1, &scene->result, error) ||
      (is_too_large(scene) && !compute_whole(scene, outlet, memory, error)))
    return NULL;
  const gboolean output = outlet.node->op == &esp_operator_output;
  scene->labels = esp_outlet_type(output ? outlet.node->sources[0] : outlet) == ESP_PORT_LABELS;
  return g_steal_pointer(&scene);
}

void esp_scene_free(EspScene *scene) {
  esp_plan_free(scene->plan);
  esp_stack_free(scene->stack);
  g_clear_pointer(&scene->sample, esp_stack_free);
  g_clear_pointer(&scene->whole, esp_image_unref);
  g_free(scene);
}

EspResult *esp_scene_evaluate(EspRunner *runner, EspOutlet outlet, EspImage *image,
                              EspSceneMemory *memory, GCancellable *cancellable, GError **error) {
  g_autoptr(EspScene) scene = begin_scene(runner, image, cancellable);
  if (!esp_lower_outlets(scene->plan, scene->stack, &outlet, 1, &scene->result, error))
    return NULL;
  if (!is_too_large(scene))
    return esp_evaluate_outlet(runner, outlet, image, cancellable, error);
  if (!recall(scene, outlet, memory, error))
    return NULL;
  const EspResult *kept = memory->result;
  const EspResult copy = {g_strdup(kept->name), kept->type, .number = kept->number,
                          .table = kept->table != NULL ? esp_table_ref(kept->table) : NULL};
  return g_memdup2(&copy, sizeof copy);
}

EspSceneFacts esp_scene_get_facts(const EspScene *scene) {
  const EspFrame frame = scene->result.steps[0]->shape->frames[0];
  return (EspSceneFacts){frame.width, frame.height, scene->result.channels, scene->labels,
                         scene->result.classes};
}

static guint count_shown(const EspSignal *signal) {
  return MIN(signal->channels, ESP_SHOWN_CHANNELS);
}

/* As column_at() in cl/graph/display.cl. */
static gsize find_nearest(guint start, guint at, float step, guint length) {
  return MIN((guint)(((float)start + ((float)at + 0.5f)) * step), length - 1);
}

static EspImage *sample_image(const EspImage *image, EspCrop crop) {
  EspImage *sample =
      esp_image_new(crop.width, crop.height, MIN(image->channels, ESP_SHOWN_CHANNELS));
  sample->white = image->white;
  float *pixel = sample->pixels;
  for (guint c = 0; c < sample->channels; c++) {
    for (guint y = 0; y < crop.height; y++) {
      const float *row = esp_image_plane(image, c) +
                         find_nearest(crop.top, y, crop.step, image->height) * image->width;
      for (guint x = 0; x < crop.width; x++)
        *pixel++ = row[find_nearest(crop.left, x, crop.step, image->width)];
    }
  }
  return sample;
}

/* A scene that the device can hold, with a pixel for each of the crop's. */
static EspScene *sample_scene(const EspScene *scene, EspCrop crop) {
  g_autoptr(EspImage) input = sample_image(scene->stack->images->pdata[0], crop);
  g_autoptr(EspImage) result = sample_image(scene->whole, crop);
  EspScene *small = begin_scene(scene->runner, input, scene->cancellable);
  small->sample = esp_stack_new();
  esp_stack_append(small->sample, result);
  small->result = esp_lower_input(small->plan, small->sample);
  small->result.classes = scene->result.classes;
  small->labels = scene->labels;
  return small;
}

/* A step over `crop`, which lacks its inputs. */
static EspStep crop_step(EspScene *scene, const EspKernel *kernel, EspCrop crop) {
  return (EspStep){.kernel = kernel,
                   .arguments = {{(float)crop.left}, {(float)crop.top}, {crop.step}},
                   .shape = esp_plan_make_shape(scene->plan, 1, crop.width, crop.height)};
}

/* Fetches the shown channels' nearest pixels, one plane after another. */
static gboolean fetch_samples(EspScene *scene, EspCrop crop, float *samples, GError **error) {
  const EspStep *steps[ESP_SHOWN_CHANNELS];
  void *planes[ESP_SHOWN_CHANNELS];
  EspStep step = crop_step(scene, &sample_kernel, crop);
  step.transient = TRUE;
  for (guint c = 0; c < count_shown(&scene->result); c++) {
    step.inputs[0] = scene->result.steps[c];
    steps[c] = esp_plan_add(scene->plan, &step);
    planes[c] = samples + (gsize)c * crop.width * crop.height;
  }
  return esp_runner_fetch(scene->runner, steps, count_shown(&scene->result), planes,
                          scene->cancellable, error);
}

gboolean esp_scene_probe(EspScene *scene, guint x, guint y, float values[ESP_SHOWN_CHANNELS],
                         GError **error) {
  const EspCrop crop = {x, y, 1, 1, 1};
  if (scene->whole == NULL)
    return fetch_samples(scene, crop, values, error);
  g_autoptr(EspImage) pixel = sample_image(scene->whole, crop);
  memcpy(values, pixel->pixels, pixel->channels * sizeof *values);
  return TRUE;
}

static gboolean fetch_range(EspScene *scene, EspRange *range, GError **error) {
  const EspShape *shape = scene->result.steps[0]->shape;
  const guint channels = count_shown(&scene->result);
  g_autofree float *rows = g_new(float, (gsize)2 * shape->rows * ESP_SHOWN_CHANNELS);
  const EspStep *steps[ESP_SHOWN_CHANNELS];
  void *runs[ESP_SHOWN_CHANNELS];
  for (guint c = 0; c < channels; c++) {
    steps[c] = ESP_STEP(scene->plan, &extremes_kernel, .inputs = {scene->result.steps[c]});
    runs[c] = rows + (gsize)2 * c * shape->rows;
  }
  if (!esp_runner_fetch(scene->runner, steps, channels, runs, scene->cancellable, error))
    return FALSE;
  *range = (EspRange){G_MAXFLOAT, -G_MAXFLOAT};
  for (guint c = 0; c < channels; c++) {
    const float *least = runs[c];
    for (guint y = 0; y < shape->max_height; y++) {
      range->minimum = MIN(range->minimum, least[y]);
      range->maximum = MAX(range->maximum, least[shape->rows + y]);
    }
  }
  return TRUE;
}

static EspCrop make_grid(const EspScene *scene, float samples) {
  const EspSceneFacts facts = esp_scene_get_facts(scene);
  const guint step = (guint)ceilf(sqrtf((float)facts.width * (float)facts.height / samples));
  return (EspCrop){0, 0, MAX(facts.width / step, 1), MAX(facts.height / step, 1), (float)step};
}

static gboolean measure(EspScene *scene, EspHistogram *histogram, GError **error) {
  const EspCrop grid = make_grid(scene, HISTOGRAM_SAMPLES);
  const gsize area = (gsize)grid.width * grid.height;
  g_autofree float *samples = g_new0(float, ESP_SHOWN_CHANNELS *area);
  *histogram = (EspHistogram){.channels = count_shown(&scene->result)};
  if (!fetch_range(scene, &histogram->range, error) || !fetch_samples(scene, grid, samples, error))
    return FALSE;
  const double least = histogram->range.minimum;
  const double span = histogram->range.maximum - least;
  const double scale = span > 0 ? ESP_HISTOGRAM_BINS / span : 0;
  for (guint c = 0; c < histogram->channels; c++) {
    for (gsize i = 0; i < area; i++) {
      const double bin = (samples[c * area + i] - least) * scale;
      histogram->counts[c][bin > 0 ? (guint)MIN(bin, ESP_HISTOGRAM_BINS - 1) : 0]++;
    }
  }
  return TRUE;
}

gboolean esp_scene_measure(EspScene *scene, EspHistogram *histogram, GError **error) {
  g_autoptr(EspScene) small =
      scene->whole != NULL ? sample_scene(scene, make_grid(scene, RANGE_SAMPLES)) : NULL;
  return measure(small != NULL ? small : scene, histogram, error);
}

static const EspStep *plan_picture(EspScene *scene, const EspSignal *signal, EspCrop crop,
                                   EspRange range, EspColourMap map) {
  const double span = (double)range.maximum - range.minimum;
  struct {
    float black;
    float gain;
    guint32 colours[LEVELS];
  } table = {range.minimum, (float)(1 / MAX(span, G_MINFLOAT))};
  for (guint level = 0; level < LEVELS; level++) {
    guint8 rgb[3];
    esp_colour_map_lookup(map, level, rgb);
    table.colours[level] = pack(rgb);
  }
  EspStep step = crop_step(scene, &picture_kernel, crop);
  for (guint c = 0; c < count_shown(signal); c++)
    step.inputs[c] = signal->steps[c];
  step.table = &table;
  step.table_length = sizeof table / sizeof(guint32);
  return esp_plan_add(scene->plan, &step);
}

static const EspStep *plan_ground(EspScene *scene, EspCrop crop) {
  const EspImage *image = scene->stack->images->pdata[0];
  return plan_picture(scene, &scene->input, crop, (EspRange){0, image->white}, ESP_COLOUR_MAP_GREY);
}

static const EspStep *plan_labels(EspScene *scene, EspCrop crop, gboolean overlay) {
  guint32 colours[ESP_OBJECT_COLOURS];
  for (guint i = 0; i < ESP_OBJECT_COLOURS; i++) {
    guint8 rgb[3];
    esp_overlay_get_colour(scene->result.classes == 0, i, rgb);
    colours[i] = pack(rgb);
  }
  EspStep step = crop_step(scene, &labels_kernel, crop);
  step.inputs[0] = scene->result.steps[0];
  step.inputs[1] = overlay ? plan_ground(scene, crop) : NULL;
  step.table = colours;
  step.table_length = ESP_OBJECT_COLOURS;
  return esp_plan_add(scene->plan, &step);
}

static const EspStep *plan_errors(EspScene *scene, EspCrop crop, const EspStack *truth) {
  guint32 colours[ESP_VERDICT_COUNT];
  for (EspVerdict verdict = 0; verdict < ESP_VERDICT_COUNT; verdict++)
    colours[verdict] = pack(esp_verdict_rgb(verdict));
  EspStep step = crop_step(scene, &errors_kernel, crop);
  step.inputs[0] = scene->result.steps[0];
  step.inputs[1] = plan_ground(scene, crop);
  step.inputs[2] = esp_plan_upload(scene->plan, truth, 0);
  step.arguments[3].value = scene->result.classes == 0 ? 1 : 0;
  step.table = colours;
  step.table_length = ESP_VERDICT_COUNT;
  return esp_plan_add(scene->plan, &step);
}

static GBytes *draw(EspScene *scene, EspCrop crop, const EspLook *look, GError **error) {
  g_autoptr(EspStack) truth = esp_stack_new();
  const EspStep *step = NULL;
  if (look->truth != NULL) {
    esp_stack_append(truth, look->truth);
    step = plan_errors(scene, crop, truth);
  } else if (scene->labels) {
    step = plan_labels(scene, crop, look->overlay);
  } else {
    step = plan_picture(scene, &scene->result, crop, look->range, look->map);
  }
  const gsize size = (gsize)crop.width * crop.height * sizeof(guint32);
  g_autofree void *pixels = g_malloc(size);
  if (!esp_runner_fetch(scene->runner, &step, 1, &pixels, scene->cancellable, error))
    return NULL;
  return g_bytes_new_take(g_steal_pointer(&pixels), size);
}

GBytes *esp_scene_draw(EspScene *scene, EspCrop crop, const EspLook *look, GError **error) {
  EspLook own = *look;
  own.overlay = look->overlay && scene->result.steps[0]->shape->hash == scene->stack->shape.hash;
  if (scene->whole == NULL)
    return draw(scene, crop, &own, error);
  g_autoptr(EspScene) small = sample_scene(scene, crop);
  g_autoptr(EspImage) truth = own.truth =
      look->truth != NULL ? sample_image(look->truth, crop) : NULL;
  return draw(small, (EspCrop){0, 0, crop.width, crop.height, 1}, &own, error);
}
