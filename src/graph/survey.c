#include "graph/survey.h"

#include "graph/lower.h"
#include "graph/runner.h"
#include "graph/tiler.h"
#include "random.h"

#define MAX_SAMPLES 4 /* across a thumbnail's pixel */
#define REHEARSAL_SIDE 16
#define MAX_TIMINGS 20000 /* remembered */

static const EspKernel shrink_kernel = {"graph/survey.cl", "shrink_to_thumbnail"};

/* What is known of one node. */
typedef struct {
  gboolean has_result;
  char *problem;
  EspSignal outputs[ESP_MAX_OUTPUTS];
  gboolean wanted[ESP_MAX_OUTPUTS]; /* the first output, and those that are wired */
} Finding;

/* The graph, lowered for one image. */
typedef struct {
  EspStack *stack;
  EspPlan *plan;
  GHashTable *findings; /* from EspNode to Finding */
} Lowering;

typedef struct {
  guint64 hash;
  double seconds;
} Timing;

struct EspGraphSurvey {
  EspRunner *runner;
  Lowering real;
  /* A kernel's first launch includes its compilation. A tiny image takes that off the clock. */
  Lowering rehearsal;
  GHashTable *timings; /* a set of Timing, by the hash of a node's steps */
};

static void finding_free(gpointer data) {
  g_free(((Finding *)data)->problem);
  g_free(data);
}

static void lowering_clear(Lowering *lowering) {
  g_clear_pointer(&lowering->findings, g_hash_table_unref);
  g_clear_pointer(&lowering->plan, esp_plan_free);
  g_clear_pointer(&lowering->stack, esp_stack_free);
}

static Finding *finding_of(const Lowering *lowering, const EspNode *node) {
  return g_hash_table_lookup(lowering->findings, node);
}

static void lower_node(const Lowering *lowering, const EspNode *node, Finding *finding) {
  EspSignal sockets[ESP_MAX_SOCKETS] = {0};
  finding->wanted[0] = TRUE;
  finding->has_result = esp_node_check_wired(node, NULL);
  for (guint i = 0; i < ESP_MAX_SOCKETS; i++) {
    Finding *source = finding_of(lowering, node->sources[i].node);
    if (source != NULL) {
      source->wanted[node->sources[i].port] = TRUE;
      sockets[i] = source->outputs[node->sources[i].port];
      finding->has_result &= source->has_result;
    }
  }
  g_autoptr(GError) error = NULL;
  if (finding->has_result &&
      !esp_lower_node(lowering->plan, lowering->stack, node, sockets, finding->outputs, &error)) {
    finding->has_result = FALSE;
    finding->problem = g_strdup(error->message);
  }
}

static void lower_graph(Lowering *lowering, const GPtrArray *order, EspImage *image) {
  lowering_clear(lowering);
  *lowering = (Lowering){esp_stack_new(), esp_plan_new(),
                         g_hash_table_new_full(NULL, NULL, NULL, finding_free)};
  esp_stack_append(lowering->stack, image);
  for (guint i = 0; i < order->len; i++) {
    Finding *finding = g_new0(Finding, 1);
    g_hash_table_insert(lowering->findings, order->pdata[i], finding);
    lower_node(lowering, order->pdata[i], finding);
  }
}

EspGraphSurvey *esp_graph_survey_new(EspDevice *device, GError **error) {
  EspRunner *runner = esp_runner_new(device, error);
  if (runner == NULL)
    return NULL;
  EspGraphSurvey *survey = g_new0(EspGraphSurvey, 1);
  survey->runner = runner;
  survey->timings = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
  return survey;
}

void esp_graph_survey_free(EspGraphSurvey *survey) {
  lowering_clear(&survey->real);
  lowering_clear(&survey->rehearsal);
  g_hash_table_unref(survey->timings);
  esp_runner_free(survey->runner);
  g_free(survey);
}

