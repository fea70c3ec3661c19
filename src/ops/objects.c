/* Operators that make, choose and measure numbered objects. */
#include "ops/families.h"
#include "ops/measure.h"

const EspChoice esp_connectivities[] = {
    {"8", N_("Sides and Corners")}, {"4", N_("Sides Only")}, {NULL}};
const EspChoice esp_border_choices[] = {{"keep", N_("Keep")}, {"drop", N_("Drop")}, {NULL}};

gboolean esp_corners_touch(const EspParamValue *connectivity) {
  return connectivity->number == 0;
}

EspSieve esp_call_get_sieve(const EspCall *call) {
  return (EspSieve){call->arguments[0], call->arguments[1], call->values[2].number != 0};
}

static EspSignal to_signal(EspObjects objects) {
  return (EspSignal){.channels = 1, .steps = {objects.labels}, .count = objects.count};
}

static void give(EspCall *call, EspSignal labels) {
  call->outputs[0] = labels;
  call->results[0] = labels.steps[0];
}

static void lower_components(EspCall *call) {
  const EspStep *mask = esp_step_binarise(call->plan, call->inputs[0], FALSE);
  give(call, to_signal(esp_step_regions(call->plan, mask, esp_corners_touch(&call->values[0]))));
}

static void lower_split(EspCall *call) {
  const EspStep *mask = call->inputs[0];
  const EspStep *ground =
      esp_step_ground(call->plan, esp_step_distance(call->plan, mask), TRUE, mask);
  give(call, to_signal(esp_step_basins(call->plan, ground, call->arguments[0])));
}

static void lower_watershed(EspCall *call) {
  const EspStep *ground = esp_step_ground(call->plan, call->inputs[0], FALSE, call->inputs[2]);
  EspSignal labels = call->signals[1];
  if (labels.channels > 0)
    labels.steps[0] = esp_step_flood(call->plan, ground, labels.steps[0]);
  else
    labels = to_signal(esp_step_basins(call->plan, ground, call->arguments[0]));
  give(call, labels);
}

static EspObjects get_objects(const EspCall *call) {
  return esp_step_objects_of(call->plan, &call->signals[0]);
}

static void lower_filter(EspCall *call) {
  give(call, to_signal(esp_step_sieve(call->plan, get_objects(call), esp_call_get_sieve(call))));
}

static void lower_mask(EspCall *call) {
  call->results[0] = esp_step_select(call->plan, call->inputs[0], call->values[0].number);
}

static void lower_count(EspCall *call) {
  call->results[0] = get_objects(call).count;
}

static void lower_measure(EspCall *call) {
  give(call, esp_measure_objects(get_objects(call), call->inputs[1]));
}

#define OBJECTS_PORT                                                                               \
  { "objects", N_("Objects"), ESP_PORT_LABELS }
#define LABELS_PORT                                                                                \
  { "labels", N_("Labels"), ESP_PORT_LABELS }
#define OBJECTS .category = ESP_CATEGORY_OBJECTS, .halo = esp_halo_global

const EspOperator esp_object_operators[] = {
    {
        .id = "components",
        .label = N_("Connected Components"),
        .help = N_("Makes an object of each connected part of a mask. Objects are numbered from 1, "
                   "in the order in which their first pixels come, row by row."),
        OBJECTS,
        .channels = ESP_CHANNELS_LUMA,
        .inputs = {ESP_MASK_PORT},
        .outputs = {OBJECTS_PORT},
        .params = {ESP_CONNECTIVITY_PARAM},
        .lower = lower_components,
    },
    {
        .id = "split",
        .label = N_("Split Objects"),
        .help = N_("Makes objects of a mask, and parts those that touch at their necks: a "
                   "watershed of the distance transform. Fill holes first."),
        OBJECTS,
        .channels = ESP_CHANNELS_LUMA,
        .inputs = {ESP_MASK_PORT},
        .outputs = {OBJECTS_PORT},
        .params = {{"depth", N_("Depth"),
                    N_("A part stands alone if its radius exceeds its neck's by more than this "
                       "many pixels. Raise it to split less."),
                    ESP_PARAM_FLOAT, 1, .legal = {0, 10000}, .slider = {0, 10}}},
        .lower = lower_split,
    },
    {
        .id = "watershed",
        .label = N_("Watershed"),
        .help = N_("Floods the image from dark to bright, through sides and corners, and labels "
                   "each pixel by where its water came from. With markers, the water starts at "
                   "them and carries their numbers. Without, each basin becomes an object. With a "
                   "mask, the water stays inside it."),
        OBJECTS,
        .channels = ESP_CHANNELS_LUMA,
        .inputs = {ESP_IMAGE_PORT,
                   {"markers", N_("Markers"), ESP_PORT_LABELS, .optional = TRUE},
                   {"mask", N_("Mask"), ESP_PORT_IMAGE, .optional = TRUE}},
        .outputs = {LABELS_PORT},
        .params = {{"depth", N_("Depth"),
                    N_("Without markers, a basin that is no deeper than this joins its "
                       "neighbours."),
                    ESP_PARAM_FLOAT, 0.1f, .legal = {0, 10000}, .slider = {0, 1}}},
        .lower = lower_watershed,
    },
    {
        .id = "filter-objects",
        .label = N_("Filter Objects"),
        .help = N_("Keeps the objects whose area is within limits, and numbers them anew in the "
                   "same order. In labels of classes, each 8-connected patch is an object."),
        OBJECTS,
        .inputs = {OBJECTS_PORT},
        .outputs = {OBJECTS_PORT},
        .params = {ESP_SIEVE_PARAMS},
        .lower = lower_filter,
    },
    {
        .id = "mask",
        .label = N_("Labels to Mask"),
        .help = N_("Gives 1 where the labels are of one class or object, or of any, and 0 "
                   "elsewhere."),
        .category = ESP_CATEGORY_OBJECTS,
        .inputs = {LABELS_PORT},
        .outputs = {ESP_MASK_PORT},
        .params = {{"label", N_("Label"),
                    N_("The number of a class or an object; 0 takes all but the background."),
                    ESP_PARAM_INTEGER, 0, .legal = {0, 1 << 24},
                    .slider = {0, ESP_MAX_CLASSES - 1}}},
        .lower = lower_mask,
    },
    {
        .id = "count",
        .label = N_("Count Objects"),
        .help = N_("The number of objects. In labels of classes, each 8-connected patch is an "
                   "object."),
        OBJECTS,
        .inputs = {OBJECTS_PORT},
        .outputs = {{"count", N_("Count"), ESP_PORT_NUMBER}},
        .lower = lower_count,
    },
    {
        .id = "measure",
        .label = N_("Measure Objects"),
        .help = N_("A table with a row for each object: its number, area, centroid and bounding "
                   "box, in pixels from 0 at the top left, and its mean in the image if one is "
                   "wired. In labels of classes, each 8-connected patch is an object."),
        OBJECTS,
        .channels = ESP_CHANNELS_LUMA,
        .inputs = {OBJECTS_PORT, {"image", N_("Image"), ESP_PORT_IMAGE, .optional = TRUE}},
        .outputs = {{"table", N_("Table"), ESP_PORT_TABLE}},
        .lower = lower_measure,
    },
    {NULL},
};
