// A machine with locomotion in styles as one state, and a nested machine as another.

#include "support.h"

enum { ROWS = 2 };

static ThrongMotion *walking(const Person *person) {
    const ThrongClip *run = person->run;
    ThrongLocomotion *gaits;
    ThrongMotion *motion;
    OK(throng_locomotion_new((const ThrongClip *[]){person->walk}, 1, &gaits));
    OK(throng_locomotion_add_style(gaits, "hurried", &run, 1));
    FAILS(throng_locomotion_add_style(gaits, "hurried", &run, 1), INVALID, "another of this name");
    FAILS(throng_locomotion_add_style(gaits, "empty", NULL, 0), INVALID, "neither a gait");
    FAILS(throng_motion_from_locomotion(NULL, &motion), INVALID, "null");
    OK(throng_motion_from_locomotion(gaits, &motion));
    throng_locomotion_free(gaits);
    return motion;
}

// Its machine `life` has the states `walk`, `busy/start` and `busy/end`. The trigger `next` leads
// from the second to the third.
static ThrongProgram *program_of(const Person *person) {
    const ThrongCondition next = {"next", THRONG_CONDITION_TRIGGER, 0};
    const ThrongTransition on = {
        .size = sizeof on, .from = "start", .to = "end", .conditions = &next, .condition_count = 1};
    ThrongMotion *walk = walking(person), *rest;
    ThrongMachine *life, *busy;
    ThrongGraph *graph;
    ThrongProgramBuilder *builder;
    ThrongProgram *program;
    OK(throng_motion_new(THRONG_MOTION_REST, NULL, 0, NULL, NULL, &rest));
    OK(throng_machine_new("inner", &busy));
    OK(throng_machine_add_state(busy, "start", rest));
    OK(throng_machine_add_state(busy, "end", rest));
    OK(throng_machine_add_transition(busy, &on));
    OK(throng_machine_new("life", &life));
    OK(throng_machine_add_state(life, "walk", walk));
    FAILS(throng_machine_nest(life, "busy", life), INVALID, "in itself");
    FAILS(throng_machine_nest(life, "busy", NULL), INVALID, "null");
    FAILS(throng_machine_nest(NULL, "busy", busy), INVALID, "null");
    OK(throng_machine_nest(life, "busy", busy));
    OK(throng_graph_from_machine(life, &graph));
    OK(throng_program_builder_new(person->archive, &builder));
    OK(throng_program_graph(builder, graph));
    OK(throng_program_build(&builder, &program));
    throng_motion_free(walk);
    throng_motion_free(rest);
    throng_machine_free(busy);
    throng_machine_free(life);
    throng_graph_free(graph);
    return program;
}

static void a_style_changes_the_gait_and_not_the_heading(const ThrongProgram *program, Stage *stage) {
    const size_t stride = stage->out.stride;
    const char *rows = stage->out.memory;
    ThrongStyle hurried, style;
    float headings[ROWS];
    size_t count;
    FAILS(throng_program_find_style(program, "huried", &hurried), UNKNOWN_NAME, "hurried");
    OK(throng_program_find_style(program, "hurried", &hurried));
    for (size_t row = 0; row < ROWS; row++) {
        const ThrongWaypoint origin = {.position = {0}};
        OK(throng_crowd_start_walking(stage->crowd, in_row(stage, row), origin, (float[]){2, 0, 0}, 7));
    }
    for (int frame = 0; frame < 20; frame++) {
        const ThrongWaypoint point = {.position = {0.04f * (float)frame}};
        if (frame == 10) OK(throng_crowd_set_style(stage->crowd, in_row(stage, 1), hurried, 0.1f));
        OK(throng_crowd_walk_all(stage->crowd, (ThrongWaypoint[]){point, point}, ROWS));
        step(stage, 0.02f);
        if (frame != 10) CHECK(!memcmp(rows, rows + stride, stride) == (frame < 10));
    }
    for (size_t row = 0; row < ROWS; row++) {
        OK(throng_crowd_style(stage->crowd, in_row(stage, row), &style));
        CHECK((style == hurried) == (row == 1));
    }
    OK(throng_crowd_headings(stage->crowd, headings, ROWS, &count));
    CHECK(count == ROWS && fabsf(headings[0] - acosf(0)) < 0.01f && fabsf(headings[1] - acosf(0)) < 0.01f);
    FAILS(throng_crowd_set_style(stage->crowd, in_row(stage, 0), 7, 0), INVALID, "no style");
    FAILS(throng_crowd_style(stage->crowd, 0, &style), STALE_CHARACTER, "removed");
}

static void a_nested_machine_is_entered_and_goes_on(const ThrongProgram *program, Stage *stage) {
    ThrongCrowd *crowd = stage->crowd;
    const ThrongCharacter second = in_row(stage, 1);
    ThrongMachineSlot life;
    ThrongState walk, busy, end, state, states[ROWS];
    ThrongParameter next;
    ThrongText name;
    size_t count;
    bool is_in;
    OK(throng_program_find_machine(program, "life", &life));
    OK(throng_program_find_state(program, life, "walk", &walk));
    OK(throng_program_find_state(program, life, "busy", &busy));
    OK(throng_program_find_state(program, life, "busy/end", &end));
    OK(throng_program_find_parameter(program, "next", &next));
    OK(throng_crowd_is_in(crowd, second, busy, &is_in));
    CHECK(!is_in);
    OK(throng_crowd_cut_to(crowd, second, busy));
    OK(throng_crowd_current_state(crowd, second, life, &state));
    OK(throng_program_state_name(program, state, &name));
    CHECK(says(name, "busy/start"));
    float share = -1;
    OK(throng_crowd_phase(crowd, second, life, &share));
    CHECK(share == 0);
    OK(throng_crowd_set_parameter(crowd, second, next, 1));
    step(stage, 0.02f);
    OK(throng_crowd_states(crowd, life, states, ROWS, &count));
    OK(throng_crowd_is_in(crowd, second, busy, &is_in));
    CHECK(count == ROWS && states[0] == walk && states[1] == end && is_in);

    FAILS(throng_program_find_machine(program, "inner", &life), UNKNOWN_NAME, "inner");
    FAILS(throng_program_find_state(program, life, "end", &state), UNKNOWN_NAME, "end");
    FAILS(throng_program_find_state(program, 7, "walk", &state), INVALID, "no machine");
    FAILS(throng_program_state_name(program, 7, &name), INVALID, "no state");
    FAILS(throng_crowd_current_state(crowd, second, 7, &state), INVALID, "no machine");
    FAILS(throng_crowd_states(crowd, 7, states, ROWS, &count), INVALID, "no machine");
    FAILS(throng_crowd_is_in(crowd, second, 7, &is_in), INVALID, "no state");
    FAILS(throng_crowd_cut_to(crowd, second, 7), INVALID, "no state");
}

void test_states(const Person *person) {
    ThrongProgram *program = program_of(person);
    ThrongCrowdBuilder *settings;
    OK(throng_crowd_builder_new(program, ROWS, &settings));
    OK(throng_crowd_builder_set_threads(settings, 1));
    Stage stage = open_stage(settings);
    a_style_changes_the_gait_and_not_the_heading(program, &stage);
    a_nested_machine_is_entered_and_goes_on(program, &stage);
    throng_program_free(program);
    close_stage(&stage);
}
