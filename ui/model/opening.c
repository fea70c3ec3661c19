#include "model/opening.h"

#include <glib/gi18n.h>

#include "errors.h"
#include "evolve/lawn.h"
#include "image/files.h"
#include "ops/catalog.h"

#define MAX_PROBLEMS 5 /* more would not fit in a dialog */

static char *demo_folder(void) {
  return g_build_filename(g_get_user_cache_dir(), "espalier", "demo", NULL);
}

gboolean esp_is_demo_image(const char *path) {
  g_autofree char *folder = demo_folder();
  g_autofree char *images = g_build_filename(folder, "images", G_DIR_SEPARATOR_S, NULL);
  return g_str_has_prefix(path, images);
}

static char *find_masks_beside(const char *image) {
  g_autofree char *folder = g_path_get_dirname(image);
  if (!g_str_has_suffix(folder, G_DIR_SEPARATOR_S "images"))
    return NULL;
  g_autofree char *masks = g_canonicalize_filename("../masks", folder);
  return g_file_test(masks, G_FILE_TEST_IS_DIR) ? g_steal_pointer(&masks) : NULL;
}

static void read_project(EspOpening *opening, const char *path, GError **error) {
  if (opening->project != NULL) {
    g_autofree char *name = g_filename_display_basename(path);
    g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
                _("“%s” was left out, because a window holds one pipeline"), name);
    return;
  }
  opening->project = esp_project_load(path, esp_operators(), error);
  if (opening->project != NULL)
    opening->project_path = g_strdup(path);
}

static void read_images(GStrvBuilder *images, const char *path, GError **error) {
  g_auto(GStrv) files = esp_files_expand((const char *const[]){path, NULL}, error);
  if (files != NULL)
    g_strv_builder_addv(images, (const char **)files);
}

EspOpening *esp_opening_read(const char *const *paths) {
  EspOpening *opening = g_new0(EspOpening, 1);
  g_autoptr(GStrvBuilder) images = g_strv_builder_new();
  g_autoptr(GStrvBuilder) problems = g_strv_builder_new();
  guint failures = 0;
  for (; *paths != NULL; paths++) {
    g_autoptr(GError) error = NULL;
    if (g_str_has_suffix(*paths, ESP_PIPELINE_SUFFIX))
      read_project(opening, *paths, &error);
    else
      read_images(images, *paths, &error);
    if (error == NULL && opening->recent == NULL && g_file_test(*paths, G_FILE_TEST_IS_DIR))
      opening->recent = g_strdup(*paths);
    if (error != NULL && failures++ <= MAX_PROBLEMS)
      g_strv_builder_add(problems, failures > MAX_PROBLEMS ? "…" : error->message);
  }
  if (opening->project != NULL) {
    g_free(opening->recent);
    opening->recent = g_strdup(opening->project_path);
  }
  opening->images = g_strv_builder_end(images);
  if (opening->images[0] != NULL)
    opening->masks = find_masks_beside(opening->images[0]);
  g_auto(GStrv) lines = g_strv_builder_end(problems);
  opening->problems = failures > 0 ? g_strjoinv("\n", lines) : NULL;
  return opening;
}

EspOpening *esp_opening_make_demo(void) {
  g_autofree char *folder = demo_folder();
  g_autoptr(GError) error = NULL;
  if (!esp_lawn_write(folder, &error)) {
    EspOpening *opening = g_new0(EspOpening, 1);
    opening->problems = g_strdup(error->message);
    return opening;
  }
  g_autofree char *images = g_build_filename(folder, "images", NULL);
  EspOpening *opening = esp_opening_read((const char *const[]){images, NULL});
  g_clear_pointer(&opening->recent, g_free);
  return opening;
}

void esp_opening_free(EspOpening *opening) {
  g_clear_pointer(&opening->project, esp_project_free);
  g_free(opening->project_path);
  g_strfreev(opening->images);
  g_free(opening->view_file);
  g_free(opening->masks);
  g_free(opening->recent);
  g_free(opening->problems);
  g_free(opening);
}
