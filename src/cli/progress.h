/* Progress and messages on stderr. On a terminal, progress is one line that is redrawn; in a log it
 * is a plain line every few seconds. For one thread at a time. */
#pragma once

#include <glib.h>

/* Shows what is being done, how much of it (0..1), and the time left unless that is negative. Call
 * it as often as is convenient. */
void esp_progress_show(double fraction, double seconds_left, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Takes the progress line away. Call it before printing a result. */
void esp_progress_end(void);

/* Writes a message on a line of its own. */
void esp_progress_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Likewise each of an array of strings. */
void esp_progress_say_all(const GPtrArray *messages);
