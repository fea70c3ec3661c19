#include "fingerprint/print-pages.h"

#include <glib/gi18n.h>
#include <math.h>

#include "fingerprint/match.h"
#include "fingerprint/print-view.h"
#include "glyphs.h"
#include "subjects/figure.h"
#include "subjects/path-button.h"
#include "widgets.h"

#define GAP 24.0f   /* between the prints, in their pixels */
#define REACH 12.0f /* of the pointer, on screen */
#define NO_PAIR (-1)

typedef struct {
  EspPrintRecipe recipe;
  EspShownPrint sides[2];
  GArray *pairs; /* of EspIndexPair; NULL unless both sides have a print */
  float score;
} Job;

struct _EspPrintCompare {
  EspToolPage parent_instance;
  EspPathButton *first;
  EspPathButton *second;
  EspFigure *figure;
  GtkLabel *verdict;
  GtkLabel *meaning;
  GtkLabel *names;
  GtkLabel *pair;
  int lit; /* the pair that stands out, or NO_PAIR */
};

G_DEFINE_FINAL_TYPE(EspPrintCompare, esp_print_compare, ESP_TYPE_TOOL_PAGE)

static void clear_job(gpointer data) {
  Job *job = data;
  esp_print_recipe_clear(&job->recipe);
  esp_shown_print_clear(&job->sides[0]);
  esp_shown_print_clear(&job->sides[1]);
  g_clear_pointer(&job->pairs, g_array_unref);
}

static gboolean run_job(gpointer data, EspRunner *runner, const EspLoading *loading,
                        GError **error) {
  Job *job = data;
  for (guint i = 0; i < 2; i++)
    if (!esp_shown_print_load(&job->sides[i], runner, &job->recipe, loading->cancellable, error))
      return FALSE;
  if (job->sides[0].print == NULL || job->sides[1].print == NULL)
    return TRUE;
  job->pairs = esp_match_explain(runner, job->sides[0].print, job->sides[1].print, &job->score,
                                 loading->cancellable, error);
  return job->pairs != NULL;
}

static char *dup_first(EspPrintCompare *self) {
  return g_strdup(esp_path_button_get_path_or_selected(self->first));
}

static char *dup_second(EspPrintCompare *self) {
  if (esp_path_button_get_path(self->second) != NULL)
    return g_strdup(esp_path_button_get_path(self->second));
  const char *selected = esp_tool_page_get_selected(ESP_TOOL_PAGE(self));
  g_auto(GStrv) paths = esp_library_dup_paths(esp_tool_page_get_library(ESP_TOOL_PAGE(self)));
  const guint count = g_strv_length(paths);
  for (guint i = 0; count > 1 && i < count; i++)
    if (g_strcmp0(paths[i], selected) == 0)
      return g_strdup(paths[(i + 1) % count]);
  return NULL;
}

static gpointer ask(EspToolPage *page) {
  g_autofree char *first = dup_first(ESP_PRINT_COMPARE(page));
  g_autofree char *second = dup_second(ESP_PRINT_COMPARE(page));
  if (first == NULL || second == NULL) {
    esp_tool_page_explain(page, _("Two Prints Are Needed"),
                          _("Open two images, or choose images or templates above."));
    return NULL;
  }
  Job job = {esp_print_view_copy_recipe(page),
             {{g_steal_pointer(&first)}, {g_steal_pointer(&second)}}};
  return g_atomic_rc_box_dup(sizeof job, &job);
}

void esp_print_compare_set_paths(EspPrintCompare *self, const char *first, const char *second) {
  esp_path_button_set_path(self->first, first);
  esp_path_button_set_path(self->second, second);
}

static void on_swap(EspPrintCompare *self) {
  g_autofree char *left = dup_second(self);
  g_autofree char *right = dup_first(self);
  esp_print_compare_set_paths(self, left, right);
}

static int count_pairs(const Job *job) {
  return job != NULL && job->pairs != NULL ? (int)job->pairs->len : 0;
}

static float find_left(const Job *job, guint side) {
  return side == 0 ? 0 : job->sides[0].size.width + GAP;
}

static const EspMinutia *find_minutia(const Job *job, int pair, guint side) {
  const EspIndexPair indices = g_array_index(job->pairs, EspIndexPair, pair);
  return &job->sides[side].print->minutiae[side == 0 ? indices.first : indices.second];
}

