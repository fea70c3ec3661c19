#include "cli/objects.h"

#include <glib/gi18n.h>
#include <math.h>

#include "text.h"

void esp_cli_add_matches(EspJson *json, const EspMatches *matches) {
  const EspObjectMeasures measures = esp_matches_measure(matches);
  esp_json_add_number(json, "object_f1", measures.f1);
  esp_json_add_number(json, "object_precision", measures.precision);
  esp_json_add_number(json, "object_recall", measures.recall);
  esp_json_add_count(json, "true_objects", matches->actual);
  esp_json_add_count(json, "found_objects", matches->found);
  esp_json_add_count(json, "matched_objects", matches->matched);
}

static void print_row(const int *widths, const EspMatches *matches, const char *name) {
  const EspObjectMeasures measures = esp_matches_measure(matches);
  g_print("%*.4f  %*.4f  %*.4f  %*llu  %*llu  %s\n", widths[0], measures.f1, widths[1],
          measures.precision, widths[2], measures.recall, widths[3],
          (unsigned long long)matches->actual, widths[4], (unsigned long long)matches->found, name);
}

void esp_cli_print_matches(const EspScore *score, const EspDataset *dataset) {
  int widths[] = {6, 6, 6, 6, 6};
  g_autofree char *headings = esp_text_align_headings(
      (const char *[]){_("Object F1"), _("Precision"), _("Recall"), _("True"), _("Found"), NULL},
      widths);
  g_print("\n%s\n", headings);
  for (guint i = 0; i < score->objects->len; i++) {
    const EspExample *example = dataset->examples->pdata[i];
    g_autofree char *name = g_filename_display_basename(example->path);
    print_row(widths, &g_array_index(score->objects, EspMatches, i), name);
  }
  g_print("\n");
  print_row(widths, &score->pooled_objects, _("all images, pooled"));
}

void esp_cli_add_object_f1(EspJson *json, const EspEvolveState *state) {
  esp_json_add_number(json, "training_object_f1", state->training_object_f1);
  esp_json_add_number(json, "validation_object_f1", state->validation_object_f1);
}

void esp_cli_append_object_f1(GString *fields, const EspEvolveState *state) {
  if (!isnan(state->training_object_f1))
    g_string_append_printf(fields, _("Object F1:        %.4f in training, %.4f in validation\n"),
                           state->training_object_f1, state->validation_object_f1);
}
