/* Never losing work: recovery after SIGKILL, relinking, recent files, pasting and preferences. */
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/prctl.h>

#include "app.h"
#include "desktop.h"
#include "driver.h"
#include "evolve/lawn.h"
#include "graph/chain.h"
#include "image/io.h"
#include "labels/paint-tools.h"
#include "ops/catalog.h"
#include "preview/image-view.h"
#include "window/window-private.h"

#define PAINTED "synthetic-lawn-08.png"

static const char *program;

static EspWindow *open_window(void) {
  GApplication *application = g_application_get_default();
  g_application_activate(application);
  EspWindow *window = gtk_application_get_windows(GTK_APPLICATION(application))->data;
  ESP_WAIT_UNTIL(esp_driver_find_text("Computing on") != NULL);
  return window;
}

static void close_window(EspWindow *window) {
  g_object_add_weak_pointer(G_OBJECT(window), (gpointer *)&window);
  gtk_window_destroy(GTK_WINDOW(window));
  ESP_WAIT_UNTIL(window == NULL);
}

static EspLibrary *library_of(EspWindow *window) {
  return esp_document_get_library(esp_window_get_document(window));
}

static EspProject *save(EspWindow *window, const char *path, gboolean asks) {
  esp_driver_key(window, "ctrl+s");
  if (asks)
    esp_driver_choose(path);
  EspDocument *document = esp_window_get_document(window);
  ESP_WAIT_UNTIL(esp_document_get_path(document) != NULL && !esp_document_is_modified(document));
  g_autoptr(GError) error = NULL;
  EspProject *project = esp_project_load(path, esp_operators(), &error);
  g_assert_no_error(error);
  return project;
}

/* The text of the one autosave, or "" if there is none. */
static char *read_autosave(void) {
  g_autofree char *folder = g_build_filename(g_get_user_state_dir(), "espalier", "recovery", NULL);
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  const char *name = NULL;
  while (dir != NULL && (name = g_dir_read_name(dir)) != NULL) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    if (g_str_has_suffix(name, ".session") && g_file_get_contents(path, &text, NULL, NULL))
      return text;
  }
  return g_strdup("");
}

static gboolean autosave_holds(const char *part) {
  g_autofree char *text = read_autosave();
  return strstr(text, part) != NULL;
}

/* The pixels that a search would now learn from in the image that was painted, which has no mask.
 */
static guint count_painted(EspWindow *window) {
  g_autoptr(EspMaskSource) source = esp_library_snapshot_masks(library_of(window));
  g_autoptr(EspDataset) dataset = esp_mask_source_load(source, NULL, NULL);
  guint count = 0;
  for (guint i = 0; i < dataset->examples->len; i++) {
    const EspExample *example = dataset->examples->pdata[i];
    for (gsize at = 0;
         g_str_has_suffix(example->path, PAINTED) && at < esp_image_area(example->mask); at++)
      count += example->mask->pixels[at] != ESP_UNLABELLED;
  }
  return count;
}

static void paint_a_stroke(EspWindow *window) {
  esp_driver_press(PAINTED);
  esp_driver_press("Paint");
  ESP_WAIT_UNTIL(esp_driver_find(ESP_TYPE_PAINT_TOOLS, NULL) != NULL);
  ESP_WAIT_UNTIL(esp_paint_tools_is_ready(esp_driver_find(ESP_TYPE_PAINT_TOOLS, NULL)));
  esp_driver_stroke(esp_driver_find(ESP_TYPE_IMAGE_VIEW, NULL), (graphene_point_t){0.45f, 0.5f},
                    (graphene_point_t){0.55f, 0.5f});
  ESP_WAIT_UNTIL(count_painted(window) > 100);
}

/* The process that gets killed: it edits, paints and evolves, says so, and waits. */
G_NORETURN static void be_the_victim(void) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  EspWindow *window = open_window();
  esp_driver_press("Try the Demo");
  ESP_WAIT_UNTIL(esp_library_count_masks(library_of(window)) > 0);
  esp_driver_pick("Automatic", "100 operators");
  esp_driver_pick("Dice", "Weighted");
  esp_driver_click(esp_driver_find(GTK_TYPE_BUTTON, "add_button"));
  ESP_WAIT_UNTIL(esp_driver_find(GTK_TYPE_SEARCH_ENTRY, NULL) != NULL);
  GtkEditable *search = esp_driver_find(GTK_TYPE_SEARCH_ENTRY, NULL);
  esp_driver_type(search, "kurtosis");
  ESP_WAIT_UNTIL(g_str_equal(gtk_editable_get_text(search), "kurtosis"));
  esp_driver_key(search, "Return");
  ESP_WAIT_UNTIL(autosave_holds("kurtosis"));
  paint_a_stroke(window);
  esp_driver_key(window, "ctrl+r");
  ESP_WAIT_UNTIL(autosave_holds("Stage 3"));
  g_print("ready\n");
  /* Without the main loop the autosave stays as it is, wherever the search has got to. */
  for (;;)
    g_usleep(G_USEC_PER_SEC);
}

