/* Soil, grass and weeds are painted one over another, on a canvas twice as fine as the picture. The
 * greens of grass and weeds overlap and the light varies, so colour alone does not part them: it
 * also takes the smoothness of a broad leaf. Lengths are in the canvas's pixels. */
#include "evolve/lawn.h"

#include <math.h>

#include "image/files.h"
#include "image/io.h"
#include "random.h"

enum {
  FINENESS = 2,
  DEMO_WIDTH = 320,
  DEMO_HEIGHT = 240,
  DEMO_PICTURES = 12,
  DEMO_MASKS = 6
};

typedef struct {
  float red;
  float green;
  float blue;
} Colour;

typedef struct {
  float x;
  float y;
} Point;

typedef struct {
  int width;
  int height;
  Colour *colours;
  guint8 *is_weed;
  guint64 seed;
  EspRandom random;
} Canvas;

/* Each smooth field over the canvas has a number of its own. */
typedef enum {
  CLODS,
  GRIT,
  BARENESS,
  DRYNESS,
  LUSHNESS,
  MOTTLE,
  SUNLIGHT,
  SHADOW
} Field;

typedef enum {
  PLANTAIN,
  DANDELION,
  CLOVER,
  SPECIES_COUNT
} Species;

typedef struct {
  Species species;
  Point base;
  float angle;
  float length;
  float half_width;
  float bend;
  Colour colour;
} Leaf;

/* C leaves the order of a call's arguments open, so each draw has a statement to itself. */
static float draw(Canvas *canvas, float low, float high) {
  return esp_random_between(&canvas->random, low, high);
}

static Point draw_place(Canvas *canvas, float margin) {
  const float x = draw(canvas, -margin, canvas->width + margin);
  return (Point){x, draw(canvas, -margin, canvas->height + margin)};
}

static Point step_from(Point start, float angle, float distance) {
  return (Point){start.x + distance * cosf(angle), start.y + distance * sinf(angle)};
}

static Colour mix(Colour a, Colour b, float share) {
  return (Colour){a.red + (b.red - a.red) * share, a.green + (b.green - a.green) * share,
                  a.blue + (b.blue - a.blue) * share};
}

static Colour dim(Colour colour, float gain) {
  return (Colour){colour.red * gain, colour.green * gain, colour.blue * gain};
}

static float ease(float low, float high, float value) {
  const float t = CLAMP((value - low) / (high - low), 0.0f, 1.0f);
  return t * t * (3.0f - 2.0f * t);
}

/* Value noise from 0 to 1, whose features are about `size` across. */
static float sample_field(const Canvas *canvas, Field field, Point at, float size) {
  /* The lattice is turned so that it does not line up with the picture's edges. */
  const float u = (0.8f * at.x + 0.6f * at.y) / size;
  const float v = (0.8f * at.y - 0.6f * at.x) / size;
  const float across = ease(0.0f, 1.0f, u - floorf(u));
  const float down = ease(0.0f, 1.0f, v - floorf(v));
  float sum = 0.0f;
  for (int corner = 0; corner < 4; corner++) {
    const guint64 column = (guint64)((gint64)floorf(u) + corner % 2);
    const guint64 row = (guint64)((gint64)floorf(v) + corner / 2);
    EspRandom lattice = {esp_hash_word(canvas->seed * 16 + field, (row << 32) + column)};
    sum += (float)esp_random_unit(&lattice) * (corner % 2 ? across : 1.0f - across) *
           (corner / 2 ? down : 1.0f - down);
  }
  return sum;
}

/* The index of the pixel at a point, or -1 beyond the canvas. */
static gssize locate(const Canvas *canvas, float x, float y) {
  if (x < 0.0f || y < 0.0f || x >= canvas->width || y >= canvas->height)
    return -1;
  return (gssize)y * canvas->width + (gssize)x;
}

static void paint_soil(Canvas *canvas) {
  Colour *colour = canvas->colours;
  for (int y = 0; y < canvas->height; y++) {
    for (int x = 0; x < canvas->width; x++) {
      const Point at = {x, y};
      const float clods = sample_field(canvas, CLODS, at, 17.0f);
      const float grit = sample_field(canvas, GRIT, at, 3.0f);
      const float open = ease(0.55f, 0.85f, sample_field(canvas, BARENESS, at, 130.0f));
      const Colour earth = mix((Colour){0.27f, 0.19f, 0.13f}, (Colour){0.52f, 0.41f, 0.29f},
                               0.45f * clods + 0.55f * grit);
      *colour++ = mix((Colour){0.07f, 0.10f, 0.04f}, earth, 0.15f + 0.85f * open);
    }
  }
}

