#include "stereo/map-view.h"

#include <glib/gi18n.h>

#include "model/render.h"
#include "order.h"
#include "subjects/figure.h"
#include "widgets.h"

#define LEVELS 256
#define STRAY_SHARE 0.01 /* of the depths, at each end of the legend */
#define CORNERS 8
#define RAMP_WIDTH 96
#define RAMP_HEIGHT 12

struct _EspMapView {
  AdwBin parent_instance;
  EspFigure *figure;
  GtkAdjustment *number;
  GtkLabel *name;
  GtkLabel *readout;
  GtkWidget *legend;
  GtkLabel *least;
  GtkLabel *greatest;
  GtkPicture *ramp;

  const EspViews *views;
  const EspStereo *stereo;
  EspMapKind kind;
  gboolean has_bounds;
  EspBounds bounds;
};

G_DEFINE_FINAL_TYPE(EspMapView, esp_map_view, ADW_TYPE_BIN)

static guint get_index(EspMapView *self) {
  return MIN((guint)gtk_adjustment_get_value(self->number), self->views->views->len) - 1;
}

/* Where `range` is reversed, so are the colours. Pixels without a depth are dark grey. */
static GdkTexture *paint(const EspImage *values, const EspImage *depths, EspRange range,
                         EspColourMap map) {
  static const guint8 unknown[] = {48, 48, 48, G_MAXUINT8};
  guint8 colours[LEVELS][4];
  for (guint level = 0; level < LEVELS; level++) {
    esp_colour_map_lookup(map, level, colours[level]);
    colours[level][3] = G_MAXUINT8;
  }
  const gsize area = esp_image_area(values);
  const float gain = range.maximum != range.minimum ? LEVELS / (range.maximum - range.minimum) : 0;
  guint8 *pixels = g_malloc_n(area, 4);
  for (gsize i = 0; i < area; i++) {
    const float level = (values->pixels[i] - range.minimum) * gain;
    const gboolean known = depths == NULL || depths->pixels[i] > 0;
    memcpy(pixels + 4 * i, known ? colours[(int)CLAMP(level, 0, LEVELS - 1)] : unknown, 4);
  }
  g_autoptr(GBytes) bytes = g_bytes_new_take(pixels, area * 4);
  return esp_render_wrap(bytes, (EspCrop){.width = values->width, .height = values->height});
}

/* From far to near, so that what is near is bright. */
static EspRange measure_depths(const EspImage *depths) {
  g_autoptr(GArray) known = g_array_new(FALSE, FALSE, sizeof(float));
  const gsize stride = esp_image_area(depths) >> 16 | 1;
  for (gsize i = 0; i < esp_image_area(depths); i += stride)
    if (depths->pixels[i] > 0)
      g_array_append_val(known, depths->pixels[i]);
  if (known->len == 0)
    return (EspRange){0, 0};
  g_array_sort(known, esp_compare_floats);
  const guint strays = (guint)(STRAY_SHARE * known->len);
  return (EspRange){g_array_index(known, float, known->len - 1 - strays),
                    g_array_index(known, float, strays)};
}

static void show_legend(EspMapView *self, EspRange range, EspColourMap map) {
  const float least = MIN(range.minimum, range.maximum);
  const float greatest = MAX(range.minimum, range.maximum);
  g_autoptr(EspImage) ramp = esp_image_new(RAMP_WIDTH, RAMP_HEIGHT, 1);
  for (gsize i = 0; i < esp_image_area(ramp); i++)
    ramp->pixels[i] = least + (greatest - least) * (float)(i % RAMP_WIDTH) / (RAMP_WIDTH - 1);
  g_autoptr(GdkTexture) texture = paint(ramp, NULL, range, map);
  gtk_picture_set_paintable(self->ramp, GDK_PAINTABLE(texture));
  g_autofree char *low = g_strdup_printf("%.4g", least);
  g_autofree char *high = g_strdup_printf("%.4g", greatest);
  gtk_label_set_text(self->least, low);
  gtk_label_set_text(self->greatest, high);
  gtk_widget_set_visible(self->legend, greatest > 0);
}

