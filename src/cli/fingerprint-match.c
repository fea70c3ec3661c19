/* `fingerprint match` and `fingerprint search`: one print against another, or against many. */
#include <glib/gi18n.h>

#include "cli/prints.h"
#include "cli/progress.h"
#include "fingerprint/match.h"

#define DEFAULT_TOP 10

static EspPrintOptions given;
static char *top;

static void add_score(EspJson *json, const EspPrintJob *job, float score) {
  esp_json_add_number(json, "score", score);
  esp_json_add_flag(json, "match", score >= job->threshold);
  esp_json_add_number(json, "false_match_rate", MAX(esp_match_get_rate(score), G_MINFLOAT));
}

static void add_minutia(EspJson *json, const char *key, const EspMinutia *minutia) {
  esp_json_begin_object(json, key);
  esp_json_add_number(json, "x", minutia->x);
  esp_json_add_number(json, "y", minutia->y);
  esp_json_add_number(json, "angle", minutia->angle);
  esp_json_end(json);
}

static void print_comparison(const EspPrintJob *job, const EspTemplate *a, const EspTemplate *b,
                             const GArray *pairs, float score) {
  g_autoptr(EspJson) json = esp_json_new();
  esp_json_begin_object(json, NULL);
  add_score(json, job, score);
  esp_json_add_count(json, "minutiae_a", a->count);
  esp_json_add_count(json, "minutiae_b", b->count);
  esp_json_begin_list(json, "pairs");
  for (guint k = 0; k < pairs->len; k++) {
    const EspIndexPair pair = g_array_index(pairs, EspIndexPair, k);
    esp_json_begin_object(json, NULL);
    add_minutia(json, "a", &a->minutiae[pair.first]);
    add_minutia(json, "b", &b->minutiae[pair.second]);
    esp_json_end(json);
  }
  esp_json_end(json);
  esp_cli_add_device(json, job->runner);
  esp_json_print(json);
}

static gboolean run_match(const EspInvocation *invocation, GError **error) {
  g_auto(EspPrintJob) job = {0};
  if (!esp_print_job_init(&job, &given, error))
    return FALSE;
  job.runner = esp_cli_open_runner(invocation, error);
  g_autoptr(EspTemplate) a =
      job.runner != NULL ? esp_print_job_load_one(&job, invocation->arguments[0], error) : NULL;
  g_autoptr(EspTemplate) b =
      a != NULL ? esp_print_job_load_one(&job, invocation->arguments[1], error) : NULL;
  float score = 0;
  g_autoptr(GArray) pairs =
      b != NULL ? esp_match_explain(job.runner, a, b, &score, NULL, error) : NULL;
  if (pairs == NULL)
    return FALSE;
  if (invocation->json) {
    print_comparison(&job, a, b, pairs, score);
    return TRUE;
  }
  g_autofree char *meaning = esp_match_describe(score);
  g_print(score >= job.threshold ? _("Match: score %.1f, at or above the threshold of %g.\n")
                                 : _("No match: score %.1f, below the threshold of %g.\n"),
          score, job.threshold);
  g_print(_("Minutiae: %u and %u, of which %u pair up.\n%s\n"), a->count, b->count, pairs->len,
          meaning);
  return TRUE;
}

static void print_hits(const EspPrintJob *job, const EspCollection *collection, const GArray *hits,
                       EspJson *json) {
  for (guint k = 0; k < hits->len; k++) {
    const EspHit hit = g_array_index(hits, EspHit, k);
    const char *path = collection->paths->pdata[hit.index];
    g_autofree char *name = g_filename_display_name(path);
    if (json == NULL) {
      g_print("%8.1f  %s%s\n", hit.score, name, hit.score >= job->threshold ? _("  (match)") : "");
      continue;
    }
    esp_json_begin_object(json, NULL);
    esp_json_add_text(json, "file", name);
    add_score(json, job, hit.score);
    esp_json_end(json);
  }
}

static gboolean run_search(const EspInvocation *invocation, GError **error) {
  g_auto(EspPrintJob) job = {0};
  guint64 wanted = DEFAULT_TOP;
  if (!esp_cli_parse_whole("--top", top, 1, G_MAXUINT, &wanted, error) ||
      !esp_print_job_init(&job, &given, error))
    return FALSE;
  g_auto(GStrv) files = esp_collection_list(invocation->arguments + 1, error);
  job.runner = files != NULL ? esp_cli_open_runner(invocation, error) : NULL;
  g_autoptr(EspTemplate) probe =
      job.runner != NULL ? esp_print_job_load_one(&job, invocation->arguments[0], error) : NULL;
  g_autoptr(EspCollection) collection =
      probe != NULL ? esp_print_job_load(&job, (const char *const *)files, error) : NULL;
  g_autoptr(GArray) hits =
      collection != NULL
          ? esp_collection_search(job.runner, collection, probe, esp_cli_catch_interrupt(), error)
          : NULL;
  if (hits == NULL)
    return FALSE;
  esp_progress_end();
  g_array_set_size(hits, (guint)MIN(hits->len, wanted));
  g_autoptr(EspJson) json = invocation->json ? esp_json_new() : NULL;
  if (json != NULL) {
    esp_json_begin_object(json, NULL);
    esp_json_begin_list(json, "hits");
  }
  print_hits(&job, collection, hits, json);
  if (json != NULL) {
    esp_json_end(json);
    esp_cli_add_failures(json, collection);
    esp_cli_add_device(json, job.runner);
    esp_json_print(json);
  }
  return esp_cli_check_unreadable(collection->unreadable->len, error);
}

const EspCommand esp_command_fingerprint_match = {
    .name = "fingerprint match",
    .usage = "A B",
    .summary = N_("Compare two prints"),
    .details = N_("Each is an image or a template. A score of 20 is reached by 1 in 100 pairs of\n"
                  "different fingers, and 40 by about 1 in 10,000. The status is 0 whether they\n"
                  "match or not. This is not validated for casework.\n\n"
                  "Example:\n"
                  "  espalier-cli fingerprint match prints/101_1.png prints/101_2.png\n"),
    .fewest_arguments = 2,
    .most_arguments = 2,
    .options = (const GOptionEntry[]){ESP_CLI_PRINT_OPTIONS(given), ESP_CLI_MATCH_THRESHOLD(given),
                                      G_OPTION_ENTRY_NULL},
    .run = run_match,
};

const EspCommand esp_command_fingerprint_search = {
    .name = "fingerprint search",
    .usage = N_("PRINT FOLDER…"),
    .summary = N_("List the prints that are most like one"),
    .details =
        N_("The prints may be images or templates, in folders or named one by one. The chance\n"
           "of a false match grows with their number.\n\n"
           "Example:\n"
           "  espalier-cli fingerprint search prints/101_1.png prints\n"),
    .fewest_arguments = 2,
    .most_arguments = G_MAXUINT,
    .options = (const GOptionEntry[]){ESP_CLI_PRINT_OPTIONS(given),
                                      ESP_CLI_MATCH_THRESHOLD(given),
                                      {"top", 0, 0, G_OPTION_ARG_STRING, &top,
                                       N_("How many to list; 10 by default"), "N"},
                                      G_OPTION_ENTRY_NULL},
    .run = run_search,
};