static void paint_blade(Canvas *canvas, Point at, float angle, float length, Colour colour) {
  const float curl = draw(canvas, -0.9f, 0.9f) / length;
  const float half_width = draw(canvas, 0.9f, 1.9f);
  const int steps = (int)(2.0f * length);
  for (int i = 0; i < steps; i++) {
    const float along = (float)i / steps;
    const float heading = angle + curl * along * length;
    const Point direction = {cosf(heading), sinf(heading)};
    const int reach = (int)(2.0f * half_width * sqrtf(1.0f - along * along));
    for (int k = -reach; k <= reach; k++) {
      const gssize index =
          locate(canvas, at.x - 0.5f * k * direction.y, at.y + 0.5f * k * direction.x);
      if (index < 0)
        continue;
      /* A blade is folded along its middle, and its foot stands in the shade of the others. */
      canvas->colours[index] = dim(colour, (0.62f + 0.5f * along) * (k < 0 ? 0.84f : 1.06f));
      canvas->is_weed[index] = FALSE;
    }
    at = (Point){at.x + 0.5f * direction.x, at.y + 0.5f * direction.y};
  }
}

/* Sows `density` blades for each 1000 pixels. Later blades lie higher, in more light. */
static void paint_grass(Canvas *canvas, float density, float first_gain, float last_gain) {
  const float lean = draw(canvas, -2.4f, -0.7f);
  const int count = (int)(density * (canvas->width + 60) * (canvas->height + 60) / 1000.0f);
  for (int i = 0; i < count; i++) {
    const Point at = draw_place(canvas, 30.0f);
    const float bare = ease(0.62f, 0.88f, sample_field(canvas, BARENESS, at, 130.0f));
    if (draw(canvas, 0.0f, 1.0f) < 0.97f * bare)
      continue;
    const float lush = 0.65f * sample_field(canvas, LUSHNESS, at, 150.0f) + draw(canvas, 0, 0.35f);
    Colour colour = mix((Colour){0.50f, 0.66f, 0.20f}, (Colour){0.22f, 0.55f, 0.27f}, lush);
    const float dry = 0.03f + 0.3f * ease(0.6f, 1.0f, sample_field(canvas, DRYNESS, at, 110.0f));
    if (draw(canvas, 0.0f, 1.0f) < dry + 0.3f * bare)
      colour = mix(colour, (Colour){0.80f, 0.72f, 0.45f}, draw(canvas, 0.5f, 1.0f));
    colour =
        dim(colour, (first_gain + (last_gain - first_gain) * i / count) * draw(canvas, 0.8f, 1.2f));
    const float angle = lean + draw(canvas, -1.3f, 1.3f);
    paint_blade(canvas, at, angle, draw(canvas, 20.0f, 48.0f), colour);
  }
}

/* The leaf's half width, as a share of the greatest, from its base (0) to its tip (1). */
static float leaf_outline(Species species, float along) {
  if (species == DANDELION) {
    const float tooth = along < 0.8f ? 1.0f - 0.42f * fmodf(along * 5.0f, 1.0f) : 1.0f;
    return MAX(powf(sinf((float)G_PI * powf(along, 1.9f)), 0.6f) * tooth, 0.16f * (1.0f - along));
  }
  const float widest = species == CLOVER ? 1.35f : 1.25f;
  return powf(sinf((float)G_PI * powf(along, widest)), species == CLOVER ? 0.55f : 0.8f);
}

/* How much of a pale vein or marking lies at a place on the leaf; `side` runs from -1 to 1. */
static float leaf_marking(Species species, float along, float side) {
  if (species == CLOVER)
    return 0.8f * (1.0f - ease(0.03f, 0.1f, fabsf(along - 0.58f + 0.2f * fabsf(side))));
  const float midrib = 1.0f - ease(0.04f, 0.16f, fabsf(side));
  if (species == DANDELION)
    return midrib;
  return MAX(0.8f * midrib, 0.45f * (1.0f - ease(0.02f, 0.12f, fabsf(fabsf(side) - 0.55f))));
}

