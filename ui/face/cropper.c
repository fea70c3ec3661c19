#include "face/cropper.h"

#include <glib/gi18n.h>

#include "errors.h"
#include "widgets.h"

struct _EspCropper {
  GtkPopover parent_instance;
  GtkEditable *face_size;
  GtkEditable *face_box;
  GtkLabel *problem;
  EspAlbumOptions options;
};

G_DEFINE_FINAL_TYPE(EspCropper, esp_cropper, GTK_TYPE_POPOVER)

static guint applied_signal;

const EspAlbumOptions *esp_cropper_get_options(EspCropper *self) {
  return &self->options;
}

static gboolean read_entries(EspCropper *self, EspAlbumOptions *options, GError **error) {
  g_autofree char *size = g_strstrip(g_strdup(gtk_editable_get_text(self->face_size)));
  g_autofree char *box = g_strstrip(g_strdup(gtk_editable_get_text(self->face_box)));
  if (size[0] != '\0' && !esp_album_parse_size(size, options)) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
                _("Type a size such as 92x112, with sides from %d to %d"), ESP_MIN_FACE_SIDE,
                ESP_MAX_FACE_SIDE);
    return FALSE;
  }
  return box[0] == '\0' || esp_framing_parse(ESP_FRAMING_BOX, box, &options->framing, error);
}

static void on_apply(EspCropper *self) {
  EspAlbumOptions options = {0};
  g_autoptr(GError) error = NULL;
  const gboolean valid = read_entries(self, &options, &error);
  esp_label_show_text(self->problem, valid ? NULL : error->message);
  if (!valid)
    return;
  self->options = options;
  gtk_popover_popdown(GTK_POPOVER(self));
  g_signal_emit(self, applied_signal, 0);
}

static void esp_cropper_class_init(EspCropperClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("face/cropper.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspCropper, face_size);
  gtk_widget_class_bind_template_child(widget_class, EspCropper, face_box);
  gtk_widget_class_bind_template_child(widget_class, EspCropper, problem);
  gtk_widget_class_bind_template_callback(widget_class, on_apply);
  applied_signal = g_signal_new("applied", ESP_TYPE_CROPPER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 0);
}

static void esp_cropper_init(EspCropper *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
