#include "fingerprint/template.h"

EspTemplate *esp_template_new(guint width, guint height, guint count) {
  EspTemplate *template = g_atomic_rc_box_alloc0(sizeof *template + count * sizeof(EspMinutia));
  template->width = width;
  template->height = height;
  template->count = count;
  return template;
}

EspTemplate *esp_template_ref(EspTemplate *template) {
  return g_atomic_rc_box_acquire(template);
}

void esp_template_unref(EspTemplate *template) {
  g_atomic_rc_box_release(template);
}
