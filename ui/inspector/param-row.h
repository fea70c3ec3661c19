/* The controls for one parameter of one node, chosen by the parameter's descriptor. */
#pragma once

#include "model/document.h"

#define ESP_TYPE_PARAM_ROW (esp_param_row_get_type())
G_DECLARE_FINAL_TYPE(EspParamRow, esp_param_row, ESP, PARAM_ROW, GtkListBoxRow)

EspParamRow *esp_param_row_new(EspDocument *document, const EspNode *node, guint param);

/* Shows the value that the node has now, or the wire that drives it. */
void esp_param_row_update(EspParamRow *self);

/* Makes it report nothing more. A control that loses the focus would report its value, which may by
 * then be that of a node that has gone or has been undone. */
void esp_param_row_retire(EspParamRow *self);
