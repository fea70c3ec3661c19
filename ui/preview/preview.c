#include "preview/preview.h"

#include <glib/gi18n.h>

#include "labels/paint-tools.h"
#include "preview/levels.h"
#include "preview/status-bar.h"
#include "preview/table-view.h"
#include "viewport.h"
#include "widgets.h"

#define SPINNER_DELAY_MILLISECONDS 250 /* quick results come without a flicker */
#define PAINTING_SHARE 0.7             /* of the height that the preview shares with the canvas */
#define TABLE_WIDTH 380

struct _EspPreview {
  AdwBin parent_instance;
  GtkLabel *title;
  GtkToggleButton *pin;
  GtkSpinner *spinner;
  GtkToggleButton *paint;
  GtkToggleButton *mask;
  GtkToggleButton *errors;
  GtkToggleButton *compare;
  GtkMenuButton *levels_button;
  EspLevels *levels;
  GtkButton *zoom;
  EspPaintTools *tools;
  EspImageView *view;
  EspTableView *table;
  GtkLabel *number;
  GtkLabel *problem;
  EspStatusBar *status;
  EspPreviewer *previewer;
  guint spinner_source;
  char *masks;           /* the folder whose overlay has been offered */
  gboolean mask_offered; /* the overlay is on without having been asked for */
  int usual_height;      /* to go back to after painting, or 0 */
};

G_DEFINE_FINAL_TYPE(EspPreview, esp_preview, ADW_TYPE_BIN)

static EspSheet *get_sheet(EspPreview *self) {
  return esp_previewer_get_sheet(self->previewer);
}

static EspLabels *get_labels(EspPreview *self) {
  return esp_library_get_labels(esp_sheet_get_library(get_sheet(self)));
}

static const EspFrame *get_frame(EspPreview *self) {
  static const EspFrame empty = {0};
  const EspFrame *frame = esp_previewer_get_frame(self->previewer);
  return frame != NULL ? frame : &empty;
}

static gboolean is_on(GtkToggleButton *button) {
  return gtk_toggle_button_get_active(button);
}

static gboolean shows_marks(EspPreview *self) {
  return is_on(self->paint) || is_on(self->mask);
}

static gboolean fits(const EspClassMap *map, const EspFrame *frame) {
  return map == NULL || (map->width == frame->facts.width && map->height == frame->facts.height);
}

/* Why something that is switched on does not show, or NULL. */
static const char *explain(EspPreview *self, const EspFrame *frame) {
  EspSheet *sheet = get_sheet(self);
  const gboolean needs_sheet = shows_marks(self) || is_on(self->errors);
  if (frame->texture == NULL || frame->table != NULL || (!needs_sheet && !is_on(self->compare)))
    return NULL;
  if (frame->resized)
    return _("No overlay: the result’s size differs from the image’s");
  if (needs_sheet && esp_sheet_get_problem(sheet) != NULL)
    return esp_sheet_get_problem(sheet);
  if (!needs_sheet || g_strcmp0(esp_sheet_get_path(sheet), frame->path) != 0)
    return is_on(self->paint) ? _("Reading the labels…") : NULL;
  if (!fits(esp_sheet_get_strokes(sheet), frame))
    return _("The saved strokes have another size than the image");
  if (!fits(esp_sheet_get_mask(sheet), frame))
    return _("The mask has another size than the image");
  if (esp_sheet_get_mask(sheet) == NULL && esp_sheet_get_strokes(sheet) == NULL)
    return is_on(self->paint) ? _("Mark what to find, and some background")
                              : _("This image has no mask");
  return is_on(self->errors) && frame->is_original ? _("Select a result to see its errors") : NULL;
}

static void show_facts(EspPreview *self) {
  esp_status_bar_show_facts(self->status, get_frame(self), esp_previewer_get_probe(self->previewer),
                            get_labels(self));
}

static void show_legend(EspPreview *self) {
  const EspFrame *frame = get_frame(self);
  esp_status_bar_show_legend(self->status, frame, get_sheet(self),
                             shows_marks(self) && frame->table == NULL, explain(self, frame));
}

static void show_marks(EspPreview *self) {
  EspSheet *sheet = get_sheet(self);
  const gboolean shown = shows_marks(self);
  esp_image_view_set_marks(self->view, shown ? esp_sheet_get_mask(sheet) : NULL,
                           esp_library_get_inverted(esp_sheet_get_library(sheet)),
                           shown ? esp_sheet_get_strokes(sheet) : NULL);
  show_legend(self);
}

