#include "geometry/pose-surfaces.h"

#include <glib/gi18n-lib.h>

#include "errors.h"
#include "order.h"
#include "random.h"

#define SAMPLES 3000
#define MOST_PLANES 4
#define PLANE_TRIALS 100
#define PLANE_AREA 1.5 /* times the mesh's largest outline */
#define LEAST_AREA 0.1 /* of a surface that is worth a search, times the mean outline */
#define FEWEST_READINGS 30
#define FEWEST_PIXELS 8 /* across the mesh */

/* These are shares of the mesh's radius. */
#define PLANE_THICKNESS 0.03
#define JUMP 0.05
#define SAME_PLACE 0.2

typedef struct {
  EspVec point;
  double area; /* that it stands for, as seen from the camera */
  gsize pixel;
} Sample;

typedef struct {
  guint32 label;
  double area;
  EspVec centroid;
} Patch;

static gsize count_labelled(const EspSurfaces *surfaces) {
  gsize count = 0;
  for (gsize i = 0; i < esp_image_area(surfaces->range->depths); i++)
    count += surfaces->labels[i] != 0;
  return count;
}

/* A grid of the readings that may still be the object. */
static GArray *take_samples(const EspSurfaces *surfaces) {
  const EspImage *depths = surfaces->range->depths;
  const EspPinhole *camera = &surfaces->range->camera;
  const guint stride = (guint)sqrt((double)count_labelled(surfaces) / SAMPLES) + 1;
  GArray *samples = g_array_new(FALSE, FALSE, sizeof(Sample));
  for (guint y = 0; y < depths->height; y += stride) {
    for (guint x = 0; x < depths->width; x += stride) {
      const gsize at = (gsize)y * depths->width + x;
      if (surfaces->labels[at] == 0)
        continue;
      const double side = (double)depths->pixels[at] * stride;
      const Sample sample = {esp_pinhole_lift(camera, x, y, depths->pixels[at]),
                             side * side / (camera->fx * camera->fy), at};
      g_array_append_val(samples, sample);
    }
  }
  return samples;
}

/* From the median second difference along rows, which is 0.6745 √6 deviations. */
static double estimate_noise(const EspSurfaces *surfaces, const GArray *samples) {
  const EspImage *depths = surfaces->range->depths;
  g_autoptr(GArray) bends = g_array_new(FALSE, FALSE, sizeof(float));
  for (guint i = 0; i < samples->len; i++) {
    const gsize at = g_array_index(samples, Sample, i).pixel;
    if (at % depths->width + 2 >= depths->width || surfaces->labels[at + 1] == 0 ||
        surfaces->labels[at + 2] == 0)
      continue;
    const float *row = depths->pixels + at;
    g_array_append_vals(bends, &(float){fabsf(row[0] - 2 * row[1] + row[2])}, 1);
  }
  g_array_sort(bends, esp_compare_floats);
  return bends->len > 0 ? g_array_index(bends, float, bends->len / 2) / 1.652 : 0;
}

/* A plane is the vector whose dot product with its points is 1. Returns the area within `thickness`
 * of it, and fits it anew to that. */
static double fit_plane(const GArray *samples, guint stride, double thickness, EspVec *plane) {
  const double limit = thickness * esp_vec_length(*plane);
  EspMat moments = {0};
  EspVec sum = {0};
  double area = 0;
  for (guint i = 0; i < samples->len; i += stride) {
    const Sample *sample = &g_array_index(samples, Sample, i);
    if (!(fabs(esp_vec_dot(*plane, sample->point) - 1) < limit))
      continue;
    /* Fitting 1 / depth to the ray keeps the noise on one side of the equation. */
    const EspVec ray = esp_vec_scale(sample->point, 1 / sample->point.z);
    moments.rows[0] = esp_vec_add(moments.rows[0], esp_vec_scale(ray, ray.x));
    moments.rows[1] = esp_vec_add(moments.rows[1], esp_vec_scale(ray, ray.y));
    moments.rows[2] = esp_vec_add(moments.rows[2], ray);
    sum = esp_vec_add(sum, esp_vec_scale(ray, 1 / sample->point.z));
    area += sample->area * stride;
  }
  if (esp_mat_determinant(moments) > 1e-12)
    *plane = esp_mat_apply(esp_mat_invert(moments), sum);
  return area;
}

/* RANSAC. Returns the area of the largest plane. */
static double find_plane(const GArray *samples, double thickness, EspVec *best) {
  EspRandom random = {samples->len};
  double largest = 0;
  for (guint trial = 0; trial < PLANE_TRIALS; trial++) {
    EspMat points;
    for (guint k = 0; k < 3; k++)
      points.rows[k] =
          g_array_index(samples, Sample, esp_random_below(&random, samples->len)).point;
    if (esp_mat_determinant(points) == 0)
      continue;
    EspVec plane = esp_mat_apply(esp_mat_invert(points), (EspVec){1, 1, 1});
    const double area = fit_plane(samples, 7, thickness, &plane);
    if (area > largest) {
      largest = area;
      *best = plane;
    }
  }
  for (guint round = 0; largest > 0 && round < 3; round++)
    largest = fit_plane(samples, 1, thickness, best);
  return largest;
}

