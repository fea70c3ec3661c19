#include "cli/operator-page.h"

#include <glib/gi18n.h>

#include "graph/param.h"
#include "text.h"

#define TERMINAL_COLUMNS 80
#define MARKDOWN_COLUMNS 100

static void print_wrapped(const char *text, int indent, int columns) {
  g_auto(GStrv) words = g_strsplit(text, " ", -1);
  glong used = 0;
  for (GStrv word = words; *word != NULL; word++) {
    const glong length = g_utf8_strlen(*word, -1);
    /* In Markdown, a line that starts with a sign or a number may become a list or a quotation. */
    const gboolean may_start = g_unichar_isalpha(g_utf8_get_char(*word)) || **word == '`';
    if (used > 0 && used + 1 + length > columns && may_start) {
      g_print("\n");
      used = 0;
    }
    const int gap = used == 0 ? indent : 1;
    g_print("%*s%s", gap, "", *word);
    used += gap + length;
  }
  g_print("\n");
}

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
  print_wrapped(_(op->help), 0, TERMINAL_COLUMNS);
  g_print("\n");
  print_wrapped(sockets, 0, TERMINAL_COLUMNS);
  for (const EspParam *param = op->params; param->id != NULL; param++) {
    g_autofree char *initial = describe_default(param);
    g_autofree char *values = describe_values(param, "");
    g_print("\n  %s=%s  (%s)\n", param->id, initial, values);
    print_wrapped(get_meaning(param), 6, TERMINAL_COLUMNS);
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
  print_wrapped(help, 0, MARKDOWN_COLUMNS);
  g_print("\n");
  print_wrapped(sockets, 0, MARKDOWN_COLUMNS);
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
  print_wrapped(_("This page is the output of `espalier-cli operators --markdown`. Pixels are "
                  "floats, with 0 to 1 for a file's full range, and are not clamped between "
                  "operators. Beyond its borders an image repeats its edge pixels. Each channel of "
                  "a colour image is treated alone, unless the operator says otherwise. A number "
                  "output can be wired to any numeric parameter that does not decide a size. Where "
                  "an input is called a mask, its pixels of 0.5 or more are inside it."),
                0, MARKDOWN_COLUMNS);
  for (EspCatalog op = catalog; *op != NULL; op++) {
    if (op == catalog || op[0]->category != op[-1]->category)
      g_print("\n## %s\n", esp_category_label(op[0]->category));
    print_section(*op);
  }
}
