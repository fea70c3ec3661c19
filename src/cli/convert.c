#include <glib/gi18n.h>

#include "cli/command.h"
#include "cli/outputs.h"
#include "cli/profile.h"
#include "cli/progress.h"
#include "codec/encoder.h"
#include "image/files.h"
#include "image/io.h"
#include "image/recast.h"
#include "image/tiff.h"

static struct {
  char *depth;
  char *quality;
  char *ratio;
} given;

static const GOptionEntry options[] = {
    {"depth", 0, 0, G_OPTION_ARG_STRING, &given.depth,
     N_("The bits of a sample; by default those of the input"), "8|16|float"},
    {"quality", 0, 0, G_OPTION_ARG_STRING, &given.quality,
     N_("The quality of a JPEG, from 1 to 100; 95 by default"), "N"},
    ESP_CLI_RATIO(given.ratio),
    ESP_CLI_PROFILE,
    G_OPTION_ENTRY_NULL,
};

typedef struct {
  const EspInvocation *invocation;
  GStrv inputs;  /* one file, or its pages */
  GStrv outputs; /* one for each input; the pages of a TIFF all have the same */
  guint count;
  gboolean stacked;
  EspSaveOptions options;
  const EspFormat *format;
  EspDevice *device; /* NULL until an image needs it */
  guint losses;      /* EspLosses */
  guint64 bytes;     /* of all files */
  EspJson *json;
} Job;

