/* Keeps a picture of what the document shows, for its current image.
 *
 * One request runs at a time, on a worker thread, and changes that arrive meanwhile fold into one
 * more. A request for a node or an image that is no longer wanted is cancelled and dropped; one
 * that is merely behind on a value is shown, so that the picture moves while a slider does.
 *
 * Emits "changed" when there is a new frame, or when it starts or stops being busy, and
 * "probed" when the probe has changed. */
#pragma once

#include "graph/display.h"
#include "graph/table.h"
#include "model/engine.h"
#include "model/sheet.h"

typedef struct {
  char *path;  /* of the image */
  char *title; /* of what is shown */
  /* A crop of the result; or of the image itself, if the result has no pixels or there is a
   * problem; or NULL, if the image cannot be read. */
  GdkTexture *texture;
  GdkTexture *before; /* the same crop of the image itself, or NULL */
  EspCrop crop;
  EspSceneFacts facts;    /* of what `texture` is a crop of */
  gboolean is_original;   /* that is the image itself */
  gboolean resized;       /* it has another size than the image */
  guint depth;            /* of the image's file */
  EspHistogram histogram; /* without channels if there is none */
  EspRange range;         /* shown from black to white */
  gboolean shows_errors;
  gboolean is_number;
  float number;
  EspTable *table; /* or NULL */
  char *problem;   /* why there is no result, or NULL */
} EspFrame;

typedef struct {
  EspRange range;
  gboolean by_hand; /* `range` counts; else white is what suits the image's file */
  gboolean stretch; /* show a picture from its least to its greatest value, instead of `range` */
  EspColourMap map;
  gboolean overlay;  /* lay labels over the image, instead of over black */
  gboolean compare;  /* make `before` */
  gboolean errors;   /* show where the result differs from the sheet */
  gboolean painting; /* show the image itself in place of a result that cannot be painted over */
} EspDisplay;

/* What a view can see. */
typedef struct {
  guint width; /* of the view, in the screen's pixels */
  guint height;
  guint image_width; /* of what `crop` is meant for */
  guint image_height;
  EspCrop crop;
} EspSight;

/* One pixel of what is shown. */
typedef struct {
  gboolean valid;
  guint x;
  guint y;
  float values[ESP_SHOWN_CHANNELS];
} EspProbe;

#define ESP_TYPE_PREVIEWER (esp_previewer_get_type())
G_DECLARE_FINAL_TYPE(EspPreviewer, esp_previewer, ESP, PREVIEWER, GObject)

EspPreviewer *esp_previewer_new(EspDocument *document, EspEngine *engine);

/* The latest frame, which the previewer keeps; NULL if there is no image. */
const EspFrame *esp_previewer_get_frame(EspPreviewer *self);
gboolean esp_previewer_is_busy(EspPreviewer *self);

EspSheet *esp_previewer_get_sheet(EspPreviewer *self);

void esp_previewer_set_display(EspPreviewer *self, EspDisplay display);
void esp_previewer_set_sight(EspPreviewer *self, EspSight sight);

/* Says which pixel to report, if the probe is valid. The values follow with "probed". */
void esp_previewer_place_probe(EspPreviewer *self, EspProbe place);
const EspProbe *esp_previewer_get_probe(EspPreviewer *self);

/* Keeps showing the present outlet while other nodes are selected, for as long as it exists. */
void esp_previewer_set_pinned(EspPreviewer *self, gboolean pinned);
gboolean esp_previewer_is_pinned(EspPreviewer *self);

/* Makes the document show what is pinned, if anything is. */
void esp_previewer_select_pinned(EspPreviewer *self);

/* Shows the output of a copy of `graph` instead of the document; NULL goes back. */
void esp_previewer_set_candidate(EspPreviewer *self, const EspGraph *graph);
