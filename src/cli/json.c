#include "cli/json.h"

#include <json-glib/json-glib.h>
#include <math.h>
#include <stdio.h>

#include "text.h"

#define SPILL_BYTES 65536

struct EspJson {
  GString *text;
  GString *closers; /* the bracket for each open object and list, outermost first */
  gboolean empty;   /* whether the innermost of them has nothing in it yet */
};

EspJson *esp_json_new(void) {
  EspJson *json = g_new(EspJson, 1);
  *json = (EspJson){g_string_new(NULL), g_string_new(NULL), TRUE};
  return json;
}

void esp_json_free(EspJson *json) {
  g_string_free(json->text, TRUE);
  g_string_free(json->closers, TRUE);
  g_free(json);
}

static void break_line(EspJson *json) {
  g_string_append_printf(json->text, "\n%*s", 2 * (int)json->closers->len, "");
}

static char *quote(const char *text) {
  /* A file's name may be any bytes. */
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_autoptr(JsonNode) node = json_node_init_string(json_node_alloc(), valid);
  return json_to_string(node, FALSE);
}

static void add_value(EspJson *json, const char *key, const char *value) {
  if (!json->empty)
    g_string_append_c(json->text, ',');
  if (json->closers->len > 0)
    break_line(json);
  if (key != NULL) {
    g_autofree char *quoted = quote(key);
    g_string_append_printf(json->text, "%s: ", quoted);
  }
  g_string_append(json->text, value);
  json->empty = FALSE;
}

static void begin(EspJson *json, const char *key, const char *opener, char closer) {
  add_value(json, key, opener);
  g_string_append_c(json->closers, closer);
  json->empty = TRUE;
}

void esp_json_begin_object(EspJson *json, const char *key) {
  begin(json, key, "{", '}');
}

void esp_json_begin_list(EspJson *json, const char *key) {
  begin(json, key, "[", ']');
}

void esp_json_end(EspJson *json) {
  g_return_if_fail(json->closers->len > 0);
  const char closer = json->closers->str[json->closers->len - 1];
  g_string_truncate(json->closers, json->closers->len - 1);
  if (!json->empty)
    break_line(json);
  g_string_append_c(json->text, closer);
  json->empty = FALSE;
}

void esp_json_add_text(EspJson *json, const char *key, const char *text) {
  g_autofree char *quoted = text != NULL ? quote(text) : g_strdup("null");
  add_value(json, key, quoted);
}

void esp_json_add_number(EspJson *json, const char *key, double number) {
  g_autofree char *digits = esp_text_from_float((float)number);
  add_value(json, key, isfinite((float)number) ? digits : "null");
}

void esp_json_add_count(EspJson *json, const char *key, guint64 count) {
  g_autofree char *digits = g_strdup_printf("%" G_GUINT64_FORMAT, count);
  add_value(json, key, digits);
}

void esp_json_add_flag(EspJson *json, const char *key, gboolean flag) {
  add_value(json, key, flag ? "true" : "false");
}

void esp_json_spill(EspJson *json) {
  if (json->text->len < SPILL_BYTES)
    return;
  fputs(json->text->str, stdout);
  g_string_truncate(json->text, 0);
}

void esp_json_print(EspJson *json) {
  while (json->closers->len > 0)
    esp_json_end(json);
  /* Not g_print(): JSON is UTF-8 in every locale. */
  puts(json->text->str);
}

void esp_json_add_texts(EspJson *json, const char *key, const GPtrArray *texts) {
  esp_json_begin_list(json, key);
  for (guint i = 0; i < texts->len; i++)
    esp_json_add_text(json, NULL, texts->pdata[i]);
  esp_json_end(json);
}

void esp_json_add_path(EspJson *json, const char *key, const char *path) {
  g_autofree char *name = g_filename_display_name(path);
  esp_json_add_text(json, key, name);
}

void esp_json_add_table(EspJson *json, const char *key, const EspTable *table) {
  esp_json_begin_list(json, key);
  for (guint row = 0; row < table->row_count; row++) {
    esp_json_begin_object(json, NULL);
    for (guint column = 0; column < table->column_count; column++) {
      g_autofree char *cell = esp_table_format_cell(table, row, column);
      add_value(json, table->columns[column].id,
                isfinite((float)esp_table_row(table, row)[column]) ? cell : "null");
    }
    esp_json_end(json);
    esp_json_spill(json);
  }
  esp_json_end(json);
}
