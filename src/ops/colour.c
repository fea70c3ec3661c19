/* From colour to grey. */
#include "errors.h"
#include "ops/families.h"

static void lower_channel(EspCall *call) {
  const EspSignal *image = &call->signals[0];
  const guint channel = image->channels > 1 ? (guint)call->values[0].number : 0;
  if (channel >= image->channels)
    g_set_error(&call->error, ESP_ERROR, ESP_ERROR_GRAPH,
                _("The image has no third channel, only a first and a second"));
  else
    call->outputs[0] = (EspSignal){.channels = 1, .steps = {image->steps[channel]}};
}

static void pass_on(EspCall *call) {
  call->results[0] = call->inputs[0];
}

static const EspChoice channels[] = {
    {"red", N_("Red")}, {"green", N_("Green")}, {"blue", N_("Blue")}, {NULL}};

const EspOperator esp_colour_operators[] = {
    {
        .id = "channel",
        .label = N_("Channel"),
        .help = N_("Takes one channel of a colour image. A grey image stays as it is."),
        .category = ESP_CATEGORY_COLOUR,
        .channels = ESP_CHANNELS_ALL,
        ESP_IMAGE_TO_IMAGE,
        .params = {{"channel", N_("Channel"), N_("The channel to keep."), ESP_PARAM_CHOICE,
                    .choices = channels}},
        .lower = lower_channel,
    },
    {
        .id = "luma",
        .label = N_("Luma"),
        .help = N_("Turns colour into grey: 0.299 red + 0.587 green + 0.114 blue."),
        .category = ESP_CATEGORY_COLOUR,
        .channels = ESP_CHANNELS_LUMA,
        ESP_IMAGE_TO_IMAGE,
        .lower = pass_on,
    },
    {NULL},
};
