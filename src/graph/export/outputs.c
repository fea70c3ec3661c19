/* What an export writes for each input. The options that add results do so as further nodes. */
#include <glib/gi18n-lib.h>

#include "config.h"
#include "errors.h"
#include "graph/export/private.h"
#include "graph/lower.h"
#include "image/format.h"

#define SAMPLE_SIDE 64
/* Starts the name of an added table's output, and no other, so that an image may be "objects" too.
 */
#define ADDED_TABLE "/"

static EspPortType get_type(const EspNode *output) {
  return esp_outlet_type(output->sources[0]);
}

/* Takes `name`, which may be longer than a person is allowed to type. */
static void add_output(EspGraph *graph, EspOutlet source, char *name) {
  EspNode *output = esp_graph_add(graph, &esp_operator_output);
  g_free(output->values[0].text);
  output->values[0].text = name;
  output->sources[0] = source;
}

/* Adds an output such as "03-sobel" for each outlet that a live node reads. */
static void add_stages(EspGraph *graph, const GPtrArray *live) {
  g_autoptr(GHashTable) read_ports = g_hash_table_new(NULL, NULL); /* node to a bit for each */
  for (guint n = 0; n < live->len; n++) {
    const EspOutlet *sources = ((const EspNode *)live->pdata[n])->sources;
    for (guint i = 0; i < ESP_MAX_SOCKETS; i++) {
      const guint bits = GPOINTER_TO_UINT(g_hash_table_lookup(read_ports, sources[i].node));
      g_hash_table_insert(read_ports, sources[i].node,
                          GUINT_TO_POINTER(bits | 1U << sources[i].port));
    }
  }
  const int digits = MAX(2, g_snprintf(NULL, 0, "%u", live->len));
  for (guint n = 0, stage = 0; n < live->len; n++) {
    EspNode *node = live->pdata[n];
    if (node->op->category == ESP_CATEGORY_TERMINAL)
      continue;
    stage++;
    for (guint port = 0; port < ESP_MAX_OUTPUTS; port++) {
      if (!(GPOINTER_TO_UINT(g_hash_table_lookup(read_ports, node)) >> port & 1))
        continue;
      const EspOutlet outlet = {node, port};
      g_autofree char *name = esp_outlet_to_text(outlet);
      add_output(graph, outlet, g_strdup_printf("%0*u-%s", digits, stage, name));
    }
  }
}

/* The input node that `output` comes from, unless something on the way moves pixels. */
static EspNode *find_aligned_input(EspNode *output) {
  g_autoptr(GPtrArray) nodes = esp_graph_sort(&output, 1);
  EspNode *input = NULL;
  for (guint n = 0; n < nodes->len; n++) {
    EspNode *node = nodes->pdata[n];
    if (node->op->category == ESP_CATEGORY_GEOMETRY && !node->bypassed)
      return NULL;
    input = node->op == &esp_operator_input ? node : input;
  }
  return input;
}

static gboolean add_measures(EspGraph *graph, const GPtrArray *labels, EspCatalog catalog,
                             GError **error) {
  const EspOperator *op = esp_catalog_find(catalog, "measure", error);
  const EspOperator *components =
      op != NULL ? esp_catalog_find(catalog, "components", error) : NULL;
  for (guint i = 0; components != NULL && i < labels->len; i++) {
    EspNode *output = labels->pdata[i];
    EspOutlet source = output->sources[0];
    if (get_type(output) == ESP_PORT_IMAGE) {
      source = (EspOutlet){esp_graph_add(graph, components)};
      source.node->sources[0] = output->sources[0];
    }
    EspNode *measure = esp_graph_add(graph, op);
    measure->sources[0] = source;
    measure->sources[1] = (EspOutlet){find_aligned_input(output)};
    add_output(graph, (EspOutlet){measure},
               labels->len > 1 ? g_strconcat(ADDED_TABLE, esp_output_name(output), "-objects", NULL)
                               : g_strdup(ADDED_TABLE "objects"));
  }
  return components != NULL;
}

gboolean esp_outlet_gives_mask(EspOutlet outlet) {
  if (outlet.node->op == &esp_operator_output)
    outlet = outlet.node->sources[0];
  for (; esp_outlet_type(outlet) == ESP_PORT_IMAGE; outlet = outlet.node->sources[0]) {
    const EspOperator *op = outlet.node->op;
    if (outlet.node->bypassed)
      continue;
    if (op->category != ESP_CATEGORY_MORPHOLOGY || g_str_equal(op->id, "distance"))
      return (op->category == ESP_CATEGORY_DECIDE || op->category == ESP_CATEGORY_OBJECTS) &&
             g_str_equal(op->outputs[outlet.port].id, "mask");
  }
  return esp_outlet_type(outlet) == ESP_PORT_LABELS;
}

static gboolean gives_picture(EspOutlet outlet) {
  return esp_outlet_type(outlet) == ESP_PORT_IMAGE;
}

static GPtrArray *list_outputs(const EspGraph *graph, gboolean (*wanted)(EspOutlet)) {
  GPtrArray *outputs = esp_graph_get_outputs(graph);
  for (guint i = outputs->len; i > 0; i--)
    if (!wanted(((const EspNode *)outputs->pdata[i - 1])->sources[0]))
      g_ptr_array_remove_index(outputs, i - 1);
  return outputs;
}

/* What overlays and tables of objects are made of. As for a score, a picture serves if nothing
 * else does. */
