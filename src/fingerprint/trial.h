/* Every print of a collection against every other, and the error rates of that. A file is named
 * FINGER_N or FINGER-N; an image without a print scores 0 against all. */
#pragma once

#include "fingerprint/collection.h"
#include "rates.h"

#define ESP_TRIAL_MOST_PRINTS 10000

typedef struct {
  guint fingers;
  EspRates *rates;
  float *scores; /* of the pairs 0–1, 0–2, …, 1–2 and so on */
} EspTrial;

/* Whether the names give pairs of both kinds, all differ, and are not too many. */
gboolean esp_trial_check_names(const char *const *files, guint count, GError **error);

EspTrial *esp_trial_new(EspRunner *runner, const EspCollection *collection,
                        const EspLoading *loading, GError **error);
void esp_trial_free(EspTrial *trial);

/* Write the rows `a,b,score`, with the files' names, and the rows `threshold,fmr,fnmr`. */
gboolean esp_trial_save_scores(const EspTrial *trial, const EspCollection *collection,
                               const char *path, GError **error);
gboolean esp_trial_save_curve(const EspTrial *trial, const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspTrial, esp_trial_free)
