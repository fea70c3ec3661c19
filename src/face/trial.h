/* How well a method recognises faces that it was not trained on. */
#pragma once

#include "face/identify.h"
#include "rates.h"

/* All zeros are the defaults. */
typedef struct {
  /* Enrols the first so many faces of each person and tests the rest. 0 is half, rounded up. */
  guint train;
  guint folds;     /* if not 0, cross-validates instead, and tests every face once */
  guint strangers; /* leaves out the last so many people, all of whose faces should be unknown */
} EspFaceProtocol;

typedef struct {
  guint face;    /* an index into the album, as is the next */
  guint nearest; /* the enrolled face that was nearest */
  float distance;
  gboolean stranger; /* its person was not enrolled */
  EspVerdict verdict;
} EspFaceOutcome;

typedef struct {
  guint truth; /* indices of people */
  guint taken_for;
  guint count;
} EspFaceConfusion;

typedef struct {
  GArray *outcomes;   /* of EspFaceOutcome, in the album's order */
  GArray *confusions; /* of EspFaceConfusion, the most frequent first */
  guint tested;       /* faces of enrolled people */
  guint correct;      /* those whose nearest face is of their person */
  guint accepted;     /* those that are also within the threshold */
  guint strangers;    /* faces of people who were left out */
  guint rejected;     /* those that are beyond the threshold */
  float threshold;    /* as calibrated; with folds, the mean */
  guint components;   /* that were used; with folds, the fewest */
  /* Scores are distances negated: of each tested face from the nearest of its own person, and, as
   * if it were a stranger's, from the nearest of any other. NULL if there is one person. */
  EspRates *rates;
  GPtrArray *notes;
} EspFaceTrial;

EspFaceTrial *esp_face_trial_run(EspRunner *runner, const EspAlbum *album,
                                 const EspFaceOptions *options, const EspFaceProtocol *protocol,
                                 const EspLoading *loading, GError **error);
void esp_face_trial_free(EspFaceTrial *trial);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspFaceTrial, esp_face_trial_free)
