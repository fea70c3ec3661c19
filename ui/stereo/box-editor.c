#include "stereo/box-editor.h"

#include <glib/gi18n.h>

#include "widgets.h"

#define SIDES 6
#define MOST_DECIMALS 12

/* The text is the box. The spin buttons show it, and write to it. */
struct _EspBoxEditor {
  GtkGrid parent_instance;
  GtkSpinButton *sides[SIDES]; /* X0, Y0, Z0, X1, Y1, Z1 */
  GtkEditable *text;
  GtkLabel *problem;
  gboolean updating;
};

G_DEFINE_FINAL_TYPE(EspBoxEditor, esp_box_editor, GTK_TYPE_GRID)

static guint changed_signal;

gboolean esp_box_editor_get(EspBoxEditor *self, EspBounds *bounds) {
  return esp_bounds_parse(gtk_editable_get_text(self->text), bounds, NULL);
}

static void show_sides(EspBoxEditor *self, const EspBounds *b) {
  const double values[SIDES] = {b->low.x, b->low.y, b->low.z, b->high.x, b->high.y, b->high.z};
  const double magnitude = floor(log10(esp_vec_distance(b->high, b->low) / 3));
  for (int i = 0; i < SIDES; i++) {
    gtk_spin_button_set_digits(self->sides[i], (guint)CLAMP(2 - magnitude, 0, MOST_DECIMALS));
    gtk_spin_button_set_increments(self->sides[i], pow(10, magnitude - 1), pow(10, magnitude));
    gtk_spin_button_set_value(self->sides[i], values[i]);
  }
}

static gboolean check_text(EspBoxEditor *self, EspBounds *bounds) {
  g_autoptr(GError) error = NULL;
  const gboolean valid = esp_bounds_parse(gtk_editable_get_text(self->text), bounds, &error);
  esp_label_show_text(self->problem, valid ? NULL : error->message);
  esp_widget_set_class(self->text, "error", !valid);
  return valid;
}

static void write_text(EspBoxEditor *self, EspBounds bounds) {
  g_autofree char *text = esp_bounds_to_text(&bounds);
  gtk_editable_set_text(self->text, text);
  check_text(self, &bounds);
}

void esp_box_editor_set(EspBoxEditor *self, const EspBounds *bounds) {
  self->updating = TRUE;
  write_text(self, *bounds);
  show_sides(self, bounds);
  self->updating = FALSE;
}

static void on_text_changed(EspBoxEditor *self) {
  if (self->updating)
    return;
  self->updating = TRUE;
  EspBounds bounds;
  if (check_text(self, &bounds))
    show_sides(self, &bounds);
  self->updating = FALSE;
  g_signal_emit(self, changed_signal, 0);
}

static void on_side_changed(EspBoxEditor *self, GtkSpinButton *button) {
  if (self->updating)
    return;
  /* Steps leave rounding errors far below the decimals that show. */
  const double scale = pow(10, gtk_spin_button_get_digits(button) + 3);
  double v[SIDES];
  for (int i = 0; i < SIDES; i++) {
    v[i] = gtk_spin_button_get_value(self->sides[i]);
    if (self->sides[i] == button)
      v[i] = round(v[i] * scale) / scale + 0.0;
  }
  self->updating = TRUE;
  write_text(self, (EspBounds){{v[0], v[1], v[2]}, {v[3], v[4], v[5]}});
  self->updating = FALSE;
  g_signal_emit(self, changed_signal, 0);
}

/* A button that is merely left reads its own text, and would round its side. */
static int on_side_input(GtkSpinButton *button, double *value) {
  *value = gtk_spin_button_get_value(button);
  g_autofree char *shown = g_strdup_printf("%.*f", (int)gtk_spin_button_get_digits(button), *value);
  return g_str_equal(shown, gtk_editable_get_text(GTK_EDITABLE(button)));
}

static void esp_box_editor_class_init(EspBoxEditorClass *klass) {
  changed_signal = g_signal_new("changed", ESP_TYPE_BOX_EDITOR, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
}

static void add_axis(EspBoxEditor *self, int axis) {
  const char name[] = {(char)('X' + axis), '\0'};
  gtk_grid_attach(GTK_GRID(self), gtk_label_new(name), 0, axis, 1, 1);
  for (int end = 0; end < 2; end++) {
    GtkWidget *button = gtk_spin_button_new_with_range(-G_MAXFLOAT, G_MAXFLOAT, 1);
    g_object_set(button, "width-chars", 7, "max-width-chars", 7, "hexpand", TRUE, NULL);
    g_autofree char *spoken = g_strdup_printf(end == 0 ? _("Least %s") : _("Greatest %s"), name);
    esp_widget_set_accessible_name(button, spoken);
    gtk_widget_set_tooltip_text(button, spoken);
    g_signal_connect(button, "input", G_CALLBACK(on_side_input), NULL);
    g_signal_connect_object(button, "value-changed", G_CALLBACK(on_side_changed), self,
                            G_CONNECT_SWAPPED);
    gtk_grid_attach(GTK_GRID(self), button, 1 + end, axis, 1, 1);
    self->sides[3 * end + axis] = GTK_SPIN_BUTTON(button);
  }
}

static void esp_box_editor_init(EspBoxEditor *self) {
  g_object_set(self, "row-spacing", 6, "column-spacing", 6, NULL);
  for (int axis = 0; axis < 3; axis++)
    add_axis(self, axis);
  self->text = g_object_new(GTK_TYPE_ENTRY, "placeholder-text", "X0,Y0,Z0,X1,Y1,Z1", "tooltip-text",
                            _("The Box as Text: X0,Y0,Z0,X1,Y1,Z1"), NULL);
  esp_widget_set_accessible_name(self->text, _("The box as text"));
  g_signal_connect_object(self->text, "changed", G_CALLBACK(on_text_changed), self,
                          G_CONNECT_SWAPPED);
  self->problem =
      g_object_new(GTK_TYPE_LABEL, "xalign", 0.0f, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                   "visible", FALSE, "css-classes", (const char *[]){"help", "error", NULL}, NULL);
  gtk_grid_attach(GTK_GRID(self), GTK_WIDGET(self->text), 0, 3, 3, 1);
  gtk_grid_attach(GTK_GRID(self), GTK_WIDGET(self->problem), 0, 4, 3, 1);
}
