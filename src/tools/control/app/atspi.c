/* The Linux back end: AT-SPI 2, spoken over D-Bus. The one user of libdbus. */
#include <dbus/dbus.h>

#include "base/system/dirs.h"
#include "formats/json.h"
#include "tools/control/app/desktop.h"

#define ATSPI "org.a11y.atspi."
#define REPLY_TIMEOUT_MS 5000
#define MAX_WINDOWS 1000
#define NO_ARGUMENTS DBUS_TYPE_INVALID

/* From AtspiStateType, AtspiRelationType and AtspiCoordType. */
enum {
    STATE_CHECKED = 4,
    STATE_EDITABLE = 7,
    STATE_FOCUSED = 12,
    STATE_SELECTED = 23,
    STATE_SENSITIVE = 24,
    STATE_SHOWING = 25
};
enum { RELATION_LABELLED_BY = 2 };
enum { COORDINATES_OF_WINDOW = 1 };

struct desktop {
    struct arena *arena;
    DBusConnection *bus;
};

/* The values from the iterator on, with containers as arrays. */
static struct json *values_of(struct arena *arena, DBusMessageIter *iterator)
{
    struct json *values = json_new_array(arena);
    for (int type = 0; (type = dbus_message_iter_get_arg_type(iterator)) != DBUS_TYPE_INVALID;
         dbus_message_iter_next(iterator)) {
        DBusBasicValue value = { 0 };
        if (dbus_type_is_container(type)) {
            DBusMessageIter inner;
            dbus_message_iter_recurse(iterator, &inner);
            json_push(values, values_of(arena, &inner));
            continue;
        }
        dbus_message_iter_get_basic(iterator, &value);
        if (type == DBUS_TYPE_STRING || type == DBUS_TYPE_OBJECT_PATH)
            json_push_cstr(values, value.str);
        else
            json_push(values, type == DBUS_TYPE_DOUBLE ? json_new_real(arena, value.dbl)
                                                       : json_new_int(arena, value.i32));
    }
    return values;
}

/* Takes the message. Gives the first value of the reply, a null if it has none, and NULL for an error. */
static struct json *exchange(struct desktop *desktop, DBusMessage *message)
{
    DBusMessage *reply =
        dbus_connection_send_with_reply_and_block(desktop->bus, message, REPLY_TIMEOUT_MS, NULL);
    DBusMessageIter iterator;
    dbus_message_unref(message);
    if (!reply)
        return NULL;
    struct json *first = dbus_message_iter_init(reply, &iterator)
                             ? json_at(values_of(desktop->arena, &iterator), 0)
                             : json_new_null(desktop->arena);
    dbus_message_unref(reply);
    return first;
}

static struct json *ask(struct desktop *desktop, const struct widget *widget, const char *interface,
                        const char *method, int first_type, ...)
{
    /* Programs supply these names, and libdbus aborts on a bad one. */
    if (!widget->owner || !widget->id || !dbus_validate_bus_name(widget->owner, NULL) ||
        !dbus_validate_path(widget->id, NULL))
        return NULL;
    DBusMessage *message = dbus_message_new_method_call(widget->owner, widget->id, interface, method);
    va_list args;
    va_start(args, first_type);
    dbus_message_append_args_valist(message, first_type, args);
    va_end(args);
    return exchange(desktop, message);
}

static struct json *property(struct desktop *desktop, const struct widget *widget, const char *interface,
                             const char *name)
{
    return json_at(ask(desktop, widget, DBUS_INTERFACE_PROPERTIES, "Get", DBUS_TYPE_STRING, &interface,
                       DBUS_TYPE_STRING, &name, DBUS_TYPE_INVALID),
                   0);
}

static struct widget widget_at(const struct json *reference)
{
    return (struct widget){ json_cstr(json_at(reference, 0)), json_cstr(json_at(reference, 1)) };
}

static DBusConnection *join_bus(const char *address)
{
    DBusConnection *bus = address ? dbus_connection_open_private(address, NULL) : NULL;
    if (bus && !dbus_bus_register(bus, NULL)) {
        dbus_connection_close(bus);
        dbus_connection_unref(bus);
        return NULL;
    }
    return bus;
}

void desktop_close(struct desktop **desktop)
{
    if (!*desktop || !(*desktop)->bus)
        return;
    dbus_connection_close((*desktop)->bus);
    dbus_connection_unref((*desktop)->bus);
    (*desktop)->bus = NULL;
}

