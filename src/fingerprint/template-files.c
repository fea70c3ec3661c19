#include "fingerprint/template-files.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <math.h>
#include <string.h>

#include "errors.h"
#include "image/files.h"
#include "image/format.h"

#define LARGEST_FILE (1 << 20)
#define LONGEST_LINE 200
#define PIXELS_PER_CM 197 /* 500 dpi, as a record rounds it */
#define LEAST_PIXELS_PER_CM 39
#define ISO_HEADER 24
#define ANSI_HEADER 26
#define VIEW_HEADER 4
#define MINUTIA_BYTES 6

static const guint8 magic[8] = {'F', 'M', 'R', 0, ' ', '2', '0', 0};

G_GNUC_PRINTF(2, 3) static gboolean fail(GError **error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_propagate_error(error, g_error_new_valist(ESP_ERROR, ESP_ERROR_FORMAT, format, arguments));
  va_end(arguments);
  return FALSE;
}

static gboolean is_in_reach(double x, double y) {
  return x >= 0 && y >= 0 && x <= ESP_TEMPLATE_FILE_REACH && y <= ESP_TEMPLATE_FILE_REACH;
}

/* An angle in whole steps, of which a full turn has `steps`. */
static guint to_steps(float degrees, int steps) {
  return (guint)(lround(fmod(degrees, 360) * steps / 360) + steps) % steps;
}

/* A template of the best minutiae that a record has room for, in their own order. Its size grows to
 * hold them all. */
static EspTemplate *keep_best(guint width, guint height, const EspMinutia *minutiae, guint count) {
  guint tally[101] = {0};
  for (guint i = 0; i < count; i++)
    tally[MIN(minutiae[i].quality, 100)]++;
  guint least = 100;
  guint room = ESP_TEMPLATE_FILE_MINUTIAE; /* for those of the least quality */
  for (; least > 0 && tally[least] < room; least--)
    room -= tally[least];

  EspTemplate *self = esp_template_new(width, height, MIN(count, ESP_TEMPLATE_FILE_MINUTIAE));
  for (guint i = 0, kept = 0; i < count; i++) {
    const guint quality = MIN(minutiae[i].quality, 100);
    if (quality < least || (quality == least && room == 0))
      continue;
    room -= quality == least;
    self->minutiae[kept++] = minutiae[i];
    self->width = MAX(self->width, (guint)minutiae[i].x + 1);
    self->height = MAX(self->height, (guint)minutiae[i].y + 1);
  }
  return self;
}

/* Returns how many numbers a line has, or -1 if it has more than four or anything else. */
static int read_numbers(const char *line, gsize length, double numbers[4]) {
  if (length > LONGEST_LINE || memchr(line, 0, length) != NULL)
    return -1;
  g_autofree char *text = g_strndup(line, length);
  int count = 0;
  for (char *next = g_strstrip(text); *next != 0; count++) {
    if (count == 4)
      return -1;
    const char *start = next;
    numbers[count] = g_ascii_strtod(start, &next);
    if (next == start || !isfinite(numbers[count]) || (*next != 0 && !g_ascii_isspace(*next)))
      return -1;
  }
  return count;
}

/* Leaves y pointing up. */
static gboolean read_xyt_lines(const char *text, gsize size, GArray *minutiae, GError **error) {
  gsize at = size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
  for (guint line = 1; at < size; line++) {
    gsize end = at;
    while (end < size && text[end] != '\n' && text[end] != '\r')
      end++;
    double numbers[4] = {0};
    const int count = text[at] == '#' ? 0 : read_numbers(text + at, end - at, numbers);
    at = end + (end + 1 < size && text[end] == '\r' && text[end + 1] == '\n' ? 2 : 1);
    if (count == 0)
      continue;
    if (count < 3 && minutiae->len == 0)
      return fail(error, _("It is neither an ISO 19794-2 record nor an .xyt file, whose lines "
                           "have x, y, an angle and perhaps a quality"));
    if (count < 3)
      return fail(error, _("Line %u must have x, y, an angle and perhaps a quality"), line);
    if (!is_in_reach(numbers[0], numbers[1]) || fabs(numbers[2]) > 360 || numbers[3] < 0)
      return fail(error,
                  _("Line %u is out of range: x and y go from 0 to %d, angles from -360 to 360, "
                    "and qualities from 0 up"),
                  line, ESP_TEMPLATE_FILE_REACH);
    const EspMinutia minutia = {(int)lround(numbers[0]), (int)lround(numbers[1]),
                                fmodf((float)(numbers[2] + 540), 360),
                                (guint)lround(MIN(numbers[3], 100))};
    g_array_append_val(minutiae, minutia);
  }
  return TRUE;
}

