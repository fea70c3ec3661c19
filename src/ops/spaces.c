/* From colour to the three channels of a colour space, and back. */
#include "errors.h"
#include "ops/families.h"

#define COLOUR "ops/colour.cl"

typedef struct {
  const EspStep *of[3];
} Triple;

/* A grey image is all three. */
static gboolean get_rgb(EspCall *call, Triple *rgb) {
  const EspSignal *image = &call->signals[0];
  if (image->channels != 1 && image->channels != 3) {
    g_set_error(
        &call->error, ESP_ERROR, ESP_ERROR_GRAPH,
        g_dngettext(GETTEXT_PACKAGE,
                    "It takes a grey or colour image, not one of %u channel; pick a channel first",
                    "It takes a grey or colour image, not one of %u channels; pick a channel first",
                    image->channels),
        image->channels);
    return FALSE;
  }
  for (guint c = 0; c < 3; c++)
    rgb->of[c] = image->steps[c % image->channels];
  return TRUE;
}

static gboolean get_parts(EspCall *call, Triple *parts) {
  for (guint i = 0; i < 3 && call->error == NULL; i++)
    parts->of[i] = esp_lower_luma(call->plan, &call->signals[i], &call->error);
  return call->error == NULL;
}

static const EspStep *mix(EspCall *call, const EspKernel *kernel, Triple inputs, float p, float q) {
  return ESP_STEP(call->plan, kernel, .inputs = {inputs.of[0], inputs.of[1], inputs.of[2]},
                  .arguments = {{p}, {q}});
}

static void give_part(EspCall *call, guint port, const EspStep *step) {
  call->outputs[port] = (EspSignal){.channels = 1, .steps = {step}};
}

static void give_colour(EspCall *call, Triple rgb) {
  call->outputs[0] = (EspSignal){.channels = 3, .steps = {rgb.of[0], rgb.of[1], rgb.of[2]}};
}

static void lower_merge(EspCall *call) {
  Triple rgb;
  if (get_parts(call, &rgb))
    give_colour(call, rgb);
}

static void lower_hsv(EspCall *call) {
  static const EspKernel kernel = {COLOUR, "hsv_part"};
  Triple rgb;
  if (!get_rgb(call, &rgb))
    return;
  for (guint part = 0; part < 3; part++)
    give_part(call, part, mix(call, &kernel, rgb, (float)part, 0));
}

static void lower_from_hsv(EspCall *call) {
  static const EspKernel kernel = {COLOUR, "hsv_channel"};
  Triple hsv;
  if (!get_parts(call, &hsv))
    return;
  Triple rgb;
  for (guint c = 0; c < 3; c++)
    rgb.of[c] = mix(call, &kernel, hsv, (float)c / 3, 0);
  give_colour(call, rgb);
}

/* Between linear sRGB and XYZ relative to the white of D65. Each row adds up to 1, so its first and
 * last entries are enough. */
#define WHITE_X 0.95047
#define WHITE_Z 1.08883
static const float to_xyz[3][2] = {{0.4124564 / WHITE_X, 0.1804375 / WHITE_X},
                                   {0.2126729, 0.0721750},
                                   {0.0193339 / WHITE_Z, 0.9503041 / WHITE_Z}};
static const float from_xyz[3][2] = {{3.2404542 * WHITE_X, -0.4985314 * WHITE_Z},
                                     {-0.9692660 * WHITE_X, 0.0415560 * WHITE_Z},
                                     {0.0556434 * WHITE_X, 1.0572252 * WHITE_Z}};

