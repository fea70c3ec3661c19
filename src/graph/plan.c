#include "graph/plan.h"

#include "random.h"

struct EspPlan {
  GPtrArray *memory; /* steps, tables and shapes */
  GPtrArray *risky_counts;
  const char *origin;
  guint halo;
  const struct EspNode *node;
};

EspPlan *esp_plan_new(void) {
  EspPlan *plan = g_new0(EspPlan, 1);
  plan->memory = g_ptr_array_new_with_free_func(g_free);
  plan->risky_counts = g_ptr_array_new();
  return plan;
}

void esp_plan_free(EspPlan *plan) {
  g_ptr_array_unref(plan->memory);
  g_ptr_array_unref(plan->risky_counts);
  g_free(plan);
}

GPtrArray *esp_plan_get_risky_counts(EspPlan *plan) {
  return plan->risky_counts;
}

static void *keep(EspPlan *plan, const void *data, gsize size) {
  void *copy = g_memdup2(data, size);
  g_ptr_array_add(plan->memory, copy);
  return copy;
}

const EspShape *esp_plan_keep_shape(EspPlan *plan, EspShape *shape) {
  const EspShape *kept = keep(plan, shape, sizeof *shape);
  g_ptr_array_add(plan->memory, shape->frames);
  *shape = (EspShape){0};
  return kept;
}

const EspShape *esp_plan_make_shape(EspPlan *plan, guint count, guint width, guint height) {
  EspShape shape = {0};
  for (guint i = 0; i < count; i++)
    esp_shape_append(&shape, width, height);
  return esp_plan_keep_shape(plan, &shape);
}

static guint64 hash_step(const EspStep *step) {
  guint64 hash = esp_hash_word((guintptr)step->kernel, step->shape->hash);
  hash = esp_hash_word(hash, step->words);
  for (guint i = 0; i < ESP_STEP_SOURCES; i++) {
    const EspStep *source = esp_step_source(step, i);
    if (source != NULL)
      hash = esp_hash_word(hash + i, source->hash);
    else if (i >= ESP_JOB_INPUTS)
      hash = esp_hash_float(hash + i, step->arguments[i - ESP_JOB_INPUTS].value);
  }
  for (guint i = 0; i < step->table_length; i++) {
    guint32 word = 0;
    memcpy(&word, (const char *)step->table + i * sizeof word, sizeof word);
    hash = esp_hash_word(hash, word);
  }
  return hash;
}

const EspStep *esp_plan_add(EspPlan *plan, const EspStep *step) {
  EspStep *added = keep(plan, step, sizeof *step);
  if (added->shape == NULL)
    added->shape = added->inputs[0]->shape;
  if (added->words == 0)
    added->words = MAX(added->kernel->words, 1);
  if (added->table_length > 0)
    added->table = keep(plan, step->table, step->table_length * sizeof(guint32));
  added->origin = plan->origin;
  added->halo = plan->halo;
  added->node = plan->node;
  added->hash = hash_step(added);
  return added;
}

void esp_plan_set_origin(EspPlan *plan, const char *origin, guint halo) {
  plan->origin = origin;
  plan->halo = halo;
}

void esp_plan_set_node(EspPlan *plan, const struct EspNode *node) {
  plan->node = node;
}

const EspStep *esp_plan_add_stand_in(EspPlan *plan, const EspStep *step, const EspStep *stand_in) {
  EspStep *added = keep(plan, step, sizeof *step);
  added->stand_in = stand_in;
  return added;
}

const EspStep *esp_plan_upload(EspPlan *plan, const EspStack *stack, guint channel) {
  const EspStep step = {.shape = &stack->shape,
                        .words = 1,
                        .stack = stack,
                        .channel = channel,
                        .hash = esp_hash_word(stack->hash, channel)};
  return keep(plan, &step, sizeof step);
}

gboolean esp_step_has_pixels(const EspStep *step) {
  return step->kernel == NULL || step->kernel->extent == ESP_EXTENT_PIXEL;
}

guint64 esp_step_words(const EspStep *step) {
  const guint64 units[] = {
      [ESP_EXTENT_PIXEL] = step->shape->words,
      [ESP_EXTENT_ROW] = step->shape->rows,
      [ESP_EXTENT_IMAGE] = step->shape->images,
      [ESP_EXTENT_STACK] = 1,
  };
  return step->words * units[step->kernel != NULL ? step->kernel->extent : ESP_EXTENT_PIXEL];
}
