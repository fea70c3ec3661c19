#include "evolve/genome.h"

#include "evolve/steering.h"

#define CROSSOVER 0.5
#define MUTATION 0.1
#define FIELDS 4

G_STATIC_ASSERT(ESP_GENES <= ESP_MAX_INSTRUCTIONS);

/* What the number registers hold until a statistic is written to them. */
static const float constants[ESP_REGISTERS] = {0.1f, 0.25f, 0.5f, 2};

void esp_gene_pool_init(EspGenePool *pool, EspRandom *random, const GArray *favours) {
  guint total = 0;
  pool->random = random;
  for (guint i = 0; i < ESP_PRIMITIVES; i++) {
    pool->primitives[i] = esp_primitive_instruction(i);
    pool->weights[i] = esp_favour_weigh(favours, pool->primitives[i].op, 1);
    total += pool->weights[i];
  }
  if (total == 0)
    esp_gene_pool_init(pool, random, NULL);
}

static guint8 draw_primitive(const EspGenePool *pool) {
  guint total = 0;
  for (guint i = 0; i < ESP_PRIMITIVES; i++)
    total += pool->weights[i];
  guint8 primitive = 0;
  for (guint rest = esp_random_below(pool->random, total); rest >= pool->weights[primitive];)
    rest -= pool->weights[primitive++];
  return primitive;
}

static void draw_field(EspGene *gene, guint field, const EspGenePool *pool) {
  if (field == 0)
    gene->primitive = draw_primitive(pool);
  else if (field == 1)
    gene->target = (guint8)esp_random_below(pool->random, ESP_REGISTERS);
  else if (field == 2)
    gene->first = (guint8)esp_random_below(pool->random, ESP_REGISTERS);
  else
    gene->second = (guint8)esp_random_below(pool->random, 2 * ESP_REGISTERS);
}

EspGenome esp_genome_random(const EspGenePool *pool) {
  EspGenome genome;
  for (guint g = 0; g < ESP_GENES; g++)
    for (guint field = 0; field < FIELDS; field++)
      draw_field(&genome.genes[g], field, pool);
  return genome;
}

void esp_genome_purge(EspGenome *genome, const EspGenePool *pool) {
  for (guint g = 0; g < ESP_GENES; g++)
    if (pool->weights[genome->genes[g].primitive] == 0)
      genome->genes[g].primitive = draw_primitive(pool);
}

EspGenome esp_genome_breed(const EspGenome *parent, const EspGenome *mate,
                           const EspGenePool *pool) {
  EspGenome child;
  for (guint g = 0; g < ESP_GENES; g++) {
    child.genes[g] = (esp_random_chance(pool->random, CROSSOVER) ? mate : parent)->genes[g];
    if (esp_random_chance(pool->random, MUTATION))
      draw_field(&child.genes[g], esp_random_below(pool->random, FIELDS), pool);
  }
  return child;
}

EspProgram esp_genome_decode(const EspGenome *genome, const EspGenePool *pool, gboolean colour) {
  EspOperand images[ESP_REGISTERS];
  EspOperand numbers[ESP_REGISTERS];
  for (guint r = 0; r < ESP_REGISTERS; r++) {
    images[r] = ESP_SOURCE(colour ? r : 0);
    numbers[r] = ESP_NO_OPERAND;
  }
  EspProgram program = {0};
  for (guint g = 0; g < ESP_GENES; g++) {
    const EspGene gene = genome->genes[g];
    EspInstruction instruction = pool->primitives[gene.primitive];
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
