/* The window without eyes or without a pointer, and the help that it brings along. */
#include <glib/gstdio.h>

#include "app.h"
#include "desktop.h"
#include "driver.h"
#include "editing.h"
#include "help/help-window.h"
#include "image/files.h"
#include "ops/catalog.h"
#include "subjects/subject.h"
#include "widgets.h"

#define MOST_TABS 200

static gboolean has_name(GtkWidget *widget) {
  GtkAccessible *accessible = GTK_ACCESSIBLE(widget);
  if (gtk_test_accessible_has_property(accessible, GTK_ACCESSIBLE_PROPERTY_LABEL)) {
    g_autofree char *other =
        gtk_test_accessible_check_property(accessible, GTK_ACCESSIBLE_PROPERTY_LABEL, "");
    if (other != NULL)
      return TRUE;
  }
  return gtk_test_accessible_has_relation(accessible, GTK_ACCESSIBLE_RELATION_LABELLED_BY) ||
         gtk_widget_get_tooltip_text(widget) != NULL;
}

/* A screen reader reads such a widget's labels in place of a name. */
static gboolean is_named_by_content(GtkWidget *widget) {
  switch (gtk_accessible_get_accessible_role(GTK_ACCESSIBLE(widget))) {
  case GTK_ACCESSIBLE_ROLE_LIST_ITEM:
  case GTK_ACCESSIBLE_ROLE_GRID_CELL:
  case GTK_ACCESSIBLE_ROLE_ROW:
  case GTK_ACCESSIBLE_ROLE_COLUMN_HEADER:
    return TRUE;
  default:
    return GTK_IS_LABEL(widget);
  }
}

static gboolean has_text(GtkWidget *widget) {
  gboolean found = GTK_IS_LABEL(widget) || GTK_IS_INSCRIPTION(widget) || has_name(widget);
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL && !found;
       child = gtk_widget_get_next_sibling(child))
    found = has_text(child);
  return found;
}

/* The parts of these are GTK's own. */
static gboolean is_one_control(GtkWidget *widget) {
  return GTK_IS_EDITABLE(widget) || GTK_IS_DROP_DOWN(widget) || GTK_IS_MENU_BUTTON(widget) ||
         ADW_IS_SPLIT_BUTTON(widget) || ADW_IS_COMBO_ROW(widget) || GTK_IS_RANGE(widget);
}

/* These pass the focus on to what they hold. */
static gboolean is_container(GtkWidget *widget) {
  return GTK_IS_SCROLLED_WINDOW(widget) || GTK_IS_PANED(widget) || GTK_IS_LIST_BOX(widget) ||
         GTK_IS_COLUMN_VIEW(gtk_widget_get_parent(widget));
}

static gboolean needs_name(GtkWidget *widget) {
  return is_one_control(widget) || GTK_IS_BUTTON(widget) || GTK_IS_PROGRESS_BAR(widget) ||
         GTK_IS_COLUMN_VIEW(widget) || ESP_IS_NODE_WIDGET(widget) ||
         gtk_widget_has_css_class(widget, "port") ||
         (gtk_widget_get_focusable(widget) && gtk_widget_get_sensitive(widget) &&
          !is_container(widget));
}

static void describe(GString *text, GtkWidget *widget) {
  for (; widget != NULL; widget = gtk_widget_get_parent(widget)) {
    const char *id = gtk_buildable_get_buildable_id(GTK_BUILDABLE(widget));
    g_string_append_printf(text, " %s", id != NULL && *id != '_' ? id : G_OBJECT_TYPE_NAME(widget));
    if (g_str_has_prefix(G_OBJECT_TYPE_NAME(widget), "Esp"))
      break;
  }
  g_string_append_c(text, '\n');
}

/* The toolkit makes these, and their names are its affair. */
static gboolean is_furniture(GtkWidget *widget) {
  return GTK_IS_SCROLLBAR(widget) || GTK_IS_WINDOW_CONTROLS(widget) ||
         GTK_IS_POPOVER_MENU(widget) ||
         (ADW_IS_HEADER_BAR(widget) && ADW_IS_PREFERENCES_WINDOW(gtk_widget_get_root(widget)));
}

