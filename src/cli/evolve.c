#include "evolve/evolve.h"

#include <glib/gi18n.h>

#include "cli/command.h"
#include "cli/layout.h"
#include "cli/objects.h"
#include "cli/outputs.h"
#include "cli/pipelines.h"
#include "cli/progress.h"
#include "cli/resume.h"
#include "cli/review.h"
#include "cli/team.h"
#include "evolve/score.h"
#include "graph/project.h"
#include "image/format.h"
#include "ops/catalog.h"
#include "text.h"

#define MOST_STAGES 500
#define MOST_OPERATORS 2500
#define MOST_GENERATIONS 1000000

static struct {
  char *output;
  char *preset;
  char *seed;
  char *stages;
  char *max_operators;
  char *generations;
  char *time;
  char *from;
  gboolean tune;
  char *ban;
  char *favour;
  gboolean invert;
  gboolean resume;
  EspReviewOptions review;
  gboolean objects;
} given;

static const GOptionEntry options[] = {
    ESP_CLI_PIPELINE_OUTPUT(given.output),
    {"preset", 0, 0, G_OPTION_ARG_STRING, &given.preset,
     N_("The kind of search; staged by default"), "staged|classic"},
    ESP_CLI_INVERT_MASKS(given.invert),
    {"objects", 0, 0, G_OPTION_ARG_NONE, &given.objects,
     N_("MASKS number objects; learn to separate and count them")},
    {"seed", 0, 0, G_OPTION_ARG_STRING, &given.seed,
     N_("Start the random numbers from N; 0 by default"), "N"},
    {"stages", 0, 0, G_OPTION_ARG_STRING, &given.stages, N_("Stages of the staged search"), "N"},
    {"max-operators", 0, 0, G_OPTION_ARG_STRING, &given.max_operators,
     N_("Keep the pipeline to N operators; 150 by default"), "N"},
    {"generations", 0, 0, G_OPTION_ARG_STRING, &given.generations,
     N_("Generations in each stage or learning node"), "N"},
    {"time", 0, 0, G_OPTION_ARG_STRING, &given.time, N_("Search for about this long"),
     N_("SECONDS")},
    {"from", 0, 0, G_OPTION_ARG_FILENAME, &given.from,
     N_("Go on from this pipeline; its locked nodes stay"), N_("FILE.espalier")},
    {"tune", 0, 0, G_OPTION_ARG_NONE, &given.tune, N_("With --from: change only parameters")},
    {"ban", 0, 0, G_OPTION_ARG_STRING, &given.ban, N_("Never add these operators"), N_("ID,…")},
    {"favour", 0, 0, G_OPTION_ARG_STRING, &given.favour, N_("Try these operators more often"),
     N_("ID,…")},
    {"objective", 0, 0, G_OPTION_ARG_STRING, &given.review.objective,
     N_("What to make as high as possible; dice by default"), "dice|iou|accuracy"},
    {"miss-weight", 0, 0, G_OPTION_ARG_STRING, &given.review.miss_weight,
     N_("Weigh a missed pixel by W and a false one by 1 - W"), "W"},
    {"folds", 0, 0, G_OPTION_ARG_STRING, &given.review.folds,
     N_("Also cross-validate, with K more searches"), "K"},
    {"cross-validate", 0, 0, G_OPTION_ARG_STRING, &given.review.folds, N_("The same as --folds"),
     "K"},
    {"probability", 0, 0, G_OPTION_ARG_NONE, &given.review.probability,
     N_("Add an output for the probability of each class")},
    {"account", 0, 0, G_OPTION_ARG_FILENAME, &given.review.account,
     N_("Write an account for a methods section"), N_("FILE.txt")},
    {"resume", 0, 0, G_OPTION_ARG_NONE, &given.resume,
     N_("Go on with the search that was stopped or killed")},
    G_OPTION_ENTRY_NULL,
};

