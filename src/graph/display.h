/* Looking at a result without fetching it: the device makes the screen's pixels, the histogram and
 * single values. These calls block, like those of evaluate.h. */
#pragma once

#include "graph/evaluate.h"

#define ESP_SHOWN_CHANNELS 3 /* of a picture that has more, the first are shown */
#define ESP_HISTOGRAM_BINS 64

/* A rectangle of screen pixels, counted from the image's top left corner. Each is `step` of the
 * image's pixels wide. */
typedef struct {
  guint left;
  guint top;
  guint width;
  guint height;
  float step;
} EspCrop;

typedef enum {
  ESP_COLOUR_MAP_GREY,
  ESP_COLOUR_MAP_VIRIDIS,
  ESP_COLOUR_MAP_MAGMA,
  ESP_COLOUR_MAP_DIVERGING,
} EspColourMap;

typedef enum {
  ESP_VERDICT_CORRECT,
  ESP_VERDICT_MISSED, /* the mask has a class, and the result the background */
  ESP_VERDICT_FALSE,  /* the result has a class that the mask does not have there */
  ESP_VERDICT_COUNT,
} EspVerdict;

typedef struct {
  EspRange range;   /* of a picture, from black to white */
  EspColourMap map; /* of a picture with one channel */
  gboolean overlay; /* lay labels over the input, if that has their size, instead of over black */
  EspImage *truth;  /* a mask, to show the errors against it instead of the result; or NULL */
} EspLook;

typedef struct {
  EspRange range; /* the least and the greatest sample, between which the bins lie */
  guint channels;
  guint counts[ESP_SHOWN_CHANNELS][ESP_HISTOGRAM_BINS]; /* of an even grid of the pixels */
} EspHistogram;

typedef struct {
  guint width;
  guint height;
  guint channels;
  gboolean labels;
  guint classes; /* of labels; 0 if they number objects */
} EspSceneFacts;

/* One result for one image, planned but not yet computed. */
typedef struct EspScene EspScene;

/* The last result that was too large for the device, so that looking around in it does not compute
 * it again. Starts as zeros. */
typedef struct {
  guint64 hash;
  EspResult *result;
  /* Set by its owner: fail with G_IO_ERROR_WOULD_BLOCK instead of computing one. */
  gboolean hurried;
} EspSceneMemory;

void esp_scene_memory_clear(EspSceneMemory *memory);

/* `outlet` gives a picture or labels; without a node, it stands for `image` itself. The scene
 * borrows the runner and the cancellable. A result that needs tiles is computed at once, unless
 * `memory`, which may be NULL, has it; it is shown by its nearest pixels, and its range is that of
 * a grid of them. */
EspScene *esp_scene_new(EspRunner *runner, EspOutlet outlet, EspImage *image,
                        EspSceneMemory *memory, GCancellable *cancellable, GError **error);
void esp_scene_free(EspScene *scene);

/* As esp_evaluate_outlet() for a number or a table, but through `memory` if it needs tiles. */
EspResult *esp_scene_evaluate(EspRunner *runner, EspOutlet outlet, EspImage *image,
                              EspSceneMemory *memory, GCancellable *cancellable, GError **error);

EspSceneFacts esp_scene_get_facts(const EspScene *scene);
gboolean esp_scene_measure(EspScene *scene, EspHistogram *histogram, GError **error);

/* Rows of red, green, blue and alpha bytes, without padding. The look's `truth` must have the size
 * of the result and of the input. */
GBytes *esp_scene_draw(EspScene *scene, EspCrop crop, const EspLook *look, GError **error);

/* The shown channels of one pixel. */
gboolean esp_scene_probe(EspScene *scene, guint x, guint y, float values[ESP_SHOWN_CHANNELS],
                         GError **error);

/* Red, green and blue, for a `level` from 0 to 255. */
void esp_colour_map_lookup(EspColourMap map, guint level, guint8 rgb[3]);
const guint8 *esp_verdict_rgb(EspVerdict verdict);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspScene, esp_scene_free)