/* Lists the nameless, also on pages and in popovers that are not up. Returns how many it saw. */
static guint walk(GtkWidget *widget, GString *nameless) {
  if (is_furniture(widget) || (!gtk_widget_get_visible(widget) && !GTK_IS_POPOVER(widget)))
    return 0;
  guint seen = needs_name(widget);
  if (seen > 0 && !(is_named_by_content(widget) ? has_text(widget) : has_name(widget)))
    describe(nameless, widget);
  if (GTK_IS_MENU_BUTTON(widget) && gtk_menu_button_get_popover(GTK_MENU_BUTTON(widget)) != NULL)
    seen += walk(GTK_WIDGET(gtk_menu_button_get_popover(GTK_MENU_BUTTON(widget))), nameless);
  for (GtkWidget *child = gtk_widget_get_first_child(widget);
       child != NULL && !is_one_control(widget); child = gtk_widget_get_next_sibling(child))
    seen += walk(child, nameless);
  return seen;
}

static void check_names(gpointer widget) {
  g_autoptr(GString) nameless = g_string_new(NULL);
  g_assert_cmpuint(walk(widget, nameless), >, 0);
  if (nameless->len > 0) {
    g_printerr("These have no accessible name:\n%s", nameless->str);
    g_test_fail();
  }
}

static void test_walk_notices(void) {
  g_autoptr(GtkWidget) box = g_object_ref_sink(gtk_box_new(GTK_ORIENTATION_VERTICAL, 0));
  gtk_box_append(GTK_BOX(box), gtk_button_new_with_label("Named"));
  gtk_box_append(GTK_BOX(box), gtk_switch_new());
  GtkWidget *entry = gtk_entry_new();
  esp_widget_set_accessible_name(entry, "");
  gtk_box_append(GTK_BOX(box), entry);
  g_autoptr(GString) nameless = g_string_new(NULL);
  g_assert_cmpuint(walk(box, nameless), ==, 3);
  g_assert_cmpstr(nameless->str, ==, " GtkSwitch GtkBox\n GtkEntry GtkBox\n");
}

static void check_dialog(EspWindow *window, const char *key, const char *text) {
  esp_driver_key(window, key);
  ESP_WAIT_UNTIL(esp_driver_find_text(text) != NULL);
  g_autoptr(GtkWidget) dialog =
      g_object_ref(GTK_WIDGET(gtk_widget_get_root(GTK_WIDGET(esp_driver_find_text(text)))));
  g_assert_true(dialog != GTK_WIDGET(window));
  check_names(dialog);
  gtk_window_close(GTK_WINDOW(dialog));
  ESP_WAIT_UNTIL(!gtk_widget_get_mapped(dialog));
}

static void test_editing_names(Fixture *fixture, gconstpointer data) {
  wire_negative(fixture);
  esp_driver_press("Paint");
  check_names(fixture->window);
  check_dialog(fixture->window, "ctrl+shift+e", "Skip Finished Images");
  check_dialog(fixture->window, "ctrl+comma", "Preferences");
  check_dialog(fixture->window, "ctrl+shift+p", "Node or Kernel");
  check_dialog(fixture->window, "F1", "The Espalier manual");
  esp_driver_key(fixture->window, "ctrl+shift+t");
  ESP_WAIT_UNTIL(esp_driver_find_text("Breed") != NULL);
  check_names(fixture->window);
}

/* Every operator's node, ports and parameters. */
static void test_operator_names(Fixture *fixture, gconstpointer data) {
  EspDocument *document = fixture->document;
  EspCanvas *canvas = fixture->canvas;
  esp_driver_press("Node");
  ESP_WAIT_UNTIL(esp_driver_find(GTK_TYPE_WIDGET, "inspector") != NULL);
  GtkWidget *inspector = esp_driver_find(GTK_TYPE_WIDGET, "inspector");
  for (const EspOperator *const *op = esp_operators(); *op != NULL; op++) {
    const EspNode *added = esp_document_add(document, *op, 0, 0);
    g_assert_nonnull(added);
    g_autofree char *id = g_strdup(added->id);
    ESP_WAIT_UNTIL(esp_canvas_find_node(canvas, id) != NULL);
    check_names(esp_canvas_find_node(canvas, id));
    check_names(inspector);
    esp_document_remove(document, id);
  }
}

