/* The classic search's classifier: a Bayes rule on the histogram of one feature, fitted on one part
 * of the images and scored on the other. */
#pragma once

#include "cl/evolve/sizes.h"
#include "evolve/objective.h"
#include "evolve/set.h"
#include "graph/lower.h"

typedef struct {
  float extremes[2]; /* of the feature; the bins divide that range evenly */
  guint8 classes[ESP_CLASSIC_BINS];
  double fitted;  /* Dice on the part that it was fitted on */
  double scored;  /* and on the other */
  double fitness; /* the objective on that other */
} EspBayes;

/* The set's masks, with the number of classes added to the labels of the scored part. */
EspStack *esp_bayes_mark_parts(const EspSet *set);

/* Sets a step for the feature's two extremes, and one for the histogram of each marked label. */
void esp_bayes_lower(EspPlan *plan, const EspStep *feature, const EspStep *marks, guint classes,
                     const EspStep **extremes, const EspStep **counts);

/* Completes a rule whose extremes are set, from the result of that second step. */
void esp_bayes_fit(EspBayes *rule, const guint32 *counts, guint classes, EspObjective objective);

/* The rule as a curve, which is 1 in the channel of a bin's class and -1 in the others. */
EspCurve *esp_bayes_to_curve(const EspBayes *rule, guint classes);
