/* EBCOT's first tier (ITU-T T.800, annex D): a work-group codes a block.
 *
 * An encoder knows all bits in advance, so contexts need not wait for each other. A row's state is
 * one word with a bit for each column, from which the items work out the symbols of a stripe's
 * columns at once. Only the MQ coder then takes them in turn. */
#include "codec/mq.cl"

#define SIDE ESP_BLOCK_SIDE
#define SYMBOL_BITS 6
#define FOR_EACH_ITEM(i, count) for (int i = ITEM; i < (int)(count); i += GROUP_WIDTH)

typedef enum {
  PASS_PROPAGATION,
  PASS_REFINEMENT,
  PASS_CLEANUP
} Pass;

typedef struct {
  ulong signs;
  ulong bits;        /* of the plane */
  ulong significant; /* before the pass */
  ulong fresh;       /* become significant in it */
  ulong members;     /* are coded in it */
  ulong visited;     /* were in this plane's first pass */
  ulong refined;     /* before this plane */
  ulong near;        /* have a significant neighbour */
} Row;

typedef struct {
  global const EspBlockTask *task;
  global const EspCoderTables *tables;
  global const float *coefficients;
  local Row *rows; /* with an empty one before the first and after the last */
  int plane;       /* counting the fraction bits */
} Block;

/* A column's symbols, the first in the lowest bits. */
typedef struct {
  ulong symbols;
  int bits;
  int gain;
} Column;

INLINE void emit(Column *column, const uint symbol) {
  column->symbols |= (ulong)symbol << column->bits;
  column->bits += SYMBOL_BITS;
}

INLINE Integers quantise(const Block *block, const int x, const int y) {
  const Vector scaled = load(block->coefficients + y * block->task->pitch + x) * block->task->scale;
  return convert_integers(LANE_INDEX + x < (int)block->task->width ? scaled : (Vector)0.0f);
}

INLINE uint merge_lanes(const Integers v) {
#if LANES == 16
  const int4 quarters = v.lo.lo | v.lo.hi | v.hi.lo | v.hi.hi;
#else
  const int4 quarters = v;
#endif
  return quarters.x | quarters.y | quarters.z | quarters.w;
}

/* Bit `plane` of the row's magnitudes, or for -1 their signs. `all` gathers the magnitudes' bits.
 */
INLINE ulong read_row(const Block *block, const int y, const int plane, Integers *all) {
  ulong word = 0;
  for (int x = 0; x < (int)block->task->width; x += LANES) {
    const Integers value = quantise(block, x, y);
    const Integers size = value < 0 ? -value : value;
    *all |= size;
    word |= (ulong)merge_lanes(((plane < 0 ? value >> 31 : size >> plane) & 1) << LANE_INDEX) << x;
  }
  return word;
}

INLINE ulong get_columns(const Block *block, const int y) {
  return y < (int)block->task->height ? ~0UL >> (SIDE - block->task->width) : 0;
}

INLINE ulong widen(const ulong word) {
  return word | word << 1 | word >> 1;
}

INLINE ulong find_near(local const Row *row) {
  return widen(row[-1].significant | row[1].significant) | row->significant << 1 |
         row->significant >> 1;
}

/* A sample that turns significant draws later neighbours into the pass, and they may do the same.
 */
INLINE void propagate(const Block *block, const int top) {
  local Row *rows = block->rows + top;
  ulong open[4], near[4], fresh[4] = {0};
  for (int r = 0; r < 4; r++) {
    open[r] = get_columns(block, top + r) & ~rows[r].significant;
    near[r] = find_near(rows + r) | (r == 0 ? widen(rows[-1].fresh) : 0);
  }
  for (ulong changes = 1; changes != 0;) {
    changes = 0;
#pragma unroll
    for (int r = 0; r < 4; r++) {
      const ulong above = r > 0 ? fresh[r - 1] : 0;
      near[r] |= above | (above | fresh[r] | (r < 3 ? fresh[r + 1] : 0)) << 1;
      const ulong turning = open[r] & near[r] & rows[r].bits;
      changes |= turning ^ fresh[r];
      fresh[r] = turning;
    }
  }
  for (int r = 0; r < 4; r++) {
    rows[r].visited = rows[r].members = open[r] & near[r];
    rows[r].fresh = fresh[r];
  }
}

