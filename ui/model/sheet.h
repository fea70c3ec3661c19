/* The current image's mask file and strokes, which are read in the background while they are
 * wanted. Emits "changed". */
#pragma once

#include "model/document.h"

#define ESP_TYPE_SHEET (esp_sheet_get_type())
G_DECLARE_FINAL_TYPE(EspSheet, esp_sheet, ESP, SHEET, GObject)

EspSheet *esp_sheet_new(EspDocument *document);
EspLibrary *esp_sheet_get_library(EspSheet *self);
void esp_sheet_set_wanted(EspSheet *self, gboolean wanted);

/* The sheet keeps what these return, and each may be NULL. There is no path until the files have
 * been read, nor if saved strokes could not be. The mask is not inverted. */
const char *esp_sheet_get_path(EspSheet *self);
EspClassMap *esp_sheet_get_mask(EspSheet *self);
EspClassMap *esp_sheet_get_strokes(EspSheet *self);
const char *esp_sheet_get_problem(EspSheet *self);

/* The classes that have been added, or that the files hold if those are more. */
guint esp_sheet_count_classes(EspSheet *self);

/* Makes `strokes` the image's, as a step of the document's history that is called `label`. They
 * have the size of the present ones, if there are any. */
void esp_sheet_commit(EspSheet *self, EspClassMap *strokes, const char *label);
