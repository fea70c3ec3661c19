#include "graph/stack.h"

#include "device/pool.h"
#include "random.h"

const EspShape esp_point_shape = {
    .images = 1,
    .frames = (EspFrame[]){{.width = 1, .height = 1, .pitch = ESP_POOL_ALIGNMENT}},
    .words = ESP_POOL_ALIGNMENT,
    .rows = ESP_POOL_ALIGNMENT,
    .max_width = 1,
    .max_height = 1,
};

static guint align(guint words) {
  return (words + ESP_POOL_ALIGNMENT - 1) / ESP_POOL_ALIGNMENT * ESP_POOL_ALIGNMENT;
}

void esp_shape_append(EspShape *shape, guint width, guint height) {
  /* Rows a multiple of 1 KiB apart share a few cache sets, and a tall filter would thrash them. */
  const guint pitch = align(width) % 256 == 0 ? align(width) + ESP_POOL_ALIGNMENT : align(width);
  shape->frames = g_renew(EspFrame, shape->frames, shape->images + 1);
  /* An offset may wrap only in a stack so large that no pool will take it. */
  shape->frames[shape->images++] =
      (EspFrame){(guint32)shape->words, width, height, pitch, shape->rows};
  shape->words += (guint64)pitch * height;
  shape->rows += align(height);
  shape->max_width = MAX(shape->max_width, width);
  shape->max_height = MAX(shape->max_height, height);
  shape->hash = esp_hash_word(esp_hash_word(shape->hash, width), height);
}

void esp_shape_clear(EspShape *shape) {
  g_free(shape->frames);
  *shape = (EspShape){0};
}

EspStack *esp_stack_new(void) {
  EspStack *stack = g_new0(EspStack, 1);
  stack->images = g_ptr_array_new_with_free_func((GDestroyNotify)esp_image_unref);
  return stack;
}

void esp_stack_append(EspStack *stack, EspImage *image) {
  g_ptr_array_add(stack->images, esp_image_ref(image));
  esp_shape_append(&stack->shape, image->width, image->height);
  stack->channels = MAX(stack->channels, image->channels);
  stack->hash = esp_hash_word(stack->hash, image->serial);
}

void esp_stack_free(EspStack *stack) {
  esp_shape_clear(&stack->shape);
  g_ptr_array_unref(stack->images);
  g_free(stack);
}

void esp_stack_append_bytes(EspStack *stack, const void *bytes, gsize size) {
  const gsize row = ESP_UNPADDED_WIDTH * sizeof(float);
  if (size >= row) {
    g_autoptr(EspImage) rows = esp_image_borrow(ESP_UNPADDED_WIDTH, (guint)(size / row), bytes);
    esp_stack_append(stack, rows);
  }
  g_autoptr(EspImage) rest = esp_image_new(ESP_UNPADDED_WIDTH, 1, 1);
  memcpy(rest->pixels, (const char *)bytes + size / row * row, size % row);
  esp_stack_append(stack, rest);
}
