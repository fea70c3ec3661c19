/* Operators that decide what each pixel is. */
#include "errors.h"
#include "ops/families.h"

static void lower_threshold(EspCall *call) {
  call->results[0] = esp_step_threshold(call->plan, call->inputs[0], call->arguments[0]);
}

static void threshold_at(EspCall *call, const EspStep *level) {
  call->results[0] =
      esp_step_threshold(call->plan, call->inputs[0], (EspArgument){.driver = level});
  call->results[1] = level;
}

static void lower_threshold_mean(EspCall *call) {
  threshold_at(call, esp_step_mean(call->plan, call->inputs[0]));
}

static void threshold_by_histogram(EspCall *call, const EspKernel *choose_level) {
  const EspStep *counts = esp_step_histogram(call->plan, call->inputs[0]);
  threshold_at(call, esp_step_with_bins(call->plan, choose_level, call->inputs[0], counts, NULL));
}

static void lower_otsu(EspCall *call) {
  static const EspKernel kernel = {"ops/histogram.cl", "otsu_level", ESP_SPREAD_IMAGES,
                                   ESP_EXTENT_IMAGE};
  threshold_by_histogram(call, &kernel);
}

static void lower_threshold_half(EspCall *call) {
  static const EspKernel kernel = {"ops/histogram.cl", "halving_level", ESP_SPREAD_IMAGES,
                                   ESP_EXTENT_IMAGE};
  threshold_by_histogram(call, &kernel);
}

static void lower_vote(EspCall *call) {
  const EspSignal *scores = &call->signals[0];
  const EspCurve *curve = call->values[0].curve;
  if (scores->channels > 1 && curve->channels > 1 && scores->channels != curve->channels) {
    g_set_error(&call->error, ESP_ERROR, ESP_ERROR_GRAPH,
                g_dngettext(GETTEXT_PACKAGE, "The curve has %u channel and the scores have %u",
                            "The curve has %u channels and the scores have %u", curve->channels),
                curve->channels, scores->channels);
    return;
  }
  const EspStep *feature = esp_lower_luma(call->plan, &call->signals[1], &call->error);
  EspSignal *sum = &call->outputs[0];
  sum->channels = MAX(scores->channels, curve->channels);
  for (guint c = 0; feature != NULL && c < sum->channels; c++)
    sum->steps[c] = esp_step_curve(call->plan, feature, curve, curve->channels > 1 ? c : 0,
                                   scores->steps[scores->channels > 1 ? c : 0]);
}

static void lower_classify(EspCall *call) {
  const EspSignal *scores = &call->signals[0];
  const EspStep *labels = esp_step_winner(call->plan, scores, call->arguments[0]).labels;
  call->outputs[0] = (EspSignal){.channels = 1, .classes = scores->channels + 1, .steps = {labels}};
}

static const EspStep *find_probability(EspPlan *plan, const EspSignal *scores, guint label) {
  static const EspKernel add_odds = {"ops/point.cl", "add_odds"};
  static const EspKernel probability = {"ops/point.cl", "probability"};
  const EspStep *own = label > 0 ? scores->steps[label - 1] : NULL; /* an absent input is 0 */
  const EspStep *odds = NULL;
  for (guint c = 0; c < scores->channels; c++)
    odds = ESP_STEP(plan, &add_odds, .inputs = {scores->steps[c], own, odds});
  return ESP_STEP(plan, &probability, .inputs = {odds, own});
}

static void lower_probability(EspCall *call) {
  const EspSignal *scores = &call->signals[0];
  const guint label = (guint)call->values[0].number;
  if (label > scores->channels) {
    g_set_error(&call->error, ESP_ERROR, ESP_ERROR_GRAPH,
                _("There is no class %u: the scores end at class %u"), label, scores->channels);
    return;
  }
  call->outputs[0] =
      (EspSignal){.channels = 1, .steps = {find_probability(call->plan, scores, label)}};
}

static const EspStep *find_highest(EspPlan *plan, const EspSignal *signal) {
  const EspStep *highest = signal->steps[0];
  for (guint c = 1; c < signal->channels; c++)
    highest = ESP_STEP(plan, &esp_kernel_greater, .inputs = {highest, signal->steps[c]});
  return highest;
}

static void lower_consensus(EspCall *call) {
  static const EspKernel kernel = {"ops/point.cl", "follow_consensus"};
  EspPlan *plan = call->plan;
  const EspSignal *scores = &call->signals[0];
  EspSignal support = {.channels = scores->channels};
  for (guint c = 0; c < scores->channels; c++)
    support.steps[c] =
        esp_step_blur(plan, find_probability(plan, scores, c + 1), call->arguments[0]);
  const EspStep *best_score = find_highest(plan, scores);
  const EspStep *best_support = find_highest(plan, &support);
  call->outputs[0] = (EspSignal){.channels = scores->channels};
  for (guint c = 0; c < scores->channels; c++)
    call->outputs[0].steps[c] =
        ESP_STEP(plan, &kernel, .inputs = {best_score, support.steps[c], best_support});
}

#define LEVEL_PORT                                                                                 \
  { "level", N_("Level"), ESP_PORT_NUMBER }
