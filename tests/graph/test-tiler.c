/* Tiled results against untiled ones, bit for bit. The untiled are held to references elsewhere. */
#include <math.h>

#include "errors.h"
#include "graph/chain.h"
#include "graph/evaluate.h"
#include "graph/shelf.h"
#include "graph/tiler.h"
#include "ops/catalog.h"
#include "random-graph.h"
#include "random.h"
#include "support.h"

#define TRIALS 6 /* of each operator */
#define GRAPHS 40
#define AMPLE ((guint64)1 << 20) /* bytes: for any window on a small image */

static EspRunner *runner;

/* Blobs that cross many bands and have holes, on a noisy ground. */
static EspImage *make_image(guint width, guint height, guint channels, guint64 seed) {
  EspImage *image = esp_test_noise(width, height, channels, 8, seed);
  for (gsize i = 0; i < esp_image_area(image) * channels; i++) {
    const gsize row = i / width;
    const float x = (float)(i % width);
    const float y = (float)row;
    const float waves = sinf(x / 5 + sinf(y / 13)) * sinf(y / 9 + x / 31) + sinf(y / 41) / 3;
    image->pixels[i] = roundf(16 * (0.4f + 0.3f * waves + 0.2f * image->pixels[i])) / 16;
  }
  return image;
}

static guint64 measure_plane(const EspImage *image) {
  return (guint64)(image->width + 15) / 16 * 16 * image->height * sizeof(float);
}

static GPtrArray *run_tiled(const EspGraph *graph, EspImage *image, guint64 bytes,
                            GCancellable *cancellable, GError **error) {
  const guint64 launches = esp_runner_get_counts(runner).launches;
  esp_tiler_force(bytes);
  GPtrArray *results = esp_evaluate_graph(runner, graph, image, cancellable, error);
  esp_tiler_force(0);
  g_assert_cmpuint(esp_runner_get_counts(runner).launches, ==, launches);
  return results;
}

static void assert_same_result(const EspResult *tiled, const EspResult *whole) {
  g_assert_cmpmem(&tiled->number, sizeof(float), &whole->number, sizeof(float));
  if (whole->image != NULL) {
    const gsize bytes = esp_image_area(whole->image) * whole->image->channels * sizeof(float);
    esp_assert_same_pixels(tiled->image, whole->image);
    g_assert_cmpmem(tiled->image->pixels, bytes, whole->image->pixels, bytes);
    g_assert_cmpuint(tiled->image->classes, ==, whole->image->classes);
  }
  if (whole->table != NULL) {
    const gsize row = whole->table->column_count * sizeof(double);
    g_assert_cmpmem(tiled->table->cells, tiled->table->row_count * row, whole->table->cells,
                    whole->table->row_count * row);
  }
}

static void compare(const EspGraph *graph, EspImage *image, guint64 bytes) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) whole = esp_evaluate_graph(runner, graph, image, NULL, &error);
  g_assert_no_error(error);
  g_autoptr(GPtrArray) tiled = run_tiled(graph, image, bytes, NULL, &error);
  g_assert_no_error(error);
  for (guint i = 0; i < whole->len; i++)
    assert_same_result(tiled->pdata[i], whole->pdata[i]);
}

static EspGraph *parse(const char *chain) {
  g_autoptr(GError) error = NULL;
  EspGraph *graph = esp_chain_parse(chain, esp_operators(), &error);
  g_assert_no_error(error);
  return graph;
}

/* Gives an operator random wires and parameters. */
typedef struct {
  EspGraph *graph;
  EspImage *image;
  EspRandom random;
  gboolean defaults; /* parameters stay as they are */
} Builder;

static Builder begin_graph(EspGraph *graph, EspImage *image, guint64 seed) {
  esp_graph_add(graph, &esp_operator_input);
  return (Builder){graph, image, {seed}};
}

/* Mostly one of the very type that the socket has. */
static EspOutlet pick_outlet(Builder *builder, const EspNode *node, guint socket) {
  EspOutlet found = {0};
  for (guint i = builder->graph->nodes->len; i-- > 0;) {
    EspNode *source = builder->graph->nodes->pdata[i];
    const guint ports = esp_operator_count_outputs(source->op);
    const EspOutlet outlet = {source, esp_random_below(&builder->random, ports)};
    if (ports == 0 || !esp_graph_can_connect(outlet, node, socket, NULL))
      continue;
    if (esp_outlet_type(outlet) != esp_operator_get_socket(node->op, socket).type &&
        esp_random_chance(&builder->random, 0.9))
      continue;
    found = outlet;
    if (esp_random_chance(&builder->random, 0.5))
      break;
  }
  return found;
}

