#include "fingerprint/collection.h"

#include <glib/gi18n-lib.h>

#include "fingerprint/extract.h"
#include "fingerprint/match.h"
#include "fingerprint/scan.h"
#include "fingerprint/template-files.h"
#include "image/files.h"

static int compare_names(gconstpointer a, gconstpointer b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* The template in a folder of stages that esp_analysis_save() wrote; NULL for any other path. */
static char *find_analysed(const char *folder) {
  g_autofree char *whole = g_canonicalize_filename(folder, NULL);
  g_autofree char *stem = g_path_get_basename(whole);
  g_autofree char *name = g_strconcat(stem, ".xyt", NULL);
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_autofree char *picture = g_build_filename(folder, "minutiae.png", NULL);
  return g_file_test(path, G_FILE_TEST_IS_REGULAR) && g_file_test(picture, G_FILE_TEST_IS_REGULAR)
             ? g_steal_pointer(&path)
             : NULL;
}

static gboolean add_templates(const char *folder, GStrvBuilder *files) {
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
  for (const char *name = NULL; dir != NULL && (name = g_dir_read_name(dir)) != NULL;) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (name[0] == '.')
      continue;
    char *template = g_file_test(path, G_FILE_TEST_IS_REGULAR) && esp_template_is_file(path)
                         ? g_steal_pointer(&path)
                         : find_analysed(path);
    if (template != NULL)
      g_ptr_array_add(found, template);
  }
  g_ptr_array_sort(found, compare_names);
  g_autoptr(GHashTable) stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < found->len; i++)
    if (g_hash_table_add(stems, esp_files_stem(found->pdata[i])))
      g_strv_builder_add(files, found->pdata[i]);
  return found->len > 0;
}

GStrv esp_collection_list(const char *const *paths, GError **error) {
  g_autoptr(GStrvBuilder) files = g_strv_builder_new();
  for (; *paths != NULL; paths++) {
    g_autofree char *analysed = find_analysed(*paths);
    if (analysed != NULL) {
      g_strv_builder_add(files, analysed);
      continue;
    }
    g_autoptr(GError) failure = NULL;
    g_auto(GStrv) own = esp_files_expand((const char *[]){*paths, NULL}, &failure);
    if (own != NULL) {
      g_strv_builder_addv(files, (const char **)own);
    } else if (!add_templates(*paths, files)) {
      g_propagate_error(error, g_steal_pointer(&failure));
      return NULL;
    }
  }
  return g_strv_builder_end(files);
}

void esp_collection_free(EspCollection *collection) {
  g_ptr_array_unref(collection->paths);
  g_ptr_array_unref(collection->templates);
  g_ptr_array_unref(collection->unreadable);
  g_free(collection);
}

typedef struct {
  EspRunner *runner;
  const EspGraph *pipeline;
  GCancellable *cancellable;
  EspCollection *collection;
  GPtrArray *waiting; /* images: those of the last paths, which have no templates yet */
  guint64 pixels;
} Loader;

static gboolean flush(Loader *loader, GError **error) {
  GPtrArray *templates = loader->collection->templates;
  const guint first = templates->len;
  const guint count = loader->waiting->len;
  if (count == 0)
    return TRUE;
  g_ptr_array_set_size(templates, (int)(first + count));
  const gboolean ok = esp_extract_templates(
      loader->runner, loader->pipeline, (EspImage *const *)loader->waiting->pdata, count,
      (EspTemplate **)templates->pdata + first, loader->cancellable, error);
  g_ptr_array_set_size(loader->waiting, 0);
  loader->pixels = 0;
  /* Nothing of these images is needed again, and memory that is reused stays in the cache. */
  esp_runner_forget(loader->runner, TRUE);
  return ok;
}

static gboolean add_template(Loader *loader, const char *path, EspTemplate *print, GError **error) {
  if (!flush(loader, error))
    return FALSE;
  g_ptr_array_add(loader->collection->paths, g_strdup(path));
  g_ptr_array_add(loader->collection->templates,
                  print->count >= ESP_FEWEST_MINUTIAE ? esp_template_ref(print) : NULL);
  return TRUE;
}

static gboolean add_image(Loader *loader, const char *path, EspImage *image, GError **error) {
  g_ptr_array_add(loader->collection->paths, g_strdup(path));
  g_ptr_array_add(loader->waiting, esp_image_ref(image));
  loader->pixels += esp_image_area(image);
  return loader->pixels < esp_extract_get_batch(loader->runner) || flush(loader, error);
}

static gboolean add_file(Loader *loader, const char *path, double dpi, GError **error) {
  g_autoptr(GError) failure = NULL;
  if (esp_template_is_file(path)) {
    g_autoptr(EspTemplate) print = esp_template_load(path, &failure);
    if (print != NULL)
      return add_template(loader, path, print, error);
  } else {
    g_autoptr(EspImage) image =
        esp_scan_load(loader->runner, path, dpi, loader->cancellable, &failure);
    if (image != NULL)
      return add_image(loader, path, image, error);
  }
  /* Rescaling runs on the device, and what stops it there is not the file's fault. */
  if (esp_error_is_fault(failure) || g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
  }
  g_ptr_array_add(loader->collection->unreadable, g_strdup(failure->message));
  return TRUE;
}

EspCollection *esp_collection_load(EspRunner *runner, const EspGraph *pipeline,
                                   const char *const *files, double dpi, const EspLoading *loading,
                                   GError **error) {
  g_autoptr(EspCollection) collection = g_new(EspCollection, 1);
  *collection = (EspCollection){g_ptr_array_new_with_free_func(g_free), esp_template_array_new(),
                                g_ptr_array_new_with_free_func(g_free)};
  g_autoptr(GPtrArray) waiting = g_ptr_array_new_with_free_func((GDestroyNotify)esp_image_unref);
  Loader loader = {runner, pipeline, loading->cancellable, collection, waiting};
  const guint count = g_strv_length((GStrv)files);
  for (guint i = 0; i < count; i++)
    if (!esp_loading_step(loading, _("Finding minutiae"), i, count, error) ||
        !add_file(&loader, files[i], dpi, error))
      return NULL;
  return flush(&loader, error) ? g_steal_pointer(&collection) : NULL;
}

static int compare_hits(gconstpointer a, gconstpointer b) {
  const EspHit *first = a;
  const EspHit *second = b;
  return (first->score < second->score) - (first->score > second->score);
}

GArray *esp_collection_search(EspRunner *runner, const EspCollection *collection,
                              EspTemplate *probe, GCancellable *cancellable, GError **error) {
  const GPtrArray *templates = collection->templates;
  g_autofree float *scores = g_new(float, templates->len);
  if (!esp_match_many(runner, probe, (EspTemplate *const *)templates->pdata, templates->len, scores,
                      cancellable, error))
    return NULL;
  GArray *hits = g_array_new(FALSE, FALSE, sizeof(EspHit));
  for (guint i = 0; i < templates->len; i++)
    if (templates->pdata[i] != NULL)
      g_array_append_vals(hits, &(EspHit){i, scores[i]}, 1);
  g_array_sort(hits, compare_hits);
  return hits;
}
