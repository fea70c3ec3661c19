/* The Faces view: five pages about one model, and the settings that it is trained with. */
#pragma once

#include <adwaita.h>

#include "face/enrolment.h"
#include "subjects/subject.h"

extern const EspSubject esp_subject_faces;

#define ESP_TYPE_FACE_VIEW (esp_face_view_get_type())
G_DECLARE_FINAL_TYPE(EspFaceView, esp_face_view, ESP, FACE_VIEW, AdwBin)

GtkWidget *esp_face_view_new(EspDocument *document, EspEngine *engine);

#define ESP_FACE_MODEL_SUFFIX ".faces"

/* Opens a model once the view is on screen and idle, unless the user would rather keep theirs. */
void esp_face_view_open(GtkWidget *view, const char *path);

/* The demo's folder of people, and whether the pipeline is plainly one for faces. */
char *esp_face_dup_demo_gallery(void);
gboolean esp_face_suits(const EspGraph *graph);

/* These take the view or any widget in it. The model may be NULL. */
EspEnrolment *esp_face_view_get_enrolment(gpointer widget);
EspFaceModel *esp_face_view_get_model(gpointer widget);
void esp_face_view_show_face(gpointer widget, guint face); /* in the gallery */

/* The face that is selected in the gallery, or else the first; and the photo to identify, or NULL,
 * with the framing that it was given there, or NULL. */
guint esp_face_view_get_picked(gpointer widget);
const char *esp_face_view_get_probe(gpointer widget, const EspFraming **framing);

/* Puts an evolved pipeline on the canvas, and trains with it. */
void esp_face_view_land(gpointer widget, const EspGraph *pipeline);

/* Asks whom the NULL-terminated `photos` show, and adds them. `name` and `framing` may be NULL. */
void esp_face_view_ask_to_add(gpointer widget, const char *const *photos, const char *name,
                              const EspFraming *framing);