static float pick_value(const EspParam *param, EspRandom *random) {
  guint choices = 0;
  while (param->type == ESP_PARAM_CHOICE && param->choices[choices].id != NULL)
    choices++;
  if (choices > 0)
    return (float)esp_random_below(random, choices);
  const float low = param->slider.minimum;
  const float high = MIN(param->slider.maximum, param->type == ESP_PARAM_INTEGER ? 30 : 200);
  const float value = low + (high - low) * (float)esp_random_unit(random);
  if (param->type == ESP_PARAM_SIZE)
    return (float)((guint)value | 1);
  return param->type == ESP_PARAM_INTEGER ? floorf(value) : value;
}

static void pick_params(Builder *builder, EspNode *node) {
  for (guint i = 0; !builder->defaults && node->op->params[i].id != NULL; i++) {
    const EspParam *param = &node->op->params[i];
    if (!esp_param_is_number(param) && param->type != ESP_PARAM_CHOICE)
      continue;
    const EspOutlet driver = esp_operator_get_socket(node->op, ESP_PARAM_SOCKET(i)).id != NULL
                                 ? pick_outlet(builder, node, ESP_PARAM_SOCKET(i))
                                 : (EspOutlet){0};
    if (driver.node != NULL && esp_random_chance(&builder->random, 0.2))
      g_assert_true(esp_graph_connect(driver, node, ESP_PARAM_SOCKET(i), NULL));
    else if (esp_random_chance(&builder->random, 0.7))
      g_assert_true(
          esp_node_set(node, i, &(EspParamValue){pick_value(param, &builder->random)}, NULL));
  }
}

/* Or NULL if the operator refuses what it was given, or makes the image much larger. */
static EspNode *try_node(Builder *builder, const EspOperator *op) {
  EspNode *node = esp_graph_add(builder->graph, op);
  for (guint i = 0; op->inputs[i].id != NULL; i++) {
    const EspOutlet source = pick_outlet(builder, node, i);
    if (source.node != NULL &&
        (!op->inputs[i].optional || esp_random_chance(&builder->random, 0.5)))
      g_assert_true(esp_graph_connect(source, node, i, NULL));
  }
  pick_params(builder, node);
  g_autoptr(EspResult) result =
      esp_evaluate_outlet(runner, (EspOutlet){node}, builder->image, NULL, NULL);
  if (result != NULL &&
      (result->image == NULL || measure_plane(result->image) <= 3 * measure_plane(builder->image)))
    return node;
  esp_graph_remove(builder->graph, node);
  return NULL;
}

static EspNode *add_node(Builder *builder, const EspOperator *op) {
  EspNode *node = NULL;
  for (guint tries = 0; node == NULL && tries < 100; tries++)
    node = try_node(builder, op);
  g_assert_nonnull(node);
  return node;
}

static void add_outputs(EspGraph *graph, EspNode *node) {
  for (guint port = 0; node->op->outputs[port].id != NULL; port++)
    g_assert_true(esp_graph_connect((EspOutlet){node, port},
                                    esp_graph_add(graph, &esp_operator_output), 0, NULL));
}

/* The first trial has less room than one plane takes, so nothing can have been held whole. */
static void test_operator(gconstpointer data) {
  static const guint sizes[TRIALS][2] = {{75, 611},  {45, 131}, {131, 45},
                                         {1301, 19}, {1, 77},   {33, 9}};
  for (guint trial = 0; trial < TRIALS; trial++) {
    g_autoptr(EspImage) image = make_image(sizes[trial][0], sizes[trial][1], 3, trial);
    g_autoptr(EspGraph) graph = esp_graph_new();
    Builder builder = begin_graph(graph, image, trial);
    builder.defaults = TRUE;
    add_node(&builder, esp_operator("components"));
    add_node(&builder, esp_operator("count"));
    builder.defaults = trial == 0;
    add_outputs(graph, add_node(&builder, data));
    compare(graph, image, trial == 0 ? measure_plane(image) * 9 / 10 : AMPLE);
  }
}

static void test_random_graphs(void) {
  for (guint seed = 0; seed < (g_test_thorough() ? 25 * GRAPHS : GRAPHS); seed++) {
    g_autoptr(EspImage) image = make_image(37 + seed % 41, 139 - seed % 41, seed % 2 * 2 + 1, seed);
    g_autoptr(EspStack) stack = esp_stack_new();
    esp_stack_append(stack, image);
    g_autoptr(EspGraph) graph = esp_test_random_graph(seed, 16, stack);
    compare(graph, image, 16 * measure_plane(image));
  }
}