static EspTemplate *decode_xyt(const char *text, gsize size, GError **error) {
  g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(EspMinutia));
  if (!read_xyt_lines(text, size, list, error))
    return NULL;
  if (list->len == 0)
    return esp_template_new(1, 1, 0);
  /* The file does not give the image's size, so take equal margins on opposite sides. */
  EspMinutia *minutiae = &g_array_index(list, EspMinutia, 0);
  EspMinutia low = minutiae[0];
  EspMinutia high = minutiae[0];
  for (guint i = 1; i < list->len; i++) {
    low = (EspMinutia){MIN(low.x, minutiae[i].x), MIN(low.y, minutiae[i].y)};
    high = (EspMinutia){MAX(high.x, minutiae[i].x), MAX(high.y, minutiae[i].y)};
  }
  const int height = low.y + high.y;
  for (guint i = 0; i < list->len; i++)
    minutiae[i].y = height - minutiae[i].y;
  return keep_best(low.x + high.x, height, minutiae, list->len);
}

static GBytes *encode_xyt(const EspTemplate *self) {
  guint height = self->height;
  for (guint i = 0; i < self->count; i++)
    height = MAX(height, (guint)self->minutiae[i].y);
  height = MIN(height, ESP_TEMPLATE_FILE_REACH);
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < self->count; i++) {
    const EspMinutia *minutia = &self->minutiae[i];
    g_string_append_printf(text, "%d %u %u %u\n", minutia->x, height - minutia->y,
                           to_steps(minutia->angle + 180, 360), MIN(minutia->quality, 100));
  }
  return g_string_free_to_bytes(text);
}

static guint get_16(const guint8 *bytes) {
  return bytes[0] << 8 | bytes[1];
}

static guint32 get_32(const guint8 *bytes) {
  return get_16(bytes) << 16 | get_16(bytes + 2);
}

static gboolean is_record(const guint8 *data, gsize size) {
  return size >= 4 && memcmp(data, magic, 4) == 0;
}

/* In both standards the header ends with the width, the height, two resolutions, the count of views
 * and a spare byte. */
typedef struct {
  gsize header;
  gsize length;
  guint steps; /* of an angle, in a full turn */
} Record;

/* ISO and ANSI begin alike. Then ISO gives the length in 4 bytes, and ANSI in 2, or in 4 after 2
 * zeros. No ISO record that we take is so long that its first 2 could be ANSI's. */
static gboolean measure_record(const guint8 *data, gsize size, Record *record, GError **error) {
  if (size >= sizeof magic && memcmp(data, magic, sizeof magic) != 0)
    return fail(error, _("The record is of another edition; export it as ISO 19794-2:2005 or as "
                         "ANSI 378-2004"));
  if (size < ISO_HEADER) {
    esp_format_set_truncated(error);
    return FALSE;
  }
  if (get_16(data + 8) >= ANSI_HEADER)
    *record = (Record){ANSI_HEADER, get_16(data + 8), 180};
  else if (get_32(data + 8) < ISO_HEADER && get_32(data + 10) == size)
    *record = (Record){ANSI_HEADER + 4, size, 180};
  else
    *record = (Record){ISO_HEADER, get_32(data + 8), 256};
  if (record->length > size) {
    esp_format_set_truncated(error);
    return FALSE;
  }
  return record->length >= record->header ||
         fail(error, _("The record's length does not fit its content; export it again"));
}

/* A view is the finger's position, a byte that we do not need, its quality, the count of its
 * minutiae, these, and extended data after their length. Returns the view of the best quality. */
static const guint8 *choose_view(const guint8 *data, const Record *record, GError **error) {
  const guint8 *best = NULL;
  guint left = data[record->header - 2];
  if (left == 0) {
    fail(error, _("The record holds no finger"));
    return NULL;
  }
  gsize at = record->header;
  for (; left > 0 && at + VIEW_HEADER <= record->length; left--) {
    const guint8 *view = data + at;
    at += VIEW_HEADER + view[3] * MINUTIA_BYTES + 2;
    if (at > record->length)
      break;
    at += get_16(data + at - 2);
    if (best != NULL && view[0] != best[0]) {
      fail(error, _("The record holds several fingers; export one finger to a file"));
      return NULL;
    }
    if (best == NULL || view[2] > best[2])
      best = view;
  }
  if (left == 0 && at == record->length)
    return best;
  fail(error, _("The record's length does not fit its content; export it again"));
  return NULL;
}

