#include "evolve/score-row.h"

#include "widgets.h"

struct _EspScoreRow {
  AdwActionRow parent_instance;
  GtkLevelBar *bar;
  GtkLabel *number;
  GtkWidget *arrow;
  char *path;
};

G_DEFINE_FINAL_TYPE(EspScoreRow, esp_score_row, ADW_TYPE_ACTION_ROW)

EspScoreRow *esp_score_row_new(const char *title, const char *subtitle, double dice) {
  EspScoreRow *self = g_object_new(ESP_TYPE_SCORE_ROW, NULL);
  g_autofree char *plain_title = g_markup_escape_text(title, -1);
  g_autofree char *plain_subtitle = g_markup_escape_text(subtitle != NULL ? subtitle : "", -1);
  g_autofree char *number = g_strdup_printf("%.3f", dice);
  g_object_set(self, "title", plain_title, "subtitle", plain_subtitle, NULL);
  gtk_level_bar_set_value(self->bar, dice);
  gtk_label_set_text(self->number, number);
  return self;
}

void esp_score_row_set_path(EspScoreRow *self, const char *path) {
  g_free(self->path);
  self->path = g_strdup(path);
  gtk_widget_set_visible(self->arrow, TRUE);
  gtk_list_box_row_set_activatable(GTK_LIST_BOX_ROW(self), TRUE);
}

const char *esp_score_row_get_path(EspScoreRow *self) {
  return self->path;
}

static void esp_score_row_finalize(GObject *object) {
  g_free(ESP_SCORE_ROW(object)->path);
  G_OBJECT_CLASS(esp_score_row_parent_class)->finalize(object);
}

static void esp_score_row_class_init(EspScoreRowClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_score_row_finalize;
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("evolve/score-row.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspScoreRow, bar);
  gtk_widget_class_bind_template_child(widget_class, EspScoreRow, number);
  gtk_widget_class_bind_template_child(widget_class, EspScoreRow, arrow);
}

static void esp_score_row_init(EspScoreRow *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  /* These would colour the bar as if it showed a battery's charge. */
  gtk_level_bar_remove_offset_value(self->bar, GTK_LEVEL_BAR_OFFSET_LOW);
  gtk_level_bar_remove_offset_value(self->bar, GTK_LEVEL_BAR_OFFSET_HIGH);
  gtk_level_bar_remove_offset_value(self->bar, GTK_LEVEL_BAR_OFFSET_FULL);
}
