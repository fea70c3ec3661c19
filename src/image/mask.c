#include "image/mask.h"

#include <glib/gi18n-lib.h>
#include <stdlib.h>

#include "errors.h"
#include "image/class-map.h"
#include "image/format.h"
#include "image/paints.h"
#include "image/shades.h"

/* By custom, the value among class numbers for pixels that are to be left out. */
#define VOID_NUMBER 255U

typedef enum {
  READING_NUMBERS, /* a value is its class */
  READING_SHADES,  /* each shade is a class */
  READING_PAINTS,  /* each shade of the flat areas is a class, and the edges go to the nearest */
  READING_SOFT,    /* two classes, parted at half the peak */
  READING_OBJECTS, /* each object has its own shade, and all are one class */
} ReadingKind;

typedef struct {
  ReadingKind kind;
  gboolean by_index;
  guint classes;
  guint peak;
  EspShadeSet set; /* for READING_SHADES and READING_PAINTS, in the order of the classes */
} Reading;

/* Notes the colour of each index that is used. Fails if one has another colour in another file. */
static gboolean collect_palette(const EspRaster *raster, gint64 colours[256]) {
  if (raster->palette == NULL || raster->depth != 8)
    return FALSE;
  for (gsize i = 0; i < esp_raster_area(raster); i++) {
    const guint index = esp_raster_get(raster, i * raster->channels);
    const guint32 shade = esp_shade_of_entry(&raster->palette[index]);
    if (colours[index] >= 0 && colours[index] != shade)
      return FALSE;
    colours[index] = shade;
  }
  return TRUE;
}

/* Labelling tools put the class in the index, but tools that shrink files make up a palette in any
 * order. The indices are believed if all files agree on them and no colour speaks against them. */
static gboolean indices_are_classes(const GPtrArray *rasters) {
  gint64 colours[256];
  for (guint i = 0; i < 256; i++)
    colours[i] = -1;
  for (guint i = 0; i < rasters->len; i++)
    if (!collect_palette(rasters->pdata[i], colours))
      return FALSE;
  gboolean coloured = FALSE;
  gboolean distinct = FALSE;
  guint used = 0;
  for (guint i = 0; i < 256; i++) {
    if (colours[i] < 0)
      continue;
    const gboolean is_void = i == VOID_NUMBER && colours[i] != ESP_SHADE_WHITE;
    if (i >= ESP_MAX_CLASSES && !is_void)
      return FALSE;
    coloured = coloured || colours[i] >= ESP_SHADE_COLOUR;
    distinct = distinct || colours[i] != 0;
    used++;
  }
  for (guint i = 1; i < 256; i++)
    if (colours[i] == 0 && distinct)
      return FALSE;
  return colours[0] >= 0 && (coloured || (!distinct && used > 1));
}

/* Where some files are 0/1 and the rest 0/255, both mean the same two classes. */
static void unify_binary_files(const GPtrArray *files) {
  gboolean has_white = FALSE;
  for (guint i = 0; i < files->len; i++) {
    const EspShades *file = files->pdata[i];
    const gboolean soft = file->lossy || file->set.count > ESP_MAX_CLASSES;
    if (file->peak > 1 && (file->peak != ESP_SHADE_WHITE || (file->middling > 0 && !soft)))
      return;
    has_white = has_white || file->peak == ESP_SHADE_WHITE;
  }
  for (guint i = 0; has_white && i < files->len; i++) {
    EspShades *file = files->pdata[i];
    if (file->peak == 1 && !file->lossy)
      esp_shades_whiten(file);
  }
}

/* The number of classes if the shades are class numbers, and else 0. A few classes may be absent,
 * but 0, 10 and 20 are three greys and not 21 classes. */
static guint count_numbered_classes(const Reading *reading) {
  guint largest = 0;
  for (guint i = 0; i < reading->set.count; i++)
    if (reading->set.shades[i] != VOID_NUMBER)
      largest = MAX(largest, reading->set.shades[i]);
  if (largest == 0 && reading->peak == VOID_NUMBER)
    return 0;
  if (largest >= ESP_MAX_CLASSES || (largest > 3 * reading->set.count && !reading->by_index))
    return 0;
  return MAX(largest + 1, 2);
}