/* 500 dpi is 196.85 to the centimetre, and writers round either way. Some leave it at 0. */
static double scale_for(guint per_cm) {
  if (per_cm == 0 || per_cm == PIXELS_PER_CM || per_cm == PIXELS_PER_CM - 1)
    return 1;
  return ESP_PRINT_DPI / 2.54 / per_cm;
}

static EspTemplate *decode_record(const guint8 *data, gsize size, GError **error) {
  Record record = {ISO_HEADER, 0, 256};
  if (!measure_record(data, size, &record, error))
    return NULL;
  const guint8 *view = choose_view(data, &record, error);
  if (view == NULL)
    return NULL;
  const guint8 *sizes = data + record.header - 10;
  const double across = scale_for(get_16(sizes + 4));
  const double down = scale_for(get_16(sizes + 6));
  if (MAX(across, down) > scale_for(LEAST_PIXELS_PER_CM)) {
    fail(error, _("The record's resolution is below 100 dpi; export it again"));
    return NULL;
  }
  EspMinutia minutiae[ESP_TEMPLATE_FILE_MINUTIAE];
  for (guint i = 0; i < view[3]; i++) {
    const guint8 *bytes = view + VIEW_HEADER + i * MINUTIA_BYTES;
    const guint kind = bytes[0] >> 6;
    minutiae[i] = (EspMinutia){
        .x = (int)lround((get_16(bytes) & ESP_TEMPLATE_FILE_REACH) * across),
        .y = (int)lround((get_16(bytes + 2) & ESP_TEMPLATE_FILE_REACH) * down),
        .angle = (float)(bytes[4] % record.steps) * 360 / record.steps,
        .quality = bytes[5] <= 100 ? bytes[5] : 0,
        .kind = kind == 1   ? ESP_MINUTIA_ENDING
                : kind == 2 ? ESP_MINUTIA_BIFURCATION
                            : ESP_MINUTIA_OTHER,
    };
    if (!is_in_reach(minutiae[i].x, minutiae[i].y) || bytes[4] > record.steps) {
      fail(error, _("Minutia %u is out of range; export the record again"), i + 1);
      return NULL;
    }
  }
  return keep_best(MAX(lround(get_16(sizes) * across), 1), MAX(lround(get_16(sizes + 2) * down), 1),
                   minutiae, view[3]);
}

static void put(GByteArray *record, guint32 value, guint size) {
  const guint32 big = GUINT32_TO_BE(value);
  g_byte_array_append(record, (const guint8 *)&big + sizeof big - size, size);
}

static GBytes *encode_record(const EspTemplate *whole) {
  g_autoptr(EspTemplate) self =
      keep_best(whole->width, whole->height, whole->minutiae, whole->count);
  guint qualities = 0;
  for (guint i = 0; i < self->count; i++)
    qualities += MIN(self->minutiae[i].quality, 100);

  GByteArray *record = g_byte_array_append(g_byte_array_new(), magic, sizeof magic);
  put(record, ISO_HEADER + VIEW_HEADER + self->count * MINUTIA_BYTES + 2, 4);
  put(record, 0, 2); /* the sensor is not known */
  put(record, MIN(self->width, G_MAXUINT16), 2);
  put(record, MIN(self->height, G_MAXUINT16), 2);
  put(record, PIXELS_PER_CM, 2);
  put(record, PIXELS_PER_CM, 2);
  put(record, 1, 1); /* one view */
  put(record, 0, 1);
  put(record, 0, 2); /* of an unknown finger, pressed flat */
  put(record, qualities / MAX(self->count, 1), 1);
  put(record, self->count, 1);
  for (guint i = 0; i < self->count; i++) {
    const EspMinutia *minutia = &self->minutiae[i];
    const guint kind = minutia->kind == ESP_MINUTIA_ENDING        ? 1
                       : minutia->kind == ESP_MINUTIA_BIFURCATION ? 2
                                                                  : 0;
    put(record, kind << 14 | minutia->x, 2);
    put(record, minutia->y, 2);
    put(record, to_steps(minutia->angle, 256), 1);
    put(record, MIN(minutia->quality, 100), 1);
  }
  put(record, 0, 2); /* no extended data */
  return g_byte_array_free_to_bytes(record);
}

