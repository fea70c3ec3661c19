/* The Stereo template and view, against the scene's known surface. */
#include <glib/gstdio.h>

#include "app.h"
#include "desktop.h"
#include "driver.h"
#include "geometry/diorama.h"
#include "stereo/box-editor.h"
#include "stereo/cloud-view.h"
#include "stereo/splats.h"
#include "subjects/figure.h"
#include "support.h"

#define BOX "-1.05,-0.17,-1.05,1.05,1,1.05"

static void await_text(const char *text) {
  ESP_WAIT_UNTIL(esp_driver_find_text(text) != NULL);
}

static void test_splats(void) {
  static const EspCloudPoint points[] = {
      {0, 0, 5, {1}}, {0, 0, -2, {2}}, {0, 0, -1, {3}},  {1, 0, 4, {4}},
      {1, 0, 3, {5}}, {9, 9, 0, {6}},  {NAN, 0, 0, {7}},
  };
  g_autoptr(GArray) cloud = g_array_new(FALSE, FALSE, sizeof(EspCloudPoint));
  g_array_append_vals(cloud, points, G_N_ELEMENTS(points));
  g_autoptr(GBytes) bytes =
      esp_splats_draw(cloud, &(EspSplatting){ESP_IDENTITY, {0}, 1, 1, 4, 3, 1});
  const guint8 *pixels = g_bytes_get_data(bytes, NULL);
  static const guint8 reds[] = {2, 2, 5, 0, 2, 2, 5, 0, 0, 0, 0, 0};
  for (gsize i = 0; i < G_N_ELEMENTS(reds); i++) {
    g_assert_cmpuint(pixels[4 * i], ==, reds[i]);
    g_assert_cmpuint(pixels[4 * i + 3], ==, reds[i] > 0 ? 255 : 0);
  }
}

static guint hash_picture(EspCloudView *view) {
  GdkTexture *picture = esp_cloud_view_get_picture(view);
  if (picture == NULL)
    return 0;
  const gsize stride = 4 * (gsize)gdk_texture_get_width(picture);
  const gsize size = stride * gdk_texture_get_height(picture);
  guint8 *pixels = g_malloc(size);
  gdk_texture_download(picture, pixels, stride);
  g_autoptr(GBytes) bytes = g_bytes_new_take(pixels, size);
  return g_bytes_hash(bytes);
}

static void check_turning(void) {
  EspCloudView *view = esp_driver_find(ESP_TYPE_CLOUD_VIEW, NULL);
  esp_driver_click(view);
  ESP_WAIT_UNTIL(hash_picture(view) != 0);
  const guint first = hash_picture(view);
  static const char *const keys[] = {NULL, "Left", "shift+Down", "plus"};
  for (gsize i = 0; i < G_N_ELEMENTS(keys); i++) {
    if (keys[i] == NULL)
      esp_driver_stroke(view, (graphene_point_t){0.4f, 0.5f}, (graphene_point_t){0.6f, 0.6f});
    else
      esp_driver_key(view, keys[i]);
    ESP_WAIT_UNTIL(hash_picture(view) != first);
    esp_driver_key(view, "0");
    ESP_WAIT_UNTIL(hash_picture(view) == first);
  }
}

static int measure_width(GtkWidget *widget) {
  int least = 0;
  gtk_widget_measure(widget, GTK_ORIENTATION_HORIZONTAL, -1, &least, NULL, NULL, NULL);
  return least;
}

static void check_width(EspWindow *window) {
  const int before = measure_width(GTK_WIDGET(window));
  esp_driver_press("Confidence");
  ESP_WAIT_UNTIL(esp_driver_find(GTK_TYPE_PICTURE, "ramp") != NULL);
  g_assert_cmpint(measure_width(GTK_WIDGET(window)), <=, before);
}

static void check_readout(const EspViews *views) {
  esp_driver_press("Depth");
  ESP_WAIT_UNTIL(esp_driver_find(GTK_TYPE_PICTURE, "ramp") != NULL);
  gtk_spin_button_set_value(esp_driver_find(GTK_TYPE_SPIN_BUTTON, "number_button"), 3);
  await_text("synthetic-03.png");
  esp_driver_point(esp_driver_find(ESP_TYPE_FIGURE, NULL), 0.5f, 0.65f);
  await_text("Pixel ");
  g_auto(GStrv) words = g_strsplit(gtk_label_get_text(esp_driver_find_text("Pixel ")), " ", -1);
  g_assert_cmpstr(words[3], ==, "depth");
  const double truth =
      esp_diorama_get_depth(&esp_views_get(views, 2)->camera, g_ascii_strtod(words[1], NULL),
                            g_ascii_strtod(words[2], NULL));
  g_assert_cmpfloat_with_epsilon(g_ascii_strtod(words[4], NULL), truth, 0.05);
}

