#include "canvas/editor-private.h"

#include <glib/gi18n.h>

#include "model/names.h"
#include "ops/catalog.h"
#include "viewport.h"

/* What a command needs to be selected. */
typedef enum {
  NEEDS_NOTHING,
  NEEDS_NODE,
  NEEDS_GROUP,
  NEEDS_ANY_GROUP, /* in the graph, selected or not */
} Need;

typedef struct {
  const char *name;
  void (*run)(EspEditor *self);
  Need need;
  const char *keys; /* as gtk_shortcut_trigger_parse_string() reads them */
} Command;

static const EspNode *selected_node(EspEditor *self) {
  return esp_document_get_selection(self->document).node;
}

static void delete_selection(EspEditor *self) {
  esp_canvas_delete_selection(self->canvas);
}

static void select_all(EspEditor *self) {
  esp_document_select_many(self->document, esp_document_get_graph(self->document)->nodes);
}

/* The clipboard holds the text of a pipeline file, so nodes pass between windows and editors. */
static void copy(EspEditor *self) {
  g_autoptr(EspGraph) graph = esp_document_copy_selected(self->document);
  g_autofree char *text = esp_project_to_text(&(EspProject){.graph = graph}, NULL);
  gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(self)), text);
}

static void cut(EspEditor *self) {
  copy(self);
  esp_document_remove_selected(self->document);
}

static void on_text_read(GObject *clipboard, GAsyncResult *result, gpointer user_data) {
  g_autoptr(EspEditor) self = user_data;
  g_autofree char *text = gdk_clipboard_read_text_finish(GDK_CLIPBOARD(clipboard), result, NULL);
  if (gtk_widget_get_root(GTK_WIDGET(self)) == NULL)
    return;
  g_autoptr(GError) error = NULL;
  g_autoptr(EspProject) project =
      text != NULL && strstr(text, "\"nodes\"") != NULL
          ? esp_project_from_text(text, -1, NULL, esp_operators(), &error)
          : NULL;
  if (project != NULL)
    esp_canvas_paste(self->canvas, project->graph);
  else if (error != NULL)
    esp_editor_show_notice(self, error->message);
  else
    gtk_widget_activate_action(GTK_WIDGET(self), "win.paste-images", NULL);
}

static void paste(EspEditor *self) {
  gdk_clipboard_read_text_async(gtk_widget_get_clipboard(GTK_WIDGET(self)), NULL, on_text_read,
                                g_object_ref(self));
}

static void duplicate(EspEditor *self) {
  esp_canvas_duplicate(self->canvas);
}

static void switch_bypass(EspEditor *self) {
  g_autoptr(GPtrArray) nodes = esp_document_list_selected(self->document);
  gboolean possible = FALSE;
  gboolean any_active = FALSE;
  for (guint i = 0; i < nodes->len; i++) {
    const EspNode *node = nodes->pdata[i];
    possible |= esp_operator_can_bypass(node->op);
    any_active |= esp_operator_can_bypass(node->op) && !node->bypassed;
  }
  if (possible) {
    esp_document_bypass_selected(self->document, any_active);
    return;
  }
  g_autofree char *text =
      g_strdup_printf(_("“%s” cannot be bypassed: no input can stand in for its result"),
                      esp_node_title(selected_node(self)));
  esp_editor_show_notice(self, text);
}

static void switch_lock(EspEditor *self) {
  g_autoptr(GPtrArray) nodes = esp_document_list_selected(self->document);
  gboolean any_free = FALSE;
  for (guint i = 0; i < nodes->len; i++)
    any_free |= !((const EspNode *)nodes->pdata[i])->locked;
  esp_document_lock_selected(self->document, any_free);
}

static void group(EspEditor *self) {
  esp_document_group_selected(self->document);
  esp_canvas_reveal_selection(self->canvas);
}

static void ungroup(EspEditor *self) {
  esp_document_ungroup_selected(self->document);
}

static void fold(EspEditor *self) {
  const EspNode *node = selected_node(self);
  g_autoptr(GPtrArray) members =
      esp_group_list(esp_document_get_graph(self->document), node->group);
  esp_document_select_many(self->document, members);
  esp_document_fold(self->document, node->group, !node->collapsed);
  esp_canvas_reveal_selection(self->canvas);
}

static guint count_grouped(EspEditor *self, gboolean collapsed) {
  const GPtrArray *nodes = esp_document_get_graph(self->document)->nodes;
  guint count = 0;
  for (guint i = 0; i < nodes->len; i++) {
    const EspNode *node = nodes->pdata[i];
    count += node->group != NULL && node->collapsed == collapsed;
  }
  return count;
}

static void fold_all(EspEditor *self) {
  esp_document_fold(self->document, NULL, count_grouped(self, FALSE) > 0);
}

