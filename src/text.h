/* Text that every part of the program writes or reads in the same way. */
#pragma once

#include <glib.h>

/* Whether the program still lies where it was built, and so takes its data from there. */
gboolean esp_is_in_build_folder(void);

/* Takes the user's locale and binds the translations. Call it first in main(). */
void esp_text_init(void);

/* The shortest decimal that reads back as the same float, with a point in every locale. */
char *esp_text_from_float(float value);

/* The number with the fewest digits within `tolerance` of `value`, so that a person can read it. */
float esp_text_shorten(float value, double tolerance);

/* Reads all of `text` as one finite number, with a point in every locale. */
gboolean esp_text_to_float(const char *text, float *value);

/* A duration as people say it: "0.4 s", "12 s", "3 min 20 s", "1 h 5 min". */
char *esp_text_from_seconds(double seconds);

/* The columns that UTF-8 text takes on a terminal: two for a wide character, none for a mark. */
int esp_text_width(const char *text);
int esp_text_char_width(gunichar character);

/* The NULL-terminated `headings` as a line of a table, flush right and two spaces apart. Each of
 * the columns' `widths` grows to fit its heading. */
char *esp_text_align_headings(const char *const *headings, int *widths);

/* The word of the NULL-terminated `words` that `typed` is probably a slip for, or NULL. */
const char *esp_text_nearest(const char *typed, const char *const *words);
