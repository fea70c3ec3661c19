#include "cli/objects.h"

#include <glib/gi18n.h>
#include <math.h>

void esp_cli_add_matches(EspJson *json, const EspMatches *matches) {
  const EspObjectMeasures measures = esp_matches_measure(matches);
  esp_json_add_number(json, "object_f1", measures.f1);
  esp_json_add_number(json, "object_precision", measures.precision);
  esp_json_add_number(json, "object_recall", measures.recall);
  esp_json_add_count(json, "true_objects", matches->actual);
  esp_json_add_count(json, "found_objects", matches->found);
  esp_json_add_count(json, "matched_objects", matches->matched);
}

static void print_row(const EspMatches *matches, const char *name) {
  const EspObjectMeasures measures = esp_matches_measure(matches);
  g_print("%9.4f  %9.4f  %6.4f  %6llu  %6llu  %s\n", measures.f1, measures.precision,
          measures.recall, (unsigned long long)matches->actual, (unsigned long long)matches->found,
          name);
}

void esp_cli_print_matches(const EspScore *score, const EspDataset *dataset) {
  g_print("\n%9s  %9s  %6s  %6s  %6s\n", _("Object F1"), _("Precision"), _("Recall"), _("True"),
          _("Found"));
  for (guint i = 0; i < score->objects->len; i++) {
    const EspExample *example = dataset->examples->pdata[i];
    g_autofree char *name = g_filename_display_basename(example->path);
    print_row(&g_array_index(score->objects, EspMatches, i), name);
  }
  g_print("\n");
  print_row(&score->pooled_objects, _("all images, pooled"));
}

void esp_cli_add_object_f1(EspJson *json, const EspEvolveState *state) {
  esp_json_add_number(json, "training_object_f1", state->training_object_f1);
  esp_json_add_number(json, "validation_object_f1", state->validation_object_f1);
}

void esp_cli_print_object_f1(const EspEvolveState *state) {
  if (!isnan(state->training_object_f1))
    g_print(_("Object F1:        %.4f in training, %.4f in validation\n"),
            state->training_object_f1, state->validation_object_f1);
}
