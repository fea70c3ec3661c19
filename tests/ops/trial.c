#include "ops/trial.h"

#include <float.h>

#include "errors.h"
#include "graph/lower.h"
#include "ops/catalog.h"
#include "random.h"
#include "reference/compare.h"

#define CLASS_THRESHOLD 0.6f

/* What goes into an input: a channel by its number, or one of these. */
enum {
  FEED_WHOLE = -1,
  FEED_NONE = -2
};

/* A cone stands somewhere in each square of a grid. */
static float make_blob_pixel(guint x, guint y, EspRandom *random) {
  const int side = 22;
  int height = 0;
  for (guint square = 0; square < 9; square++) {
    const guint column = x / side + square % 3;
    const guint row = y / side + square / 3;
    EspRandom cone = {esp_hash_word(column, row)};
    const int dx = (int)(column * side + esp_random_below(&cone, side)) - side - (int)x;
    const int dy = (int)(row * side + esp_random_below(&cone, side)) - side - (int)y;
    const int peak = 7 + (int)esp_random_below(&cone, 9);
    height = MAX(height, peak - (dx * dx + dy * dy) / 24);
  }
  return esp_random_chance(random, 0.004) ? 0 : (float)height / 15;
}

static float make_pixel(Content content, guint x, guint y, EspRandom *random) {
  static const float extremes[] = {FLT_MAX, -FLT_MAX, 1e30f, -1e20f, 1e19f, FLT_MIN, 1e-42f, 0, 1};
  switch (content) {
  case CONTENT_LEVELS:
    return (float)((x / 9 + y / 7) % 3 * 48 + esp_random_below(random, 160)) / 255.0f;
  case CONTENT_SIGNED:
    return esp_random_chance(random, 0.05) ? 0.0f : (float)(4 * esp_random_unit(random) - 2);
  case CONTENT_DIM:
    return (float)(100 + esp_random_below(random, 3900)) / 65535.0f;
  case CONTENT_BLOBS:
    return make_blob_pixel(x, y, random);
  case CONTENT_FLAT:
    return 0.7f;
  case CONTENT_HUGE:
    return extremes[esp_random_below(random, G_N_ELEMENTS(extremes))];
  default:
    return 0.0f;
  }
}

static EspImage *make_image(Size size, guint channels, Content content) {
  EspRandom random = {esp_hash_word(size.width, size.height)};
  EspImage *image = esp_image_new(size.width, size.height, channels);
  float *pixel = image->pixels;
  for (guint row = 0; row < size.height * channels; row++)
    for (guint x = 0; x < size.width; x++)
      *pixel++ = make_pixel(content, x, row, &random);
  return image;
}

static int get_feed(const Trial *trial, guint input) {
  static const int feeds[][ESP_MAX_INPUTS] = {
      [WIRING_A] = {FEED_WHOLE, FEED_NONE, FEED_NONE},
      [WIRING_A_AND_BLUE] = {FEED_WHOLE, 2, FEED_NONE},
      [WIRING_RED_AND_B] = {0, FEED_WHOLE, FEED_NONE},
      [WIRING_RED_GREEN_BLUE] = {0, 1, 2},
      [WIRING_RED_AND_C] = {0, FEED_NONE, FEED_WHOLE},
  };
  const EspPort *port = &trial->op->inputs[input];
  const int feed = feeds[trial->wiring][input];
  if (port->id == NULL)
    return FEED_NONE;
  return feed == FEED_NONE && !port->optional ? (int)input : feed;
}

/* The operator that makes labels of a feed, with its one parameter. */
static const char *get_labeller(int feed, EspParamValue *value) {
  *value = (EspParamValue){feed == FEED_WHOLE ? CLASS_THRESHOLD : 1};
  return feed == FEED_WHOLE ? "classify" : "components";
}

