#include "pose/pose-job.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "errors.h"
#include "geometry/range-sidecar.h"
#include "image/files.h"
#include "image/io.h"
#include "model/render.h"

static char *make_stamp(const char *path) {
  GStatBuf facts;
  if (g_stat(path, &facts) != 0)
    return NULL;
  return g_strdup_printf("%lld %lld.%ld %s", (long long)facts.st_size,
                         (long long)facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec, path);
}

static gboolean ensure_model(EspPoseJob *job, const EspLoading *loading, GError **error) {
  if (job->mesh == NULL)
    job->mesh = esp_range_image_find_mesh(job->image);
  if (job->mesh == NULL) {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_VALUE,
                        _("Choose the mesh to look for, an OBJ or PLY file."));
    return FALSE;
  }
  g_autofree char *known = job->stamp;
  job->stamp = make_stamp(job->mesh);
  if (known != NULL && g_strcmp0(known, job->stamp) == 0)
    return TRUE;
  g_clear_pointer(&job->model, esp_pose_model_unref);
  EspMesh *mesh = esp_mesh_load(job->mesh, error);
  job->model = mesh != NULL ? esp_pose_model_new(mesh, ESP_POSE_VIEWS, loading, error) : NULL;
  return job->model != NULL;
}

gboolean esp_pose_job_run(gpointer data, EspRunner *runner, const EspLoading *loading,
                          GError **error) {
  EspPoseJob *job = data;
  job->options.mask = job->mask;
  job->range = esp_range_image_load(job->image, &job->options, error);
  if (job->range == NULL || !ensure_model(job, loading, error) ||
      !esp_loading_step(loading, _("Searching"), 0, 0, error) ||
      !esp_pose_find(runner, job->model, job->range, job->keep_planes, &job->result,
                     loading->cancellable, error))
    return FALSE;
  job->pictures = esp_pose_draw(job->model->mesh, job->range, &job->result);
  job->overlay = esp_render_picture(job->pictures.overlay, (EspRange){0, 1});
  job->residual = esp_render_picture(job->pictures.residual, (EspRange){0, 1});
  return TRUE;
}

void esp_pose_job_clear(gpointer data) {
  EspPoseJob *job = data;
  g_free(job->image);
  g_free(job->mesh);
  g_free(job->mask);
  g_free(job->stamp);
  g_clear_pointer(&job->model, esp_pose_model_unref);
  g_clear_pointer(&job->range, esp_range_image_free);
  esp_pose_pictures_clear(&job->pictures);
  g_clear_object(&job->overlay);
  g_clear_object(&job->residual);
}

static gboolean spare_inputs(const EspPoseJob *job, const char *path, GError **error) {
  g_autofree char *target = esp_files_identity(path);
  g_autofree char *sidecar = esp_sidecar_locate(job->image);
  const char *inputs[] = {job->image, job->mesh, job->mask, sidecar};
  for (gsize i = 0; target != NULL && i < G_N_ELEMENTS(inputs); i++) {
    g_autofree char *input = inputs[i] != NULL ? esp_files_identity(inputs[i]) : NULL;
    if (g_strcmp0(input, target) == 0) {
      g_set_error_literal(error, ESP_ERROR, ESP_ERROR_VALUE,
                          _("The pose was found from that file; choose another name"));
      return FALSE;
    }
  }
  return TRUE;
}

char *esp_pose_job_write_pose(gconstpointer data, const char *path, GError **error) {
  const EspPoseJob *job = data;
  return spare_inputs(job, path, error) && esp_pose_save(&job->result, job->range, path, error)
             ? g_strdup(path)
             : NULL;
}

char *esp_pose_job_write_overlay(gconstpointer data, const char *path, GError **error) {
  const EspPoseJob *job = data;
  return spare_inputs(job, path, error) && esp_image_save(job->pictures.overlay, path, error)
             ? g_strdup(path)
             : NULL;
}

char *esp_pose_job_write_residual(gconstpointer data, const char *path, GError **error) {
  const EspPoseJob *job = data;
  return spare_inputs(job, path, error) && esp_pose_save_residual(&job->pictures, path, error)
             ? g_strdup(path)
             : NULL;
}
