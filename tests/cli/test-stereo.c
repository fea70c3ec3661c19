/* `stereo` and its demo, against the scene's known surface. */
#include <glib/gstdio.h>
#include <signal.h>

#include "cli/shell.h"
#include "geometry/diorama.h"

#define BOX "-1.05,-0.17,-1.05,1.05,1,1.05"

static void write_small_scene(void) {
  g_autoptr(EspViews) views = esp_diorama_render(5, 120, NULL, NULL);
  g_assert_true(esp_views_save(views, esp_test_path("scene"), NULL));
}

static void check_cloud(const char *name, gint64 count, double footprint) {
  gsize size = 0;
  g_autofree char *file = esp_test_read(esp_test_path(name), &size);
  g_autofree char *element = g_strdup_printf("element vertex %" G_GINT64_FORMAT "\n", count);
  esp_assert_contains(file, element);
  const char *points = strstr(file, "end_header\n") + strlen("end_header\n");
  const gsize stride = (file + size - points) / count;
  gint64 near = 0;
  for (gint64 i = 0; i < count; i++) {
    float at[3];
    memcpy(at, points + i * stride, sizeof at);
    near += esp_diorama_get_distance((EspVec){at[0], at[1], at[2]}) < footprint;
  }
  g_assert_cmpint(10 * near, >, 9 * count);
}

static void test_demo(void) {
  esp_assert_contains(esp_shell_run("demo --stereo scene", 0).out, "stereo -o scene.ply 'scene'");
  JsonObject *report =
      esp_shell_ask("stereo scene -o scene.ply --depths maps --longest-side 200 --json");
  g_assert_cmpint(json_object_get_int_member(report, "views"), ==, 16);
  g_assert_cmpfloat(json_object_get_double_member(report, "seconds"), >, 0);
  g_assert_cmpint(json_object_get_int_member(report, "points"), >, 10000);
  check_cloud("scene.ply", json_object_get_int_member(report, "points"), 4.6 / 300);
  g_autoptr(EspImage) depths = esp_test_load(esp_test_path("maps/synthetic-08-depth.tif"));
  g_assert_cmpuint(depths->depth, ==, 32);
  g_assert_cmpuint(depths->width, ==, 200);
}

static gint64 count_points(const char *options) {
  g_autofree char *line =
      g_strconcat("stereo scene/cameras.txt -o cloud.ply --json ", options, NULL);
  return json_object_get_int_member(esp_shell_ask(line), "points");
}

static void test_options(void) {
  write_small_scene();
  const gint64 usual = count_points("");
  g_assert_cmpint(count_points("--box " BOX), ==, usual);
  g_assert_cmpint(count_points("--box=-1.05,-0.17,-1.05,0,1,1.05"), <, usual);
  g_assert_cmpint(count_points("--least-score 0.95"), <, usual);
  g_assert_cmpint(count_points("--agreeing 1"), >, usual);
  g_assert_cmpint(g_rename(esp_test_path("scene/images"), esp_test_path("elsewhere")), ==, 0);
  esp_assert_contains(esp_shell_run("stereo scene -o cloud.ply", 1).err,
                      "Name the folder of the photos");
  g_assert_cmpint(count_points("--images elsewhere"), ==, usual);
}

static void test_refusals(void) {
  static const struct {
    const char *line;
    int status;
    const char *message;
  } cases[] = {
      {"stereo scene", 2, "-o FILE.ply"},
      {"stereo scene -o scene/cameras.txt", 2, "-o FILE.ply"},
      {"stereo scene -o a.ply --box 1,2,3", 2, "six numbers"},
      {"stereo scene -o a.ply --neighbours 0", 2, "--neighbours"},
      {"stereo scene -o a.ply --least-score 2", 2, "--least-score"},
      {"stereo absent -o nowhere/a.ply", 1, "Cannot write “nowhere/a.ply”"},
      {"stereo absent -o a.ply --depths scene/box.txt", 1, "box.txt"},
      {"stereo scene -o a.ply --box 100,100,100,101,101,101", 1, "No view sees the box"},
      {"demo --stereo --faces x", 2, "Choose one"},
  };
  write_small_scene();
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
    esp_assert_contains(esp_shell_run(cases[i].line, cases[i].status).err, cases[i].message);
  g_assert_cmpint(g_remove(esp_test_path("scene/box.txt")), ==, 0);
  esp_assert_contains(esp_shell_run("stereo scene -o a.ply", 2).err, "try --box -1.53,");
  g_assert_cmpint(g_remove(esp_test_path("scene/images/synthetic-03.png")), ==, 0);
  esp_assert_contains(esp_shell_run("stereo scene -o a.ply", 1).err,
                      "Line 4: the photo “synthetic-03.png”");
  g_assert_false(g_file_test(esp_test_path("a.ply"), G_FILE_TEST_EXISTS));
}

/* The first message comes before the device is opened, and after Ctrl-C is caught. */
static void test_interrupt(void) {
  esp_shell_run("demo --stereo scene", 0);
  esp_test_write("old.ply", "old", -1);
  g_autoptr(GSubprocess) process = esp_shell_start("stereo scene -o old.ply");
  char first = 0;
  g_assert_cmpint(g_input_stream_read(g_subprocess_get_stderr_pipe(process), &first, 1, NULL, NULL),
                  ==, 1);
  g_subprocess_send_signal(process, SIGINT);
  esp_assert_contains(esp_shell_finish(process, 1).err, "Stopped");
  g_autofree char *kept = esp_test_read(esp_test_path("old.ply"), NULL);
  g_assert_cmpstr(kept, ==, "old");
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/stereo/demo", test_demo);
  g_test_add_func("/stereo/options", test_options);
  g_test_add_func("/stereo/refusals", test_refusals);
  g_test_add_func("/stereo/interrupt", test_interrupt);
  return g_test_run();
}