static GPtrArray *make_input(const Trial *trial, guint input, const EspImage *image) {
  const int feed = get_feed(trial, input);
  if (feed == FEED_NONE)
    return NULL;
  g_autoptr(GPtrArray) planes = esp_planes_new();
  for (guint c = 0; c < (feed == FEED_WHOLE ? image->channels : 1); c++) {
    const float *pixels = esp_image_plane(image, feed == FEED_WHOLE ? c : feed % image->channels);
    EspPlane *plane = esp_plane_new((int)image->width, (int)image->height);
    for (gsize i = 0; i < esp_image_area(image); i++)
      plane->values[i] = pixels[i];
    g_ptr_array_add(planes, plane);
  }
  if (trial->op->inputs[input].type != ESP_PORT_LABELS)
    return g_steal_pointer(&planes);
  EspParamValue value;
  const EspOperator *labeller = esp_operator(get_labeller(feed, &value));
  GPtrArray *labels = esp_planes_new();
  esp_reference_run(labeller, &value, (const GPtrArray *[ESP_MAX_INPUTS]){planes}, &labels);
  return labels;
}

static void run_reference(const Trial *trial, const EspImage *image, GPtrArray *const *expected) {
  g_autoptr(GPtrArray) a = make_input(trial, 0, image);
  g_autoptr(GPtrArray) b = make_input(trial, 1, image);
  g_autoptr(GPtrArray) c = make_input(trial, 2, image);
  esp_reference_run(trial->op, trial->values, (const GPtrArray *[]){a, b, c}, expected);
}

static EspOutlet add_step(EspGraph *graph, const char *id, EspOutlet source, float value) {
  EspNode *node = esp_graph_add(graph, esp_operator(id));
  g_assert_true(esp_graph_connect(source, node, 0, NULL));
  if (node->op->params[0].id != NULL)
    g_assert_true(esp_node_set(node, 0, &(EspParamValue){value}, NULL));
  return (EspOutlet){node};
}

static void wire_input(EspGraph *graph, const Trial *trial, EspOutlet source, EspNode *node,
                       guint input) {
  const int feed = get_feed(trial, input);
  if (feed == FEED_NONE)
    return;
  if (feed != FEED_WHOLE)
    source = add_step(graph, "channel", source, (float)feed);
  EspParamValue value;
  const char *labeller = get_labeller(feed, &value);
  if (trial->op->inputs[input].type == ESP_PORT_LABELS)
    source = add_step(graph, labeller, source, value.number);
  g_assert_true(esp_graph_connect(source, node, input, NULL));
}

static EspNode *build_graph(EspGraph *graph, const Trial *trial) {
  const EspOutlet input = {esp_graph_add(graph, &esp_operator_input)};
  const EspOutlet red = add_step(graph, "channel", input, 0);
  EspNode *node = esp_graph_add(graph, trial->op);
  for (guint i = 0; i < ESP_MAX_INPUTS; i++)
    wire_input(graph, trial, input, node, i);
  for (guint i = 0; trial->op->params[i].id != NULL; i++) {
    if (&trial->op->params[i] != trial->driven) {
      g_assert_true(esp_node_set(node, i, &trial->values[i], NULL));
      continue;
    }
    const EspOutlet flat =
        add_step(graph, "add", add_step(graph, "multiply", red, 0), trial->drive);
    g_assert_true(
        esp_graph_connect(add_step(graph, "maximum", flat, 0), node, ESP_PARAM_SOCKET(i), NULL));
  }
  return node;
}

static void report(const Trial *trial, const EspImage *image, Content content, guint port,
                   const char *fault) {
  g_autoptr(GString) call = g_string_new(NULL);
  for (guint i = 0; trial->op->params[i].id != NULL; i++) {
    const EspParam *param = &trial->op->params[i];
    g_autofree char *value = esp_param_to_text(param, &trial->values[i]);
    g_string_append_printf(call, " %s=%.40s%s", param->id, value,
                           param == trial->driven ? " (wired)" : "");
  }
  g_test_fail_printf("%s.%s%s on %u×%u×%u, content %d, wiring %d: %s", trial->op->id,
                     trial->op->outputs[port].id, call->str, image->width, image->height,
                     image->channels, content, trial->wiring, fault);
}