INLINE void begin_pass(const Block *block, const Pass pass) {
  const int height = block->task->height;
  SYNCHRONISE();
  FOR_EACH_ITEM(y, height) {
    local Row *row = block->rows + y;
    row->significant |= row->fresh;
    Integers unused = 0;
    if (pass == PASS_PROPAGATION) {
      row->bits = read_row(block, y, block->plane, &unused);
    } else if (pass == PASS_REFINEMENT) {
      row->members = row->significant & ~row->visited;
    } else {
      row->refined = row->significant & ~row->visited;
      row->members = get_columns(block, y) & ~row->significant & ~row->visited;
    }
    row->fresh = pass == PASS_CLEANUP ? row->members & row->bits : 0;
  }
  SYNCHRONISE();
  FOR_EACH_ITEM(y, pass == PASS_REFINEMENT ? height : 0)
  block->rows[y].near = find_near(block->rows + y);
  for (int top = 0; pass == PASS_PROPAGATION && ITEM == 0 && top < height; top += 4)
    propagate(block, top);
  SYNCHRONISE();
}

/* What coding the sample's bit takes off the squared error, if the decoder picks midpoints. */
INLINE int find_gain(const Block *block, const int x, const int y, const bool known) {
  if (block->task->passes == 0)
    return 0;
  const int value = (int)(block->coefficients[y * block->task->pitch + x] * block->task->scale);
  const int place = 2 * (GREATER(value, -value) >> (block->plane - ESP_FRACTION_BITS) & 31) + 1;
  const int before = place - (known ? 32 : 0);
  const int after = (place & 31) - 16;
  return before * before - after * after;
}

/* Three columns of the stripe and the rows around it, as three bits for each row. */
#define READ_WINDOW(window, rows, member, x)                                                       \
  uint window = 0;                                                                                 \
  _Pragma("unroll") for (int r = 0; r < 6; r++) window |=                                          \
      (uint)((x > 0 ? rows[r - 1].member >> (x - 1) : rows[r - 1].member << 1) & 7) << 3 * r

/* The neighbours that the scan reaches before a sample in each row of a stripe. */
#define EARLIER(r) (r == 0 ? 0117 : r < 3 ? 0113 : 0013)
#define BEFORE_COLUMN 011117

INLINE Column model_significance(const Block *block, const int x, const int top, const Pass pass) {
  local const Row *rows = block->rows + top;
  READ_WINDOW(old, rows, significant, x);
  READ_WINDOW(fresh, rows, fresh, x);
  uint members = 0;
#pragma unroll
  for (int r = 0; r < 4; r++)
    members |= (uint)(rows[r].members >> x & 1) << r;
  Column column = {0};
  int implied = -1; /* the row whose bit a run has told */
  if (pass == PASS_CLEANUP && members == 15 && (old | fresh & BEFORE_COLUMN) == 0) {
    const uint ones = fresh & 022220;
    emit(&column, 2 * ESP_CONTEXT_RUN + (ones != 0));
    if (ones == 0)
      return column;
    implied = ones & 020 ? 0 : ones & 0200 ? 1 : ones & 02000 ? 2 : 3;
    emit(&column, 2 * ESP_CONTEXT_UNIFORM + (implied >> 1));
    emit(&column, 2 * ESP_CONTEXT_UNIFORM + (implied & 1));
    members &= 15 << implied;
  }
  READ_WINDOW(signs, rows, signs, x);
#pragma unroll
  for (int r = 0; r < 4; r++) {
    const uint around = (old >> 3 * r | fresh >> 3 * r & EARLIER(r)) & 0777;
    const uint one = fresh >> (3 * r + 4) & 1;
    const uint coded = members >> r & (r != implied);
    const uint sides = around & 0252;
    const uint sign =
        block->tables->signs[sides | (signs >> 3 * r & sides) >> 1] ^ (signs >> (3 * r + 4) & 1);
    column.symbols |=
        (ulong)((block->tables->significance[block->task->orientation][around] + one) * coded)
        << column.bits;
    column.bits += SYMBOL_BITS * coded;
    column.symbols |= (ulong)(sign * one) << column.bits;
    column.bits += SYMBOL_BITS * one;
    if (block->task->passes > 0 && one)
      column.gain += find_gain(block, x, top + r, false);
  }
  return column;
}

INLINE Column model_refinement(const Block *block, const int x, const int top) {
  Column column = {0};
#pragma unroll
  for (int r = 0; r < 4; r++) {
    local const Row *row = block->rows + top + r;
    const uint coded = row->members >> x & 1;
    const uint context = ESP_CONTEXT_REFINE + (row->refined >> x & 1 ? 2 : row->near >> x & 1);
    column.symbols |= (ulong)((2 * context + (uint)(row->bits >> x & 1)) * coded) << column.bits;
    column.bits += SYMBOL_BITS * coded;
    if (block->task->passes > 0 && coded)
      column.gain += find_gain(block, x, top + r, true);
  }
  return column;
}

INLINE int find_first(const ulong word) {
  const uint low = (uint)word;
  const uint part = low != 0 ? low : (uint)(word >> 32);
  return (low != 0 ? 31 : 63) - COUNT_LEADING_ZEROS(part & -part);
}

