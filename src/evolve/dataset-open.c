/* From files and folders to a dataset: which are the images, which their masks, and which are left
 * out. */
#include <glib/gi18n-lib.h>

#include "errors.h"
#include "evolve/dataset.h"
#include "evolve/pairing.h"
#include "evolve/sample.h"
#include "image/files.h"
#include "image/pages.h"

#define NAMES_IN_A_NOTE 8

/* Those of `files` whose names do, or do not, say that they are masks. */
static GStrv select_by_name(GStrv files, gboolean masks) {
  g_autoptr(GStrvBuilder) selected = g_strv_builder_new();
  for (; *files != NULL; files++)
    if (esp_pairing_is_mask_name(*files) == masks)
      g_strv_builder_add(selected, *files);
  return g_strv_builder_end(selected);
}

/* For names that all have a word for masks, as "target1" beside "target1_mask": replaces the two
 * lists by the files that have a mask, and by those masks. */
static void part_by_pairs(GStrv images, GStrv masks, GStrv *only_images, GStrv *only_masks) {
  g_autoptr(GPtrArray) partners =
      esp_pairing_match((const char *const *)images, (const char *const *)masks, NULL);
  g_autoptr(GStrvBuilder) paired = g_strv_builder_new();
  g_autoptr(GStrvBuilder) their_masks = g_strv_builder_new();
  for (guint i = 0; partners != NULL && i < partners->len; i++) {
    if (partners->pdata[i] != NULL && strlen(partners->pdata[i]) > strlen(images[i])) {
      g_strv_builder_add(paired, images[i]);
      g_strv_builder_add(their_masks, partners->pdata[i]);
    }
  }
  g_strfreev(*only_images);
  g_strfreev(*only_masks);
  *only_images = g_strv_builder_end(paired);
  *only_masks = g_strv_builder_end(their_masks);
}

/* Where images and masks lie in one folder and names tell them apart, leaves only the images in
 * `images` and the masks in `masks`. */
static void part_shared_folder(GStrv *images, GStrv *masks) {
  g_autoptr(GHashTable) identities = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (GStrv mask = *masks; *mask != NULL; mask++) {
    char *identity = esp_files_identity(*mask);
    if (identity != NULL)
      g_hash_table_add(identities, identity);
  }
  gboolean shared = FALSE;
  for (GStrv image = *images; *image != NULL && !shared; image++) {
    g_autofree char *identity = esp_files_identity(*image);
    shared = identity != NULL && g_hash_table_contains(identities, identity);
  }
  g_auto(GStrv) only_images = select_by_name(*images, FALSE);
  g_auto(GStrv) only_masks = select_by_name(*masks, TRUE);
  if (shared && only_images[0] == NULL)
    part_by_pairs(*images, *masks, &only_images, &only_masks);
  if (!shared || only_images[0] == NULL || only_masks[0] == NULL)
    return;
  g_strfreev(*images);
  g_strfreev(*masks);
  *images = g_steal_pointer(&only_images);
  *masks = g_steal_pointer(&only_masks);
}

GPtrArray *esp_dataset_pair(const char *const *image_files, const char *masks, GError **error) {
  g_auto(GStrv) mask_files = esp_files_list(masks, error);
  if (mask_files == NULL)
    return NULL;
  g_auto(GStrv) images = g_strdupv((GStrv)image_files);
  part_shared_folder(&images, &mask_files);
  return esp_pairing_match(image_files, (const char *const *)mask_files, error);
}

static char *list_names(const GPtrArray *paths) {
  GString *list = g_string_new(NULL);
  for (guint i = 0; i < MIN(paths->len, NAMES_IN_A_NOTE); i++) {
    g_autofree char *name = g_filename_display_basename(paths->pdata[i]);
    g_string_append_printf(list, "%s%s", i > 0 ? ", " : "", name);
  }
  g_string_append(list, paths->len > NAMES_IN_A_NOTE ? ", …" : "");
  return g_string_free(list, FALSE);
}

static void note_unpaired(EspDataset *dataset, GStrv images, GStrv masks, GPtrArray *partners) {
  GPtrArray *lone_images = dataset->lone_images;
  GPtrArray *lone_masks = dataset->lone_masks;
  g_autoptr(GHashTable) used = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; images[i] != NULL; i++) {
    if (partners->pdata[i] == NULL)
      g_ptr_array_add(lone_images, g_strdup(images[i]));
    else
      g_hash_table_add(used, partners->pdata[i]);
  }
  for (; *masks != NULL; masks++)
    if (!g_hash_table_contains(used, *masks))
      g_ptr_array_add(lone_masks, g_strdup(*masks));

  g_autofree char *image_names = list_names(lone_images);
  g_autofree char *mask_names = list_names(lone_masks);
  if (lone_images->len > 0)
    g_ptr_array_add(
        dataset->notes,
        g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%u image has no mask and is left out: %s",
                                    "%u images have no mask and are left out: %s",
                                    lone_images->len),
                        lone_images->len, image_names));
  if (lone_masks->len > 0)
    g_ptr_array_add(
        dataset->notes,
        g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%u mask has no image and is left out: %s",
                                    "%u masks have no image and are left out: %s", lone_masks->len),
                        lone_masks->len, mask_names));
}

