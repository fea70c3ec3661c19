#include "cli/report.h"

#include <glib/gi18n.h>

#include "cli/layout.h"
#include "cli/progress.h"
#include "text.h"

void esp_cli_add_measures(EspJson *json, EspMeasures measures) {
  esp_json_add_number(json, "dice", measures.dice);
  esp_json_add_number(json, "iou", measures.iou);
  esp_json_add_number(json, "precision", measures.precision);
  esp_json_add_number(json, "recall", measures.recall);
}

static void add_counts(EspJson *json, const EspConfusion *confusion) {
  esp_cli_add_measures(json, esp_confusion_measure(confusion));
  esp_json_add_number(json, "accuracy", esp_confusion_accuracy(confusion));
}

static void add_rule(EspJson *json, EspOtsuRule rule) {
  esp_json_add_count(json, "dark_class", rule.dark);
  esp_json_add_count(json, "bright_class", rule.bright);
}

void esp_cli_add_baseline(EspJson *json, const EspRating *rating) {
  esp_json_begin_object(json, "otsu");
  add_counts(json, &rating->pooled.otsu);
  if (rating->basis != ESP_BASIS_FOLDS)
    add_rule(json, g_array_index(rating->trials, EspTrial, 0).rule);
  esp_json_end(json);
  esp_json_begin_list(json, "worst");
  for (guint i = 0; i < MIN(rating->images->len, ESP_WORST_IMAGES); i++)
    esp_json_add_text(json, NULL, g_array_index(rating->images, EspImageScore, i).path);
  esp_json_end(json);
}

static void add_comparison(EspJson *json, const EspComparison *counts) {
  add_counts(json, &counts->result);
  esp_json_add_number(json, "otsu_dice", esp_confusion_dice(&counts->otsu));
}

static void add_folds(EspJson *json, const EspRating *rating) {
  const EspScatter spread = esp_rating_scatter(rating, FALSE);
  esp_json_add_number(json, "mean", spread.mean);
  esp_json_add_number(json, "deviation", spread.deviation);
  esp_json_begin_list(json, "folds");
  for (guint i = 0; i < rating->trials->len; i++) {
    const EspTrial *trial = &g_array_index(rating->trials, EspTrial, i);
    esp_json_begin_object(json, NULL);
    esp_json_add_count(json, "fold", i + 1);
    esp_json_add_count(json, "images", trial->images);
    add_comparison(json, &trial->counts);
    add_rule(json, trial->rule);
    esp_json_end(json);
  }
  esp_json_end(json);
}

void esp_cli_add_rating(EspJson *json, const char *key, const EspRating *rating,
                        const EspObjective *objective) {
  if (rating == NULL)
    return;
  g_autofree char *note = esp_rating_describe(rating);
  esp_json_begin_object(json, key);
  esp_json_add_text(json, "basis", esp_basis_name(rating->basis));
  esp_json_add_flag(json, "unseen", esp_rating_is_unseen(rating));
  esp_json_add_flag(json, "stopped", rating->stopped);
  esp_json_add_text(json, "note", note);
  add_counts(json, &rating->pooled.result);
  if (objective != NULL)
    esp_json_add_number(json, "objective",
                        esp_objective_measure(*objective, &rating->pooled.result));
  esp_cli_add_baseline(json, rating);
  if (rating->basis == ESP_BASIS_FOLDS)
    add_folds(json, rating);
  esp_json_begin_list(json, "images");
  for (guint i = 0; i < rating->images->len; i++) {
    const EspImageScore *image = &g_array_index(rating->images, EspImageScore, i);
    esp_json_begin_object(json, NULL);
    esp_json_add_text(json, "file", image->path);
    if (rating->basis == ESP_BASIS_FOLDS)
      esp_json_add_count(json, "fold", image->trial + 1);
    add_comparison(json, &image->counts);
    esp_json_end(json);
  }
  esp_json_end(json);
  esp_json_end(json);
}

void esp_cli_add_stages(EspJson *json, const EspReport *report) {
  if (report->stages == NULL)
    return;
  esp_json_begin_list(json, "stages");
  for (guint s = 0; s < report->stages->len; s++) {
    const EspContribution *stage = &g_array_index(report->stages, EspContribution, s);
    esp_json_begin_object(json, NULL);
    esp_json_add_count(json, "stage", s + 1);
    esp_json_add_text(json, "node", stage->node);
    esp_json_add_text(json, "summary", stage->summary);
    esp_json_add_number(json, "dice_so_far", stage->so_far);
    esp_json_add_number(json, "dice_without", stage->without);
    esp_json_end(json);
  }
  esp_json_end(json);
}

static void print_pair(const int *widths, double result, double otsu, const char *name) {
  g_print("%*.4f  %*.4f  %s\n", widths[0], result, widths[1], otsu, name);
}

static void print_comparison(const int *widths, const EspComparison *counts, const char *name) {
  print_pair(widths, esp_confusion_dice(&counts->result), esp_confusion_dice(&counts->otsu), name);
}

static void print_folds(const int *widths, const EspRating *rating) {
  for (guint i = 0; i < rating->trials->len; i++) {
    g_autofree char *name = g_strdup_printf(_("fold %u"), i + 1);
    print_comparison(widths, &g_array_index(rating->trials, EspTrial, i).counts, name);
  }
  const EspScatter result = esp_rating_scatter(rating, FALSE);
  const EspScatter otsu = esp_rating_scatter(rating, TRUE);
  print_pair(widths, result.mean, otsu.mean, _("mean of the folds"));
  if (rating->trials->len > 1)
    print_pair(widths, result.deviation, otsu.deviation, _("standard deviation"));
}

void esp_cli_print_rating(const EspRating *rating, guint images) {
  g_autofree char *basis = esp_rating_describe(rating);
  g_autofree char *otsu = esp_rating_describe_otsu(rating);
  g_print("\n");
  esp_layout_print_paragraph(basis, 0);
  esp_layout_print_paragraph(otsu, 0);
  int widths[] = {6, 6};
  g_autofree char *headings =
      esp_text_align_headings((const char *[]){_("Dice"), _("Otsu"), NULL}, widths);
  g_print("\n%s\n", headings);
  print_comparison(widths, &rating->pooled, _("pooled"));
  if (rating->basis == ESP_BASIS_FOLDS)
    print_folds(widths, rating);
  g_print("\n%s\n", images < rating->images->len ? _("The worst images:")
                                                 : _("Each image, the worst first:"));
  for (guint i = 0; i < MIN(rating->images->len, images); i++) {
    const EspImageScore *image = &g_array_index(rating->images, EspImageScore, i);
    g_autofree char *name = g_filename_display_basename(image->path);
    print_comparison(widths, &image->counts, name);
  }
}

void esp_cli_show_images(guint done, guint total, gpointer timer) {
  if (done < total)
    esp_progress_show((double)done / total, g_timer_elapsed(timer, NULL) / done * (total - done),
                      _("Image %u of %u"), done, total);
}
