#include "face/face-tile.h"

#include "model/render.h"
#include "widgets.h"

struct _EspFaceTile {
  GtkBox parent_instance;
  GtkWidget *room; /* decides the picture's size, which would otherwise follow its pixels */
  GtkPicture *picture;
  GtkLabel *caption;
  GtkLabel *detail;
};

G_DEFINE_FINAL_TYPE(EspFaceTile, esp_face_tile, GTK_TYPE_BOX)

void esp_face_tile_set_size(EspFaceTile *self, int width, int height) {
  gtk_widget_set_size_request(self->room, width, height);
}

void esp_face_tile_show(EspFaceTile *self, const EspImage *face, const char *caption,
                        const char *detail) {
  g_autoptr(GdkTexture) texture = face != NULL ? esp_render_picture(face, (EspRange){0, 1}) : NULL;
  gtk_picture_set_paintable(self->picture, GDK_PAINTABLE(texture));
  gtk_picture_set_alternative_text(self->picture, caption != NULL ? caption : "");
  esp_widget_set_accessible_name(self, caption != NULL ? caption : "");
  esp_label_show_text(self->caption, caption);
  esp_label_show_text(self->detail, detail);
}

static GtkLabel *add_label(EspFaceTile *self) {
  GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                                  "max-width-chars", 1, "visible", FALSE, NULL);
  gtk_box_append(GTK_BOX(self), label);
  return GTK_LABEL(label);
}

static void esp_face_tile_class_init(EspFaceTileClass *klass) {
}

static void esp_face_tile_init(EspFaceTile *self) {
  gtk_orientable_set_orientation(GTK_ORIENTABLE(self), GTK_ORIENTATION_VERTICAL);
  gtk_widget_add_css_class(GTK_WIDGET(self), "face-tile");
  self->room = g_object_new(GTK_TYPE_OVERLAY, "margin-bottom", 3, NULL);
  self->picture = GTK_PICTURE(gtk_picture_new());
  gtk_overlay_add_overlay(GTK_OVERLAY(self->room), GTK_WIDGET(self->picture));
  gtk_box_append(GTK_BOX(self), self->room);
  self->caption = add_label(self);
  self->detail = add_label(self);
  gtk_widget_add_css_class(GTK_WIDGET(self->detail), "help");
  gtk_widget_add_css_class(GTK_WIDGET(self->detail), "numeric");
  esp_face_tile_set_size(self, 92, 112);
}
