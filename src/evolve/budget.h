/* How the staged search shares out its operators and its stages. */
#pragma once

#include "evolve/search.h"

/* The most operators that the finished pipeline may have. */
guint esp_budget_get_operators(const EspEvolveOptions *options);

/* How many of those `limit` the stages must leave for what follows them. */
guint esp_budget_count_reserve(const EspSearch *search, guint limit);

guint esp_budget_count_stages(const EspSearch *search);

/* Whether the stage `stage`, from 1, of `stages` begins a further series. */
gboolean esp_budget_begins_series(const EspEvolveOptions *options, guint stage, guint stages);

/* The length of a round; see model.h. A short series needs to read its scores sooner. */
guint esp_budget_get_round(const EspEvolveOptions *options, guint stages);

/* For how many stages one variation of the images serves. */
guint esp_budget_get_variation(guint stages);
