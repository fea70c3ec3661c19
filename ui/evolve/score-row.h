/* A row of a report: what was scored, and its Dice as a bar and a number. */
#pragma once

#include <adwaita.h>

#define ESP_TYPE_SCORE_ROW (esp_score_row_get_type())
G_DECLARE_FINAL_TYPE(EspScoreRow, esp_score_row, ESP, SCORE_ROW, AdwActionRow)

/* The texts are plain. `subtitle` may be NULL. */
EspScoreRow *esp_score_row_new(const char *title, const char *subtitle, double dice);

/* Makes the row stand for an image, and activatable. */
void esp_score_row_set_path(EspScoreRow *self, const char *path);
const char *esp_score_row_get_path(EspScoreRow *self);
