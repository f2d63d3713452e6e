// Calls that set and read every row at once. Row 1 of each crowd is free.

#include "support.h"

enum { ROWS = 3 };

// Its parameter 0 fades to the rest pose, its goal 0 is the right hand's, and its level of detail 1
// keeps only the upper body.
static Stage with_a_free_row(const Person *person) {
    ThrongProgramBuilder *builder = gait_program(person);
    const ThrongTwoBoneIk ik = {.size = sizeof ik, .limb = THRONG_LIMB_RIGHT_ARM};
    ThrongMask *upper;
    uint32_t handle;
    OK(throng_program_parameter(builder, "resting", 0, &handle));
    OK(throng_program_rest(builder));
    OK(throng_program_transition(builder, throng_weight_parameter(handle), NULL));
    OK(throng_program_two_bone_ik(builder, &ik, &handle));
    ThrongCrowdBuilder *settings = settings_of(builder, ROWS);
    OK(throng_mask_upper_body(person->archive, 0, &upper));
    OK(throng_crowd_builder_add_detail(settings, upper));
    throng_mask_free(upper);
    Stage stage = open_stage(settings);
    for (size_t row = 0; row < ROWS; row++) play(&stage, row, person->run, 0);
    OK(throng_crowd_remove(stage.crowd, in_row(&stage, 1)));
    return stage;
}

static void each_row_takes_its_own_item(const Person *person) {
    Stage stage = with_a_free_row(person);
    ThrongPlacement placements[ROWS] = {throng_placement(0, 0, 0, 0)}, read[ROWS];
    size_t count;
    placements[2] = throng_placement(5, 0, 0, 0);
    OK(throng_crowd_place_all(stage.crowd, placements, ROWS));
    step(&stage, 0);
    CHECK(fabsf(apart(&stage, person, 0, 2, "head") - 5) < 1e-4f);
    OK(throng_crowd_placements(stage.crowd, read, ROWS, &count));
    CHECK(count == ROWS && !memcmp(&read[2], &placements[2], sizeof read[2]));
    FAILS(throng_crowd_placements(stage.crowd, read, 2, &count), WRONG_SIZE, "3 are needed");
    OK(throng_crowd_place(stage.crowd, in_row(&stage, 2), placements[0]));

    // One rests by its parameter, and then the other too, for want of weight.
    OK(throng_crowd_set_parameter_all(stage.crowd, 0, (float[]){0, NAN, 1}, ROWS));
    step(&stage, 0);
    CHECK(apart(&stage, person, 0, 2, "leftHand") > 0.1f);
    OK(throng_crowd_set_weight_all(stage.crowd, 0, (float[]){0, NAN, 1}, ROWS));
    step(&stage, 0);
    CHECK(apart(&stage, person, 0, 2, "leftHand") < 1e-4f);

    OK(throng_crowd_set_parameter_all(stage.crowd, 0, (float[]){0, 0, 0}, ROWS));
    OK(throng_crowd_set_weight_all(stage.crowd, 0, (float[]){1, 1, 1}, ROWS));
    OK(throng_crowd_set_detail_all(stage.crowd, (uint8_t[]){0, 200, 1}, ROWS));
    step(&stage, 0);
    CHECK(apart(&stage, person, 0, 2, "leftFoot") > 0.05f);

    // A character that takes the free row later has none of what that row was given.
    ThrongCharacter late;
    OK(throng_crowd_spawn(stage.crowd, &late));
    OK(throng_crowd_detail(stage.crowd, late, &count));
    CHECK(count == 0);
    close_stage(&stage);
}

static void hands_reach_goals_of_this_and_other_releases(const Person *person) {
    Stage stage = with_a_free_row(person);
    struct {
        ThrongGoal known;
        size_t later;
    } newer[ROWS];
    ThrongGoal goals[ROWS];
    memset(newer, 0, sizeof newer);
    step(&stage, 0);
    const float *shoulder = at(&stage, person, 0, "rightUpperArm");
    for (size_t row = 0; row < ROWS; row++) {
        const float ahead = shoulder[2] + 0.1f * (float)row;
        goals[row] = (ThrongGoal){
            .size = sizeof goals[0], .position = {shoulder[0], shoulder[1] - 0.3f, ahead}, .weight = 1};
        newer[row].known = goals[row];
        newer[row].known.size = sizeof newer[0];
        newer[row].known.position[0] -= 0.1f;
    }
    OK(throng_crowd_set_goal_all(stage.crowd, 0, goals, ROWS));
    newer[2].later = 1;
    FAILS(throng_crowd_set_goal_all(stage.crowd, 0, &newer[0].known, ROWS), INVALID, "later release");
    step(&stage, 0);
    for (size_t row = 0; row < ROWS; row += 2) {
        CHECK(distance(goals[row].position, at(&stage, person, row, "rightHand")) < 1e-3f);
    }
    newer[2].later = 0;
    OK(throng_crowd_set_goal_all(stage.crowd, 0, &newer[0].known, ROWS));
    step(&stage, 0);
    for (size_t row = 0; row < ROWS; row += 2) {
        CHECK(distance(newer[row].known.position, at(&stage, person, row, "rightHand")) < 1e-3f);
    }
    FAILS(throng_crowd_set_goal_all(stage.crowd, 0, &newer[0].known, 2), WRONG_SIZE, "goals");
    FAILS(throng_crowd_set_goal_all(stage.crowd, 7, &newer[0].known, ROWS), INVALID, "no goal slot");
    FAILS(throng_crowd_set_goal_all(stage.crowd, 0, goals, 2), WRONG_SIZE, "goals");
    FAILS(throng_crowd_set_goal_all(stage.crowd, 7, goals, ROWS), INVALID, "no goal slot");
    FAILS(throng_crowd_set_goal_all(stage.crowd, 0, NULL, ROWS), INVALID, "null");
    goals[2].size = 0;
    FAILS(throng_crowd_set_goal_all(stage.crowd, 0, goals, ROWS), INVALID, "THRONG_INIT");
    close_stage(&stage);
}

