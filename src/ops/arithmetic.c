/* Arithmetic on each pixel. */
#include "ops/families.h"

#define UNARY .category = ESP_CATEGORY_ARITHMETIC, ESP_IMAGE_TO_IMAGE

#define BINARY(default_value)                                                                      \
  .category = ESP_CATEGORY_ARITHMETIC,                                                             \
  .inputs = {{"a", N_("A"), ESP_PORT_IMAGE}, {"b", N_("B"), ESP_PORT_IMAGE, .optional = TRUE}},    \
  .outputs = {ESP_IMAGE_PORT},                                                                     \
  .params = {{"value", N_("Value"), N_("Stands for B while no image is wired to B."),              \
              ESP_PARAM_FLOAT, default_value, .legal = ESP_ANY_NUMBER, .slider = {-4, 4}}}

/* In the order of cl/ops/adjust.cl. */
static const EspChoice modes[] = {{"normal", N_("Normal")},         {"multiply", N_("Multiply")},
                                  {"screen", N_("Screen")},         {"overlay", N_("Overlay")},
                                  {"difference", N_("Difference")}, {NULL}};

static void lower_blend(EspCall *call) {
  static const EspKernel kernel = {"ops/adjust.cl", "blend"};
  call->results[0] =
      ESP_STEP(call->plan, &kernel, .inputs = {call->inputs[0], call->inputs[1], call->inputs[2]},
               .arguments = {call->arguments[0], call->arguments[1], {call->inputs[2] == NULL}});
}

const EspOperator esp_arithmetic_operators[] = {
    {
        .id = "add",
        .label = N_("Add"),
        .help = N_("A + B."),
        BINARY(0),
        .search_weight = 3,
        .kernel = &esp_kernel_add,
    },
    {
        .id = "subtract",
        .label = N_("Subtract"),
        .help = N_("A − B."),
        BINARY(0),
        .search_weight = 5,
        .kernel = &esp_kernel_subtract,
    },
    {
        .id = "multiply",
        .label = N_("Multiply"),
        .help = N_("A × B."),
        BINARY(1),
        .search_weight = 3,
        .kernel = &esp_kernel_multiply,
    },
    {
        .id = "divide",
        .label = N_("Divide"),
        .help = N_("A / B, and 0 where |B| is below 0.000001."),
        BINARY(1),
        .search_weight = 2,
        .kernel = &esp_kernel_divide,
    },
    {
        .id = "min",
        .label = N_("Darker"),
        .help = N_("The smaller of A and B at each pixel."),
        BINARY(1),
        .search_weight = 2,
        .kernel = &(const EspKernel){"ops/point.cl", "lesser_of"},
    },
    {
        .id = "max",
        .label = N_("Brighter"),
        .help = N_("The larger of A and B at each pixel."),
        BINARY(0),
        .search_weight = 2,
        .kernel = &esp_kernel_greater,
    },
    {
        .id = "normalised-difference",
        .label = N_("Normalised Difference"),
        .help = N_("(A − B) / (|A| + |B|), and 0 where that divisor is below 0.000001. It compares "
                   "two channels whatever the brightness."),
        BINARY(0.5f),
        .search_weight = 3,
        .kernel = &(const EspKernel){"ops/point.cl", "normalised_difference"},
    },
    {
        .id = "blend",
        .label = N_("Blend"),
        .help = N_("Lays B over A. An opacity image, held between 0 and 1, scales the amount at "
                   "each pixel."),
        .category = ESP_CATEGORY_ARITHMETIC,
        .inputs = {{"a", N_("A"), ESP_PORT_IMAGE},
                   {"b", N_("B"), ESP_PORT_IMAGE},
                   {"opacity", N_("Opacity"), ESP_PORT_IMAGE, .optional = TRUE}},
        .outputs = {ESP_IMAGE_PORT},
        .params = {{"amount", N_("Amount"), N_("0 gives A, and 1 the full effect of B."),
                    ESP_PARAM_FLOAT, 0.5f, .legal = {0, 1}, .slider = {0, 1}},
                   {"mode", N_("Mode"),
                    N_("Multiply darkens and screen brightens; overlay does the first where A is "
                       "below 0.5, and the second elsewhere."),
                    ESP_PARAM_CHOICE, .choices = modes}},
        .lower = lower_blend,
    },
    {
        .id = "abs",
        .label = N_("Absolute Value"),
        .help = N_("|x|."),
        UNARY,
        .search_weight = 1,
        .kernel = &(const EspKernel){"ops/point.cl", "absolute"},
    },
    {
        .id = "sqrt",
        .label = N_("Square Root"),
        .help = N_("√|x|."),
        UNARY,
        .search_weight = 1,
        .kernel = &(const EspKernel){"ops/point.cl", "square_root"},
    },
    {
        .id = "log",
        .label = N_("Logarithm"),
        .help = N_("The natural logarithm of |x| + offset, or of 0.000001 if that is more."),
        UNARY,
        .params = {{"offset", N_("Offset"), N_("Added first; with 1, black stays black."),
                    ESP_PARAM_FLOAT, 1, .legal = {0, 1000}, .slider = {0, 1},
                    .evolved = ESP_VALUES(0.01f)}},
        .search_weight = 1,
        .kernel = &(const EspKernel){"ops/point.cl", "logarithm"},
    },
    {
        .id = "exp",
        .label = N_("Exponential"),
        .help = N_("e to the power of x, with x held between −87 and 88."),
        UNARY,
        .kernel = &esp_kernel_exponential,
    },
    {NULL},
};
