/* The TIFF reader, against files that libtiff writes from known samples. */
#include <math.h>
#include <tiffio.h>

#include "errors.h"
#include "image/files.h"
#include "image/io.h"
#include "support.h"

enum {
  WIDTH = 21,
  HEIGHT = 19,
  TILE = 16,
  STRIP = 4
};

typedef struct {
  const char *name;
  guint bits;
  guint samples;
  guint photometric;
  guint format; /* 0 for unsigned */
  gboolean planar;
  gboolean tiled;
  guint orientation;
  const char *mode; /* of TIFFOpen(), if not "w" */
} Form;

static guint32 get_sample(const Form *form, guint x, guint y, guint channel) {
  const guint32 value = (x * 7919 + y * 104729 + channel * 611953) % (1U << MIN(form->bits, 16));
  if (form->format != SAMPLEFORMAT_IEEEFP)
    return value;
  const float number = (float)value - 1000.5f;
  guint32 word = 0;
  memcpy(&word, &number, sizeof word);
  return word;
}

static void pack(guint8 *row, gsize index, guint bits, guint32 value) {
  const guint16 half = (guint16)value;
  if (bits == 16)
    memcpy(row + 2 * index, &half, 2);
  else if (bits >= 32)
    memcpy(row + bits / 8 * index, &value, 4);
  else
    for (gsize k = 0, bit = index * bits; k < bits; k++, bit++)
      row[bit / 8] |= (value >> (bits - 1 - k) & 1) << (7 - bit % 8);
}

static void write_block(TIFF *tiff, const Form *form, guint left, guint top, guint16 plane) {
  const guint step = form->planar ? 1 : form->samples;
  const guint rows = form->tiled ? TILE : MIN(STRIP, HEIGHT - top);
  const guint count = (form->tiled ? TILE : WIDTH) * step;
  const gsize stride = (count * form->bits + 7) / 8;
  guint8 block[4096] = {0};
  for (guint y = 0; y < rows; y++)
    for (guint i = 0; i < count; i++)
      pack(block + y * stride, i, form->bits,
           get_sample(form, left + i / step, top + y, plane + i % step));
  const tmsize_t written = form->tiled
                               ? TIFFWriteTile(tiff, block, left, top, 0, plane)
                               : TIFFWriteEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane),
                                                       block, (tmsize_t)(stride * rows));
  g_assert_cmpint(written, >, 0);
}

static const char *write_form(const Form *form) {
  const char *path = esp_test_path("form.tif");
  TIFF *tiff = TIFFOpen(path, form->mode != NULL ? form->mode : "w");
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, WIDTH);
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, HEIGHT);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, form->bits);
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, form->samples);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, form->photometric);
  TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, MAX(form->format, SAMPLEFORMAT_UINT));
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG,
               form->planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
  TIFFSetField(tiff, TIFFTAG_ORIENTATION, MAX(form->orientation, 1));
  TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_LZW);
  TIFFSetField(tiff, form->tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP,
               form->tiled ? TILE : STRIP);
  if (form->tiled)
    TIFFSetField(tiff, TIFFTAG_TILEWIDTH, TILE);
  if (form->samples % 2 == 0 && form->photometric != PHOTOMETRIC_SEPARATED)
    TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, (guint16[]){EXTRASAMPLE_UNASSALPHA});
  if (form->photometric == PHOTOMETRIC_PALETTE) {
    guint16 rising[16];
    for (guint i = 0; i < 16; i++)
      rising[i] = i * 0x1111;
    TIFFSetField(tiff, TIFFTAG_COLORMAP, rising, rising, rising);
  }
  for (guint plane = 0; plane < (form->planar ? form->samples : 1); plane++)
    for (guint top = 0; top < HEIGHT; top += form->tiled ? TILE : STRIP)
      for (guint left = 0; left < WIDTH; left += form->tiled ? TILE : WIDTH)
        write_block(tiff, form, left, top, (guint16)plane);
  TIFFClose(tiff);
  return path;
}

static float expect(const Form *form, guint x, guint y, guint channel) {
  const guint32 sample = get_sample(form, x, y, channel);
  const guint maximum = (1U << MIN(form->bits, 16)) - 1;
  float number = 0.0f;
  memcpy(&number, &sample, sizeof number);
  if (form->format == SAMPLEFORMAT_IEEEFP)
    return number;
  return (float)(form->photometric == PHOTOMETRIC_MINISWHITE ? maximum - sample : sample) /
         (float)maximum;
}

