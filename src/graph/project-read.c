/* Reading pipeline files. */
#include <errno.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <json-glib/json-glib.h>
#include <math.h>

#include "errors.h"
#include "graph/json-text.h"
#include "graph/project.h"

#define MAX_FILE_BYTES ((gsize)64 << 20)

typedef struct {
  EspCatalog catalog;
  JsonNode *at; /* what is being read, and so what an error is about */
} Reader;

void esp_project_free(EspProject *project) {
  g_clear_pointer(&project->graph, esp_graph_free);
  g_strfreev(project->images);
  g_free(project->masks);
  g_free(project);
}

static gboolean is_text(JsonNode *json) {
  return json != NULL && json_node_get_value_type(json) == G_TYPE_STRING;
}

static gboolean is_number(JsonNode *json) {
  return json != NULL && (json_node_get_value_type(json) == G_TYPE_DOUBLE ||
                          json_node_get_value_type(json) == G_TYPE_INT64);
}

static gboolean is_flag(JsonNode *json) {
  return json != NULL && json_node_get_value_type(json) == G_TYPE_BOOLEAN;
}

static gboolean is_object(JsonNode *json) {
  return json != NULL && JSON_NODE_HOLDS_OBJECT(json);
}

static gboolean is_list_of(JsonNode *json, gboolean (*is_element)(JsonNode *)) {
  if (json == NULL || !JSON_NODE_HOLDS_ARRAY(json))
    return FALSE;
  JsonArray *list = json_node_get_array(json);
  for (guint i = 0; i < json_array_get_length(list); i++)
    if (!is_element(json_array_get_element(list, i)))
      return FALSE;
  return TRUE;
}

static gboolean is_numbers(JsonNode *json) {
  return is_list_of(json, is_number);
}

/* JSON holds only Unicode, so a path of other bytes is written as {"escaped": "caf%E9.png"}. */
static char *dup_path(JsonNode *json) {
  if (is_text(json))
    return json_node_dup_string(json);
  if (!is_object(json) || json_object_get_size(json_node_get_object(json)) != 1)
    return NULL;
  JsonNode *escaped = json_object_get_member(json_node_get_object(json), "escaped");
  return is_text(escaped) ? g_uri_unescape_string(json_node_get_string(escaped), NULL) : NULL;
}

static gboolean is_path(JsonNode *json) {
  g_autofree char *path = dup_path(json);
  return path != NULL;
}

static gboolean is_paths(JsonNode *json) {
  return is_list_of(json, is_path);
}

static gboolean is_objects(JsonNode *json) {
  return is_list_of(json, is_object);
}

static gboolean is_position(JsonNode *json) {
  return is_numbers(json) && json_array_get_length(json_node_get_array(json)) == 2;
}

typedef struct {
  const char *key;
  gboolean (*is_right)(JsonNode *json);
  const char *kind;
  gboolean required;
} Member;

static const Member project_members[] = {
    {"format", is_text, N_("a text")},
    {"version", is_number, N_("a number"), TRUE},
    {"nodes", is_objects, N_("a list of objects"), TRUE},
    {"images", is_paths, N_("a list of paths")},
    {"masks", is_path, N_("a path")},
    {NULL},
};

static const Member node_members[] = {
    {"id", is_text, N_("a text"), TRUE},
    {"operator", is_text, N_("a text"), TRUE},
    {"parameters", is_object, N_("an object")},
    {"inputs", is_object, N_("an object")},
    {"bypassed", is_flag, N_("true or false")},
    {"locked", is_flag, N_("true or false")},
    {"group", is_text, N_("a text")},
    {"collapsed", is_flag, N_("true or false")},
    {"position", is_position, N_("a list of two numbers")},
    {NULL},
};

