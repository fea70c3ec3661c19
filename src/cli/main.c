/* espalier-cli: finds the command, and hands it the other arguments. */
#include <errno.h>
#include <glib/gi18n.h>
#include <signal.h>
#include <stdio.h>

#include "cli/command.h"
#include "config.h"
#include "text.h"

/* In the order of --help. */
static const EspCommand *const commands[] = {
    &esp_command_evolve, &esp_command_run,     &esp_command_score,     &esp_command_explain,
    &esp_command_apply,  &esp_command_convert, &esp_command_operators, &esp_command_devices,
    &esp_command_demo,   &esp_command_bench,
};

static char *make_help(void) {
  GString *help = g_string_new(_("Usage: espalier-cli COMMAND [OPTION…] [ARGUMENT…]\n\n"
                                 "Evolve image pipelines from masks, and run them.\n\n"
                                 "Commands:\n"));
  for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
    g_string_append_printf(help, "  %-11s %s\n", commands[i]->name, _(commands[i]->summary));
  g_string_append(help, _("\nEvery command takes --device gpu|cpu|N, --json and --help.\n"
                          "“espalier-cli --version” prints the version.\n\n"
                          "To try it out:\n"
                          "  espalier-cli demo lawn\n"
                          "  espalier-cli evolve lawn/images lawn/masks -o weeds.espalier\n"
                          "  espalier-cli run weeds.espalier lawn/images -o results\n"));
  return g_string_free(help, FALSE);
}

static const EspCommand *find_command(const char *name) {
  const char *names[G_N_ELEMENTS(commands) + 1] = {0};
  for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
    if (g_str_equal(commands[i]->name, name))
      return commands[i];
    names[i] = commands[i]->name;
  }
  g_autofree char *shown = g_filename_display_name(name);
  const char *nearest = esp_text_nearest(name, names);
  if (nearest != NULL)
    g_printerr(_("espalier-cli: There is no command “%s”. Did you mean “%s”?\n"), shown, nearest);
  else
    g_printerr(_("espalier-cli: There is no command “%s”. See “espalier-cli --help”.\n"), shown);
  return NULL;
}

/* The index of the command's name, which the options that all commands take may precede. */
static int locate_command(int argc, char **argv) {
  int index = 1;
  while (index < argc &&
         (g_str_equal(argv[index], "--json") || g_str_has_prefix(argv[index], "--device")))
    index += g_str_equal(argv[index], "--device") ? 2 : 1;
  return index;
}

static int dispatch(int argc, char **argv) {
  const int index = locate_command(argc, argv);
  g_autofree char *help = make_help();
  if (index >= argc) {
    g_printerr("%s", help);
    return 2;
  }
  if (g_str_equal(argv[index], "--version")) {
    g_print("espalier-cli %s\n", ESP_VERSION);
    return 0;
  }
  const gboolean wants_help =
      g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[index]);
  if (wants_help && index + 1 == argc) {
    g_print("%s", help);
    return 0;
  }
  const EspCommand *command = find_command(argv[wants_help ? index + 1 : index]);
  if (command == NULL)
    return 2;

  g_autoptr(GPtrArray) rest = g_ptr_array_new_null_terminated(argc, NULL, TRUE);
  for (int i = 0; i < argc; i++)
    if (i != index)
      g_ptr_array_add(rest, argv[i]);
  if (wants_help)
    g_ptr_array_add(rest, (gpointer) "--help");
  return esp_command_main(command, (int)rest->len, (char **)rest->pdata);
}

int main(int argc, char **argv) {
  esp_text_init();
  /* A limit on the size of files then gives an error, as a full disk does. */
  signal(SIGXFSZ, SIG_IGN);
  const int status = dispatch(argc, argv);
  if (fflush(stdout) != 0 || ferror(stdout)) {
    g_printerr(_("espalier-cli: Cannot write to the standard output: %s\n"), g_strerror(errno));
    return 1;
  }
  return status;
}
