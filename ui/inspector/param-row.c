#include "inspector/param-row.h"

#include <glib/gi18n.h>
#include <math.h>

#include "inspector/curve-plot.h"
#include "inspector/matrix-grid.h"
#include "model/names.h"
#include "widgets.h"

struct _EspParamRow {
  GtkListBoxRow parent_instance;
  GtkLabel *name;
  GtkAdjustment *legal; /* the spin button reaches every legal value, the slider the usual ones */
  GtkAdjustment *usual;
  GtkWidget *spin;
  GtkWidget *slider;
  GtkWidget *choices;
  GtkWidget *plot;
  GtkWidget *matrix;
  GtkWidget *entry;
  GtkWidget *unwire;
  GtkLabel *note;
  EspDocument *document;
  char *node_id;
  const EspParam *param;
  guint index;
  gboolean updating; /* the controls are following the document, and not the user */
  gboolean typing;   /* the document is following the entry, whose text must stay as typed */
};

G_DEFINE_FINAL_TYPE(EspParamRow, esp_param_row, GTK_TYPE_LIST_BOX_ROW)

static void show_note(EspParamRow *self, const char *note, gboolean is_error) {
  const char *help = self->param->help != NULL ? _(self->param->help) : NULL;
  esp_label_show_text(self->note, note != NULL ? note : help);
  esp_widget_set_class(self->note, "error", is_error);
  esp_widget_set_class(self->entry, "error", is_error);
}

static void submit(EspParamRow *self, const EspParamValue *value) {
  if (self->updating)
    return;
  g_autoptr(GError) error = NULL;
  if (!esp_document_set_value(self->document, self->node_id, self->index, value, &error))
    show_note(self, error->message, TRUE);
}

static void on_number_changed(EspParamRow *self, GtkAdjustment *adjustment) {
  if (self->updating)
    return;
  double number = gtk_adjustment_get_value(adjustment);
  if (self->param->type == ESP_PARAM_SIZE) {
    number = fmax(2 * ceil(number / 2) - 1, self->param->legal.minimum);
  } else if (self->param->type == ESP_PARAM_INTEGER) {
    number = round(number);
  } else if (adjustment == self->usual) {
    const double step = gtk_adjustment_get_step_increment(adjustment);
    number =
        CLAMP(round(number / step) * step, self->param->legal.minimum, self->param->legal.maximum);
  }
  /* A control that moves within one stop has changed nothing, and leaves nothing to undo. */
  if (esp_document_find(self->document, self->node_id)->values[self->index].number != (float)number)
    submit(self, &(EspParamValue){.number = (float)number});
  else if (adjustment == self->legal)
    esp_param_row_update(self);
}

static char *write_spin_value(GtkSpinButton *spin) {
  return g_strdup_printf("%.6g", gtk_spin_button_get_value(spin));
}

/* The field is read whenever it loses the focus, and shows fewer digits than a value may have. */
static int on_spin_input(GtkSpinButton *spin, double *value) {
  g_autofree char *text = write_spin_value(spin);
  *value = gtk_spin_button_get_value(spin);
  return g_str_equal(text, gtk_editable_get_text(GTK_EDITABLE(spin)));
}

static gboolean on_spin_output(GtkSpinButton *spin) {
  g_autofree char *text = write_spin_value(spin);
  if (!g_str_equal(text, gtk_editable_get_text(GTK_EDITABLE(spin))))
    gtk_editable_set_text(GTK_EDITABLE(spin), text);
  return TRUE;
}

static void on_choice_changed(EspParamRow *self) {
  const guint choice = gtk_drop_down_get_selected(GTK_DROP_DOWN(self->choices));
  if (choice != GTK_INVALID_LIST_POSITION)
    submit(self, &(EspParamValue){.number = (float)choice});
}

static void on_curve_edited(EspParamRow *self, EspCurve *curve) {
  submit(self, &(EspParamValue){.curve = curve});
}

static void on_matrix_edited(EspParamRow *self, const char *text) {
  g_autofree char *copy = g_strdup(text);
  submit(self, &(EspParamValue){.text = copy});
}

/* A drag of the slider or in the plot is one step to undo. Their own gestures claim the pointer, so
 * only the raw events tell when it is let go. */
