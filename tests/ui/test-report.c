/* The report in the real window: after a search, and on a pipeline made by hand. */
#include "app.h"
#include "desktop.h"
#include "driver.h"
#include "evolve/score-row.h"
#include "graph/chain.h"
#include "ops/catalog.h"
#include "window/window-private.h"

static const EspReport *get_report(EspWindow *window) {
  return esp_reporter_get_report(window->reporter);
}

static gpointer await(GType type, const char *id) {
  ESP_WAIT_UNTIL(esp_driver_find(type, id) != NULL);
  return esp_driver_find(type, id);
}

static void await_frame(EspWindow *window, const char *title, gboolean errors) {
  EspPreviewer *previewer = window->previewer;
  ESP_WAIT_UNTIL(!esp_previewer_is_busy(previewer) &&
                 esp_previewer_get_frame(previewer)->shows_errors == errors);
  g_assert_null(esp_previewer_get_frame(previewer)->problem);
  if (title != NULL)
    g_assert_true(g_str_has_prefix(esp_previewer_get_frame(previewer)->title, title));
}

/* Scrolls the page so that `widget` is at its top, or as far as that goes. */
static void scroll_to(GtkWidget *widget) {
  GtkWidget *scroller = gtk_widget_get_ancestor(widget, GTK_TYPE_SCROLLED_WINDOW);
  GtkAdjustment *place = gtk_scrolled_window_get_vadjustment(GTK_SCROLLED_WINDOW(scroller));
  graphene_rect_t box;
  ESP_WAIT_UNTIL(gtk_widget_get_height(widget) > 0);
  g_assert_true(gtk_widget_compute_bounds(widget, scroller, &box));
  gtk_adjustment_set_value(place, gtk_adjustment_get_value(place) + box.origin.y);
}

static void on_text(GObject *clipboard, GAsyncResult *result, gpointer text) {
  *(char **)text = gdk_clipboard_read_text_finish(GDK_CLIPBOARD(clipboard), result, NULL);
}

static char *copy_account(EspWindow *window) {
  GtkWidget *button = await(GTK_TYPE_BUTTON, "copy_account");
  ESP_WAIT_UNTIL(gtk_widget_is_sensitive(button));
  scroll_to(button);
  esp_driver_click(button);
  ESP_WAIT_UNTIL(esp_driver_find_text("Account copied") != NULL);
  adw_toast_dismiss(window->toast);
  char *text = NULL;
  gdk_clipboard_read_text_async(gtk_widget_get_clipboard(button), NULL, on_text, &text);
  ESP_WAIT_UNTIL(text != NULL);
  return text;
}

static void check_worst_image(EspWindow *window) {
  const EspImageScore *worst = &g_array_index(get_report(window)->rating->images, EspImageScore, 0);
  EspLibrary *library = esp_document_get_library(window->document);
  g_auto(GStrv) paths = esp_library_dup_paths(library);
  esp_library_select(library, paths[g_strv_length(paths) - 1]); /* which has no mask */
  GtkWidget *row = gtk_widget_get_first_child(await(GTK_TYPE_LIST_BOX, "worst"));
  scroll_to(row);
  esp_driver_click(row);
  await_frame(window, NULL, TRUE);
  g_assert_cmpstr(esp_previewer_get_frame(window->previewer)->path, ==, worst->path);
}

static void check_folds(EspWindow *window) {
  GtkWidget *count = await(GTK_TYPE_SPIN_BUTTON, "fold_count");
  gtk_spin_button_set_value(GTK_SPIN_BUTTON(count), 2);
  scroll_to(count);
  esp_driver_press("Start");
  ESP_WAIT_UNTIL(esp_driver_find_text("Mean of the Folds") != NULL);
  g_assert_cmpuint(get_report(window)->folds->trials->len, ==, 2);
  g_assert_cmpuint(get_report(window)->folds->images->len, ==, 6);
}

