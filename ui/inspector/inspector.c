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
  GtkWidget *bypass_row;
  GtkSwitch *bypass;
  GtkSwitch *lock;
  GtkWidget *group_box;
  GtkEditable *group_name;
  GtkLabel *group_problem;
  GtkButton *fold;
  EspDocument *document;
  char *rows_id; /* the node and the operator that the rows were made for, or NULL */
  const EspOperator *rows_op;
  gboolean updating; /* the controls are following the document, and not the user */
  gboolean typing;   /* the document is following the group's name as it is typed */
};

G_DEFINE_FINAL_TYPE(EspInspector, esp_inspector, ADW_TYPE_BIN)

/* `node` may be NULL. Rows that still apply stay, and with them the keyboard's focus. */
static void show_params(EspInspector *self, const EspNode *node) {
  GtkListBoxRow *row = NULL;
  if (node != NULL && node->op == self->rows_op && g_str_equal(node->id, self->rows_id)) {
    for (int i = 0; (row = gtk_list_box_get_row_at_index(self->rows, i)) != NULL; i++)
      esp_param_row_update(ESP_PARAM_ROW(row));
    return;
  }
  g_free(self->rows_id);
  self->rows_id = node != NULL ? g_strdup(node->id) : NULL;
  self->rows_op = node != NULL ? node->op : NULL;
  while ((row = gtk_list_box_get_row_at_index(self->rows, 0)) != NULL) {
    esp_param_row_retire(ESP_PARAM_ROW(row));
    gtk_list_box_remove(self->rows, GTK_WIDGET(row));
  }
  const guint count = node != NULL ? esp_operator_count_params(node->op) : 0;
  gtk_widget_set_visible(GTK_WIDGET(self->rows), count > 0);
  for (guint param = 0; param < count; param++)
    gtk_list_box_append(self->rows, GTK_WIDGET(esp_param_row_new(self->document, node, param)));
}

static void show_heading(EspInspector *self, const EspNode *node, const GPtrArray *selected) {
  if (selected->len == 1) {
    g_autofree char *subtitle =
        g_strjoin(" · ", esp_category_label(node->op->category), node->id, NULL);
    gtk_label_set_text(self->title, esp_node_title(node));
    esp_label_show_text(self->subtitle, subtitle);
    gtk_label_set_text(self->help, _(node->op->help));
    return;
  }
  g_autoptr(GPtrArray) members =
      esp_group_list(esp_document_get_graph(self->document), node->group);
  gboolean is_group = node->group != NULL && members->len == selected->len;
  for (guint i = 0; is_group && i < members->len; i++)
    is_group = esp_document_is_selected(self->document, members->pdata[i]);
  g_autofree char *count =
      g_strdup_printf(ngettext("%u node", "%u nodes", selected->len), selected->len);
  g_autofree char *summary = esp_group_summary(is_group ? members : selected);
  gtk_label_set_text(self->title, is_group ? node->group : count);
  esp_label_show_text(self->subtitle, is_group ? count : NULL);
  gtk_label_set_text(self->help, summary);
}

static void show_switches(EspInspector *self, const GPtrArray *selected) {
  guint bypassable = 0;
  guint bypassed = 0;
  guint locked = 0;
  for (guint i = 0; i < selected->len; i++) {
    const EspNode *node = selected->pdata[i];
    bypassable += esp_operator_can_bypass(node->op) ? 1 : 0;
    bypassed += node->bypassed ? 1 : 0;
    locked += node->locked ? 1 : 0;
  }
  gtk_widget_set_visible(self->bypass_row, bypassable > 0);
  gtk_switch_set_active(self->bypass, bypassed > 0 && bypassed == bypassable);
  gtk_switch_set_active(self->lock, locked == selected->len);
}

static void show_group(EspInspector *self, const EspNode *node) {
  gtk_widget_set_visible(self->group_box, node->group != NULL);
  esp_label_show_text(self->group_problem, NULL);
  gtk_button_set_label(self->fold, node->collapsed ? _("Expand") : _("Collapse"));
  if (node->group != NULL && !self->typing)
    gtk_editable_set_text(self->group_name, node->group);
}