static guint64 lightness(guint32 shade) {
  const guint64 luma =
      shade < ESP_SHADE_COLOUR
          ? shade * 1000
          : (shade >> 16 & 0xff) * 299 + (shade >> 8 & 0xff) * 587 + (shade & 0xff) * 114;
  return luma << 32 | shade;
}

static int compare_lightness(const void *a, const void *b) {
  const guint64 first = lightness(*(const guint32 *)a);
  const guint64 second = lightness(*(const guint32 *)b);
  return (first > second) - (first < second);
}

/* Puts the background first and the rest from dark to light. The background is the darkest shade,
 * except among colours without black, where it is the commonest. */
static void order_shades(EspShadeSet *set) {
  if (set->count == 1)
    esp_shade_set_add(set, 0, 0);
  guint commonest = 0;
  gboolean coloured = FALSE;
  for (guint i = 0; i < set->count; i++) {
    coloured = coloured || set->shades[i] >= ESP_SHADE_COLOUR;
    if (set->pixels[i] > set->pixels[commonest])
      commonest = i;
  }
  const guint fixed = coloured && esp_shade_set_find(set, 0) < 0 ? 1 : 0;
  const guint32 first = set->shades[0];
  set->shades[0] = set->shades[commonest];
  set->shades[commonest] = first;
  qsort(set->shades + fixed, set->count - fixed, sizeof set->shades[0], compare_lightness);
}

/* One paint on black is left to READING_SOFT, which also finds its thin and faint parts. */
static gboolean find_paints(const GPtrArray *files, EspShadeSet *set) {
  EspShadeSet paints;
  if (!esp_paints_find(files, &paints))
    return FALSE;
  for (guint i = 0; i < paints.count; i++)
    if (esp_shade_brightness(paints.shades[i]) < ESP_SHADE_WHITE / 16)
      paints.shades[i] = 0;
  order_shades(&paints);
  if (paints.count == 2 && paints.shades[0] == 0)
    return FALSE;
  *set = paints;
  return TRUE;
}

static void choose_reading(const GPtrArray *files, Reading *reading) {
  gboolean lossy = FALSE;
  guint64 middling = 0;
  guint64 flat = 0;
  guint64 sloping = 0;
  for (guint i = 0; i < files->len; i++) {
    const EspShades *file = files->pdata[i];
    for (guint k = 0; k < file->set.count; k++)
      esp_shade_set_add(&reading->set, file->set.shades[k], file->set.pixels[k]);
    reading->peak = MAX(reading->peak, file->peak);
    lossy = lossy || file->lossy;
    middling += file->middling;
    flat += file->flat;
    sloping += file->sloping;
  }
  const guint count = reading->set.count;
  const gboolean many = count > ESP_MAX_CLASSES;
  const gboolean regions = 2 * flat >= middling;
  const guint numbered = many || lossy ? 0 : count_numbered_classes(reading);
  reading->classes = 2;
  if (numbered > 0 && (regions || count <= 8)) {
    reading->kind = READING_NUMBERS;
    reading->classes = numbered;
  } else if ((lossy || count > 8) && find_paints(files, &reading->set)) {
    reading->kind = READING_PAINTS;
    reading->classes = reading->set.count;
  } else if (many && !lossy && regions) {
    reading->kind = READING_OBJECTS;
  } else if (many || lossy || (!regions && (count > 8 || 4 * sloping > 3 * middling))) {
    reading->kind = READING_SOFT;
  } else {
    reading->kind = READING_SHADES;
    order_shades(&reading->set);
    reading->classes = reading->set.count;
  }
}

/* Whether the rows bend little for how much they rise and fall, as after a wide blur. Noise and
 * texture bend at every pixel. */
