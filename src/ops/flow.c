/* The direction in which ridges run. */
#include "ops/families.h"

#define MAX_SIZE 255 /* a smooth window reaches this far */
G_STATIC_ASSERT(2 * MAX_SIZE + 1 <= ESP_MAX_WINDOW);

/* The choices of `per`. */
typedef enum {
  PER_BLOCK,
  PER_PIXEL,
  PER_SMOOTH,
} Window;

static const EspChoice windows[] = {
    {"block", N_("Block")}, {"pixel", N_("Pixel")}, {"smooth", N_("Pixel, Smooth")}, {NULL}};

static void lower_gradient(EspCall *call) {
  call->results[0] = esp_step_sobel(call->plan, call->inputs[0], ESP_SOBEL_X);
  call->results[1] = esp_step_sobel(call->plan, call->inputs[0], ESP_SOBEL_Y);
}

static EspRect reach_of_block_columns(const EspStep *step, EspRect part) {
  const int size = (int)step->arguments[0].value;
  return (EspRect){0, part.top * size, G_MAXINT, part.bottom * size};
}

static EspRect reach_of_fill(const EspStep *step, EspRect part) {
  const int size = (int)step->arguments[0].value;
  return (EspRect){0, part.top / size, G_MAXINT, (part.bottom - 1) / size + 1};
}

static void lower_blocks(EspCall *call) {
  static const EspKernel sum = {"ops/flow.cl", "square_block_columns", .words = 3,
                                .reach = reach_of_block_columns};
  static const EspKernel finish = {"ops/flow.cl", "flow_of_blocks", .reach = esp_reach_same_rows};
  static const EspKernel fill = {"ops/flow.cl", "fill_blocks", .reach = reach_of_fill};
  EspPlan *plan = call->plan;
  const EspArgument size = call->arguments[0];
  const guint side = (guint)size.value;
  const EspShape *whole = call->inputs[0]->shape;
  const EspStep *columns =
      ESP_STEP(plan, &sum, .inputs = {call->inputs[0], call->inputs[1]}, .arguments = {size},
               .shape = esp_shape_of_blocks(plan, whole, 1, side));
  const EspShape *small = esp_shape_of_blocks(plan, whole, side, side);
  for (guint port = 0; port < 2; port++) {
    const EspStep *blocks = ESP_STEP(plan, &finish, .inputs = {columns}, .shape = small,
                                     .arguments = {size, {(float)port}}, .transient = TRUE);
    call->results[port] =
        ESP_STEP(plan, &fill, .inputs = {blocks}, .arguments = {size}, .shape = whole);
  }
}

static const EspStep *average_square(const EspCall *call, const EspKernel *part) {
  const float size = call->values[0].number;
  const EspStep *square =
      ESP_STEP(call->plan, part, .inputs = {call->inputs[0], call->inputs[1]}, .transient = TRUE);
  if ((Window)call->values[1].number == PER_PIXEL)
    return ESP_STEP(call->plan, &esp_kernel_average, .inputs = {square}, .arguments = {{size}});
  return ESP_STEP(call->plan, &esp_kernel_gaussian, .inputs = {square},
                  .arguments = {{size / 3}, {2 * size + 1}});
}

static void lower_pixels(EspCall *call) {
  static const EspKernel parts[] = {{"ops/flow.cl", "square_cosine", .reach = esp_reach_same_rows},
                                    {"ops/flow.cl", "square_sine", .reach = esp_reach_same_rows},
                                    {"ops/flow.cl", "square_energy", .reach = esp_reach_same_rows}};
  static const EspKernel angle = {"ops/flow.cl", "flow_angle", .reach = esp_reach_same_rows};
  static const EspKernel coherence = {"ops/flow.cl", "flow_coherence",
                                      .reach = esp_reach_same_rows};
  const EspStep *cosine = average_square(call, &parts[0]);
  const EspStep *sine = average_square(call, &parts[1]);
  call->results[0] = ESP_STEP(call->plan, &angle, .inputs = {cosine, sine});
  call->results[1] =
      ESP_STEP(call->plan, &coherence, .inputs = {cosine, sine, average_square(call, &parts[2])});
}

static void lower_flow_field(EspCall *call) {
  if ((Window)call->values[1].number == PER_BLOCK)
    lower_blocks(call);
  else
    lower_pixels(call);
}

static guint halo_of_flow_field(const EspParamValue *values) {
  return (Window)values[1].number == PER_PIXEL ? esp_halo_of_size(values) : (guint)values[0].number;
}

