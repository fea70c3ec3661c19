#include "face/photos.h"

#include <glib/gi18n-lib.h>

#include "face/album.h"
#include "image/files.h"
#include "image/pages.h"

#define MAX_STRAY_NOTES 10

typedef struct {
  GArray *photos;
  GPtrArray *strays; /* their names as shown */
  GPtrArray *notes;
} Finds;

static void clear_photo(gpointer data) {
  const EspPhoto *photo = data;
  g_free(photo->path);
  g_free(photo->person);
  g_free(photo->file);
}

static GArray *make_photos(void) {
  GArray *photos = g_array_new(FALSE, FALSE, sizeof(EspPhoto));
  g_array_set_clear_func(photos, clear_photo);
  return photos;
}

static int compare_photos(gconstpointer a, gconstpointer b) {
  const EspPhoto *left = a;
  const EspPhoto *right = b;
  const int order = esp_album_compare_names(left->person, right->person);
  return order != 0 ? order : esp_album_compare_names(left->file, right->file);
}

static int compare_texts(gconstpointer a, gconstpointer b) {
  return esp_album_compare_names(*(const char *const *)a, *(const char *const *)b);
}

static char *show_path(const char *prefix, const char *path) {
  g_autofree char *name = g_filename_display_basename(path);
  return g_build_filename(prefix, name, NULL);
}

/* The paths of what is neither hidden nor among the images, in order. */
static GPtrArray *list_others(const char *folder, GStrv images) {
  g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (; *images != NULL; images++)
    g_hash_table_add(known, esp_pages_split(*images, NULL));
  GPtrArray *others = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  for (const char *name = NULL; dir != NULL && (name = g_dir_read_name(dir)) != NULL;) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (name[0] != '.' && !g_hash_table_contains(known, path))
      g_ptr_array_add(others, g_steal_pointer(&path));
  }
  g_ptr_array_sort(others, compare_texts);
  return others;
}

/* Adds the images of one folder. Its inner folders go to `folders`, or else get a note. */
static gboolean add_folder(const Finds *finds, const char *folder, GStrv images, const char *person,
                           const char *prefix, GPtrArray *folders, GError **error) {
  g_autoptr(GHashTable) framings = esp_framings_load(folder, error);
  if (framings == NULL)
    return FALSE;
  for (char **image = images; *image != NULL; image++) {
    g_autofree char *name = g_path_get_basename(*image);
    const EspFraming *framing = g_hash_table_lookup(framings, name);
    const EspPhoto photo = {g_strdup(*image), g_strdup(person), show_path(prefix, name),
                            framing != NULL ? *framing : (EspFraming){0}};
    g_array_append_val(finds->photos, photo);
  }
  g_autoptr(GPtrArray) others = list_others(folder, images);
  for (guint i = 0; i < others->len; i++) {
    g_autofree char *shown = show_path(prefix, others->pdata[i]);
    if (!g_file_test(others->pdata[i], G_FILE_TEST_IS_DIR))
      g_ptr_array_add(finds->strays, g_steal_pointer(&shown));
    else if (folders != NULL)
      g_ptr_array_add(folders, g_strdup(others->pdata[i]));
    else
      g_ptr_array_add(finds->notes,
                      g_strdup_printf(_("Left out “%s”: it is a folder inside a person’s"), shown));
  }
  return TRUE;
}

static gboolean add_person(const Finds *finds, const char *folder, GError **error) {
  g_autofree char *person = g_filename_display_basename(folder);
  g_autoptr(GError) cause = NULL;
  g_auto(GStrv) images = esp_files_list(folder, &cause);
  if (images == NULL) {
    g_ptr_array_add(finds->notes, g_strdup_printf(_("Left out “%s”: %s"), person, cause->message));
    return TRUE;
  }
  if (images[0] == NULL)
    g_ptr_array_add(finds->notes,
                    g_strdup_printf(_("Left out “%s”: the folder has no images"), person));
  return add_folder(finds, folder, images, person, person, NULL, error);
}

