#include <glib/gi18n.h>

#include "cli/command.h"
#include "cli/progress.h"
#include "errors.h"
#include "image/files.h"
#include "image/format.h"
#include "image/io.h"

static struct {
  char *depth;
  char *quality;
} given;

static const GOptionEntry options[] = {
    {"depth", 0, 0, G_OPTION_ARG_STRING, &given.depth,
     N_("The bits of a sample; by default those of the input"), "8|16|float"},
    {"quality", 0, 0, G_OPTION_ARG_STRING, &given.quality,
     N_("The quality of a JPEG, from 1 to 100; 95 by default"), "N"},
    G_OPTION_ENTRY_NULL,
};

typedef struct {
  GStrv inputs;  /* one file, or its pages */
  GStrv outputs; /* one for each input; the pages of a TIFF all have the same */
  guint count;
  gboolean stacked;
  EspSaveOptions options;
  const EspFormat *format;
  gboolean narrowed; /* the format has fewer bits than an input, and nobody asked for that */
  gboolean clamped;  /* floats beyond 0 to 1 went into whole numbers */
  EspJson *json;
} Job;

/* "out.png" becomes "out-p001.png". */
static char *name_page(const char *output, guint page) {
  const char *dot = strrchr(output, '.');
  return g_strdup_printf("%.*s-p%03u%s", (int)(dot - output), output, page, dot);
}

static gboolean check_output(const char *input, const char *output, GError **error) {
  g_autofree char *identity = esp_files_identity(input);
  g_autofree char *other = esp_files_identity(output);
  if (g_strcmp0(identity, other) != 0)
    return esp_image_check_destination(output, error);
  g_autofree char *name = g_filename_display_name(output);
  g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
              _("The result would replace the input “%s”; choose another name"), name);
  return FALSE;
}

static gboolean exceeds_range(const EspImage *image) {
  const gsize count = esp_image_area(image) * image->channels;
  for (gsize i = 0; i < count; i++)
    if (image->pixels[i] < 0.0f || image->pixels[i] > 1.0f)
      return TRUE;
  return FALSE;
}

static EspImage *load_page(guint index, gpointer user_data, GError **error) {
  Job *job = user_data;
  if (job->count > 1)
    esp_progress_show((double)index / job->count, -1, _("Page %u of %u"), index + 1, job->count);
  EspImage *image = esp_image_load(job->inputs[index], error);
  if (image == NULL)
    return NULL;
  const guint wanted = job->options.depth > 0 ? job->options.depth : image->depth;
  job->narrowed |= wanted > job->format->deepest;
  job->clamped |= MIN(wanted, job->format->deepest) < image->depth && exceeds_range(image);
  esp_json_begin_object(job->json, NULL);
  esp_json_add_text(job->json, "file", job->inputs[index]);
  esp_json_add_text(job->json, "output", job->outputs[index]);
  esp_json_add_count(job->json, "width", image->width);
  esp_json_add_count(job->json, "height", image->height);
  esp_json_add_count(job->json, "channels", image->channels);
  esp_json_add_count(job->json, "depth", MIN(wanted, job->format->deepest));
  if (image->resolution.x > 0) {
    esp_json_add_number(job->json, "x_dpi", image->resolution.x);
    esp_json_add_number(job->json, "y_dpi", image->resolution.y);
  }
  esp_json_end(job->json);
  return image;
}

static gboolean convert(Job *job, GError **error) {
  for (guint i = 0; i < job->count; i++)
    if (!check_output(job->inputs[i], job->outputs[i], error))
      return FALSE;
  if (job->stacked)
    return esp_image_save_stack(job->count, load_page, job, job->outputs[0], &job->options, error);
  for (guint i = 0; i < job->count; i++) {
    g_autoptr(EspImage) image = load_page(i, job, error);
    if (image == NULL || !esp_image_save_with(image, job->outputs[i], &job->options, error))
      return FALSE;
  }
  return TRUE;
}

static void report(const Job *job) {
  esp_progress_end();
  if (job->narrowed)
    esp_progress_say(_("%s holds %u bits, fewer than the input has; TIFF would keep all."),
                     job->format->name, job->format->deepest);
  if (job->clamped)
    esp_progress_say(_("Warning: values below 0 became black, and those above 1 white. Only float "
                       "TIFF keeps them; “apply” can scale them first."));
  if (job->count == 1 || job->stacked)
    return;
  g_autofree char *first = g_filename_display_name(job->outputs[0]);
  g_autofree char *last = g_filename_display_name(job->outputs[job->count - 1]);
  esp_progress_say(_("Each page has a file of its own, from “%s” to “%s”."), first, last);
}

static gboolean run(const EspInvocation *invocation, GError **error) {
  const char *input = invocation->arguments[0];
  const char *output = invocation->arguments[1];
  Job job = {.format = esp_format_for_name(output)};
  if (!esp_save_options_parse(&job.options, given.depth, given.quality, error) ||
      !esp_save_options_check(&job.options, output, error))
    return esp_cli_blame_call(error);
  if (g_file_test(input, G_FILE_TEST_IS_DIR))
    return esp_cli_wrong_call(error, _("The input is a folder; name one image file"));
  g_auto(GStrv) inputs = esp_files_expand((const char *const[]){input, NULL}, error);
  if (inputs == NULL)
    return FALSE;
  job.inputs = inputs;
  job.count = g_strv_length(inputs);
  job.stacked = job.count > 1 && job.format == &esp_format_tiff;
  g_auto(GStrv) outputs = job.outputs = g_new0(char *, job.count + 1);
  for (guint i = 0; i < job.count; i++)
    outputs[i] = job.count == 1 || job.stacked ? g_strdup(output) : name_page(output, i + 1);

  g_autoptr(EspJson) json = job.json = esp_json_new();
  esp_json_begin_object(json, NULL);
  esp_json_add_text(json, "format", job.format->name);
  esp_json_begin_list(json, "images");
  if (!convert(&job, error))
    return FALSE;
  report(&job);
  if (invocation->json)
    esp_json_print(json);
  return TRUE;
}

const EspCommand esp_command_convert = {
    .name = "convert",
    .usage = N_("IN OUT"),
    .summary = N_("Write an image in another format"),
    .details =
        N_("The extension of OUT chooses the format: .png, .tif, .jpg, .bmp, .pgm or .ppm.\n"
           "Bit depth and resolution are kept. The pages of a TIFF stay together in a TIFF,\n"
           "and otherwise become OUT-p001 and so on; “stack.tif#3” names one of them.\n"
           "No device is used.\n\n"
           "Example:\n"
           "  espalier-cli convert scan.tif scan.jpg --quality 90\n"),
    .fewest_arguments = 2,
    .most_arguments = 2,
    .options = options,
    .run = run,
};
