/* Every operator against its reference, on the device that $ESPALIER_DEVICE chooses. It needs no
 * files. The checksum that it prints is the same on all exact devices. With $ESPALIER_SIMULATED,
 * which build-aux/oclgrind sets, it tries only a few small images. */
#include <float.h>

#include "graph/chain.h"
#include "ops/catalog.h"
#include "ops/trial.h"
#include "reference/compare.h"
#include "support.h"

static EspRunner *runner;

/* Masks and objects need more than noise to show their faults. */
static gboolean works_on_shapes(const EspOperator *op) {
  return op->category == ESP_CATEGORY_OBJECTS || g_str_equal(op->inputs[0].id, "mask");
}

static void try_sizes(const Trial *trial) {
  static const Size sizes[] = {{1, 1},    {1, 37},   {37, 1},   {2, 2},    {3, 5},    {4, 31},
                               {15, 17},  {16, 16},  {17, 15},  {127, 9},  {128, 32}, {129, 33},
                               {33, 129}, {1537, 5}, {5, 1537}, {643, 419}};
  for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++)
    esp_trial_run(trial, sizes[i], 1, CONTENT_LEVELS);
  for (gsize i = 0; works_on_shapes(trial->op) && i < G_N_ELEMENTS(sizes); i++)
    esp_trial_run(trial, sizes[i], 1, CONTENT_BLOBS);
}

static Wiring get_last_wiring(const EspOperator *op) {
  const guint inputs = esp_operator_count_inputs(op);
  if (inputs == 3)
    return WIRING_RED_AND_C;
  return inputs == 2 || op->inputs[0].type == ESP_PORT_LABELS ? WIRING_RED_AND_B : WIRING_A;
}

static void try_wirings(Trial trial) {
  const Content content = works_on_shapes(trial.op) ? CONTENT_BLOBS : CONTENT_LEVELS;
  for (trial.wiring = WIRING_A; trial.wiring <= get_last_wiring(trial.op); trial.wiring++) {
    esp_trial_run_stack(&trial, content);
    if (works_on_shapes(trial.op))
      esp_trial_run(&trial, (Size){1411, 150}, 3, content);
  }
}

static void try_contents(Trial trial) {
  const Wiring last = get_last_wiring(trial.op);
  for (Content content = 0; content < CONTENT_COUNT; content++) {
    trial.wiring = WIRING_A;
    esp_trial_run(&trial, (Size){1, 1}, 1, content);
    esp_trial_run(&trial, (Size){35, 21}, 1, content);
    for (; trial.wiring <= last; trial.wiring++)
      esp_trial_run(&trial, (Size){35, 21}, 3, content);
  }
}

/* The long, thin images are wider than the widest window, and yet quick for the references. */
static void try_value(Trial trial, guint param, float value) {
  trial.values[param].number = value;
  esp_trial_run(&trial, (Size){1, 1}, 1, CONTENT_LEVELS);
  esp_trial_run(&trial, (Size){43, 37}, 1, CONTENT_SIGNED);
  esp_trial_run(&trial, (Size){1537, 2}, 1, CONTENT_LEVELS);
  esp_trial_run(&trial, (Size){3, 600}, 1, CONTENT_LEVELS);
  esp_trial_run(&trial, (Size){19, 5}, 1, CONTENT_FLAT);
  esp_trial_run(&trial, (Size){19, 5}, 1, CONTENT_HUGE);
  if (works_on_shapes(trial.op))
    esp_trial_run(&trial, (Size){131, 67}, 1, CONTENT_BLOBS);
}

static void try_wire(Trial trial, guint param, float drive, float meaning) {
  trial.driven = &trial.op->params[param];
  trial.drive = drive;
  trial.values[param].number = meaning;
  esp_trial_run(&trial, (Size){37, 19}, 1, CONTENT_LEVELS);
}

