/* Morphology on whole masks. */
#include "ops/families.h"
#include "ops/regions.h"

#define WORD_BITS 32 /* as in cl/ops/skeleton.cl */

static void lower_distance(EspCall *call) {
  call->results[0] = esp_step_distance(call->plan, call->inputs[0]);
}

/* Where the corners of the mask touch, those of the background cannot. */
static void lower_fill_holes(EspCall *call) {
  EspPlan *plan = call->plan;
  const EspStep *holes = esp_step_sieve_regions(
      plan, esp_step_binarise(plan, call->inputs[0], TRUE), !esp_corners_touch(&call->values[1]),
      (EspSieve){.largest = call->arguments[0], .drop_border = TRUE});
  call->results[0] = ESP_STEP(plan, &esp_kernel_add,
                              .inputs = {esp_step_binarise(plan, call->inputs[0], FALSE), holes});
}

static void lower_size_filter(EspCall *call) {
  call->results[0] =
      esp_step_sieve_regions(call->plan, esp_step_binarise(call->plan, call->inputs[0], FALSE),
                             esp_corners_touch(&call->values[3]), esp_call_get_sieve(call));
}

static void lower_skeleton(EspCall *call) {
  static const EspKernel thin = {"ops/skeleton.cl", "thin_bits", .phases = 2};
  static const EspKernel pack = {"ops/skeleton.cl", "pack_bits", .words = 2, .then = &thin,
                                 .scratch = TRUE};
  static const EspKernel unpack = {"ops/skeleton.cl", "unpack_bits"};
  const EspShape *pixels = call->inputs[0]->shape;
  const EspStep *bits = ESP_STEP(call->plan, &pack, .inputs = {call->inputs[0]},
                                 .shape = esp_shape_of_blocks(call->plan, pixels, WORD_BITS, 1));
  call->results[0] = ESP_STEP(call->plan, &unpack, .inputs = {bits}, .shape = pixels);
}

#define ON_MASK                                                                                    \
  .category = ESP_CATEGORY_MORPHOLOGY, .channels = ESP_CHANNELS_LUMA, .inputs = {ESP_MASK_PORT},   \
  .halo = esp_halo_global

const EspOperator esp_mask_operators[] = {
    {
        .id = "distance",
        .label = N_("Distance Transform"),
        .help = N_("The exact Euclidean distance, in pixels, from each pixel of a mask to the "
                   "nearest that is outside it. If there is none, that is the image's width plus "
                   "its height."),
        ON_MASK,
        .outputs = {{"distance", N_("Distance"), ESP_PORT_IMAGE}},
        .lower = lower_distance,
    },
    {
        .id = "fill-holes",
        .label = N_("Fill Holes"),
        .help = N_("Adds to a mask the parts of the background that it cuts off from the image's "
                   "border."),
        ON_MASK,
        .outputs = {ESP_MASK_PORT},
        .params = {{"largest", N_("Largest"),
                    N_("The area of the largest hole to fill, in pixels; 0 fills all."),
                    ESP_AREA(0, 2000)},
                   ESP_CONNECTIVITY_PARAM},
        .lower = lower_fill_holes,
    },
    {
        .id = "size-filter",
        .label = N_("Size Filter"),
        .help = N_("Keeps the connected parts of a mask whose area is within limits."),
        ON_MASK,
        .outputs = {ESP_MASK_PORT},
        .params = {ESP_SIEVE_PARAMS, ESP_CONNECTIVITY_PARAM},
        .lower = lower_size_filter,
    },
    {
        .id = "skeleton",
        .label = N_("Skeleton"),
        .help = N_("Thins a mask to lines one pixel wide, and keeps its 8-connected parts and its "
                   "holes (the method of Guo and Hall). Beyond the borders is background."),
        ON_MASK,
        .outputs = {ESP_MASK_PORT},
        .lower = lower_skeleton,
    },
    {NULL},
};
