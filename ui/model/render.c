#include "model/render.h"

#define FILL_OPACITY 0.5f

/* Okabe and Ito's palette, whose colours stay apart with every common kind of colour blindness. */
static const guint8 class_colours[][3] = {
    {86, 180, 233}, {230, 159, 0}, {204, 121, 167}, {240, 228, 66},
    {0, 114, 178},  {213, 94, 0},  {0, 158, 115},
};

static const guint8 *class_bytes(guint class_number) {
  return class_colours[(class_number - 1) % G_N_ELEMENTS(class_colours)];
}

GdkRGBA esp_class_colour(guint class_number) {
  const guint8 *bytes = class_bytes(class_number);
  return (GdkRGBA){(float)bytes[0] / 255, (float)bytes[1] / 255, (float)bytes[2] / 255, 1};
}

static inline guint8 to_byte(float value) {
  const float scaled = value * 255 + 0.5f;
  return (guint8)(scaled > 0 ? MIN(scaled, 255) : 0);
}

/* The plane that shows as red, green or blue; NULL for the blue of two channels. */
static const float *shown_plane(const EspImage *image, guint colour) {
  if (image->channels == 1)
    return image->pixels;
  return colour < image->channels ? esp_image_plane(image, colour) : NULL;
}

static GdkTexture *take_pixels(guint8 *pixels, guint width, guint height) {
  g_autoptr(GBytes) bytes = g_bytes_new_take(pixels, (gsize)width * height * 3);
  return gdk_memory_texture_new((int)width, (int)height, GDK_MEMORY_R8G8B8, bytes,
                                (gsize)width * 3);
}

static guint8 *picture_to_bytes(const EspImage *image, EspRange range) {
  const gsize area = esp_image_area(image);
  const float scale = range.maximum > range.minimum ? 1 / (range.maximum - range.minimum) : 0;
  guint8 *pixels = g_malloc0_n(area, 3);
  for (guint colour = 0; colour < 3; colour++) {
    const float *plane = shown_plane(image, colour);
    for (gsize i = 0; plane != NULL && i < area; i++)
      pixels[3 * i + colour] = to_byte((plane[i] - range.minimum) * scale);
  }
  return pixels;
}

EspRange esp_render_measure(const EspImage *image) {
  const gsize count = esp_image_area(image) * MIN(image->channels, 3);
  EspRange range = {image->pixels[0], image->pixels[0]};
  for (gsize i = 1; i < count; i++) {
    range.minimum = MIN(range.minimum, image->pixels[i]);
    range.maximum = MAX(range.maximum, image->pixels[i]);
  }
  return range;
}

GdkTexture *esp_render_picture(const EspImage *image, EspRange range) {
  return take_pixels(picture_to_bytes(image, range), image->width, image->height);
}

static gboolean is_on_outline(const EspImage *labels, guint x, guint y) {
  const float *here = labels->pixels + (gsize)y * labels->width + x;
  return (x > 0 && here[-1] != *here) || (x + 1 < labels->width && here[1] != *here) ||
         (y > 0 && *(here - labels->width) != *here) ||
         (y + 1 < labels->height && here[labels->width] != *here);
}

GdkTexture *esp_render_labels(const EspImage *labels, const EspImage *picture) {
  guint8 *pixels = picture != NULL ? picture_to_bytes(picture, (EspRange){0, 1})
                                   : g_malloc0_n(esp_image_area(labels), 3);
  for (guint y = 0; y < labels->height; y++) {
    for (guint x = 0; x < labels->width; x++) {
      const gsize i = (gsize)y * labels->width + x;
      if (labels->pixels[i] < 1)
        continue;
      const guint8 *paint = class_bytes((guint)labels->pixels[i]);
      const float opacity = picture == NULL || is_on_outline(labels, x, y) ? 1 : FILL_OPACITY;
      for (guint colour = 0; colour < 3; colour++) {
        guint8 *sample = &pixels[3 * i + colour];
        *sample = (guint8)((float)*sample * (1 - opacity) + (float)paint[colour] * opacity);
      }
    }
  }
  return take_pixels(pixels, labels->width, labels->height);
}

static float average_square(const float *corner, guint stride, guint side) {
  float sum = 0;
  for (guint y = 0; y < side; y++) {
    for (guint x = 0; x < side; x++)
      sum += corner[(gsize)y * stride + x];
  }
  return sum / ((float)side * (float)side);
}

GdkTexture *esp_render_thumbnail(const EspImage *image, guint size) {
  const guint side = MIN(image->width, image->height);
  const guint cell = MAX(side / size, 1);
  g_autoptr(EspImage) small = esp_image_new(size, size, MIN(image->channels, 3));
  for (guint channel = 0; channel < small->channels; channel++) {
    float *target = esp_image_plane(small, channel);
    for (gsize y = 0; y < size; y++) {
      const gsize top = (image->height - side) / 2 + y * side / size;
      const float *row = esp_image_plane(image, channel) + top * image->width;
      for (gsize x = 0; x < size; x++) {
        const gsize left = (image->width - side) / 2 + x * side / size;
        *target++ = average_square(row + left, image->width, cell);
      }
    }
  }
  return esp_render_picture(small, (EspRange){0, 1});
}
