/* What the measures are called and mean, and a profile as text and as CSV. */
#include <glib/gi18n-lib.h>
#include <math.h>

#include "graph/profile.h"
#include "graph/table.h"
#include "text.h"

const EspMeasureInfo esp_measures[ESP_MEASURES] = {
    [ESP_MEASURE_SECONDS] = {"seconds", N_("Time"), FALSE,
                             N_("In kernels, by the device's clock; the total adds the host's")},
    [ESP_MEASURE_SHARE] = {"share", N_("Share"), FALSE, N_("Of the total time")},
    [ESP_MEASURE_LAUNCHES] = {"launches", N_("Launches"), FALSE, N_("Of kernels")},
    [ESP_MEASURE_BYTES] = {"bytes", N_("Bytes"), TRUE,
                           N_("Inputs and results once each, or all accesses if those are less")},
    [ESP_MEASURE_BANDWIDTH] = {"bandwidth_share", N_("Of Copy"), TRUE,
                               N_("Bytes a second, against a timed copy; caches can exceed it")},
    [ESP_MEASURE_AMDAHL] = {"amdahl_bound", N_("Amdahl"), FALSE,
                            N_("The most that further cores could gain: the time over that of the "
                               "host and of kernels with one work-item")},
    [ESP_MEASURE_DIVERSITY] = {"branch_diversity", N_("Diversity"), FALSE,
                               N_("How much of their time 32 neighbouring work-items would wait "
                                  "for the busiest, by the operations counted in each")},
    [ESP_MEASURE_ARITHMETIC] = {"arithmetic_per_global", N_("Arithmetic"), TRUE,
                                N_("Operations for each access to global memory, counted as they "
                                   "run, but as the source has them")},
    [ESP_MEASURE_LOCAL] = {"local_per_global", N_("Local"), TRUE,
                           N_("Accesses to local memory for each to global memory, counted as they "
                              "run, but as the source has them")},
    [ESP_MEASURE_OCCUPANCY] = {"occupancy", N_("Occupancy"), TRUE,
                               N_("The work-items that a compute unit can hold, given the kernel's "
                                  "registers and local memory, against its limit")},
    [ESP_MEASURE_FILL] = {"fill", N_("Fill"), TRUE,
                          N_("A launch's work-groups, against those that the device could hold")},
    [ESP_MEASURE_BARRIERS] = {"barriers", N_("Barriers"), FALSE,
                              N_("That a work-item passes, on average, counted as it runs")},
    [ESP_MEASURE_LENGTH] = {"kernel_length", N_("Length"), TRUE,
                            N_("Operations in the source, with macros and calls expanded")},
};

/* Three digits, or all before the point. */
static char *format_number(double number, const char *unit) {
  const int decimals = number >= 99.95 || number == 0 ? 0 : number >= 9.995 ? 1 : 2;
  return g_strdup_printf("%.*f%s", decimals, number, unit);
}

char *esp_measure_format(EspMeasure measure, double figure) {
  if (!isfinite(figure))
    return g_strdup(isnan(figure) ? "–" : "∞");
  switch (measure) {
  case ESP_MEASURE_SECONDS:
    return figure >= 1      ? format_number(figure, _(" s"))
           : figure >= 1e-3 ? format_number(figure * 1e3, _(" ms"))
                            : format_number(figure * 1e6, _(" µs"));
  case ESP_MEASURE_BYTES:
    return g_format_size((guint64)figure);
  case ESP_MEASURE_LAUNCHES:
  case ESP_MEASURE_LENGTH:
    return g_strdup_printf("%.0f", figure);
  case ESP_MEASURE_AMDAHL:
    return format_number(figure, "×");
  case ESP_MEASURE_ARITHMETIC:
  case ESP_MEASURE_LOCAL:
  case ESP_MEASURE_BARRIERS:
    return format_number(figure, "");
  default:
    return g_strdup_printf("%.*f%%", figure > 0 && figure < 0.0995, figure * 100);
  }
}

char *esp_profile_summarise(const EspProfile *profile) {
  const double *total = profile->total->figures;
  g_autofree char *time = esp_measure_format(ESP_MEASURE_SECONDS, total[ESP_MEASURE_SECONDS]);
  g_autofree char *host = esp_measure_format(ESP_MEASURE_SECONDS, profile->host_seconds);
  g_autofree char *serial = esp_measure_format(ESP_MEASURE_SHARE, profile->serial_share);
  g_autofree char *copy = esp_measure_format(ESP_MEASURE_BYTES, profile->bandwidth);
  return g_strdup_printf(_("%s on %s, of which the host and transfers took %s. The serial share is "
                           "%s. A copy moves %s a second."),
                         time, profile->device, host, serial, copy);
}

