/* What a person tells a search while it runs. Any thread may call these, and they never wait for
 * the search, which takes notice between two generations. One steering serves one search. */
#pragma once

#include "evolve/candidate.h"
#include "evolve/dataset.h"

typedef enum {
  ESP_FAVOUR_NORMAL,
  ESP_FAVOUR_BANNED,   /* never put into a program from now on; finished stages keep it */
  ESP_FAVOUR_FAVOURED, /* tried much more often */
} EspFavourLevel;

typedef struct {
  const EspOperator *op;
  EspFavourLevel level;
} EspFavour;

/* What the `favours`, which may be NULL, make of an operator's usual weight. */
guint esp_favour_weigh(const GArray *favours, const EspOperator *op, guint weight);

/* Puts `favour` in place of any other for its operator. */
void esp_favour_set(GArray *favours, EspFavour favour);

/* An array of those of `favours`, which may be NULL and ends with a NULL operator. */
GArray *esp_favour_collect(const EspFavour *favours);

typedef struct EspSteering EspSteering;

EspSteering *esp_steering_new(void);
EspSteering *esp_steering_ref(EspSteering *steering);
void esp_steering_unref(EspSteering *steering);

/* A paused search waits, and its clock stands still. It can still be cancelled. */
void esp_steering_set_paused(EspSteering *steering, gboolean paused);

void esp_steering_set_favour(EspSteering *steering, EspFavour favour);

/* A starred candidate, which this search has reported, is a parent of many of its new programs. */
void esp_steering_set_starred(EspSteering *steering, EspCandidate *candidate, gboolean starred);

/* Takes `dataset`, from which the search goes on learning: new strokes, new images, even new
 * classes. It must pass esp_dataset_check_classes(). */
void esp_steering_set_dataset(EspSteering *steering, EspDataset *dataset);

/* For the search: waits while it is paused and not cancelled, and returns the microseconds waited.
 */
gint64 esp_steering_wait(EspSteering *steering, GCancellable *cancellable);

/* For the search, which owns what they return. There may be no new dataset. */
GArray *esp_steering_copy_favours(EspSteering *steering);
GPtrArray *esp_steering_copy_starred(EspSteering *steering);
EspDataset *esp_steering_take_dataset(EspSteering *steering);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspSteering, esp_steering_unref)
