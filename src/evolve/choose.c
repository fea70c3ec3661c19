#include "evolve/choose.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "errors.h"
#include "evolve/mutate.h"
#include "evolve/score.h"
#include "evolve/summary.h"
#include "graph/evaluate.h"
#include "ops/catalog.h"
#include "order.h"
#include "text.h"

#define SAMPLES 1024
#define TRIES_EACH 40
#define MOST_ALIKE 0.97 /* the correlation above which two results look the same */
#define RANGE_ID "display-range"

/* A result, at a few scattered pixels. */
typedef struct {
  float values[SAMPLES];
  guint classes; /* of labels, other than objects; else 0 */
} Look;

/* The range that holds all but the outermost 1% at each end. */
static EspRange find_range(Look look) {
  qsort(look.values, SAMPLES, sizeof(float), esp_compare_floats);
  return (EspRange){look.values[SAMPLES / 100], look.values[SAMPLES - 1 - SAMPLES / 100]};
}

static gboolean are_alike(const Look *a, const Look *b) {
  double sums[5] = {0}; /* a, b, aa, bb, ab */
  for (guint i = 0; i < SAMPLES; i++) {
    const double x = (double)a->values[i] - a->values[0];
    const double y = (double)b->values[i] - b->values[0];
    sums[0] += x;
    sums[1] += y;
    sums[2] += x * x;
    sums[3] += y * y;
    sums[4] += x * y;
  }
  const double spread =
      (SAMPLES * sums[2] - sums[0] * sums[0]) * (SAMPLES * sums[3] - sums[1] * sums[1]);
  return SAMPLES * sums[4] - sums[0] * sums[1] > MOST_ALIKE * sqrt(fmax(spread, 0));
}

static gboolean take_look(EspRunner *runner, const EspGraph *graph, EspImage *image, Look *look,
                          GCancellable *cancellable, GError **error) {
  EspNode *output = esp_score_find_output(graph, error);
  g_autoptr(EspResult) result =
      output != NULL ? esp_evaluate_outlet(runner, (EspOutlet){output}, image, cancellable, error)
                     : NULL;
  if (result == NULL)
    return FALSE;
  look->classes = result->image->objects ? 0 : result->image->classes;
  EspRandom random = {0};
  for (guint i = 0; i < SAMPLES; i++) {
    const guint at = esp_random_below(&random, (guint)esp_image_area(result->image));
    look->values[i] = esp_image_plane(result->image, i % result->image->channels)[at];
  }
  return TRUE;
}

/* A copy without the curve that an earlier litter gave it, which would not suit a changed result.
 */
static EspGraph *copy_unscaled(const EspGraph *graph) {
  EspGraph *copy = esp_graph_copy(graph);
  EspNode *output = esp_score_find_output(copy, NULL);
  EspNode *last = output->sources[0].node;
  if (g_str_has_prefix(last->id, RANGE_ID) && last->op == esp_operator("curve") && !last->locked) {
    output->sources[0] = last->sources[0];
    esp_mutate_sweep(copy, graph);
  }
  return copy;
}

static void scale_for_display(EspGraph *graph, EspRange range) {
  EspNode *output = esp_score_find_output(graph, NULL);
  const double width = (double)range.maximum - range.minimum;
  if (esp_outlet_type(output->sources[0]) != ESP_PORT_IMAGE ||
      (range.minimum >= 0 && range.maximum <= 1 && width > 0.5))
    return;
  g_autoptr(EspCurve) curve = esp_curve_new(2, 1);
  curve->values[0] = esp_text_shorten(range.minimum, width / 100);
  curve->values[2] = esp_text_shorten(range.maximum, width / 100);
  curve->values[3] = 1;
  EspNode *node = esp_mutate_insert(graph, output, 0, esp_operator("curve"));
  esp_node_set(node, 0, &(EspParamValue){.curve = curve}, NULL);
  if (esp_graph_find(graph, RANGE_ID) == NULL)
    esp_graph_rename(graph, node, RANGE_ID);
}

