#include "canvas/palette.h"

#include <glib/gi18n.h>

#include "ops/catalog.h"
#include "widgets.h"

/* How well an operator matches the search; the best first. */
typedef enum {
  MATCH_EXACT,
  MATCH_NAME,
  MATCH_DESCRIPTION,
  MATCH_NONE,
} Match;

struct _EspPalette {
  GtkPopover parent_instance;
  GtkEditable *search;
  GtkScrolledWindow *scroller;
  GtkListBox *list;
  GtkWidget *scope;
  EspPaletteFilter filter;
  gpointer filter_data;
  gboolean searching;
  int measured; /* rows so far */
  guint measuring;
};

G_DEFINE_FINAL_TYPE(EspPalette, esp_palette, GTK_TYPE_POPOVER)

static guint chosen_signal;

/* What a row stands for. Rows are made once, and a search only sorts and hides them. */
typedef struct {
  const EspOperator *op;
  int order; /* in the catalog */
  Match match;
} Entry;

static Entry *entry_of(GtkListBoxRow *row) {
  return g_object_get_data(G_OBJECT(row), "entry");
}

static Match match(const EspOperator *op, const char *query) {
  g_autofree char *typed = g_utf8_casefold(query, -1);
  g_autofree char *label = g_utf8_casefold(_(op->label), -1);
  if (*typed == '\0' || g_str_equal(typed, label) || g_str_equal(typed, op->id))
    return MATCH_EXACT;
  if (g_str_match_string(query, label, TRUE) || g_str_match_string(query, op->id, TRUE))
    return MATCH_NAME;
  g_autofree char *all = g_strjoin(" ", label, esp_category_label(op->category), _(op->help), NULL);
  return g_str_match_string(query, all, TRUE) ? MATCH_DESCRIPTION : MATCH_NONE;
}

static GtkWidget *new_label(const char *text, const char *style) {
  GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0f, "ellipsize",
                                  PANGO_ELLIPSIZE_END, "max-width-chars", 1, NULL);
  gtk_widget_add_css_class(label, style);
  return label;
}

static GtkWidget *new_row(Entry *entry) {
  const EspOperator *op = entry->op;
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
  gtk_box_append(GTK_BOX(box), new_label(_(op->label), "body"));
  gtk_box_append(GTK_BOX(box), new_label(_(op->help), "help"));
  GtkWidget *row =
      g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", box, "tooltip-text", _(op->help), NULL);
  g_object_set_data_full(G_OBJECT(row), "entry", entry, g_free);
  esp_widget_set_accessible_name(row, _(op->label));
  return row;
}

static gboolean is_listed(GtkListBoxRow *row, gpointer user_data) {
  return entry_of(row)->match != MATCH_NONE;
}

static int compare_rows(GtkListBoxRow *first, GtkListBoxRow *second, gpointer user_data) {
  const Entry *a = entry_of(first);
  const Entry *b = entry_of(second);
  return a->match != b->match ? (int)a->match - (int)b->match : a->order - b->order;
}

/* The whole list has a heading for each category; the results of a search have none. */
static void update_header(GtkListBoxRow *row, GtkListBoxRow *before, gpointer user_data) {
  const EspPalette *self = user_data;
  const EspCategory category = entry_of(row)->op->category;
  const gboolean first = before == NULL || entry_of(before)->op->category != category;
  gtk_list_box_row_set_header(
      row, first && !self->searching ? new_label(esp_category_label(category), "heading") : NULL);
}

static void on_search_changed(EspPalette *self) {
  g_autofree char *query = g_strstrip(g_strdup(gtk_editable_get_text(self->search)));
  gboolean narrowed = FALSE;
  self->searching = *query != '\0';
  GtkListBoxRow *row = NULL;
  for (int i = 0; (row = gtk_list_box_get_row_at_index(self->list, i)) != NULL; i++) {
    Entry *entry = entry_of(row);
    const gboolean fits = self->filter(entry->op, self->filter_data);
    entry->match = fits ? match(entry->op, query) : MATCH_NONE;
    narrowed |= !fits;
  }
  gtk_widget_set_visible(self->scope, narrowed);
  gtk_list_box_invalidate_sort(self->list);
  gtk_list_box_invalidate_filter(self->list);
  row = gtk_list_box_get_row_at_index(self->list, 0);
  gtk_list_box_select_row(self->list, self->searching && is_listed(row, NULL) ? row : NULL);
  gtk_adjustment_set_value(gtk_scrolled_window_get_vadjustment(self->scroller), 0);
}

void esp_palette_set_filter(EspPalette *self, EspPaletteFilter filter, gpointer data) {
  self->filter = filter;
  self->filter_data = data;
}

static void choose(EspPalette *self, GtkListBoxRow *row) {
  const EspOperator *op = entry_of(row)->op;
  gtk_popover_popdown(GTK_POPOVER(self));
  g_signal_emit(self, chosen_signal, 0, op);
}

static void on_search_activate(EspPalette *self) {
  GtkListBoxRow *row = gtk_list_box_get_selected_row(self->list);
  if (row != NULL)
    choose(self, row);
}

static void on_show(EspPalette *self) {
  gtk_editable_set_text(self->search, "");
  on_search_changed(self);
  gtk_widget_grab_focus(GTK_WIDGET(self->search));
}

/* Setting the text of all rows at the first showing would hold up the window. */
static gboolean measure_next_row(gpointer user_data) {
  EspPalette *self = user_data;
  GtkListBoxRow *row = gtk_list_box_get_row_at_index(self->list, self->measured++);
  if (row != NULL)
    gtk_widget_measure(GTK_WIDGET(row), GTK_ORIENTATION_VERTICAL, -1, NULL, NULL, NULL, NULL);
  else
    self->measuring = 0;
  return row != NULL;
}

static void esp_palette_dispose(GObject *object) {
  g_clear_handle_id(&ESP_PALETTE(object)->measuring, g_source_remove);
  G_OBJECT_CLASS(esp_palette_parent_class)->dispose(object);
}

static void esp_palette_class_init(EspPaletteClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = esp_palette_dispose;
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("canvas/palette.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspPalette, search);
  gtk_widget_class_bind_template_child(widget_class, EspPalette, scroller);
  gtk_widget_class_bind_template_child(widget_class, EspPalette, list);
  gtk_widget_class_bind_template_child(widget_class, EspPalette, scope);
  gtk_widget_class_bind_template_callback(widget_class, on_show);
  gtk_widget_class_bind_template_callback(widget_class, on_search_changed);
  gtk_widget_class_bind_template_callback(widget_class, on_search_activate);
  gtk_widget_class_bind_template_callback(widget_class, choose);
  gtk_widget_class_bind_template_callback(widget_class, gtk_popover_popdown);
  chosen_signal = g_signal_new("chosen", ESP_TYPE_PALETTE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void esp_palette_init(EspPalette *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  for (EspCatalog op = esp_operators(); *op != NULL; op++) {
    const Entry entry = {*op, (int)(op - esp_operators())};
    gtk_list_box_append(self->list, new_row(g_memdup2(&entry, sizeof entry)));
  }
  self->measuring = g_idle_add_full(G_PRIORITY_LOW, measure_next_row, self, NULL);
  gtk_list_box_set_sort_func(self->list, compare_rows, NULL, NULL);
  gtk_list_box_set_filter_func(self->list, is_listed, NULL, NULL);
  gtk_list_box_set_header_func(self->list, update_header, self, NULL);
  gtk_search_entry_set_key_capture_widget(GTK_SEARCH_ENTRY(self->search), GTK_WIDGET(self->list));
}
