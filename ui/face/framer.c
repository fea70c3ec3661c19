#include "face/framer.h"

#include <glib/gi18n.h>
#include <math.h>

#include "face/face-tile.h"
#include "image/io.h"
#include "model/render.h"
#include "model/task.h"
#include "subjects/figure.h"
#include "text.h"
#include "widgets.h"

#define LONGEST_SIDE 1280 /* of the copy that is shown and previewed */
#define KINDS 3

typedef struct {
  char *path;
  gboolean framed; /* `framing` was given */
  EspFraming framing;
  guint width;
  guint height;
  EspImage *small;
  GdkTexture *texture;
} Photo;

struct _EspFramer {
  AdwWindow parent_instance;
  AdwWindowTitle *title;
  EspFigure *figure;
  EspFaceTile *preview;
  GtkToggleButton *whole, *box, *eyes;
  GtkEditable *numbers;
  GtkLabel *hint;
  GtkWidget *apply;

  gpointer client;
  EspFramedFunc framed;
  guint width; /* of the face */
  guint height;
  guint photo_width;
  guint photo_height;
  EspImage *small; /* NULL until the photo is read */
  EspFramingKind kind;
  EspFraming framings[KINDS];
  guint points[KINDS]; /* how many of each framing's two are set */
  EspFraming grabbed;  /* as it was when a drag began */
  graphene_point_t start;
  gboolean moving; /* the whole box, or the first eye */
  gboolean closed;
};

G_DEFINE_FINAL_TYPE(EspFramer, esp_framer, ADW_TYPE_WINDOW)

static gboolean is_complete(EspFramer *self) {
  return self->small != NULL && (self->kind == ESP_FRAMING_WHOLE || self->points[self->kind] == 2);
}

static gboolean place(EspFramer *self, EspPlacement *at, GError **error) {
  return is_complete(self) &&
         esp_framing_place(&self->framings[self->kind], self->photo_width, self->photo_height,
                           self->width, self->height, at, error);
}

static EspImage *make_preview(EspFramer *self) {
  const EspFraming *real = &self->framings[self->kind];
  const float scale = (float)self->small->width / (float)self->photo_width;
  const float shift = (scale - 1) / 2;
  const EspFraming scaled = {real->kind, real->x1 * scale + shift, real->y1 * scale + shift,
                             real->x2 * scale + shift, real->y2 * scale + shift};
  return esp_framing_apply(&scaled, self->small, self->width, self->height, NULL);
}

static const char *advise(EspFramer *self) {
  if (self->kind == ESP_FRAMING_WHOLE)
    return _("The middle of the photo is used, as large as fits.");
  if (self->kind == ESP_FRAMING_BOX)
    return self->points[self->kind] < 2
               ? _("Drag a box from the hair to the chin.")
               : _("Drag inside the box to move it, or outside for a new one.");
  if (self->points[self->kind] < 2)
    return self->points[self->kind] == 0 ? _("Click one eye.") : _("Now click the other eye.");
  return _("Click or drag to move the nearer mark.");
}

static void show_outcome(EspFramer *self) {
  g_autoptr(GError) error = NULL;
  EspPlacement at;
  const gboolean placed = place(self, &at, &error);
  g_autoptr(EspImage) face = placed ? make_preview(self) : NULL;
  esp_face_tile_show(self->preview, face, face != NULL ? _("The face") : NULL, NULL);
  gtk_label_set_text(self->hint, error != NULL ? error->message : advise(self));
  esp_widget_set_class(self->hint, "error", error != NULL);
  gtk_widget_set_sensitive(self->apply, placed);
  gtk_widget_queue_draw(GTK_WIDGET(self->figure));
}

static void on_typed(EspFramer *self) {
  const gboolean valid = esp_framing_parse(self->kind, gtk_editable_get_text(self->numbers),
                                           &self->framings[self->kind], NULL);
  self->points[self->kind] = valid ? 2 : 0;
  show_outcome(self);
}

