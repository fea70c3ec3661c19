/* Images that go through the device together. They may differ in size. */
#pragma once

#include "cl/graph/job.h"
#include "image/image.h"

/* The sizes of a stack's images, and where each lies in a result. */
typedef struct {
  guint images;
  EspFrame *frames;
  guint64 words; /* of one plane of all images, with padding */
  guint rows;    /* likewise */
  guint max_width;
  guint max_height;
  guint64 hash;
} EspShape;

typedef struct {
  EspShape shape;
  GPtrArray *images; /* of EspImage, referenced */
  guint channels;    /* the most that an image has; a grey image repeats its one */
  guint64 hash;      /* of the images' identities */
} EspStack;

/* Rows of this width have no padding on the device, so such an image can carry any array there. */
#define ESP_UNPADDED_WIDTH 1008

/* One image of one pixel: the shape of steps that work on a whole result at once. */
extern const EspShape esp_point_shape;

/* An empty shape is all zero. */
void esp_shape_append(EspShape *shape, guint width, guint height);
void esp_shape_clear(EspShape *shape);

EspStack *esp_stack_new(void);
void esp_stack_append(EspStack *stack, EspImage *image);

/* Makes the upload of an empty stack hold `size` bytes as they are, followed by some zeros. They
 * are not copied, so they must outlive the stack. */
void esp_stack_append_bytes(EspStack *stack, const void *bytes, gsize size);

void esp_stack_free(EspStack *stack);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EspShape, esp_shape_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspStack, esp_stack_free)
