/* Lists the files that an export had to skip. */
#pragma once

#include <adwaita.h>

#define ESP_TYPE_SKIPPED_DIALOG (esp_skipped_dialog_get_type())
G_DECLARE_FINAL_TYPE(EspSkippedDialog, esp_skipped_dialog, ESP, SKIPPED_DIALOG, AdwMessageDialog)

/* `outcome` says how the export ended. Each of the NULL-terminated `reasons` names its file. */
void esp_skipped_dialog_show(GtkWindow *parent, const char *outcome, const char *const *reasons);
