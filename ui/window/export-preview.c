#include "window/export-preview.h"

#include <glib/gi18n.h>
#include <math.h>

#include "widgets.h"

#define SIZE_COLUMNS 2

struct _EspExportPreview {
  GtkBox parent_instance;
  GtkLabel *name;
  GtkSpinner *spinner;
  GtkScrolledWindow *scroller;
  GtkPicture *picture;
  GtkLabel *verdict;
  GtkToggleButton *original;
  GtkGrid *sizes;

  GdkTexture *textures[2]; /* decoded, which may be NULL, and original */
  double dragged_from[2];
};

G_DEFINE_FINAL_TYPE(EspExportPreview, esp_export_preview, GTK_TYPE_BOX)

static GtkAdjustment *get_adjustment(const EspExportPreview *self, guint axis) {
  return axis == 0 ? gtk_scrolled_window_get_hadjustment(self->scroller)
                   : gtk_scrolled_window_get_vadjustment(self->scroller);
}

static void centre(GtkAdjustment *adjustment, double length) {
  gtk_adjustment_set_upper(adjustment, length);
  gtk_adjustment_set_value(adjustment,
                           floor((length - gtk_adjustment_get_page_size(adjustment)) / 2));
}

/* A pixel of the image gets one of the screen, whatever the scale of the desktop. */
static void show_picture(EspExportPreview *self) {
  GdkTexture *texture =
      self->textures[self->textures[0] == NULL || gtk_toggle_button_get_active(self->original)];
  if (texture == NULL) {
    gtk_picture_set_paintable(self->picture, NULL);
    return;
  }
  const float scale = (float)gtk_widget_get_scale_factor(GTK_WIDGET(self));
  const graphene_rect_t area = {.size = {(float)gdk_texture_get_width(texture) / scale,
                                         (float)gdk_texture_get_height(texture) / scale}};
  GtkSnapshot *snapshot = gtk_snapshot_new();
  gtk_snapshot_append_texture(snapshot, texture, &area);
  g_autoptr(GdkPaintable) paintable = gtk_snapshot_free_to_paintable(snapshot, &area.size);
  const gboolean first = gtk_picture_get_paintable(self->picture) == NULL;
  gtk_picture_set_paintable(self->picture, paintable);
  for (guint axis = 0; first && axis < 2; axis++)
    centre(get_adjustment(self, axis), axis == 0 ? area.size.width : area.size.height);
}

static void set_textures(EspExportPreview *self, GdkTexture *decoded, GdkTexture *original) {
  const gboolean changed = g_set_object(&self->textures[0], decoded);
  if (g_set_object(&self->textures[1], original) || changed)
    show_picture(self);
  gtk_widget_set_sensitive(GTK_WIDGET(self->original), decoded != NULL);
  if (decoded == NULL)
    gtk_toggle_button_set_active(self->original, FALSE);
}

static void on_drag_begun(EspExportPreview *self) {
  for (guint axis = 0; axis < 2; axis++)
    self->dragged_from[axis] = gtk_adjustment_get_value(get_adjustment(self, axis));
}

static void on_dragged(EspExportPreview *self, double across, double down, GtkGesture *gesture) {
  gtk_adjustment_set_value(get_adjustment(self, 0), round(self->dragged_from[0] - across));
  gtk_adjustment_set_value(get_adjustment(self, 1), round(self->dragged_from[1] - down));
}

static char *describe_size(const EspEstimate *estimate, const char *format) {
  if (estimate->state == ESP_ESTIMATE_FAILED)
    return g_strdup_printf(_("Not possible as %s"), format);
  if (estimate->state == ESP_ESTIMATE_SKIPPED)
    return g_strdup_printf(_("Not tried as %s"), format);
  g_autofree char *size =
      estimate->state == ESP_ESTIMATE_READY ? g_format_size(estimate->bytes) : g_strdup("…");
  /* Translators: such as "1.2 MB as PNG". */
  return g_strdup_printf(_("%s as %s"), size, format);
}

static GtkWidget *get_size_label(EspExportPreview *self, int index) {
  GtkWidget *label = gtk_grid_get_child_at(self->sizes, index % SIZE_COLUMNS, index / SIZE_COLUMNS);
  if (label == NULL) {
    label = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0f, "ellipsize", PANGO_ELLIPSIZE_END,
                         "max-width-chars", 1, "hexpand", TRUE, NULL);
    gtk_grid_attach(self->sizes, label, index % SIZE_COLUMNS, index / SIZE_COLUMNS, 1, 1);
  }
  return label;
}

