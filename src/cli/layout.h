/* Translated text on stdout, laid out by the columns that it takes on a terminal. */
#pragma once

#include <glib.h>

/* Breaks a paragraph at its spaces. */
void esp_layout_print_paragraph(const char *text, int indent);
void esp_layout_print_markdown(const char *text);

/* Prints `lines` of the form "Label: value", with every value as far right as the furthest. */
void esp_layout_print_fields(const char *lines);
