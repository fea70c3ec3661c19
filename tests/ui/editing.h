/* A fixture of the demo in a window, and the ways in which a person edits its graph. Each waits
 * for its effect. */
#pragma once

#include "app.h"
#include "canvas/canvas.h"

typedef struct {
  EspWindow *window;
  EspDocument *document;
  EspCanvas *canvas;
} Fixture;

void open_demo(Fixture *fixture, gconstpointer data);
void close_window(Fixture *fixture, gconstpointer data);

const EspNode *node(const Fixture *fixture, const char *id);
GtkWidget *dot(const Fixture *fixture, const char *id, gboolean is_output, guint index);
gboolean is_wired(const Fixture *fixture, const char *from, const char *to, guint socket);

/* Returns the palette's search field. */
GtkEditable *await_palette(void);
void pick_operator(const Fixture *fixture, const char *id);
void add_node(const Fixture *fixture, const char *id);
void select_node(const Fixture *fixture, const char *id);

/* The first only tries, and so does not wait. */
void drag_wire(const Fixture *fixture, const char *from, const char *to, guint socket);
void wire(const Fixture *fixture, const char *from, const char *to, guint socket);

/* Puts a new `negative` between the input and the output. */
void wire_negative(const Fixture *fixture);
