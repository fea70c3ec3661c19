/* Tables with a row for each marked pixel, in reading order. A mark is any value other than 0, and
 * may have a second one in a second plane. */
#pragma once

#include "cl/ops/marks.h"
#include "graph/lower.h"

#define ESP_MARK_WORDS (sizeof(EspMark) / sizeof(guint32))

/* The number of marks in each row, as integers. */
const EspStep *esp_marks_count_rows(EspPlan *plan, const EspStep *marks);

/* The `gather` of such a table's kind. */
const EspStep *esp_marks_gather(EspPlan *plan, const EspSignal *signal, guint rows);

EspSignal esp_marks_to_table(EspPlan *plan, const EspStep *marks, const EspTableKind *kind);
