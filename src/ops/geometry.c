/* Operators that move pixels, and may give an image of another size. */
#include <math.h>

#include "errors.h"
#include "ops/families.h"

#define MAX_SIDE (1 << 24) /* a float holds every whole number up to here */
#define VECTOR_PIXELS 16   /* on any device, at most */

/* These two are as in cl/ops/geometry.cl. */
typedef enum {
  MIRROR_X = 1,
  MIRROR_Y = 2,
  TRANSPOSE = 4,
  FLUSH_RIGHT = 8,
} Moves;

static const EspChoice resize_methods[] = {
    {"linear", N_("Linear")}, {"nearest", N_("Nearest")}, {"cubic", N_("Cubic")}, {NULL}};

typedef struct {
  guint64 width;
  guint64 height;
} Size;

/* What an operator makes of an image's size. It may refuse it by setting the call's error. */
typedef Size (*SizeFunc)(EspCall *call, Size size);

/* The shape that `func` makes of the input's, or NULL with the call's error set. */
static const EspShape *reshape(EspCall *call, SizeFunc func) {
  const EspShape *source = call->inputs[0]->shape;
  g_auto(EspShape) shape = {0};
  for (guint i = 0; i < source->images && call->error == NULL; i++) {
    const Size size = func(call, (Size){source->frames[i].width, source->frames[i].height});
    if (call->error == NULL && esp_image_check_size(size.width, size.height, &call->error))
      esp_shape_append(&shape, (guint)size.width, (guint)size.height);
  }
  return call->error == NULL ? esp_plan_keep_shape(call->plan, &shape) : NULL;
}

static Size keep_size(EspCall *call, Size size) {
  return size;
}

static Size swap_sides(EspCall *call, Size size) {
  return (Size){size.height, size.width};
}

static EspRect reach_of_rearrange(const EspStep *step, EspRect part) {
  const guint moves = (guint)step->arguments[0].value;
  const int width = (int)step->shape->max_width;
  const int height = (int)step->shape->max_height;
  if (moves & MIRROR_X)
    part = (EspRect){width - part.right, part.top, width - part.left, part.bottom};
  if (moves & MIRROR_Y)
    part = (EspRect){part.left, height - part.bottom, part.right, height - part.top};
  if (moves & TRANSPOSE)
    part = (EspRect){part.top, part.left, part.bottom, part.right};
  const int left = moves & FLUSH_RIGHT ? (int)step->inputs[0]->shape->max_width - width
                                       : (int)step->arguments[1].value;
  const int top = (int)step->arguments[2].value;
  return (EspRect){part.left + left, part.top + top, part.right + left, part.bottom + top};
}

static void rearrange(EspCall *call, SizeFunc func, guint moves, float left, float top) {
  static const EspKernel kernel = {"ops/geometry.cl", "rearrange", .reach = reach_of_rearrange};
  const EspShape *shape = reshape(call, func);
  const EspResolution given = call->signals[0].resolution;
  if (moves & TRANSPOSE)
    call->resolution = (EspResolution){given.y, given.x};
  if (shape != NULL)
    call->results[0] = ESP_STEP(call->plan, &kernel, .inputs = {call->inputs[0]}, .shape = shape,
                                .arguments = {{(float)moves}, {left}, {top}});
}

static guint64 get_whole(const EspCall *call, guint param) {
  return (guint64)call->values[param].number;
}

static guint64 cut_side(guint64 available, guint64 wanted) {
  return wanted > 0 ? MIN(wanted, available) : available;
}

static Size size_of_crop(EspCall *call, Size size) {
  const guint64 left = get_whole(call, 0);
  const guint64 top = get_whole(call, 1);
  if (left < size.width && top < size.height)
    return (Size){cut_side(size.width - left, get_whole(call, 2)),
                  cut_side(size.height - top, get_whole(call, 3))};
  g_set_error(&call->error, ESP_ERROR, ESP_ERROR_GRAPH,
              _("The crop starts at %u, %u, outside the image of %u×%u"), (guint)left, (guint)top,
              (guint)size.width, (guint)size.height);
  return size;
}

static void lower_crop(EspCall *call) {
  rearrange(call, size_of_crop, 0, call->values[0].number, call->values[1].number);
}

static Size size_of_half(EspCall *call, Size size) {
  return (Size){(size.width + 1) / 2, size.height};
}

static void lower_halves(EspCall *call) {
  rearrange(call, size_of_half, FLUSH_RIGHT, 0, 0);
  call->results[1] = call->results[0];
  if (call->error == NULL)
    rearrange(call, size_of_half, 0, 0, 0);
}

static void lower_flip(EspCall *call) {
  static const Moves moves[] = {MIRROR_X, MIRROR_Y, TRANSPOSE};
  const Moves move = moves[get_whole(call, 0)];
  rearrange(call, move == TRANSPOSE ? swap_sides : keep_size, move, 0, 0);
}

static guint64 round_side(double side) {
  return (guint64)MAX(floor(side + 0.5), 1);
}