static void check_account(EspWindow *window) {
  g_autofree char *copied = copy_account(window);
  g_assert_nonnull(strstr(copied, "The objective was pixel accuracy"));
  g_assert_nonnull(strstr(copied, "limited to 10 operators"));
  g_assert_nonnull(strstr(copied, "CONTRIBUTION OF THE STAGES"));
  g_assert_nonnull(strstr(copied, "2-fold cross-validation"));
  g_autofree char *path = esp_desktop_path("methods.txt");
  esp_driver_click(await(GTK_TYPE_BUTTON, "save_account"));
  esp_driver_choose(path);
  ESP_WAIT_UNTIL(esp_driver_find_text("Account saved") != NULL);
  adw_toast_dismiss(window->toast);
  g_autofree char *saved = NULL;
  g_assert_true(g_file_get_contents(path, &saved, NULL, NULL));
  g_assert_cmpstr(saved, ==, copied);
}

static void test_after_search(void) {
  EspWindow *window = esp_test_window_open_demo();
  esp_driver_pick("Automatic", "10 operators");
  esp_driver_pick("Dice", "Accuracy");
  esp_driver_press("Evolve");
  esp_driver_click(await(ADW_TYPE_ACTION_ROW, "rating_row"));
  const EspEvolveState *state = esp_evolution_get_state(window->evolution);
  g_assert_cmpuint(esp_graph_count_operators(esp_document_get_graph(window->document)), <=, 10);
  g_autofree char *dice = g_strdup_printf("%.3f", state->validation);
  await(ESP_TYPE_SCORE_ROW, NULL);
  g_assert_nonnull(esp_driver_find_text(dice));
  g_assert_nonnull(esp_driver_find_text("Measured on 1 image that was held out"));
  g_autofree char *headline = g_strconcat("Held-out Dice ", dice, NULL);
  g_assert_nonnull(esp_driver_find_text(headline));
  if (window->toast != NULL)
    adw_toast_dismiss(window->toast);
  ESP_WAIT_UNTIL(get_report(window)->stages != NULL);

  check_worst_image(window);
  check_folds(window);
  check_account(window);

  scroll_to(await(ADW_TYPE_ACTION_ROW, "probability_row"));
  esp_driver_press("Show");
  await_frame(window, "Probability", FALSE);
  g_assert_null(esp_driver_find_text("The canvas has changed"));

  /* A window that is closed in the middle of the folds stops them. */
  esp_reporter_cross_validate(window->reporter, 6);
  esp_test_window_close(window);
}

static void test_hand_made(void) {
  EspWindow *window = esp_test_window_open_demo();
  g_autoptr(EspGraph) graph = esp_chain_parse("gaussian 2 | otsu", esp_operators(), NULL);
  esp_document_land_over(window->document, graph);
  gtk_widget_activate_action(GTK_WIDGET(window), "win.report", NULL);
  ESP_WAIT_UNTIL(esp_driver_find_text("Measured on 6 images") != NULL);
  g_assert_null(esp_driver_find_text("Cross-Validation"));
  g_assert_null(esp_driver_find_text("Probability Map"));

  g_assert_true(
      esp_document_set_value(window->document, "gaussian", 0, &(EspParamValue){3.5f}, NULL));
  esp_driver_press("Update");
  ESP_WAIT_UNTIL(esp_driver_find_text("The canvas has changed") == NULL);
  g_autofree char *copied = copy_account(window);
  g_assert_nonnull(strstr(copied, "3.5) of the image"));
  g_assert_nonnull(strstr(copied, "Otsu: Dice"));
  esp_test_window_close(window);
}

int main(int argc, char **argv) {
  esp_desktop_start();
  esp_test_app_init(&argc, &argv);
  g_test_add_func("/report/hand-made", test_hand_made);
  g_test_add_func("/report/after-search", test_after_search);
  return esp_test_app_run();
}
