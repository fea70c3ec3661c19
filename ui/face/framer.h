/* A dialog in which a face is framed, by dragging a box over it or by clicking its eyes. */
#pragma once

#include <adwaita.h>

#include "face/framing.h"

typedef void (*EspFramedFunc)(gpointer widget, const EspFraming *framing);

typedef struct {
  const char *photo;
  const EspFraming *framing; /* to begin with; NULL for the photo's own */
  guint width;               /* of the face */
  guint height;
} EspFramerTask;

#define ESP_TYPE_FRAMER (esp_framer_get_type())
G_DECLARE_FINAL_TYPE(EspFramer, esp_framer, ESP, FRAMER, AdwWindow)

/* Calls `framed` if the user goes ahead. `widget` lives as long as its window. */
void esp_framer_present(gpointer widget, const EspFramerTask *task, EspFramedFunc framed);
