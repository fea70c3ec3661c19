#include "canvas/glimpse.h"

#include <glib/gi18n.h>

#include "widgets.h"

struct _EspGlimpse {
  GtkWidget parent_instance;
  GtkWidget *frame;
  GtkPicture *picture;
  GtkInscription *text;
};

G_DEFINE_FINAL_TYPE(EspGlimpse, esp_glimpse, GTK_TYPE_WIDGET)

static char *write_time(double seconds) {
  if (seconds <= 0)
    return NULL;
  if (seconds >= 1)
    return g_strdup_printf(_("%.1f s"), seconds);
  const double milliseconds = MAX(1000 * seconds, 0.01);
  return g_strdup_printf(_("%.*f ms"), (milliseconds < 10) + (milliseconds < 1), milliseconds);
}

void esp_glimpse_show(EspGlimpse *self, const EspSighting *sighting, const char *remark) {
  const char *problem = sighting->problem;
  g_autofree char *time = remark != NULL ? g_strdup(remark) : write_time(sighting->seconds);
  g_autofree char *facts =
      sighting->caption != NULL ? g_strjoin("\n", sighting->caption, time, NULL) : g_strdup(remark);
  GdkPaintable *picture = problem == NULL ? GDK_PAINTABLE(sighting->texture) : NULL;
  gtk_picture_set_paintable(self->picture, picture);
  gtk_widget_set_visible(self->frame, picture != NULL);
  gtk_inscription_set_text(self->text, problem != NULL ? problem : facts);
  gtk_inscription_set_xalign(self->text, picture != NULL ? 1 : 0.5f);
  esp_widget_set_class(self, "problem", problem != NULL);
  if (g_strcmp0(problem, gtk_widget_get_tooltip_text(GTK_WIDGET(self))) != 0)
    gtk_widget_set_tooltip_text(GTK_WIDGET(self), problem);
}

static void esp_glimpse_dispose(GObject *object) {
  gtk_widget_dispose_template(GTK_WIDGET(object), ESP_TYPE_GLIMPSE);
  G_OBJECT_CLASS(esp_glimpse_parent_class)->dispose(object);
}

static void esp_glimpse_class_init(EspGlimpseClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = esp_glimpse_dispose;
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_css_name(widget_class, "glimpse");
  gtk_widget_class_set_layout_manager_type(widget_class, GTK_TYPE_BOX_LAYOUT);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("canvas/glimpse.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspGlimpse, frame);
  gtk_widget_class_bind_template_child(widget_class, EspGlimpse, picture);
  gtk_widget_class_bind_template_child(widget_class, EspGlimpse, text);
}

static void esp_glimpse_init(EspGlimpse *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
