#include "inspector/inspector.h"

#include <glib/gi18n.h>

#include "inspector/param-row.h"
#include "model/names.h"
#include "widgets.h"

struct _EspInspector {
  AdwBin parent_instance;
  GtkStack *stack;
  GtkWidget *empty_page;
  GtkWidget *node_page;
  GtkLabel *title;
  GtkLabel *subtitle;
  GtkLabel *help;
  GtkListBox *rows;
  EspDocument *document;
};

G_DEFINE_FINAL_TYPE(EspInspector, esp_inspector, ADW_TYPE_BIN)

static void show_selection(EspInspector *self) {
  for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(self->rows, 0)) != NULL;)
    gtk_list_box_remove(self->rows, GTK_WIDGET(row));
  const EspNode *node = esp_document_get_selection(self->document).node;
  gtk_stack_set_visible_child(self->stack, node != NULL ? self->node_page : self->empty_page);
  if (node == NULL)
    return;

  g_autofree char *subtitle =
      g_strjoin(" · ", esp_category_label(node->op->category), node->id, node->group, NULL);
  gtk_label_set_text(self->title, esp_node_title(node));
  gtk_label_set_text(self->subtitle, subtitle);
  gtk_label_set_text(self->help, _(node->op->help));
  const guint count = esp_operator_count_params(node->op);
  gtk_widget_set_visible(GTK_WIDGET(self->rows), count > 0);
  for (guint param = 0; param < count; param++)
    gtk_list_box_append(self->rows, GTK_WIDGET(esp_param_row_new(self->document, node, param)));
}

static void on_document_changed(EspInspector *self, guint changes) {
  if (changes & ESP_CHANGE_SELECTION) {
    show_selection(self);
  } else if (changes & (ESP_CHANGE_STRUCTURE | ESP_CHANGE_VALUES)) {
    GtkListBoxRow *row = NULL;
    for (int i = 0; (row = gtk_list_box_get_row_at_index(self->rows, i)) != NULL; i++)
      esp_param_row_update(ESP_PARAM_ROW(row));
  }
}

void esp_inspector_set_document(EspInspector *self, EspDocument *document) {
  self->document = g_object_ref(document);
  g_signal_connect_object(document, "changed", G_CALLBACK(on_document_changed), self,
                          G_CONNECT_SWAPPED);
  show_selection(self);
}

static void esp_inspector_dispose(GObject *object) {
  g_clear_object(&ESP_INSPECTOR(object)->document);
  G_OBJECT_CLASS(esp_inspector_parent_class)->dispose(object);
}

static void esp_inspector_class_init(EspInspectorClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = esp_inspector_dispose;
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("inspector/inspector.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspInspector, stack);
  gtk_widget_class_bind_template_child(widget_class, EspInspector, empty_page);
  gtk_widget_class_bind_template_child(widget_class, EspInspector, node_page);
  gtk_widget_class_bind_template_child(widget_class, EspInspector, title);
  gtk_widget_class_bind_template_child(widget_class, EspInspector, subtitle);
  gtk_widget_class_bind_template_child(widget_class, EspInspector, help);
  gtk_widget_class_bind_template_child(widget_class, EspInspector, rows);
}

static void esp_inspector_init(EspInspector *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
