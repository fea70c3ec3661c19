#include "image/instances.h"

#include <glib/gi18n-lib.h>

#include "errors.h"
#include "image/class-map.h"
#include "image/format.h"
#include "image/mask.h"
#include "random.h"

#define MOST_VALUES ((1U << 24) - 1) /* a float holds every number up to here */
#define SPECK 2                      /* pixels */

/* What the files have shown so far. */
typedef struct {
  float first_value;
  gboolean several_values;
  gboolean lossy;
  guint64 objects;
  guint64 specks;
  guint64 repeated; /* objects whose value an earlier one of their file has */
} Census;

static void flood(const EspImage *values, EspImage *labels, guint seed, GArray *pending) {
  const guint width = values->width;
  const float number = (float)labels->classes++;
  labels->pixels[seed] = number;
  g_array_append_val(pending, seed);
  while (pending->len > 0) {
    const guint at = g_array_index(pending, guint, --pending->len);
    const guint x = at % width;
    const guint y = at / width;
    for (guint v = MAX(y, 1) - 1; v <= MIN(y + 1, values->height - 1); v++) {
      for (guint u = MAX(x, 1) - 1; u <= MIN(x + 1, width - 1); u++) {
        const guint next = v * width + u;
        if (values->pixels[next] == values->pixels[seed] && labels->pixels[next] == 0) {
          labels->pixels[next] = number;
          g_array_append_val(pending, next);
        }
      }
    }
  }
}

EspImage *esp_instances_number(const EspImage *values) {
  EspImage *labels = esp_image_new(values->width, values->height, 1);
  labels->objects = TRUE;
  labels->classes = 1;
  labels->depth = 16;
  g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint i = 0; i < esp_image_area(values); i++) {
    if (values->pixels[i] <= 0)
      labels->pixels[i] = values->pixels[i];
    else if (labels->pixels[i] == 0)
      flood(values, labels, i, pending);
  }
  return labels;
}

EspImage *esp_instances_paint(const EspImage *objects, const EspImage *strokes) {
  if (objects == NULL)
    return esp_instances_number(strokes);
  g_autoptr(EspImage) values = esp_image_new(objects->width, objects->height, 1);
  for (gsize i = 0; i < esp_image_area(values); i++) {
    const float below = objects->pixels[i];
    const float stroke = strokes->pixels[i];
    if (stroke > 0 && below <= 0)
      values->pixels[i] = (float)objects->classes + stroke;
    else if (stroke != 0)
      values->pixels[i] = below;
  }
  return esp_instances_number(values);
}

EspImage *esp_instances_to_mask(const EspImage *labels) {
  EspImage *mask = esp_image_new(labels->width, labels->height, 1);
  mask->classes = 2;
  for (gsize i = 0; i < esp_image_area(labels); i++)
    mask->pixels[i] = MIN(labels->pixels[i], 1.0f);
  return mask;
}

static float get_sample(const EspRaster *raster, gsize index) {
  if (raster->depth != 32)
    return (float)esp_raster_get(raster, index);
  const float sample = ((const float *)raster->samples)[index];
  return sample > 0 ? sample : 0;
}

static gboolean is_black(const EspPaletteEntry *entry) {
  return (entry->rgba[0] | entry->rgba[1] | entry->rgba[2]) == 0;
}

/* In a palette that shows nothing, only the indices tell the objects from the background. */
static gboolean has_visible_palette(const EspRaster *raster) {
  for (guint i = 0; raster->palette != NULL && i <= raster->maximum; i++)
    if (!is_black(&raster->palette[i]))
      return TRUE;
  return FALSE;
}

static float read_index(const EspRaster *raster, gsize pixel, gboolean visible) {
  const guint index = esp_raster_get(raster, pixel * raster->channels);
  return (visible ? is_black(&raster->palette[index]) : index == 0) ? 0 : (float)index + 1;
}

static float read_samples(const EspRaster *raster, gsize pixel) {
  const gsize first = pixel * raster->channels;
  const float red = get_sample(raster, first);
  if (raster->channels < 3)
    return red;
  const float green = get_sample(raster, first + 1);
  const float blue = get_sample(raster, first + 2);
  if (raster->depth == 8 || red + green + blue == 0)
    return red * 65536 + green * 256 + blue;
  return (float)(1 +
                 esp_hash_float(esp_hash_float(esp_hash_float(0, red), green), blue) % MOST_VALUES);
}

