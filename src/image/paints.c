#include "image/paints.h"

#include <math.h>

#define MOST_PAINTS 8
#define FEWEST_PIXELS 8 /* in the flat areas of a paint */
#define FLAT_RADIUS 2
#define EDGE_RADIUS 5 /* how far from its flat area a paint blends into another */
#define NO_PAINT 0xff

/* Distances in red, green and blue of 8 bits. */
#define NOISE 24.0f       /* within a JPEG's flat area */
#define APART 64.0f       /* between two paints */
#define BLEND_NOISE 16.0f /* from a mixture of two paints; six times that in a JPEG */

typedef struct {
  float rgb[3];
} Colour;

static Colour to_colour(guint32 shade) {
  if (shade < ESP_SHADE_COLOUR)
    return (Colour){{(float)shade, (float)shade, (float)shade}};
  return (Colour){{(float)(shade >> 16 & 0xff), (float)(shade >> 8 & 0xff), (float)(shade & 0xff)}};
}

/* From `shade` to the nearest mixture of two others, which may be the same. */
static float measure_blend(guint32 shade, guint32 first, guint32 second) {
  const Colour c = to_colour(shade);
  const Colour a = to_colour(first);
  const Colour b = to_colour(second);
  float along = 0;
  float length = 0;
  for (guint i = 0; i < 3; i++) {
    along += (c.rgb[i] - a.rgb[i]) * (b.rgb[i] - a.rgb[i]);
    length += (b.rgb[i] - a.rgb[i]) * (b.rgb[i] - a.rgb[i]);
  }
  const float share = length > 0 ? CLAMP(along / length, 0.0f, 1.0f) : 0.0f;
  float sum = 0;
  for (guint i = 0; i < 3; i++) {
    const float difference = a.rgb[i] + share * (b.rgb[i] - a.rgb[i]) - c.rgb[i];
    sum += difference * difference;
  }
  return sqrtf(sum);
}

static float measure(guint32 shade, guint32 other) {
  return shade == other ? 0.0f : measure_blend(shade, other, other);
}

static gboolean is_flat(const EspShades *file, gsize pixel) {
  const gssize x = (gssize)(pixel % file->width);
  const gssize y = (gssize)(pixel / file->width);
  for (gssize v = MAX(y - FLAT_RADIUS, 0); v <= y + FLAT_RADIUS && v < file->height; v++)
    for (gssize u = MAX(x - FLAT_RADIUS, 0); u <= x + FLAT_RADIUS && u < file->width; u++)
      if (measure(file->shades[pixel], file->shades[v * file->width + u]) >
          (file->lossy ? NOISE : 0))
        return FALSE;
  return TRUE;
}

