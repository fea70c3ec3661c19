/* From a path to views: which files are meant, and of which kind they are. */
#include <glib/gi18n-lib.h>

#include "errors.h"
#include "geometry/shots.h"
#include "image/files.h"

#define IMAGES_FILE "images.txt"
#define POINTS_FILE "points3D.txt"
#define SNIFFED_BYTES 4096

/* Names the file in the error, and returns FALSE. */
static gboolean blame(const char *path, GError **error) {
  esp_files_prefix_read_error(error, path);
  return FALSE;
}

static char *get_sibling(const char *path, const char *name) {
  g_autofree char *folder = g_path_get_dirname(path);
  return g_build_filename(folder, name, NULL);
}

static GBytes *read_text(const char *path, GError **error) {
  g_autoptr(GBytes) bytes = esp_files_read(path, error);
  if (bytes == NULL)
    return NULL;
  gsize size = 0;
  const char *data = g_bytes_get_data(bytes, &size);
  if (size == 0 || memchr(data, '\0', MIN(size, SNIFFED_BYTES)) == NULL)
    return g_steal_pointer(&bytes);
  g_set_error_literal(error, ESP_ERROR, ESP_ERROR_FORMAT,
                      _("It is not text in UTF-8. Cameras come from a Middlebury camera file or a "
                        "COLMAP text model"));
  return NULL;
}

static gboolean refuse_binary(const char *path, GError **error) {
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *shown = g_filename_display_name(folder);
  g_autofree char *quoted = g_shell_quote(shown);
  g_set_error(error, ESP_ERROR, ESP_ERROR_FORMAT,
              _("This is a binary COLMAP model. Make it text with: colmap model_converter "
                "--input_path %s --output_path %s --output_type TXT"),
              quoted, quoted);
  return blame(path, error);
}

static char *find_model(const char *folder, const char *name) {
  static const char *const places[] = {"", "sparse", "sparse/0", "0"};
  for (guint i = 0; i < G_N_ELEMENTS(places); i++) {
    g_autofree char *path = g_build_filename(folder, places[i], name, NULL);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
      return g_steal_pointer(&path);
  }
  return NULL;
}

static char *find_in_folder(const char *folder, GError **error) {
  g_autofree char *found = find_model(folder, ESP_CAMERAS_FILE);
  if (found != NULL)
    return g_steal_pointer(&found);
  g_autoptr(GDir) dir = g_dir_open(folder, 0, error);
  if (dir == NULL)
    return NULL;
  guint count = 0;
  for (const char *name = NULL; (name = g_dir_read_name(dir)) != NULL;)
    if (name[0] != '.' && g_str_has_suffix(name, "_par.txt") && count++ == 0)
      found = g_build_filename(folder, name, NULL);
  if (count == 0)
    found = find_model(folder, "cameras.bin");
  if (found != NULL && count <= 1)
    return g_steal_pointer(&found);
  g_set_error_literal(
      error, ESP_ERROR, ESP_ERROR_FORMAT,
      count > 1 ? _("The folder has several camera files. Name one of them")
                : _("The folder has no camera file: no cameras.txt, and no NAME_par.txt"));
  blame(folder, error);
  return NULL;
}

char *esp_views_find_near(const char *photo) {
  g_autofree char *folder = g_path_get_dirname(photo);
  g_autofree char *above = g_path_get_dirname(folder);
  char *found = find_in_folder(folder, NULL);
  return found != NULL ? found : find_in_folder(above, NULL);
}