static void check_exports(void) {
  esp_driver_press("Export Cloud…");
  esp_driver_choose(esp_test_path("cloud.ply"));
  await_text("Saved “cloud.ply”");
  g_autofree char *file = esp_test_read(esp_test_path("cloud.ply"), NULL);
  g_autofree char *count = g_strdup_printf(
      "Points: %d", (int)g_ascii_strtoll(strstr(file, "vertex ") + strlen("vertex "), NULL, 10));
  g_assert_cmpstr(gtk_label_get_text(esp_driver_find_text("Points: ")), ==, count);
  esp_test_write("out/depth-maps/mine.txt", "", -1);
  esp_driver_press("Export Depth Maps…");
  esp_driver_choose(esp_test_path("out"));
  await_text("Saved “depth-maps (2)”");
  g_assert_true(
      g_file_test(esp_test_path("out/depth-maps (2)/synthetic-05-depth.tif"), G_FILE_TEST_EXISTS));
}

static void type_box(const char *text) {
  GtkWidget *entry =
      esp_driver_find_within(esp_driver_find(ESP_TYPE_BOX_EDITOR, NULL), GTK_TYPE_ENTRY);
  esp_driver_click(entry);
  esp_driver_key(entry, "ctrl+a");
  esp_driver_type(entry, text);
  ESP_WAIT_UNTIL(g_str_equal(gtk_editable_get_text(GTK_EDITABLE(entry)), text));
}

/* Stepping one side leaves the others as they were typed, with all their decimals. */
static void check_box(void) {
  EspBoxEditor *editor = esp_driver_find(ESP_TYPE_BOX_EDITOR, NULL);
  type_box("1,2");
  await_text("A box is six numbers");
  g_assert_false(gtk_widget_is_sensitive(esp_driver_find(GTK_TYPE_BUTTON, "run")));
  type_box("90,90,90,93,93,93.123456789");
  await_text("The result is from other settings");
  gtk_spin_button_spin(GTK_SPIN_BUTTON(gtk_grid_get_child_at(GTK_GRID(editor), 1, 0)),
                       GTK_SPIN_STEP_FORWARD, 0.1);
  EspBounds box;
  g_assert_true(esp_box_editor_get(editor, &box));
  g_assert_cmpfloat(box.low.x, ==, 90.1);
  g_assert_cmpfloat(box.high.z, ==, 93.123456789);
  esp_driver_press("Reconstruct");
  await_text("No view sees the box");
  g_assert_nonnull(esp_driver_find_text("Points: "));
}

static void test_view(void) {
  g_autoptr(EspViews) views = esp_diorama_render(5, 160, NULL, NULL);
  views->has_bounds = FALSE;
  g_assert_true(esp_views_save(views, esp_test_path("scene"), NULL));
  EspWindow *window = esp_test_window_open();
  gtk_widget_activate_action(GTK_WIDGET(window), "win.view", "s", "stereo");
  await_text("No Cameras");
  esp_driver_press("Beside the Image");
  esp_driver_choose(esp_test_path("scene/cameras.txt"));
  await_text("This box is a guess");
  type_box(BOX);
  esp_driver_press("Reconstruct");
  await_text("Points: ");
  check_turning();
  check_width(window);
  check_readout(views);
  check_exports();
  check_box();

  g_assert_cmpint(g_remove(esp_test_path("scene/images/synthetic-02.png")), ==, 0);
  gtk_spin_button_set_value(esp_driver_find(GTK_TYPE_SPIN_BUTTON, "longest_side"), 100);
  await_text("Cannot read");
  esp_test_save("scene/images/synthetic-02.png", esp_views_get(views, 1)->image);
  esp_driver_press("Try Again");
  await_text("5 photos were shrunk");
  g_assert_null(esp_driver_find_text("Points: "));
  esp_test_window_close(window);
}

static void test_template(void) {
  EspWindow *window = esp_test_window_open();
  await_text("Computing on");
  esp_driver_press("Stereo");
  await_text("This box comes with the cameras");
  g_assert_cmpfloat(esp_document_find(esp_window_get_document(window), "levels")->values[1].number,
                    ==, 64);

  /* Without the main loop between them, so that the run cannot end first. */
  GtkButton *run = esp_driver_find(GTK_TYPE_BUTTON, "run");
  g_signal_emit_by_name(run, "clicked");
  g_assert_cmpstr(gtk_button_get_label(run), ==, "Cancel");
  g_signal_emit_by_name(run, "clicked");
  g_assert_cmpstr(gtk_button_get_label(run), ==, "Reconstruct");

  /* The window goes during a run. */
  g_signal_emit_by_name(run, "clicked");
  esp_test_window_close(window);
}

int main(int argc, char **argv) {
  esp_desktop_start();
  esp_test_app_init(&argc, &argv);
  g_test_add_func("/stereo/splats", test_splats);
  g_test_add_func("/stereo/view", test_view);
  g_test_add_func("/stereo/template", test_template);
  return esp_test_app_run();
}
