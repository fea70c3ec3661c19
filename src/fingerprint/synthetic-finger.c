/* The flow is Sherlock and Monro's model of zeros and poles, bent over the fingertip. Ridges grow
 * along it from scattered spots by repeated Gabor filtering, as Cappelli proposed. Minutiae arise
 * by themselves, where ridges fan out and where two patches meet out of step. */
#include "fingerprint/synthetic-finger.h"

#include <math.h>

#define PI ((float)G_PI)
#define REACH 7 /* of a filter, in cells */
#define SIDE (2 * REACH + 1)
#define QUADS 4 /* that hold a row of a filter */
#define ANGLES 48
#define PERIODS 5
#define SPOTS 350
#define ROUNDS 14

typedef float Quad __attribute__((vector_size(16), aligned(4), may_alias));

typedef struct {
  float taps[SIDE][4 * QUADS];
} Filter;

/* Has a margin of zeros. */
typedef struct {
  float cells[ESP_SKIN_ROWS + SIDE][ESP_SKIN_COLUMNS + 4 * QUADS];
} Sheet;

typedef struct {
  Filter filters[PERIODS * ANGLES];
  guint8 choice[ESP_SKIN_ROWS][ESP_SKIN_COLUMNS];
  Sheet sheets[2];
} Growth;

typedef struct {
  EspPrintPoint middle;
  float dome;       /* how steeply ridges fall away from the tip */
  float hill;       /* the steepest slope of an arch */
  float hill_width; /* in pixels */
  float period;
  float phases[4]; /* of the waves that make each finger's flow and period its own */
} Shape;

static EspPrintPoint scatter(EspRandom *random, EspPrintPoint from, float left, float right,
                             float low, float high) {
  from.x += esp_random_between(random, left, right);
  from.y += esp_random_between(random, low, high);
  return from;
}

static void place_singularities(EspFinger *self, EspPrintPoint middle, EspRandom *random) {
  self->pairs = self->henry == ESP_HENRY_ARCH ? 0 : self->henry == ESP_HENRY_WHORL ? 2 : 1;
  self->cores[0] = middle;
  switch (self->henry) {
  case ESP_HENRY_ARCH:
    break;
  case ESP_HENRY_TENTED_ARCH:
    self->deltas[0] = scatter(random, middle, -4, 4, -95, -65);
    break;
  case ESP_HENRY_LEFT_LOOP:
    self->deltas[0] = scatter(random, middle, 58, 80, -125, -90);
    break;
  case ESP_HENRY_RIGHT_LOOP:
    self->deltas[0] = scatter(random, middle, -80, -58, -125, -90);
    break;
  case ESP_HENRY_WHORL:
    self->cores[1] = scatter(random, middle, -14, 14, -52, -32);
    self->deltas[0] = scatter(random, middle, -90, -74, -125, -105);
    self->deltas[1] = scatter(random, middle, 74, 90, -125, -105);
    break;
  }
}

static Shape choose_shape(EspHenryClass henry, EspRandom *random) {
  Shape shape = {.middle = scatter(random, (EspPrintPoint){0}, -8, 8, 30, 50)};
  shape.dome = esp_random_between(random, 0.45f, 0.75f);
  shape.hill = henry == ESP_HENRY_ARCH ? esp_random_between(random, 0.5f, 0.9f) : 0;
  shape.hill_width = esp_random_between(random, 50, 70);
  shape.period = esp_random_between(random, 8.6f, 9.4f);
  for (gsize i = 0; i < G_N_ELEMENTS(shape.phases); i++)
    shape.phases[i] = esp_random_between(random, 0, 2 * PI);
  return shape;
}

/* Rises smoothly from 0 to 1 as `t` goes through 0. */
static float ramp(float t) {
  return 0.5f + 0.5f * t / sqrtf(1 + t * t);
}

static float ridge_angle(const EspFinger *self, const Shape *shape, float x, float y) {
  /* A core adds half of its bearing and a delta takes half away: multiply, and halve once. */
  float real = 1;
  float imaginary = 0;
  for (guint i = 0; i < 2 * self->pairs; i++) {
    const EspPrintPoint point = i % 2 == 0 ? self->cores[i / 2] : self->deltas[i / 2];
    const float dx = x - point.x;
    const float dy = i % 2 == 0 ? y - point.y : point.y - y;
    const float turned = real * dx - imaginary * dy;
    imaginary = real * dy + imaginary * dx;
    real = turned;
  }
  const float across = x - shape->middle.x;
  const float up = y - shape->middle.y;
  const float u = across / shape->hill_width;
  const float slope = shape->dome * across / 130 * ramp(up / 70) +
                      shape->hill * 3.1f * u / ((1 + u * u) * (1 + u * u / 4)) * ramp(up / 60 + 1);
  return atan2f(imaginary, real) / 2 - atanf(slope) +
         0.07f * sinf(x / 70 + shape->phases[0]) * sinf(y / 80 + shape->phases[1]);
}

