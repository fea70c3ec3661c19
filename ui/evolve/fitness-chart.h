/* Dice on the training and on the validation images, over the course of a search. */
#pragma once

#include "model/evolution.h"

#define ESP_TYPE_FITNESS_CHART (esp_fitness_chart_get_type())
G_DECLARE_FINAL_TYPE(EspFitnessChart, esp_fitness_chart, ESP, FITNESS_CHART, GtkWidget)

/* Copies `history`, which holds EspFitnessPoint. */
void esp_fitness_chart_set_history(EspFitnessChart *self, const GArray *history);
