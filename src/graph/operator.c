#include "graph/operator.h"

#include <glib/gi18n-lib.h>

#include "errors.h"
#include "text.h"

static guint count_ports(const EspPort *ports) {
  guint count = 0;
  while (ports[count].id != NULL)
    count++;
  return count;
}

guint esp_operator_count_inputs(const EspOperator *op) {
  return count_ports(op->inputs);
}

guint esp_operator_count_outputs(const EspOperator *op) {
  return count_ports(op->outputs);
}

guint esp_operator_count_params(const EspOperator *op) {
  guint count = 0;
  while (op->params[count].id != NULL)
    count++;
  return count;
}

gboolean esp_operator_can_bypass(const EspOperator *op) {
  gboolean fits =
      op->category != ESP_CATEGORY_TERMINAL && op->outputs[0].type == op->inputs[0].type;
  for (const EspPort *output = op->outputs; fits && output->id != NULL; output++)
    fits = output->type == op->inputs[0].type || output->type == ESP_PORT_NUMBER;
  return fits;
}

/* The index of `id` among `count` ids, of which some may be NULL. If it is not there, `known` gets
 * a list of them for a message. */
static int find_id(const char *const *ids, guint count, const char *id, char **known) {
  g_autoptr(GString) list = g_string_new(NULL);
  for (guint i = 0; i < count; i++)
    if (g_strcmp0(ids[i], id) == 0)
      return (int)i;
  for (guint i = 0; i < count; i++)
    if (ids[i] != NULL)
      g_string_append_printf(list, "%s%s", list->len > 0 ? ", " : "", ids[i]);
  *known = g_strdup(list->len > 0 ? list->str : _("none"));
  return -1;
}

int esp_operator_find_output(const EspOperator *op, const char *id, GError **error) {
  const char *ids[ESP_MAX_OUTPUTS];
  for (guint i = 0; i < ESP_MAX_OUTPUTS; i++)
    ids[i] = op->outputs[i].id;
  g_autofree char *known = NULL;
  const int index = find_id(ids, ESP_MAX_OUTPUTS, id, &known);
  if (index < 0)
    g_set_error(error, ESP_ERROR, ESP_ERROR_GRAPH, _("“%s” has no output “%s”; it has %s"), op->id,
                id, known);
  return index;
}

int esp_operator_find_param(const EspOperator *op, const char *id, GError **error) {
  const char *ids[ESP_MAX_PARAMS];
  for (guint i = 0; i < ESP_MAX_PARAMS; i++)
    ids[i] = op->params[i].id;
  g_autofree char *known = NULL;
  const int index = find_id(ids, ESP_MAX_PARAMS, id, &known);
  if (index < 0)
    g_set_error(error, ESP_ERROR, ESP_ERROR_GRAPH, _("“%s” has no parameter “%s”; it has %s"),
                op->id, id, known);
  return index;
}

EspPort esp_operator_get_socket(const EspOperator *op, guint socket) {
  if (socket < ESP_MAX_INPUTS)
    return op->inputs[socket];
  const EspParam *param = &op->params[MIN(socket - ESP_MAX_INPUTS, ESP_MAX_PARAMS)];
  if ((param->type != ESP_PARAM_FLOAT && param->type != ESP_PARAM_SIZE) || param->fixed)
    return (EspPort){0};
  return (EspPort){param->id, param->label, ESP_PORT_NUMBER, .optional = TRUE};
}

int esp_operator_find_socket(const EspOperator *op, const char *id, GError **error) {
  const char *ids[ESP_MAX_SOCKETS];
  for (guint i = 0; i < ESP_MAX_SOCKETS; i++)
    ids[i] = esp_operator_get_socket(op, i).id;
  g_autofree char *known = NULL;
  const int index = find_id(ids, ESP_MAX_SOCKETS, id, &known);
  if (index < 0)
    g_set_error(error, ESP_ERROR, ESP_ERROR_GRAPH, _("“%s” has no input “%s”; it has %s"), op->id,
                id, known);
  return index;
}

const EspOperator *esp_catalog_find(EspCatalog catalog, const char *id, GError **error) {
  for (EspCatalog op = catalog; *op != NULL; op++)
    if (g_str_equal((*op)->id, id))
      return *op;

  g_autoptr(GPtrArray) ids = g_ptr_array_new_null_terminated(0, NULL, TRUE);
  for (EspCatalog op = catalog; *op != NULL; op++)
    g_ptr_array_add(ids, (gpointer)(*op)->id);
  const char *nearest = esp_text_nearest(id, (const char *const *)ids->pdata);
  if (nearest != NULL)
    g_set_error(error, ESP_ERROR, ESP_ERROR_GRAPH, _("Unknown operator “%s”; did you mean “%s”?"),
                id, nearest);
  else
    g_set_error(error, ESP_ERROR, ESP_ERROR_GRAPH,
                _("Unknown operator “%s”; “espalier-cli operators” lists them all"), id);
  return NULL;
}

const char *esp_port_type_name(EspPortType type) {
  static const char *const names[] = {"image", "labels", "number", "table", "any"};
  return names[type];
}

const char *esp_param_type_name(EspParamType type) {
  static const char *const names[] = {"float", "size",    "choice", "curve",
                                      "text",  "integer", "matrix"};
  return names[type];
}

static const EspChoice categories[ESP_CATEGORY_COUNT] = {
    [ESP_CATEGORY_TERMINAL] = {"terminal", N_("Input and Output")},
    [ESP_CATEGORY_GEOMETRY] = {"geometry", N_("Geometry")},
    [ESP_CATEGORY_COLOUR] = {"colour", N_("Colour")},
    [ESP_CATEGORY_TONE] = {"tone", N_("Tone")},
    [ESP_CATEGORY_SMOOTH] = {"smooth", N_("Smoothing")},
    [ESP_CATEGORY_DETAIL] = {"detail", N_("Edges and Texture")},
    [ESP_CATEGORY_MORPHOLOGY] = {"morphology", N_("Morphology")},
    [ESP_CATEGORY_ARITHMETIC] = {"arithmetic", N_("Arithmetic")},
    [ESP_CATEGORY_DECIDE] = {"decide", N_("Thresholds")},
    [ESP_CATEGORY_OBJECTS] = {"objects", N_("Objects")},
    [ESP_CATEGORY_STATISTIC] = {"statistic", N_("Statistics")},
    [ESP_CATEGORY_FINGERPRINT] = {"fingerprint", N_("Fingerprints")},
};

const char *esp_category_name(EspCategory category) {
  return categories[category].id;
}

const char *esp_category_label(EspCategory category) {
  return _(categories[category].label);
}

const EspOperator esp_operator_input = {
    .id = "input",
    .label = N_("Input"),
    .help = N_("The image that the pipeline is run on, grey or in colour, with 0 to 1 for the "
               "file's full range."),
    .category = ESP_CATEGORY_TERMINAL,
    .channels = ESP_CHANNELS_ALL,
    .outputs = {{"image", N_("Image"), ESP_PORT_IMAGE}},
};

const EspOperator esp_operator_output = {
    .id = "output",
    .label = N_("Output"),
    .help = N_("A result of the pipeline: what is exported."),
    .category = ESP_CATEGORY_TERMINAL,
    .channels = ESP_CHANNELS_ALL,
    .inputs = {{"result", N_("Result"), ESP_PORT_ANY}},
    .params = {{"name", N_("Name"), N_("Names the file, where a pipeline has several outputs."),
                ESP_PARAM_TEXT, .initial_text = "result"}},
};