static void await_rest(GtkWidget *page) {
  esp_driver_point(page, 0.5f, 0.5f);
  ESP_WAIT_UNTIL(esp_driver_find_within(page, GTK_TYPE_PROGRESS_BAR) == NULL);
}

/* Shows each page that a switcher below `widget` offers, and checks it once its work is done. */
static void check_pages(GtkWidget *widget) {
  if (GTK_IS_STACK_SWITCHER(widget)) {
    GtkStack *stack = gtk_stack_switcher_get_stack(GTK_STACK_SWITCHER(widget));
    for (GtkWidget *page = gtk_widget_get_first_child(GTK_WIDGET(stack)); page != NULL;
         page = gtk_widget_get_next_sibling(page)) {
      gtk_stack_set_visible_child(stack, page);
      await_rest(page);
      check_names(page);
    }
  }
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL;
       child = gtk_widget_get_next_sibling(child))
    check_pages(child);
}

/* The start page leads to the subject's demo. */
static void test_subject_names(gconstpointer data) {
  const EspSubject *subject = data;
  EspWindow *window = esp_test_window_open();
  ESP_WAIT_UNTIL(esp_driver_find_text("Computing on") != NULL);
  esp_driver_press(subject->template_name);
  ESP_WAIT_UNTIL(esp_driver_find_text(subject->demo_notice) != NULL);
  gtk_widget_activate_action(GTK_WIDGET(window), "win.view", "s", subject->id);
  GtkWidget *view = gtk_stack_get_visible_child(esp_driver_find(GTK_TYPE_STACK, "views"));
  await_rest(view);
  check_pages(view);
  check_names(window);
  esp_test_window_close(window);
}

static void tab_to(GtkWindow *window, const char *text) {
  ESP_WAIT_UNTIL(esp_driver_find_text(text) != NULL);
  GtkWidget *button =
      gtk_widget_get_ancestor(GTK_WIDGET(esp_driver_find_text(text)), GTK_TYPE_BUTTON);
  for (guint tabs = 0; gtk_window_get_focus(window) != button; tabs++) {
    g_assert_cmpuint(tabs, <, MOST_TABS);
    esp_driver_key(window, "Tab");
  }
}

static void test_keyboard_alone(void) {
  EspWindow *window = esp_test_window_open();
  ESP_WAIT_UNTIL(esp_driver_find_text("Computing on") != NULL);
  check_names(window);
  tab_to(GTK_WINDOW(window), "Try the Demo");
  esp_driver_key(window, "Return");
  ESP_WAIT_UNTIL(esp_driver_find_text("Ready to Evolve") != NULL);
  esp_driver_key(window, "ctrl+r");
  ESP_WAIT_UNTIL(esp_driver_find_text("Best So Far") != NULL &&
                 esp_driver_find_text("Training 0.") != NULL);
  check_names(window);
  esp_driver_key(window, "ctrl+period");
  ESP_WAIT_UNTIL(esp_driver_find(GTK_TYPE_BUTTON, "stop_button") == NULL);
  check_names(window);
  g_assert_cmpuint(esp_document_get_graph(esp_window_get_document(window))->nodes->len, >, 2);

  g_autofree char *folder = esp_desktop_path("results");
  g_assert_cmpint(g_mkdir(folder, 0700), ==, 0);
  esp_driver_key(window, "ctrl+shift+e");
  ESP_WAIT_UNTIL(esp_driver_find_text("Skip Finished Images") != NULL);
  GtkRoot *dialog = gtk_widget_get_root(GTK_WIDGET(esp_driver_find_text("Skip Finished Images")));
  tab_to(GTK_WINDOW(dialog), "Choose…");
  esp_driver_key(dialog, "space");
  ESP_WAIT_UNTIL(esp_driver_find(GTK_TYPE_FILE_CHOOSER_DIALOG, NULL) != NULL);
  GtkWidget *chooser = esp_driver_find(GTK_TYPE_FILE_CHOOSER_DIALOG, NULL);
  esp_driver_lead(GTK_FILE_CHOOSER(chooser), folder);
  GtkWidget *accept = gtk_dialog_get_widget_for_response(GTK_DIALOG(chooser), GTK_RESPONSE_ACCEPT);
  ESP_WAIT_UNTIL(gtk_widget_is_sensitive(accept));
  tab_to(GTK_WINDOW(chooser), gtk_label_get_text(esp_driver_find_within(accept, GTK_TYPE_LABEL)));
  esp_driver_key(chooser, "space");
  ESP_WAIT_UNTIL(esp_driver_find_text("None chosen") == NULL);
  esp_driver_key(dialog, "alt+e");
  ESP_WAIT_UNTIL(esp_driver_find_text("Exported") != NULL &&
                 esp_driver_find(GTK_TYPE_PROGRESS_BAR, "export_progress") == NULL);

  g_auto(GStrv) images =
      esp_library_dup_paths(esp_document_get_library(esp_window_get_document(window)));
  g_assert_nonnull(images[0]);
  for (GStrv image = images; *image != NULL; image++) {
    g_autofree char *stem = esp_files_stem(*image);
    g_autofree char *result = g_strdup_printf("%s/%s.png", folder, stem);
    g_assert_nonnull(gdk_pixbuf_get_file_info(result, NULL, NULL));
  }
  esp_test_window_close(window);
}