static gboolean remove_plane(EspSurfaces *surfaces, const EspPoseModel *model,
                             const GArray *samples) {
  const double thickness = MAX(3.5 * surfaces->noise, PLANE_THICKNESS * model->mesh->radius);
  double total = 0;
  for (guint i = 0; i < samples->len; i++)
    total += g_array_index(samples, Sample, i).area;
  const double least = PLANE_AREA * model->largest_area;
  EspVec plane = {0};
  if (total <= least || find_plane(samples, thickness, &plane) <= least)
    return FALSE;
  const EspImage *depths = surfaces->range->depths;
  const EspPinhole *camera = &surfaces->range->camera;
  const double limit = thickness * esp_vec_length(plane);
  const double slope = plane.x / camera->fx;
  for (guint y = 0; y < depths->height; y++) {
    const double start = esp_vec_dot(plane, esp_pinhole_lift(camera, 0, y, 1));
    for (gsize x = 0, at = (gsize)y * depths->width; x < depths->width; x++, at++)
      if (fabs((start + slope * (double)x) * depths->pixels[at] - 1) < limit)
        surfaces->labels[at] = 0;
  }
  return TRUE;
}

/* Floods from each pixel that still has the label 1, and then takes 1 from all. */
static void label_surfaces(EspSurfaces *surfaces, double radius) {
  const EspImage *depths = surfaces->range->depths;
  const gsize area = esp_image_area(depths);
  const gsize width = depths->width;
  const double jump = JUMP * radius + 4 * surfaces->noise;
  const double slope = 3 * esp_pinhole_footprint(&surfaces->range->camera, 1);
  guint32 *labels = surfaces->labels;
  g_autofree guint32 *pending = g_new(guint32, area);
  surfaces->count = 1;
  for (gsize first = 0; first < area; first++) {
    if (labels[first] != 1)
      continue;
    labels[first] = ++surfaces->count;
    pending[0] = (guint32)first;
    for (gsize waiting = 1; waiting > 0;) {
      const gsize at = pending[--waiting];
      const gsize beside[] = {at % width > 0 ? at - 1 : at, at % width + 1 < width ? at + 1 : at,
                              at >= width ? at - width : at, at + width < area ? at + width : at};
      for (guint k = 0; k < 4; k++) {
        if (labels[beside[k]] == 1 && fabsf(depths->pixels[beside[k]] - depths->pixels[at]) <
                                          jump + slope * depths->pixels[at]) {
          labels[beside[k]] = surfaces->count;
          pending[waiting++] = (guint32)beside[k];
        }
      }
    }
  }
  for (gsize i = 0; i < area; i++)
    labels[i] -= labels[i] > 0;
}

static gboolean is_near_place(const EspSurfaces *surfaces, EspVec point, double distance) {
  for (guint i = 0; i < surfaces->place_count; i++)
    if (esp_vec_distance(surfaces->places[i], point) < distance)
      return TRUE;
  return FALSE;
}

static void add_place(EspSurfaces *surfaces, EspVec place, double radius) {
  if (surfaces->place_count < ESP_POSE_MOST_PLACES &&
      !is_near_place(surfaces, place, SAME_PLACE * radius))
    surfaces->places[surfaces->place_count++] = place;
}

/* Mean shift, which gathers the pieces of an object that something has cut apart. */
static EspVec settle(const GArray *samples, EspVec place, double reach) {
  for (guint round = 0; round < 4; round++) {
    EspVec sum = {0};
    double area = 0;
    for (guint i = 0; i < samples->len; i++) {
      const Sample *sample = &g_array_index(samples, Sample, i);
      const EspVec way = esp_vec_sub(sample->point, place);
      if (esp_vec_dot(way, way) < reach * reach) {
        sum = esp_vec_add(sum, esp_vec_scale(sample->point, sample->area));
        area += sample->area;
      }
    }
    place = area > 0 ? esp_vec_scale(sum, 1 / area) : place;
  }
  return place;
}

static int compare_patches(const void *a, const void *b) {
  const Patch *first = a;
  const Patch *second = b;
  if (first->area != second->area)
    return first->area < second->area ? 1 : -1;
  return (first->label > second->label) - (first->label < second->label);
}

