#include "editing.h"

#include "driver.h"

void open_demo(Fixture *fixture, gconstpointer data) {
  fixture->window = esp_test_window_open_demo();
  fixture->document = esp_window_get_document(fixture->window);
  fixture->canvas = esp_driver_find_within(GTK_WIDGET(fixture->window), ESP_TYPE_CANVAS);
  g_assert_nonnull(esp_driver_find_text("Demo: these lawns and their masks are synthetic"));
}

void close_window(Fixture *fixture, gconstpointer data) {
  esp_test_window_close(fixture->window);
}

const EspNode *node(const Fixture *fixture, const char *id) {
  return esp_document_find(fixture->document, id);
}

GtkWidget *dot(const Fixture *fixture, const char *id, gboolean is_output, guint index) {
  return esp_node_widget_get_dot(esp_canvas_find_node(fixture->canvas, id),
                                 (EspPin){is_output, index});
}

gboolean is_wired(const Fixture *fixture, const char *from, const char *to, guint socket) {
  return node(fixture, to) != NULL && node(fixture, from) != NULL &&
         node(fixture, to)->sources[socket].node == node(fixture, from);
}

GtkEditable *await_palette(void) {
  ESP_WAIT_UNTIL(esp_driver_find(GTK_TYPE_SEARCH_ENTRY, "search") != NULL);
  return esp_driver_find(GTK_TYPE_SEARCH_ENTRY, "search");
}

void pick_operator(const Fixture *fixture, const char *id) {
  GtkEditable *search = await_palette();
  esp_driver_type(search, id);
  ESP_WAIT_UNTIL(g_str_equal(gtk_editable_get_text(search), id));
  esp_driver_key(search, "Return");
  ESP_WAIT_UNTIL(node(fixture, id) != NULL);
}

void add_node(const Fixture *fixture, const char *id) {
  esp_driver_click(esp_driver_find(GTK_TYPE_BUTTON, "add_button"));
  pick_operator(fixture, id);
}

void select_node(const Fixture *fixture, const char *id) {
  esp_driver_click_at(esp_canvas_find_node(fixture->canvas, id), 0.4f, 0.1f);
  ESP_WAIT_UNTIL(esp_document_get_selection(fixture->document).node == node(fixture, id));
}

void drag_wire(const Fixture *fixture, const char *from, const char *to, guint socket) {
  esp_driver_drag(dot(fixture, from, TRUE, 0), dot(fixture, to, FALSE, socket), 0.5f, 0.5f);
}

void wire(const Fixture *fixture, const char *from, const char *to, guint socket) {
  drag_wire(fixture, from, to, socket);
  ESP_WAIT_UNTIL(is_wired(fixture, from, to, socket));
}

void wire_negative(const Fixture *fixture) {
  add_node(fixture, "negative");
  wire(fixture, "input", "negative", 0);
  wire(fixture, "negative", "output", 0);
}
