#include <glib/gi18n.h>

#include "cli/command.h"
#include "cli/outputs.h"
#include "cli/profile.h"
#include "codec/encoder.h"
#include "graph/chain.h"
#include "graph/export.h"
#include "image/files.h"
#include "image/format.h"
#include "image/io.h"
#include "image/overlay.h"
#include "image/pages.h"
#include "ops/catalog.h"
#include "text.h"

static char *output_path;
static char *depth;
static char *quality;
static char *ratio;
static gboolean overlay;
static EspSaveOptions saving;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output_path,
     N_("Write the result here, in the format of its extension"), N_("OUT")},
    {"depth", 0, 0, G_OPTION_ARG_STRING, &depth,
     N_("Bits a sample, if not the input's; float is for TIFF"), "8|16|float"},
    {"quality", 0, 0, G_OPTION_ARG_STRING, &quality, N_("Of a JPEG, from 1 to 100"), "N"},
    ESP_CLI_RATIO(ratio),
    {"overlay", 0, 0, G_OPTION_ARG_NONE, &overlay, N_("Write the mask as drawn over the input")},
    ESP_CLI_PROFILE,
    G_OPTION_ENTRY_NULL,
};

static gboolean check_table_destination(GError **error) {
  g_autofree char *lower = g_ascii_strdown(output_path, -1);
  if (!g_str_has_suffix(lower, ".csv"))
    return esp_cli_wrong_call(error, _("The chain ends in a table; end the name with .csv"));
  return esp_files_check_writable(output_path, error);
}

static gboolean check_output(EspPortType type, const char *input, GError **error) {
  const gboolean gives_number = type == ESP_PORT_NUMBER;
  if (!esp_save_options_parse(&saving, depth, quality, error) ||
      !esp_save_options_parse_ratio(&saving, ratio, error))
    return esp_cli_blame_call(error);
  if (overlay && (gives_number || type == ESP_PORT_TABLE))
    return esp_cli_wrong_call(error, _("An overlay shows a mask; end the chain with one"));
  if (gives_number && output_path != NULL)
    g_printerr(_("The chain ends in a number, which is printed; no file is written.\n"));
  if (gives_number || (type == ESP_PORT_TABLE && output_path == NULL))
    return TRUE;
  if (output_path == NULL)
    return esp_cli_wrong_call(error, _("The chain ends in an image; name a file for it with -o"));
  if (!esp_cli_spare_input(output_path, input, error))
    return FALSE;
  if (type == ESP_PORT_TABLE)
    return check_table_destination(error);
  return esp_image_check_destination_with_encoder(output_path, error) &&
         (esp_save_options_check(&saving, output_path, error) || esp_cli_blame_call(error));
}

static gboolean save_image(const EspImage *input, const EspImage *image, GError **error) {
  g_autoptr(EspImage) drawn = overlay ? esp_overlay_draw(input, image, error) : NULL;
  return (!overlay || drawn != NULL) &&
         esp_image_save_with(overlay ? drawn : image, output_path, &saving, error);
}

static gboolean save(const EspImage *input, const EspResult *result, GError **error) {
  if (result->image != NULL)
    return save_image(input, result->image, error);
  return result->table == NULL || output_path == NULL ||
         esp_table_save(result->table, output_path, error);
}

static void print_plainly(const EspResult *result) {
  if (result->type == ESP_PORT_NUMBER) {
    g_autofree char *number = esp_text_from_float(result->number);
    g_print("%s\n", number);
  } else if (result->table != NULL && output_path == NULL) {
    g_autofree char *csv = esp_table_to_csv(result->table);
    g_print("%s", csv);
  }
}

static void report(const EspInvocation *invocation, const EspRunner *runner,
                   const EspResult *result) {
  if (!invocation->json) {
    print_plainly(result);
    return;
  }
  g_autoptr(EspJson) json = esp_json_new();
  esp_json_begin_object(json, NULL);
  if (result->table != NULL) {
    esp_json_add_text(json, "output", output_path);
    esp_json_add_table(json, "rows", result->table);
  } else if (result->image == NULL) {
    esp_json_add_number(json, "value", result->number);
  } else {
    esp_json_add_text(json, "output", output_path);
    esp_json_add_count(json, "width", result->image->width);
    esp_json_add_count(json, "height", result->image->height);
    esp_json_add_count(json, "channels", result->image->channels);
    if (result->image->objects)
      esp_json_add_count(json, "objects", result->image->classes - 1);
  }
  esp_cli_add_device(json, runner);
  esp_cli_add_profile(json);
  esp_json_print(json);
}

static gboolean run(const EspInvocation *invocation, GError **error) {
  const char *input = invocation->arguments[1];
  g_autofree char *chain = g_utf8_make_valid(invocation->arguments[0], -1);
  g_autoptr(EspGraph) graph = esp_chain_parse(chain, esp_operators(), error);
  if (graph == NULL || !esp_graph_check(graph, error))
    return esp_cli_blame_call(error);
  g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(graph);
  EspNode *output = outputs->pdata[0];
  if (!check_output(esp_outlet_type(output->sources[0]), input, error))
    return FALSE;
  g_autoptr(EspImage) image = esp_image_load(input, error);
  if (image == NULL)
    return FALSE;
  const guint pages = esp_pages_count(input);
  if (pages > 1)
    g_printerr(ngettext("The file has %u page, and this is the first; end its name with #2 for the "
                        "next, or use “run” for all.\n",
                        "The file has %u pages, and this is the first; end its name with #2 for "
                        "the next, or use “run” for all.\n",
                        pages),
               pages);

  g_autoptr(EspRunner) runner = esp_cli_open_runner(invocation, error);
  if (runner == NULL)
    return FALSE;
  g_autoptr(EspEncoder) encoder = saving.encoder = esp_encoder_new(esp_runner_get_device(runner));
  esp_cli_begin_profile();
  g_autoptr(EspResult) result =
      esp_evaluate_outlet(runner, (EspOutlet){output, 0}, image, NULL, error);
  if (result == NULL)
    return FALSE;
  esp_cli_end_profile(esp_runner_get_device(runner));
  if (!save(image, result, error))
    return FALSE;
  if (!overlay && esp_outlet_gives_mask(output->sources[0]) &&
      esp_save_is_lossy(esp_format_for_name(output_path), &saving))
    g_printerr(saving.ratio > 0 ? _("A ratio blurs a mask's edges; without one they are kept.\n")
                                : _("JPEG blurs a mask's edges; PNG would keep them.\n"));
  report(invocation, runner, result);
  return TRUE;
}

const EspCommand esp_command_apply = {
    .name = "apply",
    .usage = N_("CHAIN IN -o OUT"),
    .summary = N_("Run a chain of operators, typed in place, on one image"),
    .details =
        N_("Steps are parted by “|”, so put the chain in quotes. A value may name an earlier\n"
           "step, or “input”. A chain that ends in a number prints it, and needs no -o.\n"
           "One that ends in a table writes it to a .csv file, or prints it without -o.\n\n"
           "Examples:\n"
           "  espalier-cli apply 'gaussian sigma=2 | sobel' in.png -o edges.png\n"
           "  espalier-cli apply 'mean | threshold level=mean' in.png -o mask.png\n"
           "  espalier-cli apply 'otsu | split | measure image=input' in.png -o cells.csv\n"
           "  espalier-cli apply mean in.png\n"),
    .fewest_arguments = 2,
    .most_arguments = 2,
    .options = options,
    .run = run,
};
