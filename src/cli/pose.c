#include <glib/gi18n.h>

#include "cli/command.h"
#include "cli/outputs.h"
#include "cli/profile.h"
#include "cli/progress.h"
#include "geometry/pose-pictures.h"
#include "geometry/range-sidecar.h"
#include "image/io.h"
#include "text.h"

static struct {
  char *depth_unit;
  char *mesh_unit;
  char *camera;
  gboolean radial;
  char *near;
  char *far;
  char *mask;
  gboolean keep_planes;
  char *views;
  char *output;
  char *overlay;
  char *residual;
} given;

static gboolean parse_positive(const char *option, const char *text, double *value,
                               GError **error) {
  float number = 0;
  if (text != NULL && (!esp_text_to_float(text, &number) || number < 0))
    return esp_cli_wrong_call(error, _("%s takes a number that is not negative, not “%s”"), option,
                              text);
  *value = number;
  return TRUE;
}

static gboolean read_options(EspRangeOptions *options, GError **error) {
  *options = (EspRangeOptions){.radial = given.radial, .mask = given.mask};
  if ((given.depth_unit != NULL &&
       !esp_unit_parse(given.depth_unit, &options->depth_unit, error)) ||
      (given.mesh_unit != NULL && !esp_unit_parse(given.mesh_unit, &options->mesh_unit, error)) ||
      (given.camera != NULL && !esp_camera_text_parse(given.camera, options, error)))
    return esp_cli_blame_call(error);
  if (!parse_positive("--near", given.near, &options->nearest, error) ||
      !parse_positive("--far", given.far, &options->farthest, error))
    return FALSE;
  if (given.far != NULL && options->farthest <= options->nearest)
    return esp_cli_wrong_call(error, _("--far must be greater than --near"));
  return TRUE;
}

static gboolean check_outputs(const EspInvocation *invocation, GError **error) {
  g_autofree char *sidecar = esp_sidecar_locate(invocation->arguments[1]);
  const char *inputs[] = {invocation->arguments[0], invocation->arguments[1], sidecar, given.mask};
  const char *outputs[] = {given.output, given.overlay, given.residual};
  for (gsize o = 0; o < G_N_ELEMENTS(outputs); o++) {
    if (outputs[o] == NULL)
      continue;
    for (gsize i = 0; i < G_N_ELEMENTS(inputs); i++)
      if (!esp_cli_spare_input(outputs[o], inputs[i], error))
        return FALSE;
    if (o > 0 && !esp_image_check_destination(outputs[o], error))
      return FALSE;
  }
  if (esp_cli_is_same_file(given.overlay, given.residual))
    return esp_cli_wrong_call(error, _("--overlay and --residual need different names"));
  return esp_cli_check_output(given.output, ESP_WRITES_REPORT, NULL, error);
}

static gboolean save(const EspMesh *mesh, const EspRangeImage *range, const EspPoseResult *result,
                     GError **error) {
  if (given.output != NULL && !esp_pose_save(result, range, given.output, error))
    return FALSE;
  if (given.overlay == NULL && given.residual == NULL)
    return TRUE;
  g_auto(EspPosePictures) pictures = esp_pose_draw(mesh, range, result);
  return (given.overlay == NULL || esp_image_save(pictures.overlay, given.overlay, error)) &&
         (given.residual == NULL || esp_pose_save_residual(&pictures, given.residual, error));
}

static void add_numbers(EspJson *json, const char *key, const double *numbers, guint count) {
  esp_json_begin_list(json, key);
  for (guint i = 0; i < count; i++)
    esp_json_add_number(json, NULL, numbers[i]);
  esp_json_end(json);
}

static void add_vector(EspJson *json, const char *key, EspVec v) {
  add_numbers(json, key, (const double[]){v.x, v.y, v.z}, 3);
}

static void add_result(EspJson *json, const EspMesh *mesh, const EspRangeImage *range,
                       const EspPoseResult *result) {
  esp_json_begin_list(json, "rotation");
  for (guint i = 0; i < 3; i++)
    add_vector(json, NULL, result->pose.rotation.rows[i]);
  esp_json_end(json);
  add_vector(json, "translation", result->pose.translation);
  esp_json_add_number(json, "error", result->fit.error);
  esp_json_add_number(json, "rival_error", result->rival_error);
  esp_json_add_number(json, "rms", result->fit.rms);
  esp_json_add_number(json, "noise", result->noise);
  esp_json_add_number(json, "matched", result->fit.matched);
  esp_json_add_number(json, "hidden", result->fit.hidden);
  esp_json_add_number(json, "missing", result->fit.missing);
  esp_json_add_number(json, "seen_through", result->fit.contradicted);
  esp_json_add_count(json, "planes", result->planes);
  esp_json_add_number(json, "depth_unit", range->depth_unit);
  esp_json_add_number(json, "mesh_unit", range->mesh_unit);
  const EspPinhole *k = &range->camera;
  add_numbers(json, "camera", (const double[]){k->fx, k->fy, k->cx, k->cy}, 4);
  if (range->has_truth) {
    double degrees = 0;
    double distance = 0;
    esp_pose_measure(mesh, &result->pose, &range->truth, &degrees, &distance);
    esp_json_begin_object(json, "from_truth");
    esp_json_add_number(json, "degrees", degrees);
    esp_json_add_number(json, "distance", distance);
    esp_json_end(json);
  }
}

