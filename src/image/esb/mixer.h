/* The model for the outlines in masks and label images: the chances that several contexts give,
 * mixed as logits with weights that learn. */
#pragma once

#include "image/esb/coder.h"

#define ESP_ESB_CONTEXTS 6

typedef struct EspEsbMixer EspEsbMixer;

/* Free it with g_free(). */
EspEsbMixer *esp_esb_mixer_new(void);

/* As esp_esb_code(). Each `set`, 0 or 1, has weights of its own. */
guint esp_esb_code_mixed(EspEsbCoder *coder, guint bit, EspEsbMixer *mixer,
                         const guint64 contexts[ESP_ESB_CONTEXTS], guint set);
