#include "rates.h"

#include <math.h>

#include "order.h"
#include "text.h"

static float get_score(const GArray *scores, guint index) {
  return index < scores->len ? g_array_index(scores, float, index) : INFINITY;
}

static void add_point(GArray *curve, EspRate point, gboolean in_full) {
  const EspRate *before = curve->len > 1 ? &g_array_index(curve, EspRate, curve->len - 2) : NULL;
  if (!in_full && before != NULL &&
      (before->false_accepts == point.false_accepts ||
       before->false_rejects == point.false_rejects))
    g_array_set_size(curve, curve->len - 1);
  g_array_append_val(curve, point);
}

static EspRates *count_rates(GArray *genuine, GArray *impostors, gboolean in_full) {
  g_array_sort(genuine, esp_compare_floats);
  g_array_sort(impostors, esp_compare_floats);
  EspRates *rates = g_new(EspRates, 1);
  *rates =
      (EspRates){genuine->len, impostors->len, .curve = g_array_new(FALSE, FALSE, sizeof(EspRate))};
  EspRate last = {0};
  guint rejected = 0;
  guint refused = 0;
  do {
    const float threshold = MIN(get_score(genuine, rejected), get_score(impostors, refused));
    const EspRate point = {threshold, (double)(impostors->len - refused) / impostors->len,
                           (double)rejected / genuine->len};
    const double before = last.false_accepts - last.false_rejects;
    const double now = point.false_accepts - point.false_rejects;
    if (before > 0 && now <= 0) {
      rates->equal_rate =
          last.false_rejects + (point.false_rejects - last.false_rejects) * before / (before - now);
      rates->equal_threshold = isfinite(threshold) ? threshold : last.threshold;
    }
    add_point(rates->curve, last = point, in_full);
    while (rejected < genuine->len && get_score(genuine, rejected) <= threshold)
      rejected++;
    while (refused < impostors->len && get_score(impostors, refused) <= threshold)
      refused++;
  } while (last.threshold < INFINITY);
  return rates;
}

EspRates *esp_rates_new(GArray *genuine, GArray *impostors) {
  return count_rates(genuine, impostors, FALSE);
}

EspRates *esp_rates_new_in_full(GArray *genuine, GArray *impostors) {
  return count_rates(genuine, impostors, TRUE);
}

void esp_rates_free(EspRates *rates) {
  g_array_unref(rates->curve);
  g_free(rates);
}

EspRate esp_rates_find(const EspRates *rates, double limit) {
  const EspRate *point = (const EspRate *)rates->curve->data;
  while (point->false_accepts > limit)
    point++;
  return *point;
}

char *esp_rates_to_csv(const EspRates *rates, const char *headings) {
  GString *csv = g_string_new(headings);
  for (guint i = 0; i + 1 < rates->curve->len; i++) {
    const EspRate point = g_array_index(rates->curve, EspRate, i);
    const float cells[] = {point.threshold, (float)point.false_accepts, (float)point.false_rejects};
    for (gsize c = 0; c < G_N_ELEMENTS(cells); c++) {
      g_autofree char *text = esp_text_from_float(cells[c]);
      g_string_append_printf(csv, "%c%s", c > 0 ? ',' : '\n', text);
    }
  }
  return g_string_free(g_string_append_c(csv, '\n'), FALSE);
}
