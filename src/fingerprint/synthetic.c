#include "fingerprint/synthetic.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fingerprint/synthetic-finger.h"
#include "fingerprint/template.h"
#include "image/files.h"
#include "image/io.h"

#define PI ((float)G_PI)
#define HALF_WIDTH 142.0f /* of the patch of skin that touches the sensor */
#define HALF_HEIGHT 184.0f
#define MOST_CREASES 5
#define FIRST_FINGER 101

/* How far a column or a row of the image moves the skin under it, and the derivative of that. */
typedef struct {
  EspPrintPoint move;
  EspPrintPoint slope;
} Bend;

typedef struct {
  float size;
  float frequency;
  float phase;
} Wave;

/* A white line: a point on it, its direction, and half of its length. */
typedef struct {
  EspPrintPoint middle;
  EspPrintPoint along;
  float reach;
} Crease;

typedef struct {
  const EspFinger *finger;
  const EspPress *press;
  EspPrintPoint centre; /* where the skin's middle lies in the image */
  EspPrintPoint touch;  /* the middle of the contact, on the skin */
  float cosine;
  float sine;
  Wave waves[2][2]; /* for columns and rows; in x and y */
  guint crease_count;
  Crease creases[MOST_CREASES];
  float lattice[64][64]; /* of random numbers from -1 to 1 */
} Contact;

EspPress esp_press_random(guint64 seed, float difficulty) {
  EspRandom random = {esp_hash_scramble(seed)};
  EspPress press = {.seed = seed, .stretch = 1 + 6 * difficulty, .noise = difficulty};
  press.rotation = esp_random_between(&random, -1, 1) * (6 + 18 * difficulty);
  press.shift_x = esp_random_between(&random, -1, 1) * (8 + 26 * difficulty);
  press.shift_y = esp_random_between(&random, -1, 1) * (8 + 26 * difficulty);
  press.pressure = esp_random_between(&random, -1, 1) * (0.2f + 0.7f * difficulty);
  return press;
}

/* From a step in the image to one on the skin. It turns y over, and so is its own inverse. */
static EspPrintPoint turn(const Contact *contact, float x, float y) {
  return (EspPrintPoint){x * contact->cosine - y * contact->sine,
                         -x * contact->sine - y * contact->cosine};
}

static void make_contact(Contact *contact, const EspImage *image) {
  const EspPress *press = contact->press;
  EspRandom random = {esp_hash_word(press->seed, 1)};
  contact->centre =
      (EspPrintPoint){image->width / 2.0f + press->shift_x, image->height / 2.0f + press->shift_y};
  contact->cosine = cosf(press->rotation * PI / 180);
  contact->sine = sinf(press->rotation * PI / 180);
  /* A finger that lies to one side has rolled a little, and shows other skin. */
  contact->touch =
      turn(contact, CLAMP(-press->shift_x / 2, -20, 20), CLAMP(-press->shift_y / 2, -20, 20));
  for (int i = 0; i < 4; i++) {
    Wave *wave = &contact->waves[i / 2][i % 2];
    wave->size = CLAMP(press->stretch, 0, 12) * esp_random_between(&random, 0.4f, 0.9f);
    wave->frequency = 2 * PI / esp_random_between(&random, 320, 560);
    wave->phase = esp_random_between(&random, 0, 2 * PI);
  }
  contact->crease_count = (guint)(CLAMP(press->noise, 0, 1) * MOST_CREASES);
  for (guint i = 0; i < contact->crease_count; i++) {
    Crease *crease = &contact->creases[i];
    const float angle = esp_random_between(&random, -0.9f, 0.9f);
    crease->along = (EspPrintPoint){cosf(angle), sinf(angle)};
    crease->middle.x = esp_random_between(&random, -100, 100);
    crease->middle.y = esp_random_between(&random, -150, 150);
    crease->reach = esp_random_between(&random, 30, 100);
  }
  for (int y = 0; y < 64; y++)
    for (int x = 0; x < 64; x++)
      contact->lattice[y][x] = esp_random_between(&random, -1, 1);
}

static Bend bend_at(const Wave waves[2], float place) {
  const float x = waves[0].frequency * place + waves[0].phase;
  const float y = waves[1].frequency * place + waves[1].phase;
  return (Bend){
      {waves[0].size * sinf(x), waves[1].size * sinf(y)},
      {waves[0].size * waves[0].frequency * cosf(x), waves[1].size * waves[1].frequency * cosf(y)}};
}

