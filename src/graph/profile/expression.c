/* Both arms of ?:, && and || are tallied, as a GPU computes both of a short choice. A function that
 * an arm calls counts for itself, and so only if it runs. */
#include <string.h>

#include "graph/profile/syntax.h"
#include "graph/profile/tokens.h"

#define CONSTANT ((EspType){.constant = TRUE})

static EspType read_unary(EspSyntax *syntax);
static EspType read_assignment(EspSyntax *syntax);
static EspType read_expression(EspSyntax *syntax);

static gboolean accept_any(EspSyntax *syntax, const char *const *tokens) {
  const gboolean found = g_strv_contains(tokens, esp_syntax_peek(syntax, 0));
  syntax->at += found;
  return found;
}

static void count_access(EspSyntax *syntax, EspType type) {
  syntax->tally.local += type.home == ESP_SPACE_LOCAL;
  if (type.home != ESP_SPACE_GLOBAL)
    return;
  syntax->tally.global++;
  syntax->tally.bytes += type.record != NULL ? type.record->size : type.size;
}

static EspType take_address(EspType type) {
  type.target = type.pointers++ == 0 ? type.home : type.target;
  type.home = ESP_SPACE_PRIVATE;
  type.arrays = 0;
  return type;
}

/* Uses an object as a value: an array becomes a pointer, and all else is read. */
static EspType use(EspSyntax *syntax, EspType type) {
  if (type.arrays > 0)
    return take_address(type);
  count_access(syntax, type);
  type.home = ESP_SPACE_PRIVATE;
  return type;
}

static EspType follow(EspSyntax *syntax, EspType type) {
  if (type.arrays > 0) {
    type.arrays--;
  } else if (type.pointers > 0) {
    type = use(syntax, type);
    type.home = --type.pointers == 0 ? type.target : ESP_SPACE_PRIVATE;
  }
  return type;
}

/* A read, an operation and a write. */
static EspType update(EspSyntax *syntax, EspType type) {
  syntax->tally.arithmetic++;
  count_access(syntax, type);
  return use(syntax, type);
}

/* A vector's components are no fields, and are taken for as wide as the vector. */
static EspType read_member(EspSyntax *syntax, EspType whole) {
  const char *name = esp_syntax_peek(syntax, 0);
  syntax->at++;
  const EspType *field =
      whole.record != NULL ? g_hash_table_lookup(whole.record->fields, name) : NULL;
  EspType member = field != NULL ? *field : whole;
  member.home = whole.home;
  return member;
}

/* `pointer` is the last argument that is one. */
static void count_built_in(EspSyntax *syntax, const char *name, EspType pointer) {
  const gboolean vector = g_str_has_prefix(name, "vload") || g_str_has_prefix(name, "vstore");
  if (vector)
    pointer.size *= MAX((guint)g_ascii_strtoull(name + strcspn(name, "12348"), NULL, 10), 1);
  if (vector || g_str_has_prefix(name, "atom"))
    count_access(syntax, follow(syntax, pointer));
  if (g_str_equal(name, "barrier"))
    syntax->tally.barriers++;
  else if (!vector && !g_str_has_prefix(name, "as_") && !g_str_has_prefix(name, "get_"))
    syntax->tally.arithmetic++;
}

static EspType read_call(EspSyntax *syntax, const char *name) {
  gpointer length = NULL;
  const gboolean own = g_hash_table_lookup_extended(syntax->lengths, name, NULL, &length);
  if (own)
    esp_syntax_note(syntax, syntax->at, *esp_syntax_peek(syntax, 0) == ')' ? "tally_" : "tally_,");
  EspType pointer = {0};
  while (esp_syntax_continues(syntax, ")")) {
    const EspType argument = use(syntax, read_assignment(syntax));
    pointer = argument.pointers > 0 ? argument : pointer;
    esp_syntax_accept(syntax, ",");
  }
  if (!own) {
    count_built_in(syntax, name, pointer);
    return (EspType){0};
  }
  syntax->length += GPOINTER_TO_UINT(length);
  g_autofree char *call = g_strconcat(name, "()", NULL);
  return *(const EspType *)g_hash_table_lookup(syntax->variables, call);
}

static EspType read_primary(EspSyntax *syntax) {
  if (esp_syntax_accept(syntax, "(")) {
    const EspType inner = read_expression(syntax);
    esp_syntax_expect(syntax, ")");
    return inner;
  }
  const char *token = esp_syntax_peek(syntax, 0);
  if (!esp_token_is_name(token) && strspn(token, "0123456789.'\"") == 0) {
    esp_syntax_expect(syntax, "an operand");
    return CONSTANT;
  }
  syntax->at++;
  if (esp_syntax_accept(syntax, "("))
    return read_call(syntax, token);
  const EspType *variable = g_hash_table_lookup(syntax->variables, token);
  return variable != NULL ? *variable : CONSTANT;
}

