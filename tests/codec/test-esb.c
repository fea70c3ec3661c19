/* The bit-plane scan codec: round trips, damage, and files that an earlier build wrote. */
#include <zlib.h>

#include "codec/esb.h"
#include "errors.h"
#include "image/esb/layout.h"
#include "image/format.h"
#include "image/mask.h"
#include "random.h"
#include "support.h"

#define CASES 400

static EspRunner *runner;

typedef enum {
  CONTENT_FLAT,
  CONTENT_NOISE,
  CONTENT_EXTREMES,
  CONTENT_SHADES,
  CONTENT_MASK,
  CONTENT_LABELS,
  CONTENT_COUNT,
} Content;

/* The sample files hold what this gives, so it must stay as it is. */
static guint paint(Content content, guint x, guint y, guint channel, guint maximum, guint64 seed) {
  const guint64 noise = esp_hash_scramble((((seed << 20) + y) << 24) + (guint64)x * 4 + channel);
  const guint cell = (x + y / 3) / 23 + y / 17 * 101;
  const int dx = (int)((x + y / 3) % 23) - 11;
  const int dy = (int)(y % 17) - 8;
  const gboolean in_disc = dx * dx + dy * dy < (int)(esp_hash_scramble(seed + cell) % 110);
  switch (content) {
  case CONTENT_FLAT:
    return (guint)(esp_hash_scramble(seed + channel) % (maximum + 1));
  case CONTENT_NOISE:
    return (guint)(noise % (maximum + 1));
  case CONTENT_EXTREMES:
    return noise % 3 == 0 ? (guint)(noise >> 32) % (maximum + 1)
                          : (guint)(noise >> 8) % 2 * maximum;
  case CONTENT_SHADES:
    return (guint)(((x * (channel + 2) + y * y / 9 + in_disc * 40) * (maximum / 300 + 1) +
                    noise % (maximum / 64 + 2)) %
                   (maximum + 1));
  case CONTENT_MASK:
    return in_disc * maximum;
  default:
    return in_disc ? (cell * 257 + channel + 1) % (maximum + 1) : 0;
  }
}

static void fill(EspRaster *raster, Content content, guint64 seed) {
  gsize index = 0;
  for (guint y = 0; y < raster->height; y++)
    for (guint x = 0; x < raster->width; x++)
      for (guint c = 0; c < raster->channels; c++)
        esp_raster_set(raster, index++, paint(content, x, y, c, raster->maximum, seed));
}

static EspRaster *make_raster(guint width, guint height, guint channels, guint depth,
                              Content content) {
  EspRaster *raster = esp_raster_new(width, height, channels, depth, NULL);
  fill(raster, content, 1);
  return raster;
}

static void add_palette(EspRaster *raster, guint scale) {
  raster->palette = g_new(EspPaletteEntry, raster->maximum + 1);
  for (guint i = 0; i <= raster->maximum; i++)
    for (guint c = 0; c < 4; c++)
      raster->palette[i].rgba[c] = (guint16)(esp_hash_scramble(4 * i + c) % 256 * scale);
}

static GBytes *encode(const EspRaster *raster) {
  g_autoptr(GError) error = NULL;
  GBytes *file = esp_esb_encode(runner, raster, NULL, &error);
  g_assert_no_error(error);
  return file;
}

static void assert_holds(const void *data, gsize size, const EspRaster *expected) {
  g_assert_true(esp_format_for_content(data, size) == &esp_format_esb);
  g_autoptr(GError) error = NULL;
  g_autoptr(EspRaster) actual = esp_format_esb.decode(data, size, &error);
  g_assert_no_error(error);
  g_assert_cmpuint(actual->width, ==, expected->width);
  g_assert_cmpuint(actual->height, ==, expected->height);
  g_assert_cmpuint(actual->channels, ==, expected->channels);
  g_assert_cmpuint(actual->depth, ==, expected->depth);
  g_assert_cmpuint(actual->maximum, ==, expected->maximum);
  g_assert_cmpfloat(actual->resolution.x, ==, expected->resolution.x);
  g_assert_cmpfloat(actual->resolution.y, ==, expected->resolution.y);
  const gsize palette = (expected->maximum + 1) * sizeof(EspPaletteEntry);
  g_assert_cmpmem(actual->palette, actual->palette != NULL ? palette : 0, expected->palette,
                  expected->palette != NULL ? palette : 0);
  const gsize samples = esp_raster_row_bytes(expected) * expected->height;
  g_assert_cmpmem(actual->samples, samples, expected->samples, samples);
}

