/* Reading JPEG 2000, through OpenJPEG. The encoder is in src/codec. */
#include <glib/gi18n-lib.h>
#include <math.h>
#include <openjpeg.h>
#include <string.h>

#include "errors.h"
#include "image/format.h"
#include "image/metadata.h"
#include "threads.h"

#define SIGNATURE "\0\0\0\x0cjP  \r\n\x87\n"
#define CODESTREAM_START "\xff\x4f\xff\x51"
#define INCHES_IN_A_METRE (100 * ESP_INCHES_IN_A_CENTIMETRE)
#define LEAST_TILE_BYTES 14
#define MOST_PADDING 16 /* bytes after the end marker, as DICOM and some cameras add */
#define PIXELS_PER_THREAD 65536

/* Offsets into a codestream, which starts with the segment that gives the sizes. */
enum {
  SIZES_END = 8,
  SIZES_ORIGIN = 16,
  SIZES_TILE = 24,
  SIZES_TILE_ORIGIN = 32,
  SIZES_COMPONENTS = 40,
  SIZES_BYTES = 42
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(opj_image_t, opj_image_destroy)

typedef struct {
  const guint8 *data; /* NULL for what is not there */
  gsize size;
} Span;

static guint64 read_number(const guint8 *data, guint bytes) {
  guint64 number = 0;
  for (guint i = 0; i < bytes; i++)
    number = number << 8 | data[i];
  return number;
}

/* The content of the first whole box of that type. */
static Span find_box(Span within, const char *type) {
  for (gsize at = 0; within.size - at >= 8;) {
    const guint8 *box = within.data + at;
    const gsize left = within.size - at;
    guint64 length = read_number(box, 4);
    const gsize head = length == 1 ? 16 : 8;
    if (length == 1 && left >= head)
      length = read_number(box + 8, 8);
    else if (length == 0)
      length = left;
    if (length < head || length > left)
      break;
    if (memcmp(box + 4, type, 4) == 0)
      return (Span){box + head, length - head};
    at += length;
  }
  return (Span){0};
}

/* That of the capture, or else the one for display: down and then across, to the metre. */
static EspResolution read_resolution(Span file) {
  const Span boxes = find_box(find_box(file, "jp2h"), "res ");
  Span box = find_box(boxes, "resc");
  if (box.data == NULL)
    box = find_box(boxes, "resd");
  if (box.size < 10)
    return (EspResolution){0};
  double dots[2];
  for (gsize axis = 0; axis < 2; axis++) {
    const double denominator = (double)read_number(box.data + 4 * axis + 2, 2);
    if (denominator == 0)
      return (EspResolution){0};
    dots[axis] = (double)read_number(box.data + 4 * axis, 2) / denominator *
                 pow(10, (gint8)box.data[8 + axis]);
  }
  EspResolution resolution = esp_resolution_new(dots[1], dots[0], INCHES_IN_A_METRE);
  /* 16 bits of a fraction seldom hit a whole number to the inch. */
  if (fabs(resolution.x - round(resolution.x)) < 2e-5 * resolution.x &&
      fabs(resolution.y - round(resolution.y)) < 2e-5 * resolution.y)
    resolution = (EspResolution){round(resolution.x), round(resolution.y)};
  return resolution;
}

static gboolean has_end_marker(Span stream) {
  for (gsize end = stream.size; end > SIZES_BYTES && stream.size - end <= MOST_PADDING; end--)
    if (stream.data[end - 2] == 0xff && stream.data[end - 1] == 0xd9)
      return TRUE;
  return FALSE;
}

static void set_damaged(const char *cause, GError **error) {
  g_set_error(error, ESP_ERROR, ESP_ERROR_FORMAT, _("The JPEG 2000 data is damaged (%s)"), cause);
}

static gboolean check_components(guint count, GError **error) {
  if (count < 1 || count > 4)
    g_set_error(
        error, ESP_ERROR, ESP_ERROR_FORMAT,
        g_dngettext(GETTEXT_PACKAGE,
                    "It has %u component; only grey and RGB, with or without alpha, can be read",
                    "It has %u components; only grey and RGB, with or without alpha, can be read",
                    count),
        count);
  return count >= 1 && count <= 4;
}

/* OpenJPEG allocates for every tile and component as soon as it reads the header, and takes a file
 * that ends between two tiles for whole. So this looks first. */
static gboolean check_codestream(Span stream, GError **error) {
  if (stream.data == NULL || !has_end_marker(stream)) {
    esp_format_set_truncated(error);
    return FALSE;
  }
  guint64 sides[2];
  double tiles = 1;
  for (gsize axis = 0; axis < 2; axis++) {
    const guint8 *at = stream.data + 4 * axis;
    const guint64 end = read_number(at + SIZES_END, 4);
    const guint64 covered = end - MIN(end, read_number(at + SIZES_TILE_ORIGIN, 4));
    sides[axis] = end - MIN(end, read_number(at + SIZES_ORIGIN, 4));
    tiles *= ceil((double)covered / (double)MAX(read_number(at + SIZES_TILE, 4), 1));
  }
  if (!esp_image_check_size(sides[0], sides[1], error) ||
      !check_components((guint)read_number(stream.data + SIZES_COMPONENTS, 2), error))
    return FALSE;
  if (tiles * LEAST_TILE_BYTES > (double)stream.size) {
    set_damaged(_("tiles are missing"), error);
    return FALSE;
  }
  return TRUE;
}

/* A file in memory, and OpenJPEG's first complaint about it, which may come from any thread. */
typedef struct {
  Span file;
  gsize at;
  char *complaint;
} Source;

static OPJ_SIZE_T read_source(void *buffer, OPJ_SIZE_T wanted, void *user_data) {
  Source *source = user_data;
  const gsize count = MIN(wanted, source->file.size - source->at);
  memcpy(buffer, source->file.data + source->at, count);
  source->at += count;
  return count > 0 ? count : (OPJ_SIZE_T)-1;
}

static OPJ_BOOL seek_source(OPJ_OFF_T offset, void *user_data) {
  Source *source = user_data;
  if (offset < 0 || (guint64)offset > source->file.size)
    return OPJ_FALSE;
  source->at = (gsize)offset;
  return OPJ_TRUE;
}

static OPJ_OFF_T skip_source(OPJ_OFF_T count, void *user_data) {
  const Source *source = user_data;
  return seek_source((OPJ_OFF_T)source->at + count, user_data) ? count : -1;
}

static void note_complaint(const char *message, void *user_data) {
  Source *source = user_data;
  char *copy = g_strstrip(g_utf8_make_valid(message, -1));
  if (!g_atomic_pointer_compare_and_exchange(&source->complaint, NULL, copy))
    g_free(copy);
}

static opj_stream_t *open_source(Source *source) {
  opj_stream_t *stream = opj_stream_create(MIN(source->file.size, 1 << 20), OPJ_TRUE);
  opj_stream_set_user_data(stream, source, NULL);
  opj_stream_set_user_data_length(stream, source->file.size);
  opj_stream_set_read_function(stream, read_source);
  opj_stream_set_seek_function(stream, seek_source);
  opj_stream_set_skip_function(stream, skip_source);
  return stream;
}

static gboolean is_irreversible(opj_codec_t *codec) {
  opj_codestream_info_v2_t *info = opj_get_cstr_info(codec);
  if (info == NULL)
    return FALSE;
  const opj_tccp_info_t *first = info->m_default_tile_info.tccp_info;
  const gboolean irreversible = first != NULL && first->qmfbid == 0;
  opj_destroy_cstr_info(&info);
  return irreversible;
}

static guint count_threads(Span stream) {
  const guint64 pixels =
      read_number(stream.data + SIZES_END, 4) * read_number(stream.data + SIZES_END + 4, 4);
  return (guint)MIN(pixels / PIXELS_PER_THREAD, esp_count_processors());
}

static opj_image_t *decompress(Span file, Span codestream, gboolean *lossy, GError **error) {
  Source source = {.file = file};
  opj_stream_t *stream = open_source(&source);
  opj_codec_t *codec =
      opj_create_decompress(codestream.data == file.data ? OPJ_CODEC_J2K : OPJ_CODEC_JP2);
  opj_set_error_handler(codec, note_complaint, &source);
  opj_dparameters_t parameters;
  opj_set_default_decoder_parameters(&parameters);
  g_autoptr(opj_image_t) image = NULL;
  gboolean ok = opj_setup_decoder(codec, &parameters) && opj_decoder_set_strict_mode(codec, TRUE);
  if (ok && count_threads(codestream) > 1)
    opj_codec_set_threads(codec, (int)count_threads(codestream));
  ok = ok && opj_read_header(stream, codec, &image);
  *lossy = ok && is_irreversible(codec);
  ok = ok && opj_decode(codec, stream, image) && opj_end_decompress(codec, stream);
  opj_destroy_codec(codec);
  opj_stream_destroy(stream);
  g_autofree char *complaint = source.complaint;
  if (ok)
    return g_steal_pointer(&image);
  set_damaged(complaint != NULL ? complaint : _("no cause is given"), error);
  return NULL;
}

/* The most bits of any component, or 0 for a picture that cannot be read. */
static guint check_picture(const opj_image_t *image, GError **error) {
  if (!check_components(image->numcomps, error))
    return 0;
  if (image->color_space == OPJ_CLRSPC_CMYK || image->color_space == OPJ_CLRSPC_EYCC) {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_FORMAT,
                        _("Its colours are CMYK or e-YCC; convert it to RGB"));
    return 0;
  }
  guint bits = 1;
  for (guint c = 0; c < image->numcomps; c++) {
    const opj_image_comp_t *component = &image->comps[c];
    if (component->data == NULL || component->w == 0 || component->h == 0 || component->prec == 0) {
      set_damaged(_("a component is empty"), error);
      return 0;
    }
    bits = MAX(bits, component->prec);
  }
  if (bits <= 16)
    return bits;
  g_set_error(error, ESP_ERROR, ESP_ERROR_FORMAT,
              g_dngettext(GETTEXT_PACKAGE, "Its samples have %u bit; at most 16 can be read",
                          "Its samples have %u bits; at most 16 can be read", bits),
              bits);
  return 0;
}

