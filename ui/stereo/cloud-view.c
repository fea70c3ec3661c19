#include "stereo/cloud-view.h"

#include <glib/gi18n.h>

#include "stereo/splats.h"
#include "viewport.h"
#include "widgets.h"

#define SCENE_RADIUS 256.0f /* of the cloud, at a zoom of 1 */
#define TURN_PER_PIXEL 0.008
#define KEY_STEP 24.0         /* an arrow key does what a drag of so many pixels does */
#define FIRST_PITCH 0.25      /* radians, from above */
#define MOVING_POINTS 1000000 /* at most so many are drawn during a drag */
#define CELL_IN_SPACINGS 0.7  /* a point is two cells wide, so that a surface has no holes */

struct _EspCloudView {
  GtkWidget parent_instance;
  GtkWidget *buttons;
  GArray *points;
  EspVec centre;
  double radius;
  double spacing; /* between neighbouring points */
  EspMat upright; /* takes the world to right, down and away, before any turn */
  double yaw;
  double pitch;
  EspViewport view;
  graphene_point_t dragged;
  gboolean dragging;
  gboolean panning;
  GdkTexture *picture;
};

G_DEFINE_FINAL_TYPE(EspCloudView, esp_cloud_view, GTK_TYPE_WIDGET)

static EspVec get_position(const GArray *points, guint index) {
  const EspCloudPoint *point = &g_array_index(points, EspCloudPoint, index);
  return (EspVec){point->x, point->y, point->z};
}

static void measure_cloud(EspCloudView *self) {
  EspVec low = get_position(self->points, 0);
  EspVec high = low;
  for (guint i = 1; i < self->points->len; i++) {
    const EspVec p = get_position(self->points, i);
    low = (EspVec){MIN(low.x, p.x), MIN(low.y, p.y), MIN(low.z, p.z)};
    high = (EspVec){MAX(high.x, p.x), MAX(high.y, p.y), MAX(high.z, p.z)};
  }
  self->centre = esp_vec_scale(esp_vec_add(low, high), 0.5);
  double farthest = 0;
  for (guint i = 0; i < self->points->len; i++) {
    const EspVec way = esp_vec_sub(get_position(self->points, i), self->centre);
    farthest = MAX(farthest, esp_vec_dot(way, way));
  }
  self->radius = farthest > 0 ? sqrt(farthest) : 1;
}

/* A pixel's mean footprint at the cloud. */
static double find_spacing(const EspViews *views, EspVec centre) {
  double sum = 0;
  for (guint i = 0; i < views->views->len; i++) {
    const EspCamera *camera = &esp_views_get(views, i)->camera;
    sum += esp_vec_distance(esp_camera_get_centre(camera), centre) / camera->intrinsics.rows[0].x;
  }
  return sum / views->views->len;
}

static EspMat find_upright(const EspViews *views) {
  const EspVec down = esp_vec_scale(esp_views_get_up(views), -1);
  const EspVec *middle = esp_views_get(views, views->views->len / 2)->camera.rotation.rows;
  EspVec right = esp_vec_cross(down, middle[2]);
  if (esp_vec_length(right) < 0.1) /* it looks straight down or up */
    right = esp_vec_cross(down, middle[1]);
  right = esp_vec_unit(right);
  return (EspMat){{right, down, esp_vec_cross(right, down)}};
}

static void reset(EspCloudView *self) {
  self->yaw = 0;
  self->pitch = FIRST_PITCH;
  self->view.fitted = TRUE;
}

void esp_cloud_view_show(EspCloudView *self, GArray *points, const EspViews *views) {
  g_clear_pointer(&self->points, g_array_unref);
  g_clear_object(&self->picture);
  gtk_widget_queue_draw(GTK_WIDGET(self));
  if (points == NULL || points->len == 0) {
    reset(self);
    return;
  }
  self->points = g_array_ref(points);
  measure_cloud(self);
  self->spacing = find_spacing(views, self->centre);
  self->upright = find_upright(views);
}

GdkTexture *esp_cloud_view_get_picture(EspCloudView *self) {
  return self->picture;
}

/* Points that lie far apart on screen are drawn into a coarser picture, whose pixels are `cell`
 * wide. So they grow with the zoom, at no cost. */
static EspSplatting plan(EspCloudView *self, double *cell) {
  GtkWidget *widget = GTK_WIDGET(self);
  const double scale = self->view.zoom * SCENE_RADIUS / self->radius;
  *cell = CLAMP(CELL_IN_SPACINGS * self->spacing * scale, 1, 16);
  const EspMat yaw = esp_mat_of_quaternion(cos(self->yaw / 2), (EspVec){0, sin(self->yaw / 2), 0});
  const EspMat pitch =
      esp_mat_of_quaternion(cos(self->pitch / 2), (EspVec){sin(self->pitch / 2), 0, 0});
  EspMat axes = esp_mat_multiply(pitch, esp_mat_multiply(yaw, self->upright));
  for (int i = 0; i < 3; i++)
    axes.rows[i] = esp_vec_scale(axes.rows[i], scale / *cell);
  return (EspSplatting){axes,
                        self->centre,
                        (float)(self->view.origin.x / *cell),
                        (float)(self->view.origin.y / *cell),
                        (guint)(gtk_widget_get_width(widget) / *cell) + 1,
                        (guint)(gtk_widget_get_height(widget) / *cell) + 1,
                        self->dragging ? (self->points->len - 1) / MOVING_POINTS + 1 : 1};
}

