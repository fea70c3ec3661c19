/* --profile adds a table and a member, and changes no result. */
#include "cli/shell.h"

static JsonObject *first_row(JsonObject *answer, const char *list) {
  JsonObject *profile = json_object_get_object_member(answer, "profile");
  return json_array_get_object_element(json_object_get_array_member(profile, list), 0);
}

static void test_run(void) {
  for (guint i = 0; i < 3; i++) {
    g_autoptr(EspImage) image = esp_test_noise(64, 48, 1, 8, i);
    g_autofree char *name = g_strdup_printf("images/%u.png", i);
    esp_test_save(name, image);
  }
  esp_test_write("p.espalier", PIPELINE("negative", "in"), -1);
  g_assert_false(
      json_object_has_member(esp_shell_ask("run p.espalier images -o a --json"), "profile"));
  const EspOutput output = esp_shell_run("run p.espalier images -o b --json --profile", 0);
  esp_assert_contains(output.err, "Node or Kernel");
  JsonObject *node = first_row(json_node_get_object(esp_shell_parse(output)), "nodes");
  g_assert_cmpstr(json_object_get_string_member(node, "node"), ==, "step");
  g_assert_cmpstr(json_object_get_string_member(node, "operator"), ==, "negative");
  g_assert_cmpint(json_object_get_int_member(node, "bytes"), ==, 3L * 2 * 64 * 48 * 4);
  esp_assert_same_folder(esp_test_path("b"), esp_test_path("a"));
}

static void test_convert(void) {
  g_autoptr(EspImage) image = esp_test_noise(64, 48, 1, 8, 1);
  esp_test_save("in.png", image);
  esp_test_path("a/out.jp2");
  esp_test_path("b/out.jp2");
  esp_shell_run("convert in.png a/out.jp2", 0);
  JsonObject *kernel =
      first_row(esp_shell_ask("convert in.png b/out.jp2 --profile --json"), "kernels");
  g_assert_cmpfloat(json_object_get_double_member(kernel, "arithmetic_per_global"), >, 0);
  esp_assert_same_folder(esp_test_path("b"), esp_test_path("a"));
  esp_assert_contains(esp_shell_run("convert in.png out.tif --profile", 2).err, "use a device");
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/profile/run", test_run);
  g_test_add_func("/profile/convert", test_convert);
  return g_test_run();
}
