/* Every operator against its reference, on the device that $ESPALIER_DEVICE chooses. It needs no
 * files. The checksum that it prints is the same on all exact devices. */
#include <float.h>
#include <math.h>

#include "graph/evaluate.h"
#include "ops/catalog.h"
#include "random.h"
#include "reference/reference.h"
#include "support.h"

typedef enum {
  CONTENT_LEVELS, /* as from an 8-bit file: noise on a pattern of blocks */
  CONTENT_SIGNED, /* any floats from -2 to 2, and some zeros */
  CONTENT_DIM,    /* as 12 bits in a 16-bit file */
  CONTENT_BLACK,
  CONTENT_FLAT,
  CONTENT_HUGE, /* up to the largest floats; results need only be finite */
  CONTENT_COUNT,
} Content;

typedef struct {
  guint width;
  guint height;
} Size;

/* Which inputs get the whole image, and which only one of its channels. */
typedef enum {
  WIRING_A,
  WIRING_A_AND_BLUE,
  WIRING_RED_AND_B,
} Wiring;

typedef struct {
  const EspOperator *op;
  EspParamValue values[ESP_MAX_PARAMS];
  Wiring wiring;
  const EspParam *driven; /* gets `drive` through a wire, and its value is what that should mean */
  float drive;
} Trial;

static EspRunner *runner;
static guint64 checksum;

