/* The keys whose meaning depends on what the canvas is doing. The others are the editor's actions.
 */
#include "canvas/canvas-private.h"

#include <math.h>

#define KEY_STEP 16.0f
#define PAN_STEP 48.0f
#define SIDEWAYS_COST 2.5f /* of a tile that lies off the arrow's line, against one further on */

static graphene_point_t direction_of(guint key) {
  return (graphene_point_t){(float)((key == GDK_KEY_Right) - (key == GDK_KEY_Left)),
                            (float)((key == GDK_KEY_Down) - (key == GDK_KEY_Up))};
}

/* The next tile in a direction; with nothing selected, the one nearest to the view's left edge. */
static const EspPlace *find_neighbour(EspCanvas *self, graphene_point_t way) {
  const EspPlace *here = esp_board_tile(&self->board, esp_canvas_get_selected(self));
  const EspBox from = here != NULL ? here->box : esp_canvas_get_visible_box(self);
  const EspPlace *best = NULL;
  float least = INFINITY;
  for (guint i = 0; i < self->board.tiles->len; i++) {
    const EspPlace *tile = self->board.tiles->pdata[i];
    const float dx = tile->box.x - from.x;
    const float dy = tile->box.y - from.y;
    const float ahead = dx * way.x + dy * way.y;
    const float cost =
        here != NULL ? ahead + SIDEWAYS_COST * fabsf(dx * way.y - dy * way.x) : hypotf(dx, dy);
    if ((here == NULL || ahead > 0) && cost < least) {
      least = cost;
      best = tile;
    }
  }
  return best;
}

static void go(EspCanvas *self, graphene_point_t way, gboolean adding) {
  const EspPlace *tile = find_neighbour(self, way);
  if (tile == NULL)
    return;
  esp_canvas_choose(self, tile, 0, adding);
  esp_canvas_reveal(self, tile->box);
  /* A screen reader follows the focus. */
  gtk_widget_grab_focus(GTK_WIDGET(esp_canvas_find_node(self, tile->node->id)));
}

static void on_arrow(EspCanvas *self, graphene_point_t way, GdkModifierType keys) {
  const EspNode *selected = esp_canvas_get_selected(self);
  if (self->drag.kind == ESP_DRAG_KEYED_WIRE) {
    esp_canvas_step_wire(self, (int)(way.x + way.y));
  } else if ((keys & GDK_ALT_MASK) || ((keys & GDK_CONTROL_MASK) && selected == NULL)) {
    esp_viewport_pan(&self->view, -way.x * PAN_STEP, -way.y * PAN_STEP);
  } else if (keys & GDK_CONTROL_MASK) {
    esp_document_move_selected(self->document, way.x * KEY_STEP, way.y * KEY_STEP);
    esp_canvas_reveal(self, esp_board_tile(&self->board, selected)->box);
  } else {
    go(self, way, (keys & GDK_SHIFT_MASK) != 0);
  }
}

static void on_escape(EspCanvas *self) {
  if (self->drag.kind == ESP_DRAG_NONE && self->selected_wire.node == NULL)
    esp_document_select(self->document, NULL, 0);
  self->selected_wire = (EspTerminal){0};
  esp_canvas_cancel_drag(self);
  g_signal_emit_by_name(self, "notice", NULL);
}

static void on_enter(EspCanvas *self) {
  const EspDrag drag = self->drag;
  if (drag.kind == ESP_DRAG_KEYED_WIRE) {
    esp_canvas_cancel_drag(self);
    esp_canvas_drop_wire(self, &drag);
  } else {
    gtk_widget_activate_action(GTK_WIDGET(self), "editor.fold", NULL);
  }
}

static void request_menu(EspCanvas *self) {
  const EspPlace *tile = esp_board_tile(&self->board, esp_canvas_get_selected(self));
  graphene_point_t at = esp_widget_get_centre(GTK_WIDGET(self));
  if (tile != NULL) {
    esp_canvas_reveal(self, tile->box);
    at = esp_viewport_to_widget(&self->view,
                                (graphene_point_t){tile->box.x + tile->box.width, tile->box.y});
  }
  g_signal_emit_by_name(self, "menu-requested", &at);
}

static gboolean on_key_pressed(EspCanvas *self, guint key, guint code, GdkModifierType keys) {
  const graphene_point_t way = direction_of(key);
  if (way.x != 0 || way.y != 0)
    on_arrow(self, way, keys);
  else if (key == GDK_KEY_Escape)
    on_escape(self);
  else if ((key == GDK_KEY_Return || key == GDK_KEY_KP_Enter) &&
           !(keys & gtk_accelerator_get_default_mod_mask()))
    on_enter(self);
  else if (key == GDK_KEY_Menu || (key == GDK_KEY_F10 && (keys & GDK_SHIFT_MASK)))
    request_menu(self);
  else
    return GDK_EVENT_PROPAGATE;
  esp_canvas_view_moved(GTK_WIDGET(self));
  return GDK_EVENT_STOP;
}

void esp_canvas_add_keys(EspCanvas *self) {
  GtkEventController *keys = gtk_event_controller_key_new();
  g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key_pressed), self);
  gtk_widget_add_controller(GTK_WIDGET(self), keys);
}
