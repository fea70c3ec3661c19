#include "evolve/population.h"

#include <math.h>

#define TOURNAMENT 6
#define NEWCOMER_CHANCE 0.1 /* that a program is drawn at random rather than bred */
#define SIZE_PENALTY 0.01   /* of the gain, for each operator */
#define MOST_ALIKE 2 /* programs with the same operators, so that one idea cannot crowd out all */

typedef struct {
  EspProgram program;
  guint first_score; /* among its sources */
} Genes;

EspPopulation *esp_population_new(void) {
  EspPopulation *population = g_new0(EspPopulation, 1);
  population->tried = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
  return population;
}

void esp_population_free(EspPopulation *population) {
  g_hash_table_unref(population->tried);
  g_free(population);
}

static gboolean is_new(EspPopulation *population, const EspProgram *program) {
  const guint64 hash = esp_program_hash(program);
  return g_hash_table_add(population->tried, g_memdup2(&hash, sizeof hash));
}

void esp_population_restart(EspPopulation *population, guint first, guint kept) {
  g_hash_table_remove_all(population->tried);
  population->waiting = 0;
  for (guint i = first; population->waiting < kept && i < population->count;
       i += ESP_POPULATION / kept)
    if (is_new(population, &population->programs[i]))
      population->brood[population->waiting++] = population->programs[i];
  population->count = 0;
}

/* A new feature comes before the scores, which moves them on by `shift`. */
static void move_scores(EspProgram *program, guint first_score, int shift) {
  const EspOperand moved = ESP_SOURCE(first_score);
  program->result += program->result >= moved ? shift : 0;
  for (guint n = 0; n < program->length; n++)
    for (guint i = 0; i < ESP_MAX_INPUTS; i++)
      program->code[n].operands[i] += program->code[n].operands[i] >= moved ? shift : 0;
}

void esp_population_add_feature(EspPopulation *population, const EspBreeder *before) {
  for (guint i = 0; i < population->count; i++)
    move_scores(&population->programs[i], before->channels + before->features, 1);
}

void esp_population_purge(EspPopulation *population, const EspBreeder *breeder) {
  guint count = 0;
  for (guint i = 0; i < population->count; i++) {
    if (esp_breed_allows(breeder, &population->programs[i])) {
      population->programs[count] = population->programs[i];
      population->fitness[count++] = population->fitness[i];
    }
  }
  population->count = count;
  count = 0;
  for (guint i = 0; i < population->waiting; i++)
    if (esp_breed_allows(breeder, &population->brood[i]))
      population->brood[count++] = population->brood[i];
  population->waiting = count;
}

GBytes *esp_population_make_genes(const EspProgram *program, const EspBreeder *breeder) {
  const Genes genes = {*program, breeder->channels + breeder->features};
  return g_bytes_new(&genes, sizeof genes);
}

/* Since the candidate's stage, more features may have come before the scores that it reads. */
static gboolean revive(const EspCandidate *candidate, const EspBreeder *breeder,
                       EspProgram *program) {
  const Genes *genes = candidate->genes != NULL ? g_bytes_get_data(candidate->genes, NULL) : NULL;
  const guint first_score = breeder->channels + breeder->features;
  if (genes == NULL || genes->first_score > first_score)
    return FALSE;
  *program = genes->program;
  move_scores(program, genes->first_score, (int)(first_score - genes->first_score));
  return esp_breed_allows(breeder, program);
}

static EspProgram select_parent(const EspPopulation *population, const EspBreeder *breeder,
                                EspSearch *search) {
  const EspCandidate *starred = esp_search_draw_starred(search);
  EspProgram program;
  if (starred != NULL && revive(starred, breeder, &program))
    return program;
  return population->programs[esp_tournament(population->count, TOURNAMENT, breeder->random)];
}

void esp_population_breed(EspPopulation *population, const EspBreeder *breeder, EspSearch *search) {
  for (guint failures = 0, count = population->waiting; count < ESP_POPULATION;) {
    EspProgram *child = &population->brood[count];
    /* A population whose neighbours have all been tried gets new blood. */
    if (population->count == 0 || failures > 20 ||
        esp_random_chance(breeder->random, NEWCOMER_CHANCE)) {
      *child = esp_breed_random(breeder);
    } else {
      const EspProgram parent = select_parent(population, breeder, search);
      const EspProgram mate = select_parent(population, breeder, search);
      *child = esp_breed_child(breeder, &parent, &mate);
    }
    const gboolean accepted = is_new(population, child) || failures > 100;
    failures = accepted ? 0 : failures + 1;
    count += accepted;
  }
  population->waiting = 0;
}

/* Where there are too many like `program`, removes the least fit of them; or returns FALSE, if that
 * would be the program itself. */
static gboolean make_room(EspPopulation *population, const EspProgram *program, double fitness) {
  guint alike = 0;
  guint last = 0;
  for (guint i = 0; i < population->count; i++) {
    if (esp_program_same_operators(program, &population->programs[i])) {
      alike++;
      last = i;
    }
  }
  if (alike < MOST_ALIKE || population->fitness[last] >= fitness)
    return alike < MOST_ALIKE;
  const gsize after = --population->count - last;
  memmove(population->programs + last, population->programs + last + 1, after * sizeof *program);
  memmove(population->fitness + last, population->fitness + last + 1, after * sizeof fitness);
  return TRUE;
}

static void admit(EspPopulation *population, const EspProgram *program, double fitness) {
  if (!make_room(population, program, fitness))
    return;
  guint place = population->count;
  population->count = MIN(population->count + 1, ESP_POPULATION);
  for (; place > 0 && population->fitness[place - 1] < fitness; place--) {
    if (place < ESP_POPULATION) {
      population->programs[place] = population->programs[place - 1];
      population->fitness[place] = population->fitness[place - 1];
    }
  }
  if (place < ESP_POPULATION) {
    population->programs[place] = *program;
    population->fitness[place] = fitness;
  }
}

void esp_population_admit(EspPopulation *population, const double *gains) {
  for (guint i = 0; i < ESP_POPULATION; i++) {
    const EspProgram *program = &population->brood[i];
    admit(population, program, gains[i] - fabs(gains[i]) * SIZE_PENALTY * program->length);
  }
}

guint esp_population_find_leaders(const EspPopulation *population, const EspProgram **leaders) {
  guint count = 0;
  for (guint i = 0; i < population->count && count < ESP_LEADERS; i++) {
    gboolean distinct = TRUE;
    for (guint j = 0; distinct && j < count; j++)
      distinct = !esp_program_same_operators(&population->programs[i], leaders[j]);
    if (distinct)
      leaders[count++] = &population->programs[i];
  }
  return count;
}
