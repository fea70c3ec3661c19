#include <math.h>
#include <stdio.h>

#include "errors.h"
#include "graph/project.h"
#include "ops/catalog.h"
#include "random.h"
#include "support.h"

static EspProject *load(const char *path) {
  g_autoptr(GError) error = NULL;
  EspProject *project = esp_project_load(path, esp_operators(), &error);
  g_assert_no_error(error);
  return project;
}

/* Files that people have saved must always open: never edit the sample. */
static void test_version_1(void) {
  const char *path = g_test_get_filename(G_TEST_DIST, "graph", "version-1.espalier", NULL);
  g_autoptr(EspProject) project = load(path);
  g_assert_true(esp_graph_check(project->graph, NULL));
  const EspNode *grown = esp_graph_find(project->graph, "grown");
  const EspNode *curve = esp_graph_find(project->graph, "curve");
  const EspNode *classify = esp_graph_find(project->graph, "classify");
  g_assert_cmpfloat(esp_graph_find(project->graph, "input")->y, ==, -12.5);
  g_assert_cmpstr(grown->group, ==, "Stage 1");
  g_assert_cmpfloat(grown->values[0].number, ==, 5);
  g_assert_cmpstr(grown->op->params[1].choices[(int)grown->values[1].number].id, ==, "disc");
  g_assert_cmpuint(curve->sources[0].port, ==, 2);
  g_assert_cmpfloat(curve->values[0].curve->values[4], ==, 1e-7f);
  g_assert_cmpstr(classify->sources[ESP_PARAM_SOCKET(0)].node->id, ==, "mean");
  g_assert_true(g_str_has_suffix(project->images[0], "/graph/pictures/a.png"));
  g_assert_true(g_str_has_suffix(project->masks, "/tests/masks"));
}

/* Any bits that make a finite float, or as often a short decimal. */
static float draw_float(EspRandom *random) {
  const guint32 bits = (guint32)esp_random_next(random);
  float number = 0;
  memcpy(&number, &bits, sizeof number);
  if (isfinite(number) && esp_random_chance(random, 0.5))
    return number;
  return (float)(bits % 40) * powf(10, (float)esp_random_below(random, 24) - 12);
}

static EspParamValue draw_value(const EspParam *param, EspRandom *random) {
  if (param->type == ESP_PARAM_TEXT)
    return (EspParamValue){.text = g_strdup_printf("“草” \"%u\"", esp_random_below(random, 99))};
  if (param->type == ESP_PARAM_MATRIX)
    return (EspParamValue){.text = g_strdup_printf("1.5,-2,%u", esp_random_below(random, 99))};
  if (param->type != ESP_PARAM_CURVE)
    return (EspParamValue){param->type == ESP_PARAM_FLOAT ? draw_float(random)
                                                          : (float)esp_random_below(random, 4)};
  const guint points = 1 + esp_random_below(random, 5);
  EspCurve *curve = esp_curve_new(points, 1 + esp_random_below(random, 3));
  for (gsize i = 0; i < esp_curve_index(curve, points); i++)
    curve->values[i] = i % (curve->channels + 1) == 0 ? (float)i / 7 : draw_float(random);
  return (EspParamValue){.curve = curve};
}

/* Values and wires that are not legal are refused, and so left out. */
static EspGraph *draw_graph(EspRandom *random) {
  guint operators = 0;
  while (esp_operators()[operators] != NULL)
    operators++;
  EspGraph *graph = esp_graph_new();
  const guint count = esp_random_below(random, 30);
  for (guint n = 0; n < count; n++) {
    EspNode *node = esp_graph_add(graph, esp_operators()[esp_random_below(random, operators)]);
    for (guint i = 0; node->op->params[i].id != NULL; i++) {
      g_auto(EspParamValue) value = draw_value(&node->op->params[i], random);
      esp_node_set(node, i, &value, NULL);
    }
    node->group = n % 3 == 0 ? g_strdup("a\\b\n\"ü\"") : NULL;
    node->collapsed = node->group != NULL && count % 2 == 0;
    node->locked = esp_random_chance(random, 0.3);
    node->bypassed = esp_operator_can_bypass(node->op) && esp_random_chance(random, 0.3);
    node->placed = n % 2 == 0;
    node->x = node->placed ? (float)(esp_random_unit(random) * 4000 - 2000) : 0;
    node->y = node->placed ? (float)n : 0;
  }
  for (guint i = 0; i < 30 * count; i++) {
    EspNode *from = graph->nodes->pdata[esp_random_below(random, count)];
    EspNode *to = graph->nodes->pdata[esp_random_below(random, count)];
    esp_graph_connect((EspOutlet){from, i % ESP_MAX_OUTPUTS}, to, i % ESP_MAX_SOCKETS, NULL);
  }
  return graph;
}

