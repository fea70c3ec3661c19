#include <glib/gi18n.h>

#include "cli/command.h"
#include "cli/progress.h"
#include "evolve/lawn.h"
#include "face/synthetic.h"
#include "fingerprint/synthetic.h"
#include "geometry/diorama.h"
#include "geometry/polygons.h"
#include "geometry/pose-synthetic.h"

static struct {
  gboolean prints;
  char *fingers;
  char *impressions;
  gboolean faces;
  char *people;
  char *shots;
  gboolean stereo;
  gboolean pose;
  gboolean lines;
  char *seed;
} options;

/* `command` is what to try next. */
static void report(const EspInvocation *invocation, const char *key, const char *message,
                   const char *command) {
  g_autofree char *name = g_filename_display_name(invocation->arguments[0]);
  if (invocation->json) {
    g_autoptr(EspJson) json = esp_json_new();
    esp_json_begin_object(json, NULL);
    esp_json_add_text(json, key, name);
    esp_json_print(json);
    return;
  }
  g_autofree char *quoted = g_shell_quote(name);
  g_print("%s\n  espalier-cli %s %s\n", message, command, quoted);
}

static gboolean write_prints(const EspInvocation *invocation, guint64 seed, GError **error) {
  guint64 fingers = ESP_DEMO_FINGERS;
  guint64 impressions = ESP_DEMO_IMPRESSIONS;
  if (!esp_cli_parse_whole("--fingers", options.fingers, 1, 100000, &fingers, error) ||
      !esp_cli_parse_whole("--impressions", options.impressions, 1, 100, &impressions, error) ||
      !esp_synthetic_prints_write(invocation->arguments[0], fingers, impressions, seed, NULL,
                                  error))
    return FALSE;
  report(invocation, "prints", _("Wrote synthetic fingerprints. Next:"), "fingerprint evaluate");
  return TRUE;
}

static gboolean write_faces(const EspInvocation *invocation, guint64 seed, GError **error) {
  guint64 people = ESP_DEMO_PEOPLE;
  guint64 shots = ESP_DEMO_SHOTS;
  g_autoptr(GTimer) timer = g_timer_new();
  const EspLoading loading = {NULL, esp_cli_show_loading, timer};
  if (!esp_cli_parse_whole("--people", options.people, 1, 100000, &people, error) ||
      !esp_cli_parse_whole("--shots", options.shots, 1, 1000, &shots, error) ||
      !esp_synthetic_faces_write(invocation->arguments[0], people, shots, seed, &loading, error))
    return FALSE;
  esp_progress_end();
  report(invocation, "faces", _("Wrote synthetic faces. Next:"), "face evaluate");
  return TRUE;
}

static gboolean write_views(const EspInvocation *invocation, GError **error) {
  g_autoptr(GTimer) timer = g_timer_new();
  if (!esp_diorama_write_demo(invocation->arguments[0],
                              &(EspLoading){NULL, esp_cli_show_loading, timer}, error))
    return FALSE;
  esp_progress_end();
  report(invocation, "stereo", _("Wrote synthetic views of a scene, and their cameras. Next:"),
         "stereo -o scene.ply");
  return TRUE;
}

static gboolean write_scans(const EspInvocation *invocation, guint64 seed, GError **error) {
  if (!esp_synthetic_scans_write(invocation->arguments[0], seed, NULL, error))
    return FALSE;
  const char *message = _("Wrote a synthetic part, range images of it and their true poses. Next:");
  g_autofree char *name = g_filename_display_name(invocation->arguments[0]);
  g_autofree char *quoted = g_shell_quote(name);
  if (invocation->json)
    report(invocation, "pose", message, "pose");
  else
    g_print("%s\n  espalier-cli pose %s/" ESP_DEMO_PART " %s/scan-1.png --overlay found.png\n",
            message, quoted, quoted);
  return TRUE;
}

static gboolean write_polygons(const EspInvocation *invocation, guint64 seed, GError **error) {
  if (!esp_polygons_write(invocation->arguments[0], seed, NULL, error))
    return FALSE;
  g_autofree char *name = g_filename_display_name(invocation->arguments[0]);
  g_autofree char *first = g_build_filename(name, "polygons-1.png", NULL);
  g_autofree char *quoted = g_shell_quote(first);
  if (invocation->json)
    report(invocation, "lines", NULL, NULL);
  else
    g_print(_("Wrote synthetic polygons, and their true sides. Next:\n"
              "  espalier-cli lines %s -o found.csv -o overlay.png\n"),
            quoted);
  return TRUE;
}

static gboolean check_options(GError **error) {
  if (options.prints + options.faces + options.stereo + options.pose + options.lines > 1)
    return esp_cli_wrong_call(error,
                              _("Choose one of --prints, --faces, --lines, --stereo and --pose"));
  if (!options.prints && (options.fingers != NULL || options.impressions != NULL))
    return esp_cli_wrong_call(error, _("--fingers and --impressions need --prints"));
  if (!options.faces && (options.people != NULL || options.shots != NULL))
    return esp_cli_wrong_call(error, _("--people and --shots need --faces"));
  if (!options.prints && !options.faces && !options.pose && !options.lines && options.seed != NULL)
    return esp_cli_wrong_call(error, _("--seed needs --prints, --faces, --lines or --pose"));
  return TRUE;
}

static gboolean run(const EspInvocation *invocation, GError **error) {
  guint64 seed = 1;
  if (!check_options(error) ||
      !esp_cli_parse_whole("--seed", options.seed, 0, G_MAXUINT64, &seed, error))
    return FALSE;
  if (options.prints)
    return write_prints(invocation, seed, error);
  if (options.faces)
    return write_faces(invocation, seed, error);
  if (options.stereo)
    return write_views(invocation, error);
  if (options.pose)
    return write_scans(invocation, seed, error);
  if (options.lines)
    return write_polygons(invocation, seed, error);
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
    {"faces", 0, 0, G_OPTION_ARG_NONE, &options.faces, N_("Write faces instead")},
    {"people", 0, 0, G_OPTION_ARG_STRING, &options.people, N_("How many people (12)"), "N"},
    {"shots", 0, 0, G_OPTION_ARG_STRING, &options.shots, N_("How many faces of each person (8)"),
     "N"},
    {"stereo", 0, 0, G_OPTION_ARG_NONE, &options.stereo,
     N_("Write views of a scene and their cameras instead")},
    {"pose", 0, 0, G_OPTION_ARG_NONE, &options.pose,
     N_("Write a mesh and range images of it instead")},
    {"lines", 0, 0, G_OPTION_ARG_NONE, &options.lines,
     N_("Write noisy polygons and their sides instead")},
    {"seed", 0, 0, G_OPTION_ARG_STRING, &options.seed,
     N_("Another seed gives other fingers, people, shapes or poses (1)"), "N"},
    {NULL},
};

const EspCommand esp_command_demo = {
    .name = "demo",
    .usage = N_("DIR"),
    .summary = N_("Write a synthetic lawn, prints, faces or shapes, to try the other commands on"),
    .details = N_(
        "The pictures go into DIR/images, and masks for half of them into DIR/masks.\n"
        "Prints go into DIR itself, as FINGER_N.png, and faces into a folder for each person.\n"),
    .fewest_arguments = 1,
    .most_arguments = 1,
    .options = entries,
    .run = run,
};