/* The largest first. */
static GArray *list_patches(const EspSurfaces *surfaces, const GArray *samples, double least) {
  g_autofree Patch *all = g_new0(Patch, surfaces->count);
  double largest = 0;
  for (guint i = 0; i < samples->len; i++) {
    const Sample *sample = &g_array_index(samples, Sample, i);
    Patch *patch = &all[surfaces->labels[sample->pixel]];
    patch->area += sample->area;
    patch->centroid = esp_vec_add(patch->centroid, esp_vec_scale(sample->point, sample->area));
    largest = MAX(largest, patch->area);
  }
  GArray *patches = g_array_new(FALSE, FALSE, sizeof(Patch));
  for (guint32 label = 1; label < surfaces->count; label++) {
    const double area = all[label].area;
    if (area > 0 && area >= MIN(least, largest))
      g_array_append_vals(patches,
                          &(Patch){label, area, esp_vec_scale(all[label].centroid, 1 / area)}, 1);
  }
  g_array_sort(patches, compare_patches);
  return patches;
}

/* Surfaces that could be the object come first. Then those that are larger, where it may touch
 * something else, are covered with places. */
static void find_places(EspSurfaces *surfaces, const EspPoseModel *model, const GArray *samples) {
  const double radius = model->mesh->radius;
  g_autoptr(GArray) patches = list_patches(surfaces, samples, LEAST_AREA * model->mean_area);
  for (guint p = 0; p < patches->len; p++) {
    const Patch *patch = &g_array_index(patches, Patch, p);
    if (patch->area > 2 * model->largest_area)
      continue;
    add_place(surfaces, settle(samples, patch->centroid, 1.1 * radius), radius);
    add_place(surfaces, patch->centroid, radius);
  }
  for (guint p = 0; p < patches->len; p++) {
    const Patch *patch = &g_array_index(patches, Patch, p);
    for (guint i = 0; patch->area > 1.2 * model->largest_area && i < samples->len; i += 16) {
      const Sample *sample = &g_array_index(samples, Sample, i);
      if (surfaces->labels[sample->pixel] == patch->label &&
          surfaces->place_count < ESP_POSE_MOST_PLACES &&
          !is_near_place(surfaces, sample->point, radius))
        add_place(surfaces, settle(samples, sample->point, 0.7 * radius), radius);
    }
  }
  if (surfaces->place_count == 0)
    add_place(surfaces, g_array_index(patches, Patch, 0).centroid, radius);
}

/* Wrong units are off by a factor of 10 or more. */
static gboolean check_scale(const EspSurfaces *surfaces, const EspPoseModel *model,
                            const GArray *samples, GError **error) {
  double nearest = INFINITY;
  double farthest = 0;
  double area = 0;
  for (guint i = 0; i < samples->len; i++) {
    const Sample *sample = &g_array_index(samples, Sample, i);
    nearest = MIN(nearest, sample->point.z);
    farthest = MAX(farthest, sample->point.z);
    area += sample->area;
  }
  const double size = 2 * model->mesh->radius;
  const gboolean tiny =
      size < FEWEST_PIXELS * esp_pinhole_footprint(&surfaces->range->camera, nearest);
  if (!tiny && area > 0.02 * model->mean_area)
    return TRUE;
  const double metres = surfaces->range->mesh_unit;
  g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
              tiny ? _("The mesh is %.3g m across, too small to be seen at depths of %.3g to %.3g "
                       "m; check the units of the mesh and of the depths")
                   : _("The mesh is %.3g m across, far larger than all that is seen at depths of "
                       "%.3g to %.3g m; check the units of the mesh and of the depths"),
              size * metres, nearest * metres, farthest * metres);
  return FALSE;
}

EspSurfaces *esp_surfaces_new(const EspRangeImage *range, const EspPoseModel *model,
                              gboolean keep_planes, GError **error) {
  const gsize area = esp_image_area(range->depths);
  g_autoptr(EspSurfaces) surfaces = g_new(EspSurfaces, 1);
  *surfaces = (EspSurfaces){range, g_new(guint32, area)};
  for (gsize i = 0; i < area; i++)
    surfaces->labels[i] =
        range->depths->pixels[i] > 0 && (range->excluded == NULL || !range->excluded[i]);
  for (;; surfaces->planes++) {
    g_autoptr(GArray) samples = take_samples(surfaces);
    if (samples->len < FEWEST_READINGS) {
      g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
                  surfaces->planes > 0
                      ? _("Apart from planes that are larger than the mesh, the range image has "
                          "fewer than %d readings; check the units, or keep the planes")
                      : _("The range image has fewer than %d readings that could be the object"),
                  FEWEST_READINGS);
      return NULL;
    }
    if (surfaces->planes == 0 && !check_scale(surfaces, model, samples, error))
      return NULL;
    surfaces->noise = estimate_noise(surfaces, samples);
    if (keep_planes || surfaces->planes == MOST_PLANES || !remove_plane(surfaces, model, samples)) {
      label_surfaces(surfaces, model->mesh->radius);
      find_places(surfaces, model, samples);
      return g_steal_pointer(&surfaces);
    }
  }
}

void esp_surfaces_free(EspSurfaces *surfaces) {
  g_free(surfaces->labels);
  g_free(surfaces);
}
