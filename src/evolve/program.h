/* A short program that computes one feature: what both searches evolve.
 *
 * Each instruction is an ordinary operator. It reads the search's sources (see model.h) and earlier
 * instructions. A program is a plain value, copied by assignment. */
#pragma once

#include "graph/lower.h"

#define ESP_MAX_INSTRUCTIONS 12

/* An operand is ESP_NO_OPERAND, an instruction's index, or ESP_SOURCE(n). */
typedef int EspOperand;
#define ESP_NO_OPERAND (-1)
#define ESP_SOURCE(n) (ESP_MAX_INSTRUCTIONS + (int)(n))

static inline gboolean esp_operand_is_instruction(EspOperand operand) {
  return operand >= 0 && operand < ESP_MAX_INSTRUCTIONS;
}

typedef struct {
  const EspOperator *op;
  guint port; /* the output that it passes on */
  float values[ESP_MAX_PARAMS];
  EspOperand operands[ESP_MAX_SOCKETS];
} EspInstruction;

typedef struct {
  EspInstruction code[ESP_MAX_INSTRUCTIONS];
  guint length;
  EspOperand result;
} EspProgram;

/* An instruction with default values and no operands. */
EspInstruction esp_instruction_new(const EspOperator *op);

/* Adds an instruction, for which there must be room, and returns it as an operand. */
EspOperand esp_program_append(EspProgram *program, EspInstruction instruction);

/* Copies what `operand` of `from` depends on into `to`, sharing instructions that `to` has already.
 * Returns the copy, or ESP_NO_OPERAND if there is no room. The instructions of `from` may be in any
 * order, and the copies come after their operands. */
EspOperand esp_program_import(EspProgram *to, const EspProgram *from, EspOperand operand);

/* Without what cannot reach the result, and in one order: equal computations give equal programs.
 */
EspProgram esp_program_prune(const EspProgram *program);

/* Of a pruned program. */
guint64 esp_program_hash(const EspProgram *program);

/* Whether they have the same operators in the same order, whatever their values and operands. */
gboolean esp_program_same_operators(const EspProgram *a, const EspProgram *b);

/* The step that computes the result, from a step for each source. */
const EspStep *esp_program_lower(const EspProgram *program, EspPlan *plan,
                                 const EspStep *const *sources);

/* Adds the program to `graph`, from an outlet for each source, and returns its result. It reuses
 * nodes that do the same already; new ones go into `group`. */
EspOutlet esp_program_add_to_graph(const EspProgram *program, EspGraph *graph,
                                   const EspOutlet *sources, const char *group);
