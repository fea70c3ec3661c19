#include <glib/gi18n.h>

#include "cli/command.h"
#include "evolve/lawn.h"

static gboolean run(const EspInvocation *invocation, GError **error) {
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

const EspCommand esp_command_demo = {
    .name = "demo",
    .usage = N_("DIR"),
    .summary = N_("Write a synthetic lawn with weeds, to try the other commands on"),
    .details = N_("The pictures go into DIR/images, and masks for half of them into DIR/masks.\n"),
    .fewest_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
