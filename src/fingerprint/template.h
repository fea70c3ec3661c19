/* A print's minutiae: all that the matcher knows of it.
 *
 * Places are in pixels at 500 dpi from the top left, with y down. Angles are in degrees from 0 to
 * below 360, anticlockwise as seen from the x axis. As in ISO 19794-2, an ending points along its
 * ridge, and a bifurcation between its two branches. */
#pragma once

#include <glib.h>

#define ESP_PRINT_DPI 500

typedef enum {
  ESP_MINUTIA_OTHER, /* or not known */
  ESP_MINUTIA_ENDING,
  ESP_MINUTIA_BIFURCATION,
} EspMinutiaKind;

typedef struct {
  int x;
  int y;
  float angle;
  guint quality; /* from 1 to 100, or 0 if not known */
  EspMinutiaKind kind;
} EspMinutia;

/* Reference-counted. Whoever makes one fills it; after that nobody writes to it. */
typedef struct {
  guint width; /* of the print's image */
  guint height;
  guint count;
  EspMinutia minutiae[];
} EspTemplate;

EspTemplate *esp_template_new(guint width, guint height, guint count);
EspTemplate *esp_template_ref(EspTemplate *self);
void esp_template_unref(EspTemplate *self);

/* An array that owns templates, and may hold NULL. */
GPtrArray *esp_template_array_new(void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspTemplate, esp_template_unref)
