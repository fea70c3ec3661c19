/* A search that runs on a worker thread, as the main thread sees and steers it. It follows the
 * library: it learns from masks as they change, and gives the images their scores.
 *
 * Signals: "changed", up to ten times a second while it runs; "improved" when there is a new best
 * pipeline; "favours-changed"; and "finished" with a GError, which is NULL if there is a result. */
#pragma once

#include "model/engine.h"
#include "model/evolution-resume.h"
#include "model/library.h"

/* One point of the fitness chart. */
typedef struct {
  double fraction; /* of the search */
  double training;
  double validation;
  guint datasets; /* how often the masks had changed by then */
} EspFitnessPoint;

typedef enum {
  ESP_EVOLUTION_IDLE,
  ESP_EVOLUTION_WAITING, /* to be resumed, once there are a device and masks */
  ESP_EVOLUTION_RUNNING,
  ESP_EVOLUTION_PAUSED,
  ESP_EVOLUTION_STOPPING,
} EspEvolutionPhase;

#define ESP_TYPE_EVOLUTION (esp_evolution_get_type())
G_DECLARE_FINAL_TYPE(EspEvolution, esp_evolution, ESP, EVOLUTION, GObject)

EspEvolution *esp_evolution_new(EspEngine *engine, EspLibrary *library);

/* Learns from those images of the library that have masks. The phase must be idle. Both copy what
 * they need, and wait if there are no device or masks yet. */
void esp_evolution_start(EspEvolution *self, const EspEvolveOptions *options);
void esp_evolution_resume(EspEvolution *self, const EspResume *resume);

/* What would resume the search, for the caller to free; NULL when idle. */
EspResume *esp_evolution_snapshot(EspEvolution *self);

void esp_evolution_set_paused(EspEvolution *self, gboolean paused);

/* Ends the search early, with the best pipeline so far as its result. */
void esp_evolution_stop(EspEvolution *self);

/* Ends the search, if there is one, without a result, and forgets its history. */
void esp_evolution_abandon(EspEvolution *self);

/* Favours hold for the running search and for later ones. */
void esp_evolution_set_favour(EspEvolution *self, EspFavour favour);
EspFavourLevel esp_evolution_get_favour(EspEvolution *self, const EspOperator *op);
const GArray *esp_evolution_get_favours(EspEvolution *self); /* of EspFavour */

/* Stars last until the search ends. */
void esp_evolution_set_starred(EspEvolution *self, EspCandidate *candidate, gboolean starred);
gboolean esp_evolution_is_starred(EspEvolution *self, const EspCandidate *candidate);

EspEvolutionPhase esp_evolution_get_phase(EspEvolution *self);
gboolean esp_evolution_was_stopped(EspEvolution *self);

/* Programs scored in a second, lately. */
double esp_evolution_get_rate(EspEvolution *self);

/* The evolution keeps what these return, until it next emits "changed". */
const EspResume *esp_evolution_get_origin(EspEvolution *self);     /* of the last search, or NULL */
const EspEvolveState *esp_evolution_get_state(EspEvolution *self); /* NULL before any report */
const EspGraph *esp_evolution_get_best(EspEvolution *self);        /* or NULL */
const GArray *esp_evolution_get_history(EspEvolution *self);       /* of EspFitnessPoint */
const char *esp_evolution_get_notes(EspEvolution *self);           /* on the masks, or NULL */
