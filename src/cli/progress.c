#include "cli/progress.h"

#include <glib/gi18n.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "text.h"

#define TERMINAL_INTERVAL (G_TIME_SPAN_SECOND / 10)
#define LOG_INTERVAL (5 * G_TIME_SPAN_SECOND)
#define ERASE_LINE "\r\033[K"

static gint64 next_time;
static gboolean line_is_drawn;

static gboolean is_terminal(void) {
  return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

/* A line that wrapped could not be erased. */
static void fit_terminal(char *line) {
  struct winsize size = {0};
  const int columns =
      ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
  int used = 0;
  for (char *next = line; *next != '\0'; next = g_utf8_next_char(next)) {
    used += esp_text_char_width(g_utf8_get_char(next));
    if (used >= columns) {
      *next = '\0';
      return;
    }
  }
}

void esp_progress_show(double fraction, double seconds_left, const char *format, ...) {
  const gint64 now = g_get_monotonic_time();
  if (now < next_time)
    return;
  const gboolean terminal = is_terminal();
  next_time = now + (terminal ? TERMINAL_INTERVAL : LOG_INTERVAL);

  va_list arguments;
  va_start(arguments, format);
  g_autofree char *status = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  const int percent = (int)(100.0 * CLAMP(fraction, 0.0, 1.0));
  g_autofree char *left = esp_text_from_seconds(MAX(seconds_left, 0.0));
  g_autofree char *line =
      seconds_left < 0.0 ? g_strdup_printf(_("%3d%%  %s"), percent, status)
                         : g_strdup_printf(_("%3d%%  %s; about %s left"), percent, status, left);
  if (terminal) {
    fit_terminal(line);
    g_printerr(ERASE_LINE "%s", line);
  } else {
    g_printerr("%s\n", line);
  }
  line_is_drawn = terminal;
}

static void erase_line(void) {
  if (line_is_drawn)
    g_printerr(ERASE_LINE);
  line_is_drawn = FALSE;
}

void esp_progress_end(void) {
  erase_line();
  next_time = 0;
}

void esp_progress_say(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  erase_line();
  g_printerr("%s\n", message);
}

void esp_progress_say_all(const GPtrArray *messages) {
  for (guint i = 0; i < messages->len; i++)
    esp_progress_say("%s", (const char *)messages->pdata[i]);
}