static gboolean is_blurred(const EspShades *file) {
  guint64 bend = 0;
  guint64 slope = 0;
  for (gsize y = 0; y < file->height; y++) {
    const guint32 *row = file->shades + y * file->width;
    for (gsize x = 2; x < file->width; x++) {
      const int left = (int)esp_shade_brightness(row[x - 2]);
      const int right = (int)esp_shade_brightness(row[x]);
      bend += abs(left - 2 * (int)esp_shade_brightness(row[x - 1]) + right);
      slope += abs(right - left);
    }
  }
  return 4 * bend < slope;
}

/* Compression and slight blur leave most of a mask at its two ends, and few pixels midway. */
static gboolean looks_like_mask(const EspShades *file, guint peak) {
  const gsize area = (gsize)file->width * file->height;
  gsize at_ends = 0;
  gsize midway = 0;
  gsize bright = 0;
  for (gsize i = 0; i < area; i++) {
    const guint brightness = esp_shade_brightness(file->shades[i]);
    at_ends += 64 * brightness <= peak || 8 * brightness >= 7 * peak;
    midway += 4 * brightness > peak && 4 * brightness < 3 * peak;
    bright += 4 * brightness >= 3 * peak;
  }
  if (2 * at_ends >= area && 4 * midway <= area && midway <= 4 * bright + area / 50)
    return TRUE;
  return 4 * at_ends >= area && is_blurred(file);
}

static gboolean check_file(const EspShades *file, const Reading *reading, const char *path,
                           GError **error) {
  const gboolean textured = file->set.count > ESP_MAX_CLASSES && 2 * file->flat < file->middling;
  const gboolean doubtful =
      reading->kind == READING_SOFT || (reading->kind == READING_OBJECTS && textured);
  if (!doubtful || looks_like_mask(file, reading->peak))
    return TRUE;
  g_autofree char *name = g_filename_display_name(path);
  g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
              _("“%s” looks like a photograph, not a mask. A mask has one flat value or colour for "
                "each class; check that images and masks are not swapped, and save masks as PNG"),
              name);
  return FALSE;
}

static float classify(const Reading *reading, guint32 shade) {
  switch (reading->kind) {
  case READING_NUMBERS:
    return shade == VOID_NUMBER ? ESP_UNLABELLED : (float)shade;
  case READING_SHADES:
    return (float)esp_shade_set_find(&reading->set, shade);
  case READING_SOFT:
    return 2 * esp_shade_brightness(shade) > reading->peak ? 1.0f : 0.0f;
  default:
    return shade != 0 ? 1.0f : 0.0f;
  }
}

static EspImage *make_labels(const EspShades *file, const Reading *reading) {
  EspImage *labels = esp_image_new(file->width, file->height, 1);
  labels->classes = reading->classes;
  if (reading->kind == READING_PAINTS)
    esp_paints_assign(file, &reading->set, labels->pixels);
  else
    for (gsize i = 0; i < esp_image_area(labels); i++)
      labels->pixels[i] = classify(reading, file->shades[i]);
  return labels;
}

static char *name_shade(guint32 shade) {
  return shade < ESP_SHADE_COLOUR ? g_strdup_printf("%u", shade)
                                  : g_strdup_printf("#%06x", shade - ESP_SHADE_COLOUR);
}

static char *describe_shades(const EspShadeSet *set) {
  g_autoptr(GString) list = g_string_new(NULL);
  for (guint i = 0; i < set->count; i++) {
    g_autofree char *name = name_shade(set->shades[i]);
    g_string_append(list, i > 0 ? ", " : "");
    if (i == 0)
      g_string_append_printf(list, _("%s is the background"), name);
    else
      g_string_append_printf(list, _("%s is class %u"), name, i);
  }
  /* Translators: %s is a list such as "0 is the background, 255 is class 1". */
  return g_strdup_printf(_("In the masks, %s."), list->str);
}

