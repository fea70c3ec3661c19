#include "app.h"

#include "application.h"
#include "desktop.h"
#include "driver.h"
#include "text.h"

static EspApplication *application;

void esp_test_app_init(int *argc, char ***argv) {
  g_test_init(argc, argv, NULL);
  esp_text_init();
  application = esp_application_new();
  g_assert_true(g_application_register(G_APPLICATION(application), NULL, NULL));
  g_object_set(gtk_settings_get_default(), "gtk-enable-animations", FALSE, NULL);
}

int esp_test_app_run(void) {
  const int status = g_test_run();
  esp_desktop_clean();
  g_clear_object(&application);
  return status;
}

EspWindow *esp_test_window_open(void) {
  g_application_activate(G_APPLICATION(application));
  return g_object_ref(gtk_application_get_windows(GTK_APPLICATION(application))->data);
}

EspWindow *esp_test_window_open_demo(void) {
  EspWindow *window = esp_test_window_open();
  ESP_WAIT_UNTIL(esp_driver_find_text("Computing on") != NULL);
  esp_driver_press("Try the Demo");
  ESP_WAIT_UNTIL(esp_driver_find_text("Ready to Evolve") != NULL);
  return window;
}

void esp_test_window_close(EspWindow *window) {
  gtk_window_destroy(GTK_WINDOW(window));
  g_object_add_weak_pointer(G_OBJECT(window), (gpointer *)&window);
  g_object_unref(window);
  ESP_WAIT_UNTIL(window == NULL);
}
