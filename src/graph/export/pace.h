/* Sharing images among devices so that a slow one never holds the others up. These are only the
 * rules: they keep no clock and take no lock. Times are in seconds. */
#pragma once

#include <glib.h>

typedef struct {
  gboolean lesser;          /* of a weaker kind than the first, as a CPU beside a GPU */
  gboolean idle;            /* it is waiting for an image */
  guint samples;            /* images that it has worked on; the first also pays for its kernels */
  double seconds_per_pixel; /* on the last of them */
} EspPace;

typedef struct {
  guint waiting;       /* images that are decoded and have no device */
  guint unwritten;     /* those that are computed and have no writer */
  double seconds_left; /* of the export; negative while unknown */
} EspBacklog;

void esp_pace_note(EspPace *pace, double seconds, guint64 pixels);

/* Whether device `index` of `count` should take a waiting image. */
gboolean esp_pace_should_take(const EspPace *paces, guint count, guint index, EspBacklog backlog);

/* How long `other` may be at an image before this device, if idle, does it too; or infinity. */
double esp_pace_get_patience(const EspPace *pace, const EspPace *other, guint64 pixels);
