#include "evolve/recipe.h"

#include <glib/gi18n-lib.h>

#include "evolve/anatomy.h"
#include "ops/catalog.h"

typedef struct {
  GString *text;
  GHashTable *steps; /* a node to its number, from 1 */
} Recipe;

/* A copy that is wired around its bypassed nodes, so that only what is computed gets named. */
static EspGraph *copy_without_bypassed(const EspGraph *graph) {
  EspGraph *copy = esp_graph_copy(graph);
  for (guint n = 0; n < copy->nodes->len; n++) {
    EspNode *node = copy->nodes->pdata[n];
    for (EspOutlet *source = node->sources; source < node->sources + ESP_MAX_SOCKETS; source++)
      while (source->node != NULL && source->node->bypassed &&
             esp_outlet_type(*source) != ESP_PORT_NUMBER)
        *source = source->node->sources[0];
  }
  return copy;
}

static char *name_outlet(const Recipe *recipe, EspOutlet outlet) {
  const EspOperator *op = outlet.node->op;
  if (op == &esp_operator_input)
    return g_strdup(_("the image"));
  const guint step = GPOINTER_TO_UINT(g_hash_table_lookup(recipe->steps, outlet.node));
  if (esp_operator_count_outputs(op) > 1)
    return g_strdup_printf(_("step %u (%s)"), step, _(op->outputs[outlet.port].label));
  return g_strdup_printf(_("step %u"), step);
}

/* NULL for one that has no effect: a constant in place of a second input that is wired, or a
 * window's size of 0, which follows from the other parameters. */
static char *describe_param(const Recipe *recipe, const EspNode *node, guint index) {
  const EspParam *param = &node->op->params[index];
  const EspParamValue *value = &node->values[index];
  const EspOutlet driver = node->sources[ESP_PARAM_SOCKET(index)];
  if (g_str_equal(param->id, "value") && node->op->inputs[1].optional &&
      node->sources[1].node != NULL)
    return NULL;
  if (driver.node != NULL) {
    g_autofree char *source = name_outlet(recipe, driver);
    /* Translators: an input or a parameter, and where it comes from: "Level from step 3". */
    return g_strdup_printf(_("%s from %s"), _(param->label), source);
  }
  if (param->type == ESP_PARAM_CURVE)
    return g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "a curve of %u point",
                                       "a curve of %u points", value->curve->points),
                           value->curve->points);
  /* The channels of scores are classes, not colours. */
  if (node->op == esp_operator("channel") && node->sources[0].node->op == esp_operator("vote"))
    return g_strdup_printf(_("the score of class %u"), (guint)value->number + 1);
  if (param->type == ESP_PARAM_SIZE && value->number == 0)
    return NULL;
  g_autofree char *shown = param->type == ESP_PARAM_CHOICE
                               ? g_strdup(_(param->choices[(guint)value->number].label))
                               : esp_param_to_text(param, value);
  return g_strdup_printf("%s: %s", _(param->label), shown);
}

/* Takes `item`, which may be NULL. */
static void add_to_list(GString *list, char *item) {
  if (item != NULL)
    g_string_append_printf(list, "%s%s", list->len > 0 ? ", " : "", item);
  g_free(item);
}

static void append_step(const Recipe *recipe, EspNode *node) {
  g_autoptr(GString) params = g_string_new(NULL);
  for (guint i = 0; node->op->params[i].id != NULL; i++)
    add_to_list(params, describe_param(recipe, node, i));
  g_autofree char *what = params->len > 0
                              ? g_strdup_printf("%s (%s)", _(node->op->label), params->str)
                              : g_strdup(_(node->op->label));
  const gboolean several = esp_operator_count_inputs(node->op) > 1;
  g_autoptr(GString) inputs = g_string_new(NULL);
  for (guint i = 0; node->op->inputs[i].id != NULL; i++) {
    if (node->sources[i].node == NULL)
      continue;
    g_autofree char *source = name_outlet(recipe, node->sources[i]);
    add_to_list(inputs, several
                            ? g_strdup_printf(_("%s from %s"), _(node->op->inputs[i].label), source)
                            : g_steal_pointer(&source));
  }
  const guint step = g_hash_table_size(recipe->steps) + 1;
  g_hash_table_insert(recipe->steps, node, GUINT_TO_POINTER(step));
  /* Translators: a step's number, its operator and its inputs. */
  g_string_append_printf(recipe->text, several ? _("%4u. %s, with %s.\n") : _("%4u. %s of %s.\n"),
                         step, what, inputs->str);
}