static gboolean on_event(EspParamRow *self, GdkEvent *event) {
  const GdkEventType type = gdk_event_get_event_type(event);
  if (type == GDK_BUTTON_PRESS || type == GDK_TOUCH_BEGIN)
    esp_document_hold(self->document, TRUE);
  else if (type == GDK_BUTTON_RELEASE || type == GDK_TOUCH_END || type == GDK_TOUCH_CANCEL)
    esp_document_hold(self->document, FALSE);
  return GDK_EVENT_PROPAGATE;
}

static void on_text_changed(EspParamRow *self, GtkEditable *entry) {
  if (self->updating)
    return;
  g_auto(EspParamValue) value = {0};
  g_autoptr(GError) error = NULL;
  self->typing = TRUE;
  if (esp_param_from_text(self->param, gtk_editable_get_text(entry), &value, &error))
    submit(self, &value);
  else
    show_note(self, error->message, TRUE);
  self->typing = FALSE;
}

static void on_unwire_clicked(EspParamRow *self) {
  esp_document_disconnect(self->document, self->node_id, ESP_PARAM_SOCKET(self->index));
}

static void show_number(EspParamRow *self, const EspNode *node) {
  const EspOutlet driver = node->sources[ESP_PARAM_SOCKET(self->index)];
  gtk_adjustment_set_value(self->legal, node->values[self->index].number);
  gtk_adjustment_set_value(self->usual, node->values[self->index].number);
  gtk_widget_set_visible(self->spin, driver.node == NULL);
  gtk_widget_set_visible(self->slider, driver.node == NULL);
  gtk_widget_set_visible(self->unwire, driver.node != NULL);
  if (driver.node != NULL) {
    g_autofree char *title = esp_outlet_title(driver);
    g_autofree char *note = g_strdup_printf(_("Driven by %s"), title);
    show_note(self, note, FALSE);
  }
}

void esp_param_row_update(EspParamRow *self) {
  const EspNode *node = esp_document_find(self->document, self->node_id);
  const EspParamValue *value = &node->values[self->index];
  const EspParamType type = self->param->type;
  self->updating = TRUE;
  show_note(self, NULL, FALSE);
  if (esp_param_is_number(self->param))
    show_number(self, node);
  if (type == ESP_PARAM_CHOICE)
    gtk_drop_down_set_selected(GTK_DROP_DOWN(self->choices), (guint)value->number);
  if (type == ESP_PARAM_CURVE)
    esp_curve_plot_set_curve(ESP_CURVE_PLOT(self->plot), value->curve);
  if (type == ESP_PARAM_MATRIX)
    esp_matrix_grid_set_text(ESP_MATRIX_GRID(self->matrix), value->text);
  if (gtk_widget_get_visible(self->entry) && !self->typing) {
    g_autofree char *text = esp_param_to_text(self->param, value);
    gtk_editable_set_text(GTK_EDITABLE(self->entry), text);
  }
  self->updating = FALSE;
}

static void set_up_number(EspParamRow *self) {
  const EspRange legal = self->param->legal;
  const EspRange slider = self->param->slider;
  const EspRange usual = slider.maximum > slider.minimum ? slider : legal;
  /* The power of ten that gives the slider between 100 and 1,000 stops. */
  const double fine = pow(10, floor(log10((double)usual.maximum - usual.minimum)) - 2);
  const gboolean is_size = self->param->type == ESP_PARAM_SIZE;
  const double step = is_size ? 2 : self->param->type == ESP_PARAM_INTEGER ? 1 : fine;
  gtk_adjustment_configure(self->legal, 0, legal.minimum, legal.maximum, step, 10 * step, 0);
  gtk_adjustment_configure(self->usual, 0, usual.minimum, usual.maximum, step, 10 * step, 0);
}

static void set_up_choices(EspParamRow *self) {
  g_autoptr(GtkStringList) labels = gtk_string_list_new(NULL);
  for (const EspChoice *choice = self->param->choices; choice->id != NULL; choice++)
    gtk_string_list_append(labels, _(choice->label));
  gtk_drop_down_set_model(GTK_DROP_DOWN(self->choices), G_LIST_MODEL(labels));
}

