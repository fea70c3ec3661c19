#include "evolve/genome.h"

#define CROSSOVER 0.5
#define MUTATION 0.1
#define FIELDS 4

G_STATIC_ASSERT(ESP_GENES <= ESP_MAX_INSTRUCTIONS);

/* What the number registers hold until a statistic is written to them. */
static const float constants[ESP_REGISTERS] = {0.1f, 0.25f, 0.5f, 2};

static void draw_field(EspGene *gene, guint field, EspRandom *random) {
  static const guint counts[FIELDS] = {ESP_PRIMITIVES, ESP_REGISTERS, ESP_REGISTERS,
                                       2 * ESP_REGISTERS};
  guint8 *const fields[FIELDS] = {&gene->primitive, &gene->target, &gene->first, &gene->second};
  *fields[field] = (guint8)esp_random_below(random, counts[field]);
}

EspGenome esp_genome_random(EspRandom *random) {
  EspGenome genome;
  for (guint g = 0; g < ESP_GENES; g++)
    for (guint field = 0; field < FIELDS; field++)
      draw_field(&genome.genes[g], field, random);
  return genome;
}

EspGenome esp_genome_breed(const EspGenome *parent, const EspGenome *mate, EspRandom *random) {
  EspGenome child;
  for (guint g = 0; g < ESP_GENES; g++) {
    child.genes[g] = (esp_random_chance(random, CROSSOVER) ? mate : parent)->genes[g];
    if (esp_random_chance(random, MUTATION))
      draw_field(&child.genes[g], esp_random_below(random, FIELDS), random);
  }
  return child;
}

EspProgram esp_genome_decode(const EspGenome *genome, const EspInstruction *primitives,
                             gboolean colour) {
  EspOperand images[ESP_REGISTERS];
  EspOperand numbers[ESP_REGISTERS];
  for (guint r = 0; r < ESP_REGISTERS; r++) {
    images[r] = ESP_SOURCE(colour ? r : 0);
    numbers[r] = ESP_NO_OPERAND;
  }
  EspProgram program = {0};
  for (guint g = 0; g < ESP_GENES; g++) {
    const EspGene gene = genome->genes[g];
    EspInstruction instruction = primitives[gene.primitive];
    const EspOperator *op = instruction.op;
    const gboolean binary = esp_operator_count_inputs(op) == 2;
    const guint second = gene.second % ESP_REGISTERS;
    instruction.operands[0] = images[gene.first];
    if (binary && gene.second < ESP_REGISTERS) {
      instruction.operands[1] = images[second];
    } else if (binary || (op->category == ESP_CATEGORY_DECIDE && op->params[0].id != NULL)) {
      /* A number register is the other operand, or the threshold's level. */
      instruction.operands[ESP_PARAM_SOCKET(0)] = numbers[second];
      if (numbers[second] == ESP_NO_OPERAND)
        instruction.values[0] = constants[second];
    }
    EspOperand *registers = op->outputs[0].type == ESP_PORT_NUMBER ? numbers : images;
    registers[gene.target] = esp_program_append(&program, instruction);
  }
  program.result = images[0];
  return esp_program_prune(&program);
}