static void update(EspFramer *self) {
  const EspFraming *framing = &self->framings[self->kind];
  g_autoptr(GString) text = g_string_new(NULL);
  const float values[] = {framing->x1, framing->y1, framing->x2, framing->y2};
  for (guint i = 0; i < 2 * self->points[self->kind]; i++) {
    g_autofree char *number = esp_text_from_float(values[i]);
    g_string_append_printf(text, "%s%s", i > 0 ? "," : "", number);
  }
  g_signal_handlers_block_by_func(self->numbers, on_typed, self);
  gtk_editable_set_text(self->numbers, text->str);
  g_signal_handlers_unblock_by_func(self->numbers, on_typed, self);
  gtk_widget_set_sensitive(GTK_WIDGET(self->numbers), self->kind != ESP_FRAMING_WHOLE);
  show_outcome(self);
}

static void on_kind_toggled(EspFramer *self, GtkToggleButton *button) {
  if (!gtk_toggle_button_get_active(button))
    return;
  self->kind = button == self->eyes  ? ESP_FRAMING_EYES
               : button == self->box ? ESP_FRAMING_BOX
                                     : ESP_FRAMING_WHOLE;
  update(self);
}

/* Light on dark, so that it shows on any photo. */
static void stroke(cairo_t *cr, double unit) {
  cairo_set_source_rgba(cr, 0, 0, 0, 0.7);
  cairo_set_line_width(cr, 4 * unit);
  cairo_stroke_preserve(cr);
  cairo_set_source_rgb(cr, 1, 0.85, 0.2);
  cairo_set_line_width(cr, 2 * unit);
  cairo_stroke(cr);
}

static void draw(gpointer user_data, cairo_t *cr, double unit) {
  EspFramer *self = user_data;
  cairo_translate(cr, 0.5, 0.5);
  EspPlacement at;
  if (place(self, &at, NULL)) {
    cairo_save(cr);
    cairo_transform(cr, &(cairo_matrix_t){at.step_x, at.step_y, -at.step_y, at.step_x, at.x, at.y});
    cairo_rectangle(cr, -0.5 * self->width, -0.5 * self->height, self->width, self->height);
    cairo_restore(cr);
    cairo_path_t *outline = cairo_copy_path(cr);
    cairo_rectangle(cr, -1e4 * unit, -1e4 * unit, self->photo_width + 2e4 * unit,
                    self->photo_height + 2e4 * unit);
    cairo_set_fill_rule(cr, CAIRO_FILL_RULE_EVEN_ODD);
    cairo_set_source_rgba(cr, 0, 0, 0, 0.4);
    cairo_fill(cr);
    cairo_append_path(cr, outline);
    cairo_path_destroy(outline);
    stroke(cr, unit);
  }
  const EspFraming *eyes = &self->framings[ESP_FRAMING_EYES];
  for (guint i = 0; self->kind == ESP_FRAMING_EYES && i < self->points[ESP_FRAMING_EYES]; i++) {
    cairo_new_path(cr);
    cairo_arc(cr, i == 0 ? eyes->x1 : eyes->x2, i == 0 ? eyes->y1 : eyes->y2, 7 * unit, 0,
              2 * G_PI);
    stroke(cr, unit);
  }
}

/* A point of the figure, in the photo and to half a pixel. */
static graphene_point_t to_photo(EspFramer *self, double x, double y) {
  const graphene_point_t origin = esp_figure_locate(self->figure, (graphene_point_t){0});
  const double zoom = esp_figure_get_zoom(self->figure);
  return (graphene_point_t){
      (float)CLAMP(round(2 * (x - origin.x) / zoom - 1) / 2, 0, self->photo_width - 1.0),
      (float)CLAMP(round(2 * (y - origin.y) / zoom - 1) / 2, 0, self->photo_height - 1.0)};
}

static void move_box(EspFramer *self, graphene_point_t to) {
  const EspFraming *box = &self->grabbed;
  const float dx = fminf(fmaxf(to.x - self->start.x, -fminf(box->x1, box->x2)),
                         (float)self->photo_width - 1 - fmaxf(box->x1, box->x2));
  const float dy = fminf(fmaxf(to.y - self->start.y, -fminf(box->y1, box->y2)),
                         (float)self->photo_height - 1 - fmaxf(box->y1, box->y2));
  self->framings[ESP_FRAMING_BOX] =
      (EspFraming){ESP_FRAMING_BOX, box->x1 + dx, box->y1 + dy, box->x2 + dx, box->y2 + dy};
}