EspTemplate *esp_template_decode(const guint8 *data, gsize size, GError **error) {
  if (size > LARGEST_FILE) {
    fail(error, _("It is over 1 MiB, and so too large to be a fingerprint's template"));
    return NULL;
  }
  return is_record(data, size) ? decode_record(data, size, error)
                               : decode_xyt((const char *)data, size, error);
}

GBytes *esp_template_encode(const EspTemplate *self, EspTemplateFormat format, GError **error) {
  for (guint i = 0; i < self->count; i++) {
    if (!is_in_reach(self->minutiae[i].x, self->minutiae[i].y)) {
      g_set_error(error, ESP_ERROR, ESP_ERROR_TOO_LARGE,
                  _("A template's x and y go from 0 to %d; crop the image to the print"),
                  ESP_TEMPLATE_FILE_REACH);
      return NULL;
    }
  }
  return format == ESP_TEMPLATE_XYT ? encode_xyt(self) : encode_record(self);
}

static gboolean format_for_name(const char *path, EspTemplateFormat *format) {
  static const char *const extensions[] = {".xyt", ".iso", ".ist", ".fmr", NULL};
  const char *dot = strrchr(path, '.');
  g_autofree char *extension = g_ascii_strdown(dot != NULL ? dot : "", -1);
  *format = g_str_equal(extension, extensions[0]) ? ESP_TEMPLATE_XYT : ESP_TEMPLATE_ISO;
  return g_strv_contains(extensions, extension);
}

/* Reads no more than it takes to see that a file is too large. */
static guint8 *read_file(const char *path, gsize *size, GError **error) {
  FILE *file = g_fopen(path, "rbe");
  int code = errno;
  if (file != NULL) {
    g_autofree guint8 *data = g_malloc(LARGEST_FILE + 1);
    *size = fread(data, 1, LARGEST_FILE + 1, file);
    code = ferror(file) ? errno : 0;
    fclose(file);
    if (code == 0)
      return g_steal_pointer(&data);
  }
  g_set_error_literal(error, G_FILE_ERROR, g_file_error_from_errno(code), g_strerror(code));
  return NULL;
}

gboolean esp_template_is_file(const char *path) {
  EspTemplateFormat format = ESP_TEMPLATE_XYT;
  if (g_file_test(path, G_FILE_TEST_IS_DIR) || esp_format_for_file(path) != NULL)
    return FALSE;
  if (format_for_name(path, &format))
    return TRUE;
  gsize size = 0;
  g_autofree guint8 *data =
      g_file_test(path, G_FILE_TEST_IS_REGULAR) ? read_file(path, &size, NULL) : NULL;
  if (data == NULL)
    return FALSE;
  g_autoptr(EspTemplate) self = esp_template_decode(data, size, NULL);
  return is_record(data, size) || (self != NULL && self->count > 0);
}

EspTemplate *esp_template_load(const char *path, GError **error) {
  gsize size = 0;
  g_autofree guint8 *data = read_file(path, &size, error);
  EspTemplateFormat format = ESP_TEMPLATE_XYT;
  format_for_name(path, &format);
  EspTemplate *self = NULL;
  /* Only an .xyt file is empty when a print has no minutiae. */
  if (data != NULL && size == 0 && format != ESP_TEMPLATE_XYT)
    fail(error, _("The file is empty"));
  else if (data != NULL)
    self = esp_template_decode(data, size, error);
  if (self == NULL)
    esp_files_prefix_read_error(error, path);
  return self;
}

gboolean esp_template_save(const EspTemplate *self, const char *path, GError **error) {
  EspTemplateFormat format = ESP_TEMPLATE_XYT;
  g_autoptr(GBytes) bytes = NULL;
  if (format_for_name(path, &format))
    bytes = esp_template_encode(self, format, error);
  else
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_VALUE,
                        _("End the name with .xyt, .iso, .ist or .fmr"));
  if (bytes == NULL) {
    esp_files_prefix_write_error(error, path);
    return FALSE;
  }
  return esp_files_write(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}
