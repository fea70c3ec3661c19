/* PLY: a header that lists elements and their properties, then their values as text or binary. */
#include <glib/gi18n-lib.h>

#include "geometry/mesh-reader.h"

typedef struct {
  const char *names[2];
  guint bytes;
  gboolean is_signed;
  gboolean is_float;
} Type;

static const Type types[] = {
    {{"char", "int8"}, 1, TRUE},           {{"uchar", "uint8"}, 1},
    {{"short", "int16"}, 2, TRUE},         {{"ushort", "uint16"}, 2},
    {{"int", "int32"}, 4, TRUE},           {{"uint", "uint32"}, 4},
    {{"float", "float32"}, 4, TRUE, TRUE}, {{"double", "float64"}, 8, TRUE, TRUE},
};

typedef enum {
  ROLE_X,
  ROLE_Y,
  ROLE_Z,
  ROLE_CORNERS,
  ROLE_NONE
} Role;
typedef enum {
  FORMAT_NONE,
  FORMAT_TEXT,
  FORMAT_LITTLE,
  FORMAT_BIG
} Format;

typedef struct {
  const Type *type;
  const Type *length; /* of a list, or NULL */
  Role role;
} Property;

typedef struct {
  char name[32];
  guint64 count;
  guint first; /* of its properties */
  guint end;
  guint roles; /* a bit for each */
} Element;

typedef struct {
  EspMeshReader *reader;
  Format format;
  GArray *elements;
  GArray *properties;
} Ply;

static gboolean word_is(const EspMeshReader *reader, const char *word) {
  return g_ascii_strcasecmp(reader->word->str, word) == 0;
}

static const Type *parse_type(EspMeshReader *reader, GError **error) {
  for (gsize i = 0; i < G_N_ELEMENTS(types); i++)
    if (word_is(reader, types[i].names[0]) || word_is(reader, types[i].names[1]))
      return &types[i];
  esp_mesh_reader_fail(reader, error, _("“%.40s” is not a type of PLY"), reader->word->str);
  return NULL;
}

static Role find_role(const EspMeshReader *reader, const Element *element, gboolean is_list) {
  if (is_list)
    return g_str_equal(element->name, "face") &&
                   (word_is(reader, "vertex_indices") || word_is(reader, "vertex_index"))
               ? ROLE_CORNERS
               : ROLE_NONE;
  for (Role role = ROLE_X; role <= ROLE_Z; role++)
    if (g_str_equal(element->name, "vertex") && word_is(reader, (char[]){(char)('x' + role), 0}))
      return role;
  return ROLE_NONE;
}

static gboolean read_property(Ply *ply, GError **error) {
  EspMeshReader *reader = ply->reader;
  if (ply->elements->len == 0)
    return esp_mesh_reader_fail(reader, error, _("A property comes before any element"));
  Property property = {0};
  esp_mesh_reader_next_word(reader);
  if (word_is(reader, "list")) {
    esp_mesh_reader_next_word(reader);
    property.length = parse_type(reader, error);
    if (property.length == NULL)
      return FALSE;
    esp_mesh_reader_next_word(reader);
  }
  property.type = parse_type(reader, error);
  if (property.type == NULL)
    return FALSE;
  esp_mesh_reader_next_word(reader);
  Element *element = &g_array_index(ply->elements, Element, ply->elements->len - 1);
  property.role = find_role(reader, element, property.length != NULL);
  element->roles |= 1U << property.role;
  element->end = g_array_append_val(ply->properties, property)->len;
  return TRUE;
}

static gboolean read_element(Ply *ply, GError **error) {
  EspMeshReader *reader = ply->reader;
  Element element = {.first = ply->properties->len, .end = ply->properties->len};
  esp_mesh_reader_next_word(reader);
  g_strlcpy(element.name, g_string_ascii_down(reader->word)->str, sizeof element.name);
  esp_mesh_reader_next_word(reader);
  if (!g_ascii_string_to_unsigned(reader->word->str, 10, 0, G_MAXINT, &element.count, NULL))
    return esp_mesh_reader_fail(reader, error, _("An element needs a name and a count"));
  g_array_append_val(ply->elements, element);
  return TRUE;
}

static gboolean read_header(Ply *ply, GError **error) {
  EspMeshReader *reader = ply->reader;
  while (esp_mesh_reader_next_line(reader)) {
    esp_mesh_reader_next_word(reader);
    if (word_is(reader, "end_header"))
      return ply->format != FORMAT_NONE ||
             esp_mesh_reader_fail(reader, error,
                                  _("The header must give the format: ascii, binary_little_endian "
                                    "or binary_big_endian"));
    if (word_is(reader, "format")) {
      esp_mesh_reader_next_word(reader);
      ply->format = word_is(reader, "ascii")                  ? FORMAT_TEXT
                    : word_is(reader, "binary_little_endian") ? FORMAT_LITTLE
                    : word_is(reader, "binary_big_endian")    ? FORMAT_BIG
                                                              : FORMAT_NONE;
    } else if (word_is(reader, "element")
                   ? !read_element(ply, error)
                   : word_is(reader, "property") && !read_property(ply, error)) {
      return FALSE;
    }
  }
  return esp_mesh_reader_fail(reader, error, _("The file ends before “end_header”"));
}

