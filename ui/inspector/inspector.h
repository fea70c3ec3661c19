/* The selected node's description and parameters, made from its operator's descriptor alone. */
#pragma once

#include <adwaita.h>

#include "model/document.h"

#define ESP_TYPE_INSPECTOR (esp_inspector_get_type())
G_DECLARE_FINAL_TYPE(EspInspector, esp_inspector, ESP, INSPECTOR, AdwBin)

/* Call once, before the inspector is shown. */
void esp_inspector_set_document(EspInspector *self, EspDocument *document);

/* Gives the keyboard to the first control, or to the name of the selection's group. */
void esp_inspector_focus(EspInspector *self, gboolean on_name);