static void try_numbers(const Trial *trial, guint index) {
  const EspParam *param = &trial->op->params[index];
  const gboolean is_size = param->type == ESP_PARAM_SIZE;
  for (guint i = 0; i < param->evolved.count; i++)
    try_value(*trial, index, param->evolved.values[i]);
  /* A scale at its legal limit would make the larger images too large. */
  const float largest = param->fixed && param->legal.minimum > 0 ? MIN(7, param->legal.maximum)
                                                                 : param->legal.maximum;
  /* 100 / 255 is also the value of some pixels, which tells "above" from "at least". */
  const float values[] = {param->legal.minimum, largest, param->slider.maximum,
                          is_size ? 5 : 100.0f / 255.0f, is_size ? 13 : 2.3f};
  for (gsize i = 0; i < G_N_ELEMENTS(values); i++)
    if (values[i] >= param->legal.minimum && values[i] <= param->legal.maximum)
      try_value(*trial, index, values[i]);
  if (param->fixed)
    return;
  try_wire(*trial, index, is_size ? 7.2f : 0.6f, is_size ? 7 : MAX(0.6f, param->legal.minimum));
  try_wire(*trial, index, -FLT_MAX, param->legal.minimum);
  try_wire(*trial, index, FLT_MAX, param->legal.maximum);
}

/* The largest sizes that may be asked for would not fit into memory. */
static void try_integers(const Trial *trial, guint index) {
  const EspRange legal = trial->op->params[index].legal;
  const float values[] = {legal.minimum, 1, 2, 17, MIN(legal.maximum, 64)};
  for (gsize i = 0; i < G_N_ELEMENTS(values); i++)
    try_value(*trial, index, MIN(values[i], legal.maximum));
}

static void try_matrices(Trial trial, guint index) {
  g_autoptr(GString) largest = g_string_new("3");
  for (guint i = 1; i < ESP_MAX_MATRIX_SIDE * ESP_MAX_MATRIX_SIDE; i++)
    g_string_append_printf(largest, "%c%d", i % ESP_MAX_MATRIX_SIDE == 0 ? ';' : ',',
                           (int)(i * 7 % 11) - 4);
  const char *const matrices[] = {"-2", "1,2,3,4,5", "1;0;-3", "0.1 0.2 -0.3; 1 0 0; 0 0 -1",
                                  largest->str};
  for (gsize i = 0; i < G_N_ELEMENTS(matrices); i++) {
    g_auto(EspParamValue) value = {0};
    g_assert_true(esp_param_from_text(&trial.op->params[index], matrices[i], &value, NULL));
    trial.values[index] = value;
    try_contents(trial);
  }
}

static void try_curves(Trial trial, guint index) {
  g_autoptr(GString) longest = g_string_new("-1:0");
  for (guint point = 1; point < ESP_MAX_CURVE_POINTS; point++)
    g_string_append_printf(longest, ",%ue-2:%ue-1", point, point * 7 % 10);
  const char *const curves[] = {"0.5:3", "-1:2,0.2:-1,0.4:0.5,1.5:0", "0:0:1:2,0.5:1:-1:0,1:0:2:1",
                                longest->str};
  for (gsize i = 0; i < G_N_ELEMENTS(curves); i++) {
    g_auto(EspParamValue) value = {0};
    g_assert_true(esp_param_from_text(&trial.op->params[index], curves[i], &value, NULL));
    trial.values[index] = value;
    try_contents(trial);
  }
}

/* Sizes that end inside a vector, a work-group and a tile. */
static void try_briefly(Trial trial) {
  const Content content = works_on_shapes(trial.op) ? CONTENT_BLOBS : CONTENT_LEVELS;
  esp_trial_run(&trial, (Size){1, 1}, 1, content);
  esp_trial_run(&trial, (Size){131, 9}, 1, content);
  trial.wiring = get_last_wiring(trial.op);
  esp_trial_run(&trial, (Size){7, 35}, 3, content);
}

