#include "evolve/source.h"

#include <glib/gi18n-lib.h>

#include "errors.h"
#include "image/instances.h"
#include "image/io.h"

EspSource *esp_source_new(void) {
  EspSource *source = g_new0(EspSource, 1);
  source->images = g_ptr_array_new_with_free_func(g_free);
  source->masks = g_ptr_array_new_with_free_func(g_free);
  return source;
}

void esp_source_free(EspSource *source) {
  g_ptr_array_unref(source->images);
  g_ptr_array_unref(source->masks);
  g_clear_pointer(&source->reader, esp_mask_reader_free);
  g_free(source->reading);
  g_free(source);
}

void esp_source_add(EspSource *source, const char *image, const char *mask) {
  g_ptr_array_add(source->images, g_strdup(image));
  g_ptr_array_add(source->masks, g_strdup(mask));
}

gboolean esp_source_survey(EspSource *source, gboolean objects, const EspLoading *loading,
                           GError **error) {
  g_autofree const char **paths = g_new0(const char *, source->masks->len + 1);
  for (guint i = 0, count = 0; i < source->masks->len; i++)
    if (source->masks->pdata[i] != NULL)
      paths[count++] = source->masks->pdata[i];
  if (objects && !esp_instances_survey(paths, loading, &source->reading, error))
    return FALSE;
  if (source->reading != NULL)
    return TRUE;
  source->reader = esp_mask_reader_new(paths, loading, error);
  if (source->reader != NULL && paths[0] != NULL)
    source->reading = esp_mask_reader_describe(source->reader);
  return source->reader != NULL;
}

gboolean esp_source_exceeds(const EspSource *source, guint64 pixels) {
  guint64 sum = 0;
  for (guint i = 0; i < source->images->len && sum <= pixels; i++)
    sum += esp_image_count_pixels(source->images->pdata[i]);
  return sum > pixels;
}

void esp_source_invert_mask(EspImage *mask) {
  for (gsize k = 0; k < esp_image_area(mask); k++)
    if (mask->pixels[k] == 0.0f || mask->pixels[k] == 1.0f)
      mask->pixels[k] = 1.0f - mask->pixels[k];
}

static EspImage *read_file(const EspSource *source, const char *path, GError **error) {
  if (source->reader == NULL)
    return esp_instances_read(path, error);
  EspImage *mask = esp_mask_reader_read(source->reader, path, error);
  if (mask != NULL && source->invert)
    esp_source_invert_mask(mask);
  return mask;
}

/* `file` may be NULL, and is written to. */
static EspImage *lay_strokes(const EspSource *source, EspImage *file, EspImage *strokes) {
  if (source->reader == NULL)
    return esp_instances_paint(file, strokes);
  if (file == NULL)
    return esp_image_ref(strokes);
  for (gsize i = 0; i < esp_image_area(file); i++)
    if (strokes->pixels[i] != ESP_UNLABELLED)
      file->pixels[i] = strokes->pixels[i];
  file->classes = MAX(file->classes, strokes->classes);
  return esp_image_ref(file);
}

EspImage *esp_source_read_mask(const EspSource *source, guint index, EspImage **strokes,
                               GError **error) {
  const char *image = source->images->pdata[index];
  const char *path = source->masks->pdata[index];
  g_autoptr(EspImage) file = path != NULL ? read_file(source, path, error) : NULL;
  g_autoptr(EspImage) painted = NULL;
  if ((path != NULL && file == NULL) ||
      (source->read_strokes != NULL &&
       !source->read_strokes(image, &painted, source->user_data, error)))
    return NULL;
  if (painted == NULL && file != NULL)
    return g_steal_pointer(&file);
  g_autofree char *name = g_filename_display_name(image);
  if (painted == NULL) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
                _("The strokes of “%s” were removed while they were being read"), name);
    return NULL;
  }
  if (file != NULL && (file->width != painted->width || file->height != painted->height)) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
                _("The mask and the strokes of “%s” differ in size"), name);
    return NULL;
  }
  if (strokes != NULL)
    *strokes = esp_image_ref(painted);
  return lay_strokes(source, file, painted);
}

EspImage *esp_source_read_image(const EspSource *source, guint index, guint width, guint height,
                                GError **error) {
  g_autoptr(EspImage) image = esp_image_load(source->images->pdata[index], error);
  if (image == NULL || (image->width == width && image->height == height))
    return g_steal_pointer(&image);
  const char *mask = source->masks->pdata[index];
  g_autofree char *name = g_filename_display_name(source->images->pdata[index]);
  g_autofree char *mask_name = g_filename_display_name(mask != NULL ? mask : "");
  if (mask != NULL)
    g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
                _("The mask “%s” is %u×%u, but its image “%s” is %u×%u; they must be of one size"),
                mask_name, width, height, name, image->width, image->height);
  else
    g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
                _("“%s” is %u×%u, but its mask is %u×%u; they must be of one size"), name,
                image->width, image->height, width, height);
  return NULL;
}

gboolean esp_source_check_image(const EspSource *source, guint index, const EspImage *mask,
                                GError **error) {
  if (esp_image_count_pixels(source->images->pdata[index]) == esp_image_area(mask))
    return TRUE;
  g_autoptr(EspImage) image =
      esp_source_read_image(source, index, mask->width, mask->height, error);
  return image != NULL;
}