/* Gives a point's place on the leaf, and returns how far outside its edge the point lies. */
static float measure_leaf(const Leaf *leaf, Point at, float *along, float *side) {
  const float dx = at.x - leaf->base.x;
  const float dy = at.y - leaf->base.y;
  *along = (dx * cosf(leaf->angle) + dy * sinf(leaf->angle)) / leaf->length;
  if (*along <= 0.001f || *along >= 0.999f)
    return G_MAXFLOAT;
  const float across =
      dy * cosf(leaf->angle) - dx * sinf(leaf->angle) - leaf->bend * leaf->length * *along * *along;
  const float edge = leaf->half_width * leaf_outline(leaf->species, *along);
  *side = across / edge;
  return fabsf(across) - edge;
}

static void paint_leaf(Canvas *canvas, const Leaf *leaf) {
  const Point middle = step_from(leaf->base, leaf->angle, 0.5f * leaf->length);
  const int reach = (int)(0.7f * leaf->length) + 8;
  const float tilt = 0.13f * sinf(leaf->angle + 2.3f);
  for (int y = (int)middle.y - reach; y <= (int)middle.y + reach; y++) {
    for (int x = (int)middle.x - reach; x <= (int)middle.x + reach; x++) {
      const gssize index = locate(canvas, x, y);
      if (index < 0)
        continue;
      float along = 0.0f;
      float side = 0.0f;
      if (measure_leaf(leaf, (Point){x, y}, &along, &side) > 0.0f) {
        const float gap = measure_leaf(leaf, (Point){x - 2.0f, y - 2.5f}, &along, &side);
        canvas->colours[index] = dim(canvas->colours[index], 0.55f + 0.45f * ease(-2, 3, gap));
        continue;
      }
      const float mottle = sample_field(canvas, MOTTLE, (Point){x, y}, 7.0f);
      const float gain = 0.74f + 0.3f * along + 0.1f * mottle - 0.1f * side * side +
                         tilt * CLAMP(3.0f * side, -1.0f, 1.0f);
      const float marking = 0.42f * leaf_marking(leaf->species, along, side);
      canvas->colours[index] = dim(mix(leaf->colour, (Colour){0.66f, 0.80f, 0.56f}, marking), gain);
      canvas->is_weed[index] = TRUE;
    }
  }
}

/* Paints `count` leaves like `model` around its base. */
static void paint_whorl(Canvas *canvas, const Leaf *model, int count, float disorder) {
  const float start = draw(canvas, 0.0f, 2.0f * (float)G_PI);
  for (int i = 0; i < count; i++) {
    Leaf leaf = *model;
    const float size = 1.0f + disorder * draw(canvas, -0.2f, 0.2f);
    leaf.angle = start + 2.0f * (float)G_PI * (i + disorder * draw(canvas, -0.2f, 0.2f)) / count;
    leaf.length *= size;
    leaf.half_width *= size;
    leaf.bend = disorder * draw(canvas, -0.14f, 0.14f);
    leaf.colour = dim(leaf.colour, draw(canvas, 0.9f, 1.1f));
    paint_leaf(canvas, &leaf);
  }
}

static void paint_weed(Canvas *canvas, Species species, Point centre) {
  const float size = draw(canvas, 0.75f, 1.2f);
  const Colour colour =
      mix((Colour){0.33f, 0.58f, 0.24f}, (Colour){0.24f, 0.53f, 0.33f}, draw(canvas, 0.0f, 1.0f));
  Leaf leaf = {.species = species, .base = centre, .colour = colour};
  if (species == CLOVER) {
    leaf.length = 19.0f * size;
    leaf.half_width = 8.5f * size;
    for (int i = 0; i < 9; i++) {
      /* The golden angle spreads the sprigs evenly. */
      leaf.base = step_from(centre, 2.4f * i, size * sqrtf(i) * draw(canvas, 16.0f, 20.0f));
      paint_whorl(canvas, &leaf, 3, 0.3f);
    }
    return;
  }
  leaf.length = (species == PLANTAIN ? 58.0f : 70.0f) * size;
  leaf.half_width = (species == PLANTAIN ? 16.0f : 12.5f) * size;
  paint_whorl(canvas, &leaf, species == PLANTAIN ? 6 : 8, 1.0f);
  leaf.length *= 0.62f;
  leaf.half_width *= 0.7f;
  leaf.colour = dim(colour, 1.1f);
  paint_whorl(canvas, &leaf, species == PLANTAIN ? 4 : 5, 1.0f);
}

