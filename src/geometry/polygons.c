#include "geometry/polygons.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "image/files.h"
#include "image/io.h"
#include "random.h"

#define CELL 160
#define MARGIN 8
#define MOST_CORNERS 8
#define SHORTEST_SIDE 20
#define LEAST_TURN 25 /* degrees */
#define MOST_TURN 150
#define SAMPLES 4 /* rows in a pixel */
#define DEMO_PICTURES 4
#define DEMO_WIDTH 800
#define DEMO_HEIGHT 640

/* Within its cell. The first corner comes again after the last. */
typedef struct {
  guint count;
  double x[MOST_CORNERS + 1];
  double y[MOST_CORNERS + 1];
} Polygon;

static gboolean is_plain(const Polygon *polygon) {
  for (guint i = 0; i < polygon->count; i++) {
    const guint next = (i + 1) % polygon->count;
    const double dx = polygon->x[i + 1] - polygon->x[i];
    const double dy = polygon->y[i + 1] - polygon->y[i];
    const double onwards =
        atan2(polygon->y[next + 1] - polygon->y[next], polygon->x[next + 1] - polygon->x[next]);
    const double turn = fabs(remainder(onwards - atan2(dy, dx), 2 * G_PI)) * 180 / G_PI;
    if (hypot(dx, dy) < SHORTEST_SIDE || turn < LEAST_TURN || turn > MOST_TURN)
      return FALSE;
  }
  return TRUE;
}

/* The corners go once round the cell's centre, so no sides cross. */
static Polygon pick_polygon(EspRandom *random) {
  Polygon polygon = {3 + esp_random_below(random, MOST_CORNERS - 2)};
  do {
    const double start = esp_random_unit(random);
    for (guint i = 0; i < polygon.count; i++) {
      const double angle =
          2 * G_PI * (start + (i + 0.45 * esp_random_unit(random)) / polygon.count);
      const double radius = (CELL / 2.0 - MARGIN) * esp_random_between(random, 0.4f, 1);
      polygon.x[i] = CELL / 2.0 + radius * cos(angle);
      polygon.y[i] = CELL / 2.0 + radius * sin(angle);
    }
    polygon.x[polygon.count] = polygon.x[0];
    polygon.y[polygon.count] = polygon.y[0];
  } while (!is_plain(&polygon));
  return polygon;
}

/* Each side that crosses the line at `y` adds or takes away what lies to its right. */
static void paint_line(const Polygon *polygon, double y, float amount, float *row) {
  for (guint i = 0; i < polygon->count; i++) {
    if ((polygon->y[i] <= y) == (polygon->y[i + 1] <= y))
      continue;
    const double rise = polygon->y[i + 1] - polygon->y[i];
    const double crossing =
        polygon->x[i] + (y - polygon->y[i]) / rise * (polygon->x[i + 1] - polygon->x[i]);
    for (int x = (int)crossing; x < CELL; x++)
      row[x] += (rise < 0 ? amount : -amount) * (float)CLAMP(x + 0.5 - crossing, 0, 1);
  }
}

static void add_polygon(EspImage *image, guint left, guint top, EspRandom *random, GArray *ends) {
  const Polygon polygon = pick_polygon(random);
  const float strength = esp_random_between(random, 0.2f, 0.4f);
  const float contrast = esp_random_chance(random, 0.5) ? strength : -strength;
  for (guint line = 0; line < CELL * SAMPLES; line++)
    paint_line(&polygon, (line + 0.5) / SAMPLES - 0.5, contrast / SAMPLES,
               image->pixels + (gsize)(top + line / SAMPLES) * image->width + left);
  for (guint i = 0; i < polygon.count; i++)
    g_array_append_vals(ends,
                        (const double[]){left + polygon.x[i], top + polygon.y[i],
                                         left + polygon.x[i + 1], top + polygon.y[i + 1]},
                        4);
}

static void add_ground(EspImage *image, float noise, EspRandom *random) {
  for (gsize i = 0; i < esp_image_area(image); i++) {
    const double ground = 0.45 + 0.1 * (double)(i % image->width) / image->width;
    const double size = sqrt(-2 * log(1 - esp_random_unit(random)));
    const double level =
        image->pixels[i] + ground + noise * size * cos(2 * G_PI * esp_random_unit(random));
    image->pixels[i] = (float)round(255 * CLAMP(level, 0, 1)) / 255.0f;
  }
}

EspLines *esp_polygons_new(guint width, guint height, float noise, guint64 seed) {
  EspRandom random = {seed};
  EspLines *scene = g_new(EspLines, 1);
  scene->picture = esp_image_new(width, height, 1);
  g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(double));
  for (guint top = 0; top + CELL <= height; top += CELL)
    for (guint left = 0; left + CELL <= width; left += CELL)
      add_polygon(scene->picture, left, top, &random, ends);
  add_ground(scene->picture, noise, &random);
  scene->segments = esp_table_new(esp_segment_columns, ends->len / 4);
  for (guint row = 0; row < scene->segments->row_count; row++)
    esp_segments_set_row(scene->segments, row, &g_array_index(ends, double, (gsize)row * 4));
  return scene;
}

static gboolean is_near(const double *a, const double *b, double reach) {
  return fabs(a[0] - b[0]) <= reach && hypot(a[0] - b[0], a[1] - b[1]) <= reach;
}

guint esp_polygons_count_found(const EspTable *sides, const EspTable *found, double reach) {
  guint count = 0;
  for (guint i = 0; i < sides->row_count; i++) {
    const double *side = esp_table_row(sides, i);
    gboolean matched = FALSE;
    for (guint k = 0; k < found->row_count && !matched; k++) {
      const double *row = esp_table_row(found, k);
      matched = (is_near(side, row, reach) && is_near(side + 2, row + 2, reach)) ||
                (is_near(side, row + 2, reach) && is_near(side + 2, row, reach));
    }
    count += matched;
  }
  return count;
}

gboolean esp_polygons_write(const char *folder, guint64 seed, const EspLoading *loading,
                            GError **error) {
  if (!esp_files_check_folder(folder, error) || !esp_files_make_folder(folder, error))
    return FALSE;
  for (guint i = 0; i < DEMO_PICTURES; i++) {
    if (!esp_loading_step(esp_loading_or_none(loading), _("Drawing polygons"), i, DEMO_PICTURES,
                          error))
      return FALSE;
    g_autoptr(EspLines) scene =
        esp_polygons_new(DEMO_WIDTH, DEMO_HEIGHT, ESP_POLYGON_NOISE, esp_hash_word(seed, i));
    g_autofree char *picture =
        g_strdup_printf("%s" G_DIR_SEPARATOR_S "polygons-%u.png", folder, i + 1);
    g_autofree char *sides =
        g_strdup_printf("%s" G_DIR_SEPARATOR_S "polygons-%u.csv", folder, i + 1);
    if (!esp_image_save(scene->picture, picture, error) ||
        !esp_table_save(scene->segments, sides, error))
      return FALSE;
  }
  return TRUE;
}
