#include "fingerprint/henry.h"

#include <glib/gi18n-lib.h>

static const struct {
  const char *id;
  const char *label;
} names[ESP_HENRY_CLASSES] = {
    [ESP_HENRY_ARCH] = {"arch", N_("Arch")},
    [ESP_HENRY_TENTED_ARCH] = {"tented-arch", N_("Tented arch")},
    [ESP_HENRY_LEFT_LOOP] = {"left-loop", N_("Left loop")},
    [ESP_HENRY_RIGHT_LOOP] = {"right-loop", N_("Right loop")},
    [ESP_HENRY_WHORL] = {"whorl", N_("Whorl")},
};

const char *esp_henry_id(EspHenryClass henry) {
  return names[henry].id;
}

const char *esp_henry_label(EspHenryClass henry) {
  return _(names[henry].label);
}