static void assert_same_value(const EspParamValue *a, const EspParamValue *b) {
  g_assert_cmpfloat(a->number, ==, b->number);
  g_assert_cmpstr(a->text, ==, b->text);
  if (a->curve == NULL)
    return;
  g_assert_cmpuint(a->curve->channels, ==, b->curve->channels);
  g_assert_cmpmem(a->curve->values, esp_curve_index(a->curve, a->curve->points) * sizeof(float),
                  b->curve->values, esp_curve_index(b->curve, b->curve->points) * sizeof(float));
}

static void assert_same_node(const EspNode *a, const EspNode *b) {
  g_assert_cmpstr(a->id, ==, b->id);
  g_assert_true(a->op == b->op);
  g_assert_cmpstr(a->group, ==, b->group);
  g_assert_true(a->collapsed == b->collapsed && a->locked == b->locked);
  g_assert_true(a->bypassed == b->bypassed);
  g_assert_true(a->placed == b->placed && a->x == b->x && a->y == b->y);
  for (guint i = 0; a->op->params[i].id != NULL; i++)
    assert_same_value(&a->values[i], &b->values[i]);
  for (guint i = 0; i < ESP_MAX_SOCKETS; i++) {
    const EspNode *first = a->sources[i].node;
    const EspNode *second = b->sources[i].node;
    g_assert_cmpstr(first != NULL ? first->id : NULL, ==, second != NULL ? second->id : NULL);
    g_assert_cmpuint(a->sources[i].port, ==, b->sources[i].port);
  }
}

static void test_round_trips(void) {
  for (guint64 seed = 0; seed < 200; seed++) {
    g_autoptr(EspGraph) graph = draw_graph(&(EspRandom){seed});
    g_autofree char *text = esp_project_to_text(&(EspProject){graph}, "/");
    g_autoptr(GError) error = NULL;
    g_autoptr(EspProject) again = esp_project_from_text(text, -1, "/", esp_operators(), &error);
    g_assert_no_error(error);
    g_assert_cmpuint(again->graph->nodes->len, ==, graph->nodes->len);
    for (guint n = 0; n < graph->nodes->len; n++)
      assert_same_node(graph->nodes->pdata[n], again->graph->nodes->pdata[n]);
    g_autofree char *second_text = esp_project_to_text(again, "/");
    g_assert_cmpstr(second_text, ==, text);
  }
}

static void test_paths_move_with_the_file(void) {
  g_autoptr(EspGraph) graph = esp_graph_new();
  const char *images[] = {esp_test_path("old/work/草 1.png"), NULL};
  const EspProject project = {graph, (GStrv)images, (char *)esp_test_path("old/masks")};
  g_assert_true(esp_project_save(&project, esp_test_path("old/work/a.espalier"), NULL));
  g_assert_no_errno(rename(esp_test_path("old"), esp_test_path("new")));
  g_autoptr(EspProject) moved = load(esp_test_path("new/work/a.espalier"));
  g_assert_cmpstr(moved->images[0], ==, esp_test_path("new/work/草 1.png"));
  g_assert_cmpstr(moved->masks, ==, esp_test_path("new/masks"));
}

