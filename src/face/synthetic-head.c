/* A head is painted in layers, from the back to the front. Its relief is a dome with bumps on it,
 * whose slopes are known, so no heights need be kept. */
#include "face/synthetic-head.h"

#include <math.h>

#include "random.h"

#define DRAW(low, high) esp_random_between(&random, low, high)
#define SOMETIMES(chance, low, high) (esp_random_chance(&random, chance) ? DRAW(low, high) : 0)

EspHead esp_head_new(guint64 person) {
  EspRandom random = {esp_hash_word(person, 1)};
  EspHead head;
  head.width = DRAW(32, 38);
  head.crown = DRAW(39, 44);
  head.chin = DRAW(47, 54);
  head.taper = DRAW(-0.12f, 0.16f);
  head.skin = DRAW(0.42f, 0.85f);
  head.cheeks = DRAW(1.5f, 4.5f);
  head.ears = DRAW(3, 6);
  head.freckles = SOMETIMES(0.35, 0.4f, 1);
  head.grain = (guint32)esp_random_next(&random);
  head.shirt = DRAW(0.1f, 0.8f);
  head.hair.shade = DRAW(0.07f, 0.24f);
  head.hair.shade += SOMETIMES(0.25, 0.15f, 0.45f);
  head.hair.volume = DRAW(2, 7);
  head.hair.line = DRAW(22, 36);
  head.hair.length = SOMETIMES(0.45, 25, 75) - 4;
  head.hair.parting = DRAW(-20, 20);
  head.hair.sweep = DRAW(0, 0.45f);
  head.hair.curl = SOMETIMES(0.35, 0.5f, 1);
  head.eyes.apart = DRAW(16, 18);
  head.eyes.width = DRAW(6.2f, 8);
  head.eyes.height = DRAW(2.9f, 4.2f);
  head.eyes.slant = DRAW(-0.06f, 0.14f);
  head.eyes.iris = DRAW(0.1f, 0.4f);
  head.brows.level = DRAW(8, 11.5f);
  head.brows.thickness = DRAW(0.9f, 2.2f);
  head.brows.arch = DRAW(0.8f, 3);
  head.brows.slant = DRAW(-0.1f, 0.1f);
  head.nose.length = DRAW(15, 20);
  head.nose.width = DRAW(5, 8);
  head.nose.height = DRAW(3, 5);
  head.mouth.level = head.nose.length + DRAW(12, 15.5f);
  head.mouth.width = DRAW(10, 14.5f);
  head.mouth.fullness = DRAW(2, 3.8f);
  head.mouth.smile = DRAW(0.8f, 2.4f);
  head.beard = head.hair.length < 0 ? SOMETIMES(0.35, 0.4f, 1) : 0;
  head.moustache = head.hair.length < 0 && head.beard == 0 ? SOMETIMES(0.2, 0.8f, 1) : head.beard;
  head.glasses = SOMETIMES(0.25, 0.5f, 1.1f);
  head.lens_squareness = DRAW(0, 1);
  return head;
}

static inline float square(float v) {
  return v * v;
}

static inline float positive(float v) {
  return v > 0 ? v : 0;
}

/* How much of a pixel lies in a shape whose edge is `depth` away. */
static inline float inside(float depth) {
  return CLAMP(depth + 0.5f, 0.0f, 1.0f);
}

/* 1 at the middle of an ellipse, and smoothly 0 at its edge. */
static inline float blob(float x, float y, float width, float height) {
  return square(positive(1 - square(x / width) - square(y / height)));
}

static inline float hash_corner(guint32 seed, guint32 x, guint32 y) {
  guint32 word = seed + x * 0x9e3779b1U + y * 0x85ebca77U;
  word = (word ^ word >> 15) * 0x2c1b3c6dU;
  return (float)(((word ^ word >> 12) * 0x297a2d39U) >> 8) * 0x1p-23f - 1;
}

/* From −1 to 1, with features about 1 apart. */
static float noise(guint32 seed, float x, float y) {
  const float origin = 1024; /* keeps the coordinates positive */
  const guint32 column = (guint32)(x + origin);
  const guint32 row = (guint32)(y + origin);
  const float across = x + origin - (float)column;
  const float down = y + origin - (float)row;
  float sum = 0;
  for (guint32 i = 0; i < 2; i++)
    sum += (i ? down : 1 - down) * ((1 - across) * hash_corner(seed, column, row + i) +
                                    across * hash_corner(seed, column + 1, row + i));
  return sum;
}

static inline void tint(EspSurface *surface, float albedo, float share) {
  surface->albedo += share * (albedo - surface->albedo);
}