static char *describe(const Reading *reading) {
  if (reading->kind == READING_SHADES)
    return describe_shades(&reading->set);
  if (reading->kind == READING_PAINTS) {
    g_autofree char *shades = describe_shades(&reading->set);
    return g_strjoin(" ", shades, _("Soft or noisy edges go to the nearest of these."), NULL);
  }
  if (reading->kind == READING_SOFT)
    return g_strdup_printf(_("The masks have soft or noisy edges, and were read as two classes: "
                             "values over %u are class 1."),
                           reading->peak / 2);
  if (reading->kind == READING_OBJECTS)
    return g_strdup(_("The masks number single objects, and were read as two classes: every value "
                      "but 0 is class 1."));
  g_autofree char *numbers = g_strdup_printf(
      reading->by_index ? _("The masks' palette indices are class numbers, from 0 to %u.")
                        : _("The masks' values are class numbers, from 0 to %u."),
      reading->classes - 1);
  const gboolean has_void = esp_shade_set_find(&reading->set, VOID_NUMBER) >= 0;
  return g_strjoin(" ", numbers, has_void ? _("Pixels of 255 are left out.") : NULL, NULL);
}

/* Fills the gaps in `masks`, which has an element for each of `paths`, from `rasters`. */
static gboolean interpret(const GPtrArray *rasters, const char *const *paths, GPtrArray *masks,
                          Reading *reading, GError **error) {
  reading->by_index = indices_are_classes(rasters);
  g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)esp_shades_free);
  for (guint i = 0; i < rasters->len; i++)
    g_ptr_array_add(files, esp_shades_new(rasters->pdata[i], reading->by_index));
  if (!reading->by_index)
    unify_binary_files(files);
  choose_reading(files, reading);
  for (guint i = 0, next = 0; i < masks->len; i++) {
    if (masks->pdata[i] != NULL)
      continue;
    const EspShades *file = files->pdata[next++];
    if (!check_file(file, reading, paths[i], error))
      return FALSE;
    masks->pdata[i] = make_labels(file, reading);
  }
  return TRUE;
}

static void share_classes(const GPtrArray *masks) {
  guint classes = 0;
  for (guint i = 0; i < masks->len; i++)
    classes = MAX(classes, ((const EspImage *)masks->pdata[i])->classes);
  for (guint i = 0; i < masks->len; i++)
    ((EspImage *)masks->pdata[i])->classes = classes;
}

static char *describe_all(const Reading *reading, guint whole, guint partial) {
  g_autofree char *first = whole > 0 ? describe(reading) : NULL;
  if (partial == 0)
    return g_steal_pointer(&first);
  g_autofree char *second = g_strdup_printf(
      g_dngettext(GETTEXT_PACKAGE, "%u mask is partial: its unpainted pixels are left out.",
                  "%u masks are partial: their unpainted pixels are left out.", partial),
      partial);
  return first != NULL ? g_strjoin(" ", first, second, NULL) : g_steal_pointer(&second);
}

static void drop_mask(gpointer mask) {
  if (mask != NULL)
    esp_image_unref(mask);
}

GPtrArray *esp_masks_load(const char *const *paths, char **reading, GError **error) {
  g_autoptr(GPtrArray) masks = g_ptr_array_new_with_free_func(drop_mask);
  g_autoptr(GPtrArray) rasters = g_ptr_array_new_with_free_func((GDestroyNotify)esp_raster_free);
  for (guint i = 0; paths[i] != NULL; i++) {
    g_autoptr(EspRaster) raster = esp_format_read(paths[i], error);
    if (raster == NULL)
      return NULL;
    /* A partial mask states its classes, and has no say in how the others are read. */
    g_autoptr(EspClassMap) partial = esp_class_map_from_raster(raster);
    g_ptr_array_add(masks, partial != NULL ? esp_class_map_merge(NULL, FALSE, partial) : NULL);
    if (partial == NULL)
      g_ptr_array_add(rasters, g_steal_pointer(&raster));
  }
  Reading chosen = {0};
  if (rasters->len > 0 && !interpret(rasters, paths, masks, &chosen, error))
    return NULL;
  share_classes(masks);
  if (reading != NULL)
    *reading = masks->len > 0 ? describe_all(&chosen, rasters->len, masks->len - rasters->len)
                              : g_strdup("");
  return g_steal_pointer(&masks);
}