static void test_any_path(void) {
  g_autoptr(EspGraph) graph = esp_graph_new();
  for (guint64 seed = 0; seed < 300; seed++) {
    static const char *const parts[] = {" ",  "草", "ש",  "😀",    "\\",   "\"",  "%41",  "#2",
                                        "\n", "\t", "\1", "\x1f", "\x7f", "<b>", "\xe9", "\xff"};
    EspRandom random = {seed};
    g_autoptr(GString) path = g_string_new("/data");
    for (guint i = 0; i < 4; i++)
      g_string_append_printf(path, "%s%s", i % 2 == 0 ? "/" : "",
                             parts[esp_random_below(&random, G_N_ELEMENTS(parts))]);
    const EspProject project = {graph, (char *[]){path->str, NULL}, path->str};
    g_autofree char *text = esp_project_to_text(&project, "/data/a");
    g_assert_true(g_utf8_validate(text, -1, NULL));
    g_autoptr(GError) error = NULL;
    g_autoptr(EspProject) again =
        esp_project_from_text(text, -1, "/data/a", esp_operators(), &error);
    g_assert_no_error(error);
    g_assert_cmpstr(again->images[0], ==, path->str);
    g_assert_cmpstr(again->masks, ==, path->str);
  }
}

static void test_utf_16(void) {
  static const char text[] = "\xef\xbb\xbf{\"version\": 1, \"nodes\": [],\r\n\"masks\": \"/草\"}";
  static const char *const encodings[] = {"UTF-16LE", "UTF-16BE"};
  for (gsize i = 0; i < G_N_ELEMENTS(encodings); i++) {
    gsize size = 0;
    g_autofree char *wide = g_convert(text, -1, encodings[i], "UTF-8", NULL, &size, NULL);
    g_autoptr(EspProject) project = load(esp_test_write("a.espalier", wide, (gssize)size));
    g_assert_cmpstr(project->masks, ==, "/草");
  }
}

/* Apostrophes stand for quotation marks. */
static const char *write_json(const char *text) {
  g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
  return esp_test_write("a.espalier", json, -1);
}

static void test_hand_edited(void) {
  g_autoptr(EspProject) project =
      load(write_json("\xef\xbb\xbf{'nodes': [\r\n{'operator': 'gaussian', 'id': 'g', 'inputs': "
                      "{'image': 'in'}},\r\n"
                      "{'id': 'in', 'operator': 'input'}], 'version': 1}\r\n"));
  const EspNode *node = esp_graph_find(project->graph, "g");
  g_assert_cmpstr(node->sources[0].node->id, ==, "in");
  g_assert_cmpfloat(node->values[0].number, ==, node->op->params[0].initial);
}

#define NODES(list) "{'version': 1, 'nodes': [" list "]}"

