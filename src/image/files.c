#include "image/files.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "errors.h"
#include "image/format.h"
#include "image/pages.h"
#include "image/replace.h"

static gboolean is_image(const char *path) {
  if (g_file_test(path, G_FILE_TEST_IS_DIR))
    return FALSE;
  /* A damaged picture still counts, so that it is reported and not passed over. */
  return esp_format_for_name(path) != NULL || esp_format_for_file(path) != NULL;
}

static void add_pages(const char *file, GStrvBuilder *images) {
  const guint count = esp_pages_count(file);
  for (guint page = 1; page <= count; page++) {
    g_autofree char *path = esp_pages_join(file, count > 1 ? page : 0);
    g_strv_builder_add(images, path);
  }
}

static int compare_paths(gconstpointer a, gconstpointer b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GStrv esp_files_list(const char *folder, GError **error) {
  g_autoptr(GDir) dir = g_dir_open(folder, 0, error);
  if (dir == NULL)
    return NULL;
  g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
  for (const char *name = g_dir_read_name(dir); name != NULL; name = g_dir_read_name(dir)) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (name[0] != '.' && is_image(path))
      g_ptr_array_add(files, g_steal_pointer(&path));
  }
  g_ptr_array_sort(files, compare_paths);
  g_autoptr(GStrvBuilder) images = g_strv_builder_new();
  for (guint i = 0; i < files->len; i++)
    add_pages(files->pdata[i], images);
  return g_strv_builder_end(images);
}

static gboolean expand_path(const char *path, GStrvBuilder *files, GError **error) {
  g_autofree char *name = g_filename_display_name(path);
  guint page = 0;
  g_autofree char *file = esp_pages_split(path, &page);
  GStatBuf status;
  if (g_stat(file, &status) != 0) {
    esp_error_set_errno(error, errno);
    esp_files_prefix_read_error(error, path);
    return FALSE;
  }
  if (page > 0) {
    g_strv_builder_add(files, path);
    return TRUE;
  }
  if (!S_ISDIR(status.st_mode)) {
    add_pages(path, files);
    return TRUE;
  }
  g_auto(GStrv) inside = esp_files_list(path, error);
  if (inside == NULL)
    return FALSE;
  if (inside[0] == NULL) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
                _("There are no images directly inside the folder “%s”"), name);
    return FALSE;
  }
  g_strv_builder_addv(files, (const char **)inside);
  return TRUE;
}

GStrv esp_files_expand(const char *const *paths, GError **error) {
  g_autoptr(GStrvBuilder) files = g_strv_builder_new();
  for (; *paths != NULL; paths++)
    if (!expand_path(*paths, files, error))
      return NULL;
  return g_strv_builder_end(files);
}

char *esp_files_stem(const char *path) {
  guint page = 0;
  g_autofree char *file = esp_pages_split(path, &page);
  g_autofree char *name = g_path_get_basename(file);
  /* Leading dots start no extension, so a stem is never empty, "." or "..". */
  char *dot = strrchr(name + strspn(name, "."), '.');
  if (dot != NULL)
    *dot = '\0';
  return page > 0 ? g_strdup_printf("%s-p%03u", name, page) : g_steal_pointer(&name);
}

guint esp_files_find_repeated_stem(const char *const *paths, guint count, guint *earlier) {
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < count; i++) {
    g_autofree char *stem = esp_files_stem(paths[i]);
    gpointer index = NULL;
    if (g_hash_table_lookup_extended(seen, stem, NULL, &index)) {
      *earlier = GPOINTER_TO_UINT(index);
      return i;
    }
    g_hash_table_insert(seen, g_steal_pointer(&stem), GUINT_TO_POINTER(i));
  }
  return count;
}

char *esp_files_identity(const char *path) {
  g_autofree char *file = esp_pages_split(path, NULL);
  GStatBuf status;
  if (g_stat(file, &status) != 0)
    return NULL;
  return g_strdup_printf("%llu:%llu", (unsigned long long)status.st_dev,
                         (unsigned long long)status.st_ino);
}

void esp_files_prefix_read_error(GError **error, const char *path) {
  g_autofree char *name = g_filename_display_name(path);
  g_prefix_error(error, _("Cannot read “%s”: "), name);
}

void esp_files_prefix_write_error(GError **error, const char *path) {
  g_autofree char *name = g_filename_display_name(path);
  g_prefix_error(error, _("Cannot write “%s”: "), name);
}

gboolean esp_files_fail_to_write(const char *path, int code, GError **error) {
  esp_error_set_errno(error, code);
  esp_files_prefix_write_error(error, path);
  return FALSE;
}

/* The errno that making a file in `folder` would give, or 0. */
static int find_obstacle(const char *folder) {
  GStatBuf status;
  if (g_stat(folder, &status) != 0)
    return errno;
  if (!S_ISDIR(status.st_mode))
    return ENOTDIR;
  return g_access(folder, W_OK | X_OK) == 0 ? 0 : errno;
}

gboolean esp_files_check_writable(const char *path, GError **error) {
  GStatBuf status;
  const int absence = g_stat(path, &status) == 0 ? 0 : errno;
  if (absence == 0 && !S_ISREG(status.st_mode)) {
    g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_EXIST,
                        _("It is a folder or a device; name a file"));
    esp_files_prefix_write_error(error, path);
    return FALSE;
  }
  if (absence != 0 && (absence != ENOENT || path[0] == '\0'))
    return esp_files_fail_to_write(path, absence, error);
  g_autofree char *folder = g_path_get_dirname(path);
  const int code = find_obstacle(folder);
  return code == 0 || esp_files_fail_to_write(path, code, error);
}

gboolean esp_files_check_folder(const char *folder, GError **error) {
  if (folder[0] == '\0')
    return esp_files_fail_to_write(folder, ENOENT, error);
  g_autofree char *nearest = g_canonicalize_filename(folder, NULL);
  int code = find_obstacle(nearest);
  while (code == ENOENT) {
    char *parent = g_path_get_dirname(nearest);
    g_free(nearest);
    nearest = parent;
    code = find_obstacle(nearest);
  }
  return code == 0 || esp_files_fail_to_write(folder, code, error);
}

gboolean esp_files_make_folder(const char *folder, GError **error) {
  return g_mkdir_with_parents(folder, 0777) == 0 || esp_files_fail_to_write(folder, errno, error);
}

gboolean esp_files_write(const char *path, const void *data, gsize size, GError **error) {
  if (!esp_files_check_writable(path, error))
    return FALSE;
  const int code = esp_replace_file(path, data, size, NULL);
  return code == 0 || esp_files_fail_to_write(path, code, error);
}

GBytes *esp_files_read(const char *path, GError **error) {
  const gboolean is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
  const int descriptor = is_folder ? -1 : g_open(path, O_RDONLY | O_CLOEXEC, 0);
  if (descriptor < 0) {
    esp_error_set_errno(error, is_folder ? EISDIR : errno);
    return NULL;
  }
  g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(descriptor, FALSE, error);
  close(descriptor);
  return file != NULL ? g_mapped_file_get_bytes(file) : NULL;
}
