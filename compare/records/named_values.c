#include "compare/records/named_values.h"

#include <stdlib.h>
#include <string.h>

const named_value *values_find(const named_values *values, const char *name)
{
    for (int i = 0; values && i < values->count; i++)
        if (text_is(values->at[i].name, name))
            return &values->at[i];
    return NULL;
}

double values_real(const named_values *values, const char *name)
{
    const named_value *found = values_find(values, name);
    return found ? found->number : 0;
}

int64_t values_integer(const named_values *values, const char *name)
{
    return (int64_t)values_real(values, name);
}

void values_set(named_values *values, const named_value *value)
{
    named_value copy = {text_copy(value->name), text_copy(value->text), value->number, value->is_real};
    named_value *old = (named_value *)values_find(values, value->name);
    if (!old) {
        LIST_ADD(*values, copy);
        return;
    }
    free(old->name);
    free(old->text);
    *old = copy;
}

void values_set_integer(named_values *values, const char *name, int64_t value)
{
    values_set(values, &(named_value){.name = (char *)name, .number = (double)value});
}

void values_set_real(named_values *values, const char *name, double value)
{
    values_set(values, &(named_value){.name = (char *)name, .number = value, .is_real = true});
}

void values_set_text(named_values *values, const char *name, const char *text)
{
    values_set(values, &(named_value){.name = (char *)name, .text = (char *)text});
}

void values_update(named_values *values, const named_values *from)
{
    EACH (value, *from)
        values_set(values, value);
}

named_values values_copy(const named_values *values)
{
    named_values copy = {0};
    values_update(&copy, values);
    return copy;
}

void values_clear(named_values *values)
{
    EACH (value, *values) {
        free(value->name);
        free(value->text);
    }
    free(values->at);
    *values = (named_values){0};
}

bool values_hold(const named_values *values, const named_value *value)
{
    const named_value *own = values_find(values, value->name);
    return own && (own->text || value->text ? text_is(own->text, value->text) : own->number == value->number);
}

bool values_hold_all(const named_values *values, const named_values *part)
{
    EACH (value, *part)
        if (!values_hold(values, value))
            return false;
    return true;
}

char *value_text(const named_value *value)
{
    return value->text      ? text_copy(value->text)
           : value->is_real ? text_copy(exact_figure(value->number).text)
                            : text_of("%.0f", value->number);
}

char *values_text(const named_values *values, const named_values *except)
{
    char *text = text_of("%s", "");
    EACH (value, *values) {
        char *shown = value_text(value);
        if (!values_find(except, value->name))
            text_join(&text, " ", "%s=%s", value->name, shown);
        free(shown);
    }
    return text;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const named_value *)a)->name, ((const named_value *)b)->name);
}

char *values_key(const named_values *values, const named_values *except)
{
    named_values sorted = {0};
    EACH (value, *values)
        if (!values_find(except, value->name))
            LIST_ADD(sorted, *value);
    if (sorted.count)
        qsort(sorted.at, sorted.count, sizeof *sorted.at, by_name);
    char *key = text_of("%s", "");
    EACH (value, sorted) {
        char *shown = value_text(value);
        text_add(&key, "%zu:%s%zu:%s", strlen(value->name), value->name, strlen(shown), shown);
        free(shown);
    }
    free(sorted.at);
    return key;
}
