// Graphs that are put together in C, and those that an archive stores.

#include "support.h"

static bool is_in(const Stage *stage, size_t row, const char *name) {
    ThrongText state;
    OK(throng_crowd_state(stage->crowd, in_row(stage, row), "legs", &state));
    return says(state, name);
}

static ThrongGraph *put_together(const Person *person) {
    const ThrongMotionClip clips[] = {{.clip = person->walk}, {.clip = person->run}};
    const ThrongCondition fast = {"speed", THRONG_CONDITION_ABOVE, 0.2f};
    const ThrongTransition start = {
        .size = sizeof start, .to = "move", .conditions = &fast, .condition_count = 1, .seconds = 0.1f};
    ThrongMotion *stand, *move;
    ThrongMachine *machine;
    ThrongGraph *graph;
    FAILS(throng_motion_new(THRONG_MOTION_CLIP, clips, 2, NULL, NULL, &move), INVALID, "2 clips");
    FAILS(throng_motion_new(99, clips, 2, NULL, NULL, &move), INVALID, "THRONG_MOTION_");
    OK(throng_motion_new(THRONG_MOTION_REST, NULL, 0, NULL, NULL, &stand));
    OK(throng_motion_new(THRONG_MOTION_GAITS, clips, 2, "speed", NULL, &move));
    OK(throng_machine_new("legs", &machine));
    OK(throng_machine_add_state(machine, "stand", stand));
    OK(throng_machine_add_state(machine, "move", move));
    OK(throng_machine_add_transition(machine, &start));
    OK(throng_graph_from_machine(machine, &graph));
    throng_motion_free(stand);
    throng_motion_free(move);
    throng_machine_free(machine);
    return graph;
}

static void a_parameter_starts_a_walk_at_its_speed(const Person *person, ThrongGraph *graph) {
    ThrongProgramBuilder *builder;
    ThrongProgram *program;
    ThrongCrowdBuilder *settings;
    ThrongParameter speed;
    ThrongStep steps[2];
    size_t count;
    OK(throng_program_builder_new(person->archive, &builder));
    OK(throng_program_graph(builder, graph));
    OK(throng_program_build(&builder, &program));
    FAILS(throng_program_find_parameter(program, "sped", &speed), UNKNOWN_NAME, "speed");
    OK(throng_program_find_parameter(program, "speed", &speed));
    OK(throng_crowd_builder_new(program, 2, &settings));
    OK(throng_crowd_builder_set_threads(settings, 1));
    OK(throng_crowd_builder_set_root_motion(settings, THRONG_ROOT_MOTION_REPORT));
    Stage stage = open_stage(settings);
    OK(throng_crowd_set_parameter(stage.crowd, in_row(&stage, 1), speed, 2));
    for (int frame = 0; frame < 5; frame++) step(&stage, 0.1f);
    CHECK(is_in(&stage, 0, "stand") && is_in(&stage, 1, "move"));
    OK(throng_crowd_root_motion(stage.crowd, steps, 2, &count));
    CHECK(steps[0].z == 0 && fabsf(steps[1].z - 0.2f) < 0.02f);
    OK(throng_crowd_set_state(stage.crowd, in_row(&stage, 0), "legs", "move"));
    CHECK(is_in(&stage, 0, "move"));
    close_stage(&stage);
    throng_program_free(program);
    throng_graph_free(graph);
}

void test_graphs(const Person *person) {
    ThrongGraph *stored;
    a_parameter_starts_a_walk_at_its_speed(person, put_together(person));
    OK(throng_archive_graph(person->archive, "person", NULL, 0, &stored));
    a_parameter_starts_a_walk_at_its_speed(person, stored);
}
