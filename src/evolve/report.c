#include "evolve/report.h"

#include <glib/gi18n-lib.h>

#include "config.h"
#include "evolve/recipe.h"
#include "text.h"

EspReport *esp_report_new(const EspGraph *graph, EspProvenance *provenance) {
  EspReport *report = g_new0(EspReport, 1);
  report->graph = esp_graph_copy(graph);
  report->provenance = provenance != NULL ? esp_provenance_ref(provenance) : NULL;
  return report;
}

void esp_report_free(EspReport *report) {
  esp_graph_free(report->graph);
  g_clear_pointer(&report->provenance, esp_provenance_unref);
  g_clear_pointer(&report->rating, esp_rating_free);
  g_clear_pointer(&report->stages, g_array_unref);
  g_clear_pointer(&report->folds, esp_rating_free);
  g_free(report);
}

gboolean esp_report_judge(EspReport *report, EspRunner *runner, const EspDataset *dataset,
                          EspScoreFunc func, gpointer user_data, GCancellable *cancellable,
                          GError **error) {
  if (report->provenance != NULL) {
    report->rating = esp_rating_from_search(runner, report->provenance, cancellable, error);
    return report->rating != NULL;
  }
  g_autoptr(EspRating) rating = esp_rating_new(ESP_BASIS_GIVEN);
  if (esp_rating_try(rating, runner, report->graph, dataset, dataset, func, user_data, cancellable,
                     error))
    report->rating = g_steal_pointer(&rating);
  return report->rating != NULL;
}

gboolean esp_report_weigh_stages(EspReport *report, EspRunner *runner, const EspDataset *dataset,
                                 EspScoreFunc func, gpointer user_data, GCancellable *cancellable,
                                 GError **error) {
  const EspProvenance *provenance = report->provenance;
  report->stages = esp_anatomy_measure(
      runner, provenance != NULL ? provenance->validated : report->graph,
      provenance != NULL ? provenance->held : dataset, func, user_data, cancellable, error);
  return report->stages != NULL;
}

/* Appends to a paragraph, or begins one. */
G_GNUC_PRINTF(2, 3) static void say(GString *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *sentence = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  if (text->len > 0 && text->str[text->len - 1] != '\n')
    g_string_append_c(text, ' ');
  g_string_append(text, sentence);
}

static void begin_section(GString *text, const char *title) {
  g_string_append_printf(text, "%s%s\n\n", text->len > 0 ? "\n" : "", title);
}

static const char *describe_search(const EspEvolveOptions *options) {
  if (options->preset == ESP_PRESET_CLASSIC)
    return _("It was evolved by the classic search: linear genetic programming of one feature, "
             "with a Bayes rule on its histogram.");
  if (options->preset == ESP_PRESET_TUNE)
    return _("The parameters of an existing pipeline were tuned by an evolutionary search.");
  if (options->start != NULL && options->stages_done == 0)
    return _("It was evolved from an existing pipeline by the staged search: gradient boosting, in "
             "which each stage evolves its feature by genetic programming.");
  return _("It was evolved by the staged search: gradient boosting, in which each stage evolves "
           "its feature by genetic programming.");
}

static void say_favours(GString *text, const EspFavour *favours, EspFavourLevel level) {
  g_autoptr(GString) names = g_string_new(NULL);
  for (; favours->op != NULL; favours++)
    if (favours->level == level)
      g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", _(favours->op->label));
  if (names->len > 0)
    say(text,
        level == ESP_FAVOUR_BANNED ? _("Banned operators: %s.") : _("Favoured operators: %s."),
        names->str);
}

static void append_origin(GString *text, const EspProvenance *provenance) {
  const EspEvolveOptions *options = &provenance->options;
  g_autofree char *objective = esp_objective_describe(options->objective);
  say(text,
      g_dngettext(GETTEXT_PACKAGE, "The pipeline was made with Espalier %s from %u labelled image.",
                  "The pipeline was made with Espalier %s from %u labelled images.",
                  provenance->images),
      ESP_VERSION, provenance->images);
  say(text, "%s", describe_search(options));
  say(text,
      g_dngettext(GETTEXT_PACKAGE,
                  "The objective was %s. The search had the seed %llu and tried %llu program.",
                  "The objective was %s. The search had the seed %llu and tried %llu programs.",
                  (unsigned long long)provenance->evaluations),
      objective, (unsigned long long)options->seed, (unsigned long long)provenance->evaluations);
  if (options->objects)
    say(text, _("The stages learnt the interior and the boundary of each object. The steps that "
                "split the objects were then chosen by their F1 at an IoU above 0.5."));
  if (options->stages > 0)
    say(text, _("Stages: %u."), options->stages);
  if (options->generations > 0)
    say(text, _("Generations in each stage or learning node: %u."), options->generations);
  if (options->max_operators > 0)
    say(text,
        g_dngettext(GETTEXT_PACKAGE, "The search was limited to %u operator.",
                    "The search was limited to %u operators.", options->max_operators),
        options->max_operators);
  if (options->seconds > 0)
    say(text, _("It was limited to %g s, so the seed alone does not fix its result."),
        options->seconds);
  say_favours(text, options->favours, ESP_FAVOUR_BANNED);
  say_favours(text, options->favours, ESP_FAVOUR_FAVOURED);
  if (options->stages_done > 0)
    say(text,
        _("It was interrupted after stage %u and went on from its best pipeline, so the seed "
          "alone does not fix its result."),
        options->stages_done);
  if (provenance->steered)
    say(text, _("It was steered by hand while it ran."));
  if (provenance->stopped)
    say(text, _("It was stopped before its end."));
  if (provenance->refitted)
    say(text, _("At its end, the curves and the threshold were fitted again on all images."));
}