static graphene_point_t find_end(const Job *job, int pair, guint side) {
  const EspMinutia *minutia = find_minutia(job, pair, side);
  return (graphene_point_t){find_left(job, side) + (float)minutia->x + 0.5f,
                            (float)minutia->y + 0.5f};
}

static void trace_link(cairo_t *cr, const Job *job, int pair, double radius) {
  const graphene_point_t from = find_end(job, pair, 0);
  const graphene_point_t to = find_end(job, pair, 1);
  const double angle = atan2f(to.y - from.y, to.x - from.x);
  cairo_new_sub_path(cr);
  cairo_arc(cr, from.x, from.y, radius, angle, angle + 2 * G_PI);
  cairo_arc(cr, to.x, to.y, radius, angle + G_PI, angle + 3 * G_PI);
}

static void draw(gpointer user_data, cairo_t *cr, double unit) {
  const EspPrintCompare *self = user_data;
  const Job *job = esp_tool_page_get_answer(user_data);
  const GdkRGBA link = {0, 0.62f, 0.45f, self->lit == NO_PAIR ? 0.8f : 0.2f};
  for (int pair = 0; pair < count_pairs(job); pair++) {
    trace_link(cr, job, pair, 0);
    esp_glyph_stroke(cr, unit / 2, &link, 3);
  }
  for (guint side = 0; side < 2; side++) {
    cairo_save(cr);
    cairo_translate(cr, find_left(job, side), 0);
    esp_print_draw_minutiae(cr, unit, job->sides[side].print);
    cairo_restore(cr);
  }
  if (self->lit != NO_PAIR) {
    trace_link(cr, job, self->lit, REACH * unit);
    esp_glyph_stroke(cr, unit, &(GdkRGBA){0.7f, 0.15f, 0.6f, 1}, 3);
  }
}

static void light(EspPrintCompare *self, int pair) {
  const Job *job = esp_tool_page_get_answer(self);
  g_autofree char *text = NULL;
  if (pair == NO_PAIR) {
    text = g_strdup_printf(_("Paired minutiae: %d"), count_pairs(job));
  } else {
    const EspMinutia *left = find_minutia(job, pair, 0);
    const EspMinutia *right = find_minutia(job, pair, 1);
    text = g_strdup_printf(_("Pair %d of %d: (%d, %d) and (%d, %d)"), pair + 1, count_pairs(job),
                           left->x, left->y, right->x, right->y);
  }
  self->lit = pair;
  gtk_label_set_text(self->pair, text);
  gtk_widget_queue_draw(GTK_WIDGET(self->figure));
}

/* An end counts as nearer than a line that passes by it. */
static float measure_distance(const Job *job, int pair, graphene_point_t at) {
  const graphene_point_t from = find_end(job, pair, 0);
  const graphene_point_t to = find_end(job, pair, 1);
  const float dx = to.x - from.x;
  const float dy = to.y - from.y;
  const float along = ((at.x - from.x) * dx + (at.y - from.y) * dy) / MAX(dx * dx + dy * dy, 1);
  const float share = CLAMP(along, 0, 1);
  const float to_line = hypotf(from.x + share * dx - at.x, from.y + share * dy - at.y);
  const float to_end =
      fminf(hypotf(from.x - at.x, from.y - at.y), hypotf(to.x - at.x, to.y - at.y));
  return fminf(to_end / 2, to_line + 3);
}

static void on_pointed(EspPrintCompare *self) {
  const Job *job = esp_tool_page_get_answer(self);
  graphene_point_t at;
  const int count = esp_figure_get_pointer(self->figure, &at) ? count_pairs(job) : 0;
  float least = 3 + REACH / esp_figure_get_zoom(self->figure) / 2;
  int nearest = NO_PAIR;
  for (int pair = 0; pair < count; pair++) {
    const float distance = measure_distance(job, pair, at);
    if (distance < least) {
      least = distance;
      nearest = pair;
    }
  }
  if (nearest != self->lit)
    light(self, nearest);
}

/* Showing all pairs is one of the steps. */
static void step(GtkWidget *widget, const char *action, GVariant *parameter) {
  EspPrintCompare *self = ESP_PRINT_COMPARE(widget);
  const int steps = count_pairs(esp_tool_page_get_answer(self)) + 1;
  const int move = g_str_equal(action, "pair.next") ? 1 : steps - 1;
  light(self, (self->lit + 1 + move) % steps - 1);
}

