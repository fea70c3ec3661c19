/* The file formats. Each is one constant, in a file of its own, and works on bytes in memory; its
 * errors give the cause, and the caller adds the file's name. */
#pragma once

#include "image/raster.h"

/* How much of a file's start recognise() needs. */
#define ESP_FORMAT_HEAD 32

/* The rasters that can be written, beyond those of 8 or 16 full bits without a palette. */
typedef enum {
  ESP_HOLDS_NO_MORE,
  ESP_HOLDS_SMALL_PALETTE, /* one channel of 8 bits with a palette */
  ESP_HOLDS_ANY_BITS,      /* a maximum of 1, 3, 7 and so on */
  ESP_HOLDS_ANY_RASTER,
} EspHolding;

typedef struct {
  const char *name;
  const char *extensions[6]; /* in lower case, ending with NULL */
  guint deepest;             /* the greatest depth that encode() takes */
  gboolean lossy;            /* always, and so it has a quality */
  gboolean has_ratio;        /* lossless, unless one is set */
  gboolean alpha;            /* can be written */
  EspHolding holds;
  gboolean on_device; /* an EspEncoder writes it, in place of encode() */
  gboolean (*recognise)(const guint8 *data, gsize size);
  EspRaster *(*decode)(const guint8 *data, gsize size, GError **error);
  /* NULL if the host cannot write it. `quality`, from 1 to 100, is for a lossy one. */
  GBytes *(*encode)(const EspRaster *raster, guint quality, GError **error);
} EspFormat;

extern const EspFormat esp_format_bmp;
extern const EspFormat esp_format_esb;
extern const EspFormat esp_format_gif;
extern const EspFormat esp_format_j2k; /* a bare JPEG 2000 codestream */
extern const EspFormat esp_format_jp2;
extern const EspFormat esp_format_jpeg;
extern const EspFormat esp_format_png;
extern const EspFormat esp_format_pnm;
extern const EspFormat esp_format_tiff;
extern const EspFormat esp_format_wsq;

/* The format that a file's first bytes, or its extension, stand for; or NULL. */
const EspFormat *esp_format_for_content(const guint8 *data, gsize size);
const EspFormat *esp_format_for_file(const char *path);
const EspFormat *esp_format_for_name(const char *path);

/* Decodes a file, or a page of one. This error does name it. */
EspRaster *esp_format_read(const char *path, GError **error);

/* The error of every decoder for a file that ends too soon. */
void esp_format_set_truncated(GError **error);