/* Markup that GTK cannot read would be a warning, and so end the test. */
static void test_help(void) {
  EspWindow *window = esp_test_window_open();
  esp_driver_key(window, "F1");
  ESP_WAIT_UNTIL(esp_driver_find_text("The Espalier manual") != NULL);
  EspHelpWindow *help = esp_driver_find(ESP_TYPE_HELP_WINDOW, NULL);
  esp_driver_click_at(esp_driver_find_text("Count nuclei: label"), 0.03f, 0.5f);
  ESP_WAIT_UNTIL(esp_driver_find_text("The Espalier manual") == NULL);
  g_assert_cmpstr(gtk_label_get_text(esp_driver_find_text("Count nuclei")), ==, "Count nuclei");
  esp_driver_key(help, "alt+Left");
  ESP_WAIT_UNTIL(esp_driver_find_text("The Espalier manual") != NULL);

  g_assert_true(esp_help_window_go(help, "devices.md#the-first-start"));
  GtkAdjustment *scroll =
      gtk_scrolled_window_get_vadjustment(esp_driver_find(GTK_TYPE_SCROLLED_WINDOW, "scroller"));
  ESP_WAIT_UNTIL(gtk_adjustment_get_value(scroll) > 0);
  g_assert_false(esp_help_window_go(help, "absent.md"));
  g_auto(GStrv) pages = g_resources_enumerate_children(ESP_RESOURCE("docs"), 0, NULL);
  for (GStrv page = pages; *page != NULL; page++)
    g_assert_true(esp_help_window_go(help, *page));
  gtk_window_destroy(GTK_WINDOW(help));
  esp_test_window_close(window);
}

int main(int argc, char **argv) {
  esp_desktop_start();
  g_setenv("GTK_A11Y", "test", TRUE);
  esp_test_app_init(&argc, &argv);
  g_test_add_func("/access/help", test_help);
  g_test_add_func("/access/names/walk-notices", test_walk_notices);
  g_test_add("/access/names/operators", Fixture, NULL, open_demo, test_operator_names,
             close_window);
  g_test_add("/access/names/editing", Fixture, NULL, open_demo, test_editing_names, close_window);
  for (const EspSubject *const *subject = esp_subjects(); *subject != NULL; subject++) {
    g_autofree char *path = g_strconcat("/access/names/", (*subject)->id, NULL);
    g_test_add_data_func(path, *subject, test_subject_names);
  }
  g_test_add_func("/access/keyboard-alone", test_keyboard_alone);
  return esp_test_app_run();
}
