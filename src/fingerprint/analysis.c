#include "fingerprint/analysis.h"

#include <math.h>

#include "fingerprint/classify.h"
#include "fingerprint/extract.h"
#include "fingerprint/pipeline.h"
#include "fingerprint/template-files.h"
#include "image/files.h"
#include "image/io.h"
#include "image/sketch.h"
#include "ops/minutiae.h"
#include "ops/singular.h"

#define PALENESS 0.45f
#define RING 3.5f
#define TAIL 14.0f
#define POINT_RADIUS 10.0f

static const EspTable *find_table(const EspAnalysis *analysis, const EspColumn *columns) {
  for (guint i = 0; i < analysis->results->len; i++) {
    const EspResult *result = analysis->results->pdata[i];
    if (result->table != NULL && result->table->columns == columns)
      return result->table;
  }
  return NULL;
}

EspImage *esp_analysis_get_picture(const EspAnalysis *analysis, const char *name) {
  for (guint i = 0; i < analysis->results->len; i++) {
    const EspResult *result = analysis->results->pdata[i];
    if (g_str_equal(result->name, name))
      return result->image;
  }
  return NULL;
}

static double measure_quality(const EspImage *map) {
  double sum = 0;
  double area = 0;
  for (gsize i = 0; i < esp_image_area(map); i++) {
    sum += CLAMP(map->pixels[i], 0, 1);
    area += map->pixels[i] > 0;
  }
  return 100 * sum / MAX(area, 1);
}

static void classify(EspAnalysis *analysis) {
  const EspImage *angle = esp_analysis_get_picture(analysis, ESP_PRINT_ANGLE);
  const EspImage *mask = esp_analysis_get_picture(analysis, ESP_PRINT_MASK);
  analysis->classified =
      analysis->points != NULL && angle != NULL &&
      (mask == NULL || (mask->width == angle->width && mask->height == angle->height)) &&
      esp_henry_classify(analysis->points, angle, mask, &analysis->henry);
}

EspAnalysis *esp_analysis_new(EspRunner *runner, const EspGraph *pipeline, EspImage *image,
                              GCancellable *cancellable, GError **error) {
  GPtrArray *results = esp_print_pipeline_find_minutiae(pipeline, error) != NULL
                           ? esp_evaluate_graph(runner, pipeline, image, cancellable, error)
                           : NULL;
  if (results == NULL)
    return NULL;
  EspAnalysis *analysis = g_new(EspAnalysis, 1);
  *analysis = (EspAnalysis){esp_image_ref(image), results, .quality = NAN};
  analysis->print = esp_extract_from_table(find_table(analysis, esp_minutiae_columns), image->width,
                                           image->height);
  if (analysis->print == NULL)
    return analysis;
  analysis->points = find_table(analysis, esp_singular_columns);
  classify(analysis);
  const EspImage *quality = esp_analysis_get_picture(analysis, ESP_PRINT_QUALITY);
  if (quality != NULL)
    analysis->quality = measure_quality(quality);
  return analysis;
}

void esp_analysis_free(EspAnalysis *analysis) {
  esp_image_unref(analysis->image);
  g_ptr_array_unref(analysis->results);
  g_clear_pointer(&analysis->print, esp_template_unref);
  g_free(analysis);
}

/* A line between two points, each given as a distance from `x`, `y` and an angle in degrees. */
static void draw_chord(EspImage *sketch, const EspPen *pen, float x, float y, const float near[2],
                       const float far[2]) {
  const float from = near[1] * (float)G_PI / 180;
  const float to = far[1] * (float)G_PI / 180;
  esp_sketch_line(sketch, pen, x + near[0] * cosf(from), y - near[0] * sinf(from),
                  x + far[0] * cosf(to), y - far[0] * sinf(to));
}

static void draw_point(EspImage *sketch, const double *cells) {
  static const EspPen pen = {{0, 0.62f, 0.45f}, 2.5f};
  const float x = (float)cells[ESP_SINGULAR_X];
  const float y = (float)cells[ESP_SINGULAR_Y];
  if (cells[ESP_SINGULAR_KIND] == ESP_CORE) {
    esp_sketch_ring(sketch, &pen, x, y, POINT_RADIUS);
    return;
  }
  for (guint side = 0; side < 3; side++) {
    const float angle = (float)cells[ESP_SINGULAR_DIRECTION] + 120 * (float)side;
    draw_chord(sketch, &pen, x, y, (const float[]){1.2f * POINT_RADIUS, angle},
               (const float[]){1.2f * POINT_RADIUS, angle + 120});
  }
}

/* The print with its minutiae, cores and deltas. */
static EspImage *draw_analysis(const EspAnalysis *analysis) {
  static const EspPen ending = {{0.84f, 0.25f, 0}, 1.5f};
  static const EspPen bifurcation = {{0, 0.35f, 0.85f}, 1.5f};
  EspImage *sketch = esp_sketch_new(analysis->image, PALENESS);
  for (guint row = 0; analysis->points != NULL && row < analysis->points->row_count; row++)
    draw_point(sketch, esp_table_row(analysis->points, row));
  for (guint i = 0; analysis->print != NULL && i < analysis->print->count; i++) {
    const EspMinutia *minutia = &analysis->print->minutiae[i];
    const EspPen *pen = minutia->kind == ESP_MINUTIA_ENDING ? &ending : &bifurcation;
    esp_sketch_ring(sketch, pen, (float)minutia->x, (float)minutia->y, RING);
    draw_chord(sketch, pen, (float)minutia->x, (float)minutia->y,
               (const float[]){RING, minutia->angle}, (const float[]){TAIL, minutia->angle});
  }
  return sketch;
}

static char *make_path(const char *folder, const char *name, const char *extension) {
  return g_strconcat(folder, G_DIR_SEPARATOR_S, name, extension, NULL);
}

static gboolean save_result(const EspResult *result, const char *folder, GError **error) {
  g_autofree char *path = make_path(folder, result->name, result->table != NULL ? ".csv" : ".png");
  if (result->table != NULL)
    return esp_table_save(result->table, path, error);
  return result->image == NULL || esp_image_save(result->image, path, error);
}

gboolean esp_analysis_save(const EspAnalysis *analysis, const char *folder, const char *stem,
                           GError **error) {
  gboolean ok = esp_files_make_folder(folder, error);
  for (guint i = 0; ok && i < analysis->results->len; i++)
    ok = save_result(analysis->results->pdata[i], folder, error);
  g_autoptr(EspImage) sketch = draw_analysis(analysis);
  g_autofree char *picture = make_path(folder, "minutiae", ".png");
  g_autofree char *iso = make_path(folder, stem, ".iso");
  g_autofree char *xyt = make_path(folder, stem, ".xyt");
  return ok && esp_image_save(sketch, picture, error) &&
         (analysis->print == NULL || (esp_template_save(analysis->print, iso, error) &&
                                      esp_template_save(analysis->print, xyt, error)));
}
