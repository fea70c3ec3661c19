#include "evolve/primitives.h"

#include "ops/catalog.h"

typedef struct {
  const char *op;
  guint given; /* the first parameters; the others keep their defaults */
  float values[2];
} Primitive;

/* The Gaussians' scales are the usual ones for their sizes: 0.15 size + 0.35. */
static const Primitive primitives[] = {
    {"negative"},
    {"equalise"},
    {"threshold"},
    {"threshold-mean"},
    {"sobel"},
    {"high-pass"},
    {"average", 1, {3}},
    {"average", 1, {11}},
    {"gaussian", 2, {0.8f, 3}},
    {"gaussian", 2, {2, 11}},
    {"dilate", 1, {3}},
    {"dilate", 1, {11}},
    {"erode", 1, {3}},
    {"erode", 1, {11}},
    {"open", 1, {3}},
    {"open", 1, {11}},
    {"close", 1, {3}},
    {"close", 1, {11}},
    {"add"},
    {"subtract"},
    {"multiply"},
    {"divide"},
    {"log"},
    {"exp"},
    {"sqrt"},
    {"abs"},
    {"mean"},
    {"variance"},
    {"deviation"},
    {"skewness"},
    {"kurtosis"},
    {"maximum"},
    {"minimum"},
    {"range"},
};

G_STATIC_ASSERT(G_N_ELEMENTS(primitives) == ESP_PRIMITIVES);

EspInstruction esp_primitive_instruction(guint index) {
  const Primitive *primitive = &primitives[index];
  EspInstruction instruction = esp_instruction_new(esp_operator(primitive->op));
  memcpy(instruction.values, primitive->values, primitive->given * sizeof(float));
  return instruction;
}

char *esp_primitive_to_text(guint index) {
  const Primitive *primitive = &primitives[index];
  const EspParam *params = esp_operator(primitive->op)->params;
  GString *text = g_string_new(primitive->op);
  for (guint i = 0; i < primitive->given; i++) {
    g_autofree char *value = esp_param_to_text(&params[i], &(EspParamValue){primitive->values[i]});
    g_string_append_printf(text, " %s=%s", params[i].id, value);
  }
  return g_string_free(text, FALSE);
}
