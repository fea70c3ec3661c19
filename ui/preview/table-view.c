#include "preview/table-view.h"

#include <glib/gi18n.h>

#include "widgets.h"

#define CELL_CHARACTERS 7

/* The rows of a table as a list, whose items are made only when they are asked for. */
#define ESP_TYPE_TABLE_ROWS (esp_table_rows_get_type())
G_DECLARE_FINAL_TYPE(EspTableRows, esp_table_rows, ESP, TABLE_ROWS, GObject)

struct _EspTableRows {
  GObject parent_instance;
  EspTable *table;
};

static GType get_item_type(GListModel *model) {
  return G_TYPE_OBJECT;
}

static guint get_n_items(GListModel *model) {
  return ESP_TABLE_ROWS(model)->table->row_count;
}

static gpointer get_item(GListModel *model, guint position) {
  EspTable *table = ESP_TABLE_ROWS(model)->table;
  if (position >= table->row_count)
    return NULL;
  GObject *item = g_object_new(G_TYPE_OBJECT, NULL);
  g_object_set_data_full(item, "table", esp_table_ref(table), (GDestroyNotify)esp_table_unref);
  g_object_set_data(item, "cells", esp_table_row(table, position));
  return item;
}

static void list_model_init(GListModelInterface *interface) {
  interface->get_item_type = get_item_type;
  interface->get_n_items = get_n_items;
  interface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(EspTableRows, esp_table_rows, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, list_model_init))

static void esp_table_rows_finalize(GObject *object) {
  esp_table_unref(ESP_TABLE_ROWS(object)->table);
  G_OBJECT_CLASS(esp_table_rows_parent_class)->finalize(object);
}

static void esp_table_rows_class_init(EspTableRowsClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_table_rows_finalize;
}

static void esp_table_rows_init(EspTableRows *self) {
}

struct _EspTableView {
  AdwBin parent_instance;
  GtkColumnView *view;
  GtkSortListModel *sorted; /* the view keeps it */
  const EspColumn *columns; /* that the view has */
};

G_DEFINE_FINAL_TYPE(EspTableView, esp_table_view, ADW_TYPE_BIN)

static double read_cell(gconstpointer row, gpointer column) {
  const double *cells = g_object_get_data(G_OBJECT((gpointer)row), "cells");
  return cells[GPOINTER_TO_UINT(column)];
}

static int compare_cells(gconstpointer a, gconstpointer b, gpointer column) {
  return (read_cell(a, column) > read_cell(b, column)) -
         (read_cell(a, column) < read_cell(b, column));
}

static void on_setup(GtkListItemFactory *factory, GtkListItem *item) {
  gtk_list_item_set_child(
      item, g_object_new(GTK_TYPE_INSCRIPTION, "xalign", 1.0, "min-chars", CELL_CHARACTERS, NULL));
}

static void on_bind(GtkListItemFactory *factory, GtkListItem *item, gpointer column) {
  GObject *row = gtk_list_item_get_item(item);
  const EspTable *table = g_object_get_data(row, "table");
  g_autofree char *text = g_strdup_printf(
      table->columns[GPOINTER_TO_UINT(column)].whole ? "%.0f" : "%.5g", read_cell(row, column));
  gtk_inscription_set_text(GTK_INSCRIPTION(gtk_list_item_get_child(item)), text);
}

static void make_columns(EspTableView *self, const EspTable *table) {
  GListModel *columns = gtk_column_view_get_columns(self->view);
  gtk_sort_list_model_set_model(self->sorted, NULL);
  while (g_list_model_get_n_items(columns) > 0) {
    g_autoptr(GtkColumnViewColumn) column = g_list_model_get_item(columns, 0);
    gtk_column_view_remove_column(self->view, column);
  }
  for (guint i = 0; i < table->column_count; i++) {
    GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
    g_signal_connect(factory, "setup", G_CALLBACK(on_setup), NULL);
    g_signal_connect(factory, "bind", G_CALLBACK(on_bind), GUINT_TO_POINTER(i));
    g_autoptr(GtkColumnViewColumn) column =
        gtk_column_view_column_new(esp_table_get_label(table, i), factory);
    g_autoptr(GtkSorter) sorter =
        GTK_SORTER(gtk_custom_sorter_new(compare_cells, GUINT_TO_POINTER(i), NULL));
    gtk_column_view_column_set_sorter(column, sorter);
    gtk_column_view_column_set_expand(column, TRUE);
    gtk_column_view_append_column(self->view, column);
  }
  self->columns = table->columns;
}

static gboolean are_equal(const EspTable *a, const EspTable *b) {
  return a == b ||
         (a->columns == b->columns && a->row_count == b->row_count &&
          (a->row_count == 0 ||
           memcmp(a->cells, b->cells, sizeof(double) * a->row_count * a->column_count) == 0));
}

void esp_table_view_set_table(EspTableView *self, EspTable *table) {
  gtk_widget_set_visible(GTK_WIDGET(self), table != NULL);
  GListModel *shown = gtk_sort_list_model_get_model(self->sorted);
  if (table == NULL || (shown != NULL && are_equal(ESP_TABLE_ROWS(shown)->table, table)))
    return;
  if (table->columns != self->columns)
    make_columns(self, table);
  g_autoptr(EspTableRows) rows = g_object_new(ESP_TYPE_TABLE_ROWS, NULL);
  rows->table = esp_table_ref(table);
  gtk_sort_list_model_set_model(self->sorted, G_LIST_MODEL(rows));
}

static void esp_table_view_class_init(EspTableViewClass *klass) {
}

static void esp_table_view_init(EspTableView *self) {
  self->view = GTK_COLUMN_VIEW(gtk_column_view_new(NULL));
  self->sorted =
      gtk_sort_list_model_new(NULL, g_object_ref(gtk_column_view_get_sorter(self->view)));
  gtk_sort_list_model_set_incremental(self->sorted, TRUE);
  g_autoptr(GtkSelectionModel) model =
      GTK_SELECTION_MODEL(gtk_no_selection_new(G_LIST_MODEL(self->sorted)));
  gtk_column_view_set_model(self->view, model);
  gtk_column_view_set_show_column_separators(self->view, TRUE);
  gtk_widget_add_css_class(GTK_WIDGET(self->view), "data-table");
  gtk_widget_add_css_class(GTK_WIDGET(self->view), "numeric");
  esp_widget_set_accessible_name(self->view, _("Table"));
  adw_bin_set_child(ADW_BIN(self),
                    g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->view, NULL));
}