/* Among colours without black, the commonest is the background. */
static void clear_commonest(EspImage *values) {
  g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
  float commonest = 0;
  guint most = 0;
  for (gsize i = 0; i < esp_image_area(values); i++) {
    if (values->pixels[i] == 0)
      return;
    gpointer key = GUINT_TO_POINTER((guint)values->pixels[i]);
    const guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key)) + 1;
    g_hash_table_insert(counts, key, GUINT_TO_POINTER(count));
    commonest = count > most ? values->pixels[i] : commonest;
    most = MAX(most, count);
  }
  for (gsize i = 0; i < esp_image_area(values); i++)
    if (values->pixels[i] == commonest)
      values->pixels[i] = 0;
}

/* A number for each pixel, which is 0 for the background. */
static EspImage *read_values(const EspRaster *raster) {
  g_autoptr(EspClassMap) partial = esp_class_map_from_raster(raster);
  if (partial != NULL)
    return esp_class_map_merge(NULL, FALSE, partial);
  EspImage *values = esp_image_new(raster->width, raster->height, 1);
  const gboolean visible = has_visible_palette(raster);
  for (gsize i = 0; i < esp_image_area(values); i++)
    if (!esp_raster_is_transparent(raster, i))
      values->pixels[i] =
          raster->palette != NULL ? read_index(raster, i, visible) : read_samples(raster, i);
  if (raster->palette != NULL || raster->channels >= 3)
    clear_commonest(values);
  return values;
}

static void take_census(Census *census, const EspImage *values, const EspImage *labels) {
  g_autofree guint *areas = g_new0(guint, labels->classes);
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  for (gsize i = 0; i < esp_image_area(labels); i++) {
    if (labels->pixels[i] <= 0 || areas[(guint)labels->pixels[i]]++ > 0)
      continue;
    guint32 bits = 0;
    memcpy(&bits, &values->pixels[i], sizeof bits);
    census->repeated += !g_hash_table_add(seen, GUINT_TO_POINTER(bits));
    if (census->objects++ == 0)
      census->first_value = values->pixels[i];
    census->several_values |= values->pixels[i] != census->first_value;
  }
  for (guint label = 1; label < labels->classes; label++)
    census->specks += areas[label] <= SPECK;
}

static EspImage *read_file(const char *path, Census *census, GError **error) {
  g_autoptr(EspRaster) raster = esp_format_read(path, error);
  if (raster == NULL)
    return NULL;
  g_autoptr(EspImage) values = read_values(raster);
  g_autoptr(EspImage) labels = esp_instances_number(values);
  if (labels->classes > MOST_VALUES) {
    g_autofree char *name = g_filename_display_name(path);
    g_set_error(error, ESP_ERROR, ESP_ERROR_TOO_LARGE,
                _("“%s” has too many objects to number; check that it is not a photograph"), name);
    return NULL;
  }
  if (census != NULL) {
    census->lossy |= raster->lossy;
    take_census(census, values, labels);
  }
  return g_steal_pointer(&labels);
}

EspImage *esp_instances_read(const char *path, GError **error) {
  return read_file(path, NULL, error);
}

static char *describe(const Census *census) {
  const char *first = _("In the labels, each object has its own number or colour.");
  const guint repeated = (guint)MIN(census->repeated, G_MAXUINT);
  g_autofree char *second = g_strdup_printf(
      g_dngettext(GETTEXT_PACKAGE,
                  "%u patch shares its value with one that it does not touch, and is an object of "
                  "its own.",
                  "%u patches share their value with one that they do not touch, and are objects "
                  "of their own.",
                  repeated),
      repeated);
  return g_strjoin(" ", first, repeated > 0 ? second : NULL, NULL);
}

gboolean esp_instances_survey(const char *const *paths, const EspLoading *loading, char **reading,
                              GError **error) {
  const guint count = g_strv_length((GStrv)paths);
  Census census = {0};
  for (guint i = 0; i < count && !census.lossy; i++) {
    if (!esp_loading_step(loading, _("Reading the labels"), i, count, error))
      return FALSE;
    g_autoptr(EspImage) labels = read_file(paths[i], &census, error);
    if (labels == NULL)
      return FALSE;
  }
  /* Soft edges, compression and photographs fall apart into specks. */
  const gboolean plain =
      !census.several_values || census.lossy || 2 * census.specks > census.objects;
  *reading = plain ? NULL : describe(&census);
  return TRUE;
}

GPtrArray *esp_instances_load(const char *const *paths, char **reading, GError **error) {
  g_autofree char *sentence = NULL;
  if (!esp_instances_survey(paths, &(EspLoading){0}, &sentence, error))
    return NULL;
  if (sentence == NULL)
    return esp_masks_load(paths, reading, error);
  g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)esp_image_unref);
  for (; *paths != NULL; paths++) {
    EspImage *labels = esp_instances_read(*paths, error);
    if (labels == NULL)
      return NULL;
    g_ptr_array_add(files, labels);
  }
  if (reading != NULL)
    *reading = g_steal_pointer(&sentence);
  return g_steal_pointer(&files);
}
