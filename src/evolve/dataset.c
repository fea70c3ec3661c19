#include "evolve/dataset.h"

#include <glib/gi18n-lib.h>

#include "errors.h"
#include "image/instances.h"

void esp_example_free(EspExample *example) {
  g_free(example->path);
  g_clear_pointer(&example->image, esp_image_unref);
  g_clear_pointer(&example->mask, esp_image_unref);
  g_clear_pointer(&example->objects, esp_image_unref);
  g_free(example);
}

EspDataset *esp_dataset_new(void) {
  EspDataset *dataset = g_new(EspDataset, 1);
  *dataset =
      (EspDataset){.examples = g_ptr_array_new_with_free_func((GDestroyNotify)esp_example_free),
                   .classes = 2,
                   .lone_images = g_ptr_array_new_with_free_func(g_free),
                   .lone_masks = g_ptr_array_new_with_free_func(g_free),
                   .notes = g_ptr_array_new_with_free_func(g_free)};
  return dataset;
}

void esp_dataset_free(EspDataset *dataset) {
  if (dataset == NULL)
    return;
  g_ptr_array_unref(dataset->examples);
  g_ptr_array_unref(dataset->notes);
  g_free(dataset->reading);
  g_ptr_array_unref(dataset->lone_images);
  g_ptr_array_unref(dataset->lone_masks);
  g_clear_pointer(&dataset->stream, esp_source_free);
  g_free(dataset);
}

static EspExample *new_example(const char *path, EspImage *image, EspImage *mask) {
  EspExample *example = g_new(EspExample, 1);
  *example = (EspExample){g_strdup(path), esp_image_ref(image), esp_image_ref(mask)};
  if (mask->objects) {
    example->objects = example->mask;
    example->mask = esp_instances_to_mask(mask);
  }
  return example;
}

gboolean esp_dataset_add(EspDataset *dataset, const char *path, EspImage *image, EspImage *mask,
                         GError **error) {
  if (image->width != mask->width || image->height != mask->height) {
    g_autofree char *name = g_filename_display_name(path);
    g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
                _("“%s” is %u×%u, but its mask is %u×%u; they must be of one size"), name,
                image->width, image->height, mask->width, mask->height);
    return FALSE;
  }
  EspExample *example = new_example(path, image, mask);
  g_ptr_array_add(dataset->examples, example);
  dataset->classes = MAX(dataset->classes, example->mask->classes);
  dataset->numbered |= mask->objects;
  return TRUE;
}

static void number_parts(EspExample *example) {
  if (example->objects != NULL)
    return;
  g_autoptr(EspImage) classes = example->mask;
  example->objects = esp_instances_number(classes);
  example->mask = esp_instances_to_mask(classes);
}

EspExample *esp_dataset_fetch(const EspDataset *dataset, guint index, GError **error) {
  const EspExample *held = dataset->examples->pdata[index];
  if (dataset->stream == NULL) {
    EspExample *copy = new_example(held->path, held->image, held->mask);
    copy->objects = held->objects != NULL ? esp_image_ref(held->objects) : NULL;
    return copy;
  }
  g_autoptr(EspImage) mask = esp_source_read_mask(dataset->stream, index, NULL, error);
  if (mask == NULL)
    return NULL;
  g_autoptr(EspImage) image =
      esp_source_read_image(dataset->stream, index, mask->width, mask->height, error);
  EspExample *example = image != NULL ? new_example(held->path, image, mask) : NULL;
  if (example != NULL && dataset->streams_objects)
    number_parts(example);
  return example;
}

static gboolean continues_image(const EspDataset *dataset, guint index) {
  const EspImage *image = ((const EspExample *)dataset->examples->pdata[index])->image;
  return index > 0 && image != NULL &&
         esp_image_is_sibling(image,
                              ((const EspExample *)dataset->examples->pdata[index - 1])->image);
}

guint esp_dataset_count_images(const EspDataset *dataset) {
  guint count = 0;
  for (guint i = 0; i < dataset->examples->len; i++)
    count += !continues_image(dataset, i);
  return count;
}

guint *esp_dataset_number_images(const EspDataset *dataset) {
  guint *numbers = g_new0(guint, dataset->examples->len);
  for (guint i = 1; i < dataset->examples->len; i++)
    numbers[i] = numbers[i - 1] + !continues_image(dataset, i);
  return numbers;
}

void esp_dataset_use_objects(EspDataset *dataset) {
  for (guint i = 0; dataset->stream == NULL && i < dataset->examples->len; i++)
    number_parts(dataset->examples->pdata[i]);
  dataset->streams_objects = TRUE;
  for (guint label = 2; label < dataset->classes; label++) {
    dataset->census.classes[1] += dataset->census.classes[label];
    dataset->census.classes[label] = 0;
  }
  dataset->classes = 2;
  if (!dataset->numbered)
    g_ptr_array_add(dataset->notes,
                    g_strdup(_("The masks do not number their objects, so each connected part of a "
                               "class is one object.")));
}

void esp_dataset_invert(EspDataset *dataset) {
  if (dataset->stream != NULL)
    dataset->stream->invert = !dataset->stream->invert;
  else
    for (guint i = 0; i < dataset->examples->len; i++)
      esp_source_invert_mask(((const EspExample *)dataset->examples->pdata[i])->mask);
  const guint64 background = dataset->census.classes[0];
  dataset->census.classes[0] = dataset->census.classes[1];
  dataset->census.classes[1] = background;
  dataset->inverted = TRUE;
  g_ptr_array_add(dataset->notes, g_strdup(_("The masks are then inverted.")));
}

static EspCensus count_examples(const EspDataset *dataset) {
  EspCensus census = {.images = dataset->examples->len};
  for (guint i = 0; i < dataset->examples->len; i++) {
    const EspImage *mask = ((const EspExample *)dataset->examples->pdata[i])->mask;
    census.pixels += esp_image_area(mask);
    for (gsize k = 0; k < esp_image_area(mask); k++)
      if (mask->pixels[k] != ESP_UNLABELLED)
        census.classes[(guint)mask->pixels[k]]++;
  }
  return census;
}

void esp_dataset_note_foreground(EspDataset *dataset, const char *advice) {
  const EspCensus census = dataset->census.images > 0 ? dataset->census : count_examples(dataset);
  dataset->foreground = 0;
  for (guint label = 1; label < dataset->classes; label++) {
    const double share = (double)census.classes[label] / (double)MAX(census.pixels, 1);
    dataset->foreground += share;
    if (share <= 0.5)
      continue;
    g_autofree char *warning = g_strdup_printf(
        _("Warning: class %u covers %.0f%% of the images. It counts as something to "
          "be found, not as the background."),
        label, 100 * share);
    g_ptr_array_add(dataset->notes, g_strjoin(" ", warning, label == 1 ? advice : NULL, NULL));
  }
}

gboolean esp_dataset_check_classes(const EspDataset *dataset, GError **error) {
  float seen = ESP_UNLABELLED;
  for (guint i = 0; i < dataset->examples->len; i++) {
    const EspExample *example = dataset->examples->pdata[i];
    const EspImage *mask = example->objects != NULL ? example->objects : example->mask;
    for (gsize k = 0; k < esp_image_area(mask); k++) {
      if (seen == ESP_UNLABELLED)
        seen = mask->pixels[k];
      else if (mask->pixels[k] != ESP_UNLABELLED && mask->pixels[k] != seen)
        return TRUE;
    }
  }
  g_set_error_literal(error, ESP_ERROR, ESP_ERROR_DATA,
                      _("The masks hold only one class, so there is nothing to learn; mark both "
                        "what is to be found and some background"));
  return FALSE;
}
