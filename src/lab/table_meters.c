/* The meters for tables. */
#include <math.h>

#include "base/map.h"
#include "lab/cells.h"
#include "lab/meters.h"
#include "lab/table.h"
#include "proof/colour.h"

#define MAX_CLUSTER_TESTS 2e9
#define USUAL_LIGHT_BUDGET 8
#define GREY_CHROMA 1.0

/* The first columns of the tables of points. */
enum { X, Y, RADIUS, OPACITY };

static int compare_reals(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static double *column_of(struct trial *trial, const struct table *table, size_t column)
{
    double *values = ARENA_ARRAY(trial->arena, double, table->count);
    for (size_t i = 0; i < table->count; i++)
        values[i] = table->items[i].at[column];
    return values;
}

/* Sets mean_NAME and max_NAME, and plots the values. */
static void summarise(struct trial *trial, struct json *figures, const char *name, const double *values,
                      size_t count)
{
    double sum = 0, most = count ? -INFINITY : NAN;
    for (size_t i = 0; i < count; i++) {
        sum += values[i];
        most = MAX(most, values[i]);
    }
    json_set_real(figures, format(trial->arena, "mean_%s", name), sum / (double)count);
    json_set_real(figures, format(trial->arena, "max_%s", name), most);
    line_draw(trial, NULL, values, count);
}

static struct json *tally_texts(struct trial *trial, const struct table *table, size_t column)
{
    struct json *counts = json_new_object(trial->arena);
    struct map known = { trial->arena };
    VEC_EACH (row, table) {
        struct map_entry *entry = map_entry(&known, str_of(row->text[column]));
        if (!entry->value) {
            entry->value = json_new_int(trial->arena, 0);
            VEC_PUSH(trial->arena, counts, (struct json_member){ entry->key, entry->value });
        }
        ((struct json *)entry->value)->integer++;
    }
    return counts;
}

bool splats_meter(struct trial *trial, const char *role, struct json *figures, struct err *err)
{
    struct table table;
    double covered = 0, low[2] = { INFINITY, INFINITY }, high[2] = { -INFINITY, -INFINITY };
    if (!table_read(trial, role, LIST("x", "y", "radius", "opacity"), &table, err))
        return false;
    VEC_EACH (row, &table) {
        covered += M_PI * row->at[RADIUS] * row->at[RADIUS];
        for (size_t axis = X; axis <= Y; axis++) {
            low[axis] = MIN(low[axis], row->at[axis] - row->at[RADIUS]);
            high[axis] = MAX(high[axis], row->at[axis] + row->at[RADIUS]);
        }
    }
    json_set_size(figures, "splat_count", table.count);
    json_set_real(figures, "width", high[X] - low[X]);
    json_set_real(figures, "height", high[Y] - low[Y]);
    json_set_real(figures, "coverage_estimate", covered / (high[X] - low[X]) / (high[Y] - low[Y]));
    summarise(trial, figures, "opacity", column_of(trial, &table, OPACITY), table.count);
    summarise(trial, figures, "radius", column_of(trial, &table, RADIUS), table.count);
    return true;
}

static void add_light(const double *light, size_t side, double *counts)
{
    struct cell_range columns = cells_near(light[X], light[RADIUS], side);
    struct cell_range rows = cells_near(light[Y], light[RADIUS], side);
    for (size_t row = rows.first; row < rows.end; row++)
        for (size_t column = columns.first; column < columns.end; column++) {
            double dx = cell_centre(column, side) - light[X], dy = cell_centre(row, side) - light[Y];
            counts[row * side + column] += sqrt(dx * dx + dy * dy) <= light[RADIUS];
        }
}

bool clusters_meter(struct trial *trial, const char *role, struct json *figures, struct err *err)
{
    struct table table;
    size_t side = (size_t)arg_int(trial->call, "bins"), cells = side * side, over = 0;
    double *counts = ARENA_ARRAY(trial->arena, double, cells);
    if (!table_read(trial, role, LIST("x", "y", "radius"), &table, err))
        return false;
    if ((double)(cells * table.count) > MAX_CLUSTER_TESTS)
        return fail(err, ERR_TOO_LARGE, "lights times cells must be at most two billion; lower --bins");
    VEC_EACH (light, &table)
        add_light(light->at, side, counts);
    double budget = json_real(arg_json(trial->call, "limit"), USUAL_LIGHT_BUDGET);
    for (size_t cell = 0; cell < cells; cell++)
        over += counts[cell] > budget;
    json_set_size(figures, "cluster_count", cells);
    json_set_size(figures, "over_budget_clusters", over);
    summarise(trial, figures, "lights_per_cluster", counts, cells);
    return true;
}

bool curvature_meter(struct trial *trial, const char *role, struct json *figures, struct err *err)
{
    struct table table;
    VEC(double) turns = { 0 };
    double length = 0, turned = 0, heading = NAN;
    if (!table_read(trial, role, LIST("x", "y"), &table, err))
        return false;
    for (const struct row *row = table.items + 1; row < table.items + table.count; row++) {
        double dx = row->at[X] - row[-1].at[X], dy = row->at[Y] - row[-1].at[Y],
               turn = fabs(remainder(atan2(dy, dx) - heading, 2 * M_PI));
        if (dx == 0 && dy == 0)
            continue;
        length += hypot(dx, dy);
        heading = atan2(dy, dx);
        turned += isnan(turn) ? 0 : turn;
        if (!isnan(turn))
            VEC_PUSH(trial->arena, &turns, turn * 180 / M_PI);
    }
    json_set_real(figures, "path_length", length);
    json_set_real(figures, "radians_per_length", turned / length);
    summarise(trial, figures, "turn_angle_degrees", turns.items, turns.count);
    return turns.count || fail(err, ERR_INPUT, "curvature needs three different points or more");
}

/* Of a trace: its numbers, and its texts. */
enum { TIME, LISTED_AT };
enum { ACTOR, KIND };

/* Events of one moment keep their order, which qsort need not do by itself. */
static int compare_events(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    int order = compare_reals(&a->at[TIME], &b->at[TIME]);
    return order ? order : compare_reals(&a->at[LISTED_AT], &b->at[LISTED_AT]);
}

bool trace_meter(struct trial *trial, const char *role, struct json *figures, struct err *err)
{
    struct table table;
    size_t handoffs = 0;
    if (!table_read(trial, role, LIST("timestamp_ms", "actor$", "kind$"), &table, err))
        return false;
    VEC_EACH (row, &table)
        row->at[LISTED_AT] = (double)(row - table.items);
    VEC_SORT(&table, compare_events);
    double *gaps = ARENA_ARRAY(trial->arena, double, table.count);
    for (size_t i = 1; i < table.count; i++) {
        gaps[i - 1] = table.items[i].at[TIME] - table.items[i - 1].at[TIME];
        handoffs += !equal(table.items[i].text[ACTOR], table.items[i - 1].text[ACTOR]);
    }
    json_set_size(figures, "action_count", table.count);
    json_set(figures, "actor_counts", tally_texts(trial, &table, ACTOR));
    json_set(figures, "kind_counts", tally_texts(trial, &table, KIND));
    json_set_size(figures, "handoff_count", handoffs);
    summarise(trial, figures, "gap_ms", gaps, table.count - 1);
    return true;
}

bool uncertainty_meter(struct trial *trial, const char *role, struct json *figures, struct err *err)
{
    static const char *const statuses[] = { "calibrated", "witnessed",    "estimated",
                                            "unknown",    "unverifiable", NULL };
    struct table table;
    double counts[5] = { 0 };
    int worst = 0;
    if (!table_read(trial, role, LIST("status$"), &table, err))
        return false;
    VEC_EACH (row, &table) {
        int risk = list_index(statuses, str_lower(trial->arena, str_of(row->text[0])));
        if (risk < 0)
            return fail(err, ERR_INPUT, "the status '%s' is none of %s", row->text[0],
                        list_join(trial->arena, statuses, ", "));
        counts[risk]++;
        worst = MAX(worst, risk);
    }
    json_set_cstr(figures, "highest_risk_status", statuses[worst]);
    for (size_t i = 0; statuses[i]; i++)
        json_set_real(figures, format(trial->arena, "%s_ratio", statuses[i]),
                      counts[i] / (double)table.count);
    line_draw(trial, NULL, counts, ARRAY_SIZE(counts));
    return true;
}

bool frame_budget_meter(struct trial *trial, const char *role, struct json *figures, struct err *err)
{
    struct table table;
    double budget = json_real(arg_json(trial->call, "limit"), 16.7);
    size_t over = 0;
    if (!table_read(trial, role, LIST("frame_ms"), &table, err))
        return false;
    double *times = column_of(trial, &table, 0);
    summarise(trial, figures, "frame_ms", times, table.count);
    qsort(times, table.count, sizeof *times, compare_reals);
    for (size_t i = 0; i < table.count; i++)
        over += times[i] > budget;
    json_set_real(figures, "p95_frame_ms", times[(95 * table.count + 99) / 100 - 1]);
    json_set_size(figures, "over_budget_frames", over);
    json_set_real(figures, "over_budget_ratio", (double)over / (double)table.count);
    json_set_real(figures, "budget_utilization", json_real(json_get(figures, "mean_frame_ms"), 0) / budget);
    return true;
}

/* Each patch is the sRGB value that was shown and the CIELAB value that was measured. */
bool calibration_meter(struct trial *trial, const char *role, struct json *figures, struct err *err)
{
    enum { RED, GREEN, BLUE, LIGHTNESS, A, B };
    struct table table;
    VEC(double) casts = { 0 };
    if (!table_read(trial, role, LIST("red", "green", "blue", "L", "a", "b"), &table, err))
        return false;
    double *differences = ARENA_ARRAY(trial->arena, double, table.count);
    for (size_t i = 0; i < table.count; i++) {
        const double *at = table.items[i].at;
        struct lab target = lab_from_srgb((struct srgb){ at[RED], at[GREEN], at[BLUE] });
        if (MIN(at[RED], MIN(at[GREEN], at[BLUE])) < 0 || MAX(at[RED], MAX(at[GREEN], at[BLUE])) > 255)
            return fail(err, ERR_INPUT, "patch %zu: red, green and blue run from 0 to 255", i + 1);
        differences[i] = delta_e_ciede2000(target, (struct lab){ at[LIGHTNESS], at[A], at[B] });
        if (hypot(target.a, target.b) < GREY_CHROMA)
            VEC_PUSH(trial->arena, &casts, hypot(at[A] - target.a, at[B] - target.b));
    }
    json_set_size(figures, "patches", table.count);
    json_set_size(figures, "grey_patches", casts.count);
    summarise(trial, figures, "grey_cast", casts.items, casts.count);
    summarise(trial, figures, "delta_e", differences, table.count);
    return true;
}
