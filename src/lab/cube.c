/* `telos lab cube`. The reader gets only the pixels: vertices are white, and edges grey. */
#include <math.h>

#include "lab/exact.h"
#include "lab/picture.h"

#define MAX_VERTICES 64
#define VIEWS 24
#define DOT_RADIUS 3
#define WHITE 255
#define GREY 128

struct shape {
    double vertices[MAX_VERTICES][4];
    size_t count;
};

struct counts {
    size_t vertices, edges;
};

/* Three of the shapes are the points of {-1, 0, 1}^4 with so many coordinates that are not 0. */
static struct shape shape_named(const char *name)
{
    struct shape shape = { 0 };
    int wanted = equal(name, "cube") ? 4 : equal(name, "24cell") ? 2 : 1;
    for (int code = 0; code < 81; code++) {
        int used = 0, negative = 0;
        for (int axis = 0, rest = code; axis < 4; axis++, rest /= 3) {
            shape.vertices[shape.count][axis] = (rest % 3 - 1) / sqrt(wanted);
            used += rest % 3 != 1;
            negative += rest % 3 == 0;
        }
        shape.count += used == wanted && !(negative && equal(name, "simplex"));
    }
    for (int axis = 0; axis < 4; axis++)
        shape.vertices[shape.count][axis] = (1 - sqrt(5)) / 4;
    shape.count += equal(name, "simplex");
    return shape;
}

static double distance_between(const double *a, const double *b, size_t axes)
{
    double sum = 0;
    for (size_t axis = 0; axis < axes; axis++)
        sum += (a[axis] - b[axis]) * (a[axis] - b[axis]);
    return sqrt(sum);
}

static unsigned char *pixel_at(const struct grey *image, double x, double y)
{
    double last = (double)image->width - 1;
    return &image->pixels[(size_t)MIN(MAX(y + 0.5, 0), last) * image->width +
                          (size_t)MIN(MAX(x + 0.5, 0), last)];
}

static void stamp(struct grey *image, double x, double y, int radius, unsigned char shade)
{
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++)
            if (dx * dx + dy * dy <= radius * radius + 1)
                *pixel_at(image, x + dx, y + dy) = shade;
}

/* In each of the six planes, by an angle that differs from view to view. */
static void turn(double vertex[4], int view)
{
    for (int a = 0; a < 4; a++)
        for (int b = a + 1; b < 4; b++) {
            double angle = 0.37 * (view + 1) * (a + 1) + 0.91 * b;
            double sine = exact_sine(angle), cosine = exact_sine(angle + M_PI / 2), old = vertex[a];
            vertex[a] = cosine * old - sine * vertex[b];
            vertex[b] = sine * old + cosine * vertex[b];
        }
}

/* With perspective along the last two axes. */
static void project(const double vertex[4], size_t side, double place[2])
{
    double depth = 1 - 0.3 * vertex[2] - 0.2 * vertex[3];
    for (size_t axis = 0; axis < 2; axis++)
        place[axis] = round((double)side * (0.5 + 0.43 * vertex[axis] / depth));
}

static void draw_edge(struct grey *image, const double *a, const double *b)
{
    for (int steps = (int)distance_between(a, b, 2) + 1, n = 0; n <= steps; n++)
        stamp(image, a[0] + (b[0] - a[0]) * n / steps, a[1] + (b[1] - a[1]) * n / steps, 1, GREY);
}

/* Returns the number of edges, of which it draws all but the first `omitted`. */
static size_t render(struct shape shape, int view, size_t omitted, struct grey *image)
{
    double places[MAX_VERTICES][2], shortest = INFINITY;
    size_t edges = 0;
    memset(image->pixels, 0, image->width * image->height);
    for (size_t i = 0; i < shape.count; i++) {
        turn(shape.vertices[i], view);
        project(shape.vertices[i], image->width, places[i]);
        if (i)
            shortest = MIN(shortest, distance_between(shape.vertices[i], shape.vertices[0], 4));
    }
    for (size_t i = 0; i < shape.count; i++)
        for (size_t j = 0; j < i; j++) {
            bool is_edge = distance_between(shape.vertices[i], shape.vertices[j], 4) <= shortest * 1.01;
            if (is_edge && edges++ >= omitted)
                draw_edge(image, places[i], places[j]);
        }
    for (size_t i = 0; i < shape.count; i++)
        stamp(image, places[i][0], places[i][1], DOT_RADIUS, WHITE);
    return edges;
}

static bool is_lit_between(const struct grey *image, const double *a, const double *b)
{
    for (int steps = (int)distance_between(a, b, 2) + 1, n = 0; n <= steps; n++)
        if (!*pixel_at(image, a[0] + (b[0] - a[0]) * n / steps, a[1] + (b[1] - a[1]) * n / steps))
            return false;
    return true;
}

/* A vertex is the centre of a white disc with no white just beyond it. */
static struct counts read_counts(const struct grey *image)
{
    double centres[MAX_VERTICES][2];
    struct counts counts = { 0 };
    for (size_t i = 0; i < image->width * image->height && counts.vertices < MAX_VERTICES; i++) {
        size_t row = i / image->width;
        double x = (double)(i % image->width), y = (double)row;
        bool centre = image->pixels[i] == WHITE;
        for (int reach = DOT_RADIUS; centre && reach <= DOT_RADIUS + 1; reach++)
            for (int side = -reach; side <= reach; side += 2 * reach)
                centre = centre && (*pixel_at(image, x + side, y) == WHITE) == (reach == DOT_RADIUS) &&
                         (*pixel_at(image, x, y + side) == WHITE) == (reach == DOT_RADIUS);
        if (centre)
            memcpy(centres[counts.vertices++], (double[]){ x, y }, sizeof *centres);
    }
    for (size_t i = 0; i < counts.vertices; i++)
        for (size_t j = 0; j < i; j++)
            counts.edges += is_lit_between(image, centres[i], centres[j]);
    return counts;
}

bool cube_compute(struct trial *trial, struct err *err)
{
    struct shape shape = shape_named(arg_text(trial->call, "shape"));
    size_t side = (size_t)arg_int(trial->call, "size"), edges = 0;
    struct grey image = { side, side, arena_bytes(trial->arena, side * side) };
    struct counts seen = { 0 }, control = { 0 };
    int view = 0;
    bool exact = false;
    for (; view < VIEWS && !exact; view++) {
        render(shape, view, 1, &image);
        control = read_counts(&image);
        edges = render(shape, view, 0, &image);
        seen = read_counts(&image);
        exact = seen.vertices == shape.count && seen.edges == edges;
    }
    json_set_size(trial->results, "vertices", shape.count);
    json_set_size(trial->results, "edges", edges);
    json_set_size(trial->results, "vertices_seen", seen.vertices);
    json_set_size(trial->results, "edges_seen", seen.edges);
    json_set_int(trial->results, "views_tried", view);
    trial_conclude(trial, exact ? VERDICT_MATCH : VERDICT_UNVERIFIABLE,
                   exact ? "the counts are exact" : "no view could be read exactly; raise --size");
    trial_control(trial, control.edges + 1 == seen.edges, "a render that lacks one edge shows one fewer");
    return grey_draw(trial, &image, err);
}
