#include "compare/records/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *json_text(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        text = NULL;
    va_end(arguments);
    json_t *value = json_string(text_make_plain(must_have(text)));
    free(text);
    return value;
}

json_t *json_figure(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_measure(double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.6g", value);
    return json_figure(strtod(text, NULL));
}

json_t *json_bytes(const char *bytes)
{
    json_t *list = json_array();
    for (; *bytes; bytes++)
        push(list, json_integer((unsigned char)*bytes));
    return list;
}

char *json_bytes_of(const json_t *value)
{
    char *bytes = zeroed(json_array_size(value) + 1, 1);
    for (size_t i = 0; i < json_array_size(value); i++)
        bytes[i] = (char)json_integer_value(json_array_get(value, i));
    return bytes;
}

void put(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}

void push(json_t *list, json_t *value)
{
    json_array_append_new(list, value);
}

json_t *object_at(json_t *object, const char *key)
{
    if (!json_is_object(json_object_get(object, key)))
        put(object, key, json_object());
    return json_object_get(object, key);
}

json_t *list_at(json_t *object, const char *key)
{
    if (!json_is_array(json_object_get(object, key)))
        put(object, key, json_array());
    return json_object_get(object, key);
}

const char *get_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double get_number(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

int64_t get_integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

bool get_flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

bool field_is(const json_t *object, const char *key, const char *text)
{
    return text_is(get_text(object, key), text);
}

char *value_as_text(const json_t *value)
{
    if (json_is_string(value))
        return text_of("%s", json_string_value(value));
    if (json_is_integer(value))
        return text_of("%lld", (long long)json_integer_value(value));
    if (json_is_real(value))
        return text_of("%s", exact_figure(json_real_value(value)).text);
    return value ? must_have(json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT)) : text_of("%s", "");
}

char *params_as_text(const json_t *params, const json_t *except)
{
    char *text = text_of("%s", "");
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)params, name, value) {
        char *shown = value_as_text(value);
        if (!json_object_get(except, name))
            text_join(&text, " ", "%s=%s", name, shown);
        free(shown);
    }
    return text;
}
