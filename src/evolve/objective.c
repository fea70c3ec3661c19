#include "evolve/objective.h"

#include <glib/gi18n-lib.h>

#include "errors.h"

/* agreed / (agreed + w missed + (1 - w) false) */
static double measure_tversky(const EspConfusion *confusion, double weight) {
  double sum = 0;
  guint count = 0;
  for (guint label = 1; label < confusion->classes; label++) {
    if (!esp_confusion_has_class(confusion, label))
      continue;
    sum += (double)confusion->agreed[label] / (weight * (double)confusion->actual[label] +
                                               (1 - weight) * (double)confusion->predicted[label]);
    count++;
  }
  return count > 0 ? sum / count : 1;
}

double esp_objective_measure(EspObjective objective, const EspConfusion *confusion) {
  if (objective.kind == ESP_OBJECTIVE_TVERSKY)
    return measure_tversky(confusion, objective.miss_weight);
  if (objective.kind == ESP_OBJECTIVE_ACCURACY)
    return esp_confusion_accuracy(confusion);
  const EspMeasures measures = esp_confusion_measure(confusion);
  return objective.kind == ESP_OBJECTIVE_IOU ? measures.iou : measures.dice;
}

gboolean esp_objective_check(EspObjective objective, GError **error) {
  if (objective.kind != ESP_OBJECTIVE_TVERSKY || (objective.miss_weight >= ESP_LEAST_MISS_WEIGHT &&
                                                  objective.miss_weight <= ESP_MOST_MISS_WEIGHT))
    return TRUE;
  g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
              _("The weight of a missed pixel must be from %g to %g"), ESP_LEAST_MISS_WEIGHT,
              ESP_MOST_MISS_WEIGHT);
  return FALSE;
}

const char *esp_objective_name(EspObjectiveKind kind) {
  static const char *const names[ESP_OBJECTIVE_KINDS] = {"dice", "iou", "accuracy", "tversky"};
  return names[kind];
}

gboolean esp_objective_parse(const char *name, EspObjectiveKind *kind) {
  for (EspObjectiveKind other = 0; other < ESP_OBJECTIVE_KINDS; other++) {
    if (g_strcmp0(name, esp_objective_name(other)) == 0) {
      *kind = other;
      return TRUE;
    }
  }
  return FALSE;
}

char *esp_objective_describe(EspObjective objective) {
  if (objective.kind == ESP_OBJECTIVE_TVERSKY)
    return g_strdup_printf(
        _("the Tversky index (weight %.3g for missed pixels, %.3g for false ones)"),
        objective.miss_weight, 1 - objective.miss_weight);
  if (objective.kind == ESP_OBJECTIVE_ACCURACY)
    return g_strdup(_("pixel accuracy"));
  return g_strdup(objective.kind == ESP_OBJECTIVE_IOU ? _("IoU") : _("Dice"));
}
