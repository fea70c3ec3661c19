#include "shell.h"

#include "evolve/lawn.h"

GSubprocess *esp_shell_start(const char *line) {
  g_auto(GStrv) words = NULL;
  g_autofree char *full = g_strconcat("program ", line, NULL);
  g_assert_true(g_shell_parse_argv(full, NULL, &words, NULL));
  g_autoptr(GSubprocessLauncher) launcher =
      g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
  g_subprocess_launcher_set_cwd(launcher, esp_test_path("."));
  GStrv arguments = words;
  if (words[1] != NULL && g_ascii_isupper(words[1][0])) {
    g_auto(GStrv) setting = g_strsplit(*++arguments, "=", 2);
    g_subprocess_launcher_setenv(launcher, setting[0], setting[1], TRUE);
  }
  g_free(arguments[0]);
  arguments[0] = g_strdup(g_getenv("ESPALIER_CLI"));
  g_autoptr(GError) error = NULL;
  GSubprocess *process =
      g_subprocess_launcher_spawnv(launcher, (const char *const *)arguments, &error);
  g_assert_no_error(error);
  return process;
}

EspOutput esp_shell_finish(GSubprocess *process, int status) {
  char *out = NULL;
  char *err = NULL;
  g_assert_true(g_subprocess_communicate_utf8(process, NULL, NULL, &out, &err, NULL));
  g_test_queue_free(out);
  g_test_queue_free(err);
  if (!g_subprocess_get_if_exited(process) || g_subprocess_get_exit_status(process) != status)
    g_error("The status is not %d. The program said: %s", status, err);
  g_assert_null(strstr(err, "CRITICAL"));
  g_assert_null(strstr(err, "Sanitizer"));
  g_assert_null(strchr(err, '\r'));
  return (EspOutput){out, err};
}

EspOutput esp_shell_run(const char *line, int status) {
  g_test_message("espalier-cli %s", line);
  g_autoptr(GSubprocess) process = esp_shell_start(line);
  return esp_shell_finish(process, status);
}

JsonNode *esp_shell_parse(EspOutput output) {
  g_autoptr(GError) error = NULL;
  JsonNode *root = json_from_string(output.out, &error);
  g_assert_no_error(error);
  g_test_queue_destroy((GDestroyNotify)json_node_unref, root);
  return root;
}

JsonObject *esp_shell_ask(const char *line) {
  return json_node_get_object(esp_shell_parse(esp_shell_run(line, 0)));
}

void esp_shell_write_lawns(void) {
  for (guint i = 0; i < 4; i++) {
    g_autoptr(EspImage) image = NULL;
    g_autoptr(EspImage) mask = NULL;
    esp_lawn_draw(i, 96, 72, &image, &mask);
    g_autofree char *image_name = g_strdup_printf("images/%u.png", i);
    g_autofree char *mask_name = g_strdup_printf("masks/%u_mask.png", i);
    esp_test_save(image_name, image);
    esp_test_save(mask_name, mask);
  }
}
