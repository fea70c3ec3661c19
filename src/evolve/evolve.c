#include "evolve/evolve.h"

#include "evolve/search.h"

EspEvolveState *esp_evolve(EspRunner *runner, const EspDataset *dataset,
                           const EspEvolveOptions *options, EspEvolveFunc func, gpointer user_data,
                           GCancellable *cancellable, GError **error) {
  if (!esp_dataset_check_classes(dataset, error))
    return NULL;
  g_autoptr(EspEvolveState) state = g_new0(EspEvolveState, 1);
  EspSearch search = {
      .runner = runner,
      .options = *options,
      .random = {esp_hash_word(0, options->seed)},
      .cancellable = cancellable,
      .state = state,
      .func = func,
      .user_data = user_data,
      .start = g_get_monotonic_time(),
  };
  g_autoptr(EspSet) all = esp_set_from_dataset(dataset);
  search.all = all;

  g_autoptr(GError) cause = NULL;
  const gboolean finished = options->preset == ESP_PRESET_CLASSIC
                                ? esp_search_classic(&search, &cause)
                                : esp_search_staged(&search, &cause);
  if (!finished &&
      (state->best == NULL || !g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_CANCELLED))) {
    g_propagate_error(error, g_steal_pointer(&cause));
    return NULL;
  }
  state->seconds = esp_search_elapsed(&search);
  state->seconds_left = 0;
  if (finished)
    state->fraction = 1;
  return g_steal_pointer(&state);
}

EspEvolveState *esp_evolve_state_copy(const EspEvolveState *state) {
  EspEvolveState *copy = g_memdup2(state, sizeof *state);
  copy->best = state->best != NULL ? esp_graph_copy(state->best) : NULL;
  return copy;
}

void esp_evolve_state_free(EspEvolveState *state) {
  g_clear_pointer(&state->best, esp_graph_free);
  g_free(state);
}
