/* The Fingerprint template and the Fingerprints view, against the command line, $ESPALIER_CLI. */
#include "app.h"
#include "desktop.h"
#include "driver.h"
#include "fingerprint/synthetic.h"
#include "fingerprint/template-files.h"
#include "preview/image-view.h"
#include "subjects/figure.h"
#include "subjects/path-button.h"
#include "subjects/rates-chart.h"
#include "support.h"

static void await_text(const char *text) {
  ESP_WAIT_UNTIL(esp_driver_find_text(text) != NULL);
}

static void save_as(const char *button, const char *name) {
  g_autofree char *notice = g_strdup_printf("Saved “%s”", name);
  esp_driver_press(button);
  esp_driver_choose(esp_test_path(name));
  await_text(notice);
}

/* Three fingers, pressed twice; a blank; and a damaged file. */
static EspWindow *open_own_prints(void) {
  g_assert_true(esp_synthetic_prints_write(esp_test_path("prints"), 3, 2, 7, NULL, NULL));
  g_autoptr(EspImage) blank = esp_image_new(ESP_IMPRESSION_WIDTH, ESP_IMPRESSION_HEIGHT, 1);
  esp_test_save("prints/104_1.png", blank);
  esp_test_write("prints/105_1.png", "damaged", -1);
  EspWindow *window = esp_test_window_open();
  g_autoptr(GFile) folder = g_file_new_for_path(esp_test_path("prints"));
  esp_window_open(window, &folder, 1);
  await_text("101_1.png");
  gtk_widget_activate_action(GTK_WIDGET(window), "win.view", "s", "fingerprints");
  await_text("Using the default pipeline");
  return window;
}

static void select_image(EspWindow *window, const char *name) {
  esp_library_select(esp_document_get_library(esp_window_get_document(window)),
                     esp_test_path(name));
}

static gboolean facts_end_with(const char *text) {
  GtkLabel *facts = esp_driver_find(GTK_TYPE_LABEL, "facts");
  return facts != NULL && g_str_has_suffix(gtk_label_get_text(facts), text);
}

static void check_stages_and_dpi(void) {
  g_assert_cmpint(g_mkdir_with_parents(esp_test_path("stages/101_1"), 0700), ==, 0);
  esp_driver_press("Save All Stages…");
  esp_driver_choose(esp_test_path("stages"));
  await_text("Saved “101_1 (2)”");
  g_assert_true(g_file_test(esp_test_path("stages/101_1 (2)/fields.png"), G_FILE_TEST_EXISTS));

  esp_driver_press("Set dpi");
  gtk_spin_button_set_value(esp_driver_find(GTK_TYPE_SPIN_BUTTON, "dpi"), 550);
  ESP_WAIT_UNTIL(facts_end_with("550 dpi, as typed"));
  esp_driver_press("Set dpi");
  ESP_WAIT_UNTIL(facts_end_with("500 dpi, from the file"));
}

static void check_analyse(EspWindow *window) {
  await_text("Minutiae: ");
  g_assert_nonnull(esp_driver_find_text(esp_henry_label(ESP_HENRY_ARCH)));
  save_as("Save Template…", "probe.iso");
  g_autoptr(EspTemplate) saved = esp_template_load(esp_test_path("probe.iso"), NULL);
  g_autofree char *count = g_strdup_printf("Minutiae: %u\n", saved->count);
  g_assert_nonnull(esp_driver_find_text(count));

  check_stages_and_dpi();
  esp_path_button_set_path(esp_driver_find(ESP_TYPE_PATH_BUTTON, NULL), esp_test_path("probe.iso"));
  await_text("A template has no stages");

  select_image(window, "prints/104_1.png");
  await_text("No print found");
  select_image(window, "prints/105_1.png");
  await_text("Cannot read");
  select_image(window, "prints/102_1.png");
  await_text("Minutiae: ");
}

/* The lines between paired minutiae cross the middle of the figure. */
static void point_at_a_pair(void) {
  EspFigure *figure = esp_driver_find(ESP_TYPE_FIGURE, NULL);
  esp_driver_point(figure, 0.5f, 0.5f);
  esp_driver_point(figure, 0.5f, 0.01f);
  await_text("Paired minutiae: ");
  for (int i = 30; i < 70 && esp_driver_find_text("Pair ") == NULL; i += 2)
    esp_driver_point(figure, 0.5f, (float)i / 100);
  g_assert_nonnull(esp_driver_find_text("Pair "));
}

static void check_search_and_compare(EspWindow *window) {
  esp_driver_press("Search");
  await_text("1 match");
  esp_driver_press("1. 102_2.png");
  await_text("102_1.png and 102_2.png");
  g_assert_true(g_str_has_suffix(gtk_label_get_text(esp_driver_find_text("Score")), ": a match"));
  esp_driver_click_at(esp_driver_find(ESP_TYPE_FIGURE, NULL), 0.01f, 0.01f);
  esp_driver_key(window, "Next");
  await_text("Pair 1 of ");
  /* The pointer rests on the figure all the while. */
  esp_driver_key(window, "Next");
  await_text("Pair 2 of ");

  point_at_a_pair();

  esp_driver_click_at(esp_driver_find(ESP_TYPE_PATH_BUTTON, "first"), 0.2f, 0.5f);
  esp_driver_choose(esp_test_path("probe.iso"));
  await_text("probe.iso and 102_2.png");
  g_assert_true(g_str_has_suffix(gtk_label_get_text(esp_driver_find_text("Score")), ": no match"));

  esp_test_write("few.xyt", "10 10 0\n50 50 90\n", -1);
  esp_path_button_set_path(esp_driver_find(ESP_TYPE_PATH_BUTTON, "first"),
                           esp_test_path("few.xyt"));
  await_text("The template “few.xyt” has fewer than 5 minutiae");
}

