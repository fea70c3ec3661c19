#include "graph/evaluate.h"

#include <glib/gi18n-lib.h>

#include "errors.h"
#include "graph/lower.h"

#define MAX_OBJECTS ((1U << 24) - 1) /* a float holds every number up to here */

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
    result->image->depth = signal->classes > 0 ? 8 : depth;
  }
  return result;
}

static EspTable *fetch_table(EspRunner *runner, EspPlan *plan, const EspSignal *signal, guint rows,
                             GCancellable *cancellable, GError **error) {
  const EspTableKind *kind = signal->table;
  const EspStep *step = kind->gather(plan, signal, MAX(rows, 1));
  g_autofree guint32 *words = g_new(guint32, esp_step_words(step));
  if (!esp_runner_fetch(runner, &step, 1, (void *[]){words}, cancellable, error))
    return NULL;
  EspTable *table = esp_table_new(kind->columns, rows);
  for (guint row = 0; row < rows; row++)
    kind->read(words + (gsize)row * kind->words, table, row);
  return table;
}

/* Completes a table or an image of objects, whose count has been fetched as its number. */
static gboolean finish_counted(EspRunner *runner, EspPlan *plan, const EspSignal *signal,
                               EspResult *result, GCancellable *cancellable, GError **error) {
  const guint count = (guint)result->number;
  if (count > MAX_OBJECTS) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_TOO_LARGE,
                _("“%s” has more than %u objects, too many to number; smooth the image first"),
                result->name, MAX_OBJECTS);
    return FALSE;
  }
  if (signal->table != NULL) {
    result->table = fetch_table(runner, plan, signal, count, cancellable, error);
    return result->table != NULL;
  }
  result->image->objects = TRUE;
  result->image->classes = count + 1;
  result->image->depth = 16;
  return TRUE;
}

static GPtrArray *evaluate(EspRunner *runner, const EspOutlet *outlets, guint count,
                           EspImage *image, GCancellable *cancellable, GError **error) {
  g_autoptr(EspStack) stack = esp_stack_new();
  esp_stack_append(stack, image);
  g_autoptr(EspPlan) plan = esp_plan_new();
  g_autofree EspSignal *signals = g_new(EspSignal, count);
  if (!esp_lower_outlets(plan, stack, outlets, count, signals, error))
    return NULL;

  g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)esp_result_free);
  g_autoptr(GPtrArray) steps = g_ptr_array_new();
  g_autoptr(GPtrArray) destinations = g_ptr_array_new();
  for (guint i = 0; i < count; i++) {
    EspResult *result = make_result(outlets[i], &signals[i], image->depth);
    g_ptr_array_add(results, result);
    if (signals[i].count != NULL) {
      g_ptr_array_add(steps, (gpointer)signals[i].count);
      g_ptr_array_add(destinations, &result->number);
    }
    for (guint c = 0; signals[i].table == NULL && c < signals[i].channels; c++) {
      g_ptr_array_add(steps, (gpointer)signals[i].steps[c]);
      g_ptr_array_add(destinations,
                      result->image != NULL ? esp_image_plane(result->image, c) : &result->number);
    }
  }
  if (!esp_runner_fetch(runner, (const EspStep *const *)steps->pdata, steps->len,
                        destinations->pdata, cancellable, error))
    return NULL;
  for (guint i = 0; i < count; i++)
    if (signals[i].count != NULL &&
        !finish_counted(runner, plan, &signals[i], results->pdata[i], cancellable, error))
      return NULL;
  return g_steal_pointer(&results);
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