void esp_graph_survey_begin(EspGraphSurvey *survey, const EspGraph *graph, EspImage *image) {
  g_autoptr(GPtrArray) order = esp_graph_sort_all(graph);
  g_autoptr(EspImage) tiny =
      survey->rehearsal.stack != NULL && survey->rehearsal.stack->channels == image->channels
          ? esp_image_ref(survey->rehearsal.stack->images->pdata[0])
          : esp_image_new(REHEARSAL_SIDE, REHEARSAL_SIDE, image->channels);
  lower_graph(&survey->real, order, image);
  lower_graph(&survey->rehearsal, order, tiny);
  if (g_hash_table_size(survey->timings) > MAX_TIMINGS) {
    g_hash_table_remove_all(survey->timings);
    esp_runner_forget(survey->runner, FALSE);
  }
}

const char *esp_graph_survey_get_problem(const EspGraphSurvey *survey, const EspNode *node) {
  return finding_of(&survey->real, node)->problem;
}

gboolean esp_graph_survey_has_result(const EspGraphSurvey *survey, const EspNode *node) {
  return finding_of(&survey->real, node)->has_result;
}

static void add_steps(GPtrArray *steps, const EspSignal *signal) {
  for (guint c = 0; c < signal->channels; c++)
    g_ptr_array_add(steps, (gpointer)signal->steps[c]);
  if (signal->count != NULL)
    g_ptr_array_add(steps, (gpointer)signal->count);
}

static GPtrArray *list_results(const Lowering *lowering, const EspNode *node) {
  const Finding *finding = finding_of(lowering, node);
  GPtrArray *steps = g_ptr_array_new();
  for (guint port = 0; finding->has_result && port < ESP_MAX_OUTPUTS; port++) {
    if (finding->wanted[port])
      add_steps(steps, &finding->outputs[port]);
  }
  return steps;
}

static GPtrArray *list_sources(const Lowering *lowering, const EspNode *node) {
  GPtrArray *steps = g_ptr_array_new();
  for (guint i = 0; i < ESP_MAX_SOCKETS; i++) {
    const Finding *source = finding_of(lowering, node->sources[i].node);
    if (source != NULL)
      add_steps(steps, &source->outputs[node->sources[i].port]);
  }
  return steps;
}

static guint64 hash_results(const EspGraphSurvey *survey, const EspNode *node) {
  g_autoptr(GPtrArray) steps = list_results(&survey->real, node);
  guint64 hash = (guintptr)node->op;
  for (guint i = 0; i < steps->len; i++)
    hash = esp_hash_word(hash, ((const EspStep *)steps->pdata[i])->hash);
  return hash;
}

/* Takes `steps`. */
static gboolean compute(EspGraphSurvey *survey, GPtrArray *steps, GCancellable *cancellable,
                        GError **error) {
  const gboolean ok = esp_runner_compute(survey->runner, (const EspStep *const *)steps->pdata,
                                         steps->len, cancellable, error);
  g_ptr_array_unref(steps);
  return ok;
}

/* A table's last step is known only once its rows have been counted. */
static gboolean compute_results(EspGraphSurvey *survey, const Lowering *lowering,
                                const EspNode *node, GCancellable *cancellable, GError **error) {
  const EspSignal *signal = &finding_of(lowering, node)->outputs[0];
  float rows = 0;
  if (!compute(survey, list_results(lowering, node), cancellable, error))
    return FALSE;
  if (signal->table == NULL || !finding_of(lowering, node)->has_result)
    return TRUE;
  if (!esp_runner_fetch(survey->runner, &signal->count, 1, (void *[]){&rows}, cancellable, error))
    return FALSE;
  const EspStep *step = signal->table->gather(lowering->plan, signal, MAX((guint)rows, 1));
  return esp_runner_compute(survey->runner, &step, 1, cancellable, error);
}

static gboolean time_node(EspGraphSurvey *survey, const EspNode *node, GCancellable *cancellable,
                          GError **error) {
  Timing timing = {hash_results(survey, node)};
  if (node->op->category == ESP_CATEGORY_TERMINAL || node->bypassed ||
      g_hash_table_contains(survey->timings, &timing))
    return TRUE;
  if (!compute_results(survey, &survey->rehearsal, node, cancellable, error) ||
      !compute(survey, list_sources(&survey->real, node), cancellable, error))
    return FALSE;
  const guint64 steps = esp_runner_get_counts(survey->runner).steps;
  const gint64 began = g_get_monotonic_time();
  if (!compute_results(survey, &survey->real, node, cancellable, error))
    return FALSE;
  if (esp_runner_get_counts(survey->runner).steps > steps)
    timing.seconds = (double)MAX(g_get_monotonic_time() - began, 1) / G_TIME_SPAN_SECOND;
  g_hash_table_add(survey->timings, g_memdup2(&timing, sizeof timing));
  return TRUE;
}

