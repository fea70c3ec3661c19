#include "model/evolution-resume.h"

#define LEAST_SECONDS 1.0 /* a budget of 0 would mean none */

EspResume *esp_resume_new(const EspEvolveOptions *options) {
  EspResume *resume = g_new(EspResume, 1);
  *resume = (EspResume){
      .graph = options->start != NULL ? esp_graph_copy(options->start) : NULL,
      .from_canvas = options->start != NULL,
      .preset = options->preset,
      .seed = options->seed,
      .stages = options->stages,
      .stages_done = options->stages_done,
      .generations = options->generations,
      .max_operators = options->max_operators,
      .objective = options->objective,
      .seconds = options->seconds,
      .favours = esp_favour_collect(options->favours),
      .objects = options->objects,
  };
  return resume;
}

EspResume *esp_resume_copy(const EspResume *resume) {
  EspResume *copy = g_memdup2(resume, sizeof *resume);
  copy->graph = resume->graph != NULL ? esp_graph_copy(resume->graph) : NULL;
  copy->favours = resume->favours != NULL ? g_array_copy(resume->favours) : NULL;
  return copy;
}

void esp_resume_free(EspResume *resume) {
  g_clear_pointer(&resume->graph, esp_graph_free);
  g_clear_pointer(&resume->favours, g_array_unref);
  g_free(resume);
}

void esp_resume_advance(EspResume *resume, const EspEvolveState *state) {
  if (state->best == NULL)
    return;
  g_clear_pointer(&resume->graph, esp_graph_free);
  resume->graph = esp_graph_copy(state->best);
  if (resume->preset == ESP_PRESET_CLASSIC)
    return;
  /* The default limit would lapse once the stages are given. */
  if (resume->max_operators == 0 && resume->stages == 0 && !resume->from_canvas)
    resume->max_operators = ESP_DEFAULT_OPERATORS;
  resume->stages = state->stages;
  resume->stages_done = MAX(resume->stages_done + 1, state->stage) - 1;
  if (resume->seconds > 0)
    resume->seconds = MAX(resume->seconds - state->seconds, LEAST_SECONDS);
}

EspEvolveOptions esp_resume_get_options(const EspResume *resume) {
  /* The classic search's work lies in its populations, so it can only begin again. */
  const gboolean goes_on = resume->preset != ESP_PRESET_CLASSIC && resume->graph != NULL &&
                           (resume->from_canvas || resume->stages_done > 0);
  return (EspEvolveOptions){
      .preset = resume->preset,
      .seed = resume->seed,
      .stages = resume->stages,
      .generations = resume->generations,
      .max_operators = resume->max_operators,
      .objective = resume->objective,
      .seconds = resume->seconds,
      .start = goes_on ? resume->graph : NULL,
      .stages_done = goes_on ? resume->stages_done : 0,
      .objects = resume->objects,
  };
}
