#include <glib/gi18n.h>

#include "cli/faces.h"
#include "cli/outputs.h"
#include "image/io.h"
#include "text.h"

/* The size of the preview, unless one is asked for. */
#define PORTRAIT_WIDTH 92
#define PORTRAIT_HEIGHT 112

static EspFaceArguments given;
static gboolean whole;
static char *output;

static const GOptionEntry options[] = {
    ESP_CLI_FACE_FRAMING(given),
    {"whole", 0, 0, G_OPTION_ARG_NONE, &whole, N_("Forget the framing, and use the whole photo")},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, N_("Also write the face as it is cut out"),
     N_("FILE")},
    ESP_CLI_TEXT_OPTION("size", given.size, N_("The size of that picture; 92x112 by default"),
                        "WxH"),
    G_OPTION_ENTRY_NULL,
};

static void report(const EspInvocation *invocation, const EspFraming *framing) {
  static const char *const kinds[] = {
      [ESP_FRAMING_WHOLE] = "whole", [ESP_FRAMING_BOX] = "box", [ESP_FRAMING_EYES] = "eyes"};
  const float points[] = {framing->x1, framing->y1, framing->x2, framing->y2};
  const guint count = framing->kind != ESP_FRAMING_WHOLE ? G_N_ELEMENTS(points) : 0;
  if (invocation->json) {
    g_autoptr(EspJson) json = esp_json_new();
    esp_json_begin_object(json, NULL);
    esp_json_add_path(json, "file", invocation->arguments[0]);
    esp_json_add_text(json, "framing", kinds[framing->kind]);
    esp_json_begin_list(json, "points");
    for (guint i = 0; i < count; i++)
      esp_json_add_number(json, NULL, points[i]);
    esp_json_print(json);
    return;
  }
  g_autofree char *name = g_filename_display_name(invocation->arguments[0]);
  g_print("%s: --%s", name, kinds[framing->kind]);
  for (guint i = 0; i < count; i++) {
    g_autofree char *number = esp_text_from_float(points[i]);
    g_print("%c%s", i > 0 ? ',' : ' ', number);
  }
  g_print("\n");
}

static gboolean run(const EspInvocation *invocation, GError **error) {
  const char *path = invocation->arguments[0];
  const gboolean framed = given.eyes != NULL || given.box != NULL;
  if (whole && framed)
    return esp_cli_wrong_call(error, _("Choose one of --eyes, --box and --whole"));
  g_auto(EspFaceJob) job = {.reading = {PORTRAIT_WIDTH, PORTRAIT_HEIGHT}};
  EspFraming *framing = &job.reading.framing;
  if (!esp_face_job_init(&job, &given, error) ||
      (output != NULL && (!esp_cli_spare_input(output, path, error) ||
                          !esp_image_check_destination(output, error))) ||
      (!framed && !whole && !esp_framing_load(path, framing, error)))
    return FALSE;
  g_autoptr(EspImage) photo = esp_image_load(path, error);
  g_autoptr(EspImage) face = photo != NULL ? esp_framing_apply(framing, photo, job.reading.width,
                                                               job.reading.height, error)
                                           : NULL;
  if (face == NULL || ((framed || whole) && !esp_framing_save(path, framing, error)) ||
      (output != NULL && !esp_image_save(face, output, error)))
    return FALSE;
  report(invocation, framing);
  return TRUE;
}

const EspCommand esp_command_face_frame = {
    .name = "face frame",
    .usage = N_("IMAGE"),
    .summary = N_("Record where the face is in a photo that is not cropped"),
    .details =
        N_("The photo stays as it is. Its framing is kept in a hidden file in its folder, which\n"
           "the other face commands read. With no option, this prints the framing.\n\n"
           "Example:\n"
           "  espalier-cli face frame visitor.jpg --eyes 212,180,290,176 -o check.png\n"),
    .fewest_arguments = 1,
    .most_arguments = 1,
    .options = options,
    .run = run,
};
