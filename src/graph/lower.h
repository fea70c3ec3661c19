/* Lowering: from operators, which people see, to steps, which the device runs. */
#pragma once

#include "graph/graph.h"
#include "graph/plan.h"
#include "graph/table.h"

#define ESP_MAX_OBJECTS ((1U << 24) - 1) /* a float holds every number up to here */

typedef struct EspTableKind EspTableKind;

/* What flows along a wire: a step for each channel of an image, or one for labels or a number. */
typedef struct {
  guint channels; /* 0 for no signal */
  guint classes;  /* of labels; 0 if they number objects */
  const EspStep *steps[ESP_MAX_CHANNELS];
  const EspStep *count;      /* for each image, of the objects or of a table's rows; else NULL */
  const EspTableKind *table; /* of a table, whose `steps` are then what it is made from */
  const EspNode *node;       /* that made it, or NULL */
  EspResolution resolution;  /* of the stack's first image, as the operators so far changed it */
} EspSignal;

/* A table's size is known only once its count has been computed, so its last step is added then. */
struct EspTableKind {
  const EspColumn *columns;
  guint words; /* of a row on the device */
  /* A step with room for `rows` rows in each image; no image may have more. */
  const EspStep *(*gather)(EspPlan *plan, const EspSignal *signal, guint rows);
  /* Fills a row of `table` from its words. */
  void (*read)(const guint32 *words, EspTable *table, guint row);
};

/* What an operator's `lower` function is given. */
struct EspCall {
  EspPlan *plan;
  const EspParamValue *values;
  EspArgument arguments[ESP_MAX_PARAMS]; /* the numeric parameters, with what drives them */

  /* With ESP_CHANNELS_EACH or _LUMA it sees one channel, and sets a result for each output. */
  const EspStep *inputs[ESP_MAX_INPUTS];
  const EspStep *results[ESP_MAX_OUTPUTS];

  /* With ESP_CHANNELS_ALL it sees whole signals. It may refuse them by setting `error`. */
  const EspSignal *signals;
  EspSignal *outputs;
  GError *error;

  EspResolution resolution; /* of the results: the first input's, unless the operator changes it */
};

/* The stack's images as a signal. */
EspSignal esp_lower_input(EspPlan *plan, const EspStack *stack);

/* The luma of a colour signal, or a grey signal's one channel. Any other signal is an error. */
const EspStep *esp_lower_luma(EspPlan *plan, const EspSignal *signal, GError **error);

/* Sets the call's `inputs` to the lumas of its signals, or else its error. */
gboolean esp_call_take_lumas(EspCall *call);

/* Applies `op` to a signal for each of ESP_MAX_SOCKETS, and sets one for each of its outputs. */
gboolean esp_lower_operator(EspPlan *plan, const EspOperator *op, const EspParamValue *values,
                            const EspSignal *sockets, EspSignal *outputs, GError **error);

/* Likewise for a node whose inputs are wired, which may be bypassed, an output, or the input that
 * `stack` stands for. The error does not name it. */
gboolean esp_lower_node(EspPlan *plan, const EspStack *stack, const EspNode *node,
                        const EspSignal *sockets, EspSignal *outputs, GError **error);

/* Sets a signal for each of the `count` outlets, with `stack` as the pipeline's input. */
gboolean esp_lower_outlets(EspPlan *plan, const EspStack *stack, const EspOutlet *outlets,
                           guint count, EspSignal *signals, GError **error);