/* Passes ridges of its own angle and period unchanged, and nothing of a constant. It is longer than
 * wide, so that ridges keep to the flow and rather give way in their spacing. */
static void make_filter(Filter *filter, float angle, float period) {
  float bell[SIDE][SIDE];
  float wave[SIDE][SIDE];
  float bell_sum = 0;
  float wave_sum = 0;
  for (int y = 0; y < SIDE; y++) {
    for (int x = 0; x < SIDE; x++) {
      const int dx = x - REACH;
      const int dy = y - REACH;
      const float along = dx * cosf(angle) + dy * sinf(angle);
      const float across = dy * cosf(angle) - dx * sinf(angle);
      bell[y][x] = MAX(expf(-along * along / 32 - across * across / 12) - 0.1f, 0);
      wave[y][x] = cosf(2 * PI * across / period);
      bell_sum += bell[y][x];
      wave_sum += bell[y][x] * wave[y][x];
    }
  }
  float gain = 0;
  for (int y = 0; y < SIDE; y++) {
    for (int x = 0; x < SIDE; x++) {
      filter->taps[y][x] = bell[y][x] * (wave[y][x] - wave_sum / bell_sum);
      gain += filter->taps[y][x] * wave[y][x];
    }
  }
  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x++)
      filter->taps[y][x] /= gain;
}

static void lay_out_flow(EspFinger *self, const Shape *shape, Growth *growth) {
  for (int period = 0; period < PERIODS; period++)
    for (int angle = 0; angle < ANGLES; angle++)
      make_filter(&growth->filters[period * ANGLES + angle], PI * angle / ANGLES,
                  shape->period * (0.92f + 0.04f * period) / ESP_SKIN_CELL);
  for (int row = 0; row < ESP_SKIN_ROWS; row++) {
    const float y = (row - ESP_SKIN_ROWS / 2.0f) * ESP_SKIN_CELL;
    for (int column = 0; column < ESP_SKIN_COLUMNS; column++) {
      const float x = (column - ESP_SKIN_COLUMNS / 2.0f) * ESP_SKIN_CELL;
      const float angle = ridge_angle(self, shape, x, y);
      self->flow[row][column][0] = cosf(2 * angle);
      self->flow[row][column][1] = sinf(2 * angle);
      const float wide = sinf(x / 60 + shape->phases[2]) * sinf(y / 70 + shape->phases[3]);
      growth->choice[row][column] = (int)((wide + 1) * 0.499f * PERIODS) * ANGLES +
                                    (int)((angle / PI + 2) * ANGLES + 0.5f) % ANGLES;
    }
  }
}

static float respond(const Growth *growth, const Sheet *sheet, int row, int column) {
  const Filter *filter = &growth->filters[growth->choice[row][column]];
  Quad sum = {0};
  for (int y = 0; y < SIDE; y++) {
    const Quad *taps = (const Quad *)filter->taps[y];
    const Quad *cells = (const Quad *)&sheet->cells[row + y][column];
    sum += taps[0] * cells[0] + taps[1] * cells[1] + taps[2] * cells[2] + taps[3] * cells[3];
  }
  return sum[0] + sum[1] + sum[2] + sum[3];
}

static void grow_ridges(EspFinger *self, Growth *growth, EspRandom *random) {
  for (int spot = 0; spot < SPOTS; spot++) {
    const guint row = esp_random_below(random, ESP_SKIN_ROWS);
    const guint column = esp_random_below(random, ESP_SKIN_COLUMNS);
    growth->sheets[0].cells[REACH + row][REACH + column] = 10;
  }
  for (int round = 0; round < ROUNDS; round++) {
    const Sheet *from = &growth->sheets[round % 2];
    Sheet *to = &growth->sheets[1 - round % 2];
    /* A high gain spreads the patches quickly; a lower one then lets their seams heal. */
    const float gain = round < ROUNDS * 2 / 3 ? 12 : 2.5f;
    for (int row = 0; row < ESP_SKIN_ROWS; row++) {
      for (int column = 0; column < ESP_SKIN_COLUMNS; column++) {
        const float response = respond(growth, from, row, column);
        const float raised = gain * response;
        self->relief[row][column] = response / 1.15f;
        to->cells[REACH + row][REACH + column] = raised / sqrtf(1 + raised * raised);
      }
    }
  }
}

EspFinger *esp_finger_new(guint64 seed, EspHenryClass henry) {
  EspRandom random = {esp_hash_word(esp_hash_scramble(seed), henry)};
  EspFinger *self = g_new0(EspFinger, 1);
  self->henry = henry;
  const Shape shape = choose_shape(henry, &random);
  place_singularities(self, shape.middle, &random);
  g_autofree Growth *growth = g_new0(Growth, 1);
  lay_out_flow(self, &shape, growth);
  grow_ridges(self, growth, &random);
  return self;
}

void esp_finger_free(EspFinger *self) {
  g_free(self);
}
