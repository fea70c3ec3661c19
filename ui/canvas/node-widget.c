#include "canvas/node-widget.h"

#include <adwaita.h>
#include <glib/gi18n.h>

#include "canvas/glimpse.h"
#include "model/names.h"
#include "widgets.h"

struct _EspNodeWidget {
  GtkWidget parent_instance;
  GtkWidget *face;
  GtkBox *rows;
  GtkLabel *title;
  EspGlimpse *glimpse;
  GtkWidget *poster; /* stands in for the face when that is too small to read */
  GtkInscription *poster_title;
  GtkPicture *poster_picture;
  GtkWidget *badges;
  GtkWidget *lock;
  GtkWidget *expander;
  GtkLabel *count; /* these two are NULL but for a group */
  GtkLabel *contents;
  EspDetail detail;
  const EspOperator *op;
  GtkWidget *socket_dots[ESP_MAX_SOCKETS];
  GtkWidget *output_dots[ESP_MAX_OUTPUTS];
  GtkLabel *input_labels[ESP_MAX_INPUTS];
  GtkLabel *output_labels[ESP_MAX_OUTPUTS];
  GtkLabel *value_labels[ESP_MAX_PARAMS];
};

G_DEFINE_FINAL_TYPE(EspNodeWidget, esp_node_widget, GTK_TYPE_WIDGET)

static GtkBox *add_row(EspNodeWidget *self) {
  GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
  gtk_widget_set_size_request(row, -1, (int)ESP_NODE_ROW_HEIGHT);
  /* Wires run from left to right in every script. */
  gtk_widget_set_direction(row, GTK_TEXT_DIR_LTR);
  gtk_box_append(self->rows, row);
  return GTK_BOX(row);
}

static GtkLabel *add_label(GtkBox *row, const char *text, float xalign) {
  GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", xalign, "hexpand", TRUE,
                                  "ellipsize", PANGO_ELLIPSIZE_END, NULL);
  gtk_box_append(row, label);
  return GTK_LABEL(label);
}

static GtkWidget *add_dot(GtkBox *row, EspPort port, gboolean is_output) {
  GtkWidget *dot = g_object_new(ADW_TYPE_BIN, "accessible-role", GTK_ACCESSIBLE_ROLE_IMG, "valign",
                                GTK_ALIGN_CENTER, NULL);
  gtk_widget_add_css_class(dot, "port");
  gtk_widget_add_css_class(dot, esp_port_type_name(port.type));
  /* Translators: a port's name and its type, such as "Level: takes a number". */
  g_autofree char *text = g_strdup_printf(is_output ? _("%s: gives %s") : _("%s: takes %s"),
                                          _(port.label), esp_port_type_phrase(port.type));
  gtk_widget_set_tooltip_text(dot, text);
  esp_widget_set_accessible_name(dot, text);
  gtk_widget_set_cursor_from_name(dot, "crosshair");
  gtk_box_append(row, dot);
  return dot;
}

static void add_port_rows(EspNodeWidget *self) {
  const EspOperator *op = self->op;
  const guint inputs = esp_operator_count_inputs(op);
  const guint outputs = esp_operator_count_outputs(op);
  for (guint i = 0; i < MAX(inputs, outputs); i++) {
    GtkBox *row = add_row(self);
    if (i < inputs) {
      self->socket_dots[i] = add_dot(row, op->inputs[i], FALSE);
      self->input_labels[i] = add_label(row, NULL, 0);
    }
    if (i < outputs) {
      self->output_labels[i] = add_label(row, _(op->outputs[i].label), 1);
      self->output_dots[i] = add_dot(row, op->outputs[i], TRUE);
    }
  }
}

static void add_param_rows(EspNodeWidget *self) {
  for (guint param = 0; param < esp_operator_count_params(self->op); param++) {
    GtkBox *row = add_row(self);
    const EspPort socket = esp_operator_get_socket(self->op, ESP_PARAM_SOCKET(param));
    if (socket.id != NULL)
      self->socket_dots[ESP_PARAM_SOCKET(param)] = add_dot(row, socket, FALSE);
    GtkLabel *name = add_label(row, _(self->op->params[param].label), 0);
    gtk_widget_add_css_class(GTK_WIDGET(name), "dim-label");
    self->value_labels[param] = add_label(row, NULL, 1);
  }
}

