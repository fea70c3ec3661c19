/* What --objects adds to evolve and score. */
#pragma once

#include "cli/json.h"
#include "evolve/evolve.h"
#include "evolve/score.h"

void esp_cli_add_matches(EspJson *json, const EspMatches *matches);
void esp_cli_print_matches(const EspScore *score, const EspDataset *dataset);

void esp_cli_add_object_f1(EspJson *json, const EspEvolveState *state);

/* A line for esp_layout_print_fields(); nothing if the search has measured none. */
void esp_cli_append_object_f1(GString *fields, const EspEvolveState *state);
