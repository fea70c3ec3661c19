/* Turning a face's features into a point, so that distances tell people apart. */
#pragma once

#include "face/method.h"
#include "face/space.h"

typedef struct {
  EspSpace space;
  /* From the space's coordinates to the discriminant ones, a row for each of these; points are then
   * scaled to length 1. NULL keeps the space's coordinates. */
  EspImage *turn;
  float rest; /* the weight of the distance from the space, which is a point's last coordinate */
} EspEmbedding;

/* `people` has a number for each row of `features`, and equal numbers follow each other. */
gboolean esp_embedding_fit(EspAlgebra *algebra, EspImage *features, const guint *people,
                           const EspFaceOptions *options, EspEmbedding *embedding, GError **error);
void esp_embedding_clear(EspEmbedding *embedding);

guint esp_embedding_count_coordinates(const EspEmbedding *embedding);

/* A point for each row of `features`. */
EspImage *esp_embedding_apply(EspAlgebra *algebra, const EspEmbedding *embedding,
                              EspImage *features, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EspEmbedding, esp_embedding_clear)