static void rename_group(EspEditor *self) {
  gtk_widget_activate_action(GTK_WIDGET(self), "win.rename-group", NULL);
}

static void inspect(EspEditor *self) {
  gtk_widget_activate_action(GTK_WIDGET(self), "win.inspect", NULL);
}

static void show_next_output(EspEditor *self) {
  const EspOutlet shown = esp_document_get_selection(self->document);
  const guint count = esp_operator_count_outputs(shown.node->op);
  if (count > 1 && !shown.node->collapsed)
    esp_document_select(self->document, shown.node->id, (shown.port + 1) % count);
}

static void start_wire(EspEditor *self) {
  esp_canvas_start_wire(self->canvas);
}

static void select_wire(EspEditor *self) {
  esp_canvas_select_next_wire(self->canvas);
}

static void arrange(EspEditor *self) {
  esp_document_arrange(self->document);
}

static void zoom_in(EspEditor *self) {
  esp_canvas_zoom(self->canvas, ESP_ZOOM_STEP);
}

static void zoom_out(EspEditor *self) {
  esp_canvas_zoom(self->canvas, 1 / ESP_ZOOM_STEP);
}

static void fit(EspEditor *self) {
  esp_canvas_fit(self->canvas);
}

static const Command commands[] = {
    {"editor.add", esp_editor_show_palette, NEEDS_NOTHING, "a|Insert|slash"},
    {"editor.delete", delete_selection, NEEDS_NOTHING, "Delete|BackSpace|KP_Delete"},
    {"editor.select-all", select_all, NEEDS_NOTHING, "<Control>a"},
    {"editor.copy", copy, NEEDS_NODE, "<Control>c"},
    {"editor.cut", cut, NEEDS_NODE, "<Control>x"},
    {"editor.paste", paste, NEEDS_NOTHING, "<Control>v"},
    {"editor.duplicate", duplicate, NEEDS_NODE, "<Control>d"},
    {"editor.bypass", switch_bypass, NEEDS_NODE, "b"},
    {"editor.lock", switch_lock, NEEDS_NODE, "l"},
    {"editor.group", group, NEEDS_NODE, "<Control>g"},
    {"editor.ungroup", ungroup, NEEDS_GROUP, "<Control><Shift>g"},
    {"editor.fold", fold, NEEDS_GROUP},
    {"editor.fold-all", fold_all, NEEDS_ANY_GROUP, "<Shift>Return"},
    {"editor.rename", rename_group, NEEDS_GROUP, "F2"},
    {"editor.inspect", inspect, NEEDS_NODE, "i"},
    {"editor.next-output", show_next_output, NEEDS_NODE, "o"},
    {"editor.wire", start_wire, NEEDS_NODE, "w"},
    {"editor.select-wire", select_wire, NEEDS_NODE, "<Shift>w"},
    {"editor.arrange", arrange, NEEDS_NOTHING, "r"},
    {"editor.zoom-in", zoom_in, NEEDS_NOTHING, "plus|equal|KP_Add"},
    {"editor.zoom-out", zoom_out, NEEDS_NOTHING, "minus|KP_Subtract"},
    {"editor.fit", fit, NEEDS_NOTHING, "0|KP_0|Home"},
};

static void activate(GtkWidget *widget, const char *name, GVariant *parameter) {
  EspEditor *self = ESP_EDITOR(widget);
  /* Keys that the palette leaves unused come here too. */
  if (gtk_widget_get_visible(GTK_WIDGET(self->palette)))
    return;
  for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
    if (g_str_equal(commands[i].name, name))
      commands[i].run(self);
  }
}

void esp_editor_update_actions(EspEditor *self) {
  const EspNode *node = selected_node(self);
  const gboolean met[] = {
      [NEEDS_NOTHING] = TRUE,
      [NEEDS_NODE] = node != NULL,
      [NEEDS_GROUP] = node != NULL && node->group != NULL,
      [NEEDS_ANY_GROUP] = count_grouped(self, TRUE) + count_grouped(self, FALSE) > 0,
  };
  for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
    gtk_widget_action_set_enabled(GTK_WIDGET(self), commands[i].name, met[commands[i].need]);
}

void esp_editor_install_actions(GtkWidgetClass *widget_class) {
  for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
    gtk_widget_class_install_action(widget_class, commands[i].name, NULL, activate);
    if (commands[i].keys == NULL)
      continue;
    g_autoptr(GtkShortcut) shortcut =
        gtk_shortcut_new(gtk_shortcut_trigger_parse_string(commands[i].keys),
                         gtk_named_action_new(commands[i].name));
    gtk_widget_class_add_shortcut(widget_class, shortcut);
  }
}
