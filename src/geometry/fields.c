#include "geometry/fields.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "errors.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

void esp_fields_init(EspFields *fields, GBytes *text) {
  gsize size = 0;
  const char *data = g_bytes_get_data(text, &size);
  if (size == 0)
    data = "";
  *fields =
      (EspFields){data, data + size, 0, g_ptr_array_new(), g_string_new(NULL), g_string_new(NULL)};
  if (size >= strlen(BYTE_ORDER_MARK) &&
      memcmp(data, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
    fields->next += strlen(BYTE_ORDER_MARK);
}

void esp_fields_clear(EspFields *fields) {
  g_ptr_array_unref(fields->words);
  g_string_free(fields->text, TRUE);
  g_string_free(fields->split, TRUE);
}

static void take_line(EspFields *fields) {
  const char *stop = fields->next;
  while (stop < fields->end && *stop != '\n' && *stop != '\r')
    stop++;
  g_string_append_len(g_string_truncate(fields->text, 0), fields->next, stop - fields->next);
  if (fields->end - stop >= 2 && stop[0] == '\r' && stop[1] == '\n')
    stop++;
  fields->next = stop < fields->end ? stop + 1 : stop;
  fields->line++;
}

gboolean esp_fields_next(EspFields *fields) {
  g_ptr_array_set_size(fields->words, 0);
  while (fields->words->len == 0 && fields->next < fields->end) {
    take_line(fields);
    char *at = g_string_assign(fields->split, fields->text->str)->str;
    /* A "#" inside a line may be a part of a name, unless it stands alone. */
    while (*(at += strspn(at, " \t")) != '\0' &&
           (*at != '#' || (fields->words->len > 0 && g_ascii_isgraph(at[1])))) {
      g_ptr_array_add(fields->words, at);
      at += strcspn(at, " \t");
      if (*at != '\0')
        *at++ = '\0';
    }
  }
  return fields->words->len > 0;
}

char *esp_fields_join(const EspFields *fields, guint first, guint last) {
  const char *start = esp_fields_get(fields, first);
  const char *stop = esp_fields_get(fields, last) + strlen(esp_fields_get(fields, last));
  return g_utf8_make_valid(fields->text->str + (start - fields->split->str), stop - start);
}

gboolean esp_fields_to_number(const char *word, double *value) {
  char *end = NULL;
  *value = g_ascii_strtod(word, &end);
  return end != word && *end == '\0' && fabs(*value) <= G_MAXFLOAT;
}

gboolean esp_fields_read_numbers(const EspFields *fields, guint first, guint count, double *values,
                                 GError **error) {
  for (guint i = 0; i < count; i++) {
    const char *word = esp_fields_get(fields, first + i);
    if (esp_fields_to_number(word, &values[i]))
      continue;
    if (strchr(word, ',') != NULL)
      return esp_fields_fail(
          fields, error,
          _("“%.40s” has a comma; numbers need a decimal point, and blanks between them"), word);
    return esp_fields_fail(fields, error, _("“%.40s” is not a finite number"), word);
  }
  return TRUE;
}

gboolean esp_fields_read_whole(const EspFields *fields, guint index, guint *value, GError **error) {
  const char *word = esp_fields_get(fields, index);
  double number = 0;
  if (!esp_fields_to_number(word, &number) || number < 0 || number > G_MAXUINT ||
      number != floor(number))
    return esp_fields_fail(fields, error, _("“%.40s” is not a whole number"), word);
  *value = (guint)number;
  return TRUE;
}

gboolean esp_fields_fail(const EspFields *fields, GError **error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *cause = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *shown = g_utf8_make_valid(cause, -1);
  g_set_error(error, ESP_ERROR, ESP_ERROR_FORMAT, _("Line %u: %s"), fields->line, shown);
  return FALSE;
}
