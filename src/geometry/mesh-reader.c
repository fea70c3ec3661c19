#include "geometry/mesh-reader.h"

#include <glib/gi18n-lib.h>

#include "errors.h"
#include "geometry/triangulate.h"
#include "image/files.h"

#define MAX_CORNERS 4096
#define MAX_COORDINATE 1e30
#define MAX_WORD 400 /* bytes that are kept */

gboolean esp_mesh_reader_fail(const EspMeshReader *reader, GError **error, const char *format,
                              ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *cause = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *valid = g_utf8_make_valid(cause, -1);
  if (reader->line > 0)
    g_set_error(error, ESP_ERROR, ESP_ERROR_FORMAT, _("Line %u: %s"), reader->line, valid);
  else
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_FORMAT, valid);
  return FALSE;
}

static gboolean ends_line(const EspMeshReader *reader, const char *at) {
  return at == reader->end || *at == '\n' || *at == '\r';
}

gboolean esp_mesh_reader_next_line(EspMeshReader *reader) {
  while (!ends_line(reader, reader->at))
    reader->at++;
  if (reader->at == reader->end)
    return FALSE;
  const gboolean pair = reader->end - reader->at > 1 && memcmp(reader->at, "\r\n", 2) == 0;
  reader->at += pair ? 2 : 1;
  reader->line++;
  return TRUE;
}

/* A backslash at the end of a line joins it to the next. */
static gboolean joins_lines(const EspMeshReader *reader) {
  return *reader->at == '\\' && ends_line(reader, reader->at + 1);
}

gboolean esp_mesh_reader_next_word(EspMeshReader *reader) {
  g_string_truncate(reader->word, 0);
  while (!ends_line(reader, reader->at) && *reader->at != '#') {
    const gboolean gap = g_ascii_isspace(*reader->at) || joins_lines(reader);
    if (gap && reader->word->len > 0)
      break;
    if (!gap && reader->word->len < MAX_WORD)
      g_string_append_c(reader->word, *reader->at != '\0' ? *reader->at : '?');
    if (joins_lines(reader))
      esp_mesh_reader_next_line(reader);
    else
      reader->at++;
  }
  return reader->word->len > 0;
}

gboolean esp_mesh_reader_parse_number(const EspMeshReader *reader, double *number, GError **error) {
  char *rest = NULL;
  *number = g_ascii_strtod(reader->word->str, &rest);
  if (*rest == '\0')
    return TRUE;
  return esp_mesh_reader_fail(reader, error,
                              *rest == ','
                                  ? _("“%.40s” is not a number; write a decimal point, not a comma")
                                  : _("“%.40s” is not a number"),
                              reader->word->str);
}

gboolean esp_mesh_reader_add_vertex(EspMeshReader *reader, const double parts[3], GError **error) {
  for (guint k = 0; k < 3; k++)
    if (!(fabs(parts[k]) <= MAX_COORDINATE))
      return esp_mesh_reader_fail(reader, error, _("Vertex %u has the coordinate %g"),
                                  reader->vertices->len + reader->first_index, parts[k]);
  g_array_append_vals(reader->vertices, &(EspVec){parts[0], parts[1], parts[2]}, 1);
  return TRUE;
}

static guint find_start(const EspMeshReader *reader, guint face) {
  return face > 0 ? g_array_index(reader->faces, EspMeshFace, face - 1).end : 0;
}

gboolean esp_mesh_reader_end_face(EspMeshReader *reader, GError **error) {
  const guint count = reader->corners->len - find_start(reader, reader->faces->len);
  if (count < 3 || count > MAX_CORNERS)
    return esp_mesh_reader_fail(reader, error,
                                _("A face needs 3 to %d corners, and face %u has %u"), MAX_CORNERS,
                                reader->faces->len + 1, count);
  g_array_append_vals(reader->faces, &(EspMeshFace){reader->corners->len, reader->line}, 1);
  return TRUE;
}

