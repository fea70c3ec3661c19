#include "evolve/evolve.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "errors.h"
#include "evolve/objects.h"
#include "evolve/primitives.h"
#include "evolve/provenance.h"
#include "evolve/score.h"
#include "evolve/search.h"
#include "evolve/showcase.h"

#define ROOM_TO_GROW 1000 /* nodes: far more than a first result adds */

/* The rest of the time is for the last fit. */
static const EspGoal goal_classes = {esp_set_from_dataset, .time_share = 0.95, .progress_share = 1};

const char *esp_preset_name(EspPreset preset) {
  static const char *const names[] = {"staged", "classic", "tune"};
  return names[preset];
}

gboolean esp_preset_uses(EspPreset preset, const EspOperator *op) {
  for (guint i = 0; preset == ESP_PRESET_CLASSIC && i < ESP_PRIMITIVES; i++)
    if (esp_primitive_instruction(i).op == op)
      return TRUE;
  return preset == ESP_PRESET_STAGED && (op->search_weight > 0 || op->searched_if_favoured);
}

guint esp_evolve_count_fewest_operators(const EspEvolveOptions *options) {
  return MAX(options->start != NULL ? esp_graph_count_operators(options->start) : 0,
             ESP_FEWEST_OPERATORS + (options->objects ? ESP_SPLITTER_FEWEST_OPERATORS : 0));
}

static gboolean check_size(const EspEvolveOptions *options, GError **error) {
  const guint least = esp_evolve_count_fewest_operators(options);
  if (options->max_operators == 0 || options->max_operators >= least)
    return TRUE;
  g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
              g_dngettext(GETTEXT_PACKAGE,
                          "A limit of %u operator is too low; this search needs at least %u",
                          "A limit of %u operators is too low; this search needs at least %u",
                          options->max_operators),
              options->max_operators, least);
  return FALSE;
}

static gboolean check_options(const EspEvolveOptions *options, GError **error) {
  if ((options->objects && !esp_objects_check_options(options, error)) ||
      !check_size(options, error) || !esp_objective_check(options->objective, error))
    return FALSE;
  if (options->preset == ESP_PRESET_TUNE && options->start == NULL) {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_VALUE, _("Tuning needs a pipeline to tune"));
    return FALSE;
  }
  if (options->preset == ESP_PRESET_CLASSIC && options->start != NULL) {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_VALUE,
                        _("The classic search cannot start from a pipeline; the staged one can"));
    return FALSE;
  }
  if (options->preset == ESP_PRESET_STAGED && options->start != NULL &&
      options->start->nodes->len > ESP_MAX_NODES - ROOM_TO_GROW) {
    g_set_error(
        error, ESP_ERROR, ESP_ERROR_TOO_LARGE,
        g_dngettext(GETTEXT_PACKAGE,
                    "A pipeline of more than %d node has no room to grow; remove some, or tune it",
                    "A pipeline of more than %d nodes has no room to grow; remove some, or tune it",
                    ESP_MAX_NODES - ROOM_TO_GROW),
        ESP_MAX_NODES - ROOM_TO_GROW);
    return FALSE;
  }
  return options->start == NULL || esp_score_find_output(options->start, error) != NULL;
}

static gboolean run_search(EspSearch *search, GError **error) {
  if (search->options.objects)
    return esp_search_objects(search, error);
  if (search->options.preset == ESP_PRESET_CLASSIC)
    return esp_search_classic(search, error);
  if (search->options.preset == ESP_PRESET_STAGED)
    return esp_search_staged(search, error);
  esp_showcase_plant_nodes(search, 1, 1);
  return esp_search_refine(search, FALSE, esp_search_begin_stage(search, 1, 1, 1), error);
}

static void clear_search(EspSearch *search) {
  g_clear_pointer(&search->own_dataset, esp_dataset_free);
  g_clear_pointer(&search->renewal, esp_dataset_free);
  g_clear_pointer(&search->all, esp_set_free);
  g_clear_pointer(&search->starred, g_ptr_array_unref);
  g_clear_pointer(&search->validated, esp_graph_free);
  g_array_unref(search->favours);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EspSearch, clear_search)

EspEvolveState *esp_evolve(EspRunner *runner, const EspDataset *dataset,
                           const EspEvolveOptions *options, EspEvolveFunc func, gpointer user_data,
                           GCancellable *cancellable, GError **error) {
  if (!check_options(options, error) || !esp_dataset_check_classes(dataset, error))
    return NULL;
  g_autoptr(EspEvolveState) state = g_new0(EspEvolveState, 1);
  g_auto(EspSearch) search = {
      .runner = runner,
      .goal = options->objects ? &esp_goal_objects : &goal_classes,
      .options = *options,
      .random = {esp_hash_word(options->stages_done + 1, options->seed)},
      .cancellable =
          options->journal != NULL && esp_journal_is_ahead(options->journal) ? NULL : cancellable,
      .stop = cancellable,
      .state = state,
      .dataset = dataset,
      .favours = esp_favour_collect(options->favours),
      .func = func,
      .user_data = user_data,
      .start = g_get_monotonic_time(),
  };
  state->training_object_f1 = state->validation_object_f1 = NAN;
  search.all = search.goal->make_set(dataset);
  if (options->steering != NULL)
    esp_search_listen(&search);

  g_autoptr(GError) cause = NULL;
  const gboolean finished = run_search(&search, &cause);
  if (!finished &&
      (state->best == NULL || !g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_CANCELLED))) {
    /* Whoever watches can still save the best so far. */
    if (state->best_changed && func != NULL)
      func(state, user_data);
    g_propagate_error(error, g_steal_pointer(&cause));
    return NULL;
  }
  if (finished) {
    state->fraction = 1;
    esp_showcase_advance_nodes(&search);
    esp_showcase_score_images(&search, TRUE);
  }
  state->seconds = esp_search_elapsed(&search);
  state->seconds_left = 0;
  if (state->best != NULL)
    state->provenance = esp_provenance_new(&search, !finished);
  return g_steal_pointer(&state);
}

EspEvolveState *esp_evolve_state_copy(const EspEvolveState *state) {
  EspEvolveState *copy = g_memdup2(state, sizeof *state);
  copy->best = state->best != NULL ? esp_graph_copy(state->best) : NULL;
  copy->nodes = state->nodes != NULL ? g_array_ref(state->nodes) : NULL;
  copy->leaders = state->leaders != NULL ? g_ptr_array_ref(state->leaders) : NULL;
  copy->history = state->history != NULL ? g_ptr_array_ref(state->history) : NULL;
  copy->image_dice = state->image_dice != NULL ? g_hash_table_ref(state->image_dice) : NULL;
  copy->provenance = state->provenance != NULL ? esp_provenance_ref(state->provenance) : NULL;
  return copy;
}

void esp_evolve_state_free(EspEvolveState *state) {
  g_clear_pointer(&state->best, esp_graph_free);
  g_clear_pointer(&state->nodes, g_array_unref);
  g_clear_pointer(&state->leaders, g_ptr_array_unref);
  g_clear_pointer(&state->history, g_ptr_array_unref);
  g_clear_pointer(&state->image_dice, g_hash_table_unref);
  g_clear_pointer(&state->provenance, esp_provenance_unref);
  g_free(state);
}