static float make_pixel(Content content, guint x, guint y, EspRandom *random) {
  static const float extremes[] = {FLT_MAX, -FLT_MAX, 1e30f, -1e20f, 1e19f, FLT_MIN, 1e-42f, 0, 1};
  switch (content) {
  case CONTENT_LEVELS:
    return (float)((x / 9 + y / 7) % 3 * 48 + esp_random_below(random, 160)) / 255.0f;
  case CONTENT_SIGNED:
    return esp_random_chance(random, 0.05) ? 0.0f : (float)(4 * esp_random_unit(random) - 2);
  case CONTENT_DIM:
    return (float)(100 + esp_random_below(random, 3900)) / 65535.0f;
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

static GPtrArray *make_planes(const EspImage *image, guint first, guint count) {
  GPtrArray *planes = g_ptr_array_new_with_free_func((GDestroyNotify)esp_plane_free);
  for (guint channel = first; channel < first + count; channel++) {
    EspPlane *plane = esp_plane_new((int)image->width, (int)image->height);
    for (gsize i = 0; i < esp_image_area(image); i++)
      plane->values[i] = esp_image_plane(image, channel)[i];
    g_ptr_array_add(planes, plane);
  }
  return planes;
}

static EspOutlet add_step(EspGraph *graph, const char *id, EspOutlet source, float value) {
  EspNode *node = esp_graph_add(graph, esp_operator(id));
  g_assert_true(esp_graph_connect(source, node, 0, NULL));
  if (node->op->params[0].id != NULL)
    g_assert_true(esp_node_set(node, 0, &(EspParamValue){value}, NULL));
  return (EspOutlet){node};
}

static EspNode *build_graph(EspGraph *graph, const Trial *trial) {
  const EspOutlet input = {esp_graph_add(graph, &esp_operator_input)};
  const EspOutlet red = add_step(graph, "channel", input, 0);
  EspNode *node = esp_graph_add(graph, trial->op);
  g_assert_true(esp_graph_connect(trial->wiring == WIRING_RED_AND_B ? red : input, node, 0, NULL));
  if (trial->wiring != WIRING_A)
    g_assert_true(esp_graph_connect(
        trial->wiring == WIRING_RED_AND_B ? input : add_step(graph, "channel", input, 2), node, 1,
        NULL));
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

/* Describes the first sample that is wrong, or returns NULL. `planes` is empty if any finite result
 * will do. */
static char *find_fault(const EspResult *result, const GPtrArray *planes, double tolerance) {
  const guint channels = result->image != NULL ? result->image->channels : 1;
  const gsize area = result->image != NULL ? esp_image_area(result->image) : 1;
  const float *samples = result->image != NULL ? result->image->pixels : &result->number;
  if (planes->len > 0 && planes->len != channels)
    return g_strdup_printf("%u channels, not %u", channels, planes->len);
  for (guint channel = 0; channel < channels; channel++) {
    const EspPlane *plane = planes->len > 0 ? planes->pdata[channel] : NULL;
    if (plane != NULL && (gsize)esp_plane_area(plane) != area)
      return g_strdup_printf("%zu pixels, not %d", area, esp_plane_area(plane));
    for (gsize i = 0; i < area; i++) {
      const float sample = samples[channel * area + i];
      checksum = esp_hash_float(checksum, sample);
      const double expected = plane != NULL ? plane->values[i] : 0;
      const double allowed =
          plane != NULL ? plane->slack[i] + tolerance * (1 + fabs(expected)) : FLT_MAX;
      if (!(fabs(sample - expected) <= allowed))
        return g_strdup_printf("pixel %zu of channel %u is %.9g, not %.9g ± %.3g", i, channel,
                               sample, expected, allowed);
    }
  }
  return NULL;
}

static void run_trial(const Trial *trial, Size size, guint channels, Content content) {
  if (g_test_failed())
    return;
  g_autoptr(EspImage) image = make_image(size, channels, content);
  g_autoptr(GPtrArray) whole = make_planes(image, 0, channels);
  g_autoptr(GPtrArray) part = make_planes(image, trial->wiring == WIRING_A_AND_BLUE ? 2 : 0, 1);
  const GPtrArray *const a[] = {whole, whole, part};
  const GPtrArray *const b[] = {NULL, part, whole};
  GPtrArray *expected[ESP_MAX_OUTPUTS];
  for (guint port = 0; port < ESP_MAX_OUTPUTS; port++)
    expected[port] = g_ptr_array_new_with_free_func((GDestroyNotify)esp_plane_free);
  if (content != CONTENT_HUGE)
    esp_reference_run(trial->op, trial->values, a[trial->wiring], b[trial->wiring], expected);

  g_autoptr(EspGraph) graph = esp_graph_new();
  EspNode *node = build_graph(graph, trial);
  for (guint port = 0; trial->op->outputs[port].id != NULL; port++) {
    g_autoptr(GError) error = NULL;
    g_autoptr(EspResult) result =
        esp_evaluate_outlet(runner, (EspOutlet){node, port}, image, NULL, &error);
    g_assert_no_error(error);
    g_assert_cmpint(result->type, ==, trial->op->outputs[port].type);
    g_assert_true(content == CONTENT_HUGE || expected[port]->len > 0);
    g_autofree char *fault =
        find_fault(result, expected[port], esp_reference_find(trial->op->id)->tolerance);
    if (fault != NULL)
      report(trial, image, content, port, fault);
  }
  for (guint port = 0; port < ESP_MAX_OUTPUTS; port++)
    g_ptr_array_unref(expected[port]);
}

static void try_sizes(const Trial *trial) {
  static const Size sizes[] = {{1, 1},    {1, 37},   {37, 1},   {2, 2},    {3, 5},    {4, 31},
                               {15, 17},  {16, 16},  {17, 15},  {127, 9},  {128, 32}, {129, 33},
                               {33, 129}, {1537, 5}, {5, 1537}, {643, 419}};
  for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++)
    run_trial(trial, sizes[i], 1, CONTENT_LEVELS);
}

static void try_contents(Trial trial) {
  const Wiring last = esp_operator_count_inputs(trial.op) > 1 ? WIRING_RED_AND_B : WIRING_A;
  for (Content content = 0; content < CONTENT_COUNT; content++) {
    trial.wiring = WIRING_A;
    run_trial(&trial, (Size){1, 1}, 1, content);
    run_trial(&trial, (Size){35, 21}, 1, content);
    for (; trial.wiring <= last; trial.wiring++)
      run_trial(&trial, (Size){35, 21}, 3, content);
  }
}

/* The long, thin images are wider than the widest window, and yet quick for the references. */
static void try_value(Trial trial, guint param, float value) {
  trial.values[param].number = value;
  run_trial(&trial, (Size){1, 1}, 1, CONTENT_LEVELS);
  run_trial(&trial, (Size){43, 37}, 1, CONTENT_SIGNED);
  run_trial(&trial, (Size){1537, 2}, 1, CONTENT_LEVELS);
  run_trial(&trial, (Size){3, 600}, 1, CONTENT_LEVELS);
  run_trial(&trial, (Size){19, 5}, 1, CONTENT_FLAT);
  run_trial(&trial, (Size){19, 5}, 1, CONTENT_HUGE);
}

static void try_wire(Trial trial, guint param, float drive, float meaning) {
  trial.driven = &trial.op->params[param];
  trial.drive = drive;
  trial.values[param].number = meaning;
  run_trial(&trial, (Size){37, 19}, 1, CONTENT_LEVELS);
}

static void try_numbers(const Trial *trial, guint index) {
  const EspParam *param = &trial->op->params[index];
  const gboolean is_size = param->type == ESP_PARAM_SIZE;
  for (guint i = 0; i < param->evolved.count; i++)
    try_value(*trial, index, param->evolved.values[i]);
  /* 100 / 255 is also the value of some pixels, which tells "above" from "at least". */
  const float values[] = {param->legal.minimum, param->legal.maximum, param->slider.maximum,
                          is_size ? 5 : 100.0f / 255.0f, is_size ? 13 : 2.3f};
  for (gsize i = 0; i < G_N_ELEMENTS(values); i++)
    try_value(*trial, index, values[i]);
  try_wire(*trial, index, is_size ? 7.2f : 0.6f, is_size ? 7 : 0.6f);
  try_wire(*trial, index, -FLT_MAX, param->legal.minimum);
  try_wire(*trial, index, FLT_MAX, param->legal.maximum);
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
  try_sizes(&trial);
  try_contents(trial);
  for (guint i = 0; params[i].id != NULL; i++) {
    if (params[i].type == ESP_PARAM_FLOAT || params[i].type == ESP_PARAM_SIZE)
      try_numbers(&trial, i);
    else if (params[i].type == ESP_PARAM_CURVE)
      try_curves(trial, i);
  }
}

static void test_operator(gconstpointer data) {
  Trial trial = {.op = data};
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

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  for (EspCatalog op = esp_operators(); *op != NULL; op++) {
    g_autofree char *path = g_strconcat("/operators/", (*op)->id, NULL);
    if ((*op)->category != ESP_CATEGORY_TERMINAL)
      g_test_add_data_func(path, *op, test_operator);
  }
  runner = esp_test_runner();
  g_autofree char *device = esp_device_describe(esp_runner_get_device(runner));
  g_test_message("Device: %s, with %u pixels to a vector", device,
                 esp_device_get_geometry(esp_runner_get_device(runner))->lanes);
  const int status = g_test_run();
  g_test_message("Checksum of all results: %016" G_GINT64_MODIFIER "x", checksum);
  esp_runner_free(runner);
  return status;
}
