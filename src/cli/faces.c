#include "cli/faces.h"

#include <glib/gi18n.h>

#include "cli/layout.h"
#include "cli/pipelines.h"
#include "cli/progress.h"
#include "face/looks.h"
#include "image/files.h"
#include "image/io.h"
#include "text.h"

static gboolean read_size(const char *text, EspAlbumOptions *reading, GError **error) {
  return text == NULL || esp_album_parse_size(text, reading) ||
         esp_cli_wrong_call(
             error, _("--size takes a size such as 92x112, with sides from %d to %d, not “%s”"),
             ESP_MIN_FACE_SIDE, ESP_MAX_FACE_SIDE, text);
}

static gboolean read_framing(const EspFaceArguments *given, EspFraming *framing, GError **error) {
  if (given->box != NULL && given->eyes != NULL)
    return esp_cli_wrong_call(error, _("Choose one of --eyes and --box"));
  if ((given->box != NULL && !esp_framing_parse(ESP_FRAMING_BOX, given->box, framing, error)) ||
      (given->eyes != NULL && !esp_framing_parse(ESP_FRAMING_EYES, given->eyes, framing, error)))
    return esp_cli_blame_call(error);
  return TRUE;
}

gboolean esp_face_job_init(EspFaceJob *job, const EspFaceArguments *given, GError **error) {
  job->loading = (EspLoading){esp_cli_catch_interrupt(), esp_cli_show_loading, g_timer_new()};
  if (given->method != NULL && !esp_face_method_parse(given->method, &job->options.method, error))
    return esp_cli_blame_call(error);
  guint64 components = 0;
  if (!esp_cli_parse_whole("--components", given->components, 1, ESP_MAX_COMPONENTS, &components,
                           error) ||
      !read_size(given->size, &job->reading, error) ||
      !read_framing(given, &job->reading.framing, error))
    return FALSE;
  job->options.components = (guint)components;
  job->threshold = -1;
  if (given->threshold != NULL &&
      (!esp_text_to_float(given->threshold, &job->threshold) || job->threshold < 0))
    return esp_cli_wrong_call(error, _("A threshold is a distance of 0 or more, not “%s”"),
                              given->threshold);
  if (given->pipeline != NULL)
    job->options.pipeline = job->pipeline = esp_cli_load_pipeline(given->pipeline, NULL, error);
  return (given->pipeline == NULL || job->pipeline != NULL) &&
         (given->pictures == NULL || esp_files_check_folder(given->pictures, error));
}

void esp_face_job_clear(EspFaceJob *job) {
  g_clear_pointer(&job->pipeline, esp_graph_free);
  g_clear_pointer(&job->loading.user_data, g_timer_destroy);
  g_clear_pointer(&job->album, esp_album_free);
  g_clear_pointer(&job->runner, esp_runner_free);
}

gboolean esp_face_job_open(EspFaceJob *job, const EspInvocation *invocation, GError **error) {
  job->album = esp_album_load(invocation->arguments[0], &job->reading, &job->loading, error);
  if (job->album == NULL)
    return FALSE;
  esp_progress_say_all(job->album->notes);
  job->runner = esp_cli_open_runner(invocation, error);
  return job->runner != NULL;
}

void esp_cli_add_album(EspJson *json, const EspAlbum *album, const GPtrArray *notes) {
  esp_json_add_count(json, "people", album->people->len);
  esp_json_add_count(json, "images", album->faces->len);
  esp_json_add_count(json, "width", album->width);
  esp_json_add_count(json, "height", album->height);
  g_autoptr(GPtrArray) all = g_ptr_array_new();
  g_ptr_array_extend(all, album->notes, NULL, NULL);
  for (guint i = 0; notes != NULL && i < notes->len; i++)
    g_ptr_array_add(all, notes->pdata[i]);
  esp_json_add_texts(json, "notes", all);
}