static GPtrArray *list_findings(const EspGraph *graph) {
  g_autoptr(GPtrArray) masks = list_outputs(graph, esp_outlet_gives_mask);
  return masks->len > 0 ? g_steal_pointer(&masks) : list_outputs(graph, gives_picture);
}

static void note_overlaid(EspExport *export, const GPtrArray *outputs) {
  for (guint i = 0; export->options.overlay && i < outputs->len; i++)
    g_hash_table_add(export->overlaid, (gpointer)esp_output_name(outputs->pdata[i]));
}

/* The first of `labels` that numbers objects, or NULL. Where a sample image does not tell, saving
 * refuses them later. */
static const EspNode *find_objects(const GPtrArray *labels) {
  g_autoptr(EspImage) sample = esp_image_new(SAMPLE_SIDE, SAMPLE_SIDE, 3);
  g_autoptr(EspStack) stack = esp_stack_new();
  esp_stack_append(stack, sample);
  g_autoptr(EspPlan) plan = esp_plan_new();
  for (guint i = 0; i < labels->len; i++) {
    EspSignal signal;
    if (esp_lower_outlets(plan, stack, &(EspOutlet){labels->pdata[i]}, 1, &signal, NULL) &&
        signal.count != NULL)
      return labels->pdata[i];
  }
  return NULL;
}

static gboolean check_format(const EspExport *export, const GPtrArray *labels, GError **error) {
  g_autofree char *name = g_strconcat(".", export->extension, NULL);
  if (!esp_save_options_check(&export->options.save, name, error))
    return FALSE;
  const EspFormat *format = esp_format_for_name(name);
  if (labels->len == 0 || export->options.overlay)
    return TRUE;
  if (export->options.save.ratio > 0) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
                _("A ratio would change the values of the mask “%s”; keep it lossless, or write an "
                  "overlay"),
                esp_output_name(labels->pdata[0]));
    return FALSE;
  }
  if (!format->lossy && format->deepest >= 16)
    return TRUE;
  const EspNode *harmed = format->lossy ? labels->pdata[0] : find_objects(labels);
  if (harmed != NULL)
    g_set_error(
        error, ESP_ERROR, ESP_ERROR_VALUE,
        _("%s would change the values of the mask “%s”; use PNG or TIFF, or write an overlay"),
        format->name, esp_output_name(harmed));
  return harmed == NULL;
}

static void list_names(EspExport *export) {
  g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(export->graph);
  for (guint i = 0; i < outputs->len; i++) {
    const EspPortType type = get_type(outputs->pdata[i]);
    GPtrArray *names = type == ESP_PORT_TABLE ? export->sheets : export->images;
    const char *name = esp_output_name(outputs->pdata[i]);
    g_ptr_array_add(type == ESP_PORT_NUMBER ? export->numbers : names,
                    (gpointer)(name + strspn(name, ADDED_TABLE)));
  }
  if (export->numbers->len > 0)
    g_ptr_array_add(export->sheets, (gpointer)ESP_NUMBERS_SHEET);
}

/* Leaves out what changes no result: places on the canvas, groups, locks and dead nodes. */
static char *digest_recipe(const EspExport *export) {
  const EspExportOptions *options = &export->options;
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "%s %s %u %u %d", ESP_VERSION, export->extension, options->save.depth,
                  options->save.quality, !!options->overlay);
  char ratio[G_ASCII_DTOSTR_BUF_SIZE];
  if (options->save.ratio > 0)
    g_string_append_printf(text, " %s", g_ascii_dtostr(ratio, sizeof ratio, options->save.ratio));
  g_autoptr(GPtrArray) live = esp_graph_sort_live(export->graph);
  for (guint n = 0; n < live->len; n++) {
    const EspNode *node = live->pdata[n];
    g_string_append_printf(text, "\n%s %s %d", node->id, node->op->id, !!node->bypassed);
    for (guint i = 0; node->op->params[i].id != NULL; i++) {
      g_autofree char *value = esp_param_to_text(&node->op->params[i], &node->values[i]);
      g_string_append_printf(text, "\t%s", value);
    }
    for (guint i = 0; i < ESP_MAX_SOCKETS; i++)
      if (node->sources[i].node != NULL)
        g_string_append_printf(text, "\t%u %s %u", i, node->sources[i].node->id,
                               node->sources[i].port);
  }
  return g_compute_checksum_for_string(G_CHECKSUM_MD5, text->str, (gssize)text->len);
}

gboolean esp_export_plan_outputs(EspExport *export, EspCatalog catalog, GError **error) {
  EspGraph *graph = export->graph;
  if (!esp_graph_check(graph, error))
    return FALSE;
  g_autoptr(GPtrArray) live = esp_graph_sort_live(graph);
  g_autoptr(GPtrArray) findings = list_findings(graph);
  if ((export->options.objects || export->options.overlay) && findings->len == 0) {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_VALUE,
                        _("Overlays and tables of objects are made from a mask, and no output of "
                          "the pipeline is an image"));
    return FALSE;
  }
  if (export->options.objects && !add_measures(graph, findings, catalog, error))
    return FALSE;
  if (export->options.all_nodes)
    add_stages(graph, live);
  g_autoptr(GPtrArray) masks = list_outputs(graph, esp_outlet_gives_mask);
  if (!esp_graph_check(graph, error) || !check_format(export, masks, error))
    return FALSE;
  note_overlaid(export, findings);
  note_overlaid(export, masks);
  list_names(export);
  export->recipe = digest_recipe(export);
  return TRUE;
}
