/* Pipeline files. */
#include "fuzz.h"
#include "graph/project.h"
#include "ops/catalog.h"

gboolean esp_fuzz(const guint8 *data, gsize size) {
  g_autoptr(GError) error = NULL;
  g_autoptr(EspProject) project =
      esp_project_from_text((const char *)data, (gssize)size, "/", esp_operators(), &error);
  if (!esp_fuzz_check_outcome(project, error))
    return FALSE;
  esp_fuzz_check_graph(project->graph);
  return TRUE;
}