void esp_trial_run(const Trial *trial, Size size, guint channels, Content content) {
  if (g_test_failed())
    return;
  g_autoptr(EspImage) image = make_image(size, channels, content);
  GPtrArray *expected[ESP_MAX_OUTPUTS];
  for (guint port = 0; port < ESP_MAX_OUTPUTS; port++)
    expected[port] = esp_planes_new();
  /* With huge values, the reference is asked only whether it refuses the image's size. */
  g_autoptr(EspImage) tame =
      make_image(size, channels, content == CONTENT_HUGE ? CONTENT_BLACK : content);
  run_reference(trial, tame, expected);

  g_autoptr(EspGraph) graph = esp_graph_new();
  EspNode *node = build_graph(graph, trial);
  for (guint port = 0; trial->op->outputs[port].id != NULL; port++) {
    g_autoptr(GError) error = NULL;
    g_autoptr(EspResult) result =
        esp_evaluate_outlet(trial->runner, (EspOutlet){node, port}, image, NULL, &error);
    if (expected[port]->len == 0) {
      g_assert_error(error, ESP_ERROR, ESP_ERROR_GRAPH);
      continue;
    }
    g_assert_no_error(error);
    g_assert_cmpint(result->type, ==, trial->op->outputs[port].type);
    g_autofree char *fault =
        esp_result_find_fault(result, content != CONTENT_HUGE ? expected[port] : NULL,
                              esp_reference_find(trial->op->id)->tolerance);
    if (fault != NULL)
      report(trial, image, content, port, fault);
  }
  for (guint port = 0; port < ESP_MAX_OUTPUTS; port++)
    g_ptr_array_unref(expected[port]);
}

static void *fetch(EspRunner *runner, const EspStep *step) {
  void *words = g_new(guint32, esp_step_words(step));
  g_autoptr(GError) error = NULL;
  esp_runner_fetch(runner, &step, 1, &words, NULL, &error);
  g_assert_no_error(error);
  return words;
}

/* Enough for any image of the stack. */
#define STACK_ROWS 8192

static gboolean has_same_rows(const EspSignal *signal, const guint32 *words,
                              const EspTable *alone) {
  g_autoptr(EspTable) table = esp_table_new(signal->table->columns, alone->row_count);
  gboolean same = alone->row_count <= STACK_ROWS;
  for (guint row = 0; same && row < alone->row_count; row++) {
    signal->table->read(words + (gsize)row * signal->table->words, table, row);
    for (guint i = 0; i < table->column_count; i++)
      same = same && esp_table_row(table, row)[i] == esp_table_row(alone, row)[i];
  }
  return same;
}

static void check_stack(const Trial *trial, const EspStack *stack, EspOutlet outlet,
                        Content content) {
  g_autoptr(EspPlan) plan = esp_plan_new();
  EspSignal signal;
  g_assert_true(esp_lower_outlets(plan, stack, &outlet, 1, &signal, NULL));
  const EspStep *step = signal.table != NULL ? signal.table->gather(plan, &signal, STACK_ROWS)
                                             : signal.steps[signal.channels - 1];
  g_autofree guint32 *words = fetch(trial->runner, step);
  g_autofree float *counts = signal.count != NULL ? fetch(trial->runner, signal.count) : NULL;
  const guint32 *next = words;
  for (guint i = 0; i < stack->images->len; i++) {
    EspImage *image = stack->images->pdata[i];
    g_autoptr(EspResult) alone = esp_evaluate_outlet(trial->runner, outlet, image, NULL, NULL);
    const gsize length = alone->image != NULL ? esp_image_area(alone->image) : step->words;
    const void *own =
        alone->image != NULL ? esp_image_plane(alone->image, signal.channels - 1) : &alone->number;
    const gboolean same = signal.table != NULL ? has_same_rows(&signal, next, alone->table)
                                               : memcmp(next, own, length * sizeof *next) == 0;
    if (!same || (counts != NULL && counts[i] != alone->number))
      report(trial, image, content, outlet.port, "it differs in a stack");
    next += length;
  }
}

void esp_trial_run_stack(const Trial *trial, Content content) {
  static const Size sizes[] = {{37, 70}, {1, 1}, {131, 35}, {2, 41}, {1300, 3}, {16, 16}};
  g_autoptr(EspStack) stack = esp_stack_new();
  for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++) {
    g_autoptr(EspImage) image = make_image(sizes[i], 3, content);
    esp_stack_append(stack, image);
  }
  g_autoptr(EspGraph) graph = esp_graph_new();
  EspNode *node = build_graph(graph, trial);
  for (guint port = 0; trial->op->outputs[port].id != NULL; port++)
    check_stack(trial, stack, (EspOutlet){node, port}, content);
}