/* An unknown key is refused: it is most likely a slip, and saving would drop it. */
static gboolean check_members(Reader *reader, JsonNode *parent, const Member *members,
                              GError **error) {
  JsonObject *object = json_node_get_object(parent);
  g_autoptr(GList) keys = json_object_get_members(object);
  for (const GList *key = keys; key != NULL; key = key->next) {
    const Member *member = members;
    while (member->key != NULL && !g_str_equal(member->key, key->data))
      member++;
    if (member->key == NULL) {
      reader->at = json_object_get_member(object, key->data);
      g_set_error(error, ESP_ERROR, ESP_ERROR_FORMAT, _("Unknown key “%s”"), (char *)key->data);
      return FALSE;
    }
  }
  for (const Member *member = members; member->key != NULL; member++) {
    JsonNode *json = json_object_get_member(object, member->key);
    if (json != NULL ? !member->is_right(json) : member->required) {
      reader->at = json != NULL ? json : parent;
      g_set_error(error, ESP_ERROR, ESP_ERROR_FORMAT,
                  json != NULL ? _("“%s” must be %s") : _("“%s” is missing; it must be %s"),
                  member->key, _(member->kind));
      return FALSE;
    }
  }
  return TRUE;
}

/* NULL unless the points are lists of numbers, all of one length. */
static EspCurve *read_curve(JsonArray *points) {
  const guint count = json_array_get_length(points);
  const guint length =
      count > 0 ? json_array_get_length(json_array_get_array_element(points, 0)) : 0;
  for (guint p = 0; p < count; p++)
    if (json_array_get_length(json_array_get_array_element(points, p)) != length)
      return NULL;
  if (length == 0)
    return NULL;
  EspCurve *curve = esp_curve_new(count, length - 1);
  for (guint p = 0; p < count; p++)
    for (guint i = 0; i < length; i++)
      curve->values[esp_curve_index(curve, p) + i] =
          (float)json_array_get_double_element(json_array_get_array_element(points, p), i);
  return curve;
}

static gboolean read_param(EspNode *node, const char *id, JsonNode *json, GError **error) {
  const int index = esp_operator_find_param(node->op, id, error);
  if (index < 0)
    return FALSE;
  const EspParam *param = &node->op->params[index];
  g_auto(EspParamValue) value = {0};
  if (is_text(json)) {
    if (!esp_param_from_text(param, json_node_get_string(json), &value, error))
      return FALSE;
  } else if (is_number(json) && esp_param_is_number(param)) {
    value.number = (float)json_node_get_double(json);
  } else if (is_list_of(json, is_numbers) && param->type == ESP_PARAM_CURVE) {
    value.curve = read_curve(json_node_get_array(json));
  } else {
    g_autofree char *given = json_to_string(json, FALSE);
    g_autofree char *valid = g_utf8_make_valid(given, -1);
    g_autofree char *start = g_utf8_substring(valid, 0, MIN(g_utf8_strlen(valid, -1), 40));
    g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE, _("“%s” is a %s and cannot be %s"), id,
                esp_param_type_name(param->type), start);
    return FALSE;
  }
  return esp_node_set(node, (guint)index, &value, error);
}

static JsonObject *get_object(JsonObject *object, const char *key) {
  return json_object_has_member(object, key) ? json_object_get_object_member(object, key) : NULL;
}

static float read_coordinate(JsonArray *position, guint index) {
  return (float)fmax(-1e6, fmin(json_array_get_double_element(position, index), 1e6));
}

/* A member that is known to be a text, which errors are then about. */
static const char *visit_text(Reader *reader, JsonObject *object, const char *key) {
  reader->at = json_object_get_member(object, key);
  return json_node_get_string(reader->at);
}

