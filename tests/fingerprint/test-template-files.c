/* Templates in files, against records that are spelt out byte by byte. */
#include "errors.h"
#include "fingerprint/template-files.h"
#include "support.h"

#define MAGIC "464d5200 20323000 "
#define SIZES "012c 0190 00c5 00c5 " /* 300×400 at 197 to the centimetre */
#define MINUTIAE "4064 0032 40 50  80c8 015e e0 28 "
#define VIEW "00 00 3c 02 " MINUTIAE "0000 "
#define ISO MAGIC "0000002a 0000 " SIZES "01 00 " VIEW
#define ANSI_REST "00330502 0000 " SIZES "01 00 00 00 3c 02 4064 0032 2d 50  80c8 015e 9d 28 0000"
#define XYT "100 350 270 80\n200 50 135 40\n"

static const EspMinutia pair[] = {{100, 50, 90, 80, ESP_MINUTIA_ENDING},
                                  {200, 350, 315, 40, ESP_MINUTIA_BIFURCATION}};

static GByteArray *from_hex(const char *hex) {
  GByteArray *bytes = g_byte_array_new();
  for (; *hex != 0; hex++) {
    if (*hex == ' ')
      continue;
    const guint8 byte = g_ascii_xdigit_value(hex[0]) * 16 + g_ascii_xdigit_value(hex[1]);
    g_byte_array_append(bytes, &byte, 1);
    hex++;
  }
  return bytes;
}

static const char *write_record(const char *hex) {
  g_autoptr(GByteArray) bytes = from_hex(hex);
  return esp_test_write("finger.dat", bytes->data, bytes->len);
}

static EspTemplate *load(const char *path) {
  g_autoptr(GError) error = NULL;
  g_assert_true(esp_template_is_file(path));
  EspTemplate *self = esp_template_load(path, &error);
  g_assert_no_error(error);
  return self;
}

static void assert_pair(const char *path, gboolean has_kinds, float tolerance) {
  g_autoptr(EspTemplate) self = load(path);
  g_assert_cmpuint(self->count, ==, 2);
  g_assert_cmpuint(self->width, ==, 300);
  g_assert_cmpuint(self->height, ==, 400);
  for (guint i = 0; i < 2; i++) {
    g_assert_cmpint(self->minutiae[i].x, ==, pair[i].x);
    g_assert_cmpint(self->minutiae[i].y, ==, pair[i].y);
    g_assert_cmpfloat(ABS(self->minutiae[i].angle - pair[i].angle), <=, tolerance);
    g_assert_cmpuint(self->minutiae[i].quality, ==, pair[i].quality);
    g_assert_cmpint(self->minutiae[i].kind, ==, has_kinds ? pair[i].kind : ESP_MINUTIA_OTHER);
  }
}

static void assert_refused(const char *path, const char *cause) {
  g_autoptr(GError) error = NULL;
  g_assert_null(esp_template_load(path, &error));
  esp_assert_contains(error->message, path);
  esp_assert_contains(error->message, cause);
}

static void test_records(void) {
  static const char *const records[] = {
      ISO,
      ISO "0000 0000",
      MAGIC "00000030 0000" SIZES "01 00 00 00 3c 02" MINUTIAE "0006 0101 0006 abcd",
      MAGIC "00000036 0000" SIZES "03 00 00 00 10 00 0000" VIEW "00 20 20 00 0000",
      MAGIC "0000002a 0000 012c 0190 0000 0000 01 00" VIEW,
      /* 1000 dpi across, and 254 down */
      MAGIC
      "0000002a 0000 0258 00cb 018a 0064 01 00 00 00 3c 02 40c8 0019 40 50 8190 00b2 e0 28 0000",
  };
  for (gsize i = 0; i + 1 < G_N_ELEMENTS(records); i++)
    assert_pair(write_record(records[i]), TRUE, 0);
  assert_pair(write_record(MAGIC "002c" ANSI_REST), TRUE, 1);
  assert_pair(write_record(MAGIC "0000 00000030" ANSI_REST), TRUE, 1);

  g_autoptr(EspTemplate) scaled = load(write_record(records[G_N_ELEMENTS(records) - 1]));
  g_assert_cmpuint(scaled->width, ==, 300);
  g_assert_cmpuint(scaled->height, ==, 400);
  g_assert_cmpint(scaled->minutiae[1].x, ==, 200);
  g_assert_cmpint(scaled->minutiae[1].y, ==, 350);
}

