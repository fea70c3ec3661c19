#include "graph/json-text.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#include "errors.h"

#define MAX_NESTING 32 /* json-glib recurses without a limit */

struct EspJsonText {
  JsonParser *parser;
  GArray *lines; /* of guint: one for each value, in the order of the text */
};

/* Follows the brackets, commas and strings of a text, and leaves all else to json-glib. */
typedef struct {
  const char *next;
  guint line;
  guint depth;
  GHashTable *keys[MAX_NESTING + 1]; /* those so far, for each open object; NULL for a list */
  gboolean at_start;                 /* of an element or a member */
  guint comma_line;                  /* if the last token was a comma, and else 0 */
} Scan;

void esp_json_text_free(EspJsonText *json) {
  g_object_unref(json->parser);
  g_array_unref(json->lines);
  g_free(json);
}

JsonNode *esp_json_text_get_root(const EspJsonText *json) {
  return json_parser_get_root(json->parser);
}

static gboolean fail_at(guint line, const char *cause, GError **error) {
  g_set_error(error, ESP_ERROR, ESP_ERROR_FORMAT, _("Not valid JSON at line %u: %s"), line, cause);
  return FALSE;
}

static guint count_breaks(const char *from, const char *to) {
  guint count = 0;
  for (; from < to; from++)
    count += *from == '\n';
  return count;
}

/* The end of the string, the comment or else the one byte at `at`. Apostrophes are no JSON, but
 * json-glib takes them. */
static const char *skip_token(const char *at) {
  if (g_str_has_prefix(at, "/*")) {
    const char *end = strstr(at + 2, "*/");
    return end != NULL ? end + 2 : at + strlen(at);
  }
  if (g_str_has_prefix(at, "//"))
    return at + strcspn(at, "\n");
  if (*at != '"' && *at != '\'')
    return at + 1;
  const char quote = *at++;
  while (*at != '\0' && *at != quote)
    at += quote == '"' && at[0] == '\\' && at[1] != '\0' ? 2 : 1;
  return *at != '\0' ? at + 1 : at;
}

/* The usual slips of hand editing, for which json-glib blames the wrong character. */
static gboolean check_slips(const Scan *scan, GError **error) {
  const char first = *scan->next;
  if ((guchar)first > 0x7f)
    return fail_at(scan->line, _("only straight quotes and plain spaces may stand around a text"),
                   error);
  if (scan->comma_line > 0 && (first == ']' || first == '}'))
    return fail_at(scan->comma_line, _("remove the comma before the closing bracket"), error);
  if (scan->comma_line > 0 && scan->keys[scan->depth] != NULL && g_ascii_isdigit(first))
    return fail_at(scan->line, _("a number needs a decimal point, not a comma"), error);
  return TRUE;
}

static gboolean scan_token(Scan *scan, const char *end, GArray *lines, GError **error) {
  const char first = *scan->next;
  if (g_ascii_isspace(first))
    return TRUE;
  if (first == '/' || first == '#')
    return fail_at(scan->line, _("a comment must start with // or /*"), error);
  /* json-glib would read on, and keep only the last value. */
  if (scan->depth == 0 && (lines->len > 0 || (first != '{' && first != '[')))
    return fail_at(scan->line, _("there is text outside the outermost { and }"), error);
  if (!check_slips(scan, error))
    return FALSE;
  scan->comma_line = first == ',' ? scan->line : 0;
  const gboolean closes = first == ']' || first == '}';
  GHashTable *keys = scan->keys[scan->depth];
  if (scan->at_start && !closes) {
    g_array_append_val(lines, scan->line);
    if (keys != NULL && first == '"' &&
        !g_hash_table_add(keys, g_strndup(scan->next, end - scan->next))) {
      g_autofree char *key = g_strndup(scan->next, end - scan->next);
      g_autofree char *cause = g_strdup_printf(_("%s is given twice; remove one"), key);
      return fail_at(scan->line, cause, error);
    }
  }
  scan->at_start = first == ',' || first == '[' || first == '{';
  if (closes)
    g_clear_pointer(&scan->keys[scan->depth--], g_hash_table_unref);
  if (first != '[' && first != '{')
    return TRUE;
  if (scan->depth == MAX_NESTING)
    return fail_at(scan->line, _("it has too many brackets within each other"), error);
  scan->keys[++scan->depth] =
      first == '{' ? g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) : NULL;
  return TRUE;
}

