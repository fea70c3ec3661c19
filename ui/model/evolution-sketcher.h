/* Makes small pictures of what candidates give on the library's current image.
 *
 * One list of candidates is drawn at a time, on a worker thread, and of those that are asked for
 * meanwhile only the last. A change of image drops the running one. Emits "changed" when there are
 * new sketches. */
#pragma once

#include "evolve/candidate.h"
#include "image/image.h"
#include "model/engine.h"
#include "model/library.h"

typedef struct {
  EspCandidate *candidate;
  GdkTexture *texture; /* NULL if there is no image, or the candidate cannot run on it */
} EspSketch;

#define ESP_TYPE_SKETCHER (esp_sketcher_get_type())
G_DECLARE_FINAL_TYPE(EspSketcher, esp_sketcher, ESP, SKETCHER, GObject)

EspSketcher *esp_sketcher_new(EspEngine *engine, EspLibrary *library);

/* Keeps a reference to the array of EspCandidate, which must not change. NULL forgets them all. */
void esp_sketcher_request(EspSketcher *self, GPtrArray *candidates);

/* Of EspSketch, for the last list that was finished. The sketcher keeps it. */
const GArray *esp_sketcher_get_sketches(EspSketcher *self);

/* Whether those show only the middle of the image. */
gboolean esp_sketcher_is_cropped(EspSketcher *self);

/* What candidates are run on: the image, or of a large one its middle. Shrinking it instead would
 * change what operators with a size in pixels find. For a worker thread. `cropped` may be NULL. */
EspImage *esp_sketch_load_image(const char *path, gboolean *cropped, GError **error);
