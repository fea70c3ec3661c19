#include "geometry/range.h"

#include <glib/gi18n-lib.h>

#include "errors.h"
#include "geometry/range-sidecar.h"
#include "image/files.h"
#include "image/format.h"
#include "image/io.h"
#include "text.h"

#define MAX_DEPTH 1e15 /* some programs write the largest float for no reading */

static const struct {
  const char *name;
  double metres;
} units[] = {{"µm", 1e-6}, {"um", 1e-6},   {"mm", 1e-3},  {"cm", 1e-2},
             {"m", 1},     {"in", 0.0254}, {"ft", 0.3048}};

gboolean esp_unit_parse(const char *text, double *metres, GError **error) {
  char *rest = NULL;
  const double number = g_ascii_strtod(text, &rest);
  const double factor = rest == text ? 1 : number;
  g_autofree char *name = g_strstrip(g_strdup(rest));
  *metres = rest != text && *name == '\0' ? number : 0;
  for (gsize i = 0; i < G_N_ELEMENTS(units); i++)
    if (g_ascii_strcasecmp(name, units[i].name) == 0)
      *metres = factor * units[i].metres;
  if (*metres >= 1e-12 && *metres <= 1e12)
    return TRUE;
  g_autofree char *shown = g_utf8_make_valid(text, -1);
  g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
              _("“%s” is not a unit; write um, mm, cm, m, in or ft, or a length such as 0.2mm"),
              shown);
  return FALSE;
}

char *esp_unit_to_text(double metres) {
  for (gsize i = 0; i < G_N_ELEMENTS(units); i++)
    if ((float)metres == (float)units[i].metres)
      return g_strdup(units[i].name);
  g_autofree char *number = esp_text_from_float((float)(metres < 1 ? metres * 1000 : metres));
  return g_strconcat(number, metres < 1 ? "mm" : "m", NULL);
}

gboolean esp_camera_text_parse(const char *text, EspRangeOptions *options, GError **error) {
  char *rest = NULL;
  const double degrees = g_ascii_strtod(text, &rest);
  rest += strspn(rest, " ");
  if ((g_str_equal(rest, "deg") || g_str_equal(rest, "°")) && degrees >= 0.01 && degrees <= 170) {
    options->field_of_view = degrees;
    return TRUE;
  }
  EspPinhole *camera = &options->camera;
  g_auto(GStrv) words = g_strsplit(text, ",", -1);
  const guint count = g_strv_length(words);
  float parts[4] = {0, 0, NAN, NAN};
  gboolean ok = count == 1 || count == 4;
  for (guint i = 0; ok && i < count; i++)
    ok = esp_text_to_float(g_strstrip(words[i]), &parts[i]);
  *camera = (EspPinhole){parts[0], parts[count > 1], parts[2], parts[3]};
  if (ok && camera->fx >= 1 && camera->fy >= 1)
    return TRUE;
  g_autofree char *shown = g_utf8_make_valid(text, -1);
  g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
              _("“%s” is not a camera; write FX,FY,CX,CY or the focal length in pixels, or a field "
                "of view such as 58deg"),
              shown);
  return FALSE;
}

char *esp_pinhole_to_text(const EspPinhole *camera) {
  g_auto(GStrv) parts = g_new0(char *, 5);
  const double numbers[] = {camera->fx, camera->fy, camera->cx, camera->cy};
  for (guint i = 0; i < 4; i++)
    parts[i] = esp_text_from_float(esp_text_shorten((float)numbers[i], 0.005));
  return g_strjoinv(",", parts);
}

EspRangeImage *esp_range_image_new(guint width, guint height, EspPinhole camera) {
  EspRangeImage *range = g_new(EspRangeImage, 1);
  *range = (EspRangeImage){esp_image_new(width, height, 1), NULL, camera, 1e-3, 1};
  return range;
}

void esp_range_image_free(EspRangeImage *range) {
  esp_image_unref(range->depths);
  g_free(range->excluded);
  g_free(range);
}

static double first_stated(double option, double sidecar, double fallback) {
  return option > 0 ? option : sidecar > 0 ? sidecar : fallback;
}

static EspRangeImage *set_up(const EspRaster *raster, const EspRangeOptions *options,
                             const EspSidecar *sidecar) {
  const gboolean typed = options->camera.fx > 0 || options->field_of_view > 0;
  EspPinhole camera = typed ? options->camera : sidecar->stated.camera;
  const gboolean assumed = !typed && camera.fx == 0;
  if (camera.fx == 0) {
    const double degrees = assumed ? ESP_RANGE_FIELD_OF_VIEW : options->field_of_view;
    const float focal = (float)(raster->width / 2.0 / tan(degrees * G_PI / 360));
    camera = (EspPinhole){focal, focal, NAN, NAN};
  }
  if (isnan(camera.cx))
    camera =
        (EspPinhole){camera.fx, camera.fy, (raster->width - 1) / 2.0, (raster->height - 1) / 2.0};
  EspRangeImage *range = esp_range_image_new(raster->width, raster->height, camera);
  range->depth_unit =
      first_stated(options->depth_unit, sidecar->stated.depth_unit, raster->depth == 32 ? 1 : 1e-3);
  range->mesh_unit = first_stated(options->mesh_unit, sidecar->stated.mesh_unit, 1);
  range->camera_assumed = assumed;
  range->has_truth = sidecar->has_pose;
  range->truth = sidecar->pose;
  return range;
}

static double get_sample(const EspRaster *raster, gsize index) {
  return raster->depth == 32 ? (double)((const float *)raster->samples)[index]
                             : (double)esp_raster_get(raster, index);
}

