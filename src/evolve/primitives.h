/* The 34 primitives of the classic search, each an ordinary operator with fixed values. */
#pragma once

#include "evolve/program.h"

#define ESP_PRIMITIVES 34

/* The primitive `index` as an instruction without operands. */
EspInstruction esp_primitive_instruction(guint index);

/* As a step of a chain, such as "dilate size=11". */
char *esp_primitive_to_text(guint index);