static void add_group_rows(EspNodeWidget *self) {
  GtkBox *row = add_row(self);
  add_dot(row, (EspPort){.label = N_("Group"), .type = ESP_PORT_ANY}, FALSE);
  self->count = add_label(row, NULL, 0);
  if (esp_operator_count_outputs(self->op) > 0)
    self->output_dots[0] = add_dot(row, self->op->outputs[0], TRUE);
  self->contents = add_label(add_row(self), NULL, 0);
  gtk_widget_add_css_class(GTK_WIDGET(self->contents), "dim-label");
  gtk_widget_add_css_class(GTK_WIDGET(self), "group");
  gtk_widget_set_visible(self->expander, TRUE);
}

static void describe(EspNodeWidget *self, const char *title, const char *description) {
  gtk_label_set_text(self->title, title);
  gtk_inscription_set_text(self->poster_title, title);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, title,
                                 GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, description, -1);
}

EspNodeWidget *esp_node_widget_new(const EspNode *node) {
  EspNodeWidget *self = g_object_new(ESP_TYPE_NODE_WIDGET, NULL);
  self->op = node->op;
  if (node->collapsed) {
    add_group_rows(self);
    return self;
  }
  describe(self, esp_node_title(node), _(node->op->help));
  gtk_widget_add_css_class(GTK_WIDGET(self), esp_category_name(node->op->category));
  add_port_rows(self);
  add_param_rows(self);
  return self;
}

gboolean esp_node_widget_suits(EspNodeWidget *self, const EspNode *node) {
  return self->op == node->op && (self->count != NULL) == node->collapsed;
}

/* Setting a label's text has it measured anew, even if the text is the same. */
static void update_label(GtkLabel *label, const char *text, const char *tooltip) {
  if (g_str_equal(gtk_label_get_text(label), text))
    return;
  gtk_label_set_text(label, text);
  gtk_widget_set_tooltip_text(GTK_WIDGET(label), tooltip);
}

gboolean esp_wire_is_remote(const EspNode *node, guint socket) {
  const EspNode *source = node->sources[socket].node;
  return source != NULL && node->group != NULL && g_strcmp0(node->group, source->group) != 0;
}

/* Such as "‹ Stage 3 · Sobel", or "‹ Channel Red". */
static char *name_remote_source(const EspNode *source) {
  if (source->group != NULL)
    return g_strdup_printf("‹ %s · %s", source->group, esp_node_title(source));
  const gboolean has_param = esp_operator_count_params(source->op) > 0;
  g_autofree char *value = has_param ? esp_node_value_text(source, 0) : g_strdup("");
  return g_strdup_printf("‹ %s %s", esp_node_title(source), value);
}

static void update_input(EspNodeWidget *self, const EspNode *node, guint input) {
  const gboolean remote = esp_wire_is_remote(node, input);
  g_autofree char *source = remote ? name_remote_source(node->sources[input].node) : NULL;
  update_label(self->input_labels[input], remote ? source : _(self->op->inputs[input].label),
               source);
  esp_widget_set_class(self->input_labels[input], "remote", remote);
  if (input == 0 && esp_operator_count_outputs(self->op) == 1)
    gtk_widget_set_visible(GTK_WIDGET(self->output_labels[0]), !remote);
}

static void update_node(EspNodeWidget *self, const EspNode *node) {
  for (guint input = 0; input < esp_operator_count_inputs(self->op); input++)
    update_input(self, node, input);
  for (guint param = 0; param < esp_operator_count_params(self->op); param++) {
    const gboolean driven = node->sources[ESP_PARAM_SOCKET(param)].node != NULL;
    g_autofree char *value = esp_node_value_text(node, param);
    update_label(self->value_labels[param], driven ? _("wired") : value, NULL);
  }
  for (guint socket = 0; socket < ESP_MAX_SOCKETS; socket++) {
    if (self->socket_dots[socket] != NULL)
      esp_widget_set_class(self->socket_dots[socket], "vacant", node->sources[socket].node == NULL);
  }
}

static void update_group(EspNodeWidget *self, const EspNode *node, const GPtrArray *members) {
  g_autofree char *summary = esp_group_summary(members);
  g_autofree char *count =
      g_strdup_printf(ngettext("%u node", "%u nodes", members->len), members->len);
  update_label(self->count, count, NULL);
  update_label(self->contents, summary, summary);
  if (!g_str_equal(gtk_label_get_text(self->title), node->group))
    describe(self, node->group, summary);
}

/* What is wrong with a node, with its title first if that is not on the tile; or NULL. */
static char *find_problem(const EspNode *node, EspSurveyor *surveyor) {
  const char *missing = esp_node_missing_input(node);
  g_autofree char *problem = missing != NULL
                                 ? g_strdup_printf(_("Needs a wire to “%s”"), missing)
                                 : g_strdup(esp_surveyor_get(surveyor, node->id)->problem);
  if (problem == NULL || !node->collapsed)
    return g_steal_pointer(&problem);
  return g_strdup_printf(_("%s: %s"), esp_node_title(node), problem);
}