static void lower_lab(EspCall *call) {
  static const EspKernel linearise = {COLOUR, "linear_light"};
  static const EspKernel compress = {COLOUR, "compressed_tristimulus"};
  static const EspKernel difference = {COLOUR, "scaled_difference"};
  Triple rgb;
  if (!get_rgb(call, &rgb))
    return;
  for (guint c = 0; c < 3; c++)
    rgb.of[c] = ESP_STEP(call->plan, &linearise, .inputs = {rgb.of[c]});
  const EspStep *f[3];
  for (guint c = 0; c < 3; c++)
    f[c] = mix(call, &compress, rgb, to_xyz[c][0], to_xyz[c][1]);
  give_part(call, 0, mix(call, &difference, (Triple){{f[1]}}, 0, 1.16f));
  give_part(call, 1, mix(call, &difference, (Triple){{f[0], f[1]}}, 0, 5));
  give_part(call, 2, mix(call, &difference, (Triple){{f[1], f[2]}}, 0, 2));
}

static void lower_from_lab(EspCall *call) {
  static const EspKernel expand = {COLOUR, "tristimulus"};
  static const EspKernel encode = {COLOUR, "srgb_channel"};
  Triple lab;
  if (!get_parts(call, &lab))
    return;
  const Triple xyz = {{mix(call, &expand, (Triple){{lab.of[0], lab.of[1]}}, 0, 0.2f),
                       mix(call, &expand, (Triple){{lab.of[0]}}, 0, 0),
                       mix(call, &expand, (Triple){{lab.of[0], lab.of[2]}}, 0, -0.5f)}};
  Triple rgb;
  for (guint c = 0; c < 3; c++)
    rgb.of[c] = mix(call, &encode, xyz, from_xyz[c][0], from_xyz[c][1]);
  give_colour(call, rgb);
}

#define SPACE .category = ESP_CATEGORY_COLOUR, .channels = ESP_CHANNELS_ALL
#define HSV_PORTS                                                                                  \
  { {"hue", N_("Hue")}, {"saturation", N_("Saturation")}, {"value", N_("Value")}, }
#define LAB_PORTS                                                                                  \
  { {"lightness", N_("Lightness")}, {"a", N_("Green to Red")}, {"b", N_("Blue to Yellow")}, }

const EspOperator esp_space_operators[] = {
    {
        .id = "merge",
        .label = N_("Merge Channels"),
        .help = N_("Makes a colour image of three grey ones. A colour input is read as its luma."),
        SPACE,
        .inputs = {{"red", N_("Red")}, {"green", N_("Green")}, {"blue", N_("Blue")}},
        .outputs = {ESP_IMAGE_PORT},
        .lower = lower_merge,
    },
    {
        .id = "hsv",
        .label = N_("To HSV"),
        .help = N_("Parts colour into hue, saturation and value. The hue runs from 0 at red, "
                   "through 1/3 at green and 2/3 at blue, to 1; that of grey is 0."),
        SPACE,
        .inputs = {ESP_IMAGE_PORT},
        .outputs = HSV_PORTS,
        .lower = lower_hsv,
    },
    {
        .id = "from-hsv",
        .label = N_("From HSV"),
        .help = N_("Makes colour of hue, saturation and value. The hue wraps around, so adding to "
                   "it turns the colours."),
        SPACE,
        .inputs = HSV_PORTS,
        .outputs = {ESP_IMAGE_PORT},
        .lower = lower_from_hsv,
    },
    {
        .id = "lab",
        .label = N_("To Lab"),
        .help = N_("Parts sRGB colour into CIE L*, a* and b* under D65, each divided by 100. The "
                   "lightness runs from 0 to 1; a and b run from about −1 to 1, and are 0 for "
                   "grey."),
        SPACE,
        .inputs = {ESP_IMAGE_PORT},
        .outputs = LAB_PORTS,
        .lower = lower_lab,
    },
    {
        .id = "from-lab",
        .label = N_("From Lab"),
        .help = N_("Makes sRGB colour of CIE L*, a* and b*, each divided by 100. Colours beyond "
                   "sRGB leave the range of 0 to 1."),
        SPACE,
        .inputs = LAB_PORTS,
        .outputs = {ESP_IMAGE_PORT},
        .lower = lower_from_lab,
    },
    {NULL},
};
