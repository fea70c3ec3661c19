#include "fingerprint/print-work.h"

#include <glib/gi18n.h>

#include "fingerprint/analysis.h"
#include "fingerprint/extract.h"
#include "fingerprint/scan.h"
#include "fingerprint/template-files.h"
#include "glyphs.h"
#include "model/render.h"

#define SHEET_MARGIN 20 /* beyond a template's last minutia */
#define MOST_LINES 50

void esp_print_recipe_clear(EspPrintRecipe *recipe) {
  g_clear_pointer(&recipe->pipeline, esp_graph_free);
}

static gboolean load_template(EspShownPrint *self, GError **error) {
  self->print = esp_template_load(self->path, error);
  if (self->print == NULL)
    return FALSE;
  int width = MAX((int)self->print->width, SHEET_MARGIN);
  int height = MAX((int)self->print->height, SHEET_MARGIN);
  for (guint i = 0; i < self->print->count; i++) {
    width = MAX(width, self->print->minutiae[i].x + SHEET_MARGIN);
    height = MAX(height, self->print->minutiae[i].y + SHEET_MARGIN);
  }
  self->size = (graphene_size_t){(float)width, (float)height};
  if (self->print->count < ESP_FEWEST_MINUTIAE)
    g_clear_pointer(&self->print, esp_template_unref);
  return TRUE;
}

gboolean esp_shown_print_load(EspShownPrint *self, EspRunner *runner, const EspPrintRecipe *recipe,
                              GCancellable *cancellable, GError **error) {
  if (esp_template_is_file(self->path))
    return load_template(self, error);
  g_autoptr(EspImage) image = esp_scan_load(runner, self->path, recipe->dpi, cancellable, error);
  g_autoptr(EspAnalysis) analysis =
      image != NULL ? esp_analysis_new(runner, recipe->pipeline, image, cancellable, error) : NULL;
  if (analysis == NULL)
    return FALSE;
  self->print = g_steal_pointer(&analysis->print);
  self->texture = esp_render_picture(image, (EspRange){0, image->white});
  self->size = (graphene_size_t){(float)image->width, (float)image->height};
  return TRUE;
}

void esp_shown_print_clear(EspShownPrint *self) {
  g_clear_pointer(&self->path, g_free);
  g_clear_object(&self->texture);
  g_clear_pointer(&self->print, esp_template_unref);
}

char *esp_print_explain_absence(const char *path) {
  g_autofree char *name = g_filename_display_basename(path);
  if (esp_template_is_file(path))
    return g_strdup_printf(_("The template “%s” has fewer than %d minutiae."), name,
                           ESP_FEWEST_MINUTIAE);
  return g_strdup_printf(_("“%s” shows too few ridges. If it is a print, check the resolution."),
                         name);
}

static void draw_minutia(cairo_t *cr, double unit, const EspMinutia *minutia) {
  esp_glyph_draw(cr, unit,
                 minutia->kind == ESP_MINUTIA_BIFURCATION ? ESP_GLYPH_SQUARE : ESP_GLYPH_RING,
                 minutia->x, minutia->y, minutia->angle);
}

void esp_print_draw_minutiae(cairo_t *cr, double unit, const EspTemplate *print) {
  for (guint i = 0; print != NULL && i < print->count; i++)
    draw_minutia(cr, unit, &print->minutiae[i]);
}

GStrv esp_print_dup_sources(EspLibrary *library, const char *folder) {
  if (folder != NULL)
    return g_strdupv((char *[]){(char *)folder, NULL});
  return esp_library_count(library) > 0 ? esp_library_dup_paths(library) : NULL;
}

char *esp_print_describe_omissions(const EspCollection *collection) {
  g_autoptr(GString) text = g_string_new(NULL);
  guint count = 0;
  for (guint i = 0; i < collection->unreadable->len; i++)
    if (count++ < MOST_LINES)
      g_string_append_printf(text, _("Left out: %s\n"),
                             (const char *)collection->unreadable->pdata[i]);
  for (guint i = 0; i < collection->paths->len; i++) {
    if (collection->templates->pdata[i] != NULL || count++ >= MOST_LINES)
      continue;
    g_autofree char *name = g_filename_display_basename(collection->paths->pdata[i]);
    g_string_append_printf(text, _("No print found in “%s”, which scores 0\n"), name);
  }
  if (count > MOST_LINES)
    g_string_append_printf(text, _("…and %u more"), count - MOST_LINES);
  return g_strchomp(g_utf8_make_valid(text->str, -1));
}
