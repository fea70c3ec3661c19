#include "desktop.h"

#include <adwaita.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>

/* Without a folder of services, the bus starts no portal or daemon of the real desktop. */
static const char bus_config[] =
    "<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen><policy context='default'>"
    "<allow send_destination='*'/><allow receive_sender='*'/><allow own='*'/></policy></busconfig>";

static char *home;

char *esp_desktop_path(const char *relative) {
  return g_build_filename(home, relative, NULL);
}

static void end_with_parent(gpointer user_data) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
}

/* Returns the line that the server prints when it is ready. */
static char *start_server(const char *const *argv) {
  g_autoptr(GError) error = NULL;
  int output = -1;
  if (!g_spawn_async_with_pipes(NULL, (char **)argv, NULL,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                                    G_SPAWN_STDERR_TO_DEV_NULL,
                                end_with_parent, NULL, NULL, NULL, &output, NULL, &error))
    g_error("%s", error->message);
  g_autoptr(GIOChannel) channel = g_io_channel_unix_new(output);
  char *line = NULL;
  if (g_io_channel_read_line(channel, &line, NULL, NULL, NULL) != G_IO_STATUS_NORMAL)
    g_error("%s did not start", argv[0]);
  return g_strchomp(line);
}

static void make_home(void) {
  static const char *const folders[][2] = {
      {"XDG_CACHE_HOME", "cache"}, {"XDG_CONFIG_HOME", "config"}, {"XDG_DATA_HOME", "data"},
      {"XDG_STATE_HOME", "state"}, {"XDG_RUNTIME_DIR", "run"},
  };
  home = g_dir_make_tmp("espalier-window-XXXXXX", NULL);
  g_assert_nonnull(home);
  g_setenv("HOME", home, TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS(folders); i++) {
    g_autofree char *path = esp_desktop_path(folders[i][1]);
    g_assert_cmpint(g_mkdir_with_parents(path, 0700), ==, 0);
    g_setenv(folders[i][0], path, TRUE);
  }
}

/* From GTK 4.18 on, every AdwMessageDialog draws this warning, about a label of its own. */
static gboolean is_about_a_message_dialog(const char *message) {
  const gboolean measured =
      gtk_get_minor_version() >= 18 && g_str_has_prefix(message, "Trying to measure GtkLabel");
  for (guint i = 0; measured && i < g_list_model_get_n_items(gtk_window_get_toplevels()); i++) {
    g_autoptr(GtkWindow) window = g_list_model_get_item(gtk_window_get_toplevels(), i);
    if (ADW_IS_MESSAGE_DIALOG(window))
      return TRUE;
  }
  return FALSE;
}

/* Now and then GTK's own file chooser draws a button of its path bar before it has placed it. */
static gboolean is_about_a_file_chooser(const char *message) {
  void *button = NULL;
  if (sscanf(message, "Trying to snapshot GtkButton %p", &button) != 1)
    return FALSE;
  return gtk_widget_get_ancestor(button, GTK_TYPE_FILE_CHOOSER_WIDGET) != NULL;
}

static GLogWriterOutput write_log(GLogLevelFlags level, const GLogField *fields, gsize count,
                                  gpointer user_data) {
  for (gsize i = 0; i < count; i++)
    if (g_str_equal(fields[i].key, "MESSAGE") &&
        (is_about_a_message_dialog(fields[i].value) || is_about_a_file_chooser(fields[i].value)))
      return G_LOG_WRITER_HANDLED;
  return g_log_writer_default(level, fields, count, user_data);
}

void esp_desktop_start(void) {
  static const char *const settings[][2] = {
      {"GDK_BACKEND", "x11"},      {"GDK_SCALE", "1"},
      {"GSK_RENDERER", "cairo"},   {"GTK_A11Y", "none"},
      {"GIO_USE_VFS", "local"},    {"GSETTINGS_BACKEND", "memory"},
      {"GDK_DEBUG", "gl-disable"}, {"ADW_DISABLE_PORTAL", "1"},
      {"LC_ALL", "C.UTF-8"},       {"GTK_IM_MODULE", "gtk-im-context-simple"},
      {"LANGUAGE", "C"},
  };
  g_log_set_writer_func(write_log, NULL, NULL);
  make_home();
  for (gsize i = 0; i < G_N_ELEMENTS(settings); i++)
    g_setenv(settings[i][0], settings[i][1], TRUE);

  /* Without -r, a key that a busy machine releases late would repeat. */
  g_autofree char *number = start_server((const char *const[]){
      "Xvfb", "-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp", "-r", NULL});
  g_autofree char *display = g_strconcat(":", number, NULL);
  g_setenv("DISPLAY", display, TRUE);

  g_autofree char *config = esp_desktop_path("bus.conf");
  g_assert_true(g_file_set_contents(config, bus_config, -1, NULL));
  g_autofree char *address = start_server(
      (const char *const[]){"dbus-daemon", "--config-file", config, "--print-address=1", NULL});
  g_setenv("DBUS_SESSION_BUS_ADDRESS", address, TRUE);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  return remove(path);
}

void esp_desktop_clean(void) {
  nftw(home, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
  g_clear_pointer(&home, g_free);
}