static gboolean check_output(GError **error) {
  if (!esp_cli_require_pipeline_output(given.output, error))
    return FALSE;
  if (esp_format_for_name(given.output) != NULL || esp_format_for_file(given.output) != NULL)
    return esp_cli_wrong_call(error, _("A pipeline is not an image; end its name with .espalier"));
  return TRUE;
}

/* A search that is resumed has its start from the checkpoint. */
static gboolean read_options(EspEvolveOptions *search, gboolean resumed, GError **error) {
  if (g_strcmp0(given.preset, "classic") == 0)
    search->preset = ESP_PRESET_CLASSIC;
  else if (given.preset != NULL && !g_str_equal(given.preset, "staged"))
    return esp_cli_wrong_call(error, _("--preset takes staged or classic, not “%s”"), given.preset);
  if (search->preset == ESP_PRESET_CLASSIC && given.stages != NULL)
    return esp_cli_wrong_call(error, _("The classic search has no --stages"));
  if (search->preset == ESP_PRESET_CLASSIC && given.from != NULL)
    return esp_cli_wrong_call(error, _("The classic search cannot start --from a pipeline"));
  if (given.tune && ((given.from == NULL && !resumed) || given.stages != NULL))
    return esp_cli_wrong_call(error,
                              _("--tune needs a pipeline, given with --from, and has no --stages"));
  if (given.tune)
    search->preset = ESP_PRESET_TUNE;

  if (search->preset != ESP_PRESET_STAGED && given.max_operators != NULL)
    return esp_cli_wrong_call(error, _("Only the staged search has --max-operators"));

  if (given.objects && (search->preset != ESP_PRESET_STAGED || given.from != NULL))
    return esp_cli_wrong_call(error, _("--objects needs a new staged search, without --from"));
  search->objects = given.objects;

  guint64 stages = 0;
  guint64 operators = 0;
  guint64 generations = 0;
  float seconds = 0.0f;
  if (!esp_cli_parse_whole("--seed", given.seed, 0, G_MAXUINT64, &search->seed, error) ||
      !esp_cli_parse_whole("--stages", given.stages, 1, MOST_STAGES, &stages, error) ||
      !esp_cli_parse_whole("--max-operators", given.max_operators,
                           esp_evolve_count_fewest_operators(search), MOST_OPERATORS, &operators,
                           error) ||
      !esp_cli_parse_whole("--generations", given.generations, 1, MOST_GENERATIONS, &generations,
                           error) ||
      !esp_cli_parse_seconds(given.time, &seconds, error))
    return FALSE;
  search->stages = (guint)stages;
  search->max_operators = (guint)operators;
  search->generations = (guint)generations;
  search->seconds = seconds;
  return esp_review_read(&given.review, given.output, search, error);
}

/* Adds the operators of a list with commas, which may be NULL. */
static gboolean read_favours(const char *list, EspFavourLevel level, EspPreset preset,
                             GArray *favours, GError **error) {
  g_auto(GStrv) ids = g_strsplit(list != NULL ? list : "", ",", -1);
  for (char **id = ids; *id != NULL; id++) {
    const EspFavour favour = {esp_catalog_find(esp_operators(), g_strstrip(*id), error), level};
    if (favour.op == NULL)
      return esp_cli_blame_call(error);
    if (level == ESP_FAVOUR_FAVOURED && !esp_preset_uses(preset, favour.op))
      return esp_cli_wrong_call(error, _("This search never adds “%s”, so it cannot favour it"),
                                *id);
    esp_favour_set(favours, favour);
  }
  return TRUE;
}

typedef struct {
  EspResumer *resumer;
  EspEvolveState *last; /* report, in case the search fails */
} Watch;