static gboolean has_colours(const EspRaster *raster) {
  for (gsize i = 0; raster->channels >= 3 && i < esp_raster_area(raster); i++)
    for (guint c = 1; c < 3; c++)
      if (islessgreater(get_sample(raster, i * raster->channels),
                        get_sample(raster, i * raster->channels + c)))
        return TRUE;
  return raster->palette != NULL;
}

static gboolean read_depths(EspRangeImage *range, const EspRaster *raster, gboolean radial,
                            GError **error) {
  if (has_colours(raster)) {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_FORMAT,
                        _("It is a colour picture; depths must be a grey 16-bit PNG or a float "
                          "TIFF"));
    return FALSE;
  }
  if (raster->lossy && raster->depth <= 8) {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_FORMAT,
                        _("It is a compressed photo; depths must be a grey 16-bit PNG or a float "
                          "TIFF"));
    return FALSE;
  }
  gsize readings = 0;
  for (gsize i = 0; i < esp_raster_area(raster); i++) {
    const gsize row = i / raster->width;
    double depth = get_sample(raster, i * raster->channels) * range->depth_unit / range->mesh_unit;
    if (radial)
      depth /= esp_vec_length(
          esp_pinhole_lift(&range->camera, (double)(i % raster->width), (double)row, 1));
    range->depths->pixels[i] = depth > 1 / MAX_DEPTH && depth < MAX_DEPTH ? (float)depth : 0;
    readings += range->depths->pixels[i] > 0;
  }
  if (readings == 0)
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_DATA,
                        _("It is empty: every pixel is 0, negative or not a number, which means "
                          "no reading"));
  return readings > 0;
}

static gboolean apply_mask(EspRangeImage *range, const char *path, GError **error) {
  g_autoptr(EspImage) mask = esp_image_load(path, error);
  if (mask == NULL)
    return FALSE;
  if (mask->width != range->depths->width || mask->height != range->depths->height) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_DATA, _("It is %u×%u, but its mask is %u×%u"),
                range->depths->width, range->depths->height, mask->width, mask->height);
    return FALSE;
  }
  for (gsize i = 0; i < esp_image_area(mask); i++) {
    range->excluded[i] = TRUE;
    for (guint c = 0; c < mask->channels; c++)
      range->excluded[i] &= esp_image_plane(mask, c)[i] <= 0;
  }
  return TRUE;
}

static gboolean exclude(EspRangeImage *range, const EspRangeOptions *options, GError **error) {
  if (options->mask == NULL && options->nearest == 0 && options->farthest == 0)
    return TRUE;
  range->excluded = g_new0(guint8, esp_image_area(range->depths));
  if (options->mask != NULL && !apply_mask(range, options->mask, error))
    return FALSE;
  float low = FLT_MAX;
  float high = 0;
  gsize kept = 0;
  for (gsize i = 0; i < esp_image_area(range->depths); i++) {
    const float depth = range->depths->pixels[i];
    if (depth == 0 || range->excluded[i])
      continue;
    low = MIN(low, depth);
    high = MAX(high, depth);
    range->excluded[i] =
        depth < options->nearest || (options->farthest > 0 && depth > options->farthest);
    kept += !range->excluded[i];
  }
  g_autofree char *unit = esp_unit_to_text(range->mesh_unit);
  if (high == 0)
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_DATA,
                        _("It has no reading where the mask is white"));
  else if (kept == 0)
    g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
                _("No reading lies between the nearest and the farthest depth; they run from %.4g "
                  "to %.4g %s"),
                low, high, unit);
  return kept > 0;
}

EspRangeImage *esp_range_image_load(const char *path, const EspRangeOptions *options,
                                    GError **error) {
  g_autoptr(EspRaster) raster = esp_format_read(path, error);
  g_auto(EspSidecar) sidecar = {0};
  if (raster == NULL || !esp_sidecar_load(path, &sidecar, error))
    return NULL;
  g_autoptr(EspRangeImage) range = set_up(raster, options, &sidecar);
  if (read_depths(range, raster, options->radial || sidecar.stated.radial, error) &&
      exclude(range, options, error))
    return g_steal_pointer(&range);
  g_autofree char *name = g_filename_display_name(path);
  g_prefix_error(error, _("Cannot use the range image “%s”: "), name);
  return NULL;
}

gboolean esp_range_image_save(const EspRangeImage *range, const char *path, const char *mesh,
                              GError **error) {
  g_autoptr(EspImage) image = esp_image_new(range->depths->width, range->depths->height, 1);
  image->depth = 16;
  for (gsize i = 0; i < esp_image_area(image); i++) {
    const double sample = range->depths->pixels[i] * range->mesh_unit / range->depth_unit;
    image->pixels[i] = sample <= G_MAXUINT16 ? (float)(sample / G_MAXUINT16) : 0;
  }
  g_autofree char *sidecar = esp_sidecar_locate(path);
  g_autofree char *text =
      esp_sidecar_to_text(range, mesh, range->has_truth ? &range->truth : NULL, "");
  return esp_image_save(image, path, error) && esp_files_write(sidecar, text, strlen(text), error);
}

char *esp_range_image_find_mesh(const char *path) {
  g_auto(EspSidecar) sidecar = {0};
  if (!esp_sidecar_load(path, &sidecar, NULL) || sidecar.mesh == NULL)
    return NULL;
  g_autofree char *folder = g_path_get_dirname(path);
  return g_path_is_absolute(sidecar.mesh) ? g_strdup(sidecar.mesh)
                                          : g_build_filename(folder, sidecar.mesh, NULL);
}
