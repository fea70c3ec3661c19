#include "profile/profile-table.h"

#include <glib/gi18n.h>
#include <math.h>

#include "widgets.h"

struct _EspProfileTable {
  AdwBin parent_instance;
  GtkColumnView *view;
  GListStore *rows; /* of objects with an EspProfileRow as "row", and any "node" */
  GtkSingleSelection *selection;
};

G_DEFINE_FINAL_TYPE(EspProfileTable, esp_profile_table, ADW_TYPE_BIN)

static guint node_chosen_signal;

static const EspProfileRow *get_row(gconstpointer object) {
  return g_object_get_data(G_OBJECT((gpointer)object), "row");
}

static const EspProfileRow *get_shown_row(GtkListItem *item) {
  g_autoptr(GObject) object = gtk_tree_list_row_get_item(gtk_list_item_get_item(item));
  return get_row(object);
}

static void append_row(GListStore *store, const EspProfileRow *row, const char *node) {
  g_autoptr(GObject) object = g_object_new(G_TYPE_OBJECT, NULL);
  g_object_set_data(object, "row", (gpointer)row);
  g_object_set_data(object, "node", (gpointer)node);
  g_list_store_append(store, object);
}

static GListModel *list_kernels(gpointer object, gpointer unused) {
  const EspProfileRow *row = get_row(object);
  if (row->kernels->len == 0)
    return NULL;
  GListStore *kernels = g_list_store_new(G_TYPE_OBJECT);
  for (guint i = 0; i < row->kernels->len; i++)
    append_row(kernels, row->kernels->pdata[i], row->name);
  return G_LIST_MODEL(kernels);
}

void esp_profile_table_show(EspProfileTable *self, const EspProfile *profile) {
  g_list_store_remove_all(self->rows);
  for (guint i = 0; profile != NULL && i < profile->rows->len; i++) {
    const EspProfileRow *row = profile->rows->pdata[i];
    append_row(self->rows, row, row->op != NULL ? row->name : NULL);
  }
}

static void on_selected(EspProfileTable *self) {
  GtkTreeListRow *selected = gtk_single_selection_get_selected_item(self->selection);
  g_autoptr(GObject) object = selected != NULL ? gtk_tree_list_row_get_item(selected) : NULL;
  if (object != NULL && g_object_get_data(object, "node") != NULL)
    g_signal_emit(self, node_chosen_signal, 0, g_object_get_data(object, "node"));
}

static void set_up_name(GtkListItemFactory *factory, GtkListItem *item) {
  GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END,
                                  "width-chars", 10, "max-width-chars", 24, NULL);
  gtk_list_item_set_child(item, g_object_new(GTK_TYPE_TREE_EXPANDER, "child", label, NULL));
}

static void bind_name(GtkListItemFactory *factory, GtkListItem *item) {
  const EspProfileRow *row = get_shown_row(item);
  GtkTreeExpander *expander = GTK_TREE_EXPANDER(gtk_list_item_get_child(item));
  GtkWidget *label = gtk_tree_expander_get_child(expander);
  g_autofree char *tooltip = row->op != NULL
                                 ? g_strdup_printf(_("The node “%s” (%s)"), row->name, row->op)
                                 : g_strdup_printf(_("The kernel “%s”"), row->name);
  gtk_tree_expander_set_list_row(expander, gtk_list_item_get_item(item));
  gtk_label_set_text(GTK_LABEL(label), row->name);
  gtk_widget_set_tooltip_text(label, tooltip);
  esp_widget_set_class(label, "dim-label", row->op == NULL);
}

static void explain(GtkWidget *widget, EspMeasure measure) {
  const EspMeasureInfo *info = &esp_measures[measure];
  g_autofree char *text =
      g_strdup_printf(info->estimated ? _("%s. Estimated.") : _("%s. Measured."), _(info->help));
  gtk_widget_set_tooltip_text(widget, text);
}

static void set_up_figure(GtkListItemFactory *factory, GtkListItem *item, gpointer data) {
  const EspMeasure measure = GPOINTER_TO_UINT(data);
  const gboolean barred = measure == ESP_MEASURE_SHARE || measure == ESP_MEASURE_BANDWIDTH;
  GtkWidget *cell = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);
  if (barred) {
    GtkWidget *bar = g_object_new(GTK_TYPE_PROGRESS_BAR, "valign", GTK_ALIGN_CENTER, NULL);
    esp_widget_set_accessible_name(bar, _(esp_measures[measure].label));
    gtk_box_append(GTK_BOX(cell), bar);
  }
  gtk_box_append(GTK_BOX(cell), g_object_new(GTK_TYPE_LABEL, "xalign", 1.0, "hexpand", TRUE, NULL));
  explain(cell, measure);
  gtk_list_item_set_child(item, cell);
}

