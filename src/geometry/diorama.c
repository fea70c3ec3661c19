/* Balls and blocks of speckled stone on a slab, with y up. Light does not depend on the view. */
#include "geometry/diorama.h"

#include <glib/gi18n-lib.h>

#include "random.h"
#include "threads.h"

#define DISTANCE 4.6
#define ELEVATION 0.62            /* radians */
#define FOCAL_LENGTH 1.5          /* in widths */
#define RING_STEP (2 * G_PI / 32) /* between views; fewer than 32 make an arc */
#define BASELINE 0.3              /* of the pair */
#define DEMO_VIEWS 16
#define DEMO_WIDTH 400

typedef struct {
  EspVec centre;
  EspVec half; /* of a block's size; a ball has its radius in x, and 0 in y */
  EspVec tint;
} Solid;

static const Solid solids[] = {
    {{0, -0.06, 0}, {1, 0.06, 1}, {0.78, 0.76, 0.68}},
    {{-0.38, 0.42, 0.3}, {0.42}, {0.95, 0.52, 0.36}},
    {{0.45, 0.25, -0.35}, {0.3, 0.25, 0.34}, {0.48, 0.68, 0.92}},
    {{0.45, 0.72, -0.35}, {0.22}, {0.96, 0.84, 0.4}},
    {{0.52, 0.11, 0.58}, {0.24, 0.11, 0.17}, {0.52, 0.82, 0.5}},
};

static double measure_solid(const Solid *solid, EspVec point) {
  const EspVec p = esp_vec_sub(point, solid->centre);
  if (solid->half.y == 0)
    return esp_vec_length(p) - solid->half.x;
  const EspVec d = esp_vec_sub((EspVec){fabs(p.x), fabs(p.y), fabs(p.z)}, solid->half);
  return esp_vec_length((EspVec){MAX(d.x, 0), MAX(d.y, 0), MAX(d.z, 0)}) +
         fmin(fmax(d.x, fmax(d.y, d.z)), 0);
}

double esp_diorama_get_distance(EspVec point) {
  double least = INFINITY;
  for (gsize i = 0; i < G_N_ELEMENTS(solids); i++)
    least = fmin(least, measure_solid(&solids[i], point));
  return fabs(least);
}

typedef struct {
  double depth; /* 0 for none */
  EspVec normal;
  const Solid *solid;
} Hit;

static Hit meet_ball(const Solid *ball, EspVec from, EspVec way) {
  const double a = esp_vec_dot(way, way);
  const double b = esp_vec_dot(from, way);
  const double square = b * b - a * (esp_vec_dot(from, from) - ball->half.x * ball->half.x);
  if (square < 0)
    return (Hit){0};
  const double depth = (-b - sqrt(square)) / a;
  return (Hit){depth, esp_vec_unit(esp_vec_add(from, esp_vec_scale(way, depth))), ball};
}

static Hit meet_block(const Solid *block, EspVec from, EspVec way) {
  Hit hit = {0, .solid = block};
  double leave = INFINITY;
  for (guint axis = 0; axis < 3; axis++) {
    const EspVec unit = ESP_IDENTITY.rows[axis];
    const double scale = 1 / esp_vec_dot(way, unit);
    const double middle = -esp_vec_dot(from, unit) * scale;
    const double reach = esp_vec_dot(block->half, unit) * fabs(scale);
    if (middle - reach > hit.depth)
      hit = (Hit){middle - reach, esp_vec_scale(unit, scale > 0 ? -1 : 1), block};
    leave = middle + reach < leave ? middle + reach : leave;
  }
  return hit.depth < leave ? hit : (Hit){0};
}

static Hit cast(EspVec centre, EspVec way) {
  Hit first = {0};
  for (gsize i = 0; i < G_N_ELEMENTS(solids); i++) {
    const Hit hit = (solids[i].half.y == 0 ? meet_ball : meet_block)(
        &solids[i], esp_vec_sub(centre, solids[i].centre), way);
    if (hit.depth > 0 && (first.depth == 0 || hit.depth < first.depth))
      first = hit;
  }
  return first;
}

double esp_diorama_get_depth(const EspCamera *camera, double x, double y) {
  return cast(esp_camera_get_centre(camera),
              esp_mat_apply(esp_camera_get_rays(camera), (EspVec){x, y, 1}))
      .depth;
}

/* From -½ to ½, with a random value at each whole point. */
static double speckle(EspVec point, double scale) {
  const EspVec p = esp_vec_add(esp_vec_scale(point, scale), (EspVec){1000.3, 1000.6, 1000.8});
  const guint64 cell[] = {(guint64)p.x, (guint64)p.y, (guint64)p.z};
  const double parts[] = {p.x - (double)cell[0], p.y - (double)cell[1], p.z - (double)cell[2]};
  double sum = 0;
  for (guint corner = 0; corner < 8; corner++) {
    guint64 key = 0;
    double weight = 1;
    for (guint axis = 0; axis < 3; axis++) {
      const guint far = (corner >> axis) & 1;
      key = key << 16 | (cell[axis] + far);
      weight *= far ? parts[axis] : 1 - parts[axis];
    }
    sum += weight * (double)(guint32)(esp_hash_scramble(key) >> 32);
  }
  return sum * 0x1p-32 - 0.5;
}

