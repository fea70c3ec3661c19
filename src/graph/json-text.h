/* JSON that a person may have edited: parsed by json-glib, with the line of each value, which that
 * does not keep, so that errors can point at it. */
#pragma once

#include <json-glib/json-glib.h>

typedef struct EspJsonText EspJsonText;

/* Takes UTF-8, or UTF-16 that starts with a byte order mark. A key that one object has twice is an
 * error. Errors give the line. */
EspJsonText *esp_json_text_parse(const char *text, gsize length, GError **error);
void esp_json_text_free(EspJsonText *json);

/* NULL for an empty text. */
JsonNode *esp_json_text_get_root(const EspJsonText *json);

/* The line, from 1, on which a value of the document starts, or for a member its key. */
guint esp_json_text_find_line(const EspJsonText *json, JsonNode *value);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspJsonText, esp_json_text_free)
