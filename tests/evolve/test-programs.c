/* Genomes and bred programs, and the graphs that they become. */
#include "evolve/breed.h"
#include "evolve/genome.h"
#include "evolve/model.h"
#include "graph/chain.h"
#include "graph/evaluate.h"
#include "ops/catalog.h"
#include "support.h"

static EspResult *apply(EspRunner *runner, const EspGraph *graph, EspImage *image) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) results = esp_evaluate_graph(runner, graph, image, NULL, &error);
  g_assert_no_error(error);
  return g_ptr_array_steal_index(results, 0);
}

static EspResult *apply_chain(EspRunner *runner, const char *chain, EspImage *image) {
  g_autoptr(EspGraph) graph = esp_chain_parse(chain, esp_operators(), NULL);
  g_assert_nonnull(graph);
  return apply(runner, graph, image);
}

static EspImage *run_program(EspRunner *runner, const EspProgram *program, EspImage *image) {
  g_autoptr(EspStack) stack = esp_stack_new();
  esp_stack_append(stack, image);
  g_autoptr(EspModel) model = esp_model_new(&(EspSet){.images = stack, .classes = 2}, NULL);
  g_autoptr(EspPlan) plan = esp_plan_new();
  EspSignal scores;
  g_autoptr(GPtrArray) sources = esp_model_lower(model, plan, stack, &scores, NULL);
  const EspStep *step = esp_program_lower(program, plan, (const EspStep *const *)sources->pdata);
  EspImage *result = esp_image_new(image->width, image->height, 1);
  g_assert_true(esp_runner_fetch(runner, &step, 1, (void *[]){result->pixels}, NULL, NULL));
  return result;
}

typedef struct {
  EspImage *images[ESP_REGISTERS];
  float numbers[ESP_REGISTERS];
} Registers;

/* One instruction of a plain register machine. */
static void execute(EspRunner *runner, EspGene gene, Registers *registers) {
  g_autofree char *text = esp_primitive_to_text(gene.primitive);
  g_autoptr(EspGraph) graph = esp_chain_parse(text, esp_operators(), NULL);
  EspNode *node = graph->nodes->pdata[1];
  const gboolean binary = esp_operator_count_inputs(node->op) == 2;
  g_autoptr(EspImage) operand = esp_image_ref(registers->images[gene.first]);
  if (binary && gene.second < ESP_REGISTERS) {
    /* Both images travel as the channels of one. */
    EspImage *pair = esp_image_new(operand->width, operand->height, 2);
    const gsize bytes = esp_image_area(pair) * sizeof(float);
    memcpy(esp_image_plane(pair, 0), operand->pixels, bytes);
    memcpy(esp_image_plane(pair, 1), registers->images[gene.second]->pixels, bytes);
    esp_image_unref(operand);
    operand = pair;
    g_autofree char *chain =
        g_strdup_printf("channel green | channel red image=input | %s b=channel", text);
    esp_graph_free(graph);
    graph = esp_chain_parse(chain, esp_operators(), NULL);
  } else if (binary || g_str_equal(text, "threshold")) {
    node->values[0].number = registers->numbers[gene.second % ESP_REGISTERS];
  }
  g_autoptr(EspResult) result = apply(runner, graph, operand);
  if (result->image == NULL) {
    registers->numbers[gene.target] = result->number;
  } else {
    esp_image_unref(registers->images[gene.target]);
    registers->images[gene.target] = esp_image_ref(result->image);
  }
}

static void test_genomes_mean_their_registers(void) {
  static const char *const starts[] = {"channel red", "channel green", "channel blue", "luma"};
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(EspImage) image = esp_test_noise(37, 23, 3, 8, 1);
  EspRandom random = {7};
  EspGenePool pool;
  esp_gene_pool_init(&pool, &random, NULL);
  guint instructions = 0;
  for (guint trial = 0; trial < 150; trial++) {
    const EspGenome genome = esp_genome_random(&pool);
    Registers registers = {.numbers = {0.1f, 0.25f, 0.5f, 2}};
    for (guint r = 0; r < ESP_REGISTERS; r++) {
      g_autoptr(EspResult) start = apply_chain(runner, starts[r], image);
      registers.images[r] = esp_image_ref(start->image);
    }
    for (guint g = 0; g < ESP_GENES; g++)
      execute(runner, genome.genes[g], &registers);

    const EspProgram program = esp_genome_decode(&genome, &pool, TRUE);
    g_autoptr(EspImage) result = run_program(runner, &program, image);
    esp_assert_same_pixels(result, registers.images[0]);
    instructions += program.length;
    for (guint r = 0; r < ESP_REGISTERS; r++)
      esp_image_unref(registers.images[r]);
  }
  g_assert_cmpuint(instructions, <, 150 * ESP_GENES / 2); /* most do not reach the output */
}

static void test_primitives_differ(void) {
  g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < ESP_PRIMITIVES; i++)
    g_assert_true(g_hash_table_add(texts, esp_primitive_to_text(i)));
  g_assert_cmpuint(g_hash_table_size(texts), ==, 34);
}

static void assert_legal(const EspProgram *program, const EspBreeder *breeder) {
  g_assert_cmpuint(program->length, <=, ESP_STAGE_LENGTH);
  for (guint n = 0; n < program->length; n++) {
    const EspInstruction *instruction = &program->code[n];
    g_assert_cmpuint(instruction->op->search_weight, >, 0);
    g_assert_cmpint(instruction->op->outputs[instruction->port].type, ==, ESP_PORT_IMAGE);
    g_assert_false(breeder->local_only && instruction->op->halo == esp_halo_global);
    for (guint i = 0; instruction->op->params[i].id != NULL; i++)
      g_assert_true(esp_param_check(&instruction->op->params[i],
                                    &(EspParamValue){instruction->values[i]}, NULL));
    for (guint i = 0; i < esp_operator_count_inputs(instruction->op); i++) {
      const EspOperand operand = instruction->operands[i];
      g_assert_cmpint(operand, >=, 0);
      g_assert_cmpint(operand, <,
                      esp_operand_is_instruction(operand)
                          ? (int)n
                          : ESP_SOURCE(breeder->channels + breeder->features + breeder->scores));
    }
  }
}

static void test_children_are_legal(void) {
  EspRandom random = {3};
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  for (guint line = 0; line < 200; line++) {
    const EspBreeder breeder = {&random, line % 2 ? 4 : 1, line % 5, line % 5 > 0, line % 3 == 0};
    EspProgram mate = esp_breed_random(&breeder);
    EspProgram parent = esp_breed_random(&breeder);
    for (guint generation = 0; generation < 50; generation++) {
      const EspProgram child = esp_breed_child(&breeder, &parent, &mate);
      assert_legal(&child, &breeder);
      const EspProgram pruned = esp_program_prune(&child);
      g_assert_cmpuint(esp_program_hash(&pruned), ==, esp_program_hash(&child));
      for (guint n = 0; n < child.length; n++)
        g_hash_table_add(seen, (gpointer)child.code[n].op);
      mate = parent;
      parent = child;
    }
  }
  for (EspCatalog op = esp_operators(); *op != NULL; op++)
    g_assert_cmpint(g_hash_table_contains(seen, *op), ==, (*op)->search_weight > 0);
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/programs/genomes-mean-their-registers", test_genomes_mean_their_registers);
  g_test_add_func("/programs/primitives-differ", test_primitives_differ);
  g_test_add_func("/programs/children-are-legal", test_children_are_legal);
  return g_test_run();
}
