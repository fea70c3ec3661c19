/* All that is needed to go on with a search in another process. */
#pragma once

#include "evolve/evolve.h"

/* It owns its members. Those without a comment are as in EspEvolveOptions. */
typedef struct {
  EspGraph *graph;      /* the best so far, or else what the search began from; may be NULL */
  gboolean from_canvas; /* it began from the document's graph, which its result will replace */
  EspPreset preset;
  guint64 seed;
  guint stages;
  guint stages_done;
  guint generations;
  guint max_operators;
  EspObjective objective;
  double seconds;  /* what is left of the time budget; 0 without one */
  GArray *favours; /* of EspFavour; may be NULL */
  gboolean objects;
} EspResume;

/* Of a search that has not begun. */
EspResume *esp_resume_new(const EspEvolveOptions *options);
EspResume *esp_resume_copy(const EspResume *resume);
void esp_resume_free(EspResume *resume);

/* Moves it on to what its search has reported. */
void esp_resume_advance(EspResume *resume, const EspEvolveState *state);

/* The options that go on with the search, without its favours. They borrow the graph. */
EspEvolveOptions esp_resume_get_options(const EspResume *resume);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspResume, esp_resume_free)