/* Returns the file's size. */
static gsize round_trip(const EspRaster *raster) {
  g_autoptr(GBytes) file = encode(raster);
  assert_holds(g_bytes_get_data(file, NULL), g_bytes_get_size(file), raster);
  return g_bytes_get_size(file);
}

static void test_random_rasters(void) {
  for (guint64 seed = 0; seed < CASES; seed++) {
    EspRandom random = {seed};
    const guint width = 1 + esp_random_below(&random, seed % 5 == 0 ? 3 : 70);
    const guint height = 1 + esp_random_below(&random, seed % 7 == 0 ? 3 : 70);
    const guint channels = 1 + esp_random_below(&random, 4);
    const guint depth = 8 << esp_random_below(&random, 2);
    g_autoptr(EspRaster) raster = esp_raster_new(width, height, channels, depth, NULL);
    if (esp_random_chance(&random, 0.4))
      raster->maximum = 1 + esp_random_below(&random, raster->maximum >> seed % 8);
    if (channels == 1 && esp_random_chance(&random, 0.3))
      add_palette(raster, seed % 2 ? 257 : 251);
    if (esp_random_chance(&random, 0.3))
      raster->resolution = (EspResolution){500, 1 + 600 * esp_random_unit(&random)};
    fill(raster, esp_random_below(&random, CONTENT_COUNT), seed);
    round_trip(raster);
  }
}

/* A lone pixel has no transitions, which must not pass for an empty plane; a corner tile can be
 * one. */
static void test_sizes(void) {
  static const struct {
    guint width, height, channels, depth;
    Content content;
  } cases[] = {
      {1, 1, 1, 8, CONTENT_FLAT},          {1, 1, 4, 16, CONTENT_NOISE},
      {513, 513, 3, 8, CONTENT_SHADES},    {2049, 2049, 1, 8, CONTENT_MASK},
      {2100, 1100, 1, 16, CONTENT_LABELS}, {1, 40000, 2, 8, CONTENT_SHADES},
      {300000, 1, 1, 8, CONTENT_MASK},     {300, 300, 1, 16, CONTENT_NOISE},
      {300, 300, 4, 16, CONTENT_NOISE},    {2048, 4100, 1, 8, CONTENT_FLAT},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(EspRaster) raster = make_raster(cases[i].width, cases[i].height, cases[i].channels,
                                              cases[i].depth, cases[i].content);
    esp_raster_set(raster, esp_raster_area(raster) * raster->channels - 1, raster->maximum);
    const gsize raw = esp_raster_row_bytes(raster) * raster->height;
    g_assert_cmpuint(round_trip(raster), <, raw + raw / 20 + 32);
  }
}

static EspEsbScan read_scan(const EspRaster *raster, guint plane) {
  g_autoptr(GBytes) bytes = encode(raster);
  g_auto(EspEsbFile) file = {0};
  g_assert_true(esp_esb_split(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), &file, NULL));
  g_auto(EspEsbTile) tile = esp_esb_place_tile(&file.layout, 0);
  esp_esb_tile_allocate(&tile);
  EspEsbCoder coder = esp_esb_start_reading(file.tiles[0].data, file.tiles[0].size);
  g_assert_true(esp_esb_tile_code(&tile, &coder));
  return tile.channels[0].scans[plane];
}

static void test_scans_follow_counts(void) {
  static const struct {
    int x, y; /* across the stripes */
    EspEsbScan scan;
  } cases[] = {{3, -1, ESP_ESB_SCAN_ROWS},
               {3, 1, ESP_ESB_SCAN_ROWS_MIRRORED},
               {-1, 3, ESP_ESB_SCAN_COLUMNS},
               {1, 3, ESP_ESB_SCAN_COLUMNS_MIRRORED}};
  g_autoptr(EspRaster) raster = make_raster(500, 500, 1, 8, CONTENT_NOISE);
  g_assert_cmpint(read_scan(raster, 0), ==, ESP_ESB_SCAN_NOISE);
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    for (int p = 0; p < 500 * 500; p++)
      esp_raster_set(raster, p, (500 + p % 500 * cases[i].x + p / 500 * cases[i].y) / 20 % 2);
    g_assert_cmpint(read_scan(raster, 0), ==, cases[i].scan);
    round_trip(raster);
  }
  for (guint p = 0; p < 500 * 500; p++)
    esp_raster_set(raster, p, (p % 500 + p / 500) % 256);
  g_assert_cmpint(read_scan(raster, 7), ==, ESP_ESB_SCAN_EMPTY);
}