/* Tries every combination of the choices from parameter `first` on. */
static void try_choices(Trial trial, guint first) {
  const EspParam *params = trial.op->params;
  while (params[first].id != NULL && params[first].type != ESP_PARAM_CHOICE)
    first++;
  if (params[first].id != NULL) {
    for (guint choice = 0; params[first].choices[choice].id != NULL; choice++) {
      trial.values[first].number = (float)choice;
      try_choices(trial, first + 1);
    }
    return;
  }
  if (g_getenv("ESPALIER_SIMULATED") != NULL) {
    try_briefly(trial);
    return;
  }
  try_sizes(&trial);
  try_contents(trial);
  try_wirings(trial);
  for (guint i = 0; params[i].id != NULL; i++) {
    if (params[i].type == ESP_PARAM_FLOAT || params[i].type == ESP_PARAM_SIZE)
      try_numbers(&trial, i);
    else if (params[i].type == ESP_PARAM_CURVE)
      try_curves(trial, i);
    else if (params[i].type == ESP_PARAM_INTEGER)
      try_integers(&trial, i);
    else if (params[i].type == ESP_PARAM_MATRIX)
      try_matrices(trial, i);
  }
}

static void test_operator(gconstpointer data) {
  Trial trial = {runner, data};
  if (esp_reference_find(trial.op->id) == NULL) {
    g_test_fail_printf("“%s” has no reference in tests/reference", trial.op->id);
    return;
  }
  for (guint i = 0; trial.op->params[i].id != NULL; i++)
    trial.values[i] = esp_param_default(&trial.op->params[i]);
  try_choices(trial, 0);
  for (guint i = 0; i < ESP_MAX_PARAMS; i++)
    esp_param_value_clear(&trial.values[i]);
}

/* What changing one parameter at a time does not reach. */
static void test_combinations(void) {
  static const char *const calls[] = {
      "crop 0 0 20 30",
      "resize width=131 height=7",
      "resize 1 method=cubic",
      "resize width=3 height=90 method=cubic",
      "rotate 270",
      "rotate -90",
      "rotate 45",
      "rotate -123.4 keep nearest",
      "rotate 200 corners=edge",
      "levels 0.4 0.4",
      "levels 0.8 0.2 -1 3",
      "gabor 2 5 120",
      "clahe 2 3",
      "size-filter 3 40",
      "filter-objects 2 9 drop",
  };
  for (gsize i = 0; i < G_N_ELEMENTS(calls); i++) {
    const gboolean labelled = g_str_has_prefix(calls[i], "filter-objects");
    g_autofree char *chain = g_strconcat(labelled ? "classify |" : "", calls[i], NULL);
    g_autoptr(EspGraph) graph = esp_chain_parse(chain, esp_operators(), NULL);
    const EspNode *node = graph->nodes->pdata[graph->nodes->len - 2];
    Trial trial = {runner, node->op};
    memcpy(trial.values, node->values, sizeof trial.values);
    esp_trial_run(&trial, (Size){203, 131}, 1, CONTENT_LEVELS);
    try_contents(trial);
    try_wirings(trial);
  }
}

/* The integral image wraps round several times, and the largest windows lie wholly inside. */
static void test_large_sums(void) {
  esp_trial_run(&(Trial){runner, esp_operator("bradley"), {{25}, {0.15f}}}, (Size){9001, 70}, 1,
                CONTENT_LEVELS);
  for (guint size = 255; size <= 511; size += 256)
    esp_trial_run(&(Trial){runner, esp_operator("bradley"), {{(float)size}, {0.01f}}},
                  (Size){520, 520}, 1, CONTENT_FLAT);
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  for (EspCatalog op = esp_operators(); *op != NULL; op++) {
    g_autofree char *path = g_strconcat("/operators/", (*op)->id, NULL);
    if ((*op)->category != ESP_CATEGORY_TERMINAL)
      g_test_add_data_func(path, *op, test_operator);
  }
  g_test_add_func("/large-sums", test_large_sums);
  g_test_add_func("/combinations", test_combinations);
  runner = esp_test_runner();
  g_autofree char *device = esp_device_describe(esp_runner_get_device(runner));
  g_test_message("Device: %s, with %u pixels to a vector", device,
                 esp_device_get_geometry(esp_runner_get_device(runner))->lanes);
  const int status = g_test_run();
  g_test_message("Checksum of all results: %016" G_GINT64_MODIFIER "x", esp_compare_get_checksum());
  esp_runner_free(runner);
  return status;
}