static void assert_as_cli(const char *option, const char *name) {
  const char *argv[] = {
      g_getenv("ESPALIER_CLI"), "fingerprint", "evaluate", esp_test_path("prints"), option,
      esp_test_path("cli.csv"), NULL};
  g_assert_true(g_spawn_sync(NULL, (char **)argv, NULL,
                             G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                             NULL, NULL, NULL, NULL));
  g_autofree char *expected = NULL;
  g_autofree char *found = NULL;
  g_assert_true(g_file_get_contents(esp_test_path("cli.csv"), &expected, NULL, NULL));
  g_assert_true(g_file_get_contents(esp_test_path(name), &found, NULL, NULL));
  g_assert_cmpstr(found, ==, expected);
}

static void check_evaluate(void) {
  esp_driver_press("Evaluate");
  await_text("EER 0.00%");
  const char *omissions = gtk_label_get_text(esp_driver_find_text("Left out"));
  g_assert_nonnull(strstr(omissions, "105_1.png"));
  g_assert_nonnull(strstr(omissions, "No print found in “104_1.png”"));
  g_assert_null(esp_rates_chart_get_previous(esp_driver_find(ESP_TYPE_RATES_CHART, NULL)));
  save_as("Export Scores…", "window.csv");
  save_as("Export Curve…", "window-det.csv");
  assert_as_cli("--scores", "window.csv");
  assert_as_cli("--det", "window-det.csv");

  /* Without an error, the curve turns in the corner at the bottom left. */
  GtkWidget *chart = esp_driver_find(ESP_TYPE_RATES_CHART, NULL);
  const float height = (float)gtk_widget_get_height(chart);
  g_autofree char *tip =
      esp_rates_chart_describe(ESP_RATES_CHART(chart), (graphene_point_t){84, height - 54});
  g_assert_true(g_str_has_suffix(tip, ": 0% false, 0% missed"));
  g_assert_null(
      esp_rates_chart_describe(ESP_RATES_CHART(chart), (graphene_point_t){300, height / 2}));
}

/* The template keeps the user's images, and a pipeline that is spoilt scores worse. */
static void check_rescoring(EspWindow *window) {
  EspDocument *document = esp_window_get_document(window);
  esp_driver_press("Put It on the Canvas");
  ESP_WAIT_UNTIL(esp_document_find(document, "minutiae") != NULL);
  g_assert_cmpuint(esp_library_count(esp_document_get_library(document)), ==, 8);
  g_assert_null(esp_driver_find_text("Demo: "));
  g_auto(EspParamValue) level = {0};
  g_assert_true(esp_param_from_text(&esp_document_find(document, "ridges")->op->params[0], "1",
                                    &level, NULL));
  g_assert_true(esp_document_set_value(document, "ridges", 0, &level, NULL));
  esp_driver_press("Fingerprints");
  await_text("Using the pipeline on the canvas");
  g_assert_null(esp_driver_find_text("Put It on the Canvas"));
  EspRatesChart *chart = esp_driver_find(ESP_TYPE_RATES_CHART, NULL);
  ESP_WAIT_UNTIL(esp_rates_chart_get_previous(chart) != NULL);
  g_assert_cmpfloat(esp_rates_chart_get_previous(chart)->equal_rate, ==, 0);
  g_assert_null(esp_driver_find_text("EER 0.00%"));
}

static void test_view(void) {
  EspWindow *window = open_own_prints();
  check_analyse(window);
  check_search_and_compare(window);
  check_evaluate();
  check_rescoring(window);
  esp_test_window_close(window);
}

static void test_template(void) {
  EspWindow *window = esp_test_window_open();
  await_text("Computing on");
  esp_driver_press("Fingerprint");
  await_text("Demo: these prints are synthetic");
  EspImageView *view = esp_driver_find(ESP_TYPE_IMAGE_VIEW, NULL);
  ESP_WAIT_UNTIL(esp_image_view_shows_places(view));
  esp_document_select(esp_window_get_document(window), "skeleton", 0);
  ESP_WAIT_UNTIL(!esp_image_view_shows_places(view));

  /* The window goes while a page is at work. */
  esp_driver_press("Fingerprints");
  esp_driver_press("Evaluate");
  esp_test_window_close(window);
}

int main(int argc, char **argv) {
  esp_desktop_start();
  esp_test_app_init(&argc, &argv);
  g_test_add_func("/prints/view", test_view);
  g_test_add_func("/prints/template", test_template);
  return esp_test_app_run();
}
