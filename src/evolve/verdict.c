#include "evolve/verdict.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "graph/chain.h"
#include "ops/catalog.h"

static void clear_image_score(gpointer data) {
  g_free(((EspImageScore *)data)->path);
}

EspVerdict *esp_verdict_new(EspBasis basis) {
  EspVerdict *verdict = g_new0(EspVerdict, 1);
  verdict->basis = basis;
  verdict->trials = g_array_new(FALSE, FALSE, sizeof(EspTrial));
  verdict->images = g_array_new(FALSE, FALSE, sizeof(EspImageScore));
  g_array_set_clear_func(verdict->images, clear_image_score);
  return verdict;
}

void esp_verdict_free(EspVerdict *verdict) {
  g_array_unref(verdict->trials);
  g_array_unref(verdict->images);
  g_free(verdict);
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

static void add_trial(EspVerdict *verdict, const EspDataset *dataset, const EspScore *result,
                      const EspScore *otsu, EspOtsuRule rule) {
  EspTrial trial = {.rule = rule};
  for (guint i = 0; i < dataset->examples->len; i++) {
    const EspComparison counts = {
        g_array_index(result->examples, EspConfusion, i),
        apply_rule(rule, &g_array_index(otsu->examples, EspConfusion, i))};
    if (!is_labelled(&counts.result))
      continue;
    const EspExample *example = dataset->examples->pdata[i];
    const EspImageScore image = {g_strdup(example->path), verdict->trials->len, counts};
    g_array_append_val(verdict->images, image);
    merge(&trial.counts, &counts);
    trial.images++;
  }
  merge(&verdict->pooled, &trial.counts);
  g_array_append_val(verdict->trials, trial);
  g_array_sort(verdict->images, compare_images);
}

void esp_verdict_add(EspVerdict *verdict, const EspDataset *dataset, const EspScore *result,
                     const EspScore *otsu) {
  add_trial(verdict, dataset, result, otsu, choose_rule(&otsu->pooled));
}

gboolean esp_verdict_try(EspVerdict *verdict, EspRunner *runner, const EspGraph *graph,
                         const EspDataset *training, const EspDataset *scored, EspScoreFunc func,
                         gpointer user_data, GCancellable *cancellable, GError **error) {
  g_autoptr(EspGraph) otsu = esp_otsu_new();
  g_autoptr(GPtrArray) scores = esp_score_graphs(runner, (const EspGraph *[]){graph, otsu}, 2,
                                                 scored, func, user_data, cancellable, error);
  if (scores == NULL)
    return FALSE;
  if (training == scored) {
    esp_verdict_add(verdict, scored, scores->pdata[0], scores->pdata[1]);
    return TRUE;
  }
  g_autoptr(EspScore) split =
      esp_score_graph(runner, otsu, training, NULL, NULL, cancellable, error);
  if (split != NULL)
    add_trial(verdict, scored, scores->pdata[0], scores->pdata[1], choose_rule(&split->pooled));
  return split != NULL;
}

EspVerdict *esp_verdict_from_search(EspRunner *runner, const EspProvenance *provenance,
                                    GCancellable *cancellable, GError **error) {
  g_autoptr(EspVerdict) verdict = esp_verdict_new(provenance->basis);
  verdict->inherited = provenance->options.start != NULL;
  verdict->steered = provenance->steered;
  verdict->stopped = provenance->stopped;
  verdict->refitted = provenance->refitted;
  return esp_verdict_try(verdict, runner, provenance->validated, provenance->kept, provenance->held,
                         NULL, NULL, cancellable, error)
             ? g_steal_pointer(&verdict)
             : NULL;
}

static double get_dice(const EspVerdict *verdict, guint trial, gboolean otsu) {
  const EspComparison *counts = &g_array_index(verdict->trials, EspTrial, trial).counts;
  return esp_confusion_dice(otsu ? &counts->otsu : &counts->result);
}

EspScatter esp_verdict_scatter(const EspVerdict *verdict, gboolean otsu) {
  const guint count = verdict->trials->len;
  EspScatter spread = {.least = 1};
  for (guint i = 0; i < count; i++) {
    const double dice = get_dice(verdict, i, otsu);
    spread.mean += dice / count;
    spread.least = MIN(spread.least, dice);
    spread.most = MAX(spread.most, dice);
  }
  double squares = 0;
  for (guint i = 0; i < count; i++) {
    const double difference = get_dice(verdict, i, otsu) - spread.mean;
    squares += difference * difference;
  }
  spread.deviation = count > 1 ? sqrt(squares / (count - 1)) : NAN;
  return spread;
}

static gboolean holds_out(EspBasis basis) {
  return basis == ESP_BASIS_IMAGES || basis == ESP_BASIS_STRIPES || basis == ESP_BASIS_FOLDS;
}

gboolean esp_verdict_is_unseen(const EspVerdict *verdict) {
  return holds_out(verdict->basis) && !verdict->inherited && !verdict->steered;
}

const char *esp_basis_name(EspBasis basis) {
  static const char *const names[] = {"images",   "stripes", "training",
                                      "selected", "folds",   "given"};
  return names[basis];
}

static char *describe_basis(const EspVerdict *verdict) {
  const guint count = verdict->images->len;
  switch (verdict->basis) {
  case ESP_BASIS_IMAGES:
    return g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE, "Measured on %u image that was held out from the search.",
                    "Measured on %u images that were held out from the search.", count),
        count);
  case ESP_BASIS_STRIPES:
    return g_strdup(_("No whole image could be spared, so this was measured on stripes of the "
                      "training images whose labels were held out. New images may score lower."));
  case ESP_BASIS_TRAINING:
    return g_strdup(_("Nothing could be held out, so this was measured on the training images, and "
                      "is optimistic."));
  case ESP_BASIS_SELECTED:
    return g_strdup(_("The classic search holds nothing out: it fits on one part of the images and "
                      "selects on the other. This was measured on both, and is optimistic."));
  case ESP_BASIS_FOLDS:
    return g_strdup_printf(_("Measured by %u-fold cross-validation: each image was scored by a "
                             "search on the other folds."),
                           verdict->folds);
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

char *esp_verdict_describe(const EspVerdict *verdict) {
  g_autoptr(GStrvBuilder) sentences = g_strv_builder_new();
  g_autofree char *basis = describe_basis(verdict);
  g_autofree char *unfinished =
      g_strdup_printf(_("It was stopped after %u of the folds."), verdict->trials->len);
  const gboolean held = holds_out(verdict->basis);
  g_strv_builder_add(sentences, basis);
  if (verdict->stopped)
    g_strv_builder_add(sentences, verdict->basis == ESP_BASIS_FOLDS
                                      ? unfinished
                                      : _("The search was stopped before its end."));
  if (held && verdict->inherited)
    g_strv_builder_add(sentences, _("The search went on from an existing pipeline; if that was "
                                    "made with these images, the score is optimistic."));
  if (held && verdict->steered)
    g_strv_builder_add(sentences, _("Masks were changed or candidates starred during the search, "
                                    "so the held-out part may have had a say."));
  if (verdict->refitted)
    g_strv_builder_add(sentences,
                       held ? _("The score is from before the last fit, which used all images.")
                            : _("The score is from before the last fit."));
  g_auto(GStrv) all = g_strv_builder_end(sentences);
  return g_strjoinv(" ", all);
}

static char *describe_rule(const EspVerdict *verdict) {
  const EspOtsuRule rule = g_array_index(verdict->trials, EspTrial, 0).rule;
  const gboolean several = verdict->pooled.otsu.classes > 2;
  if (verdict->basis == ESP_BASIS_FOLDS)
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

char *esp_verdict_describe_otsu(const EspVerdict *verdict) {
  g_autofree char *rule = describe_rule(verdict);
  /* Translators: %s is such as "The foreground is the dark side, the better one". */
  return g_strdup_printf(
      verdict->basis == ESP_BASIS_GIVEN
          ? _("The baseline is Otsu’s threshold on each image’s luma. %s on these images.")
          : _("The baseline is Otsu’s threshold on each image’s luma. %s on the training images."),
      rule);
}