static EspVec shade(EspVec centre, EspVec way, double grain, gboolean walled) {
  const Hit hit = cast(centre, way);
  if (hit.solid == NULL && walled) {
    const EspVec wall = esp_vec_add(centre, esp_vec_scale(way, 2 * DISTANCE));
    return esp_vec_scale((EspVec){0.3, 0.3, 0.33}, 1 + speckle(wall, grain / 2));
  }
  if (hit.solid == NULL)
    return (EspVec){0.06, 0.06, 0.07};
  const EspVec point = esp_vec_add(centre, esp_vec_scale(way, hit.depth));
  const double light = 0.68 + 0.32 * esp_vec_dot(hit.normal, (EspVec){0.36, 0.8, 0.48});
  const double stone = 0.72 + 0.5 * speckle(point, grain) + 0.35 * speckle(point, grain / 3.3);
  return esp_vec_scale(hit.solid->tint, light * stone);
}

typedef struct {
  EspCamera camera;
  EspImage *photo;
  guint64 seed;
  gboolean walled; /* a pair has no box, so each pixel needs something to match */
} Shot;

/* Four rays a pixel, noise of about a level, and 8 bits. */
static void render(gpointer data, gpointer cancellable) {
  const Shot *shot = data;
  const EspImage *photo = shot->photo;
  const EspVec centre = esp_camera_get_centre(&shot->camera);
  const EspMat rays = esp_camera_get_rays(&shot->camera);
  const double grain = FOCAL_LENGTH * photo->width / DISTANCE / 3; /* a speck is 3 pixels wide */
  EspRandom random = {shot->seed};
  for (guint y = 0; y < photo->height && !g_cancellable_is_cancelled(cancellable); y++) {
    for (guint x = 0; x < photo->width; x++) {
      EspVec sum = {0};
      for (guint k = 0; k < 4; k++) {
        const EspVec pixel = {x + (k & 1 ? 0.25 : -0.25), y + (k & 2 ? 0.25 : -0.25), 1};
        sum = esp_vec_add(sum, shade(centre, esp_mat_apply(rays, pixel), grain, shot->walled));
      }
      const double colour[] = {sum.x, sum.y, sum.z};
      for (guint c = 0; c < 3; c++) {
        const double level = 255 * colour[c] / 4 + 3.5 * (esp_random_unit(&random) - 0.5);
        esp_image_plane(photo, c)[(gsize)y * photo->width + x] =
            (float)lround(CLAMP(level, 0, 255)) / 255;
      }
    }
  }
}

static EspCamera place_camera(double turn, guint width, guint height) {
  const EspVec back = {cos(ELEVATION) * sin(turn), sin(ELEVATION), cos(ELEVATION) * cos(turn)};
  const EspVec right = {cos(turn), 0, -sin(turn)};
  const EspVec ahead = esp_vec_scale(back, -1);
  const double focal = FOCAL_LENGTH * width;
  EspCamera camera = {{{{focal, 0, (width - 1) / 2.0}, {0, focal, (height - 1) / 2.0}, {0, 0, 1}}},
                      {{right, esp_vec_cross(ahead, right), ahead}}};
  const EspVec centre = esp_vec_add((EspVec){0, 0.08, 0}, esp_vec_scale(back, DISTANCE));
  camera.translation = esp_vec_scale(esp_mat_apply(camera.rotation, centre), -1);
  return camera;
}

EspViews *esp_diorama_render(guint views, guint width, const EspLoading *loading, GError **error) {
  loading = esp_loading_or_none(loading);
  g_autoptr(EspViews) scene = esp_views_new();
  scene->has_bounds = TRUE;
  scene->bounds = (EspBounds){{-1.05, -0.17, -1.05}, {1.05, 1, 1.05}};
  const guint height = width * 3 / 4;
  const double step = MIN(RING_STEP, 2 * G_PI / views);
  const guint threads = esp_count_processors();
  g_autofree Shot *shots = g_new(Shot, threads);
  for (guint first = 0; first < views; first += threads) {
    if (!esp_loading_step(loading, _("Rendering views"), first, views, error))
      return NULL;
    GThreadPool *pool = g_thread_pool_new(render, loading->cancellable, (int)threads, FALSE, NULL);
    for (guint i = first; i < MIN(first + threads, views); i++) {
      g_autoptr(EspImage) photo = esp_image_new(width, height, 3);
      g_autofree char *name = g_strdup_printf("synthetic-%02u.png", i + 1);
      Shot *shot = &shots[i - first];
      *shot = (Shot){place_camera(0.3 + step * (i - views / 2.0), width, height), photo, i};
      esp_views_add(scene, name, &shot->camera, photo);
      g_thread_pool_push(pool, shot, NULL);
    }
    g_thread_pool_free(pool, FALSE, TRUE);
  }
  return g_cancellable_set_error_if_cancelled(loading->cancellable, error)
             ? NULL
             : g_steal_pointer(&scene);
}

EspImage *esp_diorama_render_pair(guint width) {
  const guint height = width * 3 / 4;
  EspImage *pair = esp_image_new(2 * width, height, 3);
  g_autoptr(EspImage) photo = esp_image_new(width, height, 3);
  for (guint side = 0; side < 2; side++) {
    Shot shot = {place_camera(0.3, width, height), photo, side, TRUE};
    shot.camera.translation.x += BASELINE * (0.5 - side);
    render(&shot, NULL);
    for (gsize row = 0; row < (gsize)3 * height; row++)
      memcpy(pair->pixels + (2 * row + side) * width, photo->pixels + row * width,
             width * sizeof(float));
  }
  return pair;
}

gboolean esp_diorama_write_demo(const char *folder, const EspLoading *loading, GError **error) {
  g_autoptr(EspViews) views = esp_diorama_render(DEMO_VIEWS, DEMO_WIDTH, loading, error);
  return views != NULL && esp_views_save(views, folder, error);
}
