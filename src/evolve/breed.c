#include "evolve/breed.h"

#include "ops/catalog.h"

#define SCORE_CHANCE 0.4   /* that a source is a score */
#define CHANNEL_CHANCE 0.4 /* that any other is a channel, however many features there are */

G_STATIC_ASSERT(2 * ESP_STAGE_LENGTH + 1 <= ESP_MAX_INSTRUCTIONS);

static guint draw(const EspBreeder *breeder, guint count) {
  return esp_random_below(breeder->random, count);
}

static guint weigh(const EspBreeder *breeder, const EspOperator *op, guint fewest_inputs) {
  if (breeder->local_only && op->halo == esp_halo_global)
    return 0;
  return esp_operator_count_inputs(op) >= fewest_inputs
             ? esp_favour_weigh(breeder->favours, op, op->search_weight)
             : 0;
}

static const EspOperator *draw_operator(const EspBreeder *breeder, guint fewest_inputs) {
  guint total = 0;
  for (EspCatalog op = esp_operators(); *op != NULL; op++)
    total += weigh(breeder, *op, fewest_inputs);
  if (total == 0)
    return fewest_inputs > 1 ? draw_operator(breeder, 1) : NULL;
  EspCatalog op = esp_operators();
  for (guint rest = draw(breeder, total); rest >= weigh(breeder, *op, fewest_inputs); op++)
    rest -= weigh(breeder, *op, fewest_inputs);
  return *op;
}

/* Mostly the first output, which is the operator's main one. */
static guint draw_port(const EspBreeder *breeder, const EspOperator *op) {
  const guint port = draw(breeder, esp_operator_count_outputs(op));
  const gboolean minor = port > 0 && esp_operator_count_outputs(op) > 2;
  if (op->outputs[port].type != ESP_PORT_IMAGE || (minor && draw(breeder, 4) > 0))
    return 0;
  return port;
}

/* The last channel is the standardised luma, which is held to the rules of its operator. */
static guint count_allowed_channels(const EspBreeder *breeder) {
  return breeder->channels -
         (breeder->channels > 1 && weigh(breeder, esp_operator("standardise"), 1) == 0);
}

static EspOperand draw_source(const EspBreeder *breeder) {
  const guint features = breeder->features;
  if (breeder->scores > 0 && esp_random_chance(breeder->random, SCORE_CHANCE))
    return ESP_SOURCE(breeder->channels + features + draw(breeder, breeder->scores));
  if (features == 0 || esp_random_chance(breeder->random, CHANNEL_CHANCE))
    return ESP_SOURCE(draw(breeder, count_allowed_channels(breeder)));
  return ESP_SOURCE(breeder->channels + draw(breeder, features));
}

/* A source, or one of the instructions before `limit`. */
static EspOperand draw_operand(const EspBreeder *breeder, guint limit) {
  return limit > 0 && draw(breeder, 4) == 0 ? (EspOperand)draw(breeder, limit)
                                            : draw_source(breeder);
}

EspInstruction esp_breed_instruction(const EspBreeder *breeder, guint fewest_inputs,
                                     EspOperand first, EspOperand second) {
  const EspOperator *op = draw_operator(breeder, fewest_inputs);
  if (op == NULL)
    return (EspInstruction){0};
  EspInstruction instruction = esp_instruction_new(op);
  instruction.port = draw_port(breeder, op);
  for (guint i = 0; op->params[i].id != NULL; i++)
    if (op->params[i].evolved.count > 0)
      instruction.values[i] =
          op->params[i].evolved.values[draw(breeder, op->params[i].evolved.count)];
  instruction.operands[0] = first;
  if (esp_operator_count_inputs(op) > 1) {
    const guint side = draw(breeder, 2);
    /* x - x and its like say nothing. */
    for (guint tries = 0; second == first && breeder->channels > 0 && tries < 3; tries++)
      second = draw_source(breeder);
    instruction.operands[side] = first;
    instruction.operands[1 - side] = second;
  }
  return instruction;
}

/* Adds a random instruction on `operand`, which may also read the instructions before `limit`. */
static EspOperand wrap(const EspBreeder *breeder, EspProgram *program, EspOperand operand,
                       guint limit) {
  const EspOperand other = draw_operand(breeder, limit);
  return esp_program_append(program, esp_breed_instruction(breeder, 1, operand, other));
}

static gboolean is_readable(const EspBreeder *breeder, EspOperand operand) {
  if (operand == ESP_SOURCE(breeder->channels - 1))
    return count_allowed_channels(breeder) == breeder->channels;
  return operand < ESP_SOURCE(breeder->channels + breeder->features + breeder->scores);
}

static gboolean has_allowed_parts(const EspBreeder *breeder, const EspProgram *program) {
  gboolean allowed = is_readable(breeder, program->result);
  for (guint n = 0; allowed && n < program->length; n++) {
    const EspInstruction *instruction = &program->code[n];
    allowed = instruction->op != NULL && weigh(breeder, instruction->op, 1) > 0 &&
              is_readable(breeder, instruction->operands[0]) &&
              is_readable(breeder, instruction->operands[1]);
  }
  return allowed;
}