static void on_progress(const EspEvolveState *state, gpointer user_data) {
  Watch *watch = user_data;
  esp_resumer_note(watch->resumer, state);
  g_clear_pointer(&watch->last, esp_evolve_state_free);
  watch->last = esp_evolve_state_copy(state);
  if (state->splitting)
    esp_progress_show(state->fraction, state->seconds_left, _("Choosing how to split objects"));
  else if (state->best == NULL)
    esp_progress_show(state->fraction, state->seconds_left, _("Stage %u of %u, generation %u"),
                      state->stage, state->stages, state->generation);
  else
    esp_progress_show(state->fraction, state->seconds_left,
                      _("Stage %u of %u, Dice %.3f, held out %.3f"), state->stage, state->stages,
                      state->training, state->validation);
}

static void print_json(const EspEvolveState *state, const EspReport *report, gboolean stopped,
                       const EspDataset *dataset, const EspRunner *runner, const EspTeam *team) {
  const EspEvolveOptions *search = &state->provenance->options;
  g_autoptr(EspJson) json = esp_json_new();
  esp_json_begin_object(json, NULL);
  esp_json_add_text(json, "output", given.output);
  esp_json_add_text(json, "preset", esp_preset_name(search->preset));
  esp_json_add_count(json, "seed", search->seed);
  esp_json_add_number(json, "seconds", state->seconds);
  esp_json_add_count(json, "evaluations", state->evaluations);
  esp_json_add_count(json, "image_runs", state->image_runs);
  esp_json_add_count(json, "operators", esp_graph_count_operators(report->graph));
  esp_json_add_number(json, "training", state->training);
  esp_json_add_number(json, "validation", state->validation);
  if (search->objects)
    esp_cli_add_object_f1(json, state);
  esp_json_add_flag(json, "stopped", stopped);
  esp_review_add_to_json(json, report);
  esp_cli_add_masks(json, dataset);
  esp_cli_add_device(json, runner);
  esp_cli_add_team(json, team);
  esp_json_print(json);
}

static void print_summary(const EspEvolveState *state, const EspReport *report) {
  g_autofree char *name = g_filename_display_name(given.output);
  g_autofree char *duration = esp_text_from_seconds(state->seconds);
  g_autoptr(GString) fields = g_string_new(NULL);
  g_string_append_printf(fields, _("Pipeline:         %s\n"), name);
  g_string_append_printf(fields, _("Operators:        %u\n"),
                         esp_graph_count_operators(report->graph));
  g_string_append_printf(fields, _("Training Dice:    %.4f\n"), state->training);
  g_string_append_printf(fields, _("Validation Dice:  %.4f\n"), state->validation);
  esp_cli_append_object_f1(fields, state);
  g_string_append_printf(fields, _("Programs tried:   %llu in %s\n"),
                         (unsigned long long)state->evaluations, duration);
  esp_layout_print_fields(fields->str);
  esp_review_print(report);
}

/* The search's own error is the command's, so this one only speaks. */
static void salvage(const EspEvolveState *last, EspResumer *resumer) {
  g_autoptr(GError) error = NULL;
  g_autofree char *name = g_filename_display_name(given.output);
  if (last->best != NULL &&
      esp_project_save(&(EspProject){.graph = last->best}, given.output, &error))
    esp_progress_say(_("The search failed; the best pipeline so far is in “%s”."), name);
  else if (error != NULL)
    esp_progress_say("espalier-cli: %s", error->message);
  esp_resumer_suspend(resumer, last);
}

