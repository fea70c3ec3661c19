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
  guint trial; /* its index in the rating's */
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
} EspRating;

/* Without any trial. */
EspRating *esp_rating_new(EspBasis basis);
void esp_rating_free(EspRating *rating);

/* Adds a trial of `graph` on `scored`. The baseline's rule is the best on `training`, which may be
 * the same dataset. `func` follows the work on `scored`. */
gboolean esp_rating_try(EspRating *rating, EspRunner *runner, const EspGraph *graph,
                        const EspDataset *training, const EspDataset *scored, EspScoreFunc func,
                        gpointer user_data, GCancellable *cancellable, GError **error);

/* The same from the scores of a pipeline and of esp_otsu_new(), with the rule that suits these. */
void esp_rating_add(EspRating *rating, const EspDataset *dataset, const EspScore *result,
                    const EspScore *otsu);
EspGraph *esp_otsu_new(void);

/* Of the part that a search held out. */
EspRating *esp_rating_from_search(EspRunner *runner, const EspProvenance *provenance,
                                  GCancellable *cancellable, GError **error);

typedef struct {
  double mean;
  double deviation; /* of a sample; NaN for fewer than two */
  double least;
  double most;
} EspScatter;

/* Of the trials' Dice, or with `otsu` the baseline's. There must be a trial. */
EspScatter esp_rating_scatter(const EspRating *rating, gboolean otsu);

/* Whether the scored pixels had no say, as far as is known, in the pipeline that was scored. */
gboolean esp_rating_is_unseen(const EspRating *rating);

/* "images", "stripes", "training", "selected", "folds" or "given". */
const char *esp_basis_name(EspBasis basis);

/* Translated sentences: what was scored, with all that makes it optimistic; what the baseline is.
 */
char *esp_rating_describe(const EspRating *rating);
char *esp_rating_describe_otsu(const EspRating *rating);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspRating, esp_rating_free)
