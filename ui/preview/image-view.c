#include "preview/image-view-private.h"

#include <glib/gi18n.h>
#include <math.h>

#include "glyphs.h"
#include "model/render.h"
#include "widgets.h"

#define GREATEST_FIT 8.0f
#define ALWAYS_VISIBLE 32.0f /* of the image, however far it is panned */
#define HANDLE_RADIUS 9.0f
#define CROSS_RADIUS 7.0f
#define FAINT_OPACITY 0.35
#define TAG_PADDING 6.0f

G_DEFINE_FINAL_TYPE(EspImageView, esp_image_view, GTK_TYPE_WIDGET)

static guint zoomed_signal;

static void announce(gpointer user_data) {
  EspImageView *self = user_data;
  self->announcement = 0;
  g_signal_emit(self, zoomed_signal, 0);
}

void esp_image_view_moved(GtkWidget *widget) {
  EspImageView *self = ESP_IMAGE_VIEW(widget);
  EspViewport *view = &self->view;
  view->origin.x = CLAMP(view->origin.x, ALWAYS_VISIBLE - self->size.width * view->zoom,
                         (float)gtk_widget_get_width(widget) - ALWAYS_VISIBLE);
  view->origin.y = CLAMP(view->origin.y, ALWAYS_VISIBLE - self->size.height * view->zoom,
                         (float)gtk_widget_get_height(widget) - ALWAYS_VISIBLE);
  g_clear_object(&self->marks);
  gtk_widget_queue_draw(widget);
  /* This also runs during allocation, when listeners must not change their labels. */
  if (self->announcement == 0)
    self->announcement = g_idle_add_once(announce, self);
}

void esp_image_view_fit(EspImageView *self) {
  esp_viewport_fit(&self->view, GTK_WIDGET(self), &(graphene_rect_t){.size = self->size},
                   GREATEST_FIT);
  esp_image_view_moved(GTK_WIDGET(self));
}

float esp_image_view_get_zoom(EspImageView *self) {
  return self->view.zoom;
}

void esp_image_view_zoom(EspImageView *self, float factor) {
  esp_viewport_zoom(&self->view, factor, esp_widget_get_centre(GTK_WIDGET(self)));
  esp_image_view_moved(GTK_WIDGET(self));
}

/* On a whole pixel, so that a crop is drawn without resampling. */
static graphene_point_t find_origin(EspImageView *self) {
  return (graphene_point_t){roundf(self->view.origin.x), roundf(self->view.origin.y)};
}

graphene_point_t esp_image_view_locate(EspImageView *self, EspPoint point) {
  const graphene_point_t origin = find_origin(self);
  return (graphene_point_t){origin.x + point.x * self->view.zoom,
                            origin.y + point.y * self->view.zoom};
}

gboolean esp_image_view_get_pointer(EspImageView *self, EspPoint *point) {
  const graphene_point_t origin = find_origin(self);
  *point = (EspPoint){(self->pointer.x - origin.x) / self->view.zoom,
                      (self->pointer.y - origin.y) / self->view.zoom};
  return self->has_pointer;
}

EspSight esp_image_view_get_sight(EspImageView *self) {
  GtkWidget *widget = GTK_WIDGET(self);
  const float scale = (float)gtk_widget_get_scale_factor(widget);
  const float width = (float)gtk_widget_get_width(widget) * scale;
  const float height = (float)gtk_widget_get_height(widget) * scale;
  const float zoom = self->view.zoom * scale;
  const graphene_point_t origin = find_origin(self);
  const float left = fmaxf(-origin.x * scale, 0);
  const float top = fmaxf(-origin.y * scale, 0);
  const float right = fminf(roundf(self->size.width * zoom), width - origin.x * scale);
  const float bottom = fminf(roundf(self->size.height * zoom), height - origin.y * scale);
  const EspCrop crop = {(guint)left, (guint)top, (guint)fmaxf(right - left, 1),
                        (guint)fmaxf(bottom - top, 1), 1 / zoom};
  return (EspSight){(guint)width, (guint)height, (guint)self->size.width, (guint)self->size.height,
                    crop};
}

void esp_image_view_set_frame(EspImageView *self, const EspFrame *frame) {
  g_autoptr(EspTable) old = g_steal_pointer(&self->places);
  if (frame->table != NULL && esp_glyphs_suit(frame->table))
    self->places = esp_table_ref(frame->table);
  if (!g_set_object(&self->texture, frame->texture))
    return;
  g_set_object(&self->before, frame->before);
  self->crop = frame->crop;
  self->faint = frame->shows_errors;
  gtk_widget_queue_draw(GTK_WIDGET(self));
  const graphene_size_t size = {(float)frame->facts.width, (float)frame->facts.height};
  if (frame->texture != NULL && !graphene_size_equal(&size, &self->size)) {
    self->size = size;
    esp_image_view_fit(self);
  }
}

gboolean esp_image_view_shows_places(EspImageView *self) {
  return self->places != NULL;
}

static void set_map(EspClassMap **slot, EspClassMap *map) {
  g_autoptr(EspClassMap) old = *slot;
  *slot = map != NULL ? esp_class_map_ref(map) : NULL;
}