static void append_measures(GString *text, const char *name, const EspConfusion *confusion) {
  const EspMeasures measures = esp_confusion_measure(confusion);
  g_string_append_printf(
      text, _("  %s: Dice %.3f, IoU %.3f, precision %.3f, recall %.3f, accuracy %.3f\n"), name,
      measures.dice, measures.iou, measures.precision, measures.recall,
      esp_confusion_accuracy(confusion));
}

static void append_rating(GString *text, const EspRating *rating) {
  g_autofree char *basis = esp_rating_describe(rating);
  g_autofree char *otsu = esp_rating_describe_otsu(rating);
  say(text, "%s", basis);
  say(text, rating->pooled.result.classes > 2
                ? _("Pixels are pooled over the images, and all measures but accuracy are averaged "
                    "over the classes other than the background.")
                : _("Pixels are pooled over the images."));
  say(text, "%s\n\n", otsu);
  append_measures(text, _("Pipeline"), &rating->pooled.result);
  append_measures(text, _("Otsu"), &rating->pooled.otsu);
  g_string_append_c(text, '\n');
  const EspScatter spread = esp_rating_scatter(rating, FALSE);
  if (rating->trials->len > 1)
    say(text,
        _("Over the folds, Dice had a mean of %.3f and a standard deviation of %.3f, and ran "
          "from %.3f to %.3f."),
        spread.mean, spread.deviation, spread.least, spread.most);
  g_autoptr(GString) names = g_string_new(NULL);
  for (guint i = 0; i < MIN(rating->images->len, ESP_WORST_IMAGES); i++) {
    const EspImageScore *image = &g_array_index(rating->images, EspImageScore, i);
    g_autofree char *name = g_filename_display_basename(image->path);
    g_string_append_printf(names, "%s%s (%.3f)", i > 0 ? ", " : "", name,
                           esp_confusion_dice(&image->counts.result));
  }
  say(text, _("The lowest Dice was on %s.\n"), names->str);
}

static void append_stages(GString *text, const GArray *stages) {
  say(text, _("Dice on the same pixels, with the stages up to each one and with all but that one. "
              "Nothing is fitted again, not even the threshold.\n\n"));
  int widths[] = {5, 6, 6};
  g_autofree char *headings = esp_text_align_headings(
      (const char *[]){_("Stage"), _("So far"), _("Without"), NULL}, widths);
  g_string_append_printf(text, "  %s\n", headings);
  for (guint s = 0; s < stages->len; s++) {
    const EspContribution *stage = &g_array_index(stages, EspContribution, s);
    g_string_append_printf(text, "  %*u  %*.3f  %*.3f  %s\n", widths[0], s + 1, widths[1],
                           stage->so_far, widths[2], stage->without, stage->summary);
  }
}

char *esp_report_to_text(const EspReport *report) {
  GString *text = g_string_new(NULL);
  begin_section(text, _("ORIGIN"));
  if (report->provenance != NULL)
    append_origin(text, report->provenance);
  else
    say(text, _("The pipeline runs in Espalier %s. Its file does not record how it was obtained."),
        ESP_VERSION);
  g_string_append_c(text, '\n');
  begin_section(text, _("OPERATORS"));
  esp_recipe_append(text, report->graph);
  if (report->rating != NULL) {
    begin_section(text, _("SCORES"));
    append_rating(text, report->rating);
  }
  if (report->stages != NULL && report->stages->len > 0) {
    begin_section(text, _("CONTRIBUTION OF THE STAGES"));
    append_stages(text, report->stages);
  }
  if (report->folds != NULL) {
    begin_section(text, _("CROSS-VALIDATION"));
    append_rating(text, report->folds);
  }
  return g_string_free(text, FALSE);
}
