/* The application that a test program drives, and its windows. */
#pragma once

#include "window/window.h"

/* These take the places of g_test_init() and g_test_run(), after esp_desktop_start(). */
void esp_test_app_init(int *argc, char ***argv);
int esp_test_app_run(void);

/* A reference to a new window, which is empty or shows the demo. */
EspWindow *esp_test_window_open(void);
EspWindow *esp_test_window_open_demo(void);

/* Destroys the window, drops the reference, and waits until nothing else holds it. */
void esp_test_window_close(EspWindow *window);
