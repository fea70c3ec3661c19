#include "evolve/augment.h"

#include <math.h>

#include "threads.h"

#define MOST_EXPOSURE 0.12
#define MOST_ZOOM 0.12
#define ZOOM_CHANCE 0.67 /* the rest keep their finest details as they are */

/* The mean of the image's first channel over the pixels of `label`, or 0 if it has none. */
static double measure_level(const EspImage *image, const EspImage *mask, guint label) {
  double sum = 0;
  gsize count = 0;
  for (gsize i = 0; i < esp_image_area(mask); i++) {
    const gboolean counts = mask->pixels[i] == (float)label;
    sum += counts ? image->pixels[i] : 0;
    count += counts;
  }
  return sum / (double)MAX(count, 1);
}

/* How much the level of a class differs between images, as a share of that level. */
static double measure_spread(const EspSet *set, guint label) {
  double sum = 0;
  double squares = 0;
  guint count = 0;
  for (guint i = 0; i < set->images->shape.images; i++) {
    const double level =
        measure_level(set->images->images->pdata[i], set->masks->images->pdata[i], label);
    sum += level;
    squares += level * level;
    count += level != 0;
  }
  return count > 1 && sum > 0 ? sqrt(MAX(squares * count - sum * sum, 0)) / sum : 0;
}

double esp_augment_measure_exposure(const EspSet *set) {
  /* A change of exposure moves every class, so the steadiest one bounds it. */
  double least = MOST_EXPOSURE;
  for (guint label = 0; label < set->classes; label++)
    if (set->pixels[label] > 0)
      least = MIN(least, 3 * measure_spread(set, label));
  return least;
}

/* Where a row or a column of the result lies among those of the source. */
typedef struct {
  gsize before;
  gsize after;
  gsize nearest;
  float share; /* of `after` */
} Place;

static Place *find_places(guint length, guint source_length) {
  Place *places = g_new0(Place, length);
  for (guint i = 0; i < length; i++) {
    const double at = MAX((i + 0.5) * source_length / length - 0.5, 0);
    const gsize before = (gsize)at;
    const gsize after = MIN(before + 1, source_length - 1);
    const float share = (float)(at - (double)before);
    places[i] = (Place){before, after, share > 0.5f ? after : before, share};
  }
  return places;
}

static float mix(float before, float after, float share) {
  return before * (1 - share) + after * share;
}

typedef struct {
  const EspImage *image;
  const EspImage *mask;
  float gain;
  EspImage *varied; /* these two have their sizes, and are to be filled */
  EspImage *labels;
} Variation;

static void fill_variation(gpointer data, gpointer unused) {
  const Variation *variation = data;
  const EspImage *image = variation->image;
  const EspImage *mask = variation->mask;
  const EspImage *varied = variation->varied;
  const EspImage *labels = variation->labels;
  const float gain = variation->gain;
  const guint width = varied->width;
  const guint height = varied->height;
  g_autofree Place *columns = find_places(width, image->width);
  g_autofree Place *rows = find_places(height, image->height);
  for (gsize y = 0; y < height; y++) {
    for (gsize x = 0; x < width; x++)
      labels->pixels[y * width + x] =
          mask->pixels[rows[y].nearest * mask->width + columns[x].nearest];
    for (guint c = 0; c < image->channels; c++) {
      const float *above = esp_image_plane(image, c) + rows[y].before * image->width;
      const float *below = esp_image_plane(image, c) + rows[y].after * image->width;
      float *result = esp_image_plane(varied, c) + y * width;
      for (gsize x = 0; x < width; x++) {
        const Place at = columns[x];
        const float value =
            gain * mix(mix(above[at.before], above[at.after], at.share),
                       mix(below[at.before], below[at.after], at.share), rows[y].share);
        result[x] = CLAMP(value, -G_MAXFLOAT, G_MAXFLOAT);
      }
    }
  }
}

static double draw_factor(EspRandom *random, double most) {
  return 1 + most * (2 * esp_random_unit(random) - 1);
}

EspSet *esp_augment(const EspSet *set, double exposure, EspRandom *random) {
  const guint count = set->images->shape.images;
  g_autofree Variation *variations = g_new0(Variation, count);
  /* A GPU would wait for a single thread. */
  GThreadPool *pool =
      g_thread_pool_new(fill_variation, NULL, (int)esp_count_processors(), FALSE, NULL);
  for (guint i = 0; i < count; i++) {
    const EspImage *image = set->images->images->pdata[i];
    const double zoom = esp_random_chance(random, ZOOM_CHANCE) ? draw_factor(random, MOST_ZOOM) : 1;
    const guint width = (guint)lround(image->width * zoom);
    const guint height = (guint)lround(image->height * zoom);
    variations[i] =
        (Variation){image, set->masks->images->pdata[i], (float)draw_factor(random, exposure),
                    esp_image_new(width, height, image->channels), esp_image_new(width, height, 1)};
    variations[i].varied->cut_from = image->cut_from;
    g_thread_pool_push(pool, &variations[i], NULL);
  }
  g_thread_pool_free(pool, FALSE, TRUE);
  EspSet *varied = esp_set_new(set->classes);
  varied->cropped = set->cropped;
  for (guint i = 0; i < count; i++) {
    esp_set_add(varied, variations[i].varied, variations[i].labels);
    esp_image_unref(variations[i].varied);
    esp_image_unref(variations[i].labels);
  }
  return varied;
}
