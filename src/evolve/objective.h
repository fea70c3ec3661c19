/* What a search makes as high as it can, where it decides between classes. */
#pragma once

#include "evolve/score.h"

typedef enum {
  ESP_OBJECTIVE_DICE,
  ESP_OBJECTIVE_IOU,
  ESP_OBJECTIVE_ACCURACY,
  ESP_OBJECTIVE_TVERSKY,
  ESP_OBJECTIVE_KINDS,
} EspObjectiveKind;

/* At 0 or 1 the best result would be an empty mask or a full one. */
#define ESP_LEAST_MISS_WEIGHT 0.01f
#define ESP_MOST_MISS_WEIGHT 0.99f

/* All zero is Dice. */
typedef struct {
  EspObjectiveKind kind;
  float miss_weight; /* for Tversky: of a missed pixel, where a false one has the rest of 1 */
} EspObjective;

/* From 0 to 1. All but accuracy are averaged over the classes as Dice is. */
double esp_objective_measure(EspObjective objective, const EspConfusion *confusion);

gboolean esp_objective_check(EspObjective objective, GError **error);

/* "dice", "iou", "accuracy" or "tversky". Parsing leaves `kind` alone for any other name. */
const char *esp_objective_name(EspObjectiveKind kind);
gboolean esp_objective_parse(const char *name, EspObjectiveKind *kind);

/* Translated words that fit into a sentence. */
char *esp_objective_describe(EspObjective objective);
