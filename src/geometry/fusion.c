#include "geometry/fusion.h"

#include <glib/gi18n-lib.h>

#include "geometry/trim.h"
#include "threads.h"

#define TOLERANCE 0.35 /* between two depths that agree, in planes */
#define BREAK 4        /* between the pixels of one surface, in tolerances */

/* A view, ready for taking pixels to the world and back. */
typedef struct {
  EspMat rays;
  EspVec centre;
  EspMat projection;
  const EspImage *depths;
  guint8 *confirmed; /* for each pixel, whether enough views confirm it */
  guint8 *used;      /* whether a point of the cloud stands for the pixel already */
} Side;

typedef struct {
  const EspViews *views;
  const EspOutlook *outlooks;
  const EspStereoOptions *options;
  GCancellable *cancellable;
  Side *sides;
} Fusion;

static EspVec lift(const Side *side, EspVec seen) {
  return esp_vec_add(side->centre,
                     esp_vec_scale(esp_mat_apply(side->rays, (EspVec){seen.x, seen.y, 1}), seen.z));
}

/* Sets `seen` to where the view has the surface on its ray through `point`, if that is within
 * `tolerance` of it. Between pixels of one surface the depth is interpolated. */
static gboolean confirm(const Side *side, EspVec point, double tolerance, EspVec *seen) {
  const EspImage *map = side->depths;
  const EspVec p = esp_mat_apply(side->projection, esp_vec_sub(point, side->centre));
  const double scale = 1 / p.z;
  const double x = p.x * scale;
  const double y = p.y * scale;
  if (!(p.z > 0 && x >= 0 && y >= 0 && x < map->width - 1 && y < map->height - 1))
    return FALSE;
  double depth = map->pixels[(gsize)(y + 0.5) * map->width + (gsize)(x + 0.5)];
  if (fabs(depth - p.z) > BREAK * tolerance)
    return FALSE;
  const float *at = map->pixels + (gsize)y * map->width + (gsize)x;
  const double right = x - (guint)x;
  const double corners[] = {at[0], at[1], at[map->width], at[map->width + 1]};
  gboolean whole = TRUE;
  for (guint k = 0; k < 4; k++)
    whole &= fabs(corners[k] - depth) < BREAK * tolerance;
  if (whole) {
    const double above = corners[0] + right * (corners[1] - corners[0]);
    depth = above + (y - (guint)y) * (corners[2] + right * (corners[3] - corners[2]) - above);
  }
  *seen = (EspVec){x, y, depth};
  return depth > 0 && fabs(depth - p.z) <= tolerance;
}

static EspVec get_pixel(const Side *side, gsize at) {
  const gsize row = at / side->depths->width;
  return (EspVec){(double)(at % side->depths->width), (double)row, side->depths->pixels[at]};
}

static double get_tolerance(const EspOutlook *outlook, double depth) {
  return TOLERANCE * outlook->spacing * depth * depth;
}

static gboolean is_within(const EspBounds *box, EspVec point) {
  return point.x >= box->low.x && point.y >= box->low.y && point.z >= box->low.z &&
         point.x <= box->high.x && point.y <= box->high.y && point.z <= box->high.z;
}

static gboolean confirm_view(guint index, gpointer data) {
  const Fusion *fusion = data;
  const Side *side = &fusion->sides[index];
  const EspOutlook *outlook = &fusion->outlooks[index];
  if (g_cancellable_is_cancelled(fusion->cancellable))
    return FALSE;
  const guint needed = MIN(fusion->options->agreeing, outlook->partner_count);
  for (gsize at = 0; at < esp_image_area(side->depths); at++) {
    if (side->depths->pixels[at] == 0)
      continue;
    const EspVec pixel = get_pixel(side, at);
    const EspVec point = lift(side, pixel);
    guint votes = 0;
    EspVec seen;
    for (guint n = 0; n < outlook->partner_count && votes < needed; n++)
      votes += confirm(&fusion->sides[outlook->partners[n]], point, get_tolerance(outlook, pixel.z),
                       &seen);
    side->confirmed[at] = votes >= needed && is_within(&fusion->options->bounds, point);
  }
  esp_trim_rims(side->confirmed, esp_views_get(fusion->views, index)->image);
  esp_trim_specks(side->confirmed, side->depths, outlook->spacing);
  return TRUE;
}

