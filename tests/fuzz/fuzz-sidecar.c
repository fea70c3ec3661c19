/* The JSON beside a range image. */
#include "fuzz.h"
#include "geometry/range-sidecar.h"

gboolean esp_fuzz(const guint8 *data, gsize size) {
  g_autoptr(GError) error = NULL;
  g_auto(EspSidecar) sidecar = {0};
  const gboolean ok = esp_sidecar_parse((const char *)data, size, &sidecar, &error);
  if (!esp_fuzz_check_outcome(ok ? &sidecar : NULL, error))
    return FALSE;
  const EspRangeOptions *stated = &sidecar.stated;
  g_assert_true(stated->depth_unit >= 0 && stated->mesh_unit >= 0);
  g_assert_true(stated->camera.fx == 0 || (stated->camera.fx >= 1 && stated->camera.fy >= 1));
  return TRUE;
}
