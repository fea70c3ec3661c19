#include "evolve/object-trial.h"

#include "graph/lower.h"
#include "image/instances.h"
#include "ops/catalog.h"

#define MOST_PIXELS 3000000
#define CROP_SIDE 900 /* of an image with more than half of those pixels */

struct EspObjectTrial {
  EspSearch *search;
  EspStack *scores;
  GPtrArray *truths; /* of EspImage, as are the scopes */
  GPtrArray *scopes;
};

void esp_object_trial_free(EspObjectTrial *trial) {
  esp_stack_free(trial->scores);
  g_ptr_array_unref(trial->truths);
  g_ptr_array_unref(trial->scopes);
  g_free(trial);
}

/* The whole image, or a part of a large one around a random pixel of an object in the scope. */
static EspRect choose_window(const EspImage *scope, EspRandom *random) {
  if (esp_image_area(scope) <= MOST_PIXELS / 2)
    return (EspRect){0, 0, (int)scope->width, (int)scope->height};
  return esp_set_draw_window(scope, CROP_SIDE, TRUE, random);
}

static gboolean add_image(EspObjectTrial *trial, EspOutlet scores, const EspExample *example,
                          const EspImage *scope, EspRandom *random, GError **error) {
  const EspSearch *search = trial->search;
  g_autoptr(EspResult) result =
      esp_evaluate_outlet(search->runner, scores, example->image, search->cancellable, error);
  if (result == NULL)
    return FALSE;
  const EspRect window = choose_window(scope, random);
  g_autoptr(EspImage) part = esp_set_crop(result->image, window);
  g_autoptr(EspImage) truth = esp_set_crop(example->objects, window);
  esp_stack_append(trial->scores, part);
  g_ptr_array_add(trial->truths, esp_instances_number(truth));
  g_ptr_array_add(trial->scopes, esp_set_crop(scope, window));
  return TRUE;
}

static const EspExample *find_example(const EspDataset *dataset, const EspImage *image) {
  guint i = 0;
  while (((const EspExample *)dataset->examples->pdata[i])->image != image)
    i++;
  return dataset->examples->pdata[i];
}

EspObjectTrial *esp_object_trial_new(EspSearch *search, const EspSet *part, GError **error) {
  g_autoptr(EspObjectTrial) trial = g_new(EspObjectTrial, 1);
  *trial = (EspObjectTrial){search, esp_stack_new(),
                            g_ptr_array_new_with_free_func((GDestroyNotify)esp_image_unref),
                            g_ptr_array_new_with_free_func((GDestroyNotify)esp_image_unref)};
  g_autoptr(EspGraph) graph = esp_graph_copy(search->state->best);
  const EspOutlet scores = esp_splitter_detach(graph);
  const guint count = part->images->shape.images;
  g_autofree guint *order = esp_shuffle(count, &search->random);
  for (guint i = 0; i < count && trial->scores->shape.words < MOST_PIXELS; i++) {
    const EspExample *example =
        find_example(search->dataset, part->images->images->pdata[order[i]]);
    if (!add_image(trial, scores, example, part->masks->images->pdata[order[i]], &search->random,
                   error))
      return NULL;
  }
  return g_steal_pointer(&trial);
}

EspGraph *esp_object_trial_make_graph(const EspSplitter *splitter) {
  EspGraph *graph = esp_graph_new();
  EspNode *input = esp_graph_add(graph, &esp_operator_input);
  EspNode *classify = esp_graph_add(graph, esp_operator("classify"));
  classify->sources[0] = (EspOutlet){input};
  esp_graph_add(graph, &esp_operator_output)->sources[0] = (EspOutlet){classify};
  esp_splitter_attach(splitter, graph);
  return graph;
}

guint esp_object_trial_count_images(const EspObjectTrial *trial) {
  return trial->truths->len;
}

static void count_pixels(EspConfusion *confusion, const float *found, const EspImage *scope) {
  g_autoptr(EspImage) result = esp_image_new(scope->width, scope->height, 1);
  g_autoptr(EspImage) mask = esp_instances_to_mask(scope);
  memcpy(result->pixels, found, esp_image_area(result) * sizeof *found);
  esp_confusion_count(confusion, result, mask);
}

gboolean esp_object_trial_run(const EspObjectTrial *trial, const EspSplitter *splitter,
                              gboolean pixels, EspObjectOutcome *outcome, GError **error) {
  g_autoptr(EspGraph) graph = esp_object_trial_make_graph(splitter);
  g_autoptr(EspPlan) plan = esp_plan_new();
  const EspOutlet output = {esp_score_find_output(graph, NULL)};
  EspSignal signal;
  g_autofree float *labels = g_new(float, trial->scores->shape.words);
  if (!esp_lower_outlets(plan, trial->scores, &output, 1, &signal, error) ||
      !esp_runner_fetch(trial->search->runner, signal.steps, 1, (void *[]){labels},
                        trial->search->cancellable, error))
    return FALSE;
  const float *found = labels;
  for (guint i = 0; i < trial->truths->len; i++) {
    const EspImage *scope = trial->scopes->pdata[i];
    esp_matches_count(&outcome->matches, found, trial->truths->pdata[i], scope);
    if (pixels)
      count_pixels(&outcome->foreground, found, scope);
    found += esp_image_area(scope);
  }
  return TRUE;
}
