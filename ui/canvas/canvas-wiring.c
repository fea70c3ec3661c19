#include "canvas/canvas-private.h"

#include <glib/gi18n.h>
#include <math.h>

#include "model/names.h"

#define SNAP_REACH 22.0f

/* Why a wire may not join an output and a socket, given in either order; or NULL. */
static char *find_refusal(EspTerminal a, EspTerminal b) {
  const EspTerminal from = a.pin.is_output ? a : b;
  const EspTerminal to = a.pin.is_output ? b : a;
  return esp_wire_refusal((EspOutlet){(EspNode *)from.node, from.pin.index}, to.node, to.pin.index);
}

static gboolean fits(EspCanvas *self, EspTerminal terminal) {
  if (!esp_board_has_pin(&self->board, terminal))
    return FALSE;
  g_autofree char *refusal = find_refusal(self->drag.anchor, terminal);
  return refusal == NULL;
}

static gboolean is_vacant(EspTerminal terminal) {
  return terminal.pin.is_output || terminal.node->sources[terminal.pin.index].node == NULL;
}

/* The pin of `node` that suits the wire best: one that fits, and of those a free one. */
static EspTerminal choose_pin(EspCanvas *self, const EspNode *node) {
  EspTerminal best = {0};
  int best_merit = -1;
  for (guint index = 0; index < ESP_MAX_SOCKETS; index++) {
    const EspTerminal terminal = {node, {!self->drag.anchor.pin.is_output, index}};
    if (!esp_board_has_pin(&self->board, terminal))
      continue;
    const int merit = fits(self, terminal) ? 1 + is_vacant(terminal) : 0;
    if (merit > best_merit) {
      best_merit = merit;
      best = terminal;
    }
  }
  return best;
}

static char *refuse_tile(const EspNode *node, gboolean needs_socket) {
  if (node->collapsed)
    return g_strdup_printf(_("Expand “%s” to wire its nodes"), node->group);
  return g_strdup_printf(needs_socket ? _("“%s” takes no wire") : _("“%s” gives nothing to wire"),
                         esp_node_title(node));
}

void esp_canvas_aim_wire(EspCanvas *self) {
  EspDrag *drag = &self->drag;
  const graphene_point_t point = esp_viewport_to_scene(&self->view, drag->pointer);
  const EspPlace *beneath = esp_board_find_place(self->board.tiles, point);
  const gboolean on_other = beneath != NULL && beneath->node != drag->anchor.node;
  drag->target = esp_board_find_pin(&self->board, point, !drag->anchor.pin.is_output, SNAP_REACH);
  if (drag->target.node == NULL && on_other)
    drag->target = choose_pin(self, beneath->node);

  g_autofree char *refusal = NULL;
  if (drag->target.node != NULL)
    refusal = find_refusal(drag->anchor, drag->target);
  else if (on_other)
    refusal = refuse_tile(beneath->node, drag->anchor.pin.is_output);
  drag->refused = refusal != NULL;
  g_signal_emit_by_name(self, "notice", refusal);
}

/* Asks for the operators that can take the wire. */
static void offer_operators(EspCanvas *self, const EspDrag *drag) {
  const gboolean keyed = drag->kind == ESP_DRAG_KEYED_WIRE;
  const graphene_point_t point = keyed ? esp_board_locate(&self->board, drag->anchor)
                                       : esp_viewport_to_scene(&self->view, drag->pointer);
  if (!keyed && esp_board_find_place(self->board.tiles, point) != NULL)
    return;
  self->vacancy = (EspVacancy){
      .placed = !keyed,
      .place = {roundf(drag->anchor.pin.is_output ? point.x : point.x - ESP_NODE_WIDTH),
                roundf(point.y - ESP_NODE_TITLE_HEIGHT - ESP_NODE_ROW_HEIGHT / 2)},
      .loose = drag->anchor};
  graphene_point_t at = esp_viewport_to_widget(&self->view, point);
  at = (graphene_point_t){CLAMP(at.x, 0, self->size.width), CLAMP(at.y, 0, self->size.height)};
  g_signal_emit_by_name(self, "palette-requested", &at);
}

