/* The options that every command takes, for its parser, the manual page and completion. */
#pragma once

#include <glib/gi18n.h>

/* Each takes the address of what it sets, which may be NULL where nothing is parsed. */
#define ESP_CLI_DEVICE(text)                                                                       \
  {                                                                                                \
    "device", 0, 0, G_OPTION_ARG_STRING, (text),                                                   \
        N_("Compute on a GPU, on the CPU, or on device number N"), "gpu|cpu|N"                     \
  }
#define ESP_CLI_JSON(flag)                                                                         \
  { "json", 0, 0, G_OPTION_ARG_NONE, (flag), N_("Print the result as one JSON document") }