static void job_clear(Job *job) {
  g_strfreev(job->inputs);
  g_strfreev(job->outputs);
  g_clear_pointer(&job->options.encoder, esp_encoder_free);
  g_clear_pointer(&job->device, esp_device_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, job_clear)

/* "out.png" becomes "out-p001.png". */
static char *name_page(const char *output, guint page) {
  const char *dot = strrchr(output, '.');
  return g_strdup_printf("%.*s-p%03u%s", (int)(dot - output), output, page, dot);
}

/* Leaves the page's object open in the JSON. */
static EspRaster *load_page(Job *job, guint index, GError **error) {
  if (job->count > 1)
    esp_progress_show((double)index / job->count, -1, _("Page %u of %u"), index + 1, job->count);
  EspRaster *raster = esp_format_read(job->inputs[index], error);
  if (raster == NULL)
    return NULL;
  const guint colours = esp_raster_count_colours(raster);
  raster = esp_raster_fit(raster, job->outputs[index], &job->options, &job->losses, error);
  if (raster == NULL) {
    esp_files_prefix_write_error(error, job->outputs[index]);
    return NULL;
  }
  esp_json_begin_object(job->json, NULL);
  esp_json_add_text(job->json, "file", job->inputs[index]);
  esp_json_add_text(job->json, "output", job->outputs[index]);
  esp_json_add_count(job->json, "width", raster->width);
  esp_json_add_count(job->json, "height", raster->height);
  esp_json_add_count(job->json, "channels", colours);
  esp_json_add_flag(job->json, "alpha", raster->channels % 2 == 0);
  esp_json_add_count(job->json, "depth", raster->depth);
  if (raster->resolution.x > 0) {
    esp_json_add_number(job->json, "x_dpi", raster->resolution.x);
    esp_json_add_number(job->json, "y_dpi", raster->resolution.y);
  }
  return raster;
}

static EspRaster *load_stacked_page(guint index, gpointer user_data, GError **error) {
  Job *job = user_data;
  EspRaster *raster = load_page(job, index, error);
  if (raster != NULL)
    esp_json_end(job->json);
  return raster;
}

static gboolean write_file(Job *job, GBytes *file, const char *path, GError **error) {
  job->bytes += g_bytes_get_size(file);
  return esp_files_write(path, g_bytes_get_data(file, NULL), g_bytes_get_size(file), error);
}

static gboolean open_encoder(Job *job, GError **error) {
  if (!job->format->on_device || job->device != NULL)
    return TRUE;
  job->device = esp_cli_open_device(job->invocation, error);
  if (job->device != NULL)
    job->options.encoder = esp_encoder_new(job->device);
  return job->device != NULL;
}

/* Decoding takes longer than encoding, so it is done only where the figure is printed. */
static gboolean add_psnr(const Job *job, const EspRaster *raster, GBytes *file, GError **error) {
  if (!job->invocation->json || !esp_save_is_lossy(job->format, &job->options))
    return TRUE;
  g_autoptr(EspRaster) copy =
      job->format->decode(g_bytes_get_data(file, NULL), g_bytes_get_size(file), error);
  if (copy != NULL)
    esp_json_add_number(job->json, "psnr", esp_raster_psnr(raster, copy));
  return copy != NULL;
}

static gboolean convert_page(Job *job, guint index, GError **error) {
  const char *output = job->outputs[index];
  g_autoptr(EspRaster) raster = load_page(job, index, error);
  if (raster == NULL || !open_encoder(job, error))
    return FALSE;
  esp_cli_begin_profile();
  g_autoptr(GBytes) file = esp_raster_encode(raster, output, &job->options, error);
  if (file != NULL && index == job->count - 1)
    esp_cli_end_profile(job->device);
  if (file == NULL || !add_psnr(job, raster, file, error)) {
    esp_files_prefix_write_error(error, output);
    return FALSE;
  }
  esp_json_add_count(job->json, "bytes", g_bytes_get_size(file));
  esp_json_end(job->json);
  return write_file(job, file, output, error);
}

static gboolean convert(Job *job, GError **error) {
  for (guint i = 0; i < job->count; i++)
    if (!esp_cli_spare_input(job->outputs[i], job->inputs[i], error) ||
        !esp_image_check_destination_with_encoder(job->outputs[i], error))
      return FALSE;
  if (job->stacked) {
    g_autoptr(GBytes) file = esp_tiff_encode_pages(job->count, load_stacked_page, job, error);
    return file != NULL && write_file(job, file, job->outputs[0], error);
  }
  for (guint i = 0; i < job->count; i++)
    if (!convert_page(job, i, error))
      return FALSE;
  return TRUE;
}

static void report(const Job *job) {
  esp_progress_end();
  if (job->losses & ESP_LOSS_BITS)
    esp_progress_say(ngettext("%s holds %u bit, fewer than the input has; TIFF would keep all.",
                              "%s holds %u bits, fewer than the input has; TIFF would keep all.",
                              job->format->deepest),
                     job->format->name, job->format->deepest);
  if (job->losses & ESP_LOSS_RANGE)
    esp_progress_say(_("Warning: values below 0 became black, and those above 1 white. Only float "
                       "TIFF keeps them; “apply” can scale them first."));
  if (job->losses & ESP_LOSS_ALPHA)
    esp_progress_say(_("Warning: %s holds no alpha, so the transparency is lost."),
                     job->format->name);
  if (job->losses & ESP_LOSS_PALETTE)
    esp_progress_say(
        _("The palette's colours were written in place of its indices. If this is a mask, "
          "its classes may change; .png and .esb keep a palette."));
  if (job->count == 1 || job->stacked)
    return;
  g_autofree char *first = g_filename_display_name(job->outputs[0]);
  g_autofree char *last = g_filename_display_name(job->outputs[job->count - 1]);
  esp_progress_say(_("Each page has a file of its own, from “%s” to “%s”."), first, last);
}

static gboolean run(const EspInvocation *invocation, GError **error) {
  const char *input = invocation->arguments[0];
  const char *output = invocation->arguments[1];
  g_auto(Job) job = {invocation, .format = esp_format_for_name(output)};
  if (!esp_save_options_parse(&job.options, given.depth, given.quality, error) ||
      !esp_save_options_parse_ratio(&job.options, given.ratio, error) ||
      !esp_save_options_check(&job.options, output, error))
    return esp_cli_blame_call(error);
  if (esp_cli_profiling && !job.format->on_device)
    return esp_cli_wrong_call(error, _("Only JPEG 2000 and ESB use a device; leave out --profile"));
  if (g_file_test(input, G_FILE_TEST_IS_DIR))
    return esp_cli_wrong_call(error, _("The input is a folder; name one image file"));
  job.inputs = esp_files_expand((const char *const[]){input, NULL}, error);
  if (job.inputs == NULL)
    return FALSE;
  job.count = g_strv_length(job.inputs);
  job.stacked = job.count > 1 && job.format == &esp_format_tiff;
  job.outputs = g_new0(char *, job.count + 1);
  for (guint i = 0; i < job.count; i++)
    job.outputs[i] = job.count == 1 || job.stacked ? g_strdup(output) : name_page(output, i + 1);

  g_autoptr(EspJson) json = job.json = esp_json_new();
  esp_json_begin_object(json, NULL);
  esp_json_add_text(json, "format", job.format->name);
  esp_json_begin_list(json, "images");
  if (!convert(&job, error))
    return FALSE;
  esp_json_end(json);
  esp_json_add_count(json, "bytes", job.bytes);
  if (job.device != NULL)
    esp_cli_name_device(json, job.device);
  esp_cli_add_profile(json);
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
        N_("The extension of OUT chooses the format: .png, .tif, .jpg, .jp2, .j2k, .esb, .bmp,\n"
           ".pgm or .ppm. Bit depth, alpha and resolution are kept where the format has them.\n"
           "The pages of a TIFF stay together in a TIFF, and otherwise become OUT-p001 and so\n"
           "on; “stack.tif#3” names one of them. Only JPEG 2000 and ESB use a device.\n\n"
           "Examples:\n"
           "  espalier-cli convert scan.tif scan.jpg --quality 90\n"
           "  espalier-cli convert photo.png photo.jp2 --ratio 24\n"
           "  espalier-cli convert mask.png mask.esb\n"),
    .fewest_arguments = 2,
    .most_arguments = 2,
    .options = options,
    .run = run,
};
