#include <glib/gi18n.h>

#include "cli/command.h"
#include "cli/outputs.h"
#include "cli/pipelines.h"
#include "cli/profile.h"
#include "geometry/lines.h"
#include "image/io.h"

static struct {
  GStrv outputs;
  char *pipeline;
  char *sigma;
  char *low;
  char *high;
  char *units;
  char *tolerance;
  char *shortest;
} given;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME_ARRAY, &given.outputs,
     N_("Write a .csv, an .svg or an overlay picture; may be repeated"), N_("FILE")},
    {"sigma", 0, 0, G_OPTION_ARG_STRING, &given.sigma, N_("Smooth by this much (1.2)"),
     N_("PIXELS")},
    {"low", 0, 0, G_OPTION_ARG_STRING, &given.low, N_("An edge goes on above this gradient (1)"),
     "G"},
    {"high", 0, 0, G_OPTION_ARG_STRING, &given.high, N_("An edge starts above this gradient (2.5)"),
     "G"},
    {"units", 0, 0, G_OPTION_ARG_STRING, &given.units,
     N_("Of both: the image's mean gradient, or levels of 0 to 1 a pixel"), "relative|absolute"},
    {"tolerance", 0, 0, G_OPTION_ARG_STRING, &given.tolerance,
     N_("How far from straight a segment may be (1.5)"), N_("PIXELS")},
    {"shortest", 0, 0, G_OPTION_ARG_STRING, &given.shortest, N_("The least length (10)"),
     N_("PIXELS")},
    {"pipeline", 0, 0, G_OPTION_ARG_FILENAME, &given.pipeline,
     N_("Find the segments with this pipeline"), N_("FILE.espalier")},
    ESP_CLI_PROFILE,
    G_OPTION_ENTRY_NULL,
};

/* An option has its parameter's id, and takes the place of a wire. */
static gboolean set_param(EspNode *node, const char *id, const char *text, GError **error) {
  if (text == NULL)
    return TRUE;
  if (node == NULL)
    return esp_cli_wrong_call(error, _("--%s needs a pipeline with a Canny Edges node"), id);
  const guint param = (guint)esp_operator_find_param(node->op, id, NULL);
  g_auto(EspParamValue) value = {0};
  esp_graph_disconnect(node, ESP_PARAM_SOCKET(param));
  return (esp_param_from_text(&node->op->params[param], text, &value, error) &&
          esp_node_set(node, param, &value, error)) ||
         esp_cli_blame_call(error);
}

static gboolean apply_options(const EspGraph *pipeline, GError **error) {
  EspNode *segments = esp_lines_find_segments(pipeline, NULL);
  EspNode *canny = esp_lines_find_canny(segments);
  return set_param(canny, "sigma", given.sigma, error) &&
         set_param(canny, "low", given.low, error) && set_param(canny, "high", given.high, error) &&
         set_param(canny, "units", given.units, error) &&
         set_param(segments, "tolerance", given.tolerance, error) &&
         set_param(segments, "shortest", given.shortest, error);
}

static void report(const EspInvocation *invocation, const EspRunner *runner,
                   const EspTable *table) {
  if (!invocation->json) {
    g_print(ngettext("%u segment\n", "%u segments\n", table->row_count), table->row_count);
    return;
  }
  g_autoptr(EspJson) json = esp_json_new();
  esp_json_begin_object(json, NULL);
  esp_json_add_count(json, "count", table->row_count);
  esp_json_add_table(json, "segments", table);
  esp_cli_add_device(json, runner);
  esp_cli_add_profile(json);
  esp_json_print(json);
}

static gboolean run(const EspInvocation *invocation, GError **error) {
  const char *input = invocation->arguments[0];
  if (given.outputs == NULL && !invocation->json)
    return esp_cli_wrong_call(error, _("Name a file for the segments with -o, or use --json"));
  g_autoptr(EspGraph) pipeline =
      given.pipeline != NULL ? esp_cli_load_pipeline(given.pipeline, esp_lines_find_segments, error)
                             : esp_lines_pipeline_new();
  if (pipeline == NULL || !apply_options(pipeline, error))
    return FALSE;
  for (GStrv path = given.outputs; path != NULL && *path != NULL; path++)
    if (!esp_cli_spare_input(*path, input, error) || !esp_lines_check_destination(*path, error))
      return FALSE;
  g_autoptr(EspImage) image = esp_image_load(input, error);
  g_autoptr(EspRunner) runner = image != NULL ? esp_cli_open_runner(invocation, error) : NULL;
  esp_cli_begin_profile();
  g_autoptr(EspLines) lines =
      runner != NULL ? esp_lines_find(runner, pipeline, image, NULL, error) : NULL;
  if (lines == NULL)
    return FALSE;
  esp_cli_end_profile(esp_runner_get_device(runner));
  for (GStrv path = given.outputs; path != NULL && *path != NULL; path++)
    if (!esp_lines_save(lines, *path, error))
      return FALSE;
  report(invocation, runner, lines->segments);
  return TRUE;
}

const EspCommand esp_command_lines = {
    .name = "lines",
    .usage = N_("IMAGE -o FILE.csv"),
    .summary = N_("Find the straight line segments in an image"),
    .details = N_("The table has x1, y1, x2, y2, length and angle; the centre of the top left\n"
                  "pixel is 0, 0.\n\n"
                  "Example:\n"
                  "  espalier-cli demo --lines shapes\n"
                  "  espalier-cli lines shapes/polygons-1.png -o found.csv -o overlay.png\n"),
    .fewest_arguments = 1,
    .most_arguments = 1,
    .options = options,
    .run = run,
};