static gboolean cut_faces(EspMeshReader *reader, GArray *triangles, GError **error) {
  for (guint f = 0; f < reader->faces->len; f++) {
    const EspMeshFace face = g_array_index(reader->faces, EspMeshFace, f);
    gint64 *ring = &g_array_index(reader->corners, gint64, find_start(reader, f));
    const guint count = face.end - find_start(reader, f);
    reader->line = face.line;
    for (guint k = 0; k < count; k++)
      if (ring[k] < 0 || ring[k] >= reader->vertices->len)
        return esp_mesh_reader_fail(
            reader, error, _("Face %u uses vertex %lld, but the file has %u, numbered from %u"),
            f + 1, (long long)ring[k] + reader->first_index, reader->vertices->len,
            reader->first_index);
    esp_triangulate((const EspVec *)reader->vertices->data, ring, count, triangles);
  }
  return TRUE;
}

static EspMesh *finish(EspMeshReader *reader, GError **error) {
  g_autoptr(GArray) triangles = g_array_new(FALSE, FALSE, sizeof(EspTriangle));
  if (!cut_faces(reader, triangles, error))
    return NULL;
  EspMesh *mesh = esp_mesh_new((const EspVec *)reader->vertices->data, reader->vertices->len,
                               (const EspTriangle *)triangles->data, triangles->len);
  if (mesh == NULL)
    g_set_error_literal(
        error, ESP_ERROR, ESP_ERROR_FORMAT,
        reader->vertices->len == 0 ? _("It has no vertices; a mesh must be an OBJ or PLY file")
        : reader->faces->len == 0
            ? _("It has vertices but no faces; a point cloud must be made into a mesh first")
            : _("None of its faces has an area"));
  return mesh;
}

static gboolean starts_with(const guint8 *data, gsize size, const char *start) {
  return size >= strlen(start) && memcmp(data, start, strlen(start)) == 0;
}

EspMesh *esp_mesh_decode(const guint8 *data, gsize size, GError **error) {
  if (size == 0 || size > G_MAXINT) {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_FORMAT,
                        size == 0 ? _("The file is empty") : _("The file is larger than 2 GB"));
    return NULL;
  }
  if (starts_with(data, size, "\xff\xfe") || starts_with(data, size, "\xfe\xff")) {
    g_autofree char *text =
        g_convert((const char *)data, (gssize)size, "UTF-8", "UTF-16", NULL, &size, error);
    return text != NULL ? esp_mesh_decode((const guint8 *)text, size, error) : NULL;
  }
  const gsize mark = starts_with(data, size, "\xef\xbb\xbf") ? 3 : 0;
  g_autoptr(GString) word = g_string_new(NULL);
  g_autoptr(GArray) vertices = g_array_new(FALSE, FALSE, sizeof(EspVec));
  g_autoptr(GArray) corners = g_array_new(FALSE, FALSE, sizeof(gint64));
  g_autoptr(GArray) faces = g_array_new(FALSE, FALSE, sizeof(EspMeshFace));
  EspMeshReader reader = {
      (const char *)data + mark, (const char *)data + size, 1, word, vertices, corners, faces};
  EspMeshReader ahead = reader;
  while (!esp_mesh_reader_next_word(&ahead) && esp_mesh_reader_next_line(&ahead))
    continue;
  if (g_ascii_strcasecmp(word->str, "ply") == 0)
    return esp_mesh_read_ply(&ahead, error) ? finish(&ahead, error) : NULL;
  return esp_mesh_read_obj(&reader, error) ? finish(&reader, error) : NULL;
}

EspMesh *esp_mesh_load(const char *path, GError **error) {
  g_autoptr(GBytes) bytes = esp_files_read(path, error);
  EspMesh *mesh =
      bytes != NULL ? esp_mesh_decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error)
                    : NULL;
  g_autofree char *name = g_filename_display_name(path);
  if (mesh == NULL)
    g_prefix_error(error, _("Cannot read the mesh “%s”: "), name);
  return mesh;
}
