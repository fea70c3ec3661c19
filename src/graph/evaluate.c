#include "graph/evaluate.h"

#include <glib/gi18n-lib.h>

#include "errors.h"
#include "graph/lower.h"
#include "graph/tiler.h"

/* One attempt at some outlets, with the whole image on the device or else in tiles. */
typedef struct {
  EspRunner *runner;
  EspDevice *device; /* the runner's, when the attempt began */
  EspTiler *tiler;   /* or NULL */
  gboolean tiled;
  gboolean outgrown; /* the runner has found no room */
  EspPlan *plan;
  GCancellable *cancellable;
} Evaluation;

void esp_result_free(EspResult *result) {
  g_free(result->name);
  g_clear_pointer(&result->image, esp_image_unref);
  g_clear_pointer(&result->table, esp_table_unref);
  g_free(result);
}

/* An empty result with room for `signal`. */
static EspResult *make_result(EspOutlet outlet, const EspSignal *signal, guint depth) {
  const gboolean output = outlet.node->op == &esp_operator_output;
  EspResult *result = g_new0(EspResult, 1);
  result->name = g_strdup(output ? esp_output_name(outlet.node) : outlet.node->id);
  result->type = esp_outlet_type(output ? outlet.node->sources[0] : outlet);
  if (result->type == ESP_PORT_IMAGE || result->type == ESP_PORT_LABELS) {
    const EspFrame frame = signal->steps[0]->shape->frames[0];
    result->image = esp_image_new(frame.width, frame.height, signal->channels);
    result->image->classes = signal->classes;
    result->image->resolution = signal->resolution;
    result->image->depth = signal->classes > 0 ? 8 : depth;
  }
  return result;
}

static gboolean fetch(Evaluation *evaluation, const EspStep *const *steps, guint count,
                      void *const *destinations, GError **error) {
  if (evaluation->tiled) {
    if (evaluation->tiler == NULL)
      evaluation->tiler = esp_tiler_new(evaluation->device, error);
    return evaluation->tiler != NULL &&
           esp_tiler_fetch(evaluation->tiler, steps, count, destinations, evaluation->cancellable,
                           error);
  }
  if (esp_runner_fetch(evaluation->runner, steps, count, destinations, evaluation->cancellable,
                       error))
    return TRUE;
  evaluation->outgrown = g_error_matches(*error, ESP_ERROR, ESP_ERROR_TOO_LARGE);
  return FALSE;
}

static EspTable *fetch_table(Evaluation *evaluation, const EspSignal *signal, guint rows,
                             GError **error) {
  const EspTableKind *kind = signal->table;
  esp_plan_set_node(evaluation->plan, signal->node);
  const EspStep *step = kind->gather(evaluation->plan, signal, MAX(rows, 1));
  g_autofree guint32 *words = g_new(guint32, esp_step_words(step));
  if (!fetch(evaluation, &step, 1, (void *[]){words}, error))
    return NULL;
  EspTable *table = esp_table_new(kind->columns, rows);
  for (guint row = 0; row < rows; row++)
    kind->read(words + (gsize)row * kind->words, table, row);
  return table;
}

static gboolean check_count(float count, const char *name, GError **error) {
  if (count <= ESP_MAX_OBJECTS)
    return TRUE;
  g_set_error(
      error, ESP_ERROR, ESP_ERROR_TOO_LARGE,
      g_dngettext(GETTEXT_PACKAGE,
                  "“%s” has more than %u object, too many to number; smooth the image first",
                  "“%s” has more than %u objects, too many to number; smooth the image first",
                  ESP_MAX_OBJECTS),
      name, ESP_MAX_OBJECTS);
  return FALSE;
}

/* Completes a table or an image of objects, whose count has been fetched as its number. */
static gboolean finish_counted(Evaluation *evaluation, const EspSignal *signal, EspResult *result,
                               GError **error) {
  const guint count = (guint)result->number;
  if (!check_count(result->number, result->name, error))
    return FALSE;
  if (signal->table != NULL) {
    result->table = fetch_table(evaluation, signal, count, error);
    return result->table != NULL;
  }
  result->image->objects = TRUE;
  result->image->classes = count + 1;
  result->image->depth = 16;
  return TRUE;
}

/* Tiles need no check, since the host numbers their objects and refuses too many. */
static gboolean check_counts(Evaluation *evaluation, GError **error) {
  const GPtrArray *counts = esp_plan_get_risky_counts(evaluation->plan);
  for (guint i = 0; !evaluation->tiled && i < counts->len; i++) {
    const EspStep *step = counts->pdata[i];
    float count = 0;
    if (!fetch(evaluation, &step, 1, (void *[]){&count}, error) ||
        !check_count(count, step->origin, error))
      return FALSE;
  }
  return TRUE;
}