/* A table of places stands beside the image that they are marked on. Any other covers it. */
static void show_table(EspPreview *self, EspTable *table) {
  const gboolean beside = esp_image_view_shows_places(self->view);
  esp_table_view_set_table(self->table, table);
  gtk_widget_set_halign(GTK_WIDGET(self->table), beside ? GTK_ALIGN_END : GTK_ALIGN_FILL);
  gtk_widget_set_size_request(GTK_WIDGET(self->table), beside ? TABLE_WIDTH : -1, -1);
  gtk_widget_set_margin_end(GTK_WIDGET(self->view), beside ? TABLE_WIDTH : 0);
}

static void show_frame(EspPreview *self, const EspFrame *frame) {
  g_autofree char *number = frame->is_number ? g_strdup_printf("%.6g", frame->number) : NULL;
  if (g_strcmp0(gtk_label_get_text(self->title), frame->title) != 0) {
    gtk_label_set_text(self->title, frame->title);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->title), frame->title);
  }
  gpointer for_pixels[] = {self->mask, self->errors, self->compare, self->levels_button};
  for (gsize i = 0; i < G_N_ELEMENTS(for_pixels); i++)
    gtk_widget_set_sensitive(for_pixels[i], frame->table == NULL && !frame->is_number);
  esp_label_show_text(self->number, number);
  esp_label_show_text(self->problem, frame->problem);
  esp_image_view_set_frame(self->view, frame);
  show_table(self, frame->table);
  esp_levels_show_frame(self->levels, frame);
  esp_widget_set_class(self->view, "backdrop-only", frame->is_number || frame->problem != NULL);
  show_legend(self);
  show_facts(self);
}

static void start_spinner(gpointer user_data) {
  EspPreview *self = user_data;
  self->spinner_source = 0;
  gtk_spinner_start(self->spinner);
}

static void on_previewer_changed(EspPreview *self) {
  const gboolean busy = esp_previewer_is_busy(self->previewer);
  g_clear_handle_id(&self->spinner_source, g_source_remove);
  if (busy)
    self->spinner_source = g_timeout_add_once(SPINNER_DELAY_MILLISECONDS, start_spinner, self);
  else
    gtk_spinner_stop(self->spinner);

  const EspFrame *frame = esp_previewer_get_frame(self->previewer);
  const EspFrame empty = {.title = _("Preview"),
                          .problem = busy ? NULL : _("Add images to see what the pipeline does")};
  show_frame(self, frame != NULL ? frame : &empty);
  gtk_toggle_button_set_active(self->pin, esp_previewer_is_pinned(self->previewer));
  /* A new folder's masks are shown on the image, but must not cover a result. */
  if (self->mask_offered && frame != NULL && frame->texture != NULL && !frame->is_original)
    gtk_toggle_button_set_active(self->mask, FALSE);
}

static void on_display_changed(EspPreview *self) {
  EspDisplay display = esp_levels_get_display(self->levels);
  display.compare = is_on(self->compare);
  display.errors = is_on(self->errors);
  display.painting = is_on(self->paint);
  esp_sheet_set_wanted(get_sheet(self), shows_marks(self) || display.errors);
  esp_previewer_set_display(self->previewer, display);
  show_marks(self);
}

static void on_pin_toggled(EspPreview *self) {
  if (is_on(self->pin) != esp_previewer_is_pinned(self->previewer))
    esp_previewer_set_pinned(self->previewer, is_on(self->pin));
}

static void on_mask_toggled(EspPreview *self) {
  self->mask_offered = FALSE;
  on_display_changed(self);
}

static void on_library_edited(EspPreview *self, EspLibrary *library) {
  const char *masks = esp_library_get_masks(library);
  if (g_strcmp0(masks, self->masks) == 0)
    return;
  g_free(self->masks);
  self->masks = g_strdup(masks);
  if (masks != NULL && !is_on(self->mask)) {
    gtk_toggle_button_set_active(self->mask, TRUE);
    self->mask_offered = TRUE;
  }
}

static void make_room(EspPreview *self, gboolean painting) {
  GtkWidget *parent = gtk_widget_get_parent(GTK_WIDGET(self));
  if (!GTK_IS_PANED(parent))
    return;
  const int height = gtk_paned_get_position(GTK_PANED(parent));
  const int roomy = (int)(PAINTING_SHARE * gtk_widget_get_height(parent));
  if (painting ? height < roomy : self->usual_height > 0)
    gtk_paned_set_position(GTK_PANED(parent), painting ? roomy : self->usual_height);
  self->usual_height = painting && height < roomy ? height : 0;
}

