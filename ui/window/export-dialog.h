/* Asks where and how to export all images. It hides instead of closing, and so keeps its choices.
 *
 * Emits "accepted" when the user goes ahead. */
#pragma once

#include <adwaita.h>

#include "graph/export.h"
#include "model/document.h"

#define ESP_TYPE_EXPORT_DIALOG (esp_export_dialog_get_type())
G_DECLARE_FINAL_TYPE(EspExportDialog, esp_export_dialog, ESP, EXPORT_DIALOG, AdwWindow)

/* It is destroyed with `parent`. */
EspExportDialog *esp_export_dialog_new(GtkWindow *parent, EspDocument *document);

/* It tries the choices on the current image with `device`. */
void esp_export_dialog_present(EspExportDialog *self, EspDevice *device);

/* The dialog keeps the folder; the options hold only constants. */
const char *esp_export_dialog_get_folder(EspExportDialog *self);
EspExportOptions esp_export_dialog_get_options(EspExportDialog *self);
