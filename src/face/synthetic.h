/* Drawn faces of people who do not exist, for the demo and for tests. */
#pragma once

#include "face/framing.h"
#include "image/loading.h"

#define ESP_SYNTHETIC_FACE_WIDTH 92
#define ESP_SYNTHETIC_FACE_HEIGHT 112
#define ESP_DEMO_PEOPLE 12
#define ESP_DEMO_SHOTS 8

/* A grey, cropped portrait. `person` decides the features; `shot` the pose, the expression, the
 * light and the noise. `lighting` is from 0, for even light, to 1, for harsh side light. */
EspImage *esp_synthetic_face(guint64 person, guint64 shot, float lighting);

/* The same face small, tilted and off centre in a larger picture, with the places of its eyes. */
EspImage *esp_synthetic_photo(guint64 person, guint64 shot, EspFraming *eyes);

/* The person at `index`, from 0, of those that esp_synthetic_faces_write() draws for `seed`. */
guint64 esp_synthetic_person(guint64 seed, guint index);

/* Writes a folder for each person, "synthetic-01/1.png" and so on, with the shots from 0.
 * `loading` may be NULL. */
gboolean esp_synthetic_faces_write(const char *folder, guint people, guint shots, guint64 seed,
                                   const EspLoading *loading, GError **error);