/* With little room, so that bands move to the host and back. */
static void test_chains(void) {
  static const char *const chains[] = {
      "gaussian 3 | standardise | top-hat 21 | standardise | hessian 2 | equalise | add b=input",
      "gaussian 2 | mean | threshold level=mean | fill-holes | split | filter-objects 9 | count",
      "gaussian 2 | otsu | split | measure image=input",
      "gaussian 1 | watershed depth=0.01",
      "threshold 0.3 | skeleton | distance",
      "threshold -1 | distance",
      "threshold 2 | components | measure",
      "resize 0.125 | gaussian 4 | resize width=203 height=467 method=cubic | subtract b=input",
      "resize width=203 height=1",
      "resize 2.7 method=cubic | crop 301 555 77 90",
      "gaussian 2 | flip vertical | subtract b=gaussian",
      "sobel | flip diagonal | dilate 5 | rotate 90 | rotate 180 | rotate 270",
      "rotate 45 | gaussian 1 | rotate -123.4 keep nearest",
      "range | gaussian sigma=range size=9",
  };
  g_autoptr(EspImage) image = make_image(203, 467, 1, 1);
  for (gsize i = 0; i < G_N_ELEMENTS(chains); i++) {
    g_test_message("%s", chains[i]);
    g_autoptr(EspGraph) graph = parse(chains[i]);
    compare(graph, image, measure_plane(image) / 3);
  }
}

/* One line winds up and down the whole image, so water crosses each seam many times. */
static void test_winding_flood(void) {
  g_autoptr(EspImage) image = esp_image_new(21, 301, 1);
  for (guint y = 0; y < image->height; y++)
    for (guint x = 0; x < image->width; x++)
      image->pixels[y * image->width + x] = x % 2 == 0 || y == (x % 4 == 1 ? 300 : 0) ? 0.75f : 0;
  image->pixels[0] = 0.625f;
  g_autoptr(EspGraph) graph = parse("watershed mask=input depth=0.01");
  compare(graph, image, measure_plane(image) / 2);
  g_autoptr(GPtrArray) results = run_tiled(graph, image, measure_plane(image) / 2, NULL, NULL);
  g_assert_cmpfloat(((const EspResult *)results->pdata[0])->number, ==, 1);
}

static void test_refusal(void) {
  g_autoptr(EspImage) image = make_image(203, 467, 1, 1);
  g_autoptr(EspGraph) graph = parse("negative | average 301");
  g_autoptr(GError) error = NULL;
  g_assert_null(run_tiled(graph, image, measure_plane(image) / 3, NULL, &error));
  g_assert_error(error, ESP_ERROR, ESP_ERROR_TOO_LARGE);
  esp_assert_contains(error->message, "“average”");
  esp_assert_contains(error->message, "KiB at once");
}

static void test_cancel(void) {
  g_autoptr(EspImage) image = make_image(45, 131, 1, 1);
  g_autoptr(EspGraph) graph = parse("standardise | components");
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_autoptr(GError) error = NULL;
  g_cancellable_cancel(cancellable);
  g_assert_null(run_tiled(graph, image, AMPLE, cancellable, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void test_shelf(void) {
  EspRandom random = {1};
  guint32 row[97];
  guint32 part[G_N_ELEMENTS(row)];
  EspShelf *shelf = esp_shelf_new(G_N_ELEMENTS(row), 1);
  for (guint trial = 0; trial < 200; trial++) {
    for (guint x = 0; x < G_N_ELEMENTS(row); x++)
      row[x] = x == 0 || esp_random_chance(&random, trial / 200.0) ? x + trial : row[x - 1];
    esp_shelf_put(shelf, 0, row);
    g_assert_cmpuint(esp_shelf_get_bytes(shelf), <=, trial < 10 ? sizeof row / 3 : sizeof row);
    const guint left = esp_random_below(&random, G_N_ELEMENTS(row));
    const guint length = 1 + esp_random_below(&random, G_N_ELEMENTS(row) - left);
    esp_shelf_get(shelf, 0, left, left + length, part);
    g_assert_cmpmem(part, length * sizeof *row, row + left, length * sizeof *row);
  }
  esp_shelf_drop(shelf, 0);
  g_assert_cmpuint(esp_shelf_get_bytes(shelf), ==, 0);
  esp_shelf_free(shelf);
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/shelf", test_shelf);
  for (EspCatalog op = esp_operators(); *op != NULL; op++) {
    g_autofree char *path = g_strconcat("/operators/", (*op)->id, NULL);
    if ((*op)->category != ESP_CATEGORY_TERMINAL)
      g_test_add_data_func(path, *op, test_operator);
  }
  g_test_add_func("/chains", test_chains);
  g_test_add_func("/random-graphs", test_random_graphs);
  g_test_add_func("/winding-flood", test_winding_flood);
  g_test_add_func("/refusal", test_refusal);
  g_test_add_func("/cancel", test_cancel);
  runner = esp_test_runner();
  const int status = g_test_run();
  esp_runner_free(runner);
  return status;
}