static inline void lay_over(EspSurface *surface, const EspSurface *layer, float share) {
  surface->cover += share * (1 - surface->cover);
  tint(surface, layer->albedo, share);
  surface->gloss += share * (layer->gloss - surface->gloss);
  for (guint i = 0; i < 3; i++)
    surface->normal[i] += share * (layer->normal[i] - surface->normal[i]);
}

/* A point on the unit sphere. */
static inline EspSurface make_dome(float albedo, float gloss, float x, float y) {
  return (EspSurface){1, albedo, gloss, {x, y, sqrtf(0.15f + positive(1 - x * x - y * y))}};
}

/* Adds `rise` times a blob to the height. */
static inline void bump(EspSurface *surface, float x, float y, float width, float height,
                        float rise) {
  if (fabsf(x) >= width || fabsf(y) >= height)
    return;
  const float slope = 4 * rise * positive(1 - square(x / width) - square(y / height));
  surface->normal[0] += slope * x / square(width);
  surface->normal[1] += slope * y / square(height);
}

/* `x` is from the eye's middle, and `side` the sign that it has towards the ear. */
static void paint_eye(const EspHead *head, const EspMien *mien, float x, float y, float side,
                      EspSurface *skin) {
  const float level = y + head->eyes.slant * x * side;
  const float arc = 1 - square(x / head->eyes.width);
  const float upper = level + head->eyes.height * mien->open * arc;
  const float lower = 0.75f * head->eyes.height * arc - level;
  skin->albedo *= 1 - 0.2f * blob(x, y + 1, 12, 8);
  skin->albedo *= 1 - 0.18f * inside(0.4f - fabsf(upper + 2.6f)) * inside(4 * arc);
  const float radius = sqrtf(square(x - mien->gaze) + square(y + 0.4f));
  EspSurface ball = make_dome(0.95f - 0.3f * inside(1.2f - upper), 0.05f, x / 14, y / 14);
  tint(&ball, head->eyes.iris, inside(3.4f - radius));
  tint(&ball, 0.04f, inside(1.5f - radius));
  tint(&ball, 1.1f, blob(x - mien->gaze + 1.1f, y + 1.4f, 1.4f, 1.4f));
  lay_over(skin, &ball, inside(MIN(upper, lower)));
  tint(skin, 0.08f, 0.9f * inside(0.55f - fabsf(upper + 0.3f)) * inside(4 * arc + 0.8f));
}

/* `out` is from the eye's middle, towards the ear. */
static void paint_brow(const EspHead *head, const EspMien *mien, float out, float y,
                       EspSurface *skin) {
  const float along = (out - 0.5f) / 10;
  const float middle = -head->brows.level - mien->raise - head->brows.slant * out +
                       head->brows.arch * (square(along) - 0.5f);
  const float depth = head->brows.thickness * (1 - 0.35f * along) - fabsf(y - middle);
  tint(skin, 0.7f * head->hair.shade, 0.85f * inside(0.8f * depth) * inside(4 - 4 * fabsf(along)));
}

static void paint_nose(const EspHead *head, float x, float y, EspSurface *skin) {
  const float width = head->nose.width;
  const float below = y - head->nose.length;
  bump(skin, x, y - 0.55f * head->nose.length, width, 0.85f * head->nose.length,
       0.7f * head->nose.height);
  bump(skin, x, below + 1, 0.9f * width, 6, 0.6f * head->nose.height);
  bump(skin, x - copysignf(0.8f * width, x), below - 0.5f, 3.5f, 4, 1.2f);
  skin->albedo *= 1 - 0.6f * blob(fabsf(x) - 0.55f * width, below - 3, 3, 1.9f);
  skin->albedo *= 1 - 0.15f * blob(x, below - 4, 1.4f * width, 3.5f);
}

static void paint_mouth(const EspHead *head, const EspMien *mien, float x, float y,
                        EspSurface *skin) {
  const float smile = head->mouth.smile + mien->smile;
  const float arc = 1 - square(x / (head->mouth.width + 0.5f * smile));
  const float level = y - head->mouth.level - smile * (arc - 0.6f);
  const float gap = positive(smile - 3) * 1.5f * arc;
  const float bow = 1 - 0.35f * blob(x, 0, 3, 1);
  const float upper = level + 0.8f * head->mouth.fullness * arc * bow;
  const float lower = gap + 1.15f * head->mouth.fullness * arc - level;
  bump(skin, x, level - gap - 2, head->mouth.width, 5, 1);
  if (arc < -0.3f)
    return;
  tint(skin, head->skin * (level < 0 ? 0.62f : 0.72f), inside(MIN(upper, lower)));
  tint(skin, 0.25f * head->skin,
       0.85f * inside(0.45f + MIN(level, gap - level)) * inside(5 * arc + 0.6f));
  tint(skin, 0.95f, inside(MIN(level, gap - level) - 0.3f) * inside(4 * gap - 2));
}