/* The sample that covers a position of the reference grid. */
static gsize locate(guint64 position, guint step, guint first, guint count) {
  const guint64 index = step == 1 ? position : position / step;
  return MIN(index - MIN(index, first), count - 1);
}

/* Signed samples are shifted to start at 0, fewer bits are stretched, and sparse ones repeated. */
static void copy_component(const opj_image_t *image, guint channel, EspRaster *raster) {
  const opj_image_comp_t *component = &image->comps[channel];
  const gint64 maximum = (1 << component->prec) - 1;
  const gint64 shift = component->sgnd ? (maximum + 1) / 2 : 0;
  gsize to = channel;
  for (guint64 y = 0; y < raster->height; y++) {
    const OPJ_INT32 *row =
        component->data +
        locate(image->y0 + y, component->dy, component->y0, component->h) * component->w;
    for (guint64 x = 0; x < raster->width; x++, to += raster->channels) {
      gint64 value = row[locate(image->x0 + x, component->dx, component->x0, component->w)] + shift;
      value = CLAMP(value, 0, maximum);
      if (maximum != raster->maximum)
        value = (value * raster->maximum + maximum / 2) / maximum;
      esp_raster_set(raster, to, (guint)value);
    }
  }
}

/* A bare codestream names no colours, but nobody thins out green and blue. */
static gboolean is_luma_and_chroma(const opj_image_t *image) {
  if (image->numcomps < 3)
    return FALSE;
  const opj_image_comp_t *parts = image->comps;
  return image->color_space == OPJ_CLRSPC_SYCC ||
         (image->color_space != OPJ_CLRSPC_SRGB &&
          parts[1].dx * parts[1].dy > parts[0].dx * parts[0].dy);
}

