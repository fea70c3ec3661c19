/* A DET curve: missed matches against false ones, both on logarithmic axes. */
#pragma once

#include <gtk/gtk.h>

#include "rates.h"

#define ESP_TYPE_RATES_CHART (esp_rates_chart_get_type())
G_DECLARE_FINAL_TYPE(EspRatesChart, esp_rates_chart, ESP, RATES_CHART, GtkWidget)

/* Keeps what it needs of `rates`. With `keep`, the present curve stays as the previous run's. */
void esp_rates_chart_show(EspRatesChart *self, const EspRates *rates, gboolean keep);

/* The previous run's rates, which the chart keeps; or NULL. */
const EspRates *esp_rates_chart_get_previous(EspRatesChart *self);

/* The threshold and rates of the curve near `point` of the widget, as its tooltip says; or NULL. */
char *esp_rates_chart_describe(EspRatesChart *self, graphene_point_t point);
