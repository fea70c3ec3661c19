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

/* What genes are drawn from. */
typedef struct {
  EspRandom *random;
  EspInstruction primitives[ESP_PRIMITIVES];
  guint weights[ESP_PRIMITIVES]; /* 0 for a banned one */
} EspGenePool;

/* `favours` may be NULL. Banning every primitive bans none: a genome cannot be empty. */
void esp_gene_pool_init(EspGenePool *pool, EspRandom *random, const GArray *favours);

EspGenome esp_genome_random(const EspGenePool *pool);

/* Replaces the primitives that are banned. */
void esp_genome_purge(EspGenome *genome, const EspGenePool *pool);

/* Uniform crossover, in which each gene comes from `mate` with a chance of 0.5, and then a mutation
 * of one field of each gene with a chance of 0.1. */
EspGenome esp_genome_breed(const EspGenome *parent, const EspGenome *mate, const EspGenePool *pool);

/* The pruned program. For grey images, all registers start as the one source. */
EspProgram esp_genome_decode(const EspGenome *genome, const EspGenePool *pool, gboolean colour);