static void convert_to_rgb(EspRaster *raster) {
  const double middle = (raster->maximum + 1.0) / 2;
  for (gsize i = 0; i < esp_raster_area(raster) * raster->channels; i += raster->channels) {
    const double luma = esp_raster_get(raster, i);
    const double blue = esp_raster_get(raster, i + 1) - middle;
    const double red = esp_raster_get(raster, i + 2) - middle;
    const double rgb[] = {luma + 1.402 * red, luma - 0.344136 * blue - 0.714136 * red,
                          luma + 1.772 * blue};
    for (gsize c = 0; c < 3; c++)
      esp_raster_set(raster, i + c, (guint)lround(CLAMP(rgb[c], 0, raster->maximum)));
  }
}

static gboolean is_boxed(const guint8 *data, gsize size) {
  return size >= 12 && memcmp(data, SIGNATURE, 12) == 0;
}

static gboolean is_bare(const guint8 *data, gsize size) {
  return size >= 4 && memcmp(data, CODESTREAM_START, 4) == 0;
}

static EspRaster *decode(const guint8 *data, gsize size, GError **error) {
  const Span file = {data, size};
  const Span codestream = is_boxed(data, size) ? find_box(file, "jp2c") : file;
  if (!check_codestream(codestream, error))
    return NULL;
  gboolean lossy = FALSE;
  g_autoptr(opj_image_t) image = decompress(file, codestream, &lossy, error);
  const guint bits = image != NULL ? check_picture(image, error) : 0;
  if (bits == 0)
    return NULL;
  EspRaster *raster = esp_raster_new(image->x1 - image->x0, image->y1 - image->y0, image->numcomps,
                                     bits > 8 ? 16 : 8, error);
  if (raster == NULL)
    return NULL;
  raster->maximum = (1U << bits) - 1;
  raster->lossy = lossy;
  if (is_boxed(data, size))
    raster->resolution = read_resolution(file);
  for (guint c = 0; c < raster->channels; c++)
    copy_component(image, c, raster);
  if (is_luma_and_chroma(image))
    convert_to_rgb(raster);
  return raster;
}

const EspFormat esp_format_jp2 = {
    .name = "JPEG 2000",
    .extensions = {"jp2", "jpx", "jpf"},
    .deepest = 16,
    .has_ratio = TRUE,
    .alpha = TRUE,
    .holds = ESP_HOLDS_ANY_BITS,
    .on_device = TRUE,
    .recognise = is_boxed,
    .decode = decode,
};

const EspFormat esp_format_j2k = {
    .name = "JPEG 2000",
    .extensions = {"j2k", "j2c", "jpc"},
    .deepest = 16,
    .has_ratio = TRUE,
    .alpha = TRUE,
    .holds = ESP_HOLDS_ANY_BITS,
    .on_device = TRUE,
    .recognise = is_bare,
    .decode = decode,
};
