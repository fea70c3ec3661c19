/* The one description of an operator. The palette, the inspector, the file format, the command
 * line, mutation, the reference page and the tests all read it. Descriptors are constants; their
 * labels and help are marked with N_() and translated by whoever shows them. */
#pragma once

#include <glib.h>

#define ESP_MAX_INPUTS 3
#define ESP_MAX_OUTPUTS 3
#define ESP_MAX_PARAMS 4

typedef enum {
  ESP_PORT_IMAGE,
  ESP_PORT_LABELS, /* of classes or of objects */
  ESP_PORT_NUMBER,
  ESP_PORT_TABLE,
  ESP_PORT_ANY, /* only as an input */
} EspPortType;

typedef struct {
  const char *id;
  const char *label;
  EspPortType type;
  gboolean optional; /* an input that may stay unwired */
} EspPort;

typedef enum {
  ESP_PARAM_FLOAT,
  ESP_PARAM_SIZE,   /* a window's width in pixels: whole and odd, or 0 where `minimum` is 0 */
  ESP_PARAM_CHOICE, /* the index of one of `choices` */
  ESP_PARAM_CURVE,
  ESP_PARAM_TEXT,
  ESP_PARAM_INTEGER, /* a whole number, which no wire can drive */
  ESP_PARAM_MATRIX,  /* kept as text: "1,2,1;0,0,0;-1,-2,-1" */
} EspParamType;

typedef struct {
  const char *id;
  const char *label;
} EspChoice;

typedef struct {
  float minimum;
  float maximum;
} EspRange;

typedef struct {
  const float *values;
  guint count;
} EspValueList;

#define ESP_VALUES(...)                                                                            \
  { (const float[]){__VA_ARGS__}, sizeof((const float[]){__VA_ARGS__}) / sizeof(float) }

typedef struct {
  const char *id;
  const char *label;
  const char *help;
  EspParamType type;
  float initial;            /* the default of a number or a choice */
  const char *initial_text; /* the default of a curve, a text or a matrix */
  EspRange legal;
  EspRange slider;
  const EspChoice *choices; /* ends with a NULL id */
  EspValueList evolved;     /* what evolution may pick, in order; empty to keep the default */
  gboolean fixed; /* a float or size that is needed on the host, so no wire can drive it */
} EspParam;

typedef enum {
  ESP_CATEGORY_TERMINAL,
  ESP_CATEGORY_GEOMETRY,
  ESP_CATEGORY_COLOUR,
  ESP_CATEGORY_TONE,
  ESP_CATEGORY_SMOOTH,
  ESP_CATEGORY_DETAIL,
  ESP_CATEGORY_MORPHOLOGY,
  ESP_CATEGORY_ARITHMETIC,
  ESP_CATEGORY_DECIDE,
  ESP_CATEGORY_OBJECTS,
  ESP_CATEGORY_STATISTIC,
  ESP_CATEGORY_FINGERPRINT,
  ESP_CATEGORY_COUNT,
} EspCategory;

/* What an operator does with an image of several channels. */
typedef enum {
  ESP_CHANNELS_EACH, /* treats each alone; a grey input goes with every channel of another */
  ESP_CHANNELS_LUMA, /* works on the luma */
  ESP_CHANNELS_ALL,  /* sees them together */
} EspChannelRule;

#define ESP_HALO_GLOBAL G_MAXUINT

typedef struct EspCall EspCall;
typedef struct EspKernel EspKernel;
typedef struct EspParamValue EspParamValue;

typedef struct {
  const char *id; /* stable: pipeline files hold it */
  const char *label;
  const char *help;
  EspCategory category;
  EspChannelRule channels;
  EspPort inputs[ESP_MAX_INPUTS + 1]; /* these three end with a NULL id */
  EspPort outputs[ESP_MAX_OUTPUTS + 1];
  EspParam params[ESP_MAX_PARAMS + 1];
  guint search_weight; /* how often the staged search tries it, against the others; 0 for never */
  gboolean searched_if_favoured; /* a favour counts its weight of 0 as 1 */

  /* How far from a pixel the operator reads, or ESP_HALO_GLOBAL. NULL is 0. Tiles rely on it. */
  guint (*halo)(const EspParamValue *values);

  /* What it computes: one kernel, which gets the inputs and parameters in order, or else a
   * function that adds steps to the call's plan. */
  const EspKernel *kernel;
  void (*lower)(EspCall *call);
} EspOperator;

/* A NULL-terminated table of operators, such as esp_operators() gives. */
typedef const EspOperator *const *EspCatalog;

/* The two ends of a pipeline. The output has one parameter, its name. */
extern const EspOperator esp_operator_input;
extern const EspOperator esp_operator_output;

/* Whether its value is a number in a range: a float, a size or an integer. */
static inline gboolean esp_param_is_number(const EspParam *param) {
  return param->type == ESP_PARAM_FLOAT || param->type == ESP_PARAM_SIZE ||
         param->type == ESP_PARAM_INTEGER;
}

guint esp_operator_count_inputs(const EspOperator *op);
guint esp_operator_count_outputs(const EspOperator *op);
guint esp_operator_count_params(const EspOperator *op);

/* Whether its first input can stand in for each of its outputs that is not a number. */
gboolean esp_operator_can_bypass(const EspOperator *op);

/* The index of the output or parameter `id`; or -1, with an error that lists those there are. */
int esp_operator_find_output(const EspOperator *op, const char *id, GError **error);
int esp_operator_find_param(const EspOperator *op, const char *id, GError **error);

/* A socket is where a wire can end. Input i is socket i; a float or size parameter p, which a
 * number can drive, is socket ESP_PARAM_SOCKET(p). */
#define ESP_PARAM_SOCKET(param) (ESP_MAX_INPUTS + (param))
#define ESP_MAX_SOCKETS (ESP_MAX_INPUTS + ESP_MAX_PARAMS)

/* Describes a socket as a port. Its id is NULL if the operator has no such socket. */
EspPort esp_operator_get_socket(const EspOperator *op, guint socket);
int esp_operator_find_socket(const EspOperator *op, const char *id, GError **error);

/* The operator `id`; or NULL, with an error that suggests a similar one. */
const EspOperator *esp_catalog_find(EspCatalog catalog, const char *id, GError **error);

/* Names are for files and JSON; labels are translated. */
const char *esp_port_type_name(EspPortType type);
const char *esp_param_type_name(EspParamType type);
const char *esp_category_name(EspCategory category);
const char *esp_category_label(EspCategory category);
