/* Reads a text a line at a time, as words between blanks. "#" starts a comment. */
#pragma once

#include <glib.h>

typedef struct {
  const char *next; /* borrowed */
  const char *end;
  guint line; /* of the words, from 1 */
  GPtrArray *words;
  GString *text;  /* the line as it was written */
  GString *split; /* the same with a zero after each word */
} EspFields;

void esp_fields_init(EspFields *fields, GBytes *text);
void esp_fields_clear(EspFields *fields);

/* Goes to the next line that has words; FALSE at the end. */
gboolean esp_fields_next(EspFields *fields);

static inline const char *esp_fields_get(const EspFields *fields, guint index) {
  return fields->words->pdata[index];
}

/* The words from `first` to `last` as they were written, in valid UTF-8: a name with blanks. */
char *esp_fields_join(const EspFields *fields, guint first, guint last);

/* Reads all of `word` as a number that a float can hold, with a point in every locale. */
gboolean esp_fields_to_number(const char *word, double *value);

/* These read words of the line, which must have them. */
gboolean esp_fields_read_numbers(const EspFields *fields, guint first, guint count, double *values,
                                 GError **error);
gboolean esp_fields_read_whole(const EspFields *fields, guint index, guint *value, GError **error);

/* Sets an error that starts with the line's number, and returns FALSE. */
gboolean esp_fields_fail(const EspFields *fields, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EspFields, esp_fields_clear)
