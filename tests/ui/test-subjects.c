/* What the views of all subjects share: a page at work, a wait, and marks over a picture. */
#include "app.h"
#include "desktop.h"
#include "driver.h"
#include "glyphs.h"
#include "subjects/rates-chart.h"
#include "subjects/subject.h"
#include "subjects/tool-page.h"
#include "window/wait.h"

G_DECLARE_FINAL_TYPE(SlowPage, slow_page, SLOW, PAGE, EspToolPage)

struct _SlowPage {
  EspToolPage parent_instance;
  gboolean endless; /* the next job lasts until it is cancelled */
  guint answers;
};

G_DEFINE_FINAL_TYPE(SlowPage, slow_page, ESP_TYPE_TOOL_PAGE)

static gboolean run_job(gpointer endless, EspRunner *runner, const EspLoading *loading,
                        GError **error) {
  while (*(gboolean *)endless) {
    if (!esp_loading_step(loading, "Waiting", 1, 4, error))
      return FALSE;
    g_usleep(1000);
  }
  return TRUE;
}

static gpointer ask(EspToolPage *page) {
  return g_atomic_rc_box_dup(sizeof(gboolean), &SLOW_PAGE(page)->endless);
}

static void show(EspToolPage *page, gpointer job, gpointer previous) {
  SLOW_PAGE(page)->answers++;
}

static void slow_page_class_init(SlowPageClass *klass) {
  ESP_TOOL_PAGE_CLASS(klass)->job = (EspJobKind){run_job};
  ESP_TOOL_PAGE_CLASS(klass)->ask = ask;
  ESP_TOOL_PAGE_CLASS(klass)->show = show;
}

static void slow_page_init(SlowPage *self) {
}

static void test_cancel(void) {
  g_autoptr(EspDocument) document = esp_document_new();
  g_autoptr(EspEngine) engine = esp_engine_new(NULL);
  GtkWidget *save = gtk_button_new_with_label("Save");
  SlowPage *page = g_object_new(slow_page_get_type(), NULL);
  g_object_set(page, "content", save, NULL);
  esp_tool_page_set_models(ESP_TOOL_PAGE(page), document, engine);
  GtkWindow *window = g_object_new(GTK_TYPE_WINDOW, "child", page, "default-width", 600,
                                   "default-height", 400, NULL);
  gtk_window_present(window);
  ESP_WAIT_UNTIL(page->answers == 1);

  page->endless = TRUE;
  esp_tool_page_refresh(ESP_TOOL_PAGE(page));
  ESP_WAIT_UNTIL(esp_driver_find_text("Waiting: 1 of 4") != NULL);
  g_assert_false(gtk_widget_is_sensitive(save));
  esp_driver_press("Cancel");
  ESP_WAIT_UNTIL(esp_driver_find_text("Cancelled") != NULL);
  g_assert_cmpuint(page->answers, ==, 1);

  page->endless = FALSE;
  esp_driver_press("Try Again");
  ESP_WAIT_UNTIL(page->answers == 2);
  g_assert_true(gtk_widget_is_sensitive(save));
  gtk_window_destroy(window);
}

static void test_wait(void) {
  g_autoptr(GtkWindow) window = g_object_ref(GTK_WINDOW(gtk_window_new()));
  gtk_window_present(window);
  EspWait *wait = esp_wait_begin(window, "Drawing");
  g_assert_true(esp_loading_step(esp_wait_get_loading(wait), "", 1, 4, NULL));
  ESP_WAIT_UNTIL(esp_driver_find_text("Drawing") != NULL);
  g_assert_cmpfloat(gtk_progress_bar_get_fraction(esp_driver_find(GTK_TYPE_PROGRESS_BAR, NULL)), ==,
                    0.25);
  esp_driver_press("Cancel");
  ESP_WAIT_UNTIL(g_cancellable_is_cancelled(esp_wait_get_loading(wait)->cancellable));
  esp_wait_end(wait);

  wait = esp_wait_begin(window, "Drawing");
  ESP_WAIT_UNTIL(esp_driver_find_text("Drawing") != NULL);
  gtk_window_destroy(window);
  ESP_WAIT_UNTIL(g_cancellable_is_cancelled(esp_wait_get_loading(wait)->cancellable));
  esp_wait_end(wait);
  g_assert_null(esp_driver_find_text("Drawing"));
}