double esp_graph_survey_get_seconds(const EspGraphSurvey *survey, const EspNode *node) {
  const Timing *timing =
      g_hash_table_lookup(survey->timings, &(Timing){hash_results(survey, node)});
  return timing != NULL && !node->bypassed ? timing->seconds : 0;
}

static gboolean fetch_thumbnail(EspGraphSurvey *survey, const EspSignal *signal, EspGlance *glance,
                                GCancellable *cancellable, GError **error) {
  const EspFrame frame = signal->steps[0]->shape->frames[0];
  const guint64 longest = MAX(MAX(frame.width, frame.height), ESP_THUMBNAIL_SIDE);
  const guint width = (guint)MAX((guint64)frame.width * ESP_THUMBNAIL_SIDE / longest, 1);
  const guint height = (guint)MAX((guint64)frame.height * ESP_THUMBNAIL_SIDE / longest, 1);
  const guint samples = glance->type == ESP_PORT_LABELS
                            ? 1
                            : (guint)MIN((longest - 1) / ESP_THUMBNAIL_SIDE + 1, MAX_SAMPLES);
  glance->width = frame.width;
  glance->height = frame.height;
  glance->thumbnail = esp_image_new(width, height, MIN(signal->channels, 3));
  glance->thumbnail->objects = glance->counted;
  glance->thumbnail->classes = glance->counted ? (guint)glance->number + 1 : signal->classes;

  const EspShape *shape = esp_plan_make_shape(survey->real.plan, 1, width, height);
  const EspStep *steps[3] = {0};
  void *planes[3] = {0};
  for (guint c = 0; c < glance->thumbnail->channels; c++) {
    steps[c] = ESP_STEP(survey->real.plan, &shrink_kernel, .inputs = {signal->steps[c]},
                        .arguments = {{(float)samples}}, .shape = shape);
    planes[c] = esp_image_plane(glance->thumbnail, c);
  }
  return esp_runner_fetch(survey->runner, steps, glance->thumbnail->channels, planes, cancellable,
                          error);
}

gboolean esp_graph_survey_look(EspGraphSurvey *survey, const EspNode *node, EspGlance *glance,
                               GCancellable *cancellable, GError **error) {
  g_return_val_if_fail(esp_graph_survey_has_result(survey, node), FALSE);
  EspNode *end = (EspNode *)node;
  *glance = (EspGlance){
      esp_outlet_type(node->op == &esp_operator_output ? node->sources[0] : (EspOutlet){end, 0})};
  g_autoptr(GPtrArray) steps = list_results(&survey->real, node);
  glance->too_large = esp_tiler_is_needed(esp_runner_get_device(survey->runner),
                                          (const EspStep *const *)steps->pdata, steps->len);
  if (glance->too_large)
    return TRUE;
  g_autoptr(GPtrArray) order = esp_graph_sort(&end, 1);
  for (guint i = 0; i < order->len; i++) {
    if (!time_node(survey, order->pdata[i], cancellable, error))
      return FALSE;
  }
  const EspSignal *signal = &finding_of(&survey->real, node)->outputs[0];
  const gboolean has_pixels = glance->type == ESP_PORT_IMAGE || glance->type == ESP_PORT_LABELS;
  const EspStep *const *number = glance->type == ESP_PORT_NUMBER ? signal->steps : &signal->count;
  glance->counted = signal->count != NULL;
  if ((glance->counted || !has_pixels) &&
      !esp_runner_fetch(survey->runner, number, 1, (void *[]){&glance->number}, cancellable, error))
    return FALSE;
  if (!has_pixels)
    return TRUE;
  return fetch_thumbnail(survey, signal, glance, cancellable, error);
}

void esp_glance_clear(EspGlance *glance) {
  g_clear_pointer(&glance->thumbnail, esp_image_unref);
}
