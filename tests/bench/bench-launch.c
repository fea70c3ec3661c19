/* From starting the application to its first painted preview, with empty caches and then with warm
 * ones. It opens the files that it is given, or else a picture and a short pipeline. Each launch is
 * a new process of this program, which runs the application as main() does and watches it. */
#include <time.h>

#include "application.h"
#include "desktop.h"
#include "evolve/lawn.h"
#include "graph/chain.h"
#include "graph/project.h"
#include "image/io.h"
#include "ops/catalog.h"
#include "text.h"
#include "threads.h"
#include "window/window-private.h"

#define CHAIN "luma | gaussian 2 | sobel | gamma | threshold 0.2"
#define LAUNCHED "ESPALIER_BENCH_LAUNCHED" /* the monotonic time, for the new process */
#define WARM_LAUNCHES 3
#define PULSE_MILLISECONDS 2

/* In milliseconds since the launch; 0 for what has not happened. */
typedef struct {
  gint64 launched;
  EspWindow *window;
  double shown;
  double picture;
  double result;
  double beat;
  double stall; /* the longest between two beats, once the window is shown */
} Watch;

static double read_clock(const Watch *watch) {
  return (double)(g_get_monotonic_time() - watch->launched) / 1000;
}

static void on_painted(Watch *watch) {
  const EspFrame *frame = esp_previewer_get_frame(watch->window->previewer);
  if (watch->shown == 0)
    watch->shown = watch->beat = read_clock(watch);
  if (frame != NULL && frame->problem != NULL)
    g_error("%s", frame->problem);
  if (frame != NULL && watch->picture == 0)
    watch->picture = read_clock(watch);
  if (frame != NULL && !esp_previewer_is_busy(watch->window->previewer) && watch->result == 0)
    watch->result = read_clock(watch);
}

static gboolean beat(gpointer data) {
  Watch *watch = data;
  const double now = read_clock(watch);
  if (watch->shown > 0)
    watch->stall = MAX(watch->stall, now - watch->beat);
  watch->beat = now;
  return G_SOURCE_CONTINUE;
}

static void watch_launch(gint64 launched, char **paths) {
  esp_pin_driver_threads();
  esp_text_init();
  g_autoptr(EspApplication) application = esp_application_new();
  g_assert_true(g_application_register(G_APPLICATION(application), NULL, NULL));
  g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_object_unref);
  for (char **path = paths; *path != NULL; path++)
    g_ptr_array_add(files, g_file_new_for_commandline_arg(*path));
  g_application_open(G_APPLICATION(application), (GFile **)files->pdata, (int)files->len, "");

  Watch watch = {launched, gtk_application_get_windows(GTK_APPLICATION(application))->data};
  GdkFrameClock *frames = gtk_widget_get_frame_clock(GTK_WIDGET(watch.window));
  g_signal_connect_swapped(frames, "after-paint", G_CALLBACK(on_painted), &watch);
  g_signal_connect_swapped(watch.window->previewer, "changed", G_CALLBACK(gtk_widget_queue_draw),
                           watch.window);
  const guint source = g_timeout_add_full(G_PRIORITY_HIGH, PULSE_MILLISECONDS, beat, &watch, NULL);
  while (watch.result == 0)
    g_main_context_iteration(NULL, TRUE);
  g_source_remove(source);
  g_signal_handlers_disconnect_by_data(frames, &watch);
  g_print("window %4.0f ms, first picture %5.0f ms, result %5.0f ms; longest stall %3.0f ms; "
          "processor time %5.0f ms\n",
          watch.shown, watch.picture, watch.result, watch.stall,
          1e3 * (double)clock() / CLOCKS_PER_SEC);
  gtk_window_destroy(GTK_WINDOW(watch.window));
}

static void launch(char **argv, const char *title) {
  g_autofree char *now = g_strdup_printf("%" G_GINT64_FORMAT, g_get_monotonic_time());
  g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), LAUNCHED, now, TRUE);
  g_autoptr(GError) error = NULL;
  int status = 0;
  g_print("%s: ", title);
  if (!g_spawn_sync(NULL, argv, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, &status,
                    &error) ||
      !g_spawn_check_wait_status(status, &error))
    g_error("%s", error->message);
}

static void write_example(const char *picture, const char *pipeline) {
  g_autoptr(EspImage) image = NULL;
  g_autoptr(EspImage) mask = NULL;
  esp_lawn_draw(1, 640, 480, &image, &mask);
  g_assert_true(esp_image_save(image, picture, NULL));
  g_autoptr(EspGraph) graph = esp_chain_parse(CHAIN, esp_operators(), NULL);
  g_assert_true(esp_project_save(&(EspProject){.graph = graph}, pipeline, NULL));
}

int main(int argc, char **argv) {
  if (g_getenv(LAUNCHED) != NULL) {
    watch_launch(g_ascii_strtoll(g_getenv(LAUNCHED), NULL, 10), argv + 1);
    return 0;
  }
  esp_desktop_start();
  g_unsetenv("POCL_CACHE_DIR"); /* so that it lies in the new home folder */
  g_autofree char *picture = esp_desktop_path("lawn.png");
  g_autofree char *pipeline = esp_desktop_path("edges.espalier");
  write_example(picture, pipeline);
  char *example[] = {argv[0], picture, pipeline, NULL};
  for (int i = 0; i <= WARM_LAUNCHES; i++)
    launch(argc > 1 ? argv : example, i == 0 ? "cold" : "warm");
  esp_desktop_clean();
  return 0;
}
