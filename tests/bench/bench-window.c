/* How quickly the real window answers: a slider on a large image, and a search on the demo. Each is
 * done once beforehand, so that no kernel is built while the clock runs. */
#include <time.h>

#include "application.h"
#include "desktop.h"
#include "driver.h"
#include "evolve/lawn.h"
#include "graph/chain.h"
#include "image/io.h"
#include "ops/catalog.h"
#include "order.h"
#include "text.h"
#include "window/window-private.h"

#define CHAIN "luma | gaussian 2 | sobel | gamma | threshold 0.2"
#define CHANGES 41
#define PULSE_MILLISECONDS 2
#define SEARCH_SECONDS 3

static double milliseconds_since(gint64 start) {
  return (double)(g_get_monotonic_time() - start) / 1000;
}

/* In milliseconds. Unlike the time that passes, it hardly depends on what else the machine does. */
static double main_thread_work(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static EspWindow *open_window(void) {
  GApplication *application = g_application_get_default();
  g_application_activate(application);
  EspWindow *window = gtk_application_get_windows(GTK_APPLICATION(application))->data;
  ESP_WAIT_UNTIL(esp_engine_get_device(window->engine) != NULL);
  return window;
}

static void note_paint(gint64 *painted) {
  *painted = g_get_monotonic_time();
}

/* Returns the time at which the window has painted what it now holds. */
static gint64 await_paint(EspWindow *window) {
  gint64 painted = 0;
  GdkFrameClock *clock = gtk_widget_get_frame_clock(GTK_WIDGET(window));
  const gulong handler =
      g_signal_connect_swapped(clock, "after-paint", G_CALLBACK(note_paint), &painted);
  gdk_frame_clock_request_phase(clock, GDK_FRAME_CLOCK_PHASE_AFTER_PAINT);
  ESP_WAIT_UNTIL(painted != 0);
  g_signal_handler_disconnect(clock, handler);
  return painted;
}

static void settle(EspWindow *window) {
  do {
    ESP_WAIT_UNTIL(!esp_previewer_is_busy(window->previewer));
    await_paint(window);
    await_paint(window);
  } while (esp_previewer_is_busy(window->previewer));
}

/* Moves the slider of the node `id`, while the preview is pinned to the chain's end. */
static void time_slider(EspWindow *window, const char *id, const char *what) {
  esp_document_select(window->document, id, 0);
  gtk_stack_set_visible_child_name(window->side, "node");
  settle(window);
  GtkListBoxRow *row = gtk_list_box_get_row_at_index(esp_driver_find(GTK_TYPE_LIST_BOX, "rows"), 0);
  GtkRange *slider = esp_driver_find_within(GTK_WIDGET(row), GTK_TYPE_SCALE);
  GtkAdjustment *travel = gtk_range_get_adjustment(slider);
  const double start = gtk_adjustment_get_value(travel);
  const double step = gtk_adjustment_get_step_increment(travel);
  double times[CHANGES];
  double computing[CHANGES];
  for (int i = -1; i < CHANGES; i++) {
    g_autoptr(GdkTexture) old = g_object_ref(esp_previewer_get_frame(window->previewer)->texture);
    const gint64 began = g_get_monotonic_time();
    gtk_range_set_value(slider, start + (i + 2) * step);
    ESP_WAIT_UNTIL(esp_previewer_get_frame(window->previewer)->texture != old);
    computing[MAX(i, 0)] = milliseconds_since(began);
    times[MAX(i, 0)] = (double)(await_paint(window) - began) / 1000;
    settle(window);
  }
  qsort(times, CHANGES, sizeof times[0], esp_compare_doubles);
  qsort(computing, CHANGES, sizeof computing[0], esp_compare_doubles);
  g_print("slider to painted preview, %s: median %.1f ms (%.1f until computed), slowest %.1f ms\n",
          what, times[CHANGES / 2], computing[CHANGES / 2], times[CHANGES - 1]);
}

static void time_sliders(void) {
  g_autoptr(EspImage) image = NULL;
  g_autoptr(EspImage) mask = NULL;
  esp_lawn_draw(1, 2560, 1920, &image, &mask);
  g_autofree char *path = esp_desktop_path("large.bmp");
  g_assert_true(esp_image_save(image, path, NULL));
  EspWindow *window = open_window();
  g_autoptr(GFile) file = g_file_new_for_path(path);
  esp_window_open(window, &file, 1);
  ESP_WAIT_UNTIL(esp_driver_find_text("2560 × 1920") != NULL);
  g_autoptr(EspGraph) graph = esp_chain_parse(CHAIN, esp_operators(), NULL);
  esp_document_land(window->document, graph);
  settle(window);
  g_print("2560×1920 in colour: %s\n", CHAIN);
  gtk_widget_activate_action(GTK_WIDGET(window->preview), "preview.pin", NULL);
  time_slider(window, "threshold", "last node");
  time_slider(window, "gaussian", "second node, so four rerun");
  gtk_window_destroy(GTK_WINDOW(window));
}

static gboolean is_idle(EspWindow *window) {
  return esp_evolution_get_phase(window->evolution) == ESP_EVOLUTION_IDLE;
}

typedef struct {
  EspWindow *window;
  gint64 last;
  double worked;
  double most_work;  /* between two beats */
  double longest[2]; /* in milliseconds: during the search, and from its end on */
} Pulse;

static gboolean beat(gpointer data) {
  Pulse *pulse = data;
  double *longest = &pulse->longest[is_idle(pulse->window) ? 1 : 0];
  *longest = MAX(*longest, milliseconds_since(pulse->last));
  pulse->most_work = MAX(pulse->most_work, main_thread_work() - pulse->worked);
  pulse->worked = main_thread_work();
  pulse->last = g_get_monotonic_time();
  return G_SOURCE_CONTINUE;
}

static gboolean shows_best(EspWindow *window) {
  const EspFrame *frame = esp_previewer_get_frame(window->previewer);
  return frame != NULL && g_str_equal(frame->title, "Best So Far");
}

/* Stops the search after `seconds`, or with 0 lets it end. */
static void time_search(int seconds, gboolean report) {
  EspWindow *window = open_window();
  gtk_widget_activate_action(GTK_WIDGET(window), "win.demo", NULL);
  ESP_WAIT_UNTIL(esp_library_count_masks(esp_document_get_library(window->document)) > 0);
  settle(window);
  const gint64 began = g_get_monotonic_time();
  Pulse pulse = {window, began, main_thread_work()};
  const guint source = g_timeout_add_full(G_PRIORITY_HIGH, PULSE_MILLISECONDS, beat, &pulse, NULL);
  gtk_widget_activate_action(GTK_WIDGET(window), "win.evolve", NULL);
  ESP_WAIT_UNTIL(shows_best(window));
  const double first = (double)(await_paint(window) - began) / 1000;
  ESP_WAIT_UNTIL(is_idle(window) || (seconds > 0 && milliseconds_since(began) > 1000 * seconds));
  const gboolean running = !is_idle(window);
  const gint64 stopped = g_get_monotonic_time();
  gtk_widget_activate_action(GTK_WIDGET(window), "win.stop", NULL);
  ESP_WAIT_UNTIL(is_idle(window));
  const double stopping = (double)(await_paint(window) - stopped) / 1000;
  settle(window);
  g_source_remove(source);
  if (report && seconds == 0) {
    g_print("first result on screen: %.0f ms\n", first);
    g_print(
        "longest stall of the main loop: %.1f ms during the search, %.1f ms as its result lands\n",
        pulse.longest[0], pulse.longest[1]);
    g_print("most processor time that the main thread spent in one go: %.1f ms\n", pulse.most_work);
  } else if (report && running) {
    g_print("Stop, until the result is painted: %.0f ms\n", stopping);
  } else if (report) {
    g_print("Stop: the search ended within %d s, before it could be stopped\n", seconds);
  }
  gtk_window_destroy(GTK_WINDOW(window));
}

int main(void) {
  esp_desktop_start();
  esp_text_init();
  g_autoptr(EspApplication) application = esp_application_new();
  g_assert_true(g_application_register(G_APPLICATION(application), NULL, NULL));
  time_sliders();
  time_search(0, FALSE);
  time_search(0, TRUE);
  time_search(SEARCH_SECONDS, TRUE);
  esp_desktop_clean();
  return 0;
}