static void bind_figure(GtkListItemFactory *factory, GtkListItem *item, gpointer data) {
  const double figure = get_shown_row(item)->figures[GPOINTER_TO_UINT(data)];
  g_autofree char *text = esp_measure_format(GPOINTER_TO_UINT(data), figure);
  GtkWidget *cell = gtk_list_item_get_child(item);
  gtk_label_set_text(GTK_LABEL(gtk_widget_get_last_child(cell)), text);
  GtkWidget *bar = gtk_widget_get_first_child(cell);
  if (GTK_IS_PROGRESS_BAR(bar))
    gtk_progress_bar_set_fraction(GTK_PROGRESS_BAR(bar), fmin(fmax(figure, 0), 1));
}

static int compare_names(gconstpointer a, gconstpointer b, gpointer unused) {
  const int order = g_utf8_collate(get_row(a)->name, get_row(b)->name);
  return (order > 0) - (order < 0);
}

/* An unknown figure is the least. */
static int compare_figures(gconstpointer a, gconstpointer b, gpointer measure) {
  const double first = fmax(get_row(a)->figures[GPOINTER_TO_UINT(measure)], -1);
  const double second = fmax(get_row(b)->figures[GPOINTER_TO_UINT(measure)], -1);
  return (first > second) - (first < second);
}

/* The view keeps the column. */
static GtkColumnViewColumn *add_column(EspProfileTable *self, const char *title, GCallback set_up,
                                       GCallback bind, GCompareDataFunc compare, gpointer data) {
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
  g_signal_connect(factory, "setup", set_up, data);
  g_signal_connect(factory, "bind", bind, data);
  g_autoptr(GtkColumnViewColumn) column = gtk_column_view_column_new(title, factory);
  g_autoptr(GtkSorter) sorter = GTK_SORTER(gtk_custom_sorter_new(compare, data, NULL));
  gtk_column_view_column_set_sorter(column, sorter);
  gtk_column_view_append_column(self->view, column);
  return column;
}

static void add_columns(EspProfileTable *self) {
  gtk_column_view_column_set_expand(add_column(self, _("Node or Kernel"), G_CALLBACK(set_up_name),
                                               G_CALLBACK(bind_name), compare_names, NULL),
                                    TRUE);
  for (EspMeasure measure = 0; measure < ESP_MEASURES; measure++) {
    g_autofree char *title = g_strconcat(esp_measures[measure].estimated ? "~" : "",
                                         _(esp_measures[measure].label), NULL);
    GtkColumnViewColumn *column =
        add_column(self, title, G_CALLBACK(set_up_figure), G_CALLBACK(bind_figure), compare_figures,
                   GUINT_TO_POINTER(measure));
    /* A column has no tooltip of its own, but its title is a widget in the view's header. */
    explain(gtk_widget_get_last_child(gtk_widget_get_first_child(GTK_WIDGET(self->view))), measure);
    if (measure == ESP_MEASURE_SECONDS)
      gtk_column_view_sort_by_column(self->view, column, GTK_SORT_DESCENDING);
  }
}

static void esp_profile_table_class_init(EspProfileTableClass *klass) {
  node_chosen_signal = g_signal_new("node-chosen", ESP_TYPE_PROFILE_TABLE, G_SIGNAL_RUN_LAST, 0,
                                    NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

/* The view keeps the models. */
static void esp_profile_table_init(EspProfileTable *self) {
  self->view = GTK_COLUMN_VIEW(gtk_column_view_new(NULL));
  self->rows = g_list_store_new(G_TYPE_OBJECT);
  GtkTreeListModel *tree =
      gtk_tree_list_model_new(G_LIST_MODEL(self->rows), FALSE, FALSE, list_kernels, NULL, NULL);
  GtkTreeListRowSorter *sorter =
      gtk_tree_list_row_sorter_new(g_object_ref(gtk_column_view_get_sorter(self->view)));
  g_autoptr(GtkSingleSelection) selection = self->selection = gtk_single_selection_new(
      G_LIST_MODEL(gtk_sort_list_model_new(G_LIST_MODEL(tree), GTK_SORTER(sorter))));
  gtk_single_selection_set_autoselect(selection, FALSE);
  g_signal_connect_object(selection, "notify::selected-item", G_CALLBACK(on_selected), self,
                          G_CONNECT_SWAPPED);
  gtk_column_view_set_model(self->view, GTK_SELECTION_MODEL(selection));
  gtk_column_view_set_reorderable(self->view, FALSE);
  gtk_column_view_set_show_column_separators(self->view, TRUE);
  add_columns(self);
  gtk_widget_add_css_class(GTK_WIDGET(self->view), "data-table");
  gtk_widget_add_css_class(GTK_WIDGET(self->view), "numeric");
  gtk_widget_add_css_class(GTK_WIDGET(self->view), "profile");
  esp_widget_set_accessible_name(self->view, _("Profile"));
  adw_bin_set_child(ADW_BIN(self), g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->view,
                                                "overlay-scrolling", FALSE, NULL));
}