static void run_and_kill_victim(void) {
  g_autoptr(GSubprocess) victim =
      g_subprocess_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, program, "--victim", NULL);
  g_autoptr(GDataInputStream) lines = g_data_input_stream_new(g_subprocess_get_stdout_pipe(victim));
  for (gboolean ready = FALSE; !ready;) {
    g_autofree char *line = g_data_input_stream_read_line(lines, NULL, NULL, NULL);
    g_assert_nonnull(line);
    ready = g_str_equal(line, "ready");
  }
  g_subprocess_force_exit(victim);
  g_assert_true(g_subprocess_wait(victim, NULL, NULL));
  g_assert_cmpint(g_subprocess_get_term_sig(victim), ==, SIGKILL);
}

static EspProject *read_interrupted_search(void) {
  g_autofree char *text = read_autosave();
  g_autoptr(GKeyFile) file = g_key_file_new();
  g_assert_true(g_key_file_load_from_data(file, text, strlen(text), G_KEY_FILE_NONE, NULL));
  g_autofree char *pipeline = g_key_file_get_string(file, "Search", "Pipeline", NULL);
  return esp_project_from_text(pipeline, -1, NULL, esp_operators(), NULL);
}

static gboolean has_curve(const EspGraph *graph, const EspCurve *curve) {
  for (guint n = 0; n < graph->nodes->len; n++) {
    const EspCurve *other = ((const EspNode *)graph->nodes->pdata[n])->values[0].curve;
    if (other != NULL && other->points == curve->points &&
        memcmp(other->values, curve->values,
               esp_curve_index(curve, curve->points) * sizeof(float)) == 0)
      return TRUE;
  }
  return FALSE;
}

static void test_recovery(void) {
  run_and_kill_victim();
  g_autoptr(EspProject) interrupted = read_interrupted_search();
  const guint before = esp_graph_count_operators(interrupted->graph);

  /* Only an application's first window asks by itself, so this case comes first. */
  EspWindow *window = open_window();
  esp_driver_press("Later");
  ESP_WAIT_UNTIL(esp_driver_find(ADW_TYPE_MESSAGE_DIALOG, NULL) == NULL);
  g_assert_true(autosave_holds("kurtosis"));
  esp_window_offer_recovery(window);
  esp_driver_press("Recover");
  const EspNode *last = interrupted->graph->nodes->pdata[interrupted->graph->nodes->len - 3];
  g_autofree char *later_stage = g_strdup_printf(
      "Stage %d", (int)g_ascii_strtoll(last->group + strlen("Stage "), NULL, 10) + 2);
  ESP_WAIT_UNTIL(autosave_holds(later_stage));
  esp_driver_key(window, "ctrl+period");
  EspDocument *document = esp_window_get_document(window);
  ESP_WAIT_UNTIL(esp_graph_count_operators(esp_document_get_graph(document)) > 0);

  ESP_WAIT_UNTIL(esp_evolution_get_phase(window->evolution) == ESP_EVOLUTION_IDLE);
  const EspEvolveOptions options = esp_evolution_get_state(window->evolution)->provenance->options;
  g_assert_cmpuint(options.max_operators, ==, 100);
  g_assert_cmpint(options.objective.kind, ==, ESP_OBJECTIVE_TVERSKY);
  g_assert_cmpfloat(options.objective.miss_weight, ==, 0.7f);

  g_autofree char *path = esp_desktop_path("recovered.espalier");
  g_autoptr(EspProject) saved = save(window, path, TRUE);
  g_assert_nonnull(esp_graph_find(saved->graph, "kurtosis"));
  g_assert_cmpuint(g_strv_length(saved->images), ==, 12);
  g_assert_nonnull(saved->masks);
  g_assert_cmpuint(esp_graph_count_operators(saved->graph), >, before);
  g_assert_true(
      has_curve(saved->graph, esp_graph_find(interrupted->graph, "curve")->values[0].curve));
  g_assert_true(
      has_curve(saved->graph, esp_graph_find(interrupted->graph, "vote2")->values[0].curve));
  g_assert_cmpuint(esp_library_count_masks(library_of(window)), ==, 7);
  g_assert_cmpuint(count_painted(window), >, 100);

  ESP_WAIT_UNTIL(!autosave_holds("Work"));
  close_window(window);
}

