#include "help/markdown.h"

#include <string.h>

#define FENCE "```"
#define WIDE_CELL 24 /* characters; narrower cells are not wrapped */

typedef struct {
  GtkBox *box;
  GCallback on_link;
  gpointer data;
} Page;

static char *replace(const char *text, const char *pattern, const char *replacement) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
  return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}

/* The rules work on escaped text. The first keeps the others out of code. */
static char *to_markup(const char *text) {
  static const char *const rules[][2] = {
      {"\\*(?=[^`]*`(?:[^`]*`[^`]*`)*[^`]*$)", "&#42;"},
      {"`([^`]+)`", "<tt>\\1</tt>"},
      {"&lt;kbd&gt;(.+?)&lt;/kbd&gt;", "<b>\\1</b>"},
      {"\\*\\*([^*]+)\\*\\*", "<b>\\1</b>"},
      {"\\*([^*<> ][^*<>]*)\\*", "<i>\\1</i>"},
      {"\\[([^][]+)\\]\\(([a-z0-9-]*(?:\\.md)?(?:#[^) ]+)?)\\)", "<a href=\"\\2\">\\1</a>"},
      {"\\[([^][]+)\\]\\([^) ]+\\)", "\\1"},
      {"\\\\\\|", "|"},
  };
  static GRegex *patterns[G_N_ELEMENTS(rules)];
  char *markup = g_markup_escape_text(text, -1);
  for (gsize i = 0; i < G_N_ELEMENTS(rules); i++) {
    if (patterns[i] == NULL)
      patterns[i] = g_regex_new(rules[i][0], 0, 0, NULL);
    g_autofree char *before = markup;
    markup = g_regex_replace(patterns[i], before, -1, 0, rules[i][1], 0, NULL);
  }
  return markup;
}

static GtkWidget *make_label(const Page *page, const char *text, GtkAccessibleRole role) {
  g_autofree char *markup = to_markup(text);
  GtkWidget *label =
      g_object_new(GTK_TYPE_LABEL, "accessible-role", role, "wrap", TRUE, "wrap-mode",
                   PANGO_WRAP_WORD_CHAR, "xalign", 0.0, "yalign", 0.0, NULL);
  gtk_label_set_markup(GTK_LABEL(label), markup);
  g_signal_connect_swapped(label, "activate-link", page->on_link, page->data);
  return label;
}

static gboolean is_fence(const char *line) {
  return g_str_has_prefix(line + strspn(line, " "), FENCE);
}

/* Each of these takes the lines from `line` on that belong to it, and returns the next. */

static char **add_heading(const Page *page, char **line) {
  const gsize level = strspn(*line, "#");
  const char *text = g_strchug(*line + level);
  GtkWidget *label = make_label(page, text, GTK_ACCESSIBLE_ROLE_HEADING);
  g_autofree char *lower = g_utf8_strdown(text, -1);
  g_autofree char *anchor = replace(lower, "[^\\w -]", "");
  gtk_widget_set_name(label, g_strdelimit(anchor, " ", '-'));
  gtk_widget_add_css_class(label, level == 1 ? "title-1" : level == 2 ? "title-3" : "heading");
  gtk_widget_set_margin_top(label, 12);
  gtk_box_append(page->box, label);
  return line + 1;
}

static char **add_code(const Page *page, char **line) {
  g_autoptr(GString) code = g_string_new(NULL);
  for (line++; *line != NULL && !is_fence(*line); line++)
    g_string_append_printf(code, "%s%s", code->len > 0 ? "\n" : "", *line);
  GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", code->str, "selectable", TRUE, "wrap",
                                  TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "xalign", 0.0, NULL);
  gtk_widget_add_css_class(label, "monospace");
  gtk_widget_add_css_class(label, "code");
  gtk_box_append(page->box, label);
  return *line != NULL ? line + 1 : line;
}

static char **add_table(const Page *page, char **line) {
  GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "row-spacing", 6, "column-spacing", 18, NULL);
  for (int row = 0; *line != NULL && **line == '|'; line++, row++) {
    if (row == 1)
      continue;
    g_auto(GStrv) cells = g_regex_split_simple("(?<!\\\\)\\|", *line + 1, 0, 0);
    for (int column = 0; cells[column] != NULL && cells[column + 1] != NULL; column++) {
      GtkWidget *cell = make_label(page, g_strstrip(cells[column]), GTK_ACCESSIBLE_ROLE_LABEL);
      const glong length = g_utf8_strlen(gtk_label_get_text(GTK_LABEL(cell)), -1);
      gtk_label_set_width_chars(GTK_LABEL(cell), (int)MIN(length, WIDE_CELL) / 2);
      if (row == 0)
        gtk_widget_add_css_class(cell, "heading");
      gtk_grid_attach(grid, cell, column, row, 1, 1);
    }
  }
  gtk_box_append(page->box, GTK_WIDGET(grid));
  return line;
}

/* The length of the bullet or number that `line` starts with, or 0. */
static gsize measure_bullet(const char *line) {
  const gsize digits = strspn(line, "0123456789");
  if (digits > 0 && g_str_has_prefix(line + digits, ". "))
    return digits + 1;
  return g_str_has_prefix(line, "- ") ? 1 : 0;
}

static char **add_paragraph(const Page *page, char **line) {
  const gsize bullet = measure_bullet(*line);
  g_autofree char *mark = bullet > 1 ? g_strndup(*line, bullet) : g_strdup("•");
  g_autoptr(GString) text = g_string_new(g_strchug(*line + bullet));
  for (line++; *line != NULL && **line != '\0' && measure_bullet(*line) == 0 && !is_fence(*line);
       line++)
    g_string_append_printf(text, " %s", g_strchug(*line));
  GtkBox *row = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 8));
  if (bullet > 0)
    gtk_box_append(row, g_object_new(GTK_TYPE_LABEL, "label", mark, "yalign", 0.0, NULL));
  GtkWidget *label = make_label(page, text->str, GTK_ACCESSIBLE_ROLE_LABEL);
  gtk_widget_set_hexpand(label, TRUE);
  gtk_box_append(row, label);
  gtk_box_append(page->box, GTK_WIDGET(row));
  return line;
}

void esp_markdown_append(GtkBox *box, const char *text, GCallback on_link, gpointer data) {
  const Page page = {box, on_link, data};
  g_autofree char *shown = replace(text, "(?s)<!--.*?-->|!\\[[^]]*\\]\\([^)]*\\)", "");
  g_auto(GStrv) lines = g_strsplit(shown, "\n", -1);
  for (char **line = lines; *line != NULL;) {
    if (**line == '\0')
      line++;
    else if (**line == '#')
      line = add_heading(&page, line);
    else if (**line == '|')
      line = add_table(&page, line);
    else if (is_fence(*line))
      line = add_code(&page, line);
    else
      line = add_paragraph(&page, line);
  }
}
