/* The classic search's linear genome: 10 instructions over 4 image and 4 number registers. The
 * image registers start as red, green, blue and luma, and the first ends as the feature. */
#pragma once

#include "evolve/primitives.h"
#include "random.h"

#define ESP_GENES 10
#define ESP_REGISTERS 4

typedef struct {
  guint8 primitive;
  guint8 target; /* an image register, or for a statistic a number register */
  guint8 first;  /* an image register */
  guint8 second; /* an image register, or from ESP_REGISTERS on a number register */
} EspGene;

typedef struct {
  EspGene genes[ESP_GENES];
} EspGenome;

EspGenome esp_genome_random(EspRandom *random);

/* Uniform crossover, in which each gene comes from `mate` with a chance of 0.5, and then a mutation
 * of one field of each gene with a chance of 0.1. */
EspGenome esp_genome_breed(const EspGenome *parent, const EspGenome *mate, EspRandom *random);

/* The pruned program. `primitives` has an instruction for each primitive. For grey images, all
 * registers start as the one source. */
EspProgram esp_genome_decode(const EspGenome *genome, const EspInstruction *primitives,
                             gboolean colour);
