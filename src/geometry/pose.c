#include "geometry/pose.h"

#include <glib/gi18n-lib.h>

#include "geometry/pose-search.h"
#include "geometry/range-sidecar.h"
#include "image/files.h"
#include "text.h"

#define SAME_TURN 0.996  /* the cosine of 5° */
#define RIVAL_TURN 0.966 /* of 15° */
#define POOR_ERROR 0.35
#define CLOSE_ERRORS 0.02

/* Ever fewer poses are refined on ever more pixels. */
typedef struct {
  guint poses;
  guint side;
  double gates[3]; /* shares of the mesh's radius; one for each drawing, or 0 */
} Stage;

static const Stage stages[] = {
    {G_MAXUINT, 32, {0.2, 0.12}},
    {6, 64, {0.12, 0.07, 0.05}},
    {1, 200, {0.04, 0.02}},
};

typedef struct {
  EspRigid pose;
  EspPoseFit fit;
} Candidate;

static int compare_candidates(const void *a, const void *b) {
  const double first = ((const Candidate *)a)->fit.error;
  const double second = ((const Candidate *)b)->fit.error;
  return (first > second) - (first < second);
}

/* Keeps the first `most` that differ. */
static void thin_out(GArray *candidates, guint most, const EspMesh *mesh) {
  Candidate *all = (Candidate *)candidates->data;
  guint kept = 0;
  for (guint i = 0; i < candidates->len && kept < most; i++) {
    gboolean known = FALSE;
    for (guint k = 0; k < kept; k++) {
      const EspVec way = esp_vec_sub(esp_rigid_apply(&all[i].pose, mesh->centre),
                                     esp_rigid_apply(&all[k].pose, mesh->centre));
      known |= esp_rotations_cosine(&all[i].pose.rotation, &all[k].pose.rotation) > SAME_TURN &&
               esp_vec_length(way) < 0.1 * mesh->radius;
    }
    if (!known)
      all[kept++] = all[i];
  }
  g_array_set_size(candidates, kept);
}

static void find_rival(const GArray *candidates, EspPoseResult *result) {
  const Candidate *all = (const Candidate *)candidates->data;
  for (guint i = 1; i < candidates->len; i++) {
    if (esp_rotations_cosine(&all[i].pose.rotation, &all->pose.rotation) < RIVAL_TURN) {
      /* Relative to the best, whose error changes a little in the last stage. */
      result->rival_error = all[i].fit.error - all->fit.error;
      result->rival_degrees = esp_rotations_degrees(&all[i].pose.rotation, &all->pose.rotation);
      return;
    }
  }
}

static gboolean refine(const EspPoseModel *model, const EspSurfaces *surfaces, const GArray *poses,
                       EspPoseResult *result, GCancellable *cancellable, GError **error) {
  g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
  for (guint i = 0; i < poses->len; i++)
    g_array_append_vals(candidates, &(Candidate){g_array_index(poses, EspRigid, i)}, 1);
  for (const Stage *stage = stages; stage < stages + G_N_ELEMENTS(stages); stage++) {
    const EspMesh *mesh = stage->poses == 1 ? model->mesh : model->draft;
    if (stage->poses == 1)
      find_rival(candidates, result);
    thin_out(candidates, stage->poses, mesh);
    for (guint i = 0; i < candidates->len; i++) {
      if (g_cancellable_set_error_if_cancelled(cancellable, error))
        return FALSE;
      Candidate *candidate = &g_array_index(candidates, Candidate, i);
      for (guint k = 0; k < G_N_ELEMENTS(stage->gates) && stage->gates[k] > 0; k++)
        esp_pose_refine(mesh, surfaces, stage->side,
                        MAX(stage->gates[k] * mesh->radius, 5 * surfaces->noise), &candidate->pose);
      candidate->fit = esp_pose_judge(mesh, surfaces, stage->side, &candidate->pose);
    }
    g_array_sort(candidates, compare_candidates);
  }
  result->pose = g_array_index(candidates, Candidate, 0).pose;
  result->fit = g_array_index(candidates, Candidate, 0).fit;
  result->rival_error = MIN(result->rival_error + result->fit.error, 1);
  return TRUE;
}

static double take_lap(GTimer *timer) {
  const double seconds = g_timer_elapsed(timer, NULL);
  g_timer_start(timer);
  return seconds;
}

