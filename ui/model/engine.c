#include "model/engine.h"

#include <glib/gi18n.h>

#include "model/task.h"

struct _EspEngine {
  GObject parent_instance;
  EspDevice *device;
  GError *error;
};

G_DEFINE_FINAL_TYPE(EspEngine, esp_engine, G_TYPE_OBJECT)

static guint changed_signal;

static void open_device(GTask *task, gpointer source, gpointer choice, GCancellable *cancellable) {
  GError *error = NULL;
  EspDevice *device = esp_device_open(choice, &error);
  if (device == NULL)
    g_task_return_error(task, error);
  else
    g_task_return_pointer(task, device, (GDestroyNotify)esp_device_unref);
}

static void on_opened(GObject *source, GAsyncResult *result, gpointer user_data) {
  EspEngine *self = ESP_ENGINE(source);
  self->device = g_task_propagate_pointer(G_TASK(result), &self->error);
  g_signal_emit(self, changed_signal, 0);
}

EspEngine *esp_engine_new(const char *choice) {
  EspEngine *self = g_object_new(ESP_TYPE_ENGINE, NULL);
  esp_task_run(self, open_device, g_strdup(choice), g_free, NULL, on_opened, NULL);
  return self;
}

EspDevice *esp_engine_get_device(EspEngine *self) {
  return self->device;
}

const GError *esp_engine_get_error(EspEngine *self) {
  return self->error;
}

char *esp_engine_describe(EspEngine *self) {
  if (self->device == NULL)
    return g_strdup(self->error != NULL ? _("No OpenCL device") : _("Looking for a device…"));
  g_autofree char *name = esp_device_describe(self->device);
  return g_strdup_printf(_("Computing on %s"), name);
}

static void esp_engine_finalize(GObject *object) {
  EspEngine *self = ESP_ENGINE(object);
  g_clear_pointer(&self->device, esp_device_unref);
  g_clear_error(&self->error);
  G_OBJECT_CLASS(esp_engine_parent_class)->finalize(object);
}

static void esp_engine_class_init(EspEngineClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_engine_finalize;
  changed_signal = g_signal_new("changed", ESP_TYPE_ENGINE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 0);
}

static void esp_engine_init(EspEngine *self) {
}