static gboolean are_one_file(GStrv images) {
  g_autofree char *first = esp_pages_split(images[0], NULL);
  for (; *images != NULL; images++) {
    g_autofree char *file = esp_pages_split(*images, NULL);
    if (!g_str_equal(file, first))
      return FALSE;
  }
  return TRUE;
}

static void refuse_stacks(GStrv images, GStrv masks, GError **error) {
  g_autofree char *image_file = esp_pages_split(images[0], NULL);
  g_autofree char *mask_file = esp_pages_split(masks[0], NULL);
  g_autofree char *image_name = g_filename_display_name(image_file);
  g_autofree char *mask_name = g_filename_display_name(mask_file);
  g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
              g_dngettext(GETTEXT_PACKAGE,
                          "“%s” has %u page of masks, but there are %u from “%s”; each image needs "
                          "one. A single page can be named as in “%s#1”",
                          "“%s” has %u pages of masks, but there are %u from “%s”; each image "
                          "needs one. A single page can be named as in “%s#1”",
                          g_strv_length(masks)),
              mask_name, g_strv_length(masks), g_strv_length(images), image_name, mask_name);
}

static GPtrArray *find_partners(GStrv images, GStrv masks, gboolean one_mask_file, GError **error) {
  /* A file that is named as another file's mask needs no likeness; and the same folder given twice
   * means that each file is its own mask, as when masks are scored against themselves. */
  const gboolean two_files = one_mask_file && are_one_file(images);
  const gboolean as_given = (two_files && g_strv_length(images) == g_strv_length(masks)) ||
                            g_strv_equal((const char *const *)images, (const char *const *)masks);
  if (!as_given && two_files && masks[1] != NULL) {
    refuse_stacks(images, masks, error);
    return NULL;
  }
  if (!as_given)
    return esp_pairing_match((const char *const *)images, (const char *const *)masks, error);
  GPtrArray *partners = g_ptr_array_new_with_free_func(g_free);
  for (; *masks != NULL; masks++)
    g_ptr_array_add(partners, g_strdup(*masks));
  return partners;
}

static gboolean load_pairs(EspDataset *dataset, GStrv images, const GPtrArray *partners,
                           const EspDatasetOptions *options, GError **error) {
  g_autoptr(EspSource) source = esp_source_new();
  for (guint i = 0; i < partners->len; i++)
    if (partners->pdata[i] != NULL)
      esp_source_add(source, images[i], partners->pdata[i]);
  if (!esp_source_survey(source, options->objects, &options->loading, error))
    return FALSE;
  dataset->reading = g_strdup(source->reading);
  dataset->numbered = source->reader == NULL;
  g_ptr_array_add(dataset->notes, g_strdup(dataset->reading));
  if (!options->streamed)
    return esp_sample_take(dataset, source,
                           options->budget > 0 ? options->budget : ESP_SAMPLE_PIXELS,
                           &options->loading, error);
  for (guint i = 0; i < source->images->len; i++) {
    EspExample *example = g_new0(EspExample, 1);
    example->path = g_strdup(source->images->pdata[i]);
    g_ptr_array_add(dataset->examples, example);
  }
  dataset->stream = g_steal_pointer(&source);
  return esp_sample_count(dataset, dataset->stream, &options->loading, error);
}

EspDataset *esp_dataset_open(const char *const *images, const char *masks,
                             const EspDatasetOptions *options, GError **error) {
  g_return_val_if_fail(images[0] != NULL, NULL);
  g_auto(GStrv) image_files = esp_files_expand(images, error);
  if (image_files == NULL)
    return NULL;
  g_auto(GStrv) mask_files = esp_files_expand((const char *const[]){masks, NULL}, error);
  if (mask_files == NULL)
    return NULL;
  part_shared_folder(&image_files, &mask_files);
  g_autoptr(GPtrArray) partners =
      find_partners(image_files, mask_files, !g_file_test(masks, G_FILE_TEST_IS_DIR), error);
  g_autoptr(EspDataset) dataset = esp_dataset_new();
  if (partners == NULL || !load_pairs(dataset, image_files, partners, options, error))
    return NULL;
  if (dataset->examples->len == 0 && dataset->census.images == 0) {
    g_autofree char *folder = g_filename_display_name(masks);
    g_autofree char *image = g_filename_display_basename(image_files[0]);
    g_autofree char *mask = g_filename_display_basename(mask_files[0]);
    g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
                _("No image has a mask in “%s”: the images have names such as “%s”, and the masks "
                  "such as “%s”. Give each mask the name of its image"),
                folder, image, mask);
    return NULL;
  }
  note_unpaired(dataset, image_files, mask_files, partners);
  return g_steal_pointer(&dataset);
}

EspDataset *esp_dataset_load(const char *const *images, const char *masks,
                             GCancellable *cancellable, GError **error) {
  return esp_dataset_open(images, masks, &(EspDatasetOptions){.loading = {cancellable}}, error);
}