bool desktop_open(struct arena *arena, struct desktop **desktop, struct err *err)
{
    const char *address = env_value("AT_SPI_BUS_ADDRESS");
    *desktop = ARENA_NEW(arena, struct desktop);
    **desktop = (struct desktop){ arena, address ? NULL : join_bus(env_value("DBUS_SESSION_BUS_ADDRESS")) };
    if ((*desktop)->bus)
        address = json_cstr(ask(*desktop, &(struct widget){ "org.a11y.Bus", "/org/a11y/bus" }, "org.a11y.Bus",
                                "GetAddress", NO_ARGUMENTS));
    desktop_close(desktop);
    (*desktop)->bus = join_bus(address);
    return (*desktop)->bus ||
           fail(err, ERR_UNAVAILABLE,
                "desktop control is unavailable: no accessibility bus answers. It needs a desktop "
                "session with at-spi2-core, and DBUS_SESSION_BUS_ADDRESS");
}

static const char *name_of(struct desktop *desktop, const struct widget *widget)
{
    const char *name = json_cstr(property(desktop, widget, ATSPI "Accessible", "Name"));
    return name ? name : "";
}

static const char *label_of(struct desktop *desktop, const struct widget *widget)
{
    JSON_EACH (relation, ask(desktop, widget, ATSPI "Accessible", "GetRelationSet", NO_ARGUMENTS)) {
        struct widget label = widget_at(json_at(json_at(relation, 1), 0));
        if (json_int(json_at(relation, 0), 0) == RELATION_LABELLED_BY)
            return name_of(desktop, &label);
    }
    return "";
}

bool desktop_refresh(struct desktop *desktop, struct widget *widget)
{
    const char *role = json_cstr(ask(desktop, widget, ATSPI "Accessible", "GetRoleName", NO_ARGUMENTS));
    if (!role)
        return false;
    uint32_t states =
        (uint32_t)json_int(json_at(ask(desktop, widget, ATSPI "Accessible", "GetState", NO_ARGUMENTS), 0), 0);
    widget->role = role;
    widget->name = name_of(desktop, widget);
    if (!*widget->name)
        widget->name = label_of(desktop, widget);
    widget->showing = states >> STATE_SHOWING & 1;
    widget->enabled = states >> STATE_SENSITIVE & 1;
    widget->focused = states >> STATE_FOCUSED & 1;
    widget->checked = states >> STATE_CHECKED & 1;
    widget->selected = states >> STATE_SELECTED & 1;
    widget->editable = states >> STATE_EDITABLE & 1;
    widget->secret = equal(role, "password text");
    widget->terminal = equal(role, "terminal");
    return true;
}

struct widgets desktop_children(struct desktop *desktop, const struct widget *parent, size_t limit)
{
    struct widgets children = { 0 };
    JSON_EACH (reference, ask(desktop, parent, ATSPI "Accessible", "GetChildren", NO_ARGUMENTS)) {
        struct widget child = widget_at(reference);
        if (children.count < limit && desktop_refresh(desktop, &child))
            VEC_PUSH(desktop->arena, &children, child);
    }
    return children;
}

bool desktop_windows(struct desktop *desktop, struct widgets *windows, struct err *err)
{
    struct widget root = { ATSPI "Registry", "/org/a11y/atspi/accessible/root" };
    if (!desktop_refresh(desktop, &root))
        return fail(err, ERR_UNAVAILABLE,
                    "desktop control is unavailable: the AT-SPI registry does not answer");
    struct widgets programs = desktop_children(desktop, &root, MAX_WINDOWS);
    VEC_EACH (program, &programs) {
        struct widgets own = desktop_children(desktop, program, MAX_WINDOWS);
        VEC_EACH (window, &own) {
            window->program = program->name;
            if (window->showing)
                VEC_PUSH(desktop->arena, windows, *window);
        }
    }
    return true;
}

static bool implements(struct desktop *desktop, const struct widget *widget, const char *interface)
{
    JSON_EACH (name, ask(desktop, widget, ATSPI "Accessible", "GetInterfaces", NO_ARGUMENTS))
        if (equal(json_cstr(name), interface))
            return true;
    return false;
}

struct rectangle desktop_bounds(struct desktop *desktop, const struct widget *widget)
{
    uint32_t origin = COORDINATES_OF_WINDOW;
    if (!widget->showing)
        return (struct rectangle){ 0 };
    const struct json *extents =
        ask(desktop, widget, ATSPI "Component", "GetExtents", DBUS_TYPE_UINT32, &origin, DBUS_TYPE_INVALID);
    int64_t left = json_int(json_at(extents, 0), 0), top = json_int(json_at(extents, 1), 0);
    return (struct rectangle){ .left = left,
                               .top = top,
                               .right = left + json_int(json_at(extents, 2), 0),
                               .bottom = top + json_int(json_at(extents, 3), 0) };
}