// In how many of four frames each row is written.
static bool is_written(Stage *stage, int first, int last) {
    int times[ROWS] = {0};
    uint32_t rows[ROWS];
    size_t count;
    for (int frame = 0; frame < 4; frame++) {
        step(stage, 0.01f);
        OK(throng_crowd_written_rows(stage->crowd, rows, ROWS, &count));
        for (size_t index = 0; index < count; index++) times[rows[index]]++;
    }
    return times[0] == first && times[1] == 0 && times[2] == last;
}

static void intervals_and_any_byte_of_a_flag_choose_the_rows(const Person *person) {
    Stage stage = with_a_free_row(person);
    step(&stage, 0);
    OK(throng_crowd_set_interval_all(stage.crowd, (uint8_t[]){1, 9, 2}, ROWS));
    CHECK(is_written(&stage, 4, 2));
    OK(throng_crowd_set_culled_all(stage.crowd, (bool[]){true, false, false}, ROWS));
    CHECK(is_written(&stage, 0, 2));
    const uint8_t bytes[] = {0, 0xff, 2};
    OK(throng_crowd_set_culled_all(stage.crowd, (const bool *)bytes, ROWS));
    CHECK(is_written(&stage, 4, 0));
    FAILS(throng_crowd_set_culled_all(stage.crowd, (const bool *)&bytes[1], 2), WRONG_SIZE, "flags");
    CHECK(is_written(&stage, 4, 0));
    close_stage(&stage);
}

static void wrong_arrays_are_refused(const Person *person) {
    Stage stage = with_a_free_row(person);
    ThrongCrowd *crowd = stage.crowd;
    const ThrongPlacement origin = throng_placement(0, 0, 0, 0);
    const ThrongFrame frame = frame_of(&stage, 0);
    const float floats[ROWS] = {0};
    const uint8_t bytes[ROWS] = {0, 0, 2};
    size_t count;
    FAILS(throng_crowd_place_all(crowd, &origin, 1), WRONG_SIZE, "placements");
    FAILS(throng_crowd_place_all(crowd, NULL, ROWS), INVALID, "null");
    FAILS(throng_crowd_set_parameter_all(crowd, 0, floats, 2), WRONG_SIZE, "values");
    FAILS(throng_crowd_set_parameter_all(crowd, 7, floats, ROWS), INVALID, "no parameter");
    FAILS(throng_crowd_set_weight_all(crowd, 0, floats, 2), WRONG_SIZE, "weights");
    FAILS(throng_crowd_set_weight_all(crowd, 7, floats, ROWS), INVALID, "no slot");
    FAILS(throng_crowd_set_detail_all(crowd, bytes, ROWS), INVALID, "no level of detail 2");
    FAILS(throng_crowd_set_interval_all(crowd, bytes, 2), WRONG_SIZE, "intervals");
    FAILS(throng_crowd_set_culled_all(crowd, (bool[]){true}, 1), WRONG_SIZE, "flags");
    FAILS(throng_crowd_set_culled_all(crowd, NULL, ROWS), INVALID, "null");
    FAILS(throng_crowd_set_advance_interval_all(crowd, bytes, ROWS), INVALID, "advance_interval");
    FAILS(throng_crowd_set_advance_interval(crowd, in_row(&stage, 0), 2), INVALID, "advance_interval");
    FAILS(throng_crowd_headings(crowd, NULL, 0, &count), INVALID, "no locomotion");
    OK(throng_crowd_begin_frame(crowd, &frame));
    FAILS(throng_crowd_set_weight_all(crowd, 0, floats, ROWS), OUT_OF_ORDER, "frame open");
    FAILS(throng_crowd_due_count(crowd, &count), OUT_OF_ORDER, "frame open");
    close_stage(&stage);
}

void test_whole_crowds(const Person *person) {
    each_row_takes_its_own_item(person);
    hands_reach_goals_of_this_and_other_releases(person);
    intervals_and_any_byte_of_a_flag_choose_the_rows(person);
    wrong_arrays_are_refused(person);
}
