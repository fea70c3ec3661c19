#include "images/pairs.h"

#include <glib/gi18n.h>

#include "widgets.h"

#define NAMES_SHOWN 100 /* of each kind; a label with thousands of lines is slow to lay out */

struct _EspPairs {
  GtkPopover parent_instance;
  GtkSwitch *invert;
  GtkLabel *report;
  EspLibrary *library;
};

G_DEFINE_FINAL_TYPE(EspPairs, esp_pairs, GTK_TYPE_POPOVER)

typedef struct {
  guint count;
  GString *markup;
} Section;

/* `partner` may be NULL. */
static void add_line(Section *section, const char *path, const char *partner) {
  if (section->count++ >= NAMES_SHOWN)
    return;
  g_autofree char *name = g_filename_display_basename(path);
  g_autofree char *other = partner != NULL ? g_filename_display_basename(partner) : NULL;
  g_autofree char *line = other != NULL ? g_markup_printf_escaped("\n%s ↔ %s", name, other)
                                        : g_markup_printf_escaped("\n%s", name);
  g_string_append(section->markup, line);
}

/* Frees the section. */
static void add_section(GString *report, Section section, const char *heading) {
  g_autoptr(GString) lines = section.markup;
  g_autofree char *escaped = g_markup_escape_text(heading, -1);
  if (section.count > 0)
    g_string_append_printf(report, "%s<b>%s (%u)</b>%s%s", report->len > 0 ? "\n\n" : "", escaped,
                           section.count, lines->str, section.count > NAMES_SHOWN ? "\n…" : "");
}

static void on_show(EspPairs *self) {
  Section pairs = {0, g_string_new(NULL)};
  Section images = {0, g_string_new(NULL)};
  Section masks = {0, g_string_new(NULL)};
  GListModel *items = G_LIST_MODEL(esp_library_get_model(self->library));
  for (guint i = 0; i < g_list_model_get_n_items(items); i++) {
    g_autoptr(EspImageItem) item = g_list_model_get_item(items, i);
    const char *mask = esp_image_item_get_mask(item);
    add_line(mask != NULL ? &pairs : &images, esp_image_item_get_path(item), mask);
  }
  for (const char *const *mask = esp_library_get_leftovers(self->library); *mask != NULL; mask++)
    add_line(&masks, *mask, NULL);
  g_autoptr(GString) report = g_string_new(NULL);
  add_section(report, masks, _("Masks Without an Image"));
  add_section(report, pairs, _("Images and Their Masks"));
  add_section(report, images, _("Images Without a Mask"));
  gtk_label_set_markup(self->report, report->str);
  gtk_switch_set_active(self->invert, esp_library_get_inverted(self->library));
}

static void on_inverted(EspPairs *self) {
  esp_labels_set_inverted(esp_library_get_labels(self->library),
                          esp_library_get_masks(self->library),
                          gtk_switch_get_active(self->invert));
}

void esp_pairs_set_library(EspPairs *self, EspLibrary *library) {
  self->library = g_object_ref(library);
}

static void esp_pairs_dispose(GObject *object) {
  g_clear_object(&ESP_PAIRS(object)->library);
  G_OBJECT_CLASS(esp_pairs_parent_class)->dispose(object);
}

static void esp_pairs_class_init(EspPairsClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = esp_pairs_dispose;
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("images/pairs.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspPairs, invert);
  gtk_widget_class_bind_template_child(widget_class, EspPairs, report);
  gtk_widget_class_bind_template_callback(widget_class, on_show);
  gtk_widget_class_bind_template_callback(widget_class, on_inverted);
}

static void esp_pairs_init(EspPairs *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
