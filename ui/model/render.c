#include "model/render.h"

#define FILL_OPACITY 0.5f
#define HATCH_PERIOD 8 /* in the screen's pixels */
#define HATCH_OPACITY 190
#define STROKE_OPACITY 200

GdkRGBA esp_colour_from_rgb(const guint8 *rgb) {
  return (GdkRGBA){(float)rgb[0] / 255, (float)rgb[1] / 255, (float)rgb[2] / 255, 1};
}

GdkRGBA esp_class_colour(guint class_number) {
  return esp_colour_from_rgb(esp_class_rgb(class_number));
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
  guint8 *pixels = picture != NULL ? picture_to_bytes(picture, (EspRange){0, picture->white})
                                   : g_malloc0_n(esp_image_area(labels), 3);
  for (guint y = 0; y < labels->height; y++) {
    for (guint x = 0; x < labels->width; x++) {
      const gsize i = (gsize)y * labels->width + x;
      if (labels->pixels[i] < 1)
        continue;
      const guint8 *paint = esp_class_rgb((guint)labels->pixels[i]);
      const float opacity = picture == NULL || is_on_outline(labels, x, y) ? 1 : FILL_OPACITY;
      for (guint colour = 0; colour < 3; colour++) {
        guint8 *sample = &pixels[3 * i + colour];
        *sample = (guint8)((float)*sample * (1 - opacity) + (float)paint[colour] * opacity);
      }
    }
  }
  return take_pixels(pixels, labels->width, labels->height);
}

GdkTexture *esp_render_wrap(GBytes *pixels, EspCrop crop) {
  return gdk_memory_texture_new((int)crop.width, (int)crop.height,
                                GDK_MEMORY_R8G8B8A8_PREMULTIPLIED, pixels, (gsize)crop.width * 4);
}

/* The image's column or row under each of `count` screen pixels from `first` on, with one more at
 * either end. */
static guint *find_nearest(guint first, guint count, float step, guint size) {
  guint *nearest = g_new0(guint, (gsize)count + 2);
  for (guint i = 0; i < count + 2; i++) {
    const float position = ((float)first + (float)i - 0.5f) * step;
    nearest[i] = (guint)CLAMP(position, 0, (float)size - 1);
  }
  return nearest;
}

GdkTexture *esp_render_crop(const EspImage *image, EspCrop crop, EspRange range) {
  g_autofree guint *columns = find_nearest(crop.left, crop.width, crop.step, image->width);
  g_autofree guint *rows = find_nearest(crop.top, crop.height, crop.step, image->height);
  g_autoptr(EspImage) part = esp_image_new(crop.width, crop.height, MIN(image->channels, 3));
  float *target = part->pixels;
  for (guint channel = 0; channel < part->channels; channel++)
    for (guint y = 1; y <= crop.height; y++)
      for (guint x = 1; x <= crop.width; x++)
        *target++ = esp_image_plane(image, channel)[(gsize)rows[y] * image->width + columns[x]];
  return esp_render_picture(part, range);
}

/* A row of a map, and those under the screen's rows above and below. */
typedef struct {
  const guint8 *above;
  const guint8 *here;
  const guint8 *below;
} MapRows;

static MapRows find_rows(const EspClassMap *map, const guint *row) {
  if (map == NULL)
    return (MapRows){0};
  const gsize width = map->width;
  return (MapRows){map->pixels + row[-1] * width, map->pixels + row[0] * width,
                   map->pixels + row[1] * width};
}

static inline gboolean is_edge(const MapRows *rows, const guint *column) {
  const guint8 value = rows->here[*column];
  return rows->here[column[-1]] != value || rows->here[column[1]] != value ||
         rows->above[*column] != value || rows->below[*column] != value;
}

static inline void put_mark(guint8 *pixel, guint8 class_number, guint opacity) {
  const guint8 *rgb = esp_class_rgb(class_number);
  for (guint colour = 0; colour < 3; colour++)
    pixel[colour] = (guint8)(rgb[colour] * opacity / 255);
  pixel[3] = (guint8)opacity;
}

GdkTexture *esp_render_marks(const EspClassMap *mask, gboolean invert, const EspClassMap *strokes,
                             EspCrop crop) {
  const EspClassMap *either = mask != NULL ? mask : strokes;
  g_autofree guint *columns = find_nearest(crop.left, crop.width, crop.step, either->width);
  g_autofree guint *rows = find_nearest(crop.top, crop.height, crop.step, either->height);
  const gsize size = (gsize)crop.width * crop.height * 4;
  guint8 *pixels = g_malloc0(size);
  guint8 *pixel = pixels;
  for (guint y = 1; y <= crop.height; y++) {
    const MapRows given = find_rows(mask, rows + y);
    const MapRows painted = find_rows(strokes, rows + y);
    for (guint x = 1; x <= crop.width; x++, pixel += 4) {
      const guint8 stroke = strokes != NULL ? painted.here[columns[x]] : ESP_CLASS_UNKNOWN;
      const guint8 stored = mask != NULL ? given.here[columns[x]] : ESP_CLASS_UNKNOWN;
      const guint8 value = invert ? esp_class_invert(stored) : stored;
      if (stroke != ESP_CLASS_UNKNOWN) {
        put_mark(pixel, stroke, STROKE_OPACITY);
        /* A dark rim parts a stroke from a result of its own colour. */
        if (is_edge(&painted, columns + x))
          memset(pixel, 0, 3);
      } else if (mask != NULL && value != 0 && value != ESP_CLASS_UNKNOWN) {
        if (is_edge(&given, columns + x))
          put_mark(pixel, value, 255);
        else if ((crop.left + x + crop.top + y) % HATCH_PERIOD < 2)
          put_mark(pixel, value, HATCH_OPACITY);
      }
    }
  }
  g_autoptr(GBytes) bytes = g_bytes_new_take(pixels, size);
  return esp_render_wrap(bytes, crop);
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
  return esp_render_picture(small, (EspRange){0, image->white});
}