/* The box keeps the faces' shape, and stays in the photo. */
static void stretch_box(EspFramer *self, graphene_point_t to) {
  const graphene_point_t from = self->start;
  const float aspect = (float)self->width / (float)self->height;
  const float room_x = to.x < from.x ? from.x : (float)self->photo_width - 1 - from.x;
  const float room_y = to.y < from.y ? from.y : (float)self->photo_height - 1 - from.y;
  const float height = fminf(fmaxf(fabsf(to.y - from.y), fabsf(to.x - from.x) / aspect),
                             fminf(room_y, room_x / aspect));
  self->framings[ESP_FRAMING_BOX] = (EspFraming){
      ESP_FRAMING_BOX, from.x, from.y, from.x + copysignf(floorf(height * aspect), to.x - from.x),
      from.y + copysignf(floorf(height), to.y - from.y)};
  self->points[ESP_FRAMING_BOX] = 2;
}

static void on_drag_update(EspFramer *self, double dx, double dy, GtkGestureDrag *gesture) {
  double x = 0;
  double y = 0;
  gtk_gesture_drag_get_start_point(gesture, &x, &y);
  const graphene_point_t to = to_photo(self, x + dx, y + dy);
  EspFraming *eyes = &self->framings[ESP_FRAMING_EYES];
  if (self->kind == ESP_FRAMING_EYES) {
    *(self->moving ? &eyes->x1 : &eyes->x2) = to.x;
    *(self->moving ? &eyes->y1 : &eyes->y2) = to.y;
  } else if (self->moving) {
    move_box(self, to);
  } else {
    stretch_box(self, to);
  }
  update(self);
}

/* The first button frames; with Whole Photo it is left to pan. */
static void on_drag_begin(EspFramer *self, double x, double y, GtkGestureDrag *gesture) {
  GtkWidget *figure = GTK_WIDGET(self->figure);
  const gboolean ours = self->small != NULL && self->kind != ESP_FRAMING_WHOLE &&
                        gtk_widget_pick(figure, x, y, GTK_PICK_DEFAULT) == figure;
  gtk_gesture_set_state(GTK_GESTURE(gesture),
                        ours ? GTK_EVENT_SEQUENCE_CLAIMED : GTK_EVENT_SEQUENCE_DENIED);
  if (!ours)
    return;
  gtk_widget_grab_focus(figure);
  const graphene_point_t at = self->start = to_photo(self, x, y);
  const EspFraming old = self->grabbed = self->framings[self->kind];
  const guint points = self->points[self->kind];
  if (self->kind == ESP_FRAMING_BOX) {
    self->moving = points == 2 && (at.x - old.x1) * (at.x - old.x2) < 0 &&
                   (at.y - old.y1) * (at.y - old.y2) < 0;
    return;
  }
  self->moving = points == 0 || (points == 2 && hypotf(at.x - old.x1, at.y - old.y1) <
                                                    hypotf(at.x - old.x2, at.y - old.y2));
  self->points[self->kind] = MIN(points + 1, 2);
  on_drag_update(self, 0, 0, gesture);
}

static void on_applied(EspFramer *self) {
  self->framed(self->client, &self->framings[self->kind]);
  gtk_window_close(GTK_WINDOW(self));
}

static void photo_free(gpointer data) {
  Photo *photo = data;
  g_free(photo->path);
  g_clear_pointer(&photo->small, esp_image_unref);
  g_clear_object(&photo->texture);
  g_free(photo);
}

static void read_photo(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  Photo *photo = data;
  GError *error = NULL;
  g_autoptr(EspImage) image = esp_image_load(photo->path, &error);
  if (image != NULL && (photo->framed || esp_framing_load(photo->path, &photo->framing, &error))) {
    const double scale = fmin((double)LONGEST_SIDE / MAX(image->width, image->height), 1);
    photo->width = image->width;
    photo->height = image->height;
    photo->small = esp_framing_apply(&(EspFraming){0}, image, (guint)ceil(image->width * scale),
                                     (guint)ceil(image->height * scale), &error);
  }
  if (image != NULL && photo->small != NULL)
    photo->texture = photo->small->width == photo->width
                         ? esp_render_picture(image, (EspRange){0, image->white})
                         : esp_render_picture(photo->small, (EspRange){0, 1});
  esp_task_return(task, error);
}

