#include "geometry/stereo.h"

#include <glib/gi18n.h>

#include "cli/command.h"
#include "cli/outputs.h"
#include "cli/profile.h"
#include "cli/progress.h"
#include "image/files.h"
#include "text.h"

static struct {
  char *output;
  char *box;
  char *depths;
  char *images;
  char *longest_side;
  char *neighbours;
  char *agreeing;
  char *least_score;
} given;

static const GOptionEntry entries[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &given.output,
     N_("Write the point cloud to this file"), N_("FILE.ply")},
    {"box", 0, 0, G_OPTION_ARG_STRING, &given.box, N_("Two opposite corners around the subject"),
     "X0,Y0,Z0,X1,Y1,Z1"},
    {"depths", 0, 0, G_OPTION_ARG_FILENAME, &given.depths,
     N_("Write each view's depth and confidence here, as float TIFF"), N_("DIR")},
    {"images", 0, 0, G_OPTION_ARG_FILENAME, &given.images,
     N_("The folder of the photos, if it is not found by itself"), N_("DIR")},
    {"longest-side", 0, 0, G_OPTION_ARG_STRING, &given.longest_side,
     N_("Shrink larger photos to this many pixels (1600)"), "N"},
    {"neighbours", 0, 0, G_OPTION_ARG_STRING, &given.neighbours,
     N_("Compare each view with this many others (4)"), "N"},
    {"agreeing", 0, 0, G_OPTION_ARG_STRING, &given.agreeing,
     N_("How many other views must confirm a depth (2)"), "N"},
    {"least-score", 0, 0, G_OPTION_ARG_STRING, &given.least_score,
     N_("The least correlation of a match, from 0 to 1 (0.6)"), N_("SCORE")},
    ESP_CLI_PROFILE,
    G_OPTION_ENTRY_NULL,
};

static gboolean read_options(EspStereoOptions *options, EspViewOptions *reading, GError **error) {
  guint64 side = 0;
  guint64 neighbours = options->neighbours;
  guint64 agreeing = options->agreeing;
  if (!esp_cli_parse_whole("--longest-side", given.longest_side, ESP_LEAST_LONGEST_SIDE,
                           G_MAXUINT16, &side, error) ||
      !esp_cli_parse_whole("--neighbours", given.neighbours, 1, ESP_MAX_NEIGHBOURS, &neighbours,
                           error) ||
      !esp_cli_parse_whole("--agreeing", given.agreeing, 0, ESP_MAX_NEIGHBOURS, &agreeing, error))
    return FALSE;
  if (given.least_score != NULL && (!esp_text_to_float(given.least_score, &options->least_score) ||
                                    options->least_score < 0 || options->least_score > 1))
    return esp_cli_wrong_call(error, _("--least-score needs a number from 0 to 1, not “%s”"),
                              given.least_score);
  if (given.box != NULL && !esp_bounds_parse(given.box, &options->bounds, error))
    return esp_cli_blame_call(error);
  options->neighbours = (guint)neighbours;
  options->agreeing = (guint)agreeing;
  *reading = (EspViewOptions){given.images, (guint)side};
  return TRUE;
}

static gboolean check_outputs(const char *cameras, GError **error) {
  g_autofree char *lower = g_ascii_strdown(given.output != NULL ? given.output : "", -1);
  if (!g_str_has_suffix(lower, ".ply"))
    return esp_cli_wrong_call(error, _("Name a file for the point cloud with -o FILE.ply"));
  return esp_cli_spare_input(given.output, cameras, error) &&
         esp_files_check_writable(given.output, error) &&
         (given.depths == NULL || esp_files_check_folder(given.depths, error));
}

static void say_notes(GPtrArray *notes, GPtrArray *all) {
  esp_progress_say_all(notes);
  g_ptr_array_extend(all, notes, NULL, NULL);
}

static gboolean take_suggested_box(const EspViews *views, EspBounds *bounds, GError **error) {
  *bounds = views->has_bounds ? views->bounds : esp_views_guess_bounds(views);
  g_autofree char *text = esp_bounds_to_text(bounds);
  if (!views->has_bounds)
    return esp_cli_wrong_call(
        error,
        _("The files give no box around the subject. From where the cameras look, try --box %s"),
        text);
  esp_progress_say(_("Using the box that the files suggest: %s"), text);
  return TRUE;
}

