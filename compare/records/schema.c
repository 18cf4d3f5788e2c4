#include "compare/records/schema.h"

#include "compare/records/json.h"

#include <assert.h>
#include <math.h>

typedef LIST_OF(char) any_list;

#define EACH_FIELD(f, s)                                                                                     \
    for (const field *f = (s)->fields; (f) < (s)->fields + (s)->count; (f)++) /* NOLINT */

static size_t item_size(const field *f)
{
    static const size_t sizes[] = {
        [FIELD_TEXT] = sizeof(char *),         [FIELD_FLAG] = sizeof(bool),    [FIELD_MAYBE] = sizeof(maybe),
        [FIELD_INTEGER] = sizeof(int64_t),     [FIELD_REAL] = sizeof(double),  [FIELD_WORD] = sizeof(int),
        [FIELD_VALUES] = sizeof(named_values), [FIELD_OPEN] = sizeof(json_t *)};
    return f->kind == FIELD_RECORD ? f->record->size : sizes[f->kind];
}

/* Every field as a list: of its items, of the one that it is, or of the one or none that it points to. */
static any_list items_of(const field *f, const void *record)
{
    char *member = (char *)record + f->offset;
    any_list items = {1, member};
    if (f->flags & LIST)
        memcpy(&items, member, sizeof items);
    if (f->flags & POINTER) {
        memcpy(&items.at, member, sizeof items.at);
        items.count = items.at != NULL;
    }
    return items;
}

/* Gives a list or a pointer that many empty items. */
static any_list make_items(const field *f, void *record, int count)
{
    any_list items = {count, count && f->flags & (LIST | POINTER) ? zeroed(count, item_size(f)) : NULL};
    if (f->flags & LIST)
        memcpy((char *)record + f->offset, &items, sizeof items);
    if (f->flags & POINTER)
        memcpy((char *)record + f->offset, &items.at, sizeof items.at);
    return items_of(f, record);
}

/* ---- To JSON ---- */

static json_t *values_to_json(const named_values *values)
{
    json_t *object = json_object();
    EACH (v, *values)
        put(object, v->name,
            v->text      ? json_text("%s", v->text)
            : v->is_real ? json_figure(v->number)
                         : json_integer((json_int_t)v->number));
    return object;
}

static json_t *item_to_json(const field *f, const void *item)
{
    switch (f->kind) {
    case FIELD_TEXT: {
        const char *text = or_empty(*(char *const *)item);
        return f->flags & BYTES ? json_bytes(text) : json_text("%s", text);
    }
    case FIELD_FLAG:
        return json_boolean(*(const bool *)item);
    case FIELD_MAYBE:
        return json_boolean(*(const maybe *)item == SAID_YES);
    case FIELD_INTEGER:
        return json_integer(*(const int64_t *)item);
    case FIELD_REAL:
        return (f->flags & MEASURED ? json_measure : json_figure)(*(const double *)item);
    case FIELD_WORD:
        assert(f->word(*(const int *)item));
        return json_string(f->word(*(const int *)item));
    case FIELD_VALUES:
        return values_to_json(item);
    case FIELD_RECORD:
        return record_to_json(f->record, item);
    default:
        return json_incref(*(json_t *const *)item);
    }
}

static bool is_empty(const field *f, any_list items)
{
    bool empty = !items.count || !(f->flags & (LIST | POINTER));
    for (size_t i = 0; empty && items.count && i < item_size(f); i++)
        empty = !items.at[i];
    return empty;
}

json_t *record_to_json(const schema *s, const void *record)
{
    json_t *object = json_object();
    EACH_FIELD (f, s) {
        any_list items = items_of(f, record);
        if (is_empty(f, items) && !(f->flags & ALWAYS))
            continue;
        json_t *value = f->flags & LIST ? json_array()
                        : items.count   ? item_to_json(f, items.at)
                                        : json_null();
        for (int i = 0; f->flags & LIST && i < items.count; i++)
            push(value, item_to_json(f, items.at + i * item_size(f)));
        if (f->flags & FLAT)
            json_object_update_new(object, value);
        else
            put(object, f->key, value);
    }
    return object;
}

/* ---- From JSON ---- */

static void values_from_json(const json_t *object, named_values *values)
{
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)object, name, value) {
        named_value v = {text_copy(name), json_is_number(value) ? NULL : value_as_text(value),
                         json_number_value(value), json_is_real(value)};
        LIST_ADD(*values, v);
    }
}