static Size size_of_resize(EspCall *call, Size size) {
  const double scale = call->values[0].number;
  const guint64 width = get_whole(call, 1);
  const guint64 height = get_whole(call, 2);
  if (width == 0 && height == 0)
    return (Size){round_side((double)size.width * scale), round_side((double)size.height * scale)};
  return (Size){width > 0 ? width : round_side((double)(size.width * height) / (double)size.height),
                height > 0 ? height
                           : round_side((double)(size.height * width) / (double)size.width)};
}

static Size size_halfway(EspCall *call, Size size) {
  return (Size){size_of_resize(call, size).width, size.height};
}

/* Turns a span of the result into that of the source, with room for the widest filter. */
static void scale_span(gint64 from, gint64 to, int *start, int *end) {
  const gint64 margin = 2 * MAX(from, to) / to + 2;
  *start = (int)(*start * from / to - margin);
  *end = (int)(*end * from / to + margin);
}

static EspRect reach_across(const EspStep *step, EspRect part) {
  scale_span(step->inputs[0]->shape->max_width, step->shape->max_width, &part.left, &part.right);
  return part;
}

static EspRect reach_down(const EspStep *step, EspRect part) {
  scale_span(step->inputs[0]->shape->max_height, step->shape->max_height, &part.top, &part.bottom);
  return part;
}

static void lower_resize(EspCall *call) {
  static const EspKernel across = {"ops/geometry.cl", "resize_width", .reach = reach_across};
  static const EspKernel down = {"ops/geometry.cl", "resize_height", .reach = reach_down};
  const EspShape *shape = reshape(call, size_of_resize);
  const EspShape *halfway = reshape(call, size_halfway);
  if (halfway == NULL)
    return;
  const EspResolution given = call->signals[0].resolution;
  const EspFrame from = call->inputs[0]->shape->frames[0];
  call->resolution = (EspResolution){given.x * shape->frames[0].width / from.width,
                                     given.y * shape->frames[0].height / from.height};
  const EspStep *rows = ESP_STEP(call->plan, &across, .inputs = {call->inputs[0]}, .shape = halfway,
                                 .arguments = {call->arguments[3]}, .transient = TRUE);
  call->results[0] = ESP_STEP(call->plan, &down, .inputs = {rows}, .shape = shape,
                              .arguments = {call->arguments[3]});
}

/* By its series, since libm's may be rounded differently elsewhere. Quarter turns are exact. */
static double sine_of_degrees(double degrees) {
  const double angle = remainder(degrees, 360);
  const double folded = fabs(angle) > 90 ? copysign(180, angle) - angle : angle;
  if (fabs(folded) == 90)
    return folded / 90;
  const double x = folded * (G_PI / 180);
  double series = 1;
  for (int n = 20; n > 0; n -= 2)
    series = 1 - series * x * x / (n * (n + 1));
  return x * series;
}

/* The thousandth of a pixel keeps rounding from adding a row. */
static Size size_to_fit(EspCall *call, Size size) {
  const double sine = fabs(sine_of_degrees(call->values[0].number));
  const double cosine = fabs(sine_of_degrees(call->values[0].number + 90.0));
  return (Size){(guint64)ceil((double)size.width * cosine + (double)size.height * sine - 1e-3),
                (guint64)ceil((double)size.width * sine + (double)size.height * cosine - 1e-3)};
}

/* The box around the turned part. A row's last vector reads for the lanes beyond its end too, and
 * the margin covers the interpolation and the kernel's rounding. */
static EspRect reach_of_turn(const EspStep *step, EspRect part) {
  const EspShape *from = step->inputs[0]->shape;
  const double cosine = step->arguments[0].value;
  const double sine = step->arguments[1].value;
  const double width = part.right + VECTOR_PIXELS - part.left;
  const double height = part.bottom - part.top;
  const double across = part.left + (width - step->shape->max_width) / 2;
  const double down = part.top + (height - step->shape->max_height) / 2;
  const double u = cosine * across - sine * down + from->max_width / 2.0;
  const double v = sine * across + cosine * down + from->max_height / 2.0;
  const double margin = 3 + 1e-6 * (from->max_width + from->max_height);
  const double half_width = (fabs(cosine) * width + fabs(sine) * height) / 2 + margin;
  const double half_height = (fabs(sine) * width + fabs(cosine) * height) / 2 + margin;
  return (EspRect){(int)(u - half_width), (int)(v - half_height), (int)(u + half_width),
                   (int)(v + half_height)};
}

