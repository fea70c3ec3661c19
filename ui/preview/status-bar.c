#include "preview/status-bar.h"

#include <glib/gi18n.h>
#include <math.h>

#include "model/render.h"
#include "widgets.h"

#define LEGEND_CLASSES 4

struct _EspStatusBar {
  GtkBox parent_instance;
  GtkLabel *legend;
  GtkLabel *facts;
};

G_DEFINE_FINAL_TYPE(EspStatusBar, esp_status_bar, GTK_TYPE_BOX)

static void add_entry(GString *markup, const guint8 *rgb, const char *sign, const char *name) {
  g_autofree char *entry = g_markup_printf_escaped("<span color='#%02x%02x%02x'>%s</span> %s   ",
                                                   rgb[0], rgb[1], rgb[2], sign, name);
  g_string_append(markup, entry);
}

static void add_classes(GString *markup, guint classes, EspLabels *labels) {
  for (guint i = 1; i < MIN(classes, LEGEND_CLASSES + 1); i++) {
    g_autofree char *name = esp_labels_dup_name(labels, i);
    add_entry(markup, esp_class_rgb(i), "●", name);
  }
  g_string_append(markup, classes > LEGEND_CLASSES + 1 ? "…   " : "");
}

void esp_status_bar_show_legend(EspStatusBar *self, const EspFrame *frame, EspSheet *sheet,
                                gboolean marks, const char *note) {
  const char *verdicts[ESP_VERDICT_COUNT] = {_("Correct"), _("Missed"), _("False")};
  g_autoptr(GString) markup = g_string_new(NULL);
  for (EspVerdict verdict = 0; frame->shows_errors && verdict < ESP_VERDICT_COUNT; verdict++)
    add_entry(markup, esp_verdict_rgb(verdict), "●", verdicts[verdict]);
  const guint marked = marks ? esp_sheet_count_classes(sheet) : 0;
  if (!frame->shows_errors)
    add_classes(markup, MAX(frame->facts.classes, marked > 2 ? marked : 0),
                esp_library_get_labels(esp_sheet_get_library(sheet)));
  if (marks && esp_sheet_get_mask(sheet) != NULL)
    add_entry(markup, esp_class_rgb(1), "▨", _("Mask file"));
  if (marks && esp_sheet_get_strokes(sheet) != NULL)
    add_entry(markup, esp_class_rgb(1), "▬", _("Strokes"));
  g_autofree char *text = note != NULL ? g_markup_escape_text(note, -1) : g_strdup(markup->str);
  if (!g_str_equal(text, gtk_label_get_label(self->legend))) {
    gtk_label_set_markup(self->legend, text);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->legend), note);
  }
}

static char *describe_frame(const EspFrame *frame) {
  const EspSceneFacts facts = frame->facts;
  if (frame->table != NULL)
    return g_strdup_printf(ngettext("%u row", "%u rows", frame->table->row_count),
                           frame->table->row_count);
  if (frame->texture == NULL || frame->is_number || frame->problem != NULL)
    return g_strdup("");
  if (facts.labels)
    return g_strdup_printf(facts.classes > 0 ? _("%u × %u · labels") : _("%u × %u · objects"),
                           facts.width, facts.height);
  if (frame->histogram.channels == 0)
    return g_strdup_printf(_("%u × %u"), facts.width, facts.height);
  return g_strdup_printf(ngettext("%u × %u · %u channel · values %.3g to %.3g",
                                  "%u × %u · %u channels · values %.3g to %.3g", facts.channels),
                         facts.width, facts.height, facts.channels, frame->histogram.range.minimum,
                         frame->histogram.range.maximum);
}

static char *describe_values(const EspFrame *frame, const float *values, EspLabels *labels) {
  if (frame->facts.labels && (frame->facts.classes > 0 || values[0] < 1))
    return esp_labels_dup_name(labels, (guint)MAX(values[0], 0));
  if (frame->facts.labels)
    return g_strdup_printf(_("Object %.0f"), values[0]);
  const double white = exp2(frame->depth) - 1;
  g_autoptr(GString) plain = g_string_new(NULL);
  g_autoptr(GString) counts = g_string_new(NULL);
  for (guint c = 0; c < MIN(frame->facts.channels, ESP_SHOWN_CHANNELS); c++) {
    g_string_append_printf(plain, "%s%.4g", c > 0 ? "  " : "", values[c]);
    g_string_append_printf(counts, "%s%.6g", c > 0 ? "  " : "", round(values[c] * white) + 0.0);
  }
  if (frame->depth > 16)
    return g_strdup(plain->str);
  /* Translators: a pixel's values from 0 to 1, and then in the file's units: "0.5 · 128 of 255". */
  return g_strdup_printf(_("%s · %s of %.0f"), plain->str, counts->str, white);
}

void esp_status_bar_show_facts(EspStatusBar *self, const EspFrame *frame, const EspProbe *probe,
                               EspLabels *labels) {
  const gboolean probed = probe->valid && frame->texture != NULL && frame->table == NULL &&
                          !frame->is_number && frame->problem == NULL;
  g_autofree char *values = probed ? describe_values(frame, probe->values, labels) : NULL;
  g_autofree char *text = probed ? g_strdup_printf(_("x %u, y %u: %s"), probe->x, probe->y, values)
                                 : describe_frame(frame);
  if (!g_str_equal(text, gtk_label_get_text(self->facts)))
    gtk_label_set_text(self->facts, text);
}

static void esp_status_bar_class_init(EspStatusBarClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("preview/status-bar.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspStatusBar, legend);
  gtk_widget_class_bind_template_child(widget_class, EspStatusBar, facts);
}

static void esp_status_bar_init(EspStatusBar *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
