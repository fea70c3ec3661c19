#include "geometry/range-sidecar.h"

#include <glib/gi18n-lib.h>

#include "errors.h"
#include "graph/json-text.h"
#include "image/files.h"
#include "image/pages.h"
#include "text.h"

char *esp_sidecar_locate(const char *image_path) {
  g_autofree char *file = esp_pages_split(image_path, NULL);
  g_autofree char *folder = g_path_get_dirname(file);
  g_autofree char *stem = esp_files_stem(file);
  g_autofree char *name = g_strconcat(stem, ".json", NULL);
  return g_build_filename(folder, name, NULL);
}

void esp_sidecar_clear(EspSidecar *sidecar) {
  g_clear_pointer(&sidecar->mesh, g_free);
}

static gboolean read_number(JsonNode *node, double *number) {
  const GType type = json_node_get_value_type(node);
  *number = type == G_TYPE_DOUBLE || type == G_TYPE_INT64 ? json_node_get_double(node) : NAN;
  return isfinite(*number);
}

static JsonArray *get_list(JsonNode *node, guint length) {
  JsonArray *list = JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : NULL;
  return list != NULL && json_array_get_length(list) == length ? list : NULL;
}

static gboolean read_numbers(JsonNode *node, guint count, double *const *numbers) {
  JsonArray *list = get_list(node, count);
  for (guint i = 0; list != NULL && i < count; i++)
    if (!read_number(json_array_get_element(list, i), numbers[i]))
      return FALSE;
  return list != NULL;
}

static gboolean read_vector(JsonNode *node, EspVec *v) {
  return read_numbers(node, 3, (double *[]){&v->x, &v->y, &v->z});
}

static gboolean read_rotation(JsonNode *node, EspMat *rotation) {
  JsonArray *rows = get_list(node, 3);
  for (guint i = 0; rows != NULL && i < 3; i++)
    if (!read_vector(json_array_get_element(rows, i), &rotation->rows[i]))
      return FALSE;
  return rows != NULL && fabs(esp_mat_determinant(*rotation) - 1) < 0.01;
}

static gboolean read_unit(JsonNode *node, double *metres) {
  if (json_node_get_value_type(node) == G_TYPE_STRING)
    return esp_unit_parse(json_node_get_string(node), metres, NULL);
  return read_number(node, metres) && *metres > 0;
}

/* Returns NULL, or what the value should have been. */
static const char *read_member(const char *key, JsonNode *node, EspSidecar *sidecar) {
  EspRangeOptions *stated = &sidecar->stated;
  EspPinhole *k = &stated->camera;
  const GType type = json_node_get_value_type(node);
  if ((g_str_equal(key, "depth_unit") && !read_unit(node, &stated->depth_unit)) ||
      (g_str_equal(key, "mesh_unit") && !read_unit(node, &stated->mesh_unit)))
    return _("a unit such as \"mm\", or a number of metres");
  if (g_str_equal(key, "camera") &&
      !(read_numbers(node, 4, (double *[]){&k->fx, &k->fy, &k->cx, &k->cy}) && k->fx >= 1 &&
        k->fy >= 1))
    return _("[fx, fy, cx, cy] in pixels");
  if (g_str_equal(key, "rotation") && !read_rotation(node, &sidecar->pose.rotation))
    return _("the three rows of a rotation matrix");
  if (g_str_equal(key, "translation") && !read_vector(node, &sidecar->pose.translation))
    return _("three numbers");
  if (g_str_equal(key, "radial")) {
    if (type != G_TYPE_BOOLEAN)
      return _("true or false");
    stated->radial = json_node_get_boolean(node);
  } else if (g_str_equal(key, "mesh")) {
    if (type != G_TYPE_STRING)
      return _("the name of a file");
    sidecar->mesh = json_node_dup_string(node);
  }
  return NULL;
}

gboolean esp_sidecar_parse(const char *text, gsize length, EspSidecar *sidecar, GError **error) {
  g_autoptr(EspJsonText) json = esp_json_text_parse(text, length, error);
  if (json == NULL)
    return FALSE;
  JsonNode *root = esp_json_text_get_root(json);
  if (root == NULL || !JSON_NODE_HOLDS_OBJECT(root)) {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_FORMAT, _("It is not a JSON object"));
    return FALSE;
  }
  JsonObject *object = json_node_get_object(root);
  g_autoptr(GList) keys = json_object_get_members(object);
  for (const GList *key = keys; key != NULL; key = key->next) {
    JsonNode *node = json_object_get_member(object, key->data);
    const char *wanted = read_member(key->data, node, sidecar);
    if (wanted != NULL) {
      g_set_error(error, ESP_ERROR, ESP_ERROR_FORMAT, _("Line %u: “%s” must be %s"),
                  esp_json_text_find_line(json, node), (const char *)key->data, wanted);
      return FALSE;
    }
  }
  sidecar->has_pose =
      json_object_has_member(object, "rotation") && json_object_has_member(object, "translation");
  return TRUE;
}

gboolean esp_sidecar_load(const char *image_path, EspSidecar *sidecar, GError **error) {
  g_autofree char *path = esp_sidecar_locate(image_path);
  if (!g_file_test(path, G_FILE_TEST_EXISTS))
    return TRUE;
  g_autoptr(GBytes) bytes = esp_files_read(path, error);
  const gsize size = bytes != NULL ? g_bytes_get_size(bytes) : 0;
  if (bytes != NULL &&
      esp_sidecar_parse(size > 0 ? g_bytes_get_data(bytes, NULL) : "", size, sidecar, error))
    return TRUE;
  g_autofree char *name = g_filename_display_name(path);
  g_prefix_error(error, _("Cannot read the sidecar “%s”: "), name);
  return FALSE;
}

static void append_numbers(GString *text, const char *before, const double *numbers, guint count) {
  g_string_append(text, before);
  for (guint i = 0; i < count; i++) {
    g_autofree char *number = esp_text_from_float((float)numbers[i]);
    g_string_append_printf(text, i > 0 ? ", %s" : "%s", number);
  }
}

static void append_vector(GString *text, const char *before, EspVec v) {
  append_numbers(text, before, (const double[]){v.x, v.y, v.z}, 3);
}

char *esp_sidecar_to_text(const EspRangeImage *range, const char *mesh, const EspRigid *pose,
                          const char *more) {
  GString *text = g_string_new("{");
  const EspPinhole *k = &range->camera;
  append_numbers(text, "\n  \"depth_unit\": ", &range->depth_unit, 1);
  append_numbers(text, ",\n  \"mesh_unit\": ", &range->mesh_unit, 1);
  append_numbers(text, ",\n  \"camera\": [", (const double[]){k->fx, k->fy, k->cx, k->cy}, 4);
  g_string_append_c(text, ']');
  if (mesh != NULL) {
    g_autoptr(JsonNode) node = json_node_init_string(json_node_alloc(), mesh);
    g_autofree char *quoted = json_to_string(node, FALSE);
    g_string_append_printf(text, ",\n  \"mesh\": %s", quoted);
  }
  if (pose != NULL) {
    append_vector(text, ",\n  \"rotation\": [\n    [", pose->rotation.rows[0]);
    append_vector(text, "],\n    [", pose->rotation.rows[1]);
    append_vector(text, "],\n    [", pose->rotation.rows[2]);
    append_vector(text, "]\n  ],\n  \"translation\": [", pose->translation);
    g_string_append_c(text, ']');
  }
  g_string_append_printf(text, "%s\n}\n", more);
  return g_string_free(text, FALSE);
}