static void test_form(gconstpointer data) {
  const Form *form = data;
  g_autoptr(EspImage) image = esp_test_load(write_form(form));
  g_autoptr(EspImage) expected = esp_image_new(WIDTH, HEIGHT, form->samples >= 3 ? 3 : 1);
  for (guint channel = 0; channel < expected->channels; channel++)
    for (guint i = 0; i < WIDTH * HEIGHT; i++)
      esp_image_plane(expected, channel)[i] = expect(form, i % WIDTH, i / WIDTH, channel);
  esp_assert_same_pixels(image, expected);
}

static void test_orientations(void) {
  /* The corner at which the first stored pixel belongs, by the tag's names in TIFF 6.0. */
  static const struct {
    gboolean right;
    gboolean bottom;
  } corners[] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}, {1, 0}, {1, 1}, {0, 1}};
  for (guint i = 0; i < 8; i++) {
    const Form form = {NULL, 16, 1, PHOTOMETRIC_MINISBLACK, .orientation = i + 1};
    g_autoptr(EspImage) image = esp_test_load(write_form(&form));
    g_assert_cmpuint(image->width, ==, i < 4 ? WIDTH : HEIGHT);
    /* The stored pixel (2, 1). */
    const guint across = i < 4 ? 2 : 1;
    const guint down = i < 4 ? 1 : 2;
    const guint x = corners[i].right ? image->width - 1 - across : across;
    const guint y = corners[i].bottom ? image->height - 1 - down : down;
    g_assert_cmpfloat(image->pixels[y * image->width + x], ==, expect(&form, 2, 1, 0));
  }
}

static void test_refusals(void) {
  static const Form forms[] = {
      {"colours", 16, 4, PHOTOMETRIC_SEPARATED},
      {"samples", 32, 1, PHOTOMETRIC_MINISBLACK, SAMPLEFORMAT_COMPLEXINT},
      {"below 0", 16, 1, PHOTOMETRIC_MINISWHITE, SAMPLEFORMAT_INT},
      {"channels", 8, 5, PHOTOMETRIC_MINISBLACK},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(forms); i++) {
    g_autoptr(GError) error = NULL;
    g_assert_null(esp_image_load(write_form(&forms[i]), &error));
    g_assert_error(error, ESP_ERROR, ESP_ERROR_FORMAT);
    esp_assert_contains(error->message, forms[i].name);
  }
}

/* A file of one row. */
static EspImage *load_row(const void *samples, guint width, const Form *form) {
  const char *path = esp_test_path("row.tif");
  TIFF *tiff = TIFFOpen(path, "w");
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, width);
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, 1);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, form->bits);
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, form->samples);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, form->photometric);
  TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, form->format);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(tiff, TIFFTAG_ORIENTATION, MAX(form->orientation, 1));
  if (form->photometric == PHOTOMETRIC_YCBCR)
    TIFFSetField(tiff, TIFFTAG_YCBCRSUBSAMPLING, 1, 1);
  g_assert_cmpint(TIFFWriteScanline(tiff, (void *)samples, 0, 0), ==, 1);
  TIFFClose(tiff);
  return esp_test_load(path);
}

static void test_wide_numbers(void) {
  const struct {
    guint bits;
    guint format;
    const void *samples;
    float expected[3];
  } cases[] = {
      {16, SAMPLEFORMAT_IEEEFP, (guint16[]){0xc100, 0x0001, 0x7c00}, {-2.5f, 0x1p-24f, 0}},
      {64, SAMPLEFORMAT_IEEEFP, (double[]){0.1, -1e300, NAN}, {0.1f, -G_MAXFLOAT, 0}},
      {8, SAMPLEFORMAT_INT, (gint8[]){-128, 0, 51}, {-128 / 255.0f, 0, 0.2f}},
      {16, SAMPLEFORMAT_INT, (gint16[]){7, -1000, 0}, {7 / 65535.0f, -1000 / 65535.0f, 0}},
      {32, SAMPLEFORMAT_UINT, (guint32[]){1, 131070, 0}, {1 / 65535.0f, 2, 0}},
      {64, SAMPLEFORMAT_INT, (gint64[]){1, 65535, 0}, {1 / 65535.0f, 1, 0}},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    const Form form = {NULL, cases[i].bits, 1, PHOTOMETRIC_MINISBLACK, cases[i].format};
    g_autoptr(EspImage) image = load_row(cases[i].samples, 3, &form);
    g_assert_cmpmem(image->pixels, 3 * sizeof(float), cases[i].expected, 3 * sizeof(float));
  }
}