gboolean esp_pose_find(EspRunner *runner, const EspPoseModel *model, const EspRangeImage *range,
                       gboolean keep_planes, EspPoseResult *result, GCancellable *cancellable,
                       GError **error) {
  g_autoptr(GTimer) timer = g_timer_new();
  g_autoptr(EspSurfaces) surfaces = esp_surfaces_new(range, model, keep_planes, error);
  if (surfaces == NULL)
    return FALSE;
  *result = (EspPoseResult){.tolerance = esp_pose_get_tolerance(model->mesh, surfaces),
                            .noise = surfaces->noise,
                            .rival_error = 1,
                            .planes = surfaces->planes,
                            .places = surfaces->place_count,
                            .seconds.sorting = take_lap(timer)};
  g_autoptr(GArray) poses = esp_pose_search(runner, model, surfaces, cancellable, error);
  result->seconds.search = take_lap(timer);
  if (poses == NULL || !refine(model, surfaces, poses, result, cancellable, error))
    return FALSE;
  result->seconds.refinement = take_lap(timer);
  return TRUE;
}

GPtrArray *esp_pose_list_doubts(const EspPoseResult *result, const EspRangeImage *range) {
  GPtrArray *doubts = g_ptr_array_new_with_free_func(g_free);
  if (range->camera_assumed)
    g_ptr_array_add(doubts, g_strdup_printf(_("No camera is stated, so a field of view of %d° is "
                                              "assumed."),
                                            ESP_RANGE_FIELD_OF_VIEW));
  if (result->fit.error > POOR_ERROR)
    g_ptr_array_add(doubts, g_strdup(_("The mesh fits poorly, so the pose is probably wrong. Check "
                                       "the units and the camera, or narrow the search with a "
                                       "depth range or a mask.")));
  else if (result->rival_error < result->fit.error + CLOSE_ERRORS)
    g_ptr_array_add(doubts, g_strdup_printf(_("A pose that is turned by %.0f° fits about as well: "
                                              "what is seen of the object may be symmetric."),
                                            result->rival_degrees));
  return doubts;
}

void esp_pose_measure(const EspMesh *mesh, const EspRigid *pose, const EspRigid *truth,
                      double *degrees, double *distance) {
  /* The sine stays exact for small angles, even if the truth was written with few digits. */
  const EspMat turn = esp_mat_multiply(pose->rotation, esp_mat_transpose(truth->rotation));
  const EspVec *r = turn.rows;
  const double sine =
      esp_vec_length((EspVec){r[2].y - r[1].z, r[0].z - r[2].x, r[1].x - r[0].y}) / 2;
  *degrees = atan2(sine, esp_rotations_cosine(&pose->rotation, &truth->rotation)) * 180 / G_PI;
  *distance =
      esp_vec_distance(esp_rigid_apply(pose, mesh->centre), esp_rigid_apply(truth, mesh->centre));
}

char *esp_pose_describe_motion(const EspPoseResult *result, const EspRangeImage *range) {
  g_autofree char *unit = esp_unit_to_text(range->mesh_unit);
  GString *text = g_string_new(_("Rotation\n"));
  for (guint i = 0; i < 3; i++) {
    const EspVec row = result->pose.rotation.rows[i];
    g_string_append_printf(text, "%9.5f %9.5f %9.5f\n", row.x, row.y, row.z);
  }
  const EspVec t = result->pose.translation;
  const int decimals = CLAMP(5 - (int)log10(MAX(esp_vec_length(t), 1)), 0, 5);
  g_string_append_printf(text, _("Translation (%s)\n"), unit);
  g_string_append_printf(text, "%9.*f %9.*f %9.*f\n", decimals, t.x, decimals, t.y, decimals, t.z);
  return g_string_free(text, FALSE);
}

char *esp_pose_describe_fit(const EspPoseResult *result, const EspMesh *mesh,
                            const EspRangeImage *range) {
  const EspPoseFit *fit = &result->fit;
  const double millimetres = range->mesh_unit * 1000;
  GString *text = g_string_new(NULL);
  g_string_append_printf(text, _("Error: %.3f\nResidual: %.3g mm RMS\n"), fit->error,
                         fit->rms * millimetres);
  g_string_append_printf(
      text,
      _("Model: %.0f%% matched, %.0f%% hidden, %.0f%% without reading, %.0f%% seen through\n"),
      100 * fit->matched, 100 * fit->hidden, 100 * fit->missing, 100 * fit->contradicted);
  if (range->has_truth) {
    double degrees = 0;
    double distance = 0;
    esp_pose_measure(mesh, &result->pose, &range->truth, &degrees, &distance);
    g_string_append_printf(text, _("From the true pose: %.2f° and %.3g mm\n"), degrees,
                           distance * millimetres);
  }
  return g_string_free(text, FALSE);
}

gboolean esp_pose_save(const EspPoseResult *result, const EspRangeImage *range, const char *path,
                       GError **error) {
  g_autofree char *number = esp_text_from_float((float)result->fit.error);
  g_autofree char *more = g_strconcat(",\n  \"error\": ", number, NULL);
  g_autofree char *text = esp_sidecar_to_text(range, NULL, &result->pose, more);
  return esp_files_write(path, text, strlen(text), error);
}
