/* The numbers of a matrix parameter as a grid of fields, with its width and height. A matrix that
 * is too large for the panel shows its size alone.
 *
 * Emits "edited" (const char *text) with the matrix as a parameter holds it. */
#pragma once

#include <gtk/gtk.h>

#define ESP_TYPE_MATRIX_GRID (esp_matrix_grid_get_type())
G_DECLARE_FINAL_TYPE(EspMatrixGrid, esp_matrix_grid, ESP, MATRIX_GRID, GtkBox)

/* `text` is a legal matrix. */
void esp_matrix_grid_set_text(EspMatrixGrid *self, const char *text);