/* Appends what the `ends` need and no earlier step has, under `heading` unless that is NULL. */
static void append_steps(const Recipe *recipe, EspNode *const *ends, guint count,
                         const char *heading) {
  g_autoptr(GPtrArray) nodes = esp_graph_sort(ends, count);
  for (guint n = 0; n < nodes->len; n++) {
    EspNode *node = nodes->pdata[n];
    if (node->op->category == ESP_CATEGORY_TERMINAL || g_hash_table_contains(recipe->steps, node))
      continue;
    if (heading != NULL)
      g_string_append_printf(recipe->text, "%s\n", g_steal_pointer(&heading));
    append_step(recipe, node);
  }
}

static void append_decision(const Recipe *recipe, const EspGraph *graph) {
  const EspNode *classify = esp_anatomy_find_classify(graph);
  if (classify != NULL) {
    const EspOutlet driver = classify->sources[ESP_PARAM_SOCKET(0)];
    g_autofree char *scores = name_outlet(recipe, classify->sources[0]);
    g_autofree char *level = driver.node != NULL
                                 ? name_outlet(recipe, driver)
                                 : esp_param_to_text(classify->op->params, classify->values);
    g_string_append_printf(
        recipe->text,
        _("A pixel gets the class whose score in %s is highest, if that is above "
          "%s; otherwise it is background. "),
        scores, level);
  }
  const EspNode *scored = esp_score_find_output(graph, NULL);
  g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(graph);
  for (guint i = 0; i < outputs->len; i++) {
    const EspNode *output = outputs->pdata[i];
    const EspOutlet source = output->sources[0];
    const gboolean picture = output == scored && esp_outlet_type(source) == ESP_PORT_IMAGE;
    g_autofree char *name = name_outlet(recipe, source);
    g_string_append_printf(
        recipe->text,
        picture ? _("The output “%s” is %s; as a mask, it is foreground where it is 0.5 or more.")
                : _("The output “%s” is %s."),
        esp_output_name(output), name);
    g_string_append_c(recipe->text, i + 1 < outputs->len ? ' ' : '\n');
  }
}

void esp_recipe_append(GString *text, const EspGraph *graph) {
  g_autoptr(EspGraph) plain = copy_without_bypassed(graph);
  g_autoptr(GHashTable) steps = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) stages = esp_anatomy_find_stages(plain);
  g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(plain);
  const Recipe recipe = {text, steps};
  const guint count = esp_graph_count_operators(plain);
  g_string_append_printf(text,
                         g_dngettext(GETTEXT_PACKAGE, "The pipeline has %u operator.",
                                     "The pipeline has %u operators.", count),
                         count);
  g_string_append_printf(text, " %s",
                         _("Samples run from 0 to 1 over the range of the image’s file, and "
                           "lengths are in pixels."));
  if (stages->len > 0)
    g_string_append_printf(text, " %s",
                           _("Each stage computes a feature, maps it through a piecewise linear "
                             "curve, and adds the result to a score for each class other than the "
                             "background. The curves’ points are in the pipeline file."));
  g_string_append(text, "\n\n");
  for (guint s = 0; s < stages->len; s++) {
    g_autofree char *heading = g_strdup_printf(_("Stage %u"), s + 1);
    append_steps(&recipe, (EspNode *const *)&stages->pdata[s], 1, heading);
  }
  append_steps(&recipe, (EspNode *const *)outputs->pdata, outputs->len,
               stages->len > 0 ? _("After the stages") : NULL);
  g_string_append_c(text, '\n');
  append_decision(&recipe, plain);
}
