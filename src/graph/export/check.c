/* Where an export's results go, and the refusals that follow from it. Each shard checks the inputs
 * of all, since they may share the folder. */
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "errors.h"
#include "graph/export/private.h"
#include "image/files.h"

/* An input's file, or its folder if it has several images. */
static char *get_entry_name(const EspExport *export, const char *input) {
  g_autofree char *stem = esp_files_stem(input);
  return export->images->len > 1 ? g_steal_pointer(&stem)
                                 : g_strconcat(stem, ".", export->extension, NULL);
}

GStrv esp_export_get_image_paths(const EspExport *export, const char *input) {
  const guint count = export->folder != NULL ? export->images->len : 0;
  GStrv paths = g_new0(char *, count + 1);
  g_autofree char *entry = get_entry_name(export, input);
  for (guint i = 0; i < count; i++) {
    g_autofree char *inner =
        count > 1 ? g_strconcat(export->images->pdata[i], ".", export->extension, NULL) : NULL;
    paths[i] = g_build_filename(export->folder, entry, inner, NULL);
  }
  return paths;
}

char *esp_export_get_sheet_path(const EspExport *export, guint sheet) {
  g_autofree char *name =
      g_strconcat(export->sheets->pdata[sheet], export->shard_suffix, ".csv", NULL);
  return g_build_filename(export->folder, name, NULL);
}

/* Only a trial tells, since one file system may have folders of both kinds. */
static gboolean ignores_case(const char *folder) {
  g_autofree char *nearest = g_canonicalize_filename(folder, NULL);
  while (!g_file_test(nearest, G_FILE_TEST_IS_DIR)) {
    g_autofree char *absent = nearest;
    nearest = g_path_get_dirname(absent);
  }
  g_autofree char *trial = g_build_filename(nearest, ".case-XXXXXX", NULL);
  const int descriptor = g_mkstemp(trial);
  if (descriptor < 0)
    return FALSE;
  g_autofree char *twin = g_strdup(trial);
  strrchr(twin, G_DIR_SEPARATOR)[2] = 'C';
  const gboolean found = access(twin, F_OK) == 0;
  close(descriptor);
  g_unlink(trial);
  return found;
}

static char *fold(const char *name) {
  if (!g_utf8_validate(name, -1, NULL))
    return g_ascii_strdown(name, -1);
  g_autofree char *folded = g_utf8_casefold(name, -1);
  return g_utf8_normalize(folded, -1, G_NORMALIZE_DEFAULT);
}

/* The names in one folder, each with the input or output that it is for. */
typedef struct {
  GHashTable *owners;
  gboolean folded;
  const char *clash[2]; /* the first two owners of one name */
} Names;

/* Takes `name`. */
static void claim(Names *names, char *name, const char *owner) {
  g_autofree char *taken = name;
  char *key = names->folded ? fold(taken) : g_steal_pointer(&taken);
  const char *earlier = g_hash_table_lookup(names->owners, key);
  if (earlier != NULL && names->clash[0] == NULL) {
    names->clash[0] = earlier;
    names->clash[1] = owner;
  }
  g_hash_table_insert(names->owners, key, (gpointer)owner);
}

static gboolean check_names(const EspExport *export, gboolean folded, GError **error) {
  g_autoptr(GHashTable) owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  Names names = {owners, folded};
  for (guint i = 0; i < export->images->len; i++)
    claim(&names, g_strdup(export->images->pdata[i]), export->images->pdata[i]);
  g_hash_table_remove_all(owners);
  for (guint i = 0; i < export->sheets->len; i++)
    claim(&names, g_strconcat(export->sheets->pdata[i], ".csv", NULL), export->sheets->pdata[i]);
  const gboolean of_outputs = names.clash[0] != NULL;
  for (guint i = 0; export->images->len > 0 && export->inputs[i] != NULL; i++)
    claim(&names, get_entry_name(export, export->inputs[i]), export->inputs[i]);
  if (names.clash[0] == NULL)
    return TRUE;

  g_autofree char *first = g_filename_display_name(names.clash[0]);
  g_autofree char *second = g_filename_display_name(names.clash[1]);
  g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
              of_outputs ? _("“%s” and “%s” would go to the same file; give an output another name")
                         : _("The results of “%s” and “%s” would have the same name; rename one, "
                             "or export them to different folders"),
              first, second);
  if (folded)
    g_prefix_error(error, "%s ", _("The folder does not tell capitals from small letters."));
  return FALSE;
}

static gboolean check_collisions(const EspExport *export, GError **error) {
  return check_names(export, FALSE, error) &&
         (check_names(export, TRUE, NULL) || !ignores_case(export->folder) ||
          check_names(export, TRUE, error));
}

/* `inputs` holds the identities of the input files. */
static gboolean check_path(const char *path, GHashTable *inputs, GError **error) {
  g_autofree char *identity = esp_files_identity(path);
  if (identity == NULL) {
    g_autofree char *folder = g_path_get_dirname(path);
    return esp_files_check_folder(folder, error);
  }
  if (!g_hash_table_contains(inputs, identity))
    return esp_files_check_writable(path, error);
  g_autofree char *name = g_filename_display_name(path);
  g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
              _("A result would replace the input “%s”; choose another folder"), name);
  return FALSE;
}

static gboolean check_paths(const EspExport *export, GHashTable *identities, GError **error) {
  for (guint i = 0; export->inputs[i] != NULL; i++) {
    g_auto(GStrv) paths = esp_export_get_image_paths(export, export->inputs[i]);
    for (guint k = 0; paths[k] != NULL; k++)
      if (!check_path(paths[k], identities, error))
        return FALSE;
  }
  for (guint i = 0; i < export->sheets->len; i++) {
    g_autofree char *path = esp_export_get_sheet_path(export, i);
    if (!check_path(path, identities, error))
      return FALSE;
  }
  return TRUE;
}

gboolean esp_export_check_files(const EspExport *export, GError **error) {
  g_autoptr(GHashTable) identities = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; export->inputs[i] != NULL; i++) {
    char *identity = esp_files_identity(export->inputs[i]);
    /* A link that leads nowhere is a bad file of its folder, which is named and skipped. */
    if (identity == NULL && g_file_test(export->inputs[i], G_FILE_TEST_IS_SYMLINK))
      continue;
    if (identity == NULL) {
      g_autofree char *name = g_filename_display_name(export->inputs[i]);
      g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT, _("There is no file “%s”"), name);
      return FALSE;
    }
    g_hash_table_add(identities, identity);
  }
  return export->folder == NULL ||
         (esp_files_check_folder(export->folder, error) && check_paths(export, identities, error) &&
          check_collisions(export, error));
}
