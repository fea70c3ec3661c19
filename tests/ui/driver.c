#include "driver.h"

#include <gdk/x11/gdkx.h>

/* Enough for a busy machine that must first build every kernel. */
#define PATIENCE (300 * G_TIME_SPAN_SECOND)
#define RETRY_AFTER (5 * G_TIME_SPAN_SECOND)
#define CLICK_RETRIES 5
#define POLL_MILLISECONDS 20

typedef struct {
  GType type;
  const char *id;
  const char *text;
  gboolean exact; /* all of the text, on a sensitive widget */
} Query;

static gboolean keep_polling(gpointer user_data) {
  return G_SOURCE_CONTINUE;
}

static void list_labels(GtkWidget *widget, GString *labels) {
  if (!gtk_widget_get_mapped(widget))
    return;
  if (GTK_IS_LABEL(widget))
    g_string_append_printf(labels, " “%s”", gtk_label_get_text(GTK_LABEL(widget)));
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL;
       child = gtk_widget_get_next_sibling(child))
    list_labels(child, labels);
}

static void give_up(const char *awaited) {
  g_autoptr(GString) labels = g_string_new(NULL);
  g_autoptr(GList) windows = gtk_window_list_toplevels();
  for (const GList *window = windows; window != NULL; window = window->next)
    list_labels(window->data, labels);
  g_error("Gave up waiting for %s. On screen:%s", awaited, labels->str);
}

void esp_driver_spin(gint64 began, const char *awaited) {
  if (g_get_monotonic_time() - began > PATIENCE)
    give_up(awaited);
  const guint source = g_timeout_add(POLL_MILLISECONDS, keep_polling, NULL);
  g_main_context_iteration(NULL, TRUE);
  g_source_remove(source);
}

static gboolean matches(GtkWidget *widget, const Query *query) {
  if (!G_TYPE_CHECK_INSTANCE_TYPE(widget, query->type))
    return FALSE;
  if (query->id != NULL)
    return g_strcmp0(gtk_buildable_get_buildable_id(GTK_BUILDABLE(widget)), query->id) == 0;
  if (query->text == NULL)
    return TRUE;
  const char *text = gtk_label_get_text(GTK_LABEL(widget));
  return query->exact ? g_str_equal(text, query->text) && gtk_widget_is_sensitive(widget)
                      : g_str_has_prefix(text, query->text);
}

/* Last children first, which puts a popover before what it covers. */
static GtkWidget *search(GtkWidget *widget, const Query *query) {
  if (!gtk_widget_get_mapped(widget))
    return NULL;
  GtkWidget *found = matches(widget, query) ? widget : NULL;
  for (GtkWidget *child = gtk_widget_get_last_child(widget); child != NULL && found == NULL;
       child = gtk_widget_get_prev_sibling(child))
    found = search(child, query);
  return found;
}

static gpointer search_windows(const Query *query) {
  GListModel *windows = gtk_window_get_toplevels();
  GtkWidget *found = NULL;
  for (guint i = g_list_model_get_n_items(windows); i-- > 0 && found == NULL;) {
    g_autoptr(GtkWidget) window = g_list_model_get_item(windows, i);
    found = search(window, query);
  }
  return found;
}

gpointer esp_driver_find(GType type, const char *id) {
  return search_windows(&(Query){type, id});
}

gpointer esp_driver_find_within(GtkWidget *parent, GType type) {
  return search(parent, &(Query){type});
}

GtkLabel *esp_driver_find_text(const char *text) {
  return search_windows(&(Query){GTK_TYPE_LABEL, .text = text});
}

static void on_exited(GObject *process, GAsyncResult *result, gpointer done) {
  g_assert_true(g_subprocess_wait_check_finish(G_SUBPROCESS(process), result, NULL));
  *(gboolean *)done = TRUE;
}

static void set_flag(gpointer flag) {
  *(gboolean *)flag = TRUE;
}

