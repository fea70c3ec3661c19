#include "evolve/journal.h"

#include <math.h>

#include "random.h"

struct EspJournal {
  GArray *words; /* of little-endian guint64: for each entry its heading, then its doubles */
  guint next;
};

EspJournal *esp_journal_new(void) {
  EspJournal *journal = g_new0(EspJournal, 1);
  journal->words = g_array_new(FALSE, FALSE, sizeof(guint64));
  return journal;
}

void esp_journal_free(EspJournal *journal) {
  g_array_unref(journal->words);
  g_free(journal);
}

static guint64 get_word(const EspJournal *journal, guint index) {
  return GUINT64_FROM_LE(g_array_index(journal->words, guint64, index));
}

static void add_word(EspJournal *journal, guint64 word) {
  const guint64 stored = GUINT64_TO_LE(word);
  g_array_append_val(journal->words, stored);
}

gboolean esp_journal_recall(EspJournal *journal, guint64 question, double *answers, guint count) {
  gboolean known = journal->words->len - journal->next > count &&
                   get_word(journal, journal->next) == esp_hash_word(question, count);
  for (guint i = 0; known && i < count; i++) {
    const guint64 word = get_word(journal, journal->next + 1 + i);
    memcpy(&answers[i], &word, sizeof word);
    known = isfinite(answers[i]);
  }
  if (known)
    journal->next += 1 + count;
  else
    g_array_set_size(journal->words, journal->next);
  return known;
}

void esp_journal_record(EspJournal *journal, guint64 question, const double *answers, guint count) {
  g_return_if_fail(!esp_journal_is_ahead(journal));
  add_word(journal, esp_hash_word(question, count));
  for (guint i = 0; i < count; i++) {
    guint64 word = 0;
    memcpy(&word, &answers[i], sizeof word);
    add_word(journal, word);
  }
  journal->next = journal->words->len;
}

gboolean esp_journal_is_ahead(const EspJournal *journal) {
  return journal->next < journal->words->len;
}

char *esp_journal_to_text(const EspJournal *journal) {
  g_autofree char *digits =
      g_base64_encode((const guchar *)journal->words->data, journal->words->len * sizeof(guint64));
  g_autofree char *checksum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, digits, -1);
  return g_strconcat(checksum, ":", digits, NULL);
}

EspJournal *esp_journal_from_text(const char *text) {
  const char *colon = strchr(text, ':');
  if (colon == NULL)
    return NULL;
  g_autofree char *checksum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, colon + 1, -1);
  if (!g_str_has_prefix(text, checksum))
    return NULL;
  gsize size = 0;
  g_autofree guchar *bytes = g_base64_decode(colon + 1, &size);
  EspJournal *journal = esp_journal_new();
  g_array_append_vals(journal->words, bytes, size / sizeof(guint64));
  return journal;
}