static gboolean search_and_save(const EspInvocation *invocation, const EspDataset *dataset,
                                EspEvolveOptions search, EspResumer *resumer, GError **error) {
  g_autoptr(EspTeam) team = NULL;
  g_autoptr(EspRunner) runner = esp_cli_open_team(invocation, &team, error);
  if (runner == NULL)
    return FALSE;
  search.team = team;
  GCancellable *interrupt = esp_cli_catch_interrupt();
  esp_progress_say(ngettext("Learning from %u image. Ctrl-C stops and saves the best so far.",
                            "Learning from %u images. Ctrl-C stops and saves the best so far.",
                            esp_dataset_count_images(dataset)),
                   esp_dataset_count_images(dataset));
  Watch watch = {resumer};
  g_autoptr(EspEvolveState) state =
      esp_evolve(runner, dataset, &search, on_progress, &watch, interrupt, error);
  g_autoptr(EspEvolveState) last = watch.last;
  esp_progress_end();
  esp_cli_report_team(team);
  const gboolean stopped = g_cancellable_is_cancelled(interrupt);
  if (stopped)
    esp_progress_say(state != NULL ? _("Stopped; saving the best pipeline so far.")
                                   : _("Stopped before there was a pipeline to save."));
  if (state == NULL && last != NULL && !stopped)
    salvage(last, resumer);
  if (state == NULL)
    return FALSE;
  g_autoptr(EspReport) report = esp_report_new(state->best, state->provenance);
  esp_review_add_outputs(&given.review, report->graph);
  const gboolean saved =
      esp_project_save(&(EspProject){.graph = report->graph}, given.output, error);
  const gboolean reviewed =
      saved && esp_review_run(&given.review, report, runner, team, dataset, interrupt, error);
  if (g_cancellable_is_cancelled(interrupt) || !reviewed)
    esp_resumer_suspend(resumer, state);
  else
    esp_resumer_finish(resumer);
  if (saved && invocation->json)
    print_json(state, report, g_cancellable_is_cancelled(interrupt), dataset, runner, team);
  else if (saved)
    print_summary(state, report);
  return reviewed;
}

static gboolean run(const EspInvocation *invocation, GError **error) {
  g_autoptr(EspResumer) resumer =
      check_output(error) ? esp_resumer_new(given.output, given.resume, options, error) : NULL;
  EspEvolveOptions search = {0};
  g_autoptr(GArray) favours = g_array_new(TRUE, FALSE, sizeof(EspFavour));
  if (resumer == NULL || !read_options(&search, esp_resumer_goes_on(resumer), error) ||
      !read_favours(given.favour, ESP_FAVOUR_FAVOURED, search.preset, favours, error) ||
      !read_favours(given.ban, ESP_FAVOUR_BANNED, search.preset, favours, error) ||
      !esp_resumer_check_start(resumer, given.from, given.output, error) ||
      !esp_cli_check_output(given.output, ESP_WRITES_PIPELINE, NULL, error))
    return FALSE;
  const gboolean has_start = given.from != NULL && !esp_resumer_goes_on(resumer);
  g_autoptr(EspGraph) start =
      has_start ? esp_cli_load_pipeline(given.from, esp_score_find_output, error) : NULL;
  if (has_start && start == NULL)
    return FALSE;
  search.start = start;
  search.favours = (const EspFavour *)favours->data;
  g_autoptr(EspDataset) dataset = esp_cli_load_dataset(
      invocation->arguments, given.invert, (EspDatasetOptions){.objects = given.objects}, error);
  return dataset != NULL && esp_dataset_check_classes(dataset, error) &&
         esp_resumer_begin(resumer, dataset, &search, error) &&
         esp_review_check(&given.review, dataset, &search, error) &&
         search_and_save(invocation, dataset, search, resumer, error);
}

const EspCommand esp_command_evolve = {
    .name = "evolve",
    .usage = N_("IMAGES MASKS -o FILE.espalier"),
    .summary = N_("Evolve a pipeline that turns images into their masks"),
    .details =
        N_("IMAGES and MASKS are folders whose files pair by name, or one file each. Without\n"
           "--time, the same files and seed give the same pipeline on any exact device.\n"
           "--device all, or a list such as 0,1, spreads each generation over several.\n\n"
           "Example:\n"
           "  espalier-cli evolve lawn/images lawn/masks -o weeds.espalier\n"),
    .fewest_arguments = 2,
    .most_arguments = G_MAXUINT,
    .options = options,
    .run = run,
};
