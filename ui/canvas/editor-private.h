/* What editor.c, which has the widgets, shares with editor-actions.c, which has the commands. */
#pragma once

#include "canvas/editor.h"

struct _EspEditor {
  GtkWidget parent_instance;
  GtkWidget *tools;
  GtkWidget *overlay;
  GtkWidget *add_button;
  GtkLabel *status;
  EspCanvas *canvas;
  GtkLabel *refusal;
  GtkPopover *palette;
  GtkPopover *menu;
  GtkWidget *undo_button;
  GtkWidget *redo_button;
  EspDocument *document;
  guint refusal_source;
};

/* editor.c */
void esp_editor_show_palette(EspEditor *self);
void esp_editor_show_notice(EspEditor *self, const char *text);

/* editor-actions.c */
void esp_editor_install_actions(GtkWidgetClass *widget_class);
void esp_editor_update_actions(EspEditor *self);
