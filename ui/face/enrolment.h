/* The face model of one window, and the work that makes, changes, opens and saves it. One piece of
 * work runs at a time, away from the main thread; if it fails, the model stays as it was.
 *
 * Signals: "replaced" when there is another model; "adjusted" for its threshold; "changed" after
 * these, and when work begins or is over; and "ended" with the EspEnrolmentWork and a GError,
 * which is NULL on success. */
#pragma once

#include "face/model.h"
#include "model/worker.h"

typedef enum {
  ESP_WORK_ENROL,
  ESP_WORK_TRAIN,
  ESP_WORK_ADD,
  ESP_WORK_REMOVE,
  ESP_WORK_FRAME,
  ESP_WORK_UNDO,
  ESP_WORK_OPEN,
  ESP_WORK_SAVE,
} EspEnrolmentWork;

#define ESP_TYPE_ENROLMENT (esp_enrolment_get_type())
G_DECLARE_FINAL_TYPE(EspEnrolment, esp_enrolment, ESP, ENROLMENT, GObject)

EspEnrolment *esp_enrolment_new(EspEngine *engine);

/* The enrolment keeps what these return. Each but the worker may be NULL. */
EspFaceModel *esp_enrolment_get_model(EspEnrolment *self);
const char *esp_enrolment_get_folder(EspEnrolment *self); /* that was enrolled */
const char *esp_enrolment_get_path(EspEnrolment *self);   /* of the model's file */
EspWorker *esp_enrolment_get_worker(EspEnrolment *self);

gboolean esp_enrolment_is_saved(EspEnrolment *self);
gboolean esp_enrolment_can_undo(EspEnrolment *self); /* a change of the gallery */

/* The photo that a face of the album was taken from; NULL if only the model's file has the face. */
char *esp_enrolment_find_photo(EspEnrolment *self, guint face);

/* The size that faces will have once a photo of the gallery has been framed. */
void esp_enrolment_get_framed_size(EspEnrolment *self, guint *width, guint *height);

void esp_enrolment_enrol(EspEnrolment *self, const char *folder, const EspAlbumOptions *cropping,
                         const EspFaceOptions *options);
void esp_enrolment_open(EspEnrolment *self, const char *path);

/* These need a model. `framing` may be NULL when adding. */
void esp_enrolment_train(EspEnrolment *self, const EspFaceOptions *options);
void esp_enrolment_add(EspEnrolment *self, const char *person, const char *const *paths,
                       const EspFraming *framing);
void esp_enrolment_remove(EspEnrolment *self, const char *person);
void esp_enrolment_frame(EspEnrolment *self, guint face, const EspFraming *framing);
void esp_enrolment_undo(EspEnrolment *self);
void esp_enrolment_save(EspEnrolment *self, const char *path);
void esp_enrolment_set_threshold(EspEnrolment *self, float threshold);

void esp_enrolment_cancel(EspEnrolment *self);
