#include "evolve/rating.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "graph/chain.h"
#include "ops/catalog.h"

static void clear_image_score(gpointer data) {
  g_free(((EspImageScore *)data)->path);
}

EspRating *esp_rating_new(EspBasis basis) {
  EspRating *rating = g_new0(EspRating, 1);
  rating->basis = basis;
  rating->trials = g_array_new(FALSE, FALSE, sizeof(EspTrial));
  rating->images = g_array_new(FALSE, FALSE, sizeof(EspImageScore));
  g_array_set_clear_func(rating->images, clear_image_score);
  return rating;
}

void esp_rating_free(EspRating *rating) {
  g_array_unref(rating->trials);
  g_array_unref(rating->images);
  g_free(rating);
}

EspGraph *esp_otsu_new(void) {
  return esp_chain_parse("otsu", esp_operators(), NULL);
}

/* `split` counts a result that marks the bright side. */
static EspConfusion apply_rule(EspOtsuRule rule, const EspConfusion *split) {
  EspConfusion confusion = {.classes = MAX(split->classes, MAX(rule.dark, rule.bright) + 1)};
  for (guint label = 0; label < split->classes; label++) {
    const guint64 bright = split->marked[label];
    const guint64 dark = split->actual[label] - bright;
    confusion.actual[label] = split->actual[label];
    confusion.predicted[rule.dark] += dark;
    confusion.predicted[rule.bright] += bright;
    confusion.agreed[label] = (label == rule.dark ? dark : 0) + (label == rule.bright ? bright : 0);
    confusion.marked[label] = (rule.dark > 0 ? dark : 0) + (rule.bright > 0 ? bright : 0);
  }
  return confusion;
}

static EspOtsuRule choose_rule(const EspConfusion *split) {
  EspOtsuRule best = {0, 1};
  double best_dice = 0;
  for (guint i = 2; i < 2 * split->classes; i++) {
    const EspOtsuRule rule = {i % 2 == 1 ? i / 2 : 0, i % 2 == 0 ? i / 2 : 0};
    const EspConfusion confusion = apply_rule(rule, split);
    if (esp_confusion_dice(&confusion) > best_dice) {
      best_dice = esp_confusion_dice(&confusion);
      best = rule;
    }
  }
  return best;
}

static void merge(EspComparison *total, const EspComparison *part) {
  esp_confusion_merge(&total->result, &part->result);
  esp_confusion_merge(&total->otsu, &part->otsu);
}

static gboolean is_labelled(const EspConfusion *confusion) {
  for (guint label = 0; label < confusion->classes; label++)
    if (confusion->actual[label] > 0)
      return TRUE;
  return FALSE;
}

static int compare_images(gconstpointer first, gconstpointer second) {
  const double a = esp_confusion_dice(&((const EspImageScore *)first)->counts.result);
  const double b = esp_confusion_dice(&((const EspImageScore *)second)->counts.result);
  return (a > b) - (a < b);
}

static void add_trial(EspRating *rating, const EspDataset *dataset, const EspScore *result,
                      const EspScore *otsu, EspOtsuRule rule) {
  EspTrial trial = {.rule = rule};
  const EspImage *previous = NULL;
  for (guint i = 0; i < dataset->examples->len; i++) {
    const EspComparison counts = {
        g_array_index(result->examples, EspConfusion, i),
        apply_rule(rule, &g_array_index(otsu->examples, EspConfusion, i))};
    if (!is_labelled(&counts.result))
      continue;
    const EspExample *example = dataset->examples->pdata[i];
    /* The crops of an image count as that image. */
    if (previous == NULL || !esp_image_is_sibling(example->image, previous)) {
      const EspImageScore image = {g_strdup(example->path), rating->trials->len};
      g_array_append_val(rating->images, image);
      trial.images++;
    }
    previous = example->image;
    merge(&g_array_index(rating->images, EspImageScore, rating->images->len - 1).counts, &counts);
    merge(&trial.counts, &counts);
  }
  merge(&rating->pooled, &trial.counts);
  g_array_append_val(rating->trials, trial);
  g_array_sort(rating->images, compare_images);
}

void esp_rating_add(EspRating *rating, const EspDataset *dataset, const EspScore *result,
                    const EspScore *otsu) {
  add_trial(rating, dataset, result, otsu, choose_rule(&otsu->pooled));
}

gboolean esp_rating_try(EspRating *rating, EspRunner *runner, const EspGraph *graph,
                        const EspDataset *training, const EspDataset *scored, EspScoreFunc func,
                        gpointer user_data, GCancellable *cancellable, GError **error) {
  g_autoptr(EspGraph) otsu = esp_otsu_new();
  g_autoptr(GPtrArray) scores = esp_score_graphs(runner, (const EspGraph *[]){graph, otsu}, 2,
                                                 scored, func, user_data, cancellable, error);
  if (scores == NULL)
    return FALSE;
  if (training == scored) {
    esp_rating_add(rating, scored, scores->pdata[0], scores->pdata[1]);
    return TRUE;
  }
  g_autoptr(EspScore) split =
      esp_score_graph(runner, otsu, training, NULL, NULL, cancellable, error);
  if (split != NULL)
    add_trial(rating, scored, scores->pdata[0], scores->pdata[1], choose_rule(&split->pooled));
  return split != NULL;
}

EspRating *esp_rating_from_search(EspRunner *runner, const EspProvenance *provenance,
                                  GCancellable *cancellable, GError **error) {
  g_autoptr(EspRating) rating = esp_rating_new(provenance->basis);
  rating->inherited = provenance->options.start != NULL;
  rating->steered = provenance->steered;
  rating->stopped = provenance->stopped;
  rating->refitted = provenance->refitted;
  return esp_rating_try(rating, runner, provenance->validated, provenance->kept, provenance->held,
                        NULL, NULL, cancellable, error)
             ? g_steal_pointer(&rating)
             : NULL;
}