/* Tools that rewrite JSON may turn an integer into a real. */
static int64_t integer_of(const json_t *value)
{
    double real = json_real_value(value);
    return json_is_integer(value) ? json_integer_value(value) : fabs(real) < 0x1p63 ? (int64_t)real : 0;
}

static void item_from_json(const field *f, const json_t *value, void *item)
{
    switch (f->kind) {
    case FIELD_TEXT:
        *(char **)item = f->flags & BYTES        ? json_bytes_of(value)
                         : json_is_string(value) ? text_copy(json_string_value(value))
                         : f->flags & LIST       ? text_of("%s", "")
                                                 : NULL;
        break;
    case FIELD_FLAG:
        *(bool *)item = json_is_true(value);
        break;
    case FIELD_MAYBE:
        *(maybe *)item = json_is_true(value) ? SAID_YES : json_is_false(value) ? SAID_NO : UNSAID;
        break;
    case FIELD_INTEGER:
        *(int64_t *)item = integer_of(value);
        break;
    case FIELD_REAL:
        *(double *)item = json_is_null(value) ? NAN : json_number_value(value);
        break;
    case FIELD_WORD:
        for (int word = 1; f->word(word); word++)
            *(int *)item = text_is(f->word(word), json_string_value(value)) ? word : *(int *)item;
        break;
    case FIELD_VALUES:
        values_from_json(value, item);
        break;
    case FIELD_RECORD:
        record_from_json(f->record, value, item);
        break;
    default:
        *(json_t **)item = json_incref((json_t *)value);
    }
}

static bool has_any_field(const schema *s, const json_t *object)
{
    EACH_FIELD (f, s)
        if (f->flags & FLAT ? has_any_field(f->record, object) : json_object_get(object, f->key) != NULL)
            return true;
    return false;
}

void record_from_json(const schema *s, const json_t *object, void *record)
{
    memset(record, 0, s->size);
    EACH_FIELD (f, s) {
        const json_t *value = f->flags & FLAT ? object : json_object_get(object, f->key);
        bool present = f->flags & FLAT      ? has_any_field(f->record, object)
                       : f->flags & POINTER ? json_is_object(value)
                                            : value != NULL;
        any_list items = make_items(f, record, f->flags & LIST ? (int)json_array_size(value) : present);
        for (int i = 0; present && i < items.count; i++)
            item_from_json(f, f->flags & LIST ? json_array_get(value, i) : value,
                           items.at + i * item_size(f));
    }
}

void record_print(FILE *out, const schema *s, const void *record)
{
    json_t *object = record_to_json(s, record);
    json_dumpf(object, out, JSON_INDENT(1));
    json_decref(object);
}

bool record_load(const char *path, const schema *s, void *record)
{
    json_t *object = json_load_file(path, JSON_DISABLE_EOF_CHECK, NULL);
    bool sound = json_is_object(object);
    record_from_json(s, object, record);
    json_decref(object);
    return sound;
}

/* ---- Copying and freeing ---- */

static void copy_item(const field *f, const void *from, void *to)
{
    memcpy(to, from, item_size(f));
    if (f->kind == FIELD_TEXT)
        *(char **)to = text_copy(*(char *const *)from);
    else if (f->kind == FIELD_VALUES)
        *(named_values *)to = values_copy(from);
    else if (f->kind == FIELD_RECORD)
        record_copy(f->record, from, to);
    else if (f->kind == FIELD_OPEN)
        json_incref(*(json_t **)to);
}

void record_copy(const schema *s, const void *from, void *to)
{
    memset(to, 0, s->size);
    EACH_FIELD (f, s) {
        any_list old = items_of(f, from), new = make_items(f, to, old.count);
        for (int i = 0; i < old.count; i++)
            copy_item(f, old.at + i * item_size(f), new.at + i *item_size(f));
    }
}

static void clear_item(const field *f, void *item)
{
    if (f->kind == FIELD_TEXT)
        free(*(char **)item);
    else if (f->kind == FIELD_VALUES)
        values_clear(item);
    else if (f->kind == FIELD_RECORD)
        record_clear(f->record, item);
    else if (f->kind == FIELD_OPEN)
        json_decref(*(json_t **)item);
}

void record_clear(const schema *s, void *record)
{
    EACH_FIELD (f, s) {
        bool on_heap = (f->flags & LIST) || (f->flags & POINTER);
        any_list items = items_of(f, record);
        for (int i = 0; i < items.count; i++)
            clear_item(f, items.at + i * item_size(f));
        if (on_heap)
            free(items.at);
    }
    memset(record, 0, s->size);
}
