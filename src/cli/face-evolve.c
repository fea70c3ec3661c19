#include <glib/gi18n.h>

#include "cli/faces.h"
#include "cli/layout.h"
#include "cli/outputs.h"
#include "cli/pipelines.h"
#include "cli/progress.h"
#include "face/search.h"
#include "graph/project.h"
#include "text.h"

#define MOST_GENERATIONS 1000000

static EspFaceArguments given;
static char *output;
static char *seed;
static char *generations;
static char *time_limit;

static const GOptionEntry options[] = {
    ESP_CLI_PIPELINE_OUTPUT(output),
    ESP_CLI_TEXT_OPTION("seed", seed, N_("Start the random numbers from N; 0 by default"), "N"),
    ESP_CLI_TEXT_OPTION("generations", generations, N_("Search for this many generations"), "N"),
    ESP_CLI_TEXT_OPTION("time", time_limit, N_("Search for about this long"), N_("SECONDS")),
    ESP_CLI_FACE_TRAINING(given),
    G_OPTION_ENTRY_NULL,
};

typedef struct {
  EspFaceSearch search;
  GTimer *timer;
} Watch;

static gboolean read_search(EspFaceSearch *search, GError **error) {
  if (!esp_cli_require_pipeline_output(output, error))
    return FALSE;
  guint64 count = time_limit == NULL ? ESP_FACE_GENERATIONS : 0;
  float seconds = 0;
  if (!esp_cli_parse_whole("--seed", seed, 0, G_MAXUINT64, &search->seed, error) ||
      !esp_cli_parse_whole("--generations", generations, 1, MOST_GENERATIONS, &count, error) ||
      !esp_cli_parse_seconds(time_limit, &seconds, error))
    return FALSE;
  search->generations = (guint)count;
  search->seconds = seconds;
  return TRUE;
}

static void show_progress(const EspFaceProgress *progress, gpointer user_data) {
  const Watch *watch = user_data;
  const EspFaceSearch *search = &watch->search;
  const double seconds = g_timer_elapsed(watch->timer, NULL);
  const double of_count =
      search->generations > 0 ? (double)progress->generation / search->generations : 0;
  const double of_time = search->seconds > 0 ? seconds / search->seconds : 0;
  const double done = MAX(of_count, of_time);
  esp_progress_show(done, done > 0 ? seconds / done - seconds : -1,
                    _("Generation %u, accuracy %.1f%%, margin %.4f"), progress->generation,
                    100 * progress->best.accuracy, progress->best.margin);
}

static void print_json(const EspFaceJob *job, const Watch *watch, const EspFaceProgress *last,
                       const EspGraph *best) {
  g_autoptr(EspJson) json = esp_json_new();
  esp_json_begin_object(json, NULL);
  esp_json_add_path(json, "output", output);
  esp_json_add_text(json, "method", esp_face_method_name(job->options.method));
  esp_json_add_count(json, "seed", watch->search.seed);
  esp_json_add_number(json, "seconds", g_timer_elapsed(watch->timer, NULL));
  esp_json_add_count(json, "generations", last->generation);
  esp_json_add_count(json, "evaluations", last->evaluations);
  esp_json_add_count(json, "operators", esp_graph_count_operators(best));
  esp_json_add_number(json, "accuracy", last->best.accuracy);
  esp_json_add_number(json, "margin", last->best.margin);
  esp_json_add_number(json, "start_accuracy", last->start.accuracy);
  esp_json_add_number(json, "start_margin", last->start.margin);
  esp_json_add_flag(json, "stopped", g_cancellable_is_cancelled(job->loading.cancellable));
  esp_cli_add_album(json, job->album, NULL);
  esp_cli_add_device(json, job->runner);
  esp_json_print(json);
}

static void print_text(const Watch *watch, const EspFaceProgress *last, const EspGraph *best) {
  g_autofree char *name = g_filename_display_name(output);
  g_autofree char *duration = esp_text_from_seconds(g_timer_elapsed(watch->timer, NULL));
  g_autoptr(GString) fields = g_string_new(NULL);
  g_string_append_printf(fields, _("Pipeline:         %s\n"), name);
  g_string_append_printf(fields, _("Operators:        %u\n"), esp_graph_count_operators(best));
  g_string_append_printf(fields, _("Accuracy:         %.1f%%, from %.1f%%\n"),
                         100 * last->best.accuracy, 100 * last->start.accuracy);
  g_string_append_printf(fields, _("Margin:           %.4f, from %.4f\n"), last->best.margin,
                         last->start.margin);
  g_string_append_printf(fields, _("Pipelines tried:  %u in %s\n"), last->evaluations, duration);
  esp_layout_print_fields(fields->str);
  g_print(_("These scores guided the search, so expect less on other photos.\n"));
}

static gboolean run(const EspInvocation *invocation, GError **error) {
  g_autoptr(GTimer) timer = g_timer_new();
  Watch watch = {{.report = show_progress, .user_data = &watch}, timer};
  g_auto(EspFaceJob) job = {0};
  if (!read_search(&watch.search, error) || !esp_face_job_init(&job, &given, error) ||
      !esp_cli_check_output(output, ESP_WRITES_PIPELINE, given.pipeline, error) ||
      !esp_face_job_open(&job, invocation, error))
    return FALSE;
  watch.search.cancellable = job.loading.cancellable;
  EspFaceProgress last = {0};
  g_timer_start(timer);
  g_autoptr(EspGraph) best =
      esp_face_evolve(job.runner, job.album, &job.options, &watch.search, &last, error);
  g_timer_stop(timer);
  if (best == NULL || !esp_project_save(&(EspProject){best}, output, error))
    return FALSE;
  esp_progress_end();
  if (invocation->json)
    print_json(&job, &watch, &last, best);
  else
    print_text(&watch, &last, best);
  return TRUE;
}

const EspCommand esp_command_face_evolve = {
    .name = "face evolve",
    .usage = N_("FOLDER -o FILE.espalier"),
    .summary = N_("Search for the preprocessing that tells these people apart best"),
    .details =
        N_("The search starts from --pipeline, or from the method's own. Its fitness is\n"
           "cross-validated recognition. Ctrl-C saves the best pipeline so far.\n\n"
           "Example:\n"
           "  espalier-cli face evolve people -o light.espalier --method eigenfaces --time 60\n"
           "  espalier-cli face train people -o people.faces --method eigenfaces \\\n"
           "    --pipeline light.espalier\n"),
    .fewest_arguments = 1,
    .most_arguments = 1,
    .options = options,
    .run = run,
};