void esp_canvas_drop_wire(EspCanvas *self, const EspDrag *drag) {
  const EspTerminal lifted = drag->lifted;
  const EspTerminal from = drag->anchor.pin.is_output ? drag->anchor : drag->target;
  const EspTerminal to = drag->anchor.pin.is_output ? drag->target : drag->anchor;
  if (drag->refused || (lifted.node != NULL && esp_terminal_equal(drag->target, lifted)))
    return;
  if (drag->target.node == NULL && lifted.node != NULL)
    esp_document_disconnect(self->document, lifted.node->id, lifted.pin.index);
  else if (drag->target.node == NULL)
    offer_operators(self, drag);
  else if (lifted.node != NULL)
    esp_document_rewire(self->document, lifted.node->id, lifted.pin.index, to.node->id,
                        to.pin.index, NULL);
  else
    esp_document_connect(self->document, from.node->id, from.pin.index, to.node->id, to.pin.index,
                         NULL);
}

static int compare_across(gconstpointer first, gconstpointer second) {
  const EspNode *a = ((const EspTerminal *)first)->node;
  const EspNode *b = ((const EspTerminal *)second)->node;
  return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : (a->y > b->y) - (a->y < b->y);
}

/* The sockets that can take the wire, from left to right, and then an empty terminal, which stands
 * for a new node. */
static GArray *list_targets(EspCanvas *self) {
  GArray *targets = g_array_new(FALSE, FALSE, sizeof(EspTerminal));
  for (guint i = 0; i < self->board.tiles->len; i++) {
    for (guint socket = 0; socket < ESP_MAX_SOCKETS; socket++) {
      const EspTerminal end = {((const EspPlace *)self->board.tiles->pdata[i])->node,
                               {FALSE, socket}};
      if (fits(self, end))
        g_array_append_val(targets, end);
    }
  }
  g_array_sort(targets, compare_across);
  return g_array_append_vals(targets, &(EspTerminal){0}, 1);
}

static void announce_target(EspCanvas *self) {
  const EspTerminal target = self->drag.target;
  g_autofree char *text =
      target.node == NULL
          ? g_strdup(_("To a new node. Arrows choose another end, Enter wires, Escape cancels."))
          : g_strdup_printf(
                _("To “%s” of “%s”. Arrows choose another end, Enter wires, Escape cancels."),
                _(esp_terminal_port(target).label), esp_node_title(target.node));
  const EspNode *node = target.node != NULL ? target.node : self->drag.anchor.node;
  esp_canvas_reveal(self, esp_board_tile(&self->board, node)->box);
  g_signal_emit_by_name(self, "notice", text);
}

void esp_canvas_step_wire(EspCanvas *self, int direction) {
  g_autoptr(GArray) targets = list_targets(self);
  guint at = 0;
  while (at + 1 < targets->len &&
         !esp_terminal_equal(g_array_index(targets, EspTerminal, at), self->drag.target))
    at++;
  at = (at + (direction > 0 ? 1 : targets->len - 1)) % targets->len;
  self->drag.target = g_array_index(targets, EspTerminal, at);
  announce_target(self);
}

void esp_canvas_start_wire(EspCanvas *self) {
  const EspOutlet from = esp_document_get_selection(self->document);
  if (from.node == NULL || esp_operator_count_outputs(from.node->op) == 0) {
    g_signal_emit_by_name(self, "notice", _("Select the node from which the wire is to start"));
    return;
  }
  gtk_widget_grab_focus(GTK_WIDGET(self));
  self->drag =
      (EspDrag){ESP_DRAG_KEYED_WIRE, .moved = TRUE, .anchor = {from.node, {TRUE, from.port}}};
  announce_target(self);
}

void esp_canvas_select_next_wire(EspCanvas *self) {
  const EspNode *node = esp_canvas_get_selected(self);
  const guint first = self->selected_wire.node == node ? self->selected_wire.pin.index + 1 : 0;
  for (guint i = 0; node != NULL && !node->collapsed && i < ESP_MAX_SOCKETS; i++) {
    const EspTerminal end = {node, {FALSE, (first + i) % ESP_MAX_SOCKETS}};
    if (is_vacant(end))
      continue;
    g_autofree char *text =
        g_strdup_printf(_("The wire to “%s”. Delete removes it, and A puts a node into it."),
                        _(esp_terminal_port(end).label));
    self->selected_wire = end;
    g_signal_emit_by_name(self, "notice", text);
    gtk_widget_queue_draw(GTK_WIDGET(self));
    return;
  }
}
