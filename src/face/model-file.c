/* A model's file: a signature, a version, a check sum, and one little-endian GVariant.
 * docs/faces.md describes it. */
#include <glib/gi18n-lib.h>
#include <math.h>
#include <zlib.h>

#include "errors.h"
#include "face/model.h"
#include "graph/project.h"
#include "image/files.h"
#include "ops/catalog.h"

#define MATRIX "(uuau)"
#define SPACE "(ud" MATRIX MATRIX MATRIX ")"
#define ALBUM "(uu(udddd)a(ssay))"
#define MODEL "(sus" ALBUM "as" SPACE "m" SPACE "um" MATRIX MATRIX "dddd)"

typedef struct {
  char signature[8];
  guint32 version;
  guint32 checksum; /* the CRC-32 of all that follows */
} Header;

static const char signature[8] = {'\x89', 'E', 'S', 'P', 'F', 'A', 'C', 'E'};

static GVariant *to_little_endian(GVariant *value) {
  return G_BYTE_ORDER == G_LITTLE_ENDIAN ? g_variant_ref(value) : g_variant_byteswap(value);
}

/* GVariant has no floats, so their bits travel as words. */
static GVariant *pack_matrix(const EspImage *matrix) {
  return g_variant_new("(uu@au)", matrix->height, matrix->width,
                       g_variant_new_fixed_array(G_VARIANT_TYPE_UINT32, matrix->pixels,
                                                 esp_image_area(matrix), sizeof(float)));
}

static GVariant *pack_space(const EspSpace *space) {
  return g_variant_new("(ud***)", space->count, space->total, pack_matrix(space->mean),
                       pack_matrix(space->axes), pack_matrix(space->variances));
}

static GVariant *pack_album(const EspAlbum *album) {
  GVariantBuilder faces;
  g_variant_builder_init(&faces, G_VARIANT_TYPE("a(ssay)"));
  const gsize area = (gsize)album->width * album->height;
  g_autofree guint8 *levels = g_new(guint8, area);
  for (guint i = 0; i < album->faces->len; i++) {
    const EspFace *face = esp_album_face(album, i);
    for (gsize k = 0; k < area; k++)
      levels[k] = (guint8)lrintf(255 * face->image->pixels[k]);
    g_variant_builder_add(&faces, "(ss@ay)", esp_album_person_of(album, i), face->file,
                          g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, levels, area, 1));
  }
  const EspFraming *framing = &album->framing;
  return g_variant_new(ALBUM, album->width, album->height, framing->kind, (double)framing->x1,
                       (double)framing->y1, (double)framing->x2, (double)framing->y2, &faces);
}

GBytes *esp_face_model_encode(const EspFaceModel *model) {
  g_autofree char *pipeline = esp_project_to_text(&(EspProject){model->pipeline}, ".");
  const EspEmbedding *embedding = &model->embedding;
  g_autoptr(GVariant) native = g_variant_ref_sink(g_variant_new(
      "(sus*@as*m@" SPACE "um@" MATRIX "*dddd)", esp_face_method_name(model->method),
      model->components, pipeline, pack_album(model->album),
      g_variant_new_strv((const char *const *)model->notes->pdata, model->notes->len),
      pack_space(&embedding->space),
      model->method == ESP_FACE_TEXTURE ? pack_space(&model->looks) : NULL, model->look_width,
      embedding->turn != NULL ? pack_matrix(embedding->turn) : NULL, pack_matrix(model->points),
      (double)embedding->rest, (double)model->threshold, (double)model->calibrated,
      (double)model->face_limit));
  g_autoptr(GVariant) value = to_little_endian(native);
  const gsize size = g_variant_get_size(value);
  Header *header = g_malloc(sizeof *header + size);
  g_variant_store(value, header + 1);
  memcpy(header->signature, signature, sizeof signature);
  header->version = GUINT32_TO_LE(ESP_FACE_MODEL_VERSION);
  header->checksum = GUINT32_TO_LE((guint32)crc32_z(0, (const Bytef *)(header + 1), size));
  return g_bytes_new_take(header, sizeof *header + size);
}

/* Each of these gives NULL or FALSE for what no training could have made. */

