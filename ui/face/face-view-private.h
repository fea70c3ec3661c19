/* What the files of the Faces view share. */
#pragma once

#include "face/cropper.h"
#include "face/face-pages.h"
#include "face/face-view.h"

/* In the order of the drop-down list. */
typedef enum {
  ESP_PREPROCESS_DEFAULT,
  ESP_PREPROCESS_CANVAS,
  ESP_PREPROCESS_FILE, /* what an opened model came with */
} EspPreprocessing;

typedef void (*EspFaceViewFunc)(EspFaceView *self);

struct _EspFaceView {
  AdwBin parent_instance;
  GtkWidget *switcher;
  GtkWidget *file_buttons;
  GtkStack *states;
  GtkStack *pages;
  EspGalleryPage *gallery;
  EspToolPage *space;
  EspProbePage *probe;
  EspToolPage *trial;
  EspTuningPage *tuning;
  GtkWidget *work_bar;
  GtkProgressBar *work_progress;
  GtkLabel *trouble;
  GtkLabel *status;
  GtkDropDown *method;
  GtkSpinButton *components;
  GtkDropDown *preprocessing;
  GtkWidget *crop_button;
  EspCropper *cropper;

  EspDocument *document;
  EspEngine *engine;
  EspEnrolment *enrolment;
  EspGraph *opened;         /* the preprocessing of the model's file, or NULL */
  EspPreprocessing asked;   /* of the work that was last begun */
  EspPreprocessing applied; /* of the model */
  gboolean stale;           /* the settings or the canvas differ from the model's */
  gboolean syncing;
  gboolean demo_tried;
  guint settling; /* a timeout, so that changes that come together train once */

  EspFaceViewFunc postponed; /* until the user has answered for unsaved work */
  gboolean leaving;
  char *arrival;     /* a model that the window was told to open */
  gboolean arriving; /* it waits for the device, or for other work to end */
};

/* The settings. The pipeline lasts until the next change of the canvas. */
EspFaceOptions esp_face_view_take_options(EspFaceView *self);

void esp_face_view_install_file_actions(GtkWidgetClass *widget_class);
void esp_face_view_take_arrival(EspFaceView *self);
void esp_face_view_on_cropped(EspFaceView *self);
void esp_face_view_end_saving(EspFaceView *self, gboolean saved);
gboolean esp_face_view_on_close_request(EspFaceView *self);
