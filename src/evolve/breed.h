/* Random programs for the staged search, and changes to them. The descriptors say which operators
 * it may use, how often, and with which values. */
#pragma once

#include "evolve/program.h"
#include "evolve/steering.h"
#include "random.h"

#define ESP_STAGE_LENGTH 5 /* instructions in a stage, at most */

typedef struct {
  EspRandom *random;
  guint channels; /* the sources, in their order; see model.h */
  guint features;
  guint scores;
  gboolean local_only;   /* no operators that depend on the whole image */
  const GArray *favours; /* of EspFavour; may be NULL */
  guint spared;          /* instructions that a program must have fewer than ESP_STAGE_LENGTH */
} EspBreeder;

/* A random instruction on `first`, and on `second` if it has two inputs, of which it has at least
 * `fewest_inputs` if the bans allow. Its operator is NULL if they allow none at all. */
EspInstruction esp_breed_instruction(const EspBreeder *breeder, guint fewest_inputs,
                                     EspOperand first, EspOperand second);

/* Whether the program is short enough, has no banned operator, and reads only sources that there
 * are. */
gboolean esp_breed_allows(const EspBreeder *breeder, const EspProgram *program);

/* Both give a pruned program of at most ESP_STAGE_LENGTH instructions. Parents must be allowed. */
EspProgram esp_breed_random(const EspBreeder *breeder);

/* Sets the programs that have one instruction less, and returns how many there are. */
#define ESP_MOST_SHORTER (2 * ESP_STAGE_LENGTH)
guint esp_breed_shorter(const EspProgram *program, EspProgram *shorter);

/* A child of `parent`, which may take a part of `mate`. It may equal its parent. */
EspProgram esp_breed_child(const EspBreeder *breeder, const EspProgram *parent,
                           const EspProgram *mate);