static void assert_refused(const guint8 *data, gsize size, const char *part) {
  g_autofree guint8 *exact = g_memdup2(data, size);
  g_autoptr(GError) error = NULL;
  g_assert_null(esp_format_esb.decode(exact, size, &error));
  esp_assert_contains(error->message, part);
}

static void test_damage(void) {
  for (Content content = CONTENT_SHADES; content < CONTENT_COUNT; content++) {
    g_autoptr(EspRaster) raster =
        make_raster(31, 23, content == CONTENT_SHADES ? 3 : 1, 8, content);
    raster->resolution = (EspResolution){300, 72};
    if (content == CONTENT_LABELS)
      add_palette(raster, 257);
    g_autoptr(GByteArray) file = g_bytes_unref_to_array(encode(raster));
    for (guint size = ESP_ESB_MAGIC_SIZE; size < file->len; size++)
      assert_refused(file->data, size, "ends too soon");
    for (guint bit = 0; bit < 8 * file->len; bit++) {
      file->data[bit / 8] ^= 1 << bit % 8;
      assert_refused(file->data, file->len, bit / 8 == ESP_ESB_MAGIC_SIZE ? "version" : "");
      file->data[bit / 8] ^= 1 << bit % 8;
    }
    g_byte_array_append(file, (const guint8[]){0}, 1);
    assert_refused(file->data, file->len, "damaged");
  }
}

static void assert_forgery_refused(const char *body, gsize size, const char *part) {
  g_autoptr(GByteArray) file = g_byte_array_new();
  g_byte_array_append(file, (const guint8 *)ESP_ESB_MAGIC "\1", ESP_ESB_MAGIC_SIZE + 1);
  g_byte_array_append(file, (const guint8 *)body, (guint)size);
  const guint32 checksum = GUINT32_TO_LE((guint32)crc32_z(0, file->data, file->len));
  g_byte_array_append(file, (const guint8 *)&checksum, sizeof checksum);
  assert_refused(file->data, file->len, part);
}

#define REFUSED(body, part) assert_forgery_refused(body, sizeof(body) - 1, part)

/* With a checksum that is right. Each starts at the flags. */
static void test_forgeries(void) {
  REFUSED("\x40\x00\x01\x00\x00\x01\x01", "no pixels");
  REFUSED("\x40\xff\xff\xff\x7f\xff\xff\xff\x7f", "over the limit");
  REFUSED("\x48\x01\x01\x03\x00\x04\x01\x01", "damaged");         /* a key above the maximum */
  REFUSED("\x48\x01\x01\x00\x00\x00\x01\x01", "damaged");         /* a maximum of 0 */
  REFUSED("\x50\x01\x01\x00\x00\x00\x00\x01\x01", "damaged");     /* a resolution of 0 */
  REFUSED("\x40\x01\x01\x01\x00\x01\x01\x00", "damaged");         /* scan 7 */
  REFUSED("\x40\x01\x01\x00\x00\x02\x01\x01", "damaged");         /* a byte to spare */
  REFUSED("\x40\x80\x10\x80\x10\x01\x00\x01\x01\xd0", "damaged"); /* 2048² of noise in a byte */
}