/* Where a point of the skin lies in the image. The bends are gentle, so iteration finds it. */
static EspPrintPoint locate(const Contact *contact, EspPrintPoint on_skin) {
  const EspPrintPoint step = turn(contact, on_skin.x, on_skin.y);
  EspPrintPoint point = contact->centre;
  for (int round = 0; round < 16; round++) {
    const Bend column = bend_at(contact->waves[0], point.x);
    const Bend row = bend_at(contact->waves[1], point.y);
    point.x = contact->centre.x + step.x - column.move.x - row.move.x;
    point.y = contact->centre.y + step.y - column.move.y - row.move.y;
  }
  return point;
}

static float mix(float a, float b, float t) {
  return a + (b - a) * t;
}

/* Catmull and Rom's cubic between the middle two of four values. */
static float cubic(const float *v, float t) {
  return v[1] +
         t / 2 *
             (v[2] - v[0] +
              t * (2 * v[0] - 5 * v[1] + 4 * v[2] - v[3] + t * (3 * (v[1] - v[2]) + v[3] - v[0])));
}

/* Smooth noise with blotches of about `size` pixels. */
static float blotches(const Contact *contact, EspPrintPoint on_skin, float size) {
  const float x = (on_skin.x + 1000) / size;
  const float y = (on_skin.y + 1000) / size;
  const int left = (int)x;
  const int top = (int)y;
  const float *upper = contact->lattice[top & 63];
  const float *lower = contact->lattice[(top + 1) & 63];
  return mix(mix(upper[left & 63], upper[(left + 1) & 63], x - left),
             mix(lower[left & 63], lower[(left + 1) & 63], x - left), y - top);
}

/* From 0 for white to 1 for black. */
static float ink_at(const Contact *contact, EspPrintPoint on_skin, float relief) {
  const float noise = contact->press->noise;
  float level = relief + 0.5f * contact->press->pressure;
  float strength = 0.88f;
  if (noise > 0) {
    level +=
        noise * (0.75f * blotches(contact, on_skin, 37) + 0.9f * blotches(contact, on_skin, 3));
    strength *= 1 - noise * (0.3f + 0.4f * blotches(contact, on_skin, 53));
  }
  for (guint i = 0; i < contact->crease_count; i++) {
    const Crease *crease = &contact->creases[i];
    const float dx = on_skin.x - crease->middle.x;
    const float dy = on_skin.y - crease->middle.y;
    const float along = (dx * crease->along.x + dy * crease->along.y) / crease->reach;
    const float across = (dy * crease->along.x - dx * crease->along.y) / 2.5f;
    level -= 2.5f * MAX(1 - along * along - across * across, 0);
  }
  const float t = CLAMP(0.5f + 0.65f * level, 0, 1);
  return strength * t * t * (3 - 2 * t);
}

/* The angle in the image, from 0 to below 1, of the skin's doubled angle `flow`. */
static float angle_in_image(const Contact *contact, const float flow[2], const Bend *column,
                            const Bend *row) {
  const float length = sqrtf(flow[0] * flow[0] + flow[1] * flow[1]);
  const EspPrintPoint step = flow[0] >= 0 ? turn(contact, length + flow[0], flow[1])
                                          : turn(contact, flow[1], length - flow[0]);
  /* The inverse of the bends' Jacobian, but for its scale. */
  const float x = (1 + row->slope.y) * step.x - row->slope.x * step.y;
  const float y = (1 + column->slope.x) * step.y - column->slope.y * step.x;
  const float angle = atan2f(-y, x) / PI + 1;
  return angle - floorf(angle);
}

