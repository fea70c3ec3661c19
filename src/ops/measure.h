/* The table of each object's measures. */
#pragma once

#include "ops/regions.h"

/* A signal for the table. It has a column of means if `image` is not NULL. */
EspSignal esp_measure_objects(EspObjects objects, const EspStep *image);