/* Comments become spaces, since versions of json-glib disagree on where they end. */
static gboolean scan_text(char *text, GArray *lines, GError **error) {
  Scan scan = {text, .line = 1, .at_start = TRUE};
  gboolean fine = TRUE;
  while (fine && *scan.next != '\0') {
    const char *end = skip_token(scan.next);
    const gboolean comment = *scan.next == '/' && end > scan.next + 1;
    for (char *at = text + (scan.next - text); comment && at < end; at++)
      *at = *at == '\n' ? '\n' : ' ';
    fine = scan_token(&scan, end, lines, error);
    scan.line += count_breaks(scan.next, end);
    scan.next = end;
  }
  for (guint depth = 1; depth <= scan.depth; depth++)
    g_clear_pointer(&scan.keys[depth], g_hash_table_unref);
  return fine;
}

static char *to_utf8(const char *text, gsize length, GError **error) {
  g_autofree char *converted = NULL;
  if (length >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0)) {
    gsize written = 0;
    converted = g_convert(text, (gssize)length, "UTF-8",
                          text[0] == '\xff' ? "UTF-16LE" : "UTF-16BE", NULL, &written, NULL);
    text = converted != NULL ? converted : text;
    length = converted != NULL ? written : length;
  }
  const char *fault = NULL;
  if (!g_utf8_validate_len(text, length, &fault)) {
    fail_at(1 + count_breaks(text, fault), _("it is not text in UTF-8; save it in that encoding"),
            error);
    return NULL;
  }
  const gsize skipped = length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
  return g_strndup(text + skipped, length - skipped);
}

EspJsonText *esp_json_text_parse(const char *text, gsize length, GError **error) {
  g_autoptr(EspJsonText) json = g_new(EspJsonText, 1);
  *json = (EspJsonText){json_parser_new(), g_array_new(FALSE, FALSE, sizeof(guint))};
  g_autofree char *plain = to_utf8(text, length, error);
  if (plain == NULL || !scan_text(plain, json->lines, error))
    return NULL;
  g_autoptr(GError) cause = NULL;
  if (json_parser_load_from_data(json->parser, plain, -1, &cause))
    return g_steal_pointer(&json);
  /* json-glib starts with "<data>:LINE:COLUMN: ", and may quote half a character. */
  g_autofree char *message = g_utf8_make_valid(cause->message, -1);
  if (g_str_has_prefix(message, "<data>:"))
    g_set_error(error, ESP_ERROR, ESP_ERROR_FORMAT, _("Not valid JSON at line %s"), message + 7);
  else
    g_set_error(error, ESP_ERROR, ESP_ERROR_FORMAT, _("Not valid JSON: %s"), message);
  return NULL;
}

/* Counts the values before `wanted`, in the order of the text. Returns whether it was met. */
static gboolean count_until(JsonNode *root, JsonNode *wanted, guint *count) {
  g_autoptr(GPtrArray) waiting = g_ptr_array_new();
  for (g_ptr_array_add(waiting, root); waiting->len > 0; ++*count) {
    JsonNode *json = g_ptr_array_steal_index(waiting, waiting->len - 1);
    if (json == wanted)
      return TRUE;
    g_autoptr(GList) children =
        JSON_NODE_HOLDS_OBJECT(json)  ? json_object_get_values(json_node_get_object(json))
        : JSON_NODE_HOLDS_ARRAY(json) ? json_array_get_elements(json_node_get_array(json))
                                      : NULL;
    for (const GList *child = g_list_last(children); child != NULL; child = child->prev)
      g_ptr_array_add(waiting, child->data);
  }
  return FALSE;
}

guint esp_json_text_find_line(const EspJsonText *json, JsonNode *value) {
  JsonNode *root = esp_json_text_get_root(json);
  guint index = 0;
  const gboolean known =
      root != NULL && count_until(root, value, &index) && index < json->lines->len;
  return known ? g_array_index(json->lines, guint, index) : 1;
}
