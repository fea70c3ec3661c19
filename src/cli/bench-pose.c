/* Random poses of the demo's part or of --mesh, with noise and occlusion: how many are found, and
 * how fast. */
#include <glib/gi18n.h>

#include "cli/bench.h"
#include "geometry/pose-synthetic.h"
#include "geometry/pose.h"
#include "random.h"

#define GOOD_DEGREES 3

enum {
  SORTING,
  SEARCH,
  REFINEMENT,
  WHOLE,
  DEGREES,
  MEASURES
};

typedef struct {
  GArray *measures[MEASURES]; /* of doubles, one for each pose */
  guint found;
  guint unwarned; /* wrong, without a doubt */
  guint64 hash;   /* of all poses, to compare devices by */
} Trial;

static void trial_clear(Trial *trial) {
  for (guint i = 0; i < MEASURES; i++)
    g_array_unref(trial->measures[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

static void record(Trial *trial, const EspMesh *mesh, const EspRangeImage *range,
                   const EspPoseResult *result) {
  double values[MEASURES] = {result->seconds.sorting, result->seconds.search,
                             result->seconds.refinement};
  values[WHOLE] = values[SORTING] + values[SEARCH] + values[REFINEMENT];
  double distance = 0;
  esp_pose_measure(mesh, &result->pose, &range->truth, &values[DEGREES], &distance);
  for (guint i = 0; i < MEASURES; i++)
    g_array_append_val(trial->measures[i], values[i]);
  const gboolean found = values[DEGREES] <= GOOD_DEGREES && distance <= 0.05 * mesh->radius;
  g_autoptr(GPtrArray) doubts = esp_pose_list_doubts(result, range);
  trial->found += found;
  trial->unwarned += !found && doubts->len == 0;
  guint64 words[sizeof(EspRigid) / sizeof(guint64)];
  memcpy(words, &result->pose, sizeof words);
  for (gsize i = 0; i < G_N_ELEMENTS(words); i++)
    trial->hash = esp_hash_word(trial->hash, words[i]);
}

static void report_time(const EspBench *bench, const char *kind, const char *part, GArray *times) {
  const double median = esp_bench_median(times);
  const double longest = g_array_index(times, double, times->len - 1);
  g_autofree char *name = g_strdup_printf("%s: %s", kind, part);
  g_autofree char *remark = g_strdup_printf(_("at most %.1f ms"), longest * 1000);
  esp_bench_report(bench, "pose", name, median, remark);
  if (bench->json != NULL) {
    esp_json_add_number(bench->json, "longest", longest);
    esp_json_end(bench->json);
  }
}

static void report(const EspBench *bench, const char *kind, const Trial *trial) {
  const double degrees = esp_bench_median(trial->measures[DEGREES]);
  g_autofree char *hash = g_strdup_printf("%08x", (guint32)trial->hash);
  g_autofree char *remark =
      g_strdup_printf(_("%u of %u within %d°, median %.2f°, %u wrong without a warning, hash %s"),
                      trial->found, bench->poses, GOOD_DEGREES, degrees, trial->unwarned, hash);
  esp_bench_report(bench, "pose", kind, esp_bench_median(trial->measures[WHOLE]), remark);
  if (bench->json != NULL) {
    esp_json_add_count(bench->json, "poses", bench->poses);
    esp_json_add_count(bench->json, "found", trial->found);
    esp_json_add_count(bench->json, "unwarned", trial->unwarned);
    esp_json_add_number(bench->json, "median_degrees", degrees);
    esp_json_add_text(bench->json, "hash", hash);
    esp_json_end(bench->json);
  }
  report_time(bench, kind, "sorting", trial->measures[SORTING]);
  report_time(bench, kind, "search", trial->measures[SEARCH]);
  report_time(bench, kind, "refinement", trial->measures[REFINEMENT]);
}

static gboolean try_kind(const EspBench *bench, const EspPoseModel *model, EspScanKind kind,
                         GError **error) {
  static const char *const names[] = {"gap", "occluder", "room"};
  g_auto(Trial) trial = {0};
  for (guint i = 0; i < MEASURES; i++)
    trial.measures[i] = g_array_new(FALSE, FALSE, sizeof(double));
  /* The first scan builds the kernel and uploads the references, and does not count. */
  for (guint i = 0; i <= bench->poses; i++) {
    g_autoptr(EspRangeImage) range = esp_synthetic_scan(
        model->mesh, ESP_SCAN_RECIPE(kind), esp_hash_word(esp_hash_word(bench->seed, kind), i));
    EspPoseResult result;
    if (!esp_pose_find(bench->runner, model, range, FALSE, &result, NULL, error))
      return FALSE;
    if (i > 0)
      record(&trial, model->mesh, range, &result);
  }
  report(bench, names[kind], &trial);
  return TRUE;
}

gboolean esp_bench_pose(const EspBench *bench, GError **error) {
  EspMesh *mesh = bench->mesh != NULL ? esp_mesh_load(bench->mesh, error) : esp_synthetic_part();
  g_autoptr(GTimer) timer = g_timer_new();
  g_autoptr(EspPoseModel) model =
      mesh != NULL ? esp_pose_model_new(mesh, ESP_POSE_VIEWS, NULL, error) : NULL;
  if (model == NULL)
    return FALSE;
  esp_bench_report(bench, "pose", "references", g_timer_elapsed(timer, NULL), _("once for a mesh"));
  if (bench->json != NULL)
    esp_json_end(bench->json);
  for (EspScanKind kind = 0; kind < ESP_SCAN_KINDS; kind++)
    if (!try_kind(bench, model, kind, error))
      return FALSE;
  return TRUE;
}
