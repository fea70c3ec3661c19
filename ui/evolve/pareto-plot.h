/* Candidates as dots, validation Dice against the number of operators, with the Pareto front: those
 * that no other matches with as few operators.
 *
 * Signals: "pointed" when the pointer or the keys have moved to another candidate, and "opened"
 * when that one is activated. */
#pragma once

#include <gtk/gtk.h>

#include "evolve/candidate.h"

#define ESP_TYPE_PARETO_PLOT (esp_pareto_plot_get_type())
G_DECLARE_FINAL_TYPE(EspParetoPlot, esp_pareto_plot, ESP, PARETO_PLOT, GtkWidget)

/* Keeps a reference to the array of EspCandidate, which may be NULL and must not change. */
void esp_pareto_plot_set_candidates(EspParetoPlot *self, GPtrArray *candidates);

/* NULL if there is none. The plot keeps it. */
const EspCandidate *esp_pareto_plot_get_pointed(EspParetoPlot *self);

/* Where the candidate's dot is in the widget. */
graphene_point_t esp_pareto_plot_locate(EspParetoPlot *self, const EspCandidate *candidate);
