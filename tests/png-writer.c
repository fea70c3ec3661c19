#include "png-writer.h"

#include "support.h"

const char *esp_test_write_png(const char *relative, const EspTestPng *description) {
  const char *path = esp_test_path(relative);
  FILE *file = fopen(path, "wb");
  g_assert_nonnull(file);
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
  png_infop info = png_create_info_struct(png);
  png_init_io(png, file);
  png_set_IHDR(png, info, description->width, description->height, description->bits,
               description->colour_type, description->interlaced, 0, 0);
  if (description->palette != NULL)
    png_set_PLTE(png, info, description->palette, description->palette_size);
  png_write_info(png, info);
  png_set_packing(png);

  const gsize count = (gsize)description->width * png_get_channels(png, info);
  g_autofree guint8 *row = g_malloc(2 * count);
  for (int pass = png_set_interlace_handling(png); pass > 0; pass--) {
    const guint *sample = description->samples;
    for (guint y = 0; y < description->height; y++) {
      guint8 *byte = row;
      for (gsize i = 0; i < count; i++, sample++) {
        if (description->bits == 16)
          *byte++ = *sample >> 8;
        *byte++ = *sample & 0xff;
      }
      png_write_row(png, row);
    }
  }
  png_write_end(png, NULL);
  png_destroy_write_struct(&png, &info);
  g_assert_no_errno(fclose(file));
  return path;
}