static void test_segments(void) {
  static const EspColumn columns[] = {{"length"}, {"x1"}, {"y1"}, {"x2"}, {"y2"}, {NULL}};
  g_autoptr(EspTable) table = esp_table_new(columns, 2);
  memcpy(table->cells, (const double[]){30, 5, 10, 35, 10, 10, 20, 25, 20, 35},
         10 * sizeof(double));
  g_assert_true(esp_glyphs_suit(table));
  cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_A8, 40, 40);
  cairo_t *cr = cairo_create(surface);
  esp_glyphs_draw_table(cr, 1, table);
  cairo_destroy(cr);
  cairo_surface_flush(surface);
  const guint8 *ink = cairo_image_surface_get_data(surface);
  const gsize stride = cairo_image_surface_get_stride(surface);
  g_assert_cmpuint(ink[10 * stride + 30], ==, 255);
  g_assert_cmpuint(ink[30 * stride + 20], ==, 255);
  g_assert_cmpuint(ink[18 * stride + 27], ==, 0); /* between one's end and the other's start */
  cairo_surface_destroy(surface);
}

#define CHART_SIDE 300
#define KEY_ROWS 46

/* Shows the rates of two distances of each kind, and returns the rows of pixels with the key. */
static GBytes *draw_key(EspRatesChart *chart, const float *own, const float *others) {
  g_autoptr(GArray) genuine = g_array_append_vals(g_array_new(0, 0, sizeof(float)), own, 2);
  g_autoptr(GArray) impostors = g_array_append_vals(g_array_new(0, 0, sizeof(float)), others, 2);
  g_autoptr(EspRates) rates = esp_rates_new(genuine, impostors);
  rates->equal_rate = 0.5;
  esp_rates_chart_show(chart, rates, FALSE);
  GtkSnapshot *snapshot = gtk_snapshot_new();
  GTK_WIDGET_GET_CLASS(chart)->snapshot(GTK_WIDGET(chart), snapshot);
  g_autoptr(GskRenderNode) node = gtk_snapshot_free_to_node(snapshot);
  cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_A8, CHART_SIDE, KEY_ROWS);
  cairo_t *cr = cairo_create(surface);
  gsk_render_node_draw(node, cr);
  cairo_destroy(cr);
  cairo_surface_flush(surface);
  GBytes *rows = g_bytes_new(cairo_image_surface_get_data(surface), (gsize)CHART_SIDE * KEY_ROWS);
  cairo_surface_destroy(surface);
  return rows;
}

static void test_chart(void) {
  EspRatesChart *chart = g_object_new(ESP_TYPE_RATES_CHART, NULL);
  GtkWindow *window =
      g_object_new(GTK_TYPE_WINDOW, "child", chart, "default-width", CHART_SIDE, NULL);
  gtk_window_present(window);
  ESP_WAIT_UNTIL(gtk_widget_get_width(GTK_WIDGET(chart)) > 0);
  static const float near[] = {-1, -2};
  static const float far[] = {-3, -4};
  g_autoptr(GBytes) worst = draw_key(chart, far, near);
  g_autoptr(GBytes) best = draw_key(chart, near, far);
  g_assert_nonnull(memchr(g_bytes_get_data(best, NULL), 204, g_bytes_get_size(best)));
  g_assert_true(g_bytes_equal(worst, best));
  const float bottom = (float)gtk_widget_get_height(GTK_WIDGET(chart)) - 54;
  g_autofree char *text = esp_rates_chart_describe(chart, (graphene_point_t){84, bottom});
  g_assert_cmpstr(text, ==, "At a threshold of 2: 0% false, 0% missed");
  gtk_window_destroy(window);
}

/* A small laptop's screen has room for each template, on the canvas and in its view. */
static void test_widths(void) {
  for (const EspSubject *const *subject = esp_subjects(); *subject != NULL; subject++) {
    EspWindow *window = esp_test_window_open();
    gtk_widget_activate_action(GTK_WIDGET(window), "win.template", "s", (*subject)->id);
    ESP_WAIT_UNTIL(esp_driver_find_text((*subject)->demo_notice) != NULL);
    for (guint view = 0; view < 2; view++) {
      int least = 0;
      gtk_widget_measure(GTK_WIDGET(window), GTK_ORIENTATION_HORIZONTAL, -1, &least, NULL, NULL,
                         NULL);
      g_test_message("%s needs %d pixels", (*subject)->id, least);
      g_assert_cmpint(least, <=, 1024);
      gtk_widget_activate_action(GTK_WIDGET(window), "win.next-view", NULL);
    }
    esp_test_window_close(window);
  }
}

int main(int argc, char **argv) {
  esp_desktop_start();
  esp_test_app_init(&argc, &argv);
  g_test_add_func("/subjects/cancel", test_cancel);
  g_test_add_func("/subjects/wait", test_wait);
  g_test_add_func("/subjects/segments", test_segments);
  g_test_add_func("/subjects/chart", test_chart);
  g_test_add_func("/subjects/widths", test_widths);
  return esp_test_app_run();
}
