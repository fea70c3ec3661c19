#include "graph/table.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#include "image/files.h"
#include "text.h"

EspTable *esp_table_new(const EspColumn *columns, guint row_count) {
  EspTable *table = g_atomic_rc_box_new0(EspTable);
  table->columns = columns;
  while (columns[table->column_count].id != NULL)
    table->column_count++;
  table->row_count = row_count;
  table->cells = g_new0(double, (gsize)row_count * table->column_count);
  return table;
}

EspTable *esp_table_ref(EspTable *table) {
  return g_atomic_rc_box_acquire(table);
}

static void clear_table(gpointer data) {
  const EspTable *table = data;
  g_free(table->cells);
}

void esp_table_unref(EspTable *table) {
  g_atomic_rc_box_release_full(table, clear_table);
}

const char *esp_table_get_label(const EspTable *table, guint column) {
  return _(table->columns[column].label);
}

/* What is not a count was measured on floats, so a double's further digits would mean nothing. */
char *esp_table_format_cell(const EspTable *table, guint row, guint column) {
  const double value = esp_table_row(table, row)[column];
  if (table->columns[column].whole)
    return g_strdup_printf("%" G_GINT64_FORMAT, (gint64)value);
  return esp_text_from_float((float)value);
}

void esp_csv_append_text(GString *csv, const char *text) {
  g_autoptr(GString) cell = g_string_new(text);
  if (text[0] != '\0' && strchr("=+-@\t\r", text[0]) != NULL)
    g_string_prepend_c(cell, '\'');
  if (strpbrk(text, ",\"\r\n") != NULL) {
    g_string_replace(cell, "\"", "\"\"", 0);
    g_string_append_c(g_string_prepend_c(cell, '"'), '"');
  }
  g_string_append(csv, cell->str);
}

static void end_cell(const EspTable *table, guint column, GString *csv) {
  g_string_append_c(csv, column + 1 < table->column_count ? ',' : '\n');
}

static void append_headings(const EspTable *table, gboolean with_file, GString *csv) {
  if (with_file)
    g_string_append(csv, "file,");
  for (guint column = 0; column < table->column_count; column++) {
    esp_csv_append_text(csv, table->columns[column].id);
    end_cell(table, column, csv);
  }
}

void esp_table_append_csv(const EspTable *table, const char *file, GString *csv) {
  if (csv->len == 0)
    append_headings(table, file != NULL, csv);
  for (guint row = 0; row < table->row_count; row++) {
    if (file != NULL) {
      esp_csv_append_text(csv, file);
      g_string_append_c(csv, ',');
    }
    for (guint column = 0; column < table->column_count; column++) {
      g_autofree char *cell = esp_table_format_cell(table, row, column);
      end_cell(table, column, g_string_append(csv, cell));
    }
  }
}

char *esp_table_to_csv(const EspTable *table) {
  GString *csv = g_string_new(NULL);
  esp_table_append_csv(table, NULL, csv);
  return g_string_free(csv, FALSE);
}

gboolean esp_table_save(const EspTable *table, const char *path, GError **error) {
  g_autofree char *csv = esp_table_to_csv(table);
  return esp_files_write(path, csv, strlen(csv), error);
}
