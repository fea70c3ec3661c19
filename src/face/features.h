/* From faces to rows of numbers. */
#pragma once

#include "face/album.h"
#include "face/method.h"
#include "graph/runner.h"

/* Some faces of one size. The images are borrowed. */
typedef struct {
  EspImage *const *images;
  guint count;
} EspFaces;

/* The album's images, which it keeps. */
GPtrArray *esp_album_list_images(const EspAlbum *album);

static inline EspFaces esp_faces_of(const GPtrArray *images) {
  return (EspFaces){(EspImage *const *)images->pdata, images->len};
}

/* A row for each face, with the pixels of the pipeline's outputs one after another, or with its own
 * if `pipeline` is NULL. `width`, which may be NULL, gets that of these pictures. */
EspImage *esp_faces_get_pixels(EspRunner *runner, EspFaces faces, const EspGraph *pipeline,
                               guint *width, const EspLoading *loading, GError **error);

/* A row for each face, with what `method` compares: those pixels, or the histograms of their local
 * binary patterns. */
EspImage *esp_faces_get_features(EspRunner *runner, EspFaces faces, const EspGraph *pipeline,
                                 EspFaceMethod method, const EspLoading *loading, GError **error);