static gboolean is_short_enough(const EspBreeder *breeder, const EspProgram *program) {
  return program->length + breeder->spared <= ESP_STAGE_LENGTH;
}

gboolean esp_breed_allows(const EspBreeder *breeder, const EspProgram *program) {
  return is_short_enough(breeder, program) && has_allowed_parts(breeder, program);
}

EspProgram esp_breed_random(const EspBreeder *breeder) {
  const EspProgram plain = {.result = draw_source(breeder)};
  EspProgram program = plain;
  /* A channel by itself is worth a try, and is the most readable stage of all. */
  for (guint length = draw(breeder, 12) == 0 ? 0 : 1 + draw(breeder, 2); length > 0; length--)
    program.result = wrap(breeder, &program, program.result, 0);
  return esp_breed_allows(breeder, &program) ? esp_program_prune(&program) : plain;
}

/* Moves one value to a neighbour in its list. Returns FALSE if there is none to move. */
static gboolean nudge(const EspBreeder *breeder, EspInstruction *instruction) {
  guint movable[ESP_MAX_PARAMS];
  guint count = 0;
  for (guint i = 0; instruction->op->params[i].id != NULL; i++)
    if (instruction->op->params[i].evolved.count > 1)
      movable[count++] = i;
  if (count == 0)
    return FALSE;
  const guint param = movable[draw(breeder, count)];
  const EspValueList list = instruction->op->params[param].evolved;
  int index = 0;
  while (index + 1 < (int)list.count && list.values[index] < instruction->values[param])
    index++;
  static const int moves[] = {-2, -1, -1, 1, 1, 2};
  index += moves[draw(breeder, G_N_ELEMENTS(moves))];
  instruction->values[param] = list.values[CLAMP(index, 0, (int)list.count - 1)];
  return TRUE;
}

static void bypass(EspProgram *program, EspOperand removed, EspOperand replacement) {
  for (guint n = 0; n < program->length; n++)
    for (guint i = 0; i < ESP_MAX_INPUTS; i++)
      if (program->code[n].operands[i] == removed)
        program->code[n].operands[i] = replacement;
  if (program->result == removed)
    program->result = replacement;
}

guint esp_breed_shorter(const EspProgram *program, EspProgram *shorter) {
  guint count = 0;
  for (guint n = 0; n < program->length; n++) {
    for (guint i = 0; i < 2 && program->code[n].operands[i] != ESP_NO_OPERAND; i++) {
      EspProgram without = *program;
      bypass(&without, (EspOperand)n, program->code[n].operands[i]);
      shorter[count++] = esp_program_prune(&without);
    }
  }
  return count;
}

typedef enum {
  CHANGE_VALUE,
  CHANGE_OPERATOR,
  CHANGE_OPERAND,
  INSERT_BEFORE,
  REMOVE,
  EXTEND,
  JOIN_MATE,
} Change;

static void change_instruction(const EspBreeder *breeder, EspProgram *program, Change change) {
  const guint index = draw(breeder, program->length);
  EspInstruction *instruction = &program->code[index];
  EspOperand *operand =
      &instruction->operands[draw(breeder, esp_operator_count_inputs(instruction->op))];
  if (change == CHANGE_VALUE && nudge(breeder, instruction))
    return;
  if (change == CHANGE_OPERAND) {
    *operand = draw_operand(breeder, index);
  } else if (change == INSERT_BEFORE) {
    *operand = wrap(breeder, program, *operand, index);
  } else if (change == REMOVE) {
    bypass(program, (EspOperand)index, *operand);
  } else if (instruction->operands[1] != ESP_NO_OPERAND) {
    *instruction =
        esp_breed_instruction(breeder, 2, instruction->operands[0], instruction->operands[1]);
  } else {
    const EspOperand other = draw_operand(breeder, index);
    *instruction = esp_breed_instruction(breeder, 1, *operand, other);
  }
}

EspProgram esp_breed_child(const EspBreeder *breeder, const EspProgram *parent,
                           const EspProgram *mate) {
  static const Change changes[] = {CHANGE_VALUE,  CHANGE_VALUE, CHANGE_OPERATOR, CHANGE_OPERAND,
                                   INSERT_BEFORE, REMOVE,       EXTEND,          EXTEND,
                                   EXTEND,        JOIN_MATE};
  EspProgram child = *parent;
  const Change change = changes[draw(breeder, G_N_ELEMENTS(changes))];
  if (change == JOIN_MATE) {
    const EspOperand other = esp_program_import(&child, mate, mate->result);
    child.result =
        esp_program_append(&child, esp_breed_instruction(breeder, 2, child.result, other));
  } else if (change == EXTEND || child.length == 0) {
    child.result = wrap(breeder, &child, child.result, child.length);
  } else {
    change_instruction(breeder, &child, change);
  }
  if (!has_allowed_parts(breeder, &child))
    return *parent;
  child = esp_program_prune(&child);
  return is_short_enough(breeder, &child) ? child : *parent;
}