static char *describe_fidelity(const EspFidelity *fidelity) {
  const char *clamping = fidelity->clamped
                             ? _("Values below 0 or above 1 are lost; only float TIFF keeps them")
                             : NULL;
  if (fidelity->decoded == NULL || isinf(fidelity->psnr))
    return g_strdup(clamping != NULL ? clamping : _("The file loses nothing"));
  g_autofree char *psnr = g_strdup_printf(_("PSNR %.1f dB"), fidelity->psnr);
  return g_strjoin("\n", psnr, clamping, NULL);
}

void esp_export_preview_reset(EspExportPreview *self, const char *name) {
  gtk_label_set_text(self->name, name);
  gtk_spinner_stop(self->spinner);
  set_textures(self, NULL, NULL);
}

void esp_export_preview_show(EspExportPreview *self, EspEstimator *estimator,
                             GtkStringList *formats, guint chosen) {
  gboolean busy = FALSE;
  for (guint i = 0; i < g_list_model_get_n_items(G_LIST_MODEL(formats)); i++) {
    const EspEstimate *estimate = esp_estimator_get(estimator, i);
    GtkWidget *label = get_size_label(self, (int)i);
    g_autofree char *text = describe_size(estimate, gtk_string_list_get_string(formats, i));
    gtk_label_set_text(GTK_LABEL(label), text);
    gtk_widget_set_tooltip_text(label, estimate->failure);
    esp_widget_set_class(label, "heading", i == chosen);
    esp_widget_set_class(label, "dim-label", i != chosen);
    busy |= estimate->state == ESP_ESTIMATE_AWAITED;
  }
  gtk_spinner_set_spinning(self->spinner, busy);

  /* The last picture stays until the next is there, so that the two can be compared. */
  const EspEstimate *estimate = esp_estimator_get(estimator, chosen);
  if (estimate->state != ESP_ESTIMATE_AWAITED)
    gtk_widget_set_visible(GTK_WIDGET(self->sizes), estimate->state != ESP_ESTIMATE_IMAGELESS);
  if (estimate->state == ESP_ESTIMATE_READY) {
    const EspFidelity *fidelity = esp_estimator_get_fidelity(estimator);
    g_autofree char *verdict = describe_fidelity(fidelity);
    gtk_label_set_text(self->verdict, verdict);
    set_textures(self, fidelity->decoded, fidelity->original);
  } else if (estimate->state == ESP_ESTIMATE_FAILED) {
    gtk_label_set_text(self->verdict, estimate->failure);
    set_textures(self, NULL, NULL);
  } else if (estimate->state == ESP_ESTIMATE_IMAGELESS) {
    gtk_label_set_text(self->verdict,
                       _("The pipeline gives no image. Its results are written as CSV."));
    set_textures(self, NULL, NULL);
  } else {
    gtk_label_set_text(self->verdict, _("Encoding…"));
  }
}

static void esp_export_preview_finalize(GObject *object) {
  EspExportPreview *self = ESP_EXPORT_PREVIEW(object);
  g_clear_object(&self->textures[0]);
  g_clear_object(&self->textures[1]);
  G_OBJECT_CLASS(esp_export_preview_parent_class)->finalize(object);
}

static void esp_export_preview_class_init(EspExportPreviewClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_export_preview_finalize;
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              ESP_RESOURCE("window/export-preview.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspExportPreview, name);
  gtk_widget_class_bind_template_child(widget_class, EspExportPreview, spinner);
  gtk_widget_class_bind_template_child(widget_class, EspExportPreview, scroller);
  gtk_widget_class_bind_template_child(widget_class, EspExportPreview, picture);
  gtk_widget_class_bind_template_child(widget_class, EspExportPreview, verdict);
  gtk_widget_class_bind_template_child(widget_class, EspExportPreview, original);
  gtk_widget_class_bind_template_child(widget_class, EspExportPreview, sizes);
  gtk_widget_class_bind_template_callback(widget_class, show_picture);
  gtk_widget_class_bind_template_callback(widget_class, on_drag_begun);
  gtk_widget_class_bind_template_callback(widget_class, on_dragged);
}

static void esp_export_preview_init(EspExportPreview *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_widget_set_cursor_from_name(gtk_scrolled_window_get_child(self->scroller), "grab");
}
