/* Saving what a job has found, away from the main thread. */
#pragma once

#include <gtk/gtk.h>

/* Runs on a worker thread. Returns the path that it wrote, which the caller frees; or NULL. */
typedef char *(*EspAnswerWriter)(gconstpointer job, const char *path, GError **error);

/* Holds `job`, a box as in model/worker.h, until it is written. The window of `widget` then tells
 * how that went. */
void esp_answer_save(gpointer widget, gpointer job, GDestroyNotify clear, EspAnswerWriter writer,
                     const char *path);
void esp_answer_tell_saved(gpointer widget, const char *path);

/* For a file chooser: the stem of the path `source` in UTF-8, and then `ending`. */
char *esp_answer_suggest_name(const char *source, const char *ending);

/* A path in `parent` where nothing lies yet: `name`, or else "name (2)" and so on. */
char *esp_answer_name_folder(const char *parent, const char *name);
