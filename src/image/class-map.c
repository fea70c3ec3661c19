#include "image/class-map.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>

#include "errors.h"
#include "image/files.h"
#include "image/format.h"
#include "image/replace.h"

/* The background, and then Okabe and Ito's palette. */
static const guint8 colours[][3] = {
    {245, 245, 245}, {86, 180, 233}, {230, 159, 0}, {204, 121, 167},
    {240, 228, 66},  {0, 114, 178},  {213, 94, 0},  {0, 158, 115},
};

const guint8 *esp_class_rgb(guint class_number) {
  return colours[class_number == 0 ? 0 : 1 + (class_number - 1) % (G_N_ELEMENTS(colours) - 1)];
}

static EspClassMap *take_pixels(guint width, guint height, guint8 *pixels) {
  static atomic_uint_least64_t serial;
  EspClassMap *map = g_atomic_rc_box_new(EspClassMap);
  *map = (EspClassMap){width, height, ++serial};
  map->pixels = pixels;
  return map;
}

EspClassMap *esp_class_map_new(guint width, guint height) {
  EspClassMap *map = take_pixels(width, height, g_malloc_n(width, height));
  memset(map->pixels, ESP_CLASS_UNKNOWN, esp_class_map_area(map));
  return map;
}

EspClassMap *esp_class_map_copy(const EspClassMap *map) {
  return take_pixels(map->width, map->height, g_memdup2(map->pixels, esp_class_map_area(map)));
}

EspClassMap *esp_class_map_ref(EspClassMap *map) {
  return g_atomic_rc_box_acquire(map);
}

static void clear_map(gpointer map) {
  g_free(((EspClassMap *)map)->pixels);
}

void esp_class_map_unref(EspClassMap *map) {
  g_atomic_rc_box_release_full(map, clear_map);
}

gboolean esp_class_map_is_blank(const EspClassMap *map) {
  return map->pixels[0] == ESP_CLASS_UNKNOWN &&
         memcmp(map->pixels, map->pixels + 1, esp_class_map_area(map) - 1) == 0;
}

guint esp_class_map_count_classes(const EspClassMap *map) {
  guint8 count = 0;
  for (gsize i = 0; i < esp_class_map_area(map); i++)
    count = MAX(count, (guint8)(map->pixels[i] + 1)); /* unknown wraps to 0 */
  return count;
}

static guint clamp_edge(float position, guint size) {
  return (guint)CLAMP(position, 0, (float)size);
}

void esp_class_map_draw_line(EspClassMap *map, EspPoint from, EspPoint to, float radius,
                             guint8 value) {
  const EspPoint way = {to.x - from.x, to.y - from.y};
  const float reciprocal = 1 / fmaxf(way.x * way.x + way.y * way.y, 1e-6f);
  const guint left = clamp_edge(fminf(from.x, to.x) - radius, map->width);
  const guint right = clamp_edge(fmaxf(from.x, to.x) + radius + 1, map->width);
  const guint bottom = clamp_edge(fmaxf(from.y, to.y) + radius + 1, map->height);
  for (guint y = clamp_edge(fminf(from.y, to.y) - radius, map->height); y < bottom; y++) {
    for (guint x = left; x < right; x++) {
      const EspPoint offset = {(float)x + 0.5f - from.x, (float)y + 0.5f - from.y};
      const float along = CLAMP((offset.x * way.x + offset.y * way.y) * reciprocal, 0, 1);
      const EspPoint gap = {offset.x - along * way.x, offset.y - along * way.y};
      if (gap.x * gap.x + gap.y * gap.y <= radius * radius)
        map->pixels[(gsize)y * map->width + x] = value;
    }
  }
}

/* Notes the start of each run of `old` among the pixels from `first` up to `end`. */
static void note_runs(const EspClassMap *map, gsize first, gsize end, guint8 old, GArray *seeds) {
  for (gsize i = first; i < end; i++)
    if (map->pixels[i] == old && (i == first || map->pixels[i - 1] != old))
      g_array_append_val(seeds, i);
}

void esp_class_map_fill(EspClassMap *map, EspPoint seed, guint8 value) {
  if (seed.x < 0 || seed.y < 0 || seed.x >= (float)map->width || seed.y >= (float)map->height)
    return;
  const gsize start = (gsize)seed.y * map->width + (gsize)seed.x;
  const guint8 old = map->pixels[start];
  g_autoptr(GArray) seeds = g_array_new(FALSE, FALSE, sizeof(gsize));
  g_array_append_val(seeds, start);
  while (old != value && seeds->len > 0) {
    gsize first = g_array_index(seeds, gsize, seeds->len - 1);
    g_array_set_size(seeds, seeds->len - 1);
    if (map->pixels[first] != old)
      continue;
    const gsize row = first - first % map->width;
    gsize end = first;
    while (first > row && map->pixels[first - 1] == old)
      first--;
    while (end < row + map->width && map->pixels[end] == old)
      end++;
    memset(map->pixels + first, value, end - first);
    if (row > 0)
      note_runs(map, first - map->width, end - map->width, old, seeds);
    if (row + map->width < esp_class_map_area(map))
      note_runs(map, first + map->width, end + map->width, old, seeds);
  }
}