static void paint_beard(const EspHead *head, float x, float y, EspSurface *skin) {
  const float lip = head->mouth.level - 5.5f + square(x / 9);
  const float moustache = inside(3 * blob(x, y - lip, head->mouth.width + 7, 4.5f) - 0.8f);
  const float edge = head->mouth.level + 5 - square(x / 6.5f);
  const float share = MAX(head->moustache * moustache, head->beard * inside((y - edge) / 6));
  if (share > 0)
    tint(skin, head->hair.shade * (1 + 0.5f * noise(head->grain + 3, x, y / 2.5f)), 0.9f * share);
}

static void paint_glasses(const EspHead *head, float x, float y, EspSurface *skin) {
  const float out = fabsf(x) - head->eyes.apart;
  const float across = square(out / 12.5f);
  const float down = square((y - 1) / (10.5f - 2.5f * head->lens_squareness));
  const float radius =
      sqrtf(sqrtf(square(across) + square(down) + 2 * (1 - head->lens_squareness) * across * down));
  const float rim = inside(head->glasses - 10 * fabsf(radius - 1));
  const float bar = radius > 1 ? inside(head->glasses - fabsf(y + 2)) : 0;
  skin->albedo += radius < 1 ? 0.03f : 0;
  tint(skin, 0.08f, MAX(rim, bar));
}

static void paint_features(const EspHead *head, const EspMien *mien, float x, float y,
                           EspSurface *skin) {
  const float side = x < 0 ? -1 : 1;
  const float from_eye = x - side * head->eyes.apart;
  skin->albedo *= 1 + 0.04f * noise(head->grain, x / 2.5f, y / 2.5f);
  if (head->freckles > 0 && y > 4 && y < 26)
    skin->albedo *= 1 - head->freckles * blob(x, y - 14, 36, 12) *
                            positive(noise(head->grain + 1, x / 1.3f, y / 1.3f) - 0.3f);
  bump(skin, from_eye, y + 1, 14, 10, -2);
  bump(skin, x - side * 20, y - 18 + mien->smile, 15, 15, head->cheeks + 0.3f * mien->smile);
  bump(skin, x, y - head->chin + 8, 13, 9, 2);
  if (fabsf(from_eye) < 12 && fabsf(y + 1) < 8)
    paint_eye(head, mien, from_eye, y, side, skin);
  if (fabsf(from_eye) < 13 && fabsf(y + 10) < 9)
    paint_brow(head, mien, side * from_eye, y, skin);
  if (fabsf(x) < 12 && y > -7 && y < 28)
    paint_nose(head, x, y, skin);
  if (head->moustache > 0 && y > 5)
    paint_beard(head, x, y, skin);
  if (fabsf(x) < 21 && fabsf(y - head->mouth.level - 2) < 11)
    paint_mouth(head, mien, x, y, skin);
  if (head->glasses > 0 && fabsf(y - 1) < 13)
    paint_glasses(head, x, y, skin);
}

/* How far a point stands out of the head's outline, from 0 to 1. A turn moves it by as much. */
static float get_parallax(const EspHead *head, float x, float y) {
  return positive(1 - square(x / head->width) - square(y / (y < 0 ? head->crown : head->chin)));
}

void esp_head_find_eye(const EspHead *head, const EspMien *mien, float side, float *x, float *y) {
  *x = side * head->eyes.apart;
  *y = 0;
  for (guint round = 0; round < 4; round++) {
    const float parallax = get_parallax(head, *x, *y);
    *x = side * head->eyes.apart + mien->turn * parallax;
    *y = mien->nod * parallax;
  }
}

static EspSurface make_hair(const EspHead *head, float x, float y) {
  const float across = x - head->hair.parting;
  const float down = y + head->crown + 12;
  /* Strands fan out from the parting, and then fall. */
  const float strand = 45 * across / (fabsf(across) + 20 * sqrtf(positive(down) / 20 + 0.1f));
  const float texture = head->hair.curl > 0 ? noise(head->grain + 2, x / 2.2f, y / 2.2f)
                                            : noise(head->grain + 2, 1.3f * strand, y / 14);
  return make_dome(head->hair.shade + texture * (0.035f + 0.2f * head->hair.shade),
                   0.1f + 0.07f * texture, x / (head->width + 10), MIN(y, 0) / (head->crown + 10));
}