static void lower_rotate(EspCall *call) {
  static const EspKernel kernel = {"ops/geometry.cl", "turn", .reach = reach_of_turn};
  static const guint quarters[] = {0, TRANSPOSE | MIRROR_Y, MIRROR_X | MIRROR_Y,
                                   TRANSPOSE | MIRROR_X};
  const double angle = call->values[0].number;
  const gboolean fit = get_whole(call, 1) == 0;
  if (fmod(angle, fit ? 90 : 180) == 0) {
    const guint moves = quarters[(guint)(angle + 360) / 90 % 4];
    rearrange(call, moves & TRANSPOSE ? swap_sides : keep_size, moves, 0, 0);
    return;
  }
  /* Oblong pixels have no size across and down once they are turned askew. */
  const EspResolution given = call->signals[0].resolution;
  if (given.x != given.y)
    call->resolution =
        fmod(angle, 90) == 0 ? (EspResolution){given.y, given.x} : (EspResolution){0};
  const EspShape *shape = reshape(call, fit ? size_to_fit : keep_size);
  if (shape != NULL)
    call->results[0] = ESP_STEP(call->plan, &kernel, .inputs = {call->inputs[0]}, .shape = shape,
                                .arguments = {{(float)sine_of_degrees(angle + 90)},
                                              {(float)sine_of_degrees(angle)},
                                              call->arguments[2],
                                              call->arguments[3]});
}

static const EspChoice canvases[] = {{"fit", N_("Fit All")}, {"keep", N_("Keep Size")}, {NULL}};
static const EspChoice turn_methods[] = {
    {"linear", N_("Linear")}, {"nearest", N_("Nearest")}, {NULL}};
static const EspChoice corners[] = {{"black", N_("Black")}, {"edge", N_("Nearest Edge")}, {NULL}};
static const EspChoice directions[] = {{"horizontal", N_("Left and Right")},
                                       {"vertical", N_("Top and Bottom")},
                                       {"diagonal", N_("Rows and Columns")},
                                       {NULL}};

#define GEOMETRY .category = ESP_CATEGORY_GEOMETRY, ESP_IMAGE_TO_IMAGE, .halo = esp_halo_global
#define PIXELS ESP_PARAM_INTEGER, 0, .legal = {0, MAX_SIDE}, .slider = {0, 2048}

const EspOperator esp_geometry_operators[] = {
    {
        .id = "crop",
        .label = N_("Crop"),
        .help = N_("Keeps a rectangle, or as much of it as lies inside the image."),
        GEOMETRY,
        .params = {{"x", N_("Left"), N_("The first column to keep, from 0."), PIXELS},
                   {"y", N_("Top"), N_("The first row to keep, from 0."), PIXELS},
                   {"width", N_("Width"), N_("In pixels; 0 reaches to the right edge."), PIXELS},
                   {"height", N_("Height"), N_("In pixels; 0 reaches to the bottom."), PIXELS}},
        .lower = lower_crop,
    },
    {
        .id = "resize",
        .label = N_("Resize"),
        .help = N_("Scales the image by a factor, or to a width, a height or both. When it "
                   "shrinks, the linear and cubic filters widen so that every pixel counts."),
        GEOMETRY,
        .params = {{"scale", N_("Scale"), N_("The factor, while the width and height are 0."),
                    ESP_PARAM_FLOAT, 0.5f, .legal = {0.001f, 64}, .slider = {0.05f, 4},
                    .fixed = TRUE},
                   {"width", N_("Width"), N_("In pixels; 0 keeps the proportions."), PIXELS},
                   {"height", N_("Height"), N_("In pixels; 0 keeps the proportions."), PIXELS},
                   {"method", N_("Method"),
                    N_("Nearest makes no new values, which suits masks. Cubic is the sharpest."),
                    ESP_PARAM_CHOICE, .choices = resize_methods}},
        .lower = lower_resize,
    },
    {
        .id = "rotate",
        .label = N_("Rotate"),
        .help = N_("Turns the image about its centre. Quarter turns that fit all of it move "
                   "pixels without changing them."),
        GEOMETRY,
        .params = {{"angle", N_("Angle"), N_("In degrees, anticlockwise."), ESP_PARAM_FLOAT, 90,
                    .legal = {-360, 360}, .slider = {-180, 180}, .fixed = TRUE},
                   {"canvas", N_("Canvas"),
                    N_("Whether the result holds all of the image, or keeps its size."),
                    ESP_PARAM_CHOICE, .choices = canvases},
                   {"method", N_("Method"), N_("Nearest makes no new values, which suits masks."),
                    ESP_PARAM_CHOICE, .choices = turn_methods},
                   {"corners", N_("Corners"), N_("What fills the result beyond the image."),
                    ESP_PARAM_CHOICE, .choices = corners}},
        .lower = lower_rotate,
    },
    {
        .id = "flip",
        .label = N_("Flip"),
        .help = N_("Mirrors the image."),
        GEOMETRY,
        .params = {{"direction", N_("Swap"), N_("Diagonal swaps rows and columns."),
                    ESP_PARAM_CHOICE, .choices = directions}},
        .lower = lower_flip,
    },
    {
        .id = "halves",
        .label = N_("Halves"),
        .help = N_("Parts two pictures that lie side by side, such as a stereo pair. The middle "
                   "column of an odd width belongs to both."),
        .category = ESP_CATEGORY_GEOMETRY,
        .inputs = {ESP_IMAGE_PORT},
        .outputs = {{"left", N_("Left"), ESP_PORT_IMAGE}, {"right", N_("Right"), ESP_PORT_IMAGE}},
        .halo = esp_halo_global,
        .lower = lower_halves,
    },
    {NULL},
};
