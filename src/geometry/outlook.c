#include "geometry/outlook.h"

#define GRID 6 /* rays across and down the box's picture, and points along each */
#define FEWEST_PIXELS 8
#define MOST_PLANES 2048

/* Angles between two views' rays, in radians. Below the best, depth is measured poorly; above it,
 * windows look ever less alike. */
#define LEAST_ANGLE 0.005
#define BEST_ANGLE 0.12
#define WIDEST_ANGLE 1.0

typedef struct {
  EspVec points[GRID * GRID * GRID];
  guint count;
  double nearest;
  double farthest;
} Probe;

static gboolean shows(const EspView *view, EspVec seen) {
  return seen.z > 0 && seen.x >= 0 && seen.y >= 0 && seen.x <= view->image->width - 1 &&
         seen.y <= view->image->height - 1;
}

static void cross_slab(double low, double high, double way, double *enter, double *leave) {
  way = fabs(way) < 1e-12 ? 1e-12 : way;
  *enter = MAX(*enter, MIN(low / way, high / way));
  *leave = MIN(*leave, MAX(low / way, high / way));
}

/* The part of the photo that the box may cover, as x and y; and the box's depths, as z. */
static EspBounds frame_box(const EspView *view, const EspBounds *box) {
  EspBounds frame = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
  for (guint corner = 0; corner < 8; corner++) {
    const EspVec seen = esp_camera_project(&view->camera, esp_bounds_get_corner(box, corner));
    frame.low =
        (EspVec){fmin(frame.low.x, seen.x), fmin(frame.low.y, seen.y), fmin(frame.low.z, seen.z)};
    frame.high = (EspVec){fmax(frame.high.x, seen.x), fmax(frame.high.y, seen.y),
                          fmax(frame.high.z, seen.z)};
  }
  const gboolean ahead = frame.low.z > 0;
  const double right = view->image->width - 1;
  const double bottom = view->image->height - 1;
  return (EspBounds){
      {ahead ? MAX(frame.low.x, 0) : 0, ahead ? MAX(frame.low.y, 0) : 0, frame.low.z},
      {ahead ? MIN(frame.high.x, right) : right, ahead ? MIN(frame.high.y, bottom) : bottom,
       frame.high.z}};
}

/* Points of the box that the view sees. */
static void probe_box(const EspView *view, const EspBounds *box, Probe *probe) {
  const EspBounds frame = frame_box(view, box);
  *probe = (Probe){.nearest = frame.low.z, .farthest = frame.high.z};
  const EspVec size = esp_vec_sub(frame.high, frame.low);
  if (!(size.x >= 1 && size.y >= 1) || MIN(view->image->width, view->image->height) < FEWEST_PIXELS)
    return;
  const EspVec centre = esp_camera_get_centre(&view->camera);
  const EspVec low = esp_vec_sub(box->low, centre);
  const EspVec high = esp_vec_sub(box->high, centre);
  const EspMat rays = esp_camera_get_rays(&view->camera);
  for (guint ray = 0; ray < GRID * GRID; ray++) {
    const guint row = ray / GRID;
    const EspVec way =
        esp_mat_apply(rays, (EspVec){frame.low.x + size.x * (ray % GRID + 0.5) / GRID,
                                     frame.low.y + size.y * (row + 0.5) / GRID, 1});
    double enter = 0;
    double leave = INFINITY;
    cross_slab(low.x, high.x, way.x, &enter, &leave);
    cross_slab(low.y, high.y, way.y, &enter, &leave);
    cross_slab(low.z, high.z, way.z, &enter, &leave);
    for (guint k = 0; enter < leave && k < GRID; k++)
      probe->points[probe->count++] =
          esp_vec_add(centre, esp_vec_scale(way, enter + (leave - enter) * (k + 0.5) / GRID));
  }
}

/* The chord between the ways from `point` to two centres, which is nearly their angle. */
static double measure_angle(EspVec point, EspVec first, EspVec second) {
  return esp_vec_distance(esp_vec_unit(esp_vec_sub(first, point)),
                          esp_vec_unit(esp_vec_sub(second, point)));
}