static void note_strays(const Finds *finds) {
  const guint count = finds->strays->len;
  const guint named = count > MAX_STRAY_NOTES ? MAX_STRAY_NOTES - 1 : count;
  for (guint i = 0; i < named; i++)
    g_ptr_array_add(finds->notes, g_strdup_printf(_("Left out “%s”: it is not an image"),
                                                  (const char *)finds->strays->pdata[i]));
  if (named < count)
    g_ptr_array_add(
        finds->notes,
        g_strdup_printf(ngettext("Left out %u more file that is not an image",
                                 "Left out %u more files that are not images", count - named),
                        count - named));
}

static void name_by_files(GArray *photos, const char *folder) {
  g_autofree const char **names = g_new0(const char *, photos->len + 1);
  for (guint i = 0; i < photos->len; i++)
    names[i] = g_array_index(photos, EspPhoto, i).file;
  g_auto(GStrv) people = esp_photos_guess_people(names);
  g_autofree char *whole = g_canonicalize_filename(folder, NULL);
  for (guint i = 0; i < photos->len; i++)
    g_array_index(photos, EspPhoto, i).person =
        people[i][0] != '\0' ? g_strdup(people[i]) : g_filename_display_basename(whole);
}

/* A folder has one layout: the one that most of its photos follow. The `loose` ones come first. */
static void choose_layout(const Finds *finds, guint loose, const char *folder) {
  const guint filed = finds->photos->len - loose;
  const gboolean flat = loose > filed;
  const guint first = flat ? loose : 0;
  const guint count = flat ? filed : loose;
  for (guint i = first; i < first + count; i++) {
    const EspPhoto *photo = &g_array_index(finds->photos, EspPhoto, i);
    if (!flat)
      g_ptr_array_add(finds->notes, g_strdup_printf(_("Left out “%s”: it is in no person’s folder"),
                                                    photo->file));
    else if (i == first || !g_str_equal(photo->person, photo[-1].person))
      g_ptr_array_add(
          finds->notes,
          g_strdup_printf(_("Left out the folder “%s”: most photos are outside of any folder"),
                          photo->person));
  }
  if (count > 0)
    g_array_remove_range(finds->photos, first, count);
  if (flat)
    name_by_files(finds->photos, folder);
}

GArray *esp_photos_find(const char *folder, GPtrArray *notes, const EspLoading *loading,
                        GError **error) {
  g_autoptr(GArray) photos = make_photos();
  g_autoptr(GPtrArray) strays = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
  const Finds finds = {photos, strays, notes};
  g_auto(GStrv) images = esp_files_list(folder, error);
  if (images == NULL || !add_folder(&finds, folder, images, NULL, "", folders, error))
    return NULL;
  const guint loose = photos->len;
  for (guint i = 0; i < folders->len; i++)
    if (!esp_loading_step(loading, _("Looking for photos"), i, folders->len, error) ||
        !add_person(&finds, folders->pdata[i], error))
      return NULL;
  choose_layout(&finds, loose, folder);
  note_strays(&finds);
  g_array_sort(photos, compare_photos);
  return g_steal_pointer(&photos);
}

static gboolean add_path(const Finds *finds, const char *person, const char *path, GError **error) {
  g_auto(GStrv) images = esp_files_expand((const char *const[]){path, NULL}, error);
  if (images == NULL)
    return FALSE;
  if (g_file_test(path, G_FILE_TEST_IS_DIR))
    return add_folder(finds, path, images, person, "", NULL, error);
  for (char **image = images; *image != NULL; image++) {
    EspFraming framing;
    if (!esp_framing_load(*image, &framing, error))
      return FALSE;
    const EspPhoto photo = {g_strdup(*image), g_strdup(person), show_path("", *image), framing};
    g_array_append_val(finds->photos, photo);
  }
  return TRUE;
}

GArray *esp_photos_list(const char *person, const char *const *paths, GPtrArray *notes,
                        GError **error) {
  g_autoptr(GArray) photos = make_photos();
  g_autoptr(GPtrArray) strays = g_ptr_array_new_with_free_func(g_free);
  const Finds finds = {photos, strays, notes};
  for (; *paths != NULL; paths++)
    if (!add_path(&finds, person, *paths, error))
      return NULL;
  note_strays(&finds);
  g_array_sort(photos, compare_photos);
  return g_steal_pointer(&photos);
}