#define THRESHOLD                                                                                  \
  .category = ESP_CATEGORY_DECIDE, .channels = ESP_CHANNELS_LUMA, .inputs = {ESP_IMAGE_PORT}

const EspOperator esp_decide_operators[] = {
    {
        .id = "threshold",
        .label = N_("Threshold"),
        .help = N_("Gives 1 where the image is above a level, and 0 elsewhere."),
        THRESHOLD,
        .outputs = {ESP_MASK_PORT},
        .params = {{"level", N_("Level"), N_("0 is the file's black and 1 its white."),
                    ESP_PARAM_FLOAT, 0.5f, .legal = ESP_ANY_NUMBER, .slider = {0, 1}}},
        .lower = lower_threshold,
    },
    {
        .id = "threshold-mean",
        .label = N_("Threshold at Mean"),
        .help = N_("Gives 1 where the image is above its own mean, and 0 elsewhere."),
        THRESHOLD,
        .outputs = {ESP_MASK_PORT, LEVEL_PORT},
        .halo = esp_halo_global,
        .lower = lower_threshold_mean,
    },
    {
        .id = "otsu",
        .label = N_("Otsu Threshold"),
        .help = N_("Thresholds at the level that best parts the histogram into two classes, midway "
                   "between the two levels that it parts. The histogram is that of Equalise. A "
                   "flat image gives 0."),
        THRESHOLD,
        .outputs = {ESP_MASK_PORT, LEVEL_PORT},
        .search_weight = 1,
        .halo = esp_halo_global,
        .lower = lower_otsu,
    },
    {
        .id = "threshold-half",
        .label = N_("Threshold at Half the Brightness"),
        .help = N_("Thresholds at the level that comes nearest to halving the summed brightness, "
                   "midway between the two levels that it parts. Pixels below 0 add nothing to the "
                   "sum. The histogram is that of Equalise. A flat image gives 0."),
        THRESHOLD,
        .outputs = {ESP_MASK_PORT, LEVEL_PORT},
        .searched_if_favoured = TRUE,
        .halo = esp_halo_global,
        .lower = lower_threshold_half,
    },
    {
        .id = "vote",
        .label = N_("Vote"),
        .help =
            N_("Maps a feature through a curve, as Curve does, and adds the result to the scores. "
               "Each stage of an evolved pipeline ends in one; bypass it to leave the stage out."),
        .category = ESP_CATEGORY_DECIDE,
        .channels = ESP_CHANNELS_ALL,
        .inputs = {{"scores", N_("Scores"), ESP_PORT_IMAGE},
                   {"feature", N_("Feature"), ESP_PORT_IMAGE}},
        .outputs = {{"scores", N_("Scores"), ESP_PORT_IMAGE}},
        .params = {{"points", N_("Points"), N_("x:y pairs with rising x, separated by commas."),
                    ESP_PARAM_CURVE, .initial_text = "0:-1,1:1"}},
        .lower = lower_vote,
    },
    {
        .id = "consensus",
        .label = N_("Consensus"),
        .help = N_("Lets a pixel's surroundings choose among the classes other than the "
                   "background, which removes patches of a wrong class and moves no outline. The "
                   "class with the highest blurred probability gets the pixel's highest score; "
                   "each other gets that, less the logarithm of how many times it is outvoted."),
        .category = ESP_CATEGORY_DECIDE,
        .channels = ESP_CHANNELS_ALL,
        .inputs = {{"scores", N_("Scores"), ESP_PORT_IMAGE}},
        .outputs = {{"scores", N_("Scores"), ESP_PORT_IMAGE}},
        .params = {ESP_SIGMA_PARAM(8, 2, 3, 4, 6, 8, 12, 16, 24)},
        .halo = esp_halo_of_sigma,
        .lower = lower_consensus,
    },
    {
        .id = "classify",
        .label = N_("Classify"),
        .help = N_("Turns scores into labels. Channel n is the score of class n, and a pixel gets "
                   "the first class with the highest score, or the background, 0, if no score is "
                   "above the threshold."),
        .category = ESP_CATEGORY_DECIDE,
        .channels = ESP_CHANNELS_ALL,
        .inputs = {{"scores", N_("Scores"), ESP_PORT_IMAGE}},
        .outputs = {{"labels", N_("Labels"), ESP_PORT_LABELS}},
        .params = {{"threshold", N_("Threshold"),
                    N_("Lower it to miss less, or raise it to find fewer false pixels."),
                    ESP_PARAM_FLOAT, 0, .legal = ESP_ANY_NUMBER, .slider = {-4, 4}}},
        .lower = lower_classify,
    },
    {
        .id = "probability",
        .label = N_("Probability"),
        .help = N_("Turns the scores that Classify reads into the probability of one class: their "
                   "softmax, in which the background has the score 0."),
        .category = ESP_CATEGORY_DECIDE,
        .channels = ESP_CHANNELS_ALL,
        .inputs = {{"scores", N_("Scores"), ESP_PORT_IMAGE}},
        .outputs = {ESP_IMAGE_PORT},
        .params = {{"class", N_("Class"), N_("0 is the background."), ESP_PARAM_INTEGER, 1,
                    .legal = {0, ESP_MAX_CLASSES - 1}, .slider = {0, 8}}},
        .lower = lower_probability,
    },
    {NULL},
};
