#include "image/metadata.h"

#include <math.h>
#include <string.h>
#include <tiff.h>

#define ENTRY_BYTES 12

EspResolution esp_resolution_new(double x, double y, double inches) {
  const EspResolution resolution = {x / inches, y / inches};
  const gboolean known =
      resolution.x > 0 && resolution.y > 0 && isfinite(resolution.x) && isfinite(resolution.y);
  return known ? resolution : (EspResolution){0};
}

/* Some writers round, and others cut off. */
static double to_the_inch(guint32 to_the_metre) {
  const double exact = to_the_metre * ESP_METRES_IN_AN_INCH;
  const double whole = round(exact);
  /* A round number to the metre was meant as it stands. */
  return to_the_metre % 100 != 0 && fabs(whole - exact) < ESP_METRES_IN_AN_INCH ? whole : exact;
}

EspResolution esp_resolution_from_metric(guint32 x, guint32 y) {
  return esp_resolution_new(to_the_inch(x), to_the_inch(y), 1);
}

gboolean esp_resolution_to_metric(EspResolution resolution, guint32 *x, guint32 *y) {
  const double across = round(resolution.x / ESP_METRES_IN_AN_INCH);
  const double down = round(resolution.y / ESP_METRES_IN_AN_INCH);
  const gboolean fits = MIN(across, down) >= 1 && MAX(across, down) <= G_MAXINT32;
  *x = fits ? (guint32)across : 0;
  *y = fits ? (guint32)down : 0;
  return fits;
}

EspResolution esp_resolution_from_tags(double x, double y, guint unit) {
  if (unit != RESUNIT_INCH && unit != RESUNIT_CENTIMETER)
    return (EspResolution){0};
  return esp_resolution_new(x, y, unit == RESUNIT_INCH ? 1 : ESP_INCHES_IN_A_CENTIMETRE);
}

typedef struct {
  const guint8 *data;
  gsize size;
} Block;

/* 0 beyond the block's end. */
static guint32 read_number(Block block, guint64 at, guint bytes) {
  guint32 number = 0;
  for (guint i = 0; at + bytes <= block.size && i < bytes; i++)
    number = number << 8 | block.data[at + (block.data[0] == 'M' ? i : bytes - 1 - i)];
  return number;
}

static double read_fraction(Block block, guint64 entry) {
  const guint64 at = read_number(block, entry + 8, 4);
  const guint32 denominator = read_number(block, at + 4, 4);
  return denominator > 0 ? (double)read_number(block, at, 4) / denominator : 0;
}

EspExif esp_exif_parse(const guint8 *data, gsize size) {
  EspExif exif = {.orientation = ORIENTATION_TOPLEFT};
  if (size < 8 || (memcmp(data, "II", 2) != 0 && memcmp(data, "MM", 2) != 0))
    return exif;
  const Block block = {data, size};
  const guint64 directory = read_number(block, 4, 4);
  double x = 0;
  double y = 0;
  guint unit = RESUNIT_INCH;
  for (guint64 i = 0; i < read_number(block, directory, 2); i++) {
    const guint64 entry = directory + 2 + i * ENTRY_BYTES;
    const guint32 tag = read_number(block, entry, 2);
    const guint32 type = read_number(block, entry + 2, 2);
    const guint32 value = read_number(block, entry + 8, type == TIFF_LONG ? 4 : 2);
    if (tag == TIFFTAG_ORIENTATION && value >= 1 && value <= 8)
      exif.orientation = value;
    else if (tag == TIFFTAG_RESOLUTIONUNIT)
      unit = value;
    else if (tag == TIFFTAG_XRESOLUTION && type == TIFF_RATIONAL)
      x = read_fraction(block, entry);
    else if (tag == TIFFTAG_YRESOLUTION && type == TIFF_RATIONAL)
      y = read_fraction(block, entry);
  }
  exif.resolution = esp_resolution_from_tags(x, y, unit);
  return exif;
}

EspRaster *esp_exif_apply(EspExif exif, EspRaster *raster, GError **error) {
  if (raster->resolution.x == 0)
    raster->resolution = exif.resolution;
  if (exif.orientation <= ORIENTATION_TOPLEFT)
    return raster;
  g_autoptr(EspRaster) stored = raster;
  return esp_raster_orient(stored, exif.orientation, error);
}
