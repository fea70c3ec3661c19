#include "evolve/set.h"

#include <math.h>

#define HELD_OUT_ONE_IN 5
#define FEWEST_IMAGES_TO_HOLD_ONE_OUT 4
#define FEWEST_DRAWN 6   /* images or crops */
#define MOST_TRIES 10000 /* to find a pixel of some kind */

EspSet *esp_set_new(guint classes) {
  EspSet *set = g_new0(EspSet, 1);
  set->images = esp_stack_new();
  set->masks = esp_stack_new();
  set->classes = classes;
  return set;
}

static void count_classes(const EspImage *mask, guint64 *pixels) {
  for (gsize i = 0; i < esp_image_area(mask); i++)
    if (mask->pixels[i] >= 0)
      pixels[(int)mask->pixels[i]]++;
}

void esp_set_add(EspSet *set, EspImage *image, EspImage *mask) {
  esp_stack_append(set->images, image);
  esp_stack_append(set->masks, mask);
  count_classes(mask, set->pixels);
  set->cropped |= image->cut_from != 0;
}

void esp_set_free(EspSet *set) {
  esp_stack_free(set->images);
  esp_stack_free(set->masks);
  g_free(set);
}

EspSet *esp_set_from_dataset(const EspDataset *dataset) {
  EspSet *set = esp_set_new(dataset->classes);
  for (guint i = 0; i < dataset->examples->len; i++) {
    const EspExample *example = dataset->examples->pdata[i];
    esp_set_add(set, example->image, example->mask);
  }
  return set;
}

guint *esp_shuffle(guint count, EspRandom *random) {
  guint *order = g_new0(guint, count);
  for (guint i = 0; i < count; i++) {
    const guint place = esp_random_below(random, i + 1);
    order[i] = order[place];
    order[place] = i;
  }
  return order;
}

static EspImage *get_image(const EspSet *set, guint index) {
  return set->images->images->pdata[index];
}

static EspImage *get_mask(const EspSet *set, guint index) {
  return set->masks->images->pdata[index];
}

static EspSet *copy_set(const EspSet *set) {
  EspSet *copy = esp_set_new(set->classes);
  for (guint i = 0; i < set->images->shape.images; i++) {
    esp_stack_append(copy->images, get_image(set, i));
    esp_stack_append(copy->masks, get_mask(set, i));
  }
  memcpy(copy->pixels, set->pixels, sizeof copy->pixels);
  copy->cropped = set->cropped;
  return copy;
}

/* Whether `held` pixels say something about the foreground, and leave enough of each class. */
static gboolean can_spare(const EspSet *all, const guint64 *held) {
  guint64 foreground = 0;
  for (guint k = 0; k < all->classes; k++) {
    if (2 * held[k] > all->pixels[k])
      return FALSE;
    foreground += k > 0 ? held[k] : 0;
  }
  return foreground > 0;
}

/* Where each group of images starts, and then where the last ends. The crops of one image are a
 * group, if that leaves enough groups. */
static GArray *find_groups(const EspSet *all) {
  const guint count = all->images->shape.images;
  guint originals = 0;
  for (guint i = 0; i < count; i++)
    originals += i == 0 || !esp_image_is_sibling(get_image(all, i), get_image(all, i - 1));
  GArray *starts = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint i = 0; i <= count; i++)
    if (i == 0 || i == count || originals < FEWEST_IMAGES_TO_HOLD_ONE_OUT ||
        !esp_image_is_sibling(get_image(all, i), get_image(all, i - 1)))
      g_array_append_val(starts, i);
  return starts;
}

static gboolean hold_out_images(const EspSet *all, EspRandom *random, EspSet *training,
                                EspSet *validation) {
  g_autoptr(GArray) starts = find_groups(all);
  const guint count = starts->len - 1;
  guint wanted = count >= FEWEST_IMAGES_TO_HOLD_ONE_OUT ? MAX(count / HELD_OUT_ONE_IN, 1) : 0;
  g_autofree guint *order = esp_shuffle(count, random);
  for (guint i = 0; i < count; i++) {
    const guint first = g_array_index(starts, guint, order[i]);
    const guint end = g_array_index(starts, guint, order[i] + 1);
    guint64 held[ESP_MAX_CLASSES];
    memcpy(held, validation->pixels, sizeof held);
    for (guint k = first; wanted > 0 && k < end; k++)
      count_classes(get_mask(all, k), held);
    const gboolean hold = wanted > 0 && can_spare(all, held);
    wanted -= hold;
    for (guint k = first; k < end; k++)
      esp_set_add(hold ? validation : training, get_image(all, k), get_mask(all, k));
  }
  return validation->images->shape.images > 0;
}

