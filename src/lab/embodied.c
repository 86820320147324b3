/* `telos lab embodied`. A row's wheel speeds hold until the next row. */
#include <math.h>

#include "lab/table.h"

enum column { TIME, LEFT, RIGHT, X, Y, HEADING, LATENCY };

struct errors {
    double position, heading;
};

/* Constant wheel speeds drive an arc, whose chord points along the middle heading. */
static struct errors follow(const struct table *log, double base, double wheel_bias)
{
    struct errors worst = { 0 };
    double x = log->items->at[X], y = log->items->at[Y], heading = log->items->at[HEADING];
    for (const struct row *row = log->items; row + 1 < log->items + log->count; row++) {
        const double *now = row->at, *next = row[1].at;
        double seconds = next[TIME] - now[TIME];
        double half_turn = (now[RIGHT] - now[LEFT]) / base * seconds / 2;
        double chord = ((now[LEFT] + now[RIGHT]) / 2 + wheel_bias) * seconds *
                       (half_turn != 0 ? sin(half_turn) / half_turn : 1);
        x += chord * cos(heading + half_turn);
        y += chord * sin(heading + half_turn);
        heading += 2 * half_turn;
        worst.position = fmax(worst.position, hypot(next[X] - x, next[Y] - y));
        worst.heading = fmax(worst.heading, fabs(remainder(next[HEADING] - heading, 2 * M_PI)));
    }
    return worst;
}

/* Along each whole segment, since a robot can pass through an obstacle between two samples. */
static double swept_gap(const struct table *log, const double circle[3])
{
    double least = INFINITY;
    for (const struct row *row = log->items; row + 1 < log->items + log->count; row++) {
        double dx = row[1].at[X] - row->at[X], dy = row[1].at[Y] - row->at[Y];
        double x = circle[0] - row->at[X], y = circle[1] - row->at[Y];
        double along = fmin(fmax((x * dx + y * dy) / (dx * dx + dy * dy), 0), 1);
        least = fmin(least, hypot(x - along * dx, y - along * dy) - circle[2]);
    }
    return least;
}

static void hold_to(struct trial *trial, const char *option, double value)
{
    json_set_real(trial->results, option, value);
    trial_check(trial, value <= arg_real(trial->call, option), "%s is within %g", option,
                arg_real(trial->call, option));
}

bool embodied_compute(struct trial *trial, struct err *err)
{
    const struct call *call = trial->call;
    struct table log;
    double base = arg_real(call, "base"), wheel = 0, turn = 0, latency = 0, gap = INFINITY;
    if (!table_read(trial, "file", LIST("t", "left", "right", "x", "y", "heading", "latency"), &log, err))
        return false;
    if (base <= 0 || log.count < 2)
        return fail(err, ERR_INPUT, "it takes a positive --base, and two rows or more");
    VEC_EACH (row, &log) {
        if (row > log.items && row->at[TIME] <= row[-1].at[TIME])
            return fail(err, ERR_INPUT, "t must rise, and does not at %g", row->at[TIME]);
        wheel = fmax(wheel, fmax(fabs(row->at[LEFT]), fabs(row->at[RIGHT])));
        turn = fmax(turn, fabs(row->at[RIGHT] - row->at[LEFT]) / base);
        latency = fmax(latency, row->at[LATENCY]);
    }
    LIST_EACH (obstacle, arg_list(call, "obstacle").items) {
        struct str rest = str_of(obstacle), part;
        double circle[3];
        for (size_t i = 0; i < 3; i++)
            if (!str_next(&rest, ',', &part) || !str_to_real(str_trim(part), &circle[i]) ||
                (i == 2 && rest.len))
                return fail(err, ERR_USAGE, "write the obstacle '%s' as x,y,radius", obstacle);
        gap = fmin(gap, swept_gap(&log, circle) - arg_real(call, "radius"));
    }
    struct errors errors = follow(&log, base, 0);
    hold_to(trial, "max_error", errors.position);
    hold_to(trial, "max_heading", errors.heading);
    hold_to(trial, "max_wheel", wheel);
    hold_to(trial, "max_turn", turn);
    hold_to(trial, "max_latency", latency);
    if (arg_given(call, "obstacle")) {
        json_set_real(trial->results, "clearance", gap);
        trial_check(trial, gap >= arg_real(call, "clearance"), "the swept path clears every obstacle by %g",
                    arg_real(call, "clearance"));
    }
    trial_control(trial,
                  follow(&log, base, arg_real(call, "max_wheel") / 2).position > arg_real(call, "max_error"),
                  "faster commands do not fit the log");
    return true;
}
