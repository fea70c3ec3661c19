#include "geometry/pose-synthetic.h"

#include <glib/gi18n-lib.h>

#include "geometry/depth-buffer.h"
#include "image/files.h"
#include "order.h"
#include "random.h"

#define WIDTH 640
#define HEIGHT 480
#define DEPTH_UNIT 1e-4

static const EspPinhole camera = {570, 570, (WIDTH - 1) / 2.0, (HEIGHT - 1) / 2.0};

/* A prism or a cone's stump from `base` along `axis`, in millimetres. Its corners lie on the
 * ellipse of the two half axes. */
typedef struct {
  EspVec base, axis, first, second;
  guint corners;
  double taper;
} Solid;

static const Solid solids[] = {
    {{0, 0, 0}, {0, 0, 14}, {60, 32, 0}, {-60, 32, 0}, 4, 1},
    {{-52, 6, 14}, {0, 0, 52}, {8, 26, 0}, {-8, 26, 0}, 4, 0.7},
    {{30, -10, 14}, {0, 0, 30}, {19, 0, 0}, {0, 19, 0}, 32, 0.6},
    {{-48, 8, 48}, {44, 14, 6}, {0, 8, 0}, {0, 0, 8}, 24, 1},
    {{-22, -14, 0}, {0, 0, -24}, {15, 0, 0}, {0, 15, 0}, 6, 1},
    {{40, 32, 2}, {8, 26, -14}, {16, 0, 0}, {0, 0, 9}, 3, 0.5},
};

static void add_solid(const Solid *solid, GArray *vertices, GArray *triangles) {
  const guint first = vertices->len;
  for (guint k = 0; k < solid->corners; k++) {
    const double angle = 2 * G_PI * k / solid->corners;
    const EspVec out = esp_vec_add(esp_vec_scale(solid->first, cos(angle)),
                                   esp_vec_scale(solid->second, sin(angle)));
    const EspVec ends[] = {
        esp_vec_add(solid->base, out),
        esp_vec_add(esp_vec_add(solid->base, solid->axis), esp_vec_scale(out, solid->taper))};
    for (guint end = 0; end < 2; end++) {
      /* Whole micrometres do not depend on how the sines were rounded. */
      const EspVec at = esp_vec_scale(ends[end], 1000);
      const EspVec vertex = {round(at.x) / 1e6, round(at.y) / 1e6, round(at.z) / 1e6};
      g_array_append_val(vertices, vertex);
    }
    const guint here = first + 2 * k;
    const guint next = first + 2 * ((k + 1) % solid->corners);
    const EspTriangle faces[] = {{{here, next, next + 1}},
                                 {{here, next + 1, here + 1}},
                                 {{first, next, here}},
                                 {{first + 1, here + 1, next + 1}}};
    g_array_append_vals(triangles, faces, G_N_ELEMENTS(faces));
  }
}

EspMesh *esp_synthetic_part(void) {
  g_autoptr(GArray) vertices = g_array_new(FALSE, FALSE, sizeof(EspVec));
  g_autoptr(GArray) triangles = g_array_new(FALSE, FALSE, sizeof(EspTriangle));
  for (gsize i = 0; i < G_N_ELEMENTS(solids); i++)
    add_solid(&solids[i], vertices, triangles);
  return esp_mesh_new((const EspVec *)vertices->data, vertices->len,
                      (const EspTriangle *)triangles->data, triangles->len);
}

static double draw_signed(EspRandom *random) {
  return 2 * esp_random_unit(random) - 1;
}

/* Nearly normal: the sum of the four quarters of a word. */
static double draw_normal(EspRandom *random) {
  const guint64 bits = esp_random_next(random);
  const guint64 sum =
      (bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48);
  return ((double)sum / 0xffff - 2) * sqrt(3);
}

static EspMat draw_rotation(EspRandom *random) {
  for (;;) {
    double q[4];
    for (guint k = 0; k < 4; k++)
      q[k] = draw_signed(random);
    const EspVec v = {q[1], q[2], q[3]};
    const double square = q[0] * q[0] + esp_vec_dot(v, v);
    if (square > 0.01 && square < 1)
      return esp_mat_of_quaternion(q[0], v);
  }
}

static EspVec draw_centre(EspRandom *random, double radius) {
  const double depth = (6 + 2 * draw_signed(random)) * radius;
  const double margin = 1.2 * camera.fx * radius / depth;
  const double x = camera.cx + (camera.cx - margin) * draw_signed(random);
  const double y = camera.cy + (camera.cy - margin) * draw_signed(random);
  return esp_pinhole_lift(&camera, x, y, depth);
}

/* A disc, or a bar of the half length `length`, about a pixel. */
typedef struct {
  EspVec middle;
  EspVec along;
  double length;
} Occluder;

static float measure_from(const Occluder *occluder, guint pixel) {
  const guint row = pixel / WIDTH;
  const EspVec way = esp_vec_sub((EspVec){pixel % WIDTH, row}, occluder->middle);
  const double along =
      CLAMP(esp_vec_dot(way, occluder->along), -occluder->length, occluder->length);
  return (float)esp_vec_distance(way, esp_vec_scale(occluder->along, along));
}

/* The occluder grows from one of the object's pixels until it covers its share. It is rounded, and
 * its rim lies 0.1 to 1 radius before the object's nearest point. */
