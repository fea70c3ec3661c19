/* A search's checkpoint. The input is a journal's digits too, under the right check sum, which a
 * fuzzer would never find. */
#include "evolve/checkpoint.h"
#include "fuzz.h"

static void check_journal(const EspJournal *journal) {
  g_autofree char *text = esp_journal_to_text(journal);
  EspJournal *copy = esp_journal_from_text(text);
  g_assert_nonnull(copy);
  g_autofree char *again = esp_journal_to_text(copy);
  g_assert_cmpstr(again, ==, text);
  double answers[2];
  while (esp_journal_recall(copy, 0, answers, G_N_ELEMENTS(answers)))
    continue;
  g_assert_false(esp_journal_is_ahead(copy));
  esp_journal_free(copy);
}

static void read_digits(const char *data, gsize size) {
  g_autofree char *digits = g_strndup(data, size);
  g_autofree char *checksum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, digits, -1);
  g_autofree char *text = g_strconcat(checksum, ":", digits, NULL);
  EspJournal *journal = esp_journal_from_text(text);
  g_assert_nonnull(journal);
  check_journal(journal);
  esp_journal_free(journal);
}

gboolean esp_fuzz(const guint8 *data, gsize size) {
  const char *text = size > 0 ? (const char *)data : "";
  read_digits(text, size);
  g_autoptr(GError) error = NULL;
  g_autoptr(EspCheckpoint) checkpoint = esp_checkpoint_from_text(text, size, &error);
  if (!esp_fuzz_check_outcome(checkpoint, error))
    return FALSE;
  g_assert_cmpuint(checkpoint->stages_done, <=, checkpoint->stages);
  check_journal(checkpoint->journal);
  if (checkpoint->best != NULL)
    esp_fuzz_check_graph(checkpoint->best);
  EspEvolveOptions options = {0};
  esp_checkpoint_apply(checkpoint, &options);
  g_assert_nonnull(options.journal);
  return TRUE;
}
