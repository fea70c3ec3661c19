/* The programs of one stage of the staged search, and how a new brood comes from them. */
#pragma once

#include "evolve/breed.h"
#include "evolve/search.h"

#define ESP_POPULATION 32

typedef struct {
  guint count; /* of the fittest programs so far, the best first */
  EspProgram programs[ESP_POPULATION];
  double fitness[ESP_POPULATION];
  guint waiting; /* programs at the start of the next brood that are there already */
  EspProgram brood[ESP_POPULATION];
  GHashTable *tried; /* hashes */
} EspPopulation;

EspPopulation *esp_population_new(void);
void esp_population_free(EspPopulation *population);

/* Forgets all fitness, for a new stage or new data. Up to `kept` programs, spread over the ranks
 * from `first` on, will be tried again. */
void esp_population_restart(EspPopulation *population, guint first, guint kept);

/* Renumbers the programs' sources, once the model has one feature more than `before` knew. */
void esp_population_add_feature(EspPopulation *population, const EspBreeder *before);

/* Drops the programs that the breeder does not allow. */
void esp_population_purge(EspPopulation *population, const EspBreeder *breeder);

/* Fills the brood with programs that have not been tried. */
void esp_population_breed(EspPopulation *population, const EspBreeder *breeder, EspSearch *search);

/* Lets the brood compete with the population, given the gain of each of its programs. */
void esp_population_admit(EspPopulation *population, const double *gains);

/* Up to ESP_LEADERS of the fittest, passing over those that differ from a fitter one only in their
 * values. Returns how many it has set. */
guint esp_population_find_leaders(const EspPopulation *population, const EspProgram **leaders);

/* For a candidate: what lets a later stage breed from the program. */
GBytes *esp_population_make_genes(const EspProgram *program, const EspBreeder *breeder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspPopulation, esp_population_free)