static void esp_cloud_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  EspCloudView *self = ESP_CLOUD_VIEW(widget);
  if (self->points == NULL)
    return;
  if (self->view.fitted)
    esp_viewport_fit(
        &self->view, widget,
        &GRAPHENE_RECT_INIT(-SCENE_RADIUS, -SCENE_RADIUS, 2 * SCENE_RADIUS, 2 * SCENE_RADIUS),
        self->view.greatest_zoom);
  double cell = 1;
  const EspSplatting splatting = plan(self, &cell);
  g_autoptr(GBytes) pixels = esp_splats_draw(self->points, &splatting);
  g_clear_object(&self->picture);
  self->picture =
      gdk_memory_texture_new((int)splatting.width, (int)splatting.height,
                             GDK_MEMORY_R8G8B8A8_PREMULTIPLIED, pixels, (gsize)splatting.width * 4);
  gtk_snapshot_append_texture(
      snapshot, self->picture,
      &GRAPHENE_RECT_INIT(0, 0, (float)(splatting.width * cell), (float)(splatting.height * cell)));
  gtk_widget_snapshot_child(widget, self->buttons, snapshot);
}

/* The near side follows the pointer. */
static void push(EspCloudView *self, double dx, double dy, gboolean panning) {
  if (panning) {
    esp_viewport_pan(&self->view, (float)dx, (float)dy);
  } else {
    self->yaw -= TURN_PER_PIXEL * dx;
    self->pitch += TURN_PER_PIXEL * dy;
    self->pitch = CLAMP(self->pitch, -G_PI_2, G_PI_2);
  }
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static gboolean on_key_pressed(EspCloudView *self, guint key, guint code, GdkModifierType state) {
  const int across = (key == GDK_KEY_Right) - (key == GDK_KEY_Left);
  const int down = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);
  if (across == 0 && down == 0)
    return GDK_EVENT_PROPAGATE;
  push(self, KEY_STEP * across, KEY_STEP * down, (state & GDK_SHIFT_MASK) != 0);
  return GDK_EVENT_STOP;
}

static void on_drag_begin(EspCloudView *self, double x, double y, GtkGestureSingle *drag) {
  self->dragged = (graphene_point_t){0};
  self->dragging = TRUE;
  self->panning =
      gtk_gesture_single_get_current_button(drag) != GDK_BUTTON_PRIMARY ||
      (gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(drag)) & GDK_SHIFT_MASK);
  gtk_widget_grab_focus(GTK_WIDGET(self));
}

static void on_drag_update(EspCloudView *self, double dx, double dy) {
  push(self, dx - self->dragged.x, dy - self->dragged.y, self->panning);
  self->dragged = (graphene_point_t){(float)dx, (float)dy};
}

static void on_drag_end(EspCloudView *self) {
  self->dragging = FALSE;
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void zoom(GtkWidget *widget, const char *action, GVariant *parameter) {
  EspCloudView *self = ESP_CLOUD_VIEW(widget);
  if (g_str_equal(action, "cloud.reset"))
    reset(self);
  else
    esp_viewport_zoom(&self->view,
                      g_str_has_suffix(action, "in") ? ESP_ZOOM_STEP : 1 / ESP_ZOOM_STEP,
                      esp_widget_get_centre(widget));
  gtk_widget_queue_draw(widget);
}

static void esp_cloud_view_dispose(GObject *object) {
  EspCloudView *self = ESP_CLOUD_VIEW(object);
  g_clear_pointer(&self->buttons, gtk_widget_unparent);
  g_clear_pointer(&self->points, g_array_unref);
  g_clear_object(&self->picture);
  G_OBJECT_CLASS(esp_cloud_view_parent_class)->dispose(object);
}

static void esp_cloud_view_class_init(EspCloudViewClass *klass) {
  static const EspWidgetAction actions[] = {
      {"cloud.zoom-in", zoom, {GDK_KEY_plus, GDK_KEY_equal, GDK_KEY_KP_Add}},
      {"cloud.zoom-out", zoom, {GDK_KEY_minus, GDK_KEY_KP_Subtract}},
      {"cloud.reset", zoom, {GDK_KEY_0, GDK_KEY_KP_0}},
  };
  G_OBJECT_CLASS(klass)->dispose = esp_cloud_view_dispose;
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  widget_class->snapshot = esp_cloud_view_snapshot;
  gtk_widget_class_set_layout_manager_type(widget_class, GTK_TYPE_BIN_LAYOUT);
  gtk_widget_class_set_css_name(widget_class, "imageview");
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
  esp_widget_class_install_actions(widget_class, actions, G_N_ELEMENTS(actions));
}

static void add_controllers(EspCloudView *self) {
  GtkEventController *keys = gtk_event_controller_key_new();
  GtkGesture *drag = gtk_gesture_drag_new();
  gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(drag), 0);
  g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key_pressed), self);
  g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(on_drag_begin), self);
  g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag_update), self);
  g_signal_connect_swapped(drag, "drag-end", G_CALLBACK(on_drag_end), self);
  gtk_widget_add_controller(GTK_WIDGET(self), keys);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drag));
}

static void esp_cloud_view_init(EspCloudView *self) {
  GtkWidget *widget = GTK_WIDGET(self);
  self->view = (EspViewport){.zoom = 1, .least_zoom = 0.1f, .greatest_zoom = 64};
  reset(self);
  self->buttons =
      esp_zoom_buttons_new("cloud.zoom-out", "cloud.zoom-in", "cloud.reset", _("Reset the View"));
  gtk_widget_set_parent(self->buttons, widget);
  gtk_widget_set_overflow(widget, GTK_OVERFLOW_HIDDEN);
  gtk_widget_set_focusable(widget, TRUE);
  gtk_widget_set_cursor_from_name(widget, "grab");
  esp_viewport_attach(&self->view, widget, gtk_widget_queue_draw);
  add_controllers(self);
}
