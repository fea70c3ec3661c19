/* A window's unsaved work, on disk: a file in ~/.local/state/espalier/recovery.
 *
 * A window holds a lock on its slot, and the system drops that when the process ends, however it
 * ends. So a file whose slot can be locked was left behind. All of this blocks: keep it off the
 * main thread. */
#pragma once

#include "graph/project.h"
#include "model/evolution-resume.h"

/* Owns its members. */
typedef struct {
  EspProject *project;
  char *path;        /* of the pipeline file, if it has one */
  EspResume *resume; /* the search that was running, if any */
  gint64 time;       /* when it was written, in seconds since 1970 */
} EspSession;

void esp_session_free(EspSession *session);

typedef struct EspSlot EspSlot;

/* A slot that has no file yet. */
EspSlot *esp_slot_new(GError **error);

/* Takes the latest slot that was left behind, and reads it; NULL if there is none. A file that
 * cannot be read is passed over and left as it is. */
EspSlot *esp_slot_claim(EspSession **session);

/* Replaces the file atomically, or with a NULL session removes it. */
gboolean esp_slot_write(const EspSlot *slot, const EspSession *session, GError **error);

/* Lets go of the slot. Its file, if it has one, can then be claimed. */
void esp_slot_free(EspSlot *slot);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspSession, esp_session_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspSlot, esp_slot_free)