static void on_paint_toggled(EspPreview *self) {
  gtk_widget_set_visible(GTK_WIDGET(self->tools), is_on(self->paint));
  make_room(self, is_on(self->paint));
  gtk_widget_grab_focus(GTK_WIDGET(self->view));
  on_display_changed(self);
}

static void on_pointed(EspPreview *self) {
  EspPoint at;
  const EspSceneFacts facts = self->previewer != NULL ? get_frame(self)->facts : (EspSceneFacts){0};
  const gboolean inside = esp_image_view_get_pointer(self->view, &at) && at.x >= 0 && at.y >= 0 &&
                          at.x < (float)facts.width && at.y < (float)facts.height;
  if (self->previewer != NULL)
    esp_previewer_place_probe(self->previewer,
                              inside ? (EspProbe){TRUE, (guint)at.x, (guint)at.y} : (EspProbe){0});
}

static void on_zoomed(EspPreview *self) {
  /* Translators: the zoom, as a percentage. */
  g_autofree char *text = g_strdup_printf(_("%.0f%%"), 100 * esp_image_view_get_zoom(self->view));
  if (g_strcmp0(text, gtk_button_get_label(self->zoom)) != 0)
    gtk_button_set_label(self->zoom, text);
  if (self->previewer != NULL)
    esp_previewer_set_sight(self->previewer, esp_image_view_get_sight(self->view));
  on_pointed(self);
}

static void toggle(GtkToggleButton *button) {
  gtk_toggle_button_set_active(button, !is_on(button));
}

void esp_preview_show_errors(EspPreview *self, gboolean shown) {
  gtk_toggle_button_set_active(self->errors, shown);
}

void esp_preview_start_painting(EspPreview *self) {
  gtk_toggle_button_set_active(self->paint, TRUE);
  gtk_widget_grab_focus(GTK_WIDGET(self->view));
}

static void choose_tool(EspPreview *self, EspTool tool) {
  gtk_toggle_button_set_active(self->paint, TRUE);
  esp_paint_tools_choose(self->tools, tool);
}

/* The keys that are there only while painting. */
static gboolean press_paint_key(EspPreview *self, guint key) {
  if (key == GDK_KEY_x)
    esp_paint_tools_next_class(self->tools);
  else if (key == GDK_KEY_bracketleft || key == GDK_KEY_bracketright)
    esp_paint_tools_resize_brush(self->tools, key == GDK_KEY_bracketright);
  else if (key == GDK_KEY_F2)
    esp_paint_tools_rename_class(self->tools);
  else if (key == GDK_KEY_Escape)
    toggle(self->paint);
  else
    return GDK_EVENT_PROPAGATE;
  return GDK_EVENT_STOP;
}

static gboolean on_key_pressed(EspPreview *self, guint pressed, guint code, GdkModifierType state) {
  const guint key = gdk_keyval_to_lower(pressed);
  if (state & (GDK_CONTROL_MASK | GDK_ALT_MASK))
    return GDK_EVENT_PROPAGATE;
  if (key == GDK_KEY_b)
    choose_tool(self, ESP_TOOL_BRUSH);
  else if (key == GDK_KEY_e)
    choose_tool(self, ESP_TOOL_ERASER);
  else if (key == GDK_KEY_f)
    choose_tool(self, ESP_TOOL_FILL);
  else if (key == GDK_KEY_m)
    toggle(self->mask);
  else if (key == GDK_KEY_r)
    toggle(self->errors);
  else if (key == GDK_KEY_c)
    toggle(self->compare);
  else if (key == GDK_KEY_s)
    esp_levels_toggle_stretch(self->levels);
  else if (key == GDK_KEY_l)
    gtk_menu_button_popup(self->levels_button);
  else if (key == GDK_KEY_Page_Up || key == GDK_KEY_Page_Down)
    esp_library_step(esp_sheet_get_library(get_sheet(self)), key == GDK_KEY_Page_Down);
  else
    return is_on(self->paint) && press_paint_key(self, key);
  return GDK_EVENT_STOP;
}

static void pin(GtkWidget *widget, const char *action, GVariant *parameter) {
  toggle(ESP_PREVIEW(widget)->pin);
}

static void zoom_in(GtkWidget *widget, const char *action, GVariant *parameter) {
  esp_image_view_zoom(ESP_PREVIEW(widget)->view, ESP_ZOOM_STEP);
}

static void zoom_out(GtkWidget *widget, const char *action, GVariant *parameter) {
  esp_image_view_zoom(ESP_PREVIEW(widget)->view, 1 / ESP_ZOOM_STEP);
}

