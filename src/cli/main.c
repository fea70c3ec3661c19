/* espalier-cli: finds the command, and hands it the other arguments. */
#include <errno.h>
#include <glib/gi18n.h>
#include <signal.h>
#include <stdio.h>

#include "cli/command.h"
#include "cli/complete.h"
#include "cli/manual.h"
#include "config.h"
#include "text.h"
#include "threads.h"

/* In the order of --help. */
static const EspCommand *const commands[] = {
    &esp_command_evolve,
    &esp_command_run,
    &esp_command_score,
    &esp_command_explain,
    &esp_command_apply,
    &esp_command_convert,
    &esp_command_fingerprint_analyse,
    &esp_command_fingerprint_match,
    &esp_command_fingerprint_search,
    &esp_command_fingerprint_evaluate,
    &esp_command_fingerprint_pipeline,
    &esp_command_face_train,
    &esp_command_face_identify,
    &esp_command_face_evaluate,
    &esp_command_face_add,
    &esp_command_face_remove,
    &esp_command_face_show,
    &esp_command_face_frame,
    &esp_command_face_evolve,
    &esp_command_face_pipeline,
    &esp_command_disparity,
    &esp_command_stereo,
    &esp_command_pose,
    &esp_command_lines,
    &esp_command_operators,
    &esp_command_devices,
    &esp_command_demo,
    &esp_command_bench,
};

/* Lists the commands whose names start with `family`, which is a word and a space, or empty. */
static char *make_help(const char *family) {
  GString *help = g_string_new(NULL);
  g_string_append_printf(help, _("Usage: espalier-cli %sCOMMAND [OPTION…] [ARGUMENT…]\n\n"),
                         family);
  if (*family == '\0')
    g_string_append(help, _("Evolve image pipelines from masks, and run them.\n\n"));
  g_string_append(help, _("Commands:\n"));
  for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
    if (g_str_has_prefix(commands[i]->name, family))
      g_string_append_printf(help, "  %-*s %s\n", *family == '\0' ? 21 : 10,
                             commands[i]->name + strlen(family), _(commands[i]->summary));
  g_string_append(help, _("\nEvery command takes --device gpu|cpu|N, --json and --help.\n"));
  if (*family == '\0')
    g_string_append(help, _("“espalier-cli --version” prints the version.\n\n"
                            "To try it out:\n"
                            "  espalier-cli demo lawn\n"
                            "  espalier-cli evolve lawn/images lawn/masks -o weeds.espalier\n"
                            "  espalier-cli run weeds.espalier lawn/images -o results\n"));
  return g_string_free(help, FALSE);
}

static void refuse_word(const char *family, const char *word) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
    if (!g_str_has_prefix(commands[i]->name, family))
      continue;
    g_autofree char *own = g_strdelimit(g_strdup(commands[i]->name + strlen(family)), " ", '\0');
    g_strv_builder_add(builder, own);
  }
  g_auto(GStrv) words = g_strv_builder_end(builder);
  g_autofree char *shown = g_filename_display_name(word);
  const char *nearest = esp_text_nearest(word, (const char *const *)words);
  if (nearest != NULL)
    g_printerr(_("espalier-cli: There is no command “%s%s”. Did you mean “%s%s”?\n"), family, shown,
               family, nearest);
  else
    g_printerr(_("espalier-cli: There is no command “%s%s”. See “espalier-cli %s--help”.\n"),
               family, shown, family);
}

/* The index of the next word of a command's name, which the options that all commands take may
 * precede. */
static guint locate_word(const GPtrArray *arguments) {
  guint index = 1;
  while (index < arguments->len && (g_str_equal(arguments->pdata[index], "--json") ||
                                    g_str_has_prefix(arguments->pdata[index], "--device")))
    index += g_str_equal(arguments->pdata[index], "--device") ? 2 : 1;
  return index;
}

/* Takes the words of the name out of `arguments`, one at a time. */
static int dispatch(GPtrArray *arguments, const char *family, gboolean wants_help) {
  const guint index = locate_word(arguments);
  if (index >= arguments->len) {
    g_autofree char *help = make_help(family);
    (wants_help ? g_print : g_printerr)("%s", help);
    return wants_help ? 0 : 2;
  }
  const char *word = g_ptr_array_remove_index(arguments, index);
  if (g_str_equal(word, "--version")) {
    g_print("espalier-cli %s\n", ESP_VERSION);
    return 0;
  }
  if (g_str_equal(word, "--man-page")) {
    esp_cli_print_manual(commands, G_N_ELEMENTS(commands));
    return 0;
  }
  if (g_str_equal(word, "--complete")) {
    esp_cli_print_completions(commands, G_N_ELEMENTS(commands),
                              (const char *const *)arguments->pdata + index);
    return 0;
  }
  if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, word))
    return dispatch(arguments, family, TRUE);
  g_autofree char *name = g_strconcat(family, word, NULL);
  g_autofree char *prefix = g_strconcat(name, " ", NULL);
  for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
    if (g_str_has_prefix(commands[i]->name, prefix))
      return dispatch(arguments, prefix, wants_help);
    if (!g_str_equal(commands[i]->name, name))
      continue;
    if (wants_help)
      g_ptr_array_add(arguments, (gpointer) "--help");
    return esp_command_main(commands[i], (int)arguments->len, (char **)arguments->pdata);
  }
  refuse_word(family, word);
  return 2;
}

int main(int argc, char **argv) {
  esp_pin_driver_threads();
  esp_text_init();
  /* A limit on the size of files then gives an error, as a full disk does. */
  signal(SIGXFSZ, SIG_IGN);
  g_autoptr(GPtrArray) arguments = g_ptr_array_new_null_terminated(argc, NULL, TRUE);
  for (int i = 0; i < argc; i++)
    g_ptr_array_add(arguments, argv[i]);
  const int status = dispatch(arguments, "", FALSE);
  if (fflush(stdout) != 0 || ferror(stdout)) {
    g_printerr(_("espalier-cli: Cannot write to the standard output: %s\n"), g_strerror(errno));
    return 1;
  }
  return status;
}
