#include "cli/command.h"

#include <glib-unix.h>
#include <glib/gi18n.h>
#include <signal.h>

#include "cli/progress.h"
#include "cli/shared-options.h"
#include "errors.h"
#include "text.h"

#define QUIET_SECONDS 0.5 /* a task that is done sooner shows no progress */

gboolean esp_cli_wrong_call(GError **error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_propagate_error(error,
                    g_error_new_valist(G_OPTION_ERROR, G_OPTION_ERROR_FAILED, format, arguments));
  va_end(arguments);
  return FALSE;
}

gboolean esp_cli_blame_call(GError **error) {
  if (error != NULL && *error != NULL) {
    (*error)->domain = G_OPTION_ERROR;
    (*error)->code = G_OPTION_ERROR_FAILED;
  }
  return FALSE;
}

gboolean esp_cli_parse_whole(const char *option, const char *text, guint64 minimum, guint64 maximum,
                             guint64 *value, GError **error) {
  if (text == NULL || g_ascii_string_to_unsigned(text, 10, minimum, maximum, value, NULL))
    return TRUE;
  return esp_cli_wrong_call(error, _("%s takes a whole number from %llu to %llu, not “%s”"), option,
                            (unsigned long long)minimum, (unsigned long long)maximum, text);
}

gboolean esp_cli_parse_seconds(const char *text, float *seconds, GError **error) {
  if (text == NULL || (esp_text_to_float(text, seconds) && *seconds > 0))
    return TRUE;
  return esp_cli_wrong_call(error, _("--time takes a number of seconds above 0, not “%s”"), text);
}

gboolean esp_cli_check_unreadable(guint count, GError **error) {
  if (count > 0)
    g_set_error(error, ESP_ERROR, ESP_ERROR_FORMAT,
                ngettext("%u file was left out", "%u files were left out", count), count);
  return count == 0;
}

static gboolean check_count(const EspCommand *command, const EspInvocation *invocation,
                            GError **error) {
  if (invocation->count < command->fewest_arguments)
    return esp_cli_wrong_call(error, _("An argument is missing. Usage: espalier-cli %s %s"),
                              command->name, _(command->usage));
  if (invocation->count > command->most_arguments) {
    g_autofree char *extra =
        g_filename_display_name(invocation->arguments[command->most_arguments]);
    return esp_cli_wrong_call(error, _("“%s” is one argument too many"), extra);
  }
  return TRUE;
}

static gboolean parse_and_run(const EspCommand *command, int argc, char **argv, GError **error) {
  g_autofree char *device = NULL;
  g_auto(GStrv) arguments = NULL;
  gboolean json = FALSE;
  const GOptionEntry shared_options[] = {
      ESP_CLI_DEVICE(&device),
      ESP_CLI_JSON(&json),
      {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments},
      G_OPTION_ENTRY_NULL,
  };
  g_autoptr(GOptionContext) context = g_option_context_new(command->usage);
  g_option_context_set_translation_domain(context, GETTEXT_PACKAGE);
  g_option_context_set_summary(context, command->summary);
  g_option_context_set_description(context, command->details);
  if (command->options != NULL)
    g_option_context_add_main_entries(context, command->options, GETTEXT_PACKAGE);
  g_option_context_add_main_entries(context, shared_options, GETTEXT_PACKAGE);
  if (!g_option_context_parse(context, &argc, &argv, error))
    return FALSE;
  if (arguments == NULL)
    arguments = g_new0(char *, 1);
  const EspInvocation invocation = {(const char *const *)arguments, g_strv_length(arguments),
                                    device, json};
  return check_count(command, &invocation, error) && command->run(&invocation, error);
}

static void say_notice(const char *notice, gpointer user_data) {
  esp_progress_say("%s", notice);
}

int esp_command_main(const EspCommand *command, int argc, char **argv) {
  g_autofree char *name = g_strconcat("espalier-cli ", command->name, NULL);
  g_set_prgname(name);
  esp_device_watch_hand_overs(say_notice, NULL);
  g_autoptr(GError) error = NULL;
  const gboolean succeeded = parse_and_run(command, argc, argv, &error);
  esp_progress_end();
  if (succeeded)
    return 0;
  const gboolean stopped = g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  esp_progress_say("espalier-cli: %s", stopped ? _("Stopped before the end") : error->message);
  if (error->domain != G_OPTION_ERROR)
    return 1;
  esp_progress_say(_("See “%s --help”."), name);
  return 2;
}

