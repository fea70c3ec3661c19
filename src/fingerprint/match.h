/* Comparing prints by their minutiae, on the device.
 *
 * A score is -10 log₁₀ of the share of pairs of different fingers that score as high: 20 is 1 in
 * 100, and 40 is 1 in 10,000. It is never below 0, and is the same for either order of the two. */
#pragma once

#include "fingerprint/template.h"
#include "graph/runner.h"

#define ESP_MATCH_THRESHOLD 40 /* the default for calling two prints a match */

/* Templates that are ready for matching. It never changes, and a runner keeps it on its device. */
typedef struct EspGallery EspGallery;

/* A NULL template stands for an image without a print, and scores 0. */
EspGallery *esp_gallery_new(EspTemplate *const *templates, guint count, GError **error);
void esp_gallery_free(EspGallery *gallery);

typedef struct {
  guint first;
  guint second;
} EspIndexPair;

/* Sets a score for each of the `count` pairs: of a print in `first` and one in `second`. */
gboolean esp_match_pairs(EspRunner *runner, const EspGallery *first, const EspGallery *second,
                         const EspIndexPair *pairs, gsize count, float *scores,
                         GCancellable *cancellable, GError **error);

/* Sets a score for `probe` against each of the `count` templates. */
gboolean esp_match_many(EspRunner *runner, EspTemplate *probe, EspTemplate *const *templates,
                        guint count, float *scores, GCancellable *cancellable, GError **error);

/* Returns the paired minutiae as EspIndexPair, in the order in which they were found. */
GArray *esp_match_explain(EspRunner *runner, EspTemplate *first, EspTemplate *second, float *score,
                          GCancellable *cancellable, GError **error);

/* The false-match rate of a score, and a translated sentence on it. */
double esp_match_get_rate(float score);
char *esp_match_describe(float score);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspGallery, esp_gallery_free)
