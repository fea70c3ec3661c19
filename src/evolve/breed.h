/* Random programs for the staged search, and changes to them. The descriptors say which operators
 * it may use, how often, and with which values. */
#pragma once

#include "evolve/program.h"
#include "random.h"

#define ESP_STAGE_LENGTH 5 /* instructions in a stage, at most */

typedef struct {
  EspRandom *random;
  guint channels; /* the sources, in their order */
  guint features;
  guint scores;
  gboolean local_only; /* no operators that depend on the whole image */
} EspBreeder;

/* Both give a pruned program of at most ESP_STAGE_LENGTH instructions. */
EspProgram esp_breed_random(const EspBreeder *breeder);

/* A child of `parent`, which may take a part of `mate`. It may equal its parent. */
EspProgram esp_breed_child(const EspBreeder *breeder, const EspProgram *parent,
                           const EspProgram *mate);
