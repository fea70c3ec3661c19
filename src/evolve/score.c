#include "evolve/score.h"

#include <glib/gi18n-lib.h>

#include "errors.h"

static guint to_class(float label) {
  return (guint)CLAMP(label, 0.0f, ESP_MAX_CLASSES - 1.0f);
}

void esp_confusion_count(EspConfusion *confusion, const EspImage *result, const EspImage *mask) {
  g_return_if_fail(result->width == mask->width && result->height == mask->height);
  guint classes = MAX(confusion->classes, MAX(mask->classes, 2));
  for (gsize i = 0; i < esp_image_area(mask); i++) {
    if (mask->pixels[i] == ESP_UNLABELLED)
      continue;
    const guint actual = to_class(mask->pixels[i]);
    const guint predicted = result->classes > 0 && !result->objects ? to_class(result->pixels[i])
                                                                    : result->pixels[i] >= 0.5f;
    confusion->actual[actual]++;
    confusion->predicted[predicted]++;
    confusion->agreed[actual] += actual == predicted;
    confusion->marked[actual] += predicted > 0;
    classes = MAX(classes, MAX(actual, predicted) + 1);
  }
  confusion->classes = classes;
}

void esp_confusion_merge(EspConfusion *total, const EspConfusion *part) {
  total->classes = MAX(total->classes, part->classes);
  for (guint label = 0; label < part->classes; label++) {
    total->actual[label] += part->actual[label];
    total->predicted[label] += part->predicted[label];
    total->agreed[label] += part->agreed[label];
    total->marked[label] += part->marked[label];
  }
}

gboolean esp_confusion_has_class(const EspConfusion *confusion, guint label) {
  return confusion->actual[label] > 0 || confusion->predicted[label] > 0;
}

EspMeasures esp_confusion_measure_class(const EspConfusion *confusion, guint label) {
  if (!esp_confusion_has_class(confusion, label))
    return (EspMeasures){1.0, 1.0, 1.0, 1.0};
  const double agreed = (double)confusion->agreed[label];
  const double actual = (double)confusion->actual[label];
  const double predicted = (double)confusion->predicted[label];
  return (EspMeasures){.dice = 2.0 * agreed / (actual + predicted),
                       .iou = agreed / (actual + predicted - agreed),
                       .precision = agreed / MAX(predicted, 1.0),
                       .recall = agreed / MAX(actual, 1.0)};
}

EspMeasures esp_confusion_measure(const EspConfusion *confusion) {
  EspMeasures sum = {0};
  guint count = 0;
  for (guint label = 1; label < confusion->classes; label++) {
    if (!esp_confusion_has_class(confusion, label))
      continue;
    const EspMeasures one = esp_confusion_measure_class(confusion, label);
    sum.dice += one.dice;
    sum.iou += one.iou;
    sum.precision += one.precision;
    sum.recall += one.recall;
    count++;
  }
  if (count == 0)
    return (EspMeasures){1.0, 1.0, 1.0, 1.0};
  return (EspMeasures){sum.dice / count, sum.iou / count, sum.precision / count,
                       sum.recall / count};
}

double esp_confusion_accuracy(const EspConfusion *confusion) {
  guint64 agreed = 0;
  guint64 all = 0;
  for (guint label = 0; label < confusion->classes; label++) {
    agreed += confusion->agreed[label];
    all += confusion->actual[label];
  }
  return all > 0 ? (double)agreed / (double)all : 1;
}

EspNode *esp_score_find_output(const EspGraph *graph, GError **error) {
  if (!esp_graph_check(graph, error))
    return NULL;
  g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(graph);
  EspNode *picture = NULL;
  for (guint i = 0; i < outputs->len; i++) {
    EspNode *output = outputs->pdata[i];
    const EspPortType type = esp_outlet_type(output->sources[0]);
    if (type == ESP_PORT_LABELS)
      return output;
    if (type == ESP_PORT_IMAGE && picture == NULL)
      picture = output;
  }
  if (picture == NULL)
    g_set_error_literal(
        error, ESP_ERROR, ESP_ERROR_GRAPH,
        _("The pipeline gives only numbers or tables; to be scored, it needs an output that "
          "is an image"));
  return picture;
}