static guint *count_faces(const EspAlbum *album) {
  guint *counts = g_new0(guint, album->people->len);
  for (guint i = 0; i < album->faces->len; i++)
    counts[esp_album_face(album, i)->person]++;
  return counts;
}

static void add_model(EspJson *json, const EspFaceModel *model) {
  esp_json_add_text(json, "method", esp_face_method_name(model->method));
  esp_cli_add_album(json, model->album, model->notes);
  esp_json_add_count(json, "components", model->embedding.space.count);
  esp_json_add_number(json, "threshold", model->threshold);
  esp_json_add_number(json, "calibrated_threshold", model->calibrated);
  esp_json_add_number(json, "explained", esp_face_get_explained(model, model->looks.count));
  esp_json_begin_list(json, "eigenvalues");
  for (guint i = 0; i < model->looks.count; i++)
    esp_json_add_number(json, NULL, esp_face_get_eigenvalue(model, i));
  esp_json_end(json);
  g_autofree guint *counts = count_faces(model->album);
  esp_json_begin_list(json, "gallery");
  for (guint i = 0; i < model->album->people->len; i++) {
    esp_json_begin_object(json, NULL);
    esp_json_add_text(json, "person", model->album->people->pdata[i]);
    esp_json_add_count(json, "images", counts[i]);
    esp_json_end(json);
  }
  esp_json_end(json);
}

static void print_model(const EspFaceModel *model, const char *path, gboolean with_people) {
  const EspAlbum *album = model->album;
  g_autofree char *name = g_filename_display_name(path);
  g_autoptr(GString) fields = g_string_new(NULL);
  g_string_append_printf(fields, _("Model:       %s\n"), name);
  g_string_append_printf(fields, _("Method:      %s\n"), esp_face_method_label(model->method));
  g_string_append_printf(fields, _("Components:  %u\n"), model->embedding.space.count);
  if (model->threshold == model->calibrated)
    g_string_append_printf(fields, _("Threshold:   %.4g\n"), model->threshold);
  else
    g_string_append_printf(fields, _("Threshold:   %.4g, calibrated as %.4g\n"), model->threshold,
                           model->calibrated);
  g_string_append_printf(fields, _("Faces:       %u, of %u×%u pixels\n"), album->faces->len,
                         album->width, album->height);
  g_string_append_printf(fields, _("People:      %u\n"), album->people->len);
  esp_layout_print_fields(fields->str);
  g_autofree guint *counts = count_faces(album);
  for (guint i = 0; with_people && i < album->people->len; i++)
    g_print(ngettext("  %s: %u face\n", "  %s: %u faces\n", counts[i]),
            (const char *)album->people->pdata[i], counts[i]);
}

void esp_cli_report_model(const EspInvocation *invocation, const EspFaceModel *model,
                          const char *path, const EspRunner *runner, double seconds) {
  esp_progress_end();
  esp_progress_say_all(model->notes);
  if (!invocation->json) {
    print_model(model, path, runner == NULL);
    return;
  }
  g_autoptr(EspJson) json = esp_json_new();
  esp_json_begin_object(json, NULL);
  esp_json_add_path(json, "model", path);
  add_model(json, model);
  if (runner != NULL) {
    esp_json_add_number(json, "seconds", seconds);
    esp_cli_add_device(json, runner);
  }
  esp_json_print(json);
}

gboolean esp_cli_write_face_pictures(const EspFaceModel *model, const char *folder,
                                     GError **error) {
  if (folder == NULL)
    return TRUE;
  gboolean written = esp_files_make_folder(folder, error);
  for (guint i = 0; written && i <= model->looks.count; i++) {
    g_autoptr(EspImage) picture =
        i == 0 ? esp_face_draw_mean(model) : esp_face_draw_eigenface(model, i - 1);
    g_autofree char *name =
        i == 0 ? g_strdup("mean.png") : g_strdup_printf("eigenface-%03u.png", i);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    written = esp_image_save_with(picture, path, &(EspSaveOptions){.depth = 8}, error);
  }
  return written;
}