EspParamRow *esp_param_row_new(EspDocument *document, const EspNode *node, guint param) {
  EspParamRow *self = g_object_new(ESP_TYPE_PARAM_ROW, NULL);
  self->document = g_object_ref(document);
  self->node_id = g_strdup(node->id);
  self->param = &node->op->params[param];
  self->index = param;
  self->updating = TRUE;

  const EspParamType type = self->param->type;
  if (esp_param_is_number(self->param))
    set_up_number(self);
  if (type == ESP_PARAM_CHOICE)
    set_up_choices(self);
  gtk_widget_set_visible(self->choices, type == ESP_PARAM_CHOICE);
  gtk_widget_set_visible(self->plot, type == ESP_PARAM_CURVE);
  gtk_widget_set_visible(self->entry, type == ESP_PARAM_CURVE || type == ESP_PARAM_TEXT ||
                                          type == ESP_PARAM_MATRIX);
  gtk_widget_set_visible(self->matrix, type == ESP_PARAM_MATRIX);

  GtkWidget *const controls[] = {self->spin, self->slider, self->choices, self->plot, self->entry};
  for (gsize i = 0; i < G_N_ELEMENTS(controls); i++)
    esp_widget_set_accessible_name(controls[i], _(self->param->label));
  gtk_label_set_text(self->name, _(self->param->label));
  esp_param_row_update(self);
  return self;
}

void esp_param_row_retire(EspParamRow *self) {
  self->updating = TRUE;
}

static void esp_param_row_dispose(GObject *object) {
  ESP_PARAM_ROW(object)->updating = TRUE;
  G_OBJECT_CLASS(esp_param_row_parent_class)->dispose(object);
}

static void esp_param_row_finalize(GObject *object) {
  EspParamRow *self = ESP_PARAM_ROW(object);
  g_object_unref(self->document);
  g_free(self->node_id);
  G_OBJECT_CLASS(esp_param_row_parent_class)->finalize(object);
}

static void esp_param_row_class_init(EspParamRowClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = esp_param_row_dispose;
  G_OBJECT_CLASS(klass)->finalize = esp_param_row_finalize;
  g_type_ensure(ESP_TYPE_CURVE_PLOT);
  g_type_ensure(ESP_TYPE_MATRIX_GRID);

  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("inspector/param-row.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspParamRow, name);
  gtk_widget_class_bind_template_child(widget_class, EspParamRow, legal);
  gtk_widget_class_bind_template_child(widget_class, EspParamRow, usual);
  gtk_widget_class_bind_template_child(widget_class, EspParamRow, spin);
  gtk_widget_class_bind_template_child(widget_class, EspParamRow, slider);
  gtk_widget_class_bind_template_child(widget_class, EspParamRow, choices);
  gtk_widget_class_bind_template_child(widget_class, EspParamRow, plot);
  gtk_widget_class_bind_template_child(widget_class, EspParamRow, matrix);
  gtk_widget_class_bind_template_child(widget_class, EspParamRow, entry);
  gtk_widget_class_bind_template_child(widget_class, EspParamRow, unwire);
  gtk_widget_class_bind_template_child(widget_class, EspParamRow, note);
  gtk_widget_class_bind_template_callback(widget_class, on_number_changed);
  gtk_widget_class_bind_template_callback(widget_class, on_spin_input);
  gtk_widget_class_bind_template_callback(widget_class, on_spin_output);
  gtk_widget_class_bind_template_callback(widget_class, on_choice_changed);
  gtk_widget_class_bind_template_callback(widget_class, on_curve_edited);
  gtk_widget_class_bind_template_callback(widget_class, on_matrix_edited);
  gtk_widget_class_bind_template_callback(widget_class, on_text_changed);
  gtk_widget_class_bind_template_callback(widget_class, on_unwire_clicked);
}

static void esp_param_row_init(EspParamRow *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  /* Undoing is the document's job. */
  gtk_editable_set_enable_undo(GTK_EDITABLE(self->spin), FALSE);
  gtk_editable_set_enable_undo(GTK_EDITABLE(self->entry), FALSE);
  GtkWidget *const dragged[] = {self->slider, self->plot};
  for (gsize i = 0; i < G_N_ELEMENTS(dragged); i++) {
    GtkEventController *events = gtk_event_controller_legacy_new();
    gtk_event_controller_set_propagation_phase(events, GTK_PHASE_CAPTURE);
    g_signal_connect_swapped(events, "event", G_CALLBACK(on_event), self);
    gtk_widget_add_controller(dragged[i], events);
  }
}
