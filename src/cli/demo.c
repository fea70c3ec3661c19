#include <glib/gi18n.h>

#include "cli/command.h"
#include "evolve/lawn.h"
#include "fingerprint/synthetic.h"

static struct {
  gboolean prints;
  char *fingers;
  char *impressions;
  char *seed;
} options;

static gboolean write_prints(const EspInvocation *invocation, GError **error) {
  const char *folder = invocation->arguments[0];
  guint64 fingers = ESP_DEMO_FINGERS;
  guint64 impressions = ESP_DEMO_IMPRESSIONS;
  guint64 seed = 1;
  if (!esp_cli_parse_whole("--fingers", options.fingers, 1, 100000, &fingers, error) ||
      !esp_cli_parse_whole("--impressions", options.impressions, 1, 100, &impressions, error) ||
      !esp_cli_parse_whole("--seed", options.seed, 0, G_MAXUINT64, &seed, error) ||
      !esp_synthetic_prints_write(folder, fingers, impressions, seed, NULL, error))
    return FALSE;
  g_autofree char *name = g_filename_display_name(folder);
  if (invocation->json) {
    g_autoptr(EspJson) json = esp_json_new();
    esp_json_begin_object(json, NULL);
    esp_json_add_text(json, "prints", name);
    esp_json_print(json);
    return TRUE;
  }
  g_autofree char *quoted = g_shell_quote(name);
  g_print(_("Wrote synthetic fingerprints. Next:\n"
            "  espalier-cli fingerprint evaluate %s\n"),
          quoted);
  return TRUE;
}

static gboolean run(const EspInvocation *invocation, GError **error) {
  if (options.prints)
    return write_prints(invocation, error);
  if (options.fingers != NULL || options.impressions != NULL || options.seed != NULL)
    return esp_cli_wrong_call(error, _("--fingers, --impressions and --seed need --prints"));
  const char *folder = invocation->arguments[0];
  if (!esp_lawn_write(folder, error))
    return FALSE;
  g_autofree char *name = g_filename_display_name(folder);
  g_autofree char *images = g_build_filename(name, "images", NULL);
  g_autofree char *masks = g_build_filename(name, "masks", NULL);
  if (invocation->json) {
    g_autoptr(EspJson) json = esp_json_new();
    esp_json_begin_object(json, NULL);
    esp_json_add_text(json, "images", images);
    esp_json_add_text(json, "masks", masks);
    esp_json_print(json);
    return TRUE;
  }
  g_autofree char *quoted_images = g_shell_quote(images);
  g_autofree char *quoted_masks = g_shell_quote(masks);
  g_print(_("Wrote synthetic pictures of a lawn, and masks of the weeds in half of them. Next:\n"
            "  espalier-cli evolve %s %s -o weeds.espalier\n"),
          quoted_images, quoted_masks);
  return TRUE;
}

static const GOptionEntry entries[] = {
    {"prints", 0, 0, G_OPTION_ARG_NONE, &options.prints, N_("Write fingerprints instead")},
    {"fingers", 0, 0, G_OPTION_ARG_STRING, &options.fingers, N_("How many fingers (10)"), "N"},
    {"impressions", 0, 0, G_OPTION_ARG_STRING, &options.impressions,
     N_("How many prints of each finger (4)"), "N"},
    {"seed", 0, 0, G_OPTION_ARG_STRING, &options.seed, N_("Another seed gives other fingers (1)"),
     "N"},
    {NULL},
};

const EspCommand esp_command_demo = {
    .name = "demo",
    .usage = N_("DIR"),
    .summary = N_("Write a synthetic lawn or fingerprints, to try the other commands on"),
    .details = N_("The pictures go into DIR/images, and masks for half of them into DIR/masks.\n"
                  "Prints go into DIR itself, as FINGER_N.png.\n"),
    .fewest_arguments = 1,
    .most_arguments = 1,
    .options = entries,
    .run = run,
};
