#include "geometry/stereo.h"

#include <glib/gi18n-lib.h>

#include "errors.h"
#include "geometry/depths.h"
#include "geometry/fusion.h"
#include "image/files.h"
#include "image/io.h"

#define MOST_PIXELS 40000000 /* of a photo: a launch has at most 65,535 blocks */

void esp_stereo_free(EspStereo *stereo) {
  g_ptr_array_unref(stereo->depths);
  g_ptr_array_unref(stereo->confidences);
  g_array_unref(stereo->cloud);
  g_ptr_array_unref(stereo->notes);
  g_free(stereo);
}

static gboolean check_request(const EspViews *views, const EspStereoOptions *options,
                              GError **error) {
  const EspVec size = esp_vec_sub(options->bounds.high, options->bounds.low);
  gsize largest = 0;
  for (guint i = 0; i < views->views->len; i++)
    largest = MAX(largest, esp_image_area(esp_views_get(views, i)->image));
  if (views->views->len < 2)
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_DATA, _("Stereo needs at least two views"));
  else if (!(size.x > 0 && size.y > 0 && size.z > 0))
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_VALUE,
                        _("The box is flat: its corners must differ in X, in Y and in Z"));
  else if (options->neighbours < 1 || options->neighbours > ESP_MAX_NEIGHBOURS)
    g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE, _("A view can have from 1 to %d neighbours"),
                ESP_MAX_NEIGHBOURS);
  else if (largest > MOST_PIXELS)
    g_set_error(error, ESP_ERROR, ESP_ERROR_TOO_LARGE,
                _("Stereo takes photos of up to %d megapixels; have them shrunk"),
                MOST_PIXELS / 1000000);
  else
    return TRUE;
  return FALSE;
}

static gboolean check_outlooks(const EspViews *views, const EspOutlook *outlooks, GPtrArray *notes,
                               GError **error) {
  guint seeing = 0;
  guint paired = 0;
  for (guint i = 0; i < views->views->len; i++) {
    seeing += outlooks[i].sees_box;
    paired += outlooks[i].partner_count > 0;
    if (outlooks[i].partner_count == 0)
      g_ptr_array_add(
          notes, g_strdup_printf(outlooks[i].sees_box
                                     ? _("No other view sees the box from near enough to “%s”.")
                                     : _("“%s” does not see the box."),
                                 esp_views_get(views, i)->name));
  }
  if (seeing == 0)
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_DATA,
                        _("No view sees the box. Give its corners in the coordinates and the unit "
                          "of the cameras"));
  else if (paired == 0)
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_DATA,
                        _("No two views see the box from different places that are less than 60° "
                          "apart. Check the box, or take more photos"));
  return paired > 0;
}

EspStereo *esp_stereo_run(EspRunner *runner, const EspViews *views, const EspStereoOptions *options,
                          const EspLoading *loading, GError **error) {
  if (!check_request(views, options, error))
    return NULL;
  loading = esp_loading_or_none(loading);
  g_autoptr(GTimer) timer = g_timer_new();
  g_autoptr(EspStereo) stereo = g_new(EspStereo, 1);
  *stereo = (EspStereo){g_ptr_array_new_with_free_func((GDestroyNotify)esp_image_unref),
                        g_ptr_array_new_with_free_func((GDestroyNotify)esp_image_unref),
                        g_array_new(FALSE, FALSE, sizeof(EspCloudPoint)),
                        g_ptr_array_new_with_free_func(g_free)};
  g_autofree EspOutlook *outlooks = esp_outlooks_find(views, &options->bounds, options->neighbours);
  stereo->depth_seconds = g_timer_elapsed(timer, NULL);
  g_autoptr(GError) failure = NULL;
  if (!check_outlooks(views, outlooks, stereo->notes, error))
    return NULL;
  if (!esp_depths_find(runner, views, outlooks, options, loading, stereo, &failure)) {
    if (g_error_matches(failure, ESP_ERROR, ESP_ERROR_TOO_LARGE))
      g_set_error_literal(error, ESP_ERROR, ESP_ERROR_TOO_LARGE,
                          _("The photos do not fit into the device’s memory together; have them "
                            "shrunk, or take fewer"));
    else
      g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
  }
  if (!esp_fuse(views, outlooks, options, loading, stereo, error))
    return NULL;
  stereo->fusion_seconds = g_timer_elapsed(timer, NULL) - stereo->depth_seconds;
  if (stereo->cloud->len > 0)
    return g_steal_pointer(&stereo);
  g_set_error_literal(error, ESP_ERROR, ESP_ERROR_DATA,
                      _("The views agree on no point in the box. It may be empty, its surfaces may "
                        "lack texture, or the cameras may not belong to the photos"));
  return NULL;
}

gboolean esp_stereo_save_maps(const EspStereo *stereo, const EspViews *views, const char *folder,
                              GError **error) {
  g_auto(GStrv) stems = esp_views_make_stems(views);
  gboolean ok = esp_files_make_folder(folder, error);
  for (guint i = 0; ok && i < views->views->len; i++) {
    g_autofree char *depths = g_strdup_printf("%s/%s-depth.tif", folder, stems[i]);
    g_autofree char *confidences = g_strdup_printf("%s/%s-confidence.tif", folder, stems[i]);
    ok = esp_image_save(stereo->depths->pdata[i], depths, error) &&
         esp_image_save(stereo->confidences->pdata[i], confidences, error);
  }
  return ok;
}