/* Returns once the application has taken the events. */
G_GNUC_PRINTF(1, 2) static void xdotool(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *words = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *command = g_strconcat("xdotool ", words, NULL);
  g_auto(GStrv) argv = NULL;
  g_assert_true(g_shell_parse_argv(command, NULL, &argv, NULL));

  g_autoptr(GError) error = NULL;
  g_autoptr(GSubprocess) process =
      g_subprocess_newv((const char *const *)argv, G_SUBPROCESS_FLAGS_NONE, &error);
  g_assert_no_error(error);
  gboolean exited = FALSE;
  g_subprocess_wait_check_async(process, NULL, on_exited, &exited);
  ESP_WAIT_UNTIL(exited);

  gdk_display_sync(gdk_display_get_default());
  gboolean drained = FALSE;
  const guint idle = g_idle_add_once(set_flag, &drained);
  g_source_set_priority(g_main_context_find_source_by_id(NULL, idle), GDK_PRIORITY_EVENTS + 1);
  ESP_WAIT_UNTIL(drained);
}

static gboolean count_frame(GtkWidget *widget, GdkFrameClock *clock, gpointer frames) {
  return ++*(int *)frames < 2;
}

/* By the start of the second frame from now, the layout has caught up with every change. */
static void await_layout(GtkWidget *widget) {
  int frames = 0;
  gtk_widget_add_tick_callback(widget, count_frame, &frames, NULL);
  ESP_WAIT_UNTIL(frames == 2);
}

static gulong xid_of(gpointer native) {
  return gdk_x11_surface_get_xid(gtk_native_get_surface(native));
}

static void move_to(GtkWidget *widget, float across, float down) {
  g_assert_nonnull(widget);
  GtkNative *native = gtk_widget_get_native(widget);
  await_layout(GTK_WIDGET(native));
  graphene_rect_t bounds;
  g_assert_true(gtk_widget_compute_bounds(widget, GTK_WIDGET(native), &bounds));
  double x = 0;
  double y = 0;
  gtk_native_get_surface_transform(native, &x, &y);
  xdotool("mousemove --window %lu %d %d", xid_of(native),
          (int)(x + bounds.origin.x + across * bounds.size.width),
          (int)(y + bounds.origin.y + down * bounds.size.height));
}

void esp_driver_point(gpointer widget, float across, float down) {
  move_to(widget, across, down);
}

void esp_driver_click_at(gpointer widget, float across, float down) {
  /* A closed popover goes on taking clicks until the pointer has once left its place. */
  xdotool("mousemove 0 0");
  move_to(widget, across, down);
  xdotool("click --delay 0 1");
}

/* A button can move from under the pointer while its window is filling. A person would aim again.
 */
static void click_button(GtkWidget *widget, GtkWidget *button) {
  gboolean clicked = FALSE;
  const gulong handler =
      g_signal_connect_swapped(button, "clicked", G_CALLBACK(set_flag), &clicked);
  for (int i = 0; i < CLICK_RETRIES && !clicked && gtk_widget_get_mapped(widget); i++) {
    if (i > 0)
      g_test_message("The click missed");
    esp_driver_click_at(widget, 0.5f, 0.5f);
  }
  if (g_signal_handler_is_connected(button, handler))
    g_signal_handler_disconnect(button, handler);
}

void esp_driver_click(gpointer widget) {
  g_assert_nonnull(widget);
  GtkWidget *button = gtk_widget_get_ancestor(widget, GTK_TYPE_BUTTON);
  if (button == NULL || !gtk_widget_is_sensitive(button)) {
    esp_driver_click_at(widget, 0.5f, 0.5f);
    return;
  }
  /* The click may destroy them. */
  g_autoptr(GtkWidget) held_button = g_object_ref(button);
  g_autoptr(GtkWidget) held_widget = g_object_ref(widget);
  click_button(held_widget, held_button);
}

void esp_driver_press(const char *text) {
  const Query query = {GTK_TYPE_LABEL, .text = text, .exact = TRUE};
  g_test_message("Pressing “%s”", text);
  ESP_WAIT_UNTIL(search_windows(&query) != NULL);
  esp_driver_click(search_windows(&query));
}

/* A list that has only just popped up may ignore a click, which a person would simply repeat. */
void esp_driver_pick(const char *shown, const char *wanted) {
  const gint64 began = g_get_monotonic_time();
  ESP_WAIT_UNTIL(esp_driver_find_text(shown) != NULL);
  while (esp_driver_find_text(shown) != NULL) {
    const gboolean open = esp_driver_find_text(wanted) != NULL;
    esp_driver_press(open ? wanted : shown);
    const gint64 retry = g_get_monotonic_time() + RETRY_AFTER;
    while (esp_driver_find_text(shown) != NULL && (open || esp_driver_find_text(wanted) == NULL) &&
           g_get_monotonic_time() < retry)
      esp_driver_spin(began, wanted);
  }
  g_assert_nonnull(esp_driver_find_text(wanted));
}

