/* WSQ, against NIST's codec and against a plain encoder that uses what NIST's does not. */
#include <math.h>

#include "errors.h"
#include "image/format.h"
#include "image/io.h"
#include "support.h"

#define SIDE 70 /* the plain encoder's greatest */
#define RESTART_INTERVAL 100

typedef struct {
  int lengths[2];
  double halves[2][3]; /* to be multiplied by √2 */
} Filters;

static const Filters odd_filters = {{5, 3}, {{0.75, 0.25, -0.125}, {0.5, -0.25}}};
static const Filters even_filters = {{2, 6}, {{0.5}, {-0.5, 0.0625, 0.0625}}};

typedef struct {
  int size[2];
  double at[SIDE][SIDE];
} Plane;

typedef struct {
  const Filters *filters;
  GByteArray *file;
  guint byte;
  guint bits;
  guint count;
} Encoder;

static void put(Encoder *encoder, guint32 value, guint size) {
  const guint32 big = GUINT32_TO_BE(value);
  g_byte_array_append(encoder->file, (const guint8 *)&big + 4 - size, size);
}

static void put_bits(Encoder *encoder, guint value, guint count) {
  while (count-- > 0) {
    encoder->byte = (encoder->byte << 1 | (value >> count & 1)) & 0xff;
    if (++encoder->bits % 8 == 0) {
      put(encoder, encoder->byte, 1);
      if (encoder->byte == 0xff)
        put(encoder, 0, 1);
    }
  }
}

static void pad(Encoder *encoder) {
  put_bits(encoder, 0xff, (8 - encoder->bits % 8) % 8);
}

/* The codes 0 to 4, of 3 bits, are a positive and a negative value of 8 bits, the same of 16 bits,
 * and a run of 16 bits. */
static void put_coefficient(Encoder *encoder, long value) {
  if (encoder->count > 0 && encoder->count % RESTART_INTERVAL == 0) {
    pad(encoder);
    put(encoder, 0xffb0 + (encoder->count / RESTART_INTERVAL - 1) % 8, 2);
  }
  encoder->count++;
  const gboolean wide = labs(value) > 255;
  put_bits(encoder, value == 0 ? 4 : 2 * wide + (value < 0), 3);
  put_bits(encoder, value == 0 ? 1 : labs(value), value == 0 || wide ? 16 : 8);
}

static int mirror(int i, int size, gboolean even) {
  while (size > 1 && (i < 0 || i >= size))
    i = i < 0 ? -i - even : 2 * size - 2 + even - i;
  return size > 1 ? i : 0;
}

/* Filters and halves each row, and swaps rows with columns. */
static Plane *analyse(const Plane *from, const Filters *filters, int high) {
  const int length = filters->lengths[high];
  const gboolean even = length % 2 == 0;
  Plane *to = g_new0(Plane, 1);
  to->size[0] = from->size[1];
  to->size[1] = (from->size[0] + !high) / 2;
  for (int y = 0; y < to->size[0]; y++) {
    for (int k = 0; k < to->size[1]; k++) {
      for (int tap = 0; tap < length; tap++) {
        const int out = MAX(tap, length - 1 - tap) - length / 2;
        const int sign = even && high && tap >= length / 2 ? -1 : 1;
        const int x = mirror(2 * k + (even || high) - length / 2 + tap, from->size[0], even);
        to->at[k][y] += sign * G_SQRT2 * filters->halves[high][out] * from->at[y][x];
      }
    }
  }
  return to;
}