static void actual_size(GtkWidget *widget, const char *action, GVariant *parameter) {
  EspImageView *view = ESP_PREVIEW(widget)->view;
  esp_image_view_zoom(view, 1 / esp_image_view_get_zoom(view));
}

static void fit(GtkWidget *widget, const char *action, GVariant *parameter) {
  esp_image_view_fit(ESP_PREVIEW(widget)->view);
}

static void watch(EspPreview *self, gpointer model, const char *signal, GCallback func) {
  g_signal_connect_object(model, signal, func, self, G_CONNECT_SWAPPED);
}

void esp_preview_set_previewer(EspPreview *self, EspPreviewer *previewer) {
  self->previewer = g_object_ref(previewer);
  esp_paint_tools_attach(self->tools, self->view, previewer);
  watch(self, previewer, "changed", G_CALLBACK(on_previewer_changed));
  watch(self, previewer, "probed", G_CALLBACK(show_facts));
  watch(self, get_sheet(self), "changed", G_CALLBACK(show_marks));
  watch(self, get_labels(self), "classes-changed", G_CALLBACK(show_legend));
  watch(self, esp_sheet_get_library(get_sheet(self)), "edited", G_CALLBACK(on_library_edited));
  on_previewer_changed(self);
}

static void esp_preview_dispose(GObject *object) {
  EspPreview *self = ESP_PREVIEW(object);
  g_clear_handle_id(&self->spinner_source, g_source_remove);
  g_clear_object(&self->previewer);
  g_clear_pointer(&self->masks, g_free);
  G_OBJECT_CLASS(esp_preview_parent_class)->dispose(object);
}

static void esp_preview_class_init(EspPreviewClass *klass) {
  static const EspWidgetAction actions[] = {
      {"preview.zoom-in", zoom_in, {GDK_KEY_plus, GDK_KEY_equal, GDK_KEY_KP_Add}},
      {"preview.zoom-out", zoom_out, {GDK_KEY_minus, GDK_KEY_KP_Subtract}},
      {"preview.actual-size", actual_size, {GDK_KEY_1, GDK_KEY_KP_1}},
      {"preview.pin", pin, {GDK_KEY_p}},
      {"preview.fit", fit, {GDK_KEY_0, GDK_KEY_KP_0}},
  };
  G_OBJECT_CLASS(klass)->dispose = esp_preview_dispose;
  g_type_ensure(ESP_TYPE_IMAGE_VIEW);
  g_type_ensure(ESP_TYPE_LEVELS);
  g_type_ensure(ESP_TYPE_PAINT_TOOLS);
  g_type_ensure(ESP_TYPE_STATUS_BAR);
  g_type_ensure(ESP_TYPE_TABLE_VIEW);

  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("preview/preview.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspPreview, title);
  gtk_widget_class_bind_template_child(widget_class, EspPreview, pin);
  gtk_widget_class_bind_template_child(widget_class, EspPreview, spinner);
  gtk_widget_class_bind_template_child(widget_class, EspPreview, paint);
  gtk_widget_class_bind_template_child(widget_class, EspPreview, mask);
  gtk_widget_class_bind_template_child(widget_class, EspPreview, errors);
  gtk_widget_class_bind_template_child(widget_class, EspPreview, compare);
  gtk_widget_class_bind_template_child(widget_class, EspPreview, levels_button);
  gtk_widget_class_bind_template_child(widget_class, EspPreview, levels);
  gtk_widget_class_bind_template_child(widget_class, EspPreview, zoom);
  gtk_widget_class_bind_template_child(widget_class, EspPreview, tools);
  gtk_widget_class_bind_template_child(widget_class, EspPreview, view);
  gtk_widget_class_bind_template_child(widget_class, EspPreview, table);
  gtk_widget_class_bind_template_child(widget_class, EspPreview, number);
  gtk_widget_class_bind_template_child(widget_class, EspPreview, problem);
  gtk_widget_class_bind_template_child(widget_class, EspPreview, status);
  gtk_widget_class_bind_template_callback(widget_class, on_display_changed);
  gtk_widget_class_bind_template_callback(widget_class, on_mask_toggled);
  gtk_widget_class_bind_template_callback(widget_class, on_pin_toggled);
  gtk_widget_class_bind_template_callback(widget_class, on_paint_toggled);
  gtk_widget_class_bind_template_callback(widget_class, on_pointed);
  gtk_widget_class_bind_template_callback(widget_class, on_zoomed);
  gtk_widget_class_bind_template_callback(widget_class, on_key_pressed);
  esp_widget_class_install_actions(widget_class, actions, G_N_ELEMENTS(actions));
}

static void esp_preview_init(EspPreview *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
