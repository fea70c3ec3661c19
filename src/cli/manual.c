#include "cli/manual.h"

#include "cli/shared-options.h"
#include "config.h"

static const char opening[] =
    ".TH ESPALIER\\-CLI 1 \"\" \"Espalier " ESP_VERSION "\" \"User Commands\"\n"
    ".nh\n.ad l\n"
    ".SH NAME\n"
    "espalier\\-cli \\- evolve image pipelines from masks, and run them\n"
    ".SH SYNOPSIS\n"
    ".B espalier\\-cli\n.I COMMAND\n.RI [ OPTION ...]\n.RI [ ARGUMENT ...]\n"
    ".SH DESCRIPTION\n"
    "The command line of Espalier computes with OpenCL and needs no display.\n"
    "Results go to the standard output, and messages and progress to the standard error.\n"
    ".SH OPTIONS\n"
    ".TP\n.B \\-\\-version\nIn place of a command: print the version\n"
    ".PP\nEvery command takes these:\n"
    ".TP\n.BR \\-h \", \" \\-\\-help\nShow the command's options\n";

static const char ending[] =
    ".SH EXIT STATUS\n"
    ".TP\n.B 0\nSuccess.\n"
    ".TP\n.B 1\nA failure, such as a missing or faulty file.\n"
    ".TP\n.B 2\nA wrong call, such as an unknown option or a missing argument.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B ESPALIER_DEVICE\nThe default of\n.BR \\-\\-device .\n"
    ".TP\n.B ESPALIER_TILE_MEMORY\n"
    "The MiB on the device beyond which an image is computed in tiles.\n"
    ".SH FILES\n"
    ".TP\n.I \\(ti/.cache/espalier/kernels\nBuilt kernels, which may be deleted at any time.\n"
    ".SH SEE ALSO\n"
    ".BR espalier (1)\n";

/* Roff would turn the ASCII signs of a command into typographic ones, which a shell refuses. */
static void append_text(GString *page, const char *text) {
  for (const char *at = text; *at != '\0'; at = g_utf8_next_char(at)) {
    const gunichar letter = g_utf8_get_char(at);
    if (letter == '-')
      g_string_append(page, "\\-");
    else if (letter == '\'')
      g_string_append(page, "\\(aq");
    else if (letter == '\\')
      g_string_append(page, "\\e");
    else if (letter > 127)
      g_string_append_printf(page, "\\[u%04X]", letter);
    else
      g_string_append_c(page, (char)letter);
  }
}

/* A line that starts with a full stop would be a request. */
static void append_line(GString *page, const char *text) {
  if (*text == '.')
    g_string_append(page, "\\&");
  append_text(page, text);
  g_string_append_c(page, '\n');
}

static void append_options(GString *page, const GOptionEntry *options) {
  for (const GOptionEntry *entry = options; entry != NULL && entry->long_name != NULL; entry++) {
    if (entry->flags & G_OPTION_FLAG_HIDDEN)
      continue;
    g_string_append(page, ".TP\n\\fB");
    if (entry->short_name != 0)
      g_string_append_printf(page, "\\-%c\\fR, \\fB", entry->short_name);
    g_string_append(page, "\\-\\-");
    append_text(page, entry->long_name);
    if (entry->arg_description != NULL) {
      g_string_append(page, " \\fI");
      append_text(page, entry->arg_description);
    }
    g_string_append(page, "\\fR\n");
    append_line(page, entry->description);
  }
}

/* Indented lines are examples and tables, which keep their shape. The rest is filled. */
static void append_details(GString *page, const char *details) {
  g_auto(GStrv) lines = g_strsplit(details, "\n", -1);
  gboolean starts_paragraph = TRUE;
  for (char **line = lines; *line != NULL; line++) {
    if (**line == '\0') {
      starts_paragraph = TRUE;
      continue;
    }
    if (starts_paragraph)
      g_string_append(page, ".PP\n");
    starts_paragraph = FALSE;
    const gboolean keeps_shape = **line == ' ';
    g_string_append(page, keeps_shape ? ".EX\n" : "");
    append_line(page, *line);
    g_string_append(page, keeps_shape ? ".EE\n" : "");
  }
}

static void append_command(GString *page, const EspCommand *command) {
  g_autofree char *summary = g_strconcat(command->summary, ".", NULL);
  g_string_append(page, ".SS\nespalier\\-cli ");
  append_text(page, command->name);
  if (command->usage != NULL) {
    g_string_append(page, " \\fR");
    append_text(page, command->usage);
  }
  g_string_append_c(page, '\n');
  append_line(page, summary);
  append_options(page, command->options);
  if (command->details != NULL)
    append_details(page, command->details);
}

void esp_cli_print_manual(const EspCommand *const *commands, gsize count) {
  const GOptionEntry shared[] = {ESP_CLI_DEVICE(NULL), ESP_CLI_JSON(NULL), G_OPTION_ENTRY_NULL};
  g_autoptr(GString) page = g_string_new(opening);
  append_options(page, shared);
  g_string_append(page, ".SH COMMANDS\n");
  for (gsize i = 0; i < count; i++)
    append_command(page, commands[i]);
  g_print("%s%s", page->str, ending);
}
