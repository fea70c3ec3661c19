/* Templates in files: NBIS's .xyt, and the records of ISO 19794-2:2005. Those of ANSI 378-2004 are
 * read too. docs/fingerprint-files.md gives the conventions. */
#pragma once

#include "fingerprint/template.h"

/* What a record can hold. A template that is read has no more either. */
#define ESP_TEMPLATE_FILE_MINUTIAE 255
#define ESP_TEMPLATE_FILE_REACH 16383 /* the greatest x or y */

typedef enum {
  ESP_TEMPLATE_XYT,
  ESP_TEMPLATE_ISO,
} EspTemplateFormat;

/* Whether `path` means a template rather than an image. The content decides; where that is neither,
 * the extension does, so that loading gives the fitting error. */
gboolean esp_template_is_file(const char *path);

/* The format is known by the content. Errors name the file. */
EspTemplate *esp_template_load(const char *path, GError **error);

/* Writes the format that the extension names (.xyt; .iso, .ist or .fmr), and replaces an existing
 * file atomically. Errors name the file. */
gboolean esp_template_save(const EspTemplate *self, const char *path, GError **error);

/* The same in memory. These errors give the cause alone. */
EspTemplate *esp_template_decode(const guint8 *data, gsize size, GError **error);
GBytes *esp_template_encode(const EspTemplate *self, EspTemplateFormat format, GError **error);
