#include "evolve/folds.h"

#include <glib/gi18n-lib.h>

#include "errors.h"
#include "evolve/set.h"

typedef struct {
  guint index; /* from 0 */
  guint count;
  guint64 seed;
  EspFoldFunc func;
  gpointer user_data;
} Fold;

/* The examples that are `inside` the fold, or the others. */
static EspDataset *select_examples(const EspDataset *dataset, const Fold *fold, gboolean inside) {
  g_autofree guint *places = esp_shuffle(esp_dataset_count_images(dataset),
                                         &(EspRandom){esp_hash_word(G_MAXUINT, fold->seed)});
  g_autofree guint *images = esp_dataset_number_images(dataset);
  EspDataset *part = esp_dataset_new();
  part->classes = dataset->classes;
  for (guint i = 0; i < dataset->examples->len; i++) {
    const EspExample *example = dataset->examples->pdata[i];
    if ((places[images[i]] % fold->count == fold->index) == inside)
      esp_dataset_add(part, example->path, example->image,
                      example->objects != NULL ? example->objects : example->mask, NULL);
  }
  return part;
}

gboolean esp_folds_check(const EspDataset *dataset, guint folds, guint64 seed, GError **error) {
  const guint images = esp_dataset_count_images(dataset);
  if (images < 2) {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_DATA,
                        _("Cross-validation needs at least two images with masks"));
    return FALSE;
  }
  if (folds < 2 || folds > images) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
                g_dngettext(GETTEXT_PACKAGE,
                            "%u image cannot be cut into %u folds; ask for 2 to %u",
                            "%u images cannot be cut into %u folds; ask for 2 to %u", images),
                images, folds, images);
    return FALSE;
  }
  for (Fold fold = {0, folds, seed}; fold.index < folds; fold.index++) {
    g_autoptr(EspDataset) training = select_examples(dataset, &fold, FALSE);
    if (!esp_dataset_check_classes(training, error)) {
      g_prefix_error(error, _("Cannot cross-validate without the images of fold %u: "),
                     fold.index + 1);
      return FALSE;
    }
  }
  return TRUE;
}

static void on_generation(const EspEvolveState *state, gpointer user_data) {
  const Fold *fold = user_data;
  if (fold->func != NULL)
    fold->func(fold->index + 1, (fold->index + state->fraction) / fold->count, fold->user_data);
}

static gboolean run_fold(EspRating *rating, EspRunner *runner, const EspDataset *dataset,
                         const EspEvolveOptions *options, Fold *fold, GCancellable *cancellable,
                         GError **error) {
  g_autoptr(EspDataset) training = select_examples(dataset, fold, FALSE);
  g_autoptr(EspDataset) scored = select_examples(dataset, fold, TRUE);
  g_autoptr(EspEvolveState) state =
      esp_evolve(runner, training, options, on_generation, fold, cancellable, error);
  /* A search that was cut short is not the one that is being judged. */
  return state != NULL && !g_cancellable_set_error_if_cancelled(cancellable, error) &&
         esp_rating_try(rating, runner, state->best, training, scored, NULL, NULL, cancellable,
                        error);
}

EspRating *esp_cross_validate(EspRunner *runner, const EspDataset *dataset,
                              const EspEvolveOptions *options, guint folds, EspFoldFunc func,
                              gpointer user_data, GCancellable *cancellable, GError **error) {
  if (!esp_folds_check(dataset, folds, options->seed, error))
    return NULL;
  EspEvolveOptions own = *options;
  own.steering = NULL;
  own.journal = NULL;
  g_autoptr(EspRating) rating = esp_rating_new(ESP_BASIS_FOLDS);
  rating->folds = folds;
  rating->inherited = options->start != NULL;
  g_autoptr(GError) cause = NULL;
  Fold fold = {0, folds, options->seed, func, user_data};
  while (fold.index < folds && run_fold(rating, runner, dataset, &own, &fold, cancellable, &cause))
    fold.index++;
  rating->stopped = g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  if (cause == NULL || (rating->stopped && fold.index > 0))
    return g_steal_pointer(&rating);
  g_propagate_prefixed_error(error, g_steal_pointer(&cause), _("Fold %u: "), fold.index + 1);
  return NULL;
}