static double rate_partner(const EspView *view, const EspView *other, const Probe *probe) {
  const EspVec centre = esp_camera_get_centre(&view->camera);
  const EspVec other_centre = esp_camera_get_centre(&other->camera);
  double worth = 0;
  for (guint i = 0; i < probe->count; i++) {
    const EspVec seen = esp_camera_project(&other->camera, probe->points[i]);
    const double angle = measure_angle(probe->points[i], centre, other_centre);
    if (!shows(other, seen) || angle < LEAST_ANGLE || angle > WIDEST_ANGLE)
      continue;
    const double zoom =
        fabs(esp_camera_project(&view->camera, probe->points[i]).z / seen.z *
             other->camera.intrinsics.rows[0].x / view->camera.intrinsics.rows[0].x);
    const double fit = MIN(angle / BEST_ANGLE, BEST_ANGLE / angle) * MIN(zoom, 1 / zoom);
    worth += fit * fit;
  }
  return worth;
}

/* A view from nearly the place of one that is chosen already adds little. */
static void choose_partners(const EspViews *views, guint index, const Probe *probe,
                            EspOutlook *outlook) {
  const guint count = views->views->len;
  g_autofree double *worths = g_new0(double, count);
  for (guint i = 0; i < count; i++)
    if (i != index && MIN(esp_views_get(views, i)->image->width,
                          esp_views_get(views, i)->image->height) >= FEWEST_PIXELS)
      worths[i] = rate_partner(esp_views_get(views, index), esp_views_get(views, i), probe);
  while (outlook->partner_count < ESP_MAX_PARTNERS) {
    guint best = 0;
    for (guint i = 1; i < count; i++)
      best = worths[i] > worths[best] ? i : best;
    if (worths[best] <= 0)
      return;
    outlook->partners[outlook->partner_count++] = best;
    worths[best] = 0;
    const EspVec chosen = esp_camera_get_centre(&esp_views_get(views, best)->camera);
    for (guint i = 0; i < count; i++) {
      const double angle = measure_angle(probe->points[probe->count / 2], chosen,
                                         esp_camera_get_centre(&esp_views_get(views, i)->camera));
      worths[i] *= MIN(0.1 + angle / BEST_ANGLE, 1);
    }
  }
}

/* How many pixels a point moves in the neighbours, on average, for a unit of inverse depth. */
static double measure_parallax(const EspViews *views, guint index, const Probe *probe,
                               const EspOutlook *outlook, guint neighbours) {
  const EspCamera *camera = &esp_views_get(views, index)->camera;
  const EspVec centre = esp_camera_get_centre(camera);
  const double nudge = 1e-4;
  double sum = 0;
  guint count = 0;
  for (guint n = 0; n < MIN(neighbours, outlook->partner_count); n++) {
    const EspView *other = esp_views_get(views, outlook->partners[n]);
    for (guint i = 0; i < probe->count; i++) {
      const EspVec point = probe->points[i];
      const EspVec seen = esp_camera_project(&other->camera, point);
      if (!shows(other, seen))
        continue;
      EspVec shift = esp_vec_sub(
          esp_camera_project(&other->camera,
                             esp_vec_add(point, esp_vec_scale(esp_vec_sub(point, centre), nudge))),
          seen);
      shift.z = 0;
      sum += esp_vec_length(shift) * esp_camera_project(camera, point).z / nudge;
      count++;
    }
  }
  return count > 0 ? sum / count : 0;
}

EspOutlook *esp_outlooks_find(const EspViews *views, const EspBounds *bounds, guint neighbours) {
  EspOutlook *outlooks = g_new0(EspOutlook, views->views->len);
  for (guint i = 0; i < views->views->len; i++) {
    const EspView *view = esp_views_get(views, i);
    EspOutlook *outlook = &outlooks[i];
    Probe probe;
    probe_box(view, bounds, &probe);
    outlook->sees_box = probe.count > 0;
    if (outlook->sees_box)
      choose_partners(views, i, &probe, outlook);
    const double parallax = measure_parallax(views, i, &probe, outlook, neighbours);
    if (parallax <= 0) {
      outlook->partner_count = 0;
      continue;
    }
    /* A camera may stand in the box. What is so near that it moves across the whole photo cannot be
     * matched anyway. */
    const double across = MAX(view->image->width, view->image->height);
    const double span = MIN(
        probe.nearest > 0 ? (1 / probe.nearest - 1 / probe.farthest) * parallax : across, across);
    outlook->farthest = 1 / probe.farthest;
    outlook->spacing = MAX(span / MOST_PLANES, 1) / parallax;
    outlook->planes = (guint)MIN(span, MOST_PLANES) + 2;
  }
  return outlooks;
}
