/* Writing pipeline files. The text is put together here, since json-glib would write 0.1f as
 * 0.10000000149011612, and each number of a curve on a line of its own. */
#include <json-glib/json-glib.h>

#include "graph/project.h"
#include "image/files.h"
#include "text.h"

static void append_text(GString *json, const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_autoptr(JsonNode) node = json_node_init_string(json_node_alloc(), valid);
  g_autofree char *quoted = json_to_string(node, FALSE);
  g_string_append(json, quoted);
}

/* json-glib reads a whole number as an integer, and takes no exponent without a fraction. */
static void append_number(GString *json, float number) {
  g_autofree char *text = esp_text_from_float(number);
  const char *exponent = strchr(text, 'e');
  if (exponent != NULL && strchr(text, '.') == NULL)
    g_string_append_printf(json, "%.*s.0%s", (int)(exponent - text), text, exponent);
  else
    g_string_append(json, text);
}

static void append_numbers(GString *json, const float *numbers, guint count) {
  for (guint i = 0; i < count; i++) {
    g_string_append(json, i == 0 ? "[" : ", ");
    append_number(json, numbers[i]);
  }
  g_string_append_c(json, ']');
}

static void append_value(GString *json, const EspParam *param, const EspParamValue *value) {
  if (param->type == ESP_PARAM_CURVE) {
    const EspCurve *curve = value->curve;
    for (guint p = 0; p < curve->points; p++) {
      g_string_append(json, p == 0 ? "[\n        " : ",\n        ");
      append_numbers(json, curve->values + esp_curve_index(curve, p), curve->channels + 1);
    }
    g_string_append(json, "\n      ]");
  } else if (!esp_param_is_number(param)) {
    g_autofree char *text = esp_param_to_text(param, value);
    append_text(json, text);
  } else {
    append_number(json, value->number);
  }
}

/* Every parameter is written, so that a file keeps its meaning if a default ever changes. */
static void append_params(GString *json, const EspNode *node) {
  const EspParam *params = node->op->params;
  for (guint i = 0; params[i].id != NULL; i++) {
    g_string_append_printf(json, "%s\"%s\": ", i == 0 ? ",\n      \"parameters\": {" : ", ",
                           params[i].id);
    append_value(json, &params[i], &node->values[i]);
  }
  if (params[0].id != NULL)
    g_string_append_c(json, '}');
}

static void append_wires(GString *json, const EspNode *node) {
  guint count = 0;
  for (guint i = 0; i < ESP_MAX_SOCKETS; i++) {
    if (node->sources[i].node == NULL)
      continue;
    g_autofree char *source = esp_outlet_to_text(node->sources[i]);
    g_string_append_printf(json, "%s\"%s\": ", count++ == 0 ? ",\n      \"inputs\": {" : ", ",
                           esp_operator_get_socket(node->op, i).id);
    append_text(json, source);
  }
  if (count > 0)
    g_string_append_c(json, '}');
}

static void append_node(GString *json, const EspNode *node) {
  g_string_append(json, "    {\n      \"id\": ");
  append_text(json, node->id);
  g_string_append_printf(json, ",\n      \"operator\": \"%s\"", node->op->id);
  append_params(json, node);
  append_wires(json, node);
  if (node->bypassed)
    g_string_append(json, ",\n      \"bypassed\": true");
  if (node->locked)
    g_string_append(json, ",\n      \"locked\": true");
  if (node->group != NULL) {
    g_string_append(json, ",\n      \"group\": ");
    append_text(json, node->group);
    if (node->collapsed)
      g_string_append(json, ",\n      \"collapsed\": true");
  }
  if (node->placed) {
    g_string_append(json, ",\n      \"position\": ");
    append_numbers(json, (const float[]){node->x, node->y}, 2);
  }
  g_string_append(json, "\n    }");
}

static GStrv split_path(const char *path) {
  g_autofree char *absolute = g_canonicalize_filename(path, NULL);
  return g_strsplit(g_path_skip_root(absolute), G_DIR_SEPARATOR_S, -1);
}

static void append_path(GString *json, const char *path, const char *folder) {
  g_auto(GStrv) to = split_path(path);
  g_auto(GStrv) from = split_path(folder != NULL ? folder : ".");
  guint shared = 0;
  while (from[shared] != NULL && g_strcmp0(from[shared], to[shared]) == 0)
    shared++;
  g_autoptr(GString) relative = g_string_new(NULL);
  for (guint i = shared; from[i] != NULL; i++)
    g_string_append(relative, "../");
  for (guint i = shared; to[i] != NULL; i++)
    g_string_append_printf(relative, "%s/", to[i]);
  const char *name = relative->len > 0 ? g_string_truncate(relative, relative->len - 1)->str : ".";
  if (g_utf8_validate(name, -1, NULL)) {
    append_text(json, name);
    return;
  }
  g_autofree char *escaped = g_uri_escape_string(name, "/ #", FALSE);
  g_string_append_printf(json, "{\"escaped\": \"%s\"}", escaped);
}

char *esp_project_to_text(const EspProject *project, const char *folder) {
  GString *json = g_string_new(NULL);
  g_string_printf(json,
                  "{\n  \"format\": \"espalier-pipeline\",\n  \"version\": %d,\n  \"nodes\": [",
                  ESP_PROJECT_VERSION);
  for (guint n = 0; n < project->graph->nodes->len; n++) {
    g_string_append(json, n == 0 ? "\n" : ",\n");
    append_node(json, project->graph->nodes->pdata[n]);
  }
  g_string_append(json, "\n  ]");
  if (project->images != NULL && project->images[0] != NULL) {
    for (guint i = 0; project->images[i] != NULL; i++) {
      g_string_append(json, i == 0 ? ",\n  \"images\": [\n    " : ",\n    ");
      append_path(json, project->images[i], folder);
    }
    g_string_append(json, "\n  ]");
  }
  if (project->masks != NULL) {
    g_string_append(json, ",\n  \"masks\": ");
    append_path(json, project->masks, folder);
  }
  return g_string_free(g_string_append(json, "\n}\n"), FALSE);
}

gboolean esp_project_save(const EspProject *project, const char *path, GError **error) {
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *text = esp_project_to_text(project, folder);
  return esp_files_write(path, text, strlen(text), error);
}
