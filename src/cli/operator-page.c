#include "cli/operator-page.h"

#include <glib/gi18n.h>

#include "cli/layout.h"
#include "graph/param.h"
#include "text.h"

/* `quote` goes around each id. */
static char *describe_ports(const EspPort *ports, const char *quote) {
  GString *text = g_string_new(ports->id == NULL ? _("none") : NULL);
  for (const EspPort *port = ports; port->id != NULL; port++)
    g_string_append_printf(text, "%s%s%s%s (%s%s)", port > ports ? ", " : "", quote, port->id,
                           quote, esp_port_type_name(port->type),
                           port->optional ? _(", optional") : "");
  return g_string_free(text, FALSE);
}

static char *describe_sockets(const EspOperator *op, const char *quote) {
  g_autofree char *inputs = describe_ports(op->inputs, quote);
  g_autofree char *outputs = describe_ports(op->outputs, quote);
  return g_strdup_printf(_("In: %s. Out: %s.%s"), inputs, outputs,
                         op->channels == ESP_CHANNELS_LUMA ? _(" Colour is read as its luma.")
                                                           : "");
}

static char *describe_values(const EspParam *param, const char *quote) {
  if (param->type == ESP_PARAM_CURVE)
    return g_strdup(_("x:y,x:y,…"));
  if (param->type == ESP_PARAM_TEXT)
    return g_strdup(_("text"));
  if (param->type == ESP_PARAM_MATRIX)
    return g_strdup(_("a,b,c;d,e,f;…"));
  if (param->type == ESP_PARAM_CHOICE) {
    GString *text = g_string_new(NULL);
    for (const EspChoice *choice = param->choices; choice->id != NULL; choice++)
      g_string_append_printf(text, "%s%s%s%s", text->len > 0 ? ", " : "", quote, choice->id, quote);
    return g_string_free(text, FALSE);
  }
  if (param->legal.minimum <= -1e30f && param->legal.maximum >= 1e30f)
    return g_strdup(_("any number"));
  g_autofree char *minimum = esp_text_from_float(param->legal.minimum);
  g_autofree char *maximum = esp_text_from_float(param->legal.maximum);
  if (param->type == ESP_PARAM_INTEGER)
    return g_strdup_printf(_("whole, %s to %s"), minimum, maximum);
  if (param->type == ESP_PARAM_FLOAT)
    return g_strdup_printf(_("%s to %s"), minimum, maximum);
  return param->legal.minimum == 0.0f ? g_strdup_printf(_("0, or odd up to %s"), maximum)
                                      : g_strdup_printf(_("odd, %s to %s"), minimum, maximum);
}

static char *describe_default(const EspParam *param) {
  g_auto(EspParamValue) value = esp_param_default(param);
  return esp_param_to_text(param, &value);
}

static const char *get_meaning(const EspParam *param) {
  return _(param->help != NULL ? param->help : param->label);
}

void esp_operator_page_print(const EspOperator *op) {
  g_autofree char *sockets = describe_sockets(op, "");
  g_print("%s: %s\n\n", op->id, _(op->label));
  esp_layout_print_paragraph(_(op->help), 0);
  g_print("\n");
  esp_layout_print_paragraph(sockets, 0);
  for (const EspParam *param = op->params; param->id != NULL; param++) {
    g_autofree char *initial = describe_default(param);
    g_autofree char *values = describe_values(param, "");
    g_print("\n  %s=%s  (%s)\n", param->id, initial, values);
    esp_layout_print_paragraph(get_meaning(param), 6);
  }
}

static char *escape_markdown(const char *text) {
  GString *escaped = g_string_new(text);
  g_string_replace(escaped, "|", "\\|", 0);
  g_string_replace(escaped, "*", "\\*", 0);
  return g_string_free(escaped, FALSE);
}

static void print_section(const EspOperator *op) {
  g_autofree char *help = escape_markdown(_(op->help));
  g_autofree char *sockets = describe_sockets(op, "`");
  g_print("\n### `%s`: %s\n\n", op->id, _(op->label));
  esp_layout_print_markdown(help);
  g_print("\n");
  esp_layout_print_markdown(sockets);
  if (op->params[0].id != NULL)
    g_print("\n%s\n|---|---|---|---|\n", _("| parameter | default | values | meaning |"));
  for (const EspParam *param = op->params; param->id != NULL; param++) {
    g_autofree char *initial = describe_default(param);
    g_autofree char *values = describe_values(param, "`");
    g_autofree char *meaning = escape_markdown(get_meaning(param));
    g_print("| `%s` | `%s` | %s | %s |\n", param->id, initial, values, meaning);
  }
}

void esp_operator_page_print_markdown(EspCatalog catalog) {
  g_print("# %s\n\n", _("Operators"));
  esp_layout_print_markdown(
      _("This page is the output of `espalier-cli operators --markdown`. Pixels are "
        "floats, with 0 to 1 for a file's full range, and are not clamped between "
        "operators. Beyond its borders an image repeats its edge pixels. Each channel of "
        "a colour image is treated alone, unless the operator says otherwise. A number "
        "output can be wired to any numeric parameter that does not decide a size. Where "
        "an input is called a mask, its pixels of 0.5 or more are inside it."));
  for (EspCatalog op = catalog; *op != NULL; op++) {
    if (op == catalog || op[0]->category != op[-1]->category)
      g_print("\n## %s\n", esp_category_label(op[0]->category));
    print_section(*op);
  }
}
