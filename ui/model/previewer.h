/* Keeps a picture of what the document shows, for its current image.
 *
 * One request runs at a time, on a worker thread, and changes that arrive meanwhile fold into one
 * more. A request for a node or an image that is no longer wanted is cancelled and dropped; one
 * that is merely behind on a value is shown, so that the picture moves while a slider does.
 *
 * Emits "changed" when there is a new frame, or when it starts or stops being busy. */
#pragma once

#include "model/document.h"
#include "model/engine.h"

typedef struct {
  char *path;  /* of the image */
  char *title; /* of what is shown */
  /* The result; or the image itself, if the result is a number or there is a problem; or NULL, if
   * the image cannot be read. */
  GdkTexture *texture;
  gboolean is_number;
  float number;
  guint classes;  /* of a label image, and else 0 */
  guint channels; /* of a picture, and else 0 */
  EspRange range; /* of a picture's samples */
  char *problem;  /* why there is no result, or NULL */
} EspFrame;

typedef struct {
  gboolean stretch; /* show a picture from its least to its greatest value, instead of 0 to 1 */
  gboolean overlay; /* lay labels over the image, instead of over black */
} EspDisplay;

#define ESP_TYPE_PREVIEWER (esp_previewer_get_type())
G_DECLARE_FINAL_TYPE(EspPreviewer, esp_previewer, ESP, PREVIEWER, GObject)

EspPreviewer *esp_previewer_new(EspDocument *document, EspEngine *engine);

/* The latest frame, which the previewer keeps; NULL if there is no image. */
const EspFrame *esp_previewer_get_frame(EspPreviewer *self);
gboolean esp_previewer_is_busy(EspPreviewer *self);

void esp_previewer_set_display(EspPreviewer *self, EspDisplay display);

/* Shows the output of a copy of `graph` instead of the document; NULL goes back. */
void esp_previewer_set_candidate(EspPreviewer *self, const EspGraph *graph);
