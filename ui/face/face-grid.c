#include "face/face-grid.h"

#include "widgets.h"

#define MAX_COLUMNS 14

struct _EspFaceGrid {
  AdwBin parent_instance;
  GtkGridView *grid;
  GtkSingleSelection *selection; /* the grid keeps it */
  GArray *numbers;
  EspTileFunc func;
  gpointer user_data;
  guint revealing; /* a tick callback */
};

G_DEFINE_FINAL_TYPE(EspFaceGrid, esp_face_grid, ADW_TYPE_BIN)

static guint picked_signal, activated_signal;

void esp_face_grid_set_up(EspFaceGrid *self, const char *name, EspTileFunc func,
                          gpointer user_data) {
  self->func = func;
  self->user_data = user_data;
  esp_widget_set_accessible_name(self->grid, name);
}

void esp_face_grid_fill(EspFaceGrid *self, const guint *numbers, guint count) {
  GtkStringList *items = GTK_STRING_LIST(gtk_single_selection_get_model(self->selection));
  gtk_string_list_splice(items, 0, self->numbers->len, NULL);
  g_array_set_size(self->numbers, count);
  g_autofree const char **blanks = g_new0(const char *, count + 1);
  for (guint i = 0; i < count; i++) {
    g_array_index(self->numbers, guint, i) = numbers != NULL ? numbers[i] : i;
    blanks[i] = "";
  }
  gtk_string_list_splice(items, 0, 0, blanks);
}

int esp_face_grid_get_picked(EspFaceGrid *self) {
  const guint position = gtk_single_selection_get_selected(self->selection);
  return position < self->numbers->len ? (int)g_array_index(self->numbers, guint, position) : -1;
}

/* A grid can only scroll to an item that it has laid out. */
static gboolean reveal(GtkWidget *widget, GdkFrameClock *clock, gpointer user_data) {
  EspFaceGrid *self = ESP_FACE_GRID(widget);
  if (gtk_widget_get_height(GTK_WIDGET(self->grid)) == 0 || --self->revealing > 0)
    return G_SOURCE_CONTINUE;
  const guint position = gtk_single_selection_get_selected(self->selection);
  if (position < self->numbers->len)
    gtk_widget_activate_action(GTK_WIDGET(self->grid), "list.scroll-to-item", "u", position);
  return G_SOURCE_REMOVE;
}

void esp_face_grid_pick(EspFaceGrid *self, guint number) {
  for (guint i = 0; i < self->numbers->len; i++)
    if (g_array_index(self->numbers, guint, i) == number)
      gtk_single_selection_set_selected(self->selection, i);
  if (self->revealing == 0)
    gtk_widget_add_tick_callback(GTK_WIDGET(self), reveal, NULL, NULL);
  self->revealing = 2;
}

static void on_setup(GtkListItemFactory *factory, GtkListItem *item) {
  gtk_list_item_set_child(item, g_object_new(ESP_TYPE_FACE_TILE, NULL));
}

static void on_bind(EspFaceGrid *self, GtkListItem *item) {
  self->func(self->user_data, g_array_index(self->numbers, guint, gtk_list_item_get_position(item)),
             ESP_FACE_TILE(gtk_list_item_get_child(item)));
}

static void on_selected(EspFaceGrid *self) {
  g_signal_emit(self, picked_signal, 0);
}

static void on_activated(EspFaceGrid *self, guint position) {
  gtk_single_selection_set_selected(self->selection, position);
  g_signal_emit(self, activated_signal, 0);
}

static void esp_face_grid_dispose(GObject *object) {
  EspFaceGrid *self = ESP_FACE_GRID(object);
  if (self->selection != NULL)
    g_signal_handlers_disconnect_by_data(g_steal_pointer(&self->selection), self);
  G_OBJECT_CLASS(esp_face_grid_parent_class)->dispose(object);
}

static void esp_face_grid_finalize(GObject *object) {
  g_array_unref(ESP_FACE_GRID(object)->numbers);
  G_OBJECT_CLASS(esp_face_grid_parent_class)->finalize(object);
}

static void esp_face_grid_class_init(EspFaceGridClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = esp_face_grid_dispose;
  G_OBJECT_CLASS(klass)->finalize = esp_face_grid_finalize;
  picked_signal = g_signal_new("picked", ESP_TYPE_FACE_GRID, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 0);
  activated_signal = g_signal_new("activated", ESP_TYPE_FACE_GRID, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 0);
}

static void esp_face_grid_init(EspFaceGrid *self) {
  self->numbers = g_array_new(FALSE, FALSE, sizeof(guint));
  self->selection = gtk_single_selection_new(G_LIST_MODEL(gtk_string_list_new(NULL)));
  gtk_single_selection_set_autoselect(self->selection, FALSE);
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
  g_signal_connect(factory, "setup", G_CALLBACK(on_setup), NULL);
  g_signal_connect_swapped(factory, "bind", G_CALLBACK(on_bind), self);
  self->grid = GTK_GRID_VIEW(gtk_grid_view_new(GTK_SELECTION_MODEL(self->selection), factory));
  gtk_grid_view_set_max_columns(self->grid, MAX_COLUMNS);
  gtk_widget_add_css_class(GTK_WIDGET(self->grid), "faces");
  g_signal_connect_swapped(self->selection, "notify::selected", G_CALLBACK(on_selected), self);
  g_signal_connect_swapped(self->grid, "activate", G_CALLBACK(on_activated), self);
  adw_bin_set_child(ADW_BIN(self), g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->grid,
                                                "hscrollbar-policy", GTK_POLICY_NEVER, NULL));
}