static void add_corner(EspJson *json, EspVec corner) {
  esp_json_add_number(json, NULL, corner.x);
  esp_json_add_number(json, NULL, corner.y);
  esp_json_add_number(json, NULL, corner.z);
}

static void print_json(const EspStereo *stereo, const EspBounds *bounds, const GPtrArray *notes,
                       const EspRunner *runner) {
  g_autoptr(EspJson) json = esp_json_new();
  esp_json_begin_object(json, NULL);
  esp_json_add_path(json, "file", given.output);
  esp_json_add_count(json, "points", stereo->cloud->len);
  esp_json_add_count(json, "views", stereo->depths->len);
  esp_json_begin_list(json, "box");
  add_corner(json, bounds->low);
  add_corner(json, bounds->high);
  esp_json_end(json);
  esp_json_add_number(json, "seconds", stereo->depth_seconds + stereo->fusion_seconds);
  esp_json_add_number(json, "depth_seconds", stereo->depth_seconds);
  esp_json_add_number(json, "fusion_seconds", stereo->fusion_seconds);
  esp_json_add_texts(json, "notes", notes);
  esp_cli_add_device(json, runner);
  esp_cli_add_profile(json);
  esp_json_print(json);
}

static gboolean run(const EspInvocation *invocation, GError **error) {
  EspStereoOptions options = ESP_STEREO_DEFAULTS;
  EspViewOptions reading = {0};
  if (!read_options(&options, &reading, error) || !check_outputs(invocation->arguments[0], error))
    return FALSE;
  g_autoptr(GTimer) timer = g_timer_new();
  const EspLoading loading = {esp_cli_catch_interrupt(), esp_cli_show_loading, timer};
  g_autoptr(EspViews) views = esp_views_load(invocation->arguments[0], &reading, &loading, error);
  if (views == NULL)
    return FALSE;
  g_autoptr(GPtrArray) notes = g_ptr_array_new();
  say_notes(views->notes, notes);
  if (given.box == NULL && !take_suggested_box(views, &options.bounds, error))
    return FALSE;
  g_autoptr(EspRunner) runner = esp_cli_open_runner(invocation, error);
  esp_cli_begin_profile();
  g_autoptr(EspStereo) stereo =
      runner != NULL ? esp_stereo_run(runner, views, &options, &loading, error) : NULL;
  esp_progress_end();
  if (stereo == NULL)
    return FALSE;
  esp_cli_end_profile(esp_runner_get_device(runner));
  say_notes(stereo->notes, notes);
  if (!esp_cloud_save(stereo->cloud, given.output, error) ||
      (given.depths != NULL && !esp_stereo_save_maps(stereo, views, given.depths, error)))
    return FALSE;
  if (invocation->json) {
    print_json(stereo, &options.bounds, notes, runner);
    return TRUE;
  }
  g_autofree char *name = g_filename_display_name(given.output);
  g_autofree char *time = esp_text_from_seconds(stereo->depth_seconds + stereo->fusion_seconds);
  g_print(ngettext("Wrote “%s”: %u point from %u views, in %s\n",
                   "Wrote “%s”: %u points from %u views, in %s\n", stereo->cloud->len),
          name, stereo->cloud->len, views->views->len, time);
  return TRUE;
}

const EspCommand esp_command_stereo = {
    .name = "stereo",
    .usage = N_("CAMERAS [--box X0,Y0,Z0,X1,Y1,Z1] -o FILE.ply"),
    .summary = N_("Make a point cloud from photos with known cameras"),
    .details =
        N_("CAMERAS is a Middlebury camera file, a COLMAP text model, or a folder with either.\n"
           "The box is in the cameras' coordinates. Without --box, it comes from a box.txt\n"
           "beside the camera file, or from the model's sparse points.\n\n"
           "Example:\n"
           "  espalier-cli demo --stereo scene\n"
           "  espalier-cli stereo scene -o scene.ply --depths maps\n"),
    .fewest_arguments = 1,
    .most_arguments = 1,
    .options = entries,
    .run = run,
};