static void test_refusals(void) {
  g_autoptr(GError) error = NULL;
  g_autoptr(EspRaster) floats = esp_raster_new(3, 3, 1, 32, NULL);
  g_assert_null(esp_esb_encode(runner, floats, NULL, &error));
  esp_assert_contains(error->message, "floats");
  g_clear_error(&error);

  g_autoptr(EspRaster) raster = make_raster(40, 40, 1, 8, CONTENT_MASK);
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_cancellable_cancel(cancellable);
  g_assert_null(esp_esb_encode(runner, raster, cancellable, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_clear_error(&error);

  raster->maximum = 3;
  g_assert_null(esp_esb_encode(runner, raster, NULL, &error));
  g_assert_error(error, ESP_ERROR, ESP_ERROR_DATA);
}

/* These files are the fuzzer's seeds too. They must never be written again. */
static void test_version_1(void) {
  static const struct {
    const char *name;
    guint channels, depth;
    Content content;
  } samples[] = {{"mask.esb", 1, 8, CONTENT_MASK},
                 {"colour.esb", 3, 8, CONTENT_SHADES},
                 {"labels-16.esb", 1, 16, CONTENT_LABELS},
                 {"grey-16.esb", 1, 16, CONTENT_SHADES},
                 {"palette.esb", 1, 8, CONTENT_LABELS}};
  for (gsize i = 0; i < G_N_ELEMENTS(samples); i++) {
    const guint width = samples[i].content == CONTENT_SHADES ? 37 : 151;
    g_autoptr(EspRaster) truth =
        make_raster(width, width - 8, samples[i].channels, samples[i].depth, samples[i].content);
    if (g_str_equal(samples[i].name, "palette.esb")) {
      add_palette(truth, 257);
      truth->resolution = (EspResolution){500, 72.5};
    }
    const char *path =
        g_test_get_filename(G_TEST_DIST, "fuzz", "seeds", "esb", samples[i].name, NULL);
    gsize size = 0;
    g_autofree char *file = esp_test_read(path, &size);
    assert_holds(file, size, truth);
  }
}

static EspImage *load_mask(const char *name, GBytes *file, char **reading) {
  const char *path =
      esp_test_write(name, g_bytes_get_data(file, NULL), (gssize)g_bytes_get_size(file));
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) masks = esp_masks_load((const char *[]){path, NULL}, reading, &error);
  g_assert_no_error(error);
  return esp_image_ref(masks->pdata[0]);
}

/* Black and white, class numbers, colours, palette indices, and numbers of 16 bits. */
static void test_loads_as_mask(void) {
  for (guint kind = 0; kind < 5; kind++) {
    g_autoptr(EspRaster) raster = make_raster(90, 60, kind == 2 ? 3 : 1, kind == 4 ? 16 : 8,
                                              kind == 0 ? CONTENT_MASK : CONTENT_LABELS);
    for (gsize i = 0; kind > 0 && i < esp_raster_area(raster) * raster->channels; i++)
      esp_raster_set(raster, i, esp_raster_get(raster, i) % 3 * (kind == 2 ? 127 : 1));
    if (kind == 3) {
      add_palette(raster, 257);
      for (guint i = 0; i <= raster->maximum; i++)
        raster->palette[i].rgba[3] = G_MAXUINT16;
    }
    g_autoptr(GBytes) png = esp_format_png.encode(raster, 0, NULL);
    g_autoptr(GBytes) esb = encode(raster);
    g_autofree char *png_reading = NULL;
    g_autofree char *esb_reading = NULL;
    g_autoptr(EspImage) expected = load_mask("a.png", png, &png_reading);
    g_autoptr(EspImage) actual = load_mask("a.esb", esb, &esb_reading);
    g_assert_cmpuint(actual->classes, ==, expected->classes);
    g_assert_cmpstr(esb_reading, ==, png_reading);
    esp_assert_same_pixels(actual, expected);
  }
}

static gsize measure_folder(const char *folder) {
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  gsize size = 0;
  for (const char *name = g_dir_read_name(dir); name != NULL; name = g_dir_read_name(dir)) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(EspRaster) raster = esp_format_read(path, NULL);
    g_assert_nonnull(raster);
    size += round_trip(raster);
  }
  return size;
}

/* The bytes of JBIG-KIT's files for the masks, and of the photos' own PNG files. */
static void test_real_sizes(void) {
  static const struct {
    const char *folder;
    gsize peer;
  } sets[] = {{"segment/cracks/test/masks", 8824},
              {"segment/nuclei/test/masks", 13700},
              {"segment/membranes/test/masks", 12207},
              {"photos", 1848954}};
  for (gsize i = 0; i < G_N_ELEMENTS(sets); i++) {
    const char *folder = esp_test_shared_data(sets[i].folder);
    if (folder == NULL)
      return;
    g_assert_cmpuint(measure_folder(folder), <=, sets[i].peer);
  }
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/random-rasters", test_random_rasters);
  g_test_add_func("/sizes", test_sizes);
  g_test_add_func("/scans-follow-counts", test_scans_follow_counts);
  g_test_add_func("/damage", test_damage);
  g_test_add_func("/forgeries", test_forgeries);
  g_test_add_func("/refusals", test_refusals);
  g_test_add_func("/version-1", test_version_1);
  g_test_add_func("/loads-as-mask", test_loads_as_mask);
  g_test_add_func("/real-sizes", test_real_sizes);
  g_autoptr(EspRunner) owned = esp_test_runner();
  runner = owned;
  return g_test_run();
}
