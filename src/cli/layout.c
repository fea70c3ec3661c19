#include "cli/layout.h"

#include "text.h"

#define TERMINAL_COLUMNS 80
#define MARKDOWN_COLUMNS 100

static void print_wrapped(const char *text, int indent, gboolean markdown) {
  const int columns = markdown ? MARKDOWN_COLUMNS : TERMINAL_COLUMNS;
  g_auto(GStrv) words = g_strsplit(text, " ", -1);
  int used = 0;
  for (GStrv word = words; *word != NULL; word++) {
    const int width = esp_text_width(*word);
    /* In Markdown, a line that starts with a sign or a number may become a list or a quotation. */
    const gboolean may_start =
        !markdown || g_unichar_isalpha(g_utf8_get_char(*word)) || **word == '`';
    if (used > 0 && used + 1 + width > columns && may_start) {
      g_print("\n");
      used = 0;
    }
    const int gap = used == 0 ? indent : 1;
    g_print("%*s%s", gap, "", *word);
    used += gap + width;
  }
  g_print("\n");
}

void esp_layout_print_paragraph(const char *text, int indent) {
  print_wrapped(text, indent, FALSE);
}

void esp_layout_print_markdown(const char *text) {
  print_wrapped(text, 0, TRUE);
}

/* With its colon and the spaces after that. A line without a colon has an empty one. */
static char *copy_label(const char *line) {
  const char *colon = strchr(line, ':');
  return g_strndup(line, colon != NULL ? colon + 1 + strspn(colon + 1, " ") - line : 0);
}

void esp_layout_print_fields(const char *lines) {
  g_auto(GStrv) fields = g_strsplit(lines, "\n", -1);
  int column = 0;
  for (GStrv field = fields; *field != NULL; field++) {
    g_autofree char *label = copy_label(*field);
    column = MAX(column, esp_text_width(label));
  }
  for (GStrv field = fields; *field != NULL; field++) {
    g_autofree char *label = copy_label(*field);
    const int padding = *label != '\0' ? column - esp_text_width(label) : 0;
    g_print("%s%*s%s%s", label, padding, "", *field + strlen(label), field[1] != NULL ? "\n" : "");
  }
}
