#include "evolve/candidate.h"

EspCandidate *esp_candidate_new(void) {
  return g_atomic_rc_box_new0(EspCandidate);
}

EspCandidate *esp_candidate_ref(EspCandidate *candidate) {
  return g_atomic_rc_box_acquire(candidate);
}

static void clear_candidate(gpointer data) {
  EspCandidate *candidate = data;
  g_clear_pointer(&candidate->graph, esp_graph_free);
  g_free(candidate->summary);
  g_bytes_unref(candidate->genes);
}

void esp_candidate_unref(EspCandidate *candidate) {
  g_atomic_rc_box_release_full(candidate, clear_candidate);
}
