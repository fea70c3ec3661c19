/* The five classes of ridge pattern, after Galton and Henry. */
#pragma once

#include <glib.h>

/* Left and right are as seen in the print: a left loop opens to the left, and has its delta on the
 * right. */
typedef enum {
  ESP_HENRY_ARCH,
  ESP_HENRY_TENTED_ARCH,
  ESP_HENRY_LEFT_LOOP,
  ESP_HENRY_RIGHT_LOOP,
  ESP_HENRY_WHORL,
} EspHenryClass;

#define ESP_HENRY_CLASSES (ESP_HENRY_WHORL + 1)

/* The stable word for files and JSON, such as "left-loop"; and the translated name. */
const char *esp_henry_id(EspHenryClass henry);
const char *esp_henry_label(EspHenryClass henry);