const char *desktop_value(struct desktop *desktop, const struct widget *widget)
{
    int32_t start = 0, end = -1;
    if (implements(desktop, widget, ATSPI "Value"))
        return json_dump(desktop->arena, property(desktop, widget, ATSPI "Value", "CurrentValue"),
                         JSON_CANONICAL)
            .ptr;
    if (!implements(desktop, widget, ATSPI "Text"))
        return NULL;
    return json_cstr(ask(desktop, widget, ATSPI "Text", "GetText", DBUS_TYPE_INT32, &start, DBUS_TYPE_INT32,
                         &end, DBUS_TYPE_INVALID));
}

static bool accepted(const struct json *reply, const struct widget *widget, const char *what, struct err *err)
{
    return json_int(reply, 0) || fail(err, ERR_IO, "the %s did not confirm that it %s", widget->role, what);
}

bool desktop_invoke(struct desktop *desktop, const struct widget *widget, struct err *err)
{
    int32_t first = 0;
    return accepted(
        ask(desktop, widget, ATSPI "Action", "DoAction", DBUS_TYPE_INT32, &first, DBUS_TYPE_INVALID), widget,
        "acted", err);
}

static bool set_number(struct desktop *desktop, const struct widget *widget, const char *text,
                       struct err *err)
{
    const char *interface = ATSPI "Value", *name = "CurrentValue";
    double number = 0;
    if (!str_to_real(str_of(text), &number))
        return fail(err, ERR_USAGE, "the %s takes a number, not '%s'", widget->role, text);
    DBusMessage *message =
        dbus_message_new_method_call(widget->owner, widget->id, DBUS_INTERFACE_PROPERTIES, "Set");
    DBusMessageIter arguments, variant;
    dbus_message_append_args(message, DBUS_TYPE_STRING, &interface, DBUS_TYPE_STRING, &name,
                             DBUS_TYPE_INVALID);
    dbus_message_iter_init_append(message, &arguments);
    dbus_message_iter_open_container(&arguments, DBUS_TYPE_VARIANT, DBUS_TYPE_DOUBLE_AS_STRING, &variant);
    dbus_message_iter_append_basic(&variant, DBUS_TYPE_DOUBLE, &number);
    dbus_message_iter_close_container(&arguments, &variant);
    return exchange(desktop, message) || fail(err, ERR_IO, "the %s did not take the number", widget->role);
}

bool desktop_set_value(struct desktop *desktop, const struct widget *widget, const char *text,
                       struct err *err)
{
    if (!dbus_validate_utf8(text, NULL))
        return fail(err, ERR_USAGE, "the text is not UTF-8");
    if (implements(desktop, widget, ATSPI "Value"))
        return set_number(desktop, widget, text, err);
    return accepted(ask(desktop, widget, ATSPI "EditableText", "SetTextContents", DBUS_TYPE_STRING, &text,
                        DBUS_TYPE_INVALID),
                    widget, "took the text", err);
}

bool desktop_select(struct desktop *desktop, const struct widget *item, struct err *err)
{
    struct widget list = widget_at(property(desktop, item, ATSPI "Accessible", "Parent"));
    struct widget above = widget_at(property(desktop, &list, ATSPI "Accessible", "Parent"));
    int32_t index =
        (int32_t)json_int(ask(desktop, item, ATSPI "Accessible", "GetIndexInParent", NO_ARGUMENTS), -1);
    /* A combo box keeps its items in a menu, but holds the selection itself. */
    if (desktop_refresh(desktop, &above) && equal(above.role, "combo box"))
        list = above;
    if (!accepted(
            ask(desktop, &list, ATSPI "Selection", "SelectChild", DBUS_TYPE_INT32, &index, DBUS_TYPE_INVALID),
            item, "is selected", err))
        return false;
    return accepted(
        ask(desktop, &list, ATSPI "Selection", "IsChildSelected", DBUS_TYPE_INT32, &index, DBUS_TYPE_INVALID),
        item, "is selected", err);
}

bool desktop_focus(struct desktop *desktop, const struct widget *widget, struct err *err)
{
    return accepted(ask(desktop, widget, ATSPI "Component", "GrabFocus", NO_ARGUMENTS), widget,
                    "has the focus", err);
}
