/* PNG files of every kind, written by libpng without the engine's help. */
#pragma once

#include <glib.h>
#include <png.h>

typedef struct {
  guint width;
  guint height;
  int colour_type;
  int bits;
  const guint *samples; /* interleaved */
  const png_color *palette;
  int palette_size;
  gboolean interlaced;
} EspTestPng;

/* Writes to esp_test_path(), and returns the path. */
const char *esp_test_write_png(const char *relative, const EspTestPng *description);