static gboolean check_size(const EspImage *result, const EspImage *mask, GError **error) {
  if (result->width == mask->width && result->height == mask->height)
    return TRUE;
  g_set_error(error, ESP_ERROR, ESP_ERROR_GRAPH,
              _("The result is %u×%u and its mask is %u×%u; to be scored, a pipeline must end at "
                "the size of its input"),
              result->width, result->height, mask->width, mask->height);
  return FALSE;
}

/* Returns the objects that were found. */
static EspImage *match_objects(EspScore *score, EspImage *result, const EspImage *truth) {
  EspImage *found = esp_matches_find_objects(result);
  EspMatches matches = {0};
  esp_matches_count(&matches, found->pixels, truth, NULL);
  esp_matches_merge(&score->pooled_objects, &matches);
  g_array_append_val(score->objects, matches);
  return found;
}

static gboolean add_example(EspScore *score, EspRunner *runner, EspNode *output,
                            const EspExample *example, GCancellable *cancellable, GError **error) {
  g_autoptr(EspResult) result =
      esp_evaluate_outlet(runner, (EspOutlet){output, 0}, example->image, cancellable, error);
  if (result == NULL || !check_size(result->image, example->mask, error)) {
    g_autofree char *name = g_filename_display_name(example->path);
    g_prefix_error(error, _("Cannot process “%s”: "), name);
    return FALSE;
  }
  EspConfusion confusion = {0};
  g_autoptr(EspImage) found =
      example->objects != NULL ? match_objects(score, result->image, example->objects) : NULL;
  esp_confusion_count(&confusion, found != NULL ? found : result->image, example->mask);
  esp_confusion_merge(&score->pooled, &confusion);
  g_array_append_val(score->examples, confusion);
  return TRUE;
}

GPtrArray *esp_score_graphs(EspRunner *runner, const EspGraph *const *graphs, guint count,
                            const EspDataset *dataset, EspScoreFunc func, gpointer user_data,
                            GCancellable *cancellable, GError **error) {
  g_autoptr(GPtrArray) scores = g_ptr_array_new_with_free_func((GDestroyNotify)esp_score_free);
  g_autofree EspNode **outputs = g_new0(EspNode *, count);
  for (guint g = 0; g < count; g++) {
    outputs[g] = esp_score_find_output(graphs[g], error);
    if (outputs[g] == NULL)
      return NULL;
    EspScore *score = g_new0(EspScore, 1);
    score->examples = g_array_new(FALSE, FALSE, sizeof(EspConfusion));
    score->objects = g_array_new(FALSE, FALSE, sizeof(EspMatches));
    g_ptr_array_add(scores, score);
  }
  for (guint i = 0; i < dataset->examples->len; i++) {
    g_autoptr(EspExample) example = esp_dataset_fetch(dataset, i, error);
    if (example == NULL)
      return NULL;
    for (guint g = 0; g < count; g++)
      if (!add_example(scores->pdata[g], runner, outputs[g], example, cancellable, error))
        return NULL;
    /* An image that is read anew never meets its cached results again. */
    if (dataset->stream != NULL)
      esp_runner_forget(runner, TRUE);
    if (func != NULL)
      func(i + 1, dataset->examples->len, user_data);
  }
  return g_steal_pointer(&scores);
}

EspScore *esp_score_graph(EspRunner *runner, const EspGraph *graph, const EspDataset *dataset,
                          EspScoreFunc func, gpointer user_data, GCancellable *cancellable,
                          GError **error) {
  g_autoptr(GPtrArray) scores =
      esp_score_graphs(runner, &graph, 1, dataset, func, user_data, cancellable, error);
  return scores != NULL ? g_ptr_array_steal_index(scores, 0) : NULL;
}

void esp_score_free(EspScore *score) {
  if (score == NULL)
    return;
  g_array_unref(score->examples);
  g_array_unref(score->objects);
  g_free(score);
}