static gboolean read_node(Reader *reader, EspGraph *graph, JsonNode *json, GError **error) {
  if (!check_members(reader, json, node_members, error))
    return FALSE;
  JsonObject *object = json_node_get_object(json);
  const EspOperator *op =
      esp_catalog_find(reader->catalog, visit_text(reader, object, "operator"), error);
  if (op == NULL)
    return FALSE;
  EspNode *node = esp_graph_add_named(graph, op, visit_text(reader, object, "id"), error);
  if (node == NULL)
    return FALSE;
  node->group = g_strdup(json_object_get_string_member_with_default(object, "group", NULL));
  node->collapsed = node->group != NULL &&
                    json_object_get_boolean_member_with_default(object, "collapsed", FALSE);
  node->locked = json_object_get_boolean_member_with_default(object, "locked", FALSE);
  node->bypassed = json_object_get_boolean_member_with_default(object, "bypassed", FALSE);
  if (node->bypassed && !esp_operator_can_bypass(op)) {
    reader->at = json_object_get_member(object, "bypassed");
    g_set_error(error, ESP_ERROR, ESP_ERROR_GRAPH,
                _("“%s” cannot be bypassed: its input cannot stand in for its output"), op->id);
    return FALSE;
  }
  node->placed = json_object_has_member(object, "position");
  if (node->placed) {
    node->x = read_coordinate(json_object_get_array_member(object, "position"), 0);
    node->y = read_coordinate(json_object_get_array_member(object, "position"), 1);
  }
  JsonObject *params = get_object(object, "parameters");
  g_autoptr(GList) ids = params != NULL ? json_object_get_members(params) : NULL;
  for (const GList *id = ids; id != NULL; id = id->next) {
    reader->at = json_object_get_member(params, id->data);
    if (!read_param(node, id->data, reader->at, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean read_wires(Reader *reader, const EspGraph *graph, EspNode *node, JsonObject *inputs,
                           GError **error) {
  g_autoptr(GList) ids = inputs != NULL ? json_object_get_members(inputs) : NULL;
  for (const GList *id = ids; id != NULL; id = id->next) {
    JsonNode *json = reader->at = json_object_get_member(inputs, id->data);
    const int socket = esp_operator_find_socket(node->op, id->data, error);
    if (socket < 0)
      return FALSE;
    if (!is_text(json)) {
      g_set_error(error, ESP_ERROR, ESP_ERROR_FORMAT, _("The input “%s” must be a node's id"),
                  (char *)id->data);
      return FALSE;
    }
    EspOutlet source = {0};
    if (!esp_graph_find_outlet(graph, json_node_get_string(json), &source, error) ||
        !esp_graph_connect_in_bulk(source, node, (guint)socket, error))
      return FALSE;
  }
  return TRUE;
}

static void name_node_in_error(JsonObject *object, guint index, GError **error) {
  JsonNode *id = json_object_get_member(object, "id");
  if (is_text(id))
    g_prefix_error(error, _("Node “%s”: "), json_node_get_string(id));
  else
    g_prefix_error(error, _("Node %u: "), index + 1);
}

static EspGraph *read_graph(Reader *reader, JsonNode *list, GError **error) {
  reader->at = list;
  JsonArray *nodes = json_node_get_array(list);
  const guint count = json_array_get_length(nodes);
  if (!esp_graph_check_size(count, error))
    return NULL;
  g_autoptr(EspGraph) graph = esp_graph_new();
  for (guint n = 0; n < count; n++) {
    JsonObject *object = json_array_get_object_element(nodes, n);
    if (!read_node(reader, graph, json_array_get_element(nodes, n), error)) {
      name_node_in_error(object, n, error);
      return NULL;
    }
  }
  for (guint n = 0; n < count; n++) {
    JsonObject *object = json_array_get_object_element(nodes, n);
    if (!read_wires(reader, graph, graph->nodes->pdata[n], get_object(object, "inputs"), error)) {
      name_node_in_error(object, n, error);
      return NULL;
    }
  }
  const int looped = esp_graph_find_cycle(graph, error);
  if (looped >= 0) {
    reader->at = json_array_get_element(nodes, (guint)looped);
    name_node_in_error(json_array_get_object_element(nodes, (guint)looped), (guint)looped, error);
    return NULL;
  }
  return g_steal_pointer(&graph);
}

/* Comes before every other check, since a newer file may differ in any way. */
static gboolean check_version(JsonNode *root, GError **error) {
  JsonNode *version =
      is_object(root) ? json_object_get_member(json_node_get_object(root), "version") : NULL;
  if (!is_number(version) || json_node_get_double(version) < 1) {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_FORMAT,
                        _("This is not a pipeline file: it has no “version” number"));
    return FALSE;
  }
  if (json_node_get_double(version) > ESP_PROJECT_VERSION) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_FORMAT,
                _("The file has format version %g, and this Espalier reads up to version %d; it "
                  "needs a newer Espalier"),
                json_node_get_double(version), ESP_PROJECT_VERSION);
    return FALSE;
  }
  return TRUE;
}

static gboolean check_length(guint64 length, GError **error) {
  if (length > MAX_FILE_BYTES)
    g_set_error(error, ESP_ERROR, ESP_ERROR_TOO_LARGE,
                _("A pipeline file may have at most %d MiB; is this another kind of file?"),
                (int)(MAX_FILE_BYTES >> 20));
  return length <= MAX_FILE_BYTES;
}

static char *read_path(JsonNode *json, const char *base) {
  g_autofree char *path = dup_path(json);
  return g_canonicalize_filename(path, base);
}

static void read_paths(EspProject *project, JsonObject *object, const char *folder) {
  g_autofree char *base = g_canonicalize_filename(folder != NULL ? folder : ".", NULL);
  if (json_object_has_member(object, "masks"))
    project->masks = read_path(json_object_get_member(object, "masks"), base);
  if (!json_object_has_member(object, "images"))
    return;
  JsonArray *images = json_object_get_array_member(object, "images");
  project->images = g_new0(char *, json_array_get_length(images) + 1);
  for (guint i = 0; i < json_array_get_length(images); i++)
    project->images[i] = read_path(json_array_get_element(images, i), base);
}

EspProject *esp_project_from_text(const char *text, gssize length, const char *folder,
                                  EspCatalog catalog, GError **error) {
  const gsize size = length < 0 ? strlen(text) : (gsize)length;
  g_autoptr(EspJsonText) json =
      check_length(size, error) ? esp_json_text_parse(text, size, error) : NULL;
  JsonNode *root = json != NULL ? esp_json_text_get_root(json) : NULL;
  if (json == NULL || !check_version(root, error))
    return NULL;
  JsonObject *object = json_node_get_object(root);
  Reader reader = {catalog};
  g_autoptr(EspProject) project = g_new0(EspProject, 1);
  if (check_members(&reader, root, project_members, error))
    project->graph = read_graph(&reader, json_object_get_member(object, "nodes"), error);
  if (project->graph == NULL) {
    g_prefix_error(error, _("Line %u: "), esp_json_text_find_line(json, reader.at));
    return NULL;
  }
  read_paths(project, object, folder);
  return g_steal_pointer(&project);
}

static EspProject *load(const char *path, EspCatalog catalog, GError **error) {
  g_autofree char *text = NULL;
  gsize length = 0;
  GStatBuf status;
  if (g_stat(path, &status) != 0) {
    esp_error_set_errno(error, errno);
    return NULL;
  }
  if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode)) {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_FORMAT,
                        _("This is not a pipeline file, which is JSON in UTF-8"));
    return NULL;
  }
  if (!check_length((guint64)status.st_size, error) ||
      !g_file_get_contents(path, &text, &length, error))
    return NULL;
  g_autofree char *folder = g_path_get_dirname(path);
  return esp_project_from_text(text, (gssize)length, folder, catalog, error);
}

EspProject *esp_project_load(const char *path, EspCatalog catalog, GError **error) {
  EspProject *project = load(path, catalog, error);
  if (project == NULL) {
    g_autofree char *name = g_filename_display_name(path);
    g_prefix_error(error, "%s: ", name);
  }
  return project;
}
