/* What a search has learnt from the device and the clock, in order.
 *
 * All else that a search does follows from its seed. So a search that is given the journal of an
 * earlier one takes the same path without the work, and then goes on where that one stopped. */
#pragma once

#include <glib.h>

typedef struct EspJournal EspJournal;

/* Changes whenever a journal would no longer lead the searches along the same path. */
#define ESP_JOURNAL_REVISION 2

EspJournal *esp_journal_new(void);
void esp_journal_free(EspJournal *journal);

/* If the next entry answers `question`, sets its `count` numbers. If it answers another, the search
 * has left the journal's path, and the rest is dropped. */
gboolean esp_journal_recall(EspJournal *journal, guint64 question, double *answers, guint count);

/* Adds the answer to a question that could not be recalled. */
void esp_journal_record(EspJournal *journal, guint64 question, const double *answers, guint count);

/* Whether there are entries still to be recalled. */
gboolean esp_journal_is_ahead(const EspJournal *journal);

/* As one line of ASCII with a checksum. Reading gives NULL if the text is damaged. */
char *esp_journal_to_text(const EspJournal *journal);
EspJournal *esp_journal_from_text(const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspJournal, esp_journal_free)