static void paint_weeds(Canvas *canvas) {
  const int count = MAX((int)(draw(canvas, 1.3f, 2.3f) * canvas->width * canvas->height / 1e5f), 1);
  const guint first = esp_random_below(&canvas->random, SPECIES_COUNT);
  for (int i = 0; i < count; i++) {
    Point centre = draw_place(canvas, 0.0f);
    /* A second try keeps most weeds from growing on top of each other. */
    const gssize index = locate(canvas, centre.x, centre.y);
    if (index < 0 || canvas->is_weed[index])
      centre = draw_place(canvas, 0.0f);
    paint_weed(canvas, (first + i) % SPECIES_COUNT, centre);
  }
}

static float to_level(float value) {
  return roundf(CLAMP(value, 0.0f, 1.0f) * 255.0f) / 255.0f;
}

/* Shrinks the canvas to the picture, under uneven light and with a sensor's noise. */
static void photograph(Canvas *canvas, EspImage *image, EspImage *mask) {
  const float exposure = draw(canvas, 0.92f, 1.15f);
  const float warmth = draw(canvas, -0.05f, 0.05f);
  for (gsize i = 0; i < esp_image_area(image); i++) {
    const gsize x = i % image->width * FINENESS;
    const gsize y = i / image->width * FINENESS;
    Colour mean = {0};
    guint weed = 0;
    for (guint k = 0; k < FINENESS * FINENESS; k++) {
      const gsize index = (y + k / FINENESS) * canvas->width + x + k % FINENESS;
      mean = mix(mean, canvas->colours[index], 1.0f / (k + 1));
      weed += canvas->is_weed[index];
    }
    const Point at = {x, y};
    const float shadow = ease(0.55f, 0.8f, sample_field(canvas, SHADOW, at, 260.0f));
    const float tint = warmth - 0.05f * shadow;
    mean = dim(mean, exposure * (0.85f + 0.35f * sample_field(canvas, SUNLIGHT, at, 330.0f)) *
                         (1.0f - 0.32f * shadow));
    const float lit[3] = {mean.red * (1.0f + tint), mean.green, mean.blue * (1.0f - tint)};
    for (guint channel = 0; channel < 3; channel++)
      esp_image_plane(image, channel)[i] = to_level(lit[channel] + draw(canvas, -0.015f, 0.015f));
    mask->pixels[i] = 2 * weed >= FINENESS * FINENESS ? 1.0f : 0.0f;
  }
}

void esp_lawn_draw(guint64 seed, guint width, guint height, EspImage **image, EspImage **mask) {
  const gsize area = (gsize)width * height * FINENESS * FINENESS;
  g_autofree Colour *colours = g_new0(Colour, area);
  g_autofree guint8 *is_weed = g_new0(guint8, area);
  Canvas canvas = {.width = (int)width * FINENESS,
                   .height = (int)height * FINENESS,
                   .colours = colours,
                   .is_weed = is_weed,
                   .seed = seed,
                   .random = {esp_hash_word(0, seed)}};
  paint_soil(&canvas);
  paint_grass(&canvas, 26.0f, 0.45f, 1.05f);
  paint_weeds(&canvas);
  paint_grass(&canvas, 0.5f, 1.0f, 1.1f);

  *image = esp_image_new(width, height, 3);
  *mask = esp_image_new(width, height, 1);
  (*mask)->classes = 2;
  photograph(&canvas, *image, *mask);
}

gboolean esp_lawn_write(const char *folder, GError **error) {
  g_autofree char *images = g_build_filename(folder, "images", NULL);
  g_autofree char *masks = g_build_filename(folder, "masks", NULL);
  if (!esp_files_check_folder(folder, error) || !esp_files_check_folder(masks, error) ||
      !esp_files_make_folder(images, error) || !esp_files_make_folder(masks, error))
    return FALSE;
  for (guint number = 1; number <= DEMO_PICTURES; number++) {
    g_autoptr(EspImage) image = NULL;
    g_autoptr(EspImage) mask = NULL;
    esp_lawn_draw(number, DEMO_WIDTH, DEMO_HEIGHT, &image, &mask);
    g_autofree char *name = g_strdup_printf("synthetic-lawn-%02u.png", number);
    g_autofree char *image_path = g_build_filename(images, name, NULL);
    g_autofree char *mask_path = g_build_filename(masks, name, NULL);
    if (!esp_image_save(image, image_path, error) ||
        (number <= DEMO_MASKS && !esp_image_save(mask, mask_path, error)))
      return FALSE;
  }
  return TRUE;
}
