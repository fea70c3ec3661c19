/* The JSON document of --json, written in order. json-glib's generator would print 0.1 as
 * 0.10000000000000001; here a number has the fewest digits that give back its float.
 *
 * A `key` is the member's name inside an object, and NULL inside a list or at the top. */
#pragma once

#include "graph/table.h"

typedef struct EspJson EspJson;

EspJson *esp_json_new(void);
void esp_json_free(EspJson *json);

void esp_json_begin_object(EspJson *json, const char *key);
void esp_json_begin_list(EspJson *json, const char *key);
void esp_json_end(EspJson *json);

/* A NULL text, and a number that is not finite, become null. */
void esp_json_add_text(EspJson *json, const char *key, const char *text);
void esp_json_add_number(EspJson *json, const char *key, double number);
void esp_json_add_count(EspJson *json, const char *key, guint64 count);
void esp_json_add_flag(EspJson *json, const char *key, gboolean flag);

/* A list of texts; and the name of a file, which need not be UTF-8. */
void esp_json_add_texts(EspJson *json, const char *key, const GPtrArray *texts);
void esp_json_add_path(EspJson *json, const char *key, const char *path);

/* A list with an object for each row, keyed by column. It spills, as below. */
void esp_json_add_table(EspJson *json, const char *key, const EspTable *table);

/* Writes the document so far to stdout if it has grown long, so that a list need not fit into
 * memory. The document must then be printed. */
void esp_json_spill(EspJson *json);

/* Ends what is still open, and writes the document to stdout. */
void esp_json_print(EspJson *json);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspJson, esp_json_free)
