/* The parts of a report as `evolve`, `score` and `explain` print them. */
#pragma once

#include "cli/json.h"
#include "evolve/report.h"

/* Adds the members "dice", "iou", "precision" and "recall". */
void esp_cli_add_measures(EspJson *json, EspMeasures measures);

/* Adds the members "otsu", an object with the baseline's measures, and "worst", a list of files. */
void esp_cli_add_baseline(EspJson *json, const EspRating *rating);

/* Adds an object `key` with all of the rating, which may be NULL. */
void esp_cli_add_rating(EspJson *json, const char *key, const EspRating *rating,
                        const EspObjective *objective);

/* Adds the list "stages", if they were measured. */
void esp_cli_add_stages(EspJson *json, const EspReport *report);

/* A table of the pipeline's Dice beside the baseline's, with at most `images` of the worst. */
void esp_cli_print_rating(const EspRating *rating, guint images);

/* An EspScoreFunc that shows progress. Its data is a GTimer that began with the work. */
void esp_cli_show_images(guint done, guint total, gpointer timer);