static void show_verdict(EspPrintCompare *self, const Job *job) {
  if (job->pairs == NULL) {
    g_autofree char *advice =
        esp_print_explain_absence(job->sides[job->sides[0].print != NULL].path);
    gtk_label_set_text(self->verdict, _("No print found"));
    gtk_label_set_text(self->meaning, advice);
    return;
  }
  g_autofree char *verdict = g_strdup_printf(
      job->score >= ESP_MATCH_THRESHOLD ? _("Score %.1f: a match") : _("Score %.1f: no match"),
      job->score);
  g_autofree char *odds = esp_match_describe(job->score);
  g_autofree char *meaning = g_strdup_printf(_("%s A match needs %d."), odds, ESP_MATCH_THRESHOLD);
  gtk_label_set_text(self->verdict, verdict);
  gtk_label_set_text(self->meaning, meaning);
}

static void show(EspToolPage *page, gpointer data, gpointer previous) {
  EspPrintCompare *self = ESP_PRINT_COMPARE(page);
  const Job *job = data;
  const EspShownPrint *sides = job->sides;
  esp_figure_reset(self->figure, find_left(job, 1) + sides[1].size.width,
                   MAX(sides[0].size.height, sides[1].size.height));
  for (guint i = 0; i < 2; i++)
    esp_figure_add(self->figure, sides[i].texture,
                   (graphene_rect_t){{find_left(job, i), 0}, sides[i].size});
  g_autofree char *left = g_filename_display_basename(sides[0].path);
  g_autofree char *right = g_filename_display_basename(sides[1].path);
  g_autofree char *names = g_strdup_printf(_("%s and %s"), left, right);
  gtk_label_set_text(self->names, names);
  show_verdict(self, job);
  light(self, NO_PAIR);
}

static void on_selected(EspToolPage *page) {
  esp_path_button_set_path(ESP_PRINT_COMPARE(page)->first, NULL);
}

static void esp_print_compare_class_init(EspPrintCompareClass *klass) {
  static const EspWidgetAction actions[] = {
      {"pair.next", step, {GDK_KEY_Page_Down}},
      {"pair.previous", step, {GDK_KEY_Page_Up}},
  };
  EspToolPageClass *page_class = ESP_TOOL_PAGE_CLASS(klass);
  page_class->job = (EspJobKind){run_job, clear_job};
  page_class->ask = ask;
  page_class->show = show;
  page_class->selected = on_selected;
  g_type_ensure(ESP_TYPE_FIGURE);
  g_type_ensure(ESP_TYPE_PATH_BUTTON);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              ESP_RESOURCE("fingerprint/print-compare.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspPrintCompare, first);
  gtk_widget_class_bind_template_child(widget_class, EspPrintCompare, second);
  gtk_widget_class_bind_template_child(widget_class, EspPrintCompare, figure);
  gtk_widget_class_bind_template_child(widget_class, EspPrintCompare, verdict);
  gtk_widget_class_bind_template_child(widget_class, EspPrintCompare, meaning);
  gtk_widget_class_bind_template_child(widget_class, EspPrintCompare, names);
  gtk_widget_class_bind_template_child(widget_class, EspPrintCompare, pair);
  gtk_widget_class_bind_template_callback(widget_class, on_swap);
  gtk_widget_class_bind_template_callback(widget_class, on_pointed);
  gtk_widget_class_bind_template_callback(widget_class, esp_tool_page_refresh);
  esp_widget_class_install_actions(widget_class, actions, G_N_ELEMENTS(actions));
}

static void esp_print_compare_init(EspPrintCompare *self) {
  self->lit = NO_PAIR;
  gtk_widget_init_template(GTK_WIDGET(self));
  esp_figure_set_draw_func(self->figure, draw, self);
  esp_path_button_set_up(self->first, GTK_FILE_CHOOSER_ACTION_OPEN,
                         _("Choose the Left Image or Template"), _("Selected Image"));
  esp_path_button_set_up(self->second, GTK_FILE_CHOOSER_ACTION_OPEN,
                         _("Choose the Right Image or Template"), _("Next Image"));
}