/* Cuts each image into `stripes`, and holds out the middle one of every five. */
static gboolean hold_out_stripes(const EspSet *all, guint stripes, EspSet *training,
                                 EspSet *validation) {
  for (guint i = 0; i < all->images->shape.images; i++) {
    const EspImage *mask = get_mask(all, i);
    g_autoptr(EspImage) kept = esp_image_new(mask->width, mask->height, 1);
    g_autoptr(EspImage) held = esp_image_new(mask->width, mask->height, 1);
    for (gsize at = 0; at < esp_image_area(mask); at++) {
      const gsize stripe = at / mask->width * stripes / mask->height;
      const gboolean hold = stripe % HELD_OUT_ONE_IN == HELD_OUT_ONE_IN / 2;
      kept->pixels[at] = hold ? ESP_UNLABELLED : mask->pixels[at];
      held->pixels[at] = hold ? mask->pixels[at] : ESP_UNLABELLED;
    }
    esp_set_add(training, get_image(all, i), kept);
    esp_set_add(validation, get_image(all, i), held);
  }
  return can_spare(all, validation->pixels);
}

void esp_set_hold_out(const EspSet *all, EspRandom *random, EspSet **training,
                      EspSet **validation) {
  static const guint stripes[] = {0, 10, 40, 160}; /* 0 stands for whole images */
  for (gsize i = 0; i < G_N_ELEMENTS(stripes); i++) {
    *training = esp_set_new(all->classes);
    *validation = esp_set_new(all->classes);
    if (stripes[i] == 0 ? hold_out_images(all, random, *training, *validation)
                        : hold_out_stripes(all, stripes[i], *training, *validation))
      return;
    esp_set_free(*training);
    esp_set_free(*validation);
  }
  *training = copy_set(all);
  *validation = copy_set(all);
}

EspImage *esp_set_crop(const EspImage *image, EspRect window) {
  const guint width = (guint)(window.right - window.left);
  const guint height = (guint)(window.bottom - window.top);
  EspImage *part = esp_image_new(width, height, image->channels);
  for (guint c = 0; c < image->channels; c++)
    for (gsize y = 0; y < height; y++)
      memcpy(esp_image_plane(part, c) + y * width,
             esp_image_plane(image, c) + (window.top + y) * image->width + window.left,
             width * sizeof(float));
  return part;
}

EspRect esp_set_draw_window(const EspImage *mask, guint side, gboolean foreground,
                            EspRandom *random) {
  guint at = 0;
  for (guint tries = 0; tries < MOST_TRIES; tries++) {
    at = esp_random_below(random, (guint)esp_image_area(mask));
    if (mask->pixels[at] >= (foreground ? 1 : 0))
      break;
  }
  const int width = (int)MIN(mask->width, side);
  const int height = (int)MIN(mask->height, side);
  const int left = CLAMP((int)(at % mask->width) - width / 2, 0, (int)mask->width - width);
  const int top = CLAMP((int)(at / mask->width) - height / 2, 0, (int)mask->height - height);
  return (EspRect){left, top, left + width, top + height};
}

EspSet *esp_set_draw(const EspSet *all, guint64 pixels, EspRandom *random) {
  if (all->images->shape.words <= pixels)
    return copy_set(all);
  const guint count = all->images->shape.images;
  const guint side = (guint)sqrt((double)pixels / FEWEST_DRAWN);
  g_autofree guint *order = esp_shuffle(count, random);
  EspSet *set = esp_set_new(all->classes);
  for (guint i = 0; set->images->shape.words < pixels; i++) {
    EspImage *image = get_image(all, order[i % count]);
    EspImage *mask = get_mask(all, order[i % count]);
    if (esp_image_area(image) <= pixels / FEWEST_DRAWN) {
      esp_set_add(set, image, mask);
      continue;
    }
    /* Half of the crops are around an object, which may be rare. */
    const EspRect window = esp_set_draw_window(mask, side, esp_random_chance(random, 0.5), random);
    g_autoptr(EspImage) image_part = esp_set_crop(image, window);
    g_autoptr(EspImage) mask_part = esp_set_crop(mask, window);
    esp_set_add(set, image_part, mask_part);
    set->cropped = TRUE;
  }
  return set;
}

guint esp_shape_part(const EspShape *shape, guint image, guint row, guint parts) {
  if (shape->images >= parts)
    return image % parts;
  return (guint)((guint64)row * 4 * parts / shape->frames[image].height + image) % parts;
}
