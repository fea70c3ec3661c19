#include "geometry/depths.h"

#include <glib/gi18n-lib.h>

#include "cl/geometry/sweep.h"
#include "graph/lower.h"

G_STATIC_ASSERT(ESP_MAX_NEIGHBOURS == ESP_SWEEP_NEIGHBOURS);

#define LEAST_DEVIATION (1.5f / 255) /* of a window that has texture */

/* Pixels times planes that are computed between two looks at the cancellable. */
#define CPU_BATCH 3e7
#define GPU_BATCH 6e8

/* Each finer sweep's positions: how many, and how far apart. */
static const struct {
  guint count;
  float step;
} refinements[] = {{7, 0.6f}, {5, 0.4f}, {3, 0.3f}};

typedef struct {
  EspRunner *runner;
  const EspViews *views;
  const EspOutlook *outlooks;
  const EspStereoOptions *options;
  GCancellable *cancellable;
  double batch;
  EspPlan *plan;
  const EspStep *lumas;
} Sweeper;

static void store_row(float *row, EspVec v) {
  row[0] = (float)v.x;
  row[1] = (float)v.y;
  row[2] = (float)v.z;
}

static EspSweepNeighbour describe_neighbour(const EspCamera *camera, const EspCamera *other,
                                            guint image) {
  EspSweepNeighbour neighbour = {image};
  const EspMat warp = esp_mat_multiply(esp_mat_multiply(other->intrinsics, other->rotation),
                                       esp_camera_get_rays(camera));
  float epipole[3];
  store_row(epipole, esp_camera_apply(other, esp_camera_get_centre(camera)));
  for (guint r = 0; r < 3; r++) {
    store_row(neighbour.warp[r], warp.rows[r]);
    neighbour.warp[r][3] = epipole[r];
  }
  return neighbour;
}

static EspSweep describe_view(const Sweeper *sweeper, guint index) {
  const EspView *view = esp_views_get(sweeper->views, index);
  const EspOutlook *outlook = &sweeper->outlooks[index];
  const float deviation = LEAST_DEVIATION * view->image->white;
  EspSweep sweep = {index, MIN(outlook->partner_count, sweeper->options->neighbours),
                    (float)outlook->farthest, (float)outlook->spacing, deviation * deviation};
  const EspMat rays = esp_camera_get_rays(&view->camera);
  for (guint r = 0; r < 3; r++)
    store_row(sweep.rays[r], rays.rows[r]);
  const EspVec centre = esp_camera_get_centre(&view->camera);
  store_row(sweep.low, esp_vec_sub(sweeper->options->bounds.low, centre));
  store_row(sweep.high, esp_vec_sub(sweeper->options->bounds.high, centre));
  for (guint n = 0; n < sweep.neighbour_count; n++)
    sweep.neighbours[n] = describe_neighbour(
        &view->camera, &esp_views_get(sweeper->views, outlook->partners[n])->camera,
        outlook->partners[n]);
  return sweep;
}

static const EspShape *list_blocks(EspPlan *plan, const EspImage *image) {
  const guint across = (image->width - 1) / ESP_SWEEP_INNER + 1;
  const guint down = (image->height - 1) / ESP_SWEEP_INNER + 1;
  return esp_plan_make_shape(plan, across * down, 1, 1);
}

/* The planes are cut into runs by the photo's size alone, so that every device finds one map. */
static const EspStep *plan_view(const Sweeper *sweeper, guint index, GError **error) {
  static const EspKernel sweep_kernel = {"geometry/sweep.cl", "sweep_depths", ESP_SPREAD_GROUPS,
                                         ESP_EXTENT_STACK};
  static const EspKernel smooth_kernel = {"geometry/surface.cl", "smooth_surface",
                                          ESP_SPREAD_GROUPS, ESP_EXTENT_STACK};
  const EspImage *image = esp_views_get(sweeper->views, index)->image;
  const guint area = (guint)esp_image_area(image);
  const EspSweep sweep = describe_view(sweeper, index);
  EspStep step = {&sweep_kernel,
                  {sweeper->lumas},
                  .table = &sweep,
                  .table_length = sizeof sweep / sizeof(guint32),
                  .shape = list_blocks(sweeper->plan, image),
                  .words = 2 * area};
  const guint planes = sweeper->outlooks[index].planes;
  const guint run = (guint)MAX(2 * CPU_BATCH / area, 16);
  const EspStep *map = NULL;
  for (guint first = 0; first < planes; first += run) {
    if (map != NULL && !esp_runner_compute(sweeper->runner, &map, 1, sweeper->cancellable, error))
      return NULL;
    step.inputs[2] = map;
    step.arguments[0].value = (float)first;
    step.arguments[1].value = 1;
    step.arguments[2].value = (float)MIN(run, planes - first);
    step.transient = first + run >= planes;
    map = esp_plan_add(sweeper->plan, &step);
  }
  step.inputs[2] = NULL;
  for (gsize i = 0; i < G_N_ELEMENTS(refinements); i++) {
    step.inputs[1] = ESP_STEP(sweeper->plan, &smooth_kernel, .inputs = {map},
                              .arguments = {{(float)image->width}, {(float)image->height}},
                              .shape = step.shape, .words = area, .transient = TRUE);
    step.arguments[0].value = -0.5f * (float)(refinements[i].count - 1) * refinements[i].step;
    step.arguments[1].value = refinements[i].step;
    step.arguments[2].value = (float)refinements[i].count;
    step.transient = i + 1 < G_N_ELEMENTS(refinements);
    map = esp_plan_add(sweeper->plan, &step);
  }
  return map;
}

