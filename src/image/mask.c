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

struct EspMaskReader {
  Reading reading;
  gboolean whitens; /* files of 0 and 1 are read as 0 and 255 */
  guint classes;    /* of the partial masks too */
  guint whole;
  guint partial;
};

/* The counts of EspShades, summed over files. */
typedef struct {
  EspShadeSet set;
  guint peak;
  gboolean lossy;
  guint64 middling;
  guint64 flat;
  guint64 sloping;
} Totals;

/* Which way to read the files is known only after the last, so each way has its totals. */
typedef struct {
  gint64 colours[256]; /* of the palette's indices, or -1 */
  gboolean one_palette;
  gboolean binary; /* no file has more than two ends */
  Totals by_index;
  Totals by_colour;
  Totals whitened;
} Survey;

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
static gboolean indices_are_classes(const gint64 colours[256]) {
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

static gboolean is_binary(const EspShades *file) {
  const gboolean soft = file->lossy || file->set.count > ESP_MAX_CLASSES;
  return file->peak <= 1 || (file->peak == ESP_SHADE_WHITE && (file->middling == 0 || soft));
}

static void whiten_ones(EspShades *file) {
  if (file->peak == 1 && !file->lossy)
    esp_shades_whiten(file);
}

static void add_to_totals(Totals *totals, const EspShades *file) {
  for (guint k = 0; k < file->set.count; k++)
    esp_shade_set_add(&totals->set, file->set.shades[k], file->set.pixels[k]);
  totals->peak = MAX(totals->peak, file->peak);
  totals->lossy = totals->lossy || file->lossy;
  totals->middling += file->middling;
  totals->flat += file->flat;
  totals->sloping += file->sloping;
}

static void add_to_survey(Survey *survey, const EspRaster *raster) {
  survey->one_palette = survey->one_palette && collect_palette(raster, survey->colours);
  if (survey->one_palette) {
    g_autoptr(EspShades) indices = esp_shades_new(raster, TRUE);
    add_to_totals(&survey->by_index, indices);
  }
  g_autoptr(EspShades) file = esp_shades_new(raster, FALSE);
  add_to_totals(&survey->by_colour, file);
  survey->binary = survey->binary && is_binary(file);
  whiten_ones(file);
  add_to_totals(&survey->whitened, file);
}

static EspShades *make_shades(const EspMaskReader *reader, const EspRaster *raster) {
  EspShades *file = esp_shades_new(raster, reader->reading.by_index);
  if (reader->whitens)
    whiten_ones(file);
  return file;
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

/* One more look at each of the masks that are not partial. */
typedef struct {
  const EspMaskReader *reader;
  const GPtrArray *paths;
  const EspLoading *loading;
  GError *error;
} Revisit;

static EspShades *revisit_file(Revisit *revisit, guint index) {
  if (!esp_loading_step(revisit->loading, _("Finding the masks' colours"), index,
                        revisit->paths->len, &revisit->error))
    return NULL;
  g_autoptr(EspRaster) raster = esp_format_read(revisit->paths->pdata[index], &revisit->error);
  return raster != NULL ? make_shades(revisit->reader, raster) : NULL;
}

/* One paint on black is left to READING_SOFT, which also finds its thin and faint parts. */
static gboolean find_paints(Revisit *revisit, const Totals *totals, EspShadeSet *set) {
  if (totals->peak > ESP_SHADE_WHITE)
    return FALSE;
  g_autoptr(GHashTable) counts = esp_paints_new_counts();
  for (guint i = 0; i < revisit->paths->len; i++) {
    g_autoptr(EspShades) file = revisit_file(revisit, i);
    if (file == NULL)
      return FALSE;
    esp_paints_count(counts, file);
  }
  EspShadeSet paints;
  if (!esp_paints_find(counts, totals->lossy, &paints))
    return FALSE;
  EspShadeSet ordered = paints;
  for (guint i = 0; i < ordered.count; i++)
    if (esp_shade_brightness(ordered.shades[i]) < ESP_SHADE_WHITE / 16)
      ordered.shades[i] = 0;
  order_shades(&ordered);
  if (ordered.count == 2 && ordered.shades[0] == 0)
    return FALSE;
  for (guint i = 0; i < revisit->paths->len; i++) {
    g_autoptr(EspShades) file = revisit_file(revisit, i);
    if (file == NULL || !esp_paints_explain(&paints, file))
      return FALSE;
  }
  *set = ordered;
  return TRUE;
}

static void choose_reading(const Totals *totals, Revisit *revisit, Reading *reading) {
  reading->set = totals->set;
  reading->peak = totals->peak;
  const gboolean lossy = totals->lossy;
  const guint count = reading->set.count;
  const gboolean many = count > ESP_MAX_CLASSES;
  const gboolean regions = 2 * totals->flat >= totals->middling;
  const gboolean slopes = 4 * totals->sloping > 3 * totals->middling;
  const guint numbered = many || lossy ? 0 : count_numbered_classes(reading);
  reading->classes = 2;
  if (numbered > 0 && (regions || count <= 8)) {
    reading->kind = READING_NUMBERS;
    reading->classes = numbered;
  } else if ((lossy || count > 8) && find_paints(revisit, totals, &reading->set)) {
    reading->kind = READING_PAINTS;
    reading->classes = reading->set.count;
  } else if (many && !lossy && regions) {
    reading->kind = READING_OBJECTS;
  } else if (many || lossy || (!regions && (count > 8 || slopes))) {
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

/* A shade that the survey has not seen gets a class that no mask can have. */
static float find_class(const EspShadeSet *set, guint32 shade) {
  const int index = esp_shade_set_find(set, shade);
  return index >= 0 ? (float)index : ESP_MAX_CLASSES;
}

static float classify(const Reading *reading, guint32 shade) {
  switch (reading->kind) {
  case READING_NUMBERS:
    return shade == VOID_NUMBER ? ESP_UNLABELLED : (float)shade;
  case READING_SHADES:
    return find_class(&reading->set, shade);
  case READING_SOFT:
    return 2 * esp_shade_brightness(shade) > reading->peak ? 1.0f : 0.0f;
  default:
    return shade != 0 ? 1.0f : 0.0f;
  }
}

static EspImage *make_labels(const EspShades *file, const Reading *reading) {
  EspImage *labels = esp_image_new(file->width, file->height, 1);
  if (reading->kind == READING_PAINTS)
    esp_paints_assign(file, &reading->set, labels->pixels);
  else
    for (gsize i = 0; i < esp_image_area(labels); i++)
      labels->pixels[i] = i > 0 && file->shades[i] == file->shades[i - 1]
                              ? labels->pixels[i - 1]
                              : classify(reading, file->shades[i]);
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

char *esp_mask_reader_describe(const EspMaskReader *reader) {
  g_autofree char *first = reader->whole > 0 ? describe(&reader->reading) : g_strdup("");
  if (reader->partial == 0)
    return g_steal_pointer(&first);
  g_autofree char *second = g_strdup_printf(
      g_dngettext(GETTEXT_PACKAGE, "%u mask is partial: its unpainted pixels are left out.",
                  "%u masks are partial: their unpainted pixels are left out.", reader->partial),
      reader->partial);
  return reader->whole > 0 ? g_strjoin(" ", first, second, NULL) : g_steal_pointer(&second);
}

static gboolean interpret(EspMaskReader *reader, const Survey *survey, const GPtrArray *paths,
                          const EspLoading *loading, GError **error) {
  Reading *reading = &reader->reading;
  reading->by_index = survey->one_palette && indices_are_classes(survey->colours);
  /* Where some files are 0/1 and the rest 0/255, both mean the same two classes. */
  reader->whitens =
      !reading->by_index && survey->binary && survey->by_colour.peak == ESP_SHADE_WHITE;
  const Totals *colours = reader->whitens ? &survey->whitened : &survey->by_colour;
  Revisit revisit = {reader, paths, loading};
  choose_reading(reading->by_index ? &survey->by_index : colours, &revisit, reading);
  reader->classes = MAX(reader->classes, reading->classes);
  if (revisit.error == NULL)
    return TRUE;
  g_propagate_error(error, revisit.error);
  return FALSE;
}

EspMaskReader *esp_mask_reader_new(const char *const *paths, const EspLoading *loading,
                                   GError **error) {
  g_autoptr(EspMaskReader) reader = g_new0(EspMaskReader, 1);
  g_autoptr(GPtrArray) whole = g_ptr_array_new();
  Survey survey = {.one_palette = TRUE, .binary = TRUE};
  for (gsize i = 0; i < G_N_ELEMENTS(survey.colours); i++)
    survey.colours[i] = -1;
  const guint count = g_strv_length((GStrv)paths);
  for (guint i = 0; i < count; i++) {
    if (!esp_loading_step(loading, _("Reading the masks"), i, count, error))
      return NULL;
    g_autoptr(EspRaster) raster = esp_format_read(paths[i], error);
    if (raster == NULL)
      return NULL;
    /* A partial mask states its classes, and has no say in how the others are read. */
    g_autoptr(EspClassMap) partial = esp_class_map_from_raster(raster);
    if (partial != NULL) {
      const guint classes = esp_class_map_count_classes(partial);
      reader->classes = MAX(reader->classes, MAX(classes, 2));
    } else {
      add_to_survey(&survey, raster);
      g_ptr_array_add(whole, (gpointer)paths[i]);
    }
  }
  reader->whole = whole->len;
  reader->partial = count - whole->len;
  if (whole->len > 0 && !interpret(reader, &survey, whole, loading, error))
    return NULL;
  return g_steal_pointer(&reader);
}

void esp_mask_reader_free(EspMaskReader *reader) {
  g_free(reader);
}

static EspImage *read_labels(const EspMaskReader *reader, const char *path, GError **error) {
  g_autoptr(EspRaster) raster = esp_format_read(path, error);
  if (raster == NULL)
    return NULL;
  g_autoptr(EspClassMap) partial = esp_class_map_from_raster(raster);
  if (partial != NULL)
    return esp_class_map_merge(NULL, FALSE, partial);
  g_autoptr(EspShades) file = make_shades(reader, raster);
  g_clear_pointer(&raster, esp_raster_free);
  return check_file(file, &reader->reading, path, error) ? make_labels(file, &reader->reading)
                                                         : NULL;
}

EspImage *esp_mask_reader_read(const EspMaskReader *reader, const char *path, GError **error) {
  g_autoptr(EspImage) labels = read_labels(reader, path, error);
  if (labels == NULL)
    return NULL;
  labels->classes = reader->classes;
  /* Labels serve as indices, and the file may have been saved again since the survey. */
  gboolean known = TRUE;
  for (gsize i = 0; i < esp_image_area(labels); i++)
    known &= labels->pixels[i] < (float)reader->classes;
  if (known)
    return g_steal_pointer(&labels);
  g_autofree char *name = g_filename_display_name(path);
  g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
              _("“%s” has changed while the masks were being read; start again"), name);
  return NULL;
}

GPtrArray *esp_masks_load(const char *const *paths, char **reading, GError **error) {
  g_autoptr(EspMaskReader) reader = esp_mask_reader_new(paths, &(EspLoading){0}, error);
  if (reader == NULL)
    return NULL;
  g_autoptr(GPtrArray) masks = g_ptr_array_new_with_free_func((GDestroyNotify)esp_image_unref);
  for (; *paths != NULL; paths++) {
    EspImage *mask = esp_mask_reader_read(reader, *paths, error);
    if (mask == NULL)
      return NULL;
    g_ptr_array_add(masks, mask);
  }
  if (reading != NULL)
    *reading = esp_mask_reader_describe(reader);
  return g_steal_pointer(&masks);
}