static void test_relink_and_recent(void) {
  g_autofree char *old = esp_desktop_path("old");
  g_autofree char *image = esp_desktop_path("old/images/synthetic-lawn-01.png");
  g_autofree char *masks = esp_desktop_path("old/masks");
  g_autofree char *path = esp_desktop_path("moved_<b>.espalier");
  g_autoptr(EspGraph) graph = esp_chain_parse("sobel", esp_operators(), NULL);
  g_assert_true(esp_lawn_write(old, NULL));
  g_assert_true(esp_project_save(&(EspProject){graph, (char *[]){image, NULL}, masks}, path, NULL));
  g_autofree char *disk = esp_desktop_path("disk");
  g_autofree char *moved = esp_desktop_path("disk/new");
  g_assert_cmpint(g_mkdir(disk, 0700), ==, 0);
  g_assert_cmpint(g_rename(old, moved), ==, 0);

  EspWindow *window = open_window();
  g_autoptr(GFile) file = g_file_new_for_path(path);
  esp_window_open(window, &file, 1);
  ESP_WAIT_UNTIL(esp_document_get_path(window->document) != NULL);
  esp_document_arrange(window->document);
  esp_driver_press("Locate…");
  esp_driver_choose(disk);
  ESP_WAIT_UNTIL(esp_driver_find_text("Found 2 files") != NULL);
  g_assert_null(esp_driver_find_text("Locate…"));
  g_assert_cmpstr(esp_document_get_undo_label(window->document), ==, "Arrange Nodes");
  g_autoptr(EspProject) saved = save(window, path, FALSE);
  /* The mask has the image's name too, but not its folder's. */
  g_assert_true(g_str_has_suffix(saved->images[0], "/disk/new/images/synthetic-lawn-01.png"));
  g_assert_true(g_str_has_suffix(saved->masks, "/disk/new/masks"));
  close_window(window);

  window = open_window();
  g_autofree char *home = esp_desktop_path("");
  g_autofree char *folder = g_path_get_basename(home);
  g_autofree char *name = g_build_filename(folder, "moved_<b>.espalier", NULL);
  esp_driver_press(name);
  ESP_WAIT_UNTIL(esp_library_count_masks(library_of(window)) == 1);
  g_assert_cmpstr(esp_document_get_path(esp_window_get_document(window)), ==, path);
  close_window(window);
}

static void open_path(EspWindow *window, const char *path) {
  g_autoptr(GFile) file = g_file_new_for_path(path);
  esp_window_open(window, &file, 1);
}

/* Opens a new pipeline file at `path`, and adds a `negative` to it. */
static EspWindow *open_and_edit(const char *path) {
  g_autoptr(EspGraph) graph = esp_chain_parse("sobel", esp_operators(), NULL);
  g_assert_true(esp_project_save(&(EspProject){graph}, path, NULL));
  EspWindow *window = open_window();
  open_path(window, path);
  ESP_WAIT_UNTIL(esp_document_get_path(window->document) != NULL);
  esp_document_add(window->document, esp_operator("negative"), 0, 0);
  return window;
}

static void test_reopening(void) {
  g_autofree char *path = esp_desktop_path("again.espalier");
  EspWindow *window = open_and_edit(path);
  open_path(window, path);
  ESP_WAIT_UNTIL(esp_driver_find_text("Save Changes?") != NULL);
  esp_driver_key(esp_driver_find(ADW_TYPE_MESSAGE_DIALOG, NULL), "Return");
  ESP_WAIT_UNTIL(esp_document_get_undo_label(window->document) == NULL);
  g_assert_nonnull(esp_document_find(window->document, "negative"));
  close_window(window);
}

static void test_closing_while_saving(void) {
  g_autofree char *path = esp_desktop_path("closing.espalier");
  EspWindow *window = open_and_edit(path);
  esp_evolution_start(window->evolution, &(EspEvolveOptions){0}); /* which waits for masks */
  gtk_widget_activate_action(GTK_WIDGET(window), "win.save", NULL);
  gtk_window_close(GTK_WINDOW(window));
  ESP_WAIT_UNTIL(esp_driver_find_text("Abandon Running Work?") != NULL);
  esp_driver_key(esp_driver_find(ADW_TYPE_MESSAGE_DIALOG, NULL), "Escape");
  ESP_WAIT_UNTIL(esp_driver_find(ADW_TYPE_MESSAGE_DIALOG, NULL) == NULL);
  g_assert_cmpint(esp_evolution_get_phase(window->evolution), ==, ESP_EVOLUTION_WAITING);
  close_window(window);
}

static void test_name_with_dot(void) {
  g_autofree char *path = esp_desktop_path("first.espalier");
  g_autofree char *typed = esp_desktop_path("weeds-0.9");
  EspWindow *window = open_and_edit(path);
  gtk_widget_activate_action(GTK_WIDGET(window), "win.save-as", NULL);
  esp_driver_choose(typed);
  ESP_WAIT_UNTIL(!esp_document_is_modified(window->document));
  g_assert_true(g_str_has_suffix(esp_document_get_path(window->document), "/weeds-0.9.espalier"));
  close_window(window);
}