EspDevice *esp_cli_open_device(const EspInvocation *invocation, GError **error) {
  g_autoptr(GError) failure = NULL;
  g_autoptr(EspDevice) device = esp_device_open(invocation->device, &failure);
  if (device == NULL) {
    if (g_error_matches(failure, ESP_ERROR, ESP_ERROR_VALUE))
      esp_cli_blame_call(&failure);
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
  }
  g_autofree char *description = esp_device_describe(device);
  esp_progress_say(_("Device: %s"), description);
  return g_steal_pointer(&device);
}

EspRunner *esp_cli_open_runner(const EspInvocation *invocation, GError **error) {
  g_autoptr(EspDevice) device = esp_cli_open_device(invocation, error);
  return device != NULL ? esp_runner_new(device, error) : NULL;
}

void esp_cli_add_device(EspJson *json, const EspRunner *runner) {
  esp_cli_name_device(json, esp_runner_get_device(runner));
}

void esp_cli_name_device(EspJson *json, EspDevice *device) {
  const EspDevice *current = esp_device_get_current(device);
  esp_json_add_text(json, "device", esp_device_get_info(current)->name);
  if (esp_device_get_notice(current) != NULL)
    esp_json_add_text(json, "hand_over", esp_device_get_notice(current));
}

void esp_cli_show_loading(const char *task, guint done, guint total, gpointer timer) {
  if (done == 0)
    g_timer_start(timer);
  const double seconds = g_timer_elapsed(timer, NULL);
  if (done > 0 && seconds > QUIET_SECONDS)
    esp_progress_show((double)done / total, seconds / done * (total - done), _("%s: %u of %u"),
                      task, done, total);
}

EspDataset *esp_cli_load_dataset(const char *const *arguments, gboolean invert,
                                 EspDatasetOptions options, GError **error) {
  g_auto(GStrv) images = g_strdupv((GStrv)arguments);
  g_autofree char *masks = g_steal_pointer(&images[g_strv_length(images) - 1]);
  g_autoptr(GTimer) timer = g_timer_new();
  options.loading = (EspLoading){.func = esp_cli_show_loading, .user_data = timer};
  g_autoptr(EspDataset) dataset =
      esp_dataset_open((const char *const *)images, masks, &options, error);
  esp_progress_end();
  if (dataset == NULL)
    return NULL;
  if (invert && dataset->numbered) {
    esp_cli_wrong_call(error, _("Numbered objects cannot be inverted; leave out --invert-masks"));
    return NULL;
  }
  if (invert)
    esp_dataset_invert(dataset);
  if (options.objects)
    esp_dataset_use_objects(dataset);
  const char *advice = invert ? _("If that is wrong, leave out --invert-masks.")
                              : _("If that is wrong, add --invert-masks.");
  esp_dataset_note_foreground(dataset, dataset->numbered ? NULL : advice);
  esp_progress_say_all(dataset->notes);
  return g_steal_pointer(&dataset);
}

void esp_cli_add_masks(EspJson *json, const EspDataset *dataset) {
  esp_json_begin_object(json, "masks");
  esp_json_add_text(json, "reading", dataset->reading);
  esp_json_add_count(json, "classes", dataset->classes);
  esp_json_add_flag(json, "inverted", dataset->inverted);
  esp_json_add_number(json, "foreground", dataset->foreground);
  esp_json_add_texts(json, "notes", dataset->notes);
  esp_json_add_texts(json, "unpaired_images", dataset->lone_images);
  esp_json_add_texts(json, "unpaired_masks", dataset->lone_masks);
  esp_json_end(json);
  if (dataset->sample.images == 0)
    return;
  esp_json_begin_object(json, "sample");
  esp_json_add_count(json, "images", dataset->sample.images);
  esp_json_add_count(json, "crops", dataset->sample.crops);
  esp_json_add_count(json, "pixels", dataset->sample.pixels);
  esp_json_add_count(json, "all_images", dataset->census.images);
  esp_json_add_count(json, "all_pixels", dataset->census.pixels);
  esp_json_end(json);
}

/* GLib restores the signal's default action when the source is removed. */
static gboolean on_interrupt(gpointer cancellable) {
  g_cancellable_cancel(cancellable);
  return G_SOURCE_REMOVE;
}

static gpointer await_interrupt(gpointer cancellable) {
  while (!g_cancellable_is_cancelled(cancellable))
    g_main_context_iteration(NULL, TRUE);
  return NULL;
}

GCancellable *esp_cli_catch_interrupt(void) {
  static GCancellable *cancellable;
  if (cancellable == NULL) {
    cancellable = g_cancellable_new();
    g_unix_signal_add(SIGINT, on_interrupt, cancellable);
    g_unix_signal_add(SIGTERM, on_interrupt, cancellable);
    /* The command keeps the main thread busy, and a signal handler may not take locks. */
    g_thread_unref(g_thread_new("interrupt", await_interrupt, cancellable));
  }
  return cancellable;
}
