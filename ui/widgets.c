#include "widgets.h"

void esp_widget_set_class(gpointer widget, const char *name, gboolean present) {
  if (present)
    gtk_widget_add_css_class(widget, name);
  else
    gtk_widget_remove_css_class(widget, name);
}

void esp_widget_set_accessible_name(gpointer widget, const char *name) {
  gtk_accessible_update_property(widget, GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
}

GdkRGBA esp_widget_get_ink(gpointer widget, float alpha) {
  GdkRGBA colour;
  gtk_style_context_get_color(gtk_widget_get_style_context(widget), &colour);
  colour.alpha *= alpha;
  return colour;
}

void esp_widget_use_ink(gpointer widget, cairo_t *cr, float alpha) {
  const GdkRGBA ink = esp_widget_get_ink(widget, alpha);
  gdk_cairo_set_source_rgba(cr, &ink);
}

GdkRGBA esp_widget_get_colour(gpointer widget, const char *name, float alpha) {
  GdkRGBA colour;
  if (!gtk_style_context_lookup_color(gtk_widget_get_style_context(widget), name, &colour))
    return esp_widget_get_ink(widget, alpha);
  colour.alpha *= alpha;
  return colour;
}

void esp_widget_draw_text(gpointer widget, cairo_t *cr, const char *text, graphene_point_t at,
                          graphene_point_t anchor) {
  g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(widget, text);
  int width = 0;
  int height = 0;
  pango_layout_get_pixel_size(layout, &width, &height);
  cairo_move_to(cr, at.x - anchor.x * (float)width, at.y - anchor.y * (float)height);
  pango_cairo_show_layout(cr, layout);
  cairo_new_path(cr);
}

void esp_label_show_text(GtkLabel *label, const char *text) {
  gtk_label_set_text(label, text != NULL ? text : "");
  gtk_widget_set_visible(GTK_WIDGET(label), text != NULL && *text != '\0');
}

void esp_widget_class_install_actions(GtkWidgetClass *widget_class, const EspWidgetAction *actions,
                                      gsize count) {
  for (const EspWidgetAction *action = actions; action < actions + count; action++) {
    gtk_widget_class_install_action(widget_class, action->name, NULL, action->activate);
    for (gsize i = 0; i < G_N_ELEMENTS(action->keys) && action->keys[i] != 0; i++)
      gtk_widget_class_add_binding_action(widget_class, action->keys[i], 0, action->name, NULL);
  }
}

void esp_trace_rounded(cairo_t *cr, const graphene_rect_t *box, double radius) {
  const double left = box->origin.x + radius;
  const double top = box->origin.y + radius;
  const double right = box->origin.x + box->size.width - radius;
  const double bottom = box->origin.y + box->size.height - radius;
  cairo_arc(cr, right, bottom, radius, 0, G_PI_2);
  cairo_arc(cr, left, bottom, radius, G_PI_2, G_PI);
  cairo_arc(cr, left, top, radius, G_PI, -G_PI_2);
  cairo_arc(cr, right, top, radius, -G_PI_2, 0);
  cairo_close_path(cr);
}

cairo_t *esp_widget_begin_drawing(GtkWidget *widget, GtkSnapshot *snapshot) {
  return gtk_snapshot_append_cairo(snapshot,
                                   &GRAPHENE_RECT_INIT(0, 0, (float)gtk_widget_get_width(widget),
                                                       (float)gtk_widget_get_height(widget)));
}
