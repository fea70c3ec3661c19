#include "fingerprint/match.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "errors.h"
#include "fingerprint/record.h"
#include "graph/plan.h"

/* Among different fingers the evidence has an exponential tail, so a score is a line in it. The
 * rarest cases, where whole patterns are alike, fall off more slowly. */
#define EVIDENCE_AT_0 (-2.4f)
#define SCORE_FOR_A_NAT 3.0f
#define BEND 25.0f        /* the score from which a nat counts half */
#define MEASURED_SCORE 33 /* higher ones extend the line */
#define TOLD_SCORE 60

#define EXPLAINED_WORDS (2 + ESP_MATCH_MINUTIAE)
#define GALLERY_PART 4096 /* templates on the device at once, in a search */

/* Comparisons in a launch, which should take tens of milliseconds. */
#define CPU_BATCH 1024
#define GPU_BATCH 65536

struct EspGallery {
  EspStack *records;
  guint32 *offsets;
};

EspGallery *esp_gallery_new(EspTemplate *const *templates, guint count, GError **error) {
  g_autofree guint32 *offsets = g_new(guint32, count);
  guint64 words = 0;
  for (guint i = 0; i < count; i++) {
    offsets[i] = (guint32)words;
    words += esp_record_count_words(templates[i]);
  }
  if (words >= ESP_MAX_PIXELS) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_TOO_LARGE,
                g_dngettext(GETTEXT_PACKAGE, "%u print is too many to compare at once; take fewer",
                            "%u prints are too many to compare at once; take fewer", count),
                count);
    return NULL;
  }
  g_autoptr(EspImage) image =
      esp_image_new(ESP_UNPADDED_WIDTH, (guint)(words / ESP_UNPADDED_WIDTH + 1), 1);
  for (guint i = 0; i < count; i++)
    esp_record_write(templates[i], image->pixels + offsets[i]);
  EspGallery *gallery = g_new(EspGallery, 1);
  *gallery = (EspGallery){esp_stack_new(), g_steal_pointer(&offsets)};
  esp_stack_append(gallery->records, image);
  return gallery;
}

void esp_gallery_free(EspGallery *gallery) {
  esp_stack_free(gallery->records);
  g_free(gallery->offsets);
  g_free(gallery);
}

/* Returns `words` for each seed of each pair, of which the first is its evidence. */
static float *grow_seeds(EspRunner *runner, const EspGallery *first, const EspGallery *second,
                         const EspIndexPair *pairs, guint count, guint words,
                         GCancellable *cancellable, GError **error) {
  static const EspKernel kernel = {"fingerprint/match.cl", "match_prints", ESP_SPREAD_ROWS,
                                   ESP_EXTENT_ROW};
  g_autofree EspIndexPair *offsets = g_new(EspIndexPair, count);
  for (guint i = 0; i < count; i++)
    offsets[i] = (EspIndexPair){first->offsets[pairs[i].first], second->offsets[pairs[i].second]};
  g_autoptr(EspPlan) plan = esp_plan_new();
  const EspStep *step =
      ESP_STEP(plan, &kernel,
               .inputs = {esp_plan_upload(plan, first->records, 0),
                          esp_plan_upload(plan, second->records, 0)},
               .arguments = {{words > 1 ? 1 : 0}}, .table = offsets, .table_length = 2 * count,
               .shape = esp_plan_make_shape(plan, 1, 1, count * ESP_MATCH_SEEDS), .words = words,
               .transient = TRUE);
  g_autofree float *results = g_new(float, esp_step_words(step));
  return esp_runner_fetch(runner, &step, 1, (void *[]){results}, cancellable, error)
             ? g_steal_pointer(&results)
             : NULL;
}

static const float *find_best_seed(const float *seeds, gsize words) {
  const float *best = seeds;
  for (guint seed = 1; seed < ESP_MATCH_SEEDS; seed++)
    best = seeds[seed * words] > *best ? seeds + seed * words : best;
  return best;
}