static void test_bad_files(void) {
  static const char *const cases[][2] = {
      {"", "pipeline file"},
      {"[1]", "version"},
      {"\x89PNG", "UTF-8"},
      {"{\n'version': 1,\n'nodes': [}", "line 3"},
      {"{'version': 2, 'future': true}", "newer"},
      {"{'version': 1}", "nodes"},
      {NODES("null"), "nodes"},
      {NODES("{'id': 'a'}"), "operator"},
      {NODES("{'id': 'a', 'operator': 'frobnicate'}"), "frobnicate"},
      {NODES("{'id': 'a', 'operator': 'abs', 'input': {}}"), "“input”"},
      {NODES("{'id': 'twin', 'operator': 'abs'}, {'id': 'twin', 'operator': 'abs'}"), "twin"},
      {NODES("{'id': 'a', 'operator': 'abs', 'inputs': {'image': 'ghost'}}"), "ghost"},
      {NODES("{'id': 'a', 'operator': 'abs', 'inputs': {'image': null}}"), "image"},
      {NODES("{'id': 'a', 'operator': 'dilate', 'parameters': {'size': 4}}"), "size"},
      {NODES("{'id': 'a', 'operator': 'add', 'parameters': {'value': 1.0e99}}"), "value"},
      {NODES("{'id': 'a', 'operator': 'curve', 'parameters': {'points': [[0, 1], [1]]}}"),
       "points"},
      {NODES("{'id': 'a', 'operator': 'abs', 'inputs': {'image': 'b'}},"
             "{'id': 'b', 'operator': 'abs', 'inputs': {'image': 'a'}}"),
       "cycle"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    const char *path = write_json(cases[i][0]);
    g_autoptr(GError) error = NULL;
    g_assert_null(esp_project_load(path, esp_operators(), &error));
    esp_assert_contains(error->message, path);
    esp_assert_contains(error->message, cases[i][1]);
  }
}

/* Each slip is made in a file that has one thing to a line. */
static void test_lines(void) {
  static const char good[] = "{\n'version': 1,\n'nodes': [\n"
                             "{'id': 'in', 'operator': 'input', 'group': '[{,\\''},\n"
                             "{\n'id': 'c',\n'operator': 'curve',\n'parameters': {\n"
                             "'points': [[0, 0],\n[1, 1]]\n},\n"
                             "'inputs': {\n'image': 'in'\n}\n},\n"
                             "{\n'id': 'g',\n'operator': 'gaussian',\n"
                             "'parameters': {\n'sigma': 2\n}\n}\n],\n'masks': 'm'\n}\n";
  static const char *const slips[][4] = {
      {"'curve'", "'curv'", "Line 7:", "“curve”"},
      {"[1, 1]", "[1]", "Line 9:", "points"},
      {"'image': 'in'", "'image': 'ni'", "Line 13:", "ni"},
      {"'id': 'g',", "", "Line 16:", "“id” is missing"},
      {"'id': 'g'", "'id': 'c'", "Line 17:", "“c”"},
      {"'id': 'g'", "'di': 'g'", "Line 17:", "“di”"},
      {"'sigma': 2", "'sigma': -2", "Line 20:", "sigma"},
      {"'sigma': 2", "'sigma': 2,5", "line 20", "decimal point"},
      {"'sigma': 2", "'sigma': 2,", "line 20", "remove the comma"},
      {"'sigma': 2", "“sigma”: 2", "line 20", "straight quotes"},
      {"'sigma': 2", "'sigma': 2,\n'sigma': 3", "line 21", "twice"},
      {"'m'\n}", "'m'\n}\n{'version': 1, 'nodes': []}", "line 26", "outside"},
      {"'m'", "'m' # why", "line 24", "comment"},
      {"'m'", "/* {/\n*/ 7 // [", "Line 24:", "masks"},
      {"'m'", "7", "Line 24:", "masks"},
      {"'m'", "'caf\xe9'", "line 24", "UTF-8"},
  };
  g_autoptr(EspProject) project = load(write_json(good));
  for (gsize i = 0; i < 2 * G_N_ELEMENTS(slips); i++) {
    const char *const *slip = slips[i / 2];
    g_autoptr(GString) text = g_string_new(good);
    g_assert_cmpuint(g_string_replace(text, slip[0], slip[1], 0), ==, 1);
    g_string_replace(text, "\n", i % 2 == 0 ? "\n" : "\r\n", 0);
    g_autoptr(GError) error = NULL;
    g_assert_null(esp_project_load(write_json(text->str), esp_operators(), &error));
    esp_assert_contains(error->message, slip[2]);
    esp_assert_contains(error->message, slip[3]);
  }
}

static void test_truncated(void) {
  gsize size = 0;
  g_autofree char *text =
      esp_test_read(g_test_get_filename(G_TEST_DIST, "graph", "version-1.espalier", NULL), &size);
  for (gssize length = 0; length < (gssize)size - 1; length++) {
    g_autoptr(GError) error = NULL;
    g_assert_null(esp_project_from_text(text, length, "/", esp_operators(), &error));
    g_assert_error(error, ESP_ERROR, ESP_ERROR_FORMAT);
  }
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/project/version-1", test_version_1);
  g_test_add_func("/project/round-trips", test_round_trips);
  g_test_add_func("/project/paths-move-with-the-file", test_paths_move_with_the_file);
  g_test_add_func("/project/hand-edited", test_hand_edited);
  g_test_add_func("/project/any-path", test_any_path);
  g_test_add_func("/project/utf-16", test_utf_16);
  g_test_add_func("/project/lines", test_lines);
  g_test_add_func("/project/bad-files", test_bad_files);
  g_test_add_func("/project/truncated", test_truncated);
  return g_test_run();
}
