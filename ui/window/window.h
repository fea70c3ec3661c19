/* The main window: a start page, and then the images, preview, canvas and side panel of one
 * document. */
#pragma once

#include <adwaita.h>

#include "model/document.h"
#include "model/engine.h"
#include "model/evolution-resume.h"

#define ESP_TYPE_WINDOW (esp_window_get_type())
G_DECLARE_FINAL_TYPE(EspWindow, esp_window, ESP, WINDOW, AdwApplicationWindow)

EspWindow *esp_window_new(GtkApplication *application, EspEngine *engine);

/* Opens images, folders of images and a pipeline file, in the background. */
void esp_window_open(EspWindow *self, GFile *const *files, guint count);

/* Goes on with a search, as soon as there are a device and masks. None may be running. */
void esp_window_resume_evolution(EspWindow *self, const EspResume *resume);
/* Looks for work that an ended process has left unsaved, and asks whether to take it up. */
void esp_window_offer_recovery(EspWindow *self);

/* The window keeps the document. */
EspDocument *esp_window_get_document(EspWindow *self);
