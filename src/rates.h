/* How often a threshold on a similarity is wrong, in either way. */
#pragma once

#include <glib.h>

/* A score of at least `threshold` is accepted. */
typedef struct {
  float threshold;
  double false_accepts; /* as a share of the impostors' scores */
  double false_rejects; /* as a share of the genuine ones */
} EspRate;

typedef struct {
  gsize genuine; /* how many scores there were of each kind */
  gsize impostors;
  double equal_rate; /* where the curve's two rates meet, between its points */
  float equal_threshold;
  /* Of EspRate, by rising threshold, from accepting all to accepting none, at infinity. A point
   * within a straight run of the curve is left out, unless the rates are in full. */
  GArray *curve;
} EspRates;

/* Sorts the two arrays of floats, neither of which may be empty. */
EspRates *esp_rates_new(GArray *genuine, GArray *impostors);

/* Likewise with a point for every score, which a plot against the threshold needs. */
EspRates *esp_rates_new_in_full(GArray *genuine, GArray *impostors);
void esp_rates_free(EspRates *rates);

/* The point with the fewest false rejects whose false accepts are at most `limit`. */
EspRate esp_rates_find(const EspRates *rates, double limit);

/* A line of headings, and one for each point but the last. */
char *esp_rates_to_csv(const EspRates *rates, const char *headings);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspRates, esp_rates_free)
