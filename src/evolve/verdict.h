/* A pipeline's score beside that of a plain Otsu threshold on the same pixels, and in words what it
 * was measured on. */
#pragma once

#include "evolve/provenance.h"

#define ESP_WORST_IMAGES 5 /* that a report names */

/* The classes that the baseline gives to the two sides of each image's threshold. One is 0. */
typedef struct {
  guint dark;
  guint bright;
} EspOtsuRule;

typedef struct {
  EspConfusion result;
  EspConfusion otsu;
} EspComparison;

typedef struct {
  char *path;
  guint trial; /* its index in the verdict's */
  EspComparison counts;
} EspImageScore;

/* One pipeline on some images. */
typedef struct {
  guint images;
  EspOtsuRule rule;
  EspComparison counts;
} EspTrial;

typedef struct {
  EspBasis basis;
  gboolean inherited; /* the search began from a pipeline, which may have seen the images */
  gboolean steered;   /* these three are as in EspProvenance */
  gboolean stopped;
  gboolean refitted;
  guint folds;    /* that were asked for, with ESP_BASIS_FOLDS */
  GArray *trials; /* of EspTrial: one, or one for each finished fold */
  GArray *images; /* of EspImageScore, the worst first; without those that have no labelled pixel */
  EspComparison pooled;
} EspVerdict;

/* Without any trial. */
EspVerdict *esp_verdict_new(EspBasis basis);
void esp_verdict_free(EspVerdict *verdict);

/* Adds a trial of `graph` on `scored`. The baseline's rule is the best on `training`, which may be
 * the same dataset. `func` follows the work on `scored`. */
gboolean esp_verdict_try(EspVerdict *verdict, EspRunner *runner, const EspGraph *graph,
                         const EspDataset *training, const EspDataset *scored, EspScoreFunc func,
                         gpointer user_data, GCancellable *cancellable, GError **error);

/* The same from the scores of a pipeline and of esp_otsu_new(), with the rule that suits these. */
void esp_verdict_add(EspVerdict *verdict, const EspDataset *dataset, const EspScore *result,
                     const EspScore *otsu);
EspGraph *esp_otsu_new(void);

/* Of the part that a search held out. */
EspVerdict *esp_verdict_from_search(EspRunner *runner, const EspProvenance *provenance,
                                    GCancellable *cancellable, GError **error);

typedef struct {
  double mean;
  double deviation; /* of a sample; NaN for fewer than two */
  double least;
  double most;
} EspScatter;

/* Of the trials' Dice, or with `otsu` the baseline's. There must be a trial. */
EspScatter esp_verdict_scatter(const EspVerdict *verdict, gboolean otsu);

/* Whether the scored pixels had no say, as far as is known, in the pipeline that was scored. */
gboolean esp_verdict_is_unseen(const EspVerdict *verdict);

/* "images", "stripes", "training", "selected", "folds" or "given". */
const char *esp_basis_name(EspBasis basis);

/* Translated sentences: what was scored, with all that makes it optimistic; what the baseline is.
 */
char *esp_verdict_describe(const EspVerdict *verdict);
char *esp_verdict_describe_otsu(const EspVerdict *verdict);

static inline double esp_confusion_dice(const EspConfusion *confusion) {
  return esp_confusion_measure(confusion).dice;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspVerdict, esp_verdict_free)