static EspImage *unpack_matrix(GVariant *value) {
  guint rows = 0;
  guint columns = 0;
  g_autoptr(GVariant) words = NULL;
  g_variant_get(value, "(uu@au)", &rows, &columns, &words);
  gsize count = 0;
  const void *data = g_variant_get_fixed_array(words, &count, sizeof(float));
  if (count != (guint64)rows * columns || !esp_image_check_size(columns, rows, NULL))
    return NULL;
  g_autoptr(EspImage) matrix = esp_image_new(columns, rows, 1);
  memcpy(matrix->pixels, data, count * sizeof(float));
  gboolean finite = TRUE;
  for (gsize i = 0; i < count; i++)
    finite &= isfinite(matrix->pixels[i]) != 0;
  return finite ? g_steal_pointer(&matrix) : NULL;
}

static gboolean has_shape(const EspImage *matrix, guint rows, guint columns) {
  return matrix != NULL && matrix->height == rows && matrix->width == columns;
}

static gboolean is_size(double number) {
  return number >= 0 && number <= G_MAXFLOAT;
}

static gboolean unpack_space(GVariant *value, EspSpace *space) {
  g_autoptr(GVariant) mean = NULL;
  g_autoptr(GVariant) axes = NULL;
  g_autoptr(GVariant) variances = NULL;
  g_variant_get(value, "(ud***)", &space->count, &space->total, &mean, &axes, &variances);
  space->mean = unpack_matrix(mean);
  space->axes = unpack_matrix(axes);
  space->variances = unpack_matrix(variances);
  const guint rows = MAX(space->count, 1);
  return space->mean != NULL && space->mean->height == 1 && is_size(space->total) &&
         has_shape(space->axes, rows, space->mean->width) && has_shape(space->variances, 1, rows);
}

static gboolean is_side(guint side) {
  return side >= ESP_MIN_FACE_SIDE && side <= ESP_MAX_FACE_SIDE;
}

static EspAlbum *unpack_album(GVariant *value) {
  guint width = 0;
  guint height = 0;
  g_autoptr(GVariant) faces = NULL;
  guint kind = 0;
  double at[4];
  g_variant_get(value, "(uu(udddd)*)", &width, &height, &kind, &at[0], &at[1], &at[2], &at[3],
                &faces);
  if (!is_side(width) || !is_side(height) || kind > ESP_FRAMING_EYES ||
      !is_size(fabs(at[0]) + fabs(at[1]) + fabs(at[2]) + fabs(at[3])))
    return NULL;
  g_autoptr(EspAlbum) album = esp_album_new(width, height);
  album->framing = (EspFraming){kind, (float)at[0], (float)at[1], (float)at[2], (float)at[3]};
  for (guint i = 0; i < g_variant_n_children(faces); i++) {
    const char *person = NULL;
    const char *file = NULL;
    g_autoptr(GVariant) bytes = NULL;
    g_variant_get_child(faces, i, "(&s&s*)", &person, &file, &bytes);
    gsize area = 0;
    const guint8 *levels = g_variant_get_fixed_array(bytes, &area, 1);
    if (area != (gsize)width * height || *person == '\0')
      return NULL;
    g_autoptr(EspImage) image = esp_image_new(width, height, 1);
    for (gsize k = 0; k < area; k++)
      image->pixels[k] = (float)levels[k] / 255;
    esp_album_insert(album, person, file, image);
    if (esp_album_face(album, i)->image != image)
      return NULL; /* the points would belong to other faces */
  }
  return g_steal_pointer(&album);
}

static gboolean unpack_numbers(GVariant *value, EspFaceModel *model) {
  g_autoptr(GVariant) space = NULL;
  g_autoptr(GVariant) looks = NULL;
  g_autoptr(GVariant) turn = NULL;
  g_autoptr(GVariant) points = NULL;
  double numbers[4];
  g_variant_get(value, "(sus*as*m*um**dddd)", NULL, NULL, NULL, NULL, NULL, &space, &looks,
                &model->look_width, &turn, &points, &numbers[0], &numbers[1], &numbers[2],
                &numbers[3]);
  EspEmbedding *embedding = &model->embedding;
  float *const fields[] = {&embedding->rest, &model->threshold, &model->calibrated,
                           &model->face_limit};
  for (gsize i = 0; i < G_N_ELEMENTS(fields); i++) {
    if (!is_size(numbers[i]))
      return FALSE;
    *fields[i] = (float)numbers[i];
  }
  if (!unpack_space(space, &embedding->space) ||
      (looks != NULL && !unpack_space(looks, &model->looks)))
    return FALSE;
  if (looks == NULL)
    model->looks = esp_space_copy(&embedding->space);
  embedding->turn = turn != NULL ? unpack_matrix(turn) : NULL;
  model->points = unpack_matrix(points);
  return (looks != NULL) == (model->method == ESP_FACE_TEXTURE) && model->look_width > 0 &&
         model->looks.mean->width % model->look_width == 0 &&
         (turn == NULL ||
          (embedding->turn != NULL && embedding->turn->width == embedding->space.axes->height)) &&
         has_shape(model->points, model->album->faces->len,
                   esp_embedding_count_coordinates(embedding));
}