static void request(GPtrArray *steps, GPtrArray *destinations, const EspStep *step,
                    void *destination) {
  g_ptr_array_add(steps, (gpointer)step);
  g_ptr_array_add(destinations, destination);
}

static GPtrArray *attempt(Evaluation *evaluation, const EspOutlet *outlets,
                          const EspSignal *signals, guint count, guint depth, GError **error) {
  g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)esp_result_free);
  g_autoptr(GPtrArray) steps = g_ptr_array_new();
  g_autoptr(GPtrArray) destinations = g_ptr_array_new();
  for (guint i = 0; i < count; i++) {
    EspResult *result = make_result(outlets[i], &signals[i], depth);
    g_ptr_array_add(results, result);
    if (signals[i].count != NULL)
      request(steps, destinations, signals[i].count, &result->number);
    for (guint c = 0; signals[i].table == NULL && c < signals[i].channels; c++)
      request(steps, destinations, signals[i].steps[c],
              result->image != NULL ? esp_image_plane(result->image, c) : &result->number);
  }
  evaluation->tiled |=
      esp_tiler_is_needed(evaluation->device, (const EspStep *const *)steps->pdata, steps->len);
  /* A tiler has no cache, so it is told that a table will read the objects again. */
  for (guint i = 0; evaluation->tiled && i < count; i++)
    if (signals[i].table != NULL)
      request(steps, destinations, signals[i].steps[0], NULL);
  if (!check_counts(evaluation, error) || !fetch(evaluation, (const EspStep *const *)steps->pdata,
                                                 steps->len, destinations->pdata, error))
    return NULL;
  for (guint i = 0; i < count; i++)
    if (signals[i].count != NULL &&
        !finish_counted(evaluation, &signals[i], results->pdata[i], error))
      return NULL;
  return g_steal_pointer(&results);
}

/* What a runner needs is only estimated, so its failure for want of room also leads to tiles.
 * A runner hands over from a failed device by itself, but a tiler does not. */
static gboolean should_retry(Evaluation *evaluation, const GError *failure, GError **error) {
  if (!evaluation->tiled && evaluation->outgrown) {
    evaluation->tiled = TRUE;
    return TRUE;
  }
  if (evaluation->tiled && esp_error_is_fault(failure))
    return esp_device_hand_over(evaluation->device, failure, error);
  g_propagate_error(error, g_error_copy(failure));
  return FALSE;
}

static GPtrArray *evaluate(EspRunner *runner, const EspOutlet *outlets, guint count,
                           EspImage *image, GCancellable *cancellable, GError **error) {
  g_autoptr(EspStack) stack = esp_stack_new();
  esp_stack_append(stack, image);
  g_autoptr(EspPlan) plan = esp_plan_new();
  g_autofree EspSignal *signals = g_new(EspSignal, count);
  if (!esp_lower_outlets(plan, stack, outlets, count, signals, error))
    return NULL;
  Evaluation evaluation = {runner, .plan = plan, .cancellable = cancellable};
  for (;;) {
    g_autoptr(GError) failure = NULL;
    evaluation.device = esp_runner_get_device(runner);
    GPtrArray *results = attempt(&evaluation, outlets, signals, count, image->depth, &failure);
    g_clear_pointer(&evaluation.tiler, esp_tiler_free);
    if (results != NULL || !should_retry(&evaluation, failure, error))
      return results;
  }
}

EspResult *esp_evaluate_outlet(EspRunner *runner, EspOutlet outlet, EspImage *image,
                               GCancellable *cancellable, GError **error) {
  g_autoptr(GPtrArray) results = evaluate(runner, &outlet, 1, image, cancellable, error);
  return results != NULL ? g_ptr_array_steal_index(results, 0) : NULL;
}

GPtrArray *esp_evaluate_graph(EspRunner *runner, const EspGraph *graph, EspImage *image,
                              GCancellable *cancellable, GError **error) {
  if (!esp_graph_check(graph, error))
    return NULL;
  g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(graph);
  g_autofree EspOutlet *outlets = g_new0(EspOutlet, outputs->len);
  for (guint i = 0; i < outputs->len; i++)
    outlets[i].node = outputs->pdata[i];
  return evaluate(runner, outlets, outputs->len, image, cancellable, error);
}
