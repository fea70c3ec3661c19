/* The Profile dialog. */
#include "app.h"
#include "desktop.h"
#include "driver.h"
#include "graph/chain.h"
#include "ops/catalog.h"
#include "profile/profile-dialog.h"
#include "support.h"

static EspWindow *open_dialog(const char *chain) {
  g_autoptr(EspImage) image = esp_test_noise(256, 96, 1, 8, 1);
  const char *images[] = {esp_test_save("noise.png", image), NULL};
  g_autoptr(EspGraph) graph = esp_chain_parse(chain, esp_operators(), NULL);
  const char *path = esp_test_path("p.espalier");
  g_assert_true(esp_project_save(&(EspProject){graph, (GStrv)images}, path, NULL));
  GApplication *application = g_application_get_default();
  g_autoptr(GFile) file = g_file_new_for_path(path);
  g_application_open(application, &file, 1, "");
  EspWindow *window = gtk_application_get_windows(GTK_APPLICATION(application))->data;
  EspLibrary *library = esp_document_get_library(esp_window_get_document(window));
  ESP_WAIT_UNTIL(esp_driver_find_text("Computing on") != NULL && esp_library_count(library) > 0);
  esp_driver_key(window, "ctrl+shift+p");
  return g_object_ref(window);
}

static const char *name_row(GtkColumnView *view, guint position) {
  g_autoptr(GtkTreeListRow) row =
      g_list_model_get_item(G_LIST_MODEL(gtk_column_view_get_model(view)), position);
  g_autoptr(GObject) item = gtk_tree_list_row_get_item(row);
  return g_object_get_data(item, "node");
}

static void test_table(void) {
  EspWindow *window = open_dialog("threshold 0.7 | negative | gaussian 1");
  EspDocument *document = esp_window_get_document(window);
  ESP_WAIT_UNTIL(esp_driver_find_text("196.6") != NULL); /* kB: two planes */
  GtkWidget *dialog = esp_driver_find(ESP_TYPE_PROFILE_DIALOG, NULL);
  GtkColumnView *view = esp_driver_find_within(dialog, GTK_TYPE_COLUMN_VIEW);
  GtkWidget *title = gtk_widget_get_parent(GTK_WIDGET(esp_driver_find_text("~Occupancy")));
  esp_assert_contains(gtk_widget_get_tooltip_text(gtk_widget_get_parent(title)), "Estimated.");

  esp_driver_press("Node or Kernel");
  ESP_WAIT_UNTIL(g_strcmp0(name_row(view, 0), "gaussian") == 0 &&
                 g_strcmp0(name_row(view, 2), "threshold") == 0);
  esp_driver_press("negative");
  ESP_WAIT_UNTIL(esp_document_get_selection(document).node ==
                 esp_document_find(document, "negative"));

  GtkWidget *expander = esp_driver_find_within(dialog, GTK_TYPE_TREE_EXPANDER);
  esp_driver_click(gtk_widget_get_first_child(expander));
  ESP_WAIT_UNTIL(g_list_model_get_n_items(G_LIST_MODEL(gtk_column_view_get_model(view))) > 3);
  /* Its kernel follows a node, and the nodes stay sorted. */
  for (guint i = 0; i < 3; i++)
    g_assert_cmpstr(name_row(view, i), <=, name_row(view, i + 1));

  esp_driver_press("Export CSV…");
  esp_driver_choose(esp_test_path("profile.csv"));
  ESP_WAIT_UNTIL(esp_driver_find_text("Profile exported") != NULL);
  g_autofree char *csv = esp_test_read(esp_test_path("profile.csv"), NULL);
  esp_assert_contains(csv, "\nnode,gaussian,gaussian,,");

  g_assert_null(esp_driver_find_text("The pipeline or the image has changed"));
  esp_document_duplicate_selected(document);
  ESP_WAIT_UNTIL(esp_driver_find_text("The pipeline or the image has changed") != NULL);
  esp_driver_press("Measure Again");
  ESP_WAIT_UNTIL(esp_driver_find_text("The pipeline or the image has changed") == NULL &&
                 esp_driver_find_text("196.6") != NULL);
  esp_document_undo(document);

  /* The window closes while it measures. */
  gtk_widget_activate_action(dialog, "profile.measure", NULL);
  esp_test_window_close(window);
}

static void test_lost_image(void) {
  EspWindow *window = open_dialog("negative");
  ESP_WAIT_UNTIL(esp_driver_find_text("196.6") != NULL);
  esp_test_write("noise.png", "damaged", -1);
  esp_driver_press("Measure Again");
  ESP_WAIT_UNTIL(esp_driver_find_text("No Profile") != NULL);
  esp_driver_key(esp_driver_find(ESP_TYPE_PROFILE_DIALOG, NULL), "Escape");
  ESP_WAIT_UNTIL(esp_driver_find(ESP_TYPE_PROFILE_DIALOG, NULL) == NULL);
  esp_test_window_close(window);
}

int main(int argc, char **argv) {
  esp_desktop_start();
  esp_test_app_init(&argc, &argv);
  g_test_add_func("/profile/table", test_table);
  g_test_add_func("/profile/lost-image", test_lost_image);
  return esp_test_app_run();
}
