// The limits of an aim. A resting character looks at a goal far to its left, a quarter turn away.

#include "support.h"

static const ThrongAimLink HEAD = {"head", 1};
static const ThrongGoal LEFT = {.size = sizeof LEFT, .position = {100, 1.6f, 0}, .weight = 1};
static const float QUARTER_TURN = 1.5708f;

static ThrongAim aim_with(float max_angle, float max_speed, float fade_seconds) {
    return (ThrongAim){sizeof(ThrongAim), &HEAD, 1, NULL, max_angle, max_speed, fade_seconds, 0};
}

static float radians_between(const float *a, const float *b) {
    return 2 * acosf(fminf(fabsf(a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]), 1));
}

// How far the head has turned 0.1 s after it was given the goal.
static float turn_in_a_crowd(const Person *person, ThrongAim aim) {
    ThrongProgramBuilder *builder = gait_program(person);
    ThrongGoalSlot slot;
    OK(throng_program_limited_aim(builder, &aim, &slot));
    Stage stage = open_stage(settings_of(builder, 2));
    step(&stage, 0.05f);
    OK(throng_crowd_set_goal(stage.crowd, in_row(&stage, 1), slot, &LEFT));
    for (int frame = 0; frame < 2; frame++) step(&stage, 0.05f);
    const float turn = radians_between(at(&stage, person, 0, "head") + 4, at(&stage, person, 1, "head") + 4);
    close_stage(&stage);
    return turn;
}

static void each_limit_holds_a_crowds_aim_back(const Person *person) {
    CHECK(fabsf(turn_in_a_crowd(person, aim_with(0, 0, 0)) - QUARTER_TURN) < 0.02f);
    CHECK(fabsf(turn_in_a_crowd(person, aim_with(2, 0, 0)) - QUARTER_TURN) < 0.02f);
    CHECK(turn_in_a_crowd(person, aim_with(1, 0, 0)) < 0.01f);
    CHECK(fabsf(turn_in_a_crowd(person, aim_with(0, 3, 0)) - 0.3f) < 0.02f);
    CHECK(fabsf(turn_in_a_crowd(person, aim_with(0, 0, 0.2f)) - QUARTER_TURN / 2) < 0.02f);

    ThrongProgramBuilder *builder = gait_program(person);
    const ThrongAim backwards = aim_with(0, -1, 0);
    ThrongProgram *program;
    ThrongGoalSlot slot;
    FAILS(throng_program_limited_aim(builder, NULL, &slot), INVALID, "null");
    OK(throng_program_limited_aim(builder, &backwards, &slot));
    FAILS(throng_program_build(&builder, &program), BAD_PROGRAM, "speed -1");
}

static void a_batch_aims_only_within_the_angle(const Person *person) {
    ThrongPoses *poses;
    ThrongPosesInfo info = {.size = sizeof info};
    ThrongTransform rest[256], aimed[256];
    size_t head;
    OK(throng_archive_find_bone(person->archive, "head", &head));
    OK(throng_poses_new(person->archive, 1, &poses));
    OK(throng_poses_info(poses, &info));
    OK(throng_poses_local(poses, 0, rest, info.bones));
    for (int radians = 1; radians <= 2; radians++) {
        const ThrongAim aim = aim_with((float)radians, 0.1f, 5);
        OK(throng_poses_aim(poses, &aim, &LEFT, 1));
        OK(throng_poses_local(poses, 0, aimed, info.bones));
        const float turn = radians_between(rest[head].rotation, aimed[head].rotation);
        CHECK(fabsf(turn - (radians == 1 ? 0 : QUARTER_TURN)) < 0.02f);
    }
    const ThrongAim too_wide = aim_with(4, 0, 0);
    FAILS(throng_poses_aim(poses, &too_wide, &LEFT, 1), INVALID, "angle is 4");
    FAILS(throng_poses_aim(poses, NULL, &LEFT, 1), INVALID, "null");
    throng_poses_free(poses);
}

void test_aims(const Person *person) {
    each_limit_holds_a_crowds_aim_back(person);
    a_batch_aims_only_within_the_angle(person);
}