static double get_dice(const EspRating *rating, guint trial, gboolean otsu) {
  const EspComparison *counts = &g_array_index(rating->trials, EspTrial, trial).counts;
  return esp_confusion_dice(otsu ? &counts->otsu : &counts->result);
}

EspScatter esp_rating_scatter(const EspRating *rating, gboolean otsu) {
  const guint count = rating->trials->len;
  EspScatter spread = {.least = 1};
  for (guint i = 0; i < count; i++) {
    const double dice = get_dice(rating, i, otsu);
    spread.mean += dice / count;
    spread.least = MIN(spread.least, dice);
    spread.most = MAX(spread.most, dice);
  }
  double squares = 0;
  for (guint i = 0; i < count; i++) {
    const double difference = get_dice(rating, i, otsu) - spread.mean;
    squares += difference * difference;
  }
  spread.deviation = count > 1 ? sqrt(squares / (count - 1)) : NAN;
  return spread;
}

static gboolean holds_out(EspBasis basis) {
  return basis == ESP_BASIS_IMAGES || basis == ESP_BASIS_STRIPES || basis == ESP_BASIS_FOLDS;
}

gboolean esp_rating_is_unseen(const EspRating *rating) {
  return holds_out(rating->basis) && !rating->inherited && !rating->steered;
}

const char *esp_basis_name(EspBasis basis) {
  static const char *const names[] = {"images",   "stripes", "training",
                                      "selected", "folds",   "given"};
  return names[basis];
}

static char *describe_basis(const EspRating *rating) {
  const guint count = rating->images->len;
  switch (rating->basis) {
  case ESP_BASIS_IMAGES:
    return g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE, "Measured on %u image that was held out from the search.",
                    "Measured on %u images that were held out from the search.", count),
        count);
  case ESP_BASIS_STRIPES:
    return g_strdup(_("No whole image could be spared, so this was measured on stripes or "
                      "crops of the training images whose labels were held out. New images may "
                      "score lower."));
  case ESP_BASIS_TRAINING:
    return g_strdup(_("Nothing could be held out, so this was measured on the training images, and "
                      "is optimistic."));
  case ESP_BASIS_SELECTED:
    return g_strdup(_("The classic search holds nothing out: it fits on one part of the images and "
                      "selects on the other. This was measured on both, and is optimistic."));
  case ESP_BASIS_FOLDS:
    return g_strdup_printf(_("Measured by %u-fold cross-validation: each image was scored by a "
                             "search on the other folds."),
                           rating->folds);
  case ESP_BASIS_GIVEN:
  default:
    return g_strdup_printf(
        g_dngettext(
            GETTEXT_PACKAGE,
            "Measured on %u image; this is optimistic if it served to make the pipeline.",
            "Measured on %u images; this is optimistic if they served to make the pipeline.",
            count),
        count);
  }
}

char *esp_rating_describe(const EspRating *rating) {
  g_autoptr(GStrvBuilder) sentences = g_strv_builder_new();
  g_autofree char *basis = describe_basis(rating);
  g_autofree char *unfinished =
      g_strdup_printf(_("It was stopped after %u of the folds."), rating->trials->len);
  const gboolean held = holds_out(rating->basis);
  g_strv_builder_add(sentences, basis);
  if (rating->stopped)
    g_strv_builder_add(sentences, rating->basis == ESP_BASIS_FOLDS
                                      ? unfinished
                                      : _("The search was stopped before its end."));
  if (held && rating->inherited)
    g_strv_builder_add(sentences, _("The search went on from an existing pipeline; if that was "
                                    "made with these images, the score is optimistic."));
  if (held && rating->steered)
    g_strv_builder_add(sentences, _("Masks were changed or candidates starred during the search, "
                                    "so the held-out part may have had a say."));
  if (rating->refitted)
    g_strv_builder_add(sentences,
                       held ? _("The score is from before the last fit, which used all images.")
                            : _("The score is from before the last fit."));
  g_auto(GStrv) all = g_strv_builder_end(sentences);
  return g_strjoinv(" ", all);
}

static char *describe_rule(const EspRating *rating) {
  const EspOtsuRule rule = g_array_index(rating->trials, EspTrial, 0).rule;
  const gboolean several = rating->pooled.otsu.classes > 2;
  if (rating->basis == ESP_BASIS_FOLDS)
    return g_strdup(several ? _("It finds only one class, and the others score 0; each fold takes "
                                "the best side and class")
                            : _("Each fold takes the better side as the foreground"));
  if (several)
    return g_strdup_printf(rule.bright > 0 ? _("It finds only one class, and the others score 0; "
                                               "the bright side as class %u does best")
                                           : _("It finds only one class, and the others score 0; "
                                               "the dark side as class %u does best"),
                           rule.dark + rule.bright);
  return g_strdup(rule.bright > 0 ? _("The foreground is the bright side, the better one")
                                  : _("The foreground is the dark side, the better one"));
}

char *esp_rating_describe_otsu(const EspRating *rating) {
  g_autofree char *rule = describe_rule(rating);
  /* Translators: %s is such as "The foreground is the dark side, the better one". */
  return g_strdup_printf(
      rating->basis == ESP_BASIS_GIVEN
          ? _("The baseline is Otsu’s threshold on each image’s luma. %s on these images.")
          : _("The baseline is Otsu’s threshold on each image’s luma. %s on the training images."),
      rule);
}