void esp_node_widget_update(EspNodeWidget *self, const EspNode *node, const GPtrArray *members,
                            EspSurveyor *surveyor) {
  if (node->collapsed)
    update_group(self, node, members);
  else
    update_node(self, node);

  g_autofree char *problem = NULL;
  double seconds = 0;
  gboolean locked = TRUE;
  gboolean bypassed = TRUE;
  for (guint i = 0; i < members->len; i++) {
    const EspNode *member = members->pdata[i];
    if (problem == NULL)
      problem = find_problem(member, surveyor);
    seconds += esp_surveyor_get(surveyor, member->id)->seconds;
    locked &= member->locked;
    bypassed &= member->bypassed;
  }
  const EspSighting *seen = esp_surveyor_get(surveyor, node->id);
  esp_glimpse_show(self->glimpse, &(EspSighting){seen->texture, seen->caption, seconds, problem},
                   bypassed ? _("Bypassed") : NULL);
  gtk_picture_set_paintable(self->poster_picture,
                            problem == NULL ? GDK_PAINTABLE(seen->texture) : NULL);
  gtk_widget_set_visible(self->lock, locked);
  esp_widget_set_class(self, "locked", locked);
  esp_widget_set_class(self, "bypassed", bypassed);
  esp_widget_set_class(self, "faulty", problem != NULL);
  /* A node that has only just been added is not in error. */
  esp_widget_set_class(self, "unwired", esp_node_missing_input(node) != NULL);
}

EspDetail esp_node_widget_get_detail(EspNodeWidget *self) {
  return self->detail;
}

void esp_node_widget_set_detail(EspNodeWidget *self, EspDetail detail) {
  self->detail = detail;
  esp_widget_set_class(self, "far", detail != ESP_DETAIL_FULL);
  gtk_widget_set_visible(self->poster, detail != ESP_DETAIL_FULL);
  gtk_widget_set_visible(self->face, detail != ESP_DETAIL_SPECK);
}

void esp_node_widget_set_selected(EspNodeWidget *self, gboolean selected, int port) {
  esp_widget_set_class(self, "selected", selected);
  for (int i = 0; self->output_labels[1] != NULL && i < ESP_MAX_OUTPUTS; i++) {
    if (self->output_labels[i] != NULL)
      esp_widget_set_class(self->output_labels[i], "shown", i == port);
  }
}

GtkWidget *esp_node_widget_get_dot(EspNodeWidget *self, EspPin pin) {
  if (pin.is_output)
    return pin.index < ESP_MAX_OUTPUTS ? self->output_dots[pin.index] : NULL;
  return pin.index < ESP_MAX_SOCKETS ? self->socket_dots[pin.index] : NULL;
}

static void esp_node_widget_dispose(GObject *object) {
  gtk_widget_dispose_template(GTK_WIDGET(object), ESP_TYPE_NODE_WIDGET);
  G_OBJECT_CLASS(esp_node_widget_parent_class)->dispose(object);
}

static void esp_node_widget_class_init(EspNodeWidgetClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = esp_node_widget_dispose;
  g_type_ensure(ESP_TYPE_GLIMPSE);

  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_css_name(widget_class, "node");
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
  gtk_widget_class_set_layout_manager_type(widget_class, GTK_TYPE_BIN_LAYOUT);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("canvas/node-widget.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspNodeWidget, rows);
  gtk_widget_class_bind_template_child(widget_class, EspNodeWidget, title);
  gtk_widget_class_bind_template_child(widget_class, EspNodeWidget, face);
  gtk_widget_class_bind_template_child(widget_class, EspNodeWidget, glimpse);
  gtk_widget_class_bind_template_child(widget_class, EspNodeWidget, poster);
  gtk_widget_class_bind_template_child(widget_class, EspNodeWidget, poster_title);
  gtk_widget_class_bind_template_child(widget_class, EspNodeWidget, poster_picture);
  gtk_widget_class_bind_template_child(widget_class, EspNodeWidget, badges);
  gtk_widget_class_bind_template_child(widget_class, EspNodeWidget, lock);
  gtk_widget_class_bind_template_child(widget_class, EspNodeWidget, expander);
}

static void esp_node_widget_init(EspNodeWidget *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_widget_set_size_request(GTK_WIDGET(self->title), -1, (int)ESP_NODE_TITLE_HEIGHT);
}
