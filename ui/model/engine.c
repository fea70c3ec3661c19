#include "model/engine.h"

#include <glib/gi18n.h>
#include <sys/resource.h>

#include "model/settings.h"
#include "model/task.h"

#define DRIVER_NICENESS 5

struct _EspEngine {
  GObject parent_instance;
  GPtrArray *opened; /* of EspDevice */
  EspDevice *device; /* one of those */
  GError *error;
  GStrv names;
  guint requests;
  gboolean automatic;
};

G_DEFINE_FINAL_TYPE(EspEngine, esp_engine, G_TYPE_OBJECT)

static guint changed_signal;

typedef struct {
  guint number;
  char *choice;
  char *name; /* counts if there is no choice, and such a device */
  GStrv names;
} Request;

static void request_free(gpointer data) {
  Request *request = data;
  g_free(request->choice);
  g_free(request->name);
  g_strfreev(request->names);
  g_free(request);
}

/* Numbers change when drivers come and go, so the setting holds a name. Twins are told apart by
 * their order. */
static void find_names(Request *request) {
  g_autoptr(GPtrArray) devices = esp_device_list(NULL);
  g_autoptr(GStrvBuilder) names = g_strv_builder_new();
  for (guint i = 0; devices != NULL && i < devices->len; i++) {
    const EspDeviceInfo *info = devices->pdata[i];
    guint twins = 0;
    for (guint j = 0; j < i; j++)
      twins += g_str_equal(((const EspDeviceInfo *)devices->pdata[j])->name, info->name);
    g_autofree char *name =
        twins > 0 ? g_strdup_printf("%s #%u", info->name, twins + 1) : g_strdup(info->name);
    if (info->obstacle != NULL)
      continue;
    g_strv_builder_add(names, name);
    if (request->choice == NULL && g_str_equal(name, request->name))
      request->choice = g_strdup_printf("%u", info->index);
  }
  request->names = g_strv_builder_end(names);
}

/* A CPU device's threads start with the first call to its driver, and inherit the caller's
 * priority. At a lower one they still get all idle time, but no longer keep the window waiting. On
 * Linux a priority belongs to a thread and cannot be raised again, so this gets a thread of its
 * own. */
static gpointer start_drivers(gpointer request) {
  setpriority(PRIO_PROCESS, 0, MIN(getpriority(PRIO_PROCESS, 0) + DRIVER_NICENESS, 19));
  find_names(request);
  return NULL;
}

static void open_device(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  Request *request = data;
  GError *error = NULL;
  g_thread_join(g_thread_new("drivers", start_drivers, request));
  EspDevice *device = esp_device_open(request->choice, &error);
  if (device == NULL)
    g_task_return_error(task, error);
  else
    g_task_return_pointer(task, device, (GDestroyNotify)esp_device_unref);
}

/* A device that was open before has its programs built already. One that has failed, or stood in
 * for one, is not used again: choosing a device anew is a fresh start. */
static EspDevice *keep_device(EspEngine *self, EspDevice *device) {
  for (guint i = 0; esp_device_get_notice(device) == NULL && i < self->opened->len; i++) {
    EspDevice *known = esp_device_get_current(self->opened->pdata[i]);
    if (esp_device_get_info(known)->id == esp_device_get_info(device)->id &&
        esp_device_get_notice(known) == NULL)
      return known;
  }
  g_ptr_array_add(self->opened, esp_device_ref(device));
  return device;
}

static void on_opened(GObject *source, GAsyncResult *result, gpointer user_data) {
  EspEngine *self = ESP_ENGINE(source);
  Request *request = g_task_get_task_data(G_TASK(result));
  if (request->number != self->requests)
    return;
  g_clear_error(&self->error);
  g_autoptr(EspDevice) device = g_task_propagate_pointer(G_TASK(result), &self->error);
  self->device = device != NULL ? keep_device(self, device) : NULL;
  g_strfreev(self->names);
  self->names = g_steal_pointer(&request->names);
  self->automatic = request->choice == NULL;
  g_signal_emit(self, changed_signal, 0);
}

static void request_device(EspEngine *self, const char *choice) {
  Request *request = g_new0(Request, 1);
  request->number = ++self->requests;
  request->choice = g_strdup(choice);
  request->name = g_settings_get_string(esp_settings(), "device");
  esp_task_run(self, open_device, request, request_free, NULL, on_opened, NULL);
}

static void on_setting_changed(EspEngine *self) {
  request_device(self, NULL);
}

static gboolean announce_hand_over(gpointer self) {
  g_signal_emit(self, changed_signal, 0);
  return G_SOURCE_REMOVE;
}

/* On a worker thread. */
static void on_hand_over(const char *notice, gpointer self) {
  g_message("%s", notice);
  g_idle_add(announce_hand_over, self);
}

EspEngine *esp_engine_new(const char *choice) {
  EspEngine *self = g_object_new(ESP_TYPE_ENGINE, NULL);
  g_signal_connect_object(esp_settings(), "changed::device", G_CALLBACK(on_setting_changed), self,
                          G_CONNECT_SWAPPED);
  esp_device_watch_hand_overs(on_hand_over, self);
  request_device(self, choice);
  return self;
}

const char *const *esp_engine_get_names(EspEngine *self) {
  return (const char *const *)self->names;
}

EspDevice *esp_engine_get_device(EspEngine *self) {
  return self->device != NULL ? esp_device_get_current(self->device) : NULL;
}

char *esp_engine_get_trouble(EspEngine *self) {
  if (self->error != NULL)
    return g_strdup(self->error->message);
  const EspDevice *device = esp_engine_get_device(self);
  const char *notice = device != NULL ? esp_device_get_notice(device) : NULL;
  return notice != NULL ? g_strndup(notice, strcspn(notice, "\n")) : NULL;
}

gboolean esp_engine_is_automatic(EspEngine *self) {
  return self->automatic;
}

char *esp_engine_describe(EspEngine *self) {
  if (self->device == NULL)
    return g_strdup(self->error != NULL ? _("No OpenCL device") : _("Looking for a device…"));
  g_autofree char *name = esp_device_describe(esp_engine_get_device(self));
  return g_strdup_printf(_("Computing on %s"), name);
}

static void esp_engine_finalize(GObject *object) {
  EspEngine *self = ESP_ENGINE(object);
  esp_device_watch_hand_overs(NULL, NULL);
  while (g_idle_remove_by_data(self))
    continue;
  g_ptr_array_unref(self->opened);
  g_strfreev(self->names);
  g_clear_error(&self->error);
  G_OBJECT_CLASS(esp_engine_parent_class)->finalize(object);
}

static void esp_engine_class_init(EspEngineClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_engine_finalize;
  changed_signal = g_signal_new("changed", ESP_TYPE_ENGINE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 0);
}

static void esp_engine_init(EspEngine *self) {
  self->opened = g_ptr_array_new_with_free_func((GDestroyNotify)esp_device_unref);
}
