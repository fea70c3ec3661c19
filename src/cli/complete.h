/* What a shell offers when Tab is pressed, worked out from the table of commands. */
#pragma once

#include "cli/command.h"

/* `words` follow the program's name, up to the one being typed, which may be empty; then NULL.
 * Prints what that one may become, a line each. Where it is a file's name, prints nothing. */
void esp_cli_print_completions(const EspCommand *const *commands, gsize count,
                               const char *const *words);
