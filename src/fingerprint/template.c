#include "fingerprint/template.h"

EspTemplate *esp_template_new(guint width, guint height, guint count) {
  EspTemplate *self = g_atomic_rc_box_alloc0(sizeof *self + count * sizeof(EspMinutia));
  self->width = width;
  self->height = height;
  self->count = count;
  return self;
}

EspTemplate *esp_template_ref(EspTemplate *self) {
  return g_atomic_rc_box_acquire(self);
}

void esp_template_unref(EspTemplate *self) {
  g_atomic_rc_box_release(self);
}

static void release(gpointer self) {
  if (self != NULL)
    esp_template_unref(self);
}

GPtrArray *esp_template_array_new(void) {
  return g_ptr_array_new_with_free_func(release);
}
