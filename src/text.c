#include "text.h"

#include <glib/gi18n-lib.h>
#include <locale.h>
#include <math.h>

#include "config.h"

gboolean esp_is_in_build_folder(void) {
  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
  return program != NULL && g_str_has_prefix(program, ESP_BUILD_DIR "/");
}

void esp_text_init(void) {
  setlocale(LC_ALL, "");
  /* GLib would print "?" for every quotation mark and file name beyond ASCII in the C locale. */
  if (!g_get_charset(NULL) && g_strcmp0(setlocale(LC_CTYPE, NULL), "C") == 0)
    setlocale(LC_CTYPE, "C.UTF-8");
  bindtextdomain(GETTEXT_PACKAGE, esp_is_in_build_folder() ? ESP_BUILD_DIR "/po" : ESP_LOCALE_DIR);
  bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
  textdomain(GETTEXT_PACKAGE);
}

char *esp_text_from_float(float value) {
  static const char *const formats[] = {"%.6g", "%.7g", "%.8g", "%.9g"};
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
    g_ascii_formatd(text, sizeof text, formats[i], value + 0.0f); /* -0 + 0 is 0 */
    if ((float)g_ascii_strtod(text, NULL) == value)
      break;
  }
  return g_strdup(text);
}

float esp_text_shorten(float value, double tolerance) {
  static const char *const formats[] = {"%.2g", "%.3g", "%.4g", "%.5g", "%.6g"};
  for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    const float rounded =
        (float)g_ascii_strtod(g_ascii_formatd(text, sizeof text, formats[i], value), NULL);
    if (fabs((double)rounded - value) <= tolerance)
      return rounded;
  }
  return value;
}

gboolean esp_text_to_float(const char *text, float *value) {
  char *end = NULL;
  const float number = (float)g_ascii_strtod(text, &end);
  if (end == text || *end != '\0' || !isfinite(number))
    return FALSE;
  *value = number;
  return TRUE;
}

char *esp_text_from_seconds(double seconds) {
  if (seconds < 9.95)
    return g_strdup_printf(_("%.1f s"), seconds);
  const int whole = (int)MIN(seconds + 0.5, G_MAXINT);
  if (whole < 60)
    return g_strdup_printf(_("%d s"), whole);
  if (whole < 3600)
    return g_strdup_printf(_("%d min %d s"), whole / 60, whole % 60);
  return g_strdup_printf(_("%d h %d min"), whole / 3600, whole / 60 % 60);
}

int esp_text_char_width(gunichar character) {
  if (g_unichar_iszerowidth(character))
    return 0;
  return g_unichar_iswide(character) ? 2 : 1;
}

int esp_text_width(const char *text) {
  int width = 0;
  for (; *text != '\0'; text = g_utf8_next_char(text))
    width += esp_text_char_width(g_utf8_get_char(text));
  return width;
}

char *esp_text_align_headings(const char *const *headings, int *widths) {
  GString *line = g_string_new(NULL);
  for (guint i = 0; headings[i] != NULL; i++) {
    const int own = esp_text_width(headings[i]);
    widths[i] = MAX(widths[i], own);
    g_string_append_printf(line, "%*s%s", (i > 0 ? 2 : 0) + widths[i] - own, "", headings[i]);
  }
  return g_string_free(line, FALSE);
}

/* Levenshtein's distance, ignoring case. */
static gsize edit_distance(const char *a, const char *b) {
  const gsize length = strlen(b);
  g_autofree gsize *row = g_new(gsize, length + 1);
  for (gsize j = 0; j <= length; j++)
    row[j] = j;
  for (gsize i = 0; a[i] != '\0'; i++) {
    gsize diagonal = row[0]++;
    for (gsize j = 1; j <= length; j++) {
      const gsize replaced = diagonal + (g_ascii_tolower(a[i]) != g_ascii_tolower(b[j - 1]));
      diagonal = row[j];
      row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
    }
  }
  return row[length];
}

const char *esp_text_nearest(const char *typed, const char *const *words) {
  const char *nearest = NULL;
  gsize limit = strlen(typed) / 3 + 2;
  for (; *words != NULL; words++) {
    const gsize distance = edit_distance(typed, *words);
    if (distance < limit) {
      limit = distance;
      nearest = *words;
    }
  }
  return nearest;
}