static void on_pointed(EspMapView *self) {
  if (self->views == NULL)
    return;
  const guint index = get_index(self);
  const EspImage *photo = esp_views_get(self->views, index)->image;
  graphene_point_t at;
  if (!esp_figure_get_pointer(self->figure, &at) || at.x < 0 || at.y < 0 ||
      at.x >= (float)photo->width || at.y >= (float)photo->height) {
    gtk_label_set_text(self->readout, "");
    return;
  }
  const guint x = (guint)at.x;
  const guint y = (guint)at.y;
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, _("Pixel %u, %u"), x, y);
  if (self->stereo != NULL) {
    const gsize i = (gsize)y * photo->width + x;
    const float depth = ((const EspImage *)self->stereo->depths->pdata[index])->pixels[i];
    const float confidence = ((const EspImage *)self->stereo->confidences->pdata[index])->pixels[i];
    if (depth > 0)
      g_string_append_printf(text, _(": depth %.5g, confidence %.2f"), depth, confidence);
    else
      g_string_append(text, _(": no depth"));
  }
  gtk_label_set_text(self->readout, text->str);
}

static void update(EspMapView *self) {
  if (self->views == NULL)
    return;
  const guint index = get_index(self);
  const EspView *view = esp_views_get(self->views, index);
  g_autoptr(GdkTexture) texture = NULL;
  if (self->stereo == NULL || self->kind == ESP_MAP_PHOTO) {
    texture = esp_render_picture(view->image, (EspRange){0, view->image->white});
    gtk_widget_set_visible(self->legend, FALSE);
  } else {
    const gboolean deep = self->kind == ESP_MAP_DEPTH;
    const EspImage *depths = self->stereo->depths->pdata[index];
    const EspRange range = deep ? measure_depths(depths) : (EspRange){0, 1};
    const EspColourMap map = deep ? ESP_COLOUR_MAP_VIRIDIS : ESP_COLOUR_MAP_MAGMA;
    texture = paint(deep ? depths : self->stereo->confidences->pdata[index], depths, range, map);
    show_legend(self, range, map);
  }
  esp_figure_show(self->figure, texture, (float)view->image->width, (float)view->image->height);
  gtk_label_set_text(self->name, view->name);
  on_pointed(self);
}

void esp_map_view_show(EspMapView *self, const EspViews *views, const EspStereo *stereo) {
  self->views = views;
  self->stereo = stereo;
  const double count = views->views->len;
  gtk_adjustment_configure(self->number, MIN(gtk_adjustment_get_value(self->number), count), 1,
                           count, 1, 5, 0);
  update(self);
}

void esp_map_view_set_kind(EspMapView *self, EspMapKind kind) {
  self->kind = kind;
  update(self);
}

void esp_map_view_set_bounds(EspMapView *self, const EspBounds *bounds) {
  self->has_bounds = bounds != NULL;
  if (bounds != NULL)
    self->bounds = *bounds;
  gtk_widget_queue_draw(GTK_WIDGET(self->figure));
}

void esp_map_view_select(EspMapView *self, const char *path) {
  for (guint i = 0; self->views != NULL && path != NULL && i < self->views->views->len; i++) {
    g_autofree char *tail =
        g_strconcat(G_DIR_SEPARATOR_S, esp_views_get(self->views, i)->name, NULL);
    if (g_str_has_suffix(path, tail))
      gtk_adjustment_set_value(self->number, i + 1);
  }
}

/* Keeps the part of an edge that is in front of the camera and within a photo's size of the photo,
 * since Cairo's numbers have a small range. The ends are as esp_camera_apply() gives them. */