static void on_document_changed(EspInspector *self, guint changes) {
  if (!(changes & (ESP_CHANGE_GRAPH | ESP_CHANGE_SELECTION) & ~ESP_CHANGE_PLACES))
    return;
  const EspNode *node = esp_document_get_selection(self->document).node;
  g_autoptr(GPtrArray) selected = esp_document_list_selected(self->document);
  self->updating = TRUE;
  show_params(self, selected->len == 1 ? node : NULL);
  gtk_stack_set_visible_child(self->stack, node != NULL ? self->node_page : self->empty_page);
  if (node != NULL)
    show_switches(self, selected);
  if (node != NULL && (changes & (ESP_CHANGE_SELECTION | ESP_CHANGE_MARKS))) {
    show_heading(self, node, selected);
    show_group(self, node);
  }
  self->updating = FALSE;
}

static void on_bypass_switched(EspInspector *self) {
  if (!self->updating)
    esp_document_bypass_selected(self->document, gtk_switch_get_active(self->bypass));
}

static void on_lock_switched(EspInspector *self) {
  if (!self->updating)
    esp_document_lock_selected(self->document, gtk_switch_get_active(self->lock));
}

static void on_group_renamed(EspInspector *self) {
  const EspNode *node = esp_document_get_selection(self->document).node;
  if (self->updating || node == NULL || node->group == NULL)
    return;
  g_autofree char *name = g_strstrip(g_strdup(gtk_editable_get_text(self->group_name)));
  g_autoptr(GError) error = NULL;
  self->typing = TRUE;
  esp_document_rename_group(self->document, node->group, name, &error);
  self->typing = FALSE;
  esp_label_show_text(self->group_problem, error != NULL ? error->message : NULL);
}

static void on_fold_clicked(EspInspector *self) {
  const EspNode *node = esp_document_get_selection(self->document).node;
  esp_document_fold(self->document, node->group, !node->collapsed);
}

void esp_inspector_focus(EspInspector *self, gboolean on_name) {
  if (on_name && gtk_widget_get_visible(self->group_box))
    gtk_widget_grab_focus(GTK_WIDGET(self->group_name));
  else
    gtk_widget_child_focus(gtk_scrolled_window_get_child(GTK_SCROLLED_WINDOW(self->node_page)),
                           GTK_DIR_TAB_FORWARD);
}

void esp_inspector_set_document(EspInspector *self, EspDocument *document) {
  self->document = g_object_ref(document);
  g_signal_connect_object(document, "changed", G_CALLBACK(on_document_changed), self,
                          G_CONNECT_SWAPPED);
  on_document_changed(self, ESP_CHANGE_SELECTION);
}

static void esp_inspector_dispose(GObject *object) {
  EspInspector *self = ESP_INSPECTOR(object);
  self->updating = TRUE;
  g_clear_pointer(&self->rows_id, g_free);
  g_clear_object(&self->document);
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
  gtk_widget_class_bind_template_child(widget_class, EspInspector, bypass_row);
  gtk_widget_class_bind_template_child(widget_class, EspInspector, bypass);
  gtk_widget_class_bind_template_child(widget_class, EspInspector, lock);
  gtk_widget_class_bind_template_child(widget_class, EspInspector, group_box);
  gtk_widget_class_bind_template_child(widget_class, EspInspector, group_name);
  gtk_widget_class_bind_template_child(widget_class, EspInspector, group_problem);
  gtk_widget_class_bind_template_child(widget_class, EspInspector, fold);
  gtk_widget_class_bind_template_callback(widget_class, on_bypass_switched);
  gtk_widget_class_bind_template_callback(widget_class, on_lock_switched);
  gtk_widget_class_bind_template_callback(widget_class, on_group_renamed);
  gtk_widget_class_bind_template_callback(widget_class, on_fold_clicked);
}

static void esp_inspector_init(EspInspector *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