/* Fills in the truth of a pixel, and returns its ink. */
static float press_pixel(const Contact *contact, guint x, guint y, const Bend *column,
                         const Bend *row, EspImpression *self) {
  const EspPrintPoint on_skin = turn(contact, x - contact->centre.x + column->move.x + row->move.x,
                                     y - contact->centre.y + column->move.y + row->move.y);
  const float v = (on_skin.y - contact->touch.y) / HALF_HEIGHT;
  const float u = (on_skin.x - contact->touch.x) / HALF_WIDTH;
  /* An oval that is blunter at the joint than at the tip. It keeps well within the skin. */
  const float inside = 1 - u * u - v * v * (v < 0 ? -v : (1 + v) / 2);
  if (inside <= 0)
    return 0;
  const float cell_x = on_skin.x / ESP_SKIN_CELL + ESP_SKIN_COLUMNS / 2.0f;
  const float cell_y = on_skin.y / ESP_SKIN_CELL + ESP_SKIN_ROWS / 2.0f;
  const int left = (int)cell_x;
  const int top = (int)cell_y;
  const EspFinger *finger = contact->finger;
  float rows[4];
  for (int i = 0; i < 4; i++)
    rows[i] = cubic(&finger->relief[top - 1 + i][left - 1], cell_x - left);
  float flow[2];
  for (int i = 0; i < 2; i++)
    flow[i] =
        mix(mix(finger->flow[top][left][i], finger->flow[top][left + 1][i], cell_x - left),
            mix(finger->flow[top + 1][left][i], finger->flow[top + 1][left + 1][i], cell_x - left),
            cell_y - top);
  const gsize index = (gsize)y * self->image->width + x;
  self->mask->pixels[index] = 1;
  self->angle->pixels[index] = angle_in_image(contact, flow, column, row);
  return MIN(inside * 16, 1) * ink_at(contact, on_skin, cubic(rows, cell_y - top));
}

static void press_image(const Contact *contact, EspImpression *self) {
  EspImage *image = self->image;
  EspRandom random = {esp_hash_word(contact->press->seed, 2)};
  g_autofree Bend *columns = g_new(Bend, image->width);
  for (guint x = 0; x < image->width; x++)
    columns[x] = bend_at(contact->waves[0], x);
  for (guint y = 0; y < image->height; y++) {
    const Bend row = bend_at(contact->waves[1], y);
    for (guint x = 0; x < image->width; x++) {
      const float ink = press_pixel(contact, x, y, &columns[x], &row, self);
      const float grain = contact->press->noise * esp_random_between(&random, -1, 1);
      const float grey = 1 - ink - grain * (0.04f + 0.2f * ink);
      image->pixels[(gsize)y * image->width + x] = (int)(CLAMP(grey, 0, 1) * 255 + 0.5f) / 255.0f;
    }
  }
}

EspImpression *esp_impression_new(const EspFinger *finger, const EspPress *press) {
  static const EspPress clean = {0};
  press = press != NULL ? press : &clean;
  const guint width = press->width > 0 ? press->width : ESP_IMPRESSION_WIDTH;
  const guint height = press->height > 0 ? press->height : ESP_IMPRESSION_HEIGHT;
  EspImpression *self = g_new0(EspImpression, 1);
  self->image = esp_image_new(width, height, 1);
  self->image->resolution = (EspResolution){ESP_PRINT_DPI, ESP_PRINT_DPI};
  self->angle = esp_image_new(width, height, 1);
  self->mask = esp_image_new(width, height, 1);
  self->henry = finger->henry;
  self->core_count = self->delta_count = finger->pairs;

  Contact contact = {.finger = finger, .press = press};
  make_contact(&contact, self->image);
  for (guint i = 0; i < finger->pairs; i++) {
    self->cores[i] = locate(&contact, finger->cores[i]);
    self->deltas[i] = locate(&contact, finger->deltas[i]);
  }
  press_image(&contact, self);
  return self;
}

void esp_impression_free(EspImpression *self) {
  esp_image_unref(self->image);
  esp_image_unref(self->angle);
  esp_image_unref(self->mask);
  g_free(self);
}

gboolean esp_synthetic_prints_write(const char *folder, guint fingers, guint impressions,
                                    guint64 seed, const EspLoading *loading, GError **error) {
  if (!esp_files_check_folder(folder, error) || !esp_files_make_folder(folder, error))
    return FALSE;
  for (guint i = 0; i < fingers; i++) {
    if (!esp_loading_step(esp_loading_or_none(loading), _("Drawing prints"), i, fingers, error))
      return FALSE;
    const guint64 own_seed = esp_hash_word(seed, i);
    g_autoptr(EspFinger) finger = esp_finger_new(own_seed, i % ESP_HENRY_CLASSES);
    for (guint n = 0; n < impressions; n++) {
      const EspPress press =
          esp_press_random(esp_hash_word(own_seed, n), 0.1f + 0.8f * n / impressions);
      g_autoptr(EspImpression) impression = esp_impression_new(finger, &press);
      g_autofree char *name = g_strdup_printf("%u_%u.png", FIRST_FINGER + i, n + 1);
      g_autofree char *path = g_build_filename(folder, name, NULL);
      if (!esp_image_save(impression->image, path, error))
        return FALSE;
    }
  }
  return TRUE;
}
