#include "inspector/matrix-grid.h"

#include <glib/gi18n.h>

#include "graph/param.h"
#include "text.h"
#include "widgets.h"

#define MAX_SHOWN_SIDE 7

struct _EspMatrixGrid {
  GtkBox parent_instance;
  GtkSpinButton *columns;
  GtkSpinButton *rows;
  GtkGrid *cells;
  EspMatrix matrix;
  gboolean updating;  /* the fields are following the matrix, and not the user */
  GtkEditable *typed; /* the field whose text must stay as it is being typed, or NULL */
};

G_DEFINE_FINAL_TYPE(EspMatrixGrid, esp_matrix_grid, GTK_TYPE_BOX)

static guint edited_signal;

static void announce(EspMatrixGrid *self, const EspMatrix *matrix) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; i < matrix->width * matrix->height; i++) {
    g_autofree char *number = esp_text_from_float(matrix->values[i]);
    if (i > 0)
      g_string_append_c(text, i % matrix->width == 0 ? ';' : ',');
    g_string_append(text, number);
  }
  g_signal_emit(self, edited_signal, 0, text->str);
}

static void on_cell_changed(EspMatrixGrid *self, GtkEditable *cell) {
  if (self->updating)
    return;
  int column = 0;
  int row = 0;
  gtk_grid_query_child(self->cells, GTK_WIDGET(cell), &column, &row, NULL, NULL);
  g_autofree char *text = g_strdelimit(g_strstrip(g_strdup(gtk_editable_get_text(cell))), ",", '.');
  EspMatrix matrix = self->matrix;
  const gboolean legal =
      esp_text_to_float(text, &matrix.values[(guint)row * matrix.width + (guint)column]);
  esp_widget_set_class(cell, "error", !legal);
  self->typed = cell;
  if (legal)
    announce(self, &matrix);
  self->typed = NULL;
}

/* The centre stays the centre, and new cells are 0. */
static void on_resized(EspMatrixGrid *self) {
  if (self->updating)
    return;
  const EspMatrix *old = &self->matrix;
  EspMatrix matrix = {(guint)gtk_spin_button_get_value_as_int(self->columns) | 1,
                      (guint)gtk_spin_button_get_value_as_int(self->rows) | 1};
  for (guint y = 0; y < matrix.height; y++) {
    for (guint x = 0; x < matrix.width; x++) {
      /* Left of or above the old matrix, these wrap around to beyond its end. */
      const guint column = x + old->width / 2 - matrix.width / 2;
      const guint row = y + old->height / 2 - matrix.height / 2;
      if (column < old->width && row < old->height)
        matrix.values[y * matrix.width + x] = old->values[row * old->width + column];
    }
  }
  announce(self, &matrix);
}

static void make_cells(EspMatrixGrid *self) {
  for (GtkWidget *cell; (cell = gtk_widget_get_first_child(GTK_WIDGET(self->cells))) != NULL;)
    gtk_grid_remove(self->cells, cell);
  if (MAX(self->matrix.width, self->matrix.height) > MAX_SHOWN_SIDE)
    return;
  for (guint y = 0; y < self->matrix.height; y++) {
    for (guint x = 0; x < self->matrix.width; x++) {
      GtkWidget *cell = g_object_new(GTK_TYPE_ENTRY, "width-chars", 1, "max-width-chars", 1,
                                     "xalign", 0.5f, "enable-undo", FALSE, NULL);
      g_autofree char *name = g_strdup_printf(_("Row %u, column %u"), y + 1, x + 1);
      esp_widget_set_accessible_name(cell, name);
      g_signal_connect_swapped(cell, "changed", G_CALLBACK(on_cell_changed), self);
      gtk_grid_attach(self->cells, cell, (int)x, (int)y, 1, 1);
    }
  }
}

void esp_matrix_grid_set_text(EspMatrixGrid *self, const char *text) {
  const guint width = self->matrix.width;
  const guint height = self->matrix.height;
  EspMatrix *matrix = &self->matrix;
  esp_matrix_parse(text, matrix, NULL);
  self->updating = TRUE;
  if (matrix->width != width || matrix->height != height)
    make_cells(self);
  gtk_spin_button_set_value(self->columns, matrix->width);
  gtk_spin_button_set_value(self->rows, matrix->height);
  for (guint i = 0; i < matrix->width * matrix->height; i++) {
    GtkWidget *cell =
        gtk_grid_get_child_at(self->cells, (int)(i % matrix->width), (int)(i / matrix->width));
    if (cell == NULL || GTK_EDITABLE(cell) == self->typed)
      continue;
    g_autofree char *number = esp_text_from_float(matrix->values[i]);
    gtk_editable_set_text(GTK_EDITABLE(cell), number);
    esp_widget_set_class(cell, "error", FALSE);
  }
  self->updating = FALSE;
}

static void esp_matrix_grid_class_init(EspMatrixGridClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              ESP_RESOURCE("inspector/matrix-grid.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspMatrixGrid, columns);
  gtk_widget_class_bind_template_child(widget_class, EspMatrixGrid, rows);
  gtk_widget_class_bind_template_child(widget_class, EspMatrixGrid, cells);
  gtk_widget_class_bind_template_callback(widget_class, on_resized);
  edited_signal = g_signal_new("edited", ESP_TYPE_MATRIX_GRID, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void esp_matrix_grid_init(EspMatrixGrid *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  self->updating = TRUE;
  gtk_spin_button_set_adjustment(self->columns,
                                 gtk_adjustment_new(1, 1, ESP_MAX_MATRIX_SIDE, 2, 2, 0));
  gtk_spin_button_set_adjustment(self->rows,
                                 gtk_adjustment_new(1, 1, ESP_MAX_MATRIX_SIDE, 2, 2, 0));
}