/* Any file of a COLMAP model stands for its cameras.txt. */
static char *find_camera_file(const char *path, GError **error) {
  g_autofree char *file =
      g_file_test(path, G_FILE_TEST_IS_DIR) ? find_in_folder(path, error) : g_strdup(path);
  if (file == NULL)
    return NULL;
  g_autofree char *name = g_path_get_basename(file);
  g_autofree char *cameras = get_sibling(file, ESP_CAMERAS_FILE);
  const gboolean binary = g_strv_contains(
      (const char *const[]){"cameras.bin", "images.bin", "points3D.bin", NULL}, name);
  const gboolean part =
      g_strv_contains((const char *const[]){IMAGES_FILE, POINTS_FILE, NULL}, name);
  if (!g_file_test(file, G_FILE_TEST_EXISTS))
    return g_steal_pointer(&file);
  if (part || (binary && g_file_test(cameras, G_FILE_TEST_EXISTS)))
    return g_steal_pointer(&cameras);
  return !binary || refuse_binary(file, error) ? g_steal_pointer(&file) : NULL;
}

static gboolean read_box(const char *path, EspViews *views, GError **error) {
  g_autoptr(GBytes) text = read_text(path, error);
  if (text == NULL)
    return FALSE;
  g_auto(EspFields) fields;
  esp_fields_init(&fields, text);
  g_autoptr(GString) numbers = g_string_new(NULL);
  while (esp_fields_next(&fields))
    for (guint i = 0; i < fields.words->len; i++)
      g_string_append_printf(numbers, "%s ", esp_fields_get(&fields, i));
  views->has_bounds = esp_bounds_parse(numbers->str, &views->bounds, error);
  return views->has_bounds;
}

static gboolean read_points(const char *path, EspViews *views, GError **error) {
  g_autoptr(GBytes) text = read_text(path, error);
  return text != NULL && esp_colmap_parse_bounds(text, &views->bounds, &views->has_bounds, error);
}

/* The box is only a suggestion, so a fault in its file is a note. */
static void suggest_bounds(const char *file, gboolean is_model, EspViews *views) {
  g_autofree char *box = get_sibling(file, ESP_BOX_FILE);
  g_autofree char *points = get_sibling(file, POINTS_FILE);
  g_autoptr(GError) error = NULL;
  if (g_file_test(box, G_FILE_TEST_EXISTS)) {
    if (!read_box(box, views, &error))
      blame(box, &error);
  } else if (is_model && g_file_test(points, G_FILE_TEST_EXISTS) &&
             !read_points(points, views, &error)) {
    blame(points, &error);
  }
  if (error != NULL)
    g_ptr_array_add(views->notes, g_strdup(error->message));
}

static gboolean load_model(const char *file, GBytes *text, const EspViewOptions *options,
                           const EspLoading *loading, EspViews *views, GError **error) {
  g_autoptr(GHashTable) cameras = esp_colmap_parse_cameras(text, error);
  if (cameras == NULL)
    return blame(file, error);
  g_autofree char *path = get_sibling(file, IMAGES_FILE);
  g_autoptr(GBytes) images = read_text(path, error);
  g_autoptr(GArray) shots = images != NULL ? esp_colmap_parse_images(images, cameras, error) : NULL;
  return (shots != NULL && esp_shots_load(shots, path, options, loading, views, error)) ||
         blame(path, error);
}

static gboolean load_middlebury(const char *file, GBytes *text, const EspViewOptions *options,
                                const EspLoading *loading, EspViews *views, GError **error) {
  g_autoptr(GArray) shots = esp_middlebury_parse(text, error);
  return (shots != NULL && esp_shots_load(shots, file, options, loading, views, error)) ||
         blame(file, error);
}

EspViews *esp_views_load(const char *path, const EspViewOptions *options, const EspLoading *loading,
                         GError **error) {
  static const EspViewOptions defaults = {0};
  g_autofree char *file = find_camera_file(path, error);
  if (file == NULL)
    return NULL;
  g_autoptr(GBytes) text = read_text(file, error);
  if (text == NULL) {
    blame(file, error);
    return NULL;
  }
  g_autoptr(EspViews) views = esp_views_new();
  const gboolean is_model = esp_colmap_recognise(text);
  if (!(is_model ? load_model : load_middlebury)(file, text, options != NULL ? options : &defaults,
                                                 loading, views, error))
    return NULL;
  suggest_bounds(file, is_model, views);
  return g_steal_pointer(&views);
}