static EspGraph *breed_child(const EspBreeder *breeder, const EspGraph *parent, gboolean colour) {
  g_autoptr(EspGraph) child = esp_graph_copy(parent);
  EspNode *output = esp_score_find_output(child, NULL);
  for (guint changes = 1 + esp_random_below(breeder->random, 3); changes > 0; changes--)
    if (!(esp_random_chance(breeder->random, 0.3) && esp_mutate_value(breeder, output)) &&
        !esp_mutate_structure(breeder, child, output, colour))
      return NULL;
  esp_mutate_sweep(child, parent);
  /* One more node may come, to scale it for display. */
  return esp_graph_check_size(child->nodes->len + 1, NULL) ? g_steal_pointer(&child) : NULL;
}

static gboolean is_worth_showing(const Look *look, const GArray *seen) {
  const EspRange range = find_range(*look);
  gboolean worth = range.maximum - range.minimum > 1e-5f * (1 + fabsf(range.maximum));
  for (guint i = 0; worth && i < seen->len; i++)
    worth = !are_alike(look, &g_array_index(seen, Look, i));
  return worth;
}

static EspCandidate *make_candidate(EspGraph *graph, const EspGraph *parent, const Look *look) {
  EspCandidate *candidate = esp_candidate_new();
  candidate->summary = esp_summarise_changes(graph, parent);
  scale_for_display(graph, find_range(*look));
  candidate->id = esp_mutate_hash(esp_score_find_output(graph, NULL));
  candidate->graph = graph;
  candidate->operators = esp_graph_count_operators(graph);
  return candidate;
}

GPtrArray *esp_choose_breed(EspRunner *runner, const GPtrArray *parents, EspImage *image,
                            guint count, const EspFavour *favours, guint64 seed,
                            GCancellable *cancellable, GError **error) {
  g_autoptr(GPtrArray) stock = g_ptr_array_new_with_free_func((GDestroyNotify)esp_graph_free);
  g_autoptr(GArray) seen = g_array_new(FALSE, FALSE, sizeof(Look));
  Look look;
  for (guint i = 0; i < parents->len; i++) {
    if (!take_look(runner, parents->pdata[i], image, &look, cancellable, error))
      return NULL;
    g_array_append_val(seen, look);
    g_ptr_array_add(stock, copy_unscaled(parents->pdata[i]));
  }
  g_autoptr(GArray) weights = esp_favour_collect(favours);
  const EspBreeder breeder = {&(EspRandom){esp_hash_word(0, seed)}, .favours = weights};
  g_autoptr(GPtrArray) litter = g_ptr_array_new_with_free_func((GDestroyNotify)esp_candidate_unref);
  for (guint tries = 0; stock->len > 0 && litter->len < count && tries < count * TRIES_EACH;
       tries++) {
    const EspGraph *parent = stock->pdata[tries % stock->len];
    g_autoptr(EspGraph) child = breed_child(&breeder, parent, image->channels > 1);
    g_autoptr(GError) cause = NULL;
    /* Classify would take the channels of a colour image for classes. */
    const guint classes = g_array_index(seen, Look, tries % stock->len).classes;
    if (child != NULL && take_look(runner, child, image, &look, cancellable, &cause) &&
        look.classes == classes && is_worth_showing(&look, seen)) {
      g_array_append_val(seen, look);
      g_ptr_array_add(litter, make_candidate(g_steal_pointer(&child), parent, &look));
    } else if (cause != NULL && !g_error_matches(cause, ESP_ERROR, ESP_ERROR_GRAPH)) {
      g_propagate_error(error, g_steal_pointer(&cause));
      return NULL;
    }
  }
  if (litter->len > 0)
    return g_steal_pointer(&litter);
  g_set_error_literal(
      error, ESP_ERROR, ESP_ERROR_DATA,
      _("No change to the pipeline makes a visible difference on this image. Unlock "
        "nodes, allow more operators, or try another image."));
  return NULL;
}
