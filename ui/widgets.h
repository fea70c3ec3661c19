/* Small things that every view needs. */
#pragma once

#include <gtk/gtk.h>

/* The resource path of a file below ui/. */
#define ESP_RESOURCE(name) "/org/espalier/Espalier/" name

/* Adds the style class to `widget`, or removes it. */
void esp_widget_set_class(gpointer widget, const char *name, gboolean present);

/* Sets the name by which assistive technologies know `widget`. */
void esp_widget_set_accessible_name(gpointer widget, const char *name);

/* The colour of the widget's text, and one that the style sheet defines, with `alpha`. */
GdkRGBA esp_widget_get_ink(gpointer widget, float alpha);
GdkRGBA esp_widget_get_colour(gpointer widget, const char *name, float alpha);
void esp_widget_use_ink(gpointer widget, cairo_t *cr, float alpha);

/* Draws `text` in the widget's font with the point `anchor` of its box (0..1 across and down) at
 * `at`. */
void esp_widget_draw_text(gpointer widget, cairo_t *cr, const char *text, graphene_point_t at,
                          graphene_point_t anchor);

/* Shows `text` in the label, which is hidden while that is NULL or empty. */
void esp_label_show_text(GtkLabel *label, const char *text);

/* An action of a widget, and the keys that trigger it, without modifiers, while the focus is in
 * that widget. */
typedef struct {
  const char *name;
  GtkWidgetActionActivateFunc activate;
  guint keys[3];
} EspWidgetAction;

void esp_widget_class_install_actions(GtkWidgetClass *widget_class, const EspWidgetAction *actions,
                                      gsize count);

/* Adds the outline of `box`, with rounded corners, to the path. */
void esp_trace_rounded(cairo_t *cr, const graphene_rect_t *box, double radius);

/* A Cairo context for the whole of the widget. Destroy it when done. */
cairo_t *esp_widget_begin_drawing(GtkWidget *widget, GtkSnapshot *snapshot);
