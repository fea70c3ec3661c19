/* --profile, for the commands that have it. A process has one profile. */
#pragma once

#include "cli/json.h"
#include "device/device.h"

extern gboolean esp_cli_profiling;

#define ESP_CLI_PROFILE                                                                            \
  {                                                                                                \
    "profile", 0, 0, G_OPTION_ARG_NONE, &esp_cli_profiling,                                        \
        N_("Tell where the time went, and how well each kernel suits a GPU")                       \
  }

/* These do nothing without the option. They bracket the work, and the second prints the table. */
void esp_cli_begin_profile(void);
void esp_cli_end_profile(EspDevice *device);

/* Adds the member "profile", if there is one. */
void esp_cli_add_profile(EspJson *json);
