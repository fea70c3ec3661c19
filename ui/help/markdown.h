/* Shows the manual's pages as widgets. It knows the Markdown that docs/ uses, and no more. */
#pragma once

#include <gtk/gtk.h>

/* Appends a widget to `box` for each heading, paragraph, list item, table and block of code. A
 * heading's widget is named like its anchor. `on_link` handles the labels' "activate-link", with
 * `data` as its first argument. */
void esp_markdown_append(GtkBox *box, const char *text, GCallback on_link, gpointer data);
