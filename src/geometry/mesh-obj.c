/* Wavefront OBJ. Only "v" and "f" say anything about the surface. */
#include <glib/gi18n-lib.h>

#include "geometry/mesh-reader.h"

/* A weight or a colour may follow. */
static gboolean read_vertex(EspMeshReader *reader, GError **error) {
  double parts[3];
  for (guint k = 0; k < 3; k++) {
    if (!esp_mesh_reader_next_word(reader))
      return esp_mesh_reader_fail(reader, error, _("A vertex needs 3 coordinates, not %u"), k);
    if (!esp_mesh_reader_parse_number(reader, &parts[k], error))
      return FALSE;
  }
  return esp_mesh_reader_add_vertex(reader, parts, error);
}

/* A corner is VERTEX/TEXTURE/NORMAL, and a negative number counts back from the last vertex. */
static gboolean read_face(EspMeshReader *reader, GError **error) {
  while (esp_mesh_reader_next_word(reader)) {
    char *rest = NULL;
    const gint64 number = g_ascii_strtoll(reader->word->str, &rest, 10);
    if (rest == reader->word->str || (*rest != '\0' && *rest != '/') ||
        number < -(gint64)reader->vertices->len)
      return esp_mesh_reader_fail(reader, error, _("“%.40s” is not the number of a vertex"),
                                  reader->word->str);
    const gint64 corner = number < 0 ? reader->vertices->len + number : number - 1;
    g_array_append_val(reader->corners, corner);
  }
  return esp_mesh_reader_end_face(reader, error);
}

gboolean esp_mesh_read_obj(EspMeshReader *reader, GError **error) {
  reader->first_index = 1;
  if (memchr(reader->at, 0, MIN(reader->end - reader->at, 256)) != NULL)
    return TRUE; /* not text, and so without vertices */
  do {
    if (!esp_mesh_reader_next_word(reader))
      continue;
    if (g_ascii_strcasecmp(reader->word->str, "v") == 0) {
      if (!read_vertex(reader, error))
        return FALSE;
    } else if (g_ascii_strcasecmp(reader->word->str, "f") == 0) {
      if (!read_face(reader, error))
        return FALSE;
    } else if (reader->vertices->len > 0 && !g_ascii_isalpha(*reader->word->str) &&
               *reader->word->str != '\x1a') {
      /* Skipping what is left of a vertex would renumber all that follow. */
      return esp_mesh_reader_fail(reader, error, _("“%.40s” is not a keyword of OBJ"),
                                  reader->word->str);
    }
    while (esp_mesh_reader_next_word(reader))
      continue;
  } while (esp_mesh_reader_next_line(reader));
  return TRUE;
}