static EspFaceModel *unpack(GVariant *value, GError **error) {
  g_autoptr(EspFaceModel) model = esp_face_model_new();
  const char *method = NULL;
  const char *pipeline = NULL;
  g_autoptr(GVariant) album = NULL;
  g_autofree const char **notes = NULL;
  g_variant_get(value, "(&su&s*^a&s**u**dddd)", &method, &model->components, &pipeline, &album,
                &notes, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
  for (gsize i = 0; notes[i] != NULL; i++)
    g_ptr_array_add(model->notes, g_strdup(notes[i]));
  model->album = unpack_album(album);
  if (!esp_face_method_parse(method, &model->method, NULL) || model->album == NULL ||
      !unpack_numbers(value, model)) {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_FORMAT,
                        _("The face model is damaged: its parts do not fit together"));
    return NULL;
  }
  g_autoptr(EspProject) project = esp_project_from_text(pipeline, -1, ".", esp_operators(), error);
  if (project == NULL) {
    g_prefix_error(error, "%s", _("The face model’s preprocessing cannot be read: "));
    return NULL;
  }
  model->pipeline = g_steal_pointer(&project->graph);
  return g_steal_pointer(&model);
}

gboolean esp_face_model_is_at(const char *path) {
  g_autoptr(GBytes) file =
      g_file_test(path, G_FILE_TEST_IS_REGULAR) ? esp_files_read(path, NULL) : NULL;
  return file != NULL && g_bytes_get_size(file) >= sizeof signature &&
         memcmp(g_bytes_get_data(file, NULL), signature, sizeof signature) == 0;
}

static gboolean check_header(const guint8 *data, gsize size, GError **error) {
  Header header = {0};
  if (size > 0)
    memcpy(&header, data, MIN(size, sizeof header));
  const guint version = GUINT32_FROM_LE(header.version);
  if (memcmp(header.signature, signature, sizeof signature) != 0)
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_FORMAT,
                        size == 0 ? _("The file is empty") : _("The file is not a face model"));
  else if (version > ESP_FACE_MODEL_VERSION)
    g_set_error(error, ESP_ERROR, ESP_ERROR_FORMAT,
                _("The face model has format version %u, but this Espalier reads up to %u; update "
                  "it"),
                version, ESP_FACE_MODEL_VERSION);
  else if (size <= sizeof header || version == 0 ||
           crc32_z(0, data + sizeof header, size - sizeof header) !=
               GUINT32_FROM_LE(header.checksum))
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_FORMAT,
                        _("The face model is damaged or cut short; restore a copy, or train it "
                          "again"));
  else
    return TRUE;
  return FALSE;
}

EspFaceModel *esp_face_model_decode(GBytes *bytes, GError **error) {
  gsize size = 0;
  const guint8 *data = g_bytes_get_data(bytes, &size);
  if (!check_header(data, size, error))
    return NULL;
  g_autoptr(GBytes) body = g_bytes_new_from_bytes(bytes, sizeof(Header), size - sizeof(Header));
  g_autoptr(GVariant) stored =
      g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(MODEL), body, FALSE));
  if (!g_variant_is_normal_form(stored)) {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_FORMAT,
                        _("The face model is damaged: its parts do not fit together"));
    return NULL;
  }
  g_autoptr(GVariant) value = to_little_endian(stored);
  return unpack(value, error);
}

gboolean esp_face_model_save(const EspFaceModel *model, const char *path, GError **error) {
  g_autoptr(GBytes) bytes = esp_face_model_encode(model);
  return esp_files_write(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

EspFaceModel *esp_face_model_load(const char *path, GError **error) {
  g_autoptr(GBytes) bytes = esp_files_read(path, error);
  EspFaceModel *model = bytes != NULL ? esp_face_model_decode(bytes, error) : NULL;
  if (model == NULL)
    esp_files_prefix_read_error(error, path);
  return model;
}
