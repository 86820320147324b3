#include "lab/drawings.h"

#include <math.h>

#include "base/sha256.h"
#include "lab/cells.h"
#include "lab/exact.h"
#include "lab/picture.h"

#define MAX_SAMPLES 1000000
#define MAX_LIGHT_TESTS 1e9
#define MAX_GRID_SIDE 64
#define CELL_PIXELS 16

struct pendulum {
    double frequency, phase, amplitude, damping;
};

/* *pendulum holds the defaults. */
static bool read_pendulum(const struct json *given, struct pendulum *pendulum, struct err *err)
{
    pendulum->frequency = json_real(json_get(given, "frequency"), pendulum->frequency);
    pendulum->phase = json_real(json_get(given, "phase"), pendulum->phase);
    pendulum->amplitude = json_real(json_get(given, "amplitude"), 1);
    pendulum->damping = json_real(json_get(given, "damping"), 0.01);
    double size = fabs(pendulum->frequency) + fabs(pendulum->phase) + pendulum->amplitude;
    return (pendulum->damping >= 0 && pendulum->amplitude > 0 && size <= 1e6) ||
           fail(err, ERR_INPUT,
                "amplitude must be positive, damping not negative, and all numbers under a million");
}

/* Fills `places`, to six decimals, and gives the largest share of its envelope that one reaches. */
static double swing(const struct pendulum *pendulum, double *places, size_t count)
{
    double reach = 0;
    for (size_t i = 0; i < count; i++) {
        double envelope = pendulum->amplitude * exact_decay(pendulum->damping * (double)i);
        double angle = pendulum->frequency * 2 * M_PI * (double)i / (double)(count - 1) + pendulum->phase;
        places[i] = floor(envelope * exact_sine(angle) * 1e6 + 0.5) / 1e6;
        reach = MAX(reach, (fabs(places[i]) - 1e-6) / MAX(envelope, 1e-12));
    }
    return reach;
}

bool render_harmonograph(struct trial *trial, const struct json *description, struct err *err)
{
    int64_t samples = json_get_int(description, "samples", 256);
    struct pendulum x = { .frequency = 2 }, y = { .frequency = 3, .phase = M_PI / 2 };
    if (samples < 2 || samples > MAX_SAMPLES)
        return fail(err, ERR_INPUT, "samples must be from 2 to %d", MAX_SAMPLES);
    if (!read_pendulum(json_get(description, "x"), &x, err) ||
        !read_pendulum(json_get(description, "y"), &y, err))
        return false;
    size_t count = (size_t)samples;
    double *points = ARENA_ARRAY(trial->arena, double, 2 * count);
    double reach = fmax(swing(&x, points, count), swing(&y, points + count, count));
    json_set_size(trial->results, "samples", count);
    json_set_cstr(trial->results, "points_sha256",
                  sha256_hex(trial->arena, (struct str){ (char *)points, 2 * count * sizeof *points }));
    trial_check(trial, reach <= 1, "the path stays inside its damped envelope");
    trial_control(trial, 2 * reach > 1, "the path at twice the size leaves it");
    line_draw(trial, points, points + count, count);
    return true;
}

/* The unit cube, cut into cells. */
struct grid {
    size_t columns, rows, slices, cells;
    double half_diagonal; /* of a cell */
    int64_t *lights;      /* that reach each cell */
};

static bool read_side(const struct json *grid, const char *name, int64_t usual, size_t *side, struct err *err)
{
    int64_t given = json_get_int(grid, name, usual);
    *side = (size_t)given;
    return (given >= 1 && given <= MAX_GRID_SIDE) ||
           fail(err, ERR_INPUT, "each side of the grid must be from 1 to %d", MAX_GRID_SIDE);
}

static double cell_side_squared(size_t side)
{
    return 1 / (double)(side * side);
}