static void test_paste(void) {
  static const guint8 pixels[] = {255, 0, 0, 0, 51, 0, 0, 0, 102, 9, 9, 9};
  EspWindow *window = open_window();
  GdkClipboard *clipboard = gtk_widget_get_clipboard(GTK_WIDGET(window));
  gdk_clipboard_set_text(clipboard, "some words");
  esp_driver_key(window, "ctrl+v");
  ESP_WAIT_UNTIL(esp_driver_find_text("The clipboard holds no image") != NULL);

  g_autoptr(GBytes) bytes = g_bytes_new_static(pixels, sizeof pixels);
  g_autoptr(GdkTexture) texture = gdk_memory_texture_new(2, 2, GDK_MEMORY_R8G8B8, bytes, 6);
  gdk_clipboard_set_texture(clipboard, texture);
  esp_driver_key(window, "ctrl+v");
  ESP_WAIT_UNTIL(esp_library_count(library_of(window)) == 1);
  g_autofree char *exported = esp_desktop_path("pasted.png");
  esp_driver_key(window, "ctrl+e");
  esp_driver_choose(exported);
  ESP_WAIT_UNTIL(esp_driver_find_text("Exported") != NULL);
  g_autoptr(EspImage) image = esp_image_load(exported, NULL);
  for (guint i = 0; i < sizeof pixels; i++)
    g_assert_cmpfloat(esp_image_plane(image, i % 3)[i / 3], ==, (float)pixels[i] / 255);

  /* The canvas has the focus now, and must leave files to the window. */
  g_autoptr(GFile) file = g_file_new_for_path(exported);
  gdk_clipboard_set(clipboard, GDK_TYPE_FILE_LIST, &(GSList){file});
  esp_driver_key(window, "ctrl+v");
  ESP_WAIT_UNTIL(esp_library_count(library_of(window)) == 2);
  close_window(window);
}

static gboolean settings_hold(const char *part) {
  g_autofree char *path = esp_desktop_path("config/espalier/settings.ini");
  g_autofree char *text = NULL;
  return g_file_get_contents(path, &text, NULL, NULL) && strstr(text, part) != NULL;
}

static void test_preferences(void) {
  g_autoptr(GPtrArray) devices = esp_device_list(NULL);
  g_assert_cmpuint(devices->len, >, 1);
  const guint other = esp_device_choose(devices, "cpu", NULL)->index == 0 ? 1 : 0;
  const char *name = ((const EspDeviceInfo *)devices->pdata[other])->name;
  g_autofree char *in_use = g_strconcat("Computing on ", name, NULL);
  EspWindow *window = open_window();
  esp_driver_press("Try the Demo");
  ESP_WAIT_UNTIL(esp_library_count(library_of(window)) > 0);
  g_assert_null(esp_driver_find_text(in_use));

  esp_driver_key(window, "ctrl+comma");
  esp_driver_press(name);
  ESP_WAIT_UNTIL(esp_driver_find_text(in_use) != NULL && settings_hold(name));
  esp_driver_press("Automatic");
  ESP_WAIT_UNTIL(esp_driver_find_text(in_use) == NULL && !settings_hold(name));
  gtk_window_destroy(esp_driver_find(ADW_TYPE_PREFERENCES_WINDOW, NULL));

  esp_driver_key(window, "ctrl+question");
  ESP_WAIT_UNTIL(esp_driver_find(GTK_TYPE_SHORTCUTS_WINDOW, NULL) != NULL);
  close_window(window);
}

int main(int argc, char **argv) {
  const gboolean victim = g_strcmp0(argv[1], "--victim") == 0;
  g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
  program = self;
  if (!victim) {
    esp_desktop_start();
    g_setenv("POCL_DEVICES", "pthread basic", TRUE); /* two to choose from */
    /* On a fast device the search would be over before it could be killed. */
    g_setenv("ESPALIER_DEVICE", "cpu", TRUE);
    g_setenv("POCL_MAX_PTHREAD_COUNT", "2", TRUE);
  }
  esp_test_app_init(&argc, &argv);
  if (victim)
    be_the_victim();

  g_test_add_func("/safety/recovery", test_recovery);
  g_test_add_func("/safety/relink-and-recent", test_relink_and_recent);
  g_test_add_func("/safety/reopening", test_reopening);
  g_test_add_func("/safety/closing-while-saving", test_closing_while_saving);
  g_test_add_func("/safety/name-with-dot", test_name_with_dot);
  g_test_add_func("/safety/paste", test_paste);
  g_test_add_func("/safety/preferences", test_preferences);
  return esp_test_app_run();
}