static EspType read_suffixes(EspSyntax *syntax, EspType type) {
  for (;;) {
    if (esp_syntax_accept(syntax, "[")) {
      use(syntax, read_expression(syntax));
      esp_syntax_expect(syntax, "]");
      type = follow(syntax, type);
    } else if (esp_syntax_accept(syntax, "->")) {
      type = read_member(syntax, follow(syntax, type));
    } else if (esp_syntax_accept(syntax, ".")) {
      type = read_member(syntax, type);
    } else if (accept_any(syntax, (const char *[]){"++", "--", NULL})) {
      type = update(syntax, type);
    } else {
      return type;
    }
  }
}

static gboolean read_type_name(EspSyntax *syntax, EspType *type) {
  if (!esp_syntax_starts_type(syntax, 1) || !esp_syntax_accept(syntax, "("))
    return FALSE;
  *type = esp_syntax_read_specifiers(syntax);
  esp_syntax_read_declarator(syntax, type, NULL);
  esp_syntax_expect(syntax, ")");
  return TRUE;
}

static EspType read_unary(EspSyntax *syntax) {
  EspType type = {0};
  if (read_type_name(syntax, &type)) {
    if (*esp_syntax_peek(syntax, 0) != '{') {
      type.constant = use(syntax, read_unary(syntax)).constant && type.pointers == 0;
      return type;
    }
    esp_syntax_read_initialiser(syntax);
    return read_suffixes(syntax, type);
  }
  if (esp_syntax_accept(syntax, "sizeof")) {
    const EspTally before = syntax->tally;
    if (!read_type_name(syntax, &type))
      read_unary(syntax);
    syntax->tally = before;
    return CONSTANT;
  }
  if (esp_syntax_accept(syntax, "*"))
    return follow(syntax, read_unary(syntax));
  if (esp_syntax_accept(syntax, "&"))
    return take_address(read_unary(syntax));
  if (accept_any(syntax, (const char *[]){"++", "--", NULL}))
    return update(syntax, read_unary(syntax));
  if (!accept_any(syntax, (const char *[]){"-", "+", "~", "!", NULL}))
    return read_suffixes(syntax, read_primary(syntax));
  type = use(syntax, read_unary(syntax));
  syntax->tally.arithmetic += !type.constant;
  return type;
}

static EspType merge(EspSyntax *syntax, EspType a, EspType b) {
  a = use(syntax, a);
  b = use(syntax, b);
  EspType result = b.pointers > a.pointers ? b : a;
  result.constant = a.constant && b.constant;
  return result;
}

static EspType read_binary(EspSyntax *syntax, guint floor) {
  EspType type = read_unary(syntax);
  for (guint level = 0; (level = esp_token_precedence(esp_syntax_peek(syntax, 0))) > floor;) {
    syntax->at++;
    type = merge(syntax, type, read_binary(syntax, level));
    syntax->tally.arithmetic += !type.constant;
  }
  return type;
}

static EspType read_assignment(EspSyntax *syntax) {
  static const char *const updates[] = {
      "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", NULL};
  const EspType type = read_binary(syntax, 0);
  if (esp_syntax_accept(syntax, "?")) {
    const gboolean decided = use(syntax, type).constant;
    const EspType first = read_expression(syntax);
    esp_syntax_expect(syntax, ":");
    EspType result = merge(syntax, first, read_assignment(syntax));
    result.constant &= decided;
    syntax->tally.arithmetic += !decided;
    return result;
  }
  const gboolean updated = accept_any(syntax, updates);
  if (!updated && !esp_syntax_accept(syntax, "="))
    return type;
  use(syntax, read_assignment(syntax));
  return updated ? update(syntax, type) : use(syntax, type);
}

static EspType read_expression(EspSyntax *syntax) {
  EspType type = read_assignment(syntax);
  while (esp_syntax_accept(syntax, ","))
    type = merge(syntax, type, read_assignment(syntax));
  return type;
}

void esp_syntax_read_initialiser(EspSyntax *syntax) {
  if (!esp_syntax_accept(syntax, "{")) {
    use(syntax, read_assignment(syntax));
    return;
  }
  while (esp_syntax_continues(syntax, "}")) {
    const guint start = syntax->at;
    read_suffixes(syntax, CONSTANT); /* a designator, such as .a[2] */
    if (syntax->at > start)
      esp_syntax_expect(syntax, "=");
    esp_syntax_read_initialiser(syntax);
    esp_syntax_accept(syntax, ",");
  }
}

void esp_syntax_read_value(EspSyntax *syntax) {
  use(syntax, read_expression(syntax));
}