static void lower_draw_field(EspCall *call) {
  static const EspKernel cover = {"ops/flow.cl", "cover_with_strokes"};
  static const EspKernel paint = {"ops/flow.cl", "paint_strokes", .reach = esp_reach_same_rows};
  static const float red[] = {0.8f, 0, 0.1f};
  if (!esp_call_take_lumas(call))
    return;
  const EspStep *strokes =
      ESP_STEP(call->plan, &cover, .inputs = {call->inputs[1], call->inputs[2]},
               .arguments = {call->arguments[0], call->arguments[1]});
  call->outputs[0].channels = G_N_ELEMENTS(red);
  for (guint c = 0; c < G_N_ELEMENTS(red); c++)
    call->outputs[0].steps[c] =
        ESP_STEP(call->plan, &paint, .inputs = {call->inputs[0], strokes}, .arguments = {{red[c]}});
}

#define GRADIENT_PORTS                                                                             \
  {                                                                                                \
    {"x", N_("X"), ESP_PORT_IMAGE}, {                                                              \
      "y", N_("Y"), ESP_PORT_IMAGE                                                                 \
    }                                                                                              \
  }

const EspOperator esp_flow_operators[] = {
    {
        .id = "gradient",
        .label = N_("Gradient"),
        .help = N_("The two Sobel components of the luma, unscaled, for Flow Field. x is positive "
                   "where the image brightens to the right, and y downwards."),
        .category = ESP_CATEGORY_FINGERPRINT,
        .channels = ESP_CHANNELS_LUMA,
        .inputs = {ESP_IMAGE_PORT},
        .outputs = GRADIENT_PORTS,
        .halo = esp_halo_one,
        .lower = lower_gradient,
    },
    {
        .id = "flow-field",
        .label = N_("Flow Field"),
        .help = N_("The direction of the ridges, by Bazen's averaged squared gradients: it sums "
                   "|g|² cos 2θ and |g|² sin 2θ over a window and halves the angle; ridges run at "
                   "right angles to that. An angle of 0 to 1 stands for 0° to 180°, anticlockwise "
                   "from the x axis. The coherence is 1 where all gradients are parallel, and 0 "
                   "where they cancel or there are none."),
        .category = ESP_CATEGORY_FINGERPRINT,
        .channels = ESP_CHANNELS_LUMA,
        .inputs = GRADIENT_PORTS,
        .outputs = {ESP_ANGLE_PORT, {"coherence", N_("Coherence"), ESP_PORT_IMAGE}},
        .params = {{"size", N_("Size"), N_("The window's width, an odd number of pixels."),
                    ESP_PARAM_SIZE, 11, .legal = {1, MAX_SIZE}, .slider = {3, 61},
                    .evolved = ESP_VALUES(7, 11, 15, 21, 31, 45), .fixed = TRUE},
                   {"per", N_("Per"),
                    N_("Blocks are laid from the top left, and all pixels of one get its value. "
                       "Otherwise each pixel has a window of its own: a square, or a smooth "
                       "Gaussian whose scale is a third of the size."),
                    ESP_PARAM_CHOICE, .choices = windows}},
        .halo = halo_of_flow_field,
        .lower = lower_flow_field,
    },
    {
        .id = "draw-field",
        .label = N_("Draw Flow Field"),
        .help = N_("Draws a red stroke in each square cell, at the angle that the cell's middle "
                   "has, over a pale copy of the image. A weight, such as the coherence or a mask, "
                   "says how opaque the stroke is."),
        .category = ESP_CATEGORY_FINGERPRINT,
        .channels = ESP_CHANNELS_ALL,
        .inputs = {ESP_IMAGE_PORT, ESP_ANGLE_PORT, {"weight", N_("Weight"), ESP_PORT_IMAGE, TRUE}},
        .outputs = {ESP_IMAGE_PORT},
        .params = {{"size", N_("Size"), N_("The cells' width, an odd number of pixels."),
                    ESP_PARAM_SIZE, 11, .legal = {1, MAX_SIZE}, .slider = {5, 51}},
                   {"width", N_("Width"), N_("Of a stroke, in pixels."), ESP_PARAM_FLOAT, 1.5f,
                    .legal = {0.1f, 50}, .slider = {0.5f, 5}}},
        .halo = esp_halo_of_size,
        .lower = lower_draw_field,
    },
    {NULL},
};
