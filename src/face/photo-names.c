/* Reading a person's name out of a file's. Each rule gives the length of the part to keep. */
#include <string.h>

#include "face/photos.h"
#include "image/format.h"

typedef gsize (*Rule)(const char *stem);

static gboolean is_separator(char letter) {
  return letter != '\0' && strchr("._- ", letter) != NULL;
}

static gsize trim_separators(const char *stem, gsize length) {
  while (length > 0 && is_separator(stem[length - 1]))
    length--;
  return length;
}

static gsize trim_digits(const char *stem, gsize length) {
  while (length > 0 && g_ascii_isdigit(stem[length - 1]))
    length--;
  return length;
}

/* "alice_03" and "7", but not "subject01". */
static gsize before_counter(const char *stem) {
  const gsize length = strlen(stem);
  const gsize start = trim_digits(stem, length);
  return start == 0 || is_separator(stem[start - 1]) ? trim_separators(stem, start) : length;
}

static gsize before_details(const char *stem) {
  const gsize length = strlen(stem);
  if (g_str_has_suffix(stem, ")")) { /* "Ann Lee (2)" */
    const gsize start = trim_digits(stem, length - 1);
    if (start > 0 && start < length - 1 && stem[start - 1] == '(')
      return trim_separators(stem, start - 1);
  }
  for (gsize i = 1; i < length; i++) /* "subject01.happy", "yaleB01_P00A+000E+00" */
    if (g_ascii_isdigit(stem[i - 1]) && is_separator(stem[i]))
      return i;
  if (before_counter(stem) < length)
    return before_counter(stem);
  const char *dot = strrchr(stem, '.'); /* "alice.happy", but not "J. Smith" */
  return dot != NULL && g_ascii_isalnum(dot[1]) ? (gsize)(dot - stem) : length;
}

/* "alice3" */
static gsize before_digits(const char *stem) {
  return trim_digits(stem, strlen(stem));
}

/* "alice_smiling" */
static gsize before_last_word(const char *stem) {
  gsize length = strlen(stem);
  while (length > 0 && stem[length - 1] != '_' && stem[length - 1] != '-')
    length--;
  return length > 1 ? length - 1 : strlen(stem);
}

static GStrv apply(Rule rule, GStrv stems) {
  GStrv people = g_new0(char *, g_strv_length(stems) + 1);
  for (gsize i = 0; stems[i] != NULL; i++)
    people[i] = g_strndup(stems[i], rule(stems[i]));
  return people;
}

static GHashTable *collect(GStrv people) {
  GHashTable *set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (; *people != NULL; people++)
    g_hash_table_add(set, g_strdup(*people));
  return set;
}

static char *remove_extension(const char *name) {
  char *stem = g_strdup(name);
  char *page = strrchr(stem, '#');
  if (page != NULL && trim_digits(page, strlen(page)) == 1)
    *page = '\0';
  char *dot = strrchr(stem, '.');
  if (dot != NULL && esp_format_for_name(stem) != NULL)
    *dot = '\0';
  return stem;
}

GStrv esp_photos_guess_people(const char *const *names) {
  const guint count = g_strv_length((GStrv)names);
  g_auto(GStrv) stems = g_new0(char *, count + 1);
  for (guint i = 0; i < count; i++)
    stems[i] = remove_extension(names[i]);
  g_auto(GStrv) people = apply(before_details, stems);
  g_autoptr(GHashTable) known = collect(people);

  /* Bolder rules are for a folder in which nobody would have a second photo. */
  static const Rule bolder[] = {before_digits, before_last_word};
  for (gsize i = 0; i < G_N_ELEMENTS(bolder) && g_hash_table_size(known) == count; i++) {
    g_auto(GStrv) guess = apply(bolder[i], stems);
    g_autoptr(GHashTable) guessed = collect(guess);
    if (g_hash_table_size(guessed) >= 2 && g_hash_table_size(guessed) * 2 <= count)
      return g_steal_pointer(&guess);
  }
  /* "alice_03 (2)" and "alice_03 copy" belong with "alice_03". */
  for (guint i = 0; people[i] != NULL; i++) {
    g_autofree char *shorter = g_strndup(people[i], before_counter(people[i]));
    if (shorter[0] != '\0' && g_hash_table_contains(known, shorter))
      people[i][strlen(shorter)] = '\0';
  }
  return g_steal_pointer(&people);
}
