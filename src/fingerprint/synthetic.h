/* Synthetic prints whose truth is known, for the demo and for tests. They are made on the host, and
 * share no code with the extractor. A finger is grown once, and pressed any number of times. */
#pragma once

#include "fingerprint/henry.h"
#include "image/image.h"
#include "image/loading.h"

#define ESP_IMPRESSION_WIDTH 320
#define ESP_IMPRESSION_HEIGHT 400
#define ESP_DEMO_FINGERS 10
#define ESP_DEMO_IMPRESSIONS 4

/* Never changes, so threads may share it. */
typedef struct EspFinger EspFinger;

EspFinger *esp_finger_new(guint64 seed, EspHenryClass henry);
void esp_finger_free(EspFinger *self);

/* How a finger meets the sensor. All zeros give a clean, upright print in the middle. */
typedef struct {
  guint64 seed;   /* of the distortion and the noise */
  guint width;    /* of the image, or 0 for the default; the print's own size stays */
  guint height;   /* the same */
  float rotation; /* in degrees, anticlockwise as seen */
  float shift_x;  /* in pixels, to the right */
  float shift_y;  /* downwards */
  float stretch;  /* about how far the skin is displaced, in pixels, up to 12 */
  float pressure; /* from -1 for thin ridges to 1 for thick ones */
  float noise;    /* from 0 to 1: grain, faint and smudged patches, and creases */
} EspPress;

/* A seeded press. Even a `difficulty` of 0 turns and shifts a little; 1 is a poor print. */
EspPress esp_press_random(guint64 seed, float difficulty);

/* In pixels, with y down and the top left pixel's centre at 0, 0. */
typedef struct {
  float x;
  float y;
} EspPrintPoint;

typedef struct {
  EspImage *image; /* grey at 500 dpi, in the levels of 8 bits: dark ridges on white */
  EspImage *angle; /* of the ridges: 0..1 for 0..180°, anticlockwise as seen from the x axis */
  EspImage *mask;  /* a picture: 1 on the print and 0 beside it, where `angle` means nothing */
  EspHenryClass henry;
  guint core_count; /* 0 in an arch, 2 in a whorl, else 1; a far shift may put some off the print */
  guint delta_count;
  EspPrintPoint cores[2];
  EspPrintPoint deltas[2];
} EspImpression;

/* `press` may be NULL for all zeros. */
EspImpression *esp_impression_new(const EspFinger *finger, const EspPress *press);
void esp_impression_free(EspImpression *self);

/* Writes FINGER_N.png into `folder`, which is made if need be. Fingers count from 101 and go
 * through the classes in order; impressions count from 1, and get poorer. `loading` may be NULL. */
gboolean esp_synthetic_prints_write(const char *folder, guint fingers, guint impressions,
                                    guint64 seed, const EspLoading *loading, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspFinger, esp_finger_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspImpression, esp_impression_free)