static void add_colour(const EspImage *photo, gsize at, double colour[3]) {
  for (guint c = 0; c < 3; c++)
    colour[c] += esp_image_plane(photo, MIN(c, photo->channels - 1))[at] / photo->white;
}

/* The mean of a pixel's point and those that confirm it, whose pixels are then used up. */
static EspCloudPoint merge(const Fusion *fusion, guint index, gsize at) {
  const EspOutlook *outlook = &fusion->outlooks[index];
  const EspVec pixel = get_pixel(&fusion->sides[index], at);
  const EspVec point = lift(&fusion->sides[index], pixel);
  EspVec sum = point;
  double colour[3] = {0};
  add_colour(esp_views_get(fusion->views, index)->image, at, colour);
  guint count = 1;
  for (guint n = 0; n < outlook->partner_count; n++) {
    const Side *other = &fusion->sides[outlook->partners[n]];
    EspVec seen;
    if (!confirm(other, point, get_tolerance(outlook, pixel.z), &seen))
      continue;
    const gsize there = (gsize)(seen.y + 0.5) * other->depths->width + (gsize)(seen.x + 0.5);
    other->used[there] = TRUE;
    sum = esp_vec_add(sum, lift(other, seen));
    add_colour(esp_views_get(fusion->views, outlook->partners[n])->image, there, colour);
    count++;
  }
  EspCloudPoint merged = {(float)(sum.x / count), (float)(sum.y / count), (float)(sum.z / count)};
  for (guint c = 0; c < 3; c++)
    merged.colour[c] = (guint8)lround(255 * CLAMP(colour[c] / count, 0, 1));
  return merged;
}

static Side make_side(const EspCamera *camera, const EspImage *depths) {
  return (Side){esp_camera_get_rays(camera),
                esp_camera_get_centre(camera),
                esp_mat_multiply(camera->intrinsics, camera->rotation),
                depths,
                g_new0(guint8, esp_image_area(depths)),
                g_new0(guint8, esp_image_area(depths))};
}

static void clear_unconfirmed(const Side *side, const EspImage *confidences) {
  for (gsize at = 0; at < esp_image_area(confidences); at++)
    if (!side->confirmed[at] && side->depths->pixels[at] != 0)
      side->depths->pixels[at] = confidences->pixels[at] = 0;
}

gboolean esp_fuse(const EspViews *views, const EspOutlook *outlooks,
                  const EspStereoOptions *options, const EspLoading *loading, EspStereo *stereo,
                  GError **error) {
  const guint count = views->views->len;
  g_autofree Side *sides = g_new(Side, count);
  for (guint i = 0; i < count; i++)
    sides[i] = make_side(&esp_views_get(views, i)->camera, stereo->depths->pdata[i]);
  Fusion fusion = {views, outlooks, options, loading->cancellable, sides};
  esp_share_out(confirm_view, count, &fusion); /* a cancellation is reported below */
  for (guint i = 0; i < count; i++)
    clear_unconfirmed(&sides[i], stereo->confidences->pdata[i]);

  gboolean ok = TRUE;
  for (guint i = 0; ok && i < count; i++) {
    ok = esp_loading_step(loading, _("Fusing the views"), i, count, error);
    for (gsize at = 0; ok && at < esp_image_area(sides[i].depths); at++) {
      if (!sides[i].confirmed[at] || sides[i].used[at])
        continue;
      const EspCloudPoint point = merge(&fusion, i, at);
      g_array_append_val(stereo->cloud, point);
    }
  }
  for (guint i = 0; i < count; i++) {
    g_free(sides[i].confirmed);
    g_free(sides[i].used);
  }
  return ok;
}