void esp_driver_drag(gpointer from, gpointer to, float across, float down) {
  move_to(from, 0.5f, 0.5f);
  xdotool("mousedown 1 mousemove_relative 8 8");
  move_to(to, across, down);
  await_layout(to);
  xdotool("mouseup 1");
}

void esp_driver_stroke(gpointer widget, graphene_point_t from, graphene_point_t to) {
  move_to(widget, from.x, from.y);
  xdotool("mousedown 1");
  move_to(widget, to.x, to.y);
  await_layout(widget);
  xdotool("mouseup 1");
}

void esp_driver_scroll(gpointer widget) {
  move_to(widget, 0.5f, 0.5f);
  xdotool("click --delay 0 4");
}

/* There is no window manager to pass the focus around. */
static void focus_window(GtkWidget *widget) {
  GtkRoot *window = gtk_widget_get_root(widget);
  await_layout(widget);
  xdotool("windowfocus --sync %lu", xid_of(window));
}

void esp_driver_sweep(gpointer widget, const char *key, graphene_point_t from,
                      graphene_point_t to) {
  focus_window(widget);
  move_to(widget, from.x, from.y);
  xdotool("keydown %s mousedown 1 mousemove_relative 8 8", key);
  move_to(widget, to.x, to.y);
  await_layout(widget);
  xdotool("mouseup 1 keyup %s", key);
}

void esp_driver_key(gpointer widget, const char *key) {
  focus_window(widget);
  xdotool("key %s", key);
}

void esp_driver_type(gpointer widget, const char *text) {
  focus_window(widget);
  g_autofree char *quoted = g_shell_quote(text);
  xdotool("type -- %s", quoted);
}

static gboolean has_arrived(GtkFileChooser *chooser, GFile *wanted) {
  g_autoptr(GFile) file = gtk_file_chooser_get_file(chooser);
  return file != NULL && g_file_equal(file, wanted);
}

/* A typed path would race with the chooser's completion. */
static void send_to(GtkFileChooser *chooser, GFile *file) {
  const char *path = g_file_peek_path(file);
  if (gtk_file_chooser_get_action(chooser) == GTK_FILE_CHOOSER_ACTION_SAVE)
    gtk_file_chooser_set_current_name(chooser, path);
  else if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
    g_assert_true(gtk_file_chooser_set_file(chooser, file, NULL));
  else
    g_assert_true(gtk_file_chooser_set_current_folder(chooser, file, NULL));
}

/* A chooser that is still loading its first folder may forget where it was sent. */
void esp_driver_lead(GtkFileChooser *chooser, const char *path) {
  g_autoptr(GFile) file = g_file_new_for_path(path);
  const gint64 began = g_get_monotonic_time();
  do {
    send_to(chooser, file);
    const gint64 retry = g_get_monotonic_time() + RETRY_AFTER;
    while (!has_arrived(chooser, file) && g_get_monotonic_time() < retry)
      esp_driver_spin(began, path);
  } while (!has_arrived(chooser, file));
}

void esp_driver_choose(const char *path) {
  ESP_WAIT_UNTIL(esp_driver_find(GTK_TYPE_FILE_CHOOSER_DIALOG, NULL) != NULL);
  /* Held, to tell it from one that opens straight after it. */
  g_autoptr(GtkWidget) dialog = g_object_ref(esp_driver_find(GTK_TYPE_FILE_CHOOSER_DIALOG, NULL));
  GtkFileChooser *chooser = GTK_FILE_CHOOSER(dialog);
  esp_driver_lead(chooser, path);

  GtkWidget *accept = gtk_dialog_get_widget_for_response(GTK_DIALOG(chooser), GTK_RESPONSE_ACCEPT);
  ESP_WAIT_UNTIL(gtk_widget_is_sensitive(accept));
  const gboolean folder =
      gtk_file_chooser_get_action(chooser) == GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER;
  esp_driver_click(accept);
  /* A folder is accepted at once, but now and then GTK ignores a click just after listing it. */
  for (int i = 0; folder && i < CLICK_RETRIES && gtk_widget_get_mapped(dialog); i++) {
    g_test_message("Accepting the folder again");
    esp_driver_click(accept);
  }
  ESP_WAIT_UNTIL(!gtk_widget_get_mapped(dialog));
}
