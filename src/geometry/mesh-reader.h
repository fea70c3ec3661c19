/* What the readers of mesh files share: a cursor over words and lines, and the polygons so far. */
#pragma once

#include "geometry/mesh.h"

typedef struct {
  const char *at;
  const char *end;
  guint line;        /* from 1; 0 within binary data */
  GString *word;     /* the last one read */
  GArray *vertices;  /* of EspVec */
  GArray *corners;   /* of gint64: the vertices of all faces, from 0, not yet checked */
  GArray *faces;     /* of EspMeshFace */
  guint first_index; /* by which the file calls its first vertex */
} EspMeshReader;

typedef struct {
  guint end; /* in `corners` */
  guint line;
} EspMeshFace;

/* Sets an error about the current line, and returns FALSE. */
gboolean esp_mesh_reader_fail(const EspMeshReader *reader, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Reads the next word of this line into `word`. FALSE at the line's end or at a comment. */
gboolean esp_mesh_reader_next_word(EspMeshReader *reader);

/* Goes to the start of the next line. FALSE at the end of the file. */
gboolean esp_mesh_reader_next_line(EspMeshReader *reader);

gboolean esp_mesh_reader_parse_number(const EspMeshReader *reader, double *number, GError **error);
gboolean esp_mesh_reader_add_vertex(EspMeshReader *reader, const double parts[3], GError **error);

/* Makes a face of the corners that were added since the last. */
gboolean esp_mesh_reader_end_face(EspMeshReader *reader, GError **error);

gboolean esp_mesh_read_obj(EspMeshReader *reader, GError **error);
gboolean esp_mesh_read_ply(EspMeshReader *reader, GError **error);
