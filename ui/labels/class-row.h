/* One line of the list of classes: its colour and its name, which can be edited. */
#pragma once

#include <gtk/gtk.h>

#include "model/labels.h"

#define ESP_TYPE_CLASS_ROW (esp_class_row_get_type())
G_DECLARE_FINAL_TYPE(EspClassRow, esp_class_row, ESP, CLASS_ROW, GtkListBoxRow)

GtkWidget *esp_class_row_new(EspLabels *labels, guint class_number);
void esp_class_row_rename(EspClassRow *self);