/* From each shade of the flat areas to its number of pixels, as a guint64. */
GHashTable *esp_paints_new_counts(void) {
  return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

void esp_paints_count(GHashTable *counts, const EspShades *file) {
  for (gsize i = 0; i < (gsize)file->width * file->height; i++) {
    if (!is_flat(file, i))
      continue;
    gpointer key = GUINT_TO_POINTER(file->shades[i]); // NOLINT(performance-no-int-to-ptr)
    guint64 *count = g_hash_table_lookup(counts, key);
    if (count == NULL) {
      count = g_new0(guint64, 1);
      g_hash_table_insert(counts, key, count);
    }
    ++*count;
  }
}

/* Returns its count. Of equal ones it takes the lowest, whatever the table's order. */
static guint64 find_commonest(GHashTable *counts, guint32 *commonest) {
  guint64 most = 0;
  GHashTableIter iter;
  gpointer shade = NULL;
  gpointer value = NULL;
  for (g_hash_table_iter_init(&iter, counts); g_hash_table_iter_next(&iter, &shade, &value);) {
    const guint64 count = *(const guint64 *)value;
    if (count > most || (count == most && GPOINTER_TO_UINT(shade) < *commonest)) {
      most = count;
      *commonest = GPOINTER_TO_UINT(shade);
    }
  }
  return most;
}

/* Takes the shades about `paint` out of `counts`. Fails if they are not its noise, but a slope or
 * the numbers of other objects. */
static gboolean take_paint(GHashTable *counts, guint32 paint, gboolean lossy, EspShadeSet *paints) {
  guint64 close = 0;
  guint64 further = 0;
  GHashTableIter iter;
  gpointer shade = NULL;
  gpointer count = NULL;
  for (g_hash_table_iter_init(&iter, counts); g_hash_table_iter_next(&iter, &shade, &count);) {
    const float distance = measure(GPOINTER_TO_UINT(shade), paint);
    if (distance >= APART)
      continue;
    *(distance <= (lossy ? NOISE : 0) ? &close : &further) += *(const guint64 *)count;
    g_hash_table_iter_remove(&iter);
  }
  if (close + further < FEWEST_PIXELS)
    return TRUE;
  esp_shade_set_add(paints, paint, close);
  return lossy ? 4 * further < close : further == 0;
}

/* The least distance from `shade` to a paint of the bit set `chosen`, or to a mixture of two. */
static float measure_blends(guint32 shade, const EspShadeSet *paints, guint chosen) {
  float least = G_MAXFLOAT;
  for (guint a = 0; a < paints->count; a++)
    for (guint b = a; (chosen >> a & 1) != 0 && b < paints->count; b++)
      if ((chosen >> b & 1) != 0)
        least = fminf(least, measure_blend(shade, paints->shades[a], paints->shades[b]));
  return least;
}

static float find_blend_noise(const EspShades *file) {
  return file->lossy ? 6 * BLEND_NOISE : BLEND_NOISE;
}

gboolean esp_paints_explain(const EspShadeSet *paints, const EspShades *file) {
  const gsize area = (gsize)file->width * file->height;
  gsize pure = 0;
  gsize strange = 0;
  for (gsize i = 0; i < area; i++) {
    gboolean is_pure = FALSE;
    for (guint k = 0; k < paints->count && !is_pure; k++)
      is_pure = measure(file->shades[i], paints->shades[k]) <= (file->lossy ? NOISE : 0);
    pure += is_pure;
    strange +=
        !is_pure && measure_blends(file->shades[i], paints, G_MAXUINT) > find_blend_noise(file);
  }
  return 3 * pure >= 2 * area && 10 * strange <= area - pure;
}

gboolean esp_paints_find(GHashTable *counts, gboolean lossy, EspShadeSet *paints) {
  *paints = (EspShadeSet){0};
  guint32 shade = 0;
  while (find_commonest(counts, &shade) > 0)
    if (!take_paint(counts, shade, lossy, paints) || paints->count > MOST_PAINTS)
      return FALSE;
  return paints->count >= 2;
}

static guint8 find_nearest(guint32 shade, const EspShadeSet *paints, guint chosen) {
  guint8 nearest = 0;
  float least = G_MAXFLOAT;
  for (guint i = 0; i < paints->count; i++) {
    const float distance = measure(shade, paints->shades[i]);
    if ((chosen >> i & 1) != 0 && distance < least) {
      least = distance;
      nearest = (guint8)i;
    }
  }
  return nearest;
}

/* The bit set of the paints that have a flat area near `pixel`. */
static guint find_neighbours(const EspShades *file, const guint8 *flat, gsize pixel) {
  const gssize x = (gssize)(pixel % file->width);
  const gssize y = (gssize)(pixel / file->width);
  guint found = 0;
  for (gssize v = MAX(y - EDGE_RADIUS, 0); v <= y + EDGE_RADIUS && v < file->height; v++)
    for (gssize u = MAX(x - EDGE_RADIUS, 0); u <= x + EDGE_RADIUS && u < file->width; u++)
      if (flat[v * file->width + u] != NO_PAINT)
        found |= 1U << flat[v * file->width + u];
  return found;
}

void esp_paints_assign(const EspShades *file, const EspShadeSet *paints, float *labels) {
  const gsize area = (gsize)file->width * file->height;
  g_autofree guint8 *flat = g_malloc0(area);
  for (gsize i = 0; i < area; i++)
    flat[i] = is_flat(file, i) ? find_nearest(file->shades[i], paints, G_MAXUINT) : NO_PAINT;
  for (gsize i = 0; i < area; i++) {
    if (flat[i] != NO_PAINT) {
      labels[i] = flat[i];
      continue;
    }
    /* The edge between black and white passes through grey, and must not get that class. */
    const guint neighbours = find_neighbours(file, flat, i);
    const gboolean between =
        measure_blends(file->shades[i], paints, neighbours) <= find_blend_noise(file);
    labels[i] = find_nearest(file->shades[i], paints, between ? neighbours : G_MAXUINT);
  }
}