static float to_score(float evidence) {
  const float score = SCORE_FOR_A_NAT * (evidence - EVIDENCE_AT_0);
  return score > BEND ? (score + BEND) / 2 : MAX(score, 0);
}

gboolean esp_match_pairs(EspRunner *runner, const EspGallery *first, const EspGallery *second,
                         const EspIndexPair *pairs, gsize count, float *scores,
                         GCancellable *cancellable, GError **error) {
  for (gsize done = 0; done < count;) {
    const gboolean on_cpu = esp_runner_is_on_cpu(runner);
    const guint batch = (guint)MIN(count - done, on_cpu ? CPU_BATCH : GPU_BATCH);
    g_autofree float *seeds =
        grow_seeds(runner, first, second, pairs + done, batch, 1, cancellable, error);
    if (seeds == NULL)
      return FALSE;
    for (gsize i = 0; i < batch; i++)
      scores[done++] = to_score(*find_best_seed(seeds + i * ESP_MATCH_SEEDS, 1));
  }
  return TRUE;
}

gboolean esp_match_many(EspRunner *runner, EspTemplate *probe, EspTemplate *const *templates,
                        guint count, float *scores, GCancellable *cancellable, GError **error) {
  g_autoptr(EspGallery) one = esp_gallery_new(&probe, 1, NULL);
  g_autofree EspIndexPair *pairs = g_new0(EspIndexPair, GALLERY_PART);
  for (guint i = 0; i < GALLERY_PART; i++)
    pairs[i].second = i;
  for (guint done = 0; done < count; done += GALLERY_PART) {
    const guint part = MIN(count - done, GALLERY_PART);
    g_autoptr(EspGallery) many = esp_gallery_new(templates + done, part, error);
    if (many == NULL ||
        !esp_match_pairs(runner, one, many, pairs, part, scores + done, cancellable, error))
      return FALSE;
  }
  return TRUE;
}

GArray *esp_match_explain(EspRunner *runner, EspTemplate *first, EspTemplate *second, float *score,
                          GCancellable *cancellable, GError **error) {
  g_autoptr(EspGallery) both = esp_gallery_new((EspTemplate *[]){first, second}, 2, NULL);
  g_autofree float *seeds =
      grow_seeds(runner, both, both, &(EspIndexPair){0, 1}, 1, EXPLAINED_WORDS, cancellable, error);
  if (seeds == NULL)
    return NULL;
  const float *best = find_best_seed(seeds, EXPLAINED_WORDS);
  *score = to_score(best[0]);
  guint indices[2][ESP_MATCH_MINUTIAE];
  esp_record_choose(first, indices[0]);
  esp_record_choose(second, indices[1]);
  GArray *pairs = g_array_new(FALSE, FALSE, sizeof(EspIndexPair));
  for (guint k = 0; k < (guint)best[1]; k++) {
    const guint packed = (guint)best[2 + k];
    const EspIndexPair pair = {indices[0][packed % 256], indices[1][packed / 256]};
    g_array_append_val(pairs, pair);
  }
  return pairs;
}

double esp_match_get_rate(float score) {
  return pow(10, -score / 10.0);
}

char *esp_match_describe(float score) {
  if (score < 5)
    return g_strdup(_("Different fingers often score this high."));
  if (score >= TOLD_SCORE)
    return g_strdup(_("By extrapolation, fewer than 1 in a million pairs of different fingers "
                      "score this high."));
  const double odds = 1 / esp_match_get_rate(score);
  const double unit = pow(10, floor(log10(odds)));
  return g_strdup_printf(
      score > MEASURED_SCORE
          ? _("By extrapolation, about 1 in %'.0f pairs of different fingers scores this high.")
          : _("About 1 in %'.0f pairs of different fingers scores this high."),
      round(odds / unit) * unit);
}
