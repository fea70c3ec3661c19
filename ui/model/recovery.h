/* Autosave: keeps a window's graph, images and running search in a slot, at most a second behind,
 * for as long as a kill would lose any of them. Strokes have files of their own.
 *
 * Emits "failed", with a message, when it first cannot write. */
#pragma once

#include "model/document.h"
#include "model/evolution.h"
#include "model/session.h"

#define ESP_TYPE_RECOVERY (esp_recovery_get_type())
G_DECLARE_FINAL_TYPE(EspRecovery, esp_recovery, ESP, RECOVERY, GObject)

EspRecovery *esp_recovery_new(EspDocument *document, EspEvolution *evolution);

/* Takes the slot that the window's work was recovered from. Its file goes once ours is written. */
void esp_recovery_supersede(EspRecovery *self, EspSlot *slot);

/* The window is closing, and its work has been saved or given up. */
void esp_recovery_end(EspRecovery *self);
