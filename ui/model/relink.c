#include "model/relink.h"

#include "image/pages.h"

#define DEEPEST 6
#define MOST_ENTRIES 500000 /* someone may choose their whole disk */

typedef struct {
  GHashTable *found; /* a wanted name to a GPtrArray of the paths that have it */
  GCancellable *cancellable;
  guint entries;
} Hunt;

/* Pointers to the project's members. */
static GPtrArray *find_missing(const EspProject *project) {
  GPtrArray *missing = g_ptr_array_new();
  for (char **image = project->images; image != NULL && *image != NULL; image++) {
    g_autofree char *file = esp_pages_split(*image, NULL);
    if (!g_file_test(file, G_FILE_TEST_EXISTS))
      g_ptr_array_add(missing, image);
  }
  if (project->masks != NULL && !g_file_test(project->masks, G_FILE_TEST_IS_DIR))
    g_ptr_array_add(missing, (gpointer)&project->masks);
  return missing;
}

GPtrArray *esp_relink_list_missing(const EspProject *project) {
  GPtrArray *missing = find_missing(project);
  for (guint i = 0; i < missing->len; i++)
    missing->pdata[i] = *(char **)missing->pdata[i];
  return missing;
}

static void walk(Hunt *hunt, const char *path, guint depth) {
  g_autofree char *own_name = g_path_get_basename(path);
  GPtrArray *found = g_hash_table_lookup(hunt->found, own_name);
  if (found != NULL)
    g_ptr_array_add(found, g_strdup(path));
  if (depth == DEEPEST || (depth > 0 && g_file_test(path, G_FILE_TEST_IS_SYMLINK)))
    return;
  g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
  const char *name = NULL;
  while (dir != NULL && (name = g_dir_read_name(dir)) != NULL && ++hunt->entries < MOST_ENTRIES &&
         !g_cancellable_is_cancelled(hunt->cancellable)) {
    g_autofree char *child = g_build_filename(path, name, NULL);
    if (name[0] != '.')
      walk(hunt, child, depth + 1);
  }
}

/* How many names the two paths end in alike. */
static guint count_shared_names(const char *a, const char *b) {
  guint shared = 0;
  for (gsize i = strlen(a), j = strlen(b); i > 0 && j > 0 && a[--i] == b[--j];)
    shared += a[i] == G_DIR_SEPARATOR;
  return shared;
}

static const char *choose(const GPtrArray *paths, const char *old) {
  const char *best = NULL;
  guint most = 0;
  for (guint i = 0; i < paths->len; i++) {
    const guint shared = count_shared_names(paths->pdata[i], old);
    if (shared >= most)
      best = shared > most ? paths->pdata[i] : NULL;
    most = MAX(most, shared);
  }
  return best;
}

guint esp_relink(EspProject *project, const char *folder, GCancellable *cancellable) {
  g_autoptr(GPtrArray) missing = find_missing(project);
  g_autoptr(GHashTable) found =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
  for (guint i = 0; i < missing->len; i++) {
    g_autofree char *file = esp_pages_split(*(char **)missing->pdata[i], NULL);
    g_hash_table_insert(found, g_path_get_basename(file), g_ptr_array_new_with_free_func(g_free));
  }
  walk(&(Hunt){found, cancellable}, folder, 0);

  guint changed = 0;
  for (guint i = 0; i < missing->len; i++) {
    char **path = missing->pdata[i];
    guint page = 0;
    g_autofree char *file = esp_pages_split(*path, &page);
    g_autofree char *name = g_path_get_basename(file);
    /* Someone who points at the images' new folder has their masks beside it. */
    g_autofree char *parent = g_path_get_dirname(folder);
    g_autofree char *beside = g_build_filename(parent, name, NULL);
    const char *chosen = choose(g_hash_table_lookup(found, name), file);
    if (chosen == NULL && path == &project->masks && g_file_test(beside, G_FILE_TEST_IS_DIR))
      chosen = beside;
    if (chosen != NULL) {
      g_free(*path);
      *path = esp_pages_join(chosen, page);
      changed++;
    }
  }
  return changed;
}