/* `path` has the quarters that lead to the plane, from 0 for the top left to 3. */
static void put_bands(Encoder *encoder, const Plane *plane, const char *path) {
  const gsize depth = strlen(path);
  if (depth == 5 || (depth == 4 && !g_str_equal(path, "0000")) ||
      (depth == 2 && (path[0] != '0' || path[1] == '3'))) {
    for (int y = 0; y < plane->size[1]; y++)
      for (int x = 0; x < plane->size[0]; x++)
        put_coefficient(encoder, lround(plane->at[y][x] * 8));
    return;
  }
  const int last = depth > 0 ? path[depth - 1] - '0' : 0;
  for (int quarter = 0; quarter < 4; quarter++) {
    g_autofree Plane *half = analyse(plane, encoder->filters, (quarter ^ last) % 2);
    g_autofree Plane *band = analyse(half, encoder->filters, (quarter ^ last) / 2);
    g_autofree char *longer = g_strdup_printf("%s%d", path, quarter);
    put_bands(encoder, band, longer);
  }
}

static void put_tables(Encoder *encoder) {
  const Filters *filters = encoder->filters;
  put(encoder, 0xffa4, 2);
  put(encoder, 4 + 6 * ((filters->lengths[0] + 1) / 2 + (filters->lengths[1] + 1) / 2), 2);
  put(encoder, filters->lengths[0] << 8 | filters->lengths[1], 2);
  for (int high = 0; high < 2; high++) {
    for (int i = 0; i < (filters->lengths[high] + 1) / 2; i++) {
      put(encoder, (filters->halves[high][i] < 0) << 8 | 9, 2);
      put(encoder, lround(fabs(filters->halves[high][i]) * G_SQRT2 * 1e9), 4);
    }
  }
  put(encoder, 0xffa50185, 4);
  put(encoder, 1 << 16 | 5, 3); /* the middle of bins that are all 0.125 wide */
  for (int i = 0; i < 128; i++)
    put(encoder, 3 << 16 | 125, 3);
  static const guint8 codes[] = {0xff, 0xa6, 0, 24, 7, 0, 0, 5, [21] = 101, 102, 103, 104, 106};
  g_byte_array_append(encoder->file, codes, sizeof codes);
  put(encoder, 0xffa70004, 4);
  put(encoder, RESTART_INTERVAL, 2);
}

static GByteArray *encode(const EspImage *image, const Filters *filters) {
  Encoder encoder = {filters, g_byte_array_new()};
  put(&encoder, 0xffa0, 2);
  put(&encoder, 0xffa20011, 4);
  put(&encoder, 255, 2);
  put(&encoder, image->height << 16 | image->width, 4);
  put(&encoder, 128, 3); /* the mean */
  put(&encoder, 1, 3);   /* the scale */
  put(&encoder, 0, 3);
  put_tables(&encoder);
  put(&encoder, 0xffa30003, 4);
  put(&encoder, 7, 1);
  g_autofree Plane *plane = g_new0(Plane, 1);
  plane->size[0] = (int)image->width;
  plane->size[1] = (int)image->height;
  for (gsize i = 0; i < esp_image_area(image); i++)
    plane->at[i / image->width][i % image->width] = image->pixels[i] * 255 - 128;
  put_bands(&encoder, plane, "");
  pad(&encoder);
  put(&encoder, 0xffffa1, 3);
  return encoder.file;
}

/* The bins are so narrow that nothing is lost. */
static void test_round_trip(gconstpointer filters) {
  for (guint width = 1; width <= SIDE; width++) {
    g_autoptr(EspImage) image = esp_test_noise(width, 1 + width * 37 % SIDE, 1, 8, width);
    g_autoptr(GByteArray) file = encode(image, filters);
    g_autoptr(GError) error = NULL;
    g_autoptr(EspRaster) raster = esp_format_wsq.decode(file->data, file->len, &error);
    g_assert_no_error(error);
    g_autoptr(EspImage) decoded = esp_raster_to_image(raster);
    esp_assert_same_pixels(decoded, image);
    g_assert_cmpfloat(decoded->resolution.x, ==, 0);
  }
}

static void assert_like_reference(const char *path, const char *reference_path) {
  g_autoptr(EspImage) image = esp_test_load(path);
  g_autoptr(EspImage) reference = esp_test_load(reference_path);
  g_assert_cmpuint(image->width, ==, reference->width);
  g_assert_cmpuint(image->height, ==, reference->height);
  gsize unequal = 0;
  for (gsize i = 0; i < esp_image_area(image); i++) {
    g_assert_cmpfloat(fabsf(image->pixels[i] - reference->pixels[i]) * 255, <, 1.01);
    unequal += image->pixels[i] != reference->pixels[i];
  }
  g_assert_cmpuint(unequal, <=, esp_image_area(image) / 1000);
}

