// The calls that a host makes on a crowd in every frame allocate nothing, even the first time.

#include "counting.h"

enum { ROWS = 2 };

#define NONE(call)                                                                                 \
    do {                                                                                           \
        const size_t before = allocations;                                                         \
        OK(call);                                                                                  \
        check(allocations == before, "allocations of " #call, __FILE__, __LINE__);                 \
    } while (0)

// Its program has one of everything, so each of its handles is 0.
static Stage everything(const Person *person, const ThrongMask *mask) {
    ThrongProgramBuilder *builder = gait_program(person);
    ThrongLocomotion *gaits;
    ThrongMotion *walking;
    ThrongMachine *machine;
    ThrongGraph *graph;
    ThrongLayer *swing;
    uint32_t handle;
    const ThrongAim look = {
        .size = sizeof look, .chain = &(ThrongAimLink){"head", 1}, .link_count = 1, .max_speed = 3};
    OK(throng_locomotion_new((const ThrongClip *[]){person->walk}, 1, &gaits));
    OK(throng_locomotion_add_style(gaits, "hurried", (const ThrongClip *[]){person->run}, 1));
    OK(throng_motion_from_locomotion(gaits, &walking));
    OK(throng_machine_new("legs", &machine));
    OK(throng_machine_add_state(machine, "walk", walking));
    OK(throng_graph_from_machine(machine, &graph));
    OK(throng_archive_layer(person->archive, "swing", &swing));
    OK(throng_program_parameter(builder, "share", 1, &handle));
    OK(throng_program_bone_weights(builder, (float[]){1}, 1, &handle));
    OK(throng_program_graph(builder, graph));
    OK(throng_program_transition(builder, throng_weight_parameter(0), NULL));
    OK(throng_program_layer(builder, (const ThrongLayer *[]){swing}, 1, &handle));
    OK(throng_program_one_shots(builder, person->gaits, &mask, 1, "done", &handle));
    OK(throng_program_limited_aim(builder, &look, &handle));
    OK(throng_program_plant_feet(builder, throng_weight_constant(1), true));
    OK(throng_program_host_pose(builder, &mask, 1, &handle));
    ThrongCrowdBuilder *settings = settings_of(builder, ROWS);
    OK(throng_crowd_builder_set_advance_interval(settings, 2));
    OK(throng_crowd_builder_add_footfall_events(settings));
    Stage stage = open_stage(settings);
    OK(throng_crowd_set_layer(stage.crowd, in_row(&stage, 0), 0, swing, 0));
    return stage;
}

static void set_whole(ThrongCrowd *crowd, float share) {
    const ThrongPlacement here = throng_placement(0, 0, share, 0);
    const ThrongGoal goal = {.size = sizeof goal, .position = {share, 1, 2}, .weight = 1};
    const struct {
        ThrongGoal known;
        size_t later;
    } newer[ROWS] = {{.known.size = sizeof newer[0]}, {.known.size = sizeof newer[0]}};
    NONE(throng_crowd_place_all(crowd, (ThrongPlacement[]){here, here}, ROWS));
    NONE(throng_crowd_set_parameter_all(crowd, 0, (float[]){share, 1}, ROWS));
    NONE(throng_crowd_set_weight_all(crowd, 0, (float[]){1, share}, ROWS));
    NONE(throng_crowd_set_goal_all(crowd, 0, &newer[0].known, ROWS));
    NONE(throng_crowd_set_goal_all(crowd, 0, (ThrongGoal[]){goal, goal}, ROWS));
    NONE(throng_crowd_set_detail_all(crowd, (uint8_t[]){0, 0}, ROWS));
    NONE(throng_crowd_set_interval_all(crowd, (uint8_t[]){1, 2}, ROWS));
    NONE(throng_crowd_set_advance_interval_all(crowd, (uint8_t[]){1, 3}, ROWS));
    NONE(throng_crowd_set_culled_all(crowd, (const bool *)(uint8_t[]){0, 0xff}, ROWS));
    NONE(throng_crowd_set_culled_all(crowd, (bool[]){false, true}, ROWS));
}

static void read_all(const ThrongCrowd *crowd, ThrongCharacter first) {
    ThrongPlacement placements[ROWS];
    ThrongGoal goal = {.size = sizeof goal};
    ThrongSliders sliders;
    const ThrongClip *clip;
    float floats[ROWS];
    uint32_t handles[ROWS];
    size_t count;
    uint8_t frames;
    bool flag;
    NONE(throng_crowd_due_count(crowd, &count));
    NONE(throng_crowd_placements(crowd, placements, ROWS, &count));
    NONE(throng_crowd_headings(crowd, floats, ROWS, &count));
    NONE(throng_crowd_states(crowd, 0, handles, ROWS, &count));
    NONE(throng_crowd_current_state(crowd, first, 0, handles));
    NONE(throng_crowd_is_in(crowd, first, 0, &flag));
    NONE(throng_crowd_style(crowd, first, handles));
    NONE(throng_crowd_one_shot(crowd, first, 0, &clip));
    NONE(throng_crowd_host_pose_weight(crowd, first, 0, floats));
    NONE(throng_crowd_clip(crowd, first, 0, &clip));
    NONE(throng_crowd_speed(crowd, first, 0, floats));
    NONE(throng_crowd_weight(crowd, first, 0, floats));
    NONE(throng_crowd_is_looping(crowd, first, 0, &flag));
    NONE(throng_crowd_parameter(crowd, first, 0, floats));
    NONE(throng_crowd_bone_weights(crowd, first, 0, floats, ROWS, &count));
    NONE(throng_crowd_layer_overlay(crowd, first, 0, &clip));
    NONE(throng_crowd_sliders(crowd, first, 0, "arm", &sliders));
    NONE(throng_crowd_goal(crowd, first, 0, &goal));
    NONE(throng_crowd_size(crowd, first, floats));
    NONE(throng_crowd_body(crowd, first, &count));
    NONE(throng_crowd_detail(crowd, first, &count));
    NONE(throng_crowd_interval(crowd, first, &frames));
    NONE(throng_crowd_advance_interval(crowd, first, &frames));
    NONE(throng_crowd_is_culled(crowd, first, &flag));
}

void count_crowd_calls(const Person *person) {
    ThrongArchiveInfo info = {.size = sizeof info};
    ThrongTransform bones[256];
    ThrongMask *upper;
    OK(throng_archive_info(person->archive, &info));
    OK(throng_mask_upper_body(person->archive, 0, &upper));
    Stage stage = everything(person, upper);
    ThrongCrowd *crowd = stage.crowd;
    const ThrongCharacter first = in_row(&stage, 0);
    const ThrongFrame frame = frame_of(&stage, 0.05f);
    const ThrongOneShot shot = {.size = sizeof shot, .clip = person->run, .mask = upper};
    const ThrongHostPose pose = {
        .size = sizeof pose, .bones = bones, .bone_count = info.bones, .mask = upper, .weight = 1};
    for (uint32_t round = 0; round < 3; round++) {
        set_whole(crowd, 0.1f * (float)round);
        NONE(throng_crowd_set_advance_interval(crowd, first, 2));
        NONE(throng_crowd_cut_to(crowd, first, 0));
        NONE(throng_crowd_set_style(crowd, first, round % 2, 0.2f));
        NONE(throng_crowd_play_one_shot(crowd, first, 0, &shot));
        NONE(throng_crowd_model_pose(crowd, first, NULL, NULL, bones, info.bones));
        NONE(throng_crowd_local_pose(crowd, first, NULL, NULL, bones, info.bones));
        NONE(throng_crowd_set_host_pose(crowd, first, 0, &pose));
        NONE(throng_crowd_update(crowd, &frame));
        read_all(crowd, first);
        NONE(throng_crowd_stop_one_shot(crowd, first, 0, 0.1f));
        NONE(throng_crowd_set_host_pose(crowd, first, 0, NULL));
    }
}
