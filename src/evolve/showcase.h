/* The lists in the state of a steered search, which are there for a person to look at. Making them
 * draws no random number, so watching a search does not change its result. Without a steering, all
 * of these do nothing. */
#pragma once

#include "evolve/search.h"

/* Lays out the learning nodes: `leaves` on the first level, and half as many on each next, but at
 * least one. */
void esp_showcase_plant_nodes(EspSearch *search, guint levels, guint leaves);

/* Notes how the node `index` of the present level is doing. */
void esp_showcase_set_node(EspSearch *search, guint index, guint images, double dice);

/* Moves the nodes on to the state's fraction. */
void esp_showcase_advance_nodes(EspSearch *search);

/* If it is time for new leaders, an array to fill with EspCandidate and hand to the next call. */
GPtrArray *esp_showcase_begin_leaders(EspSearch *search);
void esp_showcase_end_leaders(EspSearch *search, GPtrArray *leaders);

/* A new reference to the leader with this id, if it is one already and the data has not changed. */
EspCandidate *esp_showcase_find_leader(const EspSearch *search, guint64 id);

/* A candidate of the present stage. It takes `graph` and `summary`. */
EspCandidate *esp_showcase_make_candidate(const EspSearch *search, guint64 id, EspGraph *graph,
                                          char *summary, double training, double validation);

/* Adds a reference to the candidate to the history. */
void esp_showcase_remember(EspSearch *search, EspCandidate *candidate);

/* Scores the best pipeline on each image, if it has changed and it is time, or `at_once`. */
void esp_showcase_score_images(EspSearch *search, gboolean at_once);
