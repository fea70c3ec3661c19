#include "evolve/consensus.h"

#include "evolve/tally.h"
#include "ops/catalog.h"

#define SMALLEST_LIMIT 12 /* of operators, for one to be spared */
#define ALLOWANCE 0.1     /* as a share of what the objective lacks to 1 */

guint esp_consensus_count_reserve(const EspSearch *search, guint limit) {
  return search->all->classes > 2 && limit >= SMALLEST_LIMIT;
}

/* Strokes keep away from where classes meet, and so cannot show what smoothing does there. */
static gboolean is_mostly_labelled(const EspSet *set) {
  guint64 labelled = 0;
  guint64 area = 0;
  for (guint label = 0; label < set->classes; label++)
    labelled += set->pixels[label];
  for (guint i = 0; i < set->masks->images->len; i++)
    area += esp_image_area(set->masks->images->pdata[i]);
  return labelled > area / 2;
}

/* New images have more patches of a wrong class than the training images, and want a wider vote.
 * So this takes the widest that costs little here, rather than the best. */
gboolean esp_consensus_choose(const EspSearch *search, EspModel *model, const EspSet *set,
                              GError **error) {
  const EspOperator *op = esp_operator("consensus");
  if (esp_favour_weigh(search->favours, op, 1) == 0 || !is_mostly_labelled(set))
    return TRUE;
  const EspValueList scales = op->params[0].evolved;
  double best = 0;
  float chosen = 0;
  for (guint i = 0; i <= scales.count; i++) {
    EspTally tally;
    model->consensus = i > 0 ? scales.values[i - 1] : 0;
    if (!esp_tally_model(&tally, search->runner, model, set, search->cancellable, error))
      return FALSE;
    const double objective = tally.objective[esp_tally_tune(&tally, model)];
    if (objective < best - ALLOWANCE * (1 - best))
      break;
    /* Where no vote ever helps, there are no such patches. */
    if (chosen > 0 || objective > best)
      chosen = model->consensus;
    best = MAX(best, objective);
  }
  model->consensus = chosen;
  return TRUE;
}
