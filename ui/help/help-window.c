#include "help/help-window.h"

#include <string.h>

#include "help/markdown.h"
#include "widgets.h"

#define CONTENTS "index.md"

struct _EspHelpWindow {
  AdwWindow parent_instance;
  GtkScrolledWindow *scroller;
  GtkBox *page;
  GPtrArray *trail;   /* the names of the pages that led here, and of this one */
  GtkWidget *heading; /* to scroll to once the page is laid out, or NULL */
  guint frames;       /* since then */
  char *link;         /* that was clicked and is not yet followed */
};

G_DEFINE_FINAL_TYPE(EspHelpWindow, esp_help_window, ADW_TYPE_WINDOW)

static gboolean follow_link(GtkWidget *widget, GdkFrameClock *clock, gpointer data) {
  EspHelpWindow *self = ESP_HELP_WINDOW(widget);
  g_autofree char *link = g_steal_pointer(&self->link);
  if (link != NULL)
    esp_help_window_go(self, link);
  return G_SOURCE_REMOVE;
}

/* Following a link destroys its label, which must first finish with the click. */
static gboolean on_link(EspHelpWindow *self, const char *link) {
  g_free(self->link);
  self->link = g_strdup(link);
  gtk_widget_add_tick_callback(GTK_WIDGET(self), follow_link, NULL, NULL);
  return TRUE;
}

static gboolean scroll_to_heading(GtkWidget *widget, GdkFrameClock *clock, gpointer data) {
  EspHelpWindow *self = ESP_HELP_WINDOW(widget);
  if (self->frames++ == 0)
    return G_SOURCE_CONTINUE;
  graphene_rect_t bounds;
  if (self->heading != NULL &&
      gtk_widget_compute_bounds(self->heading, GTK_WIDGET(self->page), &bounds))
    gtk_adjustment_set_value(gtk_scrolled_window_get_vadjustment(self->scroller), bounds.origin.y);
  return G_SOURCE_REMOVE;
}

static gboolean show_page(EspHelpWindow *self, const char *name) {
  g_autofree char *path = g_strconcat(ESP_RESOURCE("docs/"), name, NULL);
  g_autoptr(GBytes) text = g_resources_lookup_data(path, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
  if (text == NULL)
    return FALSE;
  gtk_widget_grab_focus(GTK_WIDGET(self->scroller));
  self->heading = NULL;
  for (GtkWidget *child; (child = gtk_widget_get_first_child(GTK_WIDGET(self->page))) != NULL;)
    gtk_box_remove(self->page, child);
  esp_markdown_append(self->page, g_bytes_get_data(text, NULL), G_CALLBACK(on_link), self);
  gtk_adjustment_set_value(gtk_scrolled_window_get_vadjustment(self->scroller), 0);
  g_ptr_array_add(self->trail, g_strdup(name));
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "help.back", self->trail->len > 1);
  return TRUE;
}

gboolean esp_help_window_go(EspHelpWindow *self, const char *link) {
  const char *hash = strchr(link, '#');
  g_autofree char *name = g_strndup(link, strcspn(link, "#"));
  if (*name != '\0' && !show_page(self, name))
    return FALSE;
  if (hash == NULL)
    return TRUE;
  self->heading = gtk_widget_get_first_child(GTK_WIDGET(self->page));
  while (self->heading != NULL && !g_str_equal(gtk_widget_get_name(self->heading), hash + 1))
    self->heading = gtk_widget_get_next_sibling(self->heading);
  self->frames = 0;
  gtk_widget_add_tick_callback(GTK_WIDGET(self), scroll_to_heading, NULL, NULL);
  return self->heading != NULL;
}

static void go_back(GtkWidget *widget, const char *action, GVariant *parameter) {
  EspHelpWindow *self = ESP_HELP_WINDOW(widget);
  g_ptr_array_remove_index(self->trail, self->trail->len - 1);
  g_autofree char *name = g_ptr_array_steal_index(self->trail, self->trail->len - 1);
  show_page(self, name);
}

static void go_home(GtkWidget *widget, const char *action, GVariant *parameter) {
  show_page(ESP_HELP_WINDOW(widget), CONTENTS);
}

void esp_help_window_present(GtkApplication *application) {
  const GList *link = gtk_application_get_windows(application);
  while (link != NULL && !ESP_IS_HELP_WINDOW(link->data))
    link = link->next;
  gtk_window_present(link != NULL
                         ? link->data
                         : g_object_new(ESP_TYPE_HELP_WINDOW, "application", application, NULL));
}

static void esp_help_window_finalize(GObject *object) {
  g_ptr_array_unref(ESP_HELP_WINDOW(object)->trail);
  g_free(ESP_HELP_WINDOW(object)->link);
  G_OBJECT_CLASS(esp_help_window_parent_class)->finalize(object);
}

static void esp_help_window_class_init(EspHelpWindowClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_help_window_finalize;
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("help/help-window.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspHelpWindow, scroller);
  gtk_widget_class_bind_template_child(widget_class, EspHelpWindow, page);
  gtk_widget_class_install_action(widget_class, "help.back", NULL, go_back);
  gtk_widget_class_install_action(widget_class, "help.home", NULL, go_home);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Left, GDK_ALT_MASK, "help.back", NULL);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void esp_help_window_init(EspHelpWindow *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  self->trail = g_ptr_array_new_with_free_func(g_free);
  show_page(self, CONTENTS);
}