void esp_image_view_set_marks(EspImageView *self, EspClassMap *mask, gboolean invert,
                              EspClassMap *strokes) {
  set_map(&self->mask, mask);
  set_map(&self->strokes, strokes);
  self->invert = invert;
  g_clear_object(&self->marks);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

void esp_image_view_set_brush(EspImageView *self, gboolean tracing, float diameter) {
  self->tracing = tracing;
  self->diameter = diameter;
  gtk_widget_set_cursor_from_name(GTK_WIDGET(self), tracing ? "crosshair" : NULL);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static graphene_rect_t place_crop(EspImageView *self, EspCrop crop) {
  const float exact = 1 / (float)gtk_widget_get_scale_factor(GTK_WIDGET(self));
  const float given = crop.step * self->view.zoom;
  const float unit = G_APPROX_VALUE(given, exact, 1e-5f) ? exact : given;
  const graphene_point_t origin = find_origin(self);
  return GRAPHENE_RECT_INIT(origin.x + (float)crop.left * unit, origin.y + (float)crop.top * unit,
                            (float)crop.width * unit, (float)crop.height * unit);
}

static const EspClassMap *if_it_fits(EspImageView *self, const EspClassMap *map) {
  const gboolean fits = map != NULL && map->width == (guint)self->size.width &&
                        map->height == (guint)self->size.height;
  return fits ? map : NULL;
}

static void draw_marks(EspImageView *self, GtkSnapshot *snapshot) {
  const EspClassMap *mask = if_it_fits(self, self->mask);
  const EspClassMap *strokes = if_it_fits(self, self->strokes);
  if (mask == NULL && strokes == NULL)
    return;
  const EspCrop crop = esp_image_view_get_sight(self).crop;
  if (self->marks == NULL)
    self->marks = esp_render_marks(mask, self->invert, strokes, crop);
  const graphene_rect_t area = place_crop(self, crop);
  gtk_snapshot_push_opacity(snapshot, self->faint ? FAINT_OPACITY : 1);
  gtk_snapshot_append_texture(snapshot, self->marks, &area);
  gtk_snapshot_pop(snapshot);
}

static void draw_places(EspImageView *self, GtkSnapshot *snapshot) {
  const graphene_point_t origin = find_origin(self);
  cairo_t *cr = esp_widget_begin_drawing(GTK_WIDGET(self), snapshot);
  cairo_translate(cr, origin.x, origin.y);
  cairo_scale(cr, self->view.zoom, self->view.zoom);
  esp_glyphs_draw_table(cr, 1 / self->view.zoom, self->places);
  cairo_destroy(cr);
}

static void fill_rounded(GtkSnapshot *snapshot, graphene_rect_t box, float radius, GdkRGBA colour) {
  GskRoundedRect shape;
  gtk_snapshot_push_rounded_clip(snapshot, gsk_rounded_rect_init_from_rect(&shape, &box, radius));
  gtk_snapshot_append_color(snapshot, &colour, &box);
  gtk_snapshot_pop(snapshot);
}

/* `at` is the tag's top left corner, or with `leftwards` its top right. */
static void draw_tag(GtkWidget *widget, GtkSnapshot *snapshot, const char *text,
                     graphene_point_t at, gboolean leftwards) {
  g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(widget, text);
  int width = 0;
  int height = 0;
  pango_layout_get_pixel_size(layout, &width, &height);
  const float outer = (float)width + 2 * TAG_PADDING;
  gtk_snapshot_save(snapshot);
  gtk_snapshot_translate(snapshot, &(graphene_point_t){leftwards ? at.x - outer : at.x, at.y});
  fill_rounded(snapshot, GRAPHENE_RECT_INIT(0, 0, outer, (float)height + 4), TAG_PADDING,
               (GdkRGBA){0, 0, 0, 0.75f});
  gtk_snapshot_translate(snapshot, &(graphene_point_t){TAG_PADDING, 2});
  gtk_snapshot_append_layout(snapshot, layout, &(GdkRGBA){1, 1, 1, 1});
  gtk_snapshot_restore(snapshot);
}

float esp_image_view_get_divider(EspImageView *self) {
  const graphene_rect_t area = place_crop(self, esp_image_view_get_sight(self).crop);
  const float x = roundf(self->divider * (float)gtk_widget_get_width(GTK_WIDGET(self)));
  return CLAMP(x, area.origin.x, area.origin.x + area.size.width);
}

static void draw_before(EspImageView *self, GtkSnapshot *snapshot, const graphene_rect_t *area) {
  GtkWidget *widget = GTK_WIDGET(self);
  const float x = esp_image_view_get_divider(self);
  const float height = (float)gtk_widget_get_height(widget);
  const GdkRGBA accent = esp_widget_get_colour(self, "accent_bg_color", 1);
  gtk_snapshot_push_clip(snapshot, &GRAPHENE_RECT_INIT(0, 0, x, height));
  gtk_snapshot_append_texture(snapshot, self->before, area);
  gtk_snapshot_pop(snapshot);
  gtk_snapshot_append_color(snapshot, &accent, &GRAPHENE_RECT_INIT(x - 1, 0, 2, height));
  graphene_rect_t handle = GRAPHENE_RECT_INIT(x, height / 2, 0, 0);
  fill_rounded(snapshot, *graphene_rect_inset(&handle, -HANDLE_RADIUS, -HANDLE_RADIUS),
               HANDLE_RADIUS, accent);
  fill_rounded(snapshot, *graphene_rect_inset(&handle, 3, 3), HANDLE_RADIUS - 3,
               (GdkRGBA){1, 1, 1, 1});
  const float top = fmaxf(area->origin.y, 0) + TAG_PADDING;
  draw_tag(widget, snapshot, _("Before"), (graphene_point_t){x - TAG_PADDING, top}, TRUE);
  draw_tag(widget, snapshot, _("After"), (graphene_point_t){x + TAG_PADDING, top}, FALSE);
}

/* White on black, to show on any image. */
static void draw_pointer(EspImageView *self, GtkSnapshot *snapshot) {
  const graphene_point_t at = self->pointer;
  const float radius = self->tracing ? self->diameter * self->view.zoom / 2 : 0;
  graphene_rect_t area = {.origin = at};
  graphene_rect_inset(&area, -radius - CROSS_RADIUS - 2, -radius - CROSS_RADIUS - 2);
  const graphene_point_t centre = esp_widget_get_centre(GTK_WIDGET(self));
  if (!graphene_rect_intersection(&area, &GRAPHENE_RECT_INIT(0, 0, 2 * centre.x, 2 * centre.y),
                                  &area))
    return;
  cairo_t *cr = gtk_snapshot_append_cairo(snapshot, &area);
  cairo_arc(cr, at.x, at.y, radius, 0, 2 * G_PI);
  if (self->keyed) {
    cairo_move_to(cr, at.x - CROSS_RADIUS, at.y);
    cairo_line_to(cr, at.x + CROSS_RADIUS, at.y);
    cairo_move_to(cr, at.x, at.y - CROSS_RADIUS);
    cairo_line_to(cr, at.x, at.y + CROSS_RADIUS);
  }
  cairo_set_source_rgba(cr, 0, 0, 0, 0.7);
  cairo_set_line_width(cr, 3);
  cairo_stroke_preserve(cr);
  cairo_set_source_rgb(cr, 1, 1, 1);
  cairo_set_line_width(cr, 1);
  cairo_stroke(cr);
  cairo_destroy(cr);
}

static void esp_image_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  EspImageView *self = ESP_IMAGE_VIEW(widget);
  if (self->texture == NULL)
    return;
  const graphene_rect_t area = place_crop(self, self->crop);
  gtk_snapshot_append_texture(snapshot, self->texture, &area);
  draw_marks(self, snapshot);
  if (self->places != NULL)
    draw_places(self, snapshot);
  if (self->before != NULL)
    draw_before(self, snapshot, &area);
  if (self->has_pointer && (self->tracing || self->keyed))
    draw_pointer(self, snapshot);
}

static void esp_image_view_size_allocate(GtkWidget *widget, int width, int height, int baseline) {
  EspImageView *self = ESP_IMAGE_VIEW(widget);
  if (self->view.fitted)
    esp_image_view_fit(self);
  else
    esp_image_view_moved(widget);
}

static void esp_image_view_dispose(GObject *object) {
  EspImageView *self = ESP_IMAGE_VIEW(object);
  g_clear_handle_id(&self->announcement, g_source_remove);
  g_clear_object(&self->texture);
  g_clear_object(&self->before);
  g_clear_object(&self->marks);
  g_clear_pointer(&self->places, esp_table_unref);
  set_map(&self->mask, NULL);
  set_map(&self->strokes, NULL);
  G_OBJECT_CLASS(esp_image_view_parent_class)->dispose(object);
}

static void esp_image_view_class_init(EspImageViewClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = esp_image_view_dispose;
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  widget_class->snapshot = esp_image_view_snapshot;
  widget_class->size_allocate = esp_image_view_size_allocate;
  gtk_widget_class_set_css_name(widget_class, "imageview");
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
  zoomed_signal = g_signal_new("zoomed", ESP_TYPE_IMAGE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 0);
  g_signal_new("pointed", ESP_TYPE_IMAGE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               0);
  g_signal_new("traced", ESP_TYPE_IMAGE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               1, G_TYPE_UINT);
}

static void esp_image_view_init(EspImageView *self) {
  GtkWidget *widget = GTK_WIDGET(self);
  self->view = (EspViewport){.zoom = 1, .least_zoom = 0.02f, .greatest_zoom = 64, .fitted = TRUE};
  self->divider = 0.5f;
  gtk_widget_set_overflow(widget, GTK_OVERFLOW_HIDDEN);
  gtk_widget_set_focusable(widget, TRUE);
  esp_viewport_attach(&self->view, widget, esp_image_view_moved);
  g_signal_connect(self, "notify::scale-factor", G_CALLBACK(esp_image_view_moved), NULL);
  esp_image_view_install_input(self);
}
