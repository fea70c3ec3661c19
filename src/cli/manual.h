/* The manual page of espalier-cli, which the build makes from the table of commands. */
#pragma once

#include "cli/command.h"

/* Prints it as roff, in English. */
void esp_cli_print_manual(const EspCommand *const *commands, gsize count);
