/* Questions to the user. Each dialog is modal, and calls back only if the user goes ahead. */
#pragma once

#include <adwaita.h>

/* `paths` is NULL-terminated and not empty. */
typedef void (*EspChosenFunc)(GtkWindow *parent, const char *const *paths);

typedef struct {
  GtkFileChooserAction action;
  const char *title;
  const char *accept;
  gboolean multiple;
  GtkFileFilter *filter; /* taken; may be NULL */
  const char *folder;    /* where to begin, or NULL */
  const char *name;      /* to suggest for saving */
  const char *suffix;    /* added to a name that is typed without an extension */
  gboolean needs_suffix; /* and to any that ends otherwise, since the file is opened by it */
} EspChooser;

/* A file to be saved that already exists is only given after the user has agreed to replace it. */
void esp_choose_files(GtkWindow *parent, const EspChooser *chooser, EspChosenFunc chosen);

/* The same for one path, on behalf of a widget that lives as long as its window. */
typedef void (*EspPathFunc)(gpointer widget, const char *path);
void esp_choose_for(gpointer widget, const EspChooser *chooser, EspPathFunc chosen);

/* Asks whether files may be replaced, and if so calls `agreed` with `path`. */
void esp_confirm_replacing(GtkWindow *parent, const char *heading, const char *body,
                           const char *path, EspChosenFunc agreed);

/* Asks before work is dropped. `unsaved` and `running` each say what would be lost, or one is NULL.
 * `heading` goes with unsaved work. `answered` gets `object`, and "save", "discard" or another
 * response. */
void esp_confirm_dropping(GtkWindow *parent, const char *heading, const char *unsaved,
                          const char *running, GCallback answered, gpointer object);

void esp_show_error(GtkWindow *parent, const char *heading, const char *body);
