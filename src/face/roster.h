/* Enrolled faces as points, and how near other faces come to them. */
#pragma once

#include "face/album.h"
#include "face/embedding.h"

#define ESP_PROBES_AT_ONCE 1024 /* bounds the matrix of distances */

/* Faces as rows of features, by person. */
typedef struct {
  EspImage *features;
  guint *people; /* a number for each row; equal ones follow each other */
} EspRoster;

/* Takes over `features`, which has a row for each face of the album. */
EspRoster esp_roster_of_album(const EspAlbum *album, EspImage *features);

void esp_roster_clear(EspRoster *roster);

/* The same faces in no more columns than there are rows, where that is quick to find. All distances
 * stay, so training on any part gives the same results, and much sooner. */
gboolean esp_roster_condense(EspRunner *runner, const EspRoster *roster, EspRoster *condensed,
                             GCancellable *cancellable, GError **error);

/* A face's place among those of its person. */
typedef struct {
  guint person;
  guint rank;
  guint count; /* of the person's faces */
} EspSeat;

EspSeat *esp_album_find_seats(const EspAlbum *album);

/* Each face is in one of the folds, unless it is its person's only one. */
gboolean esp_seat_is_in_fold(EspSeat seat, guint fold, guint folds);

/* Two rising arrays of the indices of faces. */
typedef struct {
  GArray *enrolled;
  GArray *tested;
} EspSplit;

EspSplit esp_split_new(void);
void esp_split_add(const EspSplit *split, guint face, gboolean tested);
void esp_split_clear(EspSplit *split);

/* A face's distances from the nearest enrolled face of its own person, and of any other; infinite
 * where there is none. */
typedef struct {
  float own;
  float other;
  guint nearest; /* the nearer of the two; of equals, the first */
} EspNearness;

/* An EspNearness for each of `points`, among the `enrolled` ones. */
EspNearness *esp_points_compare(EspAlgebra *algebra, EspImage *points, const guint *people,
                                EspImage *enrolled, const guint *enrolled_people, GError **error);

/* Trains on the enrolled faces, and gives an EspNearness for each tested one. Neither part of the
 * split may be empty. */
EspNearness *esp_roster_hold_out(EspRunner *runner, const EspRoster *roster, const EspSplit *split,
                                 const EspFaceOptions *options, GCancellable *cancellable,
                                 GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EspSplit, esp_split_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EspRoster, esp_roster_clear)