EspClassMap *esp_class_map_from_labels(const EspImage *labels) {
  EspClassMap *map = esp_class_map_new(labels->width, labels->height);
  for (gsize i = 0; i < esp_image_area(labels); i++)
    if (labels->pixels[i] >= 0)
      map->pixels[i] = (guint8)labels->pixels[i];
  return map;
}

EspImage *esp_class_map_merge(const EspClassMap *mask, gboolean invert,
                              const EspClassMap *strokes) {
  const EspClassMap *either = mask != NULL ? mask : strokes;
  EspImage *labels = esp_image_new(either->width, either->height, 1);
  guint classes = 2;
  for (gsize i = 0; i < esp_class_map_area(either); i++) {
    guint8 value = strokes != NULL ? strokes->pixels[i] : ESP_CLASS_UNKNOWN;
    if (value == ESP_CLASS_UNKNOWN && mask != NULL)
      value = invert ? esp_class_invert(mask->pixels[i]) : mask->pixels[i];
    labels->pixels[i] = value == ESP_CLASS_UNKNOWN ? ESP_UNLABELLED : (float)value;
    if (value != ESP_CLASS_UNKNOWN)
      classes = MAX(classes, value + 1U);
  }
  labels->classes = classes;
  return labels;
}

static EspPaletteEntry palette_entry(guint index) {
  const guint8 *rgb = esp_class_rgb(index);
  if (index == ESP_CLASS_UNKNOWN)
    return (EspPaletteEntry){{0}};
  return (EspPaletteEntry){{rgb[0] * 257, rgb[1] * 257, rgb[2] * 257, 65535}};
}

EspClassMap *esp_class_map_from_raster(const EspRaster *raster) {
  const EspPaletteEntry first[] = {palette_entry(0), palette_entry(1)};
  if (raster->palette == NULL || raster->maximum != ESP_CLASS_UNKNOWN || raster->channels != 1 ||
      raster->palette[ESP_CLASS_UNKNOWN].rgba[3] != 0 ||
      memcmp(raster->palette, first, sizeof first) != 0)
    return NULL;
  const guint8 *samples = raster->samples;
  for (gsize i = 0; i < esp_raster_area(raster); i++)
    if (samples[i] >= ESP_MAX_CLASSES && samples[i] != ESP_CLASS_UNKNOWN)
      return NULL;
  return take_pixels(raster->width, raster->height, g_memdup2(samples, esp_raster_area(raster)));
}

EspClassMap *esp_class_map_load(const char *path, GError **error) {
  g_autoptr(EspRaster) raster = esp_format_read(path, error);
  if (raster == NULL)
    return NULL;
  EspClassMap *map = esp_class_map_from_raster(raster);
  if (map == NULL) {
    g_autofree char *name = g_filename_display_name(path);
    g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
                _("“%s” was not painted in Espalier, and is left as it is; move it away"), name);
  }
  return map;
}

static gboolean remove_file(const char *path, GError **error) {
  const int code = esp_remove_file(path);
  return code == 0 || code == ENOENT || esp_files_fail_to_write(path, code, error);
}

gboolean esp_class_map_save(const EspClassMap *map, const char *path, GError **error) {
  if (g_file_test(path, G_FILE_TEST_EXISTS)) {
    g_autoptr(EspClassMap) present = esp_class_map_load(path, error);
    if (present == NULL)
      return FALSE;
  }
  if (esp_class_map_is_blank(map))
    return remove_file(path, error);
  EspPaletteEntry palette[ESP_CLASS_UNKNOWN + 1];
  for (guint i = 0; i < G_N_ELEMENTS(palette); i++)
    palette[i] = palette_entry(i);
  const EspRaster raster = {map->width,
                            map->height,
                            .channels = 1,
                            .depth = 8,
                            .maximum = ESP_CLASS_UNKNOWN,
                            .palette = palette,
                            .samples = map->pixels};
  g_autoptr(GBytes) bytes = esp_format_png.encode(&raster, 0, error);
  return bytes != NULL &&
         esp_files_write(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}
