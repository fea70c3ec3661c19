/* Trying splitters on the scores that a pipeline gives for some images, which are computed once. */
#pragma once

#include "evolve/matching.h"
#include "evolve/score.h"
#include "evolve/search.h"
#include "evolve/splitter.h"

typedef struct EspObjectTrial EspObjectTrial;

typedef struct {
  EspMatches matches;
  EspConfusion foreground;
} EspObjectOutcome;

/* On the images of `part`, where its masks are labelled; of a large one, on a random portion. The
 * scores are those of the search's best pipeline. */
EspObjectTrial *esp_object_trial_new(EspSearch *search, const EspSet *part, GError **error);
void esp_object_trial_free(EspObjectTrial *trial);

/* The splitter's steps alone, as a pipeline whose input is the scores. */
EspGraph *esp_object_trial_make_graph(const EspSplitter *splitter);

guint esp_object_trial_count_images(const EspObjectTrial *trial);

/* `outcome` starts from zero; its `foreground` is counted only with `pixels`. */
gboolean esp_object_trial_run(const EspObjectTrial *trial, const EspSplitter *splitter,
                              gboolean pixels, EspObjectOutcome *outcome, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspObjectTrial, esp_object_trial_free)