static void report(const EspInvocation *invocation, const EspRunner *runner, const EspMesh *mesh,
                   const EspRangeImage *range, const EspPoseResult *result) {
  g_autoptr(GPtrArray) doubts = esp_pose_list_doubts(result, range);
  esp_progress_say_all(doubts);
  if (!invocation->json) {
    g_autofree char *motion = esp_pose_describe_motion(result, range);
    g_autofree char *fit = esp_pose_describe_fit(result, mesh, range);
    g_print("%s%s", motion, fit);
    return;
  }
  g_autoptr(EspJson) json = esp_json_new();
  esp_json_begin_object(json, NULL);
  add_result(json, mesh, range, result);
  esp_json_add_texts(json, "doubts", doubts);
  esp_cli_add_device(json, runner);
  esp_cli_add_profile(json);
  esp_json_print(json);
}

static gboolean run(const EspInvocation *invocation, GError **error) {
  EspRangeOptions options;
  guint64 views = ESP_POSE_VIEWS;
  if (!read_options(&options, error) ||
      !esp_cli_parse_whole("--views", given.views, ESP_POSE_FEWEST_VIEWS, ESP_POSE_MOST_VIEWS,
                           &views, error) ||
      !check_outputs(invocation, error))
    return FALSE;
  g_autoptr(EspMesh) mesh = esp_mesh_load(invocation->arguments[0], error);
  g_autoptr(EspRangeImage) range =
      mesh != NULL ? esp_range_image_load(invocation->arguments[1], &options, error) : NULL;
  g_autoptr(EspRunner) runner = range != NULL ? esp_cli_open_runner(invocation, error) : NULL;
  if (runner == NULL)
    return FALSE;
  g_autoptr(GTimer) timer = g_timer_new();
  g_autoptr(EspPoseModel) model =
      esp_pose_model_new(g_steal_pointer(&mesh), (guint)views,
                         &(EspLoading){NULL, esp_cli_show_loading, timer}, error);
  esp_progress_end();
  EspPoseResult result;
  esp_cli_begin_profile();
  if (model == NULL ||
      !esp_pose_find(runner, model, range, given.keep_planes, &result, NULL, error))
    return FALSE;
  esp_cli_end_profile(esp_runner_get_device(runner));
  if (!save(model->mesh, range, &result, error))
    return FALSE;
  report(invocation, runner, model->mesh, range, &result);
  return TRUE;
}

static const GOptionEntry entries[] = {
    {"depth-unit", 0, 0, G_OPTION_ARG_STRING, &given.depth_unit,
     N_("What a sample of 1 means, such as mm or 0.2mm (mm; m for floats)"), N_("UNIT")},
    {"mesh-unit", 0, 0, G_OPTION_ARG_STRING, &given.mesh_unit,
     N_("The unit of the mesh, and of all lengths here (m)"), N_("UNIT")},
    {"camera", 0, 0, G_OPTION_ARG_STRING, &given.camera,
     N_("In pixels; or the focal length; or the field of view across (60deg)"), "FX,FY,CX,CY"},
    {"radial", 0, 0, G_OPTION_ARG_NONE, &given.radial,
     N_("Samples are distances along the rays, not along the axis")},
    {"near", 0, 0, G_OPTION_ARG_STRING, &given.near, N_("The object is no nearer than this"),
     N_("DEPTH")},
    {"far", 0, 0, G_OPTION_ARG_STRING, &given.far, N_("The object is no farther than this"),
     N_("DEPTH")},
    {"mask", 0, 0, G_OPTION_ARG_FILENAME, &given.mask, N_("The object is where this is not black"),
     N_("IMAGE")},
    {"keep-planes", 0, 0, G_OPTION_ARG_NONE, &given.keep_planes,
     N_("Do not take large planes for walls and tables")},
    {"views", 0, 0, G_OPTION_ARG_STRING, &given.views, N_("How many references to render (1024)"),
     "N"},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &given.output, N_("Write the pose as JSON"),
     N_("FILE")},
    {"overlay", 0, 0, G_OPTION_ARG_FILENAME, &given.overlay, N_("Draw the model over the input"),
     N_("IMAGE")},
    {"residual", 0, 0, G_OPTION_ARG_FILENAME, &given.residual,
     N_("Draw the residual; a TIFF gets its numbers"), N_("IMAGE")},
    ESP_CLI_PROFILE,
    G_OPTION_ENTRY_NULL,
};

const EspCommand esp_command_pose = {
    .name = "pose",
    .usage = N_("MESH RANGE_IMAGE"),
    .summary = N_("Find the rotation and translation of a mesh in a range image"),
    .details =
        N_("The mesh is OBJ or PLY. The range image is a 16-bit PNG or a float TIFF, in which 0\n"
           "and NaN are no reading; NAME.json beside it may state its units and camera.\n"
           "A point X of the mesh is at R X + t for the camera, whose x is to the right, y down\n"
           "and z ahead. The error runs from 0 for a perfect fit to 1.\n\n"
           "Example:\n"
           "  espalier-cli demo --pose scans\n"
           "  espalier-cli pose scans/part.obj scans/scan-1.png --overlay found.png\n"),
    .fewest_arguments = 2,
    .most_arguments = 2,
    .options = entries,
    .run = run,
};
