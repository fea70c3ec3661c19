#include "codec/encoder.h"

#include "codec/esb.h"
#include "codec/jpeg2000.h"

/* One thread can be on the device while another does the host's part. More would only hold more of
 * the device's memory. */
#define RUNNERS 2

typedef struct {
  EspEncoder base;
  EspDevice *device;
  EspRunner *runners[RUNNERS]; /* each NULL until it is needed */
  GAsyncQueue *idle;           /* of pointers into `runners` */
} Encoder;

static GBytes *encode_on(EspRunner *runner, const EspRaster *raster, const EspFormat *format,
                         const EspSaveOptions *options, GError **error) {
  if (format == &esp_format_esb)
    return esp_esb_encode(runner, raster, options->cancellable, error);
  const EspJpeg2000Options coding = {options->ratio, .bare = format == &esp_format_j2k};
  return esp_jpeg2000_encode(runner, raster, &coding, options->cancellable, error);
}

static GBytes *encode(const EspRaster *raster, const EspFormat *format,
                      const EspSaveOptions *options, GError **error) {
  Encoder *self = (Encoder *)options->encoder;
  EspRunner **runner = g_async_queue_pop(self->idle);
  GBytes *bytes = NULL;
  if (*runner == NULL)
    *runner = esp_runner_new(self->device, error);
  if (*runner != NULL) {
    bytes = encode_on(*runner, raster, format, options, error);
    esp_runner_forget(*runner, TRUE);
  }
  g_async_queue_push_front(self->idle, runner);
  return bytes;
}

EspEncoder *esp_encoder_new(EspDevice *device) {
  Encoder *self = g_new(Encoder, 1);
  *self = (Encoder){{encode}, esp_device_ref(device), .idle = g_async_queue_new()};
  for (guint i = 0; i < RUNNERS; i++)
    g_async_queue_push(self->idle, &self->runners[i]);
  return &self->base;
}

void esp_encoder_free(EspEncoder *encoder) {
  Encoder *self = (Encoder *)encoder;
  for (guint i = 0; i < RUNNERS; i++)
    g_clear_pointer(&self->runners[i], esp_runner_free);
  g_async_queue_unref(self->idle);
  esp_device_unref(self->device);
  g_free(self);
}
