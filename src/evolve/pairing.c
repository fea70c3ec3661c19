#include "evolve/pairing.h"

#include <glib/gi18n-lib.h>

#include "errors.h"
#include "image/files.h"
#include "image/format.h"
#include "image/pages.h"

/* Names are compared in these ways, one after another, so that the closest match wins. */
typedef enum {
  LIKENESS_NAME,
  LIKENESS_STEM,
  LIKENESS_FOLDED_STEM,   /* whatever the letter case */
  LIKENESS_NO_MASK_WORDS, /* "a" and "a_mask" */
  LIKENESS_NO_AFFIXES,    /* "001_image" and "001_mask" */
  LIKENESS_NO_TOOL_WORDS, /* "a.ome" and "a_cp_masks" */
  LIKENESS_COUNT,
} Likeness;

static const char *const mask_words[] = {
    "annotation", "annotations",  "ground",    "groundtruth", "gt",    "label",
    "labels",     "lbl",          "manual",    "mask",        "masks", "msk",
    "seg",        "segmentation", "segmented", "target",      "truth", NULL};
static const char *const image_words[] = {"im",       "image", "images", "img", "input",  "orig",
                                          "original", "photo", "raw",    "rgb", "volume", NULL};
/* As in "a.ome.tif", Cellpose's "a_cp_masks.png" and ilastik's "a_Simple Segmentation.tif". */
static const char *const tool_words[] = {"cp", "ome", "simple", NULL};

static char *fold_stem(const char *path) {
  g_autofree char *stem = esp_files_stem(path);
  if (!g_utf8_validate(stem, -1, NULL))
    return g_ascii_strdown(stem, -1);
  g_autofree char *folded = g_utf8_casefold(stem, -1);
  return g_utf8_normalize(folded, -1, G_NORMALIZE_NFC);
}

static gboolean is_separator(char c) {
  return c == '_' || c == '-' || c == '.' || c == ' ';
}

/* The runs of digits, and of other characters, between the stem's separators. */
static GStrv split_words(const char *path) {
  g_autofree char *stem = fold_stem(path);
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  for (const char *start = stem; *start != '\0';) {
    const char *end = start;
    while (*end != '\0' && !is_separator(*end) && g_ascii_isdigit(*end) == g_ascii_isdigit(*start))
      end++;
    g_autofree char *word = g_strndup(start, end - start);
    if (end > start)
      g_strv_builder_add(words, word);
    start = end > start ? end : start + 1;
  }
  return g_strv_builder_end(words);
}

static guint count_mask_words(const char *path) {
  g_auto(GStrv) words = split_words(path);
  guint count = 0;
  for (guint i = 0; words[i] != NULL; i++)
    count += g_strv_contains(mask_words, words[i]);
  return count;
}

gboolean esp_pairing_is_mask_name(const char *path) {
  return count_mask_words(path) > 0;
}

static gboolean is_same_file(const char *path, const char *other) {
  g_autofree char *first = esp_files_identity(path);
  g_autofree char *second = esp_files_identity(other);
  return first != NULL && g_strcmp0(first, second) == 0;
}

/* Within one folder, "target1.png" is not the mask of "target1_mask.png". */
static gboolean is_reversed(const char *image, const char *mask) {
  g_autofree char *folder = g_path_get_dirname(image);
  g_autofree char *other = g_path_get_dirname(mask);
  return count_mask_words(image) > count_mask_words(mask) && is_same_file(folder, other);
}

/* The file's name, in which "a.jpg.png" counts as "a.jpg", and "a.tif#2.png" as "a.tif#2". */
static char *plain_name(const char *path) {
  g_autofree char *stem = esp_files_stem(path);
  g_autofree char *file = esp_pages_split(stem, NULL);
  if (g_str_has_suffix(path, ".png") && esp_format_for_name(file) != NULL)
    return g_steal_pointer(&stem);
  return g_path_get_basename(path);
}

static char *make_key(const char *path, Likeness likeness) {
  if (likeness == LIKENESS_NAME)
    return plain_name(path);
  if (likeness == LIKENESS_STEM)
    return esp_files_stem(path);
  if (likeness == LIKENESS_FOLDED_STEM)
    return fold_stem(path);
  g_auto(GStrv) words = split_words(path);
  GString *key = g_string_new(NULL);
  for (guint i = 0; words[i] != NULL; i++)
    if (!g_strv_contains(mask_words, words[i]) &&
        !(likeness >= LIKENESS_NO_AFFIXES && g_strv_contains(image_words, words[i])) &&
        !(likeness >= LIKENESS_NO_TOOL_WORDS && g_strv_contains(tool_words, words[i])))
      g_string_append_printf(key, "%s/", words[i]);
  return g_string_free(key, FALSE);
}

/* The masks that are not `taken`, as lists by their key. */
static GHashTable *index_masks(const char *const *masks, GHashTable *taken, Likeness likeness) {
  GHashTable *index =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
  for (; *masks != NULL; masks++) {
    if (g_hash_table_contains(taken, *masks))
      continue;
    g_autofree char *key = make_key(*masks, likeness);
    GPtrArray *alike = g_hash_table_lookup(index, key);
    if (alike == NULL) {
      alike = g_ptr_array_new();
      g_hash_table_insert(index, g_steal_pointer(&key), alike);
    }
    g_ptr_array_add(alike, (gpointer)*masks);
  }
  return index;
}

static gboolean choose_mask(const char *image, const GPtrArray *alike, const char **chosen,
                            GError **error) {
  for (guint i = 0; alike != NULL && i < alike->len; i++) {
    if (is_same_file(image, alike->pdata[i]) || is_reversed(image, alike->pdata[i]))
      continue;
    if (*chosen != NULL) {
      g_autofree char *name = g_filename_display_name(image);
      g_autofree char *first = g_filename_display_name(*chosen);
      g_autofree char *second = g_filename_display_name(alike->pdata[i]);
      g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
                  _("“%s” has two masks, “%s” and “%s”; move one of them away"), name, first,
                  second);
      return FALSE;
    }
    *chosen = alike->pdata[i];
  }
  return TRUE;
}

GPtrArray *esp_pairing_match(const char *const *images, const char *const *masks, GError **error) {
  g_autoptr(GPtrArray) partners = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_set_size(partners, (int)g_strv_length((GStrv)images));
  g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
  for (Likeness likeness = 0; likeness < LIKENESS_COUNT; likeness++) {
    g_autoptr(GHashTable) index = index_masks(masks, taken, likeness);
    for (guint i = 0; images[i] != NULL; i++) {
      if (partners->pdata[i] != NULL)
        continue;
      g_autofree char *key = make_key(images[i], likeness);
      const char *mask = NULL;
      if (!choose_mask(images[i], g_hash_table_lookup(index, key), &mask, error))
        return NULL;
      if (mask != NULL) {
        partners->pdata[i] = g_strdup(mask);
        g_hash_table_add(taken, (gpointer)mask);
      }
    }
  }
  return g_steal_pointer(&partners);
}
