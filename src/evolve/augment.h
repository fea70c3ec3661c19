/* Variations of a set's images, so that a search cannot rely on their exact size and exposure. */
#pragma once

#include "evolve/set.h"

/* By how much of their brightness the images may be changed. That follows how much they differ
 * among themselves: where the exposure is controlled, a level may be what tells classes apart. */
double esp_augment_measure_exposure(const EspSet *set);

/* The set with each image zoomed a little, or not at all, and made up to `exposure` brighter or
 * darker. */
EspSet *esp_augment(const EspSet *set, double exposure, EspRandom *random);
