/* A candidate's picture and caption, with a star and a button that opens it.
 *
 * Signals: "star-toggled" asks the owner to change the star, and "opened" to open the candidate. */
#pragma once

#include <adwaita.h>

#include "model/evolution-sketcher.h"

#define ESP_TYPE_CANDIDATE_CARD (esp_candidate_card_get_type())
G_DECLARE_FINAL_TYPE(EspCandidateCard, esp_candidate_card, ESP, CANDIDATE_CARD, AdwBin)

/* Fills `grid` with `count` empty cards, three in a row, and lists them in `cards`. Their signals
 * go to the two functions, which get `owner` and then the card. */
void esp_candidate_cards_fill(GtkGrid *grid, EspCandidateCard **cards, guint count, gpointer owner,
                              GCallback star_toggled, GCallback opened);

/* NULL empties the card. With `scored`, the caption gives the validation Dice. */
void esp_candidate_card_set_sketch(EspCandidateCard *self, const EspSketch *sketch,
                                   gboolean scored);
void esp_candidate_card_set_star(EspCandidateCard *self, gboolean offered, gboolean starred);

/* NULL if the card is empty. The card keeps it. */
EspCandidate *esp_candidate_card_get_candidate(EspCandidateCard *self);
gboolean esp_candidate_card_is_starred(EspCandidateCard *self);
