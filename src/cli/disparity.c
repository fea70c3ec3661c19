#include <glib/gi18n.h>

#include "cli/command.h"
#include "cli/outputs.h"
#include "codec/encoder.h"
#include "geometry/pair.h"
#include "image/format.h"
#include "image/io.h"

static char *output;
static int largest = 64;
static int least;
static gboolean confirmed_only;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, N_("Where to write the map"), N_("FILE")},
    {"largest", 0, 0, G_OPTION_ARG_INT, &largest,
     N_("The disparity of the nearest things; 64 by default"), N_("PIXELS")},
    {"least", 0, 0, G_OPTION_ARG_INT, &least, N_("That of the farthest; 0 by default"),
     N_("PIXELS")},
    {"confirmed", 0, 0, G_OPTION_ARG_NONE, &confirmed_only,
     N_("Write 0 where the two pictures disagree"), NULL},
    G_OPTION_ENTRY_NULL,
};

static gboolean check_output(const EspInvocation *invocation, GError **error) {
  if (output == NULL)
    return esp_cli_wrong_call(error, _("Name the map with -o, such as disparity.tif"));
  for (guint i = 0; i < invocation->count; i++)
    if (esp_cli_is_same_file(output, invocation->arguments[i]))
      return esp_cli_wrong_call(error, _("The map would replace one of the pictures"));
  return esp_image_check_destination_with_encoder(output, error);
}

/* Returns the share of the pixels that are confirmed. */
static double finish_map(EspImage *map, const EspImage *confirmed) {
  const gboolean in_pixels = esp_format_for_name(output) == &esp_format_tiff;
  double count = 0;
  for (gsize i = 0; i < esp_image_area(map); i++) {
    count += confirmed->pixels[i];
    if (!in_pixels)
      map->pixels[i] = (map->pixels[i] - (float)least) / (float)(largest - least);
    if (confirmed_only && confirmed->pixels[i] == 0)
      map->pixels[i] = 0;
  }
  map->depth = in_pixels ? 32 : 16;
  return count / (double)esp_image_area(map);
}

static gboolean run(const EspInvocation *invocation, GError **error) {
  if (least >= largest)
    return esp_cli_wrong_call(error, _("--largest must be above --least"));
  g_autoptr(EspGraph) pipeline = esp_pair_make_pipeline(largest, least, error);
  if (pipeline == NULL)
    return esp_cli_blame_call(error);
  g_autoptr(EspImage) pair =
      check_output(invocation, error)
          ? esp_pair_load(invocation->arguments[0], invocation->arguments[1], error)
          : NULL;
  g_autoptr(EspRunner) runner = pair != NULL ? esp_cli_open_runner(invocation, error) : NULL;
  g_autoptr(GPtrArray) results =
      runner != NULL ? esp_evaluate_graph(runner, pipeline, pair, NULL, error) : NULL;
  if (results == NULL)
    return FALSE;
  EspImage *map = ((const EspResult *)results->pdata[0])->image;
  const double share = finish_map(map, ((const EspResult *)results->pdata[1])->image);
  g_autoptr(EspEncoder) encoder = esp_encoder_new(esp_runner_get_device(runner));
  if (!esp_image_save_with(map, output, &(EspSaveOptions){.encoder = encoder}, error))
    return FALSE;
  if (share < 0.5)
    g_printerr(_("Only %.0f%% of the pixels are confirmed. Check that the pair is rectified, that "
                 "the left picture comes first, and that --largest is enough.\n"),
               100 * share);
  if (invocation->json) {
    g_autoptr(EspJson) json = esp_json_new();
    esp_json_begin_object(json, NULL);
    esp_json_add_path(json, "output", output);
    esp_json_add_number(json, "confirmed", share);
    esp_cli_add_device(json, runner);
    esp_json_print(json);
  }
  return TRUE;
}

const EspCommand esp_command_disparity = {
    .name = "disparity",
    .usage = N_("LEFT RIGHT -o FILE.tif"),
    .summary = N_("Match a rectified pair of pictures"),
    .details = N_("A TIFF holds the left picture's disparities as floats, in pixels. Any other "
                  "format\nruns from black at --least to white at --largest.\n"),
    .fewest_arguments = 2,
    .most_arguments = 2,
    .options = options,
    .run = run,
};