static double decode(const Type *type, guint64 bits) {
  if (type->is_float) {
    const union {
      guint32 bits;
      float number;
    } narrow = {(guint32)bits};
    const union {
      guint64 bits;
      double number;
    } wide = {bits};
    return type->bytes == 4 ? narrow.number : wide.number;
  }
  const double range = ldexp(1, 8 * (int)type->bytes);
  return type->is_signed && (double)bits >= range / 2 ? (double)bits - range : (double)bits;
}

/* Fails without an error where the values have run out. */
static gboolean read_value(Ply *ply, const Type *type, double *value, GError **error) {
  EspMeshReader *reader = ply->reader;
  if (ply->format == FORMAT_TEXT)
    return esp_mesh_reader_next_word(reader) && esp_mesh_reader_parse_number(reader, value, error);
  if (reader->end - reader->at < type->bytes)
    return FALSE;
  guint64 bits = 0;
  for (guint i = 0; i < type->bytes; i++)
    bits = bits << 8 | (guint8)reader->at[ply->format == FORMAT_BIG ? i : type->bytes - 1 - i];
  reader->at += type->bytes;
  *value = decode(type, bits);
  return TRUE;
}

static gboolean read_whole(Ply *ply, const Type *type, gint64 *whole, GError **error) {
  double value = 0;
  if (!read_value(ply, type, &value, error))
    return FALSE;
  if (!(value >= 0 && value <= G_MAXUINT32 && value == floor(value)))
    return esp_mesh_reader_fail(ply->reader, error,
                                _("%g is neither a count nor the number of a vertex"), value);
  *whole = (gint64)value;
  return TRUE;
}

static gboolean read_record(Ply *ply, const Element *element, GError **error) {
  double values[ROLE_NONE + 1] = {0};
  for (guint p = element->first; p < element->end; p++) {
    const Property property = g_array_index(ply->properties, Property, p);
    gint64 length = 1;
    if (property.length != NULL && !read_whole(ply, property.length, &length, error))
      return FALSE;
    for (gint64 i = 0, corner = 0; i < length; i++) {
      if (property.role == ROLE_CORNERS
              ? !read_whole(ply, property.type, &corner, error)
              : !read_value(ply, property.type, &values[property.role], error))
        return FALSE;
      if (property.role == ROLE_CORNERS)
        g_array_append_val(ply->reader->corners, corner);
    }
  }
  if (ply->format == FORMAT_TEXT && esp_mesh_reader_next_word(ply->reader))
    return esp_mesh_reader_fail(ply->reader, error,
                                _("This %s has more values than the header lists"), element->name);
  if (element->roles & 1U << ROLE_CORNERS)
    return esp_mesh_reader_end_face(ply->reader, error);
  return !(element->roles & 1U << ROLE_X) || esp_mesh_reader_add_vertex(ply->reader, values, error);
}

/* Goes to the next line that is not empty. */
static void find_record(EspMeshReader *reader) {
  while (esp_mesh_reader_next_line(reader)) {
    EspMeshReader ahead = *reader;
    if (esp_mesh_reader_next_word(&ahead))
      return;
  }
}

static gboolean read_records(Ply *ply, const Element *element, GError **error) {
  EspMeshReader *reader = ply->reader;
  for (guint i = 0; element->first < element->end && i < element->count; i++) {
    if (ply->format == FORMAT_TEXT)
      find_record(reader);
    GError *failure = NULL;
    if (read_record(ply, element, &failure))
      continue;
    if (failure == NULL)
      return esp_mesh_reader_fail(reader, error,
                                  reader->at == reader->end || reader->line == 0
                                      ? _("The file ends at %s %u of %u")
                                      : _("Values are missing from %s %u of %u"),
                                  element->name, i + 1, (guint)element->count);
    g_propagate_error(error, failure);
    return FALSE;
  }
  return TRUE;
}

gboolean esp_mesh_read_ply(EspMeshReader *reader, GError **error) {
  g_autoptr(GArray) elements = g_array_new(FALSE, FALSE, sizeof(Element));
  g_autoptr(GArray) properties = g_array_new(FALSE, FALSE, sizeof(Property));
  Ply ply = {reader, FORMAT_NONE, elements, properties};
  if (!read_header(&ply, error))
    return FALSE;
  const guint place = 1U << ROLE_X | 1U << ROLE_Y | 1U << ROLE_Z;
  for (guint e = 0; e < elements->len; e++) {
    const Element *element = &g_array_index(elements, Element, e);
    if (g_str_equal(element->name, "vertex") && (element->roles & place) != place)
      return esp_mesh_reader_fail(reader, error, _("The header gives the vertices no x, y and z"));
    if (g_str_equal(element->name, "face") && element->count > 0 &&
        !(element->roles & 1U << ROLE_CORNERS))
      return esp_mesh_reader_fail(reader, error,
                                  _("The header gives the faces no list “vertex_indices”"));
  }
  if (ply.format != FORMAT_TEXT) {
    esp_mesh_reader_next_line(reader);
    reader->line = 0;
  }
  for (guint e = 0; e < elements->len; e++)
    if (!read_records(&ply, &g_array_index(elements, Element, e), error))
      return FALSE;
  return TRUE;
}