static void on_read(GObject *source, GAsyncResult *result, gpointer user_data) {
  EspFramer *self = ESP_FRAMER(source);
  const Photo *photo = g_task_get_task_data(G_TASK(result));
  g_autoptr(GError) error = NULL;
  if (self->closed)
    return;
  if (!esp_task_finish(result, &error)) {
    gtk_label_set_text(self->hint, error->message);
    esp_widget_set_class(self->hint, "error", TRUE);
    return;
  }
  self->small = esp_image_ref(photo->small);
  self->photo_width = photo->width;
  self->photo_height = photo->height;
  esp_figure_show(self->figure, photo->texture, (float)photo->width, (float)photo->height);
  if (photo->framing.kind != ESP_FRAMING_WHOLE) {
    self->framings[photo->framing.kind] = photo->framing;
    self->points[photo->framing.kind] = 2;
  }
  gtk_toggle_button_set_active(photo->framing.kind == ESP_FRAMING_BOX ? self->box : self->eyes,
                               TRUE);
  update(self);
}

void esp_framer_present(gpointer widget, const EspFramerTask *task, EspFramedFunc framed) {
  EspFramer *self =
      g_object_new(ESP_TYPE_FRAMER, "transient-for", gtk_widget_get_root(widget), NULL);
  g_autofree char *name = g_filename_display_basename(task->photo);
  adw_window_title_set_subtitle(self->title, name);
  self->client = widget;
  self->framed = framed;
  self->width = task->width;
  self->height = task->height;
  Photo *photo = g_new(Photo, 1);
  *photo = (Photo){g_strdup(task->photo), task->framing != NULL,
                   task->framing != NULL ? *task->framing : (EspFraming){0}};
  esp_task_run(self, read_photo, photo, photo_free, NULL, on_read, NULL);
  gtk_window_present(GTK_WINDOW(self));
}

static void esp_framer_unrealize(GtkWidget *widget) {
  ESP_FRAMER(widget)->closed = TRUE;
  GTK_WIDGET_CLASS(esp_framer_parent_class)->unrealize(widget);
}

static void esp_framer_finalize(GObject *object) {
  g_clear_pointer(&ESP_FRAMER(object)->small, esp_image_unref);
  G_OBJECT_CLASS(esp_framer_parent_class)->finalize(object);
}

static void esp_framer_class_init(EspFramerClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_framer_finalize;
  g_type_ensure(ESP_TYPE_FIGURE);
  g_type_ensure(ESP_TYPE_FACE_TILE);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  widget_class->unrealize = esp_framer_unrealize;
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("face/framer.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspFramer, title);
  gtk_widget_class_bind_template_child(widget_class, EspFramer, figure);
  gtk_widget_class_bind_template_child(widget_class, EspFramer, preview);
  gtk_widget_class_bind_template_child(widget_class, EspFramer, whole);
  gtk_widget_class_bind_template_child(widget_class, EspFramer, box);
  gtk_widget_class_bind_template_child(widget_class, EspFramer, eyes);
  gtk_widget_class_bind_template_child(widget_class, EspFramer, numbers);
  gtk_widget_class_bind_template_child(widget_class, EspFramer, hint);
  gtk_widget_class_bind_template_child(widget_class, EspFramer, apply);
  gtk_widget_class_bind_template_callback(widget_class, on_kind_toggled);
  gtk_widget_class_bind_template_callback(widget_class, on_applied);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void esp_framer_init(EspFramer *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  self->kind = ESP_FRAMING_EYES;
  self->framings[ESP_FRAMING_BOX].kind = ESP_FRAMING_BOX;
  self->framings[ESP_FRAMING_EYES].kind = ESP_FRAMING_EYES;
  esp_face_tile_set_size(self->preview, 184, 224);
  esp_figure_set_draw_func(self->figure, draw, self);
  g_signal_connect_swapped(self->numbers, "changed", G_CALLBACK(on_typed), self);
  GtkEventController *drag = GTK_EVENT_CONTROLLER(gtk_gesture_drag_new());
  gtk_event_controller_set_propagation_phase(drag, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(on_drag_begin), self);
  g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag_update), self);
  gtk_widget_add_controller(GTK_WIDGET(self->figure), drag);
}
