/* A search that runs on a worker thread, as the main thread sees it.
 *
 * Signals: "changed", some ten times a second while it runs; "improved" when there is a new best
 * pipeline; and "finished" with a GError, which is NULL if there is a result. */
#pragma once

#include "evolve/evolve.h"
#include "model/library.h"

/* One point of the fitness chart. */
typedef struct {
  double fraction; /* of the search */
  double training;
  double validation;
} EspFitnessPoint;

typedef enum {
  ESP_EVOLUTION_IDLE,
  ESP_EVOLUTION_RUNNING,
  ESP_EVOLUTION_STOPPING,
} EspEvolutionPhase;

#define ESP_TYPE_EVOLUTION (esp_evolution_get_type())
G_DECLARE_FINAL_TYPE(EspEvolution, esp_evolution, ESP, EVOLUTION, GObject)

EspEvolution *esp_evolution_new(void);

/* Learns from those images of the library that have masks. The phase must be idle. */
void esp_evolution_start(EspEvolution *self, EspDevice *device, EspLibrary *library,
                         const EspEvolveOptions *options);

/* Ends the search early, with the best pipeline so far as its result. */
void esp_evolution_stop(EspEvolution *self);

/* Ends the search, if there is one, without a result, and forgets its history. */
void esp_evolution_abandon(EspEvolution *self);

EspEvolutionPhase esp_evolution_get_phase(EspEvolution *self);
gboolean esp_evolution_was_stopped(EspEvolution *self);

/* The evolution keeps what these return, until it next emits "changed". */
const EspEvolveState *esp_evolution_get_state(EspEvolution *self); /* NULL before any report */
const GArray *esp_evolution_get_history(EspEvolution *self);       /* of EspFitnessPoint */
const char *esp_evolution_get_notes(EspEvolution *self);           /* on the masks, or NULL */