#define COLUMNS (ESP_MEASURES + 1)

static void add_cells(GPtrArray *cells, const char *indent, const char *name,
                      const EspProfileRow *row) {
  g_ptr_array_add(cells, g_strconcat(indent, name, NULL));
  for (EspMeasure measure = 0; measure < ESP_MEASURES; measure++)
    g_ptr_array_add(cells, esp_measure_format(measure, row->figures[measure]));
  for (guint i = 0; row->kernels->len > 1 && i < row->kernels->len; i++) {
    const EspProfileRow *kernel = row->kernels->pdata[i];
    add_cells(cells, "  ", kernel->name, kernel);
  }
}

static void append_table(GString *text, const GPtrArray *cells) {
  int widths[COLUMNS] = {0};
  for (guint i = 0; i < cells->len; i++)
    widths[i % COLUMNS] = MAX(widths[i % COLUMNS], esp_text_width(cells->pdata[i]));
  for (guint i = 0; i < cells->len; i++) {
    const char *cell = cells->pdata[i];
    const int padding = widths[i % COLUMNS] - esp_text_width(cell);
    if (i % COLUMNS == 0)
      g_string_append_printf(text, "\n%s%*s", cell, padding, "");
    else
      g_string_append_printf(text, " %*s%s", padding + 1, "", cell);
  }
}

char *esp_profile_to_text(const EspProfile *profile) {
  g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(cells, g_strdup(_("Node or Kernel")));
  for (EspMeasure measure = 0; measure < ESP_MEASURES; measure++)
    g_ptr_array_add(cells, g_strconcat(esp_measures[measure].estimated ? "~" : "",
                                       _(esp_measures[measure].label), NULL));
  for (guint i = 0; i < profile->rows->len; i++) {
    const EspProfileRow *row = profile->rows->pdata[i];
    add_cells(cells, "", row->name, row);
  }
  add_cells(cells, "", _("Total"), profile->total);

  g_autofree char *summary = esp_profile_summarise(profile);
  GString *text = g_string_new(summary);
  g_string_append_c(text, '\n');
  append_table(text, cells);
  g_string_append_printf(text, "\n\n%s\n", _("~ marks an estimate; the rest is measured."));
  for (EspMeasure measure = ESP_MEASURE_BYTES; measure < ESP_MEASURES; measure++)
    g_string_append_printf(text, "%s: %s\n", _(esp_measures[measure].label),
                           _(esp_measures[measure].help));
  return g_string_free(text, FALSE);
}

static void append_line(GString *text, const char *kind, const EspProfileRow *node,
                        const char *kernel, const EspProfileRow *row) {
  g_string_append_printf(text, "%s,", kind);
  esp_csv_append_text(text, node != NULL ? node->name : "");
  g_string_append_printf(text, ",%s,%s", node != NULL ? node->op : "", kernel);
  for (EspMeasure measure = 0; measure < ESP_MEASURES; measure++) {
    char number[G_ASCII_DTOSTR_BUF_SIZE] = "";
    const double figure = row->figures[measure];
    if (!isnan(figure))
      g_ascii_formatd(number, sizeof number, figure == round(figure) ? "%.0f" : "%.6g", figure);
    g_string_append_printf(text, ",%s", number);
  }
  g_string_append_c(text, '\n');
}

char *esp_profile_to_csv(const EspProfile *profile) {
  GString *text = g_string_new("kind,node,operator,kernel");
  for (EspMeasure measure = 0; measure < ESP_MEASURES; measure++)
    g_string_append_printf(text, ",%s", esp_measures[measure].id);
  g_string_append_c(text, '\n');
  for (guint i = 0; i < profile->rows->len; i++) {
    const EspProfileRow *outer = profile->rows->pdata[i];
    if (outer->op != NULL)
      append_line(text, "node", outer, "", outer);
    else
      append_line(text, "kernel", NULL, outer->name, outer);
    for (guint k = 0; k < outer->kernels->len; k++) {
      const EspProfileRow *part = outer->kernels->pdata[k];
      append_line(text, "kernel", outer, part->name, part);
    }
  }
  append_line(text, "total", NULL, "", profile->total);
  g_string_append(text, "estimated,,,");
  for (EspMeasure measure = 0; measure < ESP_MEASURES; measure++)
    g_string_append_printf(text, ",%d", esp_measures[measure].estimated ? 1 : 0);
  g_string_append_c(text, '\n');
  return g_string_free(text, FALSE);
}