/* A crop of a synthetic print, which NBIS encoded; and wsq-sample.png, which NBIS made of that. */
static const char *sample(void) {
  return g_test_get_filename(G_TEST_DIST, "fuzz", "seeds", "wsq", "print.wsq", NULL);
}

static void test_sample(void) {
  assert_like_reference(sample(),
                        g_test_get_filename(G_TEST_DIST, "image", "wsq-sample.png", NULL));
  g_autoptr(EspImage) image = esp_test_load(sample());
  g_assert_cmpfloat(image->resolution.x, ==, 500);
  g_assert_cmpfloat(image->resolution.y, ==, 500);
  g_assert_cmpuint(esp_image_count_pixels(sample()), ==, esp_image_area(image));
}

static void test_real(void) {
  static const char *const names[] = {"standard-cmp00010", "standard-cmp00014",
                                      "other-taps-cmp00010"};
  const char *folder = esp_test_shared_data("formats/wsq");
  for (gsize i = 0; folder != NULL && i < G_N_ELEMENTS(names); i++) {
    g_autofree char *path = g_strdup_printf("%s/%s.wsq", folder, names[i]);
    g_autofree char *reference = g_strdup_printf("%s/%s.png", folder, names[i]);
    assert_like_reference(path, reference);
  }
}

static void test_cut(void) {
  gsize size = 0;
  g_autofree char *file = esp_test_read(sample(), &size);
  for (gsize length = 3; length < size; length++) {
    g_autoptr(GError) error = NULL;
    g_assert_null(esp_format_wsq.decode((const guint8 *)file, length, &error));
    esp_assert_contains(error->message, "ends too soon");
  }
}

static void test_damaged(void) {
  static const struct {
    const char *marker;
    guint offset;
    guint8 value;
    const char *cause;
  } cases[] = {
      {"\xff\xa4", 1, 0xc0, "no known kind"},
      {"\xff\xa4", 1, 0xa8, "is missing"},
      {"\xff\xa4", 4, 33, "impossible lengths"},
      {"\xff\xa4", 4, 8, "impossible lengths"},
      {"\xff\xa4", 4, 11, "too short"},
      {"\xff\xa5", 1, 0xa8, "is missing"},
      {"\xff\xa2", 1, 0xa8, "is missing"},
      {"\xff\xa2", 7, 40, "do not fit"},
      {"\xff\xa2", 6, 1, "do not fit"},
      {"\xff\xa6", 4, 8, "Huffman"},
      {"\xff\xa6", 5, 3, "Huffman"},
      {"\xff\xa3", 4, 5, "is missing"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    gsize size = 0;
    g_autofree char *file = esp_test_read(sample(), &size);
    guint8 *segment = memmem(file, size, cases[i].marker, 2);
    g_assert_nonnull(segment);
    segment[cases[i].offset] = cases[i].value;
    g_autoptr(GError) error = NULL;
    g_assert_null(esp_image_load(esp_test_write("bad.wsq", file, (gssize)size), &error));
    g_assert_error(error, ESP_ERROR, ESP_ERROR_FORMAT);
    esp_assert_contains(error->message, "bad.wsq");
    esp_assert_contains(error->message, cases[i].cause);
  }
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_data_func("/wsq/odd-filters", &odd_filters, test_round_trip);
  g_test_add_data_func("/wsq/even-filters", &even_filters, test_round_trip);
  g_test_add_func("/wsq/sample", test_sample);
  g_test_add_func("/wsq/real", test_real);
  g_test_add_func("/wsq/cut", test_cut);
  g_test_add_func("/wsq/damaged", test_damaged);
  return g_test_run();
}
