/* The profile of a document's pipeline on its current image, which is measured on a worker thread.
 */
#pragma once

#include <adwaita.h>

#include "model/document.h"
#include "model/engine.h"

#define ESP_TYPE_PROFILE_DIALOG (esp_profile_dialog_get_type())
G_DECLARE_FINAL_TYPE(EspProfileDialog, esp_profile_dialog, ESP, PROFILE_DIALOG, AdwWindow)

/* It hides when it is closed, and goes with `parent`. */
EspProfileDialog *esp_profile_dialog_new(GtkWindow *parent, EspEngine *engine,
                                         EspDocument *document);

/* Shows it, and measures anew. */
void esp_profile_dialog_present(EspProfileDialog *self);