/* Red and then black, stored from right to left. */
static void test_other_colours(void) {
  static const guint8 inks[] = {0, 0, 0, 255, 0, 255, 255, 0};
  static const guint8 video[] = {0, 128, 128, 76, 85, 255};
  static const float planes[] = {1, 0, 0, 0, 0, 0};
  Form form = {NULL, 8, 4, PHOTOMETRIC_SEPARATED, SAMPLEFORMAT_UINT, .orientation = 2};
  g_autoptr(EspImage) cmyk = load_row(inks, 2, &form);
  form.samples = 3;
  form.photometric = PHOTOMETRIC_YCBCR;
  g_autoptr(EspImage) ycbcr = load_row(video, 2, &form);
  for (gsize i = 0; i < G_N_ELEMENTS(planes); i++) {
    g_assert_cmpfloat(cmyk->pixels[i], ==, planes[i]);
    g_assert_cmpfloat_with_epsilon(ycbcr->pixels[i], planes[i], 1.5 / 255);
  }
}

/* One picture, as another program stored it in many ways. */
static void test_real_files(void) {
  const char *folder = esp_test_shared_data("formats/tiff");
  if (folder == NULL)
    return;
  g_autofree char *plain_path = g_build_filename(folder, "shapes_uncompressed.tif", NULL);
  g_autoptr(EspImage) plain = esp_test_load(plain_path);
  g_auto(GStrv) files = esp_files_list(folder, NULL);
  for (GStrv path = files; *path != NULL; path++) {
    g_autoptr(EspImage) image = esp_test_load(*path);
    if (strstr(*path, "shapes_") == NULL ||
        (strchr(*path, '#') != NULL && !g_str_has_suffix(*path, "#1")))
      continue;
    g_assert_cmpuint(esp_image_area(image) * image->channels, ==, esp_image_area(plain) * 3);
    double difference = 0.0;
    for (gsize i = 0; i < esp_image_area(plain) * 3; i++)
      difference += fabsf(image->pixels[i] - plain->pixels[i]);
    g_test_message("%s", *path);
    g_assert_cmpfloat(difference / (3.0 * esp_image_area(plain)), <, 0.02);
  }
}

int main(int argc, char **argv) {
  static const Form forms[] = {
      {"/tiff/grey-8", 8, 1, PHOTOMETRIC_MINISBLACK},
      {"/tiff/grey-12", 12, 1, PHOTOMETRIC_MINISBLACK},
      {"/tiff/grey-16-big-endian", 16, 1, PHOTOMETRIC_MINISBLACK, .mode = "wb"},
      {"/tiff/grey-32-whole", 32, 1, PHOTOMETRIC_MINISBLACK, SAMPLEFORMAT_INT},
      {"/tiff/grey-alpha", 8, 2, PHOTOMETRIC_MINISBLACK},
      {"/tiff/white-is-zero", 1, 1, PHOTOMETRIC_MINISWHITE},
      {"/tiff/palette", 4, 1, PHOTOMETRIC_PALETTE},
      {"/tiff/float", 32, 1, PHOTOMETRIC_MINISBLACK, SAMPLEFORMAT_IEEEFP, .mode = "wb"},
      {"/tiff/three-greys", 16, 3, PHOTOMETRIC_MINISBLACK},
      {"/tiff/rgb-tiled", 8, 3, PHOTOMETRIC_RGB, .tiled = TRUE},
      {"/tiff/rgba-planar", 8, 4, PHOTOMETRIC_RGB, .planar = TRUE},
      {"/tiff/bigtiff", 16, 3, PHOTOMETRIC_RGB, .planar = TRUE, .tiled = TRUE, .mode = "w8"},
  };
  esp_test_init(&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS(forms); i++)
    g_test_add_data_func(forms[i].name, &forms[i], test_form);
  g_test_add_func("/tiff/orientations", test_orientations);
  g_test_add_func("/tiff/wide-numbers", test_wide_numbers);
  g_test_add_func("/tiff/other-colours", test_other_colours);
  g_test_add_func("/tiff/refusals", test_refusals);
  g_test_add_func("/tiff/real-files", test_real_files);
  return g_test_run();
}
