/* Timing a short piece of work, by the wall clock and the processor's. */
#include <sys/resource.h>
#include <time.h>

#include "cli/bench.h"

#define FEWEST_SAMPLES 9
#define FEWEST_SLOW_SAMPLES 3
#define MOST_SAMPLES 500
#define SECONDS_EACH 0.2
#define SLOW_SECONDS 3.0 /* of samples, after which a few will do */

static double read_clock(clockid_t clock) {
  struct timespec now = {0};
  clock_gettime(clock, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double to_seconds(struct timeval time) {
  return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

EspTiming esp_timing_now(void) {
  struct rusage children = {0}; /* a driver may run a linker */
  getrusage(RUSAGE_CHILDREN, &children);
  const double processor = read_clock(CLOCK_PROCESS_CPUTIME_ID) + to_seconds(children.ru_utime) +
                           to_seconds(children.ru_stime);
  return (EspTiming){read_clock(CLOCK_MONOTONIC), processor};
}

EspTiming esp_timing_since(EspTiming start) {
  const double wall = read_clock(CLOCK_MONOTONIC) - start.wall;
  return (EspTiming){wall, esp_timing_now().processor - start.processor};
}

static gboolean has_enough(guint samples, double seconds) {
  return samples >= MOST_SAMPLES || (samples >= FEWEST_SAMPLES && seconds >= SECONDS_EACH) ||
         (samples >= FEWEST_SLOW_SAMPLES && seconds >= SLOW_SECONDS);
}

gboolean esp_bench_measure(EspBenchFunc prepare, EspBenchFunc work, gpointer data,
                           EspTiming *timing, GError **error) {
  g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(double));
  EspTiming total = {0};
  for (gboolean warm = FALSE; !has_enough(samples->len, total.wall); warm = TRUE) {
    if (prepare != NULL && !prepare(data, error))
      return FALSE;
    const EspTiming start = esp_timing_now();
    if (!work(data, error))
      return FALSE;
    const EspTiming sample = esp_timing_since(start);
    if (warm) {
      g_array_append_val(samples, sample.wall);
      total.wall += sample.wall;
      total.processor += sample.processor;
    }
  }
  /* The system books other threads' time late, so only its mean is right. */
  *timing = (EspTiming){esp_bench_median(samples), total.processor / samples->len};
  return TRUE;
}