static gboolean clip_edge(EspVec *a, EspVec *b, const EspImage *photo) {
  const double w = photo->width;
  const double h = photo->height;
  const EspVec planes[] = {{1, 0, w}, {-1, 0, 2 * w}, {0, 1, h}, {0, -1, 2 * h}};
  for (guint i = 0; i < G_N_ELEMENTS(planes); i++) {
    const double first = esp_vec_dot(planes[i], *a);
    const double second = esp_vec_dot(planes[i], *b);
    if (first <= 0 && second <= 0)
      return FALSE;
    if (first < 0 || second < 0)
      *(first < 0 ? a : b) = esp_vec_mix(*a, *b, first / (first - second));
  }
  return a->z > 0 && b->z > 0;
}

static void draw_letter(EspMapView *self, cairo_t *cr, guint axis, double x, double y,
                        double unit) {
  cairo_save(cr);
  cairo_translate(cr, x, y);
  cairo_scale(cr, unit, unit);
  cairo_arc(cr, 0, 0, 9, 0, 2 * G_PI);
  cairo_fill(cr);
  cairo_set_source_rgb(cr, 0, 0, 0);
  esp_widget_draw_text(self->figure, cr, (const char[]){(char)('X' + axis), '\0'},
                       (graphene_point_t){0}, (graphene_point_t){0.5f, 0.5f});
  cairo_new_path(cr);
  cairo_restore(cr);
}

/* An edge has the colour of its axis. The three that leave the low corner have its letter near
 * their high ends. */
static void draw_box(gpointer data, cairo_t *cr, double unit) {
  static const GdkRGBA colours[] = {
      {1, 0.55f, 0.35f, 1}, {0.3f, 0.85f, 0.6f, 1}, {0.4f, 0.72f, 1, 1}};
  EspMapView *self = data;
  if (self->views == NULL || !self->has_bounds)
    return;
  const EspView *view = esp_views_get(self->views, get_index(self));
  cairo_translate(cr, 0.5, 0.5);
  for (guint corner = CORNERS; corner-- > 0;) {
    for (guint axis = 0; axis < 3; axis++) {
      EspVec a = esp_camera_apply(&view->camera, esp_bounds_get_corner(&self->bounds, corner));
      EspVec b = esp_camera_apply(&view->camera,
                                  esp_bounds_get_corner(&self->bounds, corner | 1U << axis));
      if (corner >> axis & 1 || !clip_edge(&a, &b, view->image))
        continue;
      cairo_move_to(cr, a.x / a.z, a.y / a.z);
      cairo_line_to(cr, b.x / b.z, b.y / b.z);
      cairo_set_source_rgba(cr, 0, 0, 0, 0.5);
      cairo_set_line_width(cr, 3 * unit);
      cairo_stroke_preserve(cr);
      gdk_cairo_set_source_rgba(cr, &colours[axis]);
      cairo_set_line_width(cr, 1.5 * unit);
      cairo_stroke(cr);
      const EspVec at = esp_vec_add(a, esp_vec_scale(b, 4));
      if (corner == 0)
        draw_letter(self, cr, axis, at.x / at.z, at.y / at.z, unit);
    }
  }
}

static void esp_map_view_dispose(GObject *object) {
  ESP_MAP_VIEW(object)->views = NULL;
  G_OBJECT_CLASS(esp_map_view_parent_class)->dispose(object);
}

static void esp_map_view_class_init(EspMapViewClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = esp_map_view_dispose;
  g_type_ensure(ESP_TYPE_FIGURE);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("stereo/map-view.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspMapView, figure);
  gtk_widget_class_bind_template_child(widget_class, EspMapView, number);
  gtk_widget_class_bind_template_child(widget_class, EspMapView, name);
  gtk_widget_class_bind_template_child(widget_class, EspMapView, readout);
  gtk_widget_class_bind_template_child(widget_class, EspMapView, legend);
  gtk_widget_class_bind_template_child(widget_class, EspMapView, least);
  gtk_widget_class_bind_template_child(widget_class, EspMapView, greatest);
  gtk_widget_class_bind_template_child(widget_class, EspMapView, ramp);
  gtk_widget_class_bind_template_callback(widget_class, update);
  gtk_widget_class_bind_template_callback(widget_class, on_pointed);
}

static void esp_map_view_init(EspMapView *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  esp_figure_set_draw_func(self->figure, draw_box, self);
}
