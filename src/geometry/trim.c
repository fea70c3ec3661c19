#include "geometry/trim.h"

#include <math.h>

#define REACH 4
#define FEWEST_OUTSIDE 12 /* pixels within the reach; fewer are a hole */
/* The outside must differ from the inside by this share of its own deviation. */
#define LEAST_CONTRAST 0.7f
#define RIM_SHARE 0.7 /* of the way from the outside's brightness to the inside's */
#define LARGEST_SPECK 30

static float get_brightness(const EspImage *photo, gsize at) {
  float sum = 0;
  for (guint c = 0; c < photo->channels; c++)
    sum += esp_image_plane(photo, c)[at];
  return sum;
}

static gboolean is_rim(const guint8 *kept, const EspImage *photo, gsize at) {
  const gssize width = photo->width;
  if (kept[at - REACH] && kept[at + REACH] && kept[at - REACH * width] && kept[at + REACH * width])
    return FALSE;
  struct {
    float count, sum, squares;
  } sides[2] = {0};
  for (gssize dy = -REACH; dy <= REACH; dy++) {
    for (gssize dx = -REACH; dx <= REACH; dx++) {
      const gsize near = at + dy * width + dx;
      const float brightness = get_brightness(photo, near);
      sides[kept[near]].count++;
      sides[kept[near]].sum += brightness;
      sides[kept[near]].squares += brightness * brightness;
    }
  }
  if (sides[0].count < FEWEST_OUTSIDE)
    return FALSE;
  const float outside = sides[0].sum / sides[0].count;
  const float variance = sides[0].squares / sides[0].count - outside * outside;
  const float contrast = sides[1].sum / sides[1].count - outside;
  return contrast * contrast > LEAST_CONTRAST * LEAST_CONTRAST * variance &&
         (get_brightness(photo, at) - outside) / contrast < RIM_SHARE;
}

void esp_trim_rims(guint8 *kept, const EspImage *photo) {
  g_autofree guint8 *before = g_memdup2(kept, esp_image_area(photo));
  for (gsize y = REACH; y + REACH < photo->height; y++)
    for (gsize at = y * photo->width + REACH; at + REACH < (y + 1) * photo->width; at++)
      kept[at] = before[at] && !is_rim(before, photo, at);
}

/* Lists the island of `start` in `island`, and returns its size. */
static gsize flood(guint8 *waiting, const EspImage *depths, double gap, guint32 start,
                   guint32 *island) {
  const guint32 width = depths->width;
  gsize size = 1;
  island[0] = start;
  waiting[start] = FALSE;
  for (gsize i = 0; i < size; i++) {
    const guint32 at = island[i];
    const guint32 x = at % width;
    const guint32 around[] = {x > 0 ? at - 1 : at, x + 1 < width ? at + 1 : at,
                              at >= width ? at - width : at,
                              at + width < esp_image_area(depths) ? at + width : at};
    const double own = depths->pixels[at];
    for (guint k = 0; k < G_N_ELEMENTS(around); k++) {
      if (waiting[around[k]] && fabs(depths->pixels[around[k]] - own) < gap * own * own) {
        waiting[around[k]] = FALSE;
        island[size++] = around[k];
      }
    }
  }
  return size;
}

void esp_trim_specks(guint8 *kept, const EspImage *depths, double gap) {
  g_autofree guint8 *waiting = g_memdup2(kept, esp_image_area(depths));
  g_autofree guint32 *island = g_new(guint32, esp_image_area(depths));
  for (guint32 at = 0; at < esp_image_area(depths); at++) {
    const gsize size = waiting[at] ? flood(waiting, depths, gap, at, island) : 0;
    for (gsize i = 0; size <= LARGEST_SPECK && i < size; i++)
      kept[island[i]] = FALSE;
  }
}
