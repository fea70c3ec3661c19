/* Uses the application as a person would. It runs in this process, so its widgets can be found and
 * read; every click and key comes through the X server, from xdotool. */
#pragma once

#include <adwaita.h>

/* Runs the main loop until `condition` holds, and fails the test if it never does. */
#define ESP_WAIT_UNTIL(condition)                                                                  \
  for (const gint64 esp_began = g_get_monotonic_time(); !(condition);)                             \
  esp_driver_spin(esp_began, G_STRLOC ": " #condition)

void esp_driver_spin(gint64 began, const char *awaited);

/* The first widget on screen, in any window, of `type` and, unless that is NULL, with the
 * template id `id`; or NULL. */
gpointer esp_driver_find(GType type, const char *id);
gpointer esp_driver_find_within(GtkWidget *parent, GType type);

/* The first label on screen whose text begins with `text`, or NULL. */
GtkLabel *esp_driver_find_text(const char *text);

/* Moves the pointer to a point of `widget`, given in fractions of its size. */
void esp_driver_point(gpointer widget, float across, float down);

/* Clicks a point of `widget`, given in fractions of its size. */
void esp_driver_click_at(gpointer widget, float across, float down);
void esp_driver_click(gpointer widget);

/* Waits until a label with exactly this text is on screen and sensitive, and clicks it. The window
 * that was opened last is searched first. */
void esp_driver_press(const char *text);

/* Changes the drop-down list that shows `shown` to `wanted`. */
void esp_driver_pick(const char *shown, const char *wanted);

/* Drags from the middle of `from` to a point of `to`, given in fractions of its size. */
void esp_driver_drag(gpointer from, gpointer to, float across, float down);

/* Drags in a straight line between two points of `widget`, given in fractions of its size. */
void esp_driver_stroke(gpointer widget, graphene_point_t from, graphene_point_t to);

/* Drags between two points of `widget`, given in fractions of its size, while `key` is held. */
void esp_driver_sweep(gpointer widget, const char *key, graphene_point_t from, graphene_point_t to);

/* Turns the wheel up by one step over the middle of `widget`. */
void esp_driver_scroll(gpointer widget);

/* Send keys, such as "ctrl+s", or text to the window of `widget`. */
void esp_driver_key(gpointer widget, const char *key);
void esp_driver_type(gpointer widget, const char *text);

/* Takes a file chooser to the file or folder `path`. */
void esp_driver_lead(GtkFileChooser *chooser, const char *path);

/* Waits for a file chooser, takes it to the file or folder `path`, and accepts. */
void esp_driver_choose(const char *path);