static void test_bad_records(void) {
  static const char *const cases[][2] = {
      {MAGIC "0000002b 0000" SIZES "01 00" VIEW, "ends too soon"},
      {MAGIC "00000029 0000" SIZES "01 00" VIEW, "length"},
      {MAGIC "00000000 0000" SIZES "01 00" VIEW, "length"},
      {MAGIC "0000002a 0000" SIZES "02 00" VIEW, "length"},
      {MAGIC "0000002a 0000" SIZES "01 00 00 00 3c ff" MINUTIAE "0000", "length"},
      {MAGIC "0000002a 0000" SIZES "01 00 00 00 3c 02" MINUTIAE "ffff", "length"},
      {MAGIC "00000018 0000" SIZES "00 00", "no finger"},
      {MAGIC "00000030 0000" SIZES "02 00" VIEW "07 00 20 00 0000", "several fingers"},
      {MAGIC "0000002a 0000 012c 0190 0001 0001 01 00" VIEW, "resolution"},
      {"464d5200 30333000 0000002a", "another edition"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    const char *path = write_record(cases[i][0]);
    g_assert_true(esp_template_is_file(path));
    assert_refused(path, cases[i][1]);
  }
  g_autoptr(GByteArray) whole = from_hex(ISO);
  for (guint size = 4; size < whole->len; size++)
    assert_refused(esp_test_write("cut.iso", whole->data, size), "ends too soon");
  assert_refused(esp_test_write("empty.iso", "", 0), "empty");
  assert_refused(esp_test_path("absent.iso"), "No such file");
}

static void test_xyt(void) {
  assert_pair(esp_test_write("a.xyt", XYT, -1), FALSE, 0);
  assert_pair(
      esp_test_write("a.txt", "\xef\xbb\xbf# x y\r\n 100\t350 -90 80 \r\n\r200.2 50 135 40", -1),
      FALSE, 0);
  g_autoptr(EspTemplate) bare = load(esp_test_write("bare.xyt", "5 6 180\n", -1));
  g_assert_cmpfloat(bare->minutiae[0].angle, ==, 0);
  g_assert_cmpuint(bare->minutiae[0].quality, ==, 0);
  g_autoptr(EspTemplate) empty = load(esp_test_write("empty.xyt", "", 0));
  g_assert_cmpuint(empty->count, ==, 0);

  static const char *const lines[] = {"1 2",    "1 2 3 4 5", "1 2 nan", "1 2 3x",  "1,2,3",
                                      "-1 2 3", "1 1e9 3",   "1 2 400", "1 2 3 -1"};
  for (gsize i = 0; i < G_N_ELEMENTS(lines); i++) {
    g_autofree char *text = g_strconcat("1 2 3\r\n", lines[i], NULL);
    assert_refused(esp_test_write("bad.xyt", text, -1), "Line 2");
  }
  assert_refused(esp_test_write("prose.xyt", "Dear reader", -1), "neither");
}

static void test_is_file(void) {
  g_assert_false(esp_template_is_file(esp_test_write("image.iso", "P2 1 1 255 0", -1)));
  g_assert_false(esp_template_is_file(esp_test_write("notes.txt", "Dear reader", -1)));
  g_assert_false(esp_template_is_file(esp_test_write("empty.png", "", 0)));
  g_assert_false(esp_template_is_file(esp_test_path("absent.png")));
  g_assert_true(esp_template_is_file(esp_test_path("absent.FMR")));
}

static void test_saving(void) {
  g_autoptr(EspTemplate) self = esp_template_new(300, 400, 2);
  memcpy(self->minutiae, pair, sizeof pair);
  g_assert_true(esp_template_save(self, esp_test_path("a.xyt"), NULL));
  g_assert_true(esp_template_save(self, esp_test_path("a.IST"), NULL));
  gsize size = 0;
  g_autofree char *record = esp_test_read(esp_test_path("a.IST"), &size);
  g_autoptr(GByteArray) expected = from_hex(ISO);
  g_assert_cmpmem(record, size, expected->data, expected->len);

  g_autoptr(GError) error = NULL;
  g_assert_false(esp_template_save(self, esp_test_path("a.png"), &error));
  esp_assert_contains(error->message, ".xyt");
  g_clear_error(&error);
  self->minutiae[0].x = 16384;
  g_assert_false(esp_template_save(self, esp_test_path("a.xyt"), &error));
  g_assert_error(error, ESP_ERROR, ESP_ERROR_TOO_LARGE);
  g_autofree char *text = esp_test_read(esp_test_path("a.xyt"), &size);
  g_assert_cmpstr(text, ==, XYT);
}

/* Of three each of the qualities 1 to 100, those from 16 up make 255. */
static void test_many(void) {
  g_autoptr(EspTemplate) self = esp_template_new(400, 10, 300);
  for (int i = 0; i < 300; i++)
    self->minutiae[i] = (EspMinutia){i, 5, 359.9f, 1 + i * 7 % 100};
  static const char *const names[] = {"many.iso", "many.xyt"};
  for (gsize n = 0; n < G_N_ELEMENTS(names); n++) {
    g_assert_true(esp_template_save(self, esp_test_path(names[n]), NULL));
    g_autoptr(EspTemplate) best = load(esp_test_path(names[n]));
    g_assert_cmpuint(best->count, ==, 255);
    for (guint i = 0; i < best->count; i++) {
      g_assert_cmpuint(best->minutiae[i].quality, >=, 16);
      g_assert_cmpfloat(best->minutiae[i].angle, ==, 0);
      g_assert_true(i == 0 || best->minutiae[i].x > best->minutiae[i - 1].x);
    }
  }
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/template-files/records", test_records);
  g_test_add_func("/template-files/bad-records", test_bad_records);
  g_test_add_func("/template-files/xyt", test_xyt);
  g_test_add_func("/template-files/is-file", test_is_file);
  g_test_add_func("/template-files/saving", test_saving);
  g_test_add_func("/template-files/many", test_many);
  return g_test_run();
}
