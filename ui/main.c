#include "application.h"
#include "text.h"
#include "threads.h"

int main(int argc, char **argv) {
  esp_pin_driver_threads();
  esp_text_init();
  /* GTK would otherwise undo the choice of character set that was just made. */
  gtk_disable_setlocale();
  g_autoptr(EspApplication) application = esp_application_new();
  return g_application_run(G_APPLICATION(application), argc, argv);
}
