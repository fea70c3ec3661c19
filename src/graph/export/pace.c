#include "graph/export/pace.h"

#include <math.h>

#define MUCH_FASTER 2.0
#define LEAST_PATIENCE 0.05
/* For loading kernels, which the export would have to wait for anyway. */
#define FIRST_PATIENCE 2.0
/* Kernels may take ten seconds to build, and that cannot be stopped. */
#define WORTH_BUILDING 20.0

void esp_pace_note(EspPace *pace, double seconds, guint64 pixels) {
  pace->samples++;
  pace->seconds_per_pixel = seconds / (double)pixels;
}

static gboolean is_much_faster(const EspPace *one, const EspPace *other) {
  return one->samples > 0 && other->samples > 1 &&
         one->seconds_per_pixel * MUCH_FASTER < other->seconds_per_pixel;
}

gboolean esp_pace_should_take(const EspPace *paces, guint count, guint index, EspBacklog backlog) {
  const EspPace *pace = &paces[index];
  guint preferred = 0;
  for (guint i = 0; i < count; i++)
    preferred += paces[i].idle && !paces[i].lesser &&
                 (pace->lesser || is_much_faster(&paces[i], pace) ||
                  (paces[i].samples == 0 && (pace->samples > 0 || i < index)));
  if (backlog.waiting <= preferred)
    return FALSE;
  /* A lesser device shares its processor or memory with the readers and writers, so it helps only
   * while those wait for the devices. */
  return !pace->lesser || (backlog.waiting > 1 && backlog.unwritten == 0 &&
                           (pace->samples > 0 || backlog.seconds_left > WORTH_BUILDING));
}

double esp_pace_get_patience(const EspPace *pace, const EspPace *other, guint64 pixels) {
  if (pace->samples == 0 || pace->lesser)
    return INFINITY;
  return MAX(other->samples > 0 ? LEAST_PATIENCE : FIRST_PATIENCE,
             MUCH_FASTER * pace->seconds_per_pixel * (double)pixels);
}
