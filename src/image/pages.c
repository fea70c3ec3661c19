#include "image/pages.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <string.h>

#include "errors.h"
#include "image/format.h"
#include "image/tiff.h"

#define REMEMBERED_FILES 32

char *esp_pages_join(const char *file, guint page) {
  return page == 0 ? g_strdup(file) : g_strdup_printf("%s#%u", file, page);
}

char *esp_pages_split(const char *path, guint *page) {
  const char *mark = strrchr(path, '#');
  guint64 number = 0;
  const gboolean is_page = mark != NULL && mark > path && mark[-1] != G_DIR_SEPARATOR &&
                           g_ascii_string_to_unsigned(mark + 1, 10, 1, G_MAXINT, &number, NULL) &&
                           !g_file_test(path, G_FILE_TEST_EXISTS);
  if (page != NULL)
    *page = is_page ? (guint)number : 0;
  return is_page ? g_strndup(path, mark - path) : g_strdup(path);
}

/* A string that changes whenever the file does. */
static char *describe_version(const char *file) {
  GStatBuf status = {0};
  if (g_stat(file, &status) != 0)
    return NULL;
  return g_strdup_printf("%llu:%llu:%lld:%lld.%ld", (unsigned long long)status.st_dev,
                         (unsigned long long)status.st_ino, (long long)status.st_size,
                         (long long)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

static GArray *get_offsets(const char *file, const guint8 *data, gsize size) {
  static GMutex lock;
  static GHashTable *remembered;
  g_autofree char *version = describe_version(file);
  if (version == NULL)
    return esp_tiff_find_pages(data, size);

  g_mutex_lock(&lock);
  if (remembered == NULL)
    remembered =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
  GArray *offsets = g_hash_table_lookup(remembered, version);
  offsets = offsets != NULL ? g_array_ref(offsets) : esp_tiff_find_pages(data, size);
  if (offsets->len > 1 && !g_hash_table_contains(remembered, version)) {
    if (g_hash_table_size(remembered) == REMEMBERED_FILES)
      g_hash_table_remove_all(remembered);
    g_hash_table_insert(remembered, g_steal_pointer(&version), g_array_ref(offsets));
  }
  g_mutex_unlock(&lock);
  return offsets;
}

guint esp_pages_count(const char *file) {
  if (esp_format_for_file(file) != &esp_format_tiff)
    return 1;
  g_autoptr(GMappedFile) mapped = g_mapped_file_new(file, FALSE, NULL);
  if (mapped == NULL)
    return 1;
  g_autoptr(GArray) offsets = get_offsets(file, (const guint8 *)g_mapped_file_get_contents(mapped),
                                          g_mapped_file_get_length(mapped));
  return offsets->len;
}

gboolean esp_pages_locate(const char *file, const guint8 *data, gsize size, guint page,
                          guint64 *offset, GError **error) {
  g_autoptr(GArray) offsets = get_offsets(file, data, size);
  if (page > offsets->len) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
                g_dngettext(GETTEXT_PACKAGE, "The file has only %u page",
                            "The file has only %u pages", offsets->len),
                offsets->len);
    return FALSE;
  }
  *offset = g_array_index(offsets, guint64, page - 1);
  return TRUE;
}
