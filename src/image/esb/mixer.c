#include "image/esb/mixer.h"

#define MOST_LOGIT 2559       /* logits are in 256ths */
#define TRUSTS 4              /* weights for a context, by how much its counter has seen */
#define MOST_WEIGHT (1 << 20) /* weights are in 65,536ths */
#define FIRST_WEIGHT 14000
#define PATIENCE 32768 /* the inverse of the rate at which weights learn */

struct EspEsbMixer {
  EspEsbCounter counters[ESP_ESB_CONTEXTS][1 << 16];
  gint32 weights[2][ESP_ESB_CONTEXTS][TRUSTS];
};

static guint16 chance_of_logit[MOST_LOGIT + 1];
static gint16 logit_of_bias[ESP_ESB_HALF / 8];

static gpointer fill_tables(gpointer unused) {
  const guint64 one = (guint64)1 << 32;
  guint64 odds = one;
  for (guint logit = 0; logit <= MOST_LOGIT; logit++) {
    chance_of_logit[logit] = (guint16)((one << 16) / (one + odds));
    odds -= odds >> 8;
  }
  gint16 logit = 0;
  for (guint i = 0; i < G_N_ELEMENTS(logit_of_bias); i++) {
    while (chance_of_logit[logit] < ESP_ESB_HALF + 8 * i)
      logit++;
    logit_of_bias[i] = logit;
  }
  return NULL;
}

EspEsbMixer *esp_esb_mixer_new(void) {
  static GOnce once = G_ONCE_INIT;
  g_once(&once, fill_tables, NULL);
  EspEsbMixer *mixer = g_new0(EspEsbMixer, 1);
  for (guint set = 0; set < 2; set++)
    for (guint i = 0; i < ESP_ESB_CONTEXTS; i++)
      for (guint trust = 0; trust < TRUSTS; trust++)
        mixer->weights[set][i][trust] = FIRST_WEIGHT;
  return mixer;
}

static EspEsbCounter *find_counter(EspEsbCounter *counters, guint64 context) {
  const guint64 hash = context * 0x9e3779b97f4a7c15U;
  EspEsbCounter *counter = &counters[hash >> 48];
  const guint8 check = (guint8)(hash >> 40);
  if (counter->check != check)
    *counter = (EspEsbCounter){.check = check};
  return counter;
}

guint esp_esb_code_mixed(EspEsbCoder *coder, guint bit, EspEsbMixer *mixer,
                         const guint64 contexts[ESP_ESB_CONTEXTS], guint set) {
  EspEsbCounter *counters[ESP_ESB_CONTEXTS];
  gint32 *weights[ESP_ESB_CONTEXTS];
  int logits[ESP_ESB_CONTEXTS];
  gint64 sum = 0;
  for (guint i = 0; i < ESP_ESB_CONTEXTS; i++) {
    counters[i] = find_counter(mixer->counters[i], contexts[i]);
    const int bias = counters[i]->bias;
    const guint seen = counters[i]->seen;
    logits[i] = bias < 0 ? -logit_of_bias[-bias / 8] : logit_of_bias[bias / 8];
    weights[i] = &mixer->weights[set][i][(seen > 2) + (seen > 7) + (seen > 31)];
    sum += (gint64)*weights[i] * logits[i];
  }
  const int logit = (int)CLAMP(sum / 65536, -MOST_LOGIT, MOST_LOGIT);
  const int chance = logit < 0 ? 65536 - chance_of_logit[-logit] : chance_of_logit[logit];
  bit = esp_esb_code(coder, bit, chance);
  const int miss = (int)(bit << 16) - chance;
  for (guint i = 0; i < ESP_ESB_CONTEXTS; i++) {
    const int weight = *weights[i] + miss * logits[i] / PATIENCE;
    *weights[i] = CLAMP(weight, -MOST_WEIGHT, MOST_WEIGHT);
    esp_esb_learn(counters[i], bit);
  }
  return bit;
}
