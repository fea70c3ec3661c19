#include "evolve/program.h"

#include "random.h"

EspInstruction esp_instruction_new(const EspOperator *op) {
  EspInstruction instruction = {.op = op};
  for (guint i = 0; i < ESP_MAX_PARAMS; i++)
    instruction.values[i] = op->params[i].initial;
  for (guint i = 0; i < ESP_MAX_SOCKETS; i++)
    instruction.operands[i] = ESP_NO_OPERAND;
  return instruction;
}

EspOperand esp_program_append(EspProgram *program, EspInstruction instruction) {
  g_assert(program->length < ESP_MAX_INSTRUCTIONS);
  program->code[program->length] = instruction;
  return (EspOperand)program->length++;
}

static guint64 hash_instruction(guint64 hash, const EspInstruction *instruction) {
  hash = esp_hash_word(esp_hash_word(hash, (guintptr)instruction->op), instruction->port);
  for (guint i = 0; i < ESP_MAX_PARAMS; i++)
    hash = esp_hash_float(hash, instruction->values[i]);
  for (guint i = 0; i < ESP_MAX_SOCKETS; i++)
    if (instruction->operands[i] != ESP_NO_OPERAND)
      hash = esp_hash_word(hash + i, (guint64)instruction->operands[i]);
  return hash;
}

static gboolean instructions_equal(const EspInstruction *a, const EspInstruction *b) {
  gboolean equal = a->op == b->op && a->port == b->port &&
                   memcmp(a->operands, b->operands, sizeof a->operands) == 0;
  for (guint i = 0; equal && i < ESP_MAX_PARAMS; i++)
    equal = a->values[i] == b->values[i];
  return equal;
}

EspOperand esp_program_import(EspProgram *to, const EspProgram *from, EspOperand operand) {
  if (!esp_operand_is_instruction(operand))
    return operand;
  EspInstruction copy = from->code[operand];
  for (guint i = 0; i < ESP_MAX_SOCKETS; i++) {
    if (copy.operands[i] == ESP_NO_OPERAND)
      continue;
    copy.operands[i] = esp_program_import(to, from, copy.operands[i]);
    if (copy.operands[i] == ESP_NO_OPERAND)
      return ESP_NO_OPERAND;
  }
  for (guint i = 0; i < to->length; i++)
    if (instructions_equal(&to->code[i], &copy))
      return (EspOperand)i;
  return to->length < ESP_MAX_INSTRUCTIONS ? esp_program_append(to, copy) : ESP_NO_OPERAND;
}

EspProgram esp_program_prune(const EspProgram *program) {
  EspProgram pruned = {0};
  pruned.result = esp_program_import(&pruned, program, program->result);
  return pruned;
}

guint64 esp_program_hash(const EspProgram *program) {
  guint64 hash = esp_hash_word(0, (guint64)program->result);
  for (guint i = 0; i < program->length; i++)
    hash = hash_instruction(hash, &program->code[i]);
  return hash;
}

gboolean esp_program_same_operators(const EspProgram *a, const EspProgram *b) {
  gboolean same = a->length == b->length;
  for (guint i = 0; same && i < a->length; i++)
    same = a->code[i].op == b->code[i].op;
  return same;
}

const EspStep *esp_program_lower(const EspProgram *program, EspPlan *plan,
                                 const EspStep *const *sources) {
  const EspStep *results[ESP_MAX_INSTRUCTIONS] = {0};
  EspSignal sockets[ESP_MAX_SOCKETS];
  EspSignal outputs[ESP_MAX_OUTPUTS];
  for (guint n = 0; n < program->length; n++) {
    const EspInstruction *instruction = &program->code[n];
    EspParamValue values[ESP_MAX_PARAMS];
    for (guint i = 0; i < ESP_MAX_PARAMS; i++)
      values[i] = (EspParamValue){instruction->values[i]};
    for (guint i = 0; i < ESP_MAX_SOCKETS; i++) {
      const EspOperand operand = instruction->operands[i];
      sockets[i].channels = operand != ESP_NO_OPERAND;
      sockets[i].steps[0] = esp_operand_is_instruction(operand) ? results[operand] : NULL;
      if (operand >= ESP_SOURCE(0))
        sockets[i].steps[0] = sources[operand - ESP_SOURCE(0)];
    }
    if (!esp_lower_operator(plan, instruction->op, values, sockets, outputs, NULL))
      g_error("“%s” refuses grey images", instruction->op->id);
    results[n] = outputs[instruction->port].steps[0];
  }
  return esp_operand_is_instruction(program->result) ? results[program->result]
                                                     : sources[program->result - ESP_SOURCE(0)];
}

static EspNode *find_twin(const EspGraph *graph, const EspInstruction *instruction,
                          const EspOutlet *feeds) {
  for (guint n = 0; n < graph->nodes->len; n++) {
    EspNode *node = graph->nodes->pdata[n];
    gboolean same = node->op == instruction->op && !node->bypassed;
    for (guint i = 0; same && i < ESP_MAX_PARAMS; i++)
      same = node->values[i].number == instruction->values[i];
    for (guint i = 0; same && i < ESP_MAX_SOCKETS; i++)
      same = node->sources[i].node == feeds[i].node && node->sources[i].port == feeds[i].port;
    if (same)
      return node;
  }
  return NULL;
}

static EspOutlet find_outlet(EspOperand operand, const EspOutlet *results,
                             const EspOutlet *sources) {
  if (operand == ESP_NO_OPERAND)
    return (EspOutlet){0};
  return esp_operand_is_instruction(operand) ? results[operand] : sources[operand - ESP_SOURCE(0)];
}

EspOutlet esp_program_add_to_graph(const EspProgram *program, EspGraph *graph,
                                   const EspOutlet *sources, const char *group) {
  EspOutlet results[ESP_MAX_INSTRUCTIONS] = {0};
  for (guint n = 0; n < program->length; n++) {
    const EspInstruction *instruction = &program->code[n];
    EspOutlet feeds[ESP_MAX_SOCKETS];
    for (guint i = 0; i < ESP_MAX_SOCKETS; i++)
      feeds[i] = find_outlet(instruction->operands[i], results, sources);
    EspNode *node = find_twin(graph, instruction, feeds);
    if (node == NULL) {
      node = esp_graph_add(graph, instruction->op);
      node->group = g_strdup(group);
      memcpy(node->sources, feeds, sizeof feeds);
      for (guint i = 0; i < ESP_MAX_PARAMS; i++)
        node->values[i].number = instruction->values[i];
    }
    results[n] = (EspOutlet){node, instruction->port};
  }
  return find_outlet(program->result, results, sources);
}