static gboolean fetch_map(const Sweeper *sweeper, guint index, const EspStep *map,
                          const EspStereo *stereo, GError **error) {
  g_autofree float *words = g_new(float, esp_step_words(map));
  if (!esp_runner_fetch(sweeper->runner, &map, 1, (void *[]){words}, sweeper->cancellable, error))
    return FALSE;
  const EspOutlook *outlook = &sweeper->outlooks[index];
  const EspImage *depths = stereo->depths->pdata[index];
  const EspImage *scores = stereo->confidences->pdata[index];
  const gsize area = esp_image_area(depths);
  for (gsize i = 0; i < area; i++) {
    const double inverse = outlook->farthest + words[i] * outlook->spacing;
    if (words[area + i] >= sweeper->options->least_score && inverse > 0) {
      depths->pixels[i] = (float)(1 / inverse);
      scores->pixels[i] = MIN(words[area + i], 1);
    }
  }
  return TRUE;
}

/* Takes the views from `*next` on, as many as make a batch. */
static gboolean run_batch(const Sweeper *sweeper, guint *next, EspStereo *stereo, GError **error) {
  g_autoptr(GTimer) timer = g_timer_new();
  g_autoptr(GPtrArray) maps = g_ptr_array_new();
  const guint first = *next;
  for (double work = 0; *next < sweeper->views->views->len && work < sweeper->batch; ++*next) {
    const EspOutlook *outlook = &sweeper->outlooks[*next];
    if (outlook->partner_count == 0)
      continue;
    const EspStep *map = plan_view(sweeper, *next, error);
    if (map == NULL)
      return FALSE;
    g_ptr_array_add(maps, (gpointer)map);
    work += (double)esp_image_area(stereo->depths->pdata[*next]) * (outlook->planes + 20);
  }
  if (!esp_runner_compute(sweeper->runner, (const EspStep *const *)maps->pdata, maps->len,
                          sweeper->cancellable, error))
    return FALSE;
  stereo->depth_seconds += g_timer_elapsed(timer, NULL);
  for (guint i = first, done = 0; i < *next; i++)
    if (sweeper->outlooks[i].partner_count > 0 &&
        !fetch_map(sweeper, i, maps->pdata[done++], stereo, error))
      return FALSE;
  return TRUE;
}

static EspImage *make_map(const EspImage *photo) {
  EspImage *map = esp_image_new(photo->width, photo->height, 1);
  map->depth = 32;
  return map;
}

gboolean esp_depths_find(EspRunner *runner, const EspViews *views, const EspOutlook *outlooks,
                         const EspStereoOptions *options, const EspLoading *loading,
                         EspStereo *stereo, GError **error) {
  g_autoptr(EspStack) stack = esp_stack_new();
  for (guint i = 0; i < views->views->len; i++) {
    EspImage *photo = esp_views_get(views, i)->image;
    esp_stack_append(stack, photo);
    g_ptr_array_add(stereo->depths, make_map(photo));
    g_ptr_array_add(stereo->confidences, make_map(photo));
  }
  g_autoptr(EspPlan) plan = esp_plan_new();
  const EspSignal photos = esp_lower_input(plan, stack);
  const gboolean on_cpu = esp_runner_is_on_cpu(runner);
  const Sweeper sweeper = {runner,
                           views,
                           outlooks,
                           options,
                           loading->cancellable,
                           on_cpu ? CPU_BATCH : GPU_BATCH,
                           plan,
                           esp_lower_luma(plan, &photos, error)};
  gboolean ok = sweeper.lumas != NULL;
  for (guint next = 0; ok && next < views->views->len;)
    ok = esp_loading_step(loading, _("Finding depths"), next, views->views->len, error) &&
         run_batch(&sweeper, &next, stereo, error);
  return ok;
}
