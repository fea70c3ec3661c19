#include <glib/gi18n.h>

#include "cli/command.h"
#include "cli/operator-page.h"
#include "graph/param.h"
#include "ops/catalog.h"

static gboolean markdown;

static const GOptionEntry options[] = {
    {"markdown", 0, 0, G_OPTION_ARG_NONE, &markdown, N_("Print the whole reference as Markdown")},
    G_OPTION_ENTRY_NULL,
};

static void add_ports(EspJson *json, const char *key, const EspPort *ports) {
  esp_json_begin_list(json, key);
  for (const EspPort *port = ports; port->id != NULL; port++) {
    esp_json_begin_object(json, NULL);
    esp_json_add_text(json, "id", port->id);
    esp_json_add_text(json, "type", esp_port_type_name(port->type));
    if (port->optional)
      esp_json_add_flag(json, "optional", TRUE);
    esp_json_end(json);
  }
  esp_json_end(json);
}

static void add_param(EspJson *json, const EspParam *param) {
  esp_json_begin_object(json, NULL);
  esp_json_add_text(json, "id", param->id);
  esp_json_add_text(json, "label", _(param->label));
  esp_json_add_text(json, "help", param->help != NULL ? _(param->help) : NULL);
  esp_json_add_text(json, "type", esp_param_type_name(param->type));
  if (esp_param_is_number(param)) {
    esp_json_add_number(json, "default", param->initial);
    esp_json_add_number(json, "minimum", param->legal.minimum);
    esp_json_add_number(json, "maximum", param->legal.maximum);
  } else {
    g_auto(EspParamValue) value = esp_param_default(param);
    g_autofree char *initial = esp_param_to_text(param, &value);
    esp_json_add_text(json, "default", initial);
  }
  if (param->type == ESP_PARAM_CHOICE) {
    esp_json_begin_list(json, "choices");
    for (const EspChoice *choice = param->choices; choice->id != NULL; choice++)
      esp_json_add_text(json, NULL, choice->id);
    esp_json_end(json);
  }
  esp_json_end(json);
}

static void print_json(EspCatalog catalog) {
  g_autoptr(EspJson) json = esp_json_new();
  esp_json_begin_list(json, NULL);
  for (; *catalog != NULL; catalog++) {
    const EspOperator *op = *catalog;
    esp_json_begin_object(json, NULL);
    esp_json_add_text(json, "id", op->id);
    esp_json_add_text(json, "label", _(op->label));
    esp_json_add_text(json, "category", esp_category_name(op->category));
    esp_json_add_text(json, "help", _(op->help));
    add_ports(json, "inputs", op->inputs);
    add_ports(json, "outputs", op->outputs);
    esp_json_begin_list(json, "parameters");
    for (const EspParam *param = op->params; param->id != NULL; param++)
      add_param(json, param);
    esp_json_end(json);
    esp_json_end(json);
  }
  esp_json_print(json);
}

static void print_list(EspCatalog catalog) {
  for (EspCatalog entry = catalog; *entry != NULL; entry++) {
    const EspOperator *op = *entry;
    if (entry == catalog || op->category != entry[-1]->category)
      g_print("%s%s\n", entry == catalog ? "" : "\n", esp_category_label(op->category));
    g_print("  %-22s %s", op->id, _(op->label));
    for (const EspParam *param = op->params; param->id != NULL; param++)
      g_print("%s%s", param == op->params ? " (" : ", ", param->id);
    g_print("%s\n", op->params[0].id != NULL ? ")" : "");
  }
}

static gboolean run(const EspInvocation *invocation, GError **error) {
  if (markdown && (invocation->json || invocation->count > 0))
    return esp_cli_wrong_call(error, _("--markdown goes with neither --json nor an ID"));
  const EspOperator *one[2] = {NULL};
  if (invocation->count > 0) {
    one[0] = esp_catalog_find(esp_operators(), invocation->arguments[0], error);
    if (one[0] == NULL)
      return esp_cli_blame_call(error);
  }
  if (invocation->json)
    print_json(one[0] != NULL ? one : esp_operators());
  else if (one[0] != NULL)
    esp_operator_page_print(one[0]);
  else if (markdown)
    esp_operator_page_print_markdown(esp_operators());
  else
    print_list(esp_operators());
  return TRUE;
}

const EspCommand esp_command_operators = {
    .name = "operators",
    .usage = N_("[ID]"),
    .summary = N_("List the operators, or describe one"),
    .details = N_("Example:\n  espalier-cli operators gaussian\n"),
    .most_arguments = 1,
    .options = options,
    .run = run,
};
