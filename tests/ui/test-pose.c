/* The Pose template and view. */
#include "app.h"
#include "desktop.h"
#include "driver.h"
#include "geometry/pose-synthetic.h"
#include "geometry/range-sidecar.h"
#include "image/replace.h"
#include "support.h"

static void await_text(const char *text) {
  ESP_WAIT_UNTIL(esp_driver_find_text(text) != NULL);
}

static void choose(const char *button, const char *name) {
  esp_driver_press(button);
  esp_driver_choose(esp_test_path(name));
}

static void type_into(const char *id, const char *text) {
  GtkEntry *entry = esp_driver_find(GTK_TYPE_ENTRY, id);
  esp_driver_click(entry);
  esp_driver_type(entry, text);
}

static gboolean shows_good_fit(void) {
  GtkLabel *fit = esp_driver_find_text("Error: ");
  return fit != NULL && g_ascii_strtod(gtk_label_get_text(fit) + strlen("Error: "), NULL) < 0.2 &&
         gtk_widget_is_sensitive(GTK_WIDGET(fit)) &&
         esp_driver_find(GTK_TYPE_LABEL, "doubts") == NULL;
}

static void test_demo(void) {
  EspWindow *window = esp_test_window_open();
  await_text("Computing on");
  esp_driver_press("Pose");
  await_text("part.obj in scan-1.png");
  esp_assert_contains(gtk_label_get_text(esp_driver_find_text("Error: ")),
                      "From the true pose: 0.");
  g_assert_cmpstr(gtk_entry_get_placeholder_text(esp_driver_find(GTK_TYPE_ENTRY, "depth_unit")), ==,
                  "0.1mm");
  esp_driver_press("scan-3.png");
  await_text("part.obj in scan-3.png");
  esp_test_window_close(window);
}

static void test_own_files(void) {
  g_assert_true(esp_synthetic_scans_write(esp_test_path("s"), 7, NULL, NULL));
  g_auto(EspSidecar) truth = {0};
  g_assert_true(esp_sidecar_load(esp_test_path("s/scan-2.png"), &truth, NULL));
  g_assert_cmpint(esp_remove_file(esp_test_path("s/scan-2.json")), ==, 0);
  esp_test_write("s/broken.obj", "v 1 2\n", -1);
  EspWindow *window = esp_test_window_open();
  await_text("Computing on");
  gtk_widget_activate_action(GTK_WIDGET(window), "win.view", "s", "pose");
  await_text("No Range Image");
  choose("Selected Image", "s/scan-2.png");
  await_text("Choose the mesh");
  choose("From Sidecar", "s/broken.obj");
  await_text("Cannot read the mesh");
  choose("broken.obj", "s/part.obj");
  await_text("No camera is stated");
  type_into("depth_unit", "0.1m");
  type_into("camera", "570,");
  await_text("“570,” is not a camera");
  esp_driver_type(window, "570,319.5,239.5");
  gtk_editable_set_text(esp_driver_find(GTK_TYPE_ENTRY, "depth_unit"), "0.1mm");
  ESP_WAIT_UNTIL(shows_good_fit());

  choose("Export Pose…", "found.json");
  await_text("Saved “found.json”");
  g_auto(EspSidecar) found = {0};
  g_assert_true(esp_sidecar_load(esp_test_path("found.png"), &found, NULL) && found.has_pose);
  g_assert_cmpfloat(esp_rotations_degrees(&found.pose.rotation, &truth.pose.rotation), <, 1);
  choose("Save Residual…", "residual.tif");
  await_text("Saved “residual.tif”");
  g_autoptr(EspImage) residual = esp_test_load(esp_test_path("residual.tif"));
  g_assert_cmpuint(residual->depth, ==, 32);
  esp_test_window_close(window);
}

int main(int argc, char **argv) {
  esp_desktop_start();
  esp_test_app_init(&argc, &argv);
  g_test_add_func("/pose/demo", test_demo);
  g_test_add_func("/pose/own-files", test_own_files);
  return esp_test_app_run();
}