static bool read_grid(struct arena *arena, const struct json *given, struct grid *grid, struct err *err)
{
    if (!read_side(given, "columns", 8, &grid->columns, err) ||
        !read_side(given, "rows", 8, &grid->rows, err) || !read_side(given, "slices", 1, &grid->slices, err))
        return false;
    grid->cells = grid->columns * grid->rows * grid->slices;
    grid->half_diagonal = sqrt(cell_side_squared(grid->columns) + cell_side_squared(grid->rows) +
                               cell_side_squared(grid->slices)) /
                          2;
    grid->lights = ARENA_ARRAY(arena, int64_t, grid->cells);
    return true;
}

static bool add_light(struct grid *grid, const struct json *light, struct err *err)
{
    double x = json_real(json_get(light, "x"), NAN), y = json_real(json_get(light, "y"), NAN);
    double z = json_real(json_get(light, "z"), 0.5);
    double reach = json_real(json_get(light, "radius"), NAN) + grid->half_diagonal;
    if (isnan(x + y + reach))
        return fail(err, ERR_INPUT, "each light needs the numbers x, y and radius");
    struct cell_range columns = cells_near(x, reach, grid->columns), rows = cells_near(y, reach, grid->rows);
    struct cell_range slices = cells_near(z, reach, grid->slices);
    for (size_t slice = slices.first; slice < slices.end; slice++)
        for (size_t row = rows.first; row < rows.end; row++) {
            int64_t *line = grid->lights + (slice * grid->rows + row) * grid->columns;
            double dy = cell_centre(row, grid->rows) - y, dz = cell_centre(slice, grid->slices) - z;
            for (size_t column = columns.first; column < columns.end; column++) {
                double dx = cell_centre(column, grid->columns) - x;
                line[column] += sqrt(dx * dx + dy * dy + dz * dz) <= reach;
            }
        }
    return true;
}

/* The slices lie one below another. */
static bool draw_grid(struct trial *trial, const struct grid *grid, int64_t most, struct err *err)
{
    struct grey picture = { .width = CELL_PIXELS * grid->columns,
                            .height = CELL_PIXELS * grid->rows * grid->slices };
    picture.pixels = arena_bytes(trial->arena, picture.width * picture.height);
    for (size_t y = 0; y < picture.height; y++)
        for (size_t x = 0; x < picture.width; x++) {
            int64_t lights = grid->lights[y / CELL_PIXELS * grid->columns + x / CELL_PIXELS];
            picture.pixels[y * picture.width + x] = (unsigned char)(255 * lights / MAX(most, 1));
        }
    return grey_draw(trial, &picture, err);
}

bool render_lights(struct trial *trial, const struct json *description, struct err *err)
{
    const struct json *lights = json_get(description, "lights");
    struct grid grid;
    if (!read_grid(trial->arena, json_get(description, "grid"), &grid, err))
        return false;
    if (!json_count(lights) || (double)grid.cells * (double)json_count(lights) > MAX_LIGHT_TESTS)
        return fail(err, ERR_INPUT, "give at least one light; lights times cells must be at most a billion");
    JSON_EACH (light, lights)
        if (!add_light(&grid, light, err))
            return false;
    int64_t budget = json_int(json_path(description, "budget.maxLightsPerCluster"), 8), most = 0, over = 0;
    struct json *counts = json_set_array(trial->results, "counts");
    for (size_t cell = 0; cell < grid.cells; cell++) {
        most = MAX(most, grid.lights[cell]);
        over += grid.lights[cell] > budget;
        json_push(counts, json_new_int(trial->arena, grid.lights[cell]));
    }
    json_set_int(trial->results, "max_lights_per_cluster", most);
    json_set_int(trial->results, "over_budget_clusters", over);
    trial_check(trial, !over, "no cluster has over %lld lights", (long long)budget);
    trial_control(trial, most > 0, "a budget of none is exceeded");
    return !trial->wants_picture || draw_grid(trial, &grid, most, err);
}