/* How deep a point lies within the outline of the hair. */
static float find_hair_depth(const EspHead *head, float x, float y) {
  const float volume =
      head->hair.length > 0 ? head->hair.volume + 2 : head->hair.volume * inside(-y / 30);
  const float radius = sqrtf(square(x / (head->width + volume + 0.5f)) +
                             square(MIN(y, 0) / (head->crown + head->hair.volume)));
  const float end = head->hair.length - (head->hair.length > 0 ? square(x / 14) : 0);
  const float depth = MIN(40 * (1 - radius), (end - y) / 2);
  if (head->hair.curl > 0 && fabsf(depth) < 3)
    return depth + 2 * head->hair.curl * noise(head->grain + 4, x / 4, y / 4);
  return depth;
}

/* How far above the hairline a point lies. */
static float find_fringe_depth(const EspHead *head, float x, float y) {
  const float line = -head->hair.line + head->hair.sweep * (fabsf(x - head->hair.parting) - 10) +
                     20 * square(square(square(x / head->width)));
  const float depth = MIN(line, -18 + 2 * positive(fabsf(x) - head->width + 8)) - y;
  if (fabsf(depth) < 4)
    return depth + (0.7f + head->hair.curl) * noise(head->grain + 5, x / 2.5f, y / 5);
  return depth;
}

/* `outside` is the distance from the face. */
static void paint_body(const EspHead *head, float x, float y, float outside, EspSurface *surface) {
  const float neck = 0.55f * head->width + square(positive(y - head->chin) / 7);
  if (y > 20 && fabsf(x) < neck + 1) {
    const float shadow = 0.8f - 0.3f * inside(0.5f - outside / 10);
    const EspSurface skin = make_dome(head->skin * shadow, 0, 0.8f * x / neck, 0);
    lay_over(surface, &skin, inside(neck - fabsf(x)));
  }
  const float shoulder = y - head->chin + 1 - square(positive(fabsf(x) - 10) / 14);
  const float collar = y - head->chin - 14 + square(x / 5.2f);
  if (shoulder > -1) {
    const EspSurface shirt = make_dome(head->shirt, 0, x / 90, -0.3f);
    lay_over(surface, &shirt, inside(MIN(shoulder, collar)));
  }
}

static void paint_ears(const EspHead *head, float x, float y, EspSurface *surface) {
  const float out = fabsf(x) - head->width + 0.1f * (y - 7);
  const float shape = 1 - square(out / head->ears) - square((y - 7) / 9.5f);
  if (shape < -0.3f || head->hair.length > 0)
    return;
  const float hollow = 0.35f * blob(out - 0.5f, y - 7, 0.8f * head->ears, 8);
  const EspSurface ear = make_dome(head->skin * (0.9f - hollow), 0, x / 70, (y - 7) / 25);
  lay_over(surface, &ear, inside(2.5f * shape));
}

EspSurface esp_head_sample(const EspHead *head, const EspMien *mien, float x, float y) {
  const float down = y / (y < 0 ? head->crown : head->chin);
  const float across = x / (head->width * (1 - head->taper * MIN(square(positive(down)), 1)));
  const float face = 40 * (1 - sqrtf(square(across) + square(down)));
  const float parallax = get_parallax(head, x, y);
  const float u = x - mien->turn * parallax;
  const float v = y - mien->nod * parallax;
  const float hair = find_hair_depth(head, x, y);
  const float fringe = hair > -0.5f && y < 3 ? find_fringe_depth(head, u, v) : -10;
  const float hair_in_front = inside(fringe) * inside(hair);
  EspSurface surface = {0};
  if (face < 0.5f && hair > -0.5f) {
    EspSurface back = make_hair(head, x, y);
    back.albedo *= 1 - 0.5f * inside(y / 30 - 0.5f) * inside(0.5f + face / 12);
    lay_over(&surface, &back, inside(hair));
  }
  if (face < 0.5f) {
    paint_body(head, x, y, -face, &surface);
    paint_ears(head, x, y, &surface);
  }
  if (face > -0.5f && hair_in_front < 1) {
    EspSurface skin = make_dome(head->skin, 0.07f, 0.85f * across, 0.7f * down * fabsf(down));
    paint_features(head, mien, u, v, &skin);
    skin.albedo *= 1 - 0.2f * square(inside(0.5f + fringe / 6));
    lay_over(&surface, &skin, inside(face));
  }
  if (face > -0.5f && hair_in_front > 0) {
    const EspSurface front = make_hair(head, x, y);
    lay_over(&surface, &front, hair_in_front);
  }
  return surface;
}