static void occlude(float *depths, const GArray *object, EspScanRecipe recipe, double radius,
                    EspRandom *random) {
  const guint *pixels = (const guint *)object->data;
  const guint start = pixels[esp_random_below(random, object->len)];
  const guint row = start / WIDTH;
  const double scale = depths[start] / camera.fx;
  Occluder occluder = {{start % WIDTH, row}};
  occluder.along.x = draw_signed(random);
  occluder.along.y = draw_signed(random);
  occluder.along = esp_vec_unit(occluder.along);
  occluder.length = esp_random_chance(random, 0.5) ? radius / scale : 0;
  g_autofree float *distances = g_new(float, object->len);
  double nearest = INFINITY;
  for (guint i = 0; i < object->len; i++) {
    distances[i] = measure_from(&occluder, pixels[i]);
    nearest = MIN(nearest, depths[pixels[i]]);
  }
  qsort(distances, object->len, sizeof *distances, esp_compare_floats);
  const double reach = distances[(guint)(recipe.occlusion * (object->len - 1))];
  const double rim = nearest - (0.55 + 0.45 * draw_signed(random)) * radius;
  for (guint pixel = 0; pixel < WIDTH * HEIGHT; pixel++) {
    const double distance = measure_from(&occluder, pixel);
    if (distance <= reach)
      depths[pixel] = recipe.kind == ESP_SCAN_GAP
                          ? 0
                          : (float)(rim - 0.7 * scale * sqrt(reach * reach - distance * distance));
  }
}

/* The mesh rests on a table that is seen from above, before a wall. */
static void furnish(EspRangeImage *range, const EspMesh *mesh, EspRandom *random) {
  const EspVec down = esp_vec_unit((EspVec){0.1 * draw_signed(random), 1, 0.9});
  const EspVec back = esp_vec_cross((EspVec){1, 0, 0.1}, down);
  double table = 0;
  for (guint i = 0; i < mesh->vertex_count; i++)
    table = MAX(table, esp_vec_dot(down, esp_rigid_apply(&range->truth, mesh->vertices[i])));
  const double wall =
      esp_vec_dot(back, esp_rigid_apply(&range->truth, mesh->centre)) + 2 * mesh->radius;
  for (guint y = 0; y < HEIGHT; y++) {
    for (guint x = 0; x < WIDTH; x++) {
      const EspVec ray = esp_pinhole_lift(&camera, x, y, 1);
      float *depth = &range->depths->pixels[y * WIDTH + x];
      if (*depth == 0)
        *depth = (float)(1 / MAX(esp_vec_dot(down, ray) / table, esp_vec_dot(back, ray) / wall));
    }
  }
}

EspRangeImage *esp_synthetic_scan(const EspMesh *mesh, EspScanRecipe recipe, guint64 seed) {
  EspRandom random = {esp_hash_scramble(seed)};
  EspRangeImage *range = esp_range_image_new(WIDTH, HEIGHT, camera);
  const EspMat rotation = draw_rotation(&random);
  range->depth_unit = DEPTH_UNIT;
  range->has_truth = TRUE;
  range->truth = esp_rigid_between(rotation, mesh->centre, draw_centre(&random, mesh->radius));
  g_autoptr(EspDepthBuffer) buffer =
      esp_depth_buffer_view(mesh, &range->truth, &camera, WIDTH, HEIGHT);
  g_autoptr(GArray) object = g_array_new(FALSE, FALSE, sizeof(guint));
  float *depths = range->depths->pixels;
  for (guint pixel = 0; pixel < WIDTH * HEIGHT; pixel++) {
    if (buffer->nearness[pixel] > 0) {
      depths[pixel] = 1 / buffer->nearness[pixel];
      g_array_append_val(object, pixel);
    }
  }
  if (recipe.occlusion > 0 && object->len > 0)
    occlude(depths, object, recipe, mesh->radius, &random);
  if (recipe.kind == ESP_SCAN_ROOM)
    furnish(range, mesh, &random);
  for (guint pixel = 0; pixel < WIDTH * HEIGHT; pixel++)
    if (depths[pixel] > 0)
      depths[pixel] += (float)(draw_normal(&random) * recipe.noise * 2 * mesh->radius);
  return range;
}

gboolean esp_synthetic_scans_write(const char *folder, guint64 seed, const EspLoading *loading,
                                   GError **error) {
  g_autoptr(EspMesh) part = esp_synthetic_part();
  g_autofree char *text = esp_mesh_to_text(part);
  g_autofree char *mesh_path = g_build_filename(folder, ESP_DEMO_PART, NULL);
  if (!esp_files_make_folder(folder, error) ||
      !esp_files_write(mesh_path, text, strlen(text), error))
    return FALSE;
  for (guint i = 0; i < ESP_DEMO_SCANS; i++) {
    if (!esp_loading_step(esp_loading_or_none(loading), _("Drawing range images"), i,
                          ESP_DEMO_SCANS, error))
      return FALSE;
    g_autoptr(EspRangeImage) range = esp_synthetic_scan(
        part, ESP_SCAN_RECIPE(ESP_SCAN_ROOM - i % ESP_SCAN_KINDS), esp_hash_word(seed, i));
    g_autofree char *name = g_strdup_printf("scan-%u.png", i + 1);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (!esp_range_image_save(range, path, ESP_DEMO_PART, error))
      return FALSE;
  }
  return TRUE;
}