/* Returns the item's share of the gain. */
INLINE int code_pass(const Block *block, const Pass pass, Coder *coder, local ulong *columns) {
  int gain = 0;
  for (int top = 0; top < (int)block->task->height; top += 4) {
    local const Row *rows = block->rows + top;
    const ulong busy = rows[0].members | rows[1].members | rows[2].members | rows[3].members;
    const ulong own = GROUP_WIDTH == 1 ? ~0UL : 0x100000001UL << ITEM;
    for (ulong left = busy & own; left != 0; left &= left - 1) {
      const int x = find_first(left);
      const Column column = pass == PASS_REFINEMENT ? model_refinement(block, x, top)
                                                    : model_significance(block, x, top, pass);
      columns[x] = column.symbols | 1UL << column.bits;
      gain += column.gain;
    }
    SYNCHRONISE();
    for (ulong left = ITEM == 0 ? busy : 0; left != 0; left &= left - 1)
      for (ulong symbols = columns[find_first(left)]; symbols > 1; symbols >>= SYMBOL_BITS)
        code_symbol(coder, (uint)symbols & 63);
    SYNCHRONISE();
  }
  return gain;
}

/* Reads the signs, and returns the number of planes. */
INLINE int begin_block(const Block *block, local uint *shared) {
  FOR_EACH_ITEM(y, SIDE + 2)
  block->rows[y - 1] = (Row){0};
  if (ITEM == 0)
    *shared = 0;
  SYNCHRONISE();
  Integers all = 0;
  FOR_EACH_ITEM(y, block->task->height)
  block->rows[y].signs = read_row(block, y, -1, &all);
  atomic_or(shared, merge_lanes(all) >> ESP_FRACTION_BITS);
  SYNCHRONISE();
  return *shared != 0 ? 32 - COUNT_LEADING_ZEROS(*shared) : 0;
}

/* The table has the EspCoderTables, and then an EspBlockTask for each work-group. */
ROW_KERNEL(code_blocks) {
  const Work work = FIND_IMAGE();
  local Row rows[SIDE + 2];
  local ulong columns[SIDE];
  local uint states[ESP_MQ_STATES], contexts[ESP_CONTEXTS], magnitudes;
  local int gains[GROUP_WIDTH];
  const bool exists = get_group_id(0) * ROWS_PER_GROUP < work.height;
  global const EspCoderTables *coding = (global const EspCoderTables *)table(&work);
  global const EspBlockTask *task =
      (global const EspBlockTask *)(coding + 1) + (exists ? get_group_id(0) : 0);
  Block block = {task, coding, input(&work, 0) + task->source, rows + 1};
  global EspBlockReport *report = (global EspBlockReport *)(output(&work) + task->slot);
  global EspPassReport *passes = (global EspPassReport *)(report + 1);
  Coder coder = {0x8000, 0,       12, 0, -1, task->room, (global uchar *)(passes + task->passes),
                 states, contexts};
  FOR_EACH_ITEM(i, ESP_MQ_STATES)
  states[i] = coding->states[i];
  FOR_EACH_ITEM(i, ESP_CONTEXTS)
  contexts[i] = coding->first_states[i];
  const int planes = begin_block(&block, &magnitudes) * exists;

  /* The first two passes of the top plane are empty, and not counted. */
  for (int turn = 0; turn < 3 * planes; turn++) {
    block.plane = planes - 1 - turn / 3 + ESP_FRACTION_BITS;
    begin_pass(&block, turn % 3);
    gains[ITEM] = code_pass(&block, turn % 3, &coder, columns);
    SYNCHRONISE();
    if (ITEM == 0 && turn >= 2 && turn - 2 < (int)task->passes) {
      EspPassReport pass = {coder.index + 3};
      for (int i = 0; i < GROUP_WIDTH; i++)
        pass.gain += gains[i];
      passes[turn - 2] = pass;
    }
  }
  if (ITEM != 0 || !exists)
    return;
  const int length = planes > 0 ? finish_coding(&coder) : 0;
  *report = (EspBlockReport){planes, length};
  for (int i = 0; length <= coder.room && i < LESSER(3 * planes - 2, (int)task->passes); i++) {
    const int cut = LESSER((int)passes[i].length, length);
    passes[i].length = i == 3 * planes - 3 ? length : cut - (coder.bytes[cut - 1] == 0xff);
  }
}

/* The table has an EspWordRun for each work-group. */
ROW_KERNEL(gather_words) {
  const Work work = FIND_IMAGE();
  if (get_group_id(0) * ROWS_PER_GROUP >= work.height)
    return;
  const EspWordRun copy = ((global const EspWordRun *)table(&work))[get_group_id(0)];
  FOR_EACH_ITEM(i, copy.words)
  ((global uint *)output(&work))[copy.to + i] =
      ((global const uint *)input(&work, 0))[copy.from + i];
}
